"""What two visits or two photos are compared by: left-right differences, which `Shift` judges, and
each side's own movement against its past."""

from collections.abc import Iterator
from math import hypot, isnan, nan, sqrt
from statistics import fmean
from typing import Literal, NamedTuple

from msgspec import Struct

from hemiface.face.account.evidence import SURE
from hemiface.face.account.observations import Observation, Source
from hemiface.face.account.performance import Performance
from hemiface.face.account.shift import Chosen, Shift
from hemiface.face.account.synkinesis import showing
from hemiface.face.grading.danger import never_shuts
from hemiface.face.measures.error import of_turn
from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.face.tables.movements import CLOSURES, MOVEMENT_TABLE, SMILES, family
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import REGIONS, SIDES, Movement, Region, Side, larger, own_and_other

ChangeVerdict = Literal["better", "similar", "worse"]

# Chosen: the chance of a change each way between two visits. One of many parts has half of it.
CHANCE = 0.3
_CHANCE_WITH_THE_REST = 0.47  # Nine parts in ten change when the whole face does.
# Chosen: a side that keeps under the first share of its movement is weaker, since efforts differ by
# up to a quarter from visit to visit. Under the second it has lost it.
_WEAKER_SHARE, _LOST_SHARE = 0.75, 0.35


class _Part(NamedTuple):
    region: Region
    place: str  # the field of `SideMeasures`
    sign: int  # that makes more of it more movement
    travel: str  # the field of `Excursion`
    doubt_mm: float = 0.0  # beyond its region's error: sideways, the midline is a guess


PARTS = {
    "brow": _Part("brow", "brow_mm", 1, "brow_mm"),
    "eye": _Part("eye", "fissure_mm", -1, "eye_mm"),
    "corner": _Part("mouth", "corner_mm", 1, "corner_up_mm"),
    "width": _Part("mouth", "corner_out_mm", 1, "corner_out_mm", 1.2),
    "pucker": _Part("mouth", "corner_out_mm", -1, "corner_out_mm", 1.2),
    "upper lip": _Part("mouth", "upper_lip_mm", 1, "upper_lip_mm"),
    "lower lip": _Part("mouth", "lower_lip_mm", -1, "lower_lip_mm"),
    "opening": _Part("mouth", "dental_show_mm", 1, "lip_gap_mm"),
}
LIPS = ("upper lip", "lower lip", "opening")
# By each family of poses. The first part of each region is the one that is quoted.
POSE_PARTS: dict[Movement, tuple[str, ...]] = {
    "rest": ("brow", "eye", "corner", "width", "upper lip"),
    "brow_raise": ("brow",),
    "eyes_gentle": ("eye",),
    "smile_closed": ("corner", "width", *LIPS, "eye"),
    "pucker": ("pucker",),
    "snarl": ("upper lip",),
    "lower_lip": ("lower lip",),
}


def of_photo(pose: Movement, seen: Measures) -> Iterator[Observation]:
    """With no resting face, each side is held against the other."""
    source: Source = "rest" if pose == "rest" else "still"
    effort_mm = _smile_mm(seen) if pose in SMILES else None
    for name in POSE_PARTS.get(family(pose), ()):
        region, place, sign, _, doubt_mm = PARTS[name]
        lead_mm = sign * (getattr(seen.left, place) - getattr(seen.right, place))
        turn_mm = of_turn(region, seen.pose.yaw_deg)
        error_mm = hypot(seen.noise_mm[REGIONS.index(region)], turn_mm, doubt_mm)
        yield _leading(lead_mm, effort_mm, region, error_mm, source, pose, name)


def of_visit(shown: Performance, side: Side | None) -> Iterator[Observation]:
    """Movements count from rest, and a closure goes by the gap that it leaves. `side` is the one on
    which synkinesis is looked for, or None for both."""
    yield from of_photo("rest", shown.rest)
    for pose, peak in shown.peaks.items():
        effort_mm = None if pose in CLOSURES else larger(peak.effort_mm(pose))
        for name in POSE_PARTS.get(family(pose), ()):
            region, _, _, travel, doubt_mm = PARTS[name]
            lead_mm = getattr(peak.left, travel) - getattr(peak.right, travel)
            if pose in CLOSURES:  # against the open eyes, which lenses magnify alike
                gain = REGION_TABLE["eye"].usual_mm / fmean(peak.rest_fissure_mm)
                lead_mm = gain * (peak.fissure_mm[1] - peak.fissure_mm[0])
            if region == MOVEMENT_TABLE[pose].region:  # the eye in a smile is synkinesis
                lead_mm *= MOVEMENT_TABLE[pose].sign
                error_mm = hypot(peak.error_mm(region), doubt_mm)
                yield _leading(lead_mm, effort_mm, region, error_mm, "asked", pose, name)
        for region in MOVEMENT_TABLE[pose].watched:
            left_mm, right_mm = (
                max(showing(peak, each, region).excess_mm, 0.0) if side in (each, None) else 0.0
                for each in SIDES
            )
            error_mm = peak.error_mm(region)
            yield _leading(left_mm - right_mm, effort_mm, region, error_mm, "synkinesis", pose)


