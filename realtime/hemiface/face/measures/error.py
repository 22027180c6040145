"""How far a measure can be trusted: from its points' errors, the picture and the head's pose.

An error is the standard deviation of the left-right difference in one region. How uneven healthy
people are is no part of it, since more frames do not average that away.
"""

from collections import deque
from math import copysign, hypot, isnan, radians, tan
from statistics import median

from msgspec.structs import replace
from numpy.typing import NDArray

from hemiface.face.measures.values import Errors, Measures, SideMeasures
from hemiface.face.tables import limits
from hemiface.face.tables.regions import FLAG_TABLE, REGION_TABLE
from hemiface.tracking.face import Visibility
from hemiface.tracking.landmarks import rows
from hemiface.vocabulary import ALL_REGIONS, REGIONS, Region

_ROWS = [REGION_TABLE[region] for region in REGIONS]
_EYE = REGIONS.index("eye")
_LENS_SHARES = (0.5, 0.0, 1.0)  # of the mouth's tilt, by the distance from the line of the eyes
_POSE_NOISE = tan(radians(limits.POSE_NOISE_DEG))
# The points whose heights make each region's left-right difference.
_POINTS = [
    rows(*names).ravel().tolist() for names in (("brow",), ("lid_upper", "lid_lower"), ("corner",))
]


def of_view(
    sides: tuple[SideMeasures, SideMeasures],
    mm_per_px: float,
    error_px: NDArray | None,
    sight: Visibility,
    lens_mm: float,
    photo: bool,
) -> tuple[Errors, Errors]:
    """The errors, and their lasting parts. They come from the picture's resolution, or from the
    points' own errors if those are larger. `lens_mm` is the doubt that the lens leaves, which lasts
    while the head is not turned."""
    stated = error_px.tolist() if error_px is not None else None
    shares = [hypot(*(stated[n] for n in points)) if stated else 0.0 for points in _POINTS]
    brow, eye, mouth = (
        max(limits.ERROR_PX, limits.POINT_ERROR_SHARE * px) * mm_per_px for px in shares
    )
    tilt_mm = limits.ONE_EYE_ERROR_MM * any(side[_EYE] == "covered" for side in sight)
    noise = hypot(brow, tilt_mm), eye, hypot(mouth, tilt_mm)
    own, uneven = limits.LASTING_IN_PHOTO if photo and stated else limits.LASTING_IN_VIDEO
    lasting = tuple(
        hypot(own * px * mm_per_px, tilt * lens_mm, 0.0 if isnan(mm) else uneven * mm)
        for px, tilt, mm in zip(shares, _LENS_SHARES, _differences_mm(*sides), strict=True)
    )
    return tuple(map(hypot, noise, lasting)), lasting


def _differences_mm(left: SideMeasures, right: SideMeasures) -> list[float]:
    return [getattr(left, row.height) - getattr(right, row.height) for row in _ROWS]


def of_turn(region: Region, turned_deg: float) -> float:
    return FLAG_TABLE[region].error_mm_per_deg * turned_deg


def of_change(now: Measures, before: Measures) -> Errors:
    """The error of what has changed between two views of one face."""
    turned_deg = now.pose.turned_deg(before.pose)
    left, right = now.left, now.right
    views_mm = (
        *map(hypot, now.noise_mm, before.noise_mm),
        hypot(left.cheek_error_mm, right.cheek_error_mm),
        hypot(left.chin_error_mm, right.chin_error_mm),
    )
    views = zip(ALL_REGIONS, views_mm, strict=True)
    return tuple(hypot(mm, of_turn(region, turned_deg)) for region, mm in views)


class NoiseMeter:
    """Adds a video's own noise to its errors. Blinks, speech and head motion move both sides
    together and a movement is brief, so neither counts as noise."""

    def __init__(self) -> None:
        self._last = [float("nan")] * len(REGIONS)
        self._steps: list[deque[tuple[float, float]]] = [deque() for _ in REGIONS]

    def step(self, measures: Measures, t_s: float) -> Measures:
        if measures.status != "ok":
            return measures
        errors = []
        for number, difference in enumerate(_differences_mm(measures.left, measures.right)):
            steps = self._steps[number]
            if not isnan(step_mm := abs(difference - self._last[number])):
                steps.append((t_s, step_mm))
            self._last[number] = difference
            while steps and t_s - steps[0][0] > limits.JITTER_OVER_S:
                steps.popleft()
            jitter_mm = median([mm for _, mm in steps]) if steps else 0.0
            errors.append(hypot(measures.error_mm[number], limits.ERROR_PER_JITTER * jitter_mm))
        return replace(measures, error_mm=tuple(errors))


def swing(now_deg: float, before_deg: float) -> float:
    """How far a turn of the head slides a point, for each millimetre of error in its depth."""
    return max(abs(tan(radians(now_deg)) - tan(radians(before_deg))) - _POSE_NOISE, 0.0)


def slip_mm(one_mm: float, another_mm: float, most_mm: float) -> float:
    """The part of two points' common shift that a head turn could account for. A weakness never
    moves both sides together."""
    if not one_mm * another_mm > 0:
        return 0.0
    return copysign(min(abs(one_mm), abs(another_mm), most_mm), one_mm)
