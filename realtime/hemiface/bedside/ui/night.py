"""The night view: no picture and little light, until someone is needed."""

import time
from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from hemiface.bedside.ui.following import BedDisplay
from hemiface.bedside.ui.panels import DROOP
from hemiface.bedside.words import SHORTFALL_WORDS, Tone, Words
from hemiface.screens.controls import CENTRE, Brush, Painted

_DIM = "#6b4a2a"
_COLOURS: dict[Tone, tuple[str, str]] = {
    "calm": ("#000000", _DIM),
    "droop": (DROOP, "#ffffff"),
    "eye": ("#8a5c0c", "#ffffff"),
    "blind": ("#3b4149", "#c3cad3"),
    "question": ("#0e2438", "#7fa3c4"),
    "paused": ("#251e42", "#9488c7"),
    "good": ("#000000", "#2f6b5c"),
    "attended": ("#1f1809", "#a67a26"),
}


class NightView(Painted[tuple[str, Words, str]]):
    def __init__(self, leave: Callable[[], None]) -> None:
        super().__init__(("", Words(""), ""))
        self._leave = leave
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def follow(self, shown: BedDisplay, mute: bool) -> None:
        notes = [shown.aside.title] if shown.aside else []
        notes += (SHORTFALL_WORDS[each] for each in shown.state.shortfalls if each != "mute")
        notes += ["Recording video"] * shown.state.recording + ["No sound"] * mute
        self.set(
            (f"{shown.name}   {time.strftime('%H:%M')}", shown.headline, "   ·   ".join(notes))
        )

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        self._leave()

    def keyPressEvent(self, _event: QKeyEvent) -> None:
        self._leave()

    def draw(self, brush: Brush, width: int, height: int) -> None:
        top, (title, detail, tone), notes = self.value
        ground, ink = _COLOURS[tone]
        brush.block(QRectF(0, 0, width, height), "#000000", 0)
        band = QRectF(40, height / 2 - 120, width - 80, 240)
        brush.block(band, ground, 16)
        brush.text(QRectF(0, band.top() - 70, width, 50), top, 28, _DIM, CENTRE)
        brush.paragraph(band.adjusted(20, 20, -20, -120), title, 60, ink, bold=True)
        lines = detail.replace(". ", ".\n", 1)  # what to do, on a line of its own
        brush.paragraph(band.adjusted(60, 130, -60, -20), lines, 24, ink)
        brush.text(QRectF(0, band.bottom() + 20, width, 40), notes, 22, _DIM, CENTRE, True)
        brush.text(QRectF(0, height - 50, width, 30), "Touch for the controls", 16, _DIM, CENTRE)
