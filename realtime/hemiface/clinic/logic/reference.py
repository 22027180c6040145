"""Restoring a treated region to how it was before the treatment.

Every grade compares one side with the other, so a side that was weakened on purpose cannot serve as
the reference.
"""

import dataclasses
from collections.abc import Iterable
from datetime import date
from math import nan

from msgspec import Struct
from msgspec.structs import replace

from hemiface.face.account.performance import Performance
from hemiface.face.account.takes import Take
from hemiface.face.measures.motion import Motion
from hemiface.face.measures.values import Excursion
from hemiface.face.tables.movements import family, region_of
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import Movement, Region, Side

# The fields of `Excursion` that each graded region's muscles move.
_FIELDS: dict[Region, tuple[str, ...]] = {
    "brow": ("brow_mm",),
    "eye": ("eye_mm",),
    "mouth": (
        *("mouth_mm", "corner_up_mm", "corner_out_mm", "upper_lip_mm", "lower_lip_mm"),
        *("ala_mm", "cheek_mm"),
    ),
}


class Treated(Struct, frozen=True):
    side: Side
    region: Region
    day: date  # of the latest injection there
    before_day: date | None = None  # of the visit that stands in for it, if there is one
    before: tuple[Take, ...] = ()


def restored(performance: Performance, treated: Iterable[Treated]) -> Performance:
    """A movement that the earlier visit did not show becomes unknown."""
    for each in treated:
        old = Performance.of(each.before, prompted=True)
        peaks, unknown = {}, set()
        for movement, peak in performance.peaks.items():
            kin = (old.peaks[m] for m in old.peaks if family(m) == family(movement))
            was = old.peaks.get(movement) or next(kin, None)
            if was is None and region_of(movement) == each.region:
                unknown.add(movement)
            else:
                peaks[movement] = _with_region(peak, was or Motion(), each, movement)
        for movement in performance.prompted - performance.peaks.keys():
            # With both sides still, it was asked for and nothing moved.
            if movement in old.peaks and region_of(movement) == each.region:
                still = Excursion(**dict.fromkeys(_FIELDS[each.region], 0.0))
                was = old.peaks[movement]
                peaks[movement] = _with_region(
                    replace(was, left=still, right=still), was, each, movement
                )
        height = REGION_TABLE[each.region].height
        now = performance.rest.side(each.side)
        resting = replace(now, **{height: getattr(old.rest.side(each.side), height)})
        performance = dataclasses.replace(
            performance,
            rest=replace(performance.rest, **{each.side: resting})
            if old.peaks
            else performance.rest,
            peaks=peaks,
            prompted=performance.prompted - unknown,
            observed=tuple(seen for seen in performance.observed if seen.region != each.region),
            stills=tuple(seen for seen in performance.stills if seen.region != each.region),
        )
    return performance


def _with_region(peak: Motion, was: Motion, treated: Treated, movement: Movement) -> Motion:
    side, region = treated.side, treated.region
    values = {field: getattr(was.side(side), field, nan) for field in _FIELDS[region]}
    peak = replace(peak, **{side: replace(peak.side(side), **values)})
    if region == "eye" == region_of(movement):  # a closure goes by its gap
        (left, right), (old_left, old_right) = peak.fissure_mm, was.fissure_mm
        peak = replace(peak, fissure_mm=(old_left, right) if side == "left" else (left, old_right))
    return peak
