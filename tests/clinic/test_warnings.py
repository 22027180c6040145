"""Danger is said first, whatever else is withheld."""

from pathlib import Path

import pytest

from hemiface.clinic.logic.scales import Score
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.storage.examination import stored
from hemiface.store.session import Session
from tests.clinic.made import examination, poses
from tests.faces import OPEN_MM
from tools.evaluate import real, traces
from tools.evaluate.visits import of_faces, of_trace


def leaving(gentle_mm, tight_mm, shapes=None):
    """The (left, right) gaps of each closure."""
    shapes = shapes or poses()
    for pose, gaps_mm in (("eyes_gentle", gentle_mm), ("eyes_tight", tight_mm)):
        shapes[pose] = shapes[pose] | {"eye": tuple(OPEN_MM - mm for mm in gaps_mm)}
    return shapes


def smiling(left_mm, right_mm, **more):
    smile = {"smile": (left_mm, right_mm)}
    return poses(**more) | {"smile_closed": smile, "smile_open": smile | {"jaw": 6}}


def test_an_eye_that_does_not_close_with_effort_is_never_better_than_four():
    each = assessment(examination(leaving((3.4, 0), (2.4, 0), poses(left=0.8))))
    assert (each.warnings, each.house_brackmann, each.affected) == (("eye_not_closing",), 4, "left")
    assert each.probabilities[:3] == (0, 0, 0)
    assert "left eye does not close" in each.advice[0] and "tape" in each.advice[0]


def test_two_eyes_that_stay_open_do_not_excuse_each_other():
    each = assessment(examination(leaving((3.5, 3.2), (3.0, 2.6))))
    assert each.warnings == ("two_sided", "eye_not_closing")
    assert "Neither eye closes" in each.advice[1]
    assert (each.house_brackmann, each.fngs) == (None, None)


@pytest.mark.parametrize(
    ("gentle_mm", "open_eyes"),
    [((4, 0), ("left",)), ((4, 4), ("left", "right")), ((5, 3.5), ("left", "right"))],
)
def test_an_eye_that_shuts_only_with_effort_is_warned_of(gentle_mm, open_eyes):
    made = examination(leaving(gentle_mm, (0, 0)))
    each = assessment(made)
    assert "eye_not_closing" in each.warnings and made.grade.warnings.open_eyes == open_eyes


@pytest.mark.parametrize(("synkinesis_mm", "central"), [(0, True), (3, False)])
def test_synkinesis_explains_a_weak_mouth_under_a_good_brow(synkinesis_mm, central):
    shapes = smiling(4, 10, synkinesis_mm=synkinesis_mm)
    assert ("central" in assessment(examination(shapes)).warnings) == central


def test_a_squeezed_eye_that_reads_ajar_is_cleared_by_its_gentle_closure():
    assert assessment(examination(leaving((0, 0), (1.4, 0)))).warnings == ()


@pytest.mark.parametrize(
    "made",
    [
        {},
        {"given_side": "right"},
        {"without": ["brow_raise"]},
        {"without": ["brow_raise", "eyes_gentle", "eyes_tight", "smile_closed"]},
    ],
)
def test_a_central_pattern_is_warned_of_whatever_else_is_wrong(made):
    each = assessment(examination(smiling(4, 10), **made))
    assert (each.warnings, each.house_brackmann) == (("central",), None)
    assert "If this is new" in each.advice[0] and "emergency" in each.advice[0]


@pytest.mark.parametrize(
    ("shapes", "central"),
    [
        (smiling(4.6, 10), True),
        (smiling(5.5, 10), False),
        (smiling(2, 10, brow=0.7), True),
        (smiling(2, 10, brow=0.55), False),
        (smiling(2, 10, eye=0.4), True),
    ],
)
def test_the_limits_of_a_central_pattern(shapes, central):
    assert ("central" in assessment(examination(shapes)).warnings) == central


@pytest.mark.parametrize(("right_mm", "central"), [(4.2, False), (6, True)])
def test_one_small_lopsided_smile_may_be_a_smirk(right_mm, central):
    made = examination(smiling(0, right_mm), without=["smile_closed"])
    assert ("central" in assessment(made).warnings) == central


def test_weak_regions_on_opposite_sides_are_named_and_not_graded():
    each = assessment(examination(poses(left=0.1) | {"brow_raise": {"brow": (10, 1)}}))
    assert (each.withheld, each.affected) == ("sides_conflict", None)
    assert "mirrored" in each.reason and "eye_not_closing" in each.warnings


def test_a_weak_movement_on_both_sides_was_performed():
    each = assessment(examination(poses(0.2, 0.2)))
    assert {each.poses[m].outcome for m in ("brow_raise", "smile_open", "eyes_gentle")} == {"done"}
    assert each.warnings[0] == "two_sided"


@pytest.mark.parametrize(("share", "score"), [(1, 1), (0.82, 2), (0.72, 3), (0.64, 3), (0.45, 4)])
def test_the_scale_keeps_its_own_steps(share, score):
    shapes = smiling(10 * share, 10, brow=share)
    scale = assessment(examination(shapes, given_side="left")).fngs
    assert (scale.brow.value, scale.mouth.value) == (score, score)


def test_sunnybrook_stays_within_its_range():
    shapes = {pose: made | {"up": (-6, 0)} for pose, made in poses(left=0).items()}
    assert assessment(examination(shapes)).sunnybrook.composite.low == 0
    assert assessment(examination()).sunnybrook.composite == Score(75, 100)


def test_all_synkinesis_is_listed():
    shapes = poses(left=0.5, synkinesis_mm=3)
    shapes["smile_open"] |= {"eye": (4, 1)}
    each = assessment(examination(shapes))
    assert len(each.involuntary) == 3 == sum(" during " in reason for reason in each.reasons)


def test_an_examination_of_version_1_opens_with_its_warning():
    each = assessment(stored(Session(Path(__file__).with_name("version-1"))))
    assert (each.patient, len(each.poses), each.missing) == ("P-1", 9, [])
    assert (each.warnings, each.house_brackmann, each.affected) == (("eye_not_closing",), 4, "left")


def test_real_healthy_people_and_a_real_palsy(shared_data):
    grades = [of_faces(person).grade for person in traces.healthy_people(shared_data)]
    assert sum(grade.house_brackmann == 1 for grade in grades) >= 9
    assert not any(grade.affected or grade.warnings.codes for grade in grades)
    palsy = of_trace(traces.flaccid_left(shared_data)).grade
    assert (palsy.affected, palsy.warnings.open_eyes) == ("left", ("left",))
    assert palsy.house_brackmann >= 5


def test_no_real_healthy_smile_brings_a_warning(shared_data):
    assert not any(of_faces(faces).grade.warnings.codes for faces in real.london_smiles())
