"""Reading a session, a video or photos as a graded examination."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from hemiface.clinic.intake import dates, files, series
from hemiface.clinic.intake.series import PhotoSeries, PhotoTracker
from hemiface.clinic.logic.from_photos import asked, with_shots
from hemiface.clinic.logic.photos import Photo, flipped
from hemiface.clinic.logic.record import Examination, graded, mirror_image, on_day
from hemiface.clinic.storage.examination import as_recorded, as_replayed
from hemiface.clinic.storage.photos import photos_of
from hemiface.errors import HemifaceError
from hemiface.face.account.takes import Take
from hemiface.face.analysis.result import Settings
from hemiface.face.grading.classifier import MosaicModel, open_classifier
from hemiface.face.grading.mosaic import POSES, MosaicTile, tile
from hemiface.files import no_such_face, printable
from hemiface.live.capture.photo import is_photo
from hemiface.live.capture.video import Video
from hemiface.store.log import key_from
from hemiface.store.metadata import DATABASE, METADATA, VIDEO
from hemiface.store.places import is_session
from hemiface.store.session import Session
from hemiface.tracking.face import Picture
from hemiface.tracking.runtime import ComputeDevice
from hemiface.vocabulary import Movement

if TYPE_CHECKING:
    from hemiface.face.analysis.core import Core


@dataclass(frozen=True)
class ReadExamination:
    examination: Examination
    tiles: Mapping[Movement, MosaicTile] = field(
        default_factory=dict
    )  # only if pictures were wanted
    errors: tuple[str, ...] = ()  # files that could not be read; the rest were used
    photos: Sequence[Photo] = ()  # with their pictures, if those were wanted or kept


class ExaminationReader:
    """`progress` is given the share of the present input that is done, and may raise to cancel.

    Photos and videos take from `record` what `settings` do not say: the patient's side and scale.
    """

    def __init__(
        self,
        settings: Settings = Settings(),
        mirrored: bool = False,
        model: Path | None = None,
        device: ComputeDevice = "auto",
        progress: Callable[[float], None] = lambda share: None,
        record: Settings = Settings(),
    ) -> None:
        self._settings, self._mirrored, self._device = settings, mirrored, device
        self._model, self._chosen = open_classifier(model, device), model is not None
        self.progress = progress
        self._for_files = Settings(
            settings.affected or record.affected,
            settings.eye_distance_mm or record.eye_distance_mm,
            settings.face,
        )
        self.opened: set[Path] = set()  # the photos and videos that were read, or tried
        self.wants_pictures = isinstance(self._model, MosaicModel)  # as tiles, for a network
        self.wants_photos = False  # to show
        self.day: date | None = None  # the day on which the user says that the files were taken

    @cached_property
    def core(self) -> "Core":
        from hemiface.face.analysis.core import Core  # a session needs none, and it loads slowly

        return Core(self._for_files, self._device, self._mirrored)

    def read(self, path: Path) -> ReadExamination:
        if folder := session_at(path):
            return self._session(Session(folder))
        if path.is_dir():
            if found := files.photos_in(path):
                if 2 * len(course := files.course_in(found)) > len(found):
                    raise HemifaceError(
                        f"{printable(path)} is a course of {len(course)} visits, and no one "
                        "examination: give it to `hemiface report`, or give one of its photos."
                    )
                return self.photos(found)
            videos = [each for each in files.listed(path) if files.is_video(each)]
            if len(videos) == 1:
                return self._video(videos[0])
            raise HemifaceError(
                f"{printable(path)} holds no photos and is no session: give one examination's "
                "session, video or folder of photos."
            )
        if is_photo(path):
            return self.photos([path])
        return self._video(path)

    def grouped(self, paths: Sequence[Path]) -> list[Sequence[Path]]:
        """Photos that are named one by one are read together, so that they share a scale."""
        return [paths] if len(paths) > 1 and all(map(is_photo, paths)) else [[p] for p in paths]

    def read_group(
        self, group: Sequence[Path], courses: bool
    ) -> tuple[dict[Path, ReadExamination], list[str]]:
        """As `course`. With `courses`, a folder may hold the photos of several visits."""
        path = group[0]
        if len(group) > 1:
            dated = dates.photo_dates(group)
            return self.course([{each: dated[each]} for each in group], whole_folder=False)
        many = courses and path.is_dir() and not session_at(path)
        if many and (sittings := files.course_in(files.photos_in(path))):
            return self.course(sittings)
        return {path: self.read(path)}, []

    def photos(self, paths: Sequence[Path]) -> ReadExamination:
        """One sitting. If no name stands for a pose, the poses are told from the faces."""
        sitting = {path: dates.recorded_at(path, video=False) for path in paths}
        reads, errors = self.course([sitting], whole_folder=len(paths) > 1)
        if not reads:
            raise HemifaceError(" ".join(errors[:3]))
        return next(iter(reads.values()))

    def course(
        self, sittings: Sequence[files.DatedPhotos], whole_folder: bool = True
    ) -> tuple[dict[Path, ReadExamination], list[str]]:
        """One person's sittings on one scale, each under its first file, and the errors of those
        that are left out."""
        done, total = count(), sum(map(len, sittings))
        self.opened.update(*sittings)
        tracker = PhotoTracker(self.core, self._mirrored, self.wants_photos, self.wants_pictures)
        course = [
            tracker.series(each, lambda: self.progress(next(done) / total)) for each in sittings
        ]
        series.guess_lone_poses(course)
        scale_mm = self._for_files.eye_distance_mm
        scale_mm = scale_mm or (series.one_scale(course) if len(course) > 1 else None)
        reads, errors = {}, []
        for sitting, each in zip(sittings, course, strict=True):
            first = next(iter(sitting))
            if each.photos and (
                len(sitting) == 1 or any(s.pose or s.faces > 1 for s in each.shots)
            ):
                source = first.absolute().parent if whole_folder else first
                reads[first] = self._series(each, source, scale_mm)
            else:
                errors += [_untold(each)] if each.photos else each.errors
        return reads, errors

    def _series(self, found: PhotoSeries, source: Path, scale_mm: float | None) -> ReadExamination:
        shots = found.shots
        first = next((n for n, shot in enumerate(shots) if shot.pose == "rest"), 0)
        own = shots[first].taken_at or next(filter(None, (s.taken_at for s in shots)), None)
        dating = dates.dating(found.paths[first], False, own)
        examination = with_shots(self._examination((), source, dating), shots, scale_mm)
        examination = replace(
            examination,
            key=key_from(min(shot.digest for shot in shots)),
            notes=(*[series.DISAGREE] * found.misnamed, *examination.notes),
        )
        return self._graded(examination, found.tiles, found.errors, found.photos)

    def _video(self, path: Path) -> ReadExamination:
        errors, core, found = [], self.core, False
        self.opened.add(path)
        core.reset()
        with closing(Video.from_file(path, self._mirrored)) as video:
            try:
                for picture, t_s in video:
                    self.progress(min(1.0, t_s / (video.duration_s or np.inf)))
                    found |= core.process(picture, t_s)[0] is not None
            except HemifaceError as error:  # What was read before the damage still counts.
                errors.append(str(error))
        if core.settings.face and not (found or errors):
            raise no_such_face(printable(path.name), core.settings.face)
        core.finish()
        unprompted = core.analyzer.last_unprompted
        wanted = self.wants_pictures or self.wants_photos
        pictures = peak_pictures(path, unprompted.takes, self._mirrored) if wanted else {}
        examination = self._examination(unprompted.takes, path, dates.dating(path, video=True))
        examination = replace(
            examination,
            prompted=False,
            observed=unprompted.observed,
            doubts=unprompted.doubts,
            notes=(*examination.notes, *video.notes),
            key=key_from(path.name, path.stat().st_size),
        )
        tracker = PhotoTracker(core, self._mirrored, pictures=True)
        photos = tracker.frames(pictures) if self.wants_photos else []
        return self._graded(examination, self._tiles(pictures), errors, photos)

    def _session(self, session: Session) -> ReadExamination:
        metadata = session.metadata
        examination, as_stored = as_recorded(session) or as_replayed(session), not self._chosen
        photos = photos_of(session.folder)
        if self._settings.eye_distance_mm not in (None, metadata.settings.eye_distance_mm):
            note = "The session keeps the scale that it was recorded with."
            examination = replace(examination, notes=(*examination.notes, note))
        tiles = {}
        if self.wants_pictures:
            if not metadata.video:
                raise HemifaceError(
                    f"{printable(session.folder)} was recorded without pictures, which the mosaic "
                    "network needs: use the model on measures, or examine with --record."
                )
            peaks = {movement: take.peak_s for movement, take in examination.done.items()}
            tiles = self._tiles({m: session.picture_at(t_s) for m, t_s in peaks.items()})
        if self._mirrored and not metadata.mirrored:  # found out only after it was recorded
            examination, as_stored = mirror_image(examination), False
            photos = [replace(photo, shot=flipped(photo.shot)) for photo in photos]
            tiles = {movement: each[:, ::-1] for movement, each in tiles.items()}
        if self._settings.affected not in (None, examination.given_side):
            examination, as_stored = replace(examination, given_side=self._settings.affected), False
        if (choice := self._settings.face) and (doubts := examination.doubts).faces > 1:
            if choice != doubts.number:
                raise HemifaceError(
                    f"{printable(session.folder)} holds only face {doubts.number}'s measures: "
                    f"give its video or photos with --face {choice}."
                )
            examination = replace(examination, doubts=replace(doubts, faces=1, number=1))
            as_stored = False
        if as_stored:
            return ReadExamination(examination, tiles, (), photos)
        return self._graded(examination, tiles, [], photos)

    def _tiles(self, pictures: Mapping[Movement, Picture | None]) -> dict[Movement, MosaicTile]:
        tracker = PhotoTracker(self.core, self._mirrored) if pictures else None
        return {
            movement: tile(picture, face)
            for movement, picture in pictures.items()
            if tracker and picture is not None and (face := tracker.patient(picture))
        }

    def _examination(
        self, takes: tuple[Take, ...], source: Path, dating: dates.Dating
    ) -> Examination:
        dating = dates.Dating(on_day(self.day)) if self.day else dating
        copied_at = datetime.fromtimestamp(int(source.stat().st_mtime)).astimezone()
        return Examination(
            taken_at=dating.taken_at or copied_at,
            undated=dating.taken_at is None,
            asked=asked(takes),
            takes=takes,
            source=printable(source.name),
            given_side=self._for_files.affected,
            notes=dating.notes,
        )

    def _graded(
        self,
        examination: Examination,
        tiles: Mapping[Movement, MosaicTile],
        errors: list[str],
        photos: Sequence[Photo],
    ) -> ReadExamination:
        examination = replace(examination, notes=(*examination.notes, *errors))
        return ReadExamination(
            graded(examination, self._model, tiles), tiles, tuple(errors), photos
        )


def peak_pictures(video: Path, takes: Sequence[Take], mirrored: bool) -> dict[Movement, Picture]:
    pictures: dict[Movement, Picture] = {}
    with suppress(HemifaceError), closing(Video.from_file(video, mirrored)) as frames:
        for picture, t_s in frames:
            pictures |= {t.movement: picture for t in takes if abs(t.peak_s - t_s) < 1e-3}
    return pictures


def session_at(path: Path) -> Path | None:
    """The session that a folder, or one of its own files, stands for."""
    folder = path.parent if path.name in (METADATA, DATABASE, VIDEO) else path
    return folder if is_session(folder) else None


def _untold(found: PhotoSeries) -> str:
    how = "disagree with" if found.misnamed else "cannot be told from"
    return (
        f"The poses in {printable(found.paths[0].absolute().parent)} {how} the photos' names, and "
        f"cannot be told from the faces: name the photos {', '.join(POSES)}, or number them 1 "
        "to 9 so."
    )
