"""How well estimated grades agree with true ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hemiface.clinic.study.statistics import GRADES_APART, weighted_kappa


@dataclass(frozen=True)
class Agreement:
    """`confusion[true][estimated]`, whose seventh column counts those given no grade."""

    confusion: NDArray[np.int_]

    @classmethod
    def of(cls, truths: Sequence[int], estimates: Sequence[int | None]) -> "Agreement":
        confusion = np.zeros((6, 7), int)
        for truth, estimate in zip(truths, estimates, strict=True):
            confusion[truth - 1, (estimate or 7) - 1] += 1
        return cls(confusion)

    @property
    def count(self) -> int:
        return int(self.confusion.sum())

    @property
    def ungraded(self) -> int:
        return int(self.confusion[:, 6].sum())

    def within(self, grades: int) -> float:
        """The share of all patients. One who got no grade counts as wrong."""
        return float(self.confusion[:, :6][grades >= GRADES_APART].sum() / self.count)

    @property
    def kappa(self) -> float:
        """Cohen's, with quadratic weights, over those who were graded."""
        return float(weighted_kappa(self.confusion[:, :6], power=2))


def calibration_error(grades: NDArray, probabilities: NDArray) -> float:
    """The mean gap between the likeliest grade's probability and how often that grade is right,
    over five bands of probability."""
    claimed, right = probabilities.max(axis=1), probabilities.argmax(axis=1) + 1 == grades
    bands = np.digitize(claimed, (0.5, 0.65, 0.8, 0.9))
    return float(np.abs(np.bincount(bands, right - claimed)).sum() / len(grades))
