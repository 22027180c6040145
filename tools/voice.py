"""Render the English phrases that have no recording yet: python -m tools.voice [--check]

It needs piper-tts and huggingface_hub and, for --check, transformers and torch. Piper is under the
GPL, so install these in an environment of their own. Its voice is made from LJ Speech, which is in
the public domain. Delete a recording to have it made again: no two renderings are alike.
"""

import argparse
import re
import sys
from pathlib import Path

import av
import numpy as np

from hemiface.clinic.mode.prompts import PHRASES as EXAMINATION
from hemiface.live.sound.speaker import RATE_HZ
from hemiface.live.sound.voice import RECORDINGS, read_speech, recording_path
from hemiface.practice.narration import PHRASES as PRACTICE

PHRASES = tuple(dict.fromkeys((*PRACTICE, *EXAMINATION)))
_VOICE = ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx")
_RECOGNISER, _RECOGNISER_HZ = "openai/whisper-base", 16_000
_NOISE = 0.4  # half of Piper's own, which slurs short words
_SLOWNESS = (1.2, 1.0, 1.4, 1.1, 1.3)  # of each try
_DIGITS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def render(phrases: list[str], slowness: float) -> None:
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice, SynthesisConfig

    repository, model = _VOICE
    voice = PiperVoice.load(*(hf_hub_download(repository, model + end) for end in ("", ".json")))
    settings = SynthesisConfig(length_scale=slowness, noise_scale=_NOISE, noise_w_scale=_NOISE)
    for phrase in phrases:
        chunks = list(voice.synthesize(f"{phrase}.", settings))
        rate_hz = chunks[0].sample_rate
        pause = np.zeros(rate_hz // 4, np.float32)
        parts = [part for chunk in chunks for part in (chunk.audio_float_array, pause)]
        _write(recording_path(phrase), 0.8 * np.concatenate(parts), rate_hz)


def _write(path: Path, samples: np.ndarray, rate_hz: int) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libopus", RATE_HZ, layout="mono", bit_rate=28_000)
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate = rate_hz
        container.mux([*stream.encode(frame), *stream.encode()])


def misheard(phrases: list[str]) -> dict[str, str]:
    """What a recogniser makes of each recording, as the mixer plays it, where that differs."""
    from scipy.signal import resample_poly
    from transformers import pipeline

    recognise = pipeline("automatic-speech-recognition", _RECOGNISER)
    found = {}
    for phrase in phrases:
        samples = resample_poly(read_speech(recording_path(phrase)), _RECOGNISER_HZ, RATE_HZ)
        settings = {"language": "en", "num_beams": 1, "max_new_tokens": 40}
        heard = recognise(np.pad(samples, _RECOGNISER_HZ // 4), generate_kwargs=settings)["text"]
        if _letters(heard) != _letters(phrase):
            found[phrase] = heard
    return found


def _letters(text: str) -> str:
    spelt = re.sub(r"\b(10|[1-9])\b", lambda number: _DIGITS[int(number[0]) - 1], text.lower())
    return re.sub("[^a-z]", "", spelt.replace("eye", "i").replace("wr", "r"))  # they sound alike


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--check", action="store_true", help="make again those that a recogniser mishears"
    )
    options = parser.parse_args()
    RECORDINGS.mkdir(exist_ok=True)
    for unused in set(RECORDINGS.glob("*.opus")) - set(map(recording_path, PHRASES)):
        unused.unlink()
    new = [phrase for phrase in PHRASES if not recording_path(phrase).exists()]
    wrong = dict.fromkeys(new, "")
    for slowness in _SLOWNESS:
        if wrong:
            render(list(wrong), slowness)
            wrong = misheard(list(wrong)) if options.check else {}
    print(f"Rendered {len(new)} of {len(PHRASES)} phrases.")
    sys.exit("\n".join(f"{said!r} was heard as {heard!r}" for said, heard in wrong.items()) or None)


if __name__ == "__main__":
    main()
