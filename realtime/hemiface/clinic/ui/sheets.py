"""A rater's score sheets. Nothing is filled in beforehand, so what is not entered is never normal.

Each item asks for its pose to be shown, and marks the score that it had at the last visit.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import TypeVar

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QPointF, QRectF, QRegularExpression, Qt, Signal
from PySide6.QtGui import (
    QKeyEvent,
    QMouseEvent,
    QPaintEvent,
    QRegularExpressionValidator,
    QWheelEvent,
)
from PySide6.QtWidgets import QHBoxLayout, QSlider, QStackedWidget, QVBoxLayout, QWidget

from hemiface.clinic import words
from hemiface.clinic.logic import entries as scales
from hemiface.clinic.logic.entries import (
    EFACE_ITEMS,
    SUNNYBROOK_ITEMS,
    SUNNYBROOK_MOVEMENTS,
    Entries,
)
from hemiface.screens import theme
from hemiface.screens.controls import RIGHT, Brush, Button, Line, Text
from hemiface.screens.forms import Field, Segments
from hemiface.screens.layout import Part, across, down, fill, scrolling
from hemiface.vocabulary import ROMAN, Movement

_LABEL_PX = 112
_AT_REST = {
    "rest_eye": ("Normal", "Not normal"),
    "rest_cheek": ("Normal", "Changed", "Absent"),
    "rest_mouth": ("Normal", "Not normal"),
}
# The pose in which each of eFACE's items is judged, unless that is the open smile.
_EFACE_POSES: dict[str, Movement] = {
    **dict.fromkeys((name for name in EFACE_ITEMS if name.startswith("rest")), "rest"),
    "move_brow": "brow_raise",
    "move_gentle": "eyes_gentle",
    "move_full": "eyes_tight",
    "move_lower_lip": "lower_lip",
    "synk_eye": "pucker",
    "synk_midface": "eyes_tight",
}


class _Score(Button):
    """One score of an item, with a dot if it was the last visit's."""

    last = False

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.last:
            with Brush(self) as brush:
                brush.setRenderHint(Brush.RenderHint.Antialiasing)
                Brush.block(brush, QRectF(self.width() - 10, 4, 6, 6), theme.TEXT, 3)


class OneOf(QWidget):
    """An item: a button for each number from `first`. Pressing the chosen one again clears it.
    A typed digit chooses too, and goes on to the next item."""

    entered, reached = Signal(), Signal()

    def __init__(self, name: str, labels: Sequence[str], first: int) -> None:
        super().__init__()
        self.score: int | None = None
        self.buttons = {
            number: _Score(label, partial(self._press, number))
            for number, label in enumerate(labels, first)
        }
        for button in self.buttons.values():
            button.setAccessibleName(f"{name}: {button.text()}")
            button.setProperty("narrow", True)
            button.setCheckable(True)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        fill(self, QHBoxLayout(), list(self.buttons.values()), 2, 3)

    def show_score(self, score: int | None, last: int | None) -> None:
        self.score = score
        for number, button in self.buttons.items():
            button.setChecked(number == score)
            button.last = number == last
        self.update()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.FocusIn):
            self.reached.emit()
        return super().event(event)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.hasFocus():
            with Brush(self) as brush:
                Brush.block(brush, QRectF(self.rect()), theme.faint(theme.ACCENT, 0.35), 9)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        typed = next((n for n in self.buttons if str(n) == event.text()), None)
        if typed is not None:
            self._enter(typed)
            self.focusNextChild()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._enter(None)
        else:
            super().keyPressEvent(event)

    def _press(self, number: int) -> None:
        self._enter(None if number == self.score else number)
        self.setFocus()

    def _enter(self, score: int | None) -> None:
        self.score = score
        self.entered.emit()


