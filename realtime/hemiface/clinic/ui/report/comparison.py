"""The report of the change between two examinations."""

from collections.abc import Sequence
from functools import partial
from math import nan

from hemiface.clinic import change_words, words
from hemiface.clinic.logic.change import ChangeVerdict
from hemiface.clinic.logic.emotrics import PAIRED
from hemiface.clinic.logic.record import POSE_NAMES, Examination
from hemiface.clinic.logic.stills import paired
from hemiface.clinic.reports.charts import expressions
from hemiface.clinic.results.assessment import Assessment
from hemiface.clinic.results.comparison import BY_INDEX, Comparison, compare
from hemiface.clinic.ui.portrait import Portraits
from hemiface.clinic.ui.report import figures, pictures
from hemiface.screens import paper as ink
from hemiface.screens.paper import CENTRE, MARGIN, NOTE, WIDTH, Cell, Paper, Style
from hemiface.screens.wording import NOTHING, number

_COLOURS = {"better": ink.ACCENT, "similar": ink.MUTED, "worse": ink.FLAG, None: ink.MUTED}
_LEGEND_HEIGHT, _PLOT_HEIGHT, _STILL_HEIGHT = 22, 100, 170
_UNEVEN = (
    "Right and left are each side's movement in that expression, and the weak side lacks their "
    "difference. A closure is judged by the gap that it leaves."
)
METHOD = (
    "Rest, movement and synkinesis are each better or worse when the differences between the sides "
    "change by more than they do in a simulated patient's repeat. One expression alone can change "
    "by chance."
)


def comparison_pdf(
    before: Examination,
    after: Examination,
    name: str = "",
    portraits: tuple[Portraits, Portraits] = ({}, {}),
    about: str = "",
    summary: str = "",
) -> bytes:
    """`about` is a sentence on their palsy."""
    change, title = compare(before, after), "Before and after"
    patient = after.patient or before.patient
    days = words.day(before.when), words.day(after.when)
    paper = Paper(title, name or patient, after.caveat, " to ".join(days))
    given = (*(each.label for each in change.treatments), before.entries.treatment)
    facts = [
        ("Patient code", patient),
        ("Before", days[0]),
        ("After", days[1]),
        ("Treatment", "; ".join(filter(None, given))),
    ]
    figures.masthead(paper, title, name, facts, about)
    paper.warnings(change_words.advice(change))
    if change.scores:
        _clinicians(paper, change)
    _verdict(paper, change)
    for note in change_words.notes(change):
        paper.notice(note)
    figures.summary(paper, summary)
    if change.checkup:
        _checkup(paper, change)
    pictures.before_and_after(paper, *portraits)
    if change.stills:
        _stills(paper, change)
    elif change.expressions:
        _expressions(paper, change)
        _targets(paper, change)
        _curves(paper, before, after)
    for when, visit in (("Before", change.before), ("After", change.after)):
        for note in visit.notes:
            paper.paragraph(f"{when}: {note}", NOTE)
    return paper.finish()


def verdict_cell(verdict: ChangeVerdict | None, text: str = "") -> Cell:
    style = Style(12, _COLOURS[verdict], verdict in ("better", "worse"))
    return text or words.sentence(verdict or NOTHING), style


def _clinicians(paper: Paper, change: Comparison) -> None:
    raters = change_words.raters(rater for each in change.scores for rater in each.raters)
    rows = [
        (
            words.SCALE_NAMES[each.scale],
            *(words.score(each.scale, n) for n in (each.before, each.after)),
        )
        for each in change.scores
    ]
    headline = words.sentence(change.clinician_verdict or "")
    detail = ", ".join(filter(None, raters))
    _panel(paper, "By the clinician's scores", headline, change.clinician_verdict, detail, rows)
    paper.y += 8


def _verdict(paper: Paper, change: Comparison) -> None:
    visits = change.before, change.after
    rows = [
        ("Weak side", *map(side_of, visits)),
        (
            "House-Brackmann, estimated",
            *(words.numeral(v.house_brackmann, "no grade") for v in visits),
        ),
        ("Sunnybrook, estimated", *map(sunnybrook_of, visits)),
    ]
    if change.stills:
        rows = []
    if not change.scores and any(visit.clinician.scored for visit in visits):
        own = (words.numeral(visit.clinician.house_brackmann) for visit in visits)
        rows.insert(0, ("Clinician's own grade", *own))
    title, headline = "Our estimate of change beyond a repeat's", change_words.verdict(change)
    _panel(paper, title, headline, change.verdict, change_words.aspects(change), rows)


def _panel(
    paper: Paper,
    title: str,
    headline: str,
    verdict: ChangeVerdict | None,
    detail: str,
    rows: Sequence[tuple[str, ...]],
) -> None:
    top, x = paper.y, MARGIN + 20
    height = max(100 + paper.text(x, 0, 270, detail, draw=False), 42 + 22 * len(rows))
    paper.block(MARGIN, top, WIDTH, height, ink.TINT, 8)
    paper.text(x, top + 14, 270, title, ink.LABEL)
    paper.text(x, top + 30, 280, headline, Style(36, _COLOURS[verdict], True))
    paper.text(x, top + 88, 270, detail)
    for place, row in enumerate([("", "Before", "After"), *rows] if rows else ()):
        y, style = top + 12 + 22 * place, ink.STRONG if place else ink.LABEL
        paper.text(MARGIN + 310, y, 190, row[0])
        for left, value in zip((490, 580), row[1:], strict=True):
            paper.text(MARGIN + left, y, 90, value, style, CENTRE)
    paper.y += height


