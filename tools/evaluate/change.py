"""Whether `compare` finds a change of one grade, and none in a repeat."""

from dataclasses import replace
from functools import partial

from hemiface.clinic.results.comparison import Comparison, compare
from tools.bench.table import Row
from tools.evaluate import filmed
from tools.evaluate.recovery import one_grade_better
from tools.evaluate.visits import share_row, visit
from tools.parts import some
from tools.simulate.families import Split
from tools.train import cohort

PATIENTS = 120
_TARGET = 0.9


def _pairs(split: Split, number: int) -> tuple[Comparison, Comparison | None]:
    """A repeat, and a change: for the better in half of the patients, and else for the worse."""
    patient = cohort.patient(number, split)
    first, again = (visit(patient, number, split, which) for which in (0, 1))
    better = one_grade_better(patient, number) if patient.grade > 1 else None
    if better is None:
        return compare(first, again), None
    order = -1 if _worsens(number) else 1
    return compare(first, again), compare(*(first, visit(better, number, split, 2))[::order])


def _harmed(split: Split, number: int) -> tuple[bool, bool] | None:
    """A patient of grade II or III loses their synkinesis, and with it a closure or a smile."""
    patient = cohort.patient(number, split)
    if patient.grade not in (2, 3):
        return None
    before = visit(patient, number, split)

    def warned(code: str, **lost: float) -> bool:
        later = replace(patient, function=replace(patient.function, **lost), synkinesis=())
        change = compare(before, visit(later, number, split, 2))
        return change.verdict == "worse" and bool({code, "lost_movement"} & set(change.warnings))

    return warned("eye_not_closing", eye=0.35), warned("lost_movement", mouth=0.05, midface=0.05)


def _worsens(number: int) -> bool:
    return bool(number // 12 % 2)


def run(split: Split = "test") -> list[Row]:
    pairs = filmed.on_every_core(partial(_pairs, split), range(some(PATIENTS)))
    changes = [
        (change, ("worse", "better") if _worsens(number) else ("better", "worse"))
        for number, (_, change) in enumerate(pairs)
        if change
    ]
    rows = []
    for words, field, target in (
        ("", "verdict", _TARGET),
        (", published index", "published_verdict", None),
    ):
        right, wrong = ([getattr(c, field) == way[n] for c, way in changes] for n in (0, 1))
        similar = [getattr(repeat, field) == "similar" for repeat, _ in pairs]
        rows += [
            share_row(f"Change of one grade: right direction{words}", right, target),
            share_row(f"Change of one grade: opposite direction{words}", wrong),
            share_row(f"Repeat in other light and pose: similar{words}", similar, target and 0.95),
        ]
    harmed = [
        each for each in filmed.on_every_core(partial(_harmed, split), range(some(60))) if each
    ]
    eyes, smiles = ([each[n] for each in harmed] for n in (0, 1))
    return [
        *rows,
        share_row("An eye that stops closing is warned of", eyes, 1.0),
        share_row("A smile that is lost is warned of", smiles, 1.0),
    ]
