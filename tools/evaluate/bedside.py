"""Bedside advisories on simulated nights, through the real tracker."""

from collections.abc import Iterable, Iterator
from functools import partial
from math import inf
from statistics import median

import numpy as np

from hemiface.analysis.analyzer import Analyzer
from hemiface.analysis.result import Result
from hemiface.bedside.advisory import Advisory, Entry
from hemiface.bedside.bed import Bed
from hemiface.bedside.equipment import Look
from hemiface.bedside.orders import Acknowledge
from hemiface.vocabulary import SIDES
from tools.bench.table import Row
from tools.evaluate import filmed, nights
from tools.evaluate.nights import Night
from tools.simulate.families import Split

AWAKE, ASLEEP, QUIET = 24, 30, 12
NIGHT_S = 12 * 3600.0
TARGET = 0.95
_PIECE_S = (10.0, 90.0)


def analysed(night: Night) -> list[Result]:
    analyzer = Analyzer()
    trace = filmed.video(night.patient, night.script, night.scene, night.fps)
    return [analyzer.step(face, t_s) for t_s, face in trace]


def advisories(results: Iterable[tuple[float, Result]]) -> list[Advisory]:
    """Those about the patient. Each is acknowledged at once, so that it can be raised again."""
    bed, raised = Bed(), []
    for t_s, result in results:
        for news in bed.step(result, Look(), t_s):
            if isinstance(news, Entry) and news.action == "raised" and news.advisory:
                raised.append(news.advisory)
                bed.obey(Acknowledge(news.advisory.id), t_s)
    return [each for each in raised if each.about_patient]


def watched(night: Night) -> list[Advisory]:
    return advisories((result.t_s, result) for result in analysed(night))


def spliced(results: list[Result], seed: int, length_s: float) -> Iterator[tuple[float, Result]]:
    """One patient's trace from its start, and then pieces of it in a random order."""
    rng, period_s = np.random.default_rng([seed, 83]), results[1].t_s - results[0].t_s
    piece, t_s = results, 0.0
    while t_s < length_s:
        for result in piece:
            yield t_s, result
            t_s += period_s
        count = int(rng.uniform(*_PIECE_S) / period_s)
        start = rng.integers(len(results) - count)
        piece = results[start : start + count]


def _false_in_a_night(split: Split, seed: int) -> int:
    night = nights.quiet(seed, split)
    raised = advisories(spliced(analysed(night), seed, NIGHT_S))
    return sum(not _true(each, night) for each in raised)


def _true(advisory: Advisory, night: Night) -> bool:
    found, patient = advisory.finding, night.patient
    if found.label == "new_droop":
        return found.side == night.droop and advisory.raised_s > nights.BASELINE_S
    if found.label == "not_blinking":  # a palsied lid that moves less than half its way
        return found.side == patient.side and patient.function.eye < 0.3
    return found.side in night.open_eyes


def _delay_s(raised: list[Advisory], label: str, side: str | None, since_s: float) -> float:
    matching = (a for a in raised if (a.finding.label, a.finding.side) == (label, side))
    return min((a.raised_s - since_s for a in matching if a.raised_s > since_s), default=inf)


def _share_row(name: str, delays_s: list[float], within_s: float, targeted: bool = True) -> Row:
    caught = [delay_s for delay_s in delays_s if delay_s <= within_s]
    share = len(caught) / len(delays_s)
    measured = f"{share:.0%} ({len(caught)} of {len(delays_s)}; median {median(delays_s):.0f} s)"
    return (
        Row(name, measured, f"{TARGET:.0%}", met=share >= TARGET)
        if targeted
        else Row(name, measured)
    )


def run(split: Split = "test") -> list[Row]:
    ill = [nights.awake_droop(seed, split) for seed in range(AWAKE)]
    ill += [nights.asleep(seed, split) for seed in range(AWAKE, AWAKE + ASLEEP)]
    quiet_seeds = range(100, 100 + QUIET)
    quiet = [nights.quiet(seed, split) for seed in quiet_seeds]
    outcomes = list(zip(ill + quiet, filmed.on_every_core(watched, ill + quiet), strict=True))
    droops = [
        (night, _delay_s(raised, "new_droop", night.droop, nights.BASELINE_S))
        for night, raised in outcomes
        if night.droop
    ]
    eyes_s = [
        _delay_s(raised, "eye_exposure", side, 0.0)
        for night, raised in outcomes
        for side in SIDES
        if side in night.open_eyes
    ]
    false = [sum(not _true(each, night) for each in raised) for night, raised in outcomes]
    in_ill, in_quiet = sum(false[: len(ill)]), sum(false[len(ill) :])
    by_night = filmed.on_every_core(partial(_false_in_a_night, split), quiet_seeds)
    within_s = nights.DROOP_WITHIN_S
    return [
        _share_row("New droops of 3 mm, within 30 s, right side", [s for _, s in droops], within_s),
        _share_row("… lying", [s for night, s in droops if night.lying], within_s, False),
        _share_row("… sitting", [s for night, s in droops if not night.lying], within_s, False),
        _share_row("Eyes open 2 mm in sleep, within 2 minutes", eyes_s, nights.EYE_WITHIN_S),
        Row("Advisories on the wrong side or part in those nights", str(in_ill)),
        Row(
            "False advisories about the patient",
            f"{in_quiet} in {QUIET * nights.QUIET_S / 60:.0f} distinct minutes",
            "0 in 30",
            met=in_quiet == 0,
        ),
        Row(
            f"The same, in the worst of {QUIET} spliced 12-hour nights",
            f"{max(by_night)} ({sum(by_night)} in all)",
            "at most 1",
            met=max(by_night) <= 1,
        ),
    ]
