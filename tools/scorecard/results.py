"""A part's rows with their figures worked out, as they are kept from one run to the next."""

import math
import pickle
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.scorecard.rows import OUTCOMES, Case, Figure, Row, held_out


@dataclass(frozen=True)
class Value:
    """A figure of all the people, and of the held-out half."""

    name: str
    shown: str
    shown_held_out: str
    target: str
    missed: bool


@dataclass(frozen=True)
class Scored:
    """A row that needs none of its part's code to be shown."""

    name: str
    cases: list[Case]
    values: list[Value]

    def counts(self) -> str:
        counted = Counter(case.outcome for case in self.cases)
        return " / ".join(str(counted[outcome]) for outcome in OUTCOMES)

    def changes(self, last: "Scored") -> tuple[list[Case], list[Case]]:
        """The cases that got better, and worse. A wrong answer that is withdrawn is neither."""
        before = {case.name: case.outcome for case in last.cases}
        changed = [case for case in self.cases if before.get(case.name) not in (None, case.outcome)]
        better = [case for case in changed if case.outcome == "right"]
        worse = [
            case for case in changed if case.outcome == "wrong" or before[case.name] == "right"
        ]
        return better, worse


@dataclass(frozen=True)
class Result:
    """One run of one part."""

    rows: list[Scored]
    cpu_s: float

    def save(self, path: Path) -> None:
        path.write_bytes(pickle.dumps(self))

    @staticmethod
    def load(path: Path) -> "Result | None":
        return pickle.loads(path.read_bytes()) if path.exists() else None


def score(row: Row) -> Scored:
    return Scored(row.name, list(row.cases), [_value(each, row.cases) for each in row.figures])


def _value(figure: Figure, cases: Sequence[Case]) -> Value:
    def work_out(chosen: Sequence[Case]) -> float:
        return figure.of(chosen) if chosen else math.nan

    def show(value: float) -> str:
        return "-" if math.isnan(value) else figure.form.format(value)

    whole, half = work_out(cases), work_out([case for case in cases if held_out(case.person)])
    if math.isfinite(figure.least) and math.isfinite(figure.most):
        target = f"{show(figure.least)} to {show(figure.most)}"
    elif math.isfinite(figure.least):
        target = f"≥ {show(figure.least)}"
    elif math.isfinite(figure.most):
        target = f"≤ {show(figure.most)}"
    else:
        target = ""
    missed = bool(target) and not figure.least <= whole <= figure.most
    return Value(figure.name, show(whole), show(half), target, missed)
