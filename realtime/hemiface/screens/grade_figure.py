"""The probability of each House-Brackmann grade, as bars."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.figure import Figure

from hemiface.vocabulary import ROMAN

_LABEL_PX = 21  # room for the numerals below the bars, and for the percentages above
_LEAST_BAR = 0.02  # so that an unlikely grade still has a bar to see


class GradeStyle(NamedTuple):
    """Each pair of colours is for the other grades, and then for the estimated one."""

    bars: tuple[str, str]
    text: tuple[str, str]
    size_pt: float


def draw_grade(
    figure: Figure, probabilities: Sequence[float], grade: int, style: GradeStyle
) -> None:
    margin = min(_LABEL_PX / figure.bbox.height, 0.4)
    axes = figure.add_axes((0, margin, 1, 1 - 2 * margin), frameon=False)
    chosen = [number == grade for number in range(1, len(ROMAN) + 1)]
    heights = [max(each, _LEAST_BAR) for each in probabilities]
    bars = axes.bar(ROMAN, heights, color=[style.bars[each] for each in chosen], linewidth=0)
    percentages = axes.bar_label(bars, [f"{each:.0%}" for each in probabilities], padding=2)
    axes.set(xlim=(-0.5, len(ROMAN) - 0.5), ylim=(0, 1), yticks=[])
    axes.tick_params(length=0)
    for percentage, numeral, bold in zip(percentages, axes.get_xticklabels(), chosen, strict=True):
        percentage.set(color=style.text[bold], size=style.size_pt)
        numeral.set(color=style.text[bold], size=style.size_pt, weight="bold" if bold else "normal")
