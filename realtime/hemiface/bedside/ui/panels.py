"""The parts of a bed's screen."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QWidget

from hemiface.bedside import words
from hemiface.bedside.logic import orders
from hemiface.bedside.logic.advisory import Advisory, WatchedPart
from hemiface.bedside.ui.following import BedDisplay
from hemiface.bedside.words import Tone, Words
from hemiface.screens import theme
from hemiface.screens.controls import CENTRE, LEFT, Brush, Button, Painted

Send = Callable[[orders.Order], None]
ButtonChoice = tuple[str, Callable[[], None]]  # a button's words, and what it does
PAUSE_MINUTES = 15
_ROW_PX = 62, 84  # Three rows take the first height on the smallest screen.
TOP_LEFT = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft

DROOP = "#d92d3a"
# The ground, the title's ink and the detail's. Words always say what the colour does.
COLOURS: dict[Tone, tuple[theme.Ink, theme.Ink, theme.Ink]] = {
    "calm": (theme.CARD, theme.TEXT, theme.MUTED),
    "droop": (DROOP, "#ffffff", "#ffffff"),
    "eye": (theme.on_dark(theme.FLAG), theme.SHADE, theme.SHADE),
    "blind": (theme.BLIND, theme.BACKGROUND, theme.BACKGROUND),
    "question": ("#1f4f7a", "#ffffff", "#ffffff"),
    "paused": ("#5b4a9e", "#ffffff", "#ffffff"),
    "good": ("#17614f", "#ffffff", "#ffffff"),
    "attended": ("#4a3d22", theme.on_dark(theme.FLAG), "#ffffff"),
}


class Attention:
    """Raises a window for each alarm that begins, or comes back. A desktop may refuse that, as
    Wayland's do, so the window asks for attention too."""

    def __init__(self, window: QWidget) -> None:
        self._window = window
        self._alarms: set[tuple[str, int]] = set()

    def step(self, beds: Iterable[BedDisplay]) -> None:
        before, self._alarms = (
            self._alarms,
            {
                (bed.name, each.id)
                for bed in beds
                for each in bed.state.advisories
                if bed.alarm and each.waiting and each.about_patient
            },
        )
        if self._alarms - before:
            window = self._window
            window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
            window.raise_()
            window.activateWindow()
            QApplication.alert(window)


class BedHeadline(Painted[Words]):
    """The main message, large enough to read from the door."""

    def __init__(self) -> None:
        super().__init__(Words(""))
        self.setFixedHeight(104)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        ground, ink, soft = COLOURS[self.value.tone]
        brush.block(QRectF(0, 0, width, height), ground, 10)
        brush.paragraph(QRectF(20, 4, width - 40, 56), self.value.title, 42, ink, LEFT, bold=True)
        brush.paragraph(QRectF(20, 58, width - 40, 44), self.value.detail, 20, soft, LEFT)


class Chip(Painted[Words | None]):
    def draw(self, brush: Brush, width: int, height: int) -> None:
        chip(brush, QRectF(0, 0, width, height), self.value, theme.BODY_PX)


def chip(brush: Brush, box: QRectF, said: Words | None, size_px: int) -> None:
    if said:
        ground, ink, _ = COLOURS[said.tone]
        brush.block(box, ground, 8)
        brush.paragraph(box.adjusted(4, 0, -4, 0), said.title, size_px, ink, bold=True)


class BedNotice(Painted[Words]):
    def draw(self, brush: Brush, width: int, height: int) -> None:
        title, detail, tone = self.value
        if tone == "calm":
            brush.text(QRectF(0, 4, width, 28), title, 18, theme.MUTED)
            brush.text(QRectF(0, 34, width, 44), detail, 15, theme.MUTED, TOP_LEFT, wrap=True)
            return
        stripe = theme.MUTED if tone == "attended" else COLOURS[tone][0]
        brush.block(
            QRectF(0, 4, 8, height - 8), theme.SIDE["left"] if tone == "question" else stripe
        )
        brush.paragraph(QRectF(18, 0, width - 18, 28), title, 18, align=LEFT, bold=True)
        brush.paragraph(QRectF(18, 28, width - 18, height - 28), detail, 14, align=TOP_LEFT)


