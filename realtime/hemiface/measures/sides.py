"""Each side's millimetres, from a front view of the face."""

from itertools import pairwise
from math import atan2, degrees, hypot, isnan, nan

from numpy.typing import NDArray

from hemiface.measures.values import SideMeasures
from hemiface.tracking.landmarks import PAIRED, row, rows

Point = list[float]

# Under this gap too little iris shows to tell where its centre is.
IRIS_VISIBLE_MM = 4.0

_BROW = rows("brow_inner", "brow_mid_inner", "brow", "brow_mid_outer", "brow_outer").tolist()
_UPPER_LID = rows(
    "eye_inner", "lid_upper_inner", "lid_upper", "lid_upper_outer", "eye_outer"
).tolist()
_LOWER_LID = rows(
    "eye_inner", "lid_lower_inner", "lid_lower", "lid_lower_outer", "eye_outer"
).tolist()
_ROWS = [dict(zip(PAIRED, side, strict=True)) for side in rows(*PAIRED).tolist()]


def _lip(middle: str, *outward: str) -> list[int]:
    """One edge of a lip, from the right corner to the left."""
    left, right = rows(*outward, "corner").tolist()
    return [*right[::-1], row(middle), *left]


_UPPER_LIP = _lip("lip_upper_middle", "lip_upper", "lip_upper_outer")
_LOWER_LIP = _lip("lip_lower_middle", "lip_lower", "lip_lower_outer")
_UPPER_LIP_INNER = _lip("lip_upper_inner_middle", "lip_upper_inner")
_LOWER_LIP_INNER = _lip("lip_lower_inner_middle", "lip_lower_inner")


def measure_sides(front_mm: NDArray) -> tuple[SideMeasures, SideMeasures]:
    """Left and right, from points that are NaN where hidden."""
    points = front_mm.tolist()
    lip_at_midline = _height(points, _LOWER_LIP, 0.0)
    return _side(points, 0, lip_at_midline), _side(points, 1, lip_at_midline)


def _side(points: list[Point], side: int, lip_at_midline: float) -> SideMeasures:
    at = _ROWS[side]
    gap = points[at["lid_upper"]][1] - points[at["lid_lower"]][1]
    iris_x, iris_y = points[at["iris"]] if gap >= IRIS_VISIBLE_MM else (nan, nan)
    corner_x, corner_y = points[at["corner"]]
    out, up = (corner_x, -corner_x)[side], corner_y - lip_at_midline
    halfway = corner_x / 2
    show = _height(points, _UPPER_LIP_INNER, halfway) - _height(points, _LOWER_LIP_INNER, halfway)
    return SideMeasures(
        brow_mm=points[at["brow"]][1],
        fissure_mm=_at_least_zero(gap),
        corner_mm=corner_y,
        corner_out_mm=out,
        upper_lip_mm=_height(points, _UPPER_LIP, halfway),
        lower_lip_mm=_height(points, _LOWER_LIP, halfway),
        ala_mm=points[at["ala"]][1],
        brow_height_mm=_height(points, _BROW[side], iris_x) - iris_y,
        mrd1_mm=_height(points, _UPPER_LID[side], iris_x) - iris_y,
        mrd2_mm=iris_y - _height(points, _LOWER_LID[side], iris_x),
        commissure_mm=hypot(out, up),
        smile_angle_deg=90 + degrees(atan2(up, out)),
        dental_show_mm=_at_least_zero(show),
    )


def _height(points: list[Point], path: list[int], x: float) -> float:
    """Where a path of points crosses the vertical at x; NaN if it does not."""
    for start, end in pairwise(path):
        (x0, y0), (x1, y1) = points[start], points[end]
        if (x0 - x) * (x1 - x) <= 0 and x0 != x1:
            return y0 + (y1 - y0) * (x - x0) / (x1 - x0)
    return nan


def _at_least_zero(gap_mm: float) -> float:
    return gap_mm if isnan(gap_mm) else max(gap_mm, 0.0)
