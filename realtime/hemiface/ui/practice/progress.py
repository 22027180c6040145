"""The therapist's view of practice over the weeks."""

from functools import partial
from pathlib import Path

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QVBoxLayout, QWidget

from hemiface.coaching.progress import Trend, smooth_words
from hemiface.coaching.words import TITLES
from hemiface.reports.practice_trend import draw_trend
from hemiface.sessions.practice import read_trends
from hemiface.ui import theme, wording
from hemiface.ui.controls import Button, Card, Line
from hemiface.ui.forms import CHOICE_STYLE
from hemiface.ui.jobs import Background
from hemiface.ui.layout import SIZE_PX
from hemiface.ui.practice.notice import Notice

_DPI = 125  # makes the report's type the size of the window's


class ProgressWindow(QWidget):
    """`folder` holds one patient's sessions."""

    def __init__(self, folder: Path, patient: str = "") -> None:
        super().__init__()
        self.setObjectName("screen")
        self.setWindowTitle("Hemiface")
        self.setStyleSheet(CHOICE_STYLE)
        self.resize(*SIZE_PX)
        self.trends: list[Trend] = []
        self.figure = Figure(dpi=_DPI, facecolor=theme.CARD)
        self._canvas = FigureCanvasQTAgg(self.figure)
        self.exercises = QListWidget()
        self.exercises.setAccessibleName("Exercises")
        self.exercises.setFixedWidth(290)
        self.exercises.currentRowChanged.connect(self._draw)
        self.notice = Notice()
        self.notice.tell("Reading the sessions")

        middle, foot = QHBoxLayout(), QHBoxLayout()
        middle.addWidget(self.exercises)
        middle.addWidget(Card("", self._canvas), 1)
        foot.addWidget(self.notice, 1)
        foot.addWidget(Button("Close", self.close, "Esc"))
        page = QVBoxLayout(self)
        page.setSpacing(theme.GAP_PX)
        title = f"Practice of {patient}" if patient else "Practice"
        page.addWidget(Line(title, theme.HEADLINE_PX, bold=True))
        page.addLayout(middle, 1)
        page.addLayout(foot)
        Background(self, self._list).ask(partial(read_trends, folder))

    def _list(self, found: tuple[list[Trend], list[str]]) -> None:
        trends, problems = found
        self.trends = trends
        for trend in trends:
            days = wording.counted(len(trend.days), "day")
            latest = smooth_words(*trend.smooth[-1])
            self.exercises.addItem(f"{TITLES[trend.movement]}\n{days}, last {latest}")
        self.exercises.setCurrentRow(0)
        if problems:
            more = f" ({len(problems) - 1} more cannot be read.)" if len(problems) > 1 else ""
            self.notice.tell(problems[0] + more, wrong=True)
        elif trends:
            self.notice.tell(
                "Not clinically validated. A suggestion waits until you use it in the programme."
            )
        else:
            self.notice.tell("No practice has been kept yet.")

    def _draw(self, row: int) -> None:
        self.figure.clear()
        if row >= 0:
            draw_trend(self.figure, self.trends[row], dark=True)
        self._canvas.draw_idle()
