"""Simulated patients as the real tracker sees them, cached until either of the two changes."""

import hashlib
import os
import pickle
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from typing import TypeVar

import cv2
import numpy as np

from hemiface.face.analysis.core import Core
from hemiface.tracking.face import Face, Picture
from hemiface.tracking.skin import SkinReader, halves
from hemiface.tracking.tracker import Tracker
from hemiface.vocabulary import Movement
from tools.paths import REPO, cache_dir
from tools.simulate import Patient, Scene, Script, frames, still

Item = TypeVar("Item")
Made = TypeVar("Made")
Trace = list[tuple[float, Face | None]]

_SIMULATOR = "tools/simulate/**/*.py"
_INPUTS = {
    "renders": [_SIMULATOR],
    "traces": ["realtime/hemiface/tracking/*.py", "models/[rst]*.onnx", _SIMULATOR],
}


def video(patient: Patient, script: Script, scene: Scene, fps: float) -> Trace:
    def track() -> Trace:
        return traced(
            (shot.picture, shot.truth.t_s) for shot in frames(patient, script, scene, fps)
        )

    return cached((patient, script, scene, fps), track)


def traced(pictures: Iterable[tuple[Picture, float]]) -> Trace:
    core = shared_core()
    core.reset()
    return [(t_s, core.process(picture, t_s)[0]) for picture, t_s in pictures]


def photos(patient: Patient, shots: Sequence[tuple[Movement, Scene]]) -> list[Face | None]:
    """One series, in which each pose comes once."""

    def track() -> list[Face | None]:
        return series(rendered(patient, shots))

    return cached((patient, tuple(shots)), track)


def series(pictures: Mapping[Movement, Picture]) -> list[Face | None]:
    tracker, skin = _photo_readers()
    found = {m: face for m, picture in pictures.items() if (face := tracker.photo(picture))}
    faces = skin.series({m: (f, halves(pictures[m], f)) for m, f in found.items()})
    return [faces.get(pose) for pose in pictures]


def on_every_core(work: Callable[[Item], Made], items: Iterable[Item]) -> list[Made]:
    """Set HEMIFACE_JOBS to use fewer."""
    jobs = int(os.environ.get("HEMIFACE_JOBS", os.cpu_count() or 1))
    if jobs == 1:
        return list(map(work, items))
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        return list(pool.map(work, items))


def rendered(patient: Patient, shots: Sequence[tuple[Movement, Scene]]) -> dict[Movement, Picture]:
    """Kept apart from the traces, since rendering costs more and outlasts a tracker."""

    def render() -> dict[Movement, Picture]:
        pictures = {pose: still(patient, pose, scene).picture for pose, scene in shots}
        return {pose: cv2.imencode(".jpg", picture)[1] for pose, picture in pictures.items()}

    jpegs = cached((patient, tuple(shots)), render, "renders")
    return {pose: np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)) for pose, jpeg in jpegs.items()}


def cached(key: object, make: Callable[[], Made], kind: str = "traces") -> Made:
    name = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
    path = cache_dir(f"{kind}/{_fingerprint(kind)}") / name
    if not path.exists():
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(pickle.dumps(make()))
        partial.replace(path)
    return pickle.loads(path.read_bytes())


@cache
def shared_core() -> Core:
    return Core(device="cpu")


@cache
def _photo_readers() -> tuple[Tracker, SkinReader]:
    """Apart from the core, which needs the classifier that these photos may be about to train."""
    return Tracker("cpu"), SkinReader()


@cache
def _fingerprint(kind: str) -> str:
    """Set HEMIFACE_TRACES or HEMIFACE_RENDERS to a name of your own to keep them through edits."""
    files = sorted(path for pattern in _INPUTS[kind] for path in REPO.glob(pattern))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]
    return os.environ.get(f"HEMIFACE_{kind.upper()}", digest)
