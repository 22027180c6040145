"""Finding the photos and videos among what the user named."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from hemiface.errors import printable

PHOTO_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".heic", ".heif", ".hif", ".avif", ".tif"),
    *(".tiff", ".bmp", ".webp"),
}
MEDIA_SUFFIXES = {
    *PHOTO_SUFFIXES,
    *(".mp4", ".m4v", ".mov", ".qt", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts", ".m2ts"),
    *(".ts", ".wmv", ".asf", ".flv", ".ogv", ".3gp", ".3g2", ".gif", ".mxf", ".y4m"),
}
# A camera's raw files and thumbnails begin as photos do, but only a small preview can be read.
_RAW_SUFFIXES = {".arw", ".cr2", ".dng", ".nef", ".nrw", ".pef", ".sr2", ".srw", ".thm"}
_MOST_NAMED = 10
_LITTER = {
    *(".ds_store", "thumbs.db", "desktop.ini", "__macosx", "@eadir"),
    *("$recycle.bin", "system volume information", "lost+found"),
}


def is_litter(path: Path) -> bool:
    """Whether it is a hidden or system file, such as file managers leave in folders and on memory
    sticks."""
    return path.name.startswith(".") or path.name.lower() in _LITTER


def counts_as_photo(path: Path) -> bool:
    """By its name, so that a broken one can be reported, or else by its first bytes."""
    from hemiface.live.capture.photo import is_photo  # slow to load

    suffix = path.suffix.lower()
    return suffix in PHOTO_SUFFIXES or (suffix not in _RAW_SUFFIXES and is_photo(path))


def media_in(folder: Path) -> Iterator[Path]:
    """The photos and videos in a folder and those below it, in order of name."""
    for path in files_in(folder):
        unlisted = os.path.isdir(path) and not path.is_symlink()  # noqa: PTH112
        if unlisted or path.suffix.lower() in MEDIA_SUFFIXES or counts_as_photo(path):
            yield path


def passed_over(paths: Sequence[Path]) -> str:
    """A sentence that names the files that were not read. Empty if there are none."""
    names = [printable(path.name) for path in paths[:_MOST_NAMED]]
    more = f", and {len(paths) - len(names)} more" if len(paths) > len(names) else ""
    return f"Passed over: {', '.join(names)}{more}." if names else ""


def files_in(folder: Path, whole: Callable[[Path], bool] = lambda folder: False) -> Iterator[Path]:
    """Every file but litter, in order of name. A folder for which `whole` is true is given in place
    of its files. So is one that cannot be listed, so that it is reported like any bad file."""
    try:
        with os.scandir(folder) as listing:
            found = sorted((Path(each), each.is_dir(follow_symlinks=False)) for each in listing)
    except OSError:
        yield folder
        return
    for path, is_folder in found:
        if is_litter(path):
            continue
        if is_folder and not whole(path):
            yield from files_in(path, whole)
        else:
            yield path


def expand(inputs: Iterable[Path]) -> list[Path]:
    """Replaces each folder with its photos and videos. Files are kept as named, except for litter
    that a wildcard matched."""
    paths: list[Path] = []
    for path in inputs:
        if path.name.startswith("._") or path.name.lower() in _LITTER:
            continue
        # Path.is_dir raises when forbidden.
        paths += media_in(path) if os.path.isdir(path) else [path]  # noqa: PTH112
    return paths
