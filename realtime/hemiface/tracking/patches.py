"""Where our networks look: an eye with its brow, half a mouth, the whole head, and half a face.

The right side's patches are flipped, so in every patch x runs outward, toward the ear, and y down.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from operator import add

import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.landmarks import BONY, EYE_CORNERS, LIP_EDGES, NAMES, PAIRED, rows

# Patches are scaled as if every face had this usual distance between the eyes' centres.
EYE_DISTANCE_MM = 63.0

_ONE_HOT = np.eye(len(NAMES), dtype=np.float32)
_EYE_CENTRES = _ONE_HOT[EYE_CORNERS].mean(axis=1)
_BETWEEN_EYES = _EYE_CENTRES[0] - _EYE_CENTRES[1]


@dataclass(frozen=True)
class Patch:
    """A rectangle on one side of the face, level with the eyes."""

    name: str
    names: tuple[str, ...]  # the points that the network finds in it
    anchors: tuple[str, ...]  # their mean places the patch
    size_px: tuple[int, int]  # width, height
    anchor_px: tuple[float, float]
    mm_per_px: float
    central: bool = False  # placed by both sides' anchors, so that its two views are mirror images

    @cached_property
    def rows(self) -> NDArray[np.intp]:
        """Of its points, shaped (side, point)."""
        return rows(*self.names)

    @cached_property
    def anchoring(self) -> NDArray[np.float32]:
        """For each side, the weights that take all the points to the anchor."""
        own = _ONE_HOT[rows(*self.anchors)].mean(axis=1)
        return np.asarray((own + own[::-1]) / 2 if self.central else own, np.float32)

    @cached_property
    def to_mm(self) -> NDArray[np.float64]:
        """For each side, the 2×3 map from pixels to millimetres from the anchor, unflipped."""
        step, (x, y) = self.mm_per_px, self.anchor_px
        own = np.array([[step, 0, -step * x], [0, step, -step * y]])
        return np.array([own, own * [[-1], [1]]])

    def matrices(self, points: NDArray[np.float32]) -> NDArray[np.float64]:
        """For each side, the 2×3 map from this patch to the picture."""
        return placed(self.to_mm, self.anchoring, points)


def placed(to_mm: NDArray, anchoring: NDArray, points: NDArray[np.float32]) -> NDArray[np.float64]:
    """As `Patch.matrices`, for any stack of patches at once."""
    dx, dy, dz = (_BETWEEN_EYES @ points).tolist()
    gain = math.hypot(dx, dy, dz) / (EYE_DISTANCE_MM * math.hypot(dx, dy) + 1e-9)
    matrices = np.array([[gain * dx, -gain * dy], [gain * dy, gain * dx]]) @ to_mm
    matrices[..., 2] += anchoring @ points[:, :2]
    return matrices


def eye_distance_px(points: NDArray[np.float32]) -> float:
    """Between the eyes' centres, depth included, so that it holds when the head turns."""
    left, right = (map(add, *corners) for corners in points.take(EYE_CORNERS, axis=0).tolist())
    return max(math.dist(left, right) / 2, 1e-3)


_EYE_ENDS = ("eye_outer", "eye_inner")
_MOUTH_ANCHORS = ("corner", "corner", "lip_upper_inner_middle", "lip_lower_inner_middle")
_EYE_NAMES = tuple(name for name in PAIRED if name.startswith(("brow", "eye", "lid", "iris")))
_LIP_NAMES = tuple(name for edge in LIP_EDGES.values() for name in edge)
# The head's patch also finds these, roughly, for when the other patches miss them or are covered.
GUIDES = (*_EYE_ENDS, *_MOUTH_ANCHORS[1:])

# Tall enough for a fully raised brow and a sagging lower lid.
EYE = Patch("eye", _EYE_NAMES, _EYE_ENDS, (64, 80), (30, 59), 0.8)
MOUTH = Patch(
    "mouth", ("corner", *_LIP_NAMES, "ala", "subnasale"), _MOUTH_ANCHORS, (64, 64), (29, 36), 1.0
)
HEAD = Patch("head", (*BONY, "chin", *GUIDES), _EYE_ENDS, (64, 64), (32, 19), 2.7, central=True)
# The network's input is these, one above another.
SHEET = (EYE, MOUTH, HEAD)
SHEET_SHAPE = (sum(patch.size_px[1] for patch in SHEET), 64, 3)

# From the forehead to the chin, and from the midline to the edge of the cheek.
HALF_FACE = Patch("half", (), ("nose_root", "nose_side"), (64, 176), (12, 65), 1.0)
