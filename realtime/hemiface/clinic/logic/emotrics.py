"""Emotrics' measures of one pose, and the ratios that Auto-eFACE makes of them.

The definitions are those of measurements.py in github.com/dguari1/Emotrics (efba288), and of
Compute_eFace.py in github.com/dguari1/Auto-eFace (5d30493), which fills that program's report card.
"""

from collections.abc import Mapping
from math import cos, hypot, isnan, nan, radians, sin

from msgspec import Struct

from hemiface.face.measures.values import Measures, SideMeasures
from hemiface.vocabulary import Movement, Pair, Side, other

_SHUT_MM = 1.0  # Auto-eFACE counts a smaller gap as none
# Auto-eFACE's caps, in percent: a face at rest can be uneven either way, a movement only weak.
_MOST_AT_REST, _MOST_IN_MOVEMENT = 200.0, 100.0
# Ours: two lengths under Auto-eFACE's smallest gap are both noise, and have no ratio.
_LEAST_MM = _SHUT_MM


class Emotrics(Struct, frozen=True):
    """The last three are the left's height above the right's. Emotrics prints only their size."""

    brow_height_mm: Pair
    fissure_mm: Pair
    mrd1_mm: Pair
    mrd2_mm: Pair
    commissure_mm: Pair
    smile_angle_deg: Pair
    dental_show_mm: Pair
    corner_difference_mm: float
    upper_lip_difference_mm: float
    lower_lip_difference_mm: float


PAIRED = Emotrics.__struct_fields__[:7]
DIFFERENCES = Emotrics.__struct_fields__[7:]


class AutoEface(Struct, frozen=True):
    """The affected side as a percentage of the healthy one: up to 200 at rest, else 100."""

    brow_at_rest: float
    fissure_at_rest: float  # inverted, so that an eye which hangs open is under 100
    commissure_at_rest: float
    brow_raise: float
    gentle_closure: float  # of its own resting fissure, as is the next
    full_closure: float
    smile: float
    lower_lip: float
    ocular_synkinesis: float  # the fissure in the smile or the pucker, whichever is less


def emotrics(measures: Measures) -> Emotrics:
    left, right = measures.left, measures.right
    (upper_left, lower_left), (upper_right, lower_right) = _lip_heights(left), _lip_heights(right)
    return Emotrics(
        # Emotrics' distances have no sign, even where a lid has passed the iris's centre.
        **{name: (abs(getattr(left, name)), abs(getattr(right, name))) for name in PAIRED},
        corner_difference_mm=left.corner_mm - right.corner_mm,
        upper_lip_difference_mm=upper_left - upper_right,
        lower_lip_difference_mm=lower_left - lower_right,
    )


def _lip_heights(side: SideMeasures) -> tuple[float, float]:
    """The upper and lower lip where Emotrics compares them, which is where it takes dental show.

    That lies between the corner and our heights halfway to it, so each lip is taken as straight
    between the two.
    """
    upper, lower = side.upper_lip_mm - side.corner_mm, side.lower_lip_mm - side.corner_mm
    half_width = side.corner_out_mm / 2
    share = half_width / hypot(half_width, upper) if half_width > 0 else nan
    return side.corner_mm + share * upper, side.corner_mm + share * lower


def auto_eface(poses: Mapping[Movement, Measures], side: Side) -> AutoEface:
    """`side` is the affected one. A ratio is NaN if its pose or its region was not seen."""

    def sides(pose: Movement) -> tuple[SideMeasures, SideMeasures]:
        measures = poses.get(pose, Measures())
        return measures.side(side), measures.side(other(side))

    def read(pose: Movement, field: str) -> tuple[float, float]:
        affected, healthy = sides(pose)
        return getattr(affected, field), getattr(healthy, field)

    def change(pose: Movement, field: str) -> tuple[float, float]:
        moved, rest = read(pose, field), read("rest", field)
        return moved[0] - rest[0], moved[1] - rest[1]

    def closure(pose: Movement) -> float:
        open_mm, gap_mm = read("rest", "fissure_mm")[0], read(pose, "fissure_mm")[0]
        return _percent(open_mm - (0.0 if gap_mm < _SHUT_MM else gap_mm), open_mm)

    raised = change("brow_raise", "brow_height_mm")
    if isnan(sum(raised)):
        # An iris was not seen. With a steady gaze, the brow rises as far from the eyes' line.
        raised = change("brow_raise", "brow_mm")
    affected_fissure, healthy_fissure = read("rest", "fissure_mm")
    narrowed = [_percent(*read(pose, "fissure_mm")) for pose in ("smile_open", "pucker")]
    return AutoEface(
        brow_at_rest=_percent(*read("rest", "brow_height_mm"), _MOST_AT_REST),
        fissure_at_rest=_percent(healthy_fissure, affected_fissure, _MOST_AT_REST),
        commissure_at_rest=_commissure_at_rest(*sides("rest")),
        brow_raise=_percent(*raised),
        gentle_closure=closure("eyes_gentle"),
        full_closure=closure("eyes_tight"),
        smile=_percent(*change("smile_open", "commissure_mm")),
        lower_lip=_percent(*read("lower_lip", "dental_show_mm")),
        ocular_synkinesis=min((each for each in narrowed if not isnan(each)), default=nan),
    )


def _commissure_at_rest(affected: SideMeasures, healthy: SideMeasures) -> float:
    """The corners' heights above the middle of the lower lip, while the affected corner is the
    lower one and still above that lip. Otherwise it is their distances from the midline."""

    def up_and_out(side: SideMeasures) -> tuple[float, float]:
        slope = radians(side.smile_angle_deg - 90)
        return side.commissure_mm * sin(slope), side.commissure_mm * cos(slope)

    ups, outs = zip(up_and_out(affected), up_and_out(healthy), strict=True)
    part, whole = ups if 0 < ups[0] < ups[1] else outs
    return _percent(part, whole, _MOST_AT_REST)


def _percent(part_mm: float, whole_mm: float, most: float = _MOST_IN_MOVEMENT) -> float:
    """From 0 to `most`. A healthy side that moved the wrong way is no measure for the other."""
    if isnan(part_mm + whole_mm) or whole_mm < 0 or max(part_mm, whole_mm) < _LEAST_MM:
        return nan
    return most if 100 * part_mm >= most * whole_mm else max(100 * part_mm / whole_mm, 0.0)
