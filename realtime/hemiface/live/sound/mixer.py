"""Turns what should be heard into samples. It knows no device and no clock."""

import threading
from collections import deque

import numpy as np

from hemiface.live.sound.chimes import RATE_HZ, Chime, chime_samples

# The tone rises by a fifth and grows to this peak, which is well under a chime's.
TONE_LOW_HZ, TONE_HIGH_HZ = 330.0, 495.0
TONE_PEAK = 0.2
# Long enough to hide the steps between camera frames, short enough to add no felt delay.
_GLIDE_S = 0.008
# A tone that is no longer being updated no longer reflects the face, so it stops after this long.
TONE_STALE_S = 1.0
ALARM_EVERY_S = 5.0
_FADE_SAMPLES = round(_GLIDE_S * RATE_HZ)


class Mixer:
    """Any thread may say what to play while the device's thread renders it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._queued = np.zeros(0, np.float32)
        self._speech: deque[np.ndarray] = deque()
        self._wanted = self._level = self._phase = self._tone_age_s = 0.0
        self._alarm = np.zeros(0, np.float32)
        self._alarm_at = 0

    def chime(self, chime: Chime) -> None:
        """Play a chime once, after any that is still sounding."""
        samples = chime_samples(chime)
        with self._lock:
            self._queued = np.concatenate([self._queued, samples])

    @property
    def speaking(self) -> bool:
        return bool(self._speech)

    def speak(self, samples: np.ndarray) -> None:
        """After any speech that is waiting. It gives way to chimes, and sounds over the tone."""
        with self._lock:
            self._speech.append(samples)

    def hush(self) -> None:
        """Cut the speech short, fading it so that there is no click."""
        with self._lock:
            tails = [each[:_FADE_SAMPLES] for each in self._speech][:1]
            self._speech = deque(tail * np.linspace(1, 0, len(tail)) for tail in tails)

    def tone(self, level: float) -> None:
        """Set the tone, from 0 (silent) to 1, for the next `TONE_STALE_S` at most."""
        with self._lock:
            self._wanted, self._tone_age_s = min(1.0, max(0.0, level)), 0.0

    def alarm(self, sounding: bool) -> None:
        """Repeat the alarm until told otherwise. Saying the same again changes nothing."""
        if sounding == bool(len(self._alarm)):
            return
        cycle = np.zeros(round(ALARM_EVERY_S * RATE_HZ) if sounding else 0, np.float32)
        if sounding:
            burst = chime_samples("alarm")
            cycle[: len(burst)] = burst
        with self._lock:
            self._alarm, self._alarm_at = cycle, 0

    def render(self, count: int) -> np.ndarray:
        """The next `count` samples."""
        with self._lock:
            samples = self._render_tone(count)
            chime, self._queued = self._queued[:count], self._queued[count:]
            samples[: len(chime)] += chime
            self._add_speech(samples[len(chime) :])
            if len(self._alarm):
                samples += self._alarm[(self._alarm_at + np.arange(count)) % len(self._alarm)]
                self._alarm_at += count
        return np.clip(samples, -1, 1).astype(np.float32)

    def _add_speech(self, samples: np.ndarray) -> None:
        while len(samples) and self._speech:
            speech = self._speech[0]
            count = min(len(samples), len(speech))
            samples[:count] += speech[:count]
            samples, self._speech[0] = samples[count:], speech[count:]
            if count == len(speech):
                self._speech.popleft()

    def _render_tone(self, count: int) -> np.ndarray:
        t_s = np.arange(1, count + 1) / RATE_HZ
        wanted = self._wanted if self._tone_age_s < TONE_STALE_S else 0.0
        self._tone_age_s += count / RATE_HZ
        if not count or (wanted == 0 and self._level < 1e-4):
            return np.zeros(count)
        level = wanted + (self._level - wanted) * np.exp(-t_s / _GLIDE_S)
        pitch_hz = TONE_LOW_HZ + (TONE_HIGH_HZ - TONE_LOW_HZ) * level
        phase = self._phase + 2 * np.pi * np.cumsum(pitch_hz) / RATE_HZ
        self._level, self._phase = float(level[-1]), float(phase[-1] % (2 * np.pi))
        return TONE_PEAK * level * (0.85 * np.sin(phase) + 0.15 * np.sin(2 * phase))
