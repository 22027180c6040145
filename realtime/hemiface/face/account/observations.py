"""What one hold, blink, stretch of speech or photo shows of one region."""

from math import hypot, isnan, nan, prod
from statistics import fmean, median
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from hemiface.face.account.takes import awake
from hemiface.face.measures.motion import Motion
from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.face.tables.movements import CLOSURES, SMILES, region_of
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import REGIONS, Movement, Pair, Region, Side, larger, other, own_and_other

# A hold was `asked` for or `free`. What came unasked with a hand at the face is `touched`. A
# `still` is a photo with no rest to measure it from.
Source = Literal["asked", "free", "touched", "blink", "speech", "still", "rest", "synkinesis"]

# Healthy faces: how far the corners' or the brows' heights differ, beyond their error, and how
# much more for each degree that the head is turned.
_UNEVEN_MM, _UNEVEN_MM_PER_DEG = 1.3, 0.13
_UNEVEN_SPREADS = 2.2
# Simulator: a corner that is quite still rests this far under its twin, if it droops at all.
_DROOP_MM = 5.0
# The parts of a smile, from the London Set's as they are and made weak: the share of a weakness
# that each shows, and the healthy spread of its left-right difference in millimetres. Some of that
# is shared, as when the head's frame slips, and some is its own, which grows with the smile.
_SMILE_PARTS = {
    "corner_up_mm": (1.0, 0.59, 0.51),
    "corner_out_mm": (1.0, 0.55, 0.95),
    "upper_lip_mm": (0.84, 0.29, 0.25),
    "cheek_mm": (1.1, 0.42, 0.25),
    "lip_gap_mm": (1.0, 0.0, 0.25),
}
_PART_SHARE = 0.12
# Footage: a closure is like a wink at the first of each pair, and unlike one at the second.
_WINK_S, _WINK_STRAIN_MM, _WINK_SINKS_SHARE = (1.2, 2.0), (-2.5, -1.5), (0.1, 0.2)


class Observation(Struct, frozen=True, array_like=True):
    """How far each side of a region moved along its muscles' pull. NaN is what was not seen.

    Attributes:
        mm: the left's and the right's travel. For synkinesis, how far each moved unasked.
        error_mm: of their difference.
        gaps_mm: what a closure or a blink left open.
        part: which of the region's measures it is, where a comparison takes several.
        whole_lean: as much of the lean of `mm` as the rest of the region bears out.
        ease: from 0 to 1, how unlike a wink the manner of a closure was.
    """

    region: Region
    mm: Pair = (nan, nan)
    error_mm: float = nan
    source: Source = "free"
    t_s: float = nan
    movement: Movement | None = None
    gaps_mm: Pair = (nan, nan)
    part: str = ""
    whole_lean: float = nan
    ease: float = 0.0

    @property
    def seen(self) -> bool:
        return not isnan(sum(self.mm) + self.error_mm)

    @property
    def size_mm(self) -> float:
        return larger(self.mm)

    @property
    def lack_mm(self) -> float:
        """How much less the left travels than the right."""
        return self.mm[1] - self.mm[0]

    @property
    def lean(self) -> float:
        """The share of the right's travel that the left lacks; negative if the right lacks."""
        if not isnan(self.whole_lean):
            return self.whole_lean
        return self.share("right") - self.share("left")

    def share(self, side: Side) -> float:
        """A side's travel as a share of the better one's. It is zero for a corner that is dragged
        the wrong way."""
        own, twin = own_and_other(self.mm, side)
        return nan if isnan(own + twin) else max(own, 0.0) / twin if twin > max(own, 0.0) else 1.0

    def mirrored(self) -> "Observation":
        return replace(
            self, mm=self.mm[::-1], gaps_mm=self.gaps_mm[::-1], whole_lean=-self.whole_lean
        )


def observe(
    movement: Movement, moved: Motion, source: Source = "asked", t_s: float = nan
) -> Observation:
    """Of the peak of a movement."""
    region = region_of(movement)
    if movement in CLOSURES:
        return closing(
            moved.rest_fissure_mm, moved.fissure_mm, moved.error_mm(region), source, t_s, movement
        )
    seen = Observation(
        region, moved.effort_mm(movement), moved.error_mm(region), source, t_s, movement
    )
    if movement not in SMILES or isnan(whole := _smile_lean(moved)):
        return seen
    return replace(seen, whole_lean=median((0.0, seen.lean, whole)))


def with_ease(seen: Observation, moved: Motion, held_s: float) -> Observation:
    """A wink is brief, or screws up its own cheek, and leaves the other lid up. In a palsy one eye
    rests shut while the other lid sinks as far as it can."""
    if seen.movement not in CLOSURES:
        return seen
    ajar: Side = "left" if seen.lean > 0 else "right"
    shut, slack = moved.side(other(ajar)), moved.side(ajar)
    strain_mm = larger((shut.corner_up_mm - slack.corner_up_mm, shut.cheek_mm - slack.cheek_mm))
    signs = (held_s, _WINK_S), (-strain_mm, _WINK_STRAIN_MM), (seen.share(ajar), _WINK_SINKS_SHARE)
    ease = prod(float(np.interp(value, ends, (0, 1))) for value, ends in signs)
    return seen if isnan(ease) else replace(seen, ease=ease)


