from itertools import pairwise

import cv2
import numpy as np
import pytest

from hemiface.face.account.takes import is_shut
from hemiface.live.capture.video import Video
from hemiface.tracking.face import CLEAR
from hemiface.tracking.landmarks import MIRROR, rows
from hemiface.tracking.patches import eye_distance_px
from tools.simulate import Controls, Patient, SideControls, draw_scene, still

SCORED = rows("eye_inner", "eye_outer", "lid_upper", "lid_lower", "brow", "corner")


def apart_mm(points, wanted):
    distances = np.linalg.norm(points[SCORED, :2] - wanted[SCORED, :2], axis=-1)
    return distances * 63 / eye_distance_px(wanted)


def gaps_mm(face):
    upper, lower = face.points[rows("lid_upper", "lid_lower").T, :2]
    return np.linalg.norm(upper - lower, axis=1) * 63 / eye_distance_px(face.points)


def staged(*placed):
    """A wide picture with each (photo, x) in front of those before it."""
    stage = np.full((480, 900, 3), 215, np.uint8)
    for photo, x in placed:
        top = (480 - len(photo)) // 2
        stage[top : top + len(photo), x : x + photo.shape[1]] = photo[:, : 900 - x]
    return stage


@pytest.mark.parametrize("video", [False, True])
def test_a_mirrored_picture_gives_mirrored_points(tracker, sitters, video):
    def points(picture):
        tracker.reset()
        faces = (
            [tracker.track(picture, k / 30) for k in range(4)]
            if video
            else [tracker.photo(picture)]
        )
        return faces[-1].points

    plain, mirrored = points(sitters[1]), points(sitters[1][:, ::-1].copy())
    assert apart_mm(mirrored[MIRROR] * (-1, 1, 1) + (300, 0, 0), plain).max() < 0.3
    symmetric = points(np.hstack([sitters[1][:, :150], sitters[1][:, 149::-1]]))
    assert apart_mm(symmetric[MIRROR] * (-1, 1, 1) + (300, 0, 0), symmetric).max() < 0.3


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_lying_down_or_upside_down_gives_the_same_points(tracker, sitters, turns):
    for photo in sitters[:4]:
        tracker.reset()
        points = tracker.track(np.rot90(photo, turns).copy(), 0).points.copy()
        for _ in range(turns):
            points[:, :2] = np.column_stack([300 - points[:, 1], points[:, 0]])
        assert apart_mm(points, tracker.photo(photo).points).mean() < 0.5


@pytest.mark.parametrize(
    ("name", "px"), [("034_rest", 150), ("067_smile", 160), ("119_smile", 140)]
)
def test_a_small_face_is_not_fitted_upside_down(tracker, shared_data, name, px):
    """The near detector misjudges the tilt of each of these."""
    photo = cv2.imread(str(shared_data / "london" / f"{name}.jpg"))
    small = cv2.resize(photo, (px, px), interpolation=cv2.INTER_AREA)
    face = tracker.photo(
        cv2.copyMakeBorder(small, 200, 400 - px, 100, 260 - px, cv2.BORDER_REPLICATE)
    )
    wanted = tracker.photo(photo).points * px / len(photo) + np.array([100, 200, 0])
    assert apart_mm(face.points, wanted).mean() < 2


def test_a_huge_photo_and_a_tight_one_give_the_same_points(tracker, sitters):
    wanted = tracker.photo(sitters[2]).points
    huge = tracker.photo(cv2.resize(sitters[2], None, fx=16, fy=16, interpolation=cv2.INTER_CUBIC))
    assert apart_mm(huge.points / 16, wanted).mean() < 0.4
    tight = tracker.photo(sitters[2][75:255, 70:230].copy())
    assert apart_mm(tight.points + np.array([70, 75, 0]), wanted).mean() < 0.6


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (480, 640)])
def test_no_face_is_found_in_noise(tracker, shape):
    picture = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    assert tracker.photo(picture) is None
    assert [tracker.track(picture, k / 30) for k in range(3)] == [None] * 3


