"""All that is kept of a patient, wherever it was recorded, and whether any of it is in use."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count, takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from hemiface.errors import HemifaceError
from hemiface.files import printable
from hemiface.private_files import make_private
from hemiface.store import elsewhere, stays
from hemiface.store.database import connect
from hemiface.store.metadata import DATABASE, METADATA, VIDEO
from hemiface.store.places import (
    PICTURES,
    RATINGS,
    VISIT_NOTE,
    data_folder,
    find_sessions,
    is_session,
    is_taken,
    part_folder,
    patient_folder,
    patient_mark,
)

Kind = Literal["session", "session_elsewhere", "out_of_reach", "stay", "other"]


class Holding(NamedTuple):
    kind: Kind
    path: Path


def holdings(code: str) -> list[Holding]:
    """With no code: what was kept with none, and the stays of patients whose code is not known."""
    folder = patient_folder(code)
    own = sorted(folder.iterdir()) if folder.is_dir() else []
    away = elsewhere.sessions_elsewhere(folder)
    gone = (path for path in elsewhere.noted_sessions(folder) if not is_session(path))
    return [
        *(Holding("session", path) for path in own if is_session(path)),
        *(Holding("session_elsewhere", path) for path in away),
        *(Holding("out_of_reach", path) for path in gone),
        *(Holding("stay", path) for path in stay_files(code)),
        *(Holding("other", path) for path in own if not is_session(path)),
    ]


def stay_files(code: str) -> list[Path]:
    """One for each stay. One with no code that is still under way may be anyone's."""
    present = {folder / stay.file: stay for folder, stay in stays.present_stays().items()}
    files = stays.beds_folder().glob("*/*-*.sqlite*")
    names = {path.with_name(f"{path.name.partition('.')[0]}.sqlite") for path in files}
    if code.strip():
        mark = patient_mark(patient_folder(code))
        return sorted(path for path in {*names, *present} if path.stem.endswith(f"-{mark}"))
    known = {patient_mark(each) for each in data_folder().glob("patients/*-*")}
    busy = {
        path
        for path, stay in present.items()
        if stay.patient or not stay.ended or stays.is_watched(path.parent)
    }
    return sorted(path for path in names - busy if path.stem.rpartition("-")[2] not in known)


def check_unused(code: str) -> None:
    folder, theirs = patient_folder(code), stay_files(code)
    for bed, stay in stays.present_stays().items():
        if bed / stay.file in theirs and (not stay.ended or stays.is_watched(bed)):
            raise HemifaceError(
                f"{code} is in {stay.bed or bed.name}: stop that watch, or press New patient "
                "there, or remove the bed from the ward's screen, and then delete them."
            )
    for session in (folder, *elsewhere.sessions_elsewhere(folder)):
        check_not_recording(session)
    if _is_locked(_lock_path(code)):
        raise HemifaceError("A window has this patient's record open: close it first.")


def check_not_recording(folder: Path) -> None:
    """Refuses if a session at or under a folder is being recorded. A killed run leaves its log but
    no lock, so the lock is what is checked."""
    for session in find_sessions(folder):
        if (session / f"{DATABASE}-wal").exists() and _is_locked(session / DATABASE):
            raise HemifaceError(f"{printable(session)} is being recorded: stop that first.")


@contextmanager
def using(code: str) -> Iterator[None]:
    """While this lasts, the patient cannot be deleted. The lock goes with a killed process."""
    lock, path = None, _lock_path(code)
    with suppress(OSError, sqlite3.Error):
        if patient_folder(code).is_dir():
            make_private(path.parent)
            if not path.exists():
                path.touch(0o600)
            lock = connect(path)
            lock.executescript("BEGIN; SELECT count(*) FROM sqlite_master")
    try:
        yield
    finally:
        if lock:
            lock.close()


def remove_all(code: str) -> None:
    """Their own folder goes last, since it says where the rest is."""
    check_unused(code)
    for kind, path in holdings(code):
        if kind == "session_elsewhere":
            remove_session(path)
        elif kind == "stay":
            _remove_stay(path)
    remove(_lock_path(code))
    remove(patient_folder(code))


def remove_session(folder: Path) -> None:
    """Removes only the files that we wrote, since a folder that the user named may hold others."""
    parts = list(takewhile(is_taken, (part_folder(folder, n) for n in count(2))))
    logs = (f"{DATABASE}{end}" for end in ("", "-wal", "-shm", "-journal"))
    names = (VIDEO, *logs, VISIT_NOTE, METADATA)
    for part in (*parts, folder):
        for name, pattern in ((RATINGS, "*.json"), (PICTURES, "*.jpg")):
            for path in (part / name).glob(pattern):
                remove(path)
        for name in names:
            remove(part / name)
        for emptied in (part / RATINGS, part / PICTURES, part):
            with suppress(OSError):
                emptied.rmdir()


def remove(path: Path) -> None:
    """A link to a session that is kept elsewhere is removed, and that session left."""
    try:
        if path.is_symlink() or path.is_file():
            path.unlink()
        elif path.exists():
            shutil.rmtree(path)
    except OSError as error:
        raise HemifaceError(
            f"Not all of it could be deleted ({error.strerror}): close what is using it, "
            "and delete it again."
        ) from None


def _remove_stay(path: Path) -> None:
    for file in path.parent.iterdir():
        naming = file.suffix == ".json" and stays.read_stay(path.parent, file.name)
        if file.name.startswith(path.name) or (naming and naming.file == path.name):
            remove(file)


def _lock_path(code: str) -> Path:
    return data_folder() / "open" / patient_mark(patient_folder(code))


def _is_locked(database: Path) -> bool:
    try:
        with closing(connect(database)) as connection:
            connection.executescript(
                "PRAGMA busy_timeout = 0; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE"
            )
    except sqlite3.Error as error:
        return error.sqlite_errorname.startswith("SQLITE_BUSY")
    return False
