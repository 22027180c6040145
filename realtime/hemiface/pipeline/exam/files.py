"""An examination's files: finding them, the pose of each photo, and when they were taken."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import av
from PIL import ExifTags, Image

from hemiface.capture.files import MEDIA_SUFFIXES, is_litter, printable, unreadable
from hemiface.capture.photo import is_photo
from hemiface.errors import HemifaceError
from hemiface.examination.names import poses_named
from hemiface.examination.record import POSE_NAMES
from hemiface.vocabulary import Movement

MOST_PHOTOS = 60  # a sitting has nine, and a few retakes
PHOTO_SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".heic", ".heif", ".avif", ".tif", ".tiff", ".bmp", ".webp")
}


def listed(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not is_litter(path))
    except OSError as error:
        raise unreadable(folder, error) from None


def photos_in(folder: Path) -> list[Path]:
    """A broken photo is listed too, so that it can be named."""
    files = [path for path in listed(folder) if not path.is_dir()]
    return [path for path in files if path.suffix.lower() in PHOTO_SUFFIXES or is_photo(path)]


def is_video(path: Path) -> bool:
    return path.suffix.lower() in MEDIA_SUFFIXES - PHOTO_SUFFIXES and not path.is_dir()


def by_name(paths: Sequence[Path]) -> dict[Movement, Path]:
    """Empty if no name stands for a pose."""
    poses: dict[Movement, Path] = {}
    for path, pose in zip(paths, poses_named([path.stem for path in paths]), strict=True):
        if pose in poses:
            raise HemifaceError(
                f"The pose {pose} ({POSE_NAMES[pose]}) is doubled in {printable(path.parent)}, by "
                f"{printable(poses[pose].name)} and {printable(path.name)}: keep one of them."
            )
        if pose:
            poses[pose] = path
    return poses


def shot_at(photo: Path) -> datetime | None:
    """By the camera's own clock."""
    with (
        suppress(OSError, ValueError, KeyError, TypeError, OverflowError),
        Image.open(photo) as image,
    ):
        written = image.getexif().get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal]
        return datetime.strptime(written.strip("\0 "), "%Y:%m:%d %H:%M:%S").astimezone()
    return None


def date_in_name(path: Path) -> datetime | None:
    """Year first only: 01-02-2024 could be either of two days."""
    found = re.search(r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)", path.absolute().name)
    with suppress(ValueError, OSError):  # Windows has no local time before 1970
        if found:
            return datetime(int(found[1]), int(found[2]), int(found[3]), 12).astimezone()
    return None


def filmed_at(path: Path) -> datetime | None:
    with suppress(av.FFmpegError, KeyError, ValueError, OverflowError, OSError):
        with av.open(f"file:{path.absolute()}", metadata_errors="replace") as container:
            made_at = datetime.fromisoformat(container.metadata["creation_time"]).astimezone()
        return made_at if made_at.year > 1990 else None  # a clock that was never set
    return None
