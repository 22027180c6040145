"""The PDF of a clinic's validation. It holds only totals, so that it can be shared."""

from datetime import date
from functools import partial

from PySide6.QtCore import QRectF

from hemiface.clinic.study import validation_words as words
from hemiface.clinic.study.bland_altman import draw_bland_altman, reach_of
from hemiface.clinic.study.reasons import REASONS
from hemiface.clinic.study.statistics import RESAMPLES
from hemiface.clinic.study.validation import BIN, Agreement, Section, Validation
from hemiface.clinic.ui.report.figures import masthead
from hemiface.clinic.words import day
from hemiface.screens import paper as ink
from hemiface.screens.figure_painter import paint_figure
from hemiface.screens.paper import MARGIN, NOTE, STRONG, WIDTH, Cell, Paper, Style
from hemiface.vocabulary import ROMAN

_TITLE = "Agreement with a clinic's raters"
_PLOT_HEIGHT = 220
_SMALL = Style(10.5)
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


def validation_pdf(validation: Validation) -> bytes:
    paper = Paper(_TITLE, "", "Totals only. No patient or rater is named.")
    facts = [("Visits", f"{validation.visits:,}"), ("Patients", f"{validation.patients:,}")]
    masthead(paper, _TITLE, "", [*facts, ("Written on", day(date.today()))])
    if aside := words.left_aside(validation):
        paper.paragraph(" ".join(aside))
    if all(section.blinding != "blind" for section in validation.sections):
        paper.notice("No score is known to be blind, so these figures may flatter Hemiface.")
    for section in validation.sections:
        _section(paper, section)
    paper.heading("Methods", 150)
    for text in _METHODS:
        paper.paragraph(text, _SMALL)
    models = (f"{name} ({words.counted(n, 'visit')})" for name, n in validation.models.items())
    if validation.models:
        paper.paragraph(f"Estimates by {'; '.join(models)}. {' '.join(validation.caveats)}", NOTE)
    return paper.finish()


def _section(paper: Paper, section: Section) -> None:
    columns = _columns(section)
    paper.heading(words.title(section), 310 if columns else 60)
    paper.paragraph(f"{words.extent(section)} {words.BLINDINGS[section.blinding][1]}")
    if columns:
        if min(each.patients for _, each in columns) < words.FEW_PATIENTS:
            few = f"With fewer than {words.FEW_PATIENTS} patients, the intervals may be too narrow."
            paper.paragraph(few, Style(12, ink.FLAG))
        cells = [words.figures(agreement) for _, agreement in columns]
        rows = [[(name, _SMALL), *((each[name], _SMALL) for each in cells)] for name in cells[0]]
        paper.table(["", *(head for head, _ in columns)], rows, [0.85, *[1] * len(columns)])
    else:
        paper.paragraph(words.nothing(section), NOTE)
    if section.in_range:
        paper.paragraph(
            f"Our estimate is a range, {section.range_width:g} points wide at the median, since "
            "the camera does not see the neck. Its middle is compared. The raters' score lay "
            f"within it in {words.figure(section.in_range, '.0%')}."
        )
    _withheld(paper, section)
    _plots(paper, section)
    if section.confusion:
        _confusion(paper, section)
    if section.pairs and section.raters > 1:
        _pairs(paper, section)


def _columns(section: Section) -> list[tuple[str, Agreement]]:
    """The two in the middle are of the very same visits."""
    ours, among = section.ours, section.among_raters
    shared = section.ours_shared, section.among_raters_shared
    columns = [("Hemiface and raters", ours), ("Rater and rater", among)]
    if all(shared) and (shared[0] is not ours or shared[1] is not among):
        columns = [
            ("Hemiface and raters,\nall that we estimated", None if shared[0] is ours else ours),
            ("Hemiface and raters,\non the same visits", shared[0]),
            ("Rater and rater,\non the same visits", shared[1]),
            ("Rater and rater,\nall with several raters", None if shared[1] is among else among),
        ]
    return [(head, agreement) for head, agreement in columns if agreement]


def _withheld(paper: Paper, section: Section) -> None:
    if not section.withheld:
        if section.ours:
            paper.paragraph("We withheld no estimate.")
        return
    text = f"We gave no estimate for {words.counted(sum(section.withheld.values()), 'visit')}."
    if section.exact_of_all:
        text += (
            f" Counting those as wrong, the grade was the same in "
            f"{words.figure(section.exact_of_all, '.0%')}, and within one in "
            f"{words.figure(section.within_one_of_all, '.0%')}."
        )
    paper.need(90)
    paper.y += 6
    paper.paragraph(text)
    rows = [[REASONS[reason], f"{count:,}"] for reason, count in section.withheld.items()]
    paper.table(["Why there was no estimate", "Visits"], rows, [6, 1])


def _plots(paper: Paper, section: Section) -> None:
    plots = {"Hemiface − rater": section.ours, "Rater − rater": section.among_raters}
    drawn = {label: agreement for label, agreement in plots.items() if agreement}
    if not drawn:
        return
    graded = section.scale == "house_brackmann"
    paper.need(_PLOT_HEIGHT + 75)
    paper.y += 8
    paper.paragraph(f"Bland-Altman: {words.title(section)}", STRONG)
    reach, size = max(map(reach_of, drawn.values())), (WIDTH / 2 - 8, _PLOT_HEIGHT)
    for place, (label, agreement) in enumerate(drawn.items()):
        draw = partial(
            draw_bland_altman,
            agreement=agreement,
            label=label,
            reach=reach,
            inks=(ink.ACCENT, ink.MUTED),
        )
        box = QRectF(MARGIN + place * (size[0] + 16), paper.y, *size)
        paint_figure(paper.painter, box, draw)
    paper.y += _PLOT_HEIGHT + 2
    note = f"Each mark counts pairs of scores{'' if graded else f', in steps of {BIN} points'}. "
    note += "The lines are the mean difference and its limits, with their intervals shaded."
    if section.among_raters:
        note += " Two raters count twice, once each way round."
    if section.ours:
        note += (
            f" Above zero, we judged the face {'worse' if graded else 'better'} than a rater did."
        )
    paper.paragraph(note, NOTE)


def _confusion(paper: Paper, section: Section) -> None:
    paper.need(190)
    paper.y += 8
    paper.paragraph(f"Grade by grade: {words.title(section)}", STRONG)
    rows: list[list[Cell]] = [
        [
            f"Rater gave {ROMAN[theirs]}",
            *(
                (f"{count:,}", STRONG if ours == theirs else ink.BODY) if count else ("·", NOTE)
                for ours, count in enumerate(counts)
            ),
        ]
        for theirs, counts in enumerate(section.confusion)
    ]
    paper.table(["We gave", *ROMAN, "no grade"], rows, [1.6, *[1] * 7])


def _pairs(paper: Paper, section: Section) -> None:
    graded = section.scale == "house_brackmann"
    shown = ["Same grade", "Within one grade", "Kappa, quadratic"] if graded else ["ICC"]
    shown = ["Visits (patients)", *shown, "Mean difference"]
    rows = []
    for pair in section.pairs:
        first = f"Rater {pair.first}" if pair.first else "Hemiface"
        figures = words.figures(pair.agreement)
        cells = [f"{first}, rater {pair.second}", *(figures[name] for name in shown)]
        rows.append([(cell, Style(9.5)) for cell in cells])
    paper.need(60 + 20 * min(len(rows), 10))
    paper.y += 8
    paper.paragraph(f"Rater by rater: {words.title(section)}", STRONG)
    paper.table(["", *shown], rows, [1, 0.8, *[1] * (len(shown) - 2), 1.15])
