"""How often a validation's 95% intervals hold the truth: `python -m tools.evaluate.intervals`.

The grades are drawn at random: three visits a patient, with an error of ours that stays with them.
"""

import argparse

import numpy as np
from numpy.typing import NDArray

from hemiface.clinic.study import statistics
from hemiface.clinic.study.statistics import Estimate
from tools.bench.table import Row, print_table

_VISITS = 3
_NAMES = ("same grade", "within one", "kappa", "ICC", "mean difference", "upper limit")


def grades(random: np.random.Generator, patients: int) -> tuple[NDArray, NDArray]:
    each, own = (patients, _VISITS), (patients, 1)
    true = random.uniform(1, 6, own) + random.normal(0, 0.4, each)
    ours = true + random.normal(0.2, 0.6, own) + random.normal(0, 0.3, each)
    theirs = true + random.normal(0, 0.5, each)
    return ours.round().clip(1, 6).ravel(), theirs.round().clip(1, 6).ravel()


def estimates(ours: NDArray, theirs: NDArray) -> list[Estimate]:
    patients = [visit // _VISITS for visit in range(len(ours))]
    pairs = [[pair] for pair in zip(ours, theirs, strict=True)]
    shares = (statistics.share(patients, (abs(ours - theirs) <= n).tolist()) for n in (0, 1))
    bias, _, upper = statistics.bland_altman(patients, pairs)
    kappa, icc = statistics.kappas(patients, pairs)[1], statistics.two_way_icc(patients, pairs)
    return [*shares, kappa, icc, bias, upper]


def truths(ours: NDArray, theirs: NDArray) -> list[float]:
    """In a whole population, the ICC is the quadratic kappa."""
    apart = ours - theirs
    kappa = 1 - np.square(apart).mean() / (ours.var() + theirs.var() + apart.mean() ** 2)
    shares = ((abs(apart) <= n).mean() for n in (0, 1))
    return [*shares, kappa, kappa, apart.mean(), apart.mean() + 1.96 * apart.std()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    studies, random = parser.parse_args().studies, np.random.default_rng(0)
    true, rows = np.array(truths(*grades(random, 300_000))), []
    for patients in (10, 30, 100):
        found = np.array([estimates(*grades(random, patients)) for _ in range(studies)])
        held = ((found[..., 1] <= true) & (true <= found[..., 2])).mean(axis=0)
        named = zip(_NAMES, held, strict=True)
        rows += [Row(f"{patients} patients: {name}", f"{share:.1%}") for name, share in named]
    print_table("Intervals that held the truth", rows)


if __name__ == "__main__":
    main()
