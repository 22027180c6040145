"""A photo with several faces: a sheet of one person's poses, or the patient in company."""

from collections.abc import Sequence
from dataclasses import replace

from hemiface.face.analysis.mirroring import agreement, skin_crop
from hemiface.tracking.face import Face, Picture
from hemiface.tracking.mesh import crop_around
from hemiface.tracking.other_faces import as_read, rivals

# A correlation of the skin's marks, either way round. At rest and smiling, 50 London sitters agreed
# with themselves by at least 0.29, and no two of them with each other by more than 0.24.
_ONE_PERSON = 0.27
_ONE_SIZE = 1.5  # a sheet's panels are cropped by hand


def panels(picture: Picture, faces: Sequence[Face], mirrored: bool) -> list[Face]:
    """Row by row, if these are all one person at one size. Otherwise none."""
    places = [crop_around(face.points) for face in faces]
    sizes_px = [place.size_px for place in places]
    if len(faces) < 2 or max(sizes_px) > _ONE_SIZE * min(sizes_px):
        return []
    first, *apart = (skin_crop(picture, face) for face in faces)
    joined = [first]
    for crop in joined:  # which grows
        alike = [abs(agreement(crop, other)) >= _ONE_PERSON for other in apart]
        joined += [other for other, same in zip(apart, alike, strict=True) if same]
        apart = [other for other, same in zip(apart, alike, strict=True) if not same]
    return [] if apart else [faces[n] for n in as_read(places, mirrored)]


def patient_among(faces: Sequence[Face], choice: int | None) -> Face | None:
    """`faces` are in the order of their numbers. With no choice the largest is taken, and it
    records whether another face could equally be the patient's."""
    if len(faces) < 2:
        return next(iter(faces), None)
    if choice and choice <= len(faces):
        return faces[choice - 1]
    places = [crop_around(face.points) for face in faces]
    largest = max(range(len(faces)), key=lambda n: places[n].size_px)
    if choice or len(rivals(places[largest], places)) > 1:
        return replace(faces[largest], faces=len(faces), number=largest + 1)
    return faces[largest]
