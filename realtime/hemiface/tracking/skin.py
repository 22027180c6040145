"""How far the skin has moved from this patient's rest, from the forehead to the chin.

A cheek or a chin has no landmark to follow, and a faint brow has no edge. So our second network
compares each side's picture with that side at rest. It reads the skin's texture where the camera
resolves it, and otherwise the shading and the creases that the movement makes.
"""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.assets import MODELS
from hemiface.face.tables import limits
from hemiface.tracking.crop import PATCHES_SHARE, Pyramid
from hemiface.tracking.face import MAP_UNIT_MM, Face, Skin
from hemiface.tracking.landmarks import OUTLINES, rows
from hemiface.tracking.mesh import crop_around
from hemiface.tracking.patches import HALF_FACE
from hemiface.tracking.planes import Planes, View
from hemiface.tracking.runtime import open_model
from hemiface.vocabulary import Movement

_ENDS = rows("ala", "corner")
# The lines that are tried, in millimetres outward from the wing of the nose and from the corner.
# They begin below the wing's own crease, and end above the corner's.
_FROM, _TO = (each.ravel() for each in np.mgrid[4:13:1.0, 3:17:1.0])
_BELOW_ALA_MM, _ABOVE_CORNER_MM = 0.0, 5.0
_ALONG = np.linspace(0, 1, 10)
# A fold is about as wide as the first blur, and the skin beside it is the second.
_FOLD_MM, _BESIDE_MM = 0.9, 9
_DEPTH_GAIN = 2.0  # the blurs leave about half of a line's darkness
# A shallower fold has no direction to speak of.
_LEAST_DEPTH = 0.03
_BLACK = 8  # grey levels added before the logarithm, so that it does not magnify a shadow's noise
_ROWS = np.s_[:, 84:148]  # of the patch, which the fold never leaves
MODEL = MODELS / "skin.onnx"

# Both halves of the face in grey, shaped (side, row, column).
SidePictures = NDArray[np.uint8]

_SHAPE = (2, *HALF_FACE.size_px[::-1])
# Skin is slow, so it is read about ten times a second, and the readings are averaged.
_EVERY_S, _IDLE_EVERY_S, _SMOOTH_S = 0.095, 0.45, 0.12
# Simulator: that average, and what both sides' errors have in common, leave this share of them.
_LEFT_OF_ERROR = 0.6
# The resting picture is an average over about this long, which takes out the camera's noise.
_REST_OVER_S = 0.8
_BROWS = rows("brow")[:, 0]
# Of a plain brow's own error, this much is the same at rest and raised, and cancels in its travel.
_STEADY_ERROR_MM = 0.8
_LEAST_LIFT_MM = 0.03


def measure_folds(halves: NDArray[np.uint8], face: Face) -> NDArray[np.float32]:
    """For each side: the share by which the fold is darker than the skin beside it, its angle in
    degrees outward from straight down, and the cheek's brightness from 0 to 1."""
    folds = np.empty((2, 3), np.float32)
    sides = zip(folds, halves[_ROWS], HALF_FACE.matrices(face.points), _ENDS, strict=True)
    for out, pixels, matrix, ends in sides:
        shade = cv2.log(pixels.astype(np.float32) + _BLACK)
        beside = cv2.blur(cv2.blur(shade, (_BESIDE_MM,) * 2), (_BESIDE_MM,) * 2)
        valley = beside - cv2.GaussianBlur(shade, (5, 5), _FOLD_MM)
        placed = cv2.transform(face.points[None, ends, :2], cv2.invertAffineTransform(matrix))
        (ala_x, ala_y), (corner_x, corner_y) = placed[0] - (0.5, 0.5 + _ROWS[1].start)
        top, fall = ala_y + _BELOW_ALA_MM, max(corner_y - _ABOVE_CORNER_MM - ala_y, 8.0)
        out_mm = corner_x + _TO - ala_x - _FROM
        x = ((ala_x + _FROM)[:, None] + np.outer(out_mm, _ALONG)).astype(np.float32)
        y = np.empty_like(x)
        y[:] = top + fall * _ALONG
        depths = cv2.remap(valley, x, y, cv2.INTER_LINEAR).sum(axis=1) * _DEPTH_GAIN / len(_ALONG)
        depth = max(float(depths.max()), 0.0)
        near = np.maximum(depths - 0.8 * depth, 0)
        angle = np.arctan2(near @ out_mm, near.sum() * fall) if depth >= _LEAST_DEPTH else np.nan
        out[:] = 1 - np.exp(-depth), np.degrees(angle), cv2.mean(pixels[:28, 24:48])[0] / 255
    return folds


def halves(picture: View, face: Face) -> SidePictures:
    grey = picture.grey() if isinstance(picture, Planes) else None
    pyramid = Pyramid(grey or picture, crop_around(face.points), PATCHES_SHARE)
    cut = np.empty(_SHAPE if grey else (*_SHAPE, 3), np.uint8)
    for out, matrix in zip(cut, HALF_FACE.matrices(face.points).tolist(), strict=True):
        pyramid.cut(matrix, out)
    if grey:
        return cut
    mixed = cv2.cvtColor(cut.reshape(-1, _SHAPE[2], 3), cv2.COLOR_BGR2GRAY)
    return np.asarray(mixed, np.uint8).reshape(_SHAPE)


