"""Whether `compare` finds a change of one grade, and none in a repeat."""

from hemiface.examination.comparison import Comparison, compare
from tools.bench.table import Row
from tools.evaluate import filmed
from tools.evaluate.recovery import one_grade_better
from tools.evaluate.visits import share_row, visit
from tools.train import cohort

PATIENTS = 120
_TARGET = 0.9


def _pairs(number: int) -> tuple[Comparison, Comparison | None]:
    """A repeat, and a change: for the better in half of the patients, and else for the worse."""
    patient = cohort.patient(number, "test")
    first, again = (visit(patient, number, "test", which) for which in (0, 1))
    better = one_grade_better(patient, number) if patient.grade > 1 else None
    if better is None:
        return compare(first, again), None
    order = -1 if _worsens(number) else 1
    return compare(first, again), compare(*(first, visit(better, number, "test", 2))[::order])


def _worsens(number: int) -> bool:
    return bool(number // 6 % 2)


def run() -> list[Row]:
    pairs = filmed.on_every_core(_pairs, range(PATIENTS))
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
            share_row(f"Repeat in other light and pose: similar{words}", similar, target),
        ]
    return rows
