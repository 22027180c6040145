"""How our estimates agree with a clinic's raters, and the raters with each other. The result holds
only totals: no code, date or name."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, permutations
from math import floor, nan
from statistics import fmean, median
from typing import NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import replace

from hemiface.clinic.logic.entries import SCALES, Entries, Scale
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.study import statistics
from hemiface.clinic.study.statistics import BlandAltman, Estimate, Pairs
from hemiface.clinic.study.visit import Blinding, StudyVisit, rater_key

VERSION = 1
# With fewer, a total could identify single visits, and its interval would mean little.
LEAST_PATIENTS = 5
MOST_LISTED_RATERS = 8  # the busiest are also compared one by one
BIN = 10  # points of a scale to 100, in the plots


class Agreement(Struct, frozen=True, kw_only=True):
    """Each visit counts once, however many raters it had. The first five are of grades alone."""

    visits: int
    patients: int
    exact: Estimate | None = None
    within_one: Estimate | None = None
    kappa_linear: Estimate | None = None
    kappa_quadratic: Estimate | None = None
    icc: Estimate
    icc_form: str
    differences: BlandAltman
    counts: list[tuple[float, float, int]]  # pairs of scores, by their mean and their difference


class RaterPair(Struct, frozen=True):
    first: int  # a rater's number, or 0 for our estimate
    second: int
    agreement: Agreement


class Section(Struct, frozen=True, kw_only=True):
    """One scale's scores under one blinding. A figure that rests on too few patients is None."""

    scale: Scale
    blinding: Blinding
    visits: int
    patients: int
    raters: int
    withheld: dict[str, int] = {}  # visits with pictures and no estimate, by reason
    ours: Agreement | None = None  # against the raters
    among_raters: Agreement | None = None
    # The same two, on only those visits that have both an estimate and several raters.
    ours_shared: Agreement | None = None
    among_raters_shared: Agreement | None = None
    pairs: list[RaterPair] = []
    # Of grades: a visit with no estimate counts as wrong, and is the table's last column.
    exact_of_all: Estimate | None = None
    within_one_of_all: Estimate | None = None
    confusion: list[list[int]] = []  # scores, by the rater's grade and then by ours
    # Of Sunnybrook, where our estimate is a range.
    in_range: Estimate | None = None
    range_width: float = nan


class Validation(Struct, frozen=True, kw_only=True):
    version: int = VERSION
    visits: int
    patients: int
    unscored: int
    no_pictures: int  # scored visits that serve only to compare the raters
    manual: int  # scored visits in which points were moved by hand
    left_out: int  # files and rows that could not be used
    models: dict[str, int]  # scored visits, by the model and the version that measured them
    caveats: list[str]
    sections: list[Section]


class _Case(NamedTuple):
    patient: str
    scores: dict[str, float]  # by rater
    low: float  # our estimate
    high: float
    withheld: str

    @property
    def ours(self) -> float:
        return (self.low + self.high) / 2


def raters_of(visits: Sequence[StudyVisit]) -> list[str]:
    """In the order of their numbers, from 1: the busiest first."""
    names = {score.who: score.rater for visit in visits for score in visit.scores}
    counts = Counter(score.who for visit in visits for score in visit.scores)
    return [names[rater] for rater in sorted(counts, key=lambda rater: (-counts[rater], rater))]


def validate(visits: Sequence[StudyVisit], left_out: int = 0) -> Validation:
    scored = [visit for visit in visits if visit.scores]
    raters = [rater_key(name) for name in raters_of(scored)]
    cases: dict[tuple[Blinding, Scale], list[_Case]] = defaultdict(list)
    for visit in scored:
        own: dict[tuple[Blinding, Scale], dict[str, float]] = defaultdict(dict)
        for score in visit.scores:
            own[score.blinding, score.scale][score.who] = score.value
        for key, scores in own.items():
            cases[key].append(_Case(visit.patient.code, scores, *_estimate(visit, key[1])))
    measured = [visit for visit in scored if visit.examination.model]
    return Validation(
        visits=len(visits),
        patients=len({visit.patient.code for visit in visits}),
        unscored=len(visits) - len(scored),
        no_pictures=sum(not visit.has_pictures for visit in scored),
        manual=sum(bool(visit.examination.manual) for visit in scored),
        left_out=left_out,
        models=dict(Counter(map(_model, measured))),
        caveats=sorted({visit.examination.caveat for visit in measured} - {""}),
        sections=[
            _section(scale, blinding, cases[blinding, scale], raters[:MOST_LISTED_RATERS])
            for blinding in get_args(Blinding)
            for scale in SCALES
            if (blinding, scale) in cases
        ],
    )


def _model(visit: StudyVisit) -> str:
    name = visit.examination.model
    return " ".join(filter(None, (name, visit.models.get(name), f"in Hemiface {visit.version}")))


def _estimate(visit: StudyVisit, scale: Scale) -> tuple[float, float, str]:
    """Its two ends, or the reason why there is none."""
    if scale == "eface" or not visit.has_pictures:  # we estimate no eFACE total
        return nan, nan, "not_applicable"
    if scale == "house_brackmann":
        grade = visit.examination.grade.house_brackmann or nan
        return grade, grade, visit.no_grade
    # Elsewhere a rater's entries complete our Sunnybrook. Here that would compare the rater with
    # themselves.
    ours = assessment(replace(visit.examination, entries=Entries(), ratings=())).sunnybrook
    if ours and all(score.value is not None for score in ours.voluntary.values()):
        return ours.composite.low, ours.composite.high, ""
    return nan, nan, visit.no_grade or "too_little_seen"


