import cv2
import numpy as np
import pytest

from hemiface.tracking.face import CLEAR
from hemiface.tracking.landmarks import NAMES, rows
from hemiface.tracking.patches import SHEET_SHAPE, eye_distance_px
from hemiface.tracking.refiner import Refined
from hemiface.tracking.sight import Judge
from tools.simulate import Light, Occluder, Patient, Scene, draw_scene, still


@pytest.mark.parametrize("head", ["Black_F_3", "MENA_M_1"])
@pytest.mark.parametrize("kind", ["mask", "patch", "hand", "glasses"])
def test_only_what_is_covered_is_refused(tracker, shared_data, head, kind):
    before = tracker.track(still(Patient(head), "rest", draw_scene(1)).picture, 0)
    picture, truth = still(Patient(head), "rest", draw_scene(1, occluders=(Occluder(kind),)))
    face = tracker.track(picture, 0.1)
    assert face.sight == truth.sight
    lids = rows("lid_upper", "lid_lower")[1]
    moved_px = np.abs(face.points[lids, 1] - before.points[lids, 1]).max()
    assert moved_px * 63 / eye_distance_px(face.points) < 0.7


@pytest.mark.parametrize("colour", [(20, 20, 20), (235, 235, 235), (220, 180, 130)])
def test_a_mask_or_a_patch_on_a_real_face(tracker, sitters, colour):
    points = tracker.photo(sitters[0]).points[:, :2].astype(int)
    masked, patched = sitters[0].copy(), sitters[0].copy()
    cv2.ellipse(
        masked, points[rows("corner")[:, 0]].sum(axis=0) // 2, (62, 42), 0, 0, 360, colour, -1
    )
    cv2.ellipse(patched, points[rows("lid_lower")[1, 0]], (24, 16), 0, 0, 360, colour, -1)
    assert tracker.photo(masked).sight == (("ok", "ok", "covered"),) * 2
    assert tracker.photo(patched).sight == (CLEAR[0], ("ok", "covered", "ok"))


def test_a_mouth_below_the_pictures_edge_is_covered(tracker, sitters):
    top_of_mouth = int(tracker.track(sitters[0], 0).points[rows("corner"), 1].min())
    assert (
        tracker.photo(sitters[0][: top_of_mouth - 2].copy()).sight == (("ok", "ok", "covered"),) * 2
    )


def test_darkness_and_blur_are_named(tracker, sitters):
    for spoilt, reason in (
        (sitters[0] // 12, "too_dark"),
        (cv2.GaussianBlur(sitters[0], (0, 0), 4.5), "blurred"),
    ):
        assert tracker.photo(spoilt).sight == ((reason,) * 3,) * 2


def test_the_darkest_skin_in_dim_light_is_measured(tracker, shared_data):
    scene = draw_scene(2, light=Light(level=0.5))
    for pose in ("rest", "eyes_tight", "snarl"):
        assert tracker.photo(still(Patient("Black_F_1"), pose, scene).picture).sight == CLEAR


def test_a_doubt_near_the_threshold_does_not_flicker():
    judge, lit = Judge(), np.full((2, *SHEET_SHAPE), 128, np.uint8)
    points = np.full((len(NAMES), 3), 50, np.float32)
    doubts = [0.6, 0.8, 0.5, 0.75, 0.4, 0.1, 0.1, 0.6]
    seen = [
        judge.sight(
            Refined(points, np.full((2, 3), doubt), np.zeros((2, 3)), lit, np.zeros(2)),
            (99, 99),
            k / 10,
        )
        for k, doubt in enumerate(doubts)
    ]
    assert [sight != CLEAR for sight in seen] == [False] + [True] * 5 + [False] * 2


def test_a_fringe_over_one_brow_is_a_cover_where_movement_is_measured(tracker, shared_data):
    picture = still(Patient("AIAN_F_2"), "rest", Scene(yaw_deg=20, pitch_deg=-15)).picture
    assert tracker.photo(picture, posed=True).sight == (("ok",) * 3, ("covered", "ok", "ok"))


def test_a_dark_forehead_is_not_a_fringe(tracker, shared_data):
    for sitter in ("043", "082"):
        picture = cv2.imread(str(shared_data / "london" / f"{sitter}_rest.jpg"))
        assert tracker.photo(picture, posed=True).sight == (("ok",) * 3,) * 2
