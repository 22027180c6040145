"""The millimetre scale, from the width of the iris, and the face's own proportions."""

from math import exp, hypot, isnan, log, radians, sqrt, tan

import numpy as np
from numpy.typing import NDArray

from hemiface.face.measures.values import HeadPose
from hemiface.face.tables.limits import AWAKE_MM, OPEN_MM
from hemiface.tracking.landmarks import NAMES, row, rows
from hemiface.tracking.neutral import EYE_DISTANCE_MM, NEUTRAL

# Learning stops after this many views, since a value that kept changing would read as movement.
_ENOUGH_VIEWS = 600

# Real photos and training heads: how the wings of the nose and the chin tell where a turned mouth's
# middle is.
_MIDDLE = [*rows("ala").ravel(), row("chin")]
_MIDDLE_SHARES = np.array([0.35, 0.35, 0.5])
# Standard deviations, from the London Set and the footage: of that middle in a face seen squarely,
# of one view's error in it, and of the tracker's error in the mouth's depth.
_ASIDE_MM, _VIEW_MM, _DEPTH_MM = 1.1, 0.5, 16.0
# Palsy photos: a mouth that is tilted also lies aside, by about this share of its tilt.
_ASIDE_PER_TILT = 0.8
_CORNERS = rows("corner")[:, 0]
# Each point's share of that depth: none down to the eyes, and all at the corners of the mouth.
_DEPTH_SHARES = np.maximum(NEUTRAL[:, 1] / NEUTRAL[row("corner", "left"), 1], 0)
_DEPTH_SHARES[[name.startswith(("eye", "lid", "iris")) for name in NAMES]] = 0

# From the base of the nose to the top of the forehead, in millimetres and in widths of the iris. In
# 48 real photos those are about 97 and 7.9, and at most 109 and 9.2. In a picture three quarters as
# wide they are about 118 and 9.6. One that is too wide looks like a round face.
_HEIGHT = [row("forehead_top"), row("subnasale")]
_IRISES = rows("iris_outer", "iris_inner").ravel()
_LIDS = rows("lid_upper", "lid_lower")
_MOST_HEIGHTS = (116.0, 9.2)
_SQUARE_ON_DEG = 8.0  # beyond this, a forehead reads taller as the chin sinks
IRIS_MM = 11.77

_IRIS_SPREAD = 0.4 / IRIS_MM
# Adults and children: their share of patients, and the mean and spread of their eyes' distance, as
# the logarithm of its ratio to the average adult's. A child's iris is nearly full size.
_AGES = ((0.8, 0.0, 0.07), (0.2, -0.2, 0.12))
# The error in finding an iris's width that more frames do not average away.
_IRIS_ERROR_PX = 0.5
# Training heads: the tracker shows this share of how far an iris is from the usual size.
_IRIS_SLOPE = 0.78
# Narrow lids leave enough of the iris's rim to tell its width, though less surely. Wider than this,
# an eye counts as one whole iris.
_WHOLE_MM = 8.0
# After the first of these, the scale is good enough for a patient's record; a series of photos
# gives more than that. After the second it is fixed, since a scale that kept changing would read as
# movement.
_SURE_IRISES, _ENOUGH_IRISES = 4, 600

_EYES = rows("iris_outer", "iris_inner", "lid_upper", "lid_lower")


