"""CUDA: its agreement with the processor, its failure midway, and what it does for live cameras.

Only the simulated demo patient is needed.
"""

import json
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any
from unittest.mock import Mock, patch

import numpy as np
from numpy.typing import NDArray

from hemiface.assets import DEMO_CLIP
from hemiface.face.analysis.core import Core
from hemiface.face.grading.classifier import OUR_MODELS, open_classifier
from hemiface.live.capture.video import Video
from hemiface.live.processes.child import usable_cores
from hemiface.tracking import nvidia, runtime
from hemiface.tracking.patches import EYE_DISTANCE_MM, eye_distance_px
from tools.bench.clips import FPS, clip_720p
from tools.bench.live import indices, latency_row, subscriber
from tools.bench.table import Row
from tools.bench.timing import HEMIFACE

_MOST_CAMERAS = 64
_SKIPPED = 0.01


def _followed(core: Core, frames: int) -> Iterator[tuple[NDArray[np.float32] | None, float]]:
    """Each frame's points in mm, and the seconds that it took."""
    with closing(Video.from_file(DEMO_CLIP)) as video:
        for picture, t_s in islice(video, frames):
            began_s = time.perf_counter()
            face, _ = core.process(picture, t_s)
            taken_s = time.perf_counter() - began_s
            mm = face.points * EYE_DISTANCE_MM / eye_distance_px(face.points) if face else None
            yield mm, taken_s
        core.photo(picture)


def agreement(frames: int) -> list[Row]:
    """Every input that a video, a photo and the classifiers give, run again on the processor."""
    worst, call = defaultdict[str, float](float), runtime._CheckedModel.__call__

    def compared(model: runtime._CheckedModel, batch: NDArray[Any]) -> runtime.ModelOutputs:
        results = call(model, batch)
        way = {(True, False): "captured", (False,): "not captured", (): "NOT ON THE GPU"}
        name = f"Input {batch.shape}, {way[tuple(model._captures)]}"
        for got, wanted in zip(results, model._on_cpu(batch), strict=True):
            share = np.abs(got - wanted).max() / max(1.0, np.abs(wanted).max())
            worst[name] = max(worst[name], float(share))
        return results

    with patch.object(runtime._CheckedModel, "__call__", compared):
        list(_followed(Core(), frames))
        for model in OUR_MODELS.values():
            open_classifier(model, "auto")
    most = runtime._AGREEMENT
    rows = [
        Row(name, f"{share:.1e} of the range", f"{most:g}", met=share <= most and "NOT" not in name)
        for name, share in worst.items()
    ]
    on_gpu, on_cpu = (list(_followed(Core(device=each), frames)) for each in ("auto", "cpu"))
    pairs = [(a, b) for (a, _), (b, _) in zip(on_gpu, on_cpu, strict=True)]
    steps = [a - b for a, b in pairs if a is not None and b is not None]
    apart_mm = np.linalg.norm([(step - step.mean(axis=0))[:, :2] for step in steps], axis=2)
    gpu_ms, cpu_ms = (1000 * np.mean([s for _, s in each[1:]]) for each in (on_gpu, on_cpu))
    return [
        *rows,
        Row("Points against the processor's own run", f"{apart_mm.mean():.3f} mm apart"),
        Row("A frame's analysis", f"{gpu_ms:.2f} ms; {cpu_ms:.2f} on the processor"),
    ]


def fallback(frames: int) -> list[Row]:
    """From halfway on, each call to the card raises, as after it has fallen off the bus."""
    core, lost = Core(), Mock(side_effect=RuntimeError("the card was lost"))
    following, before = _followed(core, frames), core.device
    seen = list(islice(following, frames // 2))
    call = runtime._CheckedModel.__call__

    def failing(model: runtime._CheckedModel, batch: NDArray[Any]) -> runtime.ModelOutputs:
        model._on_gpu = lost
        return call(model, batch)

    with (
        patch.object(runtime._CheckedModel, "__call__", failing),
        patch.object(runtime, "_open_on_gpu", lost),
    ):
        seen += following
    faces = sum(points is not None for points, _ in seen)
    slowest_ms = 1000 * max(taken_s for _, taken_s in seen[frames // 2 :])
    said = f"{before}, then {core.device}; {faces} of {frames} tracked; slowest {slowest_ms:.0f} ms"
    met = (before, core.device, faces) == ("cuda", "cpu", frames)
    return [Row("The card fails midway", said, "no frame lost", met=met)]


def _monitor(seconds: float, *options: str) -> subprocess.Popen[bytes]:
    source = str(clip_720p(FPS)), "--loop", "--duration", str(seconds)
    command = [*HEMIFACE, "monitor", *source, "--headless", "--json", *options]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def _latency(seconds: float, *options: str) -> Row:
    latencies_s = []
    with subscriber() as (endpoint, socket):
        process = _monitor(seconds, "--publish", endpoint, *options)
        while process.poll() is None:
            latencies_s += [time.time() - each["captured_at"] for each in indices(socket, 100)]
    device = json.loads(process.communicate()[0])["device"]
    return latency_row(f"One camera on {device}: to a subscriber, p95", latencies_s, 500 / FPS)


def _cameras(seconds: float) -> Iterator[Row]:
    """Twice as many at each step, until frames are skipped or one falls back to the processor."""
    count, kept_up = 2, True
    while kept_up and count <= _MOST_CAMERAS:
        processes = [_monitor(seconds) for _ in range(count)]
        summaries = [json.loads(process.communicate()[0]) for process in processes]
        skipped = max(each["skipped"] / (each["skipped"] + each["analysed"]) for each in summaries)
        on_card = sum(each["device"] == "cuda" for each in summaries)
        kept_up = skipped < _SKIPPED and on_card == count
        said = f"{on_card} on the card; the worst skips {skipped:.1%}"
        yield Row(f"{count} cameras at {FPS} fps, {usable_cores()} cores", said, met=kept_up)
        count *= 2


def run(seconds: float) -> list[Row]:
    if not (runtime.cuda_present() and (card := nvidia.find_gpu())):
        return [Row("NOT RUN", "there is no GPU to use: see `hemiface doctor`")]
    return [
        Row("Card", card.name),
        *agreement(240),
        *fallback(240),
        _latency(seconds),
        _latency(seconds, "--cpu"),
        *_cameras(seconds),
    ]