def _section(scale: Scale, blinding: Blinding, cases: list[_Case], raters: list[str]) -> Section:
    graded = scale == "house_brackmann"
    asked = [case for case in cases if case.withheld != "not_applicable"]
    estimated = [case for case in asked if not case.withheld]
    several = [case for case in cases if len(case.scores) > 1]
    shared = [case for case in several if not case.withheld]
    section = Section(
        scale=scale,
        blinding=blinding,
        visits=len(cases),
        patients=len({case.patient for case in cases}),
        raters=len({rater for case in cases for rater in case.scores}),
        ours=(ours := _ours(estimated, graded)),
        among_raters=(among := _among_raters(several, graded)),
        ours_shared=ours if len(shared) == len(estimated) else _ours(shared, graded),
        among_raters_shared=among if len(shared) == len(several) else _among_raters(shared, graded),
        pairs=_one_by_one(cases, raters, graded) if several or len(raters) > 1 else [],
    )
    if not _enough(asked):
        return section
    withheld = Counter(case.withheld for case in asked if case.withheld)
    section = replace(section, withheld=dict(withheld.most_common()))
    if graded and ours:
        confusion = [[0] * 7 for _ in range(6)]
        for case in asked:
            for score in case.scores.values():
                confusion[int(score) - 1][6 if case.withheld else int(case.ours) - 1] += 1
        exact, near = (_within(asked, _with_ours(asked), grades) for grades in (0, 1))
        return replace(section, confusion=confusion, exact_of_all=exact, within_one_of_all=near)
    if ours:
        hits = [fmean(c.low <= score <= c.high for score in c.scores.values()) for c in estimated]
        in_range = statistics.share([case.patient for case in estimated], hits)
        width = median(case.high - case.low for case in estimated)
        return replace(section, in_range=in_range, range_width=width)
    return section


def _enough(cases: Sequence[_Case]) -> bool:
    return len({case.patient for case in cases}) >= LEAST_PATIENTS


def _with_ours(cases: Sequence[_Case]) -> list[Pairs]:
    return [[(case.ours, score) for score in case.scores.values()] for case in cases]


def _within(cases: Sequence[_Case], visits: Sequence[Pairs], grades: int) -> Estimate:
    hits = [fmean(abs(first - second) <= grades for first, second in pairs) for pairs in visits]
    return statistics.share([case.patient for case in cases], hits)


def _ours(cases: Sequence[_Case], graded: bool) -> Agreement | None:
    return _agreement(cases, _with_ours(cases), graded) if _enough(cases) else None


def _among_raters(cases: Sequence[_Case], graded: bool) -> Agreement | None:
    """Each pair is taken both ways round, since no rater comes first."""
    if not _enough(cases):
        return None
    icc = statistics.raters_icc([case.patient for case in cases], [case.scores for case in cases])
    both_ways = [list(permutations(case.scores.values(), 2)) for case in cases]
    return _agreement(cases, both_ways, graded, icc)


def _one_by_one(cases: Sequence[_Case], raters: Sequence[str], graded: bool) -> list[RaterPair]:
    found = []
    for number, rater in enumerate(raters, 1):
        theirs = [case for case in cases if rater in case.scores and not case.withheld]
        if _enough(theirs):
            pairs = [[(case.ours, case.scores[rater])] for case in theirs]
            found.append(RaterPair(0, number, _agreement(theirs, pairs, graded)))
    for (first, one), (second, other) in combinations(enumerate(raters, 1), 2):
        theirs = [case for case in cases if one in case.scores and other in case.scores]
        if _enough(theirs):
            pairs = [[(case.scores[one], case.scores[other])] for case in theirs]
            found.append(RaterPair(first, second, _agreement(theirs, pairs, graded)))
    return found


def _agreement(
    cases: Sequence[_Case],
    visits: Sequence[Pairs],
    graded: bool,
    icc: tuple[Estimate, str] | None = None,
) -> Agreement:
    patients = [case.patient for case in cases]
    icc = icc or (statistics.two_way_icc(patients, visits), "2,1")
    counts = Counter(_plotted(*pair, graded) for pairs in visits for pair in pairs)
    found = Agreement(
        visits=len(cases),
        patients=len(set(patients)),
        icc=icc[0],
        icc_form=icc[1],
        differences=statistics.bland_altman(patients, visits),
        counts=[(*place, count) for place, count in sorted(counts.items())],
    )
    if not graded:
        return found
    linear, quadratic = statistics.kappas(patients, visits)
    exact, near = (_within(cases, visits, grades) for grades in (0, 1))
    return replace(
        found, exact=exact, within_one=near, kappa_linear=linear, kappa_quadratic=quadratic
    )


def _plotted(first: float, second: float, graded: bool) -> tuple[float, float]:
    """Scores out of 100 are binned, so that no mark reveals one visit's score."""
    mean, difference = (first + second) / 2, first - second
    if graded:
        return mean, difference
    return BIN * (floor(min(mean, 99) / BIN) + 0.5), BIN * round(difference / BIN)
