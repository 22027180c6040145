"""Flags on simulated patients: those that should be raised, and those that should not."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.analysis.result import Result, Settings
from hemiface.face.event import Event
from hemiface.face.tables.movements import family
from hemiface.tracking.face import Face
from hemiface.vocabulary import ALL_REGIONS, SIDES, Side
from tools.bench.table import Row
from tools.evaluate import filmed
from tools.parts import some
from tools.simulate import (
    NINE_POSES,
    Patient,
    Script,
    Spasm,
    draw_patient,
    draw_scene,
    everyday,
    examination,
    passed_s,
    resting,
    true_events,
)
from tools.simulate.draped.sitters import is_draped
from tools.simulate.families import Split, alternating
from tools.simulate.patient import Kind

SYNKINETIC_PATIENTS = 32
SPASM_PATIENTS = 8
QUIET_MINUTES = 30
_SIZE_MM = 2.0
_WITHIN_S = 0.5
_FPS, _QUIET_FPS = 15.0, 10.0


@dataclass(frozen=True)
class Outcome:
    """One true involuntary movement. `delay_s` runs from when it passed 2 mm."""

    patient: Patient
    truth: Event
    delay_s: float | None
    flag: Event | None
    visible: bool  # the region was measured on both sides

    @property
    def in_time(self) -> bool:
        return self.delay_s is not None and self.delay_s <= _WITHIN_S


def replay(trace: Iterable[tuple[float, Face | None]], given: Side | None = None) -> list[Result]:
    analyzer = Analyzer(Settings(given))
    return [analyzer.step(face, t_s) for t_s, face in trace]


def raised(results: list[Result]) -> list[tuple[float, Event]]:
    """Each flag as last told, with the time at which it was raised."""
    when: dict[int, float] = {}
    last: dict[int, Event] = {}
    for result in results:
        for event in result.events:
            if event.kind == "involuntary":
                when.setdefault(event.id, result.t_s)
                last[event.id] = event
    return [(when[number], event) for number, event in last.items()]


def synkinetic_case(split: Split, seed: int) -> tuple[Patient, Script]:
    """The movements come in any order, so that the side is not always known by a given one."""
    order = np.random.default_rng(seed).permutation(len(NINE_POSES))
    script = examination(seed, [NINE_POSES[i] for i in order], hold_s=1.2, rest_s=1.0)
    return draw_patient(seed, split, kind="synkinetic", heads=alternating(seed)), script


def spasm_case(split: Split, seed: int) -> tuple[Patient, Script]:
    rng = np.random.default_rng(seed)
    side = SIDES[1 - seed % 2]
    twitches = [
        Spasm(t_s, rng.uniform(0.5, 1.2), side, size_mm, size_mm * rng.uniform(0, 0.8))
        for t_s, size_mm in zip((3, 5.5, 8, 10.5), rng.uniform(2, 5, 4), strict=True)
    ]
    return draw_patient(seed, split, kind="healthy", heads=alternating(seed)), resting(
        seed, 13, *twitches
    )


def quiet_case(split: Split, seed: int) -> tuple[Patient, Script]:
    kind: Kind = "flaccid" if seed % 2 else "healthy"
    return draw_patient(seed, split, kind=kind, heads=alternating(seed)), everyday(seed, 60)


def score(
    patient: Patient, script: Script, results: list[Result]
) -> tuple[list[Outcome], list[Event]]:
    """Each true movement of 2 mm or more, and the flags that match no true movement."""
    flags = raised(results)
    true = [event for event in true_events(patient, script) if event.kind == "involuntary"]

    def matches(truth: Event, t_s: float, flag: Event) -> bool:
        same_place = (flag.side, flag.region) == (truth.side, truth.region)
        return same_place and 0 <= t_s - truth.onset_s <= truth.duration_s + _WITHIN_S

    outcomes = []
    for truth in true:
        # Speech is never a trigger, and a spasm is flagged once, at the eye.
        excused = truth.trigger == "sentence" or (not truth.trigger and truth.region != "eye")
        since_s = None if excused else passed_s(patient, script, truth, _SIZE_MM)
        if since_s is not None:
            t_s, flag = next((f for f in flags if matches(truth, *f)), (None, None))
            at_peak = min(results, key=lambda result: abs(result.t_s - truth.peak_s)).measures
            visible = {at_peak.seen(side, truth.region or "eye") for side in SIDES} == {"ok"}
            outcomes.append(Outcome(patient, truth, t_s and t_s - since_s, flag, visible))
    return outcomes, [flag for t, flag in flags if not any(matches(e, t, flag) for e in true)]


def _judge(
    split: Split, job: tuple[str, int], side_given: bool = False
) -> tuple[list[Outcome], list[Event], float]:
    kind, seed = job
    case = {"synkinetic": synkinetic_case, "spasm": spasm_case, "quiet": quiet_case}[kind]
    patient, script = case(split, seed)
    fps = _QUIET_FPS if kind == "quiet" else _FPS
    trace = filmed.video(patient, script, draw_scene(seed), fps)
    results = replay(trace, patient.side if side_given else None)
    measured = np.mean([not np.isnan(result.measures.corrected.whole) for result in results])
    return *score(patient, script, results), float(measured)


def _share(outcomes: list[Outcome]) -> str:
    hits = sum(outcome.in_time for outcome in outcomes)
    return f"{hits / max(len(outcomes), 1):.1%} ({hits} of {len(outcomes)})"


def run(split: Split = "test") -> list[Row]:
    def judged(
        kind: str, first_seed: int, count: int, side_given: bool = False
    ) -> tuple[list[Outcome], list[Event], float]:
        jobs = [(kind, seed) for seed in range(first_seed, first_seed + some(count))]
        outcomes, false, measured = zip(
            *filmed.on_every_core(partial(_judge, split, side_given=side_given), jobs), strict=True
        )
        flat = [outcome for some in outcomes for outcome in some]
        return flat, [flag for some in false for flag in some], float(np.mean(measured))

    found, stray, _ = judged("synkinetic", 1400, SYNKINETIC_PATIENTS)
    helped, _, _ = judged("synkinetic", 1400, SYNKINETIC_PATIENTS, side_given=True)
    spasms, _, _ = judged("spasm", 1200, SPASM_PATIENTS)
    _, false, measured = judged("quiet", 1300, QUIET_MINUTES)
    _, false_helped, _ = judged("quiet", 1300, QUIET_MINUTES, side_given=True)
    delays_s = [outcome.delay_s for outcome in found if outcome.delay_s is not None]
    named = [
        outcome.flag.trigger is not None
        and family(outcome.flag.trigger) == family(outcome.truth.trigger)
        for outcome in found
        if outcome.flag and outcome.truth.trigger
    ]
    return [
        Row(
            "synkinesis of 2 mm or more flagged, right side and region, within 0.5 s",
            _share(found),
            "95%",
            met=bool(np.mean([outcome.in_time for outcome in found]) >= 0.95),
        ),
        *(
            Row(f"  {tone} skin", _share([o for o in found if o.patient.skin_tone == tone]))
            for tone in ("light", "medium", "dark")
        ),
        *(
            Row(f"  at the {region}", _share([o for o in found if o.truth.region == region]))
            for region in ALL_REGIONS
        ),
        *(
            Row(f"  {name}", _share([o for o in found if is_draped(o.patient.head) == draped]))
            for name, draped in (("avatars", False), ("draped", True))
        ),
        Row("  where no hair hid the region", _share([o for o in found if o.visible])),
        Row("  with the affected side given", _share(helped)),
        Row("  flagged at any time", f"{len(delays_s) / len(found):.1%}"),
        Row("  median delay", f"{np.median(delays_s):.2f} s"),
        Row("  trigger named rightly", f"{np.mean(named):.1%}"),
        Row("  flags that match no true movement", f"{len(stray)}"),
        Row("spasm of 2-5 mm flagged within 0.5 s", _share(spasms)),
        Row(
            f"flags in {some(QUIET_MINUTES)} minutes of healthy and flaccid faces",
            f"{len(false)} (every region measured in {measured:.1%} of frames)",
            "at most 1",
            met=len(false) <= 1,
        ),
        Row("  with the flaccid side given", str(len(false_helped))),
    ]
