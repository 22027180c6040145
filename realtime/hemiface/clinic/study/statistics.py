"""Agreement between scores, with 95% intervals that take the patient as the unit.

Every figure is a function of sums over visits. So each patient's visits are summed once, and a
resample only adds those sums up.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from math import nan, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hemiface.vocabulary import ROMAN

GRADES_APART = np.abs(np.subtract.outer(np.arange(len(ROMAN)), np.arange(len(ROMAN))))
RESAMPLES = 2000
_AT_ONCE = 50  # resamples, so that a large study needs little memory
_Z = 1.96

Pairs = Sequence[tuple[float, float]]  # all those of one visit, which together count as one


class Estimate(NamedTuple):
    """A value and its 95% interval. NaN where there is none."""

    value: float = nan
    low: float = nan
    high: float = nan

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"


class BlandAltman(NamedTuple):
    """Of the first score less the second."""

    bias: Estimate
    lower: Estimate  # the limits of agreement: 1.96 standard deviations to each side
    upper: Estimate


def bootstrap(statistic: Callable[..., NDArray], *columns: NDArray) -> Estimate:
    """`statistic` reduces the last axis of the columns, which are resampled together along it."""
    return _bootstraps(lambda *drawn: [statistic(*drawn)], columns, 2.5)[0]


def share(patients: Sequence[Hashable], hits: Sequence[float]) -> Estimate:
    """The mean of `hits`, which are from 0 to 1, one for each visit.

    The interval is Wilson's, for as many independent visits as the patients' spread is worth. A
    bootstrap would be too narrow near 100%, where agreement within one grade usually lies.
    """
    counts, sums = _by_patient(patients, [(1, hit) for hit in hits])
    mean, people, visits = sums.sum() / counts.sum(), len(counts), counts.sum()
    variance = np.square(sums - mean * counts).sum() / visits**2
    worth = min(mean * (1 - mean) / variance, visits) if variance > 1e-12 else people
    middle = (mean + _Z**2 / (2 * worth)) / (1 + _Z**2 / worth)
    half = _Z * sqrt(max(0, mean * (1 - mean)) / worth + (_Z / worth / 2) ** 2)
    half /= 1 + _Z**2 / worth
    return Estimate(float(mean), float(max(0, middle - half)), float(min(1, middle + half)))


def weighted_kappa(table: NDArray, power: int) -> NDArray:
    """Cohen's, of a table of grade against grade in the first two axes. `power` is 1 for linear
    weights and 2 for quadratic ones. NaN if both always gave one and the same grade."""
    weights = GRADES_APART**power
    by_chance = np.einsum("ij,i...,j...->...", weights, table.sum(axis=1), table.sum(axis=0))
    seen = np.einsum("ij,ij...->...", weights, table) * table.sum(axis=(0, 1))
    return 1 - _ratio(seen, by_chance)


def kappas(patients: Sequence[Hashable], visits: Sequence[Pairs]) -> list[Estimate]:
    """With linear weights, and with quadratic ones."""
    tables = np.zeros((len(visits), *GRADES_APART.shape))
    for table, pairs in zip(tables, visits, strict=True):
        for first, second in pairs:
            table[int(first) - 1, int(second) - 1] += 1 / len(pairs)

    def both(sums: NDArray) -> list[NDArray]:
        table = sums.reshape(*GRADES_APART.shape, *sums.shape[1:])
        return [weighted_kappa(table, power) for power in (1, 2)]

    return _of_sums(both, patients, tables.reshape(len(visits), -1))


def bland_altman(patients: Sequence[Hashable], visits: Sequence[Pairs]) -> BlandAltman:
    def lines(sums: NDArray) -> list[NDArray]:
        count, total, squares = sums
        bias = total / count
        reach = _Z * np.sqrt(_ratio(np.maximum(squares - total * bias, 0), count - 1))
        return [bias, bias - reach, bias + reach]

    terms = [np.mean([(1, a - b, (a - b) ** 2) for a, b in pairs], axis=0) for pairs in visits]
    return BlandAltman(*_of_sums(lines, patients, terms))


def two_way_icc(
    patients: Sequence[Hashable], visits: Sequence[Sequence[Sequence[float]]]
) -> Estimate:
    """Shrout and Fleiss's ICC(2,1): absolute agreement of single scores. Each visit has one row
    of scores in the same order of raters, or several rows that together count as one."""

    def icc(sums: NDArray) -> list[NDArray]:
        count, squares, row_squares, columns = sums[0], sums[1], sums[2], sums[3:]
        raters = len(columns)
        level = columns.sum(axis=0) ** 2 / (count * raters)
        of_visits = row_squares / raters - level
        of_raters = np.square(columns).sum(axis=0) / count - level
        error = _ratio(squares - level - of_visits - of_raters, (count - 1) * (raters - 1))
        between, leaning = _ratio(of_visits, count - 1), of_raters / (raters - 1)
        whole = between + (raters - 1) * error + raters * (leaning - error) / count
        return [_ratio(between - error, whole)]

    terms = [
        np.mean([(1, sum(x * x for x in row), sum(row) ** 2, *row) for row in rows], axis=0)
        for rows in visits
    ]
    return _of_sums(icc, patients, terms)[0]


def one_way_icc(patients: Sequence[Hashable], visits: Sequence[Sequence[float]]) -> Estimate:
    """Their ICC(1,1), for visits that were scored by different raters, and not by equally many."""

    def icc(sums: NDArray) -> list[NDArray]:
        count, scores, sizes, total, squares, row_squares = sums
        between = _ratio(row_squares - total**2 / scores, count - 1)
        within = _ratio(squares - row_squares, scores - count)
        raters = _ratio(scores - sizes / scores, count - 1)
        return [_ratio(between - within, between + (raters - 1) * within)]

    terms = [
        (1, len(row), len(row) ** 2, sum(row), sum(x * x for x in row), sum(row) ** 2 / len(row))
        for row in visits
    ]
    return _of_sums(icc, patients, terms)[0]


def raters_icc(
    patients: Sequence[Hashable], visits: Sequence[Mapping[str, float]]
) -> tuple[Estimate, str]:
    """The form that suits who scored what, and its name."""
    raters = sorted(visits[0])
    if all(sorted(scores) == raters for scores in visits):
        rows = [[[scores[rater] for rater in raters]] for scores in visits]
        return two_way_icc(patients, rows), "2,1"
    return one_way_icc(patients, [list(scores.values()) for scores in visits]), "1,1"


def _by_patient(patients: Sequence[Hashable], terms: Sequence | NDArray) -> NDArray:
    """A row for each term, and a column for each patient."""
    numbers: dict[Hashable, int] = {}
    places = [numbers.setdefault(patient, len(numbers)) for patient in patients]
    return np.array([np.bincount(places, term) for term in np.transpose(terms)])


def _of_sums(
    figures: Callable[[NDArray], list[NDArray]],
    patients: Sequence[Hashable],
    terms: Sequence | NDArray,
) -> list[Estimate]:
    sums = _by_patient(patients, terms)
    found = _bootstraps(lambda drawn: figures(drawn.sum(axis=-1)), [sums], _tail(sums.shape[-1]))
    # If every resample comes out alike, the patients were too few; the value is not certain.
    return [each if each.high - each.low > 1e-9 else Estimate(each.value) for each in found]


def _tail(patients: int) -> float:
    """The percentile at which an interval starts. Resamples of few patients spread too little, so
    it is moved out to where Student's t would put it for a mean. A series approximates that t."""
    freedom = max(patients - 1, 1)
    t = _Z + (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)
    return 100 * NormalDist().cdf(-t * sqrt(patients / freedom))


def _bootstraps(
    statistics: Callable[..., list[NDArray]], columns: Sequence[NDArray], tail: float
) -> list[Estimate]:
    count, random = columns[0].shape[-1], np.random.default_rng(0)
    picks = (random.integers(count, size=(_AT_ONCE, count)) for _ in range(RESAMPLES // _AT_ONCE))
    drawn = np.hstack([statistics(*(c.take(each, axis=-1) for c in columns)) for each in picks])
    found = []
    for value, values in zip(statistics(*columns), drawn, strict=True):
        defined = values[~np.isnan(values)]
        ends = np.percentile(defined, (tail, 100 - tail)) if len(defined) else ()
        found.append(Estimate(float(value), *map(float, ends)))
    return found


def _ratio(part: NDArray, whole: NDArray) -> NDArray:
    return part / np.where(whole > 1e-9, whole, nan)
