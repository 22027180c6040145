"""What a bed or a ward asks of the nurse."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from hemiface.bedside import words
from hemiface.bedside.logic import orders
from hemiface.bedside.logic.advisory import Advisory, NurseFinding
from hemiface.bedside.network.notify import Delivery
from hemiface.bedside.ui.messenger import Messenger
from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.controls import Button, Text
from hemiface.screens.dialogs import Question, show_message
from hemiface.screens.forms import Choice, Field, SidePicker
from hemiface.screens.layout import across

_SEEN: tuple[NurseFinding | None, ...] = (None, "as_usual", "changed")


class NewPatientForm(Question):
    def __init__(self, parent: QWidget, code: str) -> None:
        self.code = Field("The next patient's code, if you have it", code, orders.LONGEST_CODE)
        self.side = SidePicker()
        detail = (
            "This clears the baseline, every advisory and the handover, and ends any recording."
        )
        parts = self.code, Text("A side that is already weak"), self.side
        super().__init__(
            parent, "Start for a new patient?", detail, "Clear everything", "Cancel", *parts
        )

    @property
    def order(self) -> orders.NewPatient:
        return orders.NewPatient(self.code.text().strip(), self.side.side)


class NoteForm(Question):
    def __init__(self, parent: QWidget, advisory: Advisory) -> None:
        self._id = advisory.id
        self.initials = Field("Your initials", longest=orders.LONGEST_INITIALS)
        self.seen = Choice("What was found", {words.SEEN_WORDS[each]: each for each in _SEEN})
        self.note = Field("What you found or did", longest=orders.LONGEST_NOTE)
        detail = "It goes in the handover."
        if advisory.finding.label == "new_droop":
            detail += (
                " If they have moved and you find the face as usual, the mouth as it lies now "
                "becomes the usual one in this posture."
            )
        parts = self.initials, self.seen, self.note
        title = words.title(advisory.finding)
        super().__init__(parent, title, detail, "Acknowledge", "Cancel", *parts, safe=True)
        self.seen.setVisible(advisory.about_patient)
        self.setMinimumWidth(620)

    @property
    def order(self) -> orders.Acknowledge:
        initials, note = (field.text().strip() for field in (self.initials, self.note))
        return orders.Acknowledge(self._id, initials, _SEEN[self.seen.currentIndex()], note)


class MessagesForm(Question):
    def __init__(self, parent: QWidget, messenger: Messenger, sender: str) -> None:
        self._messenger, self._sender = messenger, sender
        self._trial: Delivery | None = None
        self.url = Field("An Apprise URL. Leave it empty to send nothing.", messenger.url, 2000)
        self.url.setEchoMode(QLineEdit.EchoMode.PasswordEchoOnEdit)
        self.url.setEnabled(not messenger.fixed)
        self.test = Button("Send a test", self._test)
        self.test.setAutoDefault(False)
        self.outcome = Text("The command gave this address." if messenger.fixed else "")
        detail = (
            "Advisories are sent to this address until they are acknowledged. A message names the "
            "bed, the advisory and its times, and never the patient."
        )
        parts = self.url, across(self.test, (self.outcome, 1))
        super().__init__(parent, "Messages", detail, "Save", "Cancel", *parts, safe=True)
        self.yes.setEnabled(not messenger.fixed)
        self.setMinimumWidth(680)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._follow)

    def run(self) -> None:
        if self.exec() and not self._messenger.fixed:
            try:
                self._messenger.choose(self.url.text().strip())
            except HemifaceError as error:
                show_message(self.parentWidget(), "It holds only until a restart", str(error))
        self.deleteLater()

    def _test(self) -> None:
        self._trial = self._messenger.test(self.url.text().strip(), self._sender)
        self.outcome.say("Sending…")
        self._timer.start()

    def _follow(self) -> None:
        if self._trial and self._trial.delivered is not None:
            self._timer.stop()
            if self._trial.delivered:
                self._messenger.problem = ""
                self.outcome.say("Sent. Check that it has arrived.", theme.ACCENT)
            else:
                self.outcome.say("Not delivered: check the address and the network.", theme.FLAG)
