"""Small, private, versioned JSON files, which a user may have opened in an editor."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from hemiface.errors import HemifaceError, explained, printable, unreadable
from hemiface.private_files import legible_json, sync_folder, write_whole

VERSION = 1
_LARGEST_BYTES = 64 << 20  # a session with 100,000 marks
_REMEDY = "mend it, or delete it"
Stored = TypeVar("Stored")


class Versioned(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    version: int = VERSION


def read_json(path: Path, kind: type[Stored]) -> Stored | None:
    """None if there is no such file."""
    raw = read_raw(path)
    return None if raw is None else as_struct(raw, kind, path)


def read_raw(path: Path, newest: int = VERSION, remedy: str = _REMEDY) -> dict | None:
    """An editor may have saved it in any form of Unicode."""
    try:
        if path.stat().st_size > _LARGEST_BYTES:
            raise ValueError("it is too large")
        content = as_struct(json.loads(path.read_bytes()), dict, path, remedy)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise unreadable(path, error) from None
    except (ValueError, RecursionError) as error:
        why = "it is not in UTF-8" if isinstance(error, UnicodeError) else error
        raise _not_understood(path, why, remedy) from None
    if isinstance(version := content.get("version"), int) and version > newest:
        raise HemifaceError(f"{printable(path)} is from a newer Hemiface: update this one.")
    return content


def as_struct(raw: object, kind: type[Stored], path: Path, remedy: str = _REMEDY) -> Stored:
    try:
        return msgspec.convert(raw, kind, strict=False)
    except msgspec.ValidationError as error:
        raise _not_understood(path, error, remedy) from None


def write_json(path: Path, content: Struct, alone: bool = False) -> None:
    """If a lock says that we write it `alone`, the drafts that a kill left are cleared too."""
    with explained(f"Cannot save {printable(path)}", "check the disk and the folder"):
        for draft in path.parent.glob(f".unfinished-{path.name}*") if alone else ():
            draft.unlink()
        write_whole(path, legible_json(content))
        sync_folder(path.parent)


def _not_understood(path: Path, why: object, remedy: str) -> HemifaceError:
    return HemifaceError(f"{printable(path)} cannot be understood ({why}): {remedy}.")
