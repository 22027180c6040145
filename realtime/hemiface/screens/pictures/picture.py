"""The picture, with the face's regions drawn on it."""

from collections.abc import Collection

import numpy as np
from vispy import gloo

from hemiface.screens.pictures.canvas import Canvas, Triangles
from hemiface.screens.pictures.movement_map import MovementMap, map_corners
from hemiface.screens.pictures.overlay import overlay
from hemiface.tracking.face import CLEAR, Picture, Visibility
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
# The movement map is one texture, with the left side above the right.
_MAP_VERTEX = """
attribute vec4 corner;
varying vec2 place;
void main() {
    gl_Position = vec4(corner.xy, 0.0, 1.0);
    place = corner.zw;
}
"""
_MAP_FRAGMENT = """
uniform sampler2D map;
varying vec2 place;
void main() { gl_FragColor = texture2D(map, place); }
"""
_MAP_PLACES = np.array([[(x, (side + y) / 2) for y in (0, 1) for x in (0, 1)] for side in (0, 1)])
_TWO_TRIANGLES = [0, 1, 2, 1, 2, 3]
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
        self._map: MovementMap | None = None
        self._map_texture = gloo.Texture2D(shape=(2, 2, 4), interpolation="linear")
        self._map_program = gloo.Program(_MAP_VERTEX, _MAP_FRAGMENT)
        self._map_program["map"] = self._map_texture

    def set(
        self,
        picture: Picture,
        points: np.ndarray | None = None,
        sight: Visibility = CLEAR,
        lit: Collection[tuple[Side | None, Region | None]] = (),
        moved: MovementMap | None = None,
    ) -> None:
        """`points` are a Face's, in this picture's pixels. `lit` are the regions to light up."""
        # Uploaded only when drawn: VisPy would queue every picture of a minimised window.
        self._waiting = picture
        self._size_px = np.array(picture.shape[1::-1])
        self._points, self._sight, self._lit, self._map = points, sight, lit, moved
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
        if self._map:
            self._draw_map(self._map, (2 * map_corners(points) / room - 1) * (1, -1))
        return overlay(points, self._sight, self._lit, (np.zeros(2), room))

    def _draw_map(self, moved: MovementMap, corners: np.ndarray) -> None:
        self._map_texture.set_data(np.vstack(list(moved.pixels)))
        vertices = np.dstack([corners, _MAP_PLACES])[:, _TWO_TRIANGLES]
        self._map_program["corner"] = vertices.reshape(-1, 4).astype(np.float32)
        self.blend()
        self._map_program.draw("triangles")
