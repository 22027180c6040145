"""The latest flags in plain words."""

from collections.abc import Iterable

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from hemiface.face.event import Event
from hemiface.screens import theme, wording
from hemiface.screens.controls import LEFT, Brush, Painted

_ROW_PX = 20


class FlagList(Painted[tuple[tuple[str, str, bool], ...]]):
    """A list of flags, the newest first. Each row is its time, its words, and if it has ended."""

    pressed = Signal(object)

    def __init__(self) -> None:
        super().__init__(())
        self._flags: list[Event] = []
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_flags(self, flags: Iterable[Event], origin_s: float) -> None:
        """Times count from `origin_s`, as the review's will. What came before that is left out."""
        self._flags = sorted((f for f in flags if f.onset_s >= origin_s), key=lambda f: -f.onset_s)
        self.set(
            tuple((wording.clock(f.onset_s - origin_s), f.describe(), f.ended) for f in self._flags)
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (row := int(event.position().y()) // _ROW_PX) < len(self._flags):
            self.pressed.emit(self._flags[row])

    def draw(self, brush: Brush, width: int, height: int) -> None:
        if not self.value:
            brush.text(QRectF(0, 0, width, _ROW_PX), "No flags so far", 14, theme.MUTED)
        indent = 16 + 8 * max((len(time) for time, _, _ in self.value), default=0)
        for number, (time, words, ended) in enumerate(self.value[: (height + 2) // _ROW_PX]):
            y = number * _ROW_PX
            brush.block(QRectF(0, y + 4, 3, _ROW_PX - 8), theme.FLAG, 1.5)
            brush.text(QRectF(9, y, indent, _ROW_PX), time, theme.SMALL_PX, theme.MUTED)
            line = QRectF(indent, y, width - indent, _ROW_PX)
            brush.paragraph(line, words, 14, theme.TEXT if ended else theme.FLAG, LEFT)
