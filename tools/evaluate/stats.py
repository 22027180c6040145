"""Estimates with bootstrap intervals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_RESAMPLES = 2000


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"


def bootstrap(statistic: Callable[..., NDArray], *columns: NDArray) -> Estimate:
    """`statistic` reduces the last axis of the columns, which are resampled together."""
    count = len(columns[0])
    picks = np.random.default_rng(0).integers(count, size=(_RESAMPLES, count))
    low, high = np.percentile(statistic(*(column[picks] for column in columns)), (2.5, 97.5))
    return Estimate(float(statistic(*columns)), float(low), float(high))


def slope(true: NDArray, measured: NDArray) -> NDArray:
    """Of the least-squares line of the measured on the true."""
    centred = true - true.mean(axis=-1, keepdims=True)
    return (centred * measured).sum(axis=-1) / np.square(centred).sum(axis=-1)


def mean_error(true: NDArray, measured: NDArray) -> NDArray:
    return np.abs(measured - true).mean(axis=-1)
