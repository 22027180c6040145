"""Training examples: a labelled face, and tiles of it. A tile is a patch with a margin."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.crop import Pyramid
from hemiface.tracking.face import Picture
from hemiface.tracking.landmarks import LIP_EDGES
from hemiface.tracking.patches import EYE, HEAD, MOUTH, Patch

PX_PER_MM = 1.6
# Width and height, where the patch's anchor lies, and pixels to the millimetre.
FRAMES = {
    EYE: ((120, 144), (57, 99), PX_PER_MM),
    MOUTH: ((144, 144), (62, 80), PX_PER_MM),
    HEAD: ((120, 120), (60, 40), 0.53),
}

BROW = slice(0, 5)
OUTER, INNER = EYE.names.index("eye_outer"), EYE.names.index("eye_inner")
UPPER = [EYE.names.index(f"lid_upper{part}") for part in ("_inner", "", "_outer")]
LOWER = [EYE.names.index(f"lid_lower{part}") for part in ("_inner", "", "_outer")]
IRIS = slice(EYE.names.index("iris"), None)
LIPS = {edge: [MOUTH.names.index(name) for name in names] for edge, names in LIP_EDGES.items()}


@dataclass(frozen=True)
class Labelled:
    """A picture of a face, with a row for each of `landmarks.NAMES`."""

    encoded: bytes
    points: NDArray[np.float32]  # as in `Face`
    weights: NDArray[np.float32]  # how far each point is trusted, from 0 to 1
    covered: NDArray[np.float32]  # 0 or 1, or NaN where that is not known
    pose_deg: tuple[float, float]  # yaw and pitch
    real: bool = True
    sharp: bool = True  # or else it is not known to be free of blur
    hair: bytes = b""  # an encoded mask of what an avatar's hair hides


@dataclass
class Tile:
    """One side's region, x outward and y down. The other fields are as in `Labelled`."""

    patch: Patch
    pixels: Picture
    points: NDArray[np.float32]
    weights: NDArray[np.float32]
    covered: NDArray[np.float32]
    pose_deg: tuple[float, float]
    real: bool
    sharp: bool
    cover: NDArray[np.uint8] | None = None  # 255 where something was drawn over the face

    def copy(self) -> "Tile":
        return replace(self, points=self.points.copy(), weights=self.weights.copy())

    @property
    def is_eye(self) -> bool:
        return self.patch is EYE


def cut(face: Labelled, patch: Patch, side: int) -> Tile:
    size, anchor, px_per_mm = FRAMES[patch]
    matrix = patch.matrices(face.points)[side]
    axes = matrix[:, :2] / (patch.mm_per_px * px_per_mm)
    matrix = np.column_stack([axes, matrix @ [*patch.anchor_px, 1] - axes @ anchor])

    def pixels(encoded: bytes) -> Picture:
        picture = cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR)
        out = np.empty((*size[::-1], 3), np.uint8)
        Pyramid(np.asarray(picture, np.uint8)).cut(matrix, out)
        return out

    own, (yaw_deg, pitch_deg) = patch.rows[side], face.pose_deg
    return Tile(
        patch,
        pixels(face.encoded),
        cv2.transform(face.points[None, own, :2], cv2.invertAffineTransform(matrix))[0],
        face.weights[own],
        face.covered[own],
        (-yaw_deg if side else yaw_deg, pitch_deg),
        face.real,
        face.sharp,
        pixels(face.hair)[..., 0].copy() if face.hair and patch is EYE else None,
    )
