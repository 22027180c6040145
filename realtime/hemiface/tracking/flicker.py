"""Taking out the bands that mains lighting rolls through a camera's picture.

A sensor exposes one row after another, so a flickering lamp makes each row brighter or darker than
it usually is, right across the picture. Nothing that moves in a room does that.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.planes import View, brightness, whole

_COLUMNS, _ROWS = 16, 90  # of the pixels that are looked at
_USUAL_OVER_S = 1.0
# Bands are at least this deep, as a standard deviation of the logarithm, and explain this share of
# the change in most columns. They are removed until this long after that.
_LEAST_DEPTH, _EXPLAINED_SHARE = 0.025, 0.7
_LASTS_S = 2.0
_SHADES = np.log(np.arange(256, dtype=np.float32) + 2)


class FlickerFilter:
    def __init__(self) -> None:
        self._usual: NDArray[np.float32] | None = None
        self._frames = 0
        self._last_s = self._banded_s = -math.inf

    def remove(self, picture: View, t_s: float) -> View:
        """The picture itself if it has no bands."""
        height, width = picture.shape[:2]
        row_step = max(height // _ROWS, 4)
        sampled = slice(None, None, row_step), slice(None, None, max(width // _COLUMNS, 1))
        shade = _SHADES.take(brightness(picture, *sampled))
        if self._usual is None or self._usual.shape != shade.shape or t_s < self._last_s:
            self._usual, self._frames, self._banded_s = shade, 0, -math.inf
        self._frames += 1
        share = max(1 / self._frames, min((t_s - self._last_s) / _USUAL_OVER_S, 0.5))
        change, self._last_s = shade - self._usual, t_s
        self._usual = self._usual + min(share, 1) * change
        banded = t_s - self._banded_s < _LASTS_S
        if not banded and _spread(cv2.reduce(change, 1, cv2.REDUCE_AVG)) < _LEAST_DEPTH:
            return picture

        change -= cv2.reduce(change, 0, cv2.REDUCE_AVG)
        ordered, columns = np.sort(change, axis=1), change.shape[1]
        bands = (ordered[:, (columns - 1) // 2, None] + ordered[:, columns // 2, None]) / 2
        if (depth := _spread(bands)) < _LEAST_DEPTH and not banded:
            return picture
        unexplained = np.sort((change - bands).var(axis=0))[round(0.6 * (columns - 1))]
        if depth >= _LEAST_DEPTH and unexplained < (1 - _EXPLAINED_SHARE) * depth**2:
            self._banded_s = t_s
        elif not banded:
            return picture
        rows = np.interp(np.arange(height) / row_step, np.arange(len(bands)), bands[:, 0])
        gains = np.exp(-(1 - share) * rows).astype(np.float32)
        return np.asarray(cv2.convertScaleAbs(whole(picture) * gains[:, None, None]), np.uint8)


def _spread(values: NDArray) -> float:
    return float(cv2.meanStdDev(values)[1].item())
