"""Does the coach count and judge repetitions as their truth says?

python -m tools.evaluate.exercise [--split train] [--heads draped] [--patients N] [--misses]
"""

import argparse
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

import numpy as np
from msgspec import structs

from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.analysis.result import Settings
from hemiface.face.measures.motion import motion
from hemiface.face.measures.values import Measures
from hemiface.practice.logic.coach import Coach
from hemiface.practice.logic.programme import Drill, Exercise, Programme, plain_exercise
from hemiface.practice.logic.repetition import Repetition, RepetitionVerdict, is_one_sided
from hemiface.vocabulary import Pair, Region
from tools.bench.table import Row, print_table
from tools.evaluate import filmed
from tools.parts import some
from tools.simulate import (
    Function,
    Move,
    Occluder,
    Patient,
    Scene,
    Script,
    Synkinesis,
    blinks,
    draw_patient,
    draw_scene,
    peak,
    truth_of,
    truths,
)
from tools.simulate.families import HeadKind, Split

PATIENTS, EACH = 40, 5  # on each kind of head
FPS = 15  # what a webcam gives in a dim room, and half the frames to render
SMALL_EFFORT = (0.2, 0.35)  # therapy asks for 2 or 3 of 10
# Each movement, with the region that joins in.
_DRILLS: tuple[tuple[Drill, Region], ...] = (
    ("pucker", "eye"),
    ("smile_closed", "eye"),
    ("brow_raise", "mouth"),
    ("eyes_gentle", "mouth"),
    ("pucker", "brow"),
    ("smile_open", "eye"),
    ("snarl", "eye"),
)


@dataclass(frozen=True)
class Case:
    patient: Patient
    exercise: Exercise
    script: Script
    scene: Scene
    truth: tuple[tuple[Move, RepetitionVerdict], ...]
    small: bool


@dataclass(frozen=True)
class Outcome:
    case: Case
    found: tuple[Repetition | None, ...]  # for each true repetition
    extra: int


def draw_case(seed: int, split: Split, heads: HeadKind, paralysed: bool = False) -> Case:
    """Five repetitions by a patient with synkinesis. A faulty one has one fault, and clearly.

    How weak the patient is is left as drawn, so being one-sided may be a near thing.
    """
    rng = np.random.default_rng([seed, 70])
    uniform = rng.uniform
    movement, region = _DRILLS[seed % len(_DRILLS)]
    # An eye is closed or not, and a small snarl moves the lip by barely a millimetre.
    small = movement not in ("eyes_gentle", "snarl") and seed % 3 != 0
    effort = 1.0 if movement == "eyes_gentle" else uniform(*SMALL_EFFORT if small else (0.45, 0.6))
    patient = draw_patient(seed, split, kind="synkinetic", heads=heads)
    patient = replace(patient, synkinesis=(Synkinesis(region, movement, 1.0),))
    if paralysed:
        patient = replace(patient, function=Function(0, 0, 0, 0, 0))
    scene = draw_scene(seed)
    sides_mm = _sides_mm(patient, movement, effort, scene)

    exercise = plain_exercise(movement, EACH, float(rng.choice([2, 2, 3, 5])))
    verdicts: list[RepetitionVerdict] = ["clean", "clean", "unwanted", "too_short"]
    if movement != "eyes_gentle" and seed % 4 != 3:
        usual_mm = max(sides_mm)
        exercise = structs.replace(exercise, floor_mm=0.55 * usual_mm, ceiling_mm=1.5 * usual_mm)
        verdicts += ["too_strong"] * 2
    tolerance_mm = exercise.tolerances_mm[region]

    truth, t_s = [], uniform(1, 2.5)
    for _ in range(EACH):
        verdict = verdicts[rng.integers(len(verdicts))]
        own = effort * (uniform(1.9, 2.2) if verdict == "too_strong" else uniform(0.9, 1.1))
        unwanted_mm = tolerance_mm * uniform(0, 0.3)
        if verdict == "unwanted":
            unwanted_mm = tolerance_mm + uniform(0.8, 2.2)
        rise_s, release_s = uniform(0.3, 1.5 if small else 0.8), uniform(0.3, 0.9)
        hold_s = exercise.hold_s + uniform(-0.1, 0.6)
        if verdict == "too_short":  # counting half of the ways up and down
            hold_s = max(0.2, exercise.hold_s * uniform(0.4, 0.6) - (rise_s + release_s) / 2)
        if movement == "eyes_gentle":
            own, hold_s = 1.0, max(hold_s, 0.6)
        move = Move(
            t_s, hold_s, movement, own, unwanted_mm / own, rise_s=rise_s, release_s=release_s
        )
        made_mm = (sides_mm[0] * own / effort, sides_mm[1] * own / effort)
        if verdict == "clean" and is_one_sided(movement, made_mm, patient.side):
            verdict = "one_sided"
        truth.append((move, verdict))
        t_s = move.end_s + uniform(1, 2.2)
    duration_s = truth[-1][0].end_s + uniform(0, 0.5)
    acts = (*blinks(seed, duration_s), *(move for move, _ in truth))
    script = Script(duration_s, acts, sway_deg=uniform(0.8, 2), seed=seed)
    return Case(patient, exercise, script, scene, tuple(truth), small)


