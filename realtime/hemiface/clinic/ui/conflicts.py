"""Settling the fields that were edited on two computers."""

from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QRadioButton, QVBoxLayout, QWidget

from hemiface.clinic.conflicts import Conflict, conflicts_of, settle
from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.controls import Text
from hemiface.screens.dialogs import Form, ask
from hemiface.screens.layout import fill, scrolling


class ConflictForm(Form):
    """One field's values, of which none is chosen beforehand."""

    def __init__(self, parent: QWidget | None, code: str, conflict: Conflict) -> None:
        self._code, self._conflict, self.choices = code, conflict, QButtonGroup()
        rows = []
        for number, words in enumerate(conflict.choices):
            self.choices.addButton(button := QRadioButton("Other" if number else "In use"), number)
            button.setMinimumWidth(90)
            rows.append(
                fill(QWidget(), QHBoxLayout(), (button, (Text(words, colour=theme.TEXT), 1)))
            )
        detail = "This was edited on two computers, and both edits are kept. Which is right?"
        listed = scrolling(fill(QWidget(), QVBoxLayout(), (*rows, None)))
        super().__init__(parent, conflict.about, detail, listed, yes="Keep this one")
        self.no.say("Later")

    def save(self) -> None:
        if self.choices.checkedId() < 0:
            raise HemifaceError("Choose one.")
        settle(self._code, self._conflict, self.choices.checkedId())


def settle_conflicts(parent: QWidget | None, code: str) -> None:
    """Asks about each in turn."""
    for key in [each.key for each in conflicts_of(code)]:
        for conflict in (each for each in conflicts_of(code) if each.key == key):
            ask(ConflictForm(parent, code, conflict))
