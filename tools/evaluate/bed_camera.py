"""A simulated night as a bed sees it: through its mishaps, the tracker and the pixel checks."""

import hashlib
import inspect
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hemiface.bedside.logic import liveness, picture
from hemiface.bedside.logic.picture import PictureReader, PictureSigns
from hemiface.live.capture.video import Video
from hemiface.tracking.face import Face, Picture
from tools.evaluate import filmed
from tools.evaluate.mishaps import encoded, with_clock
from tools.evaluate.nights import Night
from tools.simulate import render, truth_at

Seen = tuple[float, Face | None, PictureSigns]


def pictures(night: Night) -> Iterator[Picture]:
    plain = _plain(night)
    return encoded(plain, night.fps, **dict(night.encoder)) if night.encoder else plain


def seen(night: Night) -> list[Seen]:
    return _tracked(night, ((n / night.fps, each) for n, each in enumerate(pictures(night))))


def seen_in_video(path: Path, fps: float) -> list[Seen]:
    """As a camera of that rate would have filmed it."""

    def thinned() -> Iterator[tuple[float, Picture]]:
        number = 0
        for each, t_s in Video.from_file(path):
            if t_s * fps >= number - 1e-6:
                yield number / fps, each
                number += 1

    return _tracked((path.name, path.stat().st_size, fps), thinned())


def _tracked(key: object, timed: Iterator[tuple[float, Picture]]) -> list[Seen]:
    def track() -> list[Seen]:
        tracker, reader, made = filmed.shared_core().tracker, PictureReader(), []
        tracker.reset()
        for t_s, each in timed:
            face = tracker.track(each, t_s)
            made.append((t_s, face, reader.read(each, face, t_s)))
        return made

    readers = "".join(map(inspect.getsource, (liveness, picture)))
    return filmed.cached((key, hashlib.sha256(readers.encode()).hexdigest()), track)


def _plain(night: Night) -> Iterator[Picture]:
    last = np.zeros((*night.scene.size_px[::-1], 3), np.uint8)
    for number in range(round(night.script.duration_s * night.fps)):
        t_s = number / night.fps
        if night.unlit_s[0] <= t_s < night.unlit_s[1]:
            last = np.zeros_like(last)
        elif t_s < night.frozen_s:
            patient = (
                night.weakened if night.weakened and t_s >= night.weakened_s else night.patient
            )
            truth = truth_at(patient, night.script, night.scene, t_s)
            last = render(patient, truth, night.scene)
            for cover in night.covers:
                if cover.start_s <= t_s < cover.end_s:
                    last = cover.paint(last, truth.face(), night.scene.light.level)
        yield with_clock(last, t_s) if night.encoder else last
