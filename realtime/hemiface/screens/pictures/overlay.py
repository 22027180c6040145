"""The regions' outlines and the letters L and R, as shapes to draw over a face."""

from collections.abc import Collection
from math import nan

import numpy as np

from hemiface.screens import theme
from hemiface.screens.pictures.canvas import Triangles, area, stroke
from hemiface.screens.pictures.outlines import BREAK, middle, outline
from hemiface.tracking.face import Visibility
from hemiface.tracking.landmarks import row
from hemiface.vocabulary import REGIONS, SIDES, Region, Side

_TURN = np.linspace(0, 2 * np.pi, 33)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
# The letters are drawn as strokes, since text is slow in VisPy. They span -1 to 1 downward.
_LETTERS = {
    "left": np.array([(-0.45, -1), (-0.45, 0.95), (0.7, 0.95)]),
    "right": np.vstack(
        [
            [(-0.6, 1), (-0.6, -0.95)],
            _CIRCLE[np.r_[24:32:2, 0:9:2]] * 0.53 + (0.1, -0.42),
            [(-0.6, 0.11), (nan, nan), (0.05, 0.11), (0.7, 1)],
        ]
    ),
}
BADGE_PX = 16
Lit = Collection[tuple[Side | None, Region | None]]


def ring(points: np.ndarray, region: Region, side: int) -> np.ndarray:
    """The oval that marks a flag."""
    across = np.subtract(*points[[row("temple", each) for each in SIDES]])
    axes = np.array([across, across[::-1] * (-1, 1)]) * [[0.16], [0.11]]
    return middle(points, region, side) + _CIRCLE @ axes


def rings(points: np.ndarray, lit: Lit) -> list[Triangles]:
    amber = theme.on_dark(theme.FLAG)
    ovals = (ring(points, region, SIDES.index(side)) for side, region in lit if side and region)
    return [shape for oval in ovals for shape in (area(oval, amber, 0.1), stroke(oval, 3, amber))]


def overlay(points: np.ndarray, sight: Visibility, lit: Lit, room: np.ndarray) -> list[Triangles]:
    """`points` are in the widget's pixels, and the letters stay within its size, `room`. A region
    that is not measured has no outline."""
    shapes = []
    ears = points[[row("temple", side) for side in SIDES]]
    across = ears[0] - ears[1]
    breadth = float(np.hypot(*across)) or 1.0
    for s, side in enumerate(SIDES):
        ink = theme.on_dark(theme.SIDE[side])
        seen = (region for region, status in zip(REGIONS, sight[s], strict=True) if status == "ok")
        shapes.append(stroke(np.vstack([BREAK, *(outline(points, r, s) for r in seen)]), 1.5, ink))
        # Beside the head, wherever that lies: a patient on their side has L above or below.
        centre = ears[s] + across * (1, -1)[s] * (0.18 + BADGE_PX / breadth)
        centre = np.clip(centre, BADGE_PX + 6, room - BADGE_PX - 6)
        shapes.append(area(centre + _CIRCLE * BADGE_PX, theme.SHADE, 0.8))
        shapes.append(stroke(centre + _LETTERS[side] * 8, 2.6, ink))
    return [*shapes, *rings(points, lit)]
