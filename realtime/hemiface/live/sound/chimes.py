"""The chimes. They differ in tune and in rhythm, so that one poor ear can tell them apart.

Every note lies between 390 and 1050 Hz: a laptop's speaker gives little below that, and older
ears lose what is far above it.
"""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np

RATE_HZ = 48_000

Chime = Literal["start", "hold", "release", "open_eyes", "done", "pause", "notice", "alarm"]

_G4, _A4, _C5, _E5, _G5, _A5, _C6 = 392.0, 440.0, 523.25, 659.26, 783.99, 880.0, 1046.5
# Shorter edges than this are heard as a click.
_EDGE_S = 0.008


class _Tune(NamedTuple):
    notes: tuple[tuple[float, float], ...]  # each note's start_s and pitch_hz
    ring_s: float
    peak: float = 0.4


_TUNES: dict[Chime, _Tune] = {
    "start": _Tune(((0.0, _C5), (0.16, _G5)), 0.5),
    "hold": _Tune(((0.0, _E5),), 0.3, peak=0.25),
    "release": _Tune(((0.0, _G5), (0.28, _C5)), 0.7),
    "open_eyes": _Tune(((0.0, _C5), (0.13, _E5), (0.26, _G5), (0.39, _C6)), 0.6),
    "done": _Tune(((0.0, _G4), (0.0, _C5), (0.3, _E5), (0.3, _G5), (0.6, _C5), (0.6, _C6)), 1.1),
    "pause": _Tune(((0.0, _G4), (0.22, _G4)), 0.3),
    "notice": _Tune(((0.0, _E5), (0.35, _A4)), 0.6, peak=0.55),
    "alarm": _Tune(((0.0, _A5), (0.3, _A5), (0.6, _A5), (1.2, _E5), (1.5, _A5)), 0.28, peak=0.9),
}


@cache
def chime_samples(chime: Chime) -> np.ndarray:
    tune = _TUNES[chime]
    t_s = np.arange(round(tune.ring_s * RATE_HZ)) / RATE_HZ
    edges = np.clip(np.minimum(t_s, t_s[-1] - t_s) / _EDGE_S, 0, 1)
    envelope = edges * np.exp(-3.5 * t_s / tune.ring_s)
    samples = np.zeros(round(tune.notes[-1][0] * RATE_HZ) + len(t_s))
    for start_s, pitch_hz in tune.notes:
        phase = 2 * np.pi * pitch_hz * t_s
        note = np.sin(phase) + 0.3 * np.sin(2 * phase) + 0.1 * np.sin(3 * phase)
        start = round(start_s * RATE_HZ)
        samples[start : start + len(t_s)] += envelope * note
    return (samples * tune.peak / np.abs(samples).max()).astype(np.float32)
