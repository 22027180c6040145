"""The two kinds of House-Brackmann classifier, in ONNX Runtime."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hemiface.assets import MODELS
from hemiface.errors import HemifaceError
from hemiface.face.account.performance import Performance
from hemiface.face.grading import mosaic
from hemiface.face.grading.features import FEATURES, features
from hemiface.tracking.runtime import ComputeDevice, Described, describe, open_model
from hemiface.vocabulary import Movement, Side

DEFAULT_MODEL = MODELS / "house_brackmann.onnx"
OUR_MODELS = {
    "measures": DEFAULT_MODEL,
    "mosaic": MODELS / "house_brackmann_mosaic.onnx",
    "mosaic_sides": MODELS / "house_brackmann_mosaic_sides.onnx",
}
FORMAT = "1"

_LARGEST_BYTES = 1 << 30
_REMEDY = "give a model that `python -m tools.train.grade` wrote"


class _Classifier:
    shape: tuple[int, ...]

    def __init__(self, path: Path, device: ComputeDevice, model: Described | None) -> None:
        model = model or _read(path)
        self.name, notes = path.name, model.notes
        self.caveat = notes.get("caveat", "Its training is unknown. Not clinically validated.")
        self._check(notes)
        example = np.zeros((1, *self.shape), np.float32)
        try:
            self._model = open_model(model.content, example, device)
        except Exception:  # ONNX Runtime's errors share no narrower base class.
            raise HemifaceError(f"{self.name} cannot be run: {_REMEDY}.") from None
        self._probabilities(example[0])

    def _check(self, notes: Mapping[str, str]) -> None:
        if notes.get("format", FORMAT) != FORMAT:
            raise HemifaceError(f"{self.name} is for a newer Hemiface: update Hemiface to use it.")

    def _probabilities(self, one: NDArray[np.float32]) -> list[float]:
        scores = np.ravel(self._model(one[None])[0]).astype(float)
        if len(scores) != 6 or not ((scores >= 0).all() and 0 < scores.sum() < 6.001):
            raise HemifaceError(f"{self.name} does not give six probabilities: {_REMEDY}.")
        return (scores / scores.sum()).tolist()


class MeasuresModel(_Classifier):
    """Takes `FEATURES`, with NaN for what was not seen, and gives six probabilities."""

    shape = (len(FEATURES),)

    def __init__(
        self,
        path: Path = DEFAULT_MODEL,
        device: ComputeDevice = "cpu",
        model: Described | None = None,
    ) -> None:
        super().__init__(path, device, model)

    def __call__(self, performance: Performance, weak: Side) -> list[float]:
        return self._probabilities(features(performance, weak))

    def _check(self, notes: Mapping[str, str]) -> None:
        super()._check(notes)
        if notes.get("features") != ",".join(FEATURES):
            raise HemifaceError(
                f"{self.name} takes other inputs than this version's measures: "
                "train it again with `python -m tools.train.grade`."
            )


class MosaicModel(_Classifier):
    """Takes the nine pictures. Its six outputs are scaled to sum to one."""

    shape = (1, *mosaic.SHAPE)

    def __call__(self, tiles: Mapping[Movement, mosaic.MosaicTile]) -> list[float]:
        return self._probabilities(mosaic.mosaic(tiles))


Classifier = MeasuresModel | MosaicModel


@cache
def default_model() -> MeasuresModel:
    return MeasuresModel()


def open_classifier(path: Path | None, device: ComputeDevice = "cpu") -> Classifier:
    """Either kind, told apart by its input. A name in `OUR_MODELS` stands for that one."""
    path = path or DEFAULT_MODEL
    path = path if path.is_file() else OUR_MODELS.get(str(path), path)
    model = _read(path)
    for kind in (MeasuresModel, MosaicModel):
        if model.shapes == [kind.shape]:
            return kind(path, device, model)
    found = " and ".join("×".join(map(str, shape)) or "one number" for shape in model.shapes)
    raise HemifaceError(
        f"{path.name} has the wrong inputs: it takes {found or 'nothing'}, where a classifier "
        f"takes {len(FEATURES)} measures or a 1×200×1800 mosaic; {_REMEDY}."
    )


def _read(path: Path) -> Described:
    try:
        if path.stat().st_size > _LARGEST_BYTES:
            raise HemifaceError(f"{path.name} is over 1 GB: {_REMEDY}.")
        return describe(path.read_bytes())
    except OSError as error:
        raise HemifaceError(
            f"Cannot read the model {path} ({error.strerror}): check its name and permissions."
        ) from None
    except ValueError:
        raise HemifaceError(
            f"{path.name} is not an ONNX model that can be run: {_REMEDY}."
        ) from None
