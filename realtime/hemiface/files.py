"""Checking that a file can be read, and naming it in messages."""

import os
from pathlib import Path

from hemiface.errors import HemifaceError


def printable(path: Path | str) -> str:
    """A name that can be written as UTF-8 whatever bytes the file system holds."""
    return os.fsencode(path).decode(errors="replace")


def unreadable(path: Path, error: OSError) -> HemifaceError:
    return HemifaceError(
        f"Cannot read {printable(path)} ({error.strerror}): check its name and permissions."
    )


def check_file(path: Path, limit_bytes: int) -> None:
    name = printable(path)
    try:
        size = path.stat().st_size
        if path.is_dir():
            os.scandir(path).close()
        if not path.is_file():
            raise HemifaceError(f"{name} is not a file: give a video or a photo.")
        path.open("rb").close()
    except OSError as error:
        raise unreadable(path, error) from None
    if size == 0:
        raise HemifaceError(f"{name} is empty: copy it again from where it was made.")
    if size > limit_bytes:
        raise HemifaceError(f"{name} is over {limit_bytes >> 30} GB: give a smaller file.")


def no_such_face(name: str, choice: int, most: int | None = None) -> HemifaceError:
    shown = "" if most is None else f", only {most}"
    return HemifaceError(
        f"No face number {choice} was found in {name}{shown}: count them from 1 at the picture's "
        "left."
    )
