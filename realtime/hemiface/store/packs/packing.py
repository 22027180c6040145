"""Writing a pack. It gets its name only once it has been read back whole."""

import os
import time
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import msgspec

from hemiface.errors import HemifaceError, printable
from hemiface.private_files import make_private, private, sync_folder
from hemiface.store.at_home import is_owner
from hemiface.store.elsewhere import all_sessions
from hemiface.store.holdings import workspace
from hemiface.store.packs import copies, envelope
from hemiface.store.packs.contents import Gathered, is_practice
from hemiface.store.packs.errors import PackError
from hemiface.store.packs.manifest import (
    LONGEST_LIST_BYTES,
    Manifest,
    PackedFile,
    PackKind,
    fault_in,
)
from hemiface.store.packs.passphrase import as_heard, new_salt
from hemiface.store.patients import side_of
from hemiface.store.places import PROGRAMME_FILE, data_folder, patient_folder
from hemiface.store.records import patient_ids
from hemiface.store.session import Progress

_CHUNK_BYTES = 1 << 20
_WRITING_SHARE = 0.7  # of the work; the rest is reading it back


def kind_of(patient: str, home: bool) -> PackKind:
    """Refuses what would be empty, so call it before asking for a passphrase."""
    if not patient.strip():
        if home:
            raise HemifaceError("--home packs one patient's programme: give --patient too.")
        if not any(path.name != "open" for path in data_folder().glob("*")):
            raise HemifaceError(f"Nothing is kept in {data_folder()} yet, so nothing was packed.")
        return "backup"
    if not (folder := patient_folder(patient)).is_dir():
        raise HemifaceError(f"There is no patient {printable(patient)} here: check the code.")
    if not home:
        return "record"
    if is_owner(patient):
        return "from_home"
    if not ((folder / PROGRAMME_FILE).exists() or any(map(is_practice, all_sessions(folder)))):
        raise HemifaceError(
            f"{printable(patient)} has no programme yet: set one with `hemiface programme`."
        )
    return "to_home"


def pack(
    out: Path,
    passphrase: str,
    patient: str = "",
    home: bool = False,
    progress: Progress = lambda share: None,
) -> Manifest:
    """With no patient it is a backup. An earlier file at `out` is replaced. See what the
    manifest says is `lacking`."""
    if not as_heard(passphrase):
        raise HemifaceError("The passphrase is empty: give one.")
    kind, patient = kind_of(patient, home), printable(patient).strip()
    draft = out.with_name(f".{out.name[:100]}.unfinished")
    try:
        with workspace() as work:
            gathered = Gathered(kind, patient)
            sources = _sources(gathered.files, work, home)
            side = side_of(patient) if patient else None
            manifest = Manifest(kind, date.today(), list(sources), patient, side, gathered.lacking)
            make_private(out.parent)
            draft.unlink(missing_ok=True)  # left by a run that was killed
            _write(draft, manifest, sources, passphrase, progress)
        draft.replace(out)
        sync_folder(out.parent)
    except OSError as error:
        place = printable(out if error.filename in (None, str(draft)) else error.filename)
        raise PackError(
            f"Cannot pack, because of {place} ({error.strerror}): check its permissions and the "
            "room on its disk.",
            "no_room",
        ) from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()
    return manifest


def _sources(
    files: dict[Path, Path | bytes], work: Path, home: bool
) -> dict[PackedFile, Path | bytes]:
    sources: dict[PackedFile, Path | bytes] = {}
    paths = [each for each in files.values() if isinstance(each, Path)]
    abridged = copies.to_abridge(paths) if home else set()
    for number, (place, source) in enumerate(sorted(files.items())):
        name, copy = printable(place.relative_to(data_folder()).as_posix()), work / str(number)
        if isinstance(source, bytes):
            sources[PackedFile(name, len(source), time.time_ns())] = source
            continue
        modified_ns, logs = max(0, source.stat().st_mtime_ns), copies.logs_of(source)
        if (source in abridged and copies.abridge(source, copy)) or (
            logs and copies.snapshot(source, copy)
        ):
            source, logs = copy, []
        # A damaged database is packed as it is, with its log, so that someone can repair it.
        for each in (source, *logs):
            ending = each.name.removeprefix(source.name)
            sources[PackedFile(name + ending, each.stat().st_size, modified_ns)] = each
    return sources


def _write(
    draft: Path,
    manifest: Manifest,
    sources: dict[PackedFile, Path | bytes],
    passphrase: str,
    progress: Progress,
) -> None:
    listing = msgspec.json.encode(manifest) + b"\n"
    fault = "has too long a list of files" if len(listing) > LONGEST_LIST_BYTES else None
    if fault := fault or fault_in(manifest):
        raise HemifaceError(f"The pack {fault}: pack one patient at a time, or rename that file.")
    total, written, read = len(listing) + manifest.size, 0, 0

    def chunks() -> Iterator[bytes]:
        nonlocal written
        yield listing
        for entry, source in sources.items():
            for chunk in [source] if isinstance(source, bytes) else _chunks(source, entry.size):
                written += len(chunk)
                progress(_WRITING_SHARE * written / total)
                yield chunk

    def count(chunk: bytes) -> None:
        nonlocal read
        read += len(chunk)
        progress(_WRITING_SHARE + (1 - _WRITING_SHARE) * read / total)

    with open(draft, "xb", opener=private) as file:
        whose = patient_ids(patient_folder(manifest.patient)) if manifest.for_home else set()
        key = envelope.seal(chunks(), file, passphrase, new_salt(whose))
        file.flush()
        os.fsync(file.fileno())
    envelope.unseal(draft, key, count)
    if read != total:
        raise envelope.damaged(draft)


def _chunks(path: Path, size: int) -> Iterator[bytes]:
    """A video that is being recorded goes as far as it had come."""
    with path.open("rb") as file:
        before = os.fstat(file.fileno())
        left = size
        while left and (chunk := file.read(min(left, _CHUNK_BYTES))):
            left -= len(chunk)
            yield chunk
        after = os.fstat(file.fileno())
    changed = (before.st_mtime_ns, size) != (after.st_mtime_ns, after.st_size)
    if left or (changed and path.suffix != ".mkv"):
        raise HemifaceError(f"{printable(path)} changed while it was being packed: pack again.")
