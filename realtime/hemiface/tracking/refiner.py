"""Our own network, which places lids, brows and the corners of the mouth from the pixels.

It sees one side at a time, so unlike the mesh it cannot lean toward symmetry.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hemiface.assets import MODELS
from hemiface.tracking.crop import Pyramid
from hemiface.tracking.face import Picture
from hemiface.tracking.fringe import fringed
from hemiface.tracking.landmarks import NAMES, rows
from hemiface.tracking.patches import EYE, MOUTH, SHEET_SHAPE
from hemiface.tracking.runtime import Device, open_model

MODEL = MODELS / "refiner.onnx"

_ROWS = rows(*EYE.names, *MOUTH.names)
_UPPER, _LOWER = (
    [EYE.names.index(f"lid_{lid}{part}") for part in ("_inner", "", "_outer")]
    for lid in ("upper", "lower")
)
# The lips follow their corner's correction by less the nearer they are to the midline.
_FOLLOWING = {
    "lip_upper_outer": 0.45,
    "lip_lower_outer": 0.45,
    "lip_upper_inner": 0.3,
    "lip_lower_inner": 0.3,
    "lip_upper": 0.1,
    "lip_lower": 0.1,
}
_LIPS, _LIP_SHARES = rows(*_FOLLOWING), np.array([*_FOLLOWING.values()])[:, None]
UNREFINED = np.setdiff1d(np.arange(len(NAMES)), _ROWS)

# Nudges of the patches, in their own pixels, whose errors partly cancel in the mean.
STRAIGHT = np.zeros((1, 2))
SHAKEN = np.array([(0, 0), (-2, -1), (2, 1), (-1, 2), (1, -2)])


@dataclass(frozen=True, slots=True)
class Refined:
    points: NDArray[np.float32]
    covered: NDArray[np.float32]  # a probability for each [side][region]
    blurred: NDArray[np.float32]
    sheets: Picture  # what the network saw of each side
    fringed: NDArray[np.float64]  # a doubt for each side's brow


class Refiner:
    def __init__(self, device: Device) -> None:
        example = np.random.default_rng(0).integers(256, size=(2, *SHEET_SHAPE), dtype=np.uint8)
        self._model = open_model(MODEL, example, device)

    def __call__(
        self, pyramid: Pyramid, guess: NDArray[np.float32], nudges: NDArray = STRAIGHT
    ) -> Refined:
        eyes, mouths = EYE.matrices(guess), MOUTH.matrices(guess)
        sheets = np.empty((len(nudges), 2, *SHEET_SHAPE), np.uint8)
        for pair, nudge in zip(sheets, nudges, strict=True):
            for sheet, eye, mouth in zip(pair, eyes, mouths, strict=True):
                for out, matrix in (
                    (sheet[: EYE.size_px[1]], eye),
                    (sheet[EYE.size_px[1] :], mouth),
                ):
                    moved = matrix.copy()
                    moved[:, 2] += matrix[:, :2] @ nudge
                    pyramid.cut(moved, out)
        found, flags = self._model(sheets.reshape(-1, *SHEET_SHAPE))
        found = found.reshape(len(nudges), 2, -1, 2).mean(axis=0) + nudges.mean(axis=0)
        flags = flags.reshape(len(nudges), 2, -1).mean(axis=0)

        # Each lid's points face the other's, and cannot cross them.
        found[:, _UPPER, 0] = found[:, _LOWER, 0] = (found[:, _UPPER, 0] + found[:, _LOWER, 0]) / 2
        overlap = np.maximum(found[:, _UPPER, 1] - found[:, _LOWER, 1], 0) / 2
        found[:, _UPPER, 1] -= overlap
        found[:, _LOWER, 1] += overlap
        hair = fringed(sheets[0], found)
        for part, matrices in ((found[:, :-1], eyes), (found[:, -1:], mouths)):
            part[:] = part @ matrices[:, :, :2].transpose(0, 2, 1) + matrices[:, None, :, 2]
        points = guess.copy()
        points[_ROWS, :2] = found
        points[_LIPS, :2] += _LIP_SHARES * (found[:, -1:] - guess[_ROWS[:, -1:], :2])
        # Blur is seldom local, and a smooth patch alone can be mistaken for it.
        blurred = (flags[:, [2, 2, 4]] + flags[:, [2, 4]].mean()) / 2
        return Refined(points, flags[:, [0, 1, 3]], blurred, sheets[0], hair)
