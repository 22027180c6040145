"""Fields to type and tick in, sized for a finger. What is typed stays plain text."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QKeySequence, QPaintEvent, QShortcut
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from hemiface.screens import theme
from hemiface.screens.controls import Brush, Button, pen
from hemiface.screens.layout import fill
from hemiface.vocabulary import Side

_STYLE = f"""
QLineEdit, QPlainTextEdit {{
    background: {theme.CARD}; border: 2px solid {theme.LINE}; border-radius: 10px;
    padding: 0 10px; min-height: {theme.TOUCH_PX - 4}px; placeholder-text-color: {theme.MUTED};
    selection-background-color: {theme.ACCENT}; selection-color: {theme.BACKGROUND};
}}
QPlainTextEdit {{ padding: 6px; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {theme.ACCENT}; }}
QCheckBox {{ min-height: {theme.TOUCH_PX}px; spacing: 12px; outline: none; }}
QCheckBox:disabled {{ color: {theme.LINE}; }}
QCheckBox:focus {{ color: {theme.ACCENT}; }}
QCheckBox::indicator {{
    width: 24px; height: 24px; border: 2px solid {theme.MUTED}; border-radius: 6px;
}}
QCheckBox::indicator:checked {{ background: {theme.ACCENT}; border-color: {theme.ACCENT}; }}
QCheckBox::indicator:disabled {{ background: none; border-color: {theme.LINE}; }}
"""


# For a window that has lists, choices or numbers, or for one of them.
CHOICE_STYLE = f"""
QComboBox, QDoubleSpinBox {{
    background: {theme.BACKGROUND}; border: 2px solid {theme.LINE}; border-radius: 10px;
    min-height: {theme.TOUCH_PX}px; padding: 0 10px; font-size: {theme.BODY_PX}px;
    selection-background-color: {theme.ACCENT}; selection-color: {theme.BACKGROUND};
}}
QComboBox:focus, QDoubleSpinBox:focus, QListWidget:focus {{
    border-color: {theme.ACCENT};
}}
QDoubleSpinBox:disabled {{ color: {theme.LINE}; border-color: {theme.RAISED}; }}
QComboBox {{ padding-right: 34px; }}
QComboBox::drop-down {{ border: none; }}
QAbstractItemView {{
    background: {theme.CARD}; border: 2px solid {theme.CARD}; font-size: {theme.BODY_PX}px;
    outline: none; border-radius: 10px;
}}
QComboBox QAbstractItemView {{ background: {theme.RAISED}; border-color: {theme.MUTED}; }}
QAbstractItemView::item {{ min-height: {theme.TOUCH_PX}px; padding: 2px 10px; border-radius: 8px; }}
QAbstractItemView::item:selected {{ background: {theme.LINE}; color: {theme.TEXT}; }}
QPushButton#step {{ padding: 0; min-width: 44px; font-size: {theme.LARGE_PX}px; }}
"""


_SIDE_WORDS: dict[Side | None, str] = {
    "right": "Patient's right",
    "left": "Patient's left",
    None: "Not known",
}


def _styled(widget: QWidget, name: str) -> None:
    widget.setFont(theme.font())
    widget.setStyleSheet(_STYLE)
    widget.setAccessibleName(name)


class Field(QLineEdit):
    def __init__(self, hint: str, text: str = "", longest: int = 200) -> None:
        super().__init__(text, placeholderText=hint, maxLength=longest)
        _styled(self, hint)


class Notes(QPlainTextEdit):
    def __init__(self, hint: str, text: str = "") -> None:
        super().__init__(text, placeholderText=hint, tabChangesFocus=True)
        self.setFixedHeight(120)
        _styled(self, hint)


class Tick(QCheckBox):
    def __init__(self, text: str, ticked: bool = False) -> None:
        super().__init__(text)
        self.setChecked(ticked)
        _styled(self, text)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.isChecked():
            brush = Brush(self)
            with brush:  # a styled box loses Qt's own tick
                brush.setRenderHint(Brush.RenderHint.Antialiasing)
                brush.setPen(pen(theme.BACKGROUND, 3))
                foot = QPointF(12, self.height() / 2 + 5)
                brush.drawPolyline([foot + QPointF(-5, -5), foot, foot + QPointF(9, -10)])


class Choice(QComboBox):
    def __init__(self, name: str, options: dict[str, object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.addItems(list(options))
        self._values = list(options.values())

    def choose(self, value: object) -> None:
        self.setCurrentIndex(self._values.index(value))

    def offer(self, options: Mapping[str, object], chosen: object = None) -> None:
        """Other options. The first is chosen if `chosen` is not among them."""
        self.clear()
        self.addItems(list(options))
        self._values = list(options.values())
        self.setCurrentIndex(self._values.index(chosen) if chosen in self._values else 0)

    @property
    def chosen(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        brush = Brush(self)
        with brush:  # a styled box loses Qt's own arrow
            brush.setRenderHint(Brush.RenderHint.Antialiasing)
            brush.setPen(pen(theme.MUTED, 2.5))
            tip = QPointF(self.width() - 20, self.height() / 2 + 3)
            brush.drawPolyline([tip + QPointF(-6, -6), tip, tip + QPointF(6, -6)])


class Compact(Button):
    """For a row of many: it gives way, and its key is not written on it."""

    def __init__(self, text: str, pressed: Callable[[], object], tip: str = "") -> None:
        super().__init__(text, pressed)
        self.setStyleSheet("QPushButton { padding: 0 10px; font-size: 15px; }")
        self.setMinimumWidth(theme.TOUCH_PX)
        self.setToolTip(tip)
        self.setAutoDefault(False)  # in a dialog, Enter is the dialog's own

    def say(self, text: str) -> None:
        self.setText(text.replace("&", "&&"))

    def light(self, lit: bool) -> None:
        if lit != self.property("primary"):
            self.setProperty("primary", lit)
            self.style().polish(self)
            self.update()


class SidePicker(QWidget):
    """The affected side. No button is lit until `choose` is called, or one is pressed."""

    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.side: Side | None = None
        self.buttons = {
            side: Compact(words, partial(self.choose, side)) for side, words in _SIDE_WORDS.items()
        }
        fill(self, QHBoxLayout(), list(self.buttons.values()))

    def choose(self, side: Side | None) -> None:
        self.side = side
        for each, button in self.buttons.items():
            button.light(each == side)
        self.chosen.emit()


def bind(parent: QWidget, key: str, action: Callable[[], object], repeat: bool = False) -> None:
    """A key for the whole window while `parent` shows. Held down, it acts once unless `repeat`."""
    shortcut = QShortcut(QKeySequence(key), parent)
    shortcut.setAutoRepeat(repeat)
    shortcut.activated.connect(lambda: action())
