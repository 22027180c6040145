"""The regions' outlines and the letters L and R, as shapes to draw over a face."""

from collections.abc import Collection
from math import nan

import numpy as np

from hemiface.screens import theme
from hemiface.screens.pictures.canvas import Triangles, area, stroke
from hemiface.screens.pictures.outlines import BREAK, outline
from hemiface.tracking.face import Visibility
from hemiface.tracking.landmarks import row
from hemiface.vocabulary import REGIONS, SIDES, SKIN_REGIONS, Region, Side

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
BADGE_PX = 23


def overlay(
    points: np.ndarray,
    sight: Visibility,
    lit: Collection[tuple[Side | None, Region | None]],
    bounds: tuple[np.ndarray, np.ndarray],
) -> list[Triangles]:
    """`points` are in the widget's pixels. The letters stay within the corners `bounds`."""
    shapes = []
    ears = points[[row("temple", side) for side in SIDES]]
    across = ears[0] - ears[1]
    breadth = float(np.hypot(*across)) or 1.0
    for s, side in enumerate(SIDES):
        plain = [BREAK]
        for region, status in zip(REGIONS, sight[s], strict=True):
            if status != "ok":
                continue
            path = outline(points, region, s)
            if (side, region) in lit:
                centre = (np.nanmin(path, axis=0) + np.nanmax(path, axis=0)) / 2
                axes = np.array([across, across[::-1] * (-1, 1)]) * [[0.17], [0.12]]
                halo = centre + _CIRCLE @ axes
                shapes += [
                    area(halo, theme.on_dark(theme.FLAG), 0.15),
                    stroke(halo, 3, theme.on_dark(theme.FLAG)),
                ]
                shapes.append(stroke(path, 2.5, theme.on_dark(theme.FLAG)))
            else:
                plain.append(path)
        shapes += [
            stroke(outline(points, r, s), 3, theme.on_dark(theme.FLAG))
            for r in SKIN_REGIONS
            if (side, r) in lit
        ]
        shapes.append(stroke(np.vstack(plain), 2, theme.on_dark(theme.SIDE[side])))
        # Beside the head, wherever that lies: a patient on their side has L above or below.
        centre = ears[s] + across * (1, -1)[s] * (0.18 + BADGE_PX / breadth)
        centre = np.clip(centre, bounds[0] + BADGE_PX + 4, bounds[1] - BADGE_PX - 4)
        disc = centre + _CIRCLE * BADGE_PX
        shapes += [area(disc, theme.SHADE, 0.85), stroke(disc, 2, theme.on_dark(theme.SIDE[side]))]
        shapes.append(stroke(centre + _LETTERS[side] * 11, 3.5, theme.on_dark(theme.SIDE[side])))
    return shapes
