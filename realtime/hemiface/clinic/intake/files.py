"""An examination's files: finding them, and the pose of each photo."""

import os
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from hemiface.clinic.intake import dates
from hemiface.clinic.logic.names import poses_named, poses_spelt
from hemiface.clinic.logic.record import POSE_NAMES
from hemiface.errors import HemifaceError
from hemiface.files import printable, unreadable
from hemiface.live.capture.folders import (
    MEDIA_SUFFIXES,
    PHOTO_SUFFIXES,
    counts_as_photo,
    files_in,
    is_litter,
)
from hemiface.store.places import is_session
from hemiface.vocabulary import Movement

MOST_PHOTOS = 60  # a sitting has nine, and a few retakes
MOST_FILES = 2000  # years of one patient's photos; not a whole camera roll
_PAUSE = timedelta(hours=1)  # a longer one between two photos starts another sitting


def listed(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not is_litter(path))
    except OSError as error:
        raise unreadable(folder, error) from None


def photos_in(folder: Path) -> list[Path]:
    """A broken photo is listed too, so that it can be named."""
    return [path for path in listed(folder) if not path.is_dir() and counts_as_photo(path)]


def unread(given: Iterable[Path], read: Collection[Path]) -> list[Path]:
    """The files under the given folders that are not among those read. A session or a patient's
    record holds files of our own, which are nobody's photos."""

    def ours(folder: Path) -> bool:
        return is_session(folder) or os.path.isfile(folder / "patient.json")  # noqa: PTH113 (never raises)

    folders = (path for path in given if path.is_dir() and not ours(path))
    found = (path for folder in folders for path in files_in(folder, ours))
    return [path for path in found if path not in read and not (path.is_dir() and ours(path))]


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


def by_spelling(path: Path) -> dict[Movement, Path]:
    return {pose: path for pose in poses_spelt([path.stem]) if pose}


DatedPhotos = dict[Path, datetime | None]  # one sitting's photos, each with its own date


def sittings(photos: Sequence[Path]) -> list[DatedPhotos]:
    """Splits one folder's photos into sittings, by when they were taken. The undated come last."""
    if len(photos) > MOST_FILES:
        raise HemifaceError(f"These are over {MOST_FILES} photos: give only this patient's.")
    dated = dates.photo_dates(photos)
    groups: list[list[Path]] = []
    last = None
    for taken_at, path in sorted((at, path) for path, at in dated.items() if at):
        if last is None or taken_at - last > _PAUSE:
            groups.append([])
        groups[-1].append(path)
        last = taken_at
    undated = [path for path, taken_at in dated.items() if taken_at is None]
    if len(groups) == 1 and len(undated) < len(groups[0]):  # an editor has dropped a few dates
        groups[0] += undated
    elif len(groups) > 1 and all(len(group) == 1 for group in groups):  # a photo a day
        groups += ([path] for path in undated)
    elif undated:
        groups.append(undated)
    return [{path: dated[path] for path in sorted(group)} for group in groups]


def course_in(photos: Sequence[Path]) -> list[DatedPhotos]:
    """A folder's sittings, if it is a course. Photos that are each named for another pose are
    meant as one examination, whatever their dates."""
    spelt = [pose for pose in poses_spelt([path.stem for path in photos]) if pose]
    found = [] if len(spelt) == len(set(spelt)) > 1 else sittings(photos)
    days = {at.date() for each in found for at in each.values() if at}
    return found if len(found) > 1 and len(days) > 1 else []
