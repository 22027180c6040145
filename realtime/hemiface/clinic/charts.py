"""What the charts of a course show, for the patient's page and the report alike."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from math import isnan
from typing import Literal, NamedTuple

from hemiface.clinic import words
from hemiface.clinic.logic.course import QUESTIONNAIRES, Answers
from hemiface.clinic.logic.entries import SCALES, Scale
from hemiface.clinic.logic.weekly import SmileTrend
from hemiface.clinic.results.assessment import Assessment
from hemiface.vocabulary import ROMAN, SIDES, Movement

# Which colour and mark a line takes. The clinicians' own are the strong ones.
LineStyle = Literal["own", "second", "third", "fourth", "estimate", "left", "right", "photo"]
_RATER_STYLES: tuple[LineStyle, ...] = ("own", "second", "third", "fourth")
_MOVEMENTS: tuple[Movement, ...] = ("brow_raise", "eyes_gentle", "smile_open")


class ChartLine(NamedTuple):
    name: str
    style: LineStyle
    points: list[tuple[date, float, float]]  # each with its lowest and highest value


class CourseChart(NamedTuple):
    title: str
    lines: list[ChartLine]
    span: tuple[float, float]  # the least that is shown, from the bottom to the top
    ticks: tuple[str, ...] = ()  # of the whole numbers from 1, in place of figures


def score_charts(visits: Sequence[Assessment], hidden: Iterable[str] = ()) -> list[CourseChart]:
    """A line for each rater, and then ours. `hidden` are the keys of visits that show none."""
    hidden = set(hidden)
    shown = [visit for visit in visits if visit.key not in hidden]
    estimates: dict[Scale, Callable[[Assessment], tuple[float, float] | None]] = {
        "house_brackmann": lambda v: _one(v.house_brackmann),
        "sunnybrook": lambda v: (
            (v.sunnybrook.composite.low, v.sunnybrook.composite.high) if v.sunnybrook else None
        ),
        "eface": lambda _: None,
    }
    raters = {r.rater.casefold(): r.rater for v in visits for r in v.ratings if r.entries.scored}
    charts = []
    for scale in SCALES:
        lines = [
            _line(
                words.rater(name),
                _RATER_STYLES[n % len(_RATER_STYLES)],
                visits,
                _score_by(folded, scale),
            )
            for n, (folded, name) in enumerate(raters.items())
        ]
        lines.append(_line("Our estimate", "estimate", shown, estimates[scale]))
        span, ticks = ((6, 1), ROMAN) if scale == "house_brackmann" else ((0, 100), ())
        charts.append(CourseChart(words.SCALE_NAMES[scale], lines, span, ticks))
    return _filled(charts)


def answer_charts(answers: Sequence[Answers]) -> list[CourseChart]:
    lines = [
        ChartLine(
            words.QUESTIONNAIRES[name] + " (lower is better)" * (name == "saq"),
            style,
            [
                (each.day, total, total)
                for each in answers
                if (total := each.totals.get(name)) is not None
            ],
        )
        for name, style in zip(QUESTIONNAIRES, _RATER_STYLES, strict=True)
    ]
    return _filled([CourseChart("Questionnaires", lines, (0, 100))])


def smile_chart(trend: SmileTrend) -> CourseChart:
    days = ChartLine("Each day", "photo", [(day, mm, mm) for day, mm in trend.days])
    weeks = []
    for week in trend.weeks:
        own = [day.toordinal() for day, _ in trend.days if 0 <= (day - week.monday).days < 7]
        middle = date.fromordinal(round(sum(own) / len(own)))
        weeks.append((middle, week.mean_mm - week.noise_mm, week.mean_mm + week.noise_mm))
    lines = [ChartLine("Each week, with its noise", "estimate", weeks), days]
    return CourseChart(f"{trend.side.capitalize()} smile's lag, mm", lines, (0, 2))


def movement_charts(visits: Sequence[Assessment]) -> list[CourseChart]:
    weak = {visit.affected for visit in visits} - {None}

    def own_mm(movement: Movement, side: str) -> Callable[[Assessment], tuple[float, float] | None]:
        return lambda visit: _one(getattr(visit.poses.get(movement), f"{side}_mm", None))

    def involuntary_mm(visit: Assessment) -> tuple[float, float] | None:
        largest_mm = max((each.size_mm for each in visit.involuntary), default=0.0)
        return _one(largest_mm) if visit.scored_side else None

    charts = [
        CourseChart(
            f"{words.pose(movement)}, mm",
            [
                _line(s.capitalize() + " (weak)" * (weak == {s}), s, visits, own_mm(movement, s))
                for s in reversed(SIDES)
            ],
            (0, 8),
        )
        for movement in _MOVEMENTS
    ]
    largest = _line("The largest", "estimate", visits, involuntary_mm)
    return _filled([*charts, CourseChart("Involuntary movement, mm", [largest], (0, 4))])


def _score_by(rater: str, scale: Scale) -> Callable[[Assessment], tuple[float, float] | None]:
    def read(visit: Assessment) -> tuple[float, float] | None:
        own = (
            each.entries.score(scale) for each in visit.ratings if each.rater.casefold() == rater
        )
        return _one(next(own, None))

    return read


def _one(value: float | None) -> tuple[float, float] | None:
    return None if value is None or isnan(value) else (value, value)


def _line(
    name: str,
    style: LineStyle,
    visits: Sequence[Assessment],
    read: Callable[[Assessment], tuple[float, float] | None],
) -> ChartLine:
    points = [
        (date(when.year, when.month, when.day), *ends)
        for visit in visits
        if (when := visit.taken_at) and (ends := read(visit))
    ]
    return ChartLine(name, style, points)


def _filled(charts: list[CourseChart]) -> list[CourseChart]:
    kept = (chart._replace(lines=[each for each in chart.lines if each.points]) for chart in charts)
    return [chart for chart in kept if chart.lines]
