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

from hemiface.errors import HemifaceError, printable
from hemiface.store.metadata import DATABASE, METADATA, VIDEO, Metadata, SessionKind, read_metadata

# In a session's folder, beside what was recorded.
VISIT_FILE, PICTURES = "visit.json", "visit-pictures"
# In a patient's: their entries, and their row of the caseload, which can always be made again.
PATIENT_FILE, SUMMARY_FILE = "patient.json", ".caseload.json"
# There too: the present programme, each that has been saved under its time, and their pictures.
PROGRAMME_FILE, HISTORY, MEDIA = "programme.toml", "programmes", "media"
PROGRAMME_STAMP = "%Y-%m-%dT%H-%M-%S.%fZ.toml"
LEDGER = "ledger.json"  # in the data folder
UNNAMED = "unnamed"  # the folder of what was kept with no code
_OWN = (VIDEO, DATABASE, VISIT_FILE, METADATA)
_NETWORK = re.compile(r"nfs4?|cifs|smb3|smbfs|afpfs|webdav|davfs|afs|fuse\.(sshfs|gvfsd.*|rclone)")


def data_folder() -> Path:
    """This user's private place for Hemiface. HEMIFACE_HOME moves it."""
    return Path(os.environ.get("HEMIFACE_HOME") or user_data_path("hemiface", appauthor=False))


def patient_folder(patient: str) -> Path:
    """Codes that differ only in case, outer spaces or Unicode form are one patient."""
    code = unicodedata.normalize("NFKC", printable(patient)).strip().casefold()
    if not code:
        return data_folder() / "patients" / UNNAMED
    # The digest tells apart the codes that read alike once made safe for every file system.
    legible = re.sub(r"\W+", "_", code)[:32]
    return (
        data_folder() / "patients" / f"{legible}-{hashlib.sha256(code.encode()).hexdigest()[:10]}"
    )


def patient_mark(folder: Path) -> str:
    """Ends the names of files that are a patient's but lie outside their folder: a bed's stays."""
    return folder.name.rpartition("-")[2]


def new_session_folder(patient: str, kind: SessionKind) -> Path:
    """A folder that does not exist yet, among the patient's own. It is made only later, so its
    name must differ from that of a run which starts in the same second."""
    return free_name(patient_folder(patient) / f"{datetime.now():%Y-%m-%d_%H-%M-%S-%f}_{kind}")


def free_name(first: Path) -> Path:
    paths = (first if n == 1 else first.with_name(f"{first.name}_{n}") for n in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def patient_folders(home: Path | None = None) -> list[Path]:
    return sorted((home or data_folder()).glob("patients/[!.]*/"))


def sessions_in(folder: Path) -> list[Path]:
    return sorted(filter(is_session, folder.glob("[!.]*/")))


def parts_of(session: Path) -> list[Path]:
    return [session, *sorted(filter(is_session, session.glob("part-*/")))]


def own_files(part: Path, hidden: bool = False) -> list[Path]:
    """Those that we wrote, since a folder that the user named may hold others. session.json is
    last."""
    names = [VIDEO, f"{DATABASE}*", "visit-*/*.jpg", "visit-ratings/*.json", VISIT_FILE, METADATA]
    drafts = [f".{kind}*{name}*" for kind in ("replaced-", "unfinished-") for name in _OWN]
    found = (path for name in (*drafts, *names) for path in part.glob(name))
    return [path for path in dict.fromkeys(found) if hidden or not path.name.startswith(".")]


def check_local(folder: Path) -> None:
    """SQLite's log needs memory that is shared through the disk, which a network drive lacks."""
    import psutil

    place = folder.resolve()
    disks = [d for d in psutil.disk_partitions(all=True) if place.is_relative_to(d.mountpoint)]
    disk = max(reversed(disks), key=lambda each: len(each.mountpoint), default=None)
    remote = disk and (_NETWORK.fullmatch(disk.fstype) or "remote" in disk.opts.split(","))
    if remote or place.drive.startswith("\\\\"):
        raise HemifaceError(
            f"{printable(folder)} is on a network drive, where a recording can be lost: record on "
            "this computer's own disk, and copy the session afterwards."
        )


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


def last_session(patient: str, *kinds: SessionKind) -> Metadata | None:
    """Of those in the patient's own folder that can be read. A run with no code is nobody's."""
    found = []
    for folder in find_sessions(patient_folder(patient)) if patient.strip() else ():
        with suppress(HemifaceError):
            found.append(read_metadata(folder))
    of_kind = (each for each in found if each.kind in kinds and not each.undated)
    return max(of_kind, key=lambda each: each.started_at, default=None)
