from datetime import timedelta
from math import isnan

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from hemiface.clinic.change_words import advice, course, notes
from hemiface.clinic.logic.change import part_verdict
from hemiface.clinic.logic.entries import Entries
from hemiface.clinic.results.comparison import compare, vote
from hemiface.clinic.results.groups import study
from hemiface.face.account.observations import Observation
from hemiface.face.account.shift import Shift
from hemiface.face.grading.estimate import Grade
from tests.clinic.made import examination, face, poses
from tests.faces import OPEN_MM

WEAK, MILD = examination(poses(0.3, synkinesis_mm=4)), examination(poses(0.7))


def test_recovery_is_better_and_its_reverse_worse():
    forward = compare(WEAK, MILD)
    assert (forward.verdict, compare(MILD, WEAK).verdict) == ("better", "worse")
    assert compare(WEAK, WEAK).votes == {"better": 0, "similar": 9, "worse": 0}
    brow = next(each for each in forward.expressions if each.movement == "brow_raise")
    assert (brow.before.left_mm, brow.after.left_mm) == pytest.approx((3, 7), abs=0.3)
    assert brow.after.index.whole < brow.before.index.whole


def test_a_visit_in_which_nothing_was_seen_makes_no_later_one_worse():
    change = compare(replace(WEAK, takes=(), grade=Grade()), examination(poses(0.05)))
    assert (change.verdict, change.warnings) == (None, ("eye_not_closing",))


def test_a_worse_visit_passes_on_its_call_for_a_repeat():
    well, doubtful = examination(poses()), examination(poses(mouth=0.55))
    doubtful = replace(doubtful, grade=Grade(needs=("smile_open",), withheld="unconfirmed"))
    assert "a new weakness needs assessment now" in advice(compare(well, doubtful))[0]


def test_a_noisy_pose_is_better_with_the_whole_face_and_not_by_itself():
    def visit(brow_mm, eye_mm):
        return [
            Observation("brow", (brow_mm, 12), 2.2, "asked", movement="brow_raise"),
            Observation("eye", (eye_mm, 7.5), 0.6, "asked", movement="eyes_gentle"),
        ]

    def brow(before, after):
        return part_verdict(Shift(before, after), lambda seen: seen.region == "brow")

    weak, well = visit(4, 3), visit(11.4, 7.5)
    assert (brow(weak, well), brow(well, weak)) == ("better", "worse")
    assert brow(weak, visit(11.4, 3)) == brow(weak, visit(5, 7.5)) == "similar"


SHARES = st.floats(0.05, 1)
PALSIES = st.builds(poses, SHARES, synkinesis_mm=st.floats(0, 5), brow=SHARES, mouth=SHARES)
KEPT = st.sampled_from([None, "smile_open", "brow_raise", "eyes_gentle"])
OPPOSITE = {"better": "worse", "worse": "better", "similar": "similar", None: None}


def visit(shapes, kept):
    return examination({kept: shapes[kept]} if kept else shapes)


@settings(max_examples=15)
@given(PALSIES, KEPT)
def test_anything_against_itself_or_one_of_its_photos_is_similar(shapes, kept):
    whole, part = visit(shapes, None), visit(shapes, kept)
    for pair in (part, part), (whole, part), (part, whole):
        change = compare(*pair)
        assert (change.verdict, change.lost, change.overcorrected) == ("similar", [], [])


@settings(max_examples=30)
@given(PALSIES, PALSIES, KEPT)
def test_swapping_two_visits_swaps_better_and_worse(one, another, kept):
    """Only a new warning overrides that, and never for the better."""
    one, another = visit(one, kept), visit(another, kept)
    forward, back = compare(one, another), compare(another, one)
    assert not [each for each in (forward, back) if each.warnings and each.verdict == "better"]
    if not (forward.warnings or back.warnings):
        assert back.verdict == OPPOSITE[forward.verdict]
        assert back.aspects == {name: OPPOSITE[way] for name, way in forward.aspects.items()}


@pytest.mark.parametrize("later", [0.4, 0.44, 0.46, 0.5, 0.6])
def test_a_verdict_is_always_borne_out_by_one_of_its_aspects(later):
    change = compare(examination(poses(0.4, synkinesis_mm=3)), examination(poses(later, 1, 2.5)))
    assert change.verdict in change.aspects.values()


def test_with_no_weak_side_a_difference_has_no_sign():
    change = compare(examination(poses(0.95, 1)), examination(poses(1, 0.95)))
    assert min(mm for each in change.expressions for mm in each.asymmetry) >= 0


def test_visits_on_different_scales_are_brought_to_one():
    small, large = (examination(poses(0.2), eye_distance_mm=mm) for mm in (50, 68))
    change = compare(large, replace(small, taken_at=small.taken_at + timedelta(30)))
    assert set(change.aspects.values()) == {change.verdict} == {"similar"}
    brow = change.after.poses["brow_raise"]
    assert brow.right_mm == pytest.approx(change.before.poses["brow_raise"].right_mm)


@pytest.mark.parametrize(
    ("later", "verdict"), [((3, 54), "similar"), ((3, 45), "worse"), ((2, 55), "better")]
)
def test_a_clinicians_scale_has_noise_too(later, verdict):
    before, after = (replace(MILD, entries=Entries(*scores)) for scores in ((3, 55), later))
    assert compare(before, after).clinician_verdict == verdict


