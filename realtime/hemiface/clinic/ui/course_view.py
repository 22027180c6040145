"""One chart of a patient's course at a time. The report has them all."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox, QVBoxLayout, QWidget

from hemiface.clinic.charts import CourseChart, LineStyle
from hemiface.face.grading.estimate import CAVEAT
from hemiface.screens import theme
from hemiface.screens.chart_widget import ChartWidget
from hemiface.screens.controls import CENTRE, Brush
from hemiface.screens.forms import Choice
from hemiface.screens.layout import fill

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LINES: dict[LineStyle, theme.Ink] = {
    "own": theme.TEXT,
    "second": "#4aa8f0",
    "third": theme.themed("#9a4f96", "#d9a0e0"),
    "fourth": theme.themed("#8a7340", "#efd9a0"),
    "estimate": theme.ACCENT,
    "photo": theme.MUTED,
    "left": theme.SIDE["left"],
    "right": theme.SIDE["right"],
}
_LEGEND_PX, _LEAST_PX = 20, 50
_EMPTY = "Examine them, score a visit, or add photos of one."


class _Plot(ChartWidget[tuple[CourseChart, Sequence[date], Sequence[date]] | None]):
    """Its value is a chart, the course's days, and those of its treatments."""

    dpi = 110.0  # a screen is read from further away than a page

    def __init__(self) -> None:
        super().__init__(None)
        self.setMinimumHeight(28)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        if self.value is None:
            brush.text(
                QRectF(0, 0, width, height), _EMPTY, colour=theme.MUTED, align=CENTRE, wrap=True
            )
            return
        from hemiface.clinic.reports.charts.course import MARKS  # slow to load

        chart, _, treated = self.value
        keys = [(f"{MARKS[line.style][1]} {line.name}", _LINES[line.style]) for line in chart.lines]
        x = 0.0
        for text, colour in keys + [("1, 2…: treatments", theme.FLAG)] * bool(treated):
            brush.text(QRectF(x, 0, max(width - x, 0), _LEGEND_PX), text, theme.SMALL_PX, colour)
            x += brush.fontMetrics().horizontalAdvance(text) + 16
        box = QRectF(0, _LEGEND_PX, width, height - 2 * _LEGEND_PX)
        if box.height() < _LEAST_PX:
            return
        foot = QRectF(0, box.bottom(), width, _LEGEND_PX)
        brush.text(foot, f"Our estimates: {CAVEAT}", theme.SMALL_PX, theme.MUTED)
        self.paint_chart(brush, box)

    def draw_figure(self, figure: "Figure") -> None:
        from hemiface.clinic.reports.charts.course import CourseColours, draw_course  # slow to load

        if self.value:
            inks = CourseColours(
                {k: QColor(v).name() for k, v in _LINES.items()},
                *(ink.name() for ink in (theme.CARD, theme.LINE, theme.MUTED, theme.FLAG)),
            )
            draw_course(figure, *self.value, inks)


class CourseView(QWidget):
    """Put `choice` wherever it fits."""

    def __init__(self) -> None:
        super().__init__()
        self.choice, self.plot = Choice("Chart", {}), _Plot()
        self.choice.setPlaceholderText("Course")
        self.choice.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.choice.activated.connect(self._draw)
        self._charts: dict[str, CourseChart] = {}
        self._days: tuple[Sequence[date], Sequence[date]] = (), ()
        fill(self, QVBoxLayout(), [self.plot])

    def show_charts(self, charts: Sequence[CourseChart], treated: Sequence[date]) -> None:
        self._charts = {chart.title: chart for chart in charts}
        days = sorted({day for chart in charts for line in chart.lines for day, *_ in line.points})
        self._days = days, treated
        self.choice.offer({title: title for title in self._charts}, self.choice.chosen)
        self.choice.setEnabled(bool(charts))
        self._draw()

    def _draw(self) -> None:
        chart = self._charts.get(self.choice.chosen)
        self.plot.set(chart and (chart, *self._days))
