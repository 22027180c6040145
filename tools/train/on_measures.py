"""Training the ordinal model on measures."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hemiface.grading.features import features, likelier_side
from hemiface.grading.performance import Performance
from tools.train import ordinal, roughen
from tools.train.card import Trained
from tools.train.cases import Case, folds, oversampling, sharpness

_FOLDS = 5
# Each case is seen as it is, then in variations: (weight, roughness, whether poses are dropped).
_VARIATIONS = ((1.0, 0.0, False), (0.25, 0.0, True), (0.25, 0.7, False), (0.25, 1.0, True))


def train(cases: Sequence[Case], seed: int, extra: Sequence[Case] = ()) -> Trained:
    """Every case is held out once; the model that is kept has learnt from all of them.

    `extra` cases are learnt from and never scored.
    """
    everything = [*cases, *extra]
    rng = np.random.default_rng(seed)
    rows = np.array([[_row(p) for p in _variations(c.performance, rng)] for c in everything])
    grades = np.array([case.grade for case in everything])
    fold = folds(everything, _FOLDS, seed)

    def fit(chosen: NDArray[np.bool_]) -> ordinal.Ordinal:
        balance = oversampling([c for c, kept in zip(everything, chosen, strict=True) if kept])
        weights = np.outer(balance, [weight for weight, *_ in _VARIATIONS])
        labels = np.repeat(grades[chosen], len(_VARIATIONS))
        return ordinal.fit(np.vstack(list(rows[chosen])), labels, weights.ravel(), seed)

    scored = len(cases)
    logits = np.zeros((len(everything), 5))
    for number in np.unique(fold[:scored]):
        logits[fold == number] = fit(fold != number).logits(rows[fold == number, 0])
    logits = logits[:scored]
    factor = sharpness(lambda f: ordinal.probabilities(f * logits), grades[:scored])
    return Trained(
        fit(fold >= 0).sharpened(factor).to_onnx(),
        grades[:scored],
        ordinal.probabilities(factor * logits),
        design="An ordinal model on each side's measures. A linear term and one layer of tanh "
        "units give a severity, which five thresholds cut into the six grades. It also learns from "
        "copies of each case with poses dropped and unevenness added.",
        split=f"{_FOLDS}-fold cross-validation by patient; the saved model then learnt from all",
    )


def _variations(performance: Performance, rng: np.random.Generator) -> list[Performance]:
    rough = [(roughen.rougher(performance, rng, level), drop) for _, level, drop in _VARIATIONS]
    return [roughen.with_fewer_poses(each, rng) if drop else each for each, drop in rough]


def _row(performance: Performance) -> NDArray[np.float32]:
    return features(performance, performance.weak_side() or likelier_side(performance))
