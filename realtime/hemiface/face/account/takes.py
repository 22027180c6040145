"""One pose as it was performed: its peak, its course, and whether it was really made."""

from math import isnan, nan
from typing import Literal

from msgspec import Struct

from hemiface.face.measures.motion import Motion, motion
from hemiface.face.measures.values import Indices, Measures
from hemiface.face.tables import limits
from hemiface.face.tables.movements import CLOSURES, MOVEMENT_TABLE, region_of
from hemiface.vocabulary import Movement, larger

TakeOutcome = Literal["done", "not_performed", "not_seen", "missing"]
# Simulator: a head that nods this far moves both brows or both corners as much as a small effort.
_HIDING_TURN_DEG = 12.0


def awake(measures: Measures) -> bool:
    """False only if the eyes are seen, and neither is open."""
    return not larger(measures.fissure_mm) < limits.AWAKE_MM


def is_shut(gap_mm: float) -> bool:
    return gap_mm < limits.SHUT_MM


def is_ajar(gap_mm: float, twin_mm: float, error_mm: float = 0.0) -> bool:
    """Whether a lid that should be shut surely leaves a gap. A gap that is neither ajar nor
    `is_shut` is undecided. `twin_mm` is the other eye's gap, or NaN."""
    least_mm = max(limits.SLIT_MM, limits.BELIEVED_ERRORS * error_mm)
    return gap_mm >= max(limits.OPEN_MM, least_mm) or gap_mm - twin_mm >= least_mm


class Moment(Struct, frozen=True, array_like=True):
    t_s: float  # from the take's start
    index: Indices
    corrected: Indices


class Take(Struct, frozen=True):
    """`index` and `corrected` are means over the frames in which the pose was held."""

    movement: Movement
    peak: Measures
    index: Indices
    corrected: Indices
    peak_s: float = nan  # in the video or session
    curve: tuple[Moment, ...] = ()  # none for a photo
    rest: Measures | None = None  # the resting face just before it; none for a photo

    @classmethod
    def still(cls, movement: Movement, measures: Measures, peak_s: float = nan) -> "Take":
        return cls(movement, measures, measures.index, measures.corrected, peak_s)

    def motion(self, rest: Measures) -> Motion:
        """The movement at the peak. `rest` is used if the take has no resting face of its own."""
        return motion(self.peak, self.rest or rest)


def least_s(movement: Movement) -> float:
    return limits.CLOSURE_S if movement in CLOSURES else limits.MOVEMENT_S


def effort(movement: Movement, moved: Motion) -> float:
    """The size of a movement, for finding an attempt's peak. It counts both sides, since a weak
    side peaks later than the other."""
    return sum(mm for mm in moved.effort_mm(movement) if mm > 0)


def size(movement: Movement, moved: Motion) -> float:
    """The better side's effort, where 1 is enough to be recognised without a prompt."""
    if movement in CLOSURES:
        return larger(moved.closed_share) / limits.CLOSURE_SHARE
    error_mm = limits.BELIEVED_ERRORS * moved.error_mm(region_of(movement)) / 2
    if movement == "pucker":
        error_mm += limits.NARROWS_MM_PER_DEG * moved.turned_deg
    return larger(moved.effort_mm(movement)) / max(MOVEMENT_TABLE[movement].least_mm, error_mm)


def strength(movement: Movement, moved: Motion) -> float:
    """As `size`, but NaN unless both sides are seen. From 1 their ratio means something."""
    return nan if isnan(sum(moved.effort_mm(movement))) else size(movement, moved)


def performed(movement: Movement, moved: Motion) -> bool:
    """Whether a movement that was asked for was made at all, however small."""
    if movement in CLOSURES:
        return larger(moved.closed_share) >= limits.PASSIVE_CLOSURE_SHARE
    least_mm = max(limits.LEAST_PERFORMED_MM, 2 * moved.error_mm(region_of(movement)))
    return strength(movement, moved) >= 1 or larger(moved.effort_mm(movement)) >= least_mm


def outcome(take: Take | None, rest: Measures) -> TakeOutcome:
    if take is None:
        return "missing"
    if take.peak.status != "ok":
        return "not_seen"
    if take.movement == "rest":
        return "done" if awake(take.peak) else "not_performed"
    moved = take.motion(rest)
    if isnan(strength(take.movement, moved)):
        return "not_seen"
    if performed(take.movement, moved):
        return "done"
    turned = moved.turned_deg > _HIDING_TURN_DEG
    return "not_seen" if turned and take.movement not in CLOSURES else "not_performed"
