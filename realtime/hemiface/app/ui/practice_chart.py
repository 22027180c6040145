"""The share of repetitions that were smooth, day by day. The reports have the detail."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF

from hemiface.clinic import words
from hemiface.practice.logic.progress import Practice
from hemiface.screens import theme
from hemiface.screens.chart_widget import ChartWidget
from hemiface.screens.controls import CENTRE, Brush

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEFT_PX, _DATES_PX, _MARGIN_PX = 48, 22, 9
_CRAMPED_PX = 70  # a chart this low has no room for the dates, or for 50%


def smooth_shares(practices: Sequence[Practice]) -> dict[date, float]:
    days: dict[date, list[bool]] = defaultdict(list)
    for practice in practices:
        for repetition in practice.repetitions:
            days[practice.started_at.date()].append(repetition.clean)
    return {day: sum(made) / len(made) for day, made in sorted(days.items())}


class PracticeChart(ChartWidget[dict[date, float]]):
    def __init__(self) -> None:
        super().__init__({})
        self.setMinimumHeight(28)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        box = QRectF(0, 0, width, height)
        if self.value:
            self.paint_chart(brush, box)
        else:
            brush.text(box, "No practice yet.", colour=theme.MUTED, align=CENTRE, wrap=True)

    def draw_figure(self, figure: "Figure") -> None:
        width, height = figure.bbox.size
        roomy = height > _CRAMPED_PX
        bottom = (_MARGIN_PX + _DATES_PX * roomy) / height
        box = _LEFT_PX / width, bottom, 1 - _LEFT_PX / width, 1 - bottom - _MARGIN_PX / height
        axes = figure.add_axes(box, frameon=False, ylim=(0, 1), xmargin=0.04, axisbelow=True)
        days, shares = [day.toordinal() for day in self.value], list(self.value.values())
        axes.plot(
            days,
            shares,
            "o-",
            color=theme.ACCENT.name(),
            ms=9,
            mec=theme.CARD.name(),
            clip_on=False,
        )
        ends = sorted({min(self.value), max(self.value)}) if roomy else []
        axes.set_xticks([day.toordinal() for day in ends], [words.day(day) for day in ends])
        if len(ends) == 2:
            for label, side in zip(axes.get_xticklabels(), ("left", "right"), strict=True):
                label.set(horizontalalignment=side)
        axes.set_yticks((0, 0.5, 1) if roomy else (0, 1))
        axes.yaxis.set_major_formatter("{x:.0%}")
        axes.tick_params(length=0, pad=7, colors=theme.MUTED.name(), labelsize=10)
        axes.grid(axis="y", color=theme.LINE.name(), clip_on=False)
