"""The clinic's commands for a patient's record."""

from collections.abc import Callable

from hemiface.clinic.commands import patient_record, photos, scoring

COMMANDS: tuple[Callable[..., None], ...] = (
    patient_record.patient,
    photos.add,
    photos.measure,
    photos.correct,
    scoring.score,
    scoring.treat,
    patient_record.summary,
    patient_record.settle,
    patient_record.delete,
)
