"""Up to twelve hours in lanes. Time that was not measured is hatched, and never drawn as zero."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import ceil, isnan, nan
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hemiface.bedside.logic.advisory import PATIENT_LABELS, STROKE_SIGNS
from hemiface.bedside.logic.history import Handover, Minute
from hemiface.bedside.words import Clock
from hemiface.screens.document import Inks

_LEAST_BAR = 0.03  # of a lane's scale, so that a measured zero can be told from nothing
_LEAST_SPAN = 0.004  # of the chart, so that a brief advisory is still wide enough to see
_ADVISORY_ROWS = ("Weakness", "Eye", "Camera")
_ADVISORY_HEIGHT = 0.9
_TICKS_MINUTES = (5, 15, 30, 60, 120)
_TIMES_PX, _TOP_PX, _LEFT_PX, _RIGHT_PX = 28, 8, 170, 18


class Lane(NamedTuple):
    """With two values, the left side's bar goes up and the right's down."""

    name: str
    unit: str
    least_top: float
    values: Callable[[Minute], tuple[float, ...]]
    height: float  # against the other lanes


def _lower(minute: Minute) -> tuple[float, ...]:
    return (
        (nan, nan) if isnan(minute.tilt_mm) else (max(0, -minute.tilt_mm), max(0, minute.tilt_mm))
    )


LANES = (
    Lane("Mouth corner", "mm below baseline", 4, _lower, 1.3),
    Lane("Asymmetry", "index, whole face", 0.05, lambda m: (m.index,), 0.8),
    Lane("Eye exposure", "% of the time", 100, lambda m: tuple(100 * s for s in m.exposed), 1.1),
    Lane("Blinks", "a minute", 30, lambda m: m.blinks_per_minute, 1.1),
    Lane("Flags", "a minute", 4, lambda m: (m.flags if m.measured else nan,), 0.7),
)


def spans(handover: Handover) -> Iterator[tuple[float, float, str]]:
    """The start, end and label of each call, even one raised before the twelve hours."""
    ends_s = {}
    for entry in handover.entries:
        if entry.advisory and entry.action == "cleared":
            ends_s[entry.advisory.id] = entry.t_s
    logged = (entry.advisory for entry in handover.entries if entry.advisory)
    for each in {each.id: each for each in (*logged, *handover.up)}.values():
        if each.finding.label != "improved":
            yield each.raised_s, ends_s.get(each.id, handover.now_s), each.finding.label


def draw_handover(handover: Handover, clock: Clock, figure: Figure, inks: Inks) -> None:
    most = 12 if figure.bbox.width > 900 else 6
    every_s = 60 * next(each for each in _TICKS_MINUTES if handover.span_s <= 60 * each * most)
    end = time.localtime(clock.origin_at + handover.now_s)
    last_s = handover.now_s - (60 * end.tm_min + end.tm_sec) % every_s
    ticks_s = np.arange(last_s, handover.now_s - handover.span_s, -every_s).tolist()
    times = {t_s: clock(t_s + 1) for t_s in ticks_s}
    heights = [*(lane.height for lane in LANES), _ADVISORY_HEIGHT]
    rows = draw_lanes(figure, handover, LANES, heights, times, inks)
    _draw_advisories(rows[-1], handover, inks)
    for axes in rows:
        axes.grid(axis="x", color=inks.rule, linewidth=0.5)


def draw_lanes(
    figure: Figure,
    handover: Handover,
    lanes: Sequence[Lane],
    heights: Sequence[float],
    times: Mapping[float, str],
    inks: Inks,
) -> list[Axes]:
    """Gives a row for each of `heights`; those beyond `lanes` are left for the caller to fill.
    `times` are the labels under the last row, by their time on the bed's clock."""
    (width, height), left, right = figure.bbox.size, _LEFT_PX, _RIGHT_PX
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
    start = end - round(handover.span_s / 60)
    edges_s = 60 * np.arange(start, end + 1)
    known = {minute.number: minute for minute in handover.minutes}
    minutes = [known.get(number) for number in range(start, end)]
    rows = [figure.add_subplot(grid[n], frameon=False, axisbelow=True) for n in range(len(heights))]
    for axes in rows:
        axes.set_xticks(np.clip(list(times), edges_s[0], edges_s[-1]), list(times.values()))
        axes.set_xlim(edges_s[0], edges_s[-1])
        axes.tick_params(length=0, colors=inks.muted, labelsize=7.5)
        axes.tick_params(pad=6, labelbottom=axes is rows[-1])
    for axes, lane in zip(rows, lanes, strict=False):
        _draw_lane(axes, lane, minutes, edges_s, inks)
    return rows


