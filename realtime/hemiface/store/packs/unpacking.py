"""Opening a pack. All of it is decrypted and checked aside before the record is touched."""

import os
import shutil
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from hemiface.errors import HemifaceError
from hemiface.files import printable, unreadable
from hemiface.practice.storage.practice import PROGRAMME_FILE
from hemiface.practice.storage.programme_file import read_programme
from hemiface.private_files import make_private, private, sync_folder
from hemiface.store import at_home
from hemiface.store.packs import envelope, merging
from hemiface.store.packs.contents import is_practice
from hemiface.store.packs.errors import PackError
from hemiface.store.packs.manifest import (
    HOME_FILES,
    HOME_FOLDERS,
    LONGEST_LIST_BYTES,
    Manifest,
    PackedFile,
    PackKind,
    read_manifest,
    refused,
)
from hemiface.store.packs.same_patient import check_same_patients, keep_consents
from hemiface.store.packs.workspace import workspace
from hemiface.store.patient_list import has_patients, introduce
from hemiface.store.patients import list_patients, remove_unwanted_pictures
from hemiface.store.places import data_folder, find_sessions, patient_folder
from hemiface.store.session import Progress

_SPARE_BYTES = 64 << 20  # a full disk would stop a recording


class Unpacked(Struct, frozen=True):
    kind: PackKind
    patient: str  # empty for a backup
    sessions: int  # that were new
    added: int  # files, those of the new sessions included
    replaced: int  # by newer ones
    kept: int  # that differ, and are no older here
    new_programme: bool
    own_computer: bool  # it is now that patient's


def unpack(
    path: Path,
    passphrase: str,
    progress: Progress = lambda share: None,
    own_computer: bool | None = None,
    only_for: str | None = None,
    same_patient: bool = False,
) -> Unpacked:
    """A programme that is unpacked where there are no patients makes the computer that patient's,
    unless `own_computer` says otherwise. `only_for` refuses all but one patient's programme."""
    check_pack(path)
    try:
        with workspace() as work:
            with _Receiver(path, work, progress, only_for) as receiver:
                envelope.unseal(path, passphrase, receiver.take)
            manifest = receiver.finish()
            if manifest.for_home:
                _check_home(work, manifest, path)
            elif own_computer:
                raise HemifaceError("--home needs a file that was packed with --home: ask for one.")
            if not same_patient:
                check_same_patients(work)
            keep_consents(work)
            return _merge(work, manifest, own_computer)
    except OSError as error:
        raise PackError(
            f"Cannot unpack {printable(path)} into {data_folder()} ({error.strerror}), and nothing "
            "was lost: check the permissions and the room on the disk, and unpack it again.",
            "no_room",
        ) from None


def check_pack(path: Path) -> None:
    """Call it before asking for a passphrase."""
    try:
        if path.exists() and not path.is_file():
            raise PackError(f"{printable(path)} is not a file: give a packed one.", "not_a_pack")
        envelope.check_is_pack(path)
    except OSError as error:
        raise unreadable(path, error) from None


