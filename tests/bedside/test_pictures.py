"""Rendered nights, through the checks of their pixels."""

from dataclasses import replace
from math import inf

import pytest

from hemiface.bedside.logic.bed import Bed
from hemiface.bedside.logic.picture import PictureReader
from hemiface.face.analysis.core import Core
from hemiface.tracking.face import CLEAR
from hemiface.tracking.landmarks import row
from hemiface.tracking.tracker import Tracker
from hemiface.vocabulary import SIDES
from tools.evaluate.bed_camera import pictures
from tools.evaluate.mishaps import LINENS, TUBES, Cover
from tools.evaluate.nights import Night
from tools.simulate import Droop, Patient, Scene, Script, Sleep, Turn, draw_patient, still

SCENE = Scene((320, 320), face_px=160)
ASLEEP = Sleep(-9, inf)


@pytest.fixture(scope="module")
def patient(shared_data):
    return draw_patient(3, "train", kind="healthy")


def states(night):
    core, reader, bed = Core(device="cpu"), PictureReader(), Bed()
    for number, picture in enumerate(pictures(night)):
        face, result = core.process(picture, t_s := number / night.fps)
        bed.step(result, reader.read(picture, face, t_s), t_s)
        yield bed.state()


@pytest.mark.parametrize("pigment", [1.0, 0.4])
@pytest.mark.parametrize("pose", ["rest", "smile_open"])
def test_a_pillow_or_a_tube_on_a_corner_is_seen_and_a_bare_face_is_not(patient, pose, pigment):
    picture, truth = still(replace(patient, pigment=pigment), pose, replace(SCENE, roll_deg=70))
    tracker = Tracker("cpu")
    bare = tracker.photo(picture)
    assert bare.sight == CLEAR
    for kind, side, colour in (("pillow", "left", LINENS[0]), ("tube", "right", TUBES[0])):
        covered = Cover(kind, side, colour, 0, inf).paint(picture, truth.face(), 1.0)
        face, corner = tracker.photo(covered), row("corner", side)
        moved_px = abs(face.points[corner, :2] - bare.points[corner, :2]).max()
        assert face.sight[SIDES.index(side)][2] == "covered" or (kind == "tube" and moved_px < 1.5)


def test_another_face_in_the_bed_is_asked_about_and_vouches_for_nothing(patient):
    other = Patient("london_025")
    night = Night(patient, Script(30, ()), SCENE, 5, weakened=other, weakened_s=25)
    *_, last = seen = list(states(night))
    assert (seen[24 * 5].question, last.question) == (None, "same_patient")
    assert 20 < last.unchanged_s <= 25.5


def test_a_droop_that_comes_while_turning_over_is_raised(patient):
    acts = ASLEEP, Turn(22, inf, 22, 10, 80), Droop(22, inf, "right", 7.0)
    *_, last = states(Night(patient, Script(38, acts, 0.5), SCENE, 2))
    droop = last.advisories[0].finding
    assert (droop.label, droop.side, last.unchanged_s <= 22) == ("new_droop", "right", True)


@pytest.mark.parametrize("encoder", [(("crf", "28"),), (("b", "30k"), ("g", "10"))])
def test_a_feed_frozen_under_a_clock_is_said_and_a_still_sleeper_is_not(patient, encoder):
    script = Script(36, (ASLEEP,), sway_deg=0.15, seed=1)
    night = Night(patient, script, SCENE, 5, frozen_s=18, encoder=encoder)
    faults = [state.fault for state in states(night)]
    assert set(faults[: 18 * 5]) == {None}
    assert faults[-1] == "frozen_picture"
