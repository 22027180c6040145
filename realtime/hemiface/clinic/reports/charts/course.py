"""One chart of a patient's course. The screen or the page writes its title and its legend."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from matplotlib import dates
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hemiface.clinic import words
from hemiface.clinic.charts import CourseChart, LineStyle

# Every line differs by its mark as well as its colour.
MARKS: dict[LineStyle, tuple[str, str]] = {
    "own": ("o", "●"),
    "second": ("s", "■"),
    "third": ("^", "▲"),
    "fourth": ("D", "◆"),
    "estimate": ("o", "○"),
    "left": ("o", "●"),
    "right": ("s", "□"),
    "photo": (".", "·"),
}
_HOLLOW: tuple[LineStyle, ...] = ("estimate", "right")
_MOST_DOTS = 40  # more would hide their line
_INCHES_PER_DATE = 170 / 96


class CourseColours(NamedTuple):
    lines: Mapping[LineStyle, str]
    ground: str
    grid: str
    text: str
    treatment: str


def draw_course(
    figure: Figure,
    chart: CourseChart,
    days: Sequence[date],
    treated: Sequence[date],
    inks: CourseColours,
) -> None:
    """`days` are all that the course spans, so that its charts share their dates."""
    figure.set_layout_engine("constrained")
    axes = figure.add_subplot(facecolor=inks.ground)
    for line in reversed(chart.lines):  # so that the first is on top
        when, lows, highs = zip(*line.points, strict=True)
        middles = [(low + high) / 2 for low, high in zip(lows, highs, strict=True)]
        colour, hollow = inks.lines[line.style], line.style in _HOLLOW
        axes.vlines(when, lows, highs, colour, linewidth=4, alpha=0.45)
        axes.plot(
            *(when, middles),
            color=colour,
            linestyle="" if line.style == "photo" else "--" if hollow else "-",
            linewidth=1.2 if hollow else 2,
            marker=MARKS[line.style][0],
            markersize=(8 if line.style == "estimate" else 6) / (1 + (len(when) > _MOST_DOTS)),
            markerfacecolor=inks.ground if hollow else colour,
        )
    for number, day in enumerate(treated, 1):
        axes.axvline(day, color=inks.treatment, linestyle=":", linewidth=1.2)  # type: ignore[arg-type]
        place = dates.date2num(day), 1
        axes.annotate(
            f" {number}",
            place,
            xycoords=("data", "axes fraction"),
            va="top",
            color=inks.treatment,
            size=8,
        )

    first, last = min(*days, *treated, days[0]), max(*days, *treated, days[0])
    margin = timedelta(max(2, (last - first).days // 14))
    axes.set_xlim(dates.date2num(first - margin), dates.date2num(last + margin))
    count = 1 + max(1, int(figure.get_figwidth() / _INCHES_PER_DATE))
    ticks = sorted({first + (last - first) * n // (count - 1) for n in range(count)})
    axes.set_xticks(dates.date2num(ticks), [words.day(day) for day in ticks])
    values = [*chart.span, *(v for line in chart.lines for _, *ends in line.points for v in ends)]
    room = 0.09 * (max(values) - min(values))
    axes.set_ylim(min(values) - room, max(values) + room)
    if chart.span[0] > chart.span[1]:
        axes.invert_yaxis()
    if chart.ticks:
        axes.set_yticks(range(1, len(chart.ticks) + 1), chart.ticks)
    else:
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axes.tick_params(length=0, colors=inks.text, labelsize=8.5)
    axes.grid(axis="y", color=inks.grid, linewidth=0.6)
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
