from dataclasses import replace
from math import isnan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.face.measures.motion import motion
from hemiface.tracking.face import Face
from hemiface.tracking.landmarks import MIRROR, rows
from tests.faces import OPEN_MM, PICTURE_PX, film, shape

angles = st.floats(-20, 20)
PALSY = shape(brow=(-3, 0), eye=(0, 2), up=(-5, 0))


def differences(measures):
    fields = ("brow_mm", "fissure_mm", "corner_mm")
    return [getattr(measures.left, f) - getattr(measures.right, f) for f in fields]


@given(angles, angles, st.floats(-179, 179))
def test_head_pose_is_found_and_removed(yaw, pitch, roll):
    measures = FaceMeasurer().measure(film(PALSY, yaw, pitch, roll))
    pose = measures.pose
    assert (pose.yaw_deg, pose.pitch_deg, pose.roll_deg) == pytest.approx((yaw, pitch, roll), abs=1)
    assert differences(measures) == pytest.approx([-3, 2, -5], abs=0.3)


def test_the_patients_left_is_on_the_right_of_the_picture():
    face = film(PALSY)
    left, right = face.points[rows("corner")[:, 0]]
    assert left[0] > right[0]
    assert left[1] > right[1]
    assert differences(FaceMeasurer().measure(face))[2] < -4


@given(angles, angles, angles)
def test_a_mirror_image_swaps_the_sides(yaw, pitch, roll):
    face = film(PALSY, yaw, pitch, roll)
    mirrored = Face(face.points[MIRROR] * (-1, 1, 1) + (PICTURE_PX[0], 0, 0), PICTURE_PX)
    plain, swapped = FaceMeasurer().measure(face), FaceMeasurer().measure(mirrored)
    assert differences(swapped) == pytest.approx(-np.array(differences(plain)), abs=1e-3)
    assert swapped.corrected.whole == pytest.approx(plain.corrected.whole, rel=1e-3)


def test_only_the_published_index_is_fooled_by_a_turn_or_a_raised_brow():
    turned = FaceMeasurer().measure(film(shape(), yaw=15))
    assert turned.index.mouth > 100 * turned.corrected.mouth
    raised = FaceMeasurer().measure(film(shape(brow=(8, 0))))
    assert raised.index.eye > 0.01
    assert raised.corrected.eye < 1e-5


def test_the_scale_comes_from_the_iris_unless_it_is_entered():
    child = shape()
    centres = child[rows("iris")]
    edges = rows("iris_outer", "iris_inner")
    child[edges] = centres + (child[edges] - centres) * 63 / 54
    assert FaceMeasurer().measure(film(child, distance_mm=400)).eye_distance_mm == pytest.approx(
        55, abs=2
    )
    entered = FaceMeasurer(eye_distance_mm=70).measure(film(shape()))
    assert entered.left.fissure_mm == pytest.approx(OPEN_MM * 70 / 63, abs=0.1)


def test_emotrics_measures_of_a_known_face():
    left = FaceMeasurer(63).measure(film(shape(jaw=6))).left
    assert left.mrd1_mm + left.mrd2_mm == pytest.approx(OPEN_MM, abs=0.3)
    assert left.brow_height_mm == pytest.approx(25.2 - 1.8, abs=0.3)
    assert left.commissure_mm == pytest.approx(np.hypot(25.1, 14.8), abs=0.3)
    assert left.smile_angle_deg == pytest.approx(90 + np.degrees(np.arctan2(14.8, 25.1)), abs=1)
    assert 5 < left.dental_show_mm < 6.3


def test_a_shut_eye_has_a_gap_of_zero_and_no_iris_measures():
    left = FaceMeasurer().measure(film(shape(eye=(20, 0)))).left
    assert left.fissure_mm == pytest.approx(0, abs=0.05)
    assert isnan(left.mrd1_mm)
    assert isnan(left.brow_height_mm)


def test_a_covered_region_has_no_numbers_and_the_others_do():
    measures = FaceMeasurer().measure(
        film(PALSY, sight=(("ok", "covered", "ok"), ("ok", "ok", "ok")))
    )
    assert measures.status == "ok"
    for value in (measures.left.fissure_mm, measures.index.eye, measures.corrected.whole):
        assert isnan(value)
    assert measures.right.fissure_mm == pytest.approx(OPEN_MM - 2, abs=0.2)
    assert measures.index.mouth > 0


@pytest.mark.parametrize(
    ("filming", "status"),
    [({"yaw": 50}, "turned"), ({"pitch": -45}, "turned"), ({"distance_mm": 3000}, "too_small")],
)
def test_a_face_that_cannot_be_measured_says_why(filming, status):
    measures = FaceMeasurer().measure(film(PALSY, **filming))
    assert measures.status == status
    assert all(isnan(value) for value in differences(measures))


def test_a_dragged_corner_has_not_smiled():
    measurer = FaceMeasurer()
    rest = measurer.measure(film(shape()))
    moved = motion(measurer.measure(film(shape(smile=(0, 10), out=(-10, 0)))), rest)
    assert moved.right.mouth_mm == pytest.approx(10, abs=0.4)
    assert moved.left.mouth_mm < 0


def test_a_thumbnail_s_mouth_is_measured_with_its_error_but_no_such_frame_is():
    far = film(shape(up=(-8, 0)), distance_mm=2400)
    photo, frame = FaceMeasurer().measure(far), FaceMeasurer().measure(far, t_s=0.0)
    assert photo.sight[0] == ("ok", "too_small", "ok") and frame.status == "too_small"
    assert photo.right.corner_mm - photo.left.corner_mm == pytest.approx(8, abs=0.6)
    assert photo.error_mm[2] > 0.7


def test_a_large_difference_is_stated_less_surely_and_a_change_from_it_no_less():
    error_px = np.full(len(MIRROR), 0.5, np.float32)
    faces = (replace(film(shape(up=(mm, 0))), error_px=error_px) for mm in (0, -12))
    even, uneven = (FaceMeasurer().measure(face) for face in faces)
    assert uneven.error_mm[2] > even.error_mm[2] + 1.5
    assert uneven.noise_mm == pytest.approx(even.noise_mm, abs=0.01)
