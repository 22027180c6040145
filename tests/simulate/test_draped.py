"""Draped heads: their split, and their truth against the controls, the pixels and the tracker."""

from dataclasses import replace

import numpy as np
import pytest

from hemiface.errors import HemifaceError
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.tracking.landmarks import row
from hemiface.tracking.tracker import Tracker
from hemiface.vocabulary import SIDES
from tools.evaluate import london
from tools.simulate import (
    Controls,
    Light,
    Patient,
    Scene,
    SideControls,
    Webcam,
    aged,
    cheek_and_chin_mm,
    draw_controls,
    draw_patient,
    family,
    heads,
    still,
    truth_of,
)
from tools.simulate.draped import draw
from tools.simulate.draped.atlas import SIZE_PX, TILES

pytestmark = pytest.mark.usefixtures("shared_data")
PERSON = Patient("london_010")
PX_PER_MM = 6
CLOSE = Scene((700, 900), 140 * PX_PER_MM, 10, light=Light(ambient=1), noise=0)


def test_no_sitter_is_in_both_splits_and_the_tracker_has_seen_no_test_sitter():
    train, test = (set(heads(split, "draped")) for split in ("train", "test"))
    assert not train & test
    held_out = {f"london_{number}" for number in london.held_out()}
    assert {name for name in test if name.startswith("london")} <= held_out
    assert not train & held_out
    drawn = [draw_patient(seed, "test", heads="draped") for seed in range(80)]
    assert {family(patient.head) for patient in drawn} <= test
    assert {patient.skin_tone for patient in drawn} == {"light", "medium", "dark"}
    assert 20 < sum("aged" in patient.head for patient in drawn) < 60


@pytest.mark.parametrize("head", ["london_999", "london_010_old"])
def test_an_unknown_head_is_refused_by_name(head):
    with pytest.raises(HemifaceError, match=head):
        truth_of(Patient(head), Controls(), Scene())


def test_lids_and_brows_are_where_their_controls_put_them():
    rest = truth_of(PERSON, Controls(), CLOSE)
    for seed in range(40):
        controls = draw_controls(seed)
        posed = truth_of(PERSON, controls, CLOSE)
        for side in SIDES:
            asked = controls.side(side)
            assert posed.side(side).fissure_mm == pytest.approx(asked.fissure_mm, abs=1e-3)
            rise_mm = posed.side(side).brow_mm - rest.side(side).brow_mm
            assert rise_mm == pytest.approx(asked.brow_mm, abs=0.1)


@pytest.mark.parametrize("gap_mm", [0, 2, 11])
def test_the_fissure_is_the_gap_that_shows(gap_mm, monkeypatch):
    texture = np.zeros((SIZE_PX, SIZE_PX, 4), np.uint8)
    texture[:, :816, 3] = 255
    left, top, width, height = TILES["eyeball"]
    texture[top : top + height, left : left + width] = 255  # only the eyeballs are lit
    monkeypatch.setattr(draw, "_texture", lambda *_: texture.view(np.uint32)[..., 0])
    picture, seen = still(PERSON, Controls(SideControls(fissure_mm=gap_mm)), CLOSE)
    x, y, _ = seen.points_px[row("lid_upper", "left")]
    start = int(y) - 20
    lit = np.flatnonzero(picture[start : start + 110, int(x), 1] > 30)
    assert len(lit) / PX_PER_MM == pytest.approx(gap_mm, abs=0.25)
    if gap_mm:
        assert start + lit[0] == pytest.approx(y, abs=1.5)


@pytest.mark.parametrize("gaze_deg", [-15, 0, 15])
def test_the_iris_is_where_the_truth_says(gaze_deg):
    picture, seen = still(PERSON, Controls(SideControls(0, 12, gaze_left_deg=gaze_deg)), CLOSE)
    inner, outer = (seen.points_px[row(name, "left")] for name in ("iris_inner", "iris_outer"))
    start = int(inner[0]) - 10
    line = picture[int(inner[1]) + 5, start : int(outer[0]) + 10, 2].astype(float)
    dark = start + np.flatnonzero(line < (line[[0, -1]].min() + line[[16, -16]].max()) / 2)
    assert dark[[0, -1]] == pytest.approx([inner[0], outer[0]], abs=0.5 * PX_PER_MM)


