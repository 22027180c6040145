"""Each region's travel and the asymmetry indices, one above another on one clock."""

from collections import deque
from collections.abc import Sequence
from math import ceil, floor, log10, nan
from typing import NamedTuple, cast

import cv2
import numpy as np
from msgspec.structs import astuple
from PySide6.QtCore import QRectF, Signal
from PySide6.QtWidgets import QGridLayout, QWidget
from vispy.app import MouseEvent

from hemiface.face.analysis.result import Result
from hemiface.face.event import Event
from hemiface.screens import theme, wording
from hemiface.screens.controls import CENTRE, RIGHT, Brush, Painted
from hemiface.screens.pictures.canvas import Canvas, Triangles, box, stroke
from hemiface.tracking.face import Picture
from hemiface.vocabulary import ALL_REGIONS, SIDES, SKIN_REGIONS, Region

SPAN_S = 20.0
_STEP_S = 0.06  # finer than this would not show in a trace
INDICES = ("global", "brow", "eye", "mouth")
# The columns of `History.table`, after the time: each region's travel by side, then the indices.
COLUMNS = (
    *((region, side) for region in ALL_REGIONS for side in SIDES),
    *((name, None) for name in INDICES),
)
GAP_S = 0.5  # samples further apart are not joined
_TICK_S = 5
_INSET_PX, _NAMES_PX, _VALUES_PX = 4, 122, 76
_LEAST_MM, _LEAST_INDEX = 5.0, 0.02  # the tops of the axes: they keep a still face's noise flat


def values_of(result: Result | None) -> tuple[float, ...]:
    """In the order of COLUMNS."""
    if result is None or result.frozen or result.measures.status != "ok":
        return (nan,) * len(COLUMNS)
    sides = (result.left, result.right)
    travel = (getattr(side, f"{region}_mm") for region in ALL_REGIONS for side in sides)
    return (*travel, *astuple(result.measures.corrected))


class Moment(NamedTuple):
    """One picture, with what was measured on it."""

    t_s: float
    jpeg: np.ndarray
    points: np.ndarray | None
    result: Result | None

    def picture(self) -> Picture:
        return np.asarray(cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR), np.uint8)


class History:
    """The last SPAN_S seconds of a run."""

    def __init__(self) -> None:
        self.rows: deque[tuple[float, ...]] = deque()
        self.moments: deque[Moment] = deque()
        self.last_s = 0.0

    def add(
        self,
        results: Sequence[Result],
        newest: tuple[Picture, np.ndarray | None, Result | None] | None,
    ) -> None:
        for result in results:
            if not self.rows or result.t_s - self.rows[-1][0] >= _STEP_S:
                self.rows.append((result.t_s, *values_of(result)))
            self.last_s = result.t_s
        if newest:
            pixels, points, shown = newest
            jpeg = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, 88))[1]
            self.moments.append(Moment(shown.t_s if shown else self.last_s, jpeg, points, shown))
        for kept in (self.rows, self.moments):
            while kept and kept[0][0] < self.last_s - SPAN_S:
                kept.popleft()

    def copy(self) -> "History":
        made = History()
        made.rows, made.moments, made.last_s = self.rows.copy(), self.moments.copy(), self.last_s
        return made

    def table(self) -> np.ndarray:
        return np.reshape(self.rows, (-1, 1 + len(COLUMNS)))

    def nearest(self, t_s: float) -> Moment | None:
        return min(self.moments, key=lambda moment: abs(moment.t_s - t_s), default=None)

    def beside(self, moment: Moment, steps: int) -> Moment:
        place = next(n for n, each in enumerate(self.moments) if each is moment)
        return self.moments[min(max(place + steps, 0), len(self.moments) - 1)]


class Lane(NamedTuple):
    """One strip: a region's two sides in millimetres, or one index."""

    name: str
    is_index: bool
    top: float  # its edges, as shares of the whole height
    bottom: float

    @property
    def columns(self) -> list[int]:
        return [COLUMNS.index((self.name, side)) for side in ((None,) if self.is_index else SIDES)]

    def edges(self, height: int) -> tuple[float, float]:
        return self.top * height + _INSET_PX, self.bottom * height - _INSET_PX


