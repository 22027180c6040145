"""What was done against what was prescribed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from msgspec import Struct

from hemiface.practice.logic.programme import Drill, Item, Programme, Step, StepKind
from hemiface.practice.logic.progress import Practice

_MOST_DAYS = 3660  # a computer whose clock was wrong must not make a list without end


class Prescription(NamedTuple):
    since: datetime
    programme: Programme


class PrescribedItem(Struct, frozen=True):
    """One movement's repetitions, or one kind of step. `done` may pass `prescribed`."""

    name: Drill | StepKind
    timed: bool
    done: int
    prescribed: int
    eye_covered: bool = False  # it was left out for that reason


class Day(Struct, frozen=True):
    day: date
    sittings: int
    times_a_day: int
    parts: tuple[PrescribedItem, ...]
    whole: int = 0  # the sittings that count toward `times_a_day`


def parts_done(
    programme: Programme, practices: Iterable[Practice], times: int = 1
) -> tuple[PrescribedItem, ...]:
    """In the programme's order, and then whatever else was done."""
    prescribed, done = (
        Counter[tuple[Drill | StepKind, bool]](),
        Counter[tuple[Drill | StepKind, bool]](),
    )
    covered = set()
    for item in programme.items:
        prescribed[_key(item)] += times * (1 if isinstance(item, Step) else item.repetitions)
    for practice in practices:
        done.update((each.movement, False) for each in practice.repetitions)
        items = practice.programme.items if practice.programme else ()
        for outcome in (each for each in practice.outcomes if 0 <= each.item < len(items)):
            if outcome.ending == "done":
                done[_key(items[outcome.item])] += 1
            elif outcome.ending == "eye_covered":
                covered.add(_key(items[outcome.item]))
    keys = dict.fromkeys([*prescribed, *done])
    return tuple(PrescribedItem(*key, done[key], prescribed[key], key in covered) for key in keys)


def totals(parts: Iterable[PrescribedItem]) -> tuple[int, int]:
    """Done and prescribed. More of one exercise does not make up for another."""
    counts = [(min(part.done, part.prescribed), part.prescribed) for part in parts]
    return sum(done for done, _ in counts), sum(prescribed for _, prescribed in counts)


def is_whole(practice: Practice) -> bool:
    """Whether at least half of its programme was done. Home and clinic count sittings by this."""
    parts = parts_done(practice.programme, [practice]) if practice.programme else ()
    done, prescribed = totals(part for part in parts if not part.eye_covered)
    return practice.practised and 2 * done >= prescribed


def days_done(
    practices: Sequence[Practice], history: Sequence[Prescription], known_until: date | None = None
) -> list[Day]:
    """Every day from the first prescription or practice. The days after the last practice are
    listed only up to `known_until`: later ones may have been done at home, and not yet sent."""
    by_day: dict[date, list[Practice]] = defaultdict(list)
    for practice in sorted(practices, key=lambda each: each.started_at):
        if practice.practised:
            by_day[practice.started_at.date()].append(practice)
    if not (ends := [*by_day, *filter(None, [known_until])]):
        return []
    last = max(ends)
    first = min([*ends, *(each.since.date() for each in history)])
    days = []
    for back in reversed(range(min((last - first).days + 1, _MOST_DAYS))):
        own = by_day[day := last - timedelta(back)]
        whole = sum(map(is_whole, own))
        if programme := _prescribed(day, own, history):
            times = programme.times_a_day
            days.append(Day(day, len(own), times, parts_done(programme, own, times), whole))
        elif own:
            days.append(Day(day, len(own), 0, parts_done(Programme("", ()), own), whole))
    return days


def _prescribed(
    day: date, own: list[Practice], history: Sequence[Prescription]
) -> Programme | None:
    """The programme that applied on a day. Until a new one reaches the patient, that is the one
    that they have."""
    used = [each.programme for each in reversed(own) if each.programme]
    given = [each.programme.without_words().items for each in history]
    in_force = [each.programme for each in reversed(history) if each.since.date() <= day]
    return next(iter([*(each for each in used if each.items in given), *in_force, *used]), None)


def _key(item: Item) -> tuple[Drill | StepKind, bool]:
    return (item.step, True) if isinstance(item, Step) else (item.movement, False)
