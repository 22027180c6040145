"""The chart as a widget: scrub it, choose an episode, and drag one's own annotations."""

from typing import Literal, NamedTuple

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPixmap, QWheelEvent

from hemiface.face.event import Event
from hemiface.lab.logic.review import Item
from hemiface.lab.ui.chart import NAMES_PX, RATER, READINGS_PX, TimelineChart, hatch
from hemiface.lab.ui.player import Player
from hemiface.screens import theme, wording
from hemiface.screens.controls import RIGHT, Brush, Painted, pen
from hemiface.store.ratings import Annotation

GRIP_PX = 9  # how near an end a press takes that end
DRAG_PX = 5  # less than this is a click


class _Drag(NamedTuple):
    what: Literal["scrub", "new", "start", "end", "whole"]
    from_x: float
    item: Annotation | None = None


class Timeline(Painted[None]):
    drawn_out = Signal(float, float)  # a new span's two ends
    retimed = Signal(object, float, object)  # an annotation and its two ends
    moved = Signal(object, float)  # an annotation and its onset
    opened = Signal()

    def __init__(self, player: Player) -> None:
        super().__init__(None)
        self._player = player
        self._chart: TimelineChart | None = None
        self._key: tuple = ()
        self._drawn = QPixmap()
        self._drag: _Drag | None = None
        self._to_x: float | None = None  # once a press has become a drag
        self.setMinimumSize(480, 260)
        player.changed.connect(self.update)

    @property
    def chart(self) -> TimelineChart:
        """Drawn again only when more than the cursor has changed."""
        player, ratio = self._player, self.devicePixelRatioF()
        review = player.review
        key = (review, review.revision, player.start_s, player.span_s, self.size(), ratio)
        if self._chart is None or key != self._key:
            self._chart = TimelineChart(review, QRectF(self.rect()), player.start_s, player.span_s)
            self._key, self._drawn = key, QPixmap(self.size() * ratio)
            self._drawn.setDevicePixelRatio(ratio)
            self._drawn.fill(QColor(theme.BACKGROUND))
            brush = Brush(self._drawn)
            with brush:
                brush.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._chart.draw(brush)
        return self._chart

    def draw(self, brush: Brush, width: int, height: int) -> None:
        chart, player = self.chart, self._player
        brush.drawPixmap(0, 0, self._drawn)
        boxes = [box for item, box in chart.placed if item is player.selected]
        if (ends_s := self._dragged_s()) is not None:
            left, right = sorted(map(chart.x, ends_s))
            boxes = [QRectF(left, chart.own_tier.top(), right - left + 2, chart.own_tier.height())]
            brush.fillRect(boxes[0].intersected(chart.plot), theme.faint(RATER, 0.5))
        brush.setPen(pen(theme.TEXT, 2))
        brush.setBrush(Qt.BrushStyle.NoBrush)
        for box in boxes:
            brush.drawRoundedRect(box.intersected(chart.plot).adjusted(-1, -1, 1, 1), 4, 4)
        chart.draw_cursor(brush, player.t_s, player.readings)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        chart, player, point = self.chart, self._player, event.position()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self._drag, self._to_x = _Drag("scrub", point.x()), None
        player.pause()
        if found := chart.item_at(point):
            item, box = found
            player.select(item, turn_page=False)
            if isinstance(item, Annotation) and item.rater == player.review.rater:
                self._drag = _Drag("whole", point.x(), item)
                if box.width() > 3 * GRIP_PX and point.x() < box.left() + GRIP_PX:
                    self._drag = _Drag("start", point.x(), item)
                elif box.width() > 3 * GRIP_PX and point.x() > box.right() - GRIP_PX:
                    self._drag = _Drag("end", point.x(), item)
            return
        if chart.own_tier.contains(point):
            self._drag = _Drag("new", point.x())
        player.selected = None
        self._seek(point.x())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        if self._drag and (self._to_x is not None or abs(x - self._drag.from_x) >= DRAG_PX):
            self._to_x = x
            ends_s = self._dragged_s()
            self._seek(self.chart.x(ends_s[0]) if ends_s and self._drag.what == "whole" else x)

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        drag, ends_s = self._drag, self._dragged_s()
        self._drag = self._to_x = None
        if drag and ends_s:
            if drag.item is None:
                self.drawn_out.emit(*sorted(ends_s))
            elif drag.what == "whole":
                self.moved.emit(drag.item, ends_s[0])
            else:
                self.retimed.emit(drag.item, *ends_s)
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.chart.item_at(event.position()):
            self.opened.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if abs(turn.x()) > abs(turn.y()):
            self._player.pan(-turn.x() / 1200)
        else:
            self._player.zoom(0.8 ** (turn.y() / 120), self.chart.time_s(event.position().x()))

    def _seek(self, x: float) -> None:
        plot = self.chart.plot
        t_s = self.chart.time_s(min(max(x, plot.left()), plot.right()))
        self._player.seek(self._player.review.frame_at(t_s), turn_page=False)

    def _dragged_s(self) -> tuple[float, float] | None:
        """The ends that the drag would give, on frames."""
        drag, chart, review = self._drag, self.chart, self._player.review
        if drag is None or self._to_x is None or drag.what == "scrub":
            return None

        def on_frame(t_s: float) -> float:
            return float(review.times_s[review.frame_at(t_s)])

        from_s, to_s = chart.time_s(drag.from_x), chart.time_s(self._to_x)
        if drag.item is None:
            return on_frame(from_s), on_frame(to_s)
        start_s, end_s = drag.item.onset_s, review.end_of(drag.item)
        if drag.what == "whole":
            onset_s = on_frame(start_s + to_s - from_s)
            return onset_s, onset_s + end_s - start_s
        return (on_frame(to_s), end_s) if drag.what == "start" else (start_s, on_frame(to_s))