def _lanes(with_skin: bool) -> tuple[Lane, ...]:
    regions = [region for region in ALL_REGIONS if with_skin or region not in SKIN_REGIONS]
    kinds = [*((name, False) for name in regions), *((name, True) for name in INDICES)]
    edges = np.cumsum([0, *(1.0 if is_index else 2.0 for _, is_index in kinds)])
    shares = (edges / edges[-1]).tolist()
    return tuple(Lane(*kind, *shares[n : n + 2]) for n, kind in enumerate(kinds))


def round_up(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** floor(log10(value))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value * (1 - 1e-9))


class _Names(Painted[tuple[tuple[Lane, float], ...]]):
    """Each lane's name, and the top of its axis."""

    def draw(self, brush: Brush, width: int, height: int) -> None:
        for lane, most in self.value:
            top, bottom = lane.edges(height)
            room, name = QRectF(0, top - 4, width - 6, bottom - top + 8), lane.name.capitalize()
            if lane.is_index:
                brush.text(room, f"{name} index", 12, theme.MUTED)
            else:
                brush.text(room, name, bold=True)
            scale = f"{most:g}" if lane.is_index else f"{most:g} mm"
            brush.text(QRectF(0, top - 3, width - 6, 14), scale, 10, theme.MUTED, RIGHT)


class _Values(Painted[tuple[tuple[Lane, tuple[str, ...]], ...]]):
    """Each lane's present numbers. The patient's right is above their left."""

    def draw(self, brush: Brush, width: int, height: int) -> None:
        for lane, texts in self.value:
            y = sum(lane.edges(height)) / 2
            if lane.is_index:
                brush.text(QRectF(0, y - 10, width, 20), texts[0], 13, theme.ACCENT, RIGHT)
                continue
            for side, text, top in zip(SIDES, texts, (y, y - 19), strict=True):
                brush.text(QRectF(8, top, 14, 19), side[0].upper(), 13, theme.SIDE[side])
                room = QRectF(20, top, width - 20, 19)
                brush.paragraph(room, text, 14, theme.SIDE[side], RIGHT, bold=True)


class _Times(Painted[tuple[tuple[int, str], ...]]):
    """The clock's ticks, each at a pixel of the plot."""

    def draw(self, brush: Brush, width: int, height: int) -> None:
        for x, text in self.value:
            brush.text(QRectF(_NAMES_PX + x - 40, 0, 80, height), text, 12, theme.MUTED, CENTRE)


class _Plot(Canvas):
    """The lines. Across, everything is a share of the width."""

    def __init__(self) -> None:
        super().__init__()
        self.shares = np.empty(0)
        self.lanes: list[tuple[Lane, float, np.ndarray]] = []  # with its zero's and lines' heights
        self.marks: list[tuple[str, float, float]] = []  # a flag's region, start and end
        self.ticks: list[float] = []
        self.cursor = nan

    def paint(self, width: int, height: int) -> list[Triangles]:
        xs = [round(tick * width) + 0.5 for tick in self.ticks]
        grid = [point for x in xs for point in ((x, 0.0), (x, height), (nan, nan))]
        shapes, lines = [], []
        for lane, zero, heights in self.lanes:
            top, bottom = lane.edges(height)
            base = round(bottom - zero * (bottom - top)) + 0.5
            grid += [(0, base), (width, base), (nan, nan)]
            for region, start, end in self.marks:
                if region == lane.name or (region in SKIN_REGIONS and lane.name == "global"):
                    x0, x1 = start * width, max(end * width, start * width + 3)
                    shapes.append(box(x0, top, x1, bottom, theme.FLAG, 0.16))
                    shapes.append(box(x0, top - 2, x1, top + 1, theme.FLAG))
            inks = (theme.ACCENT,) if lane.is_index else [theme.SIDE[side] for side in SIDES]
            for ink, line in zip(inks, heights.T, strict=True):
                path = np.column_stack([self.shares * width, bottom - line * (bottom - top)])
                lines.append(stroke(path, 1.4 if lane.is_index else 1.8, ink))
        x = self.cursor * width
        cursor = stroke([(x, 0), (x, height)], 2, theme.TEXT)
        return [stroke(grid or [(0, 0)], 1, theme.RAISED), *shapes, *lines, cursor]


