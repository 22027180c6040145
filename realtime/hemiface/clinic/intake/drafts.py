"""Photos and videos as they come off a phone: sorted into drafts of visits, and inspected."""

import dataclasses
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import chain, count, islice
from pathlib import Path

from msgspec.structs import replace

from hemiface.clinic.intake import dates, files, series
from hemiface.clinic.intake.reader import ExaminationReader
from hemiface.clinic.intake.series import PhotoSeries, PhotoTracker
from hemiface.clinic.logic.photos import flipped
from hemiface.clinic.logic.record import as_known, on_day
from hemiface.clinic.storage.visits import check_day
from hemiface.errors import HemifaceError
from hemiface.face.analysis import panels
from hemiface.face.analysis.result import Settings
from hemiface.files import printable
from hemiface.live.capture.folders import counts_as_photo, expand, media_in, passed_over
from hemiface.live.capture.video import Video
from hemiface.store.session import Progress

MOST_VISITS = 500  # a selfie a day for over a year
_MOMENT_S = 5.0
_FACE_WITHIN_S, _LOOK_EVERY_S = 5.0, 0.5
_COMPANY_WITHIN_S, _COUNT_EVERY_S = 30.0, 5.0  # a patient may join a call late
_log = logging.getLogger(__name__)  # to standard error


@dataclass
class VisitDraft:
    """A visit before it is added, while it can still be corrected."""

    files: files.DatedPhotos  # one video, or a sitting's photos
    video: bool
    dating: dates.Dating  # a file's own date is that of its copying, and is never used
    mirrored: bool = False
    seen: PhotoSeries = field(default_factory=PhotoSeries)  # of a video, one frame to show the face
    face: int | None = None  # which of several is the patient's, from 1 at the file's left
    passed_over: str = ""  # names the files that were given with it, and are in no visit

    @property
    def asks_face(self) -> bool:
        return bool(self.seen.candidates) and not self.face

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
        first = self.paths[0]
        return printable((first if len(self.files) == 1 else first.absolute().parent).name)

    def set_day(self, day: date) -> None:
        check_day(day)
        if not (self.taken_at and self.taken_at.date() == day):
            self.dating = dates.Dating(on_day(day))

    def set_mirrored(self, mirrored: bool) -> None:
        if mirrored != self.mirrored:
            self.seen.photos = [replace(each, shot=flipped(each.shot)) for each in self.seen.photos]
        self.mirrored = mirrored


def sort_visits(given: Sequence[Path]) -> list[VisitDraft]:
    """By folder, and within one by when the photos were taken. The earliest comes first."""
    found = (media_in(path) if path.is_dir() else expand([path]) for path in given)
    paths = list(dict.fromkeys(islice(chain.from_iterable(found), 2 * files.MOST_FILES)))
    if len(paths) > files.MOST_FILES:
        raise HemifaceError(f"These are over {files.MOST_FILES} files: give only this patient's.")
    folders: dict[Path, list[Path]] = defaultdict(list)
    stems, others = set(), []
    for path in paths:
        if counts_as_photo(path):
            folders[path.parent].append(path)
            stems.add(path.with_suffix(""))
        elif files.is_video(path):
            others.append(path)
    sittings = (each for photos in folders.values() for each in files.sittings(photos))
    drafts = [
        VisitDraft(
            each,
            False,
            dates.dating(next(iter(each)), False, min(filter(None, each.values()), default=None)),
        )
        for each in sittings
    ]
    drafts += [
        VisitDraft(
            {path: dates.recorded_at(path, video=True)}, True, dates.dating(path, video=True)
        )
        for path in others
        if path.with_suffix("") not in stems or not _is_moment(path)
    ]
    if not drafts:
        raise HemifaceError("There is no photo or video among these: choose those of a visit.")
    if len(drafts) > MOST_VISITS:
        raise HemifaceError(f"These are over {MOST_VISITS} visits: give fewer at a time.")
    _doubt_shared_days(drafts)
    now = datetime.now().astimezone()
    drafts.sort(key=lambda draft: draft.taken_at or now)
    used = {path for draft in drafts for path in draft.files}
    left = dict.fromkeys([*(p for p in paths if p not in used), *files.unread(given, used)])
    if sentence := passed_over(list(left)):
        drafts[0].passed_over = sentence
        _log.warning(sentence)
    return drafts


