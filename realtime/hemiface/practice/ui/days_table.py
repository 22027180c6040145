"""Done against prescribed, a row for each day."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from hemiface.practice.logic.adherence import Day, totals
from hemiface.practice.words import part_title
from hemiface.screens import theme
from hemiface.vocabulary import written_day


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
