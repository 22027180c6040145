"""The corrected asymmetry index in each expression, before and after: Szczapa et al.'s figure 2."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from msgspec.structs import astuple

from hemiface.clinic import words
from hemiface.face.account.takes import Take
from hemiface.face.measures.values import Indices

TakePair = tuple[Take, Take]  # of one expression, before and after
STILLS_IN_ROW = 3
_TEXT, _MUTED, _GRID = "#1a222c", "#5b6775", "#d9dee4"
# By the field of `Indices`: its label, colour and style of line.
_LINES = {
    "whole": ("Whole face", _TEXT, "--"),
    "brow": ("Brow", "#0072b2", "-"),
    "eye": ("Eye", "#d55e00", "-"),
    "mouth": ("Mouth", "#56c2a0", "-"),
}
_LEAST_TOP = 0.02  # so that an even face's noise stays flat
_LEFT_PX, _RIGHT_PX, _TITLE_PX, _TICKS_PX = 36, 12, 22, 20  # around each plot


def draw_legend(figure: Figure) -> None:
    lines = [
        Line2D([], [], label=name, color=ink, ls=style) for name, ink, style in _LINES.values()
    ]
    figure.legend(
        handles=lines,
        loc="upper left",
        ncols=len(lines),
        frameon=False,
        fontsize=7.5,
        labelcolor=_MUTED,
        borderaxespad=0,
    )


def draw_filmed(figure: Figure, pair: TakePair) -> None:
    """Two plots over time, on the same scales."""
    moments = [moment for take in pair for moment in take.curve]
    ticks_s = _round_ticks([moment.t_s for moment in moments], 1)
    for column, (when, take) in enumerate(zip(("before", "after"), pair, strict=True)):
        title = f"{words.pose(take.movement)}, {when}"
        axes = _add_axes(figure, column, 2, title, [moment.corrected for moment in moments])
        _plot(axes, [each.t_s for each in take.curve], [each.corrected for each in take.curve])
        axes.set(xticks=ticks_s, xlim=(ticks_s[0], ticks_s[-1]))
        axes.xaxis.set_major_formatter("{x:g} s")


def draw_stills(figure: Figure, pairs: Sequence[TakePair]) -> None:
    """Photos have no course in time, so each plot goes from one visit to the other."""
    for column, pair in enumerate(pairs):
        means = [take.corrected for take in pair]
        axes = _add_axes(figure, column, STILLS_IN_ROW, words.pose(pair[0].movement), means)
        _plot(axes, (0, 1), means, marker="o")
        axes.set_xticks((0, 1), ("Before", "After"))
        axes.set_xlim(-0.2, 1.2)


def _add_axes(
    figure: Figure, column: int, columns: int, title: str, indices: Sequence[Indices]
) -> Axes:
    """The margins are fixed, so that the plots of different rows line up."""
    width, height = figure.bbox.size
    left, inner = column * width / columns + _LEFT_PX, width / columns - _LEFT_PX - _RIGHT_PX
    box = left / width, _TICKS_PX / height, inner / width, 1 - (_TITLE_PX + _TICKS_PX) / height
    axes = figure.add_axes(box, frameon=False, axisbelow=True)
    axes.set_title(title, loc="left", size=8.25, weight="bold", color=_TEXT)
    ticks = _round_ticks([value for index in indices for value in astuple(index)], _LEAST_TOP)
    axes.set(yticks=ticks, ylim=(ticks[0], ticks[-1]))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.tick_params(length=0, colors=_MUTED, labelsize=7)
    axes.grid(axis="y", color=_GRID, linewidth=0.4, clip_on=False)
    return axes


def _round_ticks(values: Sequence[float], least_top: float) -> Sequence[float]:
    return MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(0, np.nanmax([least_top, *values]))


def _plot(axes: Axes, x: Sequence[float], indices: Sequence[Indices], marker: str = "") -> None:
    for field, (_, ink, style) in reversed(_LINES.items()):
        axes.plot(
            x,
            [getattr(index, field) for index in indices],
            color=ink,
            linestyle=style,
            linewidth=1,
            marker=marker,
            markersize=4,
            # The whole face's mark is hollow, so that it differs by more than colour.
            markerfacecolor="white" if field == "whole" else ink,
            clip_on=False,
        )
