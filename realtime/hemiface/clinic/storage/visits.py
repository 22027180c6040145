"""Keeping a visit, and correcting it afterwards: its photos, date, mirroring and patient."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from hemiface.clinic.logic.entries import Entries
from hemiface.clinic.logic.from_photos import with_shots
from hemiface.clinic.logic.photos import Photo, flipped
from hemiface.clinic.logic.record import VERSION, Examination, graded, mirror_image, on_day
from hemiface.clinic.storage.examination import EXAMINATION, as_recorded, as_replayed
from hemiface.clinic.storage.photos import (
    documents_of,
    photos_of,
    picture_names,
    save_photos,
    save_pictures,
    shots_of,
)
from hemiface.clinic.storage.scores import change_note, note_seen, read_note
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Settings
from hemiface.face.grading.classifier import default_model
from hemiface.face.grading.estimate import CAVEAT
from hemiface.store import contents, holdings, records, scales, whereabouts
from hemiface.store.importing import write_photos
from hemiface.store.log import POSES, key_from
from hemiface.store.metadata import Metadata, describe, read_metadata
from hemiface.store.patients import Patient, editing, is_known, log_of, sessions_of
from hemiface.store.places import new_session_folder, patient_folder
from hemiface.store.preferences import load_preferences
from hemiface.store.session import Session


@records.locked()
def keep_visit(patient: Patient, examination: Examination, photos: Sequence[Photo] = ()) -> Path:
    """Of photos, or with no takes of the clinician's scores alone."""
    folder = new_session_folder(patient.code, "examination")
    settings = scales.with_kept_scale(Settings(patient.affected), patient.code)
    mirrored = any(photo.shot.mirrored for photo in photos)
    about = describe(
        *("examination", patient.code, examination.source, settings),
        mirrored=mirrored,
        video=False,
        photos=True,
    )
    try:
        session = write_photos(folder, replace(about, started_at=examination.taken_at), [])
        keep_examination(session, examination, photos)
    except BaseException:
        holdings.remove(folder)
        raise
    return folder


def keep_examination(session: Session, examination: Examination, photos: Sequence[Photo]) -> None:
    """In a session that has just been made."""
    change_note(session.folder, hidden=load_preferences().score_first)
    if log_of(session.metadata.patient).value(f"seen/{_files_key(session, photos)}"):
        note_seen(session.folder)
    session.put(EXAMINATION, _alone(examination), VERSION)
    if photos:
        save_photos(session, photos)


@records.locked()
def keep_unmeasured(patient: Patient, day: date) -> Path:
    check_day(day)
    empty = Examination(taken_at=on_day(day), asked=(), takes=(), given_side=patient.affected)
    folder = keep_visit(patient, replace(empty, caveat=CAVEAT))
    change_note(folder, hidden=True)  # there is no estimate to see
    return folder


def check_day(day: date) -> None:
    if not date(1900, 1, 1) <= day <= date.today():
        raise HemifaceError(f"{day} is in the future, or too long ago: check the date.")


def reveal_files(code: str, examination: Examination) -> None:
    """For an estimate that is made from a patient's files, which may also be a visit of theirs, now
    or later."""
    if not is_known(code):
        return
    keys = {examination.key, key_from(examination.source)}
    with records.locked():
        with editing(code) as log:
            for key in keys:
                log.find(f"seen/{key}", True)
        for folder in sessions_of(Patient(code)):
            with suppress(HemifaceError):
                if (
                    read_note(folder).hidden
                    and _files_key(Session(folder), photos_of(folder)) in keys
                ):
                    note_seen(folder)


@records.locked()
def correct_photos(folder: Path, photos: Sequence[Photo]) -> None:
    """They are measured and graded again, on the patient's scale."""
    session, examination = _opened(folder)
    if not session.metadata.photos:
        raise HemifaceError("This visit was filmed: correct its points in its review.")
    _correct(session, _measured(session, session.metadata, examination, photos), photos)


@records.locked()
def correct_day(folder: Path, day: date) -> None:
    check_day(day)
    holdings.check_not_recording(folder)
    about = read_metadata(folder)
    corrected = replace(about, started_at=on_day(day), undated=False)
    with records.editing_visit(folder) as log:
        log.find(contents.DAY, contents.described(contents.DAY, about))
        log.put(contents.DAY, contents.described(contents.DAY, corrected))
    contents.apply(folder, log)


