"""Our own network, which reads a face's points from the pixels around where they last were.

It sees each eye and each half of the mouth by itself, so it cannot lean toward symmetry. It also
says how far each point may be out, which are covered, and how the head is turned.
"""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.assets import MODELS
from hemiface.tracking.crop import Pyramid
from hemiface.tracking.depth import with_depths
from hemiface.tracking.face import Picture
from hemiface.tracking.landmarks import LIP_EDGES, NAMES, rows
from hemiface.tracking.patches import (
    EYE_DISTANCE_MM,
    GUIDES,
    MOUTH,
    SHEET,
    SHEET_SHAPE,
    eye_distance_px,
    placed,
)
from hemiface.tracking.runtime import ComputeDevice, open_model

MODEL = MODELS / "tracker.onnx"

ByRegion = list[list[float]]  # [side][region]

_TO_MM = np.stack([patch.to_mm for patch in SHEET], axis=1)
_ANCHORING = np.stack([patch.anchoring for patch in SHEET], axis=1)
_BANDS = [slice(*ends) for ends in pairwise([0, *accumulate(p.size_px[1] for p in SHEET)])]

# The network's outputs, for one side.
_NAMES = [name for patch in SHEET for name in patch.names]
_PATCH_OF = np.repeat(range(len(SHEET)), [len(patch.names) for patch in SHEET])
_MM_PER_PX = np.array([patch.mm_per_px for patch in SHEET], np.float32)[_PATCH_OF]
_TO_ROWS = np.eye(len(NAMES), dtype=np.float32)[rows(*_NAMES).ravel()].T
# A guide has a say only where the finer patch is covered or unsure. The mouth's have least, since
# the head's patch sees both corners, and moves one with the other.
_SAY = np.full(len(_NAMES), 1.02, np.float32)
_SAY[-len(GUIDES) :] = [0.02 if name.startswith("eye") else 0.012 for name in GUIDES]
_SAY_LOST_IF_COVERED = (_PATCH_OF < 2).astype(np.float32)


def _outputs(*names: str) -> list[int]:
    return [_NAMES.index(name) for name in names]


# Each upper edge faces a lower one, and cannot cross it.
_UPPER, _LOWER = (
    np.array(
        _outputs(*(f"lid_{e}{at}" for at in ("_inner", "", "_outer")), *LIP_EDGES[f"{e}_inner"])
    )
    for e in ("upper", "lower")
)
# A smaller gap between lids is mostly the network's doubt of whether they meet, so it is shrunk.
_SURE_GAP_PX = np.where(_PATCH_OF[_UPPER] == 0, 1.0, 1e-3) / _MM_PER_PX[_UPPER]
# Hair often hides the outer part of a brow, which is then placed from the rest. The lips count as
# covered when most of them are.
_WITNESSES = (
    ("brow", "brow_mid_inner"),
    *((name,) for name in ("lid_upper", "lid_lower", "corner")),
    MOUTH.names[1:-2],
)
_WITNESS = np.array([np.eye(len(_NAMES))[_outputs(*w)].mean(axis=0) for w in _WITNESSES], "f4").T

# Small shifts of the patches, in their own pixels, and zooms. Their errors partly cancel.
_SHAKES = np.array(
    [
        [[zoom, 0, x + (1 - zoom) * 32], [0, zoom, y + (1 - zoom) * 40], [0, 0, 1]]
        for x, y, zoom in ((0, 0, 1), (-2, -1, 1.05), (2, 1, 0.95), (-1, 2, 0.95), (1, -2, 1.05))
    ]
)


_MIRRORED = np.array([[-1, 0, SHEET_SHAPE[1]], [0, 1, 0], [0, 0, 1]])


@dataclass(frozen=True, slots=True)
class Reading:
    """What the network made of one picture."""

    points: NDArray[np.float32]
    error_px: NDArray[np.float32]  # as in `Face`
    pose_deg: tuple[float, float]  # yaw and pitch, from the line of sight
    covered: ByRegion  # probabilities
    blurred: ByRegion
    sheets: Picture  # what the network saw of each side
    off_mm: float = 0.0  # how far the worst patch was from where it belonged


def eight_bit_copy(model: Path) -> Path:
    return model.with_stem(f"{model.stem}_8bit")


