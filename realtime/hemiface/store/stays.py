"""Which stay is a bed's present one, and whether a command is watching that bed."""

import sqlite3
from contextlib import suppress
from pathlib import Path

import msgspec

from hemiface.live.capture.devices import Device
from hemiface.private_files import write_whole
from hemiface.store.places import data_folder
from hemiface.vocabulary import Side

VERSION = 2
PRESENT = "stay.json"


class Stay(msgspec.Struct, frozen=True):
    file: str  # its name ends with the patient's mark
    bed: str = ""
    patient: str = ""
    affected: Side | None = None  # as given with "New patient"
    commanded: str = ""  # the mark of the code that the command gave; empty if that is not known
    source: str = ""  # with nothing of a stream's address but its host and port
    camera: Device | None = None
    # True until "New patient", after which the command's code and side no longer apply.
    first: bool = True
    ended: bool = False  # by someone's choice, and not by a crash or a reboot
    version: int = VERSION

    @property
    def mark(self) -> str:
        return Path(self.file).stem.rpartition("-")[2]


def beds_folder() -> Path:
    return data_folder() / "beds"


def read_stay(folder: Path, name: str = PRESENT) -> Stay | None:
    """Version 1 has fewer fields, and a digest of the command that is not kept."""
    with suppress(OSError, ValueError):
        stay = msgspec.json.decode((folder / name).read_bytes(), type=Stay)
        if stay.version <= VERSION:
            return msgspec.structs.replace(stay, version=VERSION)
    return None


def write_stay(folder: Path, stay: Stay) -> None:
    write_whole(folder / PRESENT, msgspec.json.encode(stay))


def present_stays() -> dict[Path, Stay]:
    """By the bed's folder."""
    stays = ((folder, read_stay(folder)) for folder in sorted(beds_folder().glob("*/")))
    return {folder: stay for folder, stay in stays if stay}


def lock_bed(folder: Path, wait_s: float = 0.0) -> sqlite3.Connection | None:
    """None if it is held already. SQLite's lock works on every system, and goes with a killed
    process. With no journal it needs no room on the disk."""
    lock = sqlite3.connect(folder / "lock", timeout=wait_s)
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        lock.close()
        if error.sqlite_errorname == "SQLITE_BUSY":
            return None
        raise
    return lock


def is_watched(folder: Path) -> bool:
    with suppress(sqlite3.Error):
        if (lock := lock_bed(folder)) is None:
            return True
        lock.close()
    return False
