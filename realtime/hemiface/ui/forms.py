"""Fields to type and tick in, sized for a finger. What is typed stays plain text."""

from collections.abc import Callable

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from hemiface.ui import theme
from hemiface.ui.controls import Button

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


class Compact(Button):
    """For a row of many: it gives way, and its key is not written on it."""

    def __init__(self, text: str, pressed: Callable[[], object], tip: str = "") -> None:
        super().__init__(text, pressed)
        self.setStyleSheet("QPushButton { padding: 0 10px; font-size: 15px; }")
        self.setMinimumWidth(theme.TOUCH_PX)
        self.setToolTip(tip)

    def say(self, text: str) -> None:
        self.setText(text.replace("&", "&&"))

    def light(self, lit: bool) -> None:
        if lit != self.property("primary"):
            self.setProperty("primary", lit)
            self.style().polish(self)
            self.update()


def bind(parent: QWidget, key: str, action: Callable[[], object], repeat: bool = False) -> None:
    """A key for the whole window while `parent` shows. Held down, it acts once unless `repeat`."""
    shortcut = QShortcut(QKeySequence(key), parent)
    shortcut.setAutoRepeat(repeat)
    shortcut.activated.connect(lambda: action())