class Overview(Painted[None]):
    """The whole session, with its flags and annotations and the stretch that the chart shows."""

    def __init__(self, player: Player) -> None:
        super().__init__(None)
        self._player = player
        self._key: tuple = ()
        self._marks: set[tuple[bool, int, int]] = set()
        self.setFixedHeight(34)
        player.changed.connect(self.update)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        player, review = self._player, self._player.review
        if (key := (review, review.revision, width)) != self._key:
            flags = (event for event in review.events if event.kind == "involuntary")
            items: list[Item] = [*flags, *review.annotations]
            self._key, self._marks = key, {self._mark(item) for item in items}
        brush.block(QRectF(0, 0, width, height), theme.CARD, 10)
        brush.text(QRectF(14, 0, NAMES_PX, height), "Whole session", 14, theme.MUTED)
        length = QRectF(0, 0, width - 12, height)
        brush.text(length, wording.clock(review.end_s), 14, theme.MUTED, RIGHT)
        track = QRectF(NAMES_PX, 6, width - NAMES_PX - READINGS_PX, height - 12)
        brush.block(track, theme.BACKGROUND, 3)
        left, right = self._x(player.start_s), self._x(player.start_s + player.span_s)
        brush.block(
            QRectF(left, 6, max(right - left, 3), height - 12).intersected(track), theme.LINE, 3
        )
        for gap in review.gaps:
            if (width_px := self._x(gap.end_s) - self._x(gap.start_s)) >= 1:
                brush.block(
                    box := QRectF(self._x(gap.start_s), 6, width_px, height - 12), theme.CARD, 0
                )
                hatch(brush, box)
        for flag, start, end in self._marks:
            mark = QRectF(start, 9 if flag else 18, max(end - start, 2), 7)
            brush.block(mark, theme.FLAG if flag else RATER, 1)
        brush.block(QRectF(self._x(player.t_s) - 1, 3, 2, height - 6), theme.TEXT, 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        review = self._player.review
        share = (event.position().x() - NAMES_PX) / (self.width() - NAMES_PX - READINGS_PX)
        self._player.pause()
        self._player.seek(review.frame_at(review.start_s + share * (review.end_s - review.start_s)))

    mouseMoveEvent = mousePressEvent

    def _mark(self, item: Item) -> tuple[bool, int, int]:
        ends_s = (item.onset_s, self._player.review.end_of(item))
        start, end = (round(self._x(t_s)) for t_s in ends_s)
        return isinstance(item, Event), start, end

    def _x(self, t_s: float) -> float:
        review = self._player.review
        share = (t_s - review.start_s) / (review.end_s - review.start_s or 1.0)
        return NAMES_PX + min(share, 1) * (self.width() - NAMES_PX - READINGS_PX)
