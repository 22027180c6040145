"""When a visit's photos or video were taken.

The date decides between "better" and "worse", so having no date is safer than having a doubtful
one.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import av
from PIL import ExifTags, Image

from hemiface.clinic.logic.record import UNDATED, on_day
from hemiface.live.capture.video import open_file

_DAY = r"(20\d\d)[-_. ]?(\d\d)[-_. ]?(\d\d)(?!\d)"  # year first: 01-02-2024 is either of two days
_BY_PHONE = re.compile(rf"(?:(?:IMG|VID|PXL)[-_]|(?=\d{{8}}_\d{{6}})){_DAY}")
_VISIT_WORDS = "visit|exam|examination|examined|clinic|session|seen|before|after|pre|post|op"
# A date beside a patient's name or number may well be their date of birth.
_LABELLED = re.compile(rf"(?<![a-z])(?:{_VISIT_WORDS})[\W_]*{_DAY}", re.IGNORECASE)
_LEADING = re.compile(rf"[\W_]*{_DAY}(?![\W_]*(?:dob|born|birth))", re.IGNORECASE)
_NAMES_NOBODY = re.compile(
    rf"(?:[\W_]|\d{{1,2}}(?!\d)|{_VISIT_WORDS}|smile|selfie|rest|photos?)*+", re.IGNORECASE
)
_ANYWHERE = re.compile(rf"(?<!\d){_DAY}")
_ANY = re.compile(r"(?<!\d)(?:\d{4}[-_.]?\d\d[-_.]?\d\d|\d\d?[-_.]\d\d?[-_.]\d{4})(?!\d)")
_UNSET_YEAR = 2000  # a camera whose clock was never set starts in this year or before
# An export or a copy rewrites the second, and leaves the first as the camera wrote it.
_VIDEO_TAGS = ("com.apple.quicktime.creationdate", "creation_time")


class Dating(NamedTuple):
    taken_at: datetime | None
    notes: tuple[str, ...] = ()  # of dates that conflict, or of there being none
    perhaps: date | None = None  # a date in the name that may be a date of birth


def dating(file: Path, video: bool, own: datetime | None = None) -> Dating:
    """`own` is what `photo_dates` found for a photo among others."""
    recorded, named = own or recorded_at(file, video), named_day(file)
    if taken_at := recorded or named:
        others = {"the name says": named}
        if video:
            others["the file was saved on"] = next(reversed(_created_at(file)), None)
        notes = (
            f"The date is the camera's own, though {source} {other:%Y-%m-%d}."
            for source, other in others.items()
            if other and other.astimezone(taken_at.tzinfo).date() != taken_at.date()
        )
        return Dating(taken_at, tuple(notes))
    if doubtful := next(filter(None, (_noon(_leading(path)) for path in _named(file))), None):
        note = f"The name starts with {doubtful:%Y-%m-%d}, which may be a birth: give the date."
        return Dating(None, (UNDATED, note), doubtful.date())
    return Dating(None, (UNDATED,))


def recorded_at(file: Path, video: bool) -> datetime | None:
    """By the camera's clock: from inside the file, or else from the name that a phone gave it."""
    inside = next(iter(_created_at(file)), None) if video else shot_at(file)
    return inside or _noon(_BY_PHONE.match(file.name))


def photo_dates(photos: Sequence[Path]) -> dict[Path, datetime | None]:
    """The dates of one folder's photos. A date that differs from name to name cannot be a date of
    birth."""
    lone = (path for path in photos if len(_ANY.findall(path.stem)) <= 1)
    named = {path: day for path in lone if (day := _noon(_ANYWHERE.search(path.stem)))}
    varies = len(set(named.values())) > 1
    return {
        path: recorded_at(path, False)
        or (named.get(path) if varies else _noon(_LABELLED.search(path.stem)))
        for path in photos
    }


def named_day(file: Path) -> datetime | None:
    """What someone wrote in the file's name or its folder's, where that is a visit's date."""
    paths = _named(file)
    labelled = (_LABELLED.search(path.name) for path in paths)
    leading = (found for path in paths if (found := _leading(path)) and _no_birth(path, found))
    return next(filter(None, map(_noon, (*labelled, *leading))), None)


def filmed_at(video: Path) -> datetime | None:
    return dating(video, video=True).taken_at


def _named(file: Path) -> tuple[Path, Path]:
    return file.absolute().with_name(file.stem or "_"), file.absolute().parent


def _leading(path: Path) -> re.Match[str] | None:
    """Of two dates with no label, either may be the date of birth."""
    return _LEADING.match(path.name) if len(_ANY.findall(path.name)) == 1 else None


def _no_birth(path: Path, found: re.Match[str]) -> bool:
    """Whether a date cannot be a birth: the rest of the name names nobody, or also appears with
    another date."""
    rest = path.name[found.end() :]
    if _NAMES_NOBODY.fullmatch(rest):
        return True
    with suppress(OSError):
        for other in path.parent.iterdir():
            for name in (other.name, other.stem):
                twin = _LEADING.match(name)
                if twin and name[twin.end() :] == rest and twin.groups() != found.groups():
                    return True
    return False


def shot_at(photo: Path) -> datetime | None:
    with (
        suppress(OSError, ValueError, KeyError, TypeError, OverflowError),
        Image.open(photo) as image,
    ):
        written = image.getexif().get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal]
        return _possible(datetime.strptime(written.strip("\0 "), "%Y:%m:%d %H:%M:%S"))
    return None


def _created_at(path: Path) -> list[datetime]:
    if not path.is_file():  # a pipe would block
        return []
    found = []
    with suppress(av.FFmpegError, OSError), open_file(path) as container:
        for tag in _VIDEO_TAGS:
            with suppress(KeyError, ValueError, OverflowError):
                moment = datetime.fromisoformat(container.metadata[tag])
                if local := _possible(moment):  # an offset is that of the place where it was filmed
                    found.append(moment if moment.utcoffset() else local)
    return found


def _noon(found: re.Match[str] | None) -> datetime | None:
    with suppress(ValueError):
        if found:
            return _possible(on_day(date(int(found[1]), int(found[2]), int(found[3]))))
    return None


def _possible(moment: datetime) -> datetime | None:
    if moment.year <= _UNSET_YEAR:
        return None
    local = moment.astimezone()
    return local if local < datetime.now().astimezone() + timedelta(days=1) else None
