"""A patient's sessions, with those that were recorded outside their own folder."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hemiface.errors import HemifaceError
from hemiface.store.metadata import Metadata, read_metadata
from hemiface.store.places import find_sessions, is_session, patient_folder, sessions_in
from hemiface.store.small_files import Versioned, read_raw, write_json

FOLDER = "elsewhere"


class _Pointer(Versioned, frozen=True):
    path: str  # as hexadecimal bytes: a path need not be text


def note(folder: Path, session: Path) -> None:
    """In a patient's folder."""
    outside = not session.absolute().is_relative_to(folder.absolute())
    if outside and not (file := _file(folder, session)).exists():
        write_json(file, _Pointer(_spelt(session)))


def note_found(code: str, top: Path) -> None:
    """Their sessions at and under a folder. A later part goes with its first."""
    for session in find_sessions(top) if code.strip() else ():
        with suppress(HemifaceError):
            about = read_metadata(session)
            if about.part == 1 and patient_folder(about.patient) == patient_folder(code):
                note(patient_folder(code), session)


def forget(folder: Path, session: Path) -> None:
    with suppress(OSError):
        _file(folder, session).unlink()


def forget_missing(folders: list[Path]) -> None:
    for folder in folders:
        for session in out_of_reach(folder):
            forget(folder, session)


def out_of_reach(folder: Path) -> list[Path]:
    """The sessions that have been moved, or whose disk is not connected."""
    return [path for path in _noted(folder) if not is_session(path)]


def sessions_elsewhere(folder: Path) -> list[Path]:
    """The sessions that still belong to this patient. A folder may since have been reused for
    another."""
    found = []
    for path in _noted(folder):
        with suppress(HemifaceError, ValueError):
            if patient_folder(read_metadata(path).patient) == folder:
                found.append(path)
    return found


def all_sessions(folder: Path) -> list[Path]:
    return [*sessions_in(folder), *sessions_elsewhere(folder)]


def described(folder: Path) -> Iterator[Metadata]:
    """Of those that can be read, the latest first."""
    for session in (*reversed(sessions_in(folder)), *sessions_elsewhere(folder)):
        with suppress(HemifaceError):
            yield read_metadata(session)


def _noted(folder: Path) -> list[Path]:
    paths = []
    for file in sorted((folder / FOLDER).glob("session-*.json")):
        with suppress(HemifaceError, ValueError, LookupError, TypeError):
            paths.append(Path(os.fsdecode(bytes.fromhex((read_raw(file) or {})["path"]))))
    return paths


def _spelt(session: Path) -> str:
    return os.fsencode(session.absolute()).hex()


def _file(folder: Path, session: Path) -> Path:
    digest = hashlib.sha256(_spelt(session).encode()).hexdigest()[:12]
    return folder / FOLDER / f"session-{digest}.json"
