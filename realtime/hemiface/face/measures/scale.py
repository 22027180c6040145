"""The millimetre scale, from the width of the iris."""

from math import exp, hypot, isnan, log, sqrt

from numpy.typing import NDArray

from hemiface.face.tables.limits import OPEN_MM
from hemiface.tracking.landmarks import rows
from hemiface.tracking.neutral import EYE_DISTANCE_MM

IRIS_MM = 11.77

_IRIS_SPREAD = 0.4 / IRIS_MM
# Adults and children: their share of patients, and the mean and spread of their eyes' distance, as
# the logarithm of its ratio to the average adult's. A child's iris is nearly full size.
_AGES = ((0.85, 0.0, 0.07), (0.15, -0.2, 0.12))
# The error in finding an iris's width that more frames do not average away.
_IRIS_ERROR_PX = 0.5
# Narrow lids leave enough of the iris's rim to tell its width, though less surely. Wider than this,
# an eye counts as one whole iris.
_WHOLE_MM = 8.0
# After the first of these, the scale is good enough for a patient's record; a series of photos
# gives more than that. After the second it is fixed, since a scale that kept changing would read as
# movement.
_SURE_IRISES, _ENOUGH_IRISES = 4, 600

_EYES = rows("iris_outer", "iris_inner", "lid_upper", "lid_lower")


class IrisScale:
    """Estimates the distance between the eyes from every open eye that it is shown."""

    def __init__(self) -> None:
        self.eye_distance_mm = EYE_DISTANCE_MM
        self._irises = self._width = self._width_px = 0.0

    @property
    def sure(self) -> bool:
        return self._irises >= _SURE_IRISES

    def learn(self, front: NDArray, px_per_unit: float) -> None:
        """`front` is a levelled view on the average face's scale, NaN where hidden."""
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
            variance = _IRIS_SPREAD**2 + (_IRIS_ERROR_PX / self._width_px) ** 2
            self.eye_distance_mm = EYE_DISTANCE_MM * exp(
                _likeliest(log(IRIS_MM / self._width), variance)
            )


def _likeliest(seen: float, variance: float) -> float:
    """An iris of few pixels says little, so it is weighed against the faces that there are."""
    total = weighted = 0.0
    for share, mean, spread in _AGES:
        both = spread**2 + variance
        chance = share * exp(-0.5 * (seen - mean) ** 2 / both) / sqrt(both) + 1e-300
        total += chance
        weighted += chance * (mean + (seen - mean) * spread**2 / both)
    return weighted / total
