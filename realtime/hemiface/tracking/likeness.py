"""The patient's appearance, held only in memory. It can detect a change of person within one video,
but could not identify anyone."""

import math
from collections import deque
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.crop import PATCHES_SHARE, Crop, Pyramid
from hemiface.tracking.landmarks import BONY, EYE_CORNERS, rows
from hemiface.tracking.patches import eye_distance_px

_NEW_VIEW = 0.93  # a thumbnail that correlates less with every known one is kept
_SAME_POSE_DEG = 12.0
_THUMBNAIL_PX = 48


class Difference(NamedTuple):
    """The limits beyond which a face is another person's. Their skull must differ by a share of its
    size, and by more the better the thumbnails correlate. Their colouring must differ too, since an
    expression or a pair of glasses does not change that."""

    skulls_apart: float
    correlation: float  # beyond which more is asked of the skull
    colouring: float


# Fitted on the London Set, the footage and the training heads. Someone who was out of sight may
# come back looking rather different; from one frame to the next, nobody does.
ACROSS_A_CUT, AFTER_AN_ABSENCE = Difference(0.013, 0.68, 0.09), Difference(0.022, 0.5, 0.13)
_SKULL_PER_CORRELATION = 0.15
_OTHER_PALETTE, _HUE_WEIGHT = 0.08, 6.0

_SKULL = np.unique(rows("eye_outer", "eye_inner", *BONY))


class Appearance(NamedTuple):
    thumbnail: NDArray[np.float32]
    skull: NDArray[np.float32]
    colouring: NDArray[np.float32]
    clear: bool  # nothing covered the face

    @classmethod
    def of(
        cls, pyramid: Pyramid, crop: Crop, points: NDArray[np.float32], clear: bool
    ) -> "Appearance":
        return cls(thumbnail(pyramid, points), _skull(points), colouring(pyramid, crop), clear)


class Likeness:
    def __init__(self) -> None:
        self._views: deque[Appearance] = deque(maxlen=32)
        self.seen = 0  # how many views it was offered

    def remember(self, view: Appearance) -> None:
        self.seen += 1
        alike = (known for known in self._views if known.clear >= view.clear)
        if all(view.thumbnail @ known.thumbnail < _NEW_VIEW for known in alike):
            self._views.append(view)

    def correlation(self, thumbnail: NDArray[np.float32]) -> float:
        """Either way round, since a caller who changes camera is often mirrored by that."""
        ways = thumbnail, thumbnail.reshape(_THUMBNAIL_PX, -1)[:, ::-1].ravel()
        return max((float(w @ known.thumbnail) for known in self._views for w in ways), default=0.0)

    def is_another(self, view: Appearance, least: Difference, any_pose: bool) -> bool | None:
        """None if the patient has not been seen clearly in this pose."""
        verdicts = []
        for known in self._views:
            apart, turned_deg = _skulls_apart(view.skull, known.skull)
            alike = float(view.thumbnail @ known.thumbnail) - least.correlation
            if known.clear and (any_pose or turned_deg < _SAME_POSE_DEG):
                coloured = colourings_apart(view.colouring, known.colouring) > least.colouring
                verdicts.append(
                    coloured and apart > max(least.skulls_apart, _SKULL_PER_CORRELATION * alike)
                )
        return all(verdicts) if verdicts else None


def colouring(pyramid: Pyramid, crop: Crop) -> NDArray[np.float32]:
    """A coarse picture of the head, in logarithms less their mean. It is no wider than the patches,
    since a followed face's pyramid holds no more."""
    pixels = np.empty((36, 36, 3), np.uint8)
    pyramid.cut(replace(crop, size_px=PATCHES_SHARE * crop.size_px).matrix(36), pixels)
    shade = np.log(cv2.resize(pixels, (12, 12), interpolation=cv2.INTER_AREA) + np.float32(16))
    return shade - shade.sum() / shade.size


def colourings_apart(one: NDArray[np.float32], another: NDArray[np.float32]) -> float:
    return cv2.norm(one, another, cv2.NORM_L1) / one.size


def jumped(before: NDArray[np.float32], now: NDArray[np.float32]) -> bool:
    """Whether the colouring has changed in the face too, and not only around it. The colours
    themselves must differ: a head that has moved, as over lost frames, only rearranges them."""
    if colourings_apart(before, now) <= ACROSS_A_CUT.colouring:
        return False
    change = (now - before)[3:-3, 3:-3]
    shade, *hues = np.abs(_palette(now) - _palette(before)).mean(axis=0)
    recoloured = max(shade, _HUE_WEIGHT * np.mean(hues)) > _OTHER_PALETTE
    return bool(recoloured and np.abs(change - change.mean()).mean() > ACROSS_A_CUT.colouring / 2)


def _palette(colouring: NDArray[np.float32]) -> NDArray[np.float32]:
    """The shades, and each channel's departures from them, in order of size and not of place."""
    cells = colouring.reshape(-1, 3)
    shades = cells.mean(axis=1, keepdims=True)
    return np.sort(np.hstack([shades, cells - shades]), axis=0)


def _skull(points: NDArray[np.float32]) -> NDArray[np.float32]:
    """The points that expressions leave alone, about their centre and at unit size."""
    centred = points[_SKULL] - points[_SKULL].sum(axis=0) / len(_SKULL)
    return centred / math.sqrt(np.vdot(centred, centred))


def _skulls_apart(one: NDArray[np.float32], another: NDArray[np.float32]) -> tuple[float, float]:
    """The difference that remains in the picture's plane after one skull is rotated onto the other,
    and the angle of that rotation."""
    u, _, vt = np.linalg.svd(one.T @ another)
    turn = u @ vt
    left = (one @ turn - another)[:, :2]
    return math.sqrt(np.vdot(left, left)), math.degrees(math.acos(min(abs(turn[2, 2]), 1.0)))


def thumbnail(pyramid: Pyramid, points: NDArray[np.float32]) -> NDArray[np.float32]:
    """The fine detail from forehead to nose, which expressions change least, at unit length."""
    left, right = points[EYE_CORNERS, :2].mean(axis=1)
    (x, y), (dx, dy) = ((left + right) / 2).tolist(), (left - right).tolist()
    pixels = np.empty((_THUMBNAIL_PX, _THUMBNAIL_PX, 3), np.uint8)
    crop = Crop(x, y, 1.9 * eye_distance_px(points), math.atan2(dy, dx))
    pyramid.cut(crop.matrix(_THUMBNAIL_PX), pixels)
    shade = np.log(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY) + np.float32(8))
    detail = (cv2.GaussianBlur(shade, (0, 0), 0.8) - cv2.GaussianBlur(shade, (0, 0), 2.5)).ravel()
    # Otherwise the eyes, which look alike in everyone, would dominate.
    detail /= np.sqrt(np.abs(detail) + 0.01)
    return detail / (np.linalg.norm(detail) + 1e-6)
