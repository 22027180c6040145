"""What a picture says beyond the tracker's points."""

from typing import NamedTuple

import cv2
import numpy as np

from hemiface.bedside.logic.liveness import Liveness
from hemiface.tracking.face import Face, Picture
from hemiface.tracking.patches import eye_distance_px

# In grey levels of 255. No face is found in less light; a cloth on the lens leaves less detail.
_DARK_LEVEL = 25.0
_FLAT_SPREAD = 6.0
_GREY = np.full((1, 3), 1 / 3)
_LEAST_EYES_PX = 42  # between the eyes: with fewer, a droop of 3 mm is under two pixels


class PictureSigns(NamedTuple):
    dark: bool = False
    flat: bool = False
    repeated: bool = False  # the whole picture, exactly
    lifeless: bool = False  # the face, in this picture
    person: int = 0  # as `Face.person`
    unfamiliar: bool = False  # as `Face.unfamiliar`
    far: bool = False


class PictureReader:
    def __init__(self) -> None:
        self._sums: object = None
        self._liveness = Liveness()

    def read(self, picture: Picture, face: Face | None, t_s: float) -> PictureSigns:
        # Through every block of a compressed picture. Noise all but never leaves the sums alike.
        before, self._sums = self._sums, [cv2.sumElems(picture[row::8]) for row in (0, 4)]
        repeated = self._sums == before
        level, spread = cv2.meanStdDev(cv2.transform(picture[::16, ::16], _GREY))
        dark, flat = level.item() < _DARK_LEVEL, spread.item() < _FLAT_SPREAD
        if face is None:
            return PictureSigns(dark, flat, repeated)
        far = eye_distance_px(face.points) < _LEAST_EYES_PX
        lifeless = not self._liveness.alive(picture, face, t_s)
        return PictureSigns(dark, flat, repeated, lifeless, face.person, face.unfamiliar, far)
