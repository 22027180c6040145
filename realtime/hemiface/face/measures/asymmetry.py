"""The asymmetry index of Szczapa et al. (FG 2019)."""

from math import isnan

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.face.measures.values import Indices
from hemiface.tracking.landmarks import row, rows

ALPHA = 100.0

# The paper takes 14 pairs from the brows, eyes and mouth and does not list them. These are the
# off-midline points of those regions in its 49-point layout, less the inner lips and the anchors.
_BROW = ("brow_mid_outer", "brow", "brow_mid_inner", "brow_inner")
_EYE = (
    "eye_outer",
    "lid_upper_outer",
    "lid_upper_inner",
    "eye_inner",
    "lid_lower_inner",
    "lid_lower_outer",
)
_MOUTH = ("corner", "lip_upper_outer", "lip_upper", "lip_lower_outer")
PAIRS = rows(*_BROW, *_EYE, *_MOUTH)
_REGION_STARTS = np.cumsum([0, len(_BROW), len(_EYE)])

_SWAPPED = np.array([1, 0, 2])

_TRIANGLE = np.array([row("brow_outer", "left"), row("brow_outer", "right"), row("subnasale")])

# Where the published anchors lie on an average face, fixed to the head so that no muscle moves
# them. Keeping their size keeps the two kinds of index on one scale.
_FIXED_TRIANGLE = np.array([[59.0, 16.0], [-59.0, 16.0], [0.0, -45.0]])


def barycentric(points: NDArray, triangle: NDArray, alpha: float = ALPHA) -> NDArray:
    """The paper's equation 1, for points shaped (..., 2)."""
    corners = np.array([[x, y, alpha] for x, y in triangle.tolist()])
    inverse = cv2.invert(corners)[1]
    return points @ inverse[:2] + alpha * inverse[2]


def indices(pairs: NDArray, triangle: NDArray, alpha: float = ALPHA) -> Indices:
    """Equation 4, for `pairs` shaped (side, 14, 2). A missing point voids the sums it is in."""
    left, right = barycentric(pairs, triangle, alpha)
    # The two halves of SΛ − ΛT hold the same numbers, so one half is counted twice.
    per_pair = 2 * np.square(right - left.take(_SWAPPED, axis=1)).sum(axis=1)
    brow, eye, mouth = np.add.reduceat(per_pair, _REGION_STARTS).tolist()
    return Indices(brow + eye + mouth, brow, eye, mouth)


def published(points_px: NDArray) -> Indices:
    """From the picture's own points, on the outer brow ends and the point under the nose."""
    triangle = points_px.take(_TRIANGLE, axis=0)[:, :2]
    if isnan(triangle.sum()):
        return Indices()
    return indices(points_px.take(PAIRS, axis=0)[..., :2], triangle)


def corrected(points_head: NDArray) -> Indices:
    """From points in the head's own frame, scaled to the average face."""
    return indices(points_head.take(PAIRS, axis=0)[..., :2], _FIXED_TRIANGLE)
