"""Turning paths into drafts of visits, for every command and for the mouse.

A *source* is a session, a video, a photo or a folder of photos. `sources_in` finds them, and
`drafts_of` makes one draft of each, or several of a folder that holds several sittings.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from hemiface.clinic.intake import dates
from hemiface.clinic.intake.series import DatedPhotos, PhotoSeries
from hemiface.clinic.logic.names import poses_spelt
from hemiface.clinic.logic.photos import flipped
from hemiface.clinic.logic.record import as_known, on_day
from hemiface.clinic.storage.examination import VISIT_KINDS
from hemiface.clinic.storage.visits import check_day
from hemiface.errors import HemifaceError, printable, unreadable
from hemiface.live.capture.folders import (
    MEDIA_SUFFIXES,
    PHOTO_SUFFIXES,
    counts_as_photo,
    expand,
    files_in,
    is_litter,
    media_in,
    passed_over,
)
from hemiface.live.capture.photo import is_photo
from hemiface.live.capture.video import Video
from hemiface.store.metadata import DATABASE, METADATA, VIDEO, read_metadata
from hemiface.store.places import is_session

MOST_FILES = 2000  # years of one patient's photos; not a whole camera roll
MOST_VISITS = 500  # a selfie a day for over a year
_PAUSE = timedelta(hours=1)  # a longer one between two photos starts another sitting
_MOMENT_S = 5.0  # the film that a phone keeps beside a "live" photo is shorter

Warn = Callable[[str], None]  # given a sentence about something that is left out


@dataclass(eq=False)
class VisitDraft:
    """A visit that has been found. It can be corrected until it is read or added."""

    source: Path
    kind: Literal["session", "video", "photos"]
    files: DatedPhotos = field(default_factory=dict)  # one video, or a sitting's photos
    dating: dates.Dating = field(default_factory=lambda: dates.Dating(None))
    among_others: bool = False  # its source holds other sittings too
    mirrored: bool = False
    seen: PhotoSeries = field(default_factory=PhotoSeries)  # of a video, one frame to show the face
    face: int | None = None  # which of several is the patient's, from 1 at the file's left

    @property
    def video(self) -> bool:
        return self.kind == "video"

    @property
    def asks_face(self) -> bool:
        return bool(self.seen.candidates) and not self.face

    @property
    def path(self) -> Path:
        """What stands for it: its source or, if that holds others too, its first photo."""
        return self.paths[0] if self.among_others else self.source

    @property
    def paths(self) -> list[Path]:
        return list(self.files)

    @property
    def taken_at(self) -> datetime | None:
        return self.dating.taken_at

    @property
    def when(self) -> date | None:
        return self.taken_at and as_known(self.taken_at)

    @property
    def name(self) -> str:
        return printable((self.paths[0] if len(self.files) == 1 else self.source.absolute()).name)

    def set_day(self, day: date) -> None:
        check_day(day)
        if not (self.taken_at and self.taken_at.date() == day):
            self.dating = dates.Dating(on_day(day))

    def set_mirrored(self, mirrored: bool) -> None:
        if mirrored != self.mirrored:
            self.seen.photos = [replace(each, shot=flipped(each.shot)) for each in self.seen.photos]
        self.mirrored = mirrored


def session_at(path: Path) -> Path | None:
    """The session that a folder, or one of its own files, stands for."""
    folder = path.parent if path.name in (METADATA, DATABASE, VIDEO) else path
    return folder if is_session(folder) else None


def is_source(path: Path) -> bool:
    return not path.is_dir() or bool(session_at(path) or _held(path)[0])


def sources_in(path: Path, warn: Warn | None = None, beside_photos: bool = False) -> Iterator[Path]:
    """At any depth, in order of name. A folder of photos is one source, and what else it holds is
    taken only with `beside_photos`. With no `warn`, a folder that cannot be listed is an error."""
    if session_at(path) or not path.is_dir():
        yield path
        return
    try:
        photos, videos, folders = _held(path)
    except HemifaceError as error:
        if warn is None:
            raise
        warn(str(error))
        return
    if photos:
        yield path
    for each in sorted([*videos, *folders]) if beside_photos or not photos else ():
        if is_session(each):
            yield from [each] if may_be_visit(each) else []
        elif not (each.is_dir() and each.is_symlink()):
            yield from sources_in(each, warn, beside_photos)
        elif warn:
            warn(f"{printable(each)} is a link, and was not followed: give it as a folder too.")
        elif is_source(each):
            yield each


def drafts_of(sources: Sequence[Path], courses: bool = False) -> list[VisitDraft]:
    """With `courses`, a folder of photos from several days is a visit for each sitting."""
    # Photos that are named one by one are dated together, since their names may differ by a date.
    lone = dates.photo_dates([path for path in sources if is_photo(path)])
    drafts = []
    for source in dict.fromkeys(sources):
        if session := session_at(source):
            drafts.append(VisitDraft(session, "session"))
        elif source in lone:
            drafts.append(_of_photos(source, {source: lone[source]}))
        elif source.is_dir():
            drafts += _of_folder(source, courses)
        else:
            drafts.append(of_video(source))
    return drafts


def sort_visits(given: Sequence[Path]) -> list[VisitDraft]:
    """Files as they come off a phone, by folder and then by sitting. The earliest comes first."""
    paths = list(dict.fromkeys(islice(_media(given), 2 * MOST_FILES)))
    if len(paths) > MOST_FILES:
        raise HemifaceError(f"These are over {MOST_FILES} files: give only this patient's.")
    photos, videos = _photos_and_videos(paths)
    folders: dict[Path, list[Path]] = defaultdict(list)
    for photo in photos:
        folders[photo.parent].append(photo)
    drafts = [_of_photos(f, each) for f, held in folders.items() for each in _sittings(held)]
    drafts += map(of_video, videos)
    if not drafts:
        raise HemifaceError("There is no photo or video among these: choose those of a visit.")
    if len(drafts) > MOST_VISITS:
        raise HemifaceError(f"These are over {MOST_VISITS} visits: give fewer at a time.")
    doubt_shared_days(drafts)
    now = datetime.now().astimezone()
    return sorted(drafts, key=lambda draft: draft.taken_at or now)


def of_video(path: Path) -> VisitDraft:
    files = {path: dates.recorded_at(path, video=True)}
    return VisitDraft(path, "video", files, dates.dating(path, video=True))


def doubt_shared_days(drafts: Sequence[VisitDraft]) -> None:
    """Before one patient's visits are put in order. If two of one kind are named with the same
    date, that date cannot order them and may be a date of birth."""
    named = {d: (dates.named_day(d.paths[0]), d.kind) for d in drafts if d.files}
    counts = Counter(named.values())
    for draft, (day, kind) in named.items():
        if day and counts[day, kind] > 1 and not any(draft.files.values()):
            draft.dating = dates.Dating(None, perhaps=day.date())


def left_over(
    given: Iterable[Path], drafts: Iterable[VisitDraft], others: Collection[Path] = ()
) -> str:
    """A sentence that names the files that are in no visit, nor among `others`. A session or a
    patient's record holds files of our own, which are nobody's photos."""

    def ours(folder: Path) -> bool:
        return is_session(folder) or os.path.isfile(folder / "patient.json")  # noqa: PTH113 (never raises)

    used, left = {*others, *(path for draft in drafts for path in draft.files)}, list[Path]()
    for path in given:
        if not session_at(path) and not ours(path):
            left += files_in(path, ours) if path.is_dir() else expand([path])
    return passed_over([p for p in dict.fromkeys(left) if p not in used and not ours(p)])


def _media(given: Sequence[Path]) -> Iterator[Path]:
    for path in given:
        yield from media_in(path) if path.is_dir() else expand([path])


def _held(folder: Path) -> tuple[list[Path], list[Path], list[Path]]:
    """Its photos, videos and folders. A broken photo is listed too, so that it can be named."""
    try:
        held = sorted(path for path in folder.iterdir() if not is_litter(path))
    except OSError as error:
        raise unreadable(folder, error) from None
    return *_photos_and_videos(held), [path for path in held if path.is_dir()]


def _photos_and_videos(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    photos = [path for path in paths if not path.is_dir() and counts_as_photo(path)]
    stems, suffixes = {path.with_suffix("") for path in photos}, MEDIA_SUFFIXES - PHOTO_SUFFIXES
    videos = (path for path in paths if path.suffix.lower() in suffixes and not path.is_dir())
    return photos, [v for v in videos if v.with_suffix("") not in stems or not _is_moment(v)]


def _is_moment(path: Path) -> bool:
    with suppress(HemifaceError), closing(Video.from_file(path)) as video:
        return (video.duration_s or _MOMENT_S) < _MOMENT_S
    return True  # It cannot be read, and the photo beside it can.


def may_be_visit(session: Path) -> bool:
    with suppress(HemifaceError):
        return read_metadata(session).kind in VISIT_KINDS
    return True  # It is damaged, which reading it will report.


def _of_folder(folder: Path, courses: bool) -> list[VisitDraft]:
    photos, videos, _ = _held(folder)
    if not photos and len(videos) == 1:
        return [of_video(videos[0])]
    if not photos:
        raise HemifaceError(
            f"{printable(folder)} holds no photos and is no session: give one examination's "
            "session, video or folder of photos."
        )
    sittings = _sittings(photos)
    days = {at.date() for each in sittings for at in each.values() if at}
    # Photos that are each named for another pose are one examination, whatever their dates.
    spelt = [pose for pose in poses_spelt([path.stem for path in photos]) if pose]
    course = len(sittings) > 1 and len(days) > 1 and not len(spelt) == len(set(spelt)) > 1
    if course and courses:
        return [_of_photos(folder, each, among_others=True) for each in sittings]
    if course and 2 * len(sittings) > len(photos):
        raise HemifaceError(
            f"{printable(folder)} is a course of {len(sittings)} visits, and no one "
            "examination: give it to `hemiface report`, or give one of its photos."
        )
    whole = dict(sorted(photo for each in sittings for photo in each.items()))
    return [_of_photos(folder, whole)]


def _of_photos(source: Path, files: DatedPhotos, among_others: bool = False) -> VisitDraft:
    first = min(filter(None, files.values()), default=None)
    dating = dates.dating(next(iter(files)), False, first)
    return VisitDraft(source, "photos", files, dating, among_others)


def _sittings(photos: Sequence[Path]) -> list[DatedPhotos]:
    """Splits one folder's photos by when they were taken. The undated come last."""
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
