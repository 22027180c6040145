"""Involuntary movement: how strongly a face shows it, and how much of it must show.

The live flags, the reports and the coach all use these functions.
"""

from collections.abc import Mapping
from math import hypot, inf, isnan, nan
from typing import Literal, NamedTuple

from msgspec import Struct

from hemiface.face.account.observations import Observation, observe
from hemiface.face.measures.motion import Motion
from hemiface.face.measures.values import Excursion
from hemiface.face.tables import limits
from hemiface.face.tables.movements import MOVEMENT_TABLE
from hemiface.face.tables.regions import FLAG_TABLE
from hemiface.vocabulary import (
    SIDES,
    SKIN_REGIONS,
    Movement,
    Region,
    Side,
    larger,
    other,
    own_and_other,
)

# What is known of a side: the clinician named it, it has proved weak or synkinetic, or neither.
SideStatus = Literal["given", "suspected", "unknown"]
# Only these speak for an injured nerve, since a healthy brow, cheek or chin often joins in.
TELLING_REGIONS: tuple[Region, ...] = ("eye", "mouth")


class InvoluntarySize(NamedTuple):
    size_mm: float  # the region's own movement from rest
    excess_mm: float  # what the other side's movement does not account for

    @property
    def twin_mm(self) -> float:
        return self.size_mm - self.excess_mm


class Synkinesis(Struct, frozen=True):
    side: Side
    region: Region
    trigger: Movement
    size_mm: float  # as in `InvoluntarySize`, and as a flag gives it
    excess_mm: float

    @property
    def score(self) -> int:
        """Slight, obvious or disfiguring."""
        return 1 + sum(self.excess_mm >= step_mm for step_mm in limits.SYNKINESIS_STEPS_MM)


def contraction_mm(excursion: Excursion, region: Region) -> float:
    """A corner that rises while it is dragged inward has not contracted."""
    if region != "mouth":
        return excursion.region(region)
    return excursion.corner_up_mm + min(excursion.corner_out_mm, 0.0)


def showing(motion: Motion, side: Side, region: Region) -> InvoluntarySize:
    own = contraction_mm(motion.side(side), region)
    twin = motion.side(other(side))
    opposite = twin.corner_up_mm if region == "mouth" else twin.region(region)
    if region in SKIN_REGIONS:
        # Skin that is only carried along by a rising corner has not contracted. If both sides sink,
        # the jaw has moved them.
        lead_mm = max(motion.side(side).corner_up_mm - twin.corner_up_mm, 0.0)
        carried_mm = FLAG_TABLE[region].follows_corner_share * lead_mm
        return InvoluntarySize(
            own, own - max(opposite, -max(own, 0.0), -limits.FRAME_SLIP_MM) - carried_mm
        )
    if region == "eye" and opposite > 0:
        # A wide, slack eye has further to go when both lids follow the gaze down.
        own_rest_mm, twin_rest_mm = own_and_other(motion.rest_fissure_mm, side)
        opposite *= max(1.0, own_rest_mm / max(twin_rest_mm, 1.0))
    # When both sides seem to sink a little, the head's fitted frame has slipped, as it does when
    # the eyes shut. A brow that sinks further is frowning.
    shut = larger(motion.closed_share) >= limits.CLOSURE_SHARE
    slipped = region == "mouth" or (
        region == "brow" and shut and opposite > -limits.FORCED_MM * 0.75
    )
    least = -limits.FRAME_SLIP_MM if slipped else 0.0
    return InvoluntarySize(own, nan if isnan(opposite) else own - max(opposite, least))


def floor_mm(motion: Motion, region: Region, errors: float = limits.BELIEVED_ERRORS) -> float:
    """The least excess that is both worth a flag and beyond the error."""
    return max(FLAG_TABLE[region].least_mm, errors * motion.error_mm(region))


def _lead(seen: Observation, side: Side, errors: float = 0.0) -> float:
    """The share by which this side makes a movement better, beyond that many errors."""
    own, twin = own_and_other(seen.mm, side)
    return (own - twin - errors * seen.error_mm) / max(own, twin, 0.01)