def _sides_mm(patient: Patient, movement: Drill, effort: float, scene: Scene) -> Pair:
    """How far each side truly goes."""

    def measures(size: float) -> Measures:
        truth = truth_of(patient, peak(patient, movement, size), scene)
        return Measures(left=truth.left, right=truth.right, pose=truth.pose, eye_distance_mm=1.0)

    return motion(measures(effort), measures(0.0)).effort_mm(movement)


def _hidden(case: Case) -> Case:
    """The same, with a hand over the mouth for 1.5 s, from the middle of the third repetition."""
    move = case.truth[2][0]
    start_s = move.start_s + move.rise_s + move.hold_s / 2
    hand = Occluder("hand", start_s=start_s, end_s=start_s + 1.5)
    return replace(case, scene=replace(case.scene, occluders=(hand,)))


def _taped(case: Case) -> Case:
    """The same, with the affected eye taped throughout."""
    tape = Occluder("tape", case.patient.side or "left")
    return replace(case, scene=replace(case.scene, occluders=(tape,)))


def coach(case: Case, perfect: bool = False) -> Outcome:
    if perfect:
        every = truths(case.patient, case.script, case.scene, FPS)
        trace: filmed.Trace = [(truth.t_s, truth.face()) for truth in every]
    else:
        trace = filmed.video(case.patient, case.script, case.scene, FPS)
    analyzer = Analyzer(Settings(case.patient.side))
    # Room for more than there are, so that a false repetition is seen and displaces no true one.
    trainer = Coach(Programme("", (structs.replace(case.exercise, repetitions=3 * EACH),)))
    for t_s, face in trace:
        analyzer.step(face, t_s)
        trainer.step(analyzer.account, t_s, case.patient.side)
    trainer.finish()

    def match(move: Move) -> Repetition | None:
        middles = ((each.onset_s + each.duration_s / 2, each) for each in trainer.repetitions)
        return next((each for t_s, each in middles if move.start_s < t_s < move.end_s), None)

    found = tuple(match(move) for move, _ in case.truth)
    return Outcome(case, found, len(trainer.repetitions) - sum(map(bool, found)))


def _pairs(outcomes: list[Outcome]) -> list[tuple[RepetitionVerdict, RepetitionVerdict | None]]:
    return [
        (verdict, found.verdict if found else None)
        for outcome in outcomes
        for (_, verdict), found in zip(outcome.case.truth, outcome.found, strict=True)
    ]


