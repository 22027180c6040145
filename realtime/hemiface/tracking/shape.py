"""The patient's own face in three dimensions, learnt slowly through a video.

The mesh's depths lean toward symmetry as its other coordinates do: a one-sided smile draws both
corners back, which reads as a frozen corner's moving. A shape that only turns has no such fault.
It also carries the points of a covered region, which would otherwise wander and tilt the head.
"""

import math

import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.face import CLEAR, Sight
from hemiface.tracking.landmarks import EYE_CORNERS, NAMES, PAIRED, row, rows
from hemiface.tracking.patches import EYE

# Much longer than a held expression.
_LEARN_S = 15.0
# A corner of the mouth slides along the teeth, going back about as far as it goes out.
_BACK_PER_OUT = 0.9

_CORNERS = rows("corner")[:, 0]
_EYES = rows(*EYE.names[5:])
_UPPER, _LOWER = (
    rows(f"lid_{lid}_inner", f"lid_{lid}", f"lid_{lid}_outer").ravel() for lid in ("upper", "lower")
)
_FIRM = np.zeros(len(NAMES))
_FIRM[rows(*PAIRED[PAIRED.index("forehead") :])] = _FIRM[[row("nasion"), row("nose_bridge")]] = 1
_FIRM[EYE_CORNERS] = 4


class Shape:
    def __init__(self, points: NDArray[np.float32]) -> None:
        self._points = points.astype(float)

    def impose(
        self, points: NDArray[np.float32], sight: Sight, elapsed_s: float
    ) -> NDArray[np.float32]:
        """The points with this shape's depths, and with its place for any eye that is covered."""
        weights, hidden = _FIRM, np.empty(0, np.intp)
        if sight != CLEAR:
            hidden = _EYES[[side[1] == "covered" for side in sight]].ravel()
            weights = weights.copy()
            weights[hidden] = 0
        weights = weights / weights.sum()
        own, centre = self._points - weights @ self._points, weights @ points
        weighted = own * weights[:, None]
        u, spread, vt = np.linalg.svd(weighted.T @ (points - centre))
        expected = own @ (u @ vt * (spread.sum() / (weighted * own).sum())) + centre

        surprise = points - expected
        surprise[hidden] = 0
        self._points = expected + surprise * (1 - math.exp(-elapsed_s / _LEARN_S))

        across = (expected[_CORNERS[0]] - expected[_CORNERS[1]])[:2]
        outward = surprise[_CORNERS, :2] @ across / math.hypot(*across) * (1, -1)
        surprise[:, 2] = 0
        surprise[_CORNERS, 2] = _BACK_PER_OUT * outward
        return close_lids((expected + surprise).astype(np.float32), expected)


def close_lids(points: NDArray[np.float32], source: NDArray) -> NDArray[np.float32]:
    """Bring the lids' depths together as far as their gap has closed since those were taken.

    Otherwise a shut eye would open again when the head's nod is undone.
    """
    gaps, was = points[_UPPER] - points[_LOWER], source[_UPPER] - source[_LOWER]
    share = np.hypot(gaps[:, 0], gaps[:, 1]) / (np.hypot(was[:, 0], was[:, 1]) + 1e-3)
    points[_UPPER, 2] -= gaps[:, 2] * np.maximum(1 - share, 0)
    return points
