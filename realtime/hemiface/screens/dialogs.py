"""Questions and messages in front of a window. Every form is a Question."""

from datetime import date

from PySide6.QtCore import QDate, Qt, Signal
from PySide6.QtGui import QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QDialog, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from hemiface.screens import theme
from hemiface.screens.controls import Button
from hemiface.screens.forms import Compact


class Question(QDialog):
    """`exec` is true for `yes`. Enter and Escape both answer `no`, unless `yes` is `safe`."""

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        detail: str,
        yes: str,
        no: str,
        *contents: QWidget,
        safe: bool = False,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Hemiface")
        self.setMinimumWidth(480)
        page = QVBoxLayout(self)
        page.setContentsMargins(24, 20, 24, 20)
        page.setSpacing(theme.GAP_PX)
        for text, font in ((title, theme.font(theme.LARGE_PX, True)), (detail, theme.font())):
            if text:
                label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
                label.setFont(font)
                page.addWidget(label)
        for widget in contents:
            page.addWidget(widget)
        self.yes = Button(yes, self.accept, primary=safe)
        self.no = Button(no, self.reject, primary=not safe)
        self._buttons = buttons = QHBoxLayout()
        buttons.addStretch()
        for button in (self.no, self.yes) if safe else (self.yes, self.no):
            buttons.addWidget(button)
        page.addSpacing(theme.GAP_PX)
        page.addLayout(buttons)
        (self.yes if safe else self.no).setDefault(True)
        (contents[0] if contents else self.yes if safe else self.no).setFocus()

    def add_tools(self, *tools: QWidget) -> None:
        """Beside the answers, at the other end of their row."""
        for place, tool in enumerate(tools):
            self._buttons.insertWidget(place, tool, 9 * isinstance(tool, QLabel))


def show_message(parent: QWidget | None, title: str, detail: str, *contents: QWidget) -> None:
    notice = Question(parent, title, detail, "", "Close", *contents)
    notice.yes.hide()
    notice.exec()


class DayForm(Question):
    """With no `day` to start from, one must be pressed: today is never taken by default."""

    def __init__(self, parent: QWidget, title: str, day: date | None, detail: str = "") -> None:
        self.calendar = calendar = QCalendarWidget()
        calendar.setDateRange(QDate(1900, 1, 1), QDate.currentDate())
        calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
        for weekend in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
            calendar.setWeekdayTextFormat(weekend, QTextCharFormat())  # red cannot be read here
        for name, text in (("prevmonth", "Previous month"), ("nextmonth", "Next month")):
            if arrow := calendar.findChild(QWidget, f"qt_calendar_{name}"):
                arrow.setAccessibleName(text)
        calendar.setMinimumHeight(340)
        super().__init__(parent, title, detail, "Use this day", "Cancel", calendar, safe=True)
        if day:
            calendar.setSelectedDate(QDate(day.year, day.month, day.day))
        self.yes.setEnabled(day is not None)
        for signal in (calendar.clicked, calendar.activated, calendar.selectionChanged):
            signal.connect(lambda *_: self.yes.setEnabled(True))

    @property
    def day(self) -> date:
        chosen = self.calendar.selectedDate()
        return date(chosen.year(), chosen.month(), chosen.day())


class DayButton(Compact):
    changed = Signal()

    def __init__(self, question: str, day: date | None, blank: str = "Choose the day") -> None:
        super().__init__("", self._ask)
        self._question, self._blank = question, blank
        self.detail, self.perhaps = "", day  # for the question
        self.setAccessibleName(question)
        self.setMinimumWidth(140)
        self.choose(day)

    def choose(self, day: date | None) -> None:
        self.day = day
        self.say(f"{day.day} {day:%b %Y}" if day else self._blank)
        self.changed.emit()

    def _ask(self) -> None:
        if (form := DayForm(self, self._question, self.day or self.perhaps, self.detail)).exec():
            self.choose(form.day)
