"""Reading drafts of visits as graded examinations."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from hemiface.clinic.intake import series
from hemiface.clinic.intake.files import VisitDraft, drafts_of
from hemiface.clinic.intake.series import PhotoTracker
from hemiface.clinic.logic.from_photos import asked, with_shots
from hemiface.clinic.logic.photos import Photo, flipped
from hemiface.clinic.logic.record import Examination, graded, mirror_image
from hemiface.clinic.storage.examination import Visit, as_recorded, as_replayed
from hemiface.clinic.storage.photos import photos_of
from hemiface.errors import HemifaceError, no_such_face, printable
from hemiface.face.account.takes import Take
from hemiface.face.analysis.result import Settings
from hemiface.face.grading.classifier import MosaicModel, open_classifier
from hemiface.face.grading.mosaic import POSES, MosaicTile, tile
from hemiface.live.capture.video import Video
from hemiface.live.every_frame import analysed
from hemiface.live.processes.child import usable_cores
from hemiface.store.log import key_from
from hemiface.store.session import Progress, Session
from hemiface.tracking.face import Picture
from hemiface.tracking.runtime import ComputeDevice
from hemiface.vocabulary import Movement

if TYPE_CHECKING:
    from hemiface.face.analysis.core import Core


@dataclass(frozen=True)
class ReadExamination:
    """An examination, with what a report shows beside it."""

    examination: Examination
    photos: Sequence[Photo] = ()  # with their pictures, if those were wanted or kept
    folder: Path | None = None  # its session, if it is stored
    tiles: Mapping[Movement, MosaicTile] = field(default_factory=dict)  # only if they were wanted

    @classmethod
    def of(cls, visit: Visit) -> "ReadExamination":
        return cls(visit.examination, photos_of(visit.folder), visit.folder)


class ExaminationReader:
    """Reads sessions, videos and photos, and loads the tracker only if one needs it.

    Photos and videos take from `record` what `settings` do not say: the patient's side and scale.
    `progress` is given the share that is done, and may raise to cancel. `errors` gathers what
    could not be read, where the rest was used.
    """

    def __init__(
        self,
        settings: Settings = Settings(),
        mirrored: bool = False,
        model: Path | None = None,
        device: ComputeDevice = "auto",
    ) -> None:
        self._settings, self._mirrored, self._device = settings, mirrored, device
        self._model, self._chosen = open_classifier(model, device), model is not None
        self.record = Settings()
        self.progress: Progress = lambda share: None
        self.errors: list[str] = []
        self.wants_pictures = isinstance(self._model, MosaicModel)  # as tiles, for a network
        self.wants_photos = False  # to show

    @cached_property
    def core(self) -> "Core":
        from hemiface.face.analysis.core import Core  # a session needs none, and it loads slowly

        return Core(self.for_files, self._device, self._mirrored)

    @property
    def for_files(self) -> Settings:
        given, record = self._settings, self.record
        scale_mm = given.eye_distance_mm or record.eye_distance_mm
        return Settings(given.affected or record.affected, scale_mm, given.face)

    def read(self, source: Path) -> ReadExamination:
        (found,) = self.read_all(drafts_of([source])).values()
        return found

    def read_all(
        self, drafts: Sequence[VisitDraft], one_person: bool = True, go_on: bool = False
    ) -> dict[VisitDraft, ReadExamination]:
        """One person's photos are all on one scale, as are those of one source.

        A draft that cannot be read is an error. With `go_on`, or among a folder's other sittings,
        it is only left out, unless all are.
        """
        found: dict[VisitDraft, ReadExamination] = {}
        failed: list[VisitDraft] = []

        def attempt(draft: VisitDraft, work: Callable[[], object]) -> None:
            try:
                work()
            except HemifaceError as error:
                failed.append(draft)
                if len(failed) == len(drafts) or not (go_on or draft.among_others):
                    raise
                self.errors.append(str(error))

        def look(draft: VisitDraft, done: int) -> None:
            def progress(share: float) -> None:
                self.progress((done + share) / len(drafts))

            if draft.kind == "session":
                found[draft] = self._session(Session(draft.source))
            elif draft.video:
                found[draft] = self._video(draft, progress)
            else:
                self.track_photos(draft, progress)

        people: dict[Path | None, list[VisitDraft]] = {}
        for done, draft in enumerate(drafts):
            attempt(draft, partial(look, draft, done))
            if draft.kind == "photos" and draft not in failed:
                people.setdefault(None if one_person else draft.source, []).append(draft)
        for theirs in people.values():
            series.guess_lone_poses(sittings := [draft.seen for draft in theirs])
            scale_mm = self.for_files.eye_distance_mm
            scale_mm = scale_mm or (series.one_scale(sittings) if len(theirs) > 1 else None)
            for draft in theirs:
                attempt(draft, lambda: found.update({draft: self._photos(draft, scale_mm)}))  # noqa: B023
        return {draft: found[draft] for draft in drafts if draft in found}

    def tracker(self, draft: VisitDraft) -> PhotoTracker:
        self.core.settings = replace(self.for_files, face=draft.face or self._settings.face)
        return PhotoTracker(self.core, self._mirrored, self.wants_photos, self.wants_pictures)

    def track_photos(self, draft: VisitDraft, progress: Progress) -> None:
        """Fills in what the draft has `seen`."""
        shares = (number / len(draft.files) for number in range(len(draft.files)))
        draft.seen = self.tracker(draft).series(draft.files, lambda: progress(next(shares)))

    def of_photos(self, draft: VisitDraft, scale_mm: float | None) -> Examination:
        """From what the draft has `seen`."""
        seen, shots = draft.seen, draft.seen.shots
        if not shots:
            raise HemifaceError(" ".join(seen.errors[:3]))
        if len(draft.files) > 1 and not any(shot.pose or shot.faces > 1 for shot in shots):
            how = "disagree with" if seen.misnamed else "cannot be told from"
            raise HemifaceError(
                f"The poses in {printable(draft.source.absolute())} {how} the photos' names, and "
                f"cannot be told from the faces: name the photos {', '.join(POSES)}, or number "
                "them 1 to 9 so."
            )
        examination = with_shots(self._examination(draft), shots, scale_mm)
        notes = (*([series.DISAGREE] if seen.misnamed else []), *examination.notes, *seen.errors)
        key = key_from(min(shot.digest for shot in shots))
        return graded(replace(examination, key=key, notes=notes), self._model, seen.tiles)

    def _photos(self, draft: VisitDraft, scale_mm: float | None) -> ReadExamination:
        examination = self.of_photos(draft, scale_mm)
        self.errors += draft.seen.errors
        return ReadExamination(examination, draft.seen.photos, tiles=draft.seen.tiles)

    def _video(self, draft: VisitDraft, progress: Progress) -> ReadExamination:
        path, tracker, errors, found = draft.source, self.tracker(draft), [], False
        core = tracker.core
        core.reset()
        with (
            closing(Video.from_file(path, self._mirrored)) as video,
            closing(analysed(core, video.views(), usable_cores())) as results,
        ):
            try:
                for _, t_s, face, _ in results:
                    progress(min(1.0, t_s / (video.duration_s or np.inf)))
                    found |= face is not None
            except HemifaceError as error:  # What was read before the damage still counts.
                errors.append(str(error))
        if core.settings.face and not (found or errors):
            raise no_such_face(printable(path.name), core.settings.face)
        core.finish()
        self.errors += errors
        unprompted = core.analyzer.last_unprompted
        wanted = self.wants_pictures or self.wants_photos
        pictures = peak_pictures(path, unprompted.takes, self._mirrored) if wanted else {}
        examination = replace(
            self._examination(draft),
            takes=unprompted.takes,
            asked=asked(unprompted.takes),
            prompted=False,
            observed=unprompted.observed,
            doubts=unprompted.doubts,
            notes=(*draft.dating.notes, *video.notes, *errors),
            key=key_from(path.name, path.stat().st_size),
        )
        photos, tiles = tracker.frames(pictures) if self.wants_photos else [], self._tiles(pictures)
        return ReadExamination(graded(examination, self._model, tiles), photos, tiles=tiles)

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
        if not as_stored:
            examination = graded(examination, self._model, tiles)
        return ReadExamination(examination, photos, session.folder, tiles)

    def _tiles(self, pictures: Mapping[Movement, Picture | None]) -> dict[Movement, MosaicTile]:
        tracker = PhotoTracker(self.core, self._mirrored) if pictures else None
        return {
            movement: tile(picture, face)
            for movement, picture in pictures.items()
            if tracker and picture is not None and (face := tracker.patient(picture))
        }

    def _examination(self, draft: VisitDraft) -> Examination:
        """With no poses yet. A file's own date is that of its copying, and is never shown."""
        copied_at = datetime.fromtimestamp(int(draft.source.stat().st_mtime)).astimezone()
        return Examination(
            taken_at=draft.taken_at or copied_at,
            undated=draft.taken_at is None,
            asked=(),
            takes=(),
            source=printable(draft.source.absolute().name) if draft.among_others else draft.name,
            given_side=self.for_files.affected,
            notes=draft.dating.notes,
        )


def peak_pictures(video: Path, takes: Sequence[Take], mirrored: bool) -> dict[Movement, Picture]:
    pictures: dict[Movement, Picture] = {}
    with suppress(HemifaceError), closing(Video.from_file(video, mirrored)) as frames:
        for picture, t_s in frames:
            pictures |= {t.movement: picture for t in takes if abs(t.peak_s - t_s) < 1e-3}
    return pictures
