"""The labelled faces that training draws on. Each set is made once, and cached."""

import os
import pickle
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from typing import TypeVar

import cv2

from tools.paths import cache_dir
from tools.simulate import Patient
from tools.simulate.truth import head_of
from tools.train.tracker import simulated_faces, teachers
from tools.train.tracker.samples import Sources
from tools.train.tracker.tile import Labelled

T = TypeVar("T")
Made = TypeVar("Made")

_CALIBRATING_EVERY = 40  # of the real photos, which are never learnt from

cv2.setNumThreads(1)  # A worker that is forked once OpenCV has threads waits for them for ever.


def cached(name: str, make: Callable[[], T]) -> T:
    path = cache_dir("tracker") / f"{name}.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps(make()))
    made: T = pickle.loads(path.read_bytes())
    return made


def on_every_core(work: Callable[[T], Made], items: Iterable[T]) -> list[Made]:
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))


def real_faces(calibrating: bool = False) -> list[Labelled]:
    faces = cached("fairface", teachers.fairface)
    return [f for n, f in enumerate(faces) if (n % _CALIBRATING_EVERY == 0) == calibrating]


def simulated(name: str, sittings: list[tuple[str, int]]) -> list[Labelled]:
    def make() -> list[Labelled]:
        on_every_core(_prepare, {head.partition("_aged")[0] for head, _ in sittings})
        return list(chain(*on_every_core(simulated_faces.sit, sittings)))

    return cached(name, make)


def _prepare(head: str) -> None:
    head_of(Patient(head))


def sources() -> Sources:
    real = real_faces()
    return {
        "ordinary": real,
        "covered": [face for face in real if (face.covered[teachers.EYES_AND_MOUTH] == 1).any()],
        "studio": cached("london", teachers.studio),
        "draped": simulated("draped", simulated_faces.draped_sittings()),
        "avatar": simulated("avatar", simulated_faces.avatar_sittings()),
    }
