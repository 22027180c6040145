"""Left-right differences on outlines in a picture: people's own points, or a peer's.

Heights are taken across the line through the eyes, whose centres count as 63 mm apart.
"""

import numpy as np
from numpy.typing import NDArray

EYE_DISTANCE_MM = 63.0
POINTS = ("eye_outer", "eye_inner", "lid_upper", "lid_lower", "brow", "corner")
LIPS = ("upper lip", "lower lip", "opening")

# For each of POINTS, the numbers whose mean it is, on the patient's (left, right).
Layout = tuple[list[list[int]], ...]
IN_68: Layout = (
    [[45], [36]],
    [[42], [39]],
    [[43, 44], [37, 38]],
    [[46, 47], [40, 41]],
    [[23, 24, 25], [18, 19, 20]],
    [[54], [48]],
)
IN_MESH: Layout = (
    [[263], [33]],
    [[362], [133]],
    [[386], [159]],
    [[374], [145]],
    [[334, 296], [105, 66]],
    [[291], [61]],
)

# The edges of the lips among 68 points, from the right corner to the left.
_UPPER, _LOWER = [48, 49, 50, 51, 52, 53, 54], [48, 59, 58, 57, 56, 55, 54]
_UPPER_INNER, _LOWER_INNER = [60, 61, 62, 63, 64], [60, 67, 66, 65, 64]


def named(points: NDArray, layout: Layout) -> NDArray:
    """POINTS, shaped (side, point, xy)."""
    return np.stack([points[numbers, :2].mean(axis=1) for numbers in layout], axis=1)


def eye_centres(sides: NDArray) -> NDArray:
    return sides[:, :2].mean(axis=1)


def levelled(points: NDArray, sides: NDArray) -> NDArray:
    """In mm from between the eyes: x toward the patient's left, and y up."""
    left, right = eye_centres(sides)
    dx, dy = left - right
    turn = np.array([[dx, dy], [dy, -dx]]) * EYE_DISTANCE_MM / (dx * dx + dy * dy)
    return (points - (left + right) / 2) @ turn


def differences(sides: NDArray) -> dict[str, float]:
    left, right = levelled(sides, sides)[..., 1]
    _, _, upper, lower, brow, corner = (left - right).tolist()
    return {"corner": corner, "fissure": upper - lower, "brow": brow}


def _x_along(edge: NDArray, distance: float) -> float:
    """Where an edge first gets this far, in a straight line, from its start."""
    away = np.maximum.accumulate(np.linalg.norm(edge - edge[0], axis=1))
    return float(np.interp(distance, away, edge[:, 0]))


def lip_differences(points_68: NDArray) -> dict[str, float]:
    """Where docs/measures.md takes them: the lips halfway from the midline to each corner, and
    the opening under the point of the upper lip that is that far from the corner."""
    points = levelled(points_68, named(points_68, IN_68))
    halfway = points[[54, 48], 0] / 2
    from_corners = points[_UPPER[::-1]], points[_UPPER]
    shown = np.array(list(map(_x_along, from_corners, abs(halfway))))

    def heights(edge: list[int], at_x: NDArray) -> NDArray:
        x, y = points[edge].T
        return np.interp(at_x, np.maximum.accumulate(x), y)

    opening = np.maximum(heights(_UPPER_INNER, shown) - heights(_LOWER_INNER, shown), 0)
    sides = heights(_UPPER, halfway), heights(_LOWER, halfway), opening
    return {name: float(left - right) for name, (left, right) in zip(LIPS, sides, strict=True)}