class MouthDepth:
    """One camera cannot see how far a mouth juts out, so in a turned head it seems pushed aside:
    by 4 mm at 12°. The nose and the chin are pushed with it, in proportion to the turn, and a
    mouth that truly lies aside does so in every view. This fits those two causes."""

    def __init__(self) -> None:
        self._views, self._depth_mm = 0, 0.0
        self._means = [0.0] * 5

    def learn(self, front: NDArray, pose: HeadPose) -> None:
        if self._views == _ENOUGH_VIEWS or isnan(aside := front[_MIDDLE, 0] @ _MIDDLE_SHARES):
            return
        self._views += 1
        turn = tan(radians(pose.yaw_deg))
        seen = (
            turn,
            turn * turn,
            aside,
            aside * turn,
            abs(front[_CORNERS[0], 1] - front[_CORNERS[1], 1]),
        )
        self._means = [
            mean + (float(now) - mean) / self._views
            for mean, now in zip(self._means, seen, strict=True)
        ]
        turn, squared, aside, product, tilt_mm = self._means
        kept = 1 / (1 + (_VIEW_MM / hypot(_ASIDE_MM, _ASIDE_PER_TILT * tilt_mm)) ** 2)
        spread = squared - kept * turn * turn + (_VIEW_MM / _DEPTH_MM) ** 2
        self._depth_mm = (product - kept * turn * aside) / spread

    def allow_for(self, front: NDArray, pose: HeadPose) -> None:
        front[:, 0] -= _DEPTH_SHARES * (self._depth_mm * tan(radians(pose.yaw_deg)))


class Stretch:
    """Detects a stretched picture. Stretching makes every height wrong, though no single point
    looks wrong."""

    def __init__(self) -> None:
        self._views, self._height_mm, self._iris_mm = 0, 0.0, 0.0

    @property
    def found(self) -> bool:
        most_mm, most_irises = _MOST_HEIGHTS
        return self._height_mm > max(most_mm, most_irises * self._iris_mm)

    def learn(self, front: NDArray, pose: HeadPose) -> None:
        # A shut eye's iris is a guess, and a long face alone is no sign of a stretched picture.
        if not min(upper - lower for upper, lower in front[_LIDS, 1].tolist()) >= AWAKE_MM:
            return
        (top, base), (a, b, c, d) = front[_HEIGHT, 1].tolist(), front[_IRISES, 0].tolist()
        height_mm, iris_mm = top - base, (abs(a - b) + abs(c - d)) / 2
        if not isnan(height_mm + iris_mm) and pose.turned_deg(HeadPose(0, 0, 0)) < _SQUARE_ON_DEG:
            self._views = min(self._views + 1, _ENOUGH_VIEWS)
            self._height_mm += (height_mm - self._height_mm) / self._views
            self._iris_mm += (iris_mm - self._iris_mm) / self._views


class IrisScale:
    """Estimates the distance between the eyes from every open eye that it is shown."""

    def __init__(self) -> None:
        self.eye_distance_mm = EYE_DISTANCE_MM
        self._irises = self._width = self._width_px = 0.0

    @property
    def sure(self) -> bool:
        return self._irises >= _SURE_IRISES

    def learn(self, front: NDArray, px_per_unit: float, tracked: bool) -> None:
        """`front` is a levelled view on the average face's scale, NaN where hidden. `tracked` says
        that our network placed it."""
        if self._irises >= _ENOUGH_IRISES:
            return
        for outer, inner, upper, lower in front[_EYES].tolist():
            width, gap_mm = hypot(outer[0] - inner[0], outer[1] - inner[1]), upper[1] - lower[1]
            if gap_mm >= OPEN_MM and not isnan(width):
                weight = min(gap_mm / _WHOLE_MM, 1.0) ** 2
                self._irises += weight
                self._width += (width - self._width) * weight / self._irises
                self._width_px += (width * px_per_unit - self._width_px) * weight / self._irises
        if self._irises:
            shown = min(self._irises / 2, 1.0)  # Narrow lids hide the irises' widest part.
            variance = (_IRIS_SPREAD**2 + (_IRIS_ERROR_PX / self._width_px) ** 2) / shown
            seen = log(IRIS_MM / self._width) / (_IRIS_SLOPE if tracked else 1)
            self.eye_distance_mm = EYE_DISTANCE_MM * exp(_likeliest(seen, variance))


def _likeliest(seen: float, variance: float) -> float:
    """An iris of few pixels says little, so it is weighed against the faces that there are."""
    total = weighted = 0.0
    for share, mean, spread in _AGES:
        both = spread**2 + variance
        chance = share * exp(-0.5 * (seen - mean) ** 2 / both) / sqrt(both) + 1e-300
        total += chance
        weighted += chance * (mean + (seen - mean) * spread**2 / both)
    return weighted / total
