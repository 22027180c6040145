"""The report of a patient's course: every visit, the treatments, and their practice."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF

from hemiface.clinic import change_words, charts, words
from hemiface.clinic.charts import CourseChart
from hemiface.clinic.logic.course import Answers, treatments
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.logic.weekly import SmileTrend, smile_trend
from hemiface.clinic.reports.charts.course import MARKS, CourseColours, draw_course
from hemiface.clinic.results.assessment import Assessment, assessment
from hemiface.clinic.results.comparison import compare
from hemiface.clinic.ui.report import figures
from hemiface.clinic.ui.report.comparison import side_of, sunnybrook_of
from hemiface.practice.ui.practice_trend import draw_trend
from hemiface.screens import paper as ink
from hemiface.screens.figure_painter import paint_figure
from hemiface.screens.paper import CENTRE, MARGIN, NOTE, WIDTH, Paper, Style
from hemiface.screens.wording import NOTHING, number

if TYPE_CHECKING:
    from hemiface.practice.logic.progress import Trend

_PLOT_HEIGHT = 140
_TREND_INCHES = (7.2, 4.6)
_INKS = CourseColours(
    {
        "own": ink.INK,
        "second": "#0072b2",
        "third": "#9a4f96",
        "fourth": "#a8946f",
        "estimate": ink.ACCENT,
        "photo": ink.MUTED,
        "left": ink.SIDE["left"],
        "right": ink.SIDE["right"],
    },
    *("white", ink.RULE, ink.MUTED, ink.FLAG),
)


def course_pdf(
    visits: Sequence[Examination],
    other_treatments: Sequence[Treatment] = (),
    trends: Sequence["Trend"] = (),
    patient: str = "",
    name: str = "",
    answers: Sequence[Answers] = (),
    about: str = "",
) -> bytes:
    """`about` is a sentence on their palsy. An undated visit has no place in a course."""
    undated = sum(visit.undated for visit in visits)
    visits = sorted((v for v in visits if not v.undated), key=lambda visit: visit.taken_at)
    title = "Course of facial function" if visits or not trends else "Practice at home"
    caveats = dict.fromkeys(visit.caveat for visit in visits) or ["Not clinically validated."]
    paper = Paper(title, name or patient, " ".join(caveats))
    facts = [("Patient code", patient)]
    if visits:
        first, last = (words.day(visit.when) for visit in (visits[0], visits[-1]))
        facts += [("Visits", str(len(visits))), ("First", first), ("Latest", last)]
    figures.masthead(paper, title, name, facts, about)
    given, assessed = treatments(visits, other_treatments), list(map(assessment, visits))
    whole = [visit for visit in visits if len(visit.done) > 1]
    paper.warnings(change_words.standing_advice(visits))
    if whole and (reason := assessment(whole[-1]).reason):
        paper.notice(f"On {words.day(whole[-1].when)}: {reason}")
    if undated:
        paper.notice(f"Left out, for having no date: {undated}.")

    smiles = smile_trend(visits) if any(visit.lone for visit in visits) else None
    wide = [*charts.score_charts(assessed), *charts.answer_charts(answers)]
    days = [*(visit.day for visit in visits), *(each.day for each in answers)]
    treated = [each.day for each in given]
    for chart in wide:
        _charts(paper, [chart], days, treated)
    if smiles:
        _charts(paper, [charts.smile_chart(smiles)], days, treated)
        _weeks(paper, smiles)
    narrow = charts.movement_charts(assessed)
    for start in range(0, len(narrow), 2):
        _charts(paper, narrow[start : start + 2], days, treated, columns=2)
    if given:
        paper.heading("Treatments")
        rows = [[str(n), words.day(t.day), words.treatment(t)] for n, t in enumerate(given, 1)]
        paper.table(["Mark", "Date", "Treatment"], rows, [0.6, 1.2, 6], ink.LEFT)
    listed = [n for n, v in enumerate(visits) if not (smiles and v.lone) or v.all_ratings]
    if listed:
        _visits(paper, [visits[n] for n in listed], [assessed[n] for n in listed])
    if answers:
        paper.heading("Questionnaires")
        rows = [[words.day(each.day), words.answers(each)] for each in answers]
        paper.table(["Date", "Totals"], rows, [1.2, 6.6], ink.LEFT)
    for place, trend in enumerate(trends):
        height = WIDTH * _TREND_INCHES[1] / _TREND_INCHES[0]
        if place == 0 and visits:
            paper.heading("Practice", height)
        paper.chart(height, partial(draw_trend, trend=trend), dpi=WIDTH / _TREND_INCHES[0])
        paper.y += 10
    return paper.finish()


def _charts(
    paper: Paper,
    row: Sequence[CourseChart],
    days: Sequence[date],
    treated: Sequence[date],
    columns: int = 1,
) -> None:
    paper.need(_PLOT_HEIGHT + 40)
    width = (WIDTH + 16) / columns - 16
    for column, chart in enumerate(row):
        x, y = MARGIN + column * (width + 16), paper.y + 4
        paper.text(x, y, width, chart.title, Style(11, bold=True))
        along = x
        for line in chart.lines:
            text = f"{MARKS[line.style][1]} {line.name}"
            paper.text(along, y + 15, width, text, Style(10, _INKS.lines[line.style]))
            along += paper.width_of(text, NOTE) + 16
        if treated and columns == 1:
            paper.text(along, y + 15, width, "1, 2…: treatments", Style(10, ink.FLAG))
        draw = partial(draw_course, chart=chart, days=days, treated=treated, inks=_INKS)
        paint_figure(paper.painter, QRectF(x, y + 30, width, _PLOT_HEIGHT), draw)
    paper.y += _PLOT_HEIGHT + 40


def _weeks(paper: Paper, trend: SmileTrend) -> None:
    paper.paragraph(change_words.trend(trend), ink.STRONG)
    rows = [
        [words.day(week.monday), str(week.days), number(week.mean_mm), f"± {week.noise_mm:.1f}"]
        for week in trend.weeks
    ]
    paper.table(["Week from", "Days with a photo", "Corner lags, mm", "Noise, mm"], rows)
    paper.paragraph(
        "The lag is how much lower that corner is than the other, so 0 is even. It needs no "
        "resting face, and a smaller smile also lags less.",
        NOTE,
    )


def _visits(paper: Paper, visits: Sequence[Examination], assessed: list[Assessment]) -> None:
    scored = [
        [words.day(each.taken_at), words.rater(rating.rater), words.scores(rating)]
        for each in assessed
        for rating in each.ratings
        if rating.entries.scored
    ]
    if scored:
        paper.heading("The clinicians' scores")
        paper.table(["Date", "Rater", "Scores"], scored, [1.2, 2, 4.6], ink.LEFT)
    measured = [(v, each) for v, each in zip(visits, assessed, strict=True) if v.asked]
    if not measured:
        return
    paper.heading("Our estimates")
    changes = [None, *(compare(a, b).verdict for (a, _), (b, _) in pairwise(measured))]
    rows = [
        [
            *(words.day(each.taken_at), side_of(each)),
            *(words.numeral(each.house_brackmann, "no grade"), sunnybrook_of(each)),
            words.sentence(change or NOTHING),
        ]
        for (_, each), change in zip(measured, changes, strict=True)
    ]
    grades = ["House-Brackmann, estimated", "Sunnybrook, estimated"]
    paper.table(["Date", "Weak side", *grades, "Since the last"], rows, align=CENTRE)
    for _, each in measured:
        for note in filter(None, (*each.advice, each.reason, *each.notes)):
            paper.paragraph(f"{words.day(each.taken_at)}: {note}", NOTE)
