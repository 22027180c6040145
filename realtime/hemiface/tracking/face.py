"""What the tracker saw in one picture."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hemiface.vocabulary import Status

# An upright, unmirrored picture: (height, width, 3), blue-green-red.
Picture = NDArray[np.uint8]

# One status for each [side][region].
Sight = tuple[tuple[Status, ...], tuple[Status, ...]]
CLEAR: Sight = (("ok", "ok", "ok"), ("ok", "ok", "ok"))


@dataclass(frozen=True, slots=True)
class Face:
    """All that later stages know of a picture, so that storing it is enough to replay them.

    `points` has a row for each of `landmarks.NAMES`: x to the right and y down, in pixels from the
    picture's top left corner, and z away from the camera, in pixels at the face's distance.
    `sight` is what the pixels say of each region: covered, too dark or blurred.
    """

    points: NDArray[np.float32]
    picture_px: tuple[int, int]  # width, height
    sight: Sight = CLEAR
