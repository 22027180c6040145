"""The GPU's path, on real sessions and bindings whose memory is the CPU's."""

import numpy as np
import onnxruntime as ort
import pytest

from hemiface.tracking import runtime
from hemiface.tracking.patches import SHEET_SHAPE
from hemiface.tracking.reader import MODEL

SHEETS = np.random.default_rng(1).integers(256, size=(5, *SHEET_SHAPE), dtype=np.uint8)


@pytest.fixture
def gpu(monkeypatch):
    real_session, real_value = runtime._session, ort.OrtValue.ortvalue_from_numpy

    class Gpu:
        loads = captures = True
        stale = lost = alternation_spoils = False
        wrong_batch = None
        graph_ids = set()  # noqa: RUF012

        def __init__(self, session):
            self.session = session

        def __getattr__(self, name):
            return getattr(self.session, name)

        def get_providers(self):
            return ["CUDAExecutionProvider" if self.loads else "CPUExecutionProvider"]

        def run_with_iobinding(self, binding, options):
            if self.lost:
                raise RuntimeError("CUDA failure 719")
            graph_id = options.get_run_config_entry("gpu_graph_id")
            spoilt = self.alternation_spoils and graph_id < max(self.graph_ids, default="")
            if not ((self.stale or spoilt) and graph_id in self.graph_ids):
                self.session.run_with_iobinding(binding, options)
            self.graph_ids.add(graph_id)

        def run(self, names, inputs):
            if self.lost:
                raise RuntimeError("CUDA failure 719")
            wrong = self.stale or len(*inputs.values()) == self.wrong_batch
            return [result + 10 * wrong for result in self.session.run(names, inputs)]

    def session(model, providers):
        on_cpu = real_session(model, providers[-1:])
        if len(providers) == 1:
            return on_cpu
        if providers[0][1]["enable_cuda_graph"] == "1" and not Gpu.captures:
            raise RuntimeError("not all nodes are on the GPU")
        return Gpu(on_cpu)

    monkeypatch.setattr(runtime, "cuda_present", lambda: True)
    monkeypatch.setattr(runtime, "_session", session)
    monkeypatch.setattr(ort.OrtValue, "ortvalue_from_numpy", lambda a, *_: real_value(a.copy()))
    return Gpu


@pytest.mark.parametrize("captures", [True, False])
def test_a_gpu_that_agrees_is_used_with_a_graph_for_each_batch_size(gpu, captures):
    gpu.captures = captures
    model, on_cpu = (runtime.open_model(MODEL, SHEETS[:2], device) for device in ("auto", "cpu"))
    assert (model.device, on_cpu.device) == ("cuda", "cpu")
    for batch in (SHEETS[2:4], SHEETS[:3], SHEETS[3:]):
        np.testing.assert_allclose(model(batch)[0], on_cpu(batch)[0], atol=1e-4)
    assert len(gpu.graph_ids) == 2 * captures


@pytest.mark.parametrize(("fault", "value"), [("loads", False), ("stale", True)])
def test_a_gpu_that_does_not_load_or_is_wrong_gives_way_to_the_cpu(gpu, fault, value):
    setattr(gpu, fault, value)
    assert runtime.open_model(MODEL, SHEETS[:2]).device == "cpu"


@pytest.mark.parametrize(
    ("faults", "device"),
    [
        ({"captures": False, "wrong_batch": 3}, "cpu"),
        ({"alternation_spoils": True}, "cuda"),  # without captured graphs
        ({"lost": True}, "cpu"),
    ],
)
def test_a_gpu_that_goes_wrong_midway_spoils_no_result(gpu, caplog, faults, device):
    gpu.captures = faults.get("captures", True)
    model, on_cpu = (runtime.open_model(MODEL, SHEETS[:2], each) for each in ("auto", "cpu"))
    assert model.device == "cuda"
    for fault, value in faults.items():
        setattr(gpu, fault, value)
    for batch in (SHEETS[2:4], SHEETS[:3], SHEETS[3:], SHEETS[2:]):
        np.testing.assert_allclose(model(batch)[0], on_cpu(batch)[0], atol=1e-4)
    assert model.device == device
    assert caplog.text.count("The GPU has failed") == (device == "cpu")


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_driver_without_cudas_libraries_falls_back_quietly(monkeypatch, capsys):
    monkeypatch.setattr(runtime, "cuda_present", lambda: True)
    points, *_ = runtime.open_model(MODEL, SHEETS[:2])(SHEETS[:2])
    assert np.isfinite(points).all()
    assert capsys.readouterr().out == ""


def test_the_benchmark_compares_each_shape_and_follows_a_face_through_a_failure(gpu):
    from tools.bench import gpu as benchmark

    rows = [*benchmark.agreement(4), *benchmark.fallback(4)]
    judged = [row for row in rows if row.target]
    assert len(judged) >= 4
    assert all(row.met for row in judged), judged
