"""Speaks phrases in the patient's language. No call waits: the samples are made on a thread."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from typing import Self

import numpy as np

from hemiface.language import current_language, tr
from hemiface.live.sound.chimes import RATE_HZ
from hemiface.live.sound.recordings import read_speech, recording_path
from hemiface.live.sound.speaker import Speaker
from hemiface.live.sound.system_voice import system_voice

_PAUSE = np.zeros(round(0.3 * RATE_HZ), np.float32)  # between two phrases
_PREPARE_EVERY_S = 0.1  # so that getting ready takes little from the analysis


class Voice:
    """English comes from our recordings. Other languages, and a therapist's own words, come from
    the system's voice. What neither can say is passed over, which leaves the chimes.

    `phrases` are ours, in English. They are made ready in their order while nothing is to be said.
    """

    def __init__(self, speaker: Speaker, phrases: Iterable[str]) -> None:
        self._speaker, self._language = speaker, current_language()
        self._unready = deque(phrases)
        self._recorded = set(self._unready) if self._language == "en" else set()
        self._samples: dict[str, np.ndarray | None] = {}
        self._waiting: deque[str] = deque()
        self._cut_in = False  # so the next phrase needs no pause before it
        self._changed = threading.Condition()
        self._closed = False
        self._thread = threading.Thread(target=self._work, name="voice", daemon=True)

    def __enter__(self) -> Self:
        if self._speaker.problem is None:
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        if self._thread.is_alive():
            self._thread.join(1.0)

    @property
    def talking(self) -> bool:
        """It is false if the speaker has stopped, so that nothing waits for it."""
        busy = bool(self._waiting) or self._speaker.speaking
        return busy and self._thread.is_alive() and self._speaker.problem is None

    def say(self, phrases: Iterable[str], urgent: bool = False) -> None:
        """An urgent one cuts off what is being said. Any other waits its turn."""
        if self._speaker.problem is not None:
            return
        with self._changed:
            if urgent:
                self._waiting.clear()
                self._speaker.hush()
                self._cut_in = True
            self._waiting.extend(phrases)
            self._changed.notify()

    def _work(self) -> None:
        system = system_voice(self._language)
        while (phrase := self._next_to_make()) is not None:
            if phrase not in self._samples:
                self._samples[phrase] = self._make(phrase, system)

    def _next_to_make(self) -> str | None:
        """Hands the speaker all that is ready to be said. None once it is closed."""
        with self._changed:
            while not self._closed:
                while self._waiting and self._waiting[0] in self._samples:
                    if (samples := self._samples[self._waiting[0]]) is not None:
                        if self._speaker.speaking and not self._cut_in:
                            self._speaker.speak(_PAUSE)
                        self._speaker.speak(samples)
                        self._cut_in = False
                    self._waiting.popleft()
                if self._waiting:
                    return self._waiting[0]
                if not self._changed.wait(_PREPARE_EVERY_S if self._unready else None):
                    return self._unready.popleft()
        return None

    def _make(self, phrase: str, system: Callable[[str], np.ndarray | None]) -> np.ndarray | None:
        return (
            read_speech(recording_path(phrase)) if phrase in self._recorded else system(tr(phrase))
        )
