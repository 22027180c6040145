"""The therapist's view of practice over the weeks."""

from functools import partial
from pathlib import Path

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from PySide6.QtWidgets import QListWidget, QStackedWidget

from hemiface.errors import HemifaceError
from hemiface.practice.logic.adherence import Day, totals
from hemiface.practice.logic.progress import Trend, smooth_words, trends
from hemiface.practice.storage.practice import days_in, read_practice
from hemiface.practice.ui import pack_actions
from hemiface.practice.ui.days_table import DaysTable
from hemiface.practice.ui.notice import Notice
from hemiface.practice.ui.practice_trend import draw_trend
from hemiface.practice.words import TITLES
from hemiface.screens import theme
from hemiface.screens.controls import Button
from hemiface.screens.dialogs import show_message
from hemiface.screens.jobs import Background
from hemiface.screens.layout import across, card
from hemiface.screens.pages import Page
from hemiface.store.packs.words import unpacked_sentences
from hemiface.store.places import find_sessions, patient_folder
from hemiface.vocabulary import counted

_DPI = 125  # makes the report's type the size of the window's


class ProgressPage(Page):
    """The page on the sessions in `folder`, which are one patient's."""

    def __init__(self, folder: Path, patient: str = "") -> None:
        super().__init__(f"Practice of {patient}" if patient else "Practice")
        self._folder, self._patient = folder, patient
        self.trends: list[Trend] = []
        self.figure = Figure(dpi=_DPI, facecolor=theme.CARD.name())
        self._canvas = FigureCanvasQTAgg(self.figure)
        self.days, self._pages = DaysTable(), QStackedWidget()
        self._pages.addWidget(self.days)
        self._pages.addWidget(self._canvas)
        self.exercises = QListWidget()
        self.exercises.setAccessibleName("Exercises")
        self.exercises.currentRowChanged.connect(self._draw)
        self.notice = Notice()
        self.notice.show_text("Reading the sessions")
        receive = Button("Open a file from home", self._receive, primary=True)
        own = patient and folder == patient_folder(patient)
        listed = card(self.exercises)
        listed.setFixedWidth(310)
        body = across(listed, (card(self._pages), 1))
        self.lay_out(body, (self.notice, 2), main=receive if own else None)
        self._reading = Background(self, self._list)
        self._reading.ask(partial(_read, folder))

    def _receive(self) -> None:
        if unpacked := pack_actions.receive(self, self._patient):
            self._reading.ask(partial(_read, self._folder))
            show_message(self, "Unpacked", " ".join(unpacked_sentences(unpacked)))

    def _list(self, found: tuple[list[Trend], list[Day], list[str]]) -> None:
        trends, every_day, problems = found
        self.exercises.clear()
        self.trends = trends
        self.days.show_days(every_day)
        done, prescribed = totals(part for day in every_day for part in day.parts)
        self.exercises.addItem(f"Day by day\n{done} of {prescribed} done")
        for trend in trends:
            days = counted(len(trend.days), "day")
            latest = smooth_words(*trend.smooth[-1])
            self.exercises.addItem(f"{TITLES[trend.movement]}\n{days}, last {latest}")
        self.exercises.setCurrentRow(0)
        if problems:
            more = f" ({len(problems) - 1} more cannot be read.)" if len(problems) > 1 else ""
            self.notice.show_text(problems[0] + more, wrong=True)
        elif every_day:
            self.notice.show_text(
                "Not clinically validated. A suggestion waits until you use it in the programme."
            )
        else:
            self.notice.show_text("No practice has been kept yet.")

    def _draw(self, row: int) -> None:
        self.figure.clear()
        self._pages.setCurrentWidget(self._canvas if row > 0 else self.days)
        if row > 0:
            draw_trend(self.figure, self.trends[row - 1], dark=theme.is_dark())
        self._canvas.draw_idle()


def _read(folder: Path) -> tuple[list[Trend], list[Day], list[str]]:
    try:
        practices, problems = read_practice(find_sessions(folder))
    except HemifaceError as error:
        return [], [], [str(error)]
    return trends(practices), days_in(folder, practices), problems