def test_quick_movement_is_followed_without_lag(tracker, sitters):
    wanted = tracker.photo(sitters[0]).points
    for frame, x in enumerate([0, 8, 30, 70, 125, 190, 420, 421]):
        face = tracker.track(staged((sitters[0], x)), frame / 30)
        assert apart_mm(face.points - (x, 90, 0), wanted).mean() < 0.6


def test_the_face_is_found_again_as_soon_as_it_returns(tracker, sitters):
    present = [True] * 3 + [False] * 20 + [True] * 2
    pictures = [staged((sitters[0], 200)) if each else staged() for each in present]
    assert [tracker.track(p, k / 30) is not None for k, p in enumerate(pictures)] == present


@pytest.mark.parametrize("visitor", [3, 4, 5])
def test_a_larger_face_that_passes_in_front_is_never_taken_for_the_patient(
    tracker, sitters, visitor
):
    patient, larger = (sitters[0], 100), cv2.resize(sitters[visitor], (440, 440))[:, 70:370]
    wanted = tracker.track(staged(patient), 0).points
    places = [*range(600, 100, -25), *[100] * 12, *range(100, 500, 50), *[500] * 12]
    faces = [tracker.track(staged(patient, (larger, x)), k / 15) for k, x in enumerate(places, 1)]
    assert faces[0] and faces[-1]
    assert not any(faces[22:32])
    for face in filter(None, faces):
        if "ok" in face.sight[1]:  # The side that is hidden last.
            assert apart_mm(face.points, wanted)[1].mean() < 5


def test_someone_else_is_followed_only_after_long_being_alone_in_view(tracker, sitters):
    tracker.track(staged((sitters[0], 0)), 0)
    found = [t for t in range(1, 41, 2) if tracker.track(staged((sitters[3], 450 + t % 4 * 40)), t)]
    assert found and 30 < found[0] < 40


@pytest.mark.parametrize(
    "moved", [SideControls(brow_mm=9), SideControls(fissure_mm=0), SideControls(open_smile_mm=11)]
)
def test_one_side_moves_at_once_and_the_other_stays_put(tracker, shared_data, moved):
    patient, scene = Patient("Black_F_1"), draw_scene(3)
    rest, before = still(patient, Controls(), scene)
    picture, after = still(patient, Controls(left=moved), scene)
    first, second = tracker.track(rest, 0), tracker.track(picture, 1 / 30)
    errors = apart_mm(second.points - (after.points_px - before.points_px), first.points)
    assert errors[1].max() < 0.6
    assert errors[0].max() < 2
    assert gaps_mm(second)[0] == pytest.approx(
        after.left.fissure_mm, abs=1 if moved.fissure_mm else 0.5
    )


def test_a_clear_face_is_followed_without_the_mesh(tracker, shared_data, monkeypatch):
    patient, scene = Patient("MENA_M_1"), draw_scene(3)
    rest = still(patient, Controls(), scene).picture
    narrowed = still(patient, Controls(left=SideControls(fissure_mm=3)), scene).picture
    for frame in range(3):
        tracker.track(rest, frame / 20)
    tracker.track(rest, 0.2)
    monkeypatch.setattr(tracker, "mesh", None)
    assert gaps_mm(tracker.track(narrowed, 0.233)) == pytest.approx((3, 9), abs=1)


def test_a_real_blink_behind_glasses_reads_as_shut(tracker, shared_data):
    video = Video.from_file(shared_data / "clips" / "talking_lbax4n.mpg")
    faces = [tracker.track(picture, t_s) for picture, t_s in video]
    assert {face.sight for face in faces} == {CLEAR}
    gaps = np.array([gaps_mm(face) for face in faces])
    assert all(map(is_shut, gaps.min(axis=0)))
    assert (np.median(gaps, axis=0) > 6).all()


def test_sensor_noise_hardly_moves_the_points(tracker, sitters):
    noise = np.random.default_rng(0).normal(0, 4, (20, 300, 300, 3))
    pictures = (sitters[0] + noise).clip(0, 255).astype(np.uint8)
    points = [tracker.track(picture, k / 30).points for k, picture in enumerate(pictures)]
    assert np.mean([apart_mm(a, b) for a, b in pairwise(points[5:])]) < 0.06
