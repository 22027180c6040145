"""Which files go into each kind of pack."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import accumulate
from pathlib import Path

from hemiface.errors import HemifaceError
from hemiface.live.capture.folders import is_litter
from hemiface.practice.storage.practice import HISTORY, PROGRAMME_FILE, prescribed_at, prescription
from hemiface.practice.storage.step_media import MEDIA
from hemiface.store.database import Database, connect
from hemiface.store.metadata import DATABASE, METADATA, VIDEO, read_metadata
from hemiface.store.packs.manifest import HOME_FILES, SCALE, PackKind, is_packable
from hemiface.store.patients import Patient, list_patients, sessions_of
from hemiface.store.places import data_folder, is_session, patient_folder, patient_mark

LOGS = ("-wal", "-journal")  # beside a database that is in use, or whose writer was killed
_SIDECARS = tuple(f".sqlite{ending}" for ending in (*LOGS, "-shm"))
WHOLE_BYTES = 10 << 20
_NOT_OF_FRAMES = ("analyses", "documents", "annotations", "ending")


def files_for(kind: PackKind, patient: str) -> dict[Path, Path]:
    """Each place in the data folder, with the file that is to go there."""
    folder = patient_folder(patient)
    if kind == "backup":
        found = list(_walk(data_folder()))
    elif kind == "record":
        stays = data_folder().glob(f"beds/*/*-{patient_mark(folder)}.sqlite")
        found = [*_walk(folder), *stays]
    else:
        programme = prescription(patient)
        named = {step.media for step in programme.steps if step.media} if programme else ()
        # Only the clinic sets a patient's scale.
        found = [folder / name for name in HOME_FILES if name != SCALE or kind == "to_home"]
        found += [folder / MEDIA / name for name in named]
        for each in (folder / HISTORY, *filter(is_practice, folder.glob("*/"))):
            found += _walk(each)
    files = {path: path for path in found}
    for whose in list_patients()[0] if kind == "backup" else [Patient(patient)]:
        for session in recorded_elsewhere(whose):
            if kind in ("backup", "record") or is_practice(session):
                files |= _brought_in(session, whose.folder)
    return {
        place: path
        for place, path in sorted(files.items())
        if path.is_file() and not path.name.endswith(_SIDECARS)
    }


def recorded_elsewhere(patient: Patient) -> list[Path]:
    return [session for session in sessions_of(patient) if session.parent != patient.folder]


def _brought_in(session: Path, folder: Path) -> dict[Path, Path]:
    """Only the files that we wrote, since a folder that the user named may hold others."""
    place = folder / f"recorded_{description_digest(session)[:12]}"
    ours = ("session.*", VIDEO, "visit.json", "visit-*/*.json", "visit-*/*.jpg")
    paths = (
        path for name in ours for part in ("", "part-*/") for path in session.glob(part + name)
    )
    return {place / path.relative_to(session): path for path in paths if not is_litter(path)}


def description_digest(session: Path) -> str:
    with (session / METADATA).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_practice(folder: Path) -> bool:
    try:
        return read_metadata(folder).kind == "practice"
    except HemifaceError:
        return False


def logs_of(path: Path) -> list[Path]:
    beside = (path.with_name(path.name + ending) for ending in LOGS if path.suffix == ".sqlite")
    return [log for log in beside if log.exists() and log.stat().st_size]


def modified_ns(path: Path) -> int:
    """Of two versions of a file, the one for which this is later wins."""
    if path.name == PROGRAMME_FILE:
        return round(prescribed_at(path).timestamp() * 1e6) * 1000
    return max(0, *(each.stat().st_mtime_ns for each in (path, *logs_of(path))))


def snapshot(path: Path, copy: Path) -> bool:
    """A database and its log as one file, even while it is in use. False if it is damaged."""
    with suppress(HemifaceError, sqlite3.DatabaseError):
        reading = Database(path.parent).reading() if path.name == DATABASE else None
        with reading or closing(connect(path, "mode=ro")) as source:
            copy.touch(0o600)
            with closing(connect(copy)) as target:
                source.backup(target)
                target.execute("PRAGMA journal_mode = DELETE")
        return True
    return False


def to_abridge(paths: list[Path]) -> set[Path]:
    """Which sessions to send without their frames. Ten minutes of practice are 50 MB of frames. So
    that the file can be e-mailed, the newest go whole as far as they fit, and the others with only
    their repetitions."""
    databases = (path for path in paths if path.name == DATABASE)
    unfilmed = [path for path in databases if not path.with_name(VIDEO).exists()]
    newest = sorted(unfilmed, key=modified_ns, reverse=True)
    totals = accumulate(
        sum(each.stat().st_size for each in (path, *logs_of(path))) for path in newest
    )
    return {path for path, total in zip(newest, totals, strict=True) if total > WHOLE_BYTES}


def abridge(path: Path, copy: Path) -> bool:
    """A session's database with no frames. False if it is damaged."""
    with suppress(HemifaceError, sqlite3.DatabaseError), Database(path.parent).reading() as source:
        copy.touch(0o600)
        with closing(connect(copy)) as target:
            (version,) = source.execute("PRAGMA user_version").fetchone()
            target.executescript(
                f"PRAGMA page_size = 512; PRAGMA user_version = {version:d}; BEGIN"
            )
            for (statement,) in source.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL"):
                target.execute(statement)
            for table in _NOT_OF_FRAMES:
                for row in source.execute(f"SELECT * FROM {table} ORDER BY rowid"):
                    target.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
            target.commit()
        return True
    return False


def _walk(top: Path, linked: bool = False) -> Iterator[Path]:
    """A link to a session that is kept elsewhere is followed, and no other link to a folder."""
    if not top.is_dir():
        return
    with os.scandir(top) as listing:
        paths = [Path(each) for each in listing]
    for path in paths:
        if not is_packable(path.relative_to(data_folder()).parts):
            continue
        if not path.is_dir():
            yield path
        elif not path.is_symlink() or path.parent == data_folder():
            yield from _walk(path, linked)
        elif is_session(path) and not linked:
            yield from _walk(path, linked=True)
