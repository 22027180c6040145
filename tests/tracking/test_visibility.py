import dataclasses
from typing import get_args

import cv2
import numpy as np
import pytest

from hemiface.live.capture.photo import read_photo
from hemiface.tracking.crop import Pyramid
from hemiface.tracking.face import CLEAR
from hemiface.tracking.landmarks import NAMES, row, rows
from hemiface.tracking.mesh import crop_around
from hemiface.tracking.patches import SHEET_SHAPE, eye_distance_px
from hemiface.tracking.reader import Reading
from hemiface.tracking.visibility import VisibilityEstimator
from tools.simulate import (
    Controls,
    Light,
    Occluder,
    Patient,
    Scene,
    SideControls,
    draw_scene,
    still,
)
from tools.simulate.scene import OccluderKind


@pytest.fixture
def cases(shared_data):
    return shared_data.parent / "cases"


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
    judge, lit = VisibilityEstimator(), np.full((2, *SHEET_SHAPE), 128, np.uint8)
    points = np.full((len(NAMES), 3), 50, np.float32)
    doubts, none = [0.45, 0.8, 0.4, 0.75, 0.35, 0.1, 0.1, 0.45], np.zeros((2, 3))
    seen = [
        judge.sight(
            Reading(points, points[:, 0], (0, 0), [[doubt] * 3] * 2, none.tolist(), lit),
            (99, 99),
            k / 10,
        )
        for k, doubt in enumerate(doubts)
    ]
    assert [sight != CLEAR for sight in seen] == [False] + [True] * 5 + [False] * 2


def test_a_dark_forehead_is_not_a_fringe(tracker, shared_data):
    for sitter in ("043", "082"):
        picture = cv2.imread(str(shared_data / "london" / f"{sitter}_rest.jpg"))
        assert tracker.photo(picture).sight == CLEAR


@pytest.mark.parametrize("kind", sorted(set(get_args(OccluderKind)) - {"mask", "patch", "hand"}))
def test_each_kind_of_cover_on_real_skin(tracker, shared_data, kind):
    for seed, (head, side) in enumerate((("london_011", "left"), ("london_025", "right"))):
        scene = draw_scene(seed, (400, 300), face_px=170, occluders=(Occluder(kind, side),))
        picture, truth = still(Patient(head), "rest", scene)
        assert tracker.photo(picture).sight == truth.sight


def test_a_brow_that_rises_under_a_fringe_is_measured_until_it_is_hidden(tracker, shared_data):
    patient, scene = Patient("london_011"), Scene((400, 300))
    rest, truth = still(patient, Controls(), scene)
    raised = still(patient, Controls(left=SideControls(brow_mm=11)), scene).picture
    x, y = truth.points_px[row("brow", "left"), :2].astype(int)
    strands = np.random.default_rng(0).uniform(0.6, 1.3, (1, 70, 1)) * (35, 48, 70)
    for picture in (rest, raised):
        picture[y - 50 : y - 7, x - 42 : x + 28] = strands
    assert tracker.track(rest, 0).sight == CLEAR
    assert tracker.track(raised, 0.5).sight == (("covered", "ok", "ok"), CLEAR[1])


@pytest.mark.parametrize("edge_px", [4, 30])
def test_a_mouth_in_the_dark_is_too_dark_and_not_covered(tracker, sitters, edge_px):
    for photo in sitters[:3]:
        nose_px = tracker.photo(photo).points[row("nose_tip"), 1]
        light = np.interp(np.arange(300), (nose_px - edge_px, nose_px), (1, 0.08))
        shaded = (photo * light[:, None, None]).astype(np.uint8)
        assert tracker.photo(shaded).sight == (("ok", "ok", "too_dark"),) * 2


def test_a_mouth_without_the_eyes_gives_no_number(tracker, cases):
    paths = sorted(cases.glob("part_of_a_face/*_mouth.jpg"))
    assert len(paths) == 8
    for path in paths:
        face = tracker.photo(read_photo(path))
        assert face is None or "ok" not in (*face.sight[0], *face.sight[1]), path.name


def test_pixelated_eyes_are_not_read_as_shut(tracker, cases):
    paths = sorted(cases.glob("part_of_a_face/*_pixelated.jpg"))
    assert len(paths) == 8
    for path in paths:
        left, right = tracker.photo(read_photo(path)).sight
        assert "ok" not in (left[1], right[1]), path.name


def first_and_last_faces(tracker, path):
    """Of a video in which something comes over the right corner of the mouth and stays."""
    capture, pictures = cv2.VideoCapture(str(path)), []
    for frame in (0, capture.get(cv2.CAP_PROP_FRAME_COUNT) - 3):
        capture.set(cv2.CAP_PROP_POS_FRAMES, frame)
        pictures.append(capture.read()[1])
    return [tracker.track(picture, t_s) for t_s, picture in enumerate(pictures)]


def test_a_corner_behind_a_pillow_is_covered(tracker, cases):
    before, after = first_and_last_faces(tracker, cases / "droop_behind_pillow.mp4")
    assert (before.sight, after.sight) == (CLEAR, (CLEAR[0], ("ok", "ok", "covered")))


def test_a_tube_is_not_taken_for_the_corner(tracker, cases):
    before, after = first_and_last_faces(tracker, cases / "tube_and_no_droop.mp4")
    assert (before.sight, after.sight) == (CLEAR, (CLEAR[0], ("ok", "ok", "covered")))


@pytest.mark.parametrize(("doubt", "status"), [(0.1, "ok"), (0.4, "covered")])
def test_beside_a_covered_half_of_the_mouth_the_other_must_be_plain(
    tracker, sitters, doubt, status
):
    face = tracker.photo(sitters[0])
    reading = tracker.reader(Pyramid(sitters[0], crop_around(face.points)), face.points)
    reading = dataclasses.replace(reading, covered=[[0, 0, 0.9], [0, 0, doubt]])
    assert VisibilityEstimator().sight(reading, face.picture_px)[1][2] == status
