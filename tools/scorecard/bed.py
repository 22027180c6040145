"""Nights made from real footage, through `analyze --bedside`: see `tools.patients.nights`.

`live_bed` plays the same nights to `bedside`, at their own pace.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from tools.patients import nights
from tools.patients.film import Film
from tools.scorecard import data
from tools.scorecard.program import Run, number
from tools.scorecard.rows import Case, Figure, Outcome, Row, outcome_of, share

_STROKE = ("new_droop", "new_weakness")
_PASSED_S = 5.0


@dataclass(frozen=True)
class Watched:
    """A film, and what the bed made of it."""

    film: Film
    review: dict[str, Any]
    advisories: list[tuple[str, str, float]]  # each one's label, side and time
    measured: bool

    def onset_s(self, what: str) -> float:
        return next(each.onset_s for each in self.film.truth.happenings if each.what == what)

    def raised(self, *labels: str, from_s: float = 0, to_s: float = inf) -> list[tuple[float, str]]:
        """When, and on which side. With no labels, of any."""
        return [
            (t_s, side)
            for label, side, t_s in self.advisories
            if label in (labels or [label]) and from_s <= t_s < to_s
        ]

    def case(self, outcome: Outcome, at_s: float = 0, **values: float) -> Case:
        said = [f"{label} {side} {t_s:.0f}" for label, side, t_s in self.advisories]
        said += (f"{question} {t_s:.0f}" for t_s, question in self.review.get("questions", ()))
        film = self.film
        note = ", ".join(said)
        return Case(film.name, film.truth.person, outcome, note, [film.video()], at_s, values)

    def found(self, what: str, labels: Sequence[str], within_s: float) -> Case:
        """Right if it was raised once, in time, on its side."""
        onset_s = self.onset_s(what)
        raised = self.raised(*labels, from_s=onset_s, to_s=onset_s + within_s)
        right = [side for _, side in raised] == [self.film.truth.side]
        return self.case(outcome_of(answered=bool(raised), right=right), onset_s + 5)

    def dated(self, what: str) -> Case:
        """By the time that its advisory gives, or else by the time on the screen."""
        onset_s = self.onset_s(what)
        findings = (each["finding"] for each in self.review.get("advisories", ()))
        times_s = [each["since_s"] for each in findings if each["label"] in _STROKE]
        since_s = times_s[-1] if times_s else self.review.get("unchanged_s")
        right = since_s is not None and since_s <= onset_s + _PASSED_S
        return self.case(outcome_of(answered=since_s is not None, right=right), onset_s + 5)


def _analysed(run: Run, films: list[Film]) -> Iterator[Watched]:
    for film, made in zip(films, run.analyze([f.video() for f in films], "--bedside"), strict=True):
        rows = (each for each in made.events if each["kind"] == "advisory")
        advisories = [(each["label"], each["side"], number(each, "onset_s")) for each in rows]
        yield Watched(film, made.result.get("bedside") or {}, advisories, bool(made.frames))


def _ratio(top: str, bottom: str, scale: float = 1) -> Callable[[Sequence[Case]], float]:
    def of(cases: Sequence[Case]) -> float:
        above, below = (sum(case.values[name] for case in cases) for name in (top, bottom))
        return scale * above / below if below else 0.0

    return of


def _recovery_case(night: Watched) -> Case:
    if night.raised(*_STROKE, to_s=night.onset_s("droop")):
        return night.case("wrong")
    return night.found("recovery", ["improved"], nights.RECOVERY_WITHIN_S)


def _restless_case(night: Watched) -> Case:
    """A visitor should be asked about. Any other question is needless, and so is any advisory
    but for the eyes in a stare."""
    happened = {each.what for each in night.film.truth.happenings}
    visits, stares = "visit" in happened, "stare" in happened
    questions = [question for _, question in night.review.get("questions", ())]
    needless = [q for q in questions if q != "uneven" and not (visits and q == "same_patient")]
    exposed = night.raised("eye_exposure") if stares else []
    calls = len(night.raised()) - len(exposed) + len(needless)
    return night.case(
        outcome_of(answered=night.measured, right=not calls),
        calls=calls,
        seconds=len(night.film.shots) / night.film.fps,
        seen_s=night.review.get("seen_s", 0),
        watching_s=night.review.get("watching_s", 0),
    )


def rows(
    run: Run, watch: Callable[[Run, list[Film]], Iterable[Watched]] = _analysed, bed: str = "Bed"
) -> Iterator[Row]:
    def played(films: Iterable[Film]) -> list[Watched]:
        chosen = [film for film in films if run.wants(film.truth.person)]
        return list(watch(run, chosen[: 1 if run.quick else None]))

    data.folder("footage")
    dated: list[Case] = []
    for title, films, what, within_s, least in (
        ("3 mm droops", nights.droops, "droop", nights.DROOP_WITHIN_S, 0.98),
        ("4 mm droops in a turn", nights.turned_droops, "droop", nights.TURNED_WITHIN_S, 0.95),
        ("a corner still in speech", nights.still_corners, "weakness", nights.SPEECH_WITHIN_S, 0.9),
    ):
        watched = played(films())
        cases = [night.found(what, _STROKE, within_s) for night in watched]
        dated += (night.dated(what) for night in watched)
        yield Row(f"{bed}: {title}, raised within {within_s:.0f} s", cases, [share("right", least)])
    yield Row(
        f'{bed}: "last seen unchanged" is not past the onset', dated, [share("wrong", most=0)]
    )
    watched = played(nights.recoveries())
    figures = [share("wrong", most=0), share("right", least=0.9)]
    yield Row(f"{bed}: recoveries shown as improved", list(map(_recovery_case, watched)), figures)
    cases = [night.found("droop", _STROKE, nights.DROOP_WITHIN_S) for night in watched]
    yield Row(f"{bed}: a relapse of 3 mm after that, raised", cases, [share("right", least=0.98)])
    cases = [
        night.case("right" if night.raised("eye_exposure") else "unanswered")
        for night in played(nights.stares())
    ]
    yield Row(f"{bed}: eyes that never blink, raised within 2 minutes", cases, [share("right", 1)])
    figures = [
        Figure("calls an hour", _ratio("calls", "seconds", 3600), "{:.1f}", most=1),
        Figure("watching", _ratio("watching_s", "seen_s"), "{:.0%}", least=0.95),
    ]
    cases = list(map(_restless_case, played(nights.restless())))
    yield Row(f"{bed}: no call in turns, dozing, talk and visits", cases, figures)
