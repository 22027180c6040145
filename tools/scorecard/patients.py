"""Patients made from real footage, whose palsy is known exactly: see `tools.patients`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from hemiface.vocabulary import SIDES, Side
from tools.patients import nights, sittings
from tools.patients.film import Film
from tools.scorecard import data
from tools.scorecard.program import Analysis, Run
from tools.scorecard.rows import Case, Row, outcome_of, share

_FLAG_WITHIN_S = 0.5
_QUICK_PEOPLE = ("p18", "p19", "p20", "p23")
_QUICK_PHOTOS = 4


def _chosen(run: Run, films: Iterable[Film]) -> list[Film]:
    wanted = [film for film in films if run.wants(film.truth.person)]
    return [film for film in wanted if not run.quick or film.truth.person in _QUICK_PEOPLE]


def _side_case(run: Run, name: str, person: str, source: Path, side: Side | None) -> Case:
    grade = run.hemiface("grade", source, "--json").json()
    said = grade.get("affected")
    outcome = outcome_of(answered=bool(said), right=said == side)
    shown = source / "smile_open.jpg" if source.is_dir() else source
    central = float("central" in grade.get("warnings", ()))
    note = said or grade.get("reason", "")
    return Case(name, person, outcome, note, [shown], 4, {"central": central})


def _filmed_cases(run: Run, films: Iterable[Film]) -> list[Case]:
    filmed = [(film.name, film.truth.person, film.video(), film.truth.side) for film in films]
    return run.each(lambda each: _side_case(run, *each), filmed)


def _pattern_case(film: Film, case: Case) -> Case:
    """Only a mouth that is weak by itself is a stroke's pattern."""
    warned, central = bool(case.values["central"]), film.name.endswith("central")
    return replace(
        case, outcome=outcome_of(answered=warned or not central, right=warned == central)
    )


def _sides(run: Run) -> Iterator[Row]:
    figures = [share("right", least=0.95), share("wrong", most=0)]
    films = [film for film in _chosen(run, sittings.examinations()) if film.truth.side]
    cases = _filmed_cases(run, films)
    yield Row("Made patients, one side at 40%: the side, from video", cases, figures)
    patterns = [
        _pattern_case(film, case)
        for film, case in zip(films, cases, strict=True)
        if {"brow_raise"} < {each.what for each in film.truth.happenings}
    ]
    yield Row("Made patients: a stroke is warned of only if the brow is spared", patterns, figures)
    cases = _filmed_cases(run, _chosen(run, nights.talkers()))
    yield Row("Made patients, half the mouth still: the side, from 25 s of speech", cases, figures)
    people = [person for person in sittings.photographed() if run.wants(person)]
    taken = [
        (person, person, sittings.photos(person), sittings.some_side(person))
        for person in people[: _QUICK_PHOTOS if run.quick else None]
    ]
    cases = run.each(lambda each: _side_case(run, *each), taken)
    yield Row("Made patients, one side at 40%: the side, from a rest and a smile", cases, figures)


def _flag_case(film: Film, analysis: Analysis) -> Case:
    first = film.truth.happenings[0]
    truth = film.truth.side, "mouth" if first.what in sittings.UPPER_FACE else "eye"
    flags = [(e["side"], e["region"]) for e in analysis.events if e["kind"] == "involuntary"]
    outcome = outcome_of(answered=bool(flags), right=truth in flags)
    note = ", ".join(map(" ".join, flags))
    return Case(film.name, film.truth.person, outcome, note, [film.video()], first.onset_s + 0.4)


def _synkinesis(run: Run) -> Row:
    """Each video ends half a second after its synkinesis is half made."""
    cases: list[Case] = []
    for side in SIDES:
        films = [
            film.until(film.truth.happenings[0].onset_s + _FLAG_WITHIN_S)
            for film in _chosen(run, sittings.synkineses())
            if film.truth.side == side
        ]
        analyses = run.analyze([film.video() for film in films], "--affected", side)
        cases += map(_flag_case, films, analyses)
    title = "Made patients: synkinesis of 2 mm flagged within 0.5 s"
    return Row(title, cases, [share("right", least=0.9)])


def _repetitions(run: Run, film: Film) -> list[Case]:
    truth = film.truth
    options = ["--affected", str(truth.side), "--movement", truth.happenings[0].what]
    options += "--repetitions", "9", "--hold", f"{sittings.HOLD_S:g}", "--headless", "--json"
    done = run.hemiface("exercise", film.video(), *options).json().get("repetitions", [])
    cases = []
    for number, true in enumerate(truth.happenings, 1):
        verdicts = [
            each["verdict"]
            for each in done
            if each["onset_s"] < true.end_s and each["onset_s"] + each["duration_s"] > true.onset_s
        ]
        outcome = outcome_of(answered=bool(verdicts), right=verdicts == [true.verdict])
        note = f"{true.verdict}, judged {', '.join(verdicts) or 'not at all'}"
        name = f"{film.name}-{number}"
        cases.append(Case(name, truth.person, outcome, note, [film.video()], true.onset_s + 1))
    return cases


def _practice(run: Run) -> Row:
    films = _chosen(run, sittings.practices())
    for film in films:
        film.video()  # on one thread
    cases = [case for each in run.each(lambda f: _repetitions(run, f), films) for case in each]
    figures = [share("unanswered", most=0.01), share("right", least=0.95)]
    return Row("Made patients: repetitions counted and judged", cases, figures)


def rows(run: Run) -> Iterator[Row]:
    data.folder("footage")
    yield from _sides(run)
    yield _synkinesis(run)
    yield _practice(run)
