"""The picture, with the face's regions drawn on it."""

from collections.abc import Collection

import numpy as np
from vispy import gloo

from hemiface.tracking.face import CLEAR, Picture, Sight
from hemiface.ui.canvas import Canvas, Triangles
from hemiface.ui.overlay import overlay
from hemiface.vocabulary import Region, Side

_VERTEX = """
attribute vec2 corner;
uniform vec2 extent;
varying vec2 place;
void main() {
    gl_Position = vec4((2.0 * corner - 1.0) * extent, 0.0, 1.0);
    place = corner;
}
"""
_FRAGMENT = """
uniform sampler2D picture;
varying vec2 place;
void main() { gl_FragColor = vec4(texture2D(picture, place).bgr, 1.0); }
"""
MAX_TRIM = 1.25  # to fill the widget, a picture may be enlarged by this much past fitting it


class PictureView(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.mirror = False  # for display only: L and R still mark the patient's sides
        self._size_px: np.ndarray | None = None
        self._points: np.ndarray | None = None
        self._sight = CLEAR
        self._lit: Collection[tuple[Side | None, Region | None]] = ()
        self._waiting: Picture | None = None
        self._texture = gloo.Texture2D(shape=(2, 2, 3), interpolation="linear")
        self._program = gloo.Program(_VERTEX, _FRAGMENT)
        self._program["corner"] = np.array([(0, 0), (1, 0), (0, 1), (1, 1)], np.float32)
        self._program["picture"] = self._texture

    def set(
        self,
        picture: Picture,
        points: np.ndarray | None = None,
        sight: Sight = CLEAR,
        lit: Collection[tuple[Side | None, Region | None]] = (),
    ) -> None:
        """`points` are a Face's, in this picture's pixels. `lit` are the regions to light up."""
        # Uploaded only when drawn: VisPy would queue every picture of a minimised window.
        self._waiting = picture
        self._size_px = np.array(picture.shape[1::-1])
        self._points, self._sight, self._lit = points, sight, lit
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
        room = np.array([width, height])
        fit, fill = sorted(room / self._size_px)
        scale = fill if fill < fit * MAX_TRIM else fit
        flip = np.array([-1 if self.mirror else 1, 1])
        shown = self._size_px * scale
        self._program["extent"] = shown / room * flip * (1, -1)
        self._program.draw("triangle_strip")
        if self._points is None:
            return []
        points = (self._points[:, :2] - self._size_px / 2) * scale * flip + room / 2
        return overlay(points, self._sight, self._lit, (np.zeros(2), room))
