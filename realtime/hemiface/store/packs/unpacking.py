"""Opening a pack. All of it is decrypted and checked aside before the record is touched."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from hemiface.errors import HemifaceError, printable
from hemiface.private_files import make_private, private, sync_folder
from hemiface.store import at_home, whereabouts
from hemiface.store.holdings import workspace
from hemiface.store.packs import envelope
from hemiface.store.packs.errors import PackError
from hemiface.store.packs.manifest import (
    LONGEST_LIST_BYTES,
    Manifest,
    PackedFile,
    read_manifest,
    refused,
)
from hemiface.store.packs.merging import Choices, Merge, Unpacked
from hemiface.store.patients import has_patients
from hemiface.store.places import data_folder, patient_folder
from hemiface.store.records import locked
from hemiface.store.session import Progress

_SPARE_BYTES = 64 << 20  # a full disk would stop a recording


def unpack(
    path: Path,
    passphrase: str,
    progress: Progress = lambda share: None,
    own_computer: bool | None = None,
    only_for: str | None = None,
    choices: Choices | None = None,
) -> Unpacked:
    """`own_computer` says whether this is the patient's. `only_for` refuses all but one patient's
    programme."""
    envelope.salt_of(path)
    try:
        with workspace() as work:
            with _Receiver(path, work, progress) as receiver:
                envelope.unseal(path, passphrase, receiver.take)
            manifest = receiver.finish()
            if own_computer and not manifest.for_home:
                raise HemifaceError("--home needs a file that was packed with --home: ask for one.")
            with locked():
                whereabouts.finish()
                merge = Merge(work, manifest, choices or Choices())
                if only_for is not None and not (
                    manifest.for_home
                    and patient_folder(merge.result.patient) == patient_folder(only_for)
                ):
                    name = printable(path)
                    raise PackError(f"{name} is not this patient's programme.", "not_theirs")
                _settle_whose(merge.result, own_computer if manifest.for_home else False)
                return merge.carry_out()
    except OSError as error:
        raise PackError(
            f"Cannot unpack {printable(path)} into {data_folder()} ({error.strerror}), and nothing "
            "was lost: check the permissions and the room on the disk, and unpack it again.",
            "no_room",
        ) from None


def _settle_whose(unpacked: Unpacked, own_computer: bool | None) -> None:
    """Before the merging, so that after a kill the patient's computer never opens on the clinic's
    screen."""
    patient, empty = unpacked.patient, not (at_home.owner() or has_patients())
    unpacked.may_be_own = own_computer is None and unpacked.kind == "to_home" and empty
    if own_computer and patient and not at_home.is_owner(patient):
        at_home.set_owner(at_home.Owner(patient))
    elif own_computer is False:
        at_home.set_owner(None)
    unpacked.own_computer = bool(patient) and at_home.is_owner(patient)


class _Receiver(ExitStack):
    """Takes the decrypted bytes, and writes each file under `work`."""

    def __init__(self, source: Path, work: Path, progress: Progress) -> None:
        super().__init__()
        self._source, self._work, self._progress = source, work, progress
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
