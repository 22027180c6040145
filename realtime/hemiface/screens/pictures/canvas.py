"""A VisPy canvas that draws all of its lines and areas in one call.

Each VisPy visual costs a draw call and much Python, which software OpenGL cannot afford.
"""

from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QWidget
from vispy import app, gloo

from hemiface.screens import theme

# Rows of x and y in the widget's pixels, distance from the line's middle, half its width, and RGBA.
Triangles = NDArray[np.float32]

_VERTEX = """
attribute vec4 shape;
attribute vec4 colour;
uniform vec2 size;
varying vec2 edge;
varying vec4 ink;
void main() {
    gl_Position = vec4((2.0 * shape.xy / size - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
    edge = shape.zw;
    ink = colour;
}
"""
_FRAGMENT = """
varying vec2 edge;
varying vec4 ink;
void main() {
    gl_FragColor = vec4(ink.rgb, ink.a * clamp(edge.y + 0.5 - abs(edge.x), 0.0, 1.0));
}
"""
_LAYOUT = np.dtype([("shape", np.float32, 4), ("colour", np.float32, 4)])
_END = np.array([0, 0, 1, 1, 0, 1])[:, None]
_ACROSS = np.array([-1, 1, -1, -1, 1, 1])[:, None]


def stroke(path: ArrayLike, width_px: float, colour: theme.Ink) -> Triangles:
    """A smooth-edged line through points. NaN breaks it."""
    points = np.asarray(path, np.float32)
    steps = np.diff(points, axis=0)
    lengths = np.hypot(*steps.T)
    drawn = lengths > 0
    starts, steps = points[:-1][drawn, None], steps[drawn, None]
    along = steps / lengths[drawn, None, None]
    reach = width_px / 2 + 0.5
    across = along[..., ::-1] * (-reach, reach)
    overlap = along * (width_px / 4) * (2 * _END - 1)  # closes the joints
    out = np.empty((len(steps), 6, 8), np.float32)
    out[..., :2] = starts + steps * _END + across * _ACROSS + overlap
    out[..., 2:3] = _ACROSS * reach
    out[..., 3:] = (width_px / 2, *theme.rgba(colour))
    return out.reshape(-1, 8)


def area(outline: ArrayLike, colour: theme.Ink, alpha: float = 1.0) -> Triangles:
    """A filled convex shape."""
    points = np.asarray(outline, np.float32)
    out = np.empty((len(points) - 2, 3, 8), np.float32)
    out[:, 0, :2], out[:, 1, :2], out[:, 2, :2] = points[0], points[1:-1], points[2:]
    out[..., 2:] = (0, 1, *theme.rgba(colour, alpha))
    return out.reshape(-1, 8)


def box(
    x0: float, y0: float, x1: float, y1: float, colour: theme.Ink, alpha: float = 1.0
) -> Triangles:
    return area([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], colour, alpha)


class _Repainter(QObject):
    """Repaints a canvas's window when it is uncovered. Beside a native OpenGL child, Qt leaves the
    other widgets stale unless a compositor has kept their pixels."""

    def __init__(self, canvas: QWidget) -> None:
        super().__init__(canvas)
        canvas.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind in (QEvent.Type.Show, QEvent.Type.Expose):
            window = cast(QWidget, self.parent()).window()
            if kind == QEvent.Type.Expose:
                window.update()
            elif handle := window.windowHandle():
                handle.installEventFilter(self)
        return False


class Canvas(app.Canvas):
    """Put `native` in a layout, and override `paint`."""

    def __init__(self) -> None:
        # Qt swaps the buffers; VisPy would do so a second time.
        super().__init__(
            app="pyside6", autoswap=False, dpi=96, config={"depth_size": 0, "stencil_size": 0}
        )
        # With a surface of its own, a new picture does not make Qt compose the whole window.
        self.native.setAttribute(Qt.WidgetAttribute.WA_DontCreateNativeAncestors)
        self.native.setAttribute(Qt.WidgetAttribute.WA_NativeWindow)
        _Repainter(self.native)
        self.native.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.native.setMinimumSize(120, 90)
        self._vertices = gloo.VertexBuffer(np.zeros(3, _LAYOUT))
        self._shapes = gloo.Program(_VERTEX, _FRAGMENT)

    def paint(self, width: int, height: int) -> list[Triangles]:
        """What to draw, back to front."""
        raise NotImplementedError

    def blend(self) -> None:
        """What is drawn next lets through what lies under it."""
        self.context.set_state(
            blend=True, blend_func=("src_alpha", "one_minus_src_alpha", "zero", "one")
        )

    def on_draw(self, _event: object) -> None:
        width, height, ratio = (
            self.native.width(),
            self.native.height(),
            self.native.devicePixelRatio(),
        )
        self.context.set_viewport(0, 0, round(width * ratio), round(height * ratio))
        self.context.set_state(blend=False, depth_test=False)
        self.context.clear(color=theme.rgba(theme.CARD), depth=False, stencil=False)
        shapes = self.paint(width, height)
        if any(map(len, shapes)):
            self._vertices.set_data(np.concatenate(shapes).view(_LAYOUT).ravel())
            self._shapes.bind(self._vertices)
            self._shapes["size"] = (width, height)
            self.blend()
            self._shapes.draw("triangles")
