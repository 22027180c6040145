"""Events in plain words, the newest first."""

from collections.abc import Iterable

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics

from hemiface.face.event import Event
from hemiface.screens import theme, wording
from hemiface.screens.controls import Brush, Painted

ROW_PX = 24


class EventList(Painted[tuple[tuple[str, str, bool], ...]]):
    def __init__(self, empty: str) -> None:
        super().__init__(())
        self._empty = empty
        self.setMinimumHeight(2 * ROW_PX)

    def set_events(self, events: Iterable[Event]) -> None:
        newest = sorted(events, key=lambda event: -event.onset_s)
        self.set(tuple((wording.clock(e.onset_s), e.describe(), e.ended) for e in newest))

    def draw(self, brush: Brush, width: int, height: int) -> None:
        if not self.value:
            brush.text(QRectF(0, 0, width, ROW_PX), self._empty, colour=theme.MUTED)
        indent = 8 + 9 * max((len(time) for time, _, _ in self.value), default=0)
        for number, (time, words, ended) in enumerate(self.value[: height // ROW_PX]):
            y = number * ROW_PX
            brush.block(QRectF(0, y + 5, 4, ROW_PX - 10), theme.FLAG, 2)
            brush.text(QRectF(12, y, indent, ROW_PX), time, 15, theme.MUTED)
            line = QRectF(12 + indent, y, width - 12 - indent, ROW_PX)
            fits = QFontMetrics(theme.font()).horizontalAdvance(words) <= line.width()
            size_px = theme.BODY_PX if fits else theme.SMALL_PX
            brush.text(line, words, size_px, theme.TEXT if ended else theme.FLAG)
