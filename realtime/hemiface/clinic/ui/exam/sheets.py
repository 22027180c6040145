"""The scoring sheets. Nothing is filled in beforehand, so what is not entered is never normal."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QRegularExpression, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QRegularExpressionValidator, QWheelEvent
from PySide6.QtWidgets import QHBoxLayout, QSlider, QWidget

from hemiface.clinic import words
from hemiface.clinic.logic import entries as scales
from hemiface.clinic.logic.entries import (
    EFACE_ITEMS,
    SUNNYBROOK_ITEMS,
    SUNNYBROOK_MOVEMENTS,
    Entries,
)
from hemiface.screens import theme
from hemiface.screens.controls import RIGHT, Button, Line, Text
from hemiface.screens.dialogs import Question
from hemiface.screens.forms import Field
from hemiface.screens.layout import across, down, fill

_SUNNYBROOK_PARTS = {
    "rest": "At rest, against the other side",
    "move": "Movement: 1 none, 5 complete",
    "synk": "Synkinesis: 0 none, 3 severe",
}
_AT_REST = {
    "rest_eye": ("Normal", "Not normal"),
    "rest_cheek": ("Normal", "Changed", "Absent"),
    "rest_mouth": ("Normal", "Not normal"),
}


class OneOf(QWidget):
    """A row of buttons for the numbers from `first`. Pressing the chosen one again clears it."""

    def __init__(
        self,
        name: str,
        labels: Sequence[str],
        first: int,
        value: int | None,
        changed: Callable[[], None],
    ) -> None:
        super().__init__()
        self._changed = changed
        self.buttons = {
            number: Button(label, partial(self._press, number))
            for number, label in enumerate(labels, first)
        }
        for button in self.buttons.values():
            button.setAccessibleName(f"{name}: {button.text()}")
        fill(self, row := QHBoxLayout(), list(self.buttons.values()))
        row.setSpacing(4)
        self.choose(value)

    def choose(self, value: int | None) -> None:
        self.score = value
        for number, button in self.buttons.items():
            button.light(number == value)

    def _press(self, number: int) -> None:
        self.choose(None if number == self.score else number)
        self._changed()


class _Analogue(QSlider):
    """An analogue scale. It has no score until it is pressed, and Delete clears it."""

    def __init__(
        self, name: str, most: int, score: int | None, changed: Callable[[], None]
    ) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(most)
        self.setAccessibleName(name)
        self.setFixedHeight(32)
        self.figure = Line("", theme.BODY_PX, align=RIGHT, bold=True)
        self.figure.setFixedWidth(40)
        self._changed: Callable[[], None] = lambda: None
        self.choose(score)
        self._changed = changed
        self.actionTriggered.connect(lambda: self.choose(self.sliderPosition()))

    def choose(self, score: int | None) -> None:
        self.score = score
        self.setValue(100 if score is None else score)
        self.figure.set("–" if score is None else str(score))
        self.setProperty("entered", score is not None)
        self.style().polish(self)
        self._changed()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        share = (event.position().x() - 9) / (self.width() - 18)
        self.choose(min(max(round(share * self.maximum()), 0), self.maximum()))

    mouseMoveEvent = mousePressEvent

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.choose(None)
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past it must not score it


def _tight(*parts: QWidget | None) -> QWidget:
    column = down(*parts)
    if layout := column.layout():
        layout.setSpacing(2)
    return column


def _side_by_side(*columns: QWidget) -> QWidget:
    sheet = across(*((column, 1) for column in columns))
    sheet.setMinimumWidth(200 + 240 * len(columns))
    if layout := sheet.layout():
        layout.setSpacing(32)
    return sheet


def _entered(rows: Mapping[str, OneOf | _Analogue]) -> dict[str, int]:
    return {name: row.score for name, row in rows.items() if row.score is not None}


class SunnybrookSheet(Question):
    def __init__(self, parent: QWidget, entries: Entries) -> None:
        self._old, self.total = entries, Line("", theme.LARGE_PX, bold=True)
        self.rows = {
            name: OneOf(
                words.SUNNYBROOK_ITEMS[name],
                _AT_REST.get(name) or [str(n) for n in range(low, high + 1)],
                *(low, entries.sunnybrook_items.get(name), self._add_up),
            )
            for name, (low, high) in SUNNYBROOK_ITEMS.items()
        }
        typed = entries.sunnybrook if not entries.sunnybrook_items else None
        self.composite = Field("Or the composite alone", "" if typed is None else str(typed), 3)
        self.composite.setValidator(
            QRegularExpressionValidator(QRegularExpression("100|[0-9]{0,2}"))
        )
        columns = [
            _tight(
                Line(title, bold=True),
                *(
                    widget
                    for name, row in self.rows.items()
                    if name.startswith(part)
                    for widget in (Line(words.SUNNYBROOK_ITEMS[name], 14, theme.MUTED), row)
                ),
                None,
                *[self.composite] * (part == "rest"),
            )
            for part, title in _SUNNYBROOK_PARTS.items()
        ]
        sheet = _side_by_side(*columns)
        super().__init__(parent, "", "", "Save", "Cancel", self.total, sheet, safe=True)
        self._add_up()

    @property
    def entries(self) -> Entries:
        typed = int(self.composite.text()) if self.composite.text() else None
        old = replace(self._old, sunnybrook=typed, sunnybrook_items={})
        return scales.with_sunnybrook_items(old, _entered(self.rows))

    def _add_up(self) -> None:
        items = _entered(self.rows)
        total = scales.sunnybrook_composite(items)
        self.composite.setEnabled(total is None)
        said = f"{len(items)} of {len(self.rows)} items" if total is None else f"composite {total}"
        self.total.set(f"Sunnybrook: {said}")


class EfaceSheet(Question):
    def __init__(self, parent: QWidget, entries: Entries) -> None:
        self._old, self.total = entries, Line("", theme.LARGE_PX, bold=True)
        self.rows = {
            name: _Analogue(
                words.EFACE_ITEMS[name], most, entries.eface_items.get(name), self._add_up
            )
            for name, (_, most) in EFACE_ITEMS.items()
        }
        columns = [
            _tight(
                Line(title, bold=True),
                *(
                    widget
                    for name, row in self.rows.items()
                    if name.startswith(part)
                    for widget in (
                        Line(f"{words.EFACE_ITEMS[name]}, 0 to {row.maximum()}", 14, theme.MUTED),
                        across((row, 1), row.figure),
                    )
                ),
                None,
            )
            for part, title in words.EFACE_PARTS.items()
        ]
        sheet = _side_by_side(*columns)
        hint = Text("100 is normal, and 0 the worst. Over 100, the affected side is too tight.", 15)
        normal = Button("The rest are normal", self._fill)
        foot = across((hint, 1), normal)
        super().__init__(parent, "", "", "Save", "Cancel", self.total, sheet, foot, safe=True)
        self._add_up()

    @property
    def entries(self) -> Entries:
        return replace(self._old, eface_items=_entered(self.rows))

    def _fill(self) -> None:
        for row in self.rows.values():
            row.choose(100 if row.score is None else row.score)

    def _add_up(self) -> None:
        items = _entered(self.rows)
        said = f"{len(items)} of {len(self.rows)} items"
        if (total := scales.eface_total(items)) is not None:
            parts = (
                f"{t.lower()} {scales.eface_total(items, p)}" for p, t in words.EFACE_PARTS.items()
            )
            said = f"total {total} ({', '.join(parts)})"
        self.total.set(f"eFACE: {said}")


class UnseenSheet(Question):
    """The items that the camera cannot see, which narrow or overrule our estimate of the scales."""

    def __init__(self, parent: QWidget, entries: Entries) -> None:
        self._old = entries

        def row(name: str, labels: Sequence[str], first: int, value: int | None) -> OneOf:
            return OneOf(name, labels, first, value, lambda: None)

        self.fold = row("Fold in movement", "123456", 1, entries.fold)
        self.cheek = row("Fold at rest", ("Normal", "Less or more", "Absent"), 0, entries.cheek)
        self.chin_neck = [
            row(words.pose(movement), "0123", 0, value)
            for movement, value in zip(SUNNYBROOK_MOVEMENTS, entries.chin_neck, strict=True)
        ]
        fold = _tight(
            *(
                Line("Nasolabial fold", bold=True),
                Line("In movement: 1 normal, 6 none", 14, theme.MUTED),
            ),
            *(self.fold, Line("At rest", 14, theme.MUTED), self.cheek, None),
        )
        named = zip(SUNNYBROOK_MOVEMENTS, self.chin_neck, strict=True)
        neck = _tight(
            Line("Synkinesis of chin or neck: 0 none", bold=True),
            *(
                widget
                for m, each in named
                for widget in (Line(words.pose(m), 14, theme.MUTED), each)
            ),
        )
        sheet = _side_by_side(fold, neck)
        title = "What you see, for our estimate of the scales"
        super().__init__(parent, title, "", "Save", "Cancel", sheet, safe=True)

    @property
    def entries(self) -> Entries:
        chin_neck = tuple(each.score for each in self.chin_neck)
        return replace(self._old, fold=self.fold.score, cheek=self.cheek.score, chin_neck=chin_neck)
