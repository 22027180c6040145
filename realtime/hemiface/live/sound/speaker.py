"""Chimes, the tone and speech through the speaker, or a plain word that there is no sound."""

import sys
import threading
from collections import deque
from contextlib import suppress
from functools import cache
from typing import Any, Literal, NamedTuple, Self

import numpy as np

RATE_HZ = 48_000

Chime = Literal["start", "hold", "release", "open_eyes", "done", "pause", "notice", "alarm"]

_G4, _A4, _C5, _E5, _G5, _A5, _C6 = 392.0, 440.0, 523.25, 659.26, 783.99, 880.0, 1046.5
# Shorter edges than this are heard as a click.
_EDGE_S = 0.008

# The tone rises by a fifth and grows to this peak, which is well under a chime's.
TONE_LOW_HZ, TONE_HIGH_HZ = 330.0, 495.0
TONE_PEAK = 0.2
# Long enough to hide the steps between camera frames, short enough to add no felt delay.
_GLIDE_S = 0.008
# A tone that is no longer being updated no longer reflects the face, so it stops after this long.
TONE_STALE_S = 1.0
ALARM_EVERY_S = 5.0
_FADE_SAMPLES = round(_GLIDE_S * RATE_HZ)

# 5 ms. The callback needs the GIL, which by default a busy thread releases only that often.
BLOCK_SAMPLES = 240
_SWITCH_S = 0.001

NO_DEVICE = "No audio device was found, so there is no sound; connect a speaker."
NO_LIBRARY = "No audio device can be used, so there is no sound; install " + (
    "the package libportaudio2." if sys.platform == "linux" else "PortAudio."
)
STOPPED = "The audio device has stopped, so there is no sound; reconnect it."


class _Tune(NamedTuple):
    notes: tuple[tuple[float, float], ...]  # each note's start_s and pitch_hz
    ring_s: float
    peak: float = 0.4


# They differ in tune and in rhythm, so that one poor ear can tell them apart. Every note lies
# between 390 and 1050 Hz: a laptop's speaker gives little below that, and older ears lose what is
# far above it.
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


class Mixer:
    """What turns chimes, speech, the tone and the alarm into samples, with no device or clock. Any
    thread may say what to play while the device's thread renders it."""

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


class Speaker(Mixer):
    """A mixer that is heard while it is open. Without a device, every call is harmless."""

    def __init__(self) -> None:
        super().__init__()
        self._stream: Any = None
        self._problem: str | None = None

    @property
    def problem(self) -> str | None:
        """Why nothing can be heard, in one sentence. A device can also go away while in use."""
        if self._stream is not None and not self._stream.active:
            return STOPPED
        return self._problem

    def chime(self, chime: Chime) -> None:
        # With no device to drain it, the queue would only grow.
        if self.problem is None:
            super().chime(chime)

    def reopen(self) -> None:
        """Try again, if there is no sound. PortAudio lists devices only as it starts."""
        if self.problem in (STOPPED, NO_DEVICE):
            self.__exit__()
            if sounddevice := sys.modules.get("sounddevice"):
                with suppress(sounddevice.PortAudioError):
                    sounddevice._terminate()
                with suppress(sounddevice.PortAudioError):
                    sounddevice._initialize()
            self.__enter__()

    def __enter__(self) -> Self:
        try:
            import sounddevice  # Loads PortAudio, which Linux does not always have.
        except Exception as error:  # its own class of error cannot be named unless it loads
            self._problem = NO_LIBRARY if isinstance(error, OSError) else NO_DEVICE
            return self
        try:
            # PortAudio sends a single channel to both sides of a stereo device.
            stream = sounddevice.OutputStream(
                samplerate=RATE_HZ,
                blocksize=BLOCK_SAMPLES,
                channels=1,
                dtype="float32",
                latency="low",
                callback=self._fill,
            )
            stream.start()
            sys.setswitchinterval(_SWITCH_S)
        except sounddevice.PortAudioError:
            self._problem = NO_DEVICE
        else:
            self._stream, self._problem = stream, None
        return self

    def __exit__(self, *_: object) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            stream.close()

    def _fill(self, block: np.ndarray, count: int, *_: object) -> None:
        block[:, 0] = self.render(count)