def _smile_lean(moved: Motion) -> float:
    """By generalised least squares. A weakness takes alike from the corner, the lip, the cheek and
    the opening. A smile that is crooked by habit, or a head's frame that has slipped, does not."""
    rows = []
    for part, (shown, shared_mm, own_mm) in _SMILE_PARTS.items():
        left, right = getattr(moved.left, part), getattr(moved.right, part)
        if part == "lip_gap_mm" and moved.jaw_mm > 0:  # A jaw parts even paralysed lips.
            left, right = left - moved.jaw_mm, right - moved.jaw_mm
        if not isnan(left + right):
            left, right = max(left, 0.0), max(right, 0.0)
            full_mm = max(left, right)
            spread_mm = hypot(own_mm, _PART_SHARE * full_mm)
            rows.append([mm / spread_mm for mm in (right - left, shown * full_mm, shared_mm)])
    lack, full, shared = np.reshape(rows, (-1, 3)).T
    weights = full - shared * (shared @ full) / (1 + shared @ shared)
    return float(weights @ lack / (weights @ full)) if full.any() else nan


def closing(
    open_mm: Pair,
    gaps_mm: Pair,
    error_mm: float,
    source: Source,
    t_s: float = nan,
    movement: Movement | None = None,
) -> Observation:
    """A closure goes by the share of its gap that each eye closes: a wide, slack eye has further
    to go, and may still not shut. A lid that droops at rest is not held to its own small gap."""
    full_mm = fmean(open_mm)
    left, right = (
        full_mm * (1 - gap / max(top, full_mm, 1.0))
        for top, gap in zip(open_mm, gaps_mm, strict=True)
    )
    return Observation("eye", (left, right), error_mm, source, t_s, movement, gaps_mm)


def observe_rest(rest: Measures) -> Observation:
    return _of_heights("mouth", rest, _DROOP_MM, "rest", "rest")


def observe_still(pose: Movement, seen: Measures) -> Observation | None:
    """Of a photo by itself. The better side is taken to have made the usual movement. A mouth that
    one side drags across is easily told as a pucker, so that shows the mouth too."""
    if pose in CLOSURES:
        usual_mm, error_mm = REGION_TABLE["eye"].usual_mm, seen.noise_mm[REGIONS.index("eye")]
        willed = min(seen.fissure_mm) < limits.OPEN_MM
        both = usual_mm, usual_mm
        return closing(both, seen.fissure_mm, error_mm, "still", nan, pose) if willed else None
    if pose in (*SMILES, "pucker", "brow_raise") or (pose == "rest" and awake(seen)):
        region: Region = "brow" if pose == "brow_raise" else "mouth"
        return _of_heights(region, seen, REGION_TABLE[region].usual_mm, "still", pose)
    return None


def lead_mm(seen: Measures, region: Region) -> Pair:
    """How much higher the left of a brow or a mouth is, or how much wider the left eye, and how
    far that differs among healthy faces. Lips that part on one side only lead on that side."""
    height, error_mm = REGION_TABLE[region].height, seen.noise_mm[REGIONS.index(region)]
    higher_mm = getattr(seen.left, height) - getattr(seen.right, height)
    if region == "eye":
        return higher_mm, hypot(error_mm, _UNEVEN_MM / 2)
    wider_mm = seen.left.dental_show_mm - seen.right.dental_show_mm
    if region == "mouth" and not isnan(wider_mm):
        higher_mm += wider_mm / 2
    return higher_mm, hypot(error_mm, _UNEVEN_MM, _UNEVEN_MM_PER_DEG * seen.pose.yaw_deg)


def uneven_regions(seen: Measures) -> dict[Region, Side]:
    """Those that differ more than healthy faces' do, with the side that is lower or, of the eyes,
    wider. It need not be the weak side: an old palsy is tight."""
    leads = {region: lead_mm(seen, region) for region in REGIONS}
    return {
        region: "left" if (higher_mm < 0) != (region == "eye") else "right"
        for region, (higher_mm, spread_mm) in leads.items()
        if abs(higher_mm) >= _UNEVEN_SPREADS * spread_mm
    }


def _of_heights(
    region: Region, seen: Measures, full_mm: float, source: Source, pose: Movement
) -> Observation:
    higher_mm, spread_mm = lead_mm(seen, region)
    travel_mm = full_mm + min(higher_mm, 0.0), full_mm - max(higher_mm, 0.0)
    return Observation(region, travel_mm, spread_mm, source, nan, pose)
