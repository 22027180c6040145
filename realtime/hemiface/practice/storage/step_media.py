"""The pictures and clips of timed steps, in a folder beside their programme."""

import hashlib
import io
from contextlib import closing
from pathlib import Path

from hemiface.errors import HemifaceError, printable, unreadable
from hemiface.practice.logic.programme import Programme, Step
from hemiface.private_files import write_whole
from hemiface.store.places import MEDIA
from hemiface.tracking.face import Picture

LARGEST_CLIP_BYTES = 100 << 20  # about a minute from a phone
_LONGEST_PX = 1280


def media_folder(programme_file: Path) -> Path:
    return programme_file.parent / MEDIA


def missing_media(programme: Programme, programme_file: Path) -> list[str]:
    """A sentence for each."""
    folder = media_folder(programme_file)
    return [
        f"{printable(folder / step.media)} is missing, so that step shows its words alone."
        for step in programme.steps
        if step.media and not (folder / step.media).is_file()
    ]


def add_media(source: Path, folder: Path) -> str:
    """Copies it, and gives its name there. A photo is made small and loses its tags, such as
    where it was taken."""
    from PIL import Image

    from hemiface.live.capture.photo import is_photo

    picture = first_picture(source)  # refuses what could not be shown
    try:
        if is_photo(source):
            image, jpeg = Image.fromarray(picture[..., ::-1]), io.BytesIO()
            image.thumbnail((_LONGEST_PX, _LONGEST_PX))
            image.save(jpeg, "JPEG", quality=90)
            content, suffix = jpeg.getvalue(), ".jpg"
        elif source.stat().st_size > LARGEST_CLIP_BYTES:
            raise HemifaceError(
                f"{printable(source)} is over {LARGEST_CLIP_BYTES >> 20} MB: choose a shorter clip."
            )
        else:
            content = source.read_bytes()
            suffix = source.suffix.lower() if source.suffix[1:].isalnum() else ""
        name = hashlib.sha256(content).hexdigest()[:16] + suffix[:8]
        write_whole(folder / name, content)
    except OSError as error:
        raise unreadable(Path(error.filename or source), error) from None
    return name


def first_picture(path: Path) -> Picture:
    from hemiface.live.capture.photo import is_photo, read_photo
    from hemiface.live.capture.video import Video

    if is_photo(path):
        return read_photo(path)
    with closing(Video.from_file(path)) as video:
        for picture, _ in video:
            return picture
    raise HemifaceError(f"{printable(path)} holds no pictures: choose a photo or a clip.")


def step_picture(step: Step, folder: Path | None) -> Picture | None:
    """None if it has none, or that cannot be read: the words are enough to go on with."""
    try:
        return first_picture(folder / step.media) if folder and step.media else None
    except HemifaceError:
        return None
