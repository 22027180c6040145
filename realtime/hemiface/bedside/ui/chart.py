"""Twelve hours in lanes. Time that was not measured is hatched or grey, and never drawn as zero."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import ceil, isnan, nan
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PySide6.QtGui import QColor

from hemiface.bedside.logic.advisory import PATIENT_LABELS, STROKE_SIGNS
from hemiface.bedside.logic.history import HANDOVER_MINUTES, Handover, Minute
from hemiface.bedside.ui.panels import DROOP
from hemiface.bedside.words import Clock
from hemiface.screens import theme
from hemiface.screens.chart_widget import ChartWidget
from hemiface.vocabulary import Side

_LEAST_BAR = 0.03  # of a lane's scale, so that a measured zero can be told from nothing
_LEAST_SPAN_S = 180.0  # so that a brief advisory is still wide enough to see
_ADVISORY_ROWS = (("Weakness", DROOP), ("Eye", theme.FLAG), ("Camera", theme.BLIND))
_ADVISORY_HEIGHT = 0.9


class LaneStyle(NamedTuple):
    text: str
    muted: str
    sides: Mapping[Side, str]
    unmeasured: Mapping[str, Any]  # arguments of `Axes.fill_between`
    sizes_pt: tuple[float, float, float]  # of a lane's name, its unit, and the ticks
    margins_px: tuple[float, float]  # left and right of the lanes


_TIMES_PX, _TOP_PX = 28, 8


def screen_style() -> LaneStyle:
    sides = {side: colour.name() for side, colour in theme.SIDE.items()}
    unmeasured = {"facecolor": "none", "edgecolor": theme.FADED.name(), "hatch": "/"}
    return LaneStyle(
        theme.TEXT.name(), theme.MUTED.name(), sides, unmeasured, (12, 10, 9), (212, 18)
    )


class Lane(NamedTuple):
    """With two values, the left side's bar goes up and the right's down."""

    name: str
    unit: str
    least_top: float
    values: Callable[[Minute], tuple[float, ...]]
    height: float  # on the screen, against the other lanes
    printed: bool = True


def _lower(minute: Minute) -> tuple[float, ...]:
    return (
        (nan, nan) if isnan(minute.tilt_mm) else (max(0, -minute.tilt_mm), max(0, minute.tilt_mm))
    )


LANES = (
    Lane("Mouth corner", "mm below baseline", 4, _lower, 1.3),
    Lane("Asymmetry", "index, whole face", 0.05, lambda m: (m.index,), 0.8, False),
    Lane("Eye exposure", "% of the time", 100, lambda m: tuple(100 * s for s in m.exposed), 1.1),
    Lane("Blinks", "a minute", 30, lambda m: m.blinks_per_minute, 1.1),
    Lane("Flags", "a minute", 4, lambda m: (m.flags if m.measured else nan,), 0.7, False),
)


def spans(handover: Handover) -> Iterator[tuple[float, float, str]]:
    """The start, end and label of each advisory, even one raised before the twelve hours."""
    ends_s = {}
    for entry in handover.entries:
        if entry.advisory and entry.action == "cleared":
            ends_s[entry.advisory.id] = entry.t_s
    logged = (entry.advisory for entry in handover.entries if entry.advisory)
    for each in {each.id: each for each in (*logged, *handover.up)}.values():
        yield each.raised_s, ends_s.get(each.id, handover.now_s), each.finding.label


class HandoverChart(ChartWidget[Handover]):
    def draw_figure(self, figure: Figure) -> None:
        now, clock = time.localtime(), Clock(time.time())
        hours_ago_s = [60 * now.tm_min + now.tm_sec + 3600 * back for back in range(12)]
        times = {self.value.now_s - ago_s: clock(1 - ago_s) for ago_s in hours_ago_s}
        heights = [*(lane.height for lane in LANES), _ADVISORY_HEIGHT]
        rows = draw_lanes(figure, self.value, LANES, heights, times, screen_style())
        _draw_advisories(rows[-1], self.value)
        for axes in rows:
            axes.grid(axis="x", color=theme.RAISED.name())


def draw_lanes(
    figure: Figure,
    handover: Handover,
    lanes: Sequence[Lane],
    heights: Sequence[float],
    times: Mapping[float, str],
    style: LaneStyle,
) -> list[Axes]:
    """Gives a row for each of `heights`; those beyond `lanes` are left for the caller to fill.
    `times` are the labels under the last row, by their time on the bed's clock."""
    (width, height), (left, right) = figure.bbox.size, style.margins_px
    grid = figure.add_gridspec(
        len(heights),
        left=left / width,
        right=max(width - right, left + 1) / width,
        bottom=_TIMES_PX / height,
        top=max(height - _TOP_PX, _TIMES_PX + 1) / height,
        hspace=0.3,
        height_ratios=heights,
    )
    end = int(handover.now_s // 60) + 1
    edges_s = 60 * np.arange(end - HANDOVER_MINUTES, end + 1)
    known = {minute.number: minute for minute in handover.minutes}
    minutes = [known.get(number) for number in range(end - HANDOVER_MINUTES, end)]
    rows = [figure.add_subplot(grid[n], frameon=False, axisbelow=True) for n in range(len(heights))]
    for axes in rows:
        axes.set_xticks(np.clip(list(times), edges_s[0], edges_s[-1]), list(times.values()))
        axes.set_xlim(edges_s[0], edges_s[-1])
        axes.tick_params(length=0, colors=style.muted, labelsize=style.sizes_pt[2])
        axes.tick_params(pad=6, labelbottom=axes is rows[-1])
    for axes, lane in zip(rows, lanes, strict=False):
        _draw_lane(axes, lane, minutes, edges_s, style)
    return rows


def _draw_lane(
    axes: Axes, lane: Lane, minutes: list[Minute | None], edges_s: np.ndarray, style: LaneStyle
) -> None:
    count = len(lane.values(Minute(0, 0, nan, nan, (nan, nan), (nan, nan), 0)))
    values = np.array([lane.values(each) if each else (nan,) * count for each in minutes], float)
    top = lane.least_top * max(1, ceil(np.nanmax(values, initial=0) / lane.least_top))
    both = [("L ", style.sides["left"], 1), ("R ", style.sides["right"], -1)]
    bars = both if count == 2 else [("", theme.ACCENT.name(), 1)]
    for column, (_, colour, way) in zip(values.T, bars, strict=True):
        column = np.append(column, column[-1])  # a step needs a value at its closing edge too
        measured = np.nan_to_num(np.maximum(column, _LEAST_BAR * top))
        fill = partial(axes.fill_between, edges_s, step="post", linewidth=0)
        fill(way * measured, color=colour)
        fill(way * top * np.isnan(column), **style.unmeasured)
    axes.set_yticks([way * top for *_, way in bars], [f"{letter}{top:g}" for letter, *_ in bars])
    axes.set_ylim(-top if count == 2 else 0, top)
    for label, (_, colour, way) in zip(axes.get_yticklabels(), bars, strict=True):
        label.set(color=colour, verticalalignment="top" if way > 0 else "bottom")
    _label(axes, lane.name, lane.unit, style)


def _draw_advisories(axes: Axes, handover: Handover) -> None:
    bars: list[list[tuple[float, float]]] = [[] for _ in _ADVISORY_ROWS]
    for start_s, end_s, label in spans(handover):
        row = 0 if label in STROKE_SIGNS else 1 if label in PATIENT_LABELS else 2
        width_s = max(end_s - start_s, _LEAST_SPAN_S)
        # One that has only just been raised would lie mostly beyond the right edge.
        bars[row].append((min(start_s, axes.get_xlim()[1] - width_s), width_s))
    for row, (_, colour) in enumerate(_ADVISORY_ROWS):
        axes.broken_barh(bars[row], (row - 0.375, 0.75), color=QColor(colour).name(), linewidth=0)
    axes.set_yticks(range(len(_ADVISORY_ROWS)), [name for name, _ in _ADVISORY_ROWS])
    axes.set_ylim(len(_ADVISORY_ROWS) - 0.5, -0.5)
    axes.grid(axis="y", color=theme.RAISED.name())
    for text, (_, colour) in zip(axes.get_yticklabels(), _ADVISORY_ROWS, strict=True):
        text.set_color(QColor(colour).name())
    _label(axes, "Advisories", "", screen_style())


def _label(axes: Axes, name: str, unit: str, style: LaneStyle) -> None:
    at_edge = partial(axes.annotate, xy=(0, 0.5), xycoords=("figure fraction", "axes fraction"))
    at_edge(name, va="bottom", size=style.sizes_pt[0], weight="bold", color=style.text)
    at_edge(
        unit,
        xytext=(0, -3),
        textcoords="offset points",
        va="top",
        size=style.sizes_pt[1],
        color=style.muted,
    )