def _share(name: str, hits: list[bool], target: float | None = None) -> Row:
    share = sum(hits) / max(len(hits), 1)
    measured = f"{share:.1%} ({sum(hits)} of {len(hits)})"
    return (
        Row(name, measured, f"{target:.0%}", met=share >= target) if target else Row(name, measured)
    )


def rows(groups: dict[str, list[Outcome]]) -> list[Row]:
    outcomes, hidden, taped = groups["plain"], _pairs(groups["hidden"]), _pairs(groups["taped"])
    pairs, small = _pairs(outcomes), _pairs([each for each in outcomes if each.case.small])
    failed = sum(true == "clean" and told not in ("clean", None) for true, told in hidden)
    clean = Counter(true for true, _ in hidden)["clean"]
    paralysed = [each for outcome in groups["paralysed"] for each in outcome.found]
    return [
        _share("Repetitions counted", [told is not None for _, told in pairs], 0.98),
        _share("Judged as their truth says", [true == told for true, told in pairs], 0.95),
        Row("Counted but never made", str(sum(outcome.extra for outcome in outcomes))),
        _share("Small movements counted", [told is not None for _, told in small]),
        _share("Small movements judged right", [true == told for true, told in small]),
        *(
            _share(
                f"Judged right when {kind}", [told == kind for true, told in pairs if true == kind]
            )
            for kind in get_args(RepetitionVerdict)
        ),
        Row(
            "Clean ones failed with a hand in the way", f"{failed} of {clean}", "0", met=not failed
        ),
        _share("Counted with an eye taped", [told is not None for _, told in taped]),
        _share(
            "Told one-sided when paralysed",
            [each is not None and "one_sided" in each.faults for each in paralysed],
        ),
    ]


def evaluate(
    split: Split, heads: HeadKind, patients: int, perfect: bool = False
) -> dict[str, list[Outcome]]:
    cases, few = [draw_case(seed, split, heads) for seed in range(patients)], patients // 10
    # A closure is left out with a taped eye, and a paralysed corner is dragged into a pucker.
    seeds = [n for n, case in enumerate(cases) if not case.exercise.shuts_eyes]
    unpuckered = [n for n in seeds if cases[n].exercise.movement != "pucker"]
    groups = {
        "plain": cases,
        "hidden": [_hidden(case) for case in cases if case.truth[2][1] == "clean"][:few],
        "taped": [_taped(cases[n]) for n in seeds[:few]],
        "paralysed": [draw_case(n, split, heads, paralysed=True) for n in unpuckered[:few]],
    }
    work = partial(coach, perfect=perfect)
    return {name: filmed.on_every_core(work, group) for name, group in groups.items()}


def run() -> list[Row]:
    return [
        structs.replace(row, name=f"{row.name}, {heads}")
        for heads in get_args(HeadKind)
        for row in rows(evaluate("test", heads, some(PATIENTS)))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=get_args(Split), default="test")
    parser.add_argument("--patients", type=int, default=PATIENTS)
    parser.add_argument("--perfect", action="store_true", help="true points, with no rendering")
    parser.add_argument("--misses", action="store_true", help="list each repetition judged wrongly")
    parser.add_argument("--heads", choices=get_args(HeadKind), help="both kinds if not given")
    options = parser.parse_args()
    for heads in [options.heads] if options.heads else get_args(HeadKind):
        groups = evaluate(options.split, heads, options.patients, options.perfect)
        print_table(f"Exercise, {options.split} heads, {heads}", rows(groups))
        for name, outcomes in groups.items() if options.misses else ():
            for outcome in outcomes:
                _list_misses(name, outcome)


def _list_misses(group: str, outcome: Outcome) -> None:
    case = outcome.case
    for (move, verdict), found in zip(case.truth, outcome.found, strict=True):
        if found is None or found.verdict != verdict:
            print(f"Seed {case.script.seed}, {group}: {verdict}")
            print(f"  {case.exercise}\n  {move}\n  {found}")


if __name__ == "__main__":
    main()
