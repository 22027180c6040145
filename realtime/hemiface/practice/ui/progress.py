"""The therapist's view of practice over the weeks."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QHeaderView,
    QListWidget,
    QStackedWidget,
    QTableWidget,
    QTableWidgetItem,
)

from hemiface.errors import HemifaceError
from hemiface.practice.logic.adherence import Day, totals
from hemiface.practice.logic.progress import Trend, smooth_words, trends
from hemiface.practice.storage.practice import days_in, read_practice
from hemiface.practice.ui import pack_actions
from hemiface.practice.ui.notice import Notice
from hemiface.practice.ui.practice_trend import draw_trend
from hemiface.practice.words import TITLES, part_title
from hemiface.screens import theme
from hemiface.screens.controls import Button
from hemiface.screens.dialogs import show_message
from hemiface.screens.jobs import Background
from hemiface.screens.layout import across, card
from hemiface.screens.pages import Page
from hemiface.store.packs.words import unpacked_sentences
from hemiface.store.places import find_sessions, patient_folder
from hemiface.vocabulary import counted, written_day

_DPI = 125  # makes the report's type the size of the window's


class DaysTable(QTableWidget):
    """The newest comes first. An exercise counts repetitions, and a step the times it was done."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Done against prescribed")
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(40)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setMinimumSectionSize(100)

    def show_days(self, days: Sequence[Day]) -> None:
        newest = days[::-1]
        titles = list(dict.fromkeys(part_title(part) for day in newest for part in day.parts))
        self.clear()
        self.setRowCount(len(days))
        self.setColumnCount(2 + len(titles))
        self.setHorizontalHeaderLabels(
            ["Day", "Sittings", *(t.replace(" ", "\n", 1) for t in titles)]
        )
        for row, day in enumerate(newest):
            done, prescribed = totals(day.parts)
            text = f"{day.day:%a} {written_day(day.day)}:  {done} of {prescribed} done"
            self._put(row, 0, text, done, prescribed)
            text = f"{day.whole} of {day.times_a_day}"
            if day.sittings > day.whole:
                text += f", and {day.sittings - day.whole} partial"
            self._put(row, 1, text, day.whole, day.times_a_day)
            for part in day.parts:
                text = f"{part.done} of {part.prescribed}" + ", eye covered" * part.eye_covered
                self._put(row, 2 + titles.index(part_title(part)), text, part.done, part.prescribed)

    def _put(self, row: int, column: int, text: str, done: int, prescribed: int) -> None:
        item = QTableWidgetItem(text)
        whole = done >= prescribed
        item.setForeground(QColor(theme.ACCENT if whole else theme.TEXT if done else theme.MUTED))
        if column:
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setItem(row, column, item)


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
