"""The charts of a course, and of the index before and after.

They use only the methods of the figure that they are given, so the terminal loads no matplotlib.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import astuple

from hemiface.clinic import words
from hemiface.clinic.charts import CourseChart, LineStyle
from hemiface.clinic.logic.record import Examination
from hemiface.face.account.takes import Take
from hemiface.face.measures.values import Indices
from hemiface.screens.document import Block, Chart, Heading, Inks, Text, rows_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Every line differs by its mark as well as its colour. These three suit a light or a dark ground.
_BLUE, _PURPLE, _ORANGE = "#2f8fd0", "#b069ac", "#d5792b"
_MARKS: dict[LineStyle, str] = {"second": "s", "third": "^", "fourth": "D", "right": "s"}
_HOLLOW: tuple[LineStyle, ...] = ("estimate", "right")
_MOST_DOTS = 40  # more would hide their line
_INCHES_PER_DATE = 1.8
_LEAST_INDEX = 0.02  # of the axis, so that an even face's noise stays flat


def course_chart(
    chart: CourseChart, days: Sequence[date], treated: Sequence[date], height: float = 160
) -> Chart:
    """`days` are all that the course spans, so that its charts share their dates."""
    return Chart(partial(_draw_course, chart, days, treated), height)


def index_curves(before: Examination, after: Examination) -> Iterator[Block]:
    """The corrected index in each expression: figure 2 of Szczapa et al. (2019)."""
    old, new = before.done, after.done
    pairs = [
        (old[m], new[m]) for m in dict.fromkeys([*before.asked, *old]) if m in old and m in new
    ]
    filmed = [pair for pair in pairs if pair[0].curve and pair[1].curve]
    if pairs:
        yield Heading("The corrected asymmetry index in each expression")
        yield Text("Lower is more even. Each expression has a scale of its own.", "quiet")
        yield Chart(_draw_index_legend, 20)
    yield from (Chart(partial(_draw_filmed, pair), 100) for pair in filmed)
    stills = [[Chart(partial(_draw_still, pair), 120)] for pair in pairs if pair not in filmed]
    yield from rows_of(stills, 3, 3)


def plain_axes(axes: "Axes", inks: Inks) -> None:
    axes.tick_params(length=0, colors=inks.muted, labelsize=8)
    axes.locator_params(axis="y", nbins=4, steps=[1, 2, 5, 10])
    axes.grid(axis="y", color=inks.rule, linewidth=0.6, clip_on=False)
    axes.set(axisbelow=True, frame_on=False)


def _draw_course(
    chart: CourseChart, days: Sequence[date], treated: Sequence[date], figure: "Figure", inks: Inks
) -> None:
    colours: dict[LineStyle, str] = {
        "own": inks.text,
        "second": _BLUE,
        "third": _PURPLE,
        "fourth": _ORANGE,
        "estimate": inks.accent,
        "photo": inks.muted,
        "left": inks.sides["left"],
        "right": inks.sides["right"],
    }
    figure.set_layout_engine("constrained")
    plain_axes(axes := figure.add_subplot(), inks)
    for place, line in enumerate(chart.lines):
        when, lows, highs = zip(
            *((day.toordinal(), *ends) for day, *ends in line.points), strict=True
        )
        colour, hollow, lone = colours[line.style], line.style in _HOLLOW, line.style == "photo"
        axes.vlines(when, lows, highs, colour, linewidth=4, alpha=0.45)
        axes.plot(
            when,
            np.mean([lows, highs], axis=0),
            label=f" {line.name}",  # a label that starts with an underscore would be dropped
            color=colour,
            linestyle="" if lone else "--" if hollow else "-",
            linewidth=1.2 if hollow else 2,
            marker=_MARKS.get(line.style, "o"),
            markersize=3 if lone or len(when) > _MOST_DOTS else 7 if hollow else 6,
            markerfacecolor=inks.ground if hollow else colour,
            zorder=100 - place,
        )
    for number, day in enumerate(treated, 1):
        label = "Treatments" if number == 1 else ""
        axes.axvline(day.toordinal(), color=inks.flag, linestyle=":", linewidth=1.2, label=label)
        at_top = axes.get_xaxis_transform()
        axes.text(day.toordinal(), 1, f" {number}", transform=at_top, va="top", c=inks.flag, size=8)
    figure.legend(
        loc="outside upper left", ncols=4, frameon=False, fontsize=8, labelcolor=inks.muted
    )

    first, last = min([*days, *treated]).toordinal(), max([*days, *treated]).toordinal()
    margin = max(2, (last - first) // 14)
    ticks = np.unique(
        np.linspace(first, last, 2 + int(figure.get_figwidth() / _INCHES_PER_DATE - 1), dtype=int)
    )
    axes.set_xticks(ticks, [words.day(date.fromordinal(tick)) for tick in ticks])
    axes.set_xlim(first - margin, last + margin)
    values = [*chart.span, *(v for line in chart.lines for _, *ends in line.points for v in ends)]
    room = 0.09 * (max(values) - min(values))
    axes.set_ylim(min(values) - room, max(values) + room)
    if chart.span[0] > chart.span[1]:
        axes.invert_yaxis()
    if chart.ticks:
        axes.set_yticks(range(1, len(chart.ticks) + 1), chart.ticks)


def _plot_indices(
    axes: "Axes", x: Sequence[float], indices: Sequence[Indices], inks: Inks, marker: str = ""
) -> None:
    for field, label, colour in (
        ("whole", "Whole face", inks.text),
        ("brow", "Brow", _BLUE),
        ("eye", "Eye", _ORANGE),
        ("mouth", "Mouth", inks.accent),
    ):
        values, style = [getattr(i, field) for i in indices], "--" if field == "whole" else "-"
        axes.plot(x, values, style + marker, label=label, color=colour, lw=1, ms=3.5, clip_on=False)


def _index_axes(
    figure: "Figure", place: tuple[int, int], title: str, indices: Sequence[Indices], inks: Inks
) -> "Axes":
    """`place` is its column, and their count. Fixed margins make plots of all rows line up."""
    (width, height), (column, columns) = figure.bbox.size, place
    left, inner = column / columns + 38 / width, 1 / columns - 52 / width
    plain_axes(axes := figure.add_axes((left, 20 / height, inner, 1 - 42 / height)), inks)
    axes.set_title(title, loc="left", size=8, weight="bold", color=inks.text)
    axes.set_ylim(0, 1.1 * np.nanmax([_LEAST_INDEX, *(v for i in indices for v in astuple(i))]))
    return axes


def _draw_index_legend(figure: "Figure", inks: Inks) -> None:
    _plot_indices(figure.add_subplot(visible=False), [], [], inks)
    figure.legend(loc="center left", ncols=4, frameon=False, fontsize=8, labelcolor=inks.muted)


def _draw_filmed(pair: tuple[Take, Take], figure: "Figure", inks: Inks) -> None:
    """Two plots over time, on the same scales."""
    moments = [moment for take in pair for moment in take.curve]
    for column, (when, take) in enumerate(zip(("before", "after"), pair, strict=True)):
        title = f"{words.pose(take.movement)}, {when}"
        axes = _index_axes(figure, (column, 2), title, [m.corrected for m in moments], inks)
        _plot_indices(axes, [m.t_s for m in take.curve], [m.corrected for m in take.curve], inks)
        axes.set_xlim(0, max(1, *(moment.t_s for moment in moments)))
        axes.xaxis.set_major_formatter("{x:g} s")


def _draw_still(pair: tuple[Take, Take], figure: "Figure", inks: Inks) -> None:
    """Photos have no course in time, so the plot goes from one visit to the other."""
    means = [take.corrected for take in pair]
    axes = _index_axes(figure, (0, 1), words.pose(pair[0].movement), means, inks)
    _plot_indices(axes, (0, 1), means, inks, "o")
    axes.set_xticks((0, 1), ("Before", "After"))
    axes.set_xlim(-0.2, 1.2)
