"""The inside of a pack: a list of files as one line of JSON, and then their bytes in its order.

It can name only plain files, and all of it is checked before the first byte is written.
"""

import re
import sys
from datetime import date
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from hemiface.errors import printable
from hemiface.live.capture.folders import is_litter
from hemiface.store.at_home import OWNER
from hemiface.store.packs.errors import PackError
from hemiface.store.places import LEDGER, data_folder, patient_folder, patient_mark
from hemiface.vocabulary import Side

SUFFIX = ".hemiface"
MOST_FILES, MOST_BYTES, LONGEST_LIST_BYTES = 200_000, 1 << 40, 32 << 20
_DEEPEST, _LONGEST_NAME_BYTES = 12, 255
_LATEST_NS = 1 << 62  # the year 2116
# These belong to one computer: its logs and locks, its keys for the ward's network, and unsent
# messages. So do the notes of where on its disks a session lies.
_NEVER_PACKED = ("logs", "open", "ward", "notify", OWNER)
_OF_THIS_COMPUTER = re.compile(
    r"beds/[^/]+/lock|patients/[^/]+/elsewhere/session-.*", re.IGNORECASE
)

# The whole data folder, one patient's record, or only the programme and the practice, which
# either go to the patient or come from their own computer.
PackKind = Literal["backup", "record", "to_home", "from_home"]


class PackedFile(Struct, frozen=True, array_like=True, gc=False):
    path: str  # within the data folder, with forward slashes
    size: Annotated[int, Meta(ge=0)]
    modified_ns: Annotated[int, Meta(ge=0, le=_LATEST_NS)]


class Manifest(Struct, frozen=True):
    kind: PackKind
    packed_on: date
    entries: list[PackedFile]
    patient: Annotated[str, Meta(max_length=1000)] = ""
    affected: Side | None = None
    lacking: list[str] = []  # a sentence for each thing that it should hold, and does not

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.entries)

    @property
    def for_home(self) -> bool:
        return self.kind in ("to_home", "from_home")


def is_packable(parts: tuple[str, ...]) -> bool:
    """Whether a path within the data folder may be in a pack at all."""
    hidden = any(is_litter(Path(part)) for part in parts)
    local = parts[0].lower() in _NEVER_PACKED or _OF_THIS_COMPUTER.fullmatch("/".join(parts))
    return not (hidden or local or parts[-1].endswith(SUFFIX))


def read_manifest(line: bytes, source: Path) -> Manifest:
    try:
        manifest = msgspec.json.decode(line, type=Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise refused(source, "has a list of files that cannot be understood") from None
    if fault := fault_in(manifest):
        raise refused(source, fault)
    return manifest


def fault_in(manifest: Manifest) -> str | None:
    if len(manifest.entries) > MOST_FILES:
        return f"holds over {MOST_FILES:,} files"
    if manifest.size > MOST_BYTES:
        return f"holds over {MOST_BYTES >> 40} TB"
    own = patient_folder(manifest.patient)
    prefix = own.relative_to(data_folder()).parts
    stay = re.compile(rf"beds/[^/]+/[^/]+-{re.escape(patient_mark(own))}\.sqlite(-wal)?")
    paths = {entry.path for entry in manifest.entries}
    if len(paths) < len(manifest.entries):
        return "names a file twice"
    for path in paths:
        parts = tuple(path.split("/"))
        theirs = (len(parts) > 2 and parts[:2] == prefix) or (
            manifest.kind == "record" and (path == LEDGER or stay.fullmatch(path))
        )
        allowed = manifest.kind == "backup" or theirs
        if not (len(parts) <= _DEEPEST and all(map(_is_plain, parts)) and allowed):
            return f"would write outside its folder ({path!r:.80})"
        if not is_packable(parts) or any(str(up) in paths for up in PurePosixPath(path).parents):
            return f"holds a file that cannot be there ({path!r:.80})"
    return None


def refused(source: Path, fault: str) -> PackError:
    return PackError(f"{printable(source)} {fault}, so nothing was changed: ask for a new one.")


def _is_plain(name: str) -> bool:
    if sys.platform == "win32" and (
        re.search(r'[<>:"|?*]|[. ]\Z', name) or PureWindowsPath(name).is_reserved()
    ):
        return False
    steps_out = name in ("", ".", "..") or re.search(r"[\\\x00]|\A[A-Za-z]:", name)
    return not steps_out and len(name.encode()) <= _LONGEST_NAME_BYTES
