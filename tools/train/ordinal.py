"""A small ordinal model: one severity score, cut into six grades by five thresholds."""

from dataclasses import dataclass, replace

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from scipy.optimize import minimize
from scipy.special import expit

from hemiface.face.grading.features import FEATURES

_HIDDEN = 12
_MEMBERS = 5  # fitted from different starts and averaged
_DECAY = 8.0  # of the squared weights, against the summed log loss
_CLIP = 4.0  # standard deviations: a wild measure may not decide a grade alone


@dataclass(frozen=True)
class Ordinal:
    """Its input is each feature, standardised and zero if missing, then whether it is missing."""

    mean: NDArray
    spread: NDArray
    linear: NDArray
    hidden: NDArray
    hidden_bias: NDArray
    output: NDArray
    thresholds: NDArray

    def logits(self, features: NDArray) -> NDArray:
        """Of being worse than each of the first five grades."""
        x = _inputs(features, self.mean, self.spread)
        severity = x @ self.linear + np.tanh(x @ self.hidden + self.hidden_bias) @ self.output
        return severity[:, None] - self.thresholds

    def sharpened(self, factor: float) -> "Ordinal":
        scaled = ("linear", "output", "thresholds")
        return replace(self, **{name: getattr(self, name) * factor for name in scaled})

    def to_onnx(self) -> onnx.ModelProto:
        constants = {
            **vars(self),
            "linear": self.linear[:, None],
            "output": self.output[:, None],
            "zero": 0.0,
            "low": -_CLIP,
            "high": _CLIP,
            # Each grade's probability is P(worse than the last) - P(worse than this).
            "steps": np.eye(5, 6, 1) - np.eye(5, 6),
            "first": np.eye(1, 6),
        }
        node = helper.make_node
        nodes = [
            node("IsNaN", ["features"], ["missing"]),
            node("Sub", ["features", "mean"], ["centred"]),
            node("Div", ["centred", "spread"], ["standard"]),
            node("Where", ["missing", "zero", "standard"], ["filled"]),
            node("Clip", ["filled", "low", "high"], ["clipped"]),
            node("Cast", ["missing"], ["marks"], to=TensorProto.FLOAT),
            node("Concat", ["clipped", "marks"], ["x"], axis=1),
            node("Gemm", ["x", "hidden", "hidden_bias"], ["sums"]),
            node("Tanh", ["sums"], ["units"]),
            node("MatMul", ["x", "linear"], ["straight"]),
            node("Gemm", ["units", "output", "straight"], ["severity"]),
            node("Sub", ["severity", "thresholds"], ["logits"]),
            node("Sigmoid", ["logits"], ["worse"]),
            node("Gemm", ["worse", "steps", "first"], ["differences"]),
            node("Relu", ["differences"], ["probabilities"]),
        ]
        graph = helper.make_graph(
            nodes,
            "house_brackmann",
            [helper.make_tensor_value_info("features", TensorProto.FLOAT, ["n", len(FEATURES)])],
            [helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, ["n", 6])],
            [numpy_helper.from_array(np.asarray(v, np.float32), k) for k, v in constants.items()],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        helper.set_model_props(model, {"features": ",".join(FEATURES)})
        return model


def probabilities(logits: NDArray) -> NDArray:
    return -np.diff(expit(logits), axis=1, prepend=1, append=0)


def _inputs(features: NDArray, mean: NDArray, spread: NDArray) -> NDArray:
    standard = np.clip(np.nan_to_num((features - mean) / spread), -_CLIP, _CLIP)
    return np.hstack([standard, np.isnan(features)])


def fit(features: NDArray, grades: NDArray, weights: NDArray, seed: int = 0) -> Ordinal:
    """`grades` run from 1 to 6. A row of weight w counts as w patients."""
    known = np.ma.masked_invalid(features.astype(float))
    mean, spread = known.mean(axis=0).filled(0.0), known.std(axis=0).filled(1.0) + 1e-3
    x = _inputs(features, mean, spread)
    rng = np.random.default_rng(seed)
    members = [_fit_one(x, grades - 1, weights, rng) for _ in range(_MEMBERS)]
    linear, hidden, bias, output, thresholds = zip(*members, strict=True)
    return Ordinal(
        mean,
        spread,
        np.mean(linear, axis=0),
        np.hstack(hidden),
        np.hstack(bias),
        np.hstack(output) / _MEMBERS,
        np.mean(thresholds, axis=0),
    )


def _fit_one(
    x: NDArray, classes: NDArray, weights: NDArray, rng: np.random.Generator
) -> tuple[NDArray, ...]:
    width = x.shape[1]
    ends = np.cumsum([width, width * _HIDDEN, _HIDDEN, _HIDDEN])

    def unpack(flat: NDArray) -> tuple[NDArray, ...]:
        linear, hidden, bias, output, raw = np.split(flat, ends)
        # Thresholds are a start and four logarithms of gaps, so that they stay in order.
        thresholds = np.cumsum([raw[0], *np.exp(raw[1:])])
        return linear, hidden.reshape(width, _HIDDEN), bias, output, thresholds

    def loss(flat: NDArray) -> tuple[float, NDArray]:
        linear, hidden, bias, output, thresholds = unpack(flat)
        units = np.tanh(x @ hidden + bias)
        severity = x @ linear + units @ output
        edges = np.array([-np.inf, *thresholds, np.inf])
        above, beyond = expit(severity - edges[classes]), expit(severity - edges[classes + 1])
        likelihood = above - beyond + 1e-9
        d_lower = weights * above * (1 - above) / likelihood
        d_upper = -weights * beyond * (1 - beyond) / likelihood
        d_severity = -d_lower - d_upper
        d_edges = np.bincount(classes, d_lower, 7) + np.bincount(classes + 1, d_upper, 7)
        d_raw = np.cumsum(d_edges[5:0:-1])[::-1] * [1, *np.diff(thresholds)]
        d_sums = np.outer(d_severity, output) * (1 - units**2)
        gradient = np.concatenate(
            [d_severity @ x, (x.T @ d_sums).ravel(), d_sums.sum(0), d_severity @ units, d_raw]
        )
        decay = np.zeros_like(flat)
        decay[: ends[0]], decay[ends[0] : ends[1]], decay[ends[2] : ends[3]] = 0.5, 1.0, 0.05
        decay *= _DECAY
        total = -weights @ np.log(likelihood) + decay @ flat**2
        return float(total), gradient + 2 * decay * flat

    start = np.concatenate([rng.normal(0, 0.1, ends[-1]), [-4.0], np.log([2.0] * 4)])
    # A grade that nobody has would push its threshold away without end.
    bounds = [(None, None)] * ends[-1] + [(-60, 60)] + [(-6, 4)] * 4
    return unpack(minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 150}).x)
