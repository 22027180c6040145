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


_LITTER = {
    *(".ds_store", "thumbs.db", "desktop.ini", "__macosx", "@eadir"),
    *("$recycle.bin", "system volume information", "lost+found"),
}


def is_litter(path: Path) -> bool:
    """What file managers leave in folders, and systems on memory sticks."""
    return path.name.startswith(".") or path.name.lower() in _LITTER


def media_in(folder: Path) -> Iterator[Path]:
    """The photos and videos in a folder and those below it, in order of name. A folder that cannot
    be listed stands for itself, so that it is named as any bad file is."""
    try:
        with os.scandir(folder) as listing:
            found = sorted((Path(each), each.is_dir(follow_symlinks=False)) for each in listing)
    except OSError:
        yield folder
        return
    for path, is_folder in found:
        if is_litter(path):
            continue
        if is_folder:
            yield from media_in(path)
        elif path.suffix.lower() in MEDIA_SUFFIXES:
            yield path


def expand(inputs: Iterable[Path]) -> list[Path]:
    """Folders give their media. Files stay as named, litter that a wildcard caught aside."""
    paths: list[Path] = []
    for path in inputs:
        if path.name.startswith("._") or path.name.lower() in _LITTER:
            continue
        # Path.is_dir raises when forbidden.
        paths += media_in(path) if os.path.isdir(path) else [path]  # noqa: PTH112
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
