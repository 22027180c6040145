"""The patterns of involuntary movement, and how strongly one frame shows each."""

from dataclasses import dataclass
from math import isnan, nan

from hemiface.events.movements import family
from hemiface.events.recognise import closed_share, effort_mm
from hemiface.measures.motion import Motion
from hemiface.measures.values import Excursion
from hemiface.vocabulary import SIDES, Movement, Region, Side, other

LABELS: dict[Region, str] = {"brow": "brow_rise", "eye": "eye_narrowing", "mouth": "corner_rise"}

_SINK_MM = 1.0
_FROWN_MM = 1.5

# Where synkinesis can show during each family of movements.
_WATCHED: dict[Movement, tuple[Region, ...]] = {
    "brow_raise": ("eye", "mouth"),
    "eyes_gentle": ("brow", "mouth"),
    "smile_closed": ("brow", "eye"),
    "pucker": ("brow", "eye"),
    "snarl": ("brow", "eye"),
    "lower_lip": ("brow", "eye"),
}

# Healthy faces make these together, and a little unevenly.
_NATURAL: frozenset[tuple[Movement, Region]] = frozenset(
    [
        ("smile_closed", "eye"),
        ("smile_open", "eye"),
        ("snarl", "eye"),
        ("upper_teeth", "eye"),
        ("eyes_tight", "mouth"),
    ]
)


@dataclass(frozen=True, slots=True)
class Showing:
    size_mm: float  # the region's own movement from rest
    excess_mm: float  # what the other side's movement does not account for


def watched(trigger: Movement) -> tuple[Region, ...]:
    return _WATCHED.get(family(trigger), ())


def natural(trigger: Movement, region: Region) -> bool:
    return (trigger, region) in _NATURAL


def contraction_mm(excursion: Excursion, region: Region) -> float:
    """A corner that rises while it is dragged inward has not contracted."""
    if region != "mouth":
        return excursion.region(region)
    return excursion.corner_up_mm + min(excursion.corner_out_mm, 0.0)


def showing(motion: Motion, side: Side, region: Region) -> Showing:
    own = contraction_mm(motion.side(side), region)
    twin = motion.side(other(side))
    opposite = twin.corner_up_mm if region == "mouth" else twin.region(region)
    if region == "eye" and opposite > 0:
        # A wide, slack eye has further to go when both lids follow the gaze down.
        index = SIDES.index(side)
        rests = motion.rest_fissure_mm
        opposite *= max(1.0, rests[index] / max(rests[1 - index], 1.0))
    # Both sides seeming to sink a little is the head's frame slipping, as it does when the eyes
    # shut. A brow that sinks further is frowning.
    slipped = region == "mouth" or (region == "brow" and opposite > -_FROWN_MM)
    least = -min(max(own, 0.0), _SINK_MM) if slipped else 0.0
    return Showing(own, nan if isnan(opposite) else own - max(opposite, least))


def lead_share(motion: Motion, trigger: Movement, side: Side) -> float:
    """How much harder this side makes the movement than the other, from -1 to 1 and beyond."""
    closing = family(trigger) == "eyes_gentle"
    effort = closed_share(motion) if closing else effort_mm(trigger, motion)
    own, opposite = effort if side == "left" else effort[::-1]
    return (own - opposite) / max(own, opposite, 0.01)
