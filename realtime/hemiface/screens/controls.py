"""The small parts that screens are made of. Text is always shown as typed, never as markup."""

from collections.abc import Callable, Mapping, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLabel, QMenu, QPushButton, QSizePolicy, QWidget

from hemiface.screens import theme
from hemiface.screens.wording import Headline, Tone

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
TOP = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft


def pen(colour: theme.Ink, width_px: float) -> QPen:
    cap, join = Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
    return QPen(QColor(colour), width_px, Qt.PenStyle.SolidLine, cap, join)


class Brush(QPainter):
    """A painter that writes and fills in the theme's way. Where Qt hands over a plain painter,
    as for a list's row, call `Brush.text(painter, ...)`."""

    def text(
        self: QPainter,
        box: QRectF,
        text: str,
        size_px: int = theme.BODY_PX,
        colour: theme.Ink = theme.TEXT,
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
        colour: theme.Ink = theme.TEXT,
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

    def own_words(self: QPainter, box: QRectF, text: str) -> None:
        """A quiet line that may hold what users typed, and so be of any length. The whole of it
        must be a click away."""
        metrics = QFontMetrics(theme.font(theme.SMALL_PX))
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
        Brush.text(self, box, text, theme.SMALL_PX, theme.MUTED)

    def block(self: QPainter, box: QRectF, colour: theme.Ink, radius: float = 4) -> None:
        self.setPen(Qt.PenStyle.NoPen)
        self.setBrush(QColor(colour))
        self.drawRoundedRect(box.normalized(), radius, radius)


class Painted(QWidget, Generic[Value]):
    """A drawing of one plain value, made again only when that changes. It never makes the window
    lay itself out again, as a QLabel does with each new text."""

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
        colour: theme.Ink = theme.TEXT,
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
        colour: theme.Ink = theme.TEXT,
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
        self,
        text: str = "",
        size_px: int = theme.BODY_PX,
        colour: theme.Ink = theme.MUTED,
        bold: bool = False,
    ) -> None:
        self._ink = colour
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setFont(theme.font(size_px, bold))
        self.setMinimumWidth(40)
        self.say(text, colour)

    def say(self, text: str, colour: theme.Ink = theme.MUTED) -> None:
        self.setText(text)
        self._ink = colour
        self._paint_ink()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.StyleChange:  # as from light to dark
            self._paint_ink()
        return super().event(event)

    def _paint_ink(self) -> None:
        if (style := f"QLabel {{ color: {QColor(self._ink).name()}; }}") != self.styleSheet():
            self.setStyleSheet(style)


class Heading(Line):
    """The title of a part of a screen."""

    def __init__(self, text: str = "") -> None:
        super().__init__(text, theme.BODY_PX, bold=True)


class WarningBox(Text):
    """The warnings, which lead every screen that shows a result. With none, it takes no room."""

    def __init__(self) -> None:
        super().__init__(colour=theme.TEXT, bold=True)
        self.setObjectName("warning")
        self.hide()

    def set(self, lines: Sequence[str], acknowledged: bool = False) -> None:
        lead = "Acknowledged" if acknowledged else "Warning"
        self.setText("\n".join(f"{lead}: {line}" for line in lines))
        if acknowledged != bool(self.property("acknowledged")):
            self.setProperty("acknowledged", acknowledged)
            self.setFont(theme.font(bold=not acknowledged))
            self.style().polish(self)
        self.setVisible(bool(lines))


_BANNERS: dict[Tone, tuple[theme.Ink, theme.Ink, theme.Ink]] = {
    "calm": (theme.CARD, theme.TEXT, theme.MUTED),
    "flag": (theme.on_dark(theme.FLAG), theme.SHADE, theme.SHADE),
    "blind": (theme.BLIND, theme.BACKGROUND, theme.BACKGROUND),
}


class Banner(Painted[Headline]):
    """What is happening now, to be read across a room."""

    def __init__(self) -> None:
        super().__init__(Headline(""))
        self.setFixedHeight(66)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        title, detail, tone = self.value
        ground, *inks = _BANNERS[tone]
        brush.block(QRectF(0, 0, width, height), ground, 10)
        brush.paragraph(QRectF(14, 4, width - 28, 35), title, 24, inks[0], LEFT, bold=True)
        brush.paragraph(QRectF(14, 38, width - 28, 22), detail, 14, inks[1], LEFT)


class Button(QPushButton):
    """A button, which `key` presses too. A screen has one that is `primary`; a `quiet` one has no
    frame."""

    def __init__(
        self,
        text: str,
        pressed: Callable[[], object],
        key: str = "",
        primary: bool = False,
        quiet: bool = False,
        tip: str = "",
    ) -> None:
        super().__init__()
        self._key = key
        self.setProperty("primary", primary)
        self.setProperty("quiet", quiet)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAutoDefault(False)  # in a dialog, Enter is the dialog's own
        self.setToolTip("  ·  ".join(filter(None, (tip, key))))
        self.clicked.connect(lambda: pressed())
        self.say(text)

    def say(self, text: str) -> None:
        self.setText(text.replace("&", "&&"))
        self.setShortcut(self._key)  # a new text loses it

    def light(self, lit: bool) -> None:
        if lit != self.property("primary"):
            self.setProperty("primary", lit)
            self.style().polish(self)
            self.update()


# An action that is None cannot be done now.
Actions = Mapping[str, Callable[[], object] | None]


class Menu(QMenu):
    """A menu. What deletes comes last, below a line. A key that follows a tab in a name is shown at
    its right, and works while the menu is shut."""

    def offer(self, actions: Actions, deleting: Actions | None = None) -> None:
        self.clear()
        for group in (actions, deleting or {}):
            self.addSeparator()
            for name, act in group.items():
                text, _, key = name.partition("\t")
                action = self.addAction(text.replace("&", "&&"))
                action.setShortcut(key)
                action.setEnabled(act is not None)
                # Queued, since the action may refill this menu, and so delete itself.
                action.triggered.connect(
                    lambda _=False, act=act: act(), Qt.ConnectionType.QueuedConnection
                )

    def choose(self, text: str) -> None:
        """As the mouse would."""
        next(each for each in self.actions() if each.text() == text).trigger()


class More(Button):
    """A button for the menu of what is seldom needed."""

    def __init__(
        self, actions: Actions | None = None, deleting: Actions | None = None, text: str = "More"
    ) -> None:
        super().__init__(f"{text}  ▾", lambda: None)
        self.setAccessibleName(text)
        self.setMenu(menu := Menu(self))
        self.offer, self.choose = menu.offer, menu.choose
        self.offer(actions or {}, deleting)


def for_fingers(window: QWidget) -> None:
    """Sizes every control under it for a touch screen, in its dialogs too."""
    window.setProperty("audience", "fingers")


def for_patient(window: QWidget) -> None:
    """Sizes every control under it for someone who sees poorly, in its dialogs too."""
    window.setProperty("audience", "patient")


def is_for_patient(widget: QWidget | None) -> bool:
    while widget and not widget.property("audience"):
        widget = widget.parentWidget()
    return widget is not None and widget.property("audience") == "patient"
