"""What the patient sees: the pose to make, how long to hold it, and where they are in the list."""

from functools import cache
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPixmap

from hemiface.clinic.logic.protocol import Protocol
from hemiface.clinic.mode.messages import ExamState
from hemiface.language import tr
from hemiface.phrases import POSE_NAMES
from hemiface.screens import theme
from hemiface.screens.controls import Brush, Painted
from hemiface.vocabulary import Movement

PICTURES = Path(__file__).with_name("pictures")
_MARKS = {"done": "✓ ", "not_performed": "! ", "not_seen": "! ", "missing": ""}


@cache
def _picture(movement: Movement) -> QPixmap:
    return QPixmap(PICTURES / f"{movement}.jpg")


class PromptText(Painted[tuple[str, str, float]]):
    """The prompt, its detail, and the share of the hold that is done."""

    def __init__(self) -> None:
        super().__init__((tr("One moment"), "", 0.0))
        self.setFixedHeight(170)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        title, detail, held = self.value
        brush.paragraph(QRectF(0, 0, width, 104), title, theme.HUGE_PX, bold=True)
        brush.paragraph(QRectF(0, 100, width, 44), detail, 30, theme.BLIND)
        bar = QRectF(width * 0.2, height - 20, width * 0.6, 14)
        brush.block(bar, theme.RAISED, 7)
        if held > 0:
            bar.setWidth(max(14.0, bar.width() * min(held, 1.0)))
            brush.block(bar, theme.ACCENT, 7)


class Example(Painted[Movement]):
    """A simulated face that makes the movement."""

    def __init__(self) -> None:
        super().__init__("rest")

    def draw(self, brush: Brush, width: int, height: int) -> None:
        picture = _picture(self.value)
        size = picture.size().scaled(width, height, Qt.AspectRatioMode.KeepAspectRatio)
        box = QRectF(
            width - size.width(), (height - size.height()) / 2, size.width(), size.height()
        )
        rounded = QPainterPath()
        rounded.addRoundedRect(box, 10, 10)
        brush.setClipPath(rounded)
        brush.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        brush.drawPixmap(box, picture, QRectF(picture.rect()))


class Steps(Painted[ExamState]):
    def __init__(self, protocol: Protocol) -> None:
        super().__init__(ExamState())
        self._movements = protocol.movements
        self.setFixedHeight(36)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        state, step = self.value, (width + 6) / len(self._movements)
        outcomes = state.outcomes or ("missing",) * len(self._movements)
        for number, (movement, outcome) in enumerate(zip(self._movements, outcomes, strict=True)):
            now = movement == state.prompt.movement and state.prompt.phase != "framing"
            failed = outcome not in ("done", "missing")
            ground = theme.ACCENT if now else theme.FLAG if failed else theme.CARD
            plain = theme.TEXT if outcome == "done" else theme.MUTED
            box = QRectF(number * step, 0, step - 6, height)
            brush.block(box, ground, 8)
            ink = theme.BACKGROUND if now or failed else plain
            brush.paragraph(box, _MARKS[outcome] + tr(POSE_NAMES[movement]), 14, ink, bold=now)
