"""Speaks phrases in the patient's language. No call waits: the samples are made on a thread."""

import re
import shutil
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import av
import numpy as np

from hemiface.language import Language, current_language, tr
from hemiface.live.sound.speaker import RATE_HZ, Speaker

RECORDINGS = Path(__file__).with_name("english")  # made by `tools.voice`
_PEAK = 0.7  # with the tone at its loudest, the sum does not clip
_SILENT_SHARE, _MARGIN_S = 0.02, 0.03

_WORDS_A_MINUTE = "150"  # a little slower than usual
_PATIENCE_S = 20.0
# The file is written in the folder that the program starts in.
_FILE = "speech.wav"
_WINDOWS = """
$ErrorActionPreference = 'Stop'
Add-Type -AssemblyName System.Speech
$voice = New-Object System.Speech.Synthesis.SpeechSynthesizer
$fitting = @($voice.GetInstalledVoices() | Where-Object {{
    $_.Enabled -and $_.VoiceInfo.Culture.TwoLetterISOLanguageName -eq '{language}' }})
$voice.SelectVoice($fitting[0].VoiceInfo.Name)
$voice.SetOutputToWaveFile((Join-Path $PWD.Path '{file}'))
$reader = New-Object IO.StreamReader([Console]::OpenStandardInput(), [Text.Encoding]::UTF8)
$voice.Speak($reader.ReadToEnd())
$voice.Dispose()
"""

_PAUSE = np.zeros(round(0.3 * RATE_HZ), np.float32)  # between two phrases
_PREPARE_EVERY_S = 0.1  # so that getting ready takes little from the analysis


def recording_path(phrase: str) -> Path:
    return RECORDINGS / f"{'-'.join(re.findall('[a-z]+', phrase.lower()))[:60]}.opus"


def read_speech(path: Path) -> np.ndarray:
    """At the mixer's rate and one loudness, without the silence before and after."""
    resampler = av.AudioResampler("flt", "mono", RATE_HZ)
    with av.open(str(path)) as container:
        frames = [*container.decode(audio=0), None]
    blocks = [out.to_ndarray()[0] for frame in frames for out in resampler.resample(frame)]
    samples = np.concatenate([np.zeros(1, np.float32), *blocks])
    if not (peak := np.abs(samples).max()):
        return samples[:0]
    loud = np.flatnonzero(np.abs(samples) > _SILENT_SHARE * peak)
    margin = round(_MARGIN_S * RATE_HZ)
    return samples[max(loud[0] - margin, 0) : loud[-1] + margin] * (_PEAK / peak)


# The operating system's own voice, which works offline. It writes a file, which our mixer plays:
# the voice then stays in step with the chimes, and can be cut off. Words go through standard input,
# since other users can read a command line.
def system_voice(language: Language) -> Callable[[str], np.ndarray | None]:
    """What gives a text's samples, or None if this computer cannot say it in that language."""
    command = _command(language)

    def render(text: str) -> np.ndarray | None:
        if command is None:
            return None
        plain = re.sub(r"[\[\]]", " ", text)  # eSpeak and macOS read [[this]] as commands
        try:
            with TemporaryDirectory(prefix="hemiface-") as folder:
                _run(command, plain, folder)
                return read_speech(Path(folder, _FILE))
        except (OSError, subprocess.SubprocessError, av.FFmpegError):
            return None

    return render


def _command(language: Language) -> list[str] | None:
    if sys.platform == "win32":
        script = _WINDOWS.format(language=language, file=_FILE)
        return ["powershell", "-NoProfile", "-NonInteractive", "-Command", script]
    if sys.platform == "darwin":
        if (voice := _mac_voice(language)) is None:
            return None
        output = ["-o", _FILE, "--data-format=LEI16@22050"]
        return ["say", "-v", voice, "-r", _WORDS_A_MINUTE, *output, "-f", "-"]
    if (program := shutil.which("espeak-ng") or shutil.which("espeak")) is None:
        return None
    return [program, "-v", language, "-s", _WORDS_A_MINUTE, "-b", "1", "-w", _FILE, "--stdin"]


def _mac_voice(language: Language) -> str | None:
    try:
        listed = _run(["say", "-v", "?"])
    except (OSError, subprocess.SubprocessError):
        return None
    names = re.findall(rf"^(.+?)\s+{language}[_-]\w+\s+#", listed, re.MULTILINE)
    # The list is alphabetical, and holds joke voices.
    usual = ("Samantha", "Daniel", "Mónica", "Paulina", "Thomas", "Amélie", "Anna")
    return min(names, key=lambda name: not name.startswith(usual), default=None)


def _run(command: list[str], text: str = "", folder: str | None = None) -> str:
    return subprocess.run(
        command,
        input=text,
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=_PATIENCE_S,
        check=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ).stdout


class Voice:
    """The speaker of phrases. English comes from our recordings, and other languages and a
    therapist's words from the system's voice. What neither can say is left to the chimes.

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
