"""Weeks of made-up practice, for pictures and tests of the trend."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from hemiface.analysis.result import Settings
from hemiface.coaching.programme import Drill
from hemiface.coaching.repetition import Repetition, Unwanted, Verdict
from hemiface.sessions.metadata import describe
from hemiface.sessions.places import patient_folder
from hemiface.sessions.practice import REPETITION
from hemiface.sessions.writer import SessionWriter

_FIRST = datetime(2026, 9, 7, 10, tzinfo=UTC)
_TOLERANCE_MM = 1.8
_MOVEMENTS: tuple[Drill, ...] = ("pucker", "smile_closed")


def repetition(
    eye_mm: float, left_mm: float = 2.0, right_mm: float = 3.0, movement: Drill = "pucker"
) -> Repetition:
    faults: tuple[Verdict, ...] = ("unwanted",) if eye_mm > _TOLERANCE_MM else ()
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
        unwanted=(Unwanted("eye", eye_mm, _TOLERANCE_MM),),
        release_s=0.5,
    )


def write_weeks(patient: str, sittings: int = 14) -> list[Path]:
    """A sitting every third day, in the patient's own folder. The left eye slowly quietens."""
    rng = np.random.default_rng(7)
    about = describe("practice", patient, "simulated", Settings("left"), video=False)
    folders = []
    for number in range(sittings):
        started_at = _FIRST + timedelta(days=3 * number)
        folders.append(patient_folder(patient) / f"{started_at:%Y-%m-%d}_practice")
        gained = number / sittings
        with SessionWriter(folders[-1], replace(about, started_at=started_at)) as writer:
            for movement in _MOVEMENTS:
                day_mm = rng.normal((2.2 - 1.3 * gained, 1.6 + 0.9 * gained, 3.2), 0.1)
                for eye_mm, left_mm, right_mm in np.abs(rng.normal(day_mm, 0.3, (5, 3))).tolist():
                    writer.put(REPETITION, repetition(eye_mm, left_mm, right_mm, movement))
    return folders
