"""What each region did, as the scales and the plain words both need it."""

from math import isnan, nan

from msgspec import Struct

from hemiface.events import patterns
from hemiface.events.involuntary import LEAST_MM
from hemiface.events.recognise import CLOSURES, SMILES, closed_share, effort_mm
from hemiface.grading.performance import Performance, own_and_other
from hemiface.vocabulary import MOVEMENT_WORDS, Movement, Region, Side, other

# Onlookers notice about 1 mm at the lid, and 3 mm at the brow or mouth.
NOTICED_MM: dict[Region, float] = {"brow": 3.0, "eye": 1.0, "mouth": 3.0}
# Healthy faces narrow their eyes in a smile, and lift their cheeks in a forced closure, unevenly.
_NATURAL_MM = 1.0
_PARTS: dict[Region, str] = {
    "brow": "brow rises",
    "eye": "eye narrows",
    "mouth": "mouth corner rises",
}


class Synkinesis(Struct, frozen=True):
    side: Side
    region: Region
    trigger: Movement
    size_mm: float  # beyond the other side's movement

    @property
    def score(self) -> int:
        """Slight, obvious or disfiguring. The limits are ours: the scales give only the words."""
        return 1 + (self.size_mm >= 2.5) + (self.size_mm >= 4.5)

    def describe(self) -> str:
        during = MOVEMENT_WORDS[self.trigger]
        return f"{self.side} {_PARTS[self.region]} {self.size_mm:.1f} mm during {during}"


def synkineses(performance: Performance, side: Side) -> list[Synkinesis]:
    """Largest first."""
    found = [
        Synkinesis(side, region, trigger, size_mm)
        for trigger in performance.peaks
        for region in patterns.watched(trigger)
        if (size_mm := performance.synkinesis_mm(trigger, side, region))
        >= LEAST_MM[region] + _NATURAL_MM * patterns.natural(trigger, region)
    ]
    return sorted(found, key=lambda each: -each.size_mm)


def share(performance: Performance, movement: Movement, side: Side) -> float:
    """A side's movement along its muscle's pull, over the other side's. NaN if not seen."""
    if not performance.seen(movement):
        return nan
    peak = performance.peaks[movement]
    efforts = closed_share(peak) if movement in CLOSURES else effort_mm(movement, peak)
    own, opposite = own_and_other(efforts, side)
    return max(own, 0.0) / opposite if opposite > 0 else 1.0


def gap_mm(performance: Performance, closure: Movement, side: Side) -> float:
    """What an eye leaves open beyond its twin, which stands for how a shut eye reads."""
    if not performance.seen(closure):
        return nan
    own, opposite = own_and_other(performance.peaks[closure].fissure_mm, side)
    return max(own - opposite, 0.0)


def is_weak(performance: Performance, region: Region, side: Side) -> bool:
    """Beyond what healthy faces show."""
    return performance.weakness(region) * (1 if side == "left" else -1) > 0


def region_share(performance: Performance, region: Region, side: Side) -> float:
    own, opposite = own_and_other(performance.travel_mm(region), side)
    return nan if isnan(own) else max(own, 0.0) / opposite if opposite > 0 else 1.0


def rest_offset_mm(performance: Performance, region: Region, side: Side) -> float:
    """How much higher a brow or corner rests than its twin, or how much wider an eye."""
    field = {"brow": "brow_mm", "eye": "fissure_mm", "mouth": "corner_mm"}[region]
    rest = performance.rest
    return float(getattr(rest.side(side), field) - getattr(rest.side(other(side)), field))


def reasons(performance: Performance, side: Side | None) -> list[str]:
    """The findings behind a grade, in plain words. With no weak side, each side's millimetres."""
    if side is None:
        return _even_reasons(performance)
    found = []
    for region, part in _MOVING.items():
        if not isnan(part_share := region_share(performance, region, side)):
            own, opposite = own_and_other(performance.travel_mm(region), side)
            found.append(
                f"{side} {part} moves {part_share:.0%} of the {other(side)} "
                f"({max(own, 0.0):.1f} against {opposite:.1f} mm)"
            )
    if eye := _eye_reason(performance, side):
        found.insert(1, eye)
    for region, (more, less) in _AT_REST.items():
        offset_mm = rest_offset_mm(performance, region, side)
        if abs(offset_mm) >= NOTICED_MM[region]:
            found.append((more if offset_mm > 0 else less).format(side, abs(offset_mm)))
    largest = {each.region: each for each in reversed(synkineses(performance, side))}
    return found + [each.describe() for each in largest.values()]


_MOVING: dict[Region, str] = {"brow": "brow", "mouth": "mouth corner"}
_AT_REST: dict[Region, tuple[str, str]] = {
    "brow": ("{} brow rests {:.1f} mm higher", "{} brow rests {:.1f} mm lower"),
    "eye": ("{} eye is {:.1f} mm wider at rest", "{} eye is {:.1f} mm narrower at rest"),
    "mouth": ("{} mouth corner rests {:.1f} mm higher", "{} mouth corner rests {:.1f} mm lower"),
}


def _eye_reason(performance: Performance, side: Side) -> str:
    gentle, tight = (gap_mm(performance, closure, side) for closure in CLOSURES)
    if tight >= NOTICED_MM["eye"]:
        return f"{side} eye leaves a {tight:.1f} mm gap, even with effort"
    if gentle >= NOTICED_MM["eye"]:
        effort = "" if isnan(tight) else ", and shuts with effort"
        return f"{side} eye leaves a {gentle:.1f} mm gap when closed gently{effort}"
    if isnan(gentle):
        return "" if isnan(tight) else f"{side} eye shuts with effort"
    return f"{side} eye closes as far as the {other(side)}"


def _even_reasons(performance: Performance) -> list[str]:
    def both(words: str, pair: tuple[float, float]) -> str:
        return f"{words} {pair[0]:.1f} mm on the left and {pair[1]:.1f} mm on the right"

    found = []
    if performance.seen("brow_raise"):
        found.append(both("brows rise", effort_mm("brow_raise", performance.peaks["brow_raise"])))
    for closure in [m for m in CLOSURES if performance.seen(m)][:1]:
        found.append(both("closed eyes leave", performance.peaks[closure].fissure_mm))
    for smile in [m for m in SMILES if performance.seen(m)][:1]:
        found.append(both("mouth corners move", effort_mm(smile, performance.peaks[smile])))
    return found
