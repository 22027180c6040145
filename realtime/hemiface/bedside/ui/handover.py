"""The handover: the last twelve hours, for the next nurse."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QListWidgetItem, QWidget

from hemiface.bedside import words
from hemiface.bedside.logic.history import Handover
from hemiface.bedside.ui.chart import HandoverChart
from hemiface.bedside.ui.following import BedDisplay
from hemiface.bedside.ui.handover_paper import handover_pdf
from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.choosing import choose_pdf
from hemiface.screens.controls import Button, Line
from hemiface.screens.dialogs import Question, show_message
from hemiface.screens.layout import card
from hemiface.store.saving import save

_INKS = {
    "new_droop": theme.DANGER,
    "new_weakness": theme.DANGER,
    "eye_exposure": theme.FLAG,
    "not_blinking": theme.FLAG,
}


class HandoverPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chart = HandoverChart(Handover(0.0))
        self.summary = Line("Asking the bed", bold=True)
        self.check = Line(size_px=15, colour=theme.MUTED)
        self.print = Button("Print on one page", self._print)
        self.print.setEnabled(False)
        self._shown: BedDisplay | None = None
        self.log = QListWidget()
        self.log.setFont(theme.font(14))
        self.log.setWordWrap(True)
        self.log.setSpacing(2)
        self.log.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        log = card(self.log, self.print, title="Log, the newest first")
        log.setFixedWidth(360)
        page = QHBoxLayout(self)
        page.setContentsMargins(0, 0, 0, 0)
        page.addWidget(card(self.summary, self.check, self.chart), 1)
        page.addWidget(log)

    def set(self, handover: Handover, shown: BedDisplay) -> None:
        before, self._shown = self._shown, shown
        self.print.setEnabled(bool(handover.entries or handover.minutes))
        self.summary.set(words.summary(handover, shown.state.patient))
        self.check.set("No bedside check in this stay.")
        for last in handover.checks[-1:]:
            self.check.set(f"Last bedside check, {shown.clock(last.t_s)}: {words.verdict(last)}.")
        retimed = before is None or before.clock != shown.clock
        if retimed or handover.entries[-1:] != self.chart.value.entries[-1:]:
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

    def _print(self) -> None:
        if not (path := choose_pdf(self, "handover")) or not (shown := self._shown):
            return
        try:
            save({path: handover_pdf(self.chart.value, shown)}, overwrite=True)  # the dialog asks
        except HemifaceError as error:
            show_message(self, "The handover was not saved", str(error))
            return
        saved = Question(self, "The handover is saved", f"It is {path}", "Open to print", "Close")
        # The viewer's command line would show the code to the machine's other users.
        code = shown.state.patient.casefold()
        saved.yes.setVisible(not code or code not in str(path).casefold())
        if saved.exec():
            QDesktopServices.openUrl(QUrl.fromLocalFile(path))
