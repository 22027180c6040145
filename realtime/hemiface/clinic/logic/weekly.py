"""The trend of many photos of a smile, week by week, and the noise that it must stand out from."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from math import isnan, sqrt
from statistics import fmean, linear_regression

from msgspec import Struct
from msgspec.structs import replace

from hemiface.clinic.logic.change import ChangeVerdict
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.logic.shifts import LEAST_DAYS, TREND_ERRORS, trend_of
from hemiface.face.tables.movements import SMILES
from hemiface.vocabulary import Side

_LEAST_SPREAD_MM = 0.6  # a real, recovered smile varies this much from day to day


class Week(Struct, frozen=True):
    monday: date
    days: int
    mean_mm: float
    noise_mm: float  # either way


class SmileTrend(Struct, frozen=True):
    """Millimetres are how much lower the weak corner is than the other. The verdict is of the
    whole smile's distance from even."""

    side: Side
    days: list[tuple[date, float]]
    weeks: list[Week]
    spread_mm: float  # the standard deviation of one day
    per_week_mm: float
    per_week_noise_mm: float
    verdict: ChangeVerdict | None


def smile_lead(visit: Examination) -> float | None:
    """How much higher the left corner is than the right."""
    smiles = (visit.seen[m] for m in SMILES if m in visit.seen)
    leads_mm = (seen.left.corner_mm - seen.right.corner_mm for seen in smiles)
    return next((mm for mm in leads_mm if not isnan(mm)), None)


def smile_trend(visits: Sequence[Examination]) -> SmileTrend | None:
    """Photos of one day share its light and the patient's tiredness, so each day counts once."""
    by_day: dict[date, list[float]] = defaultdict(list)
    smiles = []
    for visit in sorted(visits, key=lambda visit: visit.taken_at):
        if not visit.undated and (lead_mm := smile_lead(visit)) is not None:
            by_day[visit.day].append(lead_mm)
            takes = tuple(take for take in visit.takes if take.movement in SMILES)
            smiles.append(replace(visit, takes=takes))
    if len(by_day) < LEAST_DAYS:
        return None
    leads_mm = {day: fmean(each) for day, each in sorted(by_day.items())}
    given = next(filter(None, (visit.given_side for visit in reversed(visits))), None)
    side: Side = given or ("right" if sum(leads_mm.values()) > 0 else "left")
    days = [(day, mm if side == "right" else -mm) for day, mm in leads_mm.items()]

    weeks_in, sizes_mm = [day.toordinal() / 7 for day, _ in days], [mm for _, mm in days]
    slope, start = linear_regression(weeks_in, sizes_mm)
    misfit = sum((mm - start - slope * at) ** 2 for at, mm in zip(weeks_in, sizes_mm, strict=True))
    # Their own scatter, but never less than real repeats have: a few days can agree by luck.
    spread_mm = max(sqrt(misfit / (len(days) - 2)), _LEAST_SPREAD_MM)
    middle = fmean(weeks_in)
    noise_mm = TREND_ERRORS * spread_mm / sqrt(sum((at - middle) ** 2 for at in weeks_in))

    by_week: dict[date, list[float]] = defaultdict(list)
    for day, mm in days:
        by_week[day - timedelta(day.weekday())].append(mm)
    weeks = [
        Week(monday, len(each), fmean(each), TREND_ERRORS * spread_mm / sqrt(len(each)))
        for monday, each in by_week.items()
    ]
    return SmileTrend(side, days, weeks, spread_mm, slope, noise_mm, trend_of(smiles, side))
