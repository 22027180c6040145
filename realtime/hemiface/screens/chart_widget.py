"""A widget that shows a matplotlib chart of its value."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPixmap

from hemiface.screens import theme
from hemiface.screens.controls import Brush, Painted, Value

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class ChartWidget(Painted[Value]):
    """Override `draw_figure`. To write beside the chart, override `draw` too, and call
    `paint_chart` from there. Matplotlib is slow, so the picture is kept until the value or the size
    changes."""

    dpi = 96.0

    def __init__(self, value: Value) -> None:
        super().__init__(value)
        self._picture = QPixmap()
        self._drawn_value, self._dark = value, theme.is_dark()

    def draw_figure(self, figure: "Figure") -> None:
        raise NotImplementedError

    def draw(self, brush: Brush, width: int, height: int) -> None:
        self.paint_chart(brush, QRectF(0, 0, width, height))

    def paint_chart(self, brush: Brush, box: QRectF) -> None:
        from hemiface.screens.figure_painter import paint_figure  # slow to load

        ratio = self.devicePixelRatio()
        size = (box.size() * ratio).toSize()
        if size.isEmpty():
            return
        stale = self._drawn_value is not self.value or self._dark != theme.is_dark()
        if stale or self._picture.size() != size:
            self._dark = theme.is_dark()
            self._drawn_value, self._picture = self.value, QPixmap(size)
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(Qt.GlobalColor.transparent)
            with QPainter(self._picture) as painter:
                whole = QRectF(0, 0, box.width(), box.height())
                paint_figure(painter, whole, self.draw_figure, self.dpi)
        brush.drawPixmap(box.topLeft(), self._picture)
