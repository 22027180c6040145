"""The trend of one exercise, drawn once for both the window and the report."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from hemiface.practice.logic.progress import (
    DailySeries,
    Practice,
    TargetChange,
    Trend,
    smooth_words,
)
from hemiface.practice.words import TITLES
from hemiface.screens.document import Block, Chart, Inks
from hemiface.vocabulary import SIDES, written_day

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, FigureBase

NOISE_NOTE = (
    "Joined: each day's median. ×: its worst. Shaded: the first days' noise; only a median outside "
    "it shows change."
)


class _Colours(NamedTuple):
    text: str
    muted: str
    grid: str
    sides: tuple[str, str]
    accent: str
    unwanted: tuple[str, ...]


_PAPER = _Colours(
    "#1a222c",
    "#5b6775",
    "#e6e9ed",
    ("#0072b2", "#7a6a4f"),
    "#2a8a7a",
    ("#c77c00", "#8a5fb0", "#b0405f", "#4f7d2a"),
)
_SCREEN = _Colours(
    "#eef2f6",
    "#9fadbd",
    "#283341",
    ("#4aa8f0", "#efe6d8"),
    "#8fd3c7",
    ("#ffb531", "#c3a6e0", "#f08fa8", "#a8d884"),
)
_MARKERS = "osD^"
_LISTED_CHANGES = 2
_SETTINGS = {
    "floor_mm": "floor",
    "ceiling_mm": "ceiling",
    "hold_s": "hold",
    "both_sides": "both sides",
}


def trend_blocks(trends: Iterable[Trend]) -> list[Block]:
    def chart(trend: Trend) -> Chart:
        return Chart(lambda figure, inks: draw_trend(figure, trend, inks.dark), 450)

    return list(map(chart, trends))


def draw_trend(figure: "FigureBase", trend: Trend, dark: bool = False) -> None:
    """Fills a figure or a subfigure that is at least 7 by 4.5 inches."""
    inks = _SCREEN if dark else _PAPER
    advice = [
        each.describe()
        for each in trend.suggestions
        if each.next_mm != each.present_mm or each.limited
    ]
    top = 0.83 - 0.038 * len(advice)
    spacing = {"left": 0.07, "right": 0.98, "top": top, "bottom": 0.15, "hspace": 0.6}
    (unwanted, smooth), (sides, symmetry) = figure.subplots(2, 2, gridspec_kw=spacing)

    for (region, series), ink, mark in zip(
        trend.unwanted_mm.items(), inks.unwanted, _MARKERS, strict=False
    ):
        _plot(unwanted, series, ink, mark, region)
        _plot_worst(unwanted, series, ink)
    if not trend.unwanted_mm:
        middle: dict[str, Any] = {"ha": "center", "transform": unwanted.transAxes}
        unwanted.text(0.5, 0.5, "Not watched", color=inks.muted, **middle)
    both = (trend.left_mm, trend.right_mm)
    for side, series, ink, mark in zip(SIDES, both, inks.sides, _MARKERS, strict=False):
        _plot(sides, series, ink, mark, side + (" (affected)" if side == trend.affected else ""))
    _plot(symmetry, trend.symmetry, inks.accent, "o", scale=100)
    _plot_worst(symmetry, trend.symmetry, inks.accent, 100)
    days: Any = trend.days
    shares = [100 * clean / made for clean, made in trend.smooth]
    smooth.plot(days, shares, "o", color=inks.accent, ms=4, clip_on=False)
    smooth.vlines(days, 0, shares, color=inks.accent, lw=1.5, alpha=0.5)

    for axis, title, most in (
        (unwanted, "Unwanted, mm", None),
        (smooth, "Smooth repetitions, %", 100),
        (sides, "Movement, mm", None),
        (symmetry, "Symmetry, %", 100),
    ):
        _style_axes(axis, trend, title, most, inks)
        _mark_changes(axis, trend, inks)

    title = f"{TITLES[trend.movement]}: {smooth_words(*trend.smooth[-1])} on {days[-1]:%d %b %Y}"
    figure.text(0.07, 0.98, title, va="top", size=13, weight="bold", color=inks.text)
    figure.text(0.07, 0.915, "\n".join(advice), va="top", size=8, color=inks.text)
    figure.text(0.07, 0.052, _changes_note(trend), size=7.5, color=inks.text)
    figure.text(0.07, 0.015, NOISE_NOTE, size=7, color=inks.muted)


def change_words(change: TargetChange) -> str:
    def value(amount: float | None) -> str:
        if isinstance(amount, bool):
            return "on" if amount else "off"
        return "none" if amount is None else f"{amount:g} {change.setting.rpartition('_')[2]}"

    name = _SETTINGS.get(change.setting) or f"{change.setting.split('_')[1]} tolerance"
    return f"{name} {value(change.before)} to {value(change.after)}"


def _change_days(trend: Trend) -> list[date]:
    return list(dict.fromkeys(each.day for each in trend.changes))


def _mark_changes(axis: "Axes", trend: Trend, inks: _Colours) -> None:
    """Between the last day on the old targets and the first on the new."""
    from matplotlib.dates import date2num

    for day in _change_days(trend):
        axis.axvline(date2num(day) - 0.5, color=inks.muted, lw=1, ls="--")


def _changes_note(trend: Trend) -> str:
    latest = trend.changes[-_LISTED_CHANGES:]
    listed = "; ".join(f"{each.day.day} {each.day:%b}, {change_words(each)}" for each in latest)
    earlier = len(trend.changes) - len(latest)
    return listed and f"Dashed, new targets: {f'{earlier} earlier; ' * bool(earlier)}{listed}."


def _plot_worst(axis: "Axes", series: DailySeries, ink: str, scale: float = 1) -> None:
    days: Any = series.days
    worst = [scale * value for value in series.worst]
    axis.plot(days, worst, "x", color=ink, ms=4.5, mew=1.2, clip_on=False)
    axis.vlines(days, [scale * value for value in series.values], worst, color=ink, lw=0.6)


def _plot(
    axis: "Axes", series: DailySeries, ink: str, mark: str, label: str = "", scale: float = 1
) -> None:
    days: Any = series.days
    low, high = series.noise
    axis.axhspan(scale * low, scale * high, color=ink, alpha=0.15, lw=0)
    values = [scale * value for value in series.values]
    axis.plot(days, values, marker=mark, color=ink, lw=1.5, ms=4, label=label, clip_on=False)


def _style_axes(axis: "Axes", trend: Trend, title: str, top: float | None, inks: _Colours) -> None:
    first, last = trend.days[0], trend.days[-1]
    span = max((last - first).days, 6)
    every = 2 if span < 10 else 7 * -(-span // 35)
    ticks: Any = [first + timedelta(days) for days in range(0, span + 1, every)]
    axis.set_xticks(ticks, [f"{day.day} {day:%b}" for day in ticks])
    limits: Any = (first - timedelta(1), first + timedelta(span + 1))
    axis.set_xlim(*limits)
    axis.set_ylim(0 if top else min(axis.dataLim.y0, 0), top or max(1.1 * axis.get_ylim()[1], 1))
    axis.set_title(title, loc="left", size=10, color=inks.text)
    axis.set_facecolor("none")
    axis.grid(axis="y", color=inks.grid)
    axis.set_axisbelow(True)
    axis.spines[["top", "right", "left"]].set_visible(False)
    axis.spines["bottom"].set_color(inks.muted)
    axis.tick_params(colors=inks.muted, labelsize=8.5, left=False)
    if axis.get_legend_handles_labels()[1]:
        axis.legend(
            loc="lower right",
            bbox_to_anchor=(1, 1),
            ncols=4,
            frameon=False,
            fontsize=8,
            labelcolor=inks.text,
            borderaxespad=0,
            handlelength=1,
            handletextpad=0.4,
            columnspacing=0.8,
        )


def smooth_chart(practices: Sequence[Practice], height: float) -> Chart:
    """The share of repetitions that were smooth, day by day."""
    days: dict[date, list[bool]] = defaultdict(list)
    for practice in practices:
        days[practice.started_at.date()] += (each.clean for each in practice.repetitions)
    shares = {day: sum(made) / len(made) for day, made in sorted(days.items())}
    ends = sorted({min(shares), max(shares)})

    def draw(figure: "Figure", inks: Inks) -> None:
        axes = figure.add_axes((0.1, 0.25, 0.82, 0.66), frameon=False, ylim=(0, 1))
        places = [day.toordinal() for day in shares]
        axes.plot(places, list(shares.values()), "o-", color=inks.accent, ms=5, clip_on=False)
        axes.set_xticks([day.toordinal() for day in ends], [written_day(day) for day in ends])
        axes.set_yticks((0, 0.5, 1), ("0%", "50%", "100%"))
        axes.tick_params(length=0, pad=6, colors=inks.muted, labelsize=8)
        axes.grid(axis="y", color=inks.rule, clip_on=False)

    return Chart(draw, height, f"{shares[ends[-1]]:.0%} smooth on {written_day(ends[-1])}")
