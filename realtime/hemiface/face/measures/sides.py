"""Each side's millimetres, from a front view of the face.

The measures that bear Emotrics' names follow measurements.py of github.com/dguari1/Emotrics
(efba288).
"""

from itertools import pairwise
from math import atan2, degrees, hypot, isnan, nan, sqrt

from numpy.typing import NDArray

from hemiface.face.measures.values import SideMeasures
from hemiface.tracking.landmarks import INNER_LIPS, LIP_EDGES, PAIRED, rows

Point = list[float]

# Under this gap too little iris shows to tell where its centre is.
IRIS_VISIBLE_MM = 4.0
# A cubic swings widely through points that bunch or double back, so those are joined by straight
# lines. This is under half of the least step along any outline of the average face, 5 mm.
_LEAST_STEP_MM = 2.0

_BROW = rows("brow_inner", "brow_mid_inner", "brow", "brow_mid_outer", "brow_outer").tolist()
_UPPER_LID = rows(
    "eye_inner", "lid_upper_inner", "lid_upper", "lid_upper_outer", "eye_outer"
).tolist()
_LOWER_LID = rows(
    "eye_inner", "lid_lower_inner", "lid_lower", "lid_lower_outer", "eye_outer"
).tolist()
_ROWS = [dict(zip(PAIRED, side, strict=True)) for side in rows(*PAIRED).tolist()]


def _lip(edge: str) -> list[int]:
    """One edge of a lip, from the right corner to the left."""
    left, right = rows("corner", *LIP_EDGES[edge]).tolist()
    return [*right, *left[-2::-1]]


_UPPER_LIP, _LOWER_LIP = _lip("upper"), _lip("lower")
_UPPER_LIP_FROM_CORNER = (_UPPER_LIP[::-1], _UPPER_LIP)  # the left corner first, and the right
_INNER_LIPS = _lip("upper_inner"), _lip("lower_inner")
_OPENINGS = INNER_LIPS.tolist()


def measure_sides(front_mm: NDArray) -> tuple[SideMeasures, SideMeasures]:
    """Left and right, from points that are NaN where hidden."""
    points = front_mm.tolist()
    lip_at_midline = _curve_height(points, _LOWER_LIP, 0.0)
    return _side(points, 0, lip_at_midline), _side(points, 1, lip_at_midline)


def _side(points: list[Point], side: int, lip_at_midline: float) -> SideMeasures:
    at = _ROWS[side]
    gap = points[at["lid_upper"]][1] - points[at["lid_lower"]][1]
    iris_x, iris_y = points[at["iris"]] if gap >= IRIS_VISIBLE_MM else (nan, nan)
    corner_x, corner_y = points[at["corner"]]
    out, up = (corner_x, -corner_x)[side], corner_y - lip_at_midline
    halfway = corner_x / 2
    # Emotrics takes dental show under the point of the upper lip's outer edge that is half as far
    # from the corner, in a straight line, as the corner is from the midline.
    show_x = _x_at_distance(points, _UPPER_LIP_FROM_CORNER[side], abs(halfway))
    upper, lower = (_curve_height(points, lip, show_x) for lip in _INNER_LIPS)
    return SideMeasures(
        brow_mm=points[at["brow"]][1],
        fissure_mm=_at_least_zero(gap),
        corner_mm=corner_y,
        corner_out_mm=out,
        upper_lip_mm=_height(points, _UPPER_LIP, halfway),
        lower_lip_mm=_height(points, _LOWER_LIP, halfway),
        ala_mm=points[at["ala"]][1],
        brow_height_mm=_curve_height(points, _BROW[side], iris_x) - iris_y,
        mrd1_mm=_curve_height(points, _UPPER_LID[side], iris_x) - iris_y,
        mrd2_mm=iris_y - _curve_height(points, _LOWER_LID[side], iris_x),
        commissure_mm=hypot(out, up),
        smile_angle_deg=90 + degrees(atan2(up, out)),
        dental_show_mm=_at_least_zero(upper - lower),
        opening_mm2=_at_least_zero((-1, 1)[side] * _area(points, _OPENINGS[side])),
    )


def _area(points: list[Point], outline: list[int]) -> float:
    """Positive for an outline that runs counter-clockwise."""
    sides = pairwise(points[each] for each in (*outline, outline[0]))
    return sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in sides) / 2


def _height(points: list[Point], path: list[int], x: float) -> float:
    """Where a path of points crosses the vertical at x; NaN if it does not."""
    for start, end in pairwise(path):
        (x0, y0), (x1, y1) = points[start], points[end]
        if (x0 - x) * (x1 - x) <= 0 and x0 != x1:
            return y0 + (y1 - y0) * (x - x0) / (x1 - x0)
    return nan


def _curve_height(points: list[Point], path: list[int], x: float) -> float:
    """As `_height`, on the cubic through the four points around x, since Emotrics joins its points
    with cubic splines."""
    on_path = [points[each] for each in path]
    for after in range(1, len(path)):
        if (on_path[after - 1][0] - x) * (on_path[after][0] - x) <= 0:
            break
    else:
        return nan
    first = min(max(after - 2, 0), len(path) - 4)
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = on_path[first : first + 4]
    steps = x1 - x0, x2 - x1, x3 - x2
    spaced = min(steps) > _LEAST_STEP_MM or max(steps) < -_LEAST_STEP_MM
    if isnan(sum(steps)) or not spaced:  # one side may be hidden
        return _height(points, path, x)
    # Newton's divided differences.
    slopes = (y1 - y0) / steps[0], (y2 - y1) / steps[1], (y3 - y2) / steps[2]
    bends = (slopes[1] - slopes[0]) / (x2 - x0), (slopes[2] - slopes[1]) / (x3 - x1)
    twist = (bends[1] - bends[0]) / (x3 - x0)
    return y0 + (x - x0) * (slopes[0] + (x - x1) * (bends[0] + (x - x2) * twist))


def _x_at_distance(points: list[Point], path: list[int], distance: float) -> float:
    """Where a path first gets this far, in a straight line, from its start; NaN if it does not."""
    start_x, start_y = points[path[0]]
    for near, far in pairwise(path):
        (x0, y0), (x1, y1) = points[near], points[far]
        if hypot(x1 - start_x, y1 - start_y) > distance:
            length = hypot(x1 - x0, y1 - y0)
            along = ((x0 - start_x) * (x1 - x0) + (y0 - start_y) * (y1 - y0)) / length
            inside = distance**2 - hypot(x0 - start_x, y0 - start_y) ** 2
            return x0 + (x1 - x0) * (sqrt(along**2 + inside) - along) / length
    return nan


def _at_least_zero(gap_mm: float) -> float:
    return gap_mm if isnan(gap_mm) else max(gap_mm, 0.0)
