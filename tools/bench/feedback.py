"""From a movement to the gauge that shows it, and to the tone, smoothing included.

The clock starts when the simulated face passes half of its movement, which is between two frames.
It stops when the drawn gauge passes half of its own, or the samples half of the tone's loudness.
A real camera's exposure, a screen's refresh and a sound card's buffer come on top.
"""

import os
import threading
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self
from unittest.mock import patch

import av
import numpy as np

from hemiface.face.analysis.result import Settings
from hemiface.live.capture.camera import SIZE_PX
from hemiface.live.plan import Plan
from hemiface.live.sound.speaker import BLOCK_SAMPLES, RATE_HZ, TONE_PEAK, Chime, Speaker
from hemiface.practice.logic.programme import Exercise, Programme
from hemiface.practice.mode import Coaching
from hemiface.screens.cli.running import run_live
from hemiface.store.recording import Recording
from tools.bench.display import virtual_display
from tools.bench.live import latency_row
from tools.bench.table import Row, print_table
from tools.paths import cache_dir

MOVEMENTS, FPS, TARGET_MS = 40, 30, 100
# The period is no whole number of frames, so the movements fall everywhere between two.
_FIRST_S, _PERIOD_S, _RISE_S, _HOLD_S = 4.0, 1.9137, 0.3, 0.6
_EFFORT, _EYE_MM = 0.4, 3.0
_STARTS_S = _FIRST_S + _PERIOD_S * np.arange(MOVEMENTS)
_PROGRAMME = Programme("", (Exercise("pucker", 50, 0.5, 0, 1.0, 5.0, quiet_eye_mm=_EYE_MM / 2),))


class TimedSpeaker(Speaker):
    """Takes samples as a sound card would, and notes when each block has been played."""

    def __init__(self, log: Path) -> None:
        super().__init__()
        self._log, self._closed = log, threading.Event()
        self._thread = threading.Thread(target=self._play)

    def chime(self, chime: Chime) -> None:
        """Left out, so that all that is heard is the tone."""

    def speak(self, samples: np.ndarray) -> None:
        """Mixed as usual, but silent."""
        super().speak(np.zeros_like(samples))

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._thread.join()

    def _play(self) -> None:
        block_s, heard = BLOCK_SAMPLES / RATE_HZ, []
        while not self._closed.wait(block_s - time.monotonic() % block_s):
            peak = np.abs(self.render(BLOCK_SAMPLES)).max()
            heard.append((time.time() + block_s, peak / TONE_PEAK))
        np.savetxt(self._log, heard)


def clip() -> Path:
    from tools.simulate import Move, Patient, Scene, Script, Synkinesis, frames, heads

    path = cache_dir("bench") / f"feedback-{MOVEMENTS}.mp4"
    if path.exists():
        return path
    joins = (Synkinesis("eye", "pucker", _EYE_MM / _EFFORT),)
    moves = tuple(
        Move(start_s, _HOLD_S, "pucker", _EFFORT, rise_s=_RISE_S, release_s=_RISE_S)
        for start_s in _STARTS_S.tolist()
    )
    patient = Patient(heads("train")[0], "left", synkinesis=joins)
    script = Script(moves[-1].end_s + 0.5, moves, sway_deg=1.0)
    draft = path.with_suffix(".draft")
    with av.open(str(draft), "w", format="mp4") as container:
        stream = container.add_stream("libx264", FPS, options={"preset": "ultrafast", "crf": "23"})
        stream.width, stream.height = SIZE_PX
        for picture, _ in frames(patient, script, Scene(SIZE_PX, 260), FPS):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        container.mux(stream.encode())
    return draft.replace(path)


def _delays_s(t_s: np.ndarray, level: np.ndarray) -> list[float]:
    """A movement that never showed counts as a whole hold late."""
    delays_s = []
    for start_s in _STARTS_S:
        during = (t_s > start_s) & (t_s < start_s + _RISE_S + _HOLD_S)
        held = level[during & (t_s > start_s + _RISE_S + 0.15)]
        passed = t_s[during & (level > np.median(held) / 2)] if held.any() else t_s[:0]
        delays_s.append(passed[0] - start_s - _RISE_S / 2 if len(passed) else _HOLD_S)
    return delays_s


def run() -> list[Row]:
    source = str(clip())
    with (
        TemporaryDirectory() as folder,
        virtual_display() as display,
        patch.dict(os.environ, display),
    ):
        drawn_log, heard_log = Path(folder) / "drawn", Path(folder) / "heard"
        modes = (
            Recording(Path(folder) / "session", "practice", video=False),
            Coaching(_PROGRAMME, speaker=partial(TimedSpeaker, heard_log)),
        )
        window = "tools.bench.timed_practice:TimedPracticeWindow"
        run_live(
            Plan(source, Settings("left"), modes=modes), False, True, window, _PROGRAMME, drawn_log
        )
        drawn, heard = np.loadtxt(drawn_log), np.loadtxt(heard_log)
    origin = drawn[:, 1].min()  # when the clip's clock read zero, by its most punctual frame
    return [
        latency_row(f"Movement to {name}, p95", _delays_s(at - origin, level), TARGET_MS)
        for name, at, level in (
            ("the side gauges", drawn[:, 0], drawn[:, 2]),
            ("the relaxed gauge", drawn[:, 0], drawn[:, 3]),
            ("the tone", heard[:, 0], heard[:, 1]),
        )
    ]


if __name__ == "__main__":
    print_table("Feedback", run())
