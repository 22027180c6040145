"""Smoothing the jitter out of tracked points, without adding lag."""

import math

import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.depth import with_depths
from hemiface.tracking.landmarks import BONY, NAMES, rows
from hemiface.tracking.patches import eye_distance_px
from hemiface.tracking.reader import Reading

# Changes well under these shares of the eye distance are noise, and are averaged over `_CALM_S`.
# Larger ones pass at once, so no point trails by more than about half its share: 0.2 mm for those
# that are measured. The head's patch is coarser, and its points noisier.
_NOISE = np.full(len(NAMES), 0.007, np.float32)
_NOISE[rows(*BONY, "chin")] = 0.016
# An uncertain point is smoothed more, and still lags by much less than its own error.
_NOISE_PER_ERROR = 0.6
_HEAD_NOISE, _POSE_NOISE_DEG = 0.005, 1.5
_CALM_S = 0.2
_MEAN = np.full(len(NAMES), 1 / len(NAMES), np.float32)


def share_to_follow(change: NDArray | float, elapsed_s: float) -> NDArray | float:
    """How much of a change to accept, given its size in units of noise."""
    squared = change * change
    return 1 - math.exp(-elapsed_s / _CALM_S) / (1 + squared * squared)


class Steadier:
    """One face's steadied points. The head's own shift is treated apart, so that it does not
    unsettle the expression."""

    points: NDArray[np.float32]

    def __init__(self) -> None:
        self._pose_deg, self._last_s = (0.0, 0.0), -math.inf

    def step(self, reading: Reading, t_s: float) -> NDArray[np.float32]:
        elapsed_s, self._last_s = t_s - self._last_s, t_s
        if elapsed_s == math.inf:
            self.points, self._pose_deg = reading.points, reading.pose_deg
            return self.points
        size_px, last = eye_distance_px(reading.points), self.points[:, :2]
        change = reading.points[:, :2] - last
        shift = _MEAN @ change
        change -= shift
        shift *= share_to_follow(math.hypot(*shift.tolist()) / (_HEAD_NOISE * size_px), elapsed_s)
        noise_px = np.maximum(_NOISE * size_px, _NOISE_PER_ERROR * reading.error_px)
        places = last + shift + change * share_to_follow(change / noise_px[:, None], elapsed_s)
        yaw, pitch = (
            was + (now - was) * float(share_to_follow((now - was) / _POSE_NOISE_DEG, elapsed_s))
            for was, now in zip(self._pose_deg, reading.pose_deg, strict=True)
        )
        self.points, self._pose_deg = with_depths(places, (yaw, pitch)), (yaw, pitch)
        return self.points
