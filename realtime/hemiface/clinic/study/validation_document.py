"""The document of a clinic's validation. It holds only totals, so that it can be shared."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from math import isnan
from typing import TYPE_CHECKING

from hemiface.clinic import words
from hemiface.clinic.documents.charts import plain_axes
from hemiface.clinic.study.statistics import RESAMPLES, Estimate
from hemiface.clinic.study.table import REASONS
from hemiface.clinic.study.validation import BIN, LEAST_PATIENTS, Agreement, Section, Validation
from hemiface.clinic.study.visit import Blinding
from hemiface.screens.document import (
    Block,
    Cell,
    Chart,
    Document,
    Heading,
    Inks,
    Notice,
    Table,
    Text,
    notes,
    rows_of,
)
from hemiface.vocabulary import ROMAN, counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEW_PATIENTS = 30  # under this, resampling gives intervals that are too narrow
_BLINDINGS: dict[Blinding, tuple[str, str]] = {
    "blind": ("scored blind", "These scores were given before our estimate could be seen."),
    "seen": (
        "not blind",
        "Our estimate was not hidden when these scores were entered, so it may have swayed them.",
    ),
    "unstated": (
        "not known to be blind",
        "The table of these scores does not say whether the raters had seen our estimate.",
    ),
}
_METHODS = (
    "Each visit counts once. Where it had several raters, our estimate is paired with each, and "
    "each rater with each other, both ways round, so that their mean difference is 0. No "
    "consensus is formed: it would be easier to agree with than any one rater is.",
    "Brackets hold 95% intervals, with the patient as the unit. For shares they are Wilson's, "
    "widened for repeated visits. For the rest they are percentiles of "
    f"{RESAMPLES:,} resamples of whole patients, further out where those are few. They hold "
    "for these raters, and not for raters in general.",
    "Kappa is Cohen's, weighted. The ICC is for absolute agreement of single scores, in the forms "
    "of Shrout and Fleiss: (2,1), or (1,1) among raters who did not all score the same visits. The "
    "limits of agreement are the mean difference ± 1.96 standard deviations. For six grades they "
    "are only a rough guide.",
    "These figures describe this clinic's patients, cameras and raters. They are no approval of "
    "Hemiface for clinical use.",
)


def validation_document(validation: Validation) -> Document:
    aside = (
        (validation.unscored, "Visits that nobody scored, which are not used"),
        (validation.no_pictures, "Visits with no photo or video, used only among the raters"),
        (validation.manual, "Visits in which points were moved by hand"),
        (validation.left_out, "Files, or rows of a table, that could not be used"),
    )
    body: list[Block] = [Text(f"{what}: {count:,}.") for count, what in aside if count]
    if all(section.blinding != "blind" for section in validation.sections):
        body.append(Notice("No score is known to be blind, so these figures may flatter Hemiface."))
    appendix: list[Block] = []
    for section in validation.sections:
        body += [*_agreement(section), *_withheld(section)]
        appendix += [*_plots(section), *_confusion(section), *_pairs(section)]
    appendix += [Heading("Methods"), *notes(_METHODS)]
    if models := [f"{name} ({counted(n, 'visit', ',')})" for name, n in validation.models.items()]:
        appendix += notes([f"Estimates by {'; '.join(models)}. {' '.join(validation.caveats)}"])
    return Document(
        "Agreement with a clinic's raters",
        body,
        appendix,
        facts=[
            ("Visits", f"{validation.visits:,}"),
            ("Patients", f"{validation.patients:,}"),
            ("Written on", words.day(date.today())),
        ],
        footer="Totals only. No patient or rater is named.",
    )


def _title(section: Section) -> str:
    return f"{words.SCALE_NAMES[section.scale]}, {_BLINDINGS[section.blinding][0]}"


def _figure(estimate: Estimate | None, form: str = ".2f") -> str:
    if estimate is None or isnan(estimate.value):
        return "not defined"
    value, low, high = (format(each, f"z{form}").replace("-", "−") for each in estimate)
    return value if isnan(estimate.low) else f"{value} ({low} to {high})"


def _figures(agreement: Agreement) -> dict[str, str]:
    found = {"Visits (patients)": f"{agreement.visits:,} ({agreement.patients:,})"}
    if agreement.exact:
        found |= {
            "Same grade": _figure(agreement.exact, ".0%"),
            "Within one grade": _figure(agreement.within_one, ".0%"),
            "Kappa, linear": _figure(agreement.kappa_linear),
            "Kappa, quadratic": _figure(agreement.kappa_quadratic),
        }
    form = ".2f" if agreement.exact else ".1f"
    return found | {
        "ICC": _figure(agreement.icc),
        "ICC's form": f"ICC({agreement.icc_form})",
        "Mean difference": _figure(agreement.differences.bias, form),
        "Lower limit": _figure(agreement.differences.lower, form),
        "Upper limit": _figure(agreement.differences.upper, form),
    }


def _agreement(section: Section) -> Iterator[Block]:
    visits, patients = counted(section.visits, "visit", ","), counted(section.patients, "patient")
    extent = f"{visits} of {patients}, by {counted(section.raters, 'rater')}."
    yield Heading(_title(section))
    yield Text(f"{extent} {_BLINDINGS[section.blinding][1]}")
    if columns := _columns(section):
        if min(each.patients for each in columns.values()) < _FEW_PATIENTS:
            few = f"With fewer than {_FEW_PATIENTS} patients, the intervals may be too narrow."
            yield Text(few, "flag")
        cells = [_figures(agreement) for agreement in columns.values()]
        rows = [[name, *(each[name] for each in cells)] for name in cells[0]]
        yield Table(["", *columns], rows, [0.85, *[1] * len(columns)])
    else:
        why = "Too few have both a score and an estimate."
        if section.scale == "eface":
            why = "We estimate no eFACE total, so it needs two raters of the same visits."
        yield Text(f"{why} No figure is given for fewer than {LEAST_PATIENTS} patients.", "quiet")
    if section.in_range:
        yield Text(
            f"Our estimate is a range, {section.range_width:g} points wide at the median, since "
            "the camera does not see the neck. Its middle is compared. The raters' score lay "
            f"within it in {_figure(section.in_range, '.0%')}."
        )


def _columns(section: Section) -> dict[str, Agreement]:
    """The two in the middle are of the very same visits."""
    ours, among = section.ours, section.among_raters
    shared = section.ours_shared, section.among_raters_shared
    columns = {"Hemiface and raters": ours, "Rater and rater": among}
    if all(shared) and (shared[0] is not ours or shared[1] is not among):
        columns = {
            "Hemiface and raters,\nall that we estimated": None if shared[0] is ours else ours,
            "Hemiface and raters,\non the same visits": shared[0],
            "Rater and rater,\non the same visits": shared[1],
            "Rater and rater,\nall with several raters": None if shared[1] is among else among,
        }
    return {head: agreement for head, agreement in columns.items() if agreement}


def _withheld(section: Section) -> Iterator[Block]:
    if not section.withheld:
        yield Text("We withheld no estimate." if section.ours else "")
        return
    text = f"We gave no estimate for {counted(sum(section.withheld.values()), 'visit', ',')}."
    if section.exact_of_all:
        text += (
            f" Counting those as wrong, the grade was the same in "
            f"{_figure(section.exact_of_all, '.0%')}, and within one in "
            f"{_figure(section.within_one_of_all, '.0%')}."
        )
    rows = [[REASONS[reason], f"{count:,}"] for reason, count in section.withheld.items()]
    yield from (Text(text), Table(["Why there was no estimate", "Visits"], rows, [6, 1]))


def _plots(section: Section) -> Iterator[Block]:
    plots = {"Hemiface − rater": section.ours, "Rater − rater": section.among_raters}
    drawn = {label: agreement for label, agreement in plots.items() if agreement}
    if not drawn:
        return
    ends = [end for each in drawn.values() for line in each.differences for end in line]
    ends += [difference for each in drawn.values() for _, difference, _ in each.counts]
    reach = max(abs(end) for end in [1, *ends] if not isnan(end))
    yield Heading(f"Bland-Altman: {_title(section)}")
    yield from rows_of([[Chart(partial(_draw_plot, *e, reach), 220)] for e in drawn.items()], 2)
    graded = section.scale == "house_brackmann"
    note = f"Each mark counts pairs of scores{'' if graded else f', in steps of {BIN} points'}. "
    note += "The lines are the mean difference and its limits, with their intervals shaded."
    if section.among_raters:
        note += " Two raters count twice, once each way round."
    if section.ours:
        way = "worse" if graded else "better"
        note += f" Above zero, we judged the face {way} than a rater did."
    yield Text(note, "quiet")


def _draw_plot(
    label: str, agreement: Agreement, reach: float, figure: "Figure", inks: Inks
) -> None:
    """Plots that stand side by side share a `reach`."""
    graded = agreement.exact is not None
    figure.set_layout_engine("constrained")
    plain_axes(axes := figure.add_subplot(), inks)
    axes.locator_params(axis="y", nbins=8, integer=True)
    for line, style in zip(agreement.differences, ("-", "--", "--"), strict=True):
        axes.axhline(line.value, color=inks.muted, linestyle=style, linewidth=0.9)
        if not isnan(line.low):
            axes.axhspan(line.low, line.high, color=inks.muted, alpha=0.1, linewidth=0)
    means, differences, counts = zip(*agreement.counts, strict=True)
    sizes = [75 + 170 * count / max(counts) for count in counts]
    axes.scatter(means, differences, sizes, inks.accent, linewidths=0, zorder=3)
    for x, y, count in agreement.counts:
        axes.text(x, y, str(count), color=inks.ground, size=6, ha="center", va="center_baseline")
    reach += 0.6 if graded else 7
    axes.set_ylim(-reach, reach)
    if graded:
        axes.set_xticks(range(1, len(ROMAN) + 1), ROMAN)
    axes.set_xlim((0.6, 6.4) if graded else (min(0, min(means) - 5), 100))
    axes.set_xlabel("Mean of the two", color=inks.muted, size=8)
    axes.set_ylabel(label, color=inks.muted, size=8)


def _confusion(section: Section) -> Iterator[Block]:
    rows: list[list[Cell]] = []
    for theirs, counts in enumerate(section.confusion or ()):
        cells = (
            Text(f"{count:,}" if count else "·", "strong" if ours == theirs else "plain")
            for ours, count in enumerate(counts)
        )
        rows.append([f"Rater gave {ROMAN[theirs]}", *cells])
    if rows:
        yield Heading(f"Grade by grade: {_title(section)}")
        yield Table(["We gave", *ROMAN, "no grade"], rows, [1.6, *[1] * 7])


def _pairs(section: Section) -> Iterator[Block]:
    graded = section.scale == "house_brackmann"
    shown = ["Same grade", "Within one grade", "Kappa, quadratic"] if graded else ["ICC"]
    shown = ["Visits (patients)", *shown, "Mean difference"]
    rows = []
    for pair in section.pairs if section.raters > 1 else ():
        first = f"Rater {pair.first}" if pair.first else "Hemiface"
        cells = [f"{first}, rater {pair.second}", *map(_figures(pair.agreement).__getitem__, shown)]
        rows.append([Text(cell, "quiet") for cell in cells])
    if rows:
        yield Heading(f"Rater by rater: {_title(section)}")
        yield Table(["", *shown], rows, [1, 0.8, *[1] * (len(shown) - 2), 1.15])
