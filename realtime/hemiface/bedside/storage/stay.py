"""Which bed this is, and whether its last patient is still in it."""

import errno
import secrets
import sqlite3
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from hemiface.bedside.logic.history import HANDOVER_MINUTES
from hemiface.bedside.network.pairing import Keyring
from hemiface.bedside.storage.store import peek
from hemiface.bus.address import bed_address_name, running
from hemiface.errors import HemifaceError, explained
from hemiface.live.capture.devices import device_of, find_again, public_source
from hemiface.private_files import make_private
from hemiface.store import stays
from hemiface.store.places import data_folder, patient_folder, patient_mark
from hemiface.store.stays import PRESENT, Stay
from hemiface.store.whereabouts import enrol
from hemiface.vocabulary import Side

# When a patient leaves, the present stay's file is renamed to this. Renaming works even on a full
# disk.
_LEFT = "left.json"
_PROBE_S = 0.2  # another process may be trying the lock


def keyring() -> Keyring:
    folder = data_folder() / "ward"
    with explained(f"Cannot make {folder}", "make it writable"):
        make_private(folder)
    return Keyring(folder)


def note_leaving(folder: Path) -> None:
    """Records that the patient has left, so that a crash cannot resume their stay."""
    with suppress(OSError):
        (folder / PRESENT).replace(folder / _LEFT)


def end_stay(folder: Path) -> None:
    """For a bed that is not running, and is no longer meant to be."""
    if stays.is_watched(folder):
        raise HemifaceError("That bed is starting again.")
    if stay := stays.read_stay(folder):
        try:
            stays.write_stay(folder, replace(stay, ended=True))
        except OSError as error:
            raise HemifaceError(f"Cannot write in {folder} ({error.strerror}).") from None


class BedFolder:
    """A bed's folder, which one command at a time can hold."""

    def __init__(self, name: str | None) -> None:
        self.resumed = self.same_source = False
        self.doubted = False  # whether the resumed stay may be another patient's
        self._lock: sqlite3.Connection | None = None
        self._before: Stay | None = None
        for number in count(1):
            self.name = name.strip() if name is not None else f"Bed {number}"
            self.folder = stays.beds_folder() / bed_address_name(self.name)
            if self._hold():
                return
            if name is not None:
                raise HemifaceError(
                    f"{self.name} is already being watched: open it with `hemiface view`, "
                    "or give another --bed."
                )

    def has_left(self, stay: Stay) -> bool:
        gone = stays.read_stay(self.folder, _LEFT)
        return gone is not None and gone.file == stay.file

    def stay(self, source: str, patient: str) -> Stay:
        """Resumes the last stay if it is this patient's, was cut short or has an advisory standing.
        Otherwise a new one begins."""
        mark = _mark(patient)
        new = Stay(_new_file(patient), self.name, patient, None, mark, public_source(source))
        new = replace(new, camera=device_of(source))
        gone = stays.read_stay(self.folder, _LEFT)
        if gone and not (self.folder / PRESENT).exists():
            if not patient or mark in (gone.mark, gone.commanded):
                new = replace(new, file=_new_file(""), patient="", first=False)
            return self.note(new)
        self._before = last = stays.read_stay(self.folder) or self._newest()
        if last is None or not self._carries_on(last, patient):
            return self.note(new)
        self.resumed = True
        named = bool(patient) and mark == last.mark
        self.same_source = same_source = last.source in ("", new.source)
        # Numbers change as cameras come and go, so the stay's own camera is preferred.
        if same_source and last.camera and (new.camera is None or find_again(last.camera)):
            new = replace(new, camera=last.camera)
        self.doubted |= not (same_source or named)
        known = patient if named and not last.patient else last.patient
        commanded = last.commanded or (last.mark if last.first else mark)
        new = replace(new, file=last.file, patient=known, affected=last.affected, first=last.first)
        return self.note(replace(new, commanded=commanded))

    def next_stay(self, last: Stay, patient: str = "", affected: Side | None = None) -> Stay:
        file = _new_file(patient)
        return self.note(replace(last, file=file, patient=patient, affected=affected, first=False))

    def note(self, stay: Stay) -> Stay:
        """Writes which stay is the present one. A failure is ignored here, since the bed's screen
        reports it."""
        with suppress(OSError):
            stays.write_stay(self.folder, stay)
            enrol(stay.patient)
            (self.folder / _LEFT).unlink(missing_ok=True)
        return stay

    def undo(self, stay: Stay) -> None:
        """Restores the bed's files after a command that could not start."""
        self.note(self._before or replace(stay, ended=True))

    def path(self, stay: Stay) -> Path:
        return self.folder / stay.file

    def close(self) -> None:
        if self._lock:
            self._lock.close()

    def _hold(self) -> bool:
        try:
            make_private(self.folder)
            # The file is made here, since SQLite's error would not say that the disk is full.
            with suppress(FileExistsError):
                (self.folder / "lock").touch(0o600, exist_ok=False)
            self._lock = stays.lock_bed(self.folder, _PROBE_S)
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "errno", None) not in (errno.ENOSPC, errno.EDQUOT):
                raise HemifaceError(f"Cannot write in {self.folder}: make it writable.") from None
            return self.folder.name not in {each.name for each in running()}
        return self._lock is not None

    def _newest(self) -> Stay | None:
        """The newest stay, for when the file that names the present one exists but cannot be
        read."""
        files = sorted(self.folder.glob("[!.]*.sqlite"), key=lambda path: path.stat().st_mtime)
        if not files or not (self.folder / PRESENT).exists():
            return None
        self.doubted = True
        return Stay(files[-1].name)

    def _carries_on(self, last: Stay, patient: str) -> bool:
        written_at = [path.stat().st_mtime for path in self.folder.glob(f"{last.file}*")]
        # A stay that could not be saved at all still keeps its patient's code.
        recent = not written_at or time.time() - max(written_at) < 60 * HANDOVER_MINUTES
        mark = _mark(patient)
        commanded = last.commanded or (last.mark if last.first else mark)
        theirs = bool(patient) and mark == last.mark
        cut_short = not last.ended and (not patient or mark == commanded)
        if recent and (theirs or cut_short):
            return True
        saved = peek(self.path(last))
        up = saved.bed.board.up.values() if saved else ()
        another = bool(patient) and not (theirs or cut_short)
        self.doubted = any(
            each.stroke_sign and not (another and each.acknowledged_s is not None) for each in up
        )
        return self.doubted


def _mark(patient: str) -> str:
    return patient_mark(patient_folder(patient))


def _new_file(patient: str) -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}-{_mark(patient)}.sqlite"
