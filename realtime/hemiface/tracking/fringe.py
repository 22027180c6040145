"""Hair over a brow. The refiner takes its edge for the brow's, which then seems paralysed."""

import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.face import Picture
from hemiface.tracking.patches import EYE

_BROW = EYE.names.index("brow")
_RED = 2  # Skin of every tone is brightest in red, and hair seldom is.

# In the eye patch's pixels, of 0.8 mm: a strip of forehead just over the brow's middle, and a
# strip of cheek under the eye to compare it with.
_HALF_WIDTH, _ABOVE = 11, (2, 8)
_CHEEK = np.s_[72:78, 18:40]
# Hair is darker than this share of the cheek.
_HAIR_SHARE = 0.55


def fringed(sheets: Picture, found: NDArray) -> NDArray[np.float64]:
    """For each side, from 0 to 1, how much more hair lies over its brow than over the other.

    Only the difference counts: a dark forehead above shining cheeks is dark on both sides.
    """
    left, right = map(_hair_share, sheets, found)
    return np.array([max(left - right, 0.0), max(right - left, 0.0)])


def _hair_share(sheet: Picture, found: NDArray) -> float:
    """How much of the skin over a brow is hair. `found` are the points in the eye's patch."""
    x, y = (round(value) for value in found[_BROW].tolist())
    left = min(max(x - _HALF_WIDTH, 0), EYE.size_px[0] - 2 * _HALF_WIDTH)
    top = min(max(y - _ABOVE[1], 0), EYE.size_px[1])
    forehead = sheet[top : top + _ABOVE[1] - _ABOVE[0], left : left + 2 * _HALF_WIDTH, _RED]
    cheek = sheet[(*_CHEEK, _RED)]
    return np.count_nonzero(forehead < _HAIR_SHARE * cheek.sum() / cheek.size) / forehead.size
