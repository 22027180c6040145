"""Keeping a visit, and correcting it afterwards: its photos, date, mirroring and patient."""

import secrets
import shutil
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from hemiface.clinic.logic.entries import Entries
from hemiface.clinic.logic.from_photos import with_shots
from hemiface.clinic.logic.photos import Photo, flipped
from hemiface.clinic.logic.record import UNDATED, VERSION, Examination, graded, mirror_image, on_day
from hemiface.clinic.storage.examination import EXAMINATION, as_recorded, as_replayed
from hemiface.clinic.storage.photos import photos_of, replace_document, save_photos, shots_of
from hemiface.clinic.storage.scores import change_note
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Settings
from hemiface.face.grading.classifier import default_model
from hemiface.face.grading.estimate import CAVEAT
from hemiface.private_files import make_private
from hemiface.store import elsewhere, holdings, scales
from hemiface.store.importing import write_photos
from hemiface.store.metadata import describe, read_metadata, write_metadata
from hemiface.store.patients import Patient, sessions_of
from hemiface.store.places import find_sessions, new_session_folder, patient_folder
from hemiface.store.preferences import load_preferences
from hemiface.store.session import Session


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
    change_note(session.folder, key=secrets.token_hex(6), hidden=load_preferences().score_first)
    _put(session, examination)
    if photos:
        save_photos(session, photos)


def keep_unmeasured(patient: Patient, day: date) -> Path:
    check_day(day)
    empty = Examination(taken_at=on_day(day), asked=(), takes=(), given_side=patient.affected)
    folder = keep_visit(patient, replace(empty, caveat=CAVEAT))
    change_note(folder, hidden=True)  # there is no estimate to see
    return folder


def check_day(day: date) -> None:
    if not date(1900, 1, 1) <= day <= date.today():
        raise HemifaceError(f"{day} is in the future, or too long ago: check the date.")


def correct_photos(folder: Path, photos: Sequence[Photo]) -> None:
    """They are measured and graded again, on the patient's scale."""
    session, examination = _opened(folder)
    if not session.metadata.photos:
        raise HemifaceError("This visit was filmed: correct its points in its review.")
    settings = scales.with_kept_scale(Settings(), session.metadata.patient)
    scale_mm = settings.eye_distance_mm or session.metadata.settings.eye_distance_mm
    shots = [photo.shot for photo in photos]
    examination = with_shots(examination, shots, scale_mm, shots_of(session))
    _put(session, graded(examination, default_model()))
    save_photos(session, photos)


def correct_day(folder: Path, day: date) -> None:
    check_day(day)
    session, examination = _opened(folder)
    notes = tuple(note for note in examination.notes if note != UNDATED)
    examination = replace(examination, taken_at=on_day(day), undated=False, notes=notes)
    _describe(folder, started_at=examination.taken_at, undated=False)
    _put(Session(session.folder), examination)


def swap_sides(folder: Path) -> None:
    """For a visit that has proved to be a mirror image, or not to be one."""
    session, examination = _opened(folder)
    photos = [replace(photo, shot=flipped(photo.shot)) for photo in photos_of(folder)]
    if photos and session.metadata.photos:
        correct_photos(folder, photos)
    else:
        _put(session, graded(mirror_image(examination), default_model()))
        save_photos(session, photos)
    _describe(folder, mirrored=not session.metadata.mirrored)


def move_visit(folder: Path, patient: Patient) -> Path:
    """It takes their side and, if it is of photos, their scale. Returns where it now is."""
    session, examination = _opened(folder)
    old, photos = session.metadata.patient, photos_of(folder)
    if patient_folder(old) == patient.folder:
        raise HemifaceError(f"This visit is {patient.code}'s already.")
    moved = folder
    if folder.absolute().parent == patient_folder(old).absolute():
        moved = new_session_folder(patient.code, session.metadata.kind)
        make_private(moved.parent)
        shutil.move(folder, moved)
    settings = replace(session.metadata.settings, affected=patient.affected, eye_distance_mm=None)
    changes = {"settings": settings} if photos and session.metadata.photos else {}
    for part in find_sessions(moved):
        _describe(part, patient=patient.code, affected=patient.affected, **changes)
    elsewhere.note_elsewhere(patient.code, "session", moved)
    elsewhere.forget_elsewhere(old, folder)
    session, examination = Session(moved), replace(examination, given_side=patient.affected)
    _put(session, graded(examination, default_model()) if examination.takes else examination)
    if changes:
        correct_photos(moved, photos)
    elif photos:
        save_photos(session, photos)
    change_note(moved, summary="")  # The summary described the other patient.
    _forget_lone_scale(old)
    return moved


def delete_session(folder: Path, code: str) -> None:
    holdings.check_not_recording(folder)
    if folder.absolute().parent == patient_folder(code).absolute():
        holdings.remove(folder)
    else:
        holdings.remove_session(folder)
        elsewhere.forget_elsewhere(code, folder)
    _forget_lone_scale(code)


def _forget_lone_scale(code: str) -> None:
    """Forgets a learnt scale once the patient has no visits left, since the visit that set it may
    have been someone else's."""
    with suppress(HemifaceError):
        scale = scales.kept_scale(code)
        if scale and not scale.entered and not sessions_of(Patient(code)):
            holdings.remove(scales.scale_path(code))


def _opened(folder: Path) -> tuple[Session, Examination]:
    holdings.check_not_recording(folder)
    session = Session(folder)
    examination = as_recorded(session) or as_replayed(session)
    change_note(folder)  # which fixes its key
    return session, examination


def _describe(folder: Path, **changes: object) -> None:
    write_metadata(folder, replace(read_metadata(folder), **changes))


def _put(session: Session, examination: Examination) -> None:
    """Stores an examination, without the fields that are filled in when it is read."""
    alone = replace(examination, entries=Entries(), key="", ratings=(), hidden=False)
    replace_document(
        session, EXAMINATION, replace(alone, patient=session.metadata.patient), VERSION
    )
