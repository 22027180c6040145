"""Measure how a repeat examination differs, on the training head families.

python -m tools.evaluate.retest   (writes models/retest.json, which `compare` reads)
"""

import msgspec
import numpy as np

from hemiface.clinic.logic.change import FINDINGS, RETEST, Retest, findings_mm
from hemiface.clinic.logic.record import Examination
from hemiface.face.grading.features import likelier_side
from hemiface.vocabulary import ALL_REGIONS
from tools.evaluate import filmed
from tools.evaluate.visits import visit
from tools.train import cohort

PATIENTS = 240
# The upper teeth are not among the nine poses that are repeated, so they borrow from the snarl.
_STAND_IN = ("upper_teeth", "snarl")


def _repeat(number: int) -> tuple[Examination, Examination]:
    """In another room, light and posture."""
    patient = cohort.patient(number, "train")
    return visit(patient, number, "train", 0), visit(patient, number, "train", 1)


def _index_spread(pairs: list[tuple[Examination, Examination]], kind: str) -> float:
    rises = [
        getattr(new.done[pose], kind).whole ** 0.5 - getattr(take, kind).whole ** 0.5
        for old, new in pairs
        for pose, take in old.done.items()
        if pose in new.done
    ]
    return round(float(np.sqrt(np.nanmean(np.square(rises)))), 3)


def main() -> None:
    pairs = filmed.on_every_core(_repeat, range(PATIENTS))
    rises = []
    for old, new in ((first.performance, second.performance) for first, second in pairs):
        side = old.weak_side() or likelier_side(old)
        rises.append(findings_mm(new, side) - findings_mm(old, side))
    names = [finding.name for finding in FINDINGS]
    measured = np.array(rises)[:, [names.index(name.replace(*_STAND_IN)) for name in names]]
    spread_mm = np.sqrt(np.nanmean(np.square(measured), axis=0))
    correlation = np.corrcoef(np.nan_to_num(measured).T)
    borrowed = np.array([_STAND_IN[0] in name for name in names])
    correlation[np.not_equal.outer(borrowed, borrowed)] = 0
    peaks = [peak for pair in pairs for each in pair for peak in each.performance.peaks.values()]
    found = Retest(
        1,
        names,
        spread_mm.round(3).tolist(),
        correlation.round(3).tolist(),
        {
            r: round(float(np.nanquantile([p.error_mm(r) for p in peaks], 0.9)), 3)
            for r in ALL_REGIONS
        },
        _index_spread(pairs, "index"),
        _index_spread(pairs, "corrected"),
    )
    RETEST.write_bytes(msgspec.json.encode(found) + b"\n")
    print(f"Wrote {RETEST}")


if __name__ == "__main__":
    main()
