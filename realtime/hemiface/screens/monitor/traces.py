"""Traces over time, one above another, with axes and with flags marked on them."""

from collections.abc import Sequence
from math import ceil, floor, log10, nan
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QGridLayout, QWidget

from hemiface.screens import theme, wording
from hemiface.screens.controls import CENTRE, RIGHT, Brush, Painted
from hemiface.screens.pictures.canvas import Canvas, Triangles, box, stroke

INSET_PX = 9  # between a lane's edge and its axis's ends, for their labels
GAP_S = 0.5  # samples further apart are not joined
AXIS_PX, VALUE_PX = 122, 72


class FlagMark(NamedTuple):
    lane: int
    start_s: float
    end_s: float


def round_up(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** floor(log10(value))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value * (1 - 1e-9))


class _Scales(Painted[tuple[tuple[str, float], ...]]):
    def draw(self, brush: Brush, width: int, height: int) -> None:
        lane = height / len(self.value)
        for number, (name, top) in enumerate(self.value):
            y = number * lane
            brush.text(QRectF(0, y, width, lane), name, 18, bold=True)
            for text, at in ((f"{top:g}", y + INSET_PX), ("0", y + lane - INSET_PX)):
                brush.text(QRectF(0, at - 9, width - 8, 18), text, 12, theme.MUTED, RIGHT)


class _Values(Painted[tuple[str, ...]]):
    def draw(self, brush: Brush, width: int, height: int) -> None:
        for number, text in enumerate(self.value):
            lane = height / len(self.value)
            brush.text(QRectF(0, number * lane, width, lane), text, theme.LARGE_PX, align=RIGHT)


class _Times(Painted[tuple[tuple[float, str], ...]]):
    def draw(self, brush: Brush, width: int, height: int) -> None:
        for share, text in self.value:
            x = AXIS_PX + share * (width - AXIS_PX - VALUE_PX)
            brush.text(QRectF(x - 40, 0, 80, height), text, theme.SMALL_PX, theme.MUTED, CENTRE)


class _Plot(Canvas):
    def __init__(self, lanes: int) -> None:
        super().__init__()
        self.shares = np.empty(0)  # of the width
        self.heights = np.empty((0, lanes))  # of each lane
        self.marks: list[tuple[int, float, float]] = []
        self.ticks: list[float] = []

    def paint(self, width: int, height: int) -> list[Triangles]:
        lanes = self.heights.shape[1]
        lane = height / lanes
        bases = ((np.arange(lanes) + 1) * lane - INSET_PX).round() + 0.5
        tall = round(lane - 2 * INSET_PX)
        xs = [min(round(tick * width), width - 1) + 0.5 for tick in self.ticks]
        grid = [p for y in bases for x in xs for p in ((x, y), (x, y - tall), (nan, nan))]
        grid += [p for y in bases for p in ((0, y - tall), (width, y - tall), (nan, nan))]
        floors = [p for y in bases for p in ((0, y), (width, y), (nan, nan))]
        shapes = [stroke(grid, 1, theme.RAISED), stroke(floors, 1, theme.LINE)]
        for number, start, end in self.marks:
            x0, x1, base = start * width, max(end * width, start * width + 3), bases[number]
            shapes.append(box(x0, base - tall, x1, base, theme.FLAG, 0.25))
            shapes.append(box(x0, base - tall - 2, x1, base - tall + 2, theme.FLAG))
        paths = np.full((lanes, len(self.shares) + 1, 2), nan)
        paths[:, :-1, 0] = self.shares * width
        paths[:, :-1, 1] = (bases - self.heights * tall).T
        return [*shapes, stroke(paths.reshape(-1, 2), 2, theme.ACCENT)]


class Traces(QWidget):
    """Each lane's axis runs from zero to a round number that holds its trace."""

    def __init__(self, names: Sequence[str], least_top: float, span_s: float = 20.0) -> None:
        super().__init__()
        self.span_s = span_s
        self._names, self._least_top = tuple(names), least_top
        self.plot = _Plot(len(names))
        self._scales = _Scales(tuple((name, least_top) for name in names))
        self._values = _Values(())
        step_s = round_up(span_s / 6)
        agos_s = [n * step_s for n in range(ceil(span_s / step_s + 1e-9))]
        times = _Times(tuple((1 - s / span_s, f"−{s:g} s" if s else "now") for s in agos_s))
        self.plot.ticks = [share for share, _ in times.value]
        self._scales.setFixedWidth(AXIS_PX)
        self._values.setFixedWidth(VALUE_PX)
        times.setFixedHeight(18)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for column, widget in enumerate((self._scales, self.plot.native, self._values)):
            grid.addWidget(widget, 0, column)
        grid.addWidget(times, 1, 0, 1, 3)

    def set(
        self, now_s: float, times_s: np.ndarray, values: np.ndarray, marks: Sequence[FlagMark] = ()
    ) -> None:
        """`values` is (time, lane), with NaN for what was not measured. `now_s` is at the right."""
        start_s = now_s - self.span_s
        shown = (times_s >= start_s) & (times_s <= now_s)
        times_s, values = times_s[shown], values[shown]
        gaps = np.flatnonzero(np.diff(times_s) > GAP_S) + 1
        times_s, values = np.insert(times_s, gaps, nan), np.insert(values, gaps, nan, axis=0)
        tops = [round_up(peak) for peak in np.fmax.reduce(values, initial=self._least_top)]
        self._scales.set(tuple(zip(self._names, tops, strict=True)))
        self.plot.shares, self.plot.heights = (times_s - start_s) / self.span_s, values / tops
        self.plot.marks = [
            (lane, (begin_s - start_s) / self.span_s, (end_s - start_s) / self.span_s)
            for lane, begin_s, end_s in marks
            if end_s > start_s
        ]
        self.plot.update()

    def set_readings(self, values: Sequence[float]) -> None:
        """The numbers beside the lanes."""
        self._values.set(tuple(wording.number(value, 3 if value < 10 else 1) for value in values))

    @property
    def readings(self) -> tuple[str, ...]:
        return self._values.value
