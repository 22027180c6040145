"""Tables II and III of Szczapa et al. (2019), for groups of examinations."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import isnan, nan
from statistics import median

from msgspec import Struct

from hemiface.clinic.logic.change import ChangeVerdict
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.results.comparison import VERSION, compare
from hemiface.vocabulary import MOVEMENTS, Movement


class GroupRow(Struct, frozen=True):
    """Table II: over a group's people, the median of each one's mean index."""

    group: str
    count: int
    index: dict[Movement, float]
    corrected: dict[Movement, float]


class PatientRow(Struct, frozen=True):
    """Table III. The scales are the clinicians' own, as (before, after)."""

    patient: str
    warnings: tuple[str, ...]  # as in its `Comparison`
    expressions: dict[Movement, ChangeVerdict | None]
    verdict: ChangeVerdict | None
    published_verdict: ChangeVerdict | None
    house_brackmann: tuple[int | None, int | None]
    house_brackmann_verdict: ChangeVerdict | None
    sunnybrook: tuple[int | None, int | None]
    sunnybrook_verdict: ChangeVerdict | None
    clinicians_verdict: ChangeVerdict | None
    concordant: bool | None


class Concordance(Struct, frozen=True):
    """Counts of patients. `commonest` would agree if the same answer were given for everyone."""

    rated: int
    agreeing: int
    published_agreeing: int
    commonest: int

    def describe(self) -> str:
        if not self.rated:
            return "No patient has a clinician's grade at both visits, so there is no concordance."
        return (
            f"The vote agrees with the clinicians on {self.agreeing} of {self.rated} patients "
            f"({self.agreeing / self.rated:.0%}), and on the index as published on "
            f"{self.published_agreeing}. Always giving the commonest answer would agree on "
            f"{self.commonest}."
        )


class Study(Struct, frozen=True, kw_only=True):
    version: int = VERSION
    expressions: list[Movement]
    table_ii: list[GroupRow]
    table_iii: list[PatientRow]
    concordance: Concordance
    notes: list[str]


def study(
    before: Mapping[str, Examination],
    after: Mapping[str, Examination],
    healthy: Sequence[Examination] = (),
) -> Study:
    """Patients are paired by their keys. Both tables leave out those with one visit only."""
    paired = [patient for patient in before if patient in after]
    groups = {
        "Patients before": [before[patient] for patient in paired],
        "Patients after": [after[patient] for patient in paired],
        "Healthy subjects": list(healthy),
    }
    done = {m for group in groups.values() for each in group for m in each.done}
    first = [m for group in groups.values() for each in group for m in each.asked]
    expressions = [m for m in dict.fromkeys([*first, *MOVEMENTS]) if m in done]
    rows = [_patient_row(patient, before[patient], after[patient]) for patient in paired]
    rated = [row for row in rows if row.concordant is not None]
    alone = [patient for patient in (*before, *after) if patient not in paired]
    return Study(
        expressions=expressions,
        table_ii=[_group_row(name, group, expressions) for name, group in groups.items() if group],
        table_iii=rows,
        concordance=Concordance(
            len(rated),
            sum(bool(row.concordant) for row in rated),
            sum(row.published_verdict == row.clinicians_verdict for row in rated),
            max(Counter(row.clinicians_verdict for row in rated).values(), default=0),
        ),
        notes=[f"Left out, for having one visit only: {', '.join(alone)}."] if alone else [],
    )


def _group_row(name: str, group: list[Examination], expressions: list[Movement]) -> GroupRow:
    done = [each.done for each in group]

    def medians(kind: str) -> dict[Movement, float]:
        means = {
            m: [getattr(takes[m], kind).whole for takes in done if m in takes] for m in expressions
        }
        return {
            m: median([v for v in values if not isnan(v)] or [nan]) for m, values in means.items()
        }

    return GroupRow(name, len(group), medians("index"), medians("corrected"))


def _patient_row(patient: str, before: Examination, after: Examination) -> PatientRow:
    comparison = compare(before, after)
    grades = before.entries.house_brackmann, after.entries.house_brackmann
    composites = before.entries.sunnybrook, after.entries.sunnybrook
    by_grade, by_composite = _fall(*grades), _fall(*composites[::-1])
    # As in the paper's table, the finer scale decides where the grade has not changed.
    clinicians = by_composite or by_grade if by_grade in (None, "similar") else by_grade
    return PatientRow(
        patient,
        comparison.warnings,
        {change.movement: change.verdict for change in comparison.expressions},
        comparison.verdict,
        comparison.published_verdict,
        *(grades, by_grade, composites, by_composite, clinicians),
        concordant=comparison.verdict == clinicians if clinicians else None,
    )


def _fall(old: int | None, new: int | None) -> ChangeVerdict | None:
    if old is None or new is None:
        return None
    return "similar" if new == old else "better" if new < old else "worse"
