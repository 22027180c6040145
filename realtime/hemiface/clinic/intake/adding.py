"""Adding visits to a patient's record: a look at each draft first, and then keeping it."""

import dataclasses
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from hemiface.clinic.intake import series
from hemiface.clinic.intake.files import VisitDraft
from hemiface.clinic.intake.reader import ExaminationReader, peak_pictures
from hemiface.clinic.intake.series import PhotoSeries, PhotoTracker
from hemiface.clinic.logic.from_photos import doubts
from hemiface.clinic.logic.photos import Shot
from hemiface.clinic.results.faults import reason
from hemiface.clinic.storage.examination import as_replayed
from hemiface.clinic.storage.photos import shots_of
from hemiface.clinic.storage.visits import keep_examination, keep_visit
from hemiface.errors import HemifaceError, printable
from hemiface.face.account.doubts import PictureDoubts
from hemiface.face.analysis import panels
from hemiface.face.analysis.result import Settings
from hemiface.live.capture.video import Video
from hemiface.store import holdings
from hemiface.store.importing import import_video
from hemiface.store.patients import Patient, sessions_of
from hemiface.store.places import new_session_folder
from hemiface.store.scales import keep_scale, kept_scale_mm
from hemiface.store.session import Progress, Session

_LEAST_POSES = 3  # a video with fewer is a recording to review, and no examination
_FACE_WITHIN_S, _LOOK_EVERY_S = 5.0, 0.5
_COMPANY_WITHIN_S, _COUNT_EVERY_S = 30.0, 5.0  # a patient may join a call late


class AddedVisits(NamedTuple):
    sessions: list[Path]
    drafts: list[VisitDraft]  # one for each of those
    problems: list[str]


class KeptFiles:
    """What a patient's record already holds. Photos are known by their content; videos, and photos
    that were kept without points, by their time and name."""

    def __init__(self, code: str) -> None:
        self._folders: dict[object, Path] = {}
        for folder in sessions_of(Patient(code)):
            with suppress(HemifaceError):
                session = Session(folder)
                about, digests = session.metadata, {s.digest for s in shots_of(session)} - {""}
                self._folders |= dict.fromkeys(
                    digests or [(about.started_at, about.source)], folder
                )

    def find(self, taken_at: datetime | None, name: str, shots: Iterable[Shot]) -> Path | None:
        digests = [shot.digest for shot in shots if shot.pose and shot.digest]
        known = digests and all(digest in self._folders for digest in digests)
        return self._folders.get(digests[0] if known else (taken_at, name))


def inspect_drafts(
    drafts: Sequence[VisitDraft], progress: Progress = lambda share: None
) -> list[VisitDraft]:
    """Finds the faces and the poses. Undated photos that all show one pose are a visit each."""
    reader = _showing_reader()
    for done, draft in enumerate(drafts):
        _inspect(draft, reader, partial(_part, progress, done, len(drafts)))
    series.guess_lone_poses([draft.seen for draft in drafts if not draft.video])
    looked = [each for draft in drafts for each in _parted(draft)]
    series.guess_lone_poses([draft.seen for draft in looked if not draft.video])
    return looked


def choose_face(
    draft: VisitDraft, number: int, progress: Progress = lambda share: None
) -> VisitDraft:
    """Inspects the draft again, using only that face. The other faces can still be chosen."""
    candidates = draft.seen.candidates
    chosen = dataclasses.replace(draft, face=number, mirrored=False, seen=PhotoSeries())
    if draft.video:
        chosen.seen = PhotoSeries(draft.paths, [candidates[number - 1]])
    else:
        _inspect(chosen, _showing_reader(), progress)
        series.guess_lone_poses([chosen.seen])
    chosen.seen.candidates = candidates
    chosen.set_mirrored(draft.mirrored)
    return chosen


