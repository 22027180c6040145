"""Photos and videos that were dropped or picked: what they are, whose, and of when."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QDate, Qt
from PySide6.QtGui import QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QWidget

from hemiface.examination import words
from hemiface.sessions.patients import Patient
from hemiface.sessions.session import Progress
from hemiface.ui import theme, wording
from hemiface.ui.controls import Text
from hemiface.ui.dialogs import Question, tell
from hemiface.ui.forms import Compact, Tick
from hemiface.ui.home.captions import code_of, side_of
from hemiface.ui.jobs import run_job
from hemiface.ui.layout import across, down, scrolling

if TYPE_CHECKING:
    from hemiface.pipeline.exam.intake import Kept, Visit

_MOST_PROBLEMS = 5
_ONE_SITTING = 12  # photos: nine poses and a few retakes


class IntakeForm(Question):
    """Once it is accepted, every one of `visits` has its date."""

    def __init__(self, parent: QWidget, visits: Sequence["Visit"], patient: Patient) -> None:
        self.visits = list(visits)
        self.days = {
            number: Compact("Choose the day", partial(self._ask_day, number))
            for number, visit in enumerate(visits)
            if visit.taken_at is None
        }
        for button in self.days.values():
            button.setAutoDefault(False)
            button.light(True)
        lines = []
        for number, visit in enumerate(visits):
            what = "a video" if visit.video else wording.counted(len(visit.paths), "photo")
            day = words.day(visit.taken_at) if visit.taken_at else "Undated"
            line = Text(f"{day}:  {what}, {visit.name}", 17, theme.TEXT)
            if visit.taken_at is None and len(visit.paths) > _ONE_SITTING:
                line.say(
                    f"{line.text()}. If they are of several visits, first give each a folder.",
                    theme.FLAG,
                )
            lines.append(across((line, 1), self.days[number]) if number in self.days else line)
        listed = scrolling(down(*lines))
        listed.setFixedHeight(min(190, sum(36 + 28 * (n in self.days) for n in range(len(lines)))))
        self.mirrored = Tick("They are mirror images, as many selfies are")
        self.video = Tick("Keep a copy of the video, to review it")
        self.fault = Text()
        ticks = (self.mirrored, *[self.video] * any(visit.video for visit in visits))
        title = f"Add {wording.counted(len(visits), 'visit')} to {code_of(patient)}?"
        detail = f"{side_of(patient)}. The measurements are kept, and photos are not copied."
        super().__init__(
            parent, title, detail, "Add", "Cancel", listed, *ticks, self.fault, safe=True
        )
        self.setMinimumWidth(640)
        self._settle()

    def _ask_day(self, number: int) -> None:
        if (form := DayForm(self, self.visits[number].name)).exec():
            day = form.calendar.selectedDate()
            noon = datetime(day.year(), day.month(), day.day(), 12).astimezone()
            self.visits[number] = replace(self.visits[number], taken_at=noon)
            self.days[number].say(words.day(noon))
            self.days[number].light(False)
            self._settle()

    def _settle(self) -> None:
        """Which visit came first decides between "better" and "worse", so it is never guessed."""
        days = [visit.taken_at and visit.taken_at.date() for visit in self.visits]
        fault = ""
        if None in days:
            fault = "Not all of them say when they were taken: choose the day."
        elif any(days.count(days[number]) > 1 for number in self.days):
            fault = "Two visits have the same day: give each its own."
        self.fault.say(fault, theme.FLAG)
        self.yes.setEnabled(not fault)


class DayForm(Question):
    def __init__(self, parent: QWidget, name: str) -> None:
        self.calendar = calendar = QCalendarWidget()
        calendar.setDateRange(QDate(1980, 1, 1), QDate.currentDate())
        calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
        for day in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
            calendar.setWeekdayTextFormat(day, QTextCharFormat())  # red cannot be read here
        calendar.setMinimumHeight(340)
        title = f"When was “{name[:40]}” taken?"
        super().__init__(parent, title, "", "Use this day", "Cancel", calendar, safe=True)


def take_in(parent: QWidget, paths: Sequence[Path], patient: Patient) -> list[Path] | None:
    """The sessions that were made, or None if nothing was tried."""

    def sort(progress: Progress) -> list["Visit"]:
        from hemiface.pipeline.exam.intake import sort_visits  # slow to load

        return sort_visits(paths, progress)

    if not (visits := run_job(parent, "Looking at the files", sort)):
        return None
    if not (form := IntakeForm(parent, visits, patient)).exec():
        return None
    mirrored, video = form.mirrored.isChecked(), form.video.isChecked()

    def keep(progress: Progress) -> "Kept":
        from hemiface.pipeline.exam.intake import keep_visits

        return keep_visits(form.visits, patient, mirrored, video, progress)

    if (kept := run_job(parent, "Measuring the faces", keep)) is None:
        return []
    if kept.problems:
        more = len(kept.problems) - _MOST_PROBLEMS
        lines = [*kept.problems[:_MOST_PROBLEMS], *[f"And {more} more."] * (more > 0)]
        tell(
            parent,
            "Not all could be used" if kept.sessions else "Nothing was added",
            "\n\n".join(lines),
        )
    return kept.sessions
