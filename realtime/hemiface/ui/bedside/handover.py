"""The handover: the last twelve hours, for the next nurse."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QListWidgetItem, QScroller, QWidget

from hemiface.bedside.history import HANDOVER_MINUTES, Handover
from hemiface.ui import theme
from hemiface.ui.bedside import words
from hemiface.ui.bedside.chart import Chart
from hemiface.ui.bedside.following import Shown
from hemiface.ui.controls import Card, Line

_INKS = {"new_droop": "#ff8a8f", "eye_exposure": theme.FLAG, "not_blinking": theme.FLAG}


class HandoverPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chart = Chart(Handover(0.0))
        self.summary = Line("Asking the bed", bold=True)
        self.log = QListWidget()
        self.log.setFont(theme.font(14))
        self.log.setWordWrap(True)
        self.log.setSpacing(2)
        self.log.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.log.setStyleSheet(f"QListWidget {{ background: {theme.CARD}; border: none; }}")
        QScroller.grabGesture(self.log.viewport(), QScroller.ScrollerGestureType.TouchGesture)
        log = Card("Log, the newest first", self.log)
        log.setFixedWidth(360)
        page = QHBoxLayout(self)
        page.setContentsMargins(0, 0, 0, 0)
        page.addWidget(Card("", self.summary, self.chart), 1)
        page.addWidget(log)

    def set(self, handover: Handover, shown: Shown) -> None:
        self.summary.set(summary(handover, shown.state.patient))
        if handover.entries[-1:] != self.chart.value.entries[-1:]:
            self.log.clear()
            for entry in reversed(handover.entries):
                item = QListWidgetItem(f"{shown.clock(entry.t_s)}   {words.entry(entry)}")
                raised = (
                    entry.advisory.finding.label
                    if entry.advisory and entry.action == "raised"
                    else ""
                )
                item.setForeground(QColor(_INKS.get(raised, theme.TEXT if raised else theme.MUTED)))
                self.log.addItem(item)
        self.chart.set(handover)


def summary(handover: Handover, patient: str) -> str:
    hours, minutes = divmod(round(sum(each.seen_s for each in handover.minutes) / 60), 60)
    if handover.examined_ago_s is not None:
        examined = f"{words.age(handover.examined_ago_s)} ago"
    else:
        examined = "none on this machine" if patient else "not known without a code"
    return (
        f"Measured {hours} h {minutes} min of the last {HANDOVER_MINUTES // 60} h; "
        f"the rest is hatched.   Last examination: {examined}."
    )
