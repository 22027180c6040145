"""Finding faces with MediaPipe's detectors: near or far, and whichever way up."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking import networks
from hemiface.tracking.crop import Crop, Pyramid
from hemiface.tracking.face import Picture
from hemiface.tracking.mesh import MARGIN
from hemiface.tracking.runtime import open_model

# Lower than MediaPipe's 0.5, since the mesh confirms every candidate.
_LEAST_SCORE = 0.4
_MOST_FACES = 4

# Each look is (far detector, quarter turns), the likeliest first.
LOOKS = tuple((far, turns) for turns in (0, 1, 3, 2) for far in (False, True))


class _Detector:
    def __init__(self, name: str, side_px: int, grids: tuple[tuple[int, int], ...]) -> None:
        self.side_px = side_px
        self.batch = np.zeros((1, side_px, side_px, 3), np.uint8)
        # It runs too rarely to be worth the GPU's start-up time.
        self.model = open_model(networks.network(name), self.batch, "cpu")
        self.anchors = np.vstack([_anchors(side_px, *grid) for grid in grids])


def _anchors(side_px: int, cells: int, per_cell: int) -> NDArray[np.float64]:
    y, x = (np.mgrid[:cells, :cells].reshape(2, -1) + 0.5) * side_px / cells
    return np.column_stack([x, y]).repeat(per_cell, axis=0)


class Finder:
    def __init__(self) -> None:
        self._near = _Detector(networks.NEAR_DETECTOR, 128, ((16, 2), (8, 6)))
        self._far = _Detector(networks.FAR_DETECTOR, 192, ((48, 1),))

    def look(self, picture: Picture, far: bool, turns: int, zoom: float = 1.0) -> list[Crop]:
        """Crops around what may be faces, the largest first."""
        detector = self._far if far else self._near
        height, width = picture.shape[:2]
        whole = Crop(width / 2, height / 2, max(width, height) / zoom, turns * math.pi / 2)
        matrix = whole.matrix(detector.side_px)
        Pyramid(picture, whole).cut(matrix, detector.batch[0], cv2.BORDER_CONSTANT)
        boxes, logits = detector.model(detector.batch)
        scores = 0.5 + 0.5 * np.tanh(logits[0] / 2)
        hits = np.flatnonzero(scores > _LEAST_SCORE)
        # Rows of a box: its centre, its size, the right eye, the left eye.
        boxes, scores = boxes.reshape(-1, 8, 2)[hits, :4], scores[hits]
        boxes[:, 0] += detector.anchors[hits]

        crops: list[Crop] = []
        while len(scores) and len(crops) < _MOST_FACES:
            best = boxes[scores.argmax()]
            same = np.abs(boxes[:, 0] - best[0]).max(axis=1) <= np.abs(best[1]).max() / 2
            centre, size, right_eye, left_eye = np.average(boxes[same], 0, scores[same])
            x, y = (matrix @ [*centre, 1]).tolist()
            dx, dy = left_eye - right_eye
            size_px = max(MARGIN * float(size.max()) * whole.size_px / detector.side_px, 1.0)
            crops.append(Crop(x, y, size_px, whole.angle_rad + math.atan2(dy, dx)))
            boxes, scores = boxes[~same], scores[~same]
        return sorted(crops, key=lambda crop: -crop.size_px)
