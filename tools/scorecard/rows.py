"""What a part of the scorecard gives: rows of cases, each right, wrong or unanswered."""

import math
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Outcome = Literal["right", "wrong", "unanswered"]
OUTCOMES: tuple[Outcome, ...] = ("right", "wrong", "unanswered")


def held_out(person: str) -> bool:
    """Whether someone is in the half of the people that nothing may be tuned on."""
    return zlib.crc32(person.encode()) % 2 == 1


def outcome_of(*, answered: bool, right: bool) -> Outcome:
    if not answered:
        return "unanswered"
    return "right" if right else "wrong"


@dataclass(frozen=True)
class Case:
    """One question that the product was asked about one person, and how it did."""

    name: str  # the same in every run, and unique in its row
    person: str  # decides the half
    outcome: Outcome
    note: str = ""  # what the product said, for the contact sheet
    pictures: Sequence[Path] = ()  # photos or videos, for the contact sheet
    at_s: float = 0  # the moment of a video to show
    values: Mapping[str, float] = field(default_factory=dict)  # for the row's figures
    marks: Sequence[tuple[float, float, str]] = ()  # x, y and colour of dots on the picture


@dataclass(frozen=True)
class Figure:
    """A number that sums up a row's cases, and the range that is its target."""

    name: str
    of: Callable[[Sequence[Case]], float]  # is never given no cases
    form: str = "{:.2f}"
    least: float = -math.inf
    most: float = math.inf


def share(outcome: Outcome, least: float = -math.inf, most: float = math.inf) -> Figure:
    """Of all the cases, so that an unanswered one is never left out."""

    def of(cases: Sequence[Case]) -> float:
        return sum(case.outcome == outcome for case in cases) / len(cases)

    return Figure(outcome, of, "{:.0%}", least, most)


def total(name: str, most: float = math.inf) -> Figure:
    """The sum of one of the cases' values."""

    def of(cases: Sequence[Case]) -> float:
        return sum(case.values.get(name, 0) for case in cases)

    return Figure(name, of, "{:.0f}", most=most)


@dataclass(frozen=True)
class Row:
    """One line of the page."""

    name: str
    cases: Sequence[Case]
    figures: Sequence[Figure] = ()
