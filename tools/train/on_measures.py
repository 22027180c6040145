"""Training the ordinal model on measures."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hemiface.face.account.performance import Performance
from hemiface.face.grading.features import features, likelier_side
from hemiface.vocabulary import Side
from tools.train import ordinal, roughen
from tools.train.card import Trained
from tools.train.cases import Case, folds, oversampling, sharpness
from tools.train.tracker_error import TrackerError

_FOLDS = 5
# Each case is seen as it is, then in variations: (weight, roughness, whether poses are dropped).
_VARIATIONS = ((1.0, 0.0, False), (0.3, 1.0, False), (0.35, 0.8, True))
_UNRENDERED_WEIGHT = 0.5
# One in this many keeps its true measures, so that the model does not rely on our tracker's bias.
_UNDISTORTED_EVERY = 5


def train(cases: Sequence[Case], seed: int, unrendered: Sequence[Case] = ()) -> Trained:
    """Every case is held out once; the model that is kept has learnt from all of them.

    `unrendered` cases are given the tracker's errors, learnt from, and never scored.
    """
    everything, scored = [*cases, *unrendered], len(cases)
    rng = np.random.default_rng(seed)
    rows = np.array([[_row(p) for p in _variations(c.performance, rng)] for c in everything])
    grades = np.array([case.grade for case in everything])
    fold, place = folds(everything, _FOLDS, seed), np.arange(len(everything))
    distorted = (place >= scored) & (place % _UNDISTORTED_EVERY > 0)

    def fit(chosen: NDArray[np.bool_]) -> ordinal.Ordinal:
        learning, seen = [everything[n] for n in place[chosen]], rows.copy()
        if unrendered:
            seen[distorted] = _error_in(learning).added_to(rows[distorted], rng)
        balance = oversampling(learning) * np.where(place[chosen] < scored, 1, _UNRENDERED_WEIGHT)
        weights = np.outer(balance, [weight for weight, *_ in _VARIATIONS])
        labels = np.repeat(grades[chosen], len(_VARIATIONS))
        return ordinal.fit(np.vstack(list(seen[chosen])), labels, weights.ravel(), seed)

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
    return features(performance, _side(performance))


def _side(performance: Performance) -> Side:
    return performance.weak_side() or likelier_side(performance)


def _error_in(cases: Sequence[Case]) -> TrackerError:
    pairs = [(c.truth, c.performance) for c in cases if c.truth]
    true = [features(truth, _side(tracked)) for truth, tracked in pairs]
    return TrackerError.between(np.array(true), np.array([_row(tracked) for _, tracked in pairs]))
