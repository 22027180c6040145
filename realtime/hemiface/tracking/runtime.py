"""Running an ONNX model: on CUDA where that really works, otherwise on one CPU thread."""

import contextlib
import functools
import io
import logging
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import onnxruntime as ort
from numpy.typing import NDArray

from hemiface.tracking import nvidia

ComputeDevice = Literal["auto", "cpu"]
ModelOutputs = list[NDArray[np.float32]]

_log = logging.getLogger(__name__)

# The GPU may differ from the CPU by this share of an output's range: a fifth of a pixel of the
# mesh's crop. Rounding stays far below it and a broken driver far above.
_AGREEMENT = 1e-3


class OnnxModel:
    """A model with one input, whose first axis may be a batch."""

    device: Literal["cpu", "cuda"] = "cpu"

    def __init__(self, session: ort.InferenceSession) -> None:
        self._session = session
        self._input = session.get_inputs()[0].name

    def __call__(self, batch: NDArray[Any]) -> ModelOutputs:
        return self._session.run(None, {self._input: batch})


class _CapturedModel(OnnxModel):
    """Keeps buffers on the GPU and replays one captured CUDA graph for each size of batch."""

    def __init__(self, session: ort.InferenceSession, reference: OnnxModel) -> None:
        super().__init__(session)
        self._reference = reference
        self._graphs: dict[tuple[int, ...], tuple[Any, list[Any], Any, ort.RunOptions]] = {}

    def __call__(self, batch: NDArray[Any]) -> ModelOutputs:
        batch = np.ascontiguousarray(batch)
        if batch.shape not in self._graphs:
            self._bind(batch)
        source, results, binding, options = self._graphs[batch.shape]
        source.update_inplace(batch)
        self._session.run_with_iobinding(binding, options)
        return [result.numpy() for result in results]

    def _bind(self, batch: NDArray[Any]) -> None:
        # A captured graph holds addresses, so its outputs must exist before it first runs.
        source = ort.OrtValue.ortvalue_from_numpy(batch, "cuda", 0)
        results = [ort.OrtValue.ortvalue_from_numpy(a, "cuda", 0) for a in self._reference(batch)]
        binding = self._session.io_binding()
        binding.bind_ortvalue_input(self._input, source)
        for output, result in zip(self._session.get_outputs(), results, strict=True):
            binding.bind_ortvalue_output(output.name, result)
        options = ort.RunOptions()
        options.add_run_config_entry("gpu_graph_id", str(len(self._graphs) + 1))
        self._graphs[batch.shape] = source, results, binding, options


class _CheckedModel(OnnxModel):
    """Runs on the GPU only the shapes for which it has given the CPU's answers.

    After any failure it tries the GPU without captured graphs, which a model cannot have if CUDA
    lacks one of its operators. After another it stays on the CPU.
    """

    def __init__(self, model: Path | bytes, on_cpu: OnnxModel, example: NDArray[Any]) -> None:
        self._model, self._on_cpu, self._example = model, on_cpu, example
        self._captures = [True, False]  # the ways that have not failed yet
        self._on_gpu: OnnxModel | None = None
        self._checks: dict[tuple[int, ...], list[tuple[NDArray[Any], ModelOutputs]]] = {}
        self(example)
        self.device = "cuda" if self._captures else "cpu"

    def __call__(self, batch: NDArray[Any]) -> ModelOutputs:
        while self._captures:
            try:
                if self._on_gpu is None:
                    self._on_gpu = _open_on_gpu(self._model, self._on_cpu, self._captures[0])
                if batch.shape not in self._checks:
                    self._check(self._on_gpu, batch.shape)
                return self._on_gpu(batch)
            except Exception as error:  # ONNX Runtime's errors share no narrower base class.
                _log.info("CUDA failed (graph capture %s): %s", self._captures.pop(0), error)
                self._on_gpu, self._checks = None, {}
        if self.device == "cuda":
            self.device = "cpu"
            _log.warning("The GPU has failed, so the analysis goes on with the processor.")
        return self._on_cpu(batch)

    def _check(self, on_gpu: OnnxModel, shape: tuple[int, ...]) -> None:
        # Two inputs show that a replay reads new data.
        pair = self._example, np.flip(self._example)
        probes = (np.resize(np.concatenate(each), shape) for each in (pair, pair[::-1]))
        self._checks[shape] = [(probe, self._on_cpu(probe)) for probe in probes]
        # The shapes take turns, because running one can spoil the captured graph of another.
        for turn in (0, 1, 0):
            for probe, answers in (checks[turn] for checks in self._checks.values()):
                for got, wanted in zip(on_gpu(probe), answers, strict=True):
                    limit = _AGREEMENT * max(1.0, float(np.abs(wanted).max()))
                    if not np.abs(got - wanted).max() <= limit:
                        raise RuntimeError(f"its results for {probe.shape} differ from the CPU's")


class Described(NamedTuple):
    """A model, with its metadata and each input's shape beyond the batch."""

    content: bytes
    notes: dict[str, str]
    shapes: list[tuple[Any, ...]]


def describe(content: bytes) -> Described:
    try:
        session = _session(content, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base class.
        raise ValueError(error) from None
    shapes = [tuple(each.shape[1:]) for each in session.get_inputs()]
    return Described(content, session.get_modelmeta().custom_metadata_map, shapes)


def open_model(
    model: Path | bytes, example: NDArray[Any], device: ComputeDevice = "auto"
) -> OnnxModel:
    """Open a model and warm it up. The GPU is used for as long as it gives the CPU's answers."""
    on_cpu = OnnxModel(_session(model, ["CPUExecutionProvider"]))
    on_cpu(example)
    if device == "cpu" or not cuda_present():
        return on_cpu
    return _CheckedModel(model, on_cpu, example)


def _open_on_gpu(model: Path | bytes, on_cpu: OnnxModel, capture: bool) -> OnnxModel:
    # TF32 keeps ten bits, which would move landmarks by tenths of a pixel.
    settings = {
        "enable_cuda_graph": str(int(capture)),
        "use_tf32": "0",
        "cudnn_conv_algo_search": "HEURISTIC",
    }
    session = _session(model, [("CUDAExecutionProvider", settings), "CPUExecutionProvider"])
    if session.get_providers()[0] != "CUDAExecutionProvider":
        raise RuntimeError("its libraries did not load")
    session.disable_fallback()
    return _CapturedModel(session, on_cpu) if capture else OnnxModel(session)


def _session(model: Path | bytes, providers: list[Any]) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 4
    # It prints to standard output when it falls back, where `--json` allows nothing else.
    with contextlib.redirect_stdout(io.StringIO()):
        return ort.InferenceSession(model, options, providers=providers)


def has_gpu_build() -> bool:
    return "CUDAExecutionProvider" in ort.get_available_providers()


@functools.cache
def cuda_present() -> bool:
    """Whether there is a GPU worth trying. If so, load the CUDA libraries that pip installed."""
    if not (has_gpu_build() and (gpu := nvidia.find_gpu()) and gpu.usable):
        return False
    ort.set_default_logger_severity(4)
    with contextlib.redirect_stdout(io.StringIO()) as said:
        ort.preload_dlls()
    _log.info("Loaded CUDA's libraries. %s", said.getvalue())
    return True