def _draw_lane(
    axes: Axes, lane: Lane, minutes: list[Minute | None], edges_s: np.ndarray, inks: Inks
) -> None:
    count = len(lane.values(Minute(0, 0, nan, nan, (nan, nan), (nan, nan), 0)))
    values = np.array([lane.values(each) if each else (nan,) * count for each in minutes], float)
    top = lane.least_top * max(1, ceil(np.nanmax(values, initial=0) / lane.least_top))
    both = [("L ", inks.sides["left"], 1), ("R ", inks.sides["right"], -1)]
    bars = both if count == 2 else [("", inks.accent, 1)]
    for column, (_, colour, way) in zip(values.T, bars, strict=True):
        column = np.append(column, column[-1])  # a step needs a value at its closing edge too
        measured = np.nan_to_num(np.maximum(column, _LEAST_BAR * top))
        fill = partial(axes.fill_between, edges_s, step="post", linewidth=0)
        fill(way * measured, color=colour)
        fill(way * top * np.isnan(column), facecolor="none", edgecolor=inks.rule, hatch="/")
    axes.set_yticks([way * top for *_, way in bars], [f"{letter}{top:g}" for letter, *_ in bars])
    axes.set_ylim(-top if count == 2 else 0, top)
    for label, (_, colour, way) in zip(axes.get_yticklabels(), bars, strict=True):
        label.set(color=colour, verticalalignment="top" if way > 0 else "bottom")
    _label(axes, lane.name, lane.unit, inks)


def _draw_advisories(axes: Axes, handover: Handover, inks: Inks) -> None:
    colours = inks.danger, inks.flag, inks.muted
    bars: list[list[tuple[float, float]]] = [[] for _ in _ADVISORY_ROWS]
    for start_s, end_s, label in spans(handover):
        row = 0 if label in STROKE_SIGNS else 1 if label in PATIENT_LABELS else 2
        width_s = max(end_s - start_s, _LEAST_SPAN * handover.span_s)
        # One that has only just been raised would lie mostly beyond the right edge.
        bars[row].append((min(start_s, axes.get_xlim()[1] - width_s), width_s))
    for row, colour in enumerate(colours):
        axes.broken_barh(bars[row], (row - 0.375, 0.75), color=colour, linewidth=0)
    axes.set_yticks(range(len(_ADVISORY_ROWS)), _ADVISORY_ROWS)
    axes.set_ylim(len(_ADVISORY_ROWS) - 0.5, -0.5)
    axes.grid(axis="y", color=inks.rule)
    for text, colour in zip(axes.get_yticklabels(), colours, strict=True):
        text.set_color(colour)
    _label(axes, "Advisories", "", inks)


def _label(axes: Axes, name: str, unit: str, inks: Inks) -> None:
    at_edge = partial(axes.annotate, xy=(0, 0.5), xycoords=("figure fraction", "axes fraction"))
    at_edge(name, va="bottom", size=9.5, weight="bold", color=inks.text)
    at_edge(
        unit,
        xytext=(0, -3),
        textcoords="offset points",
        va="top",
        size=8,
        color=inks.muted,
    )
