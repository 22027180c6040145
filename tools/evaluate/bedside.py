"""Bedside advisories on simulated nights, through the real tracker."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle
from math import inf
from pathlib import Path
from statistics import median

import numpy as np

from hemiface.bedside.logic import orders
from hemiface.bedside.logic.advisory import Advisory, LogEntry
from hemiface.bedside.logic.bed import Bed
from hemiface.bedside.logic.obeying import obey
from hemiface.bedside.logic.picture import PictureSigns
from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.analysis.result import Result
from hemiface.vocabulary import SIDES
from tools.bench.table import Row
from tools.evaluate import filmed, nights
from tools.evaluate.bed_camera import Seen, seen, seen_in_video
from tools.evaluate.nights import Night
from tools.simulate.families import Split

AWAKE, ASLEEP, TURNING, HIDDEN, WEAKENING, QUIET = 24, 30, 40, 18, 16, 6
NIGHT_S = 12 * 3600.0
TARGET = 0.95
NURSE_S = 10 * 60.0  # someone comes to look when the bed begins to chime
LOOPED_S, LOOPED_FPS = 20 * 60, 10
_PIECE_S = (10.0, 90.0)

Step = tuple[float, Result, PictureSigns]


@dataclass
class Watch:
    """What a bed made of a night."""

    raised: list[Advisory] = field(default_factory=list)  # about the patient
    unchanged_s: float = -inf
    first_s: dict[str, float] = field(default_factory=dict)  # of each fault, after the mishap
    plain: int = 0  # frames with the face in plain view, once the baseline is taken
    watching: int = 0
    looks: int = 0


def analysed(night: Night) -> list[Step]:
    return _analysed(seen(night))


def _analysed(trace: list[Seen]) -> list[Step]:
    analyzer = Analyzer()
    return [(t_s, analyzer.step(face, t_s), signs) for t_s, face, signs in trace]


def watch(
    steps: Iterable[Step], nurse_s: float = inf, hidden: frozenset[float] = frozenset()
) -> Watch:
    """Each advisory is assessed at once, so that it can be raised again. A look is answered
    after `nurse_s` of asking in all. `hidden` are the results' times at which a cover lay there."""
    bed, made = Bed(), Watch()
    asked_s = before_s = 0.0
    for t_s, result, signs in steps:
        for news in bed.step(result, signs, t_s):
            if isinstance(news, LogEntry) and news.action == "raised" and news.advisory:
                made.raised += [news.advisory] * news.advisory.about_patient
                obey(bed, orders.Acknowledge(news.advisory.id, seen="changed"), t_s)
        state = bed.state()
        if state.fault and t_s >= nights.MISHAP_S:
            made.first_s.setdefault(state.fault, t_s - nights.MISHAP_S)
        tracked = all(side[1:] == ("ok", "ok") for side in result.measures.sight)
        if state.learnt == 1 and tracked and result.t_s not in hidden:
            made.plain += 1
            doubted = state.blind or state.unseen or state.doubtful
            made.watching += not (doubted or any(a.stroke_sign for a in state.advisories))
        asked_s, before_s = asked_s + (t_s - before_s) * (state.question == "look"), t_s
        if asked_s > nurse_s and state.question == "look" and not bed.hidden and not state.blind:
            obey(bed, orders.Confirm("look"), t_s)
            made.looks, asked_s = made.looks + 1, 0.0
    made.unchanged_s = bed.droop.unchanged_s
    return made


def watched(night: Night) -> Watch:
    return watch(analysed(night))


def spliced(steps: list[Step], seed: int, length_s: float) -> Iterator[Step]:
    """One patient's trace from its start, and then pieces of it in a random order."""
    rng, period_s = np.random.default_rng([seed, 83]), steps[1][0] - steps[0][0]
    piece, t_s = steps, 0.0
    while t_s < length_s:
        for _, result, signs in piece:
            yield t_s, result, signs
            t_s += period_s
        count = int(rng.uniform(*_PIECE_S) / period_s)
        start = rng.integers(len(steps) - count)
        piece = steps[start : start + count]


def _whole_night(split: Split, seed: int) -> tuple[int, Watch]:
    night = nights.quiet(seed, split)
    steps = analysed(night)
    covered = (t_s for t_s, _, _ in steps for c in night.covers if c.start_s <= t_s < c.end_s)
    made = watch(spliced(steps, seed, NIGHT_S), NURSE_S, frozenset(covered))
    return sum(not _true(each, night) for each in made.raised), made


def _true(advisory: Advisory, night: Night) -> bool:
    found, patient = advisory.finding, night.patient
    if found.label == "new_droop":
        return found.side == night.droop and advisory.raised_s > night.droop_s
    if found.label == "new_weakness":
        weak = night.weakened.side if night.weakened else None
        return found.side == weak and advisory.raised_s > night.weakened_s
    if found.label == "improved":
        return False
    if found.label == "not_blinking":  # a palsied lid that moves less than half its way
        return found.side == patient.side and patient.function.eye < 0.3
    return found.side in night.open_eyes


def _delay_s(made: Watch, label: str, side: str | None, since_s: float) -> float:
    matching = (a for a in made.raised if (a.finding.label, a.finding.side) == (label, side))
    return min((a.raised_s - since_s for a in matching if a.raised_s > since_s), default=inf)


def _share_row(name: str, delays_s: list[float], within_s: float, target: float = 0.0) -> Row:
    caught = [delay_s for delay_s in delays_s if delay_s <= within_s]
    share = len(caught) / len(delays_s)
    measured = f"{share:.0%} ({len(caught)} of {len(delays_s)}; median {median(delays_s):.0f} s)"
    return (
        Row(name, measured, f"{target:.0%}", met=share >= target) if target else Row(name, measured)
    )