class FaceReader:
    """The tracker's network: in 8 bits for video on a CPU, and in floats for a photo."""

    def __init__(self, device: ComputeDevice, model: Path = MODEL) -> None:
        example = np.random.default_rng(0).integers(256, size=(2, *SHEET_SHAPE), dtype=np.uint8)
        self._model = self._quick_model = open_model(model, example, device)
        copy = eight_bit_copy(model)
        if self._model.device == "cpu" and copy.exists():
            self._quick_model = open_model(copy, example, "cpu")

    @property
    def device(self) -> str:
        return self._model.device

    def __call__(self, pyramid: Pyramid, guess: NDArray[np.float32]) -> Reading:
        matrices = placed(_TO_MM, _ANCHORING, guess)
        sheets = _cut(pyramid, matrices)
        found, whole = self._quick_model(sheets)
        return _reading(_in_picture(found, matrices), found, whole, sheets, guess)

    def carefully(self, pyramid: Pyramid, guess: NDArray[np.float32]) -> Reading:
        """The mean of several readings in full precision."""
        matrices = placed(_TO_MM, _ANCHORING, guess) @ _SHAKES[:, None, None]
        # The head's second view is its first, mirrored.
        matrices[:, 1, -1] = matrices[:, 0, -1] @ _MIRRORED
        sheets = np.concatenate([_cut(pyramid, each) for each in matrices])
        found, whole = (each.reshape(-1, 2, *each.shape[1:]) for each in self._model(sheets))
        places = np.mean(list(map(_in_picture, found, matrices)), axis=0)
        return _reading(places, found.mean(axis=0), whole.mean(axis=0), sheets[:2], guess)


def _cut(pyramid: Pyramid, matrices: NDArray[np.float64]) -> Picture:
    left, right = sheets = np.empty((2, *SHEET_SHAPE), np.uint8)
    for patch, band, own, twin in zip(SHEET, _BANDS, *matrices.tolist(), strict=True):
        pyramid.cut(own, left[band])
        if patch.central:
            cv2.flip(left[band], 1, right[band])
        else:
            pyramid.cut(twin, right[band])
    return sheets


def _in_picture(found: NDArray[np.float32], matrices: NDArray[np.float64]) -> NDArray[np.float64]:
    upper, lower = found.take(_UPPER, axis=1), found.take(_LOWER, axis=1)
    middle = (upper[..., :2] + lower[..., :2]) / 2
    places = np.ones((2, len(_NAMES), 3, 1))
    places[:, :, :2, 0] = found[..., :2]
    places[:, _UPPER, 0, 0] = places[:, _LOWER, 0, 0] = middle[..., 0]
    half_gap = np.maximum(lower[..., 1] - middle[..., 1], 0)
    half_gap *= np.minimum(2 * half_gap / _SURE_GAP_PX, 1)
    places[:, _UPPER, 1, 0] = middle[..., 1] - half_gap
    places[:, _LOWER, 1, 0] = middle[..., 1] + half_gap
    return (matrices.take(_PATCH_OF, axis=1) @ places)[..., 0]


def _reading(
    places: NDArray[np.float64],
    found: NDArray[np.float32],
    whole: NDArray[np.float32],
    sheets: Picture,
    guess: NDArray[np.float32],
) -> Reading:
    errors_mm, covered = found[..., 2] * _MM_PER_PX, found[..., 3]
    say = (_SAY - _SAY_LOST_IF_COVERED * covered) / (errors_mm * errors_mm)
    shares = _TO_ROWS * say.ravel()
    shares /= shares.sum(axis=1, keepdims=True)
    (*left_blur, left_yaw, left_pitch), (*right_blur, right_yaw, right_pitch) = whole.tolist()
    pose_deg = (left_yaw - right_yaw) / 2, (left_pitch + right_pitch) / 2
    points = with_depths(shares @ places.reshape(-1, 2), pose_deg)
    px_per_mm = eye_distance_px(points) / EYE_DISTANCE_MM
    # Blur is seldom local, and a smooth patch alone can be mistaken for it.
    mean = sum(left_blur + right_blur) / 4
    return Reading(
        points,
        (shares @ errors_mm.ravel()) * np.float32(px_per_mm),
        pose_deg,
        [
            [brow, max(lids), max(corner, lips)]
            for brow, *lids, corner, lips in (covered @ _WITNESS).tolist()
        ],
        [
            [(each + mean) / 2 for each in (eye, eye, mouth)]
            for eye, mouth in (left_blur, right_blur)
        ],
        sheets,
        float(np.abs(_ANCHORING @ (points - guess)[:, :2]).max()) / px_per_mm,
    )