def _brows_mm(face: Face) -> NDArray[np.float32]:
    """For each side: how far down its half the brow's edge was found, and that point's error."""
    assert face.error_px is not None
    matrices = HALF_FACE.matrices(face.points)
    down = matrices[0, :, 1]
    depths = (face.points[_BROWS, :2] - matrices[:, :, 2]) @ down / (down @ down)
    return np.column_stack([depths, face.error_px[_BROWS] / math.hypot(*down)]).astype(np.float32)


def _lifted(face: Face, lifts_mm: NDArray) -> Face:
    if max(map(abs, lifts_mm.tolist())) < _LEAST_LIFT_MM:
        return face
    points = face.points.copy()
    up = -HALF_FACE.matrices(points)[0, :, 1]
    points[OUTLINES["brow"], :2] += np.outer(lifts_mm, up)[:, None]
    return replace(face, points=points)


class SkinReader:
    """The skin's network. It is so small that a GPU would only slow it."""

    def __init__(self) -> None:
        example = np.random.default_rng(0).integers(256, size=(2, 2, *_SHAPE[1:]), dtype=np.uint8)
        self._model = open_model(MODEL, example, "cpu")

    def folds(self, now: SidePictures, face: Face) -> Face:
        """The face with all that its skin shows when there is no resting picture."""
        return replace(face, skin=Skin(measure_folds(now, face)))

    def compare(
        self, now: SidePictures, face: Face, rest: SidePictures, rest_brows_mm: NDArray
    ) -> tuple[Skin, NDArray[np.float32]]:
        """The skin, and how much higher it puts each brow than the brow's edge does. The two are
        weighed by their errors, so only a faint brow is much changed."""
        spots_mm, moved_mm = self._model(np.stack([rest, now], axis=1))
        moved = np.minimum(moved_mm / MAP_UNIT_MM, 255).astype(np.uint8)
        (before, error_before), (after, error_after) = rest_brows_mm.T, _brows_mm(face).T
        doubt = np.maximum(error_before**2 + error_after**2 - 2 * _STEADY_ERROR_MM**2, 0)
        share = doubt / (doubt + (2 * spots_mm[:, 2, 2]) ** 2)
        skin = Skin(measure_folds(now, face), spots_mm[:, :2].copy(), moved)
        return skin, share * (spots_mm[:, 2, 1] - (before - after))

    def series(self, photos: Mapping[Movement, tuple[Face, SidePictures]]) -> dict[Movement, Face]:
        """Each photo's face, with its skin read against the resting photo."""
        if "rest" not in photos:
            return {pose: self.folds(now, face) for pose, (face, now) in photos.items()}
        resting, rest = photos["rest"]
        read = {}
        for pose, (face, now) in photos.items():
            skin, lifts_mm = self.compare(now, face, rest, _brows_mm(resting))
            read[pose] = replace(face if pose == "rest" else _lifted(face, lifts_mm), skin=skin)
        return read


class SkinFollower:
    """The skin through a video. The account tells it when the face is at rest."""

    def __init__(self, reader: SkinReader) -> None:
        self.reader = reader
        self.reset()

    def reset(self) -> None:
        # A view is both halves' pictures, and their brows.
        self._rest: list[NDArray[np.float32]] | None = None
        self._waiting: deque[tuple[float, tuple[NDArray, NDArray]]] = deque()
        self._now: tuple[NDArray, NDArray] | None = None  # if it was cut from the last frame
        self._skin: Skin | None = None
        self._lifts_mm = np.zeros(2)
        self._read_s = self._rest_s = self._moved_s = -math.inf

    def follow(self, picture: View, face: Face | None, t_s: float, idle: bool) -> Face | None:
        """While `idle`, the skin is read seldom."""
        self._now, elapsed_s = None, t_s - self._read_s
        if face is None:
            self._skin = None
            return None
        if self._skin is None or not 0 <= elapsed_s < (_IDLE_EVERY_S if idle else _EVERY_S):
            now = halves(picture, face)
            self._now, self._read_s = (now, _brows_mm(face)), t_s
            if self._rest is None:
                skin, lifts_mm = Skin(measure_folds(now, face)), np.zeros(2, np.float32)
            else:
                rest = (self._rest[0] + 0.5).astype(np.uint8)
                skin, lifts_mm = self.reader.compare(now, face, rest, self._rest[1])
            skin.spots_mm[..., 2] *= _LEFT_OF_ERROR
            share = 1 - math.exp(-abs(elapsed_s) / _SMOOTH_S)
            self._skin = self._skin.toward(skin, share) if self._skin else skin
            self._lifts_mm += share * (lifts_mm - self._lifts_mm)
        return replace(_lifted(face, self._lifts_mm), skin=self._skin)

    def learn(self, at_rest: bool, t_s: float) -> None:
        """Learns the resting picture. Each picture waits before it is used, since a movement is
        under way for a while before it is noticed."""
        if not at_rest:
            self._waiting.clear()
            self._moved_s = t_s
        elif self._now is not None and self._rest is None:
            self._rest, self._rest_s = [each.astype(np.float32) for each in self._now], -math.inf
        elif self._now is not None and t_s - self._moved_s >= limits.REST_AFTER_MOVEMENT_S:
            self._waiting.append((t_s, self._now))
        while self._waiting and t_s - self._waiting[0][0] >= limits.REST_BEFORE_MOVEMENT_S:
            seen_s, view = self._waiting.popleft()
            assert self._rest is not None
            share = min(1 - math.exp((self._rest_s - seen_s) / _REST_OVER_S), 0.5)
            for usual, seen in zip(self._rest, view, strict=True):
                usual += share * (seen - usual)
            self._rest_s = seen_s
