"""Adding checked drafts to a patient's record as visits."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from hemiface.clinic.intake import series
from hemiface.clinic.intake.drafts import VisitDraft
from hemiface.clinic.intake.reader import ExaminationReader, peak_pictures
from hemiface.clinic.intake.series import PhotoTracker
from hemiface.clinic.logic.from_photos import doubts, with_shots
from hemiface.clinic.logic.record import Examination, graded
from hemiface.clinic.results.faults import reason
from hemiface.clinic.storage.examination import as_replayed
from hemiface.clinic.storage.photos import shots_of
from hemiface.clinic.storage.visits import keep_examination, keep_visit
from hemiface.errors import HemifaceError
from hemiface.face.account.doubts import PictureDoubts
from hemiface.face.analysis.result import Settings
from hemiface.face.grading.classifier import default_model
from hemiface.store import holdings
from hemiface.store.importing import import_video
from hemiface.store.patients import Patient, sessions_of
from hemiface.store.places import new_session_folder
from hemiface.store.scales import keep_scale, kept_scale_mm
from hemiface.store.session import Progress, Session

_LEAST_POSES = 3  # a video with fewer is a recording to review, and no examination


@dataclass(frozen=True)
class AddedVisits:
    sessions: list[Path]
    drafts: list[VisitDraft]  # one for each of those
    problems: list[str]


def add_visits(
    drafts: Sequence[VisitDraft],
    patient: Patient,
    video: bool,
    progress: Progress = lambda share: None,
) -> AddedVisits:
    """Each draft must have been inspected, and have its date. `video` keeps a copy of each
    video."""
    kept, known = AddedVisits([], [], []), _known(patient)
    stills = [draft.seen for draft in drafts if not draft.video]
    scale_mm = kept_scale_mm(patient.code) or series.one_scale(stills)
    for number, draft in enumerate(drafts):

        def on_progress(share: float, done: int = number) -> None:
            progress((done + share) / len(drafts))

        on_progress(0.0)
        marks = {shot.digest for shot in draft.seen.shots if shot.pose and shot.digest}
        try:
            if (draft.taken_at, draft.name) in known or (marks and marks <= known):
                raise HemifaceError("It is here already: delete that visit to read it again.")
            if draft.video:
                kept.sessions.append(_keep_video(draft, patient, video, on_progress))
            else:
                kept.sessions.append(_keep_photos(draft, patient, scale_mm))
                kept.problems.extend(draft.seen.errors)
                keep_scale(patient.code, Settings(), scale_mm)
            kept.drafts.append(draft)
        except HemifaceError as error:
            kept.problems.append(f"{draft.name}, {draft.taken_at:%d %b %Y}: {error}")
    return kept


def _known(patient: Patient) -> set[object]:
    """What the patient's record already holds. Photos are known by their content; videos, and
    photos kept without points, by date and name."""
    known: set[object] = set()
    for folder in sessions_of(patient):
        with suppress(HemifaceError):
            session = Session(folder)
            about, digests = session.metadata, {shot.digest for shot in shots_of(session)} - {""}
            known |= digests or {(about.started_at, about.source)}
    return known


def _check_one_face(found: PictureDoubts) -> None:
    """Someone else's face must not get into a patient's record."""
    if found.faces > 1:
        raise HemifaceError(
            f"There are {found.faces} faces: say which is the patient's, with a click or --face N."
        )


def _keep_photos(draft: VisitDraft, patient: Patient, scale_mm: float | None) -> Path:
    if not draft.seen.photos:
        raise HemifaceError(" ".join(draft.seen.errors[:3]))
    _check_one_face(doubts(draft.seen.shots))
    if any(shot.points for shot in draft.seen.shots) and not any(s.pose for s in draft.seen.shots):
        raise HemifaceError("The poses cannot be told from the faces: say which is which.")
    assert draft.taken_at
    examination = Examination(
        taken_at=draft.taken_at,
        asked=(),
        takes=(),
        source=draft.name,
        given_side=patient.affected,
        notes=(*draft.dating.notes, *draft.seen.errors),
    )
    examination = graded(with_shots(examination, draft.seen.shots, scale_mm), default_model())
    if not examination.seen:
        raise HemifaceError(reason(examination))
    return keep_visit(patient, examination, draft.seen.photos)


def _keep_video(draft: VisitDraft, patient: Patient, video: bool, progress: Progress) -> Path:
    core, path = ExaminationReader(Settings(patient.affected, face=draft.face)).core, draft.paths[0]
    folder = new_session_folder(patient.code, "imported")
    try:
        session = import_video(
            *(path, folder, core, patient.code),
            taken_at=draft.taken_at,
            mirrored=draft.mirrored,
            video=video,
            progress=progress,
        )
        _check_one_face(core.analyzer.last_unprompted.doubts)
        examination = replace(as_replayed(session), notes=draft.dating.notes)
        if len(examination.done) >= _LEAST_POSES:
            wanted = examination.takes if patient.pictures else ()
            pictures = peak_pictures(path, wanted, draft.mirrored) if wanted else {}
            photos = PhotoTracker(core, draft.mirrored, pictures=True).frames(pictures)
            keep_examination(session, examination, photos)
    except BaseException:  # cancelled too: the file can be read again
        holdings.remove(folder)
        raise
    return folder