class Traces(QWidget):
    """The traces, with flags marked on them. `pressed` gives the source's time under the mouse."""

    pressed = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.lanes, self._start_s = _lanes(with_skin=False), 0.0
        self.plot, self.values, self.times = _Plot(), _Values(()), _Times(())
        self._names = _Names(())
        self._names.setFixedWidth(_NAMES_PX)
        self.values.setFixedWidth(_VALUES_PX)
        self.times.setFixedHeight(16)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for column, widget in enumerate((self._names, self.plot.native, self.values)):
            grid.addWidget(widget, 0, column)
        grid.addWidget(self.times, 1, 0, 1, 3)
        self.plot.events.mouse_press.connect(self._press)
        self.plot.events.mouse_move.connect(self._press)

    def toggle_skin(self) -> None:
        self.lanes = _lanes(not any(lane.name in SKIN_REGIONS for lane in self.lanes))

    def show_span(
        self,
        table: np.ndarray,
        end_s: float,
        origin_s: float,
        flags: Sequence[Event],
        cursor_s: float,
    ) -> None:
        """`table` is a History's. The clock beneath it counts from `origin_s`."""
        self._start_s = start_s = end_s - SPAN_S
        table = table[table[:, 0] >= start_s]
        table = np.insert(table, np.flatnonzero(np.diff(table[:, 0]) > GAP_S) + 1, nan, axis=0)
        plot, tops = self.plot, []
        plot.shares, plot.lanes = (table[:, 0] - start_s) / SPAN_S, []
        for lane in self.lanes:
            values, least = (
                table[:, 1:][:, lane.columns],
                _LEAST_INDEX if lane.is_index else _LEAST_MM,
            )
            top = round_up(np.fmax.reduce(values, None, initial=least))
            low = np.fmin.reduce(values, None, initial=0.0)
            bottom = 0.0 if lane.is_index else -round_up(max(-low, top / 5))
            plot.lanes.append((lane, -bottom / (top - bottom), (values - bottom) / (top - bottom)))
            tops.append((lane, top))
        self._names.set(tuple(tops))
        plot.marks = [
            (flag.region or "", (flag.onset_s - start_s) / SPAN_S, (until_s - start_s) / SPAN_S)
            for flag in flags
            if (until_s := flag.onset_s + flag.duration_s) > start_s
        ]
        first = max(0, ceil((start_s - origin_s) / _TICK_S))
        ticks_s = range(first * _TICK_S, floor(end_s - origin_s) + 1, _TICK_S)
        plot.ticks = [(t_s + origin_s - start_s) / SPAN_S for t_s in ticks_s]
        xs = (round(share * plot.native.width()) for share in plot.ticks)
        self.times.set(tuple(zip(xs, map(wording.clock, ticks_s), strict=True)))
        plot.cursor = (cursor_s - start_s) / SPAN_S
        plot.update()

    def read_out(self, result: Result | None) -> None:
        """The numbers beside the lanes, or why there are none."""
        values = values_of(result)

        def text(column: int) -> str:
            name, side = COLUMNS[column]
            value = wording.excursion(result, side, cast(Region, name)) if side else values[column]
            return value if isinstance(value, str) else wording.number(value, 1 if side else 3)

        self.values.set(tuple((lane, tuple(map(text, lane.columns))) for lane in self.lanes))

    def _press(self, event: MouseEvent) -> None:
        if event.buttons:
            self.pressed.emit(self._start_s + SPAN_S * event.pos[0] / self.plot.size[0])