def test_the_wall_shows_nowhere_in_the_face():
    controls = Controls(SideControls(9, 0, open_smile_mm=11), SideControls(-3, 11), jaw_mm=8)
    (first, truth), (second, _) = (still(PERSON, controls, replace(CLOSE, seed=s)) for s in (0, 1))
    left, right = truth.points_px[[row("eye_outer", side) for side in SIDES], 0].astype(int)
    top, bottom = truth.points_px[[row("brow", "left"), row("lip_lower_middle")], 1].astype(int)
    face = np.s_[top:bottom, right + 30 : left - 30]
    assert (first != second).any()
    assert (first[face] != second[face]).any(axis=2).sum() == 0


def test_a_smile_bares_teeth_and_folds_only_its_own_cheek():
    rest, smile = (
        still(PERSON, Controls(SideControls(open_smile_mm=mm), jaw_mm=mm / 5), CLOSE)
        for mm in (0, 11)
    )
    lips = smile.truth.points_px[[row("lip_upper_inner", "left"), row("lip_lower_inner", "left")]]
    between = smile.picture[int(lips[0, 1]) : int(lips[1, 1]), int(lips[0, 0]) - 20]
    assert between.min(axis=1).max() > 150

    def darkest_beside_the_lip(frame, side):
        ala, corner = (frame.truth.points_px[row(name, side)] for name in ("ala", "corner"))
        x, y = int(corner[0]), int((ala[1] + corner[1]) / 2)
        return frame.picture[y, x - 60 : x + 60, 1].min()

    left, right = (
        darkest_beside_the_lip(smile, s) / darkest_beside_the_lip(rest, s) for s in SIDES
    )
    assert left < 0.9 < right


@pytest.mark.parametrize("head", ["london_010", "Hispanic_F_2"])
def test_the_cheek_and_the_chin_rise_by_their_controls(head):
    person, moved = Patient(head), Controls(SideControls(cheek_mm=2), SideControls(chin_mm=3))
    rise_mm = (cheek_and_chin_mm(person, moved) - cheek_and_chin_mm(person, Controls()))[..., 1]
    assert rise_mm == pytest.approx(np.array([[2, 0], [0, 3]]), abs=0.1)
    before, after = (truth_of(person, controls, CLOSE) for controls in (Controls(), moved))
    assert after.left.corner_mm == pytest.approx(before.left.corner_mm, abs=0.1)
    assert after.left.fissure_mm == before.left.fissure_mm


def test_older_skin_has_more_lines():
    def forehead(patient):
        picture, truth = still(patient, "rest", replace(CLOSE, centre=(0.5, 0.8)))
        x, y, _ = truth.points_px[row("brow_inner", "left")].astype(int)
        return np.abs(np.diff(picture[y - 160 : y - 40 : 4, x - 30 : x, 1].mean(axis=1))).mean()

    assert forehead(Patient(aged(PERSON.head, 85))) > 2 * forehead(PERSON)


@pytest.mark.parametrize("webcam", [None, Webcam()])
def test_the_tracker_follows_a_one_sided_movement(webcam):
    tracker, scene = Tracker("cpu"), Scene(face_px=240, yaw_deg=8, webcam=webcam)
    found = []
    for left in (SideControls(), SideControls(brow_mm=8, fissure_mm=4, smile_mm=9)):
        picture, truth = still(PERSON, Controls(left), scene)
        measures = FaceMeasurer(truth.eye_distance_mm).measure(tracker.photo(picture))
        found.append(
            [
                [getattr(each.left, f) - getattr(each.right, f) for each in (measures, truth)]
                for f in ("brow_mm", "fissure_mm", "corner_mm")
            ]
        )
    measured, true = np.subtract(found[1], found[0]).T
    assert measured == pytest.approx(true, rel=0.3)


def test_a_field_that_is_not_used_stays_out_of_the_repr():
    assert repr(SideControls()).endswith("gaze_up_deg=0.0)")
    assert repr(Scene()).endswith("seed=0)")
    assert "chin_mm=2" in repr(SideControls(chin_mm=2))
    assert "jpeg_quality" in repr(replace(Scene(), webcam=Webcam()))
