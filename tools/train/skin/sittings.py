"""Short sittings of simulated patients with the true movement of their skin, and real photos."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.spatial import KDTree

from hemiface.tracking.crop import Crop, Pyramid
from hemiface.tracking.landmarks import centre_brows, rows
from hemiface.tracking.patches import HALF_FACE
from hemiface.vocabulary import MOVEMENTS
from tools.simulate import (
    Controls,
    Light,
    Move,
    Patient,
    SideControls,
    cheek_and_chin_mm,
    draw_controls,
    draw_patient,
    draw_scene,
    peak,
    render,
    truth_of,
)
from tools.simulate.draped.head import DrapedHead
from tools.simulate.draped.sitters import sitter_and_age
from tools.simulate.muscles import controls_at
from tools.simulate.truth import head_of
from tools.train.tracker.split import calibration_sitters
from tools.train.tracker.tile import Labelled

RESTS, FRAMES = 2, 10  # the first frames are at rest
# A tile is the patch with a margin, at this many pixels to the millimetre.
PX_PER_MM, MARGIN_MM = 1.5, 8
_TILE_PX = tuple(round((side + 2 * MARGIN_MM) * PX_PER_MM) for side in HALF_FACE.size_px)

_CELLS_MM = np.mgrid[54:-115:-8, 0:57:8][::-1].reshape(2, -1).T
_OUTWARD = np.array([[1, 1], [-1, 1]])[:, None]


@dataclass(frozen=True)
class Sitting:
    """Places are outward and upward in the head's frame: the cheek, the chin, then the map."""

    tiles: NDArray[np.uint8]  # (frame, side, row, column)
    places_mm: NDArray[np.float32]  # (frame, side, place, 2); NaN for a cell beside the face
    eyes_px: NDArray[np.float32]  # (frame, side, brow or upper lid, 2), in the patch
    held_out: bool = False


def photographed(face: Labelled) -> Sitting:
    """One frame, in which nothing moves until it is warped."""
    picture = cv2.imdecode(np.frombuffer(face.encoded, np.uint8), cv2.IMREAD_COLOR)
    tiles, eyes_px = _tiles(np.asarray(picture, np.uint8), face.points)
    return Sitting(tiles[None], np.zeros((1, 2, 2 + len(_CELLS_MM), 2), np.float32), eyes_px[None])


def sitting(seed: int) -> Sitting:
    rng = np.random.default_rng([seed, 21])
    patient = draw_patient(seed, "train", heads="draped" if seed % 6 else "avatar")
    yaw_deg, pitch_deg = rng.normal(0, (9, 7)).clip((-28, -20), (28, 20))
    scene = replace(
        draw_scene(seed, (232, 300), face_px=rng.uniform(170, 200), noise=0.0, blur_px=0.0),
        centre=(0.5, 0.5),
        fov_deg=rng.uniform(12, 30),
        yaw_deg=yaw_deg,
        pitch_deg=pitch_deg,
        light=Light(*rng.uniform((-80, -10, 0.8, 0.25, -0.3), (80, 55, 1.1, 0.8, 0.3))),
    )
    corners, weights = _cell_vertices(patient)
    frames, places = [], []
    for frame in range(FRAMES):
        controls = peak(patient, "rest") if frame < RESTS else _controls(patient, rng)
        turn_deg = rng.choice([1.0, 3.0, 9.0], p=[0.6, 0.3, 0.1]) * bool(frame)
        motion = rng.normal(0, turn_deg, 6) * (1, 0.8, 0.6, 0.5, 0.5, 1)
        azimuth_deg = scene.light.azimuth_deg + rng.laplace(0, 2)
        lit = replace(scene, light=replace(scene.light, azimuth_deg=azimuth_deg))
        truth = truth_of(patient, controls, lit, 0.0, motion)
        points = centre_brows(truth.points_px.astype(np.float32))
        frames.append(_tiles(render(patient, truth, lit), points))
        cells = (_vertices(patient, controls)[corners, :2] * weights[..., None]).sum(axis=2)
        spots = cheek_and_chin_mm(patient, controls)[..., :2]
        places.append(np.concatenate([spots, cells], axis=1) * _OUTWARD)
    held_out = bool(seed % 6) and sitter_and_age(patient.head)[0] in calibration_sitters()
    tiles, eyes_px = map(np.array, zip(*frames, strict=True))
    return Sitting(tiles, np.array(places, np.float32), eyes_px, held_out)


def _controls(patient: Patient, rng: Generator) -> Controls:
    if rng.random() < 0.25:
        controls = draw_controls(int(rng.integers(2**31)))
    else:
        move = Move(0, 9, MOVEMENTS[rng.integers(len(MOVEMENTS))], min(rng.uniform(0.2, 1.5), 1.1))
        controls = controls_at(patient, [move], rng.uniform(1, 8))

    def tightened(side: SideControls) -> SideControls:
        cheek_mm, chin_mm = rng.uniform(0.3, 4.5, 2) * (rng.random(2) < 0.3)
        return replace(side, cheek_mm=cheek_mm, chin_mm=chin_mm)

    return replace(controls, left=tightened(controls.left), right=tightened(controls.right))


def _vertices(patient: Patient, controls: Controls) -> NDArray:
    head, iris_mm = head_of(patient), patient.traits.iris_mm
    if isinstance(head, DrapedHead):
        return head.posed_vertices(controls, iris_mm, np.array([0, 0, 1.0]))[:, :3]
    return head.posed_vertices(controls, iris_mm)[:, :3]


def _cell_vertices(patient: Patient) -> tuple[NDArray, NDArray]:
    """The vertices nearest to each cell of the map, on the front of the face, and their shares."""
    vertices = _vertices(patient, Controls())
    skin = np.flatnonzero(head_of(patient).skin & (vertices[:, 2] > -45))
    apart_mm, nearest = KDTree(vertices[skin, :2]).query(_CELLS_MM * _OUTWARD, 6)
    depth_mm = vertices[skin[nearest], 2]
    weights = np.exp((depth_mm - depth_mm.max(axis=2, keepdims=True)) / 3) / (apart_mm + 0.5)
    weights[apart_mm[..., 0] > 6] = np.nan
    return skin[nearest], weights / weights.sum(axis=2, keepdims=True)


def _tiles(picture: NDArray[np.uint8], points: NDArray[np.float32]) -> tuple[NDArray, NDArray]:
    pyramid, tiles, eyes_px = Pyramid(picture, Crop(0, 0, 2 * max(picture.shape), 0)), [], []
    to_patch = np.array([[1 / PX_PER_MM, 0, -MARGIN_MM], [0, 1 / PX_PER_MM, -MARGIN_MM], [0, 0, 1]])
    for matrix, own in zip(HALF_FACE.matrices(points), rows("brow", "lid_upper"), strict=True):
        pixels = np.empty((*_TILE_PX[::-1], 3), np.uint8)
        pyramid.cut(matrix @ to_patch, pixels)
        tiles.append(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY))
        eyes_px.append(cv2.transform(points[None, own, :2], cv2.invertAffineTransform(matrix))[0])
    return np.array(tiles), np.array(eyes_px)
