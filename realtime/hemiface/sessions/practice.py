"""Practice as it is kept: a patient's programme, and the repetitions in their sessions."""

from collections.abc import Iterable
from pathlib import Path

from hemiface.coaching.programme import Programme
from hemiface.coaching.programme_file import programme_text, read_programme
from hemiface.coaching.progress import Practice, Trend, trends
from hemiface.coaching.repetition import Repetition
from hemiface.errors import HemifaceError
from hemiface.private_files import write_whole
from hemiface.sessions.metadata import read_metadata
from hemiface.sessions.places import find_sessions, patient_folder
from hemiface.sessions.session import Session

# The names of a session's documents.
PROGRAMME, REPETITION = "practice.programme", "practice.repetition"


def programme_path(patient: str) -> Path:
    return patient_folder(patient) / "programme.toml"


def prescription(patient: str) -> Programme | None:
    """The programme that was saved for a patient."""
    path = programme_path(patient)
    return read_programme(path) if path.exists() else None


def save_programme(path: Path, programme: Programme) -> None:
    try:
        write_whole(path, programme_text(programme).encode())
    except OSError as error:
        raise HemifaceError(
            f"{path} cannot be written ({error.strerror}): choose another folder."
        ) from None


def read_practice(folders: Iterable[Path]) -> tuple[list[Practice], list[str]]:
    """The practice among one patient's sessions, and a sentence for each that cannot be read."""
    practices, problems, patients = [], [], set()
    for folder in folders:
        try:
            about = read_metadata(folder)
            if about.kind == "practice":
                repetitions = tuple(Session(folder).log(REPETITION, Repetition))
                practices.append(Practice(about.started_at, about.affected, repetitions))
                patients.add(patient_folder(about.patient))
        except HemifaceError as error:
            problems.append(str(error))
    if len(patients) > 1:
        raise HemifaceError(
            "These sessions hold the practice of more than one patient: give one patient's."
        )
    return practices, problems


def read_trends(folder: Path) -> tuple[list[Trend], list[str]]:
    """Of all the practice under a folder, and a sentence for each problem."""
    try:
        practices, problems = read_practice(find_sessions(folder))
    except HemifaceError as error:
        return [], [str(error)]
    return trends(practices), problems
