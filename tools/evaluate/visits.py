"""Simulated sittings as the product's own examinations."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from hemiface.examination.record import Examination, graded
from hemiface.examination.series import Faces, measure_series
from hemiface.examination.takes import Take
from hemiface.grading.classifier import default_model
from hemiface.grading.mosaic import POSES
from hemiface.vocabulary import Movement
from tools.bench.table import Row
from tools.simulate import Patient
from tools.simulate.families import Split
from tools.train import cohort


def of_takes(takes: Mapping[Movement, Take]) -> Examination:
    taken_at = datetime(2025, 1, 1, tzinfo=UTC)
    return graded(
        Examination(taken_at=taken_at, asked=POSES, takes=tuple(takes.values())), default_model()
    )


def of_faces(faces: Faces) -> Examination:
    return of_takes({m: Take.still(m, seen) for m, seen in measure_series(faces).items()})


def visit(patient: Patient, number: int, split: Split, which: int = 0) -> Examination:
    return of_faces(cohort.tracked(patient, cohort.shots(number, split, which)))


def share_row(name: str, hits: Sequence[bool], target: float | None = None) -> Row:
    share = sum(hits) / len(hits)
    measured = f"{share:.1%} ({sum(hits)} of {len(hits)})"
    return (
        Row(name, measured, f"{target:.0%}", met=share >= target) if target else Row(name, measured)
    )
