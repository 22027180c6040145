"""The document of a patient's course: every visit, the treatments, and their practice."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from hemiface.clinic import change_words, charts, words
from hemiface.clinic.documents.charts import course_chart
from hemiface.clinic.documents.comparison import ESTIMATE_HEADS, estimate_cells, verdict_cell
from hemiface.clinic.documents.examination import OWN_SIDES
from hemiface.clinic.logic.course import Answers, treatments
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.logic.weekly import SmileTrend, smile_trend
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.results.comparison import compare
from hemiface.screens.document import (
    Block,
    Cell,
    Document,
    Notice,
    Row,
    Table,
    Text,
    notes,
    rows_of,
    section,
    warnings,
)
from hemiface.screens.wording import number


def course_document(
    visits: Sequence[Examination],
    other_treatments: Sequence[Treatment] = (),
    practice: Sequence[Block] = (),
    patient: str = "",
    name: str = "",
    answers: Sequence[Answers] = (),
    about: str = "",
    pictures: Sequence[Block] = (),
) -> Document:
    """`about` is a sentence on their palsy. An undated visit has no place in a course."""
    undated = sum(visit.undated for visit in visits)
    visits = sorted((v for v in visits if not v.undated), key=lambda visit: visit.taken_at)
    given, assessed = treatments(visits, other_treatments), list(map(assessment, visits))
    days = [*(visit.day for visit in visits), *(each.day for each in answers)]

    def drawn(chart: charts.CourseChart) -> list[Block]:
        title = Text(chart.title, "strong")
        return [title, course_chart(chart, days, [each.day for each in given])]

    body = [*warnings(change_words.standing_advice(visits)), Text(about)]
    whole = [visit for visit in visits if len(visit.done) > 1]
    if whole and (reason := assessment(whole[-1]).reason):
        body.append(Notice(f"On {words.day(whole[-1].when)}: {reason}"))
    if undated:
        body.append(Notice(f"Left out, for having no date: {undated}."))
    if trend := change_words.course(whole):
        body.append(Text(f"{trend[1]}, by our estimate.", "strong"))
    smiles = smile_trend(visits) if any(visit.lone for visit in visits) else None
    if smiles:
        body += [Text(change_words.trend(smiles), "strong")]
        body += [Row([drawn(charts.smile_chart(smiles))]), *_weeks(smiles)]
    body += pictures
    wide = [*charts.score_charts(assessed), *charts.answer_charts(answers)]
    body += rows_of([drawn(chart) for chart in wide], 1, 1)
    body += rows_of([drawn(chart) for chart in charts.movement_charts(assessed)], 2, 2)
    marks = [[str(n), words.day(t.day), words.treatment(t)] for n, t in enumerate(given, 1)]
    body += section("Treatments", Table(["Mark", "Date", "Treatment"], marks, [0.6, 1.2, 6], False))
    body += _visits([v for v in visits if v.all_ratings or not (smiles and v.lone)])
    totals = [[words.day(each.day), words.answers(each)] for each in answers]
    body += section("Questionnaires", Table(["Date", "Totals"], totals, [1.2, 6.6], False))
    body += section("Practice", *practice) if visits else practice

    facts = [("Patient code", patient)]
    if visits:
        first, last = (words.day(visit.when) for visit in (visits[0], visits[-1]))
        facts += [("Visits", str(len(visits))), ("First", first), ("Latest", last)]
    caveats = dict.fromkeys(visit.caveat for visit in visits) or ["Not clinically validated."]
    return Document(
        "Course of facial function" if visits or not practice else "Practice at home",
        body,
        name=name,
        facts=facts,
        who=name or patient,
        footer=" ".join([*caveats, OWN_SIDES]),
    )


def _weeks(trend: SmileTrend) -> Iterator[Block]:
    rows = [
        [words.day(week.monday), str(week.days), number(week.mean_mm), f"± {week.noise_mm:.1f}"]
        for week in trend.weeks
    ]
    yield Table(["Week from", "Days with a photo", "Corner lags, mm", "Noise, mm"], rows)
    yield Text(
        "The lag is how much lower that corner is than the other, so 0 is even. It needs no "
        "resting face, and a smaller smile also lags less.",
        "quiet",
    )


def _visits(visits: Sequence[Examination]) -> Iterator[Block]:
    scored = [
        [words.day(visit.when), words.rater(rating.rater), words.scores(rating)]
        for visit in visits
        for rating in visit.all_ratings
        if rating.entries.scored
    ]
    table = Table(["Date", "Rater", "Scores"], scored, [1.2, 2, 4.6], centred=False)
    yield from section("The clinicians' scores", table)
    measured = [visit for visit in visits if visit.asked]
    assessed = list(map(assessment, measured))
    changes = [None, *(compare(*pair).verdict for pair in pairwise(measured))]
    rows: list[list[Cell]] = [
        [words.day(each.taken_at), *estimate_cells(each), verdict_cell(change)]
        for each, change in zip(assessed, changes, strict=False)
    ]
    yield from section("Our estimates", Table(["Date", *ESTIMATE_HEADS, "Since the last"], rows))
    for each in assessed:
        said = filter(None, (*each.advice, each.reason, *each.notes))
        yield from notes(f"{words.day(each.taken_at)}: {note}" for note in said)
