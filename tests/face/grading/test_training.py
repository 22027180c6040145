from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from hemiface.assets import MODELS
from hemiface.clinic.intake.grade_table import read_grades
from hemiface.clinic.logic.entries import parse_grade
from hemiface.errors import HemifaceError
from hemiface.face.grading.classifier import (
    DEFAULT_MODEL,
    MeasuresModel,
    MosaicModel,
    open_classifier,
)
from hemiface.face.grading.mosaic import POSES
from tests.clinic.made import examination, poses
from tests.clinic.test_reports import session
from tools.train import grade
from tools.train.agreement import Agreement
from tools.train.cases import Case, folds, oversampling

TABLE = "Patient,Examination,Grade\nZoë,v1,IV\nZoë,v2,2\n"


@pytest.mark.parametrize("name", ["mosaic", "mosaic_sides"])
def test_the_models_ship_small_with_a_card_and_give_six_probabilities(name):
    tiles = dict.fromkeys(POSES, np.random.default_rng(0).integers(0, 255, (200, 200), np.uint8))
    measures, network = open_classifier(Path("measures")), open_classifier(Path(name))
    assert (type(measures), type(network)) == (MeasuresModel, MosaicModel)
    for model, chances in (
        (measures, measures(examination().performance, "left")),
        (network, network(tiles)),
    ):
        assert len(chances) == 6 and sum(chances) == pytest.approx(1)
        assert (MODELS / model.name).stat().st_size < 3e6 and "simulated" in model.caveat
        assert "weighted kappa" in (MODELS / model.name).with_suffix(".md").read_text()


def identity(*shape):
    x, y = (helper.make_tensor_value_info(n, TensorProto.FLOAT, ["n", *shape]) for n in "xy")
    graph = helper.make_graph([helper.make_node("Identity", ["x"], ["y"])], "g", [x], [y])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return model.SerializeToString()


def relabelled(**notes):
    model = onnx.load(DEFAULT_MODEL)
    helper.set_model_props(model, {each.key: each.value for each in model.metadata_props} | notes)
    return model.SerializeToString()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: identity(3, 224, 224), "wrong inputs: it takes 3×224×224"),
        (lambda: identity(1, 200, 1800), "six probabilities"),
        (lambda: relabelled(features="a,b"), "other inputs"),
        (lambda: relabelled(format="2"), "newer"),
        (lambda: DEFAULT_MODEL.read_bytes()[:900], "not an ONNX model"),
        (lambda: b"", "not an ONNX model"),
    ],
)
def test_a_wrong_model_is_refused(tmp_path, content, words):
    (path := tmp_path / "theirs.onnx").write_bytes(content())
    with pytest.raises(HemifaceError, match=f"theirs.onnx.*{words}"):
        open_classifier(path)


@pytest.mark.parametrize(
    "text", ["IV", " iv ", "4", "4.0", "4,0", "HB IV", "Grade 4", "Ⅳ", "IV/VI"]
)
def test_a_grade_as_people_write_it(text):
    assert parse_grade(text) == 4


@pytest.mark.parametrize(
    "content",
    [
        TABLE.encode("utf-8-sig"),
        TABLE.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        TABLE.replace(",", "\t").encode("utf-16"),
        f"sep=,\nClinic grades,,\n,,\n{TABLE},,\nAnn,v3,\n".encode(),
        'Notes, House-Brackmann (I-VI) ,patient id,folder\n"a, b",4,Zoë,v1\n,II,Zoë,v2'.encode(),
    ],
)
def test_a_table_as_a_spreadsheet_saves_it(tmp_path, content):
    (path := tmp_path / "grades.csv").write_bytes(content)
    rows = [(row.patient, row.examination, row.grade) for row in read_grades(path)]
    assert rows == [("Zoë", "v1", 4), ("Zoë", "v2", 2)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (TABLE.replace("IV", "III-IV"), "line 2.*III-IV"),
        (TABLE.replace("IV", "7"), "line 2"),
        (TABLE.replace("v2", "v1"), "line 3: line 2 grades v1 too"),
        (TABLE.replace("Grade", "Age"), "no columns"),
    ],
)
def test_a_doubtful_table_is_refused_by_line(tmp_path, text, words):
    (path := tmp_path / "grades.csv").write_text(text, "utf-8")
    with pytest.raises(HemifaceError, match=words):
        read_grades(path)


def test_no_patient_is_on_both_sides_of_a_split_and_rare_grades_weigh_the_same():
    cases = [Case(f"p{n % 11}", 6 if n < 2 else 2, None) for n in range(40)]
    fold, weights = folds(cases, 5, seed=0), oversampling(cases)
    assert len({(case.patient, f) for case, f in zip(cases, fold, strict=True)}) == 11
    assert fold[0] != fold[1] and weights[:2].sum() == pytest.approx(weights[2:].sum())


def test_agreement_against_a_worked_example():
    agreement = Agreement.of([1, 2, 3, 3, 6], [1, 3, 3, 1, None])
    assert (agreement.within(0), agreement.within(1), agreement.ungraded) == (0.4, 0.6, 1)
    assert agreement.kappa == pytest.approx(1 - 5 / 7)


def test_a_clinic_trains_on_its_own_sessions_and_its_own_habits_are_learnt(tmp_path, capsys):
    lines = ["examination;grade"]
    for n in range(15):
        left, numeral = ((0.9, "II"), (0.55, "5"), (0.1, "VI"))[n % 3]
        session(tmp_path / "data" / f"{n:03}", examination(poses(left + n / 200)))
        lines.append(f"{n};{numeral}")  # the spreadsheet has dropped the zeros
    (table := tmp_path / "grades.csv").write_text("\n".join(lines))
    out = tmp_path / "ours.onnx"
    arguments = ["--data", str(tmp_path / "data"), "--grades", str(table), "--out", str(out)]
    grade.main(arguments)
    assert "15 examinations: 100% exact" in capsys.readouterr().out
    assert "| **V** | 0 | 0 | 0 | 0 | 5 | 0 |" in out.with_suffix(".md").read_text()
    model = open_classifier(out)
    assert np.argmax(model(examination(poses(0.58)).performance, "left")) + 1 == 5
    assert "15 of a clinic's own" in model.caveat
    with pytest.raises(SystemExit, match="--overwrite"):
        grade.main(arguments)


def test_the_mosaic_network_learns_and_exports_as_it_ran():
    pytest.importorskip("torch")
    from tools.train import on_mosaic

    def case(number):
        tile = np.random.default_rng(number).integers(0, 40, (200, 200), np.uint8)
        raised = tile.copy()
        raised[20:60] += np.uint8(200 * (number % 2))
        tiles = dict.fromkeys(POSES, tile) | {"brow_raise": raised}
        return Case(str(number), 1 + 5 * (number % 2), None, tiles)

    cases = [case(number) for number in range(10)]
    trained = on_mosaic.train(cases, seed=0, epochs=20)
    model = MosaicModel(Path("new.onnx"), "cpu", trained.model)
    held_out = [c for c, fold in zip(cases, folds(cases, 5, 0), strict=True) if fold == 0]
    normal, *_, complete = np.subtract(model(cases[0].tiles), model(cases[1].tiles))
    assert normal > 0 > complete
    assert np.allclose([model(c.tiles) for c in held_out], trained.probabilities, atol=1e-3)
