"""The patient's window, on a coach in another process."""

import json
import subprocess
import sys
from contextlib import closing

import msgspec
import numpy as np
import pytest

from hemiface.bus.address import Address
from hemiface.bus.client import Client
from hemiface.live.sound.speaker import RATE_HZ, TONE_HIGH_HZ
from hemiface.practice.logic.programme import Exercise, Programme
from hemiface.practice.logic.repetition import Repetition
from hemiface.practice.storage.practice import REPETITION, save_programme
from hemiface.store.session import Session
from tests.listening import chimes_in, pitch_hz
from tests.practice.stories import FPS, pucker, rest
from tests.running import until
from tools.paths import REPO

PROGRAMME = Programme(
    "Test",
    (
        Exercise("pucker", 2, 2, 1, 1.5, 4.5, quiet_eye_mm=1),
        Exercise("eyes_gentle", 1, 2, 1, quiet_mouth_mm=1.4),
    ),
)


class Sitting:
    def __init__(self, qt, process, window, folder):
        self.qt, self.process, self.window, self.folder = qt, process, window, folder
        self.told_s = 0.0

    def wait(self, condition):
        return until(lambda: (self.qt.processEvents(), condition())[1])

    def do(self, *beats):
        """Returns the cue on the screen once they are over."""
        self.told_s += sum(seconds for seconds, _ in beats)
        print(json.dumps(beats), file=self.process.stdin, flush=True)
        self.wait(lambda: self.window.state.t_s > self.told_s - 1.5 / FPS)
        return self.window.cue.value.title

    def sound(self):
        return np.fromfile(self.folder / "sound", np.float32)

    def kept(self):
        return [
            each.verdict for each in Session(self.folder / "session").log(REPETITION, Repetition)
        ]


def pixels(widget):
    """Blue, green and red."""
    image = widget.grab().toImage()
    return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3].astype(int)


@pytest.fixture
def sitting(qt, run_dir, tmp_path):
    from hemiface.practice.ui.window import PracticeWindow

    save_programme(tmp_path / "programme.toml", PROGRAMME)
    command = [sys.executable, "-m", "tests.practice.ui.practising", tmp_path]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=REPO, text=True, **pipes) as process:
        address = msgspec.json.decode(process.stdout.readline(), type=Address)
        with closing(Client(address, pictures=True)) as client:
            window = PracticeWindow(client, PROGRAMME)
            window.show()
            yield Sitting(qt, process, window, tmp_path)
            window.close()
        process.kill()


def test_a_whole_programme_is_shown_sounded_and_kept(sitting):
    window = sitting.window
    assert window.minimumSizeHint().width() <= 1320
    assert sitting.do(rest(2)) == "First: pucker"
    assert window.demonstration.isVisible() and window.demonstration.value == "pucker"
    assert sitting.do(rest(4.5)) == "Gently pucker your lips"
    assert sitting.do(pucker(1.4)) == "Hold" and window.sides.isVisible()
    floor, ceiling = window.sides.value.band
    assert all(floor < side < ceiling for side in window.sides.value.sides)
    assert 0.4 < window.ring.value.ring < 0.7 and window.quiet.value.glow == 0
    assert sitting.do(pucker(1.4)) == "Slowly let go"
    assert sitting.do(rest(1)) == "Rest"
    assert window.cue.value.detail == "That was smooth"

    assert sitting.do(rest(2), pucker(2.8, eye=(2.5, 0))) == "Slowly let go"
    assert (window.quiet.value.words, window.quiet.value.glow) == ("Keep your left eye relaxed", 1)
    blue, green, red = np.moveaxis(pixels(window), 2, 0)
    assert not ((red > 150) & (green < 90) & (blue < 90)).any()
    assert sitting.do(rest(2)) == "Next: gentle eye closure"

    assert sitting.do(rest(5.5), (1.5, {"eye": (9, 9), "up": (3, 0)})) == "Hold"
    assert pitch_hz(sitting.sound()[-RATE_HZ // 4 :]) == pytest.approx(TONE_HIGH_HZ, abs=8)
    sitting.do((0.7, {"eye": (9, 9)}))
    assert not sitting.sound()[-RATE_HZ // 10 :].any()
    assert sitting.do((1, {"eye": (9, 9)})) == "Open your eyes"
    assert sitting.do(rest(3.5)) == "Well done"
    headline, tallies = window.ending.summary.value
    assert window.ending.isVisible() and headline == "3 of 3 done"
    assert [each.words for each in tallies] == ["1 of 2 smooth", "0 of 1 smooth"]

    cues = [chime for chime in chimes_in(sitting.sound()) if chime != "hold"]
    assert cues == ["start", "release", "start", "release", "start", "open_eyes", "done"]
    assert sitting.kept() == ["clean", "unwanted", "unwanted"]


def test_finished_repetitions_outlive_a_kill(sitting):
    sitting.do(rest(), pucker(), rest(), pucker(1.2))
    assert sitting.window.ring.value.verdicts == ("clean",)
    sitting.process.kill()
    sitting.wait(lambda: sitting.window.cue.value.title == "The camera has stopped")
    session = Session(sitting.folder / "session")
    assert sitting.kept() == ["clean"]
    assert session.ending is None and not list(session.folder.glob("*.mkv"))


def test_the_mirror_its_stand_ins_and_the_buttons(sitting):
    window = sitting.window

    def halves():
        """Which of blue and green each half of the mirror is, if either."""
        shown = pixels(window.mirror)[100]
        names = {(255, 0, 0): "blue", (0, 255, 0): "green"}
        return [names.get(tuple(shown[len(shown) * n // 4])) for n in (1, 3)]

    sitting.do(rest())
    sitting.wait(lambda: halves() == ["green", "blue"])  # their left is on the left
    window.half.click()
    sitting.wait(lambda: halves() == ["blue", "blue"])
    window.drawn.click()
    assert halves() == [None, None]

    assert sitting.do((1, None)) == "Come back into view"
    for button, cue in ((window.pause, "Paused"), (window.pause, "First: pucker")):
        button.click()
        sitting.wait(lambda cue=cue: sitting.do(rest(0.1)) == cue)
    window.skip.click()
    sitting.wait(lambda: sitting.do(rest(0.1)) == "Next: gentle eye closure")

    sitting.do(rest(), (2.5, {"eye": (9, 9)}), rest())
    window.finish.click()
    assert not window.isVisible()


def test_finishing_early_sums_up_first(sitting):
    sitting.do(rest(), pucker(), rest())
    sitting.window.finish.click()
    sitting.wait(lambda: sitting.do(rest(0.1)) == "Well done")
    headline, tallies = sitting.window.ending.summary.value
    assert (headline, tallies[1].words) == ("1 of 3 done", "Not done")