def side_of(visit: Assessment) -> str:
    neither = "neither" if visit.house_brackmann else NOTHING  # no grade says nothing of the sides
    return words.sentence(visit.affected or neither)


def sunnybrook_of(visit: Assessment) -> str:
    return str(visit.sunnybrook.composite) if visit.sunnybrook else NOTHING


def _checkup(paper: Paper, change: Comparison) -> None:
    paper.heading("The treatment and its effect, before → after")
    rows: list[list[Cell]] = [
        [*cells[:3], (cells[3], Style(12, ink.FLAG, True) if each.weaker else ink.BODY)]
        for each in change.checkup
        for cells in [change_words.effect(each)]
    ]
    paper.table(change_words.CHECKUP_HEADS, rows, [1, 2.7, 1.3, 2], ink.LEFT)
    for treatment in change.treatments:
        if treatment.injections:
            pictures.injections(paper, treatment)


def _stills(paper: Paper, change: Comparison) -> None:
    paper.heading("Each side against the other")
    for each in change.stills:
        paper.paragraph(change_words.still(each))
    old, new = (
        {m: pose.emotrics for m, pose in visit.poses.items() if pose.measured}
        for visit in (change.before, change.after)
    )
    for earlier, later in paired(old, new):
        paper.heading(f"Emotrics' measures in {POSE_NAMES[later]}, before → after, in mm", 260)
        rows = []
        for item, label in words.EMOTRICS.items():
            was, now = getattr(old[earlier], item), getattr(new[later], item)
            both = zip(was[::-1], now[::-1], strict=True) if item in PAIRED else [(was, now)]
            cells = [_from_to(*pair) for pair in both]
            rows.append([label, *(cells if item in PAIRED else ["", "", *cells])])
        paper.table(["", "Right", "Left", "Left less right"], rows, [1.5, 1, 1, 1])


def _from_to(old: float, new: float, digits: int = 1) -> str:
    pair = number(old, digits), number(new, digits)
    return NOTHING if pair == (NOTHING, NOTHING) else " → ".join(pair)


def _expressions(paper: Paper, change: Comparison) -> None:
    paper.heading("Each expression, before → after")
    rows = [
        [
            words.pose(each.movement),
            verdict_cell(each.verdict),
            _from_to(*((nan, nan) if each.movement in BY_INDEX else each.asymmetry)),
            _from_to(each.before.right_mm, each.after.right_mm),
            _from_to(each.before.left_mm, each.after.left_mm),
            _from_to(each.before.corrected.whole, each.after.corrected.whole, 3),
            _from_to(each.before.index.whole, each.after.index.whole, 3),
        ]
        for each in change.expressions
    ]
    heads = [
        "",
        "Change",
        "Lacks, mm",
        "Right, mm",
        "Left, mm",
        "Corrected index",
        "Published index",
    ]
    paper.table(heads, rows, [1.15, 0.75, 1, 1, 1, 1.3, 1.3])
    paper.paragraph(_UNEVEN, NOTE)
    published = change.published_verdict or "no verdict"
    paper.paragraph(
        f"{METHOD} The vote of Szczapa et al. (2019) on their index as published, which a turn "
        f"of the head disturbs, gives: {published}.",
        NOTE,
    )


def _targets(paper: Paper, change: Comparison) -> None:
    paper.heading("Regions with involuntary movement", 290 if change.involuntary else 20)
    if not change.involuntary:
        looked = change.before.scored_side and change.after.scored_side
        paper.paragraph(
            "None was found at either visit." if looked else "Not assessed at both visits."
        )
        return
    rows = [
        [
            words.region(target),
            ", ".join(POSE_NAMES[trigger] for trigger in target.triggers),
            *(
                words.found_mm(size_mm) if visit.scored_side else "not assessed"
                for size_mm, visit in (
                    (target.before_mm, change.before),
                    (target.after_mm, change.after),
                )
            ),
        ]
        for target in change.involuntary
    ]
    paper.table(["Region", "During", "Before", "After"], rows, [1.4, 3, 1, 1], ink.LEFT)
    paper.need(190)
    for share, when, visit in ((0.3, "Before", change.before), (0.7, "After", change.after)):
        x = MARGIN + share * WIDTH
        figures.face(paper, (x, paper.y + 86), {(s.side, s.region) for s in visit.involuntary})
        paper.text(x - 50, paper.y + 166, 100, when, ink.LABEL, CENTRE)
    paper.y += 184


def _curves(paper: Paper, before: Examination, after: Examination) -> None:
    old, new = before.done, after.done
    pairs = [
        (old[m], new[m]) for m in dict.fromkeys([*before.asked, *old]) if m in old and m in new
    ]
    if not pairs:
        return
    filmed = [pair for pair in pairs if pair[0].curve and pair[1].curve]
    stills = [pair for pair in pairs if pair not in filmed]
    in_row = expressions.STILLS_IN_ROW
    rows = [stills[first : first + in_row] for first in range(0, len(stills), in_row)]
    # On one page with their legend, where they fit on one.
    height = len(filmed) * _PLOT_HEIGHT + len(rows) * _STILL_HEIGHT
    paper.heading("The corrected asymmetry index in each expression", height + 40)
    paper.paragraph("Lower is more even. Each expression has a scale of its own.", NOTE)
    paper.chart(_LEGEND_HEIGHT, expressions.draw_legend)
    for pair in filmed:
        paper.chart(_PLOT_HEIGHT, partial(expressions.draw_filmed, pair=pair))
    for row in rows:
        paper.chart(_STILL_HEIGHT, partial(expressions.draw_stills, pairs=row))
