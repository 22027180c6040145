"""Reads generated sound as a listener would."""

from typing import get_args

import numpy as np
from scipy.signal import fftconvolve

from hemiface.sound.chimes import RATE_HZ, Chime, chime_samples


def chimes_in(samples):
    """The chimes that sound in `samples`, in order."""
    found = []
    for chime in get_args(Chime):
        pattern = chime_samples(chime).astype(float)
        padded = np.concatenate([samples, np.zeros(len(pattern))])
        energy = pattern @ pattern
        match = fftconvolve(padded, pattern[::-1], "valid") / energy
        heard = fftconvolve(padded**2, np.ones(len(pattern)), "valid") / energy
        # The chime at its own loudness, with little else beside it but the tone.
        for at in np.flatnonzero((np.abs(match - 1) < 0.03) & (heard < 4)):
            if not any(name == chime and at - before < len(pattern) / 2 for before, name in found):
                found.append((at, chime))
    return [chime for _, chime in sorted(found)]


def pitch_hz(samples):
    spectrum = np.abs(np.fft.rfft(samples * np.hanning(len(samples))))
    return float(np.argmax(spectrum) * RATE_HZ / len(samples))
