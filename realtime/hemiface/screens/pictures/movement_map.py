"""The movement map: how far the skin has moved from rest, as a picture to lay over each side.

Below the eyes it is what the skin's network read. The forehead and the lids take the movement of
the brow and of the eye, fading with the distance from them.
"""

from collections.abc import Sequence
from math import isnan
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QLinearGradient

from hemiface.face.measures.values import Excursion
from hemiface.screens import theme
from hemiface.screens.controls import LEFT, RIGHT, Brush
from hemiface.tracking.face import MAP_SHAPE, MAP_STEP_MM, MAP_UNIT_MM
from hemiface.tracking.landmarks import row, rows
from hemiface.tracking.neutral import NEUTRAL
from hemiface.vocabulary import Region

# Millimetres, and red, green, blue and opacity. None of the colours is the flags' amber.
RAMP = {
    1.0: (40, 200, 190, 0),
    2.5: (40, 200, 190, 55),
    5.0: (70, 225, 215, 90),
    8.0: (170, 255, 245, 120),
}
_LEVELS_MM = np.arange(256) * MAP_UNIT_MM
_COLOURS = np.array(
    [np.interp(_LEVELS_MM, list(RAMP), channel) for channel in zip(*RAMP.values(), strict=True)]
).T.astype(np.uint8)

# The picture covers one side of the average face, in millimetres outward and up from the eyes.
_TOP_MM, _BOTTOM_MM, _WIDE_MM, _PX_MM = 58, -118, 64, 2
_X, _Y = np.meshgrid(
    np.arange(_PX_MM / 2, _WIDE_MM, _PX_MM), np.arange(_TOP_MM - _PX_MM / 2, _BOTTOM_MM, -_PX_MM)
)
_CELL_X = (_X / MAP_STEP_MM).astype(np.float32)
_CELL_Y = ((-10 - _Y) / MAP_STEP_MM).astype(np.float32)
_BELOW_EYES = np.clip(-(_Y + 4) / 10, 0, 1)
_BROW = np.exp(-(((_X - 33) / 30) ** 4) - ((_Y - 27) / np.where(_Y > 27, 24, 11)) ** 2)
_LID = np.exp(-(((_X - 32) / 14) ** 4) - ((_Y - 4) / 6) ** 2)
_OUTLINE_MM = np.interp(-_Y, (-58, -40, 0, 35, 70, 100, 118), (30, 58, 64, 62, 54, 36, 8))
_INSIDE = np.clip((_OUTLINE_MM - _X) / 7, 0, 1) * np.clip((_TOP_MM - _Y) / 12, 0, 1)

_CORNERS_MM = np.array([(x, y, 1) for y in (_TOP_MM, _BOTTOM_MM) for x in (0, _WIDE_MM)])
_PLACED_BY = np.column_stack(
    [
        rows("eye_inner", "eye_outer", "cheekbone", "forehead", "ala"),
        np.tile([row(name) for name in ("forehead_top", "nasion", "subnasale", "chin")], (2, 1)),
    ]
)
_FIT = np.linalg.pinv(np.column_stack([NEUTRAL[_PLACED_BY[0], :2], np.ones(_PLACED_BY.shape[1])]))

# The middle and the half-axes of the regions that have no points of their own.
_OVALS_MM: dict[Region, tuple[tuple[float, float], tuple[float, float]]] = {
    "cheek": ((37, -34), (15, 17)),
    "chin": ((12, -97), (11, 11)),
}
_TURN = np.linspace(0, 2 * np.pi, 25)
WIDTH_PX = 290


class MovementMap(NamedTuple):
    pixels: NDArray[np.uint8]  # (side, row, column, RGBA), from the midline outward

    @classmethod
    def of(
        cls, moved: bytes, sides: Sequence[Excursion], difference: bool = False
    ) -> "MovementMap":
        """`moved` is as in `Result`. With `difference`, each side shows only what it moves more
        than the other. What was not measured is left clear."""
        cells = np.frombuffer(moved or bytes(np.prod(MAP_SHAPE)), np.uint8).reshape(MAP_SHAPE)
        upper_mm = np.abs([(side.brow_mm, side.eye_mm) for side in sides])
        if difference:
            both_read = not any(isnan(side.cheek_mm) for side in sides)
            cells = (cells - np.minimum(cells, cells[::-1])) * both_read
            upper_mm = upper_mm - upper_mm.min(axis=0)
        pixels = []
        for own, (brow, lid) in zip(cells, np.nan_to_num(upper_mm) / MAP_UNIT_MM, strict=True):
            lower = cv2.remap(own, _CELL_X, _CELL_Y, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
            levels = np.maximum.reduce([lower * _BELOW_EYES, brow * _BROW, lid * _LID])
            coloured = _COLOURS[levels.clip(0, 255).astype(np.uint8)]
            coloured[..., 3] = coloured[..., 3] * _INSIDE
            pixels.append(coloured)
        return cls(np.array(pixels))


def map_corners(points: NDArray) -> NDArray:
    """Where each side's picture goes among a face's points: top inner, top outer, bottom inner
    and bottom outer."""
    return _CORNERS_MM @ _FIT @ points[_PLACED_BY, :2]


def skin_outline(points: NDArray, region: Region, side: int) -> NDArray:
    centre, axes = _OVALS_MM[region]
    oval = centre + np.column_stack([np.cos(_TURN), np.sin(_TURN)]) * axes
    return np.column_stack([oval, np.ones(len(oval))]) @ _FIT @ points[_PLACED_BY[side], :2]


def draw_legend(brush: Brush, box: QRectF) -> None:
    least_mm, most_mm = min(RAMP), max(RAMP)
    bar = QRectF(box.right() - 126, box.center().y() - 5, 80, 10)
    ramp = QLinearGradient(bar.topLeft(), bar.topRight())
    for mm, (red, green, blue, alpha) in RAMP.items():
        ramp.setColorAt(
            (mm - least_mm) / (most_mm - least_mm), QColor(red, green, blue, alpha + 70)
        )
    brush.fillRect(bar, ramp)
    before = QRectF(box.left(), box.top(), bar.left() - box.left() - 6, box.height())
    brush.text(before, "Skin moved from rest   1", theme.SMALL_PX, theme.MUTED, RIGHT)
    after = QRectF(bar.right() + 6, box.top(), 42, box.height())
    brush.text(after, f"{most_mm:.0f} mm", theme.SMALL_PX, theme.MUTED, LEFT)
