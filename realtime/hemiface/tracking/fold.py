"""The nasolabial fold: the darkest straight line from beside the nose to beside the mouth."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.face import Face
from hemiface.tracking.landmarks import rows
from hemiface.tracking.patches import HALF_FACE

_ENDS = rows("ala", "corner")
# The lines that are tried, in millimetres outward from the wing of the nose and from the corner.
# They begin below the wing's own crease, and end above the corner's.
_FROM, _TO = (each.ravel() for each in np.mgrid[4:13:1.0, 3:17:1.0])
_BELOW_ALA_MM, _ABOVE_CORNER_MM = 0.0, 5.0
_ALONG = np.linspace(0, 1, 10)
# A fold is about as wide as the first blur, and the skin beside it is the second.
_FOLD_MM, _BESIDE_MM = 0.9, 9
_DEPTH_GAIN = 2.0  # the blurs leave about half of a line's darkness
# A shallower fold has no direction to speak of.
_LEAST_DEPTH = 0.03
_BLACK = 8  # grey levels added before the logarithm, so that it does not magnify a shadow's noise
_ROWS = np.s_[:, 84:148]  # of the patch, which the fold never leaves


def measure_folds(halves: NDArray[np.uint8], face: Face) -> NDArray[np.float32]:
    """For each side: the share by which the fold is darker than the skin beside it, its angle in
    degrees outward from straight down, and the cheek's brightness from 0 to 1."""
    folds = np.empty((2, 3), np.float32)
    sides = zip(folds, halves[_ROWS], HALF_FACE.matrices(face.points), _ENDS, strict=True)
    for out, pixels, matrix, ends in sides:
        shade = cv2.log(pixels.astype(np.float32) + _BLACK)
        beside = cv2.blur(cv2.blur(shade, (_BESIDE_MM,) * 2), (_BESIDE_MM,) * 2)
        valley = beside - cv2.GaussianBlur(shade, (5, 5), _FOLD_MM)
        placed = cv2.transform(face.points[None, ends, :2], cv2.invertAffineTransform(matrix))
        (ala_x, ala_y), (corner_x, corner_y) = placed[0] - (0.5, 0.5 + _ROWS[1].start)
        top, fall = ala_y + _BELOW_ALA_MM, max(corner_y - _ABOVE_CORNER_MM - ala_y, 8.0)
        out_mm = corner_x + _TO - ala_x - _FROM
        x = ((ala_x + _FROM)[:, None] + np.outer(out_mm, _ALONG)).astype(np.float32)
        y = np.empty_like(x)
        y[:] = top + fall * _ALONG
        depths = cv2.remap(valley, x, y, cv2.INTER_LINEAR).sum(axis=1) * _DEPTH_GAIN / len(_ALONG)
        depth = max(float(depths.max()), 0.0)
        near = np.maximum(depths - 0.8 * depth, 0)
        angle = np.arctan2(near @ out_mm, near.sum() * fall) if depth >= _LEAST_DEPTH else np.nan
        out[:] = 1 - np.exp(-depth), np.degrees(angle), cv2.mean(pixels[:28, 24:48])[0] / 255
    return folds
