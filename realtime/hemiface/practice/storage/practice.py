"""Practice as it is kept: a patient's programme, and the repetitions in their sessions."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec.structs import replace

from hemiface.errors import HemifaceError, explained
from hemiface.practice.logic.adherence import Day, Prescription, days_done
from hemiface.practice.logic.feedback import ItemOutcome
from hemiface.practice.logic.programme import Programme
from hemiface.practice.logic.progress import Practice, Trend, trends
from hemiface.practice.logic.repetition import Repetition
from hemiface.practice.storage.programme_file import programme_text, read_programme
from hemiface.private_files import write_whole
from hemiface.store.at_home import reported_until
from hemiface.store.metadata import read_metadata
from hemiface.store.places import (
    HISTORY,
    PROGRAMME_FILE,
    PROGRAMME_STAMP,
    find_sessions,
    patient_folder,
)
from hemiface.store.session import Session

# The names of a session's documents.
PROGRAMME, REPETITION, OUTCOME = "practice.programme", "practice.repetition", "practice.outcome"


def programme_path(patient: str) -> Path:
    return patient_folder(patient) / PROGRAMME_FILE


def prescription(patient: str) -> Programme | None:
    """The programme that was saved for a patient."""
    path = programme_path(patient)
    return read_programme(path) if path.exists() else None


def save_programme(path: Path, programme: Programme) -> None:
    content = programme_text(programme).encode()
    with explained(f"{path} cannot be written", "choose another folder"):
        if path.name == PROGRAMME_FILE and path.parent.parent == patient_folder("").parent:
            _keep_in_history(path, content)
        write_whole(path, content)


def prescribed_at(path: Path) -> datetime:
    """When a patient's programme took effect. Copying a file makes it look new, so its own time
    counts only if it has been edited by hand."""
    saved = _saved(path.parent)
    if saved and saved[-1][1].read_bytes() == path.read_bytes():
        return saved[-1][0]
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def prescriptions(folder: Path) -> list[Prescription]:
    """All that can be read in a patient's folder, oldest first."""
    found, present = [], folder / PROGRAMME_FILE
    files = _saved(folder) + ([(prescribed_at(present), present)] if present.is_file() else [])
    for since, path in sorted(files):
        with suppress(HemifaceError):
            found.append(Prescription(since.astimezone(), read_programme(path)))
    return found


def _saved(folder: Path) -> list[tuple[datetime, Path]]:
    saved = []
    for path in (folder / HISTORY).glob("[!.]*.toml"):
        with suppress(ValueError):
            saved.append((datetime.strptime(path.name, PROGRAMME_STAMP).replace(tzinfo=UTC), path))
    return sorted(saved)


def _keep_in_history(path: Path, content: bytes) -> None:
    """Adds a programme to the history. The one that it replaces is added too, if that was written
    by hand."""
    since = datetime.now(UTC)
    if path.is_file():
        before, before_at = path.read_bytes(), prescribed_at(path)
        if not (kept := path.parent / HISTORY / f"{before_at:{PROGRAMME_STAMP}}").exists():
            write_whole(kept, before)
        if before == content:
            return
        since = max(since, before_at + timedelta(milliseconds=1))  # even if the clock went back
    write_whole(path.parent / HISTORY / f"{since:{PROGRAMME_STAMP}}", content)


def read_practice(folders: Iterable[Path]) -> tuple[list[Practice], list[str]]:
    """The practice among one patient's sessions, and a sentence for each that cannot be read."""
    practices, problems, patients = [], [], set()
    for folder in folders:
        try:
            about = read_metadata(folder)
            if about.kind == "practice":
                session = Session(folder)
                made = tuple(session.log(REPETITION, Repetition))
                asked = session.get(PROGRAMME, Programme), tuple(session.log(OUTCOME, ItemOutcome))
                practices.append(Practice(about.started_at, about.affected, made, *asked))
                patients.add(patient_folder(about.patient))
        except HemifaceError as error:
            problems.append(str(error))
    if len(patients) > 1:
        raise HemifaceError(
            "These sessions hold the practice of more than one patient: give one patient's."
        )
    return practices, problems


def practice_of(patient: str) -> list[Practice]:
    """What can be read of it. A fault in the record is no reason to stop today's practice."""
    try:
        return read_practice(find_sessions(patient_folder(patient)))[0]
    except HemifaceError:
        return []


def days_in(folder: Path, practices: list[Practice]) -> list[Day]:
    """Done against prescribed, for the practice that was read under a folder."""
    return days_done(practices, prescriptions(folder), reported_until(folder))


def read_trends(folder: Path) -> tuple[list[Trend], list[str]]:
    """Of all the practice under a folder, and a sentence for each problem."""
    try:
        practices, problems = read_practice(find_sessions(folder))
    except HemifaceError as error:
        return [], [str(error)]
    return trends(practices), problems


def exported(session: Session, deidentify: bool) -> dict[str, object]:
    """A session's practice, as its export gives it."""
    if (programme := session.get(PROGRAMME, Programme)) is None:
        return {"practice.json": None}
    if deidentify:
        programme = replace(programme, name="")
    repetitions = session.log(REPETITION, Repetition)
    return {"practice.json": {"version": 1, "programme": programme, "repetitions": repetitions}}
