"""Files and folders that only their owner can read."""

import os
from contextlib import suppress
from pathlib import Path
from tempfile import mkstemp
from typing import TextIO

import msgspec


def private(name: str, flags: int) -> int:
    """The `opener` with which `open` makes such a file."""
    return os.open(name, flags, 0o600)


def open_private(path: Path) -> TextIO:
    return open(path, "w", encoding="utf-8", newline="", opener=private)


def make_private(folder: Path) -> None:
    """Make a folder, and the missing ones above it, for their owner alone."""
    for each in (*reversed(folder.absolute().parents), folder):
        if not each.exists():
            each.mkdir(mode=0o700, exist_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    """Its folder is made too. After a kill or a power cut, the file is whole or as it was."""
    make_private(path.parent)
    descriptor, draft = mkstemp(prefix=f".unfinished-{path.name[:40]}", dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def legible_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def sync_folder(folder: Path) -> None:
    """Makes a folder's entries survive a power cut. Windows and some drives cannot do this."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
