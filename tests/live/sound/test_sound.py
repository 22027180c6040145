import sys
from types import SimpleNamespace
from typing import get_args

import numpy as np
import pytest

from hemiface.live.sound.speaker import (
    ALARM_EVERY_S,
    BLOCK_SAMPLES,
    NO_DEVICE,
    RATE_HZ,
    STOPPED,
    TONE_HIGH_HZ,
    TONE_PEAK,
    Chime,
    Mixer,
    Speaker,
)
from tests.listening import chimes_in, pitch_hz


def listen(mixer, seconds):
    blocks = round(seconds * RATE_HZ / BLOCK_SAMPLES)
    return np.concatenate([mixer.render(BLOCK_SAMPLES) for _ in range(blocks)])


def test_chimes_sound_one_after_another_and_can_be_told_apart():
    mixer = Mixer()
    for chime in get_args(Chime):
        mixer.chime(chime)
    assert chimes_in(listen(mixer, 9)) == list(get_args(Chime))
    assert not listen(mixer, 0.1).any()


def test_the_tone_rises_with_its_level_without_a_click():
    mixer = Mixer()
    mixer.tone(0.3)
    low = listen(mixer, 0.5)
    mixer.tone(1.0)
    high = listen(mixer, 0.5)
    assert pitch_hz(low) < pitch_hz(high) == pytest.approx(TONE_HIGH_HZ, abs=3)
    assert np.abs(low).max() < np.abs(high).max() / 2 < TONE_PEAK
    assert np.abs(np.diff(np.concatenate([[0], low, high]))).max() < 0.02


def test_a_tone_that_nobody_sets_any_more_stops():
    mixer = Mixer()
    mixer.tone(1.0)
    assert not listen(mixer, 1.5)[-1000:].any()


def test_the_alarm_repeats_until_it_is_stopped():
    mixer = Mixer()
    heard = []
    for _ in range(3):
        mixer.alarm(True)
        heard.append(listen(mixer, ALARM_EVERY_S * 2 / 3))
    assert chimes_in(np.concatenate(heard)) == ["alarm", "alarm"]
    mixer.alarm(False)
    assert not listen(mixer, ALARM_EVERY_S).any()


class PortAudioError(Exception):
    pass


def install(monkeypatch, open_stream):
    library = SimpleNamespace(OutputStream=open_stream, PortAudioError=PortAudioError)
    library._terminate = library._initialize = lambda: None
    monkeypatch.setitem(sys.modules, "sounddevice", library)


def test_without_a_device_the_speaker_says_so_and_goes_on(monkeypatch):
    def refuse(**_):
        raise PortAudioError("Error querying device -1")

    install(monkeypatch, refuse)
    with Speaker() as speaker:
        speaker.chime("start")
        assert speaker.problem == NO_DEVICE
        assert not speaker.render(1000).any()


def test_the_device_gets_one_channel_and_its_loss_is_noticed(monkeypatch):
    stream = SimpleNamespace(active=True, start=lambda: None, close=lambda: None)
    install(monkeypatch, lambda **settings: vars(stream).update(settings) or stream)
    with Speaker() as speaker:
        speaker.chime("start")
        block = np.zeros((RATE_HZ, stream.channels), np.float32)
        stream.callback(block, RATE_HZ, None, None)
        assert (stream.channels, speaker.problem) == (1, None)
        assert chimes_in(block[:, 0]) == ["start"]
        stream.active = False
        assert speaker.problem == STOPPED
        speaker.alarm(True)
        stream.start = lambda: vars(stream).update(active=True)
        speaker.reopen()
        assert speaker.problem is None
        stream.callback(block, RATE_HZ, None, None)
        assert block.any()
