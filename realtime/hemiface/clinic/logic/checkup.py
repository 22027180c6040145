"""A treatment beside its effect: for each region, what was injected, what synkinesis went, and
what movement was lost. It sets each side against its own past, and never against the other."""

from math import isnan, nan, sqrt
from statistics import fmean

from msgspec import Struct

from hemiface.clinic.logic.record import Examination
from hemiface.clinic.logic.treatment import SITE_TABLE, Site, Treatment
from hemiface.face.account.performance import Performance
from hemiface.face.account.synkinesis import showing
from hemiface.face.tables import limits
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import SIDES, Movement, Region, Side, own_and_other

_ORDER: tuple[Region | None, ...] = ("brow", "eye", "cheek", "mouth", "chin", None)
_WEAKER_SHARE = 0.75  # chosen: efforts differ by up to a quarter from visit to visit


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
    triggers: dict[tuple[Side, Region], list[Movement]],
    scored: Side | None,
) -> list[RegionEffect]:
    """`triggers` are the movements in which a region moved involuntarily at either visit, and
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
            unwanted, moved, weaker, expected = (nan, nan), (nan, nan), False, False
            if region:
                unwanted = _synkinesis_mm(visits, side, region, triggers.get((side, region), []))
                moved, weaker = _movement_mm(visits, side, region)
                expected = any(each.weakens(side, region) for each in given)
            if doses or weaker or not isnan(sum(unwanted)):
                found = unwanted, bool(region) and side == scored, moved, weaker, expected
                effects.append(RegionEffect(side, region, doses, *found))
    return effects


def _synkinesis_mm(
    visits: tuple[Performance, Performance], side: Side, region: Region, triggers: list[Movement]
) -> tuple[float, float]:
    seen = [m for m in triggers if all(m in each.peaks for each in visits)]
    old, new = (
        max((max(0.0, showing(each.peaks[m], side, region).size_mm) for m in seen), default=nan)
        for each in visits
    )
    return old, new


def _movement_mm(
    visits: tuple[Performance, Performance], side: Side, region: Region
) -> tuple[tuple[float, float], bool]:
    before, after = visits
    made = before.tests(region) if region in REGION_TABLE else []
    tests = [m for m in made if m in after.peaks or (m in after.prompted and region != "eye")]
    if not tests:
        return (nan, nan), False

    def own_mm(shown: Performance, movement: Movement) -> float:
        if (peak := shown.peaks.get(movement)) is None:
            return 0.0  # The movement was asked for, and nothing moved.
        return own_and_other(
            peak.fissure_mm if region == "eye" else peak.effort_mm(movement), side
        )[0]

    tests = tests[:1] if region == "eye" else tests
    old, new = (fmean(own_mm(each, m) for m in tests) for each in visits)
    errors_mm = [
        each.peaks[m].error_mm(region) for each in visits for m in tests if m in each.peaks
    ]
    least_mm = max(limits.SHUT_MM, limits.BORNE_OUT_ERRORS * sqrt(2) * max(errors_mm))
    if region == "eye":
        return (old, new), new - old >= least_mm
    return (old, new), old - new >= least_mm and new <= _WEAKER_SHARE * old
