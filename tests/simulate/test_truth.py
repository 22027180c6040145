"""The truth against the controls that made it, and against the pixels."""

import csv
import json
import sys
from dataclasses import replace
from math import inf

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hemiface.tracking.landmarks import row
from hemiface.vocabulary import SIDES
from tools.simulate import (
    Controls,
    Droop,
    Function,
    Light,
    Occluder,
    Patient,
    Scene,
    Script,
    SideControls,
    Sleep,
    Visitor,
    draw_controls,
    peak,
    still,
    truth_at,
    truth_of,
)
from tools.simulate.__main__ import main
from tools.simulate.head import load_texture
from tools.simulate.raster import pack

pytestmark = pytest.mark.usefixtures("shared_data")
PERSON = Patient("Hispanic_F_2")
SCENE = Scene(noise=0)


def truth(controls, **scene):
    return truth_of(PERSON, controls, replace(SCENE, **scene))


@given(st.integers(0, 10**6))
def test_lids_and_brows_are_where_their_controls_put_them(seed):
    controls = draw_controls(seed)
    rest, posed = truth(Controls()), truth(controls)
    for side in SIDES:
        asked = controls.side(side)
        assert posed.side(side).fissure_mm == pytest.approx(asked.fissure_mm, abs=1e-3)
        rise_mm = posed.side(side).brow_mm - rest.side(side).brow_mm
        assert rise_mm == pytest.approx(asked.brow_mm, abs=0.1)


@pytest.mark.parametrize("head", ["Hispanic_F_2", "Black_F_1"])
@pytest.mark.parametrize("gap_mm", [0, 2, 9])
def test_the_fissure_is_the_gap_that_shows(head, gap_mm, monkeypatch):
    texture = np.zeros_like(load_texture(head, 2048))
    texture[:236, 925:1165] = 255  # only the eyeballs are lit
    monkeypatch.setattr(sys.modules["tools.simulate.render"], "_texture", lambda *_: pack(texture))
    scene = Scene((700, 600), face_px=840, fov_deg=10, light=Light(level=3, ambient=1), noise=0)
    picture, seen = still(Patient(head), Controls(SideControls(fissure_mm=gap_mm)), scene)
    x, top, _ = seen.points_px[row("lid_upper", "left")]
    start = int(top) - 20
    lit = np.flatnonzero(picture[start : start + 100, int(x), 1] > 128)
    assert len(lit) / 6 == pytest.approx(gap_mm, abs=0.35)
    if gap_mm:
        assert start + lit[0] == pytest.approx(top, abs=2)
    else:
        assert not picture[start - 30 : start + 40, int(x) - 60 : int(x) + 60].any()


def test_the_iris_is_as_wide_as_the_truth_says():
    picture, seen = still(PERSON, "rest", Scene((700, 600), face_px=840, fov_deg=10, noise=0))
    x, y, _ = seen.points_px[row("iris", "left")].astype(int)
    line = picture[y, x - 48 : x + 48, 1]
    dark = np.flatnonzero(line < line[0] / 2)
    assert (np.ptp(dark) + 1) / 6 == pytest.approx(seen.iris_mm, abs=0.35)


def test_a_smile_drags_the_paralysed_corner_across_and_does_not_lift_it():
    rest = truth(Controls())
    smile = truth(
        peak(replace(PERSON, side="left", function=Function(0, 0, 0, 0, 0)), "smile_open")
    )
    assert smile.right.corner_mm - rest.right.corner_mm > 5
    assert smile.left.corner_mm - rest.left.corner_mm < 1
    assert rest.left.corner_out_mm - smile.left.corner_out_mm > 4


def test_a_droop_and_a_sleeping_gap_have_their_sizes():
    script = Script(60, (Droop(5, inf, "right", 3), Sleep(5, inf, left_gap_mm=2)))
    before, after = (truth_at(PERSON, script, SCENE, t_s) for t_s in (0, 50))
    assert before.right.corner_mm - after.right.corner_mm == pytest.approx(3, abs=0.05)
    assert after.left.corner_mm == pytest.approx(before.left.corner_mm, abs=0.1)
    assert (after.left.fissure_mm, after.right.fissure_mm) == (2, 0)


def test_signs_of_side_and_pose():
    def lead(first, second, **scene):
        points = truth(Controls(), **scene).points_px
        return points[row(*first)] - points[row(*second)]

    nose, eyes = (("nose_tip",), ("nasion",)), (("iris", "left"), ("iris", "right"))
    assert lead(*eyes)[0] > 0 > lead(*eyes, mirrored=True)[0]
    assert lead(*nose, yaw_deg=20)[0] > 5
    assert lead(*nose, pitch_deg=20)[1] < lead(*nose)[1] - 5
    assert lead(*eyes, roll_deg=20)[1] > 5
    assert lead(*nose)[2] < 0


def test_a_mirrored_scene_is_the_flipped_picture():
    plain, mirrored = (still(PERSON, "smile_open", Scene(mirrored=m)) for m in (False, True))
    assert np.array_equal(plain.picture[:, ::-1], mirrored.picture)


@pytest.mark.parametrize("kind", ["mask", "hand", "patch"])
def test_a_covered_region_shows_nothing_of_its_movement(kind):
    scene = replace(SCENE, occluders=(Occluder(kind, "left"),))
    moved = Controls(SideControls(fissure_mm=0, corner_mm=4))
    (before, seen), (after, _) = (still(PERSON, c, scene) for c in (Controls(), moved))
    for name, status in (("iris", seen.sight[0][1]), ("corner", seen.sight[0][2])):
        x, y, _ = seen.points_px[row(name, "left")].astype(int)
        box = np.s_[y - 6 : y + 6, x - 6 : x + 6]
        assert np.array_equal(before[box], after[box]) == (status == "covered")
    assert "covered" in seen.sight[0]


def test_a_visitor_is_there_only_during_the_visit():
    alone, later, now = (
        still(PERSON, "rest", replace(SCENE, visitors=visitors)).picture
        for visitors in ((), (Visitor("Black_F_1", 230, start_s=5),), (Visitor("Black_F_1", 230),))
    )
    assert np.array_equal(alone, later)
    assert (alone != now).mean() > 0.1


def test_the_command_writes_a_video_with_its_truth_and_overwrites_nothing(tmp_path, capsys):
    video = tmp_path / "a patient.mp4"
    arguments = ["--seed", "3", "--grade", "4", "--fps", "1", "--out", str(video)]
    main(arguments)
    told = json.loads(video.with_suffix(".json").read_text())
    assert (told["version"], told["grade"]) == (1, 4)
    assert sum(event["kind"] == "movement" for event in told["events"]) == 8
    table = list(csv.DictReader(video.with_suffix(".csv").read_text().splitlines()))
    with av.open(str(video)) as container:
        assert sum(1 for _ in container.decode(video=0)) == len(table) > 30
    with pytest.raises(SystemExit):
        main(arguments)
    assert "exists" in capsys.readouterr().err
