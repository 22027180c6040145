"""How far the skin below the eyes has moved from this patient's rest.

A cheek or a chin has no landmark to follow, so our second network compares each side's picture with
that side at rest. It reads the skin's texture where the camera resolves it, and otherwise the
shading and the creases that the movement makes.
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
from hemiface.tracking.face import MAP_UNIT_MM, Face, Picture, Skin
from hemiface.tracking.fold import measure_folds
from hemiface.tracking.mesh import crop_around
from hemiface.tracking.patches import LOWER_FACE
from hemiface.tracking.runtime import open_model
from hemiface.vocabulary import Movement

MODEL = MODELS / "skin.onnx"

# Both sides of the lower face in grey, shaped (side, row, column).
SidePictures = NDArray[np.uint8]

_SHAPE = (2, *LOWER_FACE.size_px[::-1])
# Skin is slow, so it is read about ten times a second, and the readings are averaged.
_EVERY_S, _SMOOTH_S = 0.095, 0.12
# Simulator: that average, and what both sides' errors have in common, leave this share of them.
_LEFT_OF_ERROR = 0.6
# The resting picture is an average over about this long, which takes out the camera's noise.
_REST_OVER_S = 0.8


def halves(picture: Picture, face: Face) -> SidePictures:
    pyramid = Pyramid(picture, crop_around(face.points), PATCHES_SHARE)
    cut = np.empty((*_SHAPE, 3), np.uint8)
    for out, matrix in zip(cut, LOWER_FACE.placed(face.points.tolist()), strict=True):
        pyramid.cut(matrix, out)
    grey = cv2.cvtColor(cut.reshape(-1, _SHAPE[2], 3), cv2.COLOR_BGR2GRAY)
    return np.asarray(grey, np.uint8).reshape(_SHAPE)


class SkinReader:
    """Its network is so small that a GPU would only slow it."""

    def __init__(self) -> None:
        example = np.random.default_rng(0).integers(256, size=(2, 2, *_SHAPE[1:]), dtype=np.uint8)
        self._model = open_model(MODEL, example, "cpu")

    def __call__(self, now: SidePictures, rest: SidePictures | None, face: Face) -> Skin:
        """With no resting picture, only the folds are measured."""
        folds = measure_folds(now, face)
        if rest is None:
            return Skin(folds)
        spots_mm, moved_mm = self._model(np.stack([rest, now], axis=1))
        return Skin(folds, spots_mm, np.minimum(moved_mm / MAP_UNIT_MM, 255).astype(np.uint8))

    def series(self, photos: Mapping[Movement, tuple[Face, SidePictures]]) -> dict[Movement, Face]:
        """Each photo's face, with its skin read against the resting photo."""
        rest = photos["rest"][1] if "rest" in photos else None
        return {m: replace(face, skin=self(now, rest, face)) for m, (face, now) in photos.items()}


class SkinFollower:
    """Reads the skin through a video. The account tells it when the face is at rest."""

    def __init__(self, reader: SkinReader) -> None:
        self.reader = reader
        self.reset()

    def reset(self) -> None:
        self._rest: NDArray[np.float32] | None = None
        self._waiting: deque[tuple[float, SidePictures]] = deque()
        self._now: SidePictures | None = None  # if it was cut from the last frame
        self._skin: Skin | None = None
        self._read_s = self._rest_s = self._moved_s = -math.inf

    def follow(self, picture: Picture, face: Face | None, t_s: float) -> Face | None:
        self._now, elapsed_s = None, t_s - self._read_s
        if face is None:
            self._skin = None
            return None
        if self._skin is None or not 0 <= elapsed_s < _EVERY_S:
            self._now, self._read_s = halves(picture, face), t_s
            rest = None if self._rest is None else (self._rest + 0.5).astype(np.uint8)
            skin = self.reader(self._now, rest, face)
            skin.spots_mm[..., 2] *= _LEFT_OF_ERROR
            share = 1 - math.exp(-abs(elapsed_s) / _SMOOTH_S)
            self._skin = self._skin.toward(skin, share) if self._skin else skin
        return replace(face, skin=self._skin)

    def learn(self, at_rest: bool, t_s: float) -> None:
        """Learns the resting picture. Each picture waits before it is used, since a movement is
        under way for a while before it is noticed."""
        if not at_rest:
            self._waiting.clear()
            self._moved_s = t_s
        elif self._now is not None and self._rest is None:
            self._rest, self._rest_s = self._now.astype(np.float32), -math.inf
        elif self._now is not None and t_s - self._moved_s >= limits.REST_AFTER_MOVEMENT_S:
            self._waiting.append((t_s, self._now))
        while self._waiting and t_s - self._waiting[0][0] >= limits.REST_BEFORE_MOVEMENT_S:
            seen_s, seen = self._waiting.popleft()
            assert self._rest is not None
            share = min(1 - math.exp((self._rest_s - seen_s) / _REST_OVER_S), 0.5)
            self._rest += share * (seen - self._rest)
            self._rest_s = seen_s
