"""What a bed or a ward asks of the nurse."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from hemiface.bedside import words
from hemiface.bedside.logic import orders
from hemiface.bedside.logic.advisory import Advisory, NurseFinding
from hemiface.bedside.network.notify import Delivery, check_url
from hemiface.bedside.ui.messenger import Addresses, Messenger
from hemiface.screens import theme
from hemiface.screens.controls import Button, Text
from hemiface.screens.dialogs import Form, Question
from hemiface.screens.forms import Field, Segments, SidePicker
from hemiface.screens.layout import across, labelled

_SEEN: tuple[NurseFinding | None, ...] = (None, "as_usual", "changed")


class NewPatientForm(Question):
    def __init__(self, parent: QWidget, code: str) -> None:
        self.code = Field("The next patient's code, if you have it", code, orders.LONGEST_CODE)
        self.side = SidePicker()
        detail = (
            "This clears the baseline and every advisory, and ends any recording. The handover "
            "stays, among the past stays."
        )
        parts = self.code, Text("A side that is already weak"), self.side
        super().__init__(
            parent, "Start for a new patient?", detail, "Start afresh", "Cancel", *parts
        )

    @property
    def order(self) -> orders.NewPatient:
        return orders.NewPatient(self.code.text().strip(), self.side.side)


class NoteForm(Question):
    def __init__(self, parent: QWidget, advisory: Advisory) -> None:
        self._id = advisory.id
        self.initials = Field("Your initials", longest=orders.LONGEST_INITIALS)
        self.seen = Segments("What was found", {words.SEEN_WORDS[each]: each for each in _SEEN})
        self.note = Field("What you found or did", longest=orders.LONGEST_NOTE)
        detail = "It goes in the handover."
        if advisory.stroke_sign:
            detail += (
                " Until the patient is assessed, it sounds again every 5 minutes. If they have "
                "moved and you find the face as usual, that posture is learnt."
            )
        parts = self.initials, self.seen, self.note
        title = words.title(advisory.finding)
        super().__init__(parent, title, detail, "Acknowledge", "Cancel", *parts, safe=True)
        self.seen.setVisible(advisory.about_patient)
        self.setMinimumWidth(620)

    @property
    def order(self) -> orders.Acknowledge:
        initials, note = (field.text().strip() for field in (self.initials, self.note))
        return orders.Acknowledge(self._id, initials, self.seen.chosen, note)


class MessagesForm(Form):
    def __init__(self, parent: QWidget, messenger: Messenger, sender: str) -> None:
        self._messenger, self._sender = messenger, sender
        self._trials: list[Delivery] = []
        used, given = messenger.used, messenger.given
        self.url, self.escalate = (
            _secret(used.url, given.url),
            _secret(used.escalate, given.escalate),
        )
        self.test = Button("Send a test", self._test)
        self.outcome = Text()
        detail = (
            "Give Apprise URLs, or leave them empty to send nothing. A message names the bed, the "
            "advisory and its times, and never the patient."
        )
        super().__init__(
            *(parent, "Messages", detail),
            labelled("Every advisory, until it is acknowledged", self.url),
            labelled("A droop or a weakness that is not assessed in 5 minutes", self.escalate),
            across(self.test, (self.outcome, 1)),
        )
        self.setMinimumWidth(680)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._follow)

    def save(self) -> None:
        urls = [field.text().strip() for field in (self.url, self.escalate)]
        for url in filter(None, urls):
            check_url(url)
        self._messenger.choose(Addresses(*urls))

    def _test(self) -> None:
        urls = f"{self.url.text()} {self.escalate.text()}"
        self._trials = self._messenger.test(urls, self._sender)
        self.outcome.say("Sending…" if self._trials else "Give an address first.")
        self._timer.start()

    def _follow(self) -> None:
        outcomes = [each.delivered for each in self._trials]
        if outcomes and None not in outcomes:
            self._timer.stop()
            failed = ", ".join(str(n) for n, delivered in enumerate(outcomes, 1) if not delivered)
            if failed:
                self.outcome.say(f"Not delivered to address {failed}: check it.", theme.FLAG)
            else:
                self.outcome.say("Sent. Check that it has arrived.", theme.ACCENT)


def _secret(url: str, given: str) -> Field:
    field = Field("An Apprise URL", url, 2000)
    field.setEchoMode(QLineEdit.EchoMode.PasswordEchoOnEdit)
    field.setEnabled(not given)
    field.setToolTip("The command gave this address." if given else "")
    return field
