"""Painting a matplotlib figure with Qt, on a widget or on a page of a PDF.

Matplotlib lays the chart out, and Qt draws its paths and text. So a chart in a PDF stays sharp and
its text stays text, in the same fonts as the rest of the page.
"""

from collections.abc import Callable
from typing import Any

from matplotlib.backend_bases import FigureCanvasBase, GraphicsContextBase, RendererBase
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen

from hemiface.screens import theme

_DPI = 96  # that of Qt's pixels, and of a `Paper`'s units
_FONT_SCALE = 10  # Qt's fonts come in whole pixels, so text is set larger and then scaled down
_CAPS = {
    "butt": Qt.PenCapStyle.FlatCap,
    "round": Qt.PenCapStyle.RoundCap,
    "projecting": Qt.PenCapStyle.SquareCap,
}


def paint_figure(
    painter: QPainter, box: QRectF, draw: Callable[[Figure], None], dpi: float = _DPI
) -> None:
    """`draw` fills an empty figure of the box's size. A higher `dpi` enlarges text and marks."""
    figure = Figure((box.width() / dpi, box.height() / dpi), dpi, frameon=False)
    renderer = _Renderer(painter, box, dpi)
    _Canvas(figure, renderer)
    draw(figure)
    painter.save()
    try:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(box.topLeft())
        figure.draw(renderer)
    finally:
        painter.restore()


class _Canvas(FigureCanvasBase):
    """Lets the figure's layout measure text with our renderer."""

    def __init__(self, figure: Figure, renderer: RendererBase) -> None:
        super().__init__(figure)
        self._renderer = renderer

    def get_renderer(self) -> RendererBase:
        return self._renderer


class _Renderer(RendererBase):
    """Matplotlib draws markers and collections through `draw_path`. Images are not supported."""

    def __init__(self, painter: QPainter, box: QRectF, dpi: float) -> None:
        super().__init__()
        self._painter, self._box, self._dpi = painter, box, dpi
        self._y_down = Affine2D().scale(1, -1).translate(0, box.height())

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self._box.width(), self._box.height()

    def points_to_pixels(self, points: Any) -> Any:
        return points * self._dpi / 72

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        shape, painter = _qt_path(path, transform + self._y_down), self._painter
        painter.save()
        if clip := gc.get_clip_rectangle():
            painter.setClipRect(QRectF(*clip.transformed(self._y_down).bounds).normalized())
        if rgbFace is not None:
            painter.fillPath(shape, QColor.fromRgbF(*rgbFace))
        if gc.get_hatch():
            colour = QColor.fromRgbF(*to_rgba(gc.get_hatch_color()))
            painter.fillPath(shape, QBrush(colour, Qt.BrushStyle.BDiagPattern))
        if width := gc.get_linewidth():
            pen = QPen(QColor.fromRgbF(*gc.get_rgb()), self.points_to_pixels(width))
            pen.setCapStyle(_CAPS[gc.get_capstyle()])
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            dashes: Any = gc.get_dashes()[1]
            if dashes is not None:
                pen.setDashPattern([length / width for length in dashes])
            painter.strokePath(shape, pen)
        painter.restore()

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        """Text is drawn as typed, and never read as mathematics."""
        painter = self._painter
        painter.save()
        painter.translate(x, y)
        painter.rotate(-angle)
        painter.scale(1 / _FONT_SCALE, 1 / _FONT_SCALE)
        painter.setFont(self._font(prop))
        painter.setPen(QColor.fromRgbF(*gc.get_rgb()))
        painter.drawText(QPointF(), s)
        painter.restore()

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        metrics = QFontMetricsF(self._font(prop))
        width, ink = metrics.horizontalAdvance(s), metrics.tightBoundingRect(s)
        return width / _FONT_SCALE, ink.height() / _FONT_SCALE, ink.bottom() / _FONT_SCALE

    def _font(self, prop: FontProperties) -> QFont:
        size_px = round(self.points_to_pixels(prop.get_size_in_points()) * _FONT_SCALE)
        font = QFont(theme.font(size_px, prop.get_weight() == "bold"))
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        return font


def _qt_path(path: Path, transform: Transform) -> QPainterPath:
    shape = QPainterPath()
    shape.setFillRule(Qt.FillRule.WindingFill)
    add: dict[Any, Callable[..., None]] = {
        Path.MOVETO: shape.moveTo,
        Path.LINETO: shape.lineTo,
        Path.CURVE3: shape.quadTo,
        Path.CURVE4: shape.cubicTo,
        Path.CLOSEPOLY: lambda *_: shape.closeSubpath(),
    }
    for coordinates, code in path.iter_segments(transform):
        add[code](*map(float, coordinates))
    return shape
