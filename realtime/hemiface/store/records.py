"""Where entries are kept: patient.json, a session's visit.json, and the data folder's ledger.

Each is replaced whole, under one lock for the data folder. Reading needs no lock.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from filelock import FileLock
from msgspec import Struct

from hemiface.errors import HemifaceError
from hemiface.private_files import make_private
from hemiface.store import contents, migrations
from hemiface.store.log import Entry, Log, new_id
from hemiface.store.metadata import read_metadata
from hemiface.store.places import (
    LEDGER,
    PATIENT_FILE,
    SUMMARY_FILE,
    UNNAMED,
    VISIT_FILE,
    data_folder,
    parts_of,
)
from hemiface.store.small_files import as_struct, read_raw, write_json

VERSION = 2


class LogFile(Struct, frozen=True, forbid_unknown_fields=True):
    version: int
    code: str
    ids: list[str]
    guest: bool
    entries: list[Entry]

    @classmethod
    def of(cls, log: Log, wanted: Callable[[str], object] = bool) -> "LogFile":
        return cls(VERSION, log.code, sorted(log.ids), log.guest, log.entries(wanted))


@cache
def _lock(path: Path, _process: int) -> FileLock:
    return FileLock(path, mode=0o600)


@contextmanager
def locked() -> Iterator[None]:
    """Hold it from reading a value to saving what depends on it. It may be taken again by the
    thread that holds it, and goes with a killed process."""
    path = data_folder() / "open" / "records.lock"
    try:
        make_private(path.parent)
        held = _lock(path, os.getpid()).acquire()
    except OSError as error:
        raise HemifaceError(
            f"Cannot write in {data_folder()} ({error.strerror}): check the disk and the folder."
        ) from None
    with held:
        yield


def patient_log(folder: Path) -> Log:
    """With no ids if nothing of theirs has been saved by this version: `upgraded` gives them."""
    return _read(folder / PATIENT_FILE) or _old(folder, migrations.patient, editing_patient)


def visit_log(folder: Path) -> Log:
    return _read(folder / VISIT_FILE) or _old(folder, migrations.visit, editing_visit)


def ledger(home: Path | None = None) -> Log:
    return _read((home or data_folder()) / LEDGER) or Log()


def session_id(folder: Path) -> str:
    return read_metadata(folder).id or min(visit_log(folder).ids)


def patient_ids(folder: Path) -> set[str]:
    if folder.name == UNNAMED:
        return {UNNAMED}
    return patient_log(folder).ids or migrations.patient_ids(folder)


@contextmanager
def editing_patient(folder: Path, code: str = "", ids: Iterable[str] = ()) -> Iterator[Log]:
    """A patient who is not on record yet begins here, with those `ids` or else a random one."""
    with locked():
        if (log := _read(path := folder / PATIENT_FILE)) is None:
            log, before = migrations.patient(folder), None
            log.ids = migrations.patient_ids(folder) or set(ids) or {new_id()}
            log.code = log.code or code
            migrations.name_for_exports(log, folder)
        else:
            before = LogFile.of(log)
        yield log
        if (after := LogFile.of(log)) != before:
            (folder / SUMMARY_FILE).unlink(missing_ok=True)
            write_json(path, after, alone=True)
        migrations.clear_patient(folder)


@contextmanager
def editing_visit(folder: Path) -> Iterator[Log]:
    with locked():
        about = read_metadata(folder)  # a visit that was deleted meanwhile is not made again
        stored = _read(path := folder / VISIT_FILE)
        log = stored or migrations.visit(folder)
        before = LogFile.of(log) if stored or about.id else None
        yield log
        if (after := LogFile.of(log)) != before:
            write_json(path, after, alone=True)
        if migrations.has_replaced(folder):
            contents.apply(folder, log)
        migrations.clear_visit(folder)


def save_ledger(log: Log) -> None:
    write_json(data_folder() / LEDGER, LogFile.of(log), alone=True)


def upgrade_session(folder: Path) -> None:
    for part in parts_of(folder):
        with editing_visit(part):
            pass


def _read(path: Path) -> Log | None:
    """None if it is missing, or of version 1."""
    raw = read_raw(path, VERSION, _REMEDY)
    if raw is None or raw.get("version", 1) in (1, "1"):
        return None
    file = as_struct(raw, LogFile, path, _REMEDY)
    return Log(file.entries, file.ids, file.code, file.guest)


def _old(folder: Path, migrate: Callable[[Path], Log], editing: Callable) -> Log:
    """It is read without being changed, unless hidden files hold more of it."""
    if migrations.has_replaced(folder):
        with suppress(HemifaceError), editing(folder) as log:
            return log
    return migrate(folder)


_REMEDY = "mend it, or move it away and unpack a backup"
