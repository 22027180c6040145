"""A visit's photos as they are kept: their points always, and a picture of each pose only if the
clinic allows it for that patient."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hemiface.clinic.logic.photos import Photo, Shot
from hemiface.errors import explained, printable
from hemiface.private_files import write_whole
from hemiface.store.contents import document_value
from hemiface.store.log import key_from
from hemiface.store.patients import load_patient
from hemiface.store.places import PICTURES
from hemiface.store.session import Session

VERSION = 1
_SHOTS = "examination.photos"  # the name of a session's document


def shots_of(session: Session) -> list[Shot]:
    return session.get(_SHOTS, list[Shot], VERSION) or []


def photos_of(folder: Path) -> list[Photo]:
    photos = []
    for shot in shots_of(Session(folder)):
        jpeg = b""
        with suppress(OSError):
            jpeg = _path(folder, shot).read_bytes()
        photos.append(Photo(shot, jpeg))
    return photos


def documents_of(photos: Sequence[Photo]) -> dict[str, list]:
    return {_SHOTS: document_value([photo.shot for photo in photos], VERSION)} if photos else {}


def picture_names(photos: Sequence[Photo]) -> list[str]:
    """Of those that may be kept, with consent."""
    return sorted({_path(Path(), photo.shot).name for photo in photos if photo.shot.pose})


def save_photos(session: Session, photos: Sequence[Photo]) -> None:
    """In a session that has just been made."""
    session.put(_SHOTS, [photo.shot for photo in photos], VERSION)
    save_pictures(session, photos)


def save_pictures(session: Session, photos: Sequence[Photo]) -> None:
    allowed = load_patient(session.metadata.patient).pictures
    used = (photo for photo in photos if allowed and photo.jpeg and photo.shot.pose)
    wanted = {_path(session.folder, photo.shot): photo.jpeg for photo in used}
    for path, jpeg in wanted.items():
        with explained(f"Cannot save {printable(path)}", "check the disk"):
            if not path.exists():
                write_whole(path, jpeg)


def _path(folder: Path, shot: Shot) -> Path:
    return folder / PICTURES / f"{key_from(shot.digest, shot.name)}.jpg"