def add_visits(
    drafts: Sequence[VisitDraft],
    patient: Patient,
    video: bool,
    progress: Progress = lambda share: None,
) -> AddedVisits:
    """Each draft must have been inspected, and have its date. `video` keeps a copy of each."""
    kept, known = AddedVisits([], [], []), KeptFiles(patient.code)
    reader, stills = _showing_reader(), [draft.seen for draft in drafts if not draft.video]
    reader.record = Settings(patient.affected)
    scale_mm = kept_scale_mm(patient.code) or series.one_scale(stills)
    for done, draft in enumerate(drafts):
        (on_progress := partial(_part, progress, done, len(drafts)))(0.0)
        try:
            if known.find(draft.taken_at, draft.name, draft.seen.shots):
                raise HemifaceError("It is here already: delete that visit to read it again.")
            if draft.video:
                folder = _keep_video(draft, patient, reader.tracker(draft), video, on_progress)
            else:
                folder = _keep_photos(draft, patient, reader, scale_mm)
        except HemifaceError as error:
            kept.problems.append(f"{draft.name}, {draft.taken_at:%d %b %Y}: {error}")
        else:
            kept.sessions.append(folder)
            kept.drafts.append(draft)
            kept.problems.extend(() if draft.video else draft.seen.errors)
    return kept


def _showing_reader() -> ExaminationReader:
    reader = ExaminationReader()
    reader.wants_photos = True
    return reader


def _part(progress: Progress, done: int, count: int, share: float) -> None:
    progress((done + share) / count)


def _inspect(draft: VisitDraft, reader: ExaminationReader, progress: Progress) -> None:
    try:
        if draft.video:
            progress(0.0)
            draft.seen = _first_face(draft.source, reader.tracker(draft))
        else:
            reader.track_photos(draft, progress)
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
    seen, used = draft.seen, [shot for shot in draft.seen.shots if shot.pose]
    one_pose = len(used) == 1 and used[0].guessed and len(seen.photos) > 1
    if draft.taken_at or seen.candidates or not one_pose:
        return [draft]
    return [
        dataclasses.replace(draft, files={path: None}, seen=PhotoSeries([path], [photo]))
        for path, photo in zip(seen.paths, seen.photos, strict=True)
    ]


def _check_one_face(found: PictureDoubts) -> None:
    """Someone else's face must not get into a patient's record."""
    if found.faces > 1:
        raise HemifaceError(
            f"There are {found.faces} faces: say which is the patient's, with a click or --face N."
        )


def _keep_photos(
    draft: VisitDraft, patient: Patient, reader: ExaminationReader, scale_mm: float | None
) -> Path:
    shots = draft.seen.shots
    _check_one_face(doubts(shots))
    if any(shot.points for shot in shots) and not any(shot.pose for shot in shots):
        raise HemifaceError("The poses cannot be told from the faces: say which is which.")
    if not (examination := reader.of_photos(draft, scale_mm)).seen:
        raise HemifaceError(reason(examination))
    folder = keep_visit(patient, examination, draft.seen.photos)
    keep_scale(patient.code, Settings(), scale_mm)
    return folder


def _keep_video(
    draft: VisitDraft, patient: Patient, tracker: PhotoTracker, video: bool, progress: Progress
) -> Path:
    folder, core = new_session_folder(patient.code, "imported"), tracker.core
    try:
        session = import_video(
            *(draft.source, folder, core, patient.code),
            taken_at=draft.taken_at,
            mirrored=draft.mirrored,
            video=video,
            progress=progress,
        )
        _check_one_face(core.analyzer.last_unprompted.doubts)
        examination = replace(as_replayed(session), notes=draft.dating.notes)
        if len(examination.done) >= _LEAST_POSES:
            wanted = examination.takes if patient.pictures else ()
            pictures = peak_pictures(draft.source, wanted, draft.mirrored) if wanted else {}
            photos = PhotoTracker(core, draft.mirrored, pictures=True).frames(pictures)
            keep_examination(session, examination, photos)
    except BaseException:  # cancelled too: the file can be read again
        holdings.remove(folder)
        raise
    return folder