@records.locked()
def swap_sides(folder: Path) -> None:
    """For a visit that has proved to be a mirror image, or not to be one."""
    session, examination = _opened(folder)
    photos = [replace(photo, shot=flipped(photo.shot)) for photo in photos_of(folder)]
    if photos and session.metadata.photos:
        examination = _measured(session, session.metadata, examination, photos)
    else:
        examination = graded(mirror_image(examination), default_model())
    about = replace(session.metadata, mirrored=not session.metadata.mirrored)
    _correct(session, examination, photos, about)


@records.locked()
def move_visit(folder: Path, patient: Patient) -> Path:
    """It takes their side and, if it is of photos, their scale. Returns where it now is."""
    session, examination = _opened(folder)
    old, photos, own = session.metadata.patient, photos_of(folder), records.session_id(folder)
    if patient_folder(old) == patient.folder:
        raise HemifaceError(f"This visit is {patient.code}'s already.")
    about = replace(session.metadata, patient=patient.code, affected=patient.affected)
    examination = replace(examination, given_side=patient.affected)
    if photos and about.photos:
        settings = replace(about.settings, affected=patient.affected, eye_distance_mm=None)
        about = replace(about, settings=settings)
        examination = _measured(session, about, examination, photos)
    elif examination.takes:
        examination = graded(examination, default_model())
    _correct(session, examination, photos, about)
    # Its texts described the other patient.
    change_note(folder, **dict.fromkeys(records.visit_log(folder).under("note/").keys() - {"key"}))
    with editing(patient.code) as log:
        ids = log.ids
    whereabouts.give(folder, old, ids)
    _forget_lone_scale(old)
    return next(each for each in sessions_of(patient) if _is(each, own))


def delete_session(folder: Path, code: str) -> None:
    with records.locked():
        holdings.check_not_recording(folder)
        with suppress(HemifaceError):  # one that is damaged can still be deleted here
            whereabouts.give(folder, code, set())
        holdings.delete_session(folder, patient_folder(code))
        _forget_lone_scale(code)


def _is(folder: Path, session_id: str) -> bool:
    with suppress(HemifaceError):
        return records.session_id(folder) == session_id
    return False


def _forget_lone_scale(code: str) -> None:
    """Forgets a learnt scale once the patient has no visits left, since the visit that set it may
    have been someone else's."""
    with suppress(HemifaceError):
        scale = scales.kept_scale(code)
        if scale and not scale.entered and not sessions_of(Patient(code)):
            scales.set_scale(code, None)


def _files_key(session: Session, photos: Sequence[Photo]) -> str:
    """Photos are known by their content, and a video by its name."""
    digests = [photo.shot.digest for photo in photos if photo.shot.digest]
    return key_from(min(digests, default=session.metadata.source))


def _opened(folder: Path) -> tuple[Session, Examination]:
    holdings.check_not_recording(folder)
    session = Session(folder)
    return session, as_recorded(session) or as_replayed(session)


def _measured(
    session: Session, about: Metadata, examination: Examination, photos: Sequence[Photo]
) -> Examination:
    scale_mm = scales.kept_scale_mm(about.patient) or about.settings.eye_distance_mm
    shots = [photo.shot for photo in photos]
    return graded(with_shots(examination, shots, scale_mm, shots_of(session)), default_model())


def _correct(
    session: Session,
    examination: Examination,
    photos: Sequence[Photo],
    about: Metadata | None = None,
) -> None:
    documents = {EXAMINATION: contents.document_value(_alone(examination), VERSION)}
    poses = contents.described(POSES, about or session.metadata)
    poses |= {"documents": documents | documents_of(photos), "pictures": picture_names(photos)}
    with records.editing_visit(session.folder) as log:
        log.find(POSES, contents.held(session.folder).get(POSES))
        log.put(POSES, poses)
    contents.apply(session.folder, log)
    save_pictures(session, photos)


def _alone(examination: Examination) -> Examination:
    """Without the fields that are filled in when it is read."""
    return replace(examination, patient="", entries=Entries(), key="", ratings=(), hidden=False)
