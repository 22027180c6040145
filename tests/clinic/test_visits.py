"""Simulated visits as photos, through the real tracker."""

import json
import shutil
from datetime import timedelta
from functools import cache

import pytest
from msgspec.structs import replace
from PIL import Image

from hemiface.clinic import change_words
from hemiface.clinic.documents import letter
from hemiface.clinic.intake.reader import ExaminationReader
from hemiface.clinic.logic.course import in_course
from hemiface.clinic.logic.treatment import Treatment, parse_injection
from hemiface.clinic.results.comparison import compare
from tests.running import hemiface

AUTO_EFACE = "rest brow_raise eyes_gentle eyes_tight smile_closed smile_open pucker lower_lip"


@pytest.fixture(scope="module")
def cases(shared_data):
    return shared_data.parent / "cases"


@pytest.fixture(scope="module")
def read(cases):
    reader = ExaminationReader(device="cpu")
    return cache(lambda path: reader.read(cases / path).examination)


def test_an_eye_that_stops_closing_is_the_headline(cases):
    visits = cases / "eye_stops_closing"
    change = json.loads(hemiface("compare", visits / "before", visits / "after", "--json").stdout)
    assert next(iter(change)) == "warnings" and "eye_not_closing" in change["warnings"]
    assert change["advice"][0].startswith("The right eye no longer closes")
    assert (change["verdict"], change["aspects"]["synkinesis"]) == ("worse", "better")
    assert (change["before"]["warnings"], change["after"]["warnings"]) == ([], ["eye_not_closing"])
    assert change["after"]["house_brackmann"] >= 4


def test_a_lifted_droop_is_better_at_rest_and_its_closure_goes_by_the_gap(read):
    change = compare(read("droop_lifted/before"), read("droop_lifted/after"))
    assert (change.verdict, change.warnings) == ("better", ())
    assert change.aspects == {"rest": "better", "movement": "similar", "synkinesis": "similar"}
    assert {e.verdict for e in change.expressions if "eyes" in e.movement} == {"similar"}


@pytest.mark.parametrize("quality", [None, 60])
def test_a_lost_smile_is_the_headline_though_the_synkinesis_has_gone(
    read, cases, tmp_path, quality
):
    after = cases / "toxin/smile_lost"
    if quality:
        for path in after.iterdir():
            Image.open(path).save(tmp_path / path.name, quality=quality)
    change = compare(read("toxin/before"), read(tmp_path if quality else after))
    assert (change.verdict, change.warnings) == ("worse", ("lost_movement",))
    assert change_words.advice(change)[0].startswith("The smile is lost on the left")
    assert {e.verdict for e in change.expressions if "smile" in e.movement} == {"worse"}


def compared(*arguments):
    return json.loads(hemiface("compare", *arguments, "--json").stdout)


@pytest.mark.parametrize("case", ["big_eye_filter", "strong_plus_lenses", "chin_lifts_with_brows"])
def test_an_unchanged_face_is_similar_however_it_was_photographed(cases, case):
    change = compared(cases / case / "before", cases / case / "after")
    assert (change["verdict"], change["warnings"]) == ("similar", [])


def test_a_visit_is_similar_to_one_of_its_own_photos(cases):
    visit = cases / "toxin/smile_lost"
    change = compared(visit, visit / "smile_open.jpg", "--affected", "left")
    assert (change["verdict"], change["warnings"], change["advice"]) == ("similar", [], [])


def test_a_brow_that_toxin_took_past_even_is_named_with_todays_figure(read):
    before = replace(read("toxin/before"), undated=False, given_side="left")
    later = before.taken_at + timedelta(14)
    after = replace(read("toxin/other_brow_treated"), undated=False, taken_at=later)
    toxin = Treatment(before.day, "Toxin", "X", (parse_injection("right forehead 4"),))
    before, after = in_course([before, after], [toxin])
    change, said = compare(before, after), letter.summary(after, before)
    assert [(each.side, each.region) for each in change.overcorrected] == [("left", "brow")]
    assert change_words.verdict(change) != "Similar" and not change.warnings
    today_mm = after.performance.travel("brow").mm[1]
    assert today_mm < 3 and f"{today_mm:.1f} mm on the right, which was injected" in said
    assert "Brow raise is overcorrected: the left brow lacked" in said


def test_photos_numbered_in_another_order_are_told_from_the_faces(read, cases, tmp_path):
    for number, pose in enumerate(AUTO_EFACE.split(), 1):
        shutil.copy(cases / f"toxin/before/{pose}.jpg", tmp_path / f"{number}.jpg")
    numbered, named = read(tmp_path), read("toxin/before")
    assert "disagree" in numbered.notes[0]
    assert (numbered.grade.affected, numbered.grade.warnings.codes) == ("left", ())
    assert numbered.grade.house_brackmann == named.grade.house_brackmann


@pytest.mark.parametrize(("fault", "words"), [("mirrored", "brow_raise.jpg"), ("dated", "92 days")])
def test_photos_that_are_not_one_sitting_are_named_and_not_graded(
    read, cases, tmp_path, fault, words
):
    for path in (cases / "droop_lifted/before").iterdir():
        image, exif, odd = Image.open(path), Image.Exif(), path.stem == "brow_raise"
        month = 6 if odd and fault == "dated" else 3
        exif.get_ifd(0x8769)[0x9003] = f"2024:{month:02}:06 10:11:12"
        if odd and fault == "mirrored":
            image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        image.save(tmp_path / path.name, exif=exif, quality=95)
    examination = read(tmp_path)
    assert (examination.grade.withheld, examination.grade.affected) == ("mixed_photos", None)
    assert words in examination.notes[0]
    assert examination.grade.warnings.codes == ("eye_not_closing",)
