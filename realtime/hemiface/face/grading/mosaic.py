"""The input of the network of Knoedler et al. (2022): nine grey faces side by side."""

from collections.abc import Mapping

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.face.measures.head import eye_centres
from hemiface.tracking.face import Face, Picture
from hemiface.vocabulary import Movement

# The paper's poses, in its order.
POSES: tuple[Movement, ...] = (
    "rest",
    "brow_raise",
    "smile_closed",
    "smile_open",
    "pucker",
    "eyes_gentle",
    "eyes_tight",
    "snarl",
    "lower_lip",
)
TILE_PX = 200
SHAPE = (TILE_PX, TILE_PX * len(POSES))

MosaicTile = NDArray[np.uint8]

# Where the eyes go, left then right: a raised brow and an open mouth both stay inside.
_EYES_PX = np.array([140 + 68j, 60 + 68j])


def tile(picture: Picture, face: Face) -> MosaicTile:
    """The face, upright and at a fixed size."""
    left, right = eye_centres(face.points) @ (1, 1j)
    # Shrunk first, since warping alone would skip most pixels of a large photo.
    shrink = min(1.0, 1.5 * abs(_EYES_PX[0] - _EYES_PX[1]) / abs(left - right))
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    grey = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    turn = (_EYES_PX[0] - _EYES_PX[1]) / ((left - right) * shrink)
    shift = _EYES_PX[0] - turn * left * shrink
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    warped = cv2.warpAffine(grey, matrix, (TILE_PX, TILE_PX), borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(warped, np.uint8)


def mosaic(tiles: Mapping[Movement, MosaicTile]) -> NDArray[np.float32]:
    """Shaped (1, 200, 1800), from 0 for black to 1 for white."""
    return np.hstack([tiles[pose] for pose in POSES])[None].astype(np.float32) / 255
