"""The small parts that screens are made of. Text is always shown as typed, never as markup."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from hemiface.screens import theme
from hemiface.screens.wording import Headline

Value = TypeVar("Value")
_LEAST_PX = 10
LEFT, CENTRE, RIGHT = (
    Qt.AlignmentFlag.AlignVCenter | flag
    for flag in (
        Qt.AlignmentFlag.AlignLeft,
        Qt.AlignmentFlag.AlignHCenter,
        Qt.AlignmentFlag.AlignRight,
    )
)


def pen(colour: str | QColor, width_px: float) -> QPen:
    cap, join = Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
    return QPen(QColor(colour), width_px, Qt.PenStyle.SolidLine, cap, join)


class Brush(QPainter):
    def text(
        self,
        box: QRectF,
        text: str,
        size_px: int = theme.BODY_PX,
        colour: str = theme.TEXT,
        align: Qt.AlignmentFlag = LEFT,
        bold: bool = False,
        wrap: bool = False,
    ) -> None:
        self.setFont(theme.font(size_px, bold))
        self.setPen(QColor(colour))
        if not wrap:
            text = self.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, int(box.width())
            )
        self.drawText(box, int(align) | int(Qt.TextFlag.TextWordWrap if wrap else 0), text)

    def paragraph(
        self,
        box: QRectF,
        text: str,
        size_px: int,
        colour: str = theme.TEXT,
        align: Qt.AlignmentFlag = CENTRE,
        bold: bool = False,
    ) -> None:
        """Wrapped, and as large as asked or as fits: it is never cut short in any language."""
        room, flags = box.toRect(), int(Qt.TextFlag.TextWordWrap)
        while size_px > _LEAST_PX:
            needed = QFontMetrics(theme.font(size_px, bold)).boundingRect(room, flags, text)
            if needed.width() <= room.width() and needed.height() <= room.height():
                break
            size_px -= max(size_px // 12, 1)
        self.text(box, text, size_px, colour, align, bold, wrap=True)

    def block(self, box: QRectF, colour: str, radius: float = 4) -> None:
        self.setPen(Qt.PenStyle.NoPen)
        self.setBrush(QColor(colour))
        self.drawRoundedRect(box.normalized(), radius, radius)


class Painted(QWidget, Generic[Value]):
    """Draws one plain value, and only when that changes. It never makes the window lay itself out
    again, as a QLabel does with each new text."""

    def __init__(self, value: Value) -> None:
        super().__init__()
        self.value = value
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def set(self, value: Value) -> None:
        if value != self.value:
            self.value = value
            self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        brush = Brush(self)
        with brush:
            brush.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(brush, self.width(), self.height())

    def draw(self, brush: Brush, width: int, height: int) -> None:
        raise NotImplementedError


class Line(Painted[str]):
    """One line of text, shortened to fit."""

    def __init__(
        self,
        text: str = "",
        size_px: int = theme.BODY_PX,
        colour: str = theme.TEXT,
        align: Qt.AlignmentFlag = LEFT,
        bold: bool = False,
    ) -> None:
        super().__init__(text)
        self._style = (size_px, colour, align, bold)
        self.setFixedHeight(round(size_px * 1.45))

    def draw(self, brush: Brush, width: int, height: int) -> None:
        brush.text(QRectF(0, 0, width, height), self.value, *self._style)


class Paragraph(Painted[str]):
    """Words that fill their room, up to a size."""

    def __init__(
        self,
        text: str = "",
        size_px: int = theme.HEADLINE_PX,
        colour: str = theme.TEXT,
        align: Qt.AlignmentFlag = LEFT,
        bold: bool = False,
    ) -> None:
        super().__init__("")
        self._style = (size_px, colour, align, bold)
        self.set(text)

    def set(self, value: str) -> None:
        if value != self.value:
            self.setAccessibleName(value)
        super().set(value)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        brush.paragraph(QRectF(0, 0, width, height), self.value, *self._style)


class Text(QLabel):
    """Plain words that wrap."""

    def __init__(
        self, text: str = "", size_px: int = theme.BODY_PX, colour: str = theme.MUTED
    ) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setFont(theme.font(size_px))
        self.setMinimumWidth(40)
        self.say(text, colour)

    def say(self, text: str, colour: str = theme.MUTED) -> None:
        self.setText(text)
        if (style := f"color: {colour};") != self.styleSheet():
            self.setStyleSheet(style)


class Banner(Painted[Headline]):
    """What is happening now, to be read across a room."""

    def __init__(self) -> None:
        super().__init__(Headline(""))
        self.setFixedHeight(80)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        title, detail, tone = self.value
        ground = {"calm": theme.CARD, "flag": theme.FLAG, "blind": theme.BLIND}[tone]
        inks = (theme.TEXT, theme.MUTED) if tone == "calm" else (theme.BACKGROUND,) * 2
        brush.block(QRectF(0, 0, width, height), ground, 10)
        brush.text(QRectF(18, 5, width - 36, 46), title, theme.HEADLINE_PX, inks[0], bold=True)
        brush.text(QRectF(18, 48, width - 36, 24), detail, theme.BODY_PX, inks[1])


class Card(QFrame):
    """A titled panel."""

    def __init__(self, title: str, *contents: QWidget) -> None:
        super().__init__()
        self.setObjectName("card")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 10, 16, 10)
        layout.setSpacing(4)
        if title:
            layout.addWidget(Line(title, colour=theme.MUTED, bold=True))
        for widget in contents:
            layout.addWidget(widget)


class Button(QPushButton):
    """Big enough for a finger. `key` presses it too."""

    def __init__(
        self, text: str, pressed: Callable[[], object], key: str = "", primary: bool = False
    ) -> None:
        super().__init__(text.replace("&", "&&") + (f"  ({key})" if key else ""))
        self.setFont(theme.font())
        self.setProperty("primary", primary)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: pressed())
        if key:
            self.setShortcut(key)


class LargeButton(Button):
    """For a patient who sees poorly. Its key is not written on it."""

    def __init__(
        self,
        text: str,
        pressed: Callable[[], object],
        key: str = "",
        primary: bool = False,
        size_px: int = theme.PATIENT_PX,
    ) -> None:
        super().__init__(text, pressed, primary=primary)
        self.setStyleSheet(
            f"QPushButton {{ font-size: {size_px}px; min-height: 56px; padding: 0 16px; }}"
        )
        self.setShortcut(key)
