"""Where a patient has been recorded outside their own folder, so that it can be found again."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from hemiface.errors import HemifaceError
from hemiface.files import printable
from hemiface.store.metadata import read_metadata
from hemiface.store.places import find_sessions, patient_folder
from hemiface.store.small_files import Versioned, read_json, write_json

Kind = Literal["session", "bed", "export"]
_FOLDER = "elsewhere"


class Pointer(Versioned, frozen=True):
    code: str  # so that someone who was only ever in a bed is listed too
    kind: Kind
    path: str = ""  # of a session, as hexadecimal bytes: a path need not be text


def note_elsewhere(code: str, kind: Kind, session: Path | None = None) -> None:
    """A failure here is no reason to stop a recording or a watch."""
    own = patient_folder(code)
    if not code.strip() or (session and session.absolute().is_relative_to(own.absolute())):
        return
    pointer = Pointer(printable(code).strip(), kind, _spelt(session))
    with suppress(HemifaceError, OSError):
        if not (file := _file(own, kind, session)).exists():
            write_json(file, pointer)


def note_found(code: str, folder: Path) -> None:
    """Their sessions at and under a folder. A later part goes with its first."""
    for session in find_sessions(folder):
        with suppress(HemifaceError):
            about = read_metadata(session)
            if about.part == 1 and patient_folder(about.patient) == patient_folder(code):
                note_elsewhere(code, "session", session)


def forget_elsewhere(code: str, session: Path) -> None:
    with suppress(OSError):
        _file(patient_folder(code), "session", session).unlink()


def pointers(folder: Path) -> list[Pointer]:
    """Those in a patient's folder."""
    found: list[Pointer] = []
    for file in sorted((folder / _FOLDER).glob("[!.]*.json")):
        with suppress(HemifaceError):
            found += filter(None, [read_json(file, Pointer)])
    return found


def noted_sessions(folder: Path) -> list[Path]:
    with_paths = (each.path for each in pointers(folder) if each.kind == "session")
    paths = []
    for spelt in with_paths:
        with suppress(ValueError):
            paths.append(Path(os.fsdecode(bytes.fromhex(spelt))))
    return paths


def sessions_elsewhere(folder: Path) -> list[Path]:
    """The sessions that still belong to this patient. A folder may since have been reused for
    another."""
    found = []
    for path in noted_sessions(folder):
        with suppress(HemifaceError, ValueError):
            if patient_folder(read_metadata(path).patient) == folder:
                found.append(path)
    return found


def _spelt(session: Path | None) -> str:
    return os.fsencode(session.absolute()).hex() if session else ""


def _file(folder: Path, kind: Kind, session: Path | None) -> Path:
    digest = hashlib.sha256(_spelt(session).encode()).hexdigest()[:12]
    return folder / _FOLDER / f"{kind}-{digest}.json"
