"""Writing finished reports, so that only their owner can read them."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from hemiface.errors import HemifaceError, explained, printable
from hemiface.private_files import write_whole


def check_free(paths: Iterable[Path], overwrite: bool) -> None:
    """Refuses paths that exist or cannot be written. Call it before long work too, so that none is
    wasted."""
    for path in paths:
        if os.path.lexists(path) and not overwrite:
            raise HemifaceError(
                f"{printable(path)} exists: choose another name, or add --overwrite."
            )
        folder = next((each for each in path.absolute().parents if os.path.lexists(each)), path)
        if not os.access(folder, os.W_OK):
            raise HemifaceError(f"Cannot write to {printable(folder)}: choose another folder.")


def save(files: Mapping[Path, bytes], overwrite: bool) -> None:
    check_free(files, overwrite)
    for path, content in files.items():
        with explained(f"Cannot write {printable(path)}", "choose another place"):
            write_whole(path, content)
