"""Staying with the patient when someone else is in view.

The patient is known by their place in the picture and by a few thumbnails, held only in memory.
"""

import math
from collections import deque

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.crop import Crop, Pyramid
from hemiface.tracking.landmarks import EYE_CORNERS
from hemiface.tracking.patches import eye_distance_px

# Correlations of thumbnails. Different people seldom reach the first; one person's consecutive
# views seldom fall below the second.
_SAME_PERSON = 0.8
_PLAUSIBLE = 0.7
_NEW_VIEW = 0.93
# A face this near the patient's place, in crops' widths, and this near in size, is in that place.
_SAME_PLACE = 0.25
_SAME_SIZE = 1.25
# The place follows the patient this slowly, so that sliding onto a passing face shows as a jump.
_SETTLE_S = 0.5
_REMEMBER_EVERY_S = 0.5
# Someone who alone faces the camera for this long is the new patient. Staff at a bed do not.
_TAKE_OVER_S = 30.0
_UNBROKEN_S = 3.0


class Lock:
    def __init__(self) -> None:
        self._place: Crop | None = None
        self._views: deque[NDArray[np.float32]] = deque(maxlen=32)
        self._remembered_s = self._stranger_since_s = self._stranger_seen_s = -math.inf

    def recognises(
        self, pyramid: Pyramid, crop: Crop, points: NDArray[np.float32], followed: bool
    ) -> bool:
        """Whether this is the patient. `followed` says that it was tracked from the last frame."""
        if self._place is None:
            return True
        shift = math.hypot(crop.x - self._place.x, crop.y - self._place.y) / self._place.size_px
        growth = crop.size_px / self._place.size_px
        same_size = 1 / _SAME_SIZE < growth < _SAME_SIZE
        if same_size and shift < _SAME_PLACE:
            return True
        return self._likeness(thumbnail(pyramid, points)) > (
            _PLAUSIBLE if followed else _SAME_PERSON
        )

    def yields_to_stranger(self, t_s: float) -> bool:
        """Note that only someone else is in view, and let go if that has lasted."""
        if t_s - self._stranger_seen_s > _UNBROKEN_S:
            self._stranger_since_s = t_s
        self._stranger_seen_s = t_s
        if t_s - self._stranger_since_s < _TAKE_OVER_S:
            return False
        self._place = None
        self._views.clear()
        return True

    def keep(
        self,
        pyramid: Pyramid,
        crop: Crop,
        points: NDArray[np.float32],
        t_s: float,
        elapsed_s: float,
    ) -> None:
        """Note where the patient is, and now and then how they look."""
        share = 1 - math.exp(-elapsed_s / _SETTLE_S)
        self._place = self._place.toward(crop, share) if self._place else crop
        self._stranger_seen_s = -math.inf
        if t_s - self._remembered_s >= _REMEMBER_EVERY_S:
            self._remembered_s = t_s
            view = thumbnail(pyramid, points)
            if self._likeness(view) < _NEW_VIEW:
                self._views.append(view)

    def _likeness(self, view: NDArray[np.float32]) -> float:
        return max((float(view @ known) for known in self._views), default=0.0)


def thumbnail(pyramid: Pyramid, points: NDArray[np.float32]) -> NDArray[np.float32]:
    """The fine detail from forehead to nose, which expressions change least, at unit length."""
    left, right = points[EYE_CORNERS, :2].mean(axis=1)
    (x, y), (dx, dy) = ((left + right) / 2).tolist(), (left - right).tolist()
    pixels = np.empty((48, 48, 3), np.uint8)
    pyramid.cut(Crop(x, y, 1.9 * eye_distance_px(points), math.atan2(dy, dx)).matrix(48), pixels)
    shade = np.log(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY) + np.float32(8))
    detail = (cv2.GaussianBlur(shade, (0, 0), 0.8) - cv2.GaussianBlur(shade, (0, 0), 2.5)).ravel()
    detail /= np.sqrt(np.abs(detail) + 0.01)  # Or the eyes, which everyone has, would decide.
    return detail / (np.linalg.norm(detail) + 1e-6)
