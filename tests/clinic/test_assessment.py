from math import isnan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hemiface.clinic.logic.entries import Entries
from hemiface.clinic.logic.record import graded, mirror_image
from hemiface.clinic.logic.scales import Score
from hemiface.clinic.results.assessment import assessment
from hemiface.face.grading.classifier import default_model
from tests.clinic.made import examination, poses

NORMAL = Entries(cheek=0, fold=1, chin_neck=(0,) * 5)
SHARES = st.floats(0, 1)


def test_a_healthy_face_is_normal_only_once_the_clinician_has_entered_their_part():
    before = assessment(examination())
    assert (before.house_brackmann, before.affected, before.involuntary) == (1, None, [])
    assert (before.fngs.total, before.sunnybrook.composite) == (Score(4, 12), Score(75, 100))
    after = assessment(examination(entries=NORMAL))
    assert (after.fngs.total.value, after.sunnybrook.composite.value) == (4, 100)


def test_healthy_unevenness_may_be_normal_unless_that_side_is_known_to_be_weak():
    uneven = poses(brow=0.8, mouth=0.85)
    free, named = (assessment(examination(uneven, given_side=side)) for side in (None, "left"))
    assert (free.house_brackmann, free.fngs.grade.low, free.fngs.mouth) == (1, 1, Score(1, 2))
    assert named.fngs.mouth == Score(2, 2)


def test_a_complete_palsy_scores_the_worst_on_every_scale():
    entries = Entries(house_brackmann=5, cheek=2, fold=6, chin_neck=(0,) * 5)
    each = assessment(examination(poses(left=0), entries=entries))
    assert each.house_brackmann >= 5
    assert (each.affected, each.clinician.house_brackmann) == ("left", 5)
    assert (each.fngs.total.value, each.fngs.grade.value) == (24, 6)
    assert each.sunnybrook.composite.value == 4 * 5 - 5 * 2
    assert each.auto_eface.brow_raise == pytest.approx(0, abs=3)
    assert each.auto_eface.gentle_closure == pytest.approx(42, abs=3)


def test_the_reasons_are_in_plain_words():
    each = assessment(examination(poses(left=0.35, synkinesis_mm=3)))
    assert each.reasons[0].startswith("left brow moves 35% of the right")
    assert each.reasons[1] == "left eye leaves a 1.7 mm gap, even with effort"
    assert "left eye narrows 3.0 mm during pucker" in each.reasons
    found = {(s.region, s.trigger) for s in each.involuntary}
    assert found == {("eye", "pucker"), ("mouth", "brow_raise")}
    assert each.sunnybrook.synkinesis["pucker"] == Score(2, 3)


@pytest.mark.parametrize("side", [None, "left", "right"])
@pytest.mark.parametrize("function", [0, 0.2, 0.4, 0.5])
def test_an_even_weakness_gets_no_grade_and_no_scores(function, side):
    each = assessment(examination(poses(function, function), given_side=side))
    assert (each.house_brackmann, each.fngs, each.sunnybrook) == (None, None, None)
    assert each.headline == "Not assessable"
    assert "Both sides move too little" in each.reason


def test_small_even_movements_that_may_be_healthy_are_graded_with_a_warning():
    assert "two-sided" in assessment(examination(poses(0.65, 0.65))).reasons[-1]
    assert "two-sided" not in assessment(examination()).reasons[-1]


def test_a_weak_mouth_alone_gets_scores_and_advice_but_no_grade():
    each = assessment(examination(poses(mouth=0.15)))
    assert (each.house_brackmann, each.affected) == (None, "left")
    assert (each.fngs.brow.value, each.fngs.eye.value, each.fngs.mouth.value) == (1, 1, 6)
    assert "central cause is not excluded" in each.reason and "emergency" in each.reason


def test_the_advice_is_not_lost_when_the_brow_was_not_seen():
    each = assessment(examination(poses(mouth=0.15), without=["brow_raise"]))
    assert "brow raise missing" in each.reason and "emergency" in each.reason


def test_one_still_brow_may_be_hair_and_is_graded_only_on_the_clinicians_word():
    each = assessment(examination(poses(brow=0)))
    assert (each.house_brackmann, each.affected, "hair" in each.reason) == (None, None, True)
    assert examination(poses(brow=0), given_side="left").grade.house_brackmann > 1


def test_a_lopsided_smile_alone_names_no_side():
    shapes = poses() | {pose: {"smile": (6.4, 10.1)} for pose in ("smile_open", "smile_closed")}
    assert examination(shapes).performance.weak_side() is None


def test_a_blink_in_the_resting_photo_does_not_change_the_grade():
    blinked = examination(poses(left=0.4) | {"rest": {"eye": (6.5, 6)}})
    assert blinked.grade.probabilities == pytest.approx(
        examination(poses(left=0.4)).grade.probabilities, abs=0.1
    )


def test_a_missing_pose_is_named_and_widens_its_item():
    each = assessment(examination(poses(left=0.6), without=["snarl"]))
    assert each.house_brackmann in (2, 3)
    assert (each.missing, each.sunnybrook.voluntary["snarl"]) == (["snarl"], Score(1, 5))
    assert isnan(each.poses["snarl"].left_mm)


@pytest.mark.parametrize(
    ("made", "words"),
    [
        ({"covered": ["smile_open", "smile_closed"], "without": ["brow_raise"]}, "(covered)"),
        ({"without": ["rest"]}, "resting face is missing"),
        ({"shapes": poses() | {"rest": {"eye": (20, 20)}}}, "eyes are shut at rest"),
        ({"shapes": poses(left=0.2), "given_side": "right"}, "mirrors"),
    ],
)
def test_what_cannot_be_assessed_says_why(made, words):
    each = assessment(examination(**made))
    assert (each.house_brackmann, each.probabilities) == (None, None)
    assert words in each.reason


@pytest.mark.parametrize(("side", "step"), [("left", 1), ("right", -1)])
def test_a_hidden_brow_is_named_with_its_side(side, step):
    sight = (("covered", "ok", "ok"), ("ok", "ok", "ok"))[::step]
    each = assessment(examination(covered=["brow_raise"], sight=sight))
    assert each.headline == "House-Brackmann I (I to II)"
    assert f"({side} brow covered, perhaps by hair)" in each.poses["brow_raise"].fault
    assert "the brow raise would narrow it" in each.notes[0]


@given(SHARES, SHARES, SHARES, st.floats(0, 5))
def test_a_mirror_image_has_the_same_grade_and_scores(brow, eye, mouth, synkinesis_mm):
    plain = examination(poses(brow=brow, eye=eye, mouth=mouth, synkinesis_mm=synkinesis_mm))
    one, another = assessment(plain), assessment(graded(mirror_image(plain), default_model()))
    assert (one.house_brackmann, one.fngs) == (another.house_brackmann, another.fngs)
    assert {one.affected, another.affected} in ({None}, {"left", "right"})


def test_the_grade_never_improves_as_function_falls():
    grades = [examination(poses(left=n / 20)).grade.house_brackmann for n in range(20, -1, -1)]
    assert grades == sorted(grades) and grades[0] == 1 and grades[-1] >= 5
