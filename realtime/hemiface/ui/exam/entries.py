"""The form for the clinician's own grade, and for what the camera cannot see."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QRegularExpression, Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from hemiface.grading.entries import Entries
from hemiface.ui import theme
from hemiface.ui.controls import Line
from hemiface.ui.forms import Compact, Field
from hemiface.vocabulary import ROMAN

_CHIN_NECK = ("Brow", "Closure", "Smile", "Snarl", "Pucker")


def _row(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setSpacing(4)
    for widget in widgets:
        row.addWidget(widget)
    return row


class OneOf:
    """A row of buttons for the numbers from `first`. Pressing the chosen one again clears it."""

    def __init__(
        self, labels: Sequence[str], first: int, value: int | None, changed: Callable[[], None]
    ) -> None:
        self._changed = changed
        self.buttons = {
            number: Compact(label, partial(self._press, number))
            for number, label in enumerate(labels, first)
        }
        self._choose(value)

    def _press(self, number: int) -> None:
        self._choose(None if number == self.value else number)
        self._changed()

    def _choose(self, value: int | None) -> None:
        self.value = value
        for number, button in self.buttons.items():
            button.light(number == value)


class Stepper(Compact):
    """Each press goes on to the next of: not entered, 0, 1, 2, 3."""

    def __init__(self, name: str, value: int | None, changed: Callable[[], None]) -> None:
        super().__init__(name, self._press)
        self._name, self._changed = name, changed
        self._choose(value)

    def _press(self) -> None:
        self._choose(0 if self.value is None else self.value + 1 if self.value < 3 else None)
        self._changed()

    def _choose(self, value: int | None) -> None:
        self.value = value
        self.say(f"{self._name}\n{'–' if value is None else value}")
        self.light(value is not None)


class EntriesForm(QWidget):
    changed = Signal()

    def __init__(self, entries: Entries) -> None:
        super().__init__()
        tell = self.changed.emit
        self.grade = OneOf(ROMAN, 1, entries.house_brackmann, tell)
        self.fold = OneOf("123456", 1, entries.fold, tell)
        self.cheek = OneOf(("Normal", "Less or more", "Absent"), 0, entries.cheek, tell)
        self.chin_neck = [
            Stepper(name, value, tell)
            for name, value in zip(_CHIN_NECK, entries.chin_neck, strict=True)
        ]
        self.treatment = Field("Treatment at this visit", entries.treatment)
        self.composite = Field(
            "Sunnybrook", "" if entries.sunnybrook is None else str(entries.sunnybrook)
        )
        self.composite.setValidator(
            QRegularExpressionValidator(QRegularExpression("100|[0-9]{0,2}"))
        )
        self.composite.setFixedWidth(124)
        for field in (self.treatment, self.composite):
            field.editingFinished.connect(tell)

        form = QVBoxLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.setSpacing(3)
        for caption, widgets in (
            ("Your own House-Brackmann grade", self.grade.buttons.values()),
            ("Nasolabial fold in movement: 1 normal, 6 none", self.fold.buttons.values()),
            ("Nasolabial fold at rest", self.cheek.buttons.values()),
            ("Synkinesis of chin or neck: press for 0 to 3", self.chin_neck),
            ("Your own composite, and any treatment", (self.composite, self.treatment)),
        ):
            form.addStretch()
            form.addWidget(Line(caption, 15, theme.MUTED))
            form.addLayout(_row(*widgets))
        form.addStretch()

    @property
    def entries(self) -> Entries:
        composite = self.composite.text()
        return Entries(
            house_brackmann=self.grade.value,
            sunnybrook=int(composite) if composite else None,
            cheek=self.cheek.value,
            fold=self.fold.value,
            chin_neck=tuple(each.value for each in self.chin_neck),
            treatment=self.treatment.text().strip(),
        )
