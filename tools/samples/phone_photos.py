"""A simulated patient's visits, as a phone would save them."""

from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from PIL import ExifTags, Image

from tools.simulate import NINE_POSES, Patient, Scene, draw_patient, still

_TURNED_RIGHT = 6  # the orientation tag of a phone that is held upright


def weak_patient() -> Patient:
    return draw_patient(5, "train", kind="flaccid", grade=4)


def improved(patient: Patient) -> Patient:
    mild = draw_patient(5, "train", kind="flaccid", grade=2)
    return replace(patient, function=mild.function, rest=mild.rest)


def write_visit(
    folder: Path, patient: Patient, taken_at: datetime | None, first: int = 1000
) -> None:
    """The nine poses, on their sides, with names that say nothing."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, pose in enumerate(NINE_POSES):
        picture = still(patient, pose, Scene((480, 640), 300, 40)).picture
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = _TURNED_RIGHT
        if taken_at:
            shot = f"{taken_at + timedelta(seconds=9 * number):%Y:%m:%d %H:%M:%S}"
            exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = shot
        image = Image.fromarray(picture[..., ::-1]).transpose(Image.Transpose.ROTATE_90)
        image.save(folder / f"IMG_{first + number}.JPG", quality=92, exif=exif)
