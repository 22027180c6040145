"""A Bland-Altman plot of counts."""

from math import isnan

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hemiface.clinic.study.validation import Agreement
from hemiface.vocabulary import ROMAN


def reach_of(agreement: Agreement) -> float:
    """How far from zero its plot must go."""
    ends = [end for line in agreement.differences for end in line if not isnan(end)]
    return max(map(abs, [*ends, *(difference for _, difference, _ in agreement.counts)]))


def draw_bland_altman(
    figure: Figure, agreement: Agreement, label: str, reach: float, inks: tuple[str, str]
) -> None:
    """Plots that stand side by side share a `reach`. `inks` are for the marks and for the text."""
    graded, (mark, text) = agreement.exact is not None, inks
    figure.set_layout_engine("constrained")
    axes = figure.add_subplot()
    for line, style in zip(agreement.differences, ("-", "--", "--"), strict=True):
        axes.axhline(line.value, color=text, linestyle=style, linewidth=0.9)
        if not isnan(line.low):
            axes.axhspan(line.low, line.high, color=text, alpha=0.1, linewidth=0)
    means, differences, counts = zip(*agreement.counts, strict=True)
    sizes = [75 + 170 * count / max(counts) for count in counts]
    axes.scatter(means, differences, sizes, mark, linewidths=0, zorder=3)
    for mean, difference, count in agreement.counts:
        axes.text(
            mean, difference, str(count), color="white", size=6, ha="center", va="center_baseline"
        )
    reach = max(reach, 1) + (0.6 if graded else 7)
    axes.set_ylim(-reach, reach)
    axes.yaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 10]))
    if graded:
        axes.set_xticks(range(1, len(ROMAN) + 1), ROMAN)
    axes.set_xlim((0.6, 6.4) if graded else (min(0, min(means) - 5), 100))
    axes.set_xlabel("Mean of the two", color=text, size=8)
    axes.set_ylabel(label, color=text, size=8)
    axes.tick_params(length=0, colors=text, labelsize=8)
    axes.spines[:].set_visible(False)
