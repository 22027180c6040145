"""A treatment beside its effect: for each region, what was injected, what synkinesis went, and
what movement was lost. It sets each side against its own past, and never against the other."""

from math import isnan, nan

from msgspec import Struct

from hemiface.clinic.logic.change import OwnMovement, own_movement
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.logic.treatment import SITE_TABLE, Site, Treatment
from hemiface.vocabulary import SIDES, Pair, Region, Side

_ORDER: tuple[Region | None, ...] = ("brow", "eye", "cheek", "mouth", "chin", None)


class Dose(Struct, frozen=True):
    site: Site
    units: float
    product: str
    days_since: int


class RegionEffect(Struct, frozen=True):
    """Pairs are (before, after), with NaN for what was not seen."""

    side: Side
    region: Region | None  # None is the neck
    injected: list[Dose]
    synkinesis_mm: tuple[float, float]
    assessed: bool  # whether synkinesis was looked for here at both visits
    movement_mm: tuple[float, float]  # for an eye, the gap that a closure leaves
    weaker: bool
    expected: bool  # whether what was injected here weakens that movement


def between(before: Examination, after: Examination) -> list[Treatment]:
    if before.undated or after.undated:
        return []
    return [each for each in after.treatments if before.day <= each.day < after.day]


def checkup(
    before: Examination,
    after: Examination,
    synkinesis_mm: dict[tuple[Side, Region], Pair],
    scored: Side | None,
) -> list[RegionEffect]:
    """`synkinesis_mm` has each region that moved involuntarily at either visit, and
    `scored` is the side on which both looked for that. With no injection, it is empty."""
    given = [each for each in between(before, after) if each.injections]
    visits, effects = (before.performance, after.performance), []
    for side in reversed(SIDES) if given else ():
        for region in _ORDER:
            doses = [
                Dose(site, units, each.product, (after.day - each.day).days)
                for each in given
                for (own, site), units in each.by_site().items()
                if (own, SITE_TABLE[site].region) == (side, region)
            ]
            unwanted, moved, expected = (nan, nan), OwnMovement(), False
            if region:
                unwanted = synkinesis_mm.get((side, region), unwanted)
                moved = own_movement(*visits, side, region)
                expected = any(each.weakens(side, region) for each in given)
            if doses or moved.weaker or not isnan(sum(unwanted)):
                found = unwanted, bool(region) and side == scored, moved[:2], moved.weaker, expected
                effects.append(RegionEffect(side, region, doses, *found))
    return effects
