"""What a classifier is trained on, and how it is split and balanced."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar

from hemiface.face.account.performance import Performance
from hemiface.face.grading.mosaic import MosaicTile
from hemiface.vocabulary import Movement


@dataclass(frozen=True)
class Case:
    """One examination. Cases of one `patient` are never on both sides of a split."""

    patient: str
    grade: int
    performance: Performance
    tiles: Mapping[Movement, MosaicTile] = field(default_factory=dict)
    truth: Performance | None = None  # of a simulated patient, as a perfect tracker would see it


def folds(cases: Sequence[Case], count: int, seed: int) -> NDArray[np.int_]:
    """Each case's fold. Patients are dealt out in order of grade, so that rare grades spread."""
    worst: dict[str, int] = {}
    for case in cases:
        worst[case.patient] = max(worst.get(case.patient, 0), case.grade)
    shuffled = np.random.default_rng(seed).permutation(sorted(worst)).tolist()
    dealt = {name: n % count for n, name in enumerate(sorted(shuffled, key=worst.__getitem__))}
    return np.array([dealt[case.patient] for case in cases])


def oversampling(cases: Sequence[Case]) -> NDArray[np.float64]:
    """How often each case counts, so that every grade weighs the same. The mean is one."""
    grades = np.array([case.grade for case in cases])
    weights = 1 / np.bincount(grades)[grades]
    return weights / weights.mean()


def sharpness(probabilities_at: Callable[[float], NDArray], grades: NDArray) -> float:
    """The factor on a model's logits that best calibrates it on held-out cases."""

    def loss(log_factor: float) -> float:
        chances = probabilities_at(float(np.exp(log_factor)))[np.arange(len(grades)), grades - 1]
        # The last term keeps a handful of cases from making the model certain.
        return float(-np.log(chances + 1e-4).sum() + 4 * max(log_factor, 0) ** 2)

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 1), method="bounded").x))
