"""Which bed this is, and whether its last patient is still in it."""

import hashlib
import secrets
import sqlite3
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec
from msgspec.structs import replace

from hemiface.bedside.history import HANDOVER_MINUTES
from hemiface.bus.address import bed_address_name
from hemiface.bus.pairing import Keyring
from hemiface.errors import HemifaceError
from hemiface.pipeline.bedside.store import VERSION
from hemiface.private_files import make_private, write_whole
from hemiface.sessions.places import data_folder, patient_folder, patient_mark


def keyring() -> Keyring:
    folder = data_folder() / "ward"
    try:
        make_private(folder)
    except OSError as error:
        raise HemifaceError(f"Cannot make {folder} ({error.strerror}): make it writable.") from None
    return Keyring(folder)


class Stay(msgspec.Struct, frozen=True):
    file: str
    # A digest of the source and the patient's code as the command gave them: a stream's address
    # can hold a password.
    command: str
    # Until "New patient", after which the command's code and side are not theirs.
    first: bool = True
    ended: bool = False  # by someone's choice, and not by a crash or a reboot
    version: int = VERSION


class Place:
    """A bed's folder, which one command at a time can hold."""

    def __init__(self, name: str | None) -> None:
        for number in count(1):
            self.name = name.strip() if name is not None else f"Bed {number}"
            self.folder = data_folder() / "beds" / bed_address_name(self.name)
            try:
                make_private(self.folder)
                # SQLite's lock works on every system, and goes with a killed process.
                self._lock = sqlite3.connect(self.folder / "lock", timeout=0)
            except (OSError, sqlite3.Error):
                raise self._unwritable() from None
            try:
                self._lock.execute("BEGIN EXCLUSIVE")
                return
            except sqlite3.Error as error:
                self._lock.close()
                if error.sqlite_errorname != "SQLITE_BUSY":
                    raise self._unwritable() from None
                if name is not None:
                    raise HemifaceError(
                        f"{self.name} is already being watched: open it with `hemiface view`, "
                        "or give another --bed."
                    ) from None

    def stay(self, source: str, patient: str) -> Stay:
        """The last one, if it was cut short or is known to be this patient's; else a new one."""
        command = hashlib.sha256(ascii((source, patient)).encode()).hexdigest()
        with suppress(OSError, ValueError):
            last = msgspec.json.decode((self.folder / "stay.json").read_bytes(), type=Stay)
            written_at = max(path.stat().st_mtime for path in self.folder.glob(f"{last.file}*"))
            recent = time.time() - written_at < 60 * HANDOVER_MINUTES
            theirs = not last.ended or (bool(patient) and last.first)
            if last.version == VERSION and last.command == command and recent and theirs:
                return self.note(replace(last, ended=False))
        return self.note(Stay(_new_file(patient), command))

    def next_stay(self, last: Stay) -> Stay:
        return self.note(Stay(_new_file(""), last.command, first=False))

    def note(self, stay: Stay) -> Stay:
        with suppress(OSError):  # the bed's screen says when nothing can be saved
            write_whole(self.folder / "stay.json", msgspec.json.encode(stay))
        return stay

    def path(self, stay: Stay) -> Path:
        return self.folder / stay.file

    def close(self) -> None:
        self._lock.close()

    def _unwritable(self) -> HemifaceError:
        return HemifaceError(
            f"Cannot write in {self.folder}: free some space, or make it writable."
        )


def _new_file(patient: str) -> str:
    mark = patient_mark(patient_folder(patient))
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}-{mark}.sqlite"
