"""Measure the test-retest noise that `compare` calls "similar", on the training head families.

python -m tools.evaluate.retest   (then copy the figures into hemiface/examination/noise.py)
"""

from math import sqrt

import numpy as np

from hemiface.examination.comparison import Change, compare
from hemiface.grading.mosaic import POSES
from tools.evaluate import filmed
from tools.evaluate.visits import visit
from tools.train import cohort

PATIENTS = 90


def _repeat(number: int) -> list[Change]:
    patient = cohort.patient(number, "train")
    return compare(*(visit(patient, number, "train", which) for which in (0, 1))).expressions


def _spread(differences: list[float]) -> float:
    return sqrt(np.nanmean(np.square(differences)))


def main() -> None:
    changes = [c for found in filmed.on_every_core(_repeat, range(PATIENTS)) for c in found]
    for pose in POSES:
        rises = [c.asymmetry[1] - c.asymmetry[0] for c in changes if c.movement == pose]
        print(f'"{pose}": {_spread(rises):.2g},')
    rises = [sqrt(c.after.index.whole) - sqrt(c.before.index.whole) for c in changes]
    print(f"PUBLISHED = {_spread(rises):.2g}")


if __name__ == "__main__":
    main()
