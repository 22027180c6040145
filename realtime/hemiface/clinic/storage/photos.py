"""A visit's photos as they are kept: their points always, and a picture of each pose only if the
clinic allows it for that patient."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec

from hemiface.clinic.logic.photos import Photo, Shot
from hemiface.clinic.storage.scores import key_from
from hemiface.errors import HemifaceError
from hemiface.files import printable
from hemiface.private_files import write_whole
from hemiface.store.holdings import remove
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


def save_photos(session: Session, photos: Sequence[Photo]) -> None:
    replace_document(session, _SHOTS, [photo.shot for photo in photos], VERSION)
    allowed = load_patient(session.metadata.patient).pictures
    used = (photo for photo in photos if allowed and photo.jpeg and photo.shot.pose)
    wanted = {_path(session.folder, photo.shot): photo.jpeg for photo in used}
    for path in set((session.folder / PICTURES).glob("*.jpg")) - wanted.keys():
        remove(path)
    for path, jpeg in wanted.items():
        try:
            if not path.exists():
                write_whole(path, jpeg)
        except OSError as error:
            raise HemifaceError(
                f"Cannot save {printable(path)} ({error.strerror}): check the disk."
            ) from None


def replace_document(session: Session, name: str, document: object, version: int) -> None:
    """Unlike `Session.put` it keeps no earlier one, which may name another patient."""
    body = msgspec.msgpack.encode(document, enc_hook=lambda value: value.tolist())
    row = (name, version, datetime.now().astimezone().isoformat(), body)
    with session.database.writing() as connection:
        connection.execute("DELETE FROM documents WHERE name = ?", (name,))
        connection.execute("INSERT INTO documents VALUES (?, ?, ?, ?)", row)


def _path(folder: Path, shot: Shot) -> Path:
    return folder / PICTURES / f"{key_from(shot.digest, shot.name)}.jpg"
