"""All that is kept of a patient, wherever it was recorded: finding it, and removing it."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count, takewhile
from pathlib import Path
from tempfile import mkdtemp
from typing import Literal, NamedTuple

from filelock import FileLock

from hemiface.errors import HemifaceError, explained, printable
from hemiface.private_files import make_private
from hemiface.store import elsewhere, kept_passphrases, records, stays
from hemiface.store.database import connect
from hemiface.store.metadata import DATABASE
from hemiface.store.places import (
    SUMMARY_FILE,
    UNNAMED,
    data_folder,
    find_sessions,
    is_session,
    is_taken,
    own_files,
    part_folder,
    patient_folder,
    patient_folders,
    patient_mark,
)

Kind = Literal["session", "session_elsewhere", "out_of_reach", "stay", "other"]
_WORK = ".packing-"


class Holding(NamedTuple):
    kind: Kind
    path: Path


def holdings(code: str) -> list[Holding]:
    """With no code: what was kept with none, and the stays of patients whose code is not known."""
    own = sorted((folder := patient_folder(code)).glob("[!.]*"))
    return [
        *(Holding("session", path) for path in own if is_session(path)),
        *(Holding("session_elsewhere", path) for path in elsewhere.sessions_elsewhere(folder)),
        *(Holding("out_of_reach", path) for path in elsewhere.out_of_reach(folder)),
        *(Holding("stay", path) for path in stay_files(folder)),
        *(Holding("other", path) for path in own if not is_session(path)),
    ]


def stay_files(folder: Path) -> list[Path]:
    """One for each of a patient's stays. One with no code that is under way may be anyone's."""
    present = {bed / stay.file: stay for bed, stay in stays.present_stays().items()}
    files = stays.beds_folder().glob("*/[!.]*-*.sqlite*")
    names = {path.with_name(f"{path.name.partition('.')[0]}.sqlite") for path in files}
    if folder.name != UNNAMED:
        mark = patient_mark(folder)
        return sorted(path for path in {*names, *present} if path.stem.endswith(f"-{mark}"))
    known = {patient_mark(each) for each in patient_folders() if names and each != folder}
    busy = {
        path
        for path, stay in present.items()
        if stay.patient or not stay.ended or stays.is_watched(path.parent)
    }
    return sorted(path for path in names - busy if path.stem.rpartition("-")[2] not in known)


def check_unused(folder: Path) -> None:
    """Of a patient's folder."""
    theirs = stay_files(folder)
    for bed, stay in stays.present_stays().items():
        if bed / stay.file in theirs and (not stay.ended or stays.is_watched(bed)):
            raise HemifaceError(
                f"{stay.patient} is in {stay.bed or bed.name}: stop that watch, or press New "
                "patient there, or remove the bed from the ward's screen, and then delete them."
            )
    for session in (folder, *elsewhere.sessions_elsewhere(folder)):
        check_not_recording(session)
    if _is_locked(_lock_path(folder)):
        raise HemifaceError("A window has this patient's record open: close it first.")


def check_not_recording(folder: Path) -> None:
    """Refuses if a session at or under a folder is being recorded."""
    for session in find_sessions(folder):
        if is_in_use(session / DATABASE):
            raise HemifaceError(f"{printable(session)} is being recorded: stop that first.")


def is_in_use(database: Path) -> bool:
    """A killed run leaves its log but no lock, so the lock is what is checked."""
    return database.with_name(f"{database.name}-wal").exists() and _is_locked(database)


@contextmanager
def using(code: str) -> Iterator[None]:
    """While this lasts, the patient cannot be deleted. The lock goes with a killed process."""
    lock, path = None, _lock_path(folder := patient_folder(code))
    with suppress(OSError, sqlite3.Error):
        if folder.is_dir():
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


def remove_all(folder: Path) -> None:
    """A patient's own folder goes last, since it says where the rest is."""
    for session in elsewhere.sessions_elsewhere(folder):
        delete_session(session, folder)
    for stay in stay_files(folder):
        for file in list(stay.parent.iterdir()):
            naming = file.suffix == ".json" and stays.read_stay(stay.parent, file.name)
            if stay.name in file.name or (naming and naming.file == stay.name):
                remove(file)
    kept_passphrases.forget(folder)
    remove(_lock_path(folder))
    _discard(folder)


def delete_session(session: Path, folder: Path) -> None:
    """Outside the patient's `folder` only our own files go, since there may be others."""
    check_not_recording(session)
    remove(folder / SUMMARY_FILE)
    if session.absolute().parent == folder.absolute():
        _discard(session)
        return
    parts = list(takewhile(is_taken, (part_folder(session, n) for n in count(2))))
    for part in (*parts, session):
        for path in own_files(part, hidden=True):
            remove(path)
        for emptied in (*part.glob("visit-*/"), part):
            with suppress(OSError):
                emptied.rmdir()
    elsewhere.forget(folder, session)


def remove(path: Path) -> None:
    """A link to a session that is kept elsewhere is removed, and that session left."""
    with explained("Not all of it could be deleted", "close what is using it, and delete it again"):
        if path.is_symlink() or path.is_file():
            path.unlink()
        elif path.exists():
            shutil.rmtree(path)


@contextmanager
def workspace() -> Iterator[Path]:
    """A hidden folder for work in progress. It lies in the data folder, so that what is unencrypted
    stays as private as the record, and can be moved into it without being copied."""
    with records.locked():
        clear_abandoned()
        folder = Path(mkdtemp(prefix=_WORK, dir=data_folder()))
        held = FileLock(folder / ".lock", mode=0o600).acquire()
    try:
        with held:
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def clear_abandoned() -> None:
    """Removes what a killed run left, which would otherwise remain after its patient is deleted."""
    for folder in data_folder().glob(f"{_WORK}*"):
        with records.locked(), suppress(OSError):  # a lock's timeout is one
            with FileLock(folder / ".lock", timeout=0):
                pass
            shutil.rmtree(folder, ignore_errors=True)


def _discard(path: Path) -> None:
    """It leaves its place at once, so that a kill cannot leave half of it there."""
    with suppress(OSError), workspace() as work:
        remove(path.rename(work / path.name))
    remove(path)


def _lock_path(folder: Path) -> Path:
    return data_folder() / "open" / patient_mark(folder)


def _is_locked(database: Path) -> bool:
    try:
        with closing(connect(database)) as connection:
            connection.executescript(
                "PRAGMA busy_timeout = 0; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE"
            )
    except sqlite3.Error as error:
        return error.sqlite_errorname.startswith("SQLITE_BUSY")
    return False
