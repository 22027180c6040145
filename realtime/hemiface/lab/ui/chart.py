"""Drawing a stretch of a session: traces above, and under them the tiers of events."""

from collections import defaultdict
from math import ceil, floor, inf
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetrics, QPainter

from hemiface.face.event import Event
from hemiface.lab.logic.review import Item, Review
from hemiface.lab.words import gap_words, step_words
from hemiface.screens import theme, wording
from hemiface.screens.controls import CENTRE, RIGHT, Brush, pen
from hemiface.screens.pictures.stored_frame import polyline
from hemiface.store.ratings import Annotation
from hemiface.vocabulary import MOVEMENT_WORDS, REGIONS, SIDES

NAMES_PX, READINGS_PX, AXIS_PX = 128, 78, 22
TIER_PX, OWN_TIER_PX, BLINKS_PX = 30, 44, 16
MOST_ROWS = 3  # in a tier, for episodes that overlap
RATER, OTHER_RATER = theme.themed("#6547c9", "#b9a6f5"), theme.themed("#6f6a99", "#968fc4")
_STEPS_S = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600)
_TIERS = {"movement": "Movements", "involuntary": "Flags", "blink": "Blinks"}
# The least that each lane's axis shows, so that a still face's noise stays flat.
_LEAST = (4.0, 4.0, 4.0, 0.02)


class Placed(NamedTuple):
    item: Item
    box: QRectF


def words(item: Item) -> str:
    if isinstance(item, Annotation):
        return " ".join((f"{item.label}: {item.text[:300]}" if item.text else item.label).split())
    if item.kind == "movement":
        return dict[str, str](MOVEMENT_WORDS.items()).get(item.label, item.label).capitalize()
    return item.describe()


def hatch(brush: Brush, box: QRectF) -> None:
    brush.fillRect(box, QBrush(QColor(theme.LINE), Qt.BrushStyle.BDiagPattern))


def precise_clock(t_s: float, digits: int = 2) -> str:
    whole_s, part = divmod(round(t_s * 10**digits), 10**digits)
    return f"{wording.clock(whole_s)}.{part:0{digits}}"


