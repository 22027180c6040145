"""Reading the files that users give."""

import os
from pathlib import Path

from hemiface.errors import HemifaceError, explained, printable, unreadable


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


def read_small(path: Path, most_bytes: int, what: str, remedy: str = "check its name") -> bytes:
    """A file that a user wrote, and that should be `what`, such as "a protocol"."""
    with explained(f"Cannot read {printable(path)}", remedy), path.open("rb") as file:
        content = file.read(most_bytes + 1)
    if len(content) > most_bytes:
        raise HemifaceError(
            f"{printable(path)} is too large to be {what}, at over {most_bytes >> 10} kB: {remedy}."
        )
    return content