class _Receiver(ExitStack):
    """Takes the decrypted bytes, and writes each file under `work`."""

    def __init__(self, source: Path, work: Path, progress: Progress, only_for: str | None) -> None:
        super().__init__()
        self._source, self._work, self._progress = source, work, progress
        self._only_for = only_for
        self._listing = bytearray()
        self._manifest: Manifest | None = None
        self._coming: list[PackedFile] = []  # the one that is being written is last
        self._file: BinaryIO | None = None
        self._left = self._taken = 0
        self._size = source.stat().st_size

    def take(self, chunk: bytes) -> None:
        self._taken += len(chunk)
        self._progress(self._taken / self._size)
        if self._manifest is None:
            start, ended, chunk = chunk.partition(b"\n")
            self._listing += start
            if len(self._listing) > LONGEST_LIST_BYTES:
                raise refused(self._source, "has too long a list of files")
            if ended:
                self._begin()
        rest = memoryview(chunk)
        while rest:
            if self._file is None:
                raise refused(self._source, "holds more than it says")
            count = self._file.write(rest[: self._left])
            rest, self._left = rest[count:], self._left - count
            self._move_on()

    def finish(self) -> Manifest:
        if self._manifest is None or self._coming:
            raise envelope.damaged(self._source)
        for folder, _, _ in os.walk(self._work):
            sync_folder(Path(folder))
        return self._manifest

    def _begin(self) -> None:
        self._manifest = manifest = read_manifest(bytes(self._listing), self._source)
        self._listing.clear()
        name = printable(self._source)
        if self._only_for is not None and not (
            manifest.for_home and patient_folder(manifest.patient) == patient_folder(self._only_for)
        ):
            raise PackError(f"{name} is not this patient's programme.", "not_theirs")
        if manifest.size > self._size:
            raise envelope.damaged(self._source)
        if manifest.size + _SPARE_BYTES > shutil.disk_usage(self._work).free:
            raise PackError(
                f"{name} needs {(manifest.size + _SPARE_BYTES) >> 20} MB of room in "
                f"{data_folder()}, and nothing was changed: free some, and unpack it again.",
                "no_room",
            )
        self._coming = manifest.entries[::-1]
        self._move_on()

    def _move_on(self) -> None:
        """Closes each file that is complete, and opens the next."""
        while self._coming and not self._left:
            entry = self._coming[-1]
            path = self._work / entry.path
            if self._file is None:
                make_private(path.parent)
                self._file = self.enter_context(open(path, "xb", opener=private))  # noqa: SIM115
                self._left = entry.size
                continue
            self._file.flush()
            os.fsync(self._file.fileno())
            self.close()
            os.utime(path, ns=(entry.modified_ns, entry.modified_ns))
            self._file = None
            self._coming.pop()


def _check_home(work: Path, manifest: Manifest, source: Path) -> None:
    """A pack from a patient's computer may change nothing in their record but the programme and the
    practice."""
    folder = work / patient_folder(manifest.patient).relative_to(data_folder())
    for path in folder.glob("*"):
        if not (path.name in (*HOME_FILES, *HOME_FOLDERS) or is_practice(path)):
            raise refused(source, f"holds more than a programme and practice ({path.name!r:.80})")
    if (folder / PROGRAMME_FILE).exists():
        try:
            read_programme(folder / PROGRAMME_FILE)
        except HemifaceError:
            raise PackError(
                f"The programme in {printable(source)} cannot be read by this Hemiface, and "
                "nothing was changed: update Hemiface.",
                "newer",
            ) from None


def _merge(work: Path, manifest: Manifest, own_computer: bool | None) -> Unpacked:
    patient, owner = manifest.patient, at_home.owner()
    if own_computer is None and manifest.kind == "to_home" and not (owner or has_patients()):
        own_computer = True
    elif own_computer is None and not manifest.for_home:
        own_computer = False  # a clinic's, since it is to hold more than a programme
    moves = merging.plan(work, data_folder(), abridged=manifest.for_home)
    added = [move.incoming for move in moves if move.action == "add"]
    files = [file for path in added for file in (path, *path.rglob("*")) if file.is_file()]
    replaced = [move.incoming for move in moves if move.action == "replace"]
    counts = (
        sum(len(find_sessions(path)) for path in added),
        len(files),
        len(replaced),
        sum(move.action == "keep" for move in moves),
        any(path.name == PROGRAMME_FILE for path in (*files, *replaced)),
    )
    # First, so that after a kill the patient's computer never opens on the clinic's screen.
    if own_computer and not at_home.is_owner(patient):
        at_home.set_owner(at_home.Owner(patient))
    elif own_computer is False:
        at_home.set_owner(None)
    packed = {folder.name for folder in work.glob("patients/*/")}
    merging.carry_out(moves)
    for each in list_patients()[0]:
        # The pack may date from before consent to pictures was withdrawn.
        if each.folder.name in packed:
            remove_unwanted_pictures(each)
    if manifest.kind != "backup":
        introduce(patient, manifest.affected)
    if manifest.kind == "from_home" and not at_home.is_owner(patient):
        at_home.note_report(patient, min(manifest.packed_on, date.today()))
    return Unpacked(manifest.kind, patient, *counts, bool(patient) and at_home.is_owner(patient))
