"""MediaPipe's face mesh, which confirms that there is a face and says roughly where it is."""

import math

import numpy as np
from numpy.typing import NDArray

from hemiface.tracking import landmarks, networks
from hemiface.tracking.crop import Crop, Pyramid
from hemiface.tracking.face import Picture
from hemiface.tracking.runtime import open_model

CROP_PX = 192
# The network was trained on crops this much larger than the face.
MARGIN = 1.5

_POINTS = 468  # it has no irises, and nothing needs them of it
_NAMED = landmarks.MESH_NUMBERS.copy()
_NAMED[landmarks.rows("iris", "iris_outer", "iris_inner")] = _NAMED[landmarks.rows("lid_lower")]
_OUTER_CORNERS = landmarks.rows("eye_outer")[:, 0]


class Mesh:
    """The mesh's network. It runs too rarely to be worth a GPU."""

    def __init__(self) -> None:
        blank = np.zeros((1, CROP_PX, CROP_PX, 3), np.uint8)
        self._model = open_model(networks.network(networks.MESH), blank, "cpu")

    def __call__(self, crop: Picture) -> tuple[NDArray[np.float32], float]:
        """All its points in the crop's own pixels, and how sure it is of a face."""
        points, logit = self._model(crop[None])
        return points.reshape(_POINTS, 3), 0.5 + 0.5 * math.tanh(logit.item() / 2)

    def named(self, pyramid: Pyramid, crop: Crop) -> tuple[NDArray[np.float32], float]:
        """The named points in the picture, and the confidence."""
        matrix, pixels = crop.matrix(CROP_PX), np.empty((CROP_PX, CROP_PX, 3), np.uint8)
        pyramid.cut(matrix, pixels)
        points, confidence = self(pixels)
        named = points[_NAMED]
        named[:, :2] = named[:, :2] @ matrix[:, :2].T + matrix[:, 2]
        named[:, 2] *= crop.size_px / CROP_PX
        return named, confidence


def crop_around(points: NDArray[np.float32]) -> Crop:
    """The upright crop that the network likes best for a face with these named points."""
    (left_x, left_y, _), (right_x, right_y, _) = points.take(_OUTER_CORNERS, axis=0).tolist()
    angle = math.atan2(left_y - right_y, left_x - right_x)
    cos, sin = math.cos(angle), math.sin(angle)
    along, down = (np.array([[cos, sin, 0], [-sin, cos, 0]], np.float32) @ points.T).tolist()
    left, right, top, bottom = min(along), max(along), min(down), max(down)
    x, y = (left + right) / 2, (top + bottom) / 2
    size_px = max(MARGIN * max(right - left, bottom - top), 1.0)
    return Crop(cos * x - sin * y, sin * x + cos * y, size_px, angle)
