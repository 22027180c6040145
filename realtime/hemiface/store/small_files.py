"""Small, private, versioned JSON files, which a user may have opened in an editor."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from hemiface.errors import HemifaceError
from hemiface.files import printable, unreadable
from hemiface.private_files import legible_json, write_whole

VERSION = 1
_LARGEST_BYTES = 1 << 20  # ours are under a kilobyte
Stored = TypeVar("Stored", bound="Versioned")


class Versioned(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    version: int = VERSION


def read_json(path: Path, kind: type[Stored]) -> Stored | None:
    """None if there is no such file. An editor may have saved it in any form of Unicode."""
    try:
        with path.open("rb") as file:
            content = json.loads(file.read(_LARGEST_BYTES))
        version = content.get("version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise HemifaceError(f"{printable(path)} is from a newer Hemiface: update this one.")
        return msgspec.convert(content, kind, strict=False)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise unreadable(path, error) from None
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        why = "it is not in UTF-8" if isinstance(error, UnicodeError) else error
        raise HemifaceError(
            f"{printable(path)} cannot be understood ({why}): mend it, or delete it."
        ) from None


def write_json(path: Path, content: Versioned) -> None:
    try:
        write_whole(path, legible_json(content))
    except OSError as error:
        raise HemifaceError(
            f"Cannot save {printable(path)} ({error.strerror}): check the disk and the folder."
        ) from None
