"""One chart of a patient's course at a time. The report has them all."""

from collections.abc import Sequence
from datetime import date

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox

from hemiface.clinic.charts import CourseChart
from hemiface.clinic.documents.charts import course_chart
from hemiface.face.grading.estimate import CAVEAT
from hemiface.screens.document import Text
from hemiface.screens.document_view import DocumentView
from hemiface.screens.forms import Choice

_NEEDS_A_VISIT = "Examine them, score a visit, or add photos of one."
_NEEDS_A_DAY = "A course needs dates. Open the undated visit, and correct its day under More."


class CourseView(DocumentView):
    """A chart that fills its room. Put `choice` wherever it fits."""

    def __init__(self) -> None:
        super().__init__("Course")
        self.choice = Choice("Chart", {})
        self.choice.setPlaceholderText("Course")
        self.choice.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.choice.activated.connect(self._draw)
        self._charts: dict[str, CourseChart] = {}
        self._days: tuple[Sequence[date], Sequence[date]] = (), ()
        self._undated = False

    def show_charts(
        self, charts: Sequence[CourseChart], treated: Sequence[date], undated: bool
    ) -> None:
        self._charts = {chart.title: chart for chart in charts}
        days = sorted({day for chart in charts for line in chart.lines for day, *_ in line.points})
        self._days, self._undated = (days, treated), undated
        self.choice.offer({title: title for title in self._charts}, self.choice.chosen)
        self.choice.setEnabled(bool(charts))
        self._draw()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._draw()

    def _draw(self) -> None:
        if chart := self._charts.get(self.choice.chosen):
            drawn = course_chart(chart, *self._days, max(self.room - 26, 90))
            self.show_blocks([drawn, Text(f"Our estimates: {CAVEAT}", "quiet")])
        else:
            self.show_blocks([Text(_NEEDS_A_DAY if self._undated else _NEEDS_A_VISIT, "quiet")])
