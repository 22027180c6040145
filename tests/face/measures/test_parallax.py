"""The lens and the patient's own depths are learnt from turns that come back, and no others."""

from dataclasses import replace
from math import isnan

import numpy as np
import pytest

from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.tracking.depth import with_depths
from hemiface.tracking.landmarks import OUTLINES
from tests.faces import PICTURE_PX, film, shape

FPS = 10
TIMES_S = np.arange(0, 30, 1 / FPS)
SWAYS = np.sin(2 * np.pi * TIMES_S / 5)


def seen(points, distance_mm, **pose):
    """The same size in the picture at any distance, as through a longer or a wider lens."""
    face = film(points, distance_mm=distance_mm, **pose)
    middle = np.array([*PICTURE_PX, 0]) / 2
    pixels = (face.points - face.points.mean(axis=0)) * (distance_mm / 600) + middle
    return replace(face, points=pixels.astype(np.float32))


def watched(faces):
    measurer = FaceMeasurer()
    return measurer, [measurer.measure(face, t_s=n / FPS) for n, face in enumerate(faces)]


def tilt_mm(measures):
    return measures.left.corner_mm - measures.right.corner_mm


@pytest.mark.parametrize("distance_mm", [350, 8000])
def test_a_mouth_stays_level_through_turns_once_the_lens_is_learnt(distance_mm):
    measurer, series = watched(seen(shape(), distance_mm, yaw=25 * sway) for sway in SWAYS)
    first, last = (np.abs([tilt_mm(each) for each in part]) for part in (series[:20], series[-50:]))
    assert first.max() > 1.3 and last.max() < 0.4
    assert max(each.error_mm[2] for each in series[:20]) > first.max() / 2
    assert max(each.error_mm[2] for each in series[-50:]) < 0.6
    assert (measurer.parallax.lens > 1065 / 1280) == (distance_mm > 600)


def test_a_known_lens_needs_no_learning():
    face = seen(shape(), 3000, yaw=25)
    guessed, known = (FaceMeasurer().measure(f) for f in (face, replace(face, focal_px=1065 * 5)))
    assert abs(tilt_mm(guessed)) > 1.3 and abs(tilt_mm(known)) < 0.2
    assert known.error_mm[2] < guessed.error_mm[2]


@pytest.mark.parametrize("yaw", [-25, 25])
def test_a_droop_that_comes_with_a_held_turn_is_not_learnt_away(yaw):
    turning = np.clip(TIMES_S - 5, 0, 1)
    measurer, series = watched(seen(shape(up=(-4 * k, 0)), 850, yaw=yaw * k) for k in turning)
    assert tilt_mm(series[-1]) == pytest.approx(-4, abs=0.4)
    assert isnan(measurer.parallax.lens)


def test_a_jutting_brow_keeps_its_height_through_a_nod():
    jutting = shape()
    jutting[OUTLINES["brow"], 2] += 8
    faces = [seen(jutting, 600, pitch=15 * sway) for sway in SWAYS]
    # The tracker sees no depth, and lends the average face's.
    lent = (
        with_depths(f.points[:, :2], (0, 15 * sway)) for f, sway in zip(faces, SWAYS, strict=True)
    )
    _, series = watched(
        replace(face, points=points) for face, points in zip(faces, lent, strict=True)
    )
    heights = np.array([each.left.brow_mm for each in series])
    assert np.abs(heights[:20] - heights[0]).max() > 1.7
    assert np.abs(heights[-50:] - heights[0]).max() < 0.7


def test_a_brow_raise_that_lifts_the_chin_keeps_its_size():
    raises = np.clip(3 * SWAYS, 0, 1)
    _, series = watched(seen(shape(brow=(9 * k, 9 * k)), 600, pitch=10 * k) for k in raises)
    assert np.ptp([each.left.brow_mm for each in series[-50:]]) == pytest.approx(9, abs=0.8)


def test_a_habit_that_comes_with_a_small_turn_is_not_taken_for_the_lens():
    faces = [seen(shape(up=(0.6 * k, 0)), 850, yaw=3 * k) for k in np.tile(SWAYS, 3)]
    _, series = watched([*faces, seen(shape(), 850, yaw=25)])
    assert abs(tilt_mm(series[-1])) < 1.5
