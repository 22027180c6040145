"""The House-Brackmann classifier on measures, in ONNX Runtime."""

from functools import cache
from pathlib import Path

import numpy as np

from hemiface.assets import MODELS
from hemiface.grading.features import FEATURES, features
from hemiface.grading.performance import Performance
from hemiface.tracking.runtime import Device, open_model
from hemiface.vocabulary import Side

DEFAULT_MODEL = MODELS / "house_brackmann.onnx"


class MeasuresModel:
    """Takes `FEATURES`, with NaN for what was not seen, and gives six probabilities."""

    def __init__(self, path: Path = DEFAULT_MODEL, device: Device = "cpu") -> None:
        self._model = open_model(path, np.zeros((1, len(FEATURES)), np.float32), device)

    def __call__(self, performance: Performance, weak: Side) -> list[float]:
        return self._model(features(performance, weak)[None])[0][0].tolist()


@cache
def default_model() -> MeasuresModel:
    return MeasuresModel()