def test_a_slow_recovery_is_found_in_the_course_though_no_step_shows_it():
    visits = [
        examination(poses(0.55 + 0.03 * n), taken_at=MILD.taken_at + timedelta(14 * n))
        for n in range(7)
    ]
    last = compare(*visits[-2:])
    assert (last.verdict, course(visits, last)[0]) == ("similar", "better")
    assert course(visits[:2]) is None and course(visits[:1] * 3) is None


def test_regions_with_involuntary_movement_are_listed():
    found = {(t.side, t.region): (t.triggers, t.after_mm) for t in compare(WEAK, MILD).involuntary}
    assert found == {
        ("left", "eye"): (["pucker"], pytest.approx(0, abs=0.1)),
        ("left", "mouth"): (["brow_raise"], pytest.approx(0, abs=0.1)),
    }


def test_a_pose_that_one_visit_lacks_is_no_cure():
    shapes = poses(0.6, synkinesis_mm=4)
    change = compare(examination(shapes), examination(shapes, without=["pucker"]))
    eye = next(target for target in change.involuntary if target.region == "eye")
    assert (change.verdict, change.aspects["synkinesis"]) == ("similar", "similar")
    assert (eye.after_mm, eye.verdict) == (None, None)


def test_a_pucker_that_travels_further_is_better():
    shapes = poses(0.5)
    before, after = ({"pucker": {"out": (left_mm, -8)}} for left_mm in (0, -8))
    change = compare(examination(shapes | before), examination(shapes | after))
    assert next(e.verdict for e in change.expressions if e.movement == "pucker") == "better"


def test_a_good_side_that_weakens_is_not_recovery():
    weakened = poses(0.4) | {"brow_raise": {"brow": (4, 5)}}
    assert compare(examination(poses(0.4)), examination(weakened)).verdict == "similar"


def test_less_effort_is_not_taken_for_recovery():
    full, lazy = poses(0.5), poses(0.3, 0.6)
    tried = {pose: lazy[pose] for pose in ("brow_raise", "smile_open", "smile_closed")}
    change = compare(examination(full), examination(full | tried))
    assert change.verdict == "similar"
    assert "stronger side moves less" in notes(change)[-1]


def test_a_face_that_stops_moving_on_both_sides_is_not_better():
    change = compare(WEAK, examination(poses(0.4, 0.4)))
    assert (change.verdict, change.warnings[0]) == ("worse", "two_sided")


def test_an_eye_that_stops_closing_is_worse_whatever_else_recovers():
    ajar = poses(0.9) | {"eyes_gentle": {"eye": (OPEN_MM - 3, OPEN_MM)}}
    change = compare(examination(poses(0.3, eye=1)), examination(ajar))
    assert (change.verdict, change.warnings) == ("worse", ("eye_not_closing",))


@pytest.mark.parametrize(
    ("gaps_mm", "verdicts"),
    [((0, 1.8), ["worse", "better"]), ((1.1, 1.5), ["similar", "similar"])],
)
def test_an_eyes_warning_is_a_change_only_if_its_gap_has_changed(gaps_mm, verdicts):
    shut, ajar = (
        examination(poses(0.6) | {"eyes_gentle": {"eye": (OPEN_MM - gap_mm, OPEN_MM)}})
        for gap_mm in gaps_mm
    )
    changes = compare(shut, ajar), compare(ajar, shut)
    assert [each.warnings for each in changes] == [("eye_not_closing",), ()]
    assert [each.verdict for each in changes] == verdicts
    assert [each.aspects["movement"] for each in changes] == verdicts


def test_a_weak_side_that_swaps_is_questioned():
    assert "mirrors" in notes(compare(WEAK, examination(poses(1, 0.3))))[0]


@pytest.mark.parametrize(
    ("votes", "verdict"),
    [("bbbssssss", "better"), ("bbbwsssss", "similar"), ("wwsss", "worse"), ("bb", None)],
)
def test_the_vote(votes, verdict):
    words = {"b": "better", "s": "similar", "w": "worse"}
    assert vote(words[letter] for letter in votes) == verdict


def test_groups_give_the_papers_tables():
    def rated(left, grade=None, composite=None, **more):
        return examination(poses(left), entries=Entries(grade, composite), **more)

    before = {"a": rated(0.3, 4), "b": rated(0.7, 3, 60), "c": rated(0.5, 3), "d": rated(0.1)}
    after = {"a": rated(0.7, 2), "b": rated(0.3, 3, 40), "c": rated(0.5, 2), "d": rated(0.9)}
    result = study(before | {"e": WEAK}, after, [rated(1, without=["snarl"])])
    assert [row.concordant for row in result.table_iii] == [True, True, False, None]
    assert "2 of 3" in result.concordance.describe() and "only: e" in result.notes[0]
    ill, better, well = (row.index for row in result.table_ii)
    middle = sorted(each.take("brow_raise").index.whole for each in before.values())[1:3]
    assert ill["brow_raise"] == pytest.approx(sum(middle) / 2)
    assert ill["brow_raise"] > better["brow_raise"] > well["brow_raise"] and isnan(well["snarl"])


def test_a_picture_that_is_too_wide_is_no_recovery(monkeypatch):
    def widened(*arguments, **filming):
        seen = face(*arguments, **filming)
        seen.points[:, 0] *= 4 / 3
        return seen

    before = examination(poses(0.6, synkinesis_mm=5))
    monkeypatch.setattr("tests.clinic.made.face", widened)
    change = compare(before, examination(poses(0.6, synkinesis_mm=5)))
    assert change.verdict is None and "proportions" in change.cautions
