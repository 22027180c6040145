"""PortAudio can fail as it loads, as when the sound server is down."""

import os
import sys

import pytest

from hemiface.assets import DEMO_CLIP
from hemiface.live.sound.speaker import NO_DEVICE, Speaker
from tests.running import hemiface

FAILING = """
class PortAudioError(Exception):
    pass

raise PortAudioError("Error initializing PortAudio: Unanticipated host error")
"""


@pytest.fixture(autouse=True)
def failing_library(tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text(FAILING)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)


@pytest.mark.parametrize("command", [["bedside"], ["exercise", "--movement", "pucker"]])
def test_a_command_runs_and_says_that_there_is_no_sound(command):
    run = hemiface(*command, DEMO_CLIP, "--headless", "--duration", 1)
    assert run.returncode == 0, run.stderr
    assert "no sound" in run.stdout + run.stderr


def test_trying_again_does_no_harm():
    with Speaker() as speaker:
        speaker.reopen()
        assert speaker.problem == NO_DEVICE
