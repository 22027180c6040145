"""Where sessions go by default, and finding them again."""

import hashlib
import os
import re
import unicodedata
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from platformdirs import user_data_path

from hemiface.errors import HemifaceError
from hemiface.files import printable
from hemiface.store.metadata import DATABASE, METADATA, VIDEO, Metadata, SessionKind, read_metadata

# In a visit's folder, beside the session's own files.
VISIT_NOTE, RATINGS, PICTURES = "visit.json", "visit-ratings", "visit-pictures"
# In a patient's folder.
TREATMENTS, ANSWERS = "treatments", "questionnaires"


def data_folder() -> Path:
    """This user's private place for Hemiface. HEMIFACE_HOME moves it."""
    return Path(os.environ.get("HEMIFACE_HOME") or user_data_path("hemiface", appauthor=False))


def patient_folder(patient: str) -> Path:
    """Codes that differ only in case, outer spaces or Unicode form are one patient."""
    code = unicodedata.normalize("NFKC", printable(patient)).strip().casefold()
    if not code:
        return data_folder() / "patients" / "unnamed"
    # The digest tells apart the codes that read alike once made safe for every file system.
    legible = re.sub(r"\W+", "_", code)[:32]
    return (
        data_folder() / "patients" / f"{legible}-{hashlib.sha256(code.encode()).hexdigest()[:10]}"
    )


def patient_mark(folder: Path) -> str:
    """Ends the names of files that are a patient's but lie outside their folder: a bed's stays."""
    return folder.name.rpartition("-")[2]


def new_session_folder(patient: str, kind: SessionKind) -> Path:
    """A folder that does not exist yet, among the patient's own."""
    first = patient_folder(patient) / f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{kind}"
    folders = (first if n == 1 else first.with_name(f"{first.name}_{n}") for n in count(1))
    return next(folder for folder in folders if not os.path.lexists(folder))


def part_folder(folder: Path, part: int) -> Path:
    """Where a run that was restarted goes on recording."""
    return folder if part == 1 else folder / f"part-{part}"


def is_session(folder: Path) -> bool:
    return os.path.isfile(folder / METADATA)  # noqa: PTH113 (Path.is_file raises when forbidden)


def is_taken(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in (METADATA, DATABASE, VIDEO))


def already_taken(folder: Path) -> HemifaceError:
    return HemifaceError(
        f"{printable(folder)} already holds a session, which is never overwritten: "
        "give a new folder."
    )


def find_sessions(folder: Path) -> list[Path]:
    """The sessions at and under a folder, later parts too, in order of name."""
    return sorted(Path(root) for root, _, names in os.walk(folder) if METADATA in names)


def last_session(patient: str, kind: SessionKind) -> Metadata | None:
    """Of those in the patient's own folder that can be read. A run with no code is nobody's."""
    found = []
    for folder in find_sessions(patient_folder(patient)) if patient.strip() else ():
        with suppress(HemifaceError):
            found.append(read_metadata(folder))
    of_kind = (each for each in found if each.kind == kind)
    return max(of_kind, key=lambda each: each.started_at, default=None)
