"""The picture, with the face's regions drawn on it."""

import time
from collections.abc import Collection, Sequence
from functools import lru_cache
from math import nan

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage
from vispy import gloo

from hemiface.face.event import Event
from hemiface.live.preview import Steady
from hemiface.screens import theme, wording
from hemiface.screens.controls import Brush
from hemiface.screens.pictures.canvas import Canvas, Triangles, area, stroke
from hemiface.screens.pictures.movement_map import MovementMap, map_corners
from hemiface.screens.pictures.outlines import BREAK, middle, outline
from hemiface.tracking.face import CLEAR, Picture, Visibility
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
_VERTEX = """
attribute vec2 corner;
uniform vec2 extent;
uniform vec2 shift;
varying vec2 place;
void main() {
    gl_Position = vec4((2.0 * corner - 1.0) * extent + shift, 0.0, 1.0);
    place = corner;
}
"""
_FRAGMENT = """
uniform sampler2D picture;
varying vec2 place;
void main() { gl_FragColor = vec4(texture2D(picture, place).bgr, 1.0); }
"""
# Patches, such as the two sides of the movement map, lie one above another in one texture.
_PATCH_VERTEX = """
attribute vec4 corner;
varying vec2 place;
void main() {
    gl_Position = vec4(corner.xy, 0.0, 1.0);
    place = corner.zw;
}
"""
_PATCH_FRAGMENT = """
uniform sampler2D patches;
varying vec2 place;
void main() { gl_FragColor = texture2D(patches, place); }
"""
_TWO_TRIANGLES = [0, 1, 2, 1, 2, 3]
MAX_TRIM = 1.25  # to fill the widget, a picture may be enlarged by this much past fitting it
_MARGINS = (1.1, 1.36)  # the widget's size over the face's, when it closes in: least and wanted
_LABEL_PX = (132, 34)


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


class PictureView(Canvas):
    """The live picture. With `closes_in` it is cropped to the head, and follows it steadily."""

    def __init__(self) -> None:
        super().__init__()
        self.mirror = False  # for display only: L and R still mark the patient's sides
        self.closes_in = False
        self._steady = Steady()
        self._size_px: np.ndarray | None = None
        self._points: np.ndarray | None = None
        self._sight: Visibility | None = CLEAR
        self._flags: Sequence[Event] = ()
        self._waiting: Picture | None = None
        self._texture = gloo.Texture2D(shape=(2, 2, 3), interpolation="linear")
        self._program = gloo.Program(_VERTEX, _FRAGMENT)
        self._program["corner"] = np.array([(0, 0), (1, 0), (0, 1), (1, 1)], np.float32)
        self._program["picture"] = self._texture
        self._map: MovementMap | None = None
        self._patches = gloo.Texture2D(shape=(2, 2, 4), interpolation="linear")
        self._patch_program = gloo.Program(_PATCH_VERTEX, _PATCH_FRAGMENT)
        self._patch_program["patches"] = self._patches

    def set(
        self,
        picture: Picture,
        points: np.ndarray | None = None,
        sight: Visibility | None = CLEAR,
        flags: Sequence[Event] = (),
        moved: MovementMap | None = None,
    ) -> None:
        """`points` are a Face's, in this picture's pixels. With no `sight` there are no outlines,
        letters or numbers: only a ring around each flag."""
        # Uploaded only when drawn: VisPy would queue every picture of a minimised window.
        self._waiting = picture
        self._size_px = np.array(picture.shape[1::-1])
        self._points, self._sight, self._flags, self._map = points, sight, flags, moved
        self.update()

    def clear(self) -> None:
        if self._size_px is not None:
            self._size_px = self._waiting = None
            self.update()

    def paint(self, width: int, height: int) -> list[Triangles]:
        if self._size_px is None:
            return []
        if self._waiting is not None:
            self._texture.set_data(self._waiting)
            self._waiting = None
        room, flip = np.array([width, height]), np.array([-1 if self.mirror else 1, 1])
        scale, centre = self._framing(self._size_px, room)
        self._program["extent"] = self._size_px * scale / room * flip * (1, -1)
        self._program["shift"] = (self._size_px - 2 * centre) * scale / room * flip * (1, -1)
        self._program.draw("triangle_strip")
        if self._points is None:
            return []
        points = (self._points[:, :2] - centre) * scale * flip + room / 2
        if self._map and self._map.pixels[..., 3].any():
            self._draw_patches(self._map.pixels, map_corners(points), room)
        lit = {(flag.side, flag.region) for flag in self._flags}
        if self._sight is None:
            return rings(points, lit)
        self._draw_sizes(points, room)
        return overlay(points, self._sight, lit, room)

    def _framing(self, size: np.ndarray, room: np.ndarray) -> tuple[float, np.ndarray]:
        """The scale, and the pixel of the picture that is shown in the middle."""
        fit, fill = sorted(room / size)
        view = None
        if self.closes_in:  # in units of the picture's height, since its size in pixels varies
            points = None if self._points is None else self._points / size[1]
            view = self._steady.follow(time.monotonic(), points)
        if view is None:
            return fill if fill < fit * MAX_TRIM else fit, size / 2
        closest, wanted = (room.min() / (view[2] * size[1] * margin) for margin in _MARGINS)
        scale = max(wanted, min(fill, closest))
        half = np.minimum(room / scale, size) / 2
        return scale, np.clip(view[:2] * size[1], half, size - half)

    def _draw_sizes(self, points: np.ndarray, room: np.ndarray) -> None:
        labels, corners, size = [], [], np.array(_LABEL_PX)
        for flag in self._flags:
            if flag.side and flag.region:
                around = ring(points, flag.region, SIDES.index(flag.side))
                above = flag.region == "brow"  # where it hides no outline
                y = around[:, 1].min() - size[1] - 3 if above else around[:, 1].max() + 3
                corner = np.clip((around[:, 0].mean() - size[0] / 2, y), 0, room - size).round()
                corners.append(corner + size * [(0, 0), (1, 0), (0, 1), (1, 1)])
                labels.append(_label(wording.number(flag.size_mm, 1, " mm")))
        if labels:
            self._draw_patches(np.array(labels), np.array(corners), room)

    def _draw_patches(self, patches: np.ndarray, corners: np.ndarray, room: np.ndarray) -> None:
        """RGBA pictures of one size, each with its four corners in the widget's pixels."""
        count = len(patches)
        self._patches.set_data(np.vstack(list(patches)))
        places = [[(x, (n + y) / count) for y in (0, 1) for x in (0, 1)] for n in range(count)]
        vertices = np.dstack([(2 * corners / room - 1) * (1, -1), places])[:, _TWO_TRIANGLES]
        self._patch_program["corner"] = vertices.reshape(-1, 4).astype(np.float32)
        self.blend()
        self._patch_program.draw("triangles")


@lru_cache(maxsize=64)
def _label(text: str) -> np.ndarray:
    """Qt writes it, since text is slow in VisPy. It is twice its size, for dense screens."""
    width, height = _LABEL_PX
    image = QImage(2 * width, 2 * height, QImage.Format.Format_RGBA8888)
    image.fill(0)
    brush, pill = Brush(image), QRectF(20, 2, width - 40, height - 4)
    with brush:
        brush.setRenderHint(Brush.RenderHint.Antialiasing)
        brush.scale(2, 2)
        brush.block(pill, theme.on_dark(theme.FLAG), 15)
        brush.paragraph(pill, text, 18, theme.SHADE, bold=True)
    return np.array(image.constBits(), np.uint8).reshape(2 * height, 2 * width, 4)
