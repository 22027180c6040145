"""Weeks of made-up practice, for pictures and tests of the trend."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from hemiface.face.analysis.result import Settings
from hemiface.practice.logic.feedback import ItemOutcome
from hemiface.practice.logic.programme import Drill, Exercise, Programme, Step
from hemiface.practice.logic.repetition import Repetition, RepetitionVerdict, Unwanted
from hemiface.practice.storage.practice import OUTCOME, PROGRAMME, REPETITION
from hemiface.store.metadata import describe
from hemiface.store.places import patient_folder
from hemiface.store.writer import SessionWriter

FIRST = datetime(2026, 9, 7, 10, tzinfo=UTC)
_TOLERANCE_MM = 1.8
_MOVEMENTS: tuple[Drill, ...] = ("pucker", "smile_closed")


def repetition(
    eye_mm: float,
    left_mm: float = 2.0,
    right_mm: float = 3.0,
    movement: Drill = "pucker",
    tolerance_mm: float = _TOLERANCE_MM,
) -> Repetition:
    faults: tuple[RepetitionVerdict, ...] = ("unwanted",) if eye_mm > tolerance_mm else ()
    return Repetition(
        exercise=0,
        movement=movement,
        onset_s=0.0,
        duration_s=6.0,
        clean=not faults,
        verdict=faults[0] if faults else "clean",
        faults=faults,
        left_mm=left_mm,
        right_mm=right_mm,
        symmetry=min(left_mm, right_mm) / max(left_mm, right_mm),
        hold_s=5.0,
        unwanted=(Unwanted("eye", eye_mm, tolerance_mm),),
        release_s=0.5,
    )


def programme(tolerance_mm: float = _TOLERANCE_MM) -> Programme:
    exercises = tuple(Exercise(movement, quiet_eye_mm=tolerance_mm) for movement in _MOVEMENTS)
    return Programme("Synkinesis", exercises, "left", steps=(Step("massage"),))


def write_weeks(patient: str, sittings: int = 14, first: datetime = FIRST) -> list[Path]:
    """A sitting every third day, in the patient's own folder. The left eye slowly quietens, and
    from the tenth sitting its tolerance is tighter."""
    rng = np.random.default_rng(7)
    about = describe("practice", patient, "simulated", Settings("left"), video=False)
    folders = []
    for number in range(sittings):
        started_at = first + timedelta(days=3 * number)
        folders.append(patient_folder(patient) / f"{started_at:%Y-%m-%d}_practice")
        gained, tolerance_mm = number / sittings, _TOLERANCE_MM if number < 9 else 1.5
        with SessionWriter(folders[-1], replace(about, started_at=started_at)) as writer:
            writer.put(PROGRAMME, programme(tolerance_mm))
            writer.put(
                OUTCOME, ItemOutcome(0, "done", 60) if number % 4 else ItemOutcome(0, "skipped")
            )
            for place, movement in enumerate(_MOVEMENTS):
                day_mm = rng.normal((2.2 - 1.3 * gained, 1.6 + 0.9 * gained, 3.2), 0.1)
                for eye_mm, left_mm, right_mm in np.abs(rng.normal(day_mm, 0.3, (5, 3))).tolist():
                    made = repetition(eye_mm, left_mm, right_mm, movement, tolerance_mm)
                    writer.put(REPETITION, replace(made, exercise=place))
    return folders
