"""Fields to type, tick and choose in. What is typed stays plain text."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

from dateutil.parser import parse
from dateutil.relativedelta import relativedelta
from PySide6.QtCore import QDate, QPointF, Signal
from PySide6.QtGui import QIcon, QKeySequence, QPaintEvent, QPixmap, QShortcut
from PySide6.QtWidgets import (
    QCalendarWidget,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QWidget,
    QWidgetAction,
)

from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.controls import Brush, Button, pen
from hemiface.screens.icons import icon_image
from hemiface.screens.layout import fill
from hemiface.vocabulary import Side

_DAYS_AGO = {"today": 0, "yesterday": 1}
_EARLIEST_YEAR = 1900
SIDE_CHOICES: dict[str, Side | None] = {
    "Patient's right": "right",
    "Patient's left": "left",
    "Not known": None,
}


def read_day(text: str, today: date) -> date:
    """Never a day to come, and never a guess: 3/4/2025 is two different days in two countries."""
    text = " ".join(text.casefold().split())
    try:
        readings = sorted(_readings(text, today))
    except (ValueError, OverflowError):
        readings = []
    if not readings or readings[0].year < _EARLIEST_YEAR:
        raise HemifaceError(f"“{text}” is not a day. Type it as 3 Mar 2025.")
    past = [day for day in readings if day <= today]
    if not past:
        raise HemifaceError(f"{_in_words(readings[0])} is still to come.")
    if len(past) > 1:
        either = " or ".join(map(_in_words, past))
        raise HemifaceError(f"“{text}” could be {either}. Type the month's name.")
    return past[0]


def _readings(text: str, today: date) -> set[date]:
    if text in _DAYS_AGO:
        return {today - timedelta(days=_DAYS_AGO[text])}
    if ago := re.fullmatch(r"(\d+) ?(day|week|month|year)s? ago", text):
        return {today - relativedelta(**{f"{ago[2]}s": int(ago[1])})}
    if re.match(r"\d{4}", text):  # the year first is followed by the month everywhere
        return {_whole(text, today, dayfirst=False)}
    if re.match(r"\d+\.", text):  # and with dots, the day comes first
        return {_whole(text, today, dayfirst=True)}
    return {_whole(text, today, dayfirst) for dayfirst in (True, False)}


def _whole(text: str, today: date, dayfirst: bool) -> date:
    """The parser fills in what is missing from a default, so two defaults show what that is."""
    first, second = (
        parse(text, default=default, dayfirst=dayfirst, ignoretz=True).date()
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if (first.month, first.day) != (second.month, second.day):
        raise ValueError(text)
    if first.year == second.year:
        return first
    this_year = first.replace(year=today.year)
    return this_year if this_year <= today else first.replace(year=today.year - 1)


def _in_words(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


class Field(QLineEdit):
    """One line to type in."""

    def __init__(self, hint: str, text: str = "", longest: int = 200) -> None:
        super().__init__(text, placeholderText=hint, maxLength=longest)
        self.setAccessibleName(hint)


class Notes(QPlainTextEdit):
    """Several lines to type in."""

    def __init__(self, hint: str, text: str = "") -> None:
        super().__init__(text, placeholderText=hint, tabChangesFocus=True)
        self.setFixedHeight(120)
        self.setAccessibleName(hint)


class DayField(Field):
    """A day that has come: typed, or picked from a calendar. `day` is None while it is blank, and
    raises `HemifaceError` if it cannot be read, or is blank though `needed`. `understood`
    is the last that could be read."""

    changed = Signal()

    def __init__(
        self, name: str, day: date | None, blank: str = "Such as 3 Mar 2025", needed: bool = False
    ) -> None:
        super().__init__(blank, longest=40)
        self._needed = needed
        self.setAccessibleName(name)
        self.setToolTip(f"{name}\nSuch as 3 Mar 2025, 2025-03-03, yesterday or 6 weeks ago")
        self.setMinimumWidth(170)
        icon = QIcon(QPixmap.fromImage(icon_image("calendar", 48, theme.FADED)))
        action = self.addAction(icon, QLineEdit.ActionPosition.TrailingPosition)
        action.setText("Calendar")
        action.triggered.connect(self._pick)
        self.editingFinished.connect(self._tidy)
        self.choose(day)

    @property
    def day(self) -> date | None:
        if self.text().strip():
            return read_day(self.text(), date.today())
        if self._needed:
            raise HemifaceError(f"{self.accessibleName()} Type the day.")
        return None

    def choose(self, day: date | None) -> None:
        self.understood = day
        # Qt's English names of the months, whatever the locale, so that it can be read again.
        self.setText(QDate(day.year, day.month, day.day).toString("d MMM yyyy") if day else "")
        self.changed.emit()

    def _tidy(self) -> None:
        """Shows how it was understood. What cannot be read stays, and saving says why."""
        with suppress(HemifaceError):
            self.choose(self.day)

    def _pick(self) -> None:
        menu, calendar = QMenu(self), QCalendarWidget(maximumDate=QDate.currentDate())
        calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
        with suppress(HemifaceError):
            if day := self.day:
                calendar.setSelectedDate(QDate(day.year, day.month, day.day))
        calendar.clicked.connect(lambda picked: self.choose(picked.toPython()))
        calendar.clicked.connect(menu.close)
        (holder := QWidgetAction(menu)).setDefaultWidget(calendar)
        menu.addAction(holder)
        menu.exec(self.mapToGlobal(self.rect().bottomLeft()))
        menu.deleteLater()


class Tick(QCheckBox):
    """A box to tick."""

    def __init__(self, text: str, ticked: bool = False) -> None:
        super().__init__(text)
        self.setChecked(ticked)
        self.setAccessibleName(text)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.isChecked():
            brush = Brush(self)
            with brush:  # a styled box loses Qt's own tick
                brush.setRenderHint(Brush.RenderHint.Antialiasing)
                brush.setPen(pen(theme.BACKGROUND, 2.4))
                foot = QPointF(9.5, self.height() / 2 + 4)
                brush.drawPolyline([foot + QPointF(-4, -4), foot, foot + QPointF(7, -8)])


class Choice(QComboBox):
    """One of many, from a list that drops down. `options` go from words to values."""

    def __init__(self, name: str, options: Mapping[str, object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.addItems(list(options))
        self._values = list(options.values())

    def choose(self, value: object) -> None:
        self.setCurrentIndex(self._values.index(value))

    def offer(self, options: Mapping[str, object], chosen: object = None) -> None:
        """Other options. The first is chosen if `chosen` is not among them."""
        self.clear()
        self.addItems(list(options))
        self._values = list(options.values())
        self.setCurrentIndex(self._values.index(chosen) if chosen in self._values else 0)

    @property
    def chosen(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        brush = Brush(self)
        with brush:  # a styled box loses Qt's own arrow
            brush.setRenderHint(Brush.RenderHint.Antialiasing)
            brush.setPen(pen(theme.MUTED, 1.8))
            tip = QPointF(self.width() - 17, self.height() / 2 + 3)
            brush.drawPolyline([tip + QPointF(-5, -5), tip, tip + QPointF(5, -5)])


class Segments(QWidget):
    """One of a few, as buttons side by side. None is lit until one is pressed or chosen."""

    changed = Signal()

    def __init__(self, name: str, options: Mapping[str, Any], chosen: Any = None) -> None:
        super().__init__()
        self.chosen: Any = None
        self.setAccessibleName(name)
        self.buttons = {
            value: Button(words, partial(self.choose, value)) for words, value in options.items()
        }
        for button in self.buttons.values():
            button.setCheckable(True)
        fill(self, QHBoxLayout(), list(self.buttons.values()), gap_px=4)
        if chosen is not None:
            self.choose(chosen)

    def choose(self, value: Any) -> None:
        self.chosen = value
        for each, button in self.buttons.items():
            button.setChecked(each == value)
        self.changed.emit()


class SidePicker(Segments):
    """The affected side."""

    def __init__(self) -> None:
        super().__init__("Affected side", SIDE_CHOICES)

    @property
    def side(self) -> Side | None:
        return self.chosen


def bind(parent: QWidget, key: str, action: Callable[[], object], repeat: bool = False) -> None:
    """A key for the whole window while `parent` shows. Held down, it acts once unless `repeat`."""
    shortcut = QShortcut(QKeySequence(key), parent)
    shortcut.setAutoRepeat(repeat)
    shortcut.activated.connect(lambda: action())
