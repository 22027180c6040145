"""Telling whether two pictures of a face are the same way round, and when a video turns over.

The tracker's points seldom tell a mirrored picture, since a head that turns the other way reverses
most of their asymmetry as a mirror does. The skin's marks, creases and brow hairs keep their side.
"""

import math
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.face.measures.head import eye_centres
from hemiface.tracking.face import Face
from hemiface.tracking.landmarks import NAMES
from hemiface.tracking.neutral import EYE_DISTANCE_MM, NEUTRAL
from hemiface.tracking.planes import View, brightness

SkinCrop = NDArray[np.uint8]

# This limit is below every unmirrored pair that it was fitted to. The least agreement was -0.16 in
# 2,100 pairs of simulated training heads, 0.23 in 50 of London sitters, -0.16 in 623 of real video
# frames, and -0.26 in 815 of Yale's faces, where a lamp had moved from one side to the other.
MIRRORED_BELOW = -0.3

# The crop, in the average face's millimetres and one pixel to each. Its middle is the midline.
_X_MM, _Y_MM = np.meshgrid(np.arange(-60.0, 61), np.arange(55.0, -46, -1))
# The forehead, brows and upper cheeks. The eyes move, and the nose's shading follows the lamp.
_COMPARED = (
    (np.hypot(_X_MM / 60, (_Y_MM + 15) / 88) < 1)
    & (_Y_MM > -35)
    & (np.hypot((np.abs(_X_MM) - 32) / 19, (_Y_MM - 2) / 11) > 1)
    & ((np.abs(_X_MM) >= 24) | (_Y_MM >= 5))
)
# The skin does not follow the irises or the lids, and the lips' inner edges part.
_SKIN_POINTS = [
    number
    for number, name in enumerate(NAMES)
    if not name.startswith(("iris", "lid", "lip_upper_inner", "lip_lower_inner"))
]

# Detail is what lies between two blurs: finer is noise, and coarser is the lamp's shading. These
# and the compared area were chosen from 24 settings on the training heads and the London photos.
_FINE_MM, _COARSE_MM = 1.0, 2.5
_CONTRAST_MM = 5.0  # contrast is evened over this, so that no single edge decides
_FLAT = 1e-5  # contrast under 0.3% is the rounding of grey levels, and is not raised
_BLACK = 8  # grey levels added before the logarithm, so that it does not magnify a shadow's noise
_STIFFNESS = 50.0  # of the warp, so that one misplaced point does not fold it

# A check costs about a third of a frame's analysis. A change of camera usually makes the picture
# jump, which is checked at once. The regular check catches a change with no jump.
_LOOK_EVERY_S, _LEAST_GAP_S = 2.0, 0.5
_LOOKS_TO_BELIEVE = 2
# The mean of many checks is steadier than one photo: none on the real footage fell under -0.05.
_TURNED_BELOW = -0.2
_REMEMBERED_LOOKS = 8


class MirrorFlipDetector:
    """`changes` counts the times that a video has turned into its own mirror image."""

    def __init__(self) -> None:
        _warp()  # before the first frame
        self.changes = 0
        self._usual: NDArray | None = None
        self._looked_s, self._broken, self._against = -math.inf, False, 0

    def step(self, picture: View, face: Face | None, broken: bool, t_s: float) -> bool:
        """Whether the video has just flipped. The last person's skin marks are kept for the next
        person, since a mirrored patient may be taken for someone else."""
        self._broken |= broken or face is None
        wait_s = 0.0 if self._against else _LEAST_GAP_S if self._broken else _LOOK_EVERY_S
        if face is None or abs(t_s - self._looked_s) < wait_s:
            return False
        if any(status != "ok" for side in face.sight for status in side[:2]):
            return False
        self._looked_s, self._broken = t_s, False
        now = _unit(_asymmetry(skin_crop(picture, face)))
        usual = now if self._usual is None else self._usual
        alike = float(now @ _unit(usual))
        self._against = self._against + 1 if alike < _TURNED_BELOW else 0
        if self._against >= _LOOKS_TO_BELIEVE:
            self._usual, self._against = -usual, 0
            self.changes += 1
            return True
        if alike >= _TURNED_BELOW / 2:
            # Otherwise a flip that is faint at first would be learnt as normal.
            self._usual = usual + (now - usual) / _REMEMBERED_LOOKS
        return False


def agreement(one: SkinCrop, another: SkinCrop) -> float:
    """The correlation of two crops' asymmetries: 1 for one photo, -1 against its mirror image."""
    return float(_unit(_asymmetry(one)) @ _unit(_asymmetry(another)))


def skin_crop(picture: View, face: Face) -> SkinCrop:
    """The upper face in grey, warped onto the symmetric average face, which takes out the head's
    pose, the expression and the palsy's droop."""
    left, right = eye_centres(face.points)
    # Shrunk first, since warping alone would skip most pixels of a large photo.
    shrink = min(1.0, 1.5 * EYE_DISTANCE_MM / float(np.linalg.norm(left - right)))
    points = face.points[_SKIN_POINTS, :2]
    low, high = points.min(axis=0), points.max(axis=0)
    margin, last = 0.2 * (high - low).max(), np.subtract(picture.shape[1::-1], 4 / shrink)
    x0, y0 = np.clip(low - margin, 0, last.clip(0)).astype(int).tolist()
    x1, y1 = np.maximum(high + margin, np.add((x0, y0), 4 / shrink)).astype(int).tolist()
    whole = brightness(picture, slice(y0, y1), slice(x0, x1))
    grey = cv2.resize(whole, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    places = _warp() @ (points - np.array([x0, y0], np.float32)) * shrink - 0.5
    x, y = places.T.reshape(2, *_X_MM.shape).astype(np.float32)
    warped = cv2.remap(grey, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(warped, np.uint8)


def _asymmetry(crop: SkinCrop) -> NDArray:
    """The skin's fine detail less that of its mirror image."""

    def blurred(image: NDArray, size_mm: float) -> NDArray:
        return cv2.GaussianBlur(image, (0, 0), size_mm)

    brightness = np.log(crop.astype(np.float32) + _BLACK)
    detail = blurred(brightness, _FINE_MM) - blurred(brightness, _COARSE_MM)
    detail /= np.sqrt(blurred(detail * detail, _CONTRAST_MM) + _FLAT)
    return (detail - detail[:, ::-1])[_COMPARED]


@cache
def _warp() -> NDArray:
    """A thin-plate spline: each pixel of the crop as a weighted sum of a face's skin points."""
    anchors = NEUTRAL[_SKIN_POINTS, :2]
    count = len(anchors)

    def basis(places: NDArray) -> NDArray:
        x, y = ((places[:, None, axis] - anchors[:, axis]).astype(np.float32) for axis in (0, 1))
        squared = x * x + y * y
        bending = squared * np.log(squared + np.float32(1e-12)) / 2
        return np.column_stack([bending, np.ones(len(places)), places])

    system = np.zeros((count + 3, count + 3))
    system[:count] = basis(anchors)
    system[count:, :count] = system[:count, count:].T
    system[:count, :count] += _STIFFNESS * np.eye(count)
    pixels = np.column_stack([_X_MM.ravel(), _Y_MM.ravel()])
    return (basis(pixels) @ np.linalg.inv(system)[:, :count]).astype(np.float32)


def _unit(values: NDArray) -> NDArray:
    return values / (np.linalg.norm(values) or 1.0)
