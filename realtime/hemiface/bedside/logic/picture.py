"""What a picture says beyond the tracker's points."""

from typing import NamedTuple

import numpy as np

from hemiface.bedside.logic.liveness import Liveness
from hemiface.tracking.face import Face, Picture

# In grey levels of 255. No face is found in less light; a cloth on the lens leaves less detail.
_DARK_LEVEL = 25.0
_FLAT_SPREAD = 6.0


class PictureSigns(NamedTuple):
    dark: bool = False
    flat: bool = False
    repeated: bool = False  # the whole picture, exactly
    lifeless: bool = False  # the face, in this picture
    another_face: bool = False  # than in the last picture that had one


class PictureReader:
    def __init__(self) -> None:
        self._rows: Picture | None = None
        self._liveness = Liveness()
        self._person: int | None = None

    def read(self, picture: Picture, face: Face | None, t_s: float) -> PictureSigns:
        rows = picture[::4].copy()  # through every block of a compressed picture
        repeated = self._rows is not None and np.array_equal(rows, self._rows)
        self._rows = rows
        grey = rows[::4, ::16].mean(axis=2)
        dark, flat = bool(grey.mean() < _DARK_LEVEL), bool(grey.std() < _FLAT_SPREAD)
        if face is None:
            return PictureSigns(dark, flat, repeated)
        another, self._person = self._person not in (None, face.person), face.person
        lifeless = not self._liveness.alive(picture, face, t_s)
        return PictureSigns(dark, flat, repeated, lifeless, another)