class _Analogue(QSlider):
    """An item on an analogue scale. It has no score until it is pressed, and Delete clears it."""

    entered, reached = Signal(), Signal()

    def __init__(self, name: str, most: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(most)
        self.setAccessibleName(name)
        self.setFixedHeight(26)
        self.figure = Line("", theme.BODY_PX, align=RIGHT, bold=True)
        self.figure.setFixedWidth(36)
        self.show_score(None, None)
        self.actionTriggered.connect(lambda: self._enter(self.sliderPosition()))

    def show_score(self, score: int | None, last: int | None) -> None:
        self.score, self._last = score, last
        self.setValue(100 if score is None else score)
        self.figure.set("–" if score is None else str(score))
        self.setProperty("entered", score is not None)
        self.style().polish(self)
        self.update()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.FocusIn):
            self.reached.emit()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._last is not None:
            with Brush(self) as brush:
                brush.setRenderHint(Brush.RenderHint.Antialiasing)
                brush.setBrush(theme.TEXT)
                x = 9 + (self.width() - 18) * self._last / self.maximum()
                brush.drawEllipse(QPointF(x, self.height() / 2), 3, 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        share = min(max((event.position().x() - 9) / (self.width() - 18), 0), 1)
        self.show_score(round(share * self.maximum()), self._last)

    mouseMoveEvent = mousePressEvent

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        self.entered.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._enter(None)
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past it must not score it

    def _enter(self, score: int | None) -> None:
        self.score = score
        self.entered.emit()


Item = TypeVar("Item", OneOf, _Analogue)


class ScoreSheets(QWidget):
    """One rater's House-Brackmann grade, over one of the longer sheets at a time."""

    changed = Signal(object)  # the Entries as they now are
    pose_wanted = Signal(str)

    def __init__(self, measured: bool) -> None:
        super().__init__()
        self._entries = Entries()
        self.grade = self._item(OneOf("House-Brackmann", ROMAN, 1), None)
        self.composite = Field("Or the composite alone", longest=3)
        self.composite.setValidator(
            QRegularExpressionValidator(QRegularExpression("100|[0-9]{0,2}"))
        )
        self.treatment = Field("A note of any treatment")
        for field in (self.composite, self.treatment):
            field.editingFinished.connect(self.finish)
        sheets = {"Sunnybrook": self._sunnybrook(), "eFACE": self._eface()}
        sheets["Fold and neck"] = self._unseen()
        self.tabs = Segments("Sheet", {name: n for n, name in enumerate(sheets)}, 0)
        self.tabs.buttons[2].setVisible(measured)
        stack = QStackedWidget()
        for sheet in sheets.values():
            stack.addWidget(scrolling(sheet))
        self.tabs.changed.connect(lambda: stack.setCurrentIndex(self.tabs.chosen))
        grade = across(Line("House-Brackmann", bold=True), (self.grade, 2))
        fill(self, QVBoxLayout(), [grade, self.tabs, (stack, 1), self.treatment], gap_px=6)
        # Typed scores go down each column, as on the paper form.
        typed = [self.grade, *self.sunnybrook.values(), self.treatment]
        for earlier, later in pairwise(typed):
            self.setTabOrder(earlier, later)

    def show_entries(self, entries: Entries, last: Entries) -> None:
        self._entries = entries
        self.grade.show_score(entries.house_brackmann, last.house_brackmann)
        for name, row in self.sunnybrook.items():
            row.show_score(entries.sunnybrook_items.get(name), last.sunnybrook_items.get(name))
        for name, slider in self.eface.items():
            slider.show_score(entries.eface_items.get(name), last.eface_items.get(name))
        for row, score, before in zip(self.unseen, _unseen(entries), _unseen(last), strict=True):
            row.show_score(score, before)
        whole = scales.sunnybrook_composite(entries.sunnybrook_items) is not None
        self.composite.setText(
            "" if whole or entries.sunnybrook is None else f"{entries.sunnybrook}"
        )
        self.composite.setEnabled(not whole)
        self.treatment.setText(entries.treatment)
        for tab, name, score, begun, items in (
            (0, "Sunnybrook", entries.sunnybrook, entries.sunnybrook_items, SUNNYBROOK_ITEMS),
            (1, "eFACE", entries.score("eface"), entries.eface_items, EFACE_ITEMS),
        ):
            so_far = f": {len(begun)} of {len(items)}" if begun else ""
            self.tabs.buttons[tab].say(name + (so_far if score is None else f": {score}"))

    def finish(self) -> None:
        """Takes what has been entered, and what is still being typed."""
        fold, cheek, *chin_neck = (row.score for row in self.unseen)
        old, items = self._entries, _scores(self.sunnybrook)
        new = replace(
            old,
            house_brackmann=self.grade.score,
            sunnybrook=int(self.composite.text()) if self.composite.text() else None,
            sunnybrook_items={},
            eface_items=_scores(self.eface),
            treatment=self.treatment.text().strip(),
            chin_neck=tuple(chin_neck),
            fold=fold,
        )
        new = scales.with_sunnybrook_items(new, items)
        if items == old.sunnybrook_items:  # the cheek at rest is on both sheets
            new = replace(new, cheek=cheek)
        if new != old:
            self.changed.emit(new)

    def _item(self, item: Item, pose: Movement | None) -> Item:
        item.entered.connect(self.finish)
        if pose:
            item.reached.connect(partial(self.pose_wanted.emit, pose))
        return item

    def _fill(self, items: Sequence[OneOf | _Analogue], normal: int) -> Callable[[], None]:
        def fill_in() -> None:
            for item in items:
                item.score = normal if item.score is None else item.score
            self.finish()

        return fill_in

    def _sunnybrook(self) -> QWidget:
        rows: dict[str, OneOf] = {}
        self.sunnybrook = rows
        for name, (low, high) in SUNNYBROOK_ITEMS.items():
            labels = _AT_REST.get(name) or [str(n) for n in range(low, high + 1)]
            pose: Movement = next((m for m in SUNNYBROOK_MOVEMENTS if name.endswith(m)), "rest")
            rows[name] = self._item(OneOf(words.SUNNYBROOK_ITEMS[name], labels, low), pose)
        synkinesis = [rows[f"synk_{m}"] for m in SUNNYBROOK_MOVEMENTS]
        return _sheet(
            *(_row(words.SUNNYBROOK_ITEMS[name], (rows[name], 1)) for name in _AT_REST),
            _row("", (_hint("Movement: 5 is complete"), 5), (_hint("Synkinesis: 0 is none"), 4)),
            *(
                _row(words.pose(m), (rows[f"move_{m}"], 5), (rows[f"synk_{m}"], 4))
                for m in SUNNYBROOK_MOVEMENTS
            ),
            _row(
                "",
                (self.composite, 5),
                (Button("No other synkinesis", self._fill(synkinesis, 0)), 4),
            ),
        )

    def _eface(self) -> QWidget:
        self.eface, rows = {}, []
        for name, (_, most) in EFACE_ITEMS.items():
            label, pose = words.EFACE_ITEMS[name], _EFACE_POSES.get(name, "smile_open")
            self.eface[name] = slider = self._item(_Analogue(label, most), pose)
            rows.append(_row(label, (slider, 1), slider.figure, label_px=180))
        hint = Text("100 is normal, and 0 the worst. Over 100 is too tight.", theme.SMALL_PX)
        normal = Button("The rest are normal", self._fill(list(self.eface.values()), 100))
        return _sheet(across((hint, 1), normal), *rows)

    def _unseen(self) -> QWidget:
        """What the camera cannot see, which narrows or overrules our estimate of the scales."""
        fold = self._item(OneOf("Fold in movement", "123456", 1), "smile_open")
        cheek = self._item(OneOf("Fold at rest", _AT_REST["rest_cheek"], 0), "rest")
        neck = {
            words.pose(m): self._item(OneOf(f"Chin or neck in {words.pose(m)}", "0123", 0), m)
            for m in SUNNYBROOK_MOVEMENTS
        }
        self.unseen = [fold, cheek, *neck.values()]
        return _sheet(
            _hint("What the camera cannot see, to narrow our estimate of the scales."),
            _hint("The nasolabial fold: 1 moves normally, and 6 not at all"),
            *(_row("In movement", (fold, 1)), _row("At rest", (cheek, 1))),
            _hint("Synkinesis of the chin or neck: 0 is none"),
            *(_row(label, (row, 1)) for label, row in neck.items()),
        )


def _scores(items: dict[str, OneOf] | dict[str, _Analogue]) -> dict[str, int]:
    return {name: item.score for name, item in items.items() if item.score is not None}


def _unseen(entries: Entries) -> list[int | None]:
    return [entries.fold, entries.cheek, *entries.chin_neck]


def _hint(text: str) -> Line:
    return Line(text, theme.SMALL_PX, theme.MUTED)


def _row(label: str, *parts: Part, label_px: int = _LABEL_PX) -> QWidget:
    (name := Line(label, 14)).setFixedWidth(label_px)
    return across(name, *parts)


def _sheet(*rows: QWidget) -> QWidget:
    return down(*rows, gap_px=0)
