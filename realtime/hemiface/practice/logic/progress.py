"""How each exercise has gone over the weeks, and how much of that could be noise."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from itertools import pairwise
from math import sqrt
from statistics import median, stdev

from msgspec import Struct

from hemiface.practice.logic.feedback import ItemOutcome
from hemiface.practice.logic.programme import Drill, Programme, quiet_field
from hemiface.practice.logic.repetition import Repetition
from hemiface.practice.logic.targets import Suggestion, suggest
from hemiface.vocabulary import ALL_REGIONS, Region, Side

FIRST_DAYS = 3  # change is judged against these
# A different seat and light change a day's figures by at least this much, however steady the
# patient is.
_LEAST_SPREAD_MM, _LEAST_SPREAD_SYMMETRY = 0.15, 0.04
_DAYS_FOR_SPREAD = 4
_OTHER_TARGETS = ("floor_mm", "ceiling_mm", "hold_s", "both_sides")

_Targets = dict[str, float | None]


class Practice(Struct, frozen=True):
    """One sitting."""

    started_at: datetime
    affected: Side | None
    repetitions: tuple[Repetition, ...]
    programme: Programme | None = None
    outcomes: tuple[ItemOutcome, ...] = ()

    @property
    def practised(self) -> bool:
        return bool(self.repetitions) or any(each.ending == "done" for each in self.outcomes)


class DailySeries(Struct, frozen=True):
    """Each day's median. With no real change, 19 days of 20 would fall within `noise`."""

    days: tuple[date, ...]
    values: tuple[float, ...]
    noise: tuple[float, float]
    worst: tuple[float, ...]  # each day's most unwanted movement, or least of anything else


class TargetChange(Struct, frozen=True):
    """`setting` is named as in a programme's file. None is a target that is not set."""

    day: date
    setting: str
    before: float | None
    after: float | None


class Trend(Struct, frozen=True):
    movement: Drill
    affected: Side | None
    days: tuple[date, ...]
    smooth: tuple[tuple[int, int], ...]  # each day's clean repetitions, and all of them
    left_mm: DailySeries
    right_mm: DailySeries
    symmetry: DailySeries
    unwanted_mm: dict[Region, DailySeries]
    suggestions: tuple[Suggestion, ...]
    changes: tuple[TargetChange, ...] = ()


def smooth_words(clean: int, made: int) -> str:
    return f"{clean} of {made} smooth"


def trends(practices: Iterable[Practice]) -> list[Trend]:
    """One for each movement that one patient has practised."""
    by_movement: dict[Drill, dict[date, list[Repetition]]] = defaultdict(lambda: defaultdict(list))
    targets: dict[Drill, list[tuple[date, _Targets]]] = defaultdict(list)
    affected = None
    for practice in sorted(practices, key=lambda each: each.started_at):
        affected = practice.affected or affected
        for repetition in practice.repetitions:
            by_movement[repetition.movement][practice.started_at.date()].append(repetition)
        for movement, first in {r.movement: r for r in reversed(practice.repetitions)}.items():
            targets[movement].append((practice.started_at.date(), _targets(practice, first)))
    return [
        _trend(movement, affected, days, _changes(targets[movement]))
        for movement, days in by_movement.items()
    ]


def _targets(practice: Practice, repetition: Repetition) -> _Targets:
    found: _Targets = {quiet_field(each.region): each.tolerance_mm for each in repetition.unwanted}
    exercises = practice.programme.exercises if practice.programme else ()
    for exercise in exercises[repetition.exercise :][:1]:
        found |= {name: getattr(exercise, name) for name in _OTHER_TARGETS}
    return found


def _changes(targets: list[tuple[date, _Targets]]) -> tuple[TargetChange, ...]:
    return tuple(
        TargetChange(day, setting, before.get(setting), after.get(setting))
        for (_, before), (day, after) in pairwise(targets)
        for setting in before | after
        if before.get(setting) != after.get(setting)
    )


def _trend(
    movement: Drill,
    affected: Side | None,
    days: dict[date, list[Repetition]],
    changes: tuple[TargetChange, ...],
) -> Trend:
    def series(of: Callable[[Repetition], float], least_spread: float) -> DailySeries:
        return _series({day: list(map(of, own)) for day, own in days.items()}, least_spread, min)

    unwanted: dict[Region, dict[date, list[float]]] = {r: defaultdict(list) for r in ALL_REGIONS}
    for day, own in days.items():
        for each in (each for repetition in own for each in repetition.unwanted):
            if each.size_mm is not None:
                unwanted[each.region][day].append(each.size_mm)
    return Trend(
        movement,
        affected,
        tuple(days),
        tuple((sum(each.clean for each in own), len(own)) for own in days.values()),
        series(lambda each: each.left_mm, _LEAST_SPREAD_MM),
        series(lambda each: each.right_mm, _LEAST_SPREAD_MM),
        series(lambda each: each.symmetry, _LEAST_SPREAD_SYMMETRY),
        {r: _series(sizes, _LEAST_SPREAD_MM, max) for r, sizes in unwanted.items() if sizes},
        suggest([each for own in days.values() for each in own]),
        changes,
    )


def _series(
    days: dict[date, list[float]], least_spread: float, worst: Callable[[list[float]], float]
) -> DailySeries:
    values = [median(own) for own in days.values()]
    # The standard error of a median, and the scatter from one day to the next.
    within = [1.25 * stdev(own) / sqrt(len(own)) for own in days.values() if len(own) > 1]
    spread = max(least_spread, median(within or [0.0]), _between_days(values))
    first = values[:FIRST_DAYS]
    centre, reach = sum(first) / len(first), 1.96 * spread * sqrt(1 + 1 / len(first))
    noise = (centre - reach, centre + reach)
    return DailySeries(tuple(days), tuple(values), noise, tuple(map(worst, days.values())))


def _between_days(values: Sequence[float]) -> float:
    """The scatter between days. It is taken from the steps between neighbouring days, so that
    steady progress is not mistaken for noise."""
    if len(values) < _DAYS_FOR_SPREAD:
        return 0.0
    return stdev(later - earlier for earlier, later in pairwise(values)) / sqrt(2)