class AdvisoryRow(QWidget):
    """An advisory or a question, with what can be done about it."""

    def __init__(self) -> None:
        super().__init__()
        self.notice = BedNotice(Words(""))
        self.first, self.second, self.third = self._buttons = [
            Button("", partial(self._press, place)) for place in range(3)
        ]
        self.first.light(True)
        self._choices: tuple[ButtonChoice, ...] = ()
        self.setMinimumHeight(_ROW_PX[0])
        self.setMaximumHeight(_ROW_PX[1])
        line = QHBoxLayout(self)
        line.setContentsMargins(0, 0, 0, 0)
        line.addWidget(self.notice, 1)
        for button in self._buttons:
            line.addWidget(button)

    def sizeHint(self) -> QSize:
        return QSize(0, _ROW_PX[1])

    def set(self, said: Words, *choices: ButtonChoice, lost: bool = False) -> None:
        self.notice.set(said)
        self._choices = choices
        for place, button in enumerate(self._buttons):
            button.setVisible(place < len(choices) and not lost)
            if place < len(choices):
                button.setText(choices[place][0])
        self.show()

    def set_advisory(
        self, each: Advisory, shown: BedDisplay, send: Send, note: Callable[[Advisory], None]
    ) -> None:
        said = words.advisory(each, shown.clock)
        said = said._replace(title=f"{said.title}  ·  {words.standing(each, shown.clock)}")
        choices: list[ButtonChoice] = []
        if each.acknowledged_s is None:
            choices.append(("Acknowledge", partial(send, orders.Acknowledge(each.id))))
        if each.waiting:
            snooze = orders.Snooze(each.id, PAUSE_MINUTES)
            choices.append((f"Pause {PAUSE_MINUTES} min", partial(send, snooze)))
        unassessed = each.stroke_sign and not each.assessed
        self.set(
            said,
            *choices,
            ("Assess" if unassessed else "Note", partial(note, each)),
            lost=shown.lost,
        )

    def _press(self, place: int) -> None:
        if place < len(self._choices):
            self._choices[place][1]()


class PartSwitch(Button):
    """What is seen of an eye or the mouth. Pressing it switches that part off or on."""

    def __init__(self, part: WatchedPart, switch: Callable[[WatchedPart, bool], None]) -> None:
        super().__init__("", lambda: switch(part, self._off))
        self.part, self.reading, self._off = part, "", False
        self.setAccessibleName(f"Switch the {words.PART_WORDS[part]} off or on")
        self.setStyleSheet("min-height: 76px;")

    def follow(self, shown: BedDisplay) -> None:
        idle = shown.lost or shown.state.changing
        reading = "Not seen" if idle else words.reading(shown.state, self.part)
        self._off = self.part in shown.state.off
        self.setEnabled(not idle)
        if reading != self.reading:
            self.reading = reading
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        brush, width = Brush(self), self.width()
        with brush:
            name = words.PART_WORDS[self.part].capitalize()
            hint = f"Touch to switch {'on' if self._off else 'off'}" if self.isEnabled() else ""
            ink = theme.FLAG if self._off else theme.TEXT
            brush.text(QRectF(4, 6, width - 8, 20), name, 14, theme.MUTED, CENTRE, True)
            brush.paragraph(QRectF(4, 27, width - 8, 26), self.reading, 15, ink, bold=True)
            brush.text(QRectF(4, 54, width - 8, 18), hint, 12, theme.MUTED, CENTRE)


class PicturePlaceholder(Painted[Words]):
    """Shown in place of the picture whenever there is no live one."""

    def draw(self, brush: Brush, width: int, height: int) -> None:
        title, detail, tone = self.value
        brush.block(QRectF(0, 0, width, height), COLOURS[tone][0], 10)
        box = QRectF(20, 0, width - 40, height)
        brush.paragraph(
            QRectF(20, height / 2 - 50, width - 40, 44), title, 28, COLOURS[tone][1], bold=True
        )
        brush.text(box.adjusted(0, 50, 0, 0), detail, 16, COLOURS[tone][2], CENTRE, wrap=True)
