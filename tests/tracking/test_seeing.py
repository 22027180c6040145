"""Faces that are hard to see rightly, through the commands. Each is also given mirrored, and
smaller and more compressed."""

import csv
import json

import pytest
from PIL import Image, ImageOps

from hemiface.app import main
from hemiface.vocabulary import SIDES, other


@pytest.fixture(scope="module")
def cases(shared_data):
    return shared_data.parent / "cases"


@pytest.fixture
def run(capfd):
    def command(*words):
        capfd.readouterr()
        main.run([*map(str, words), "--json"])
        return json.loads(capfd.readouterr().out)

    return command


class Variant:
    def __init__(self, kind, cases, folder):
        self.kind, self._cases, self._folder = kind, cases, folder

    def side(self, side):
        return other(side) if self.kind == "mirrored" else side

    def of(self, name):
        source, copy = self._cases / name, self._folder / name
        if self.kind == "as given":
            return source
        for path in source.iterdir() if source.is_dir() else [source]:
            image = Image.open(path)
            image = (
                ImageOps.mirror(image) if self.kind == "mirrored" else ImageOps.scale(image, 0.8)
            )
            (made := self._folder / path.relative_to(self._cases)).parent.mkdir(exist_ok=True)
            image.save(made, quality=95 if self.kind == "mirrored" else 75)
        return copy


@pytest.fixture(params=["as given", "mirrored", "smaller"])
def variant(request, cases, tmp_path):
    return Variant(request.param, cases, tmp_path)


@pytest.fixture
def measured(run, tmp_path):
    def row(path):
        told = run("analyze", path, "--out", tmp_path / "out")
        with (tmp_path / "out/frames.csv").open(encoding="utf-8-sig") as file:
            (only,) = csv.DictReader(file)
        return only | {"warnings": told["files"][0]["warnings"]}

    return row


@pytest.mark.parametrize(
    ("name", "within_mm"),
    [
        ("camera_below.jpg", 1.5),
        pytest.param("fisheye_edge.jpg", 1, marks=pytest.mark.xfail(reason="it reads 10.4 mm")),
    ],
)
def test_an_odd_view_gives_the_true_fissure_or_none(cases, measured, name, within_mm):
    row = measured(cases / name)
    for side in SIDES:
        assert float(row[f"fissure_{side}_mm"] or 9.3) == pytest.approx(9.3, abs=within_mm)


@pytest.mark.parametrize("name", ["discs_over_eyes.jpg", "small_bars_over_eyes.jpg"])
def test_eyes_that_are_blacked_out_are_covered(variant, measured, name):
    row = measured(variant.of(name))
    assert (row["status_eye_left"], row["status_eye_right"]) == ("covered", "covered")


def test_a_child_is_measured_on_a_childs_scale(variant, measured):
    row = measured(variant.of("child_scale.jpg"))
    assert float(row["eye_distance_mm"]) == pytest.approx(50.1, rel=0.05)


def test_a_face_that_fills_the_picture_is_one_face(variant, measured):
    row = measured(variant.of("face_fills_frame.jpg"))
    assert (row["status"], "several_faces" in row["warnings"]) == ("ok", False)


def test_glare_over_a_shut_eye_is_no_open_eye(variant, run):
    told = run("grade", variant.of("glare_on_lens"))
    assert (told["warnings"], told["affected"]) == ([], None)
    assert told["house_brackmann"] in (1, None)


def test_eyeliner_hides_no_gap(variant, run):
    told = run("grade", variant.of("eyeliner_hides_gap"))
    gaps_mm = told["poses"]["eyes_tight"]["emotrics"]["fissure_mm"]
    assert gaps_mm[SIDES.index(variant.side("right"))] > 4
    assert "eye_not_closing" in told["warnings"]


def test_a_bar_over_the_eyes_leaves_the_brows_to_be_judged(variant, run):
    told = run("grade", variant.of("bar_over_eyes"))
    assert (told["affected"], told["warnings"]) == (variant.side("left"), [])


def test_a_brow_under_a_bandage_is_not_seen(variant, run):
    told = run("grade", variant.of("brow_under_bandage"))
    assert (told["affected"], told["warnings"], told["withheld"]) == (None, [], None)
    assert "brow_raise" in told["needs"]


def test_a_drooping_lid_is_no_facial_palsy(variant, run):
    told = run("grade", variant.of("ptosis"))
    assert (told["affected"], told["warnings"]) == (None, [])


def test_a_patient_in_a_calls_inset_is_named_and_can_be_chosen(cases, run):
    told = run("grade", cases / "patient_in_inset.mp4")
    assert ("several_faces" in told["warnings"], told["house_brackmann"]) == (True, None)
    assert run("grade", cases / "inset_chosen_by_number.mp4", "--face", 1)["affected"] == "right"