def inspect_drafts(
    drafts: Sequence[VisitDraft], progress: Progress = lambda share: None
) -> list[VisitDraft]:
    """Finds the faces and the poses. Undated photos that all show one pose are a visit each."""
    tracker = PhotoTracker(ExaminationReader().core, pictures=True)
    done, total = count(), sum(len(draft.files) for draft in drafts)
    for draft in drafts:
        _inspect(draft, tracker, lambda: progress(next(done) / total))
    series.guess_lone_poses([draft.seen for draft in drafts if not draft.video])
    looked = [each for draft in drafts for each in _parted(draft)]
    series.guess_lone_poses([draft.seen for draft in looked if not draft.video])
    return looked


def choose_face(
    draft: VisitDraft, number: int, progress: Progress = lambda share: None
) -> VisitDraft:
    """Inspects the draft again, using only that face. The other faces can still be chosen."""
    candidates, mirrored, done = draft.seen.candidates, draft.mirrored, count()
    chosen = dataclasses.replace(draft, face=number, mirrored=False, seen=PhotoSeries())
    if draft.video:
        chosen.seen = PhotoSeries(draft.paths, [candidates[number - 1]])
    else:
        tracker = PhotoTracker(ExaminationReader().core, pictures=True)
        _inspect(chosen, tracker, lambda: progress(next(done) / len(draft.files)))
        series.guess_lone_poses([chosen.seen])
    chosen.seen.candidates = candidates
    chosen.set_mirrored(mirrored)
    return chosen


def _is_moment(path: Path) -> bool:
    """Whether a video is only a moment long, such as the clip that a phone keeps beside a "live"
    photo."""
    with suppress(HemifaceError), closing(Video.from_file(path)) as video:
        return 0 < (video.duration_s or 0) < _MOMENT_S
    return False


def _doubt_shared_days(drafts: list[VisitDraft]) -> None:
    """If two visits of one kind are named with the same date, that date cannot order them and may
    be a date of birth."""
    keys = [(dates.named_day(draft.paths[0]), draft.video) for draft in drafts]
    counts = Counter(keys)
    for draft, key in zip(drafts, keys, strict=True):
        if key[0] and counts[key] > 1 and not any(draft.files.values()):
            draft.dating = dates.Dating(None, perhaps=key[0].date())


def _inspect(draft: VisitDraft, tracker: PhotoTracker, step: Callable[[], None]) -> None:
    tracker.core.settings = Settings(face=draft.face)
    try:
        if draft.video:
            step()
            draft.seen = _first_face(draft.paths[0], tracker)
        else:
            draft.seen = tracker.series(draft.files, step)
    except HemifaceError as error:
        draft.seen.errors.append(str(error))


def _first_face(path: Path, tracker: PhotoTracker) -> PhotoSeries:
    """The first face, or the first picture in which several could be the patient's."""
    seen, name, found = PhotoSeries(), printable(path.name), False
    with closing(Video.from_file(path)) as video:
        next_s = 0.0
        for picture, t_s in video:
            if t_s < next_s:
                continue
            faces = tracker.everyone(picture)
            face = panels.patient_among(faces, tracker.core.settings.face)
            if not found or len(faces) > 1:
                seen = PhotoSeries([path], [series.cut_out(picture, face, name)])
            if face and face.faces > 1:
                seen.candidates = [series.cut_out(picture, each, name) for each in faces]
            found |= face is not None
            next_s = t_s + (_COUNT_EVERY_S if found else _LOOK_EVERY_S)
            if seen.candidates or next_s > (_COMPANY_WITHIN_S if found else _FACE_WITHIN_S):
                break
    return seen


def _parted(draft: VisitDraft) -> list[VisitDraft]:
    seen = draft.seen
    used = [shot for shot in seen.shots if shot.pose]
    if (
        draft.taken_at
        or seen.candidates
        or len(seen.photos) < 2
        or len(used) != 1
        or not used[0].guessed
    ):
        return [draft]
    parts = [
        VisitDraft(
            {path: None}, False, draft.dating, seen=PhotoSeries([path], [photo]), face=draft.face
        )
        for path, photo in zip(seen.paths, seen.photos, strict=True)
    ]
    parts[0].passed_over = draft.passed_over
    return parts