def _leading(
    lead_mm: float,
    effort_mm: float | None,
    region: Region,
    error_mm: float,
    source: Source,
    pose: Movement,
    part: str = "",
) -> Observation:
    """Of a left side that leads by so much. Where effort is not known, it is taken as full."""
    full_mm = REGION_TABLE["mouth"].usual_mm if effort_mm is None else effort_mm
    travel_mm = full_mm + min(lead_mm, 0.0), full_mm - max(lead_mm, 0.0)
    return Observation(region, travel_mm, error_mm, source, nan, pose, part=part)


def _smile_mm(seen: Measures) -> float:
    """Roughly how far the better corner has come, by its height above its own lips, which a nod
    does not change, and by the mouth's width."""
    sides = seen.left, seen.right
    lift_mm = max(side.corner_mm - (side.upper_lip_mm + side.lower_lip_mm) / 2 for side in sides)
    wider_mm = sum(side.corner_out_mm for side in sides) - limits.RESTING_WIDTH_MM[0]
    return 3.0 + max(0.0, 1.3 * lift_mm + 0.3 * wider_mm)


def verdict_of(
    shift: Shift, chosen: Chosen = lambda _: True, chance: float = CHANCE / 2
) -> ChangeVerdict | None:
    """None if none of the chosen findings was seen twice. `chance` is as in `Shift.chances`."""
    if isnan(shift.score(chosen)):
        return None
    further, nearer = shift.chances(chosen, chance)
    return "worse" if further >= SURE else "better" if nearer >= SURE else "similar"


def part_verdict(shift: Shift, chosen: Chosen) -> ChangeVerdict | None:
    """Of one part among several. Once the whole face has changed, less shows that it has too."""
    whole = verdict_of(shift, chance=CHANCE)
    borne_out = whole != "similar" and verdict_of(shift, chosen, _CHANCE_WITH_THE_REST) == whole
    return whole if borne_out else verdict_of(shift, chosen)


def beyond(rise: float, noise: float) -> ChangeVerdict | None:
    """For a quantity of which more is worse."""
    if isnan(rise):
        return None
    return "similar" if abs(rise) <= noise else "worse" if rise > 0 else "better"


class OwnMovement(NamedTuple):
    """One side of a region at two visits. For an eye, it is the gap that a closure leaves."""

    before_mm: float = nan
    after_mm: float = nan
    weaker: bool = False
    lost: bool = False


def own_movement(
    before: Performance, after: Performance, side: Side, region: Region
) -> OwnMovement:
    made = before.tests(region) if region in REGION_TABLE else []
    tests = [m for m in made if m in after.peaks or (m in after.prompted and region != "eye")]
    if not (tests := tests[:1] if region == "eye" else tests):
        return OwnMovement()
    old_mm, new_mm = (fmean(_own_mm(each, m, side) for m in tests) for each in (before, after))
    peaks = [each.peaks[m] for each in (before, after) for m in tests if m in each.peaks]
    error_mm = sqrt(2) * max(peak.error_mm(region) for peak in peaks)
    least_mm = max(limits.SHUT_MM, limits.BORNE_OUT_ERRORS * error_mm)
    if region == "eye":
        return OwnMovement(old_mm, new_mm, new_mm - old_mm >= least_mm)
    weaker = old_mm - new_mm >= least_mm and new_mm <= _WEAKER_SHARE * old_mm
    plain_mm = max(REGION_TABLE[region].noticed_mm, limits.BELIEVED_ERRORS * error_mm)
    lost = old_mm - new_mm >= plain_mm and new_mm <= _LOST_SHARE * old_mm
    return OwnMovement(old_mm, new_mm, weaker, lost and old_mm >= limits.LEAST_PERFORMED_MM)


def _own_mm(shown: Performance, movement: Movement, side: Side) -> float:
    if (peak := shown.peaks.get(movement)) is None:
        return 0.0  # It was asked for, and nothing moved.
    both_mm = peak.fissure_mm if movement in CLOSURES else peak.effort_mm(movement)
    return own_and_other(both_mm, side)[0]


class Loss(Struct, frozen=True):
    """A movement that one side made before, and has all but lost."""

    side: Side
    region: Region
    before_mm: float  # for an eye, the gap that it leaves
    after_mm: float
    injected_days: int | None = None  # how long ago, if a toxin there can account for it
    unexplained: bool = False  # a toxin is acting, but was not injected here


def losses(before: Performance, after: Performance) -> Iterator[Loss]:
    for region in reversed(REGIONS):
        for side in SIDES:
            old_mm, new_mm, _, lost = own_movement(before, after, side, region)
            if region == "eye" and never_shuts(after, side) and "eyes_tight" in before.peaks:
                old_mm, new_mm = (_own_mm(each, "eyes_tight", side) for each in (before, after))
                lost = not never_shuts(before, side) and new_mm - old_mm >= limits.SHUT_MM
            if lost:
                yield Loss(side, region, old_mm, new_mm)
