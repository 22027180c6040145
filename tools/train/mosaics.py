"""A case's mosaic, varied so that a network cannot learn a few faces by heart."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.face.grading.mosaic import POSES, TILE_PX
from tools.train.cases import Case

# Standard deviations.
_STRETCH = ((0.05, 0.017), (0.017, 0.1))
_SHIFT_PX, _LOG_GAMMA = 3.4, 0.42
_POSE_SHIFT_PX, _POSE_GAIN = 1.2, 0.05
_BETWEEN_EYES_PX = np.array([100, 68])


def varied(
    case: Case, rng: np.random.Generator, strength: float, mirror: bool, left_out: float = 0.0
) -> NDArray[np.uint8]:
    """`strength` scales the changes of shape, and `left_out` is the chance that the resting face
    stands in for a pose."""
    tiles = np.stack([case.tiles[pose] for pose in POSES])
    tiles[rng.random(len(tiles)) < left_out] = tiles[0]
    stretch = (np.eye(2) + strength * rng.normal(0, _STRETCH)) * [[-1 if mirror else 1], [1]]
    shift = _BETWEEN_EYES_PX - stretch @ _BETWEEN_EYES_PX + rng.normal(0, strength * _SHIFT_PX, 2)
    levels = 255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, _LOG_GAMMA))
    for tile in tiles:
        matrix = np.column_stack([stretch, shift + rng.normal(0, strength * _POSE_SHIFT_PX, 2)])
        lit = cv2.LUT(tile, (levels * rng.normal(1, _POSE_GAIN)).clip(0, 255).astype(np.uint8))
        tile[:] = cv2.warpAffine(lit, matrix, tile.shape, borderMode=cv2.BORDER_REPLICATE)
    return tiles.transpose(1, 0, 2).reshape(1, TILE_PX, -1)
