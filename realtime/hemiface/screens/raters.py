"""Choosing who scores and annotates on this computer."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hemiface.errors import HemifaceError
from hemiface.screens.dialogs import Form, ask
from hemiface.screens.forms import Choice, Field
from hemiface.store.preferences import LONGEST_RATER, choose_rater, chosen_rater, load_preferences


class RaterForm(Form):
    """A rater's name. Once it is accepted, they are the chosen one."""

    def __init__(self, parent: QWidget) -> None:
        self.name = Field("The rater's name", longest=LONGEST_RATER)
        detail = "Scores, annotations and acknowledgements go under this name from now on."
        super().__init__(parent, "Who is rating?", detail, self.name, yes="Go on")

    def save(self) -> None:
        if not self.name.text().strip():
            raise HemifaceError("Type a name, or initials.")
        choose_rater(self.name.text())


class RaterChoice(Choice):
    """The chosen rater, among those who have rated here."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__("Rater", {})
        self.setToolTip("Who scores and annotates")
        self.setFixedWidth(190)
        self.activated.connect(self._pick)

    def refill(self) -> None:
        names: dict[str, object] = {name: name for name in load_preferences().raters}
        self.offer({**(names or {"No rater chosen": ""}), "Add a rater…": None}, chosen_rater())

    def _pick(self) -> None:
        if self.chosen is None:
            ask(RaterForm(self))
        elif self.chosen:
            choose_rater(self.chosen)
        self.refill()
        self.changed.emit()


def rater_or_ask(parent: QWidget) -> str:
    """Empty if nobody is chosen, and the question is cancelled."""
    if not chosen_rater():
        ask(RaterForm(parent))
    return chosen_rater()
