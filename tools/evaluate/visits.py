"""Simulated sittings as the product's own examinations."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

from hemiface.clinic.logic.record import Examination, graded
from hemiface.clinic.logic.series import Faces, measure_series
from hemiface.face.account.attempts import UnpromptedTakes
from hemiface.face.account.takes import Take
from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.analysis.result import Settings
from hemiface.face.grading.classifier import default_model
from hemiface.face.grading.mosaic import POSES
from hemiface.tracking.face import Face
from hemiface.vocabulary import Side
from tools.bench.table import Row
from tools.simulate import Patient
from tools.simulate.families import Split
from tools.train import cohort


def of_takes(takes: Iterable[Take], **fields: Any) -> Examination:
    taken_at = datetime(2025, 1, 1, tzinfo=UTC)
    made = Examination(taken_at=taken_at, asked=POSES, takes=tuple(takes), **fields)
    return graded(made, default_model())


def of_faces(faces: Faces) -> Examination:
    return of_takes(Take.still(m, seen) for m, seen in measure_series(faces).items())


def sitting_of(
    trace: Iterable[tuple[float, Face | None]], given: Side | None = None
) -> UnpromptedTakes:
    analyzer = Analyzer(Settings(given))
    for t_s, face in trace:
        analyzer.step(face, t_s)
    analyzer.finish()
    return analyzer.last_unprompted


def of_trace(trace: Iterable[tuple[float, Face | None]], given: Side | None = None) -> Examination:
    """As `grade` reads a video."""
    sitting = sitting_of(trace, given)
    return of_takes(sitting.takes, given_side=given, prompted=False, observed=sitting.observed)


def visit(patient: Patient, number: int, split: Split, which: int = 0) -> Examination:
    return of_faces(cohort.tracked(patient, cohort.shots(number, split, which)))


def share_row(name: str, hits: Sequence[bool], target: float | None = None) -> Row:
    share = sum(hits) / len(hits)
    measured = f"{share:.1%} ({sum(hits)} of {len(hits)})"
    return (
        Row(name, measured, f"{target:.0%}", met=share >= target) if target else Row(name, measured)
    )


def count_row(name: str, count: int) -> Row:
    """Of something that should never happen."""
    return Row(name, str(count), "0", met=not count)