def _played(made: list[Night]) -> list[tuple[Night, Watch]]:
    return list(zip(made, filmed.on_every_core(watched, made), strict=True))


def _wrong(outcomes: list[tuple[Night, Watch]]) -> int:
    return sum(not _true(each, night) for night, made in outcomes for each in made.raised)


def still(split: Split, awake: int = AWAKE, asleep: int = ASLEEP) -> list[Row]:
    ill = [nights.awake_droop(seed, split) for seed in range(awake)]
    outcomes = _played(ill + [nights.asleep(AWAKE + n, split) for n in range(asleep)])
    droops_s = [_delay_s(made, "new_droop", n.droop, n.droop_s) for n, made in outcomes]
    eyes_s = [
        _delay_s(made, "eye_exposure", side, 0.0)
        for night, made in outcomes
        for side in SIDES
        if side in night.open_eyes
    ]
    return [
        _share_row(
            "Droops of 3 mm, within 30 s, right side", droops_s, nights.DROOP_WITHIN_S, TARGET
        ),
        _share_row(
            "Eyes open 2 mm in sleep, within 2 minutes", eyes_s, nights.EYE_WITHIN_S, TARGET
        ),
        Row("Advisories on the wrong side or part in those nights", str(_wrong(outcomes))),
    ]


def unseen(split: Split, turning: int = TURNING, hidden: int = HIDDEN) -> list[Row]:
    turns = _played([nights.turning(200 + n, split) for n in range(turning)])
    mishaps = _played([nights.hidden_droop(300 + n, split) for n in range(hidden)])
    delays_s = [(n, _delay_s(made, "new_droop", n.droop, n.droop_s)) for n, made in turns]
    passed = sum(made.unchanged_s > night.droop_s + 5 for night, made in turns + mishaps)
    covers_s = [made.first_s.get("covered", inf) for night, made in mishaps if night.covers]
    frozen_s = [made.first_s.get("frozen_picture", inf) for n, made in mishaps if not n.covers]
    name = "Droops of 4-7 mm in a turn or out of sight, within 60 s, right side"
    return [
        _share_row(name, [delay_s for _, delay_s in delays_s], 60, TARGET),
        _share_row("… of just 4 mm", [s for night, s in delays_s if night.droop_mm == 4], 60),
        Row("False advisories in those nights", f"{_wrong(turns)} in {2 * turning} new postures"),
        Row(
            '"Last seen unchanged" over 5 s past the onset',
            f"{passed} of {len(turns + mishaps)}",
            "none",
            met=not passed,
        ),
        _share_row("A hidden corner on screen within 5 s", covers_s, 5, 1.0),
        _share_row("A frozen feed on screen within 20 s", frozen_s, 20, 1.0),
    ]


def weakness(split: Split, count: int = WEAKENING) -> list[Row]:
    outcomes = _played([nights.weakening(400 + n, split) for n in range(count)])
    delays_s = [
        _delay_s(made, "new_weakness", night.weakened.side, night.weakened_s)
        for night, made in outcomes
        if night.weakened
    ]
    smiles_s = [delay_s for n, delay_s in enumerate(delays_s) if n % 4 < 2]
    return [
        _share_row("Movement halved, within five smiles or a minute of speech", delays_s, 60, 0.9),
        _share_row("… in smiles", smiles_s, 60),
        Row("False advisories in those nights", str(_wrong(outcomes))),
    ]


def quiet(split: Split, count: int = QUIET) -> list[Row]:
    outcomes = filmed.on_every_core(partial(_whole_night, split), range(100, 100 + count))
    false = [each for each, _ in outcomes]
    share = sum(made.watching for _, made in outcomes) / sum(made.plain for _, made in outcomes)
    return [
        Row(
            f"False advisories about the patient, worst of {count} spliced 12-hour nights",
            f"{max(false)} (each: {', '.join(map(str, false))})",
            "at most 1",
            met=max(false) <= 1,
        ),
        Row('"Watching", of the time in plain view', f"{share:.0%}", "95%", met=share >= TARGET),
        Row("Looks asked of the nurse, each night", ", ".join(str(m.looks) for _, m in outcomes)),
    ]


def _looped(path: Path) -> Watch:
    """Played forwards and backwards, so that the face never jumps."""
    steps = _analysed(seen_in_video(path, LOOPED_FPS))
    loop = zip(range(LOOPED_S * LOOPED_FPS), cycle(steps + steps[-2:0:-1]))
    return watch((number / LOOPED_FPS, result, signs) for number, (_, result, signs) in loop)


def real(folder: Path) -> list[Row]:
    """Videos of healthy people, anywhere under the folder."""
    paths = sorted(folder.rglob("*.mp[4g]"))
    outcomes = zip(paths, filmed.on_every_core(_looped, paths), strict=True)
    watches = {path: made for path, made in outcomes if made.plain}
    signs = {path: sum(a.stroke_sign for a in made.raised) for path, made in watches.items()}
    false, hours = sum(signs.values()), len(watches) * LOOPED_S / 3600
    share = sum(m.watching for m in watches.values()) / sum(m.plain for m in watches.values())
    where = ", ".join(f"{count} in {path.stem[:8]}" for path, count in signs.items() if count)
    return [
        Row(
            f"False droops and weaknesses, {len(watches)} real videos looped",
            f"{false} in {hours:.1f} h ({where})",
            "1 in 12 h",
            met=false <= hours / 12,
        ),
        Row('"Watching" in those, with nobody answering', f"{share:.0%}", "90%", met=share >= 0.9),
    ]


def run(split: Split = "test") -> list[Row]:
    rows = [*still(split), *unseen(split), *weakness(split), *quiet(split)]
    footage = os.environ.get("HEMIFACE_FOOTAGE")
    return [*rows, *real(Path(footage))] if footage else rows
