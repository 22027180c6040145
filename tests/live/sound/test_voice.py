import os
import shutil
import sys
import threading
import wave
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.signal import oaconvolve

from hemiface.face.account.account import Account
from hemiface.face.analysis.result import Result, Settings
from hemiface.language import in_language
from hemiface.live.capture.frame import Frame
from hemiface.live.modes import Context
from hemiface.live.sound.speaker import BLOCK_SAMPLES, RATE_HZ, TONE_PEAK, Mixer, Speaker
from hemiface.live.sound.voice import RECORDINGS, Voice, read_speech, recording_path, system_voice
from hemiface.practice.logic.programme import Exercise, Programme
from hemiface.practice.mode import Coaching
from hemiface.practice.prompts import CHANGES
from hemiface.store.recorder_messages import RECORDER
from hemiface.store.recording import Recording
from tests.listening import chimes_in, pitch_hz
from tests.practice.stories import FPS, pucker, rest, story
from tests.practice.ui.practising import Unplugged
from tests.running import until
from tools.voice import PHRASES


def test_every_phrase_has_a_recording_of_its_own():
    assert sorted(map(recording_path, PHRASES)) == sorted(RECORDINGS.glob("*.opus"))
    for phrase in PHRASES:
        assert 0.02 < len(read_speech(recording_path(phrase))) / RATE_HZ / len(phrase) < 0.3, phrase


def test_speech_follows_its_chime_and_an_urgent_phrase_cuts_in():
    speaker, hold = Speaker(), read_speech(recording_path("Hold it"))
    with Voice(speaker, PHRASES) as voice:
        voice.say(["Keep your left eye relaxed"])
        until(lambda: speaker.speaking)
        speaker.chime("hold")
        voice.say(["Hold it"], urgent=True)
        until(lambda: not voice._waiting)
        sound = speaker.render(2 * RATE_HZ)
        assert not voice.talking
    assert chimes_in(sound) == ["hold"]
    end = np.flatnonzero(sound)[-1] - np.flatnonzero(hold)[-1]
    assert np.allclose(sound[end : end + len(hold)], hold) and end < 0.35 * RATE_HZ


def test_the_tone_is_the_same_under_speech():
    plain, spoken, speech = Mixer(), Mixer(), read_speech(recording_path("Slowly let go"))
    spoken.speak(speech)
    for mixer in (plain, spoken):
        mixer.tone(1.0)
    count = 20 * BLOCK_SAMPLES
    assert np.allclose(spoken.render(count) - speech[:count], plain.render(count), atol=1e-6)


def test_a_voice_that_hangs_holds_up_neither_the_coach_nor_the_tone(monkeypatch):
    asked, freed = threading.Event(), threading.Event()

    def hanging(_text):
        asked.set()
        freed.wait()

    monkeypatch.setattr("hemiface.live.sound.voice.system_voice", lambda _: hanging)
    speaker = Speaker()
    with in_language("es"), Voice(speaker, PHRASES) as voice:
        voice.say(["Hold it"])
        asked.wait()
        voice.say(["One"], urgent=True)
        speaker.tone(1.0)
        assert np.abs(speaker.render(RATE_HZ // 20)).max() > TONE_PEAK / 2
        freed.set()
        until(lambda: not voice.talking)


@pytest.mark.skipif(sys.platform != "linux", reason="stands in for eSpeak")
def test_other_languages_go_to_the_systems_voice_and_without_one_leave_the_chimes(
    tmp_path, monkeypatch
):
    with wave.open(str(tmp_path / "made.wav"), "wb") as file:
        file.setparams((1, 2, 22050, 0, "NONE", ""))
        file.writeframes((9000 * np.sin(np.arange(11025) * 2 * np.pi * 700 / 22050)).astype("<i2"))
    program = tmp_path / "espeak-ng"
    script = f'cp {tmp_path}/made.wav speech.wav; cd {tmp_path}; echo "$@" >arguments; cat >text'
    program.write_text(f"#!/bin/sh\n{script}")
    program.chmod(0o700)

    def listen():
        with in_language("es"), Voice(speaker := Speaker(), ()) as voice:
            voice.say(["Open your eyes"])
            until(lambda: not voice._waiting)
            return speaker.render(RATE_HZ // 2)

    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert pitch_hz(listen()) == pytest.approx(700, abs=4)
    assert (tmp_path / "text").read_text() == "Abra los ojos"
    assert "-v es" in (told := (tmp_path / "arguments").read_text()) and "ojos" not in told
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    assert not listen().any()


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs eSpeak NG")
@pytest.mark.parametrize("language", ["es", "fr", "de"])
def test_espeak_speaks(language):
    assert len(system_voice(language)("-w 123 [[ö")) > RATE_HZ / 2


def test_practice_is_spoken_to_its_last_sentence_before_the_run_ends(tmp_path):
    speaker, modes, settings = Unplugged(), {}, Settings("left")
    core = SimpleNamespace(settings=settings, analyzer=SimpleNamespace(account=Account("left")))
    context = Context(core, settings, "story", False, print, modes)
    modes[RECORDER] = Recording(tmp_path / "session", "practice", "P1", video=False)(context)
    programme = Programme("", (Exercise("pucker", 1, 2, quiet_eye_mm=1),))
    mode, blocks = Coaching(programme, speaker=lambda: speaker)(context), []
    for t_s, measures in story([rest(10), pucker(4.5), rest(20)]):
        core.analyzer.account.step(measures, t_s)
        mode.step(Frame(None, 0, t_s, 0.0), None, Result(t_s, measures, affected="left"))
        until(lambda: not mode._voice._waiting)
        blocks.append(speaker.render(RATE_HZ // FPS))
        if mode.done:
            break
    assert mode.done and mode.close().standing.change == "too_early"
    sound, starts = np.concatenate(blocks), []
    for phrase in ("Pucker", "Gently pucker your lips", "Slowly let go", CHANGES["too_early"]):
        speech = read_speech(recording_path(phrase))
        match = oaconvolve(sound, speech[::-1], "valid") / (speech @ speech)
        assert match.max() > 0.99, phrase
        starts.append(match.argmax())
    assert starts == sorted(starts)
