"""Finding the photos and videos among what the user named."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from hemiface.errors import HemifaceError

MEDIA_SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".heic", ".heif", ".avif", ".tif", ".tiff", ".bmp"),
    *(".webp", ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts"),
    *(".m2ts", ".ts", ".wmv", ".flv", ".ogv", ".3gp", ".gif", ".mxf", ".y4m"),
}


def is_litter(path: Path) -> bool:
    """What file managers leave in folders."""
    name = path.name.lower()
    return name.startswith(".") or name in ("thumbs.db", "desktop.ini", "__macosx")


def media_in(folder: Path) -> Iterator[Path]:
    """The photos and videos in a folder and those below it, in order of name."""
    try:
        paths = sorted(path for path in folder.iterdir() if not is_litter(path))
    except OSError as error:
        raise unreadable(folder, error) from None
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            yield from media_in(path)
        elif path.suffix.lower() in MEDIA_SUFFIXES:
            yield path


def expand(inputs: Iterable[Path]) -> list[Path]:
    """Folders give their media. Files stay as named, litter that a wildcard caught aside."""
    paths: list[Path] = []
    for path in inputs:
        if path.is_dir():
            paths += media_in(path)
        elif not (path.name.startswith("._") or path.name in (".DS_Store", "Thumbs.db")):
            paths.append(path)
    return paths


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
        if not path.is_file():
            raise HemifaceError(f"{name} is not a file: give a video or a photo.")
        path.open("rb").close()
    except OSError as error:
        raise unreadable(path, error) from None
    if size == 0:
        raise HemifaceError(f"{name} is empty: copy it again from where it was made.")
    if size > limit_bytes:
        raise HemifaceError(f"{name} is over {limit_bytes >> 30} GB: give a smaller file.")
