"""Cutting upright squares out of a picture.

Coordinates run from the picture's top left corner, so the first pixel's centre is (0.5, 0.5).
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.face import Picture
from hemiface.tracking.planes import BLACK_YUV, Planes, View

# Bilinear sampling skips pixels beyond about this step, which turns fine detail into noise.
_LONGEST_STEP = 1.5
# Every patch lies within this share of the mesh's crop, so no more need be halved for them.
PATCHES_SHARE = 0.72

Matrix = list[list[float]]  # 2×3


@dataclass(frozen=True, slots=True)
class Crop:
    """A square whose x axis is turned clockwise from the picture's."""

    x: float
    y: float
    size_px: float
    angle_rad: float

    @classmethod
    def whole(cls, picture_px: tuple[int, int]) -> "Crop":
        width, height = picture_px
        return cls(width / 2, height / 2, max(width, height), 0)

    def matrix(self, side_px: float) -> NDArray[np.float64]:
        """The 2×3 map to the picture from this square drawn `side_px` wide."""
        step, half = self.size_px / side_px, side_px / 2
        cos, sin = step * math.cos(self.angle_rad), step * math.sin(self.angle_rad)
        return np.array(
            [[cos, -sin, self.x - half * (cos - sin)], [sin, cos, self.y - half * (sin + cos)]]
        )

    def turn_to(self, other: "Crop") -> float:
        return math.remainder(other.angle_rad - self.angle_rad, math.tau)

    def coincides(self, other: "Crop") -> bool:
        """Whether the two are around the same face, whichever way up."""
        shift_px = math.hypot(other.x - self.x, other.y - self.y)
        return shift_px < 0.25 * self.size_px and 0.6 < other.size_px / self.size_px < 1.6

    def overlaps(self, other: "Crop") -> bool:
        """Whether one face would lie on the other, as no two people's can."""
        shift_px = math.hypot(other.x - self.x, other.y - self.y)
        return shift_px < 0.3 * max(self.size_px, other.size_px)

    def toward(self, other: "Crop", share: float) -> "Crop":
        return Crop(
            self.x + share * (other.x - self.x),
            self.y + share * (other.y - self.y),
            self.size_px + share * (other.size_px - self.size_px),
            self.angle_rad + share * self.turn_to(other),
        )


class Pyramid:
    """A picture, or its part around a crop, halved as often as a cut needs to avoid aliasing."""

    def __init__(self, picture: View, around: Crop | None = None, share: float = 1.0) -> None:
        height, width = picture.shape[:2]
        self._picture, self.picture_px = picture, (width, height)
        around = around or Crop.whole(self.picture_px)
        reach = 0.55 * share * around.size_px
        reach *= abs(math.cos(around.angle_rad)) + abs(math.sin(around.angle_rad))
        self._rows, self._columns = _span(around.y, reach, height), _span(around.x, reach, width)
        shortest = min(each.stop - each.start for each in (self._rows, self._columns))
        self._levels: dict[int, Picture] = {}
        self._coarsest = shortest.bit_length() - 1

    def cut(self, matrix: NDArray[np.float64] | Matrix, out: Picture, black: bool = False) -> None:
        """Fill `out`, whose coordinates `matrix` maps to the picture's. Beyond the picture it is
        `black`, or else repeats the edge."""
        (a, b, x), (c, d, y) = matrix if isinstance(matrix, list) else matrix.tolist()
        step, level = math.sqrt(abs(a * d - b * c)), 0
        while step > _LONGEST_STEP * 2**level and level < self._coarsest:
            level += 1
        size, planes = 2**level, self._picture if isinstance(self._picture, Planes) else None
        half = size / 2  # OpenCV counts from pixels' centres.
        x += (a + b) / 2 - half - self._columns.start
        y += (c + d) / 2 - half - self._rows.start
        cv2.warpAffine(
            self._level(level),
            np.array([[a / size, b / size, x / size], [c / size, d / size, y / size]]),
            out.shape[1::-1],
            out,
            cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            cv2.BORDER_CONSTANT if black else cv2.BORDER_REPLICATE,
            BLACK_YUV if planes else (0, 0, 0),
        )
        if planes:
            cv2.transform(out, planes.to_bgr, out)

    def _level(self, level: int) -> Picture:
        if level not in self._levels:
            self._levels[level] = self._make(level)
        return self._levels[level]

    def _make(self, level: int) -> Picture:
        if isinstance(self._picture, Planes):
            if level < 2:
                return self._picture.part(self._rows, self._columns, halved=level == 1)
        elif level == 0:
            return self._picture[self._rows, self._columns]
        finer = self._level(level - 1)
        height, width = finer.shape[0] // 2, finer.shape[1] // 2
        even = finer[: 2 * height, : 2 * width]
        return np.asarray(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def _span(middle: float, reach: float, length: int) -> slice:
    """It starts on a fixed grid, so that the halved pixels do not change as the crop moves."""
    start = min(max(int(middle - reach), 0), length - 1) & ~15
    return slice(start, min((max(int(middle + reach), start) + 2) & ~1, length))
