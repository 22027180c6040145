"""Reads generated sound as a listener would."""

from typing import get_args

import numpy as np
from scipy.signal import oaconvolve

from hemiface.live.sound.speaker import RATE_HZ, Chime, chime_samples


def chimes_in(samples):
    """The chimes that sound in `samples`, in order."""
    found, taken = [], np.zeros(len(samples), bool)
    # The longest first, since a short chime can be one note of a long one.
    for chime in sorted(get_args(Chime), key=lambda chime: -len(chime_samples(chime))):
        pattern = chime_samples(chime).astype(float)
        if len(pattern) > len(samples):
            continue
        match = oaconvolve(samples, pattern[::-1], "valid") / (pattern @ pattern)
        running = np.concatenate([[0], np.cumsum(np.square(samples, dtype=float))])
        heard = (running[len(pattern) :] - running[: -len(pattern)]) / (pattern @ pattern)
        # The chime at its own loudness, with little else beside it but the tone.
        near = np.flatnonzero((np.abs(match - 1) < 0.03) & (heard < 4))
        for at in near[np.argsort(heard[near] - 2 * match[near])]:
            if not taken[at + len(pattern) // 2]:
                taken[at : at + len(pattern)] = True
                found.append((at, chime))
    return [chime for _, chime in sorted(found)]


def pitch_hz(samples):
    spectrum = np.abs(np.fft.rfft(samples * np.hanning(len(samples))))
    return float(np.argmax(spectrum) * RATE_HZ / len(samples))
