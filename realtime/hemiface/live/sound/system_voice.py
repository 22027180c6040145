"""The operating system's own voice, which works offline.

It writes a file, which our mixer plays: the voice then stays in step with the chimes, and can be
cut off. Words go through standard input, since other users can read a command line.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np

from hemiface.language import Language
from hemiface.live.sound.recordings import read_speech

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
