"""The scorecard's own arithmetic, and its run of the real program on faces that may be shared."""

import shlex
import shutil
import sys

import cv2
import numpy as np
import pytest

from tools.scorecard import __main__ as scorecard
from tools.scorecard import data, outlines, page, visible
from tools.scorecard.results import score
from tools.scorecard.rows import Case, Row, held_out, share

TUNING, HELD_OUT = "p04", "p01"


def scored(**outcomes):
    cases = [Case(name, TUNING, outcome) for name, outcome in outcomes.items()]
    return score(Row("Row", cases, [share("right", least=0.5)]))


def test_saying_less_is_never_a_gain():
    before = scored(a="wrong", b="right", c="unanswered", d="unanswered", e="right")
    after = scored(a="unanswered", b="unanswered", c="wrong", d="right", e="right")
    better, worse = after.changes(before)
    assert [case.name for case in better] == ["d"]
    assert [case.name for case in worse] == ["b", "c"]
    assert after.values[0].shown == "40%" and after.values[0].missed
    assert "2 / 1 / 2 (1 better, 2 worse)" in page.text([(after, before)])


def test_a_figure_is_also_given_for_the_people_held_out():
    assert held_out(HELD_OUT) and not held_out(TUNING)
    cases = [Case("a", TUNING, "right"), Case("b", HELD_OUT, "wrong")]
    row = score(Row("Row", cases, [share("right", least=0.9)]))
    assert "| Row | 1 / 1 / 0 | right **50%** (0%) | ≥ 90% |" in page.markdown([(row, None)])


def test_differences_are_the_patients_left_less_right_whatever_the_roll_and_size():
    points = np.zeros((68, 2))
    points[36:42], points[42:48] = (-31.5, 0), (31.5, 0)
    points[48:55] = [(x, 70) for x in np.linspace(-24, 24, 7)]
    points[55:60] = [(x, 80) for x in np.linspace(16, -16, 5)]
    points[60:65] = [(x, 74) for x in np.linspace(-24, 24, 5)]
    points[65:68] = (12, 78), (0, 74), (-12, 74)  # the lips part by 4 mm on the left
    points[[43, 44], 1] -= 2  # that lid is higher
    points[[23, 24, 25], 1] += 3  # and that brow lower
    turned = 3 * points @ [[0.8, 0.6], [-0.6, 0.8]] + 100
    found = outlines.differences(outlines.named(turned, outlines.IN_68))
    assert found == pytest.approx({"corner": 0, "fissure": 2, "brow": -3})
    assert outlines.lip_differences(turned)["opening"] == pytest.approx(4)


def test_no_labelled_fairface_photo_is_one_that_may_be_trained_on():
    files = [line["file"] for table in ("visible", "covers") for line in data.labels(table)]
    names = [file.split("/")[-1] for file in files if not file.startswith("masks/")]
    assert len(set(names)) == len(names) > 500
    assert all(int(name.removesuffix(".jpg")) % 8 == 0 for name in names)


@pytest.fixture
def real(tmp_path, monkeypatch, shared_data):
    """One plain face; and, as masks, a face that has none and a picture with no face."""
    (tmp_path / "fairface/train").mkdir(parents=True)
    (tmp_path / "masks").mkdir()
    (tmp_path / "fairface/fairface_label_train.csv").write_text(
        "file,age,race\ntrain/8.jpg,20-29,White\n"
    )
    for name in ("fairface/train/8.jpg", "masks/bare.jpg"):
        shutil.copy(shared_data / "london/001_rest.jpg", tmp_path / name)
    cv2.imwrite(str(tmp_path / "masks/none.jpg"), np.full((200, 200), 128, np.uint8))
    covers = [
        {"file": f"masks/{n}.jpg", "cover": "mask", "hides": "both"} for n in ("bare", "none")
    ]
    monkeypatch.setattr(data, "labels", {"visible": [{"file": "8.jpg"}], "covers": covers}.get)
    for module in (data, visible):
        monkeypatch.setattr(module, "REAL", tmp_path)
    return tmp_path


def test_a_run_is_kept_and_a_program_that_crashes_is_worse(real, monkeypatch, capsys):
    arguments = ["visible", "--jobs", "1", "--keep", str(real / "kept")]
    assert scorecard.main(arguments) == 0
    first = capsys.readouterr().out
    assert "1 / 0 / 0" in first and "0 / 1 / 1" in first and "CRASHES" not in first
    assert (real / "kept/visible/Masks-no-number.jpg").exists()

    monkeypatch.setenv("HEMIFACE_PROGRAM", shlex.join([sys.executable, "-c", "1 / 0"]))
    scorecard.main(arguments)
    second = capsys.readouterr().out
    assert "0 / 0 / 1 (0 better, 1 worse)" in second and "CRASHES" in second


def test_a_part_without_its_data_is_named_and_fails(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(data, "REAL", tmp_path)
    assert scorecard.main(["palsy", "--keep", str(tmp_path)]) == 1
    assert "palsy NOT RUN" in capsys.readouterr().out
