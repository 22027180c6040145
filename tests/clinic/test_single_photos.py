"""Photos with no resting face, and corrections by hand."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from hemiface.clinic.change_words import course, notes, verdict
from hemiface.clinic.logic.photos import Shot, flipped, measure_shots, with_face, with_point
from hemiface.clinic.logic.weekly import smile_trend
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.results.comparison import compare
from hemiface.face.account.recognise import lone_poses
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.tracking.landmarks import row
from tests.clinic.made import examination, face, poses
from tests.faces import film, shape

START = datetime(2025, 3, 3, 9, tzinfo=UTC)


def photo(left, pose="smile_open", days=0, right=1.0, **fields):
    shapes = {pose: poses(left, right)[pose]}
    return examination(shapes, taken_at=START + timedelta(days), **fields)


def shot(pose, shapes=None, **filming):
    seen = face((shapes or poses(0.5))[pose], **filming)
    empty = Shot(name=pose, pose=pose, picture_px=seen.picture_px, box=(0, 0, *seen.picture_px))
    return with_face(empty, seen)


@pytest.mark.parametrize("pose", ["smile_open", "brow_raise", "eyes_gentle", "lower_lip"])
def test_two_photos_of_one_pose_compare(pose):
    weak, strong = photo(0.1, pose), photo(0.9, pose)
    pairs = ((weak, strong), (strong, weak), (weak, weak))
    assert [compare(*pair).verdict for pair in pairs] == ["better", "worse", "similar"]


def test_one_photo_says_why_some_measures_are_missing():
    assert "missing" not in assessment(photo(1)).reason
    assert "Some are missing (covered)." in assessment(photo(1, covered=["smile_open"])).reason


@pytest.mark.parametrize("droop_mm", [4, 5, 6, 8])
def test_a_photo_whose_mouth_is_called_uneven_always_speaks_of_a_stroke(droop_mm):
    each = assessment(examination({"rest": {"up": (-droop_mm, 0)}}))
    assert each.uneven == {"mouth": "left"}
    assert " ".join([*each.advice, each.reason]).count("stroke") == 1
    assert "stroke" not in assessment(photo(1, "rest")).reason


def test_photos_of_different_poses_do_not_compare():
    change = compare(photo(0.5), photo(0.5, "brow_raise"))
    assert (change.verdict, change.cautions) == (None, ["too_little"])


def smile(lack_mm, **more):
    shape = {"smile": (8, 8), "up": (min(-lack_mm, 0), min(lack_mm, 0)), "jaw": 6} | more
    return examination({"smile_open": shape}, given_side="left")


def test_a_smile_is_judged_by_its_distance_from_even():
    past = compare(smile(10.5), smile(-3.0))
    assert (past.verdict, [each.side for each in past.overcorrected]) == ("better", ["left"])
    assert "Open smile is overcorrected: the left mouth corner lacked" in " ".join(notes(past))
    assert compare(smile(-2.0), smile(0.0)).verdict in ("better", "similar")
    assert verdict(compare(smile(5), smile(-5))) == "Overcorrected"


def test_lips_that_open_on_one_side_count_though_the_corners_are_level():
    change = compare(smile(0, lip=(0, 5)), smile(0, lip=(5, 5)))
    (still,) = change.stills
    assert change.verdict == still.verdict == "better" and abs(still.before_mm) < 0.5
    assert still.parts["upper lip"][0] > 3


def test_a_course_of_selfies_leads_with_its_trend_and_not_its_last_two_days():
    visits = [photo(min(0.1 + 0.15 * day, 1), days=day) for day in range(12)]
    last = compare(*visits[-2:])
    assert last.verdict == "similar"
    assert course(visits, last) == (
        "better",
        "The smile has grown more even since 3 Mar 2025, over 12 visits",
    )
    visits.append(photo(0.6, days=12))
    assert "the last photo is less even" in course(visits, compare(*visits[-2:]))[1]


def test_a_smaller_smile_is_not_a_better_one():
    assert compare(photo(0.3), photo(0.1, right=0.3)).verdict == "similar"


@pytest.mark.parametrize(("tilt_mm", "warnings"), [(9, ("central",)), (1.5, ())])
def test_a_dragged_mouth_is_warned_of_though_it_is_told_as_a_pucker(tilt_mm, warnings):
    dragged = {"out": (-8, -1), "up": (-tilt_mm / 3, 2 * tilt_mm / 3)}
    assert assessment(examination({"pucker": dragged})).warnings == warnings


def test_one_photo_of_a_closure_warns_of_an_eye_that_stays_open():
    assert assessment(photo(0.1, "eyes_gentle")).warnings == ("eye_not_closing",)
    assert assessment(photo(1.0, "eyes_gentle")).warnings == ()


@pytest.mark.parametrize(("gain", "way"), [(0.0, "similar"), (0.015, "better")])
def test_the_weekly_trend_stands_out_from_its_noise_or_says_that_it_does_not(gain, way):
    noise = np.random.default_rng(0).normal(0, 0.05, 28)
    visits = [photo(0.3 + gain * day + noise[day], days=day) for day in range(28)]
    trend = smile_trend([*visits, photo(1.0, days=400, undated=True)])
    assert (trend.side, trend.verdict) == ("left", way)
    assert [week.days for week in trend.weeks] == [7] * 4
    assert all(0.2 < week.noise_mm < 1 for week in trend.weeks)


@given(st.floats(-8, 8), st.floats(-8, 8), st.floats(-5, 5), st.floats(-20, 20))
def test_a_corrected_photo_mirrors_exactly(right_px, down_px, midline_mm, roll):
    plain = shot("smile_open", roll=roll)
    x, y = plain.face.points[row("corner", "left"), :2].tolist()
    moved = with_point(plain, "corner_left", (x + right_px, y + down_px))
    moved = replace(moved, midline_mm=(midline_mm, 1.0))
    one, other = (measure_shots([each], 63)["smile_open"] for each in (moved, flipped(moved)))
    for field in ("corner_mm", "corner_out_mm", "commissure_mm", "brow_mm"):
        assert getattr(one.left, field) == pytest.approx(getattr(other.right, field), abs=0.02)
    assert flipped(flipped(moved)).face.points == pytest.approx(moved.face.points, abs=0.01)


def test_a_moved_midline_changes_the_measures_and_is_no_movement():
    rest, smile = shot("rest"), shot("smile_open")
    old, new = (measure_shots([r, smile], 63) for r in (rest, replace(rest, midline_mm=(2, 2))))
    for pose in old:
        assert new[pose].left.corner_out_mm == pytest.approx(old[pose].left.corner_out_mm - 2)
        assert new[pose].right.corner_out_mm == pytest.approx(old[pose].right.corner_out_mm + 2)


def test_an_iris_moves_whole_and_its_width_sets_the_scale():
    rest = shot("rest")
    centre, rim = (rest.face.points[row(name, "left"), :2] for name in ("iris", "iris_outer"))
    lowered = with_point(rest, "iris_left", tuple(np.add(centre, (0, 3)).tolist()))
    widened = with_point(rest, "iris_outer_left", tuple((2 * rim - centre).tolist()))
    old, low, wide = (measure_shots([each], None)["rest"] for each in (rest, lowered, widened))
    assert low.left.mrd1_mm > old.left.mrd1_mm + 0.5
    assert low.eye_distance_mm == pytest.approx(old.eye_distance_mm, abs=0.1)
    assert wide.eye_distance_mm < old.eye_distance_mm - 3


def test_a_covered_brow_is_measured_once_someone_has_placed_it():
    rest = replace(shot("rest"), sight=(("covered", "ok", "ok"), ("ok",) * 3))
    placed = with_point(
        rest, "brow_left", tuple(rest.face.points[row("brow", "left"), :2].tolist())
    )
    assert [np.isnan(measure_shots([s], 63)["rest"].left.brow_mm) for s in (rest, placed)] == [
        True,
        False,
    ]


def test_two_photos_are_taken_for_one_pose_unless_they_plainly_differ():
    def poses(*smiles_mm):
        return lone_poses([FaceMeasurer().measure(film(shape(smile=(mm, mm)))) for mm in smiles_mm])

    slight_mm = max(mm for mm in np.arange(0, 9, 0.25) if poses(mm) == ["rest"])
    assert poses(9, slight_mm - 0.5) == ["smile_closed"] * 2
    assert poses(12, -1) == ["smile_closed", "rest"]