class TimelineChart:
    """The traces and tiers of a stretch of time, laid out once for one size."""

    def __init__(self, review: Review, box: QRectF, start_s: float, span_s: float) -> None:
        self.review, self.box, self.start_s, self.span_s = review, box, start_s, span_s
        self.plot = box.adjusted(NAMES_PX, 10, -READINGS_PX, -AXIS_PX)
        groups: dict[str | tuple[str], list[Item]] = defaultdict(list)
        groups.update({name: [] for name in ([] if review.blind else _TIERS.values())})
        for event in review.events:
            groups[_TIERS.get(event.kind, "Other events")].append(event)
        for annotation in review.annotations:
            groups[annotation.rater,].append(annotation)  # a tuple, so no rater's name can clash
        own = (review.rater,)
        if review.rater:
            groups[own] = groups.pop(own, [])  # last, and there even while it is empty
        heights = {
            name: OWN_TIER_PX if name == own else BLINKS_PX if name == "Blinks" else TIER_PX
            for name in groups
        }
        squeeze = min(1.0, 0.55 * self.plot.height() / sum(heights.values()))
        y = self.plot.bottom() - squeeze * sum(heights.values())
        self.lanes = QRectF(self.plot.topLeft(), QPointF(self.plot.right(), y - 4))
        self.tiers: list[tuple[str, QRectF]] = []
        self.placed: list[Placed] = []
        for name, items in groups.items():
            tier = QRectF(self.plot.left(), y + 1, self.plot.width(), squeeze * heights[name] - 2)
            self.tiers.append((name if isinstance(name, str) else name[0], tier))
            self._place(items, tier)
            y += squeeze * heights[name]
        self.own_tier = self.tiers[-1][1] if review.rater else QRectF()

    def x(self, t_s: float) -> float:
        return self.plot.left() + (t_s - self.start_s) / self.span_s * self.plot.width()

    def time_s(self, x: float) -> float:
        return self.start_s + (x - self.plot.left()) / self.plot.width() * self.span_s

    def item_at(self, point: QPointF) -> Placed | None:
        near = (each for each in self.placed if each.box.adjusted(-6, 0, 6, 0).contains(point))
        return min(near, key=lambda each: each.box.width(), default=None)

    def _place(self, items: list[Item], tier: QRectF) -> None:
        ends_px: list[float] = []
        rows: dict[tuple[int, int], tuple[Item, float, float]] = {}
        for item in items:
            end_s = self.review.end_of(item)
            if end_s < self.start_s or item.onset_s > self.start_s + self.span_s:
                continue
            left, right = max(self.x(item.onset_s), tier.left() - 9), self.x(end_s)
            right = min(max(right, left + 4), tier.right() + 9)
            if isinstance(item, Event) and item.kind == "blink":
                at, ends_px = int(item.side == "left"), [0, 0]
            else:
                free = (n for n, end_px in enumerate(ends_px) if end_px <= left + 4)
                at = next(free, min(len(ends_px), MOST_ROWS - 1))
                ends_px[at : at + 1] = [right]
            rows[at, round(left)] = item, left, right  # zoomed out, many fall on one pixel
        height = tier.height() / max(1, len(ends_px))
        for (at, _), (item, left, right) in rows.items():
            box = QRectF(left, tier.top() + at * height + 0.5, right - left, height - 1)
            self.placed.append(Placed(item, box))

    def draw(self, brush: Brush) -> None:
        brush.block(self.box, theme.CARD, 10)
        for name, tier in self.tiers:
            own = tier is self.own_tier
            brush.block(tier, theme.RAISED if own else theme.BACKGROUND, 3)
            label = QRectF(self.box.left() + 14, tier.center().y() - 10, NAMES_PX - 20, 20)
            brush.text(label, name, 14, RATER if own else theme.MUTED, bold=own)
        self._draw_axis(brush)
        if self.review.blind:
            brush.text(self.lanes, "The machine's output is hidden", 18, theme.MUTED, CENTRE)
        else:
            self._draw_lanes(brush)
        brush.setClipRect(self.plot)
        self._draw_breaks(brush)
        for number, (item, box) in enumerate(self.placed):
            self._draw_item(brush, item, box, self.placed[number + 1 : number + 4])
        brush.setClipping(False)

    def draw_cursor(self, brush: Brush, t_s: float, readings: np.ndarray) -> None:
        if self.plot.left() - 1 <= (x := self.x(t_s)) <= self.plot.right() + 1:
            brush.block(
                QRectF(x - 1, self.plot.top() - 4, 2, self.plot.height() + 4), theme.TEXT, 0
            )
            brush.block(QRectF(x - 5, self.plot.top() - 8, 10, 10), theme.TEXT, 5)
        for number in range(0 if self.review.blind else 4):
            middle = self._lane(number).center().y()
            cell = QRectF(self.plot.right() + 10, middle - 10, READINGS_PX - 22, 20)
            if number == 3:
                brush.text(cell, wording.number(readings[6], 3), 15, theme.ACCENT, RIGHT, True)
                continue
            for side, value, shift in zip(SIDES, readings[2 * number :], (10, -10), strict=False):
                line, colour = cell.translated(0, shift), theme.SIDE[side]
                brush.text(line, side[0].upper(), 12, colour)
                brush.text(line, wording.number(value), 15, colour, RIGHT, True)

    def _lane(self, number: int) -> QRectF:
        height = self.lanes.height() / 4
        return QRectF(
            self.plot.left(), self.lanes.top() + number * height + 6, self.plot.width(), height - 14
        )

    def _draw_axis(self, brush: Brush) -> None:
        step_s = next((s for s in _STEPS_S if s / self.span_s * self.plot.width() >= 70), 43200)
        first, last = ceil(self.start_s / step_s), floor((self.start_s + self.span_s) / step_s)
        for t_s in (n * step_s for n in range(first, last + 1)):
            x = round(self.x(t_s))
            if not self.review.blind:
                brush.block(QRectF(x, self.lanes.top(), 1, self.lanes.height()), theme.RAISED, 0)
            text = precise_clock(t_s, 1) if step_s < 1 else wording.clock(t_s)
            brush.text(
                QRectF(x - 40, self.plot.bottom(), 80, AXIS_PX), text, 12, theme.MUTED, CENTRE
            )

    def _draw_breaks(self, brush: Brush) -> None:
        """Draws gaps and steps of the wall clock. They are not the machine's judgements, so a blind
        rater sees them too."""
        plot, top = self.plot, self.plot.top()
        for gap in self.review.gaps:
            left, right = (
                max(self.x(gap.start_s), plot.left()),
                min(self.x(gap.end_s), plot.right()),
            )
            if right - left >= 1:
                hatch(brush, QRectF(left, top, right - left, plot.height()))
            if right - left > 12:
                self._tag(brush, gap_words(gap), (left + right) / 2, top)
        for step in self.review.clock_steps:
            if plot.left() <= (x := self.x(step.t_s)) <= plot.right():
                brush.block(QRectF(x, top, 1, plot.height()), theme.MUTED, 0)
                self._tag(brush, step_words(step), x, self._lane(0).bottom() - 3)

    def _tag(self, brush: Brush, text: str, x: float, y: float) -> None:
        brush.setFont(theme.font(12))
        width = brush.fontMetrics().horizontalAdvance(text) + 14
        left = min(max(x - width / 2, self.plot.left()), self.plot.right() - width)
        brush.block(box := QRectF(left, y, width, 20), theme.RAISED, 6)
        brush.text(box, text, 12, theme.TEXT, CENTRE)

    def _draw_lanes(self, brush: Brush) -> None:
        review = self.review
        xs, values, dense = self._visible()
        units = ("mm raised", "mm narrowed", "mm pulled") if review.from_rest else ("mm",) * 3
        names = [*zip(map(str.capitalize, REGIONS), units, strict=True), ("Index", "corrected")]
        for number, (name, unit) in enumerate(names):
            lane, columns = self._lane(number), slice(2 * number, 2 * number + 2)
            low, high = _limits(review.extremes[:, columns], number, review.from_rest)
            label = QRectF(self.box.left() + 14, lane.center().y() - 19, NAMES_PX - 30, 22)
            brush.text(label, name, 17, bold=True)
            brush.text(label.translated(0, 18), unit, 12, theme.MUTED)
            for value in {low, high}:
                y = lane.bottom() - (value - low) / (high - low) * lane.height()
                tick = QRectF(lane.left() - 46, y - 8, 40, 16)
                brush.text(tick, f"{value:g}".replace("-", "−"), 11, theme.MUTED, RIGHT)
            zero = lane.bottom() - (min(max(low, 0), high) - low) / (high - low) * lane.height()
            brush.setClipRect(lane.adjusted(0, -3, 0, 3))
            brush.block(QRectF(lane.left(), round(zero), lane.width(), 1), theme.LINE, 0)
            for item, box in self.placed:
                flag = isinstance(item, Event) and item.kind == "involuntary" and item
                if flag and flag.region == name.lower():
                    shade = QRectF(box.left(), lane.top(), box.width(), lane.height())
                    brush.fillRect(shade, theme.faint(theme.FLAG, 0.15))
            colours = [theme.SIDE[side] for side in SIDES] if number < 3 else [theme.ACCENT]
            brush.setRenderHint(QPainter.RenderHint.Antialiasing, not dense)
            for colour, trace in list(zip(colours, values[:, columns].T, strict=True))[::-1]:
                ys = lane.bottom() - (trace - low) / (high - low) * lane.height()
                brush.setPen(pen(colour, 0 if dense else 1.8))
                brush.setBrush(QColor(colour))
                polyline(brush, np.column_stack([xs, ys]))
            brush.setRenderHint(QPainter.RenderHint.Antialiasing)
            brush.setClipping(False)

    def _visible(self) -> tuple[np.ndarray, np.ndarray, bool]:
        """With more frames than pixels, each pixel keeps its least and its greatest."""
        times_s, traces = self.review.times_s, self.review.traces
        first, last = np.searchsorted(times_s, [self.start_s, self.start_s + self.span_s])
        times_s, traces = (each[max(first - 1, 0) : last + 1] for each in (times_s, traces))
        xs = self.plot.left() + (times_s - self.start_s) / self.span_s * self.plot.width()
        if dense := len(xs) > 2 * self.plot.width():
            starts = np.flatnonzero(np.diff(np.floor(xs), prepend=-np.inf))
            both = [pick.reduceat(traces, starts) for pick in (np.fmin, np.fmax)]
            xs, traces = np.floor(xs[starts]).repeat(2), np.stack(both, 1).reshape(-1, 7)
        middles = [self.x((gap.start_s + gap.end_s) / 2) for gap in self.review.gaps]
        gaps = np.unique(np.searchsorted(xs, middles))
        return np.insert(xs, gaps, np.nan), np.insert(traces, gaps, np.nan, axis=0), dense

    def _draw_item(self, brush: Brush, item: Item, box: QRectF, later: list[Placed]) -> None:
        text, ink, hollow = words(item), theme.BACKGROUND, False
        if isinstance(item, Annotation):
            colour = RATER if self.review.rater in (item.rater, "") else OTHER_RATER
            hollow = item.duration_s is None
        elif item.kind == "involuntary":
            verdict = self.review.verdict(item)
            colour, hollow = theme.FLAG, bool(verdict and not verdict.confirmed)
            mark = "" if verdict is None else "✓ " if verdict.confirmed else "✗ "
            text = f"{mark}{(item.side or ' ')[0].upper()} {item.region}"
        elif item.kind == "blink":
            colour, text = theme.SIDE[item.side or "left"], ""
        else:
            colour, ink = theme.LINE, theme.TEXT
        brush.block(box, colour, 3)
        if hollow:
            brush.block(box.adjusted(1.5, 1.5, -1.5, -1.5), theme.CARD, 2)
            ink = colour
        room = box.intersected(self.plot).adjusted(5, 0, -3, 0)
        size_px = min(13, max(int(room.height()) - 1, 10))
        needed = QFontMetrics(theme.font(size_px)).horizontalAdvance(text)
        if needed > room.width():  # the words go on past it, or beside it, or nowhere
            edges = (each.box.left() for each in later if each.box.top() == box.top())
            room.setRight(min(next(edges, inf), self.plot.right()) - 3)
            if ink != theme.TEXT:
                room.setLeft(box.right() + 4)
                ink = colour
        if needed <= room.width() and room.height() > 11:
            brush.text(room, text, size_px, ink)


def _limits(extremes: np.ndarray, lane: int, from_rest: bool) -> tuple[float, float]:
    """Round numbers that hold the whole session, so the scale stays put as it plays."""
    if np.isnan(extremes).all():
        return 0, _LEAST[lane]
    low, high = float(np.nanmin(extremes)), float(np.nanmax(extremes))
    low = min(low, 0) if from_rest or lane == 3 else low
    step = _LEAST[lane] / 2
    low = floor(low / step) * step
    return low, max(ceil(high / step) * step, low + _LEAST[lane])