def gesturing_side(motion: Motion, trigger: Movement | None) -> Side | None:
    """The side that is surely winking or smirking. A pucker cannot show that, since it pulls the
    whole mouth across."""
    if trigger is None or trigger == "pucker":
        return None
    seen = observe(trigger, motion)
    side: Side = "right" if seen.lack_mm > 0 else "left"
    return side if _lead(seen, side, limits.BORNE_OUT_ERRORS) > limits.GESTURE_LEAD_SHARE else None


def threshold_mm(
    motion: Motion, trigger: Movement | None, side: Side, region: Region, standing: SideStatus
) -> float:
    """The excess that is involuntary here; infinite where none is."""
    floor, shown = floor_mm(motion, region), showing(motion, side, region)
    if trigger is None:  # Spasm starts at the eye.
        alone = shown.twin_mm < limits.SPASM_OTHER_EYE_SHARE * shown.size_mm
        return limits.SPASM_FACTOR * floor if region == "eye" and alone else inf
    row = MOVEMENT_TABLE[trigger]
    if region not in row.watched or gesturing_side(motion, trigger) == side:
        return inf
    seen = observe(trigger, motion)
    lead, lack = _lead(seen, side), _lead(seen, other(side), limits.BORNE_OUT_ERRORS)
    borne_out = standing != "unknown" or lack > limits.HEALTHY_LEAD_SHARE
    telling = borne_out and (region == "eye" or region not in row.joined)
    palsied_mm = floor_mm(motion, region, limits.BORNE_OUT_ERRORS) if telling else floor
    palsied_mm += limits.PALSIED_UNEVEN_SHARE * shown.twin_mm
    if standing == "given":
        return palsied_mm
    # The side that makes the movement better is the healthy one.
    if trigger != "pucker" and lead > limits.HEALTHY_LEAD_SHARE:
        return inf
    # If one side of the trigger is hidden, this side may be the healthy one. In healthy faces, only
    # a brow raise moves no other region.
    if isnan(lead) and standing == "unknown" and trigger != "brow_raise":
        return inf
    if borne_out:
        return palsied_mm
    return _healthy_mm(motion, trigger, side, region)


def _healthy_mm(motion: Motion, trigger: Movement, side: Side, region: Region) -> float:
    margin_mm = limits.HEALTHY_MARGIN_MM[region in MOVEMENT_TABLE[trigger].joined]
    twin_mm = showing(motion, side, region).twin_mm
    if region == "mouth":  # A squeeze may draw one corner up, and the other only out.
        twin_mm = hypot(max(twin_mm, 0.0), max(motion.side(other(side)).corner_out_mm, 0.0))
    uneven_mm = FLAG_TABLE[region].joins_unevenly_share * twin_mm
    return floor_mm(motion, region) + max(margin_mm, uneven_mm)


def synkineses(
    peaks: Mapping[Movement, Motion], side: Side, standing: SideStatus
) -> list[Synkinesis]:
    """What would be flagged at the peak of each movement, largest first."""
    found = [
        Synkinesis(side, region, trigger, *shown)
        for trigger, peak in peaks.items()
        for region in MOVEMENT_TABLE[trigger].watched
        if (shown := showing(peak, side, region)).excess_mm
        >= threshold_mm(peak, trigger, side, region, standing)
    ]
    return sorted(found, key=lambda each: -each.excess_mm)


def observe_synkinesis(trigger: Movement, peak: Motion, t_s: float = nan) -> list[Observation]:
    """As evidence of an injured nerve, so nothing is assumed of the side."""
    return [
        Observation(
            found.region,
            own_and_other((found.excess_mm, 0.0), side),
            peak.error_mm(found.region),
            "synkinesis",
            t_s,
            trigger,
        )
        for side in SIDES
        for found in synkineses({trigger: peak}, side, "unknown")
        if found.region in TELLING_REGIONS
        and found.excess_mm >= _healthy_mm(peak, trigger, side, found.region)
    ]
