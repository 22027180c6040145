"""The tracker's points are right, or their stated errors say that they may not be."""

import cv2
import numpy as np
import pytest

from hemiface.face.account.takes import is_shut
from hemiface.tracking.face import CLEAR
from hemiface.tracking.landmarks import NAMES, OUTLINES, rows
from hemiface.tracking.patches import EYE, MOUTH, eye_distance_px
from tools.evaluate.errors import Z_90, measure_misses
from tools.simulate import Controls, Patient, SideControls, draw_scene, still

BROWS, CORNERS = rows("brow")[:, 0], rows("corner")[:, 0]
HEADS = ("london_011", "london_025", "london_005_aged_70")


def mm_per_px(face):
    return 63 / eye_distance_px(face.points)


def test_most_errors_lie_inside_the_stated_interval_which_is_not_too_wide(tracker, shared_data):
    misses = measure_misses(tracker, ("london_011", "london_025", "london_005"))
    true, stated = (
        each[..., rows(*EYE.names, *MOUTH.names)] for each in (misses.true_mm, misses.stated_mm)
    )
    assert 0.8 < (np.abs(true) <= Z_90 * stated).mean() < 0.97
    assert stated[misses.poor].mean() > stated[~misses.poor].mean()


def test_errors_are_in_the_pictures_pixels(tracker, sitters):
    small = tracker.photo(sitters[0]).error_px
    large = tracker.track(cv2.resize(sitters[0], None, fx=3, fy=3), 0).error_px
    assert (small.dtype, small.shape) == (large.dtype, large.shape) == (np.float32, (len(NAMES),))
    assert large / small == pytest.approx(3, rel=0.35)


@pytest.mark.parametrize("left", [0.4, 0.2, 0.0])
def test_a_faint_brow_is_right_or_unsure(tracker, sitters, left):
    """`left` is the share of the brows' contrast that remains."""
    noise = np.random.default_rng(0).normal(0, 3, (4, 300, 300, 3))
    for photo in sitters[:3]:
        plain, band = tracker.photo(photo), np.zeros((300, 300), np.uint8)
        paths = (plain.points[OUTLINES["brow"], :2] + (0, 2)).round().astype(np.int32)
        cv2.polylines(band, list(paths), False, 255, 11)
        faded = left * photo + (1 - left) * cv2.inpaint(photo, band, 3, cv2.INPAINT_TELEA)
        tracker.reset()
        for frame, picture in enumerate((faded + noise).clip(0, 255).astype(np.uint8)):
            face = tracker.track(picture, frame / 10)
            out_mm = (face.points - plain.points)[BROWS, 1] * mm_per_px(face)
            if face.sight == CLEAR:
                assert np.abs(out_mm).max() < 4.5 and np.ptp(out_mm) < 1.5
        assert left > 0 or face.error_px[BROWS].mean() > plain.error_px[BROWS].mean()


@pytest.mark.parametrize("head", HEADS)
def test_the_corners_are_steady_through_a_grimace_with_bared_teeth(tracker, shared_data, head):
    scene, misses = draw_scene(4, (400, 300), face_px=180), []
    for frame, effort in enumerate(np.linspace(0, 1, 8)):
        side = SideControls(snarl_mm=5 * effort, lower_lip_mm=7 * effort, corner_mm=-7 * effort)
        picture, truth = still(Patient(head), Controls(side, side, jaw_mm=14 * effort), scene)
        face = tracker.track(picture, frame / 15)
        assert face.sight == CLEAR
        left, right = (face.points - truth.points_px)[CORNERS, 1] * mm_per_px(face)
        misses.append(left - right)
    assert np.ptp(misses) < 2


@pytest.mark.parametrize(
    "head",
    [
        *HEADS[:2],
        pytest.param(HEADS[2], marks=pytest.mark.xfail(reason="2 mm under a hood reads as shut")),
    ],
)
def test_a_sleeping_eye_that_does_not_close_is_told_from_one_squeezed_shut(
    tracker, shared_data, head
):
    ajar = SideControls(fissure_mm=2, gaze_up_deg=25)
    squeezed = SideControls(fissure_mm=0, lower_lid_mm=3, brow_mm=-4, cheek_mm=3)
    scene = draw_scene(5, (400, 300), face_px=170)
    face = tracker.photo(still(Patient(head), Controls(ajar, squeezed), scene).picture)
    upper, lower = face.points[rows("lid_upper", "lid_lower").T, 1] * mm_per_px(face)
    assert [is_shut(gap_mm) for gap_mm in lower - upper] == [False, True]
