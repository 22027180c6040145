"""Plays a mixer through the computer's speaker, or says plainly that it cannot."""

import sys
from contextlib import suppress
from typing import Any, Self

import numpy as np

from hemiface.live.sound.chimes import RATE_HZ, Chime
from hemiface.live.sound.mixer import Mixer

# 5 ms. The callback needs the GIL, which by default a busy thread releases only that often.
BLOCK_SAMPLES = 240
_SWITCH_S = 0.001

NO_DEVICE = "No audio device was found, so there is no sound; connect a speaker."
NO_LIBRARY = "No audio device can be used, so there is no sound; install " + (
    "the package libportaudio2." if sys.platform == "linux" else "PortAudio."
)
STOPPED = "The audio device has stopped, so there is no sound; reconnect it."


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
