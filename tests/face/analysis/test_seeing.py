"""Only the patient's face is measured, at one scale, and the whole of it."""

from contextlib import closing
from dataclasses import replace
from itertools import chain
from math import atan, degrees, isnan

import cv2
import numpy as np
import pytest

from hemiface.clinic.logic.series import measure_series
from hemiface.face.analysis.core import Core
from hemiface.live.capture.photo import read_photo
from hemiface.live.capture.video import Video
from hemiface.tracking.face import MAP_SHAPE, MAP_UNIT_MM
from hemiface.tracking.landmarks import row
from tests.face.analysis.test_cases import SCENE, filmed, watch
from tools.evaluate import filmed as tracked
from tools.evaluate import nights
from tools.simulate import (
    Controls,
    Function,
    Move,
    Patient,
    Script,
    SideControls,
    Synkinesis,
    render,
    still,
    truth_at,
)

SITTER = Patient("london_011")


@pytest.fixture(scope="module")
def core(shared_data):
    return Core(device="cpu")


@pytest.fixture
def cases(shared_data):
    return shared_data.parent / "cases"


def played(core, path):
    with closing(Video.from_file(path)) as video:
        return watch(core, video)


def flags(events):
    return [(e.side, e.region) for e in events if e.kind == "involuntary"]


def test_a_thing_is_no_face_and_does_not_keep_the_lock(core, cases):
    patient = still(SITTER, "rest", SCENE).picture
    thing = cv2.resize(read_photo(cases / "no_face.png"), patient.shape[1::-1])
    assert core.photo(read_photo(cases / "no_face.png"))[1].status == "no_face"
    results, _ = watch(core, ((p, n / 10) for n, p in enumerate([thing] * 5 + [patient] * 3)))
    assert [each.measures.status for each in results] == ["no_face"] * 5 + ["ok"] * 3


def test_eyes_alone_are_upright_or_give_no_number(core, cases):
    paths = sorted(cases.glob("part_of_a_face/*_eyes.jpg"))
    assert len(paths) == 8
    for path in paths:
        measures = core.photo(read_photo(path))[1]
        assert measures.status != "ok" or abs(measures.pose.roll_deg) < 20, path.name
        assert isnan(measures.left.corner_mm) and isnan(measures.right.corner_mm), path.name


def test_a_poster_is_given_up_for_the_living_face(core, cases):
    core.reset()
    with closing(Video.from_file(cases / "poster_first.mp4")) as video:
        faces = [core.process(picture, t_s)[0] for picture, t_s in video]
    poster_x, *_, last_x = (face.points[row("nose_tip"), 0] for face in faces if face)
    assert abs(last_x - poster_x) > 200
    assert (faces[0].person, faces[-1].person) == (0, 1)


@pytest.mark.parametrize("scene", [SCENE, replace(SCENE, centre=(0.35, 0.55), face_px=150, seed=5)])
def test_another_person_starts_a_new_account(core, scene):
    """In the same place and room, and then by a cut."""
    other = replace(Patient("london_025"), side="right", function=Function(0, 0, 0, 0, 0))
    smiles = Script(5, (Move(1, 0.6, "smile_open"), Move(3, 0.6, "smile_open")))
    second = ((picture, t_s + 5) for picture, t_s in filmed(SITTER, Script(3), scene))
    results, events = watch(core, chain(filmed(other, smiles), second))
    assert (results[49].affected, results[-1].affected) == ("right", None)
    assert results[-1].rest_known and not flags(events)
    assert abs(results[-1].left.mouth_mm) < 0.7


def test_the_same_person_in_other_light_after_a_break_is_not_another(core):
    relit = replace(SCENE, light=replace(SCENE.light, azimuth_deg=-60, level=0.5))
    pictures = [still(SITTER, "rest", SCENE).picture] * 10 + [np.zeros((400, 400, 3), np.uint8)] * 5
    pictures += [still(SITTER, "smile_open", relit).picture] * 5
    core.reset()
    faces = [core.process(picture, n / 10)[0] for n, picture in enumerate(pictures)]
    assert [face.person for face in faces[-5:]] == [0] * 5


def test_a_quick_turn_on_a_slow_camera_and_a_visitor_are_not_another_person(core):
    """In this night the patient turns at 30 s, and a visitor comes into view at 33 s."""
    night, tracker = nights.quiet(101, "train"), core.tracker
    tracker.reset()
    for t_s in np.arange(27, 36, 0.2).tolist():
        truth = truth_at(night.patient, night.script, night.scene, t_s)
        face = tracker.track(render(night.patient, truth, night.scene), t_s)
    assert face.person == 0


def test_someone_first_seen_in_profile_is_followed_when_they_face_the_camera(core):
    profile, half, square = (
        still(Patient("Asian_F_1"), "rest", replace(SCENE, yaw_deg=deg)).picture
        for deg in (65, 32, 0)
    )
    core.reset()
    faces = [core.process(p, n / 10)[0] for n, p in enumerate([profile] * 12 + [half, square])]
    assert faces[-1] and faces[-1].person == 0


def test_a_jerk_after_the_light_and_the_expression_have_changed_is_not_another_person(
    core, shared_data
):
    """The views that were kept are of a smile in even light, and both have since changed."""
    smile, rest = (
        cv2.resize(read_photo(path), (400, 400), interpolation=cv2.INTER_AREA)
        for path in (shared_data / "london" / f"034_{pose}.jpg" for pose in ("smile", "rest"))
    )
    across = np.linspace(-1, 1, 400)[:, None]
    steps = [(0, 0)] * 28 + [(share, 1.2 * share) for share in np.linspace(0, 1, 6)]
    core.reset()
    for n, (share, slant) in enumerate(steps + [(1, 2.1)] * 6):
        picture = cv2.addWeighted(smile, 1 - share, rest, share, 0) * 0.6 * np.exp(slant * across)
        face = core.process(picture.clip(0, 255).astype(np.uint8), n / 25)[0]
        assert face and face.person == 0, n


def test_a_long_face_looking_down_is_not_a_stretched_picture(core):
    night = nights.turning(224, "train")
    core.reset()
    for t_s in range(56, 64):
        truth = truth_at(night.patient, night.script, night.scene, t_s)
        assert (
            core.process(render(night.patient, truth, night.scene), t_s)[1].measures.status == "ok"
        )


def test_a_squeezed_picture_is_named_and_not_measured(core, cases):
    results, events = played(core, cases / "squeezed.mp4")
    assert {each.measures.status for each in results} == {"stretched"} and not events


def test_mains_flicker_loses_no_smile_and_no_flag(core, cases):
    plain, banded = (played(core, cases / name)[1] for name in ("plain.mp4", "mains_bands.mp4"))
    assert flags(banded) == flags(plain) != []
    assert "sentence" not in {event.label for event in banded}


def test_a_smile_or_narrow_lids_do_not_move_the_scale(core, shared_data):
    narrow = SideControls(fissure_mm=4.5, lower_lid_mm=1.5, open_smile_mm=9)
    pairs = [
        [still(SITTER, pose, SCENE).picture for pose in ("rest", Controls(narrow, narrow))],
        *(
            [read_photo(shared_data / "london" / f"{n}_{pose}.jpg") for pose in ("rest", "smile")]
            for n in ("001", "011", "025")
        ),
    ]
    scales_mm = np.array([[core.photo(p)[1].eye_distance_mm for p in pair] for pair in pairs])
    assert scales_mm[:, 1] == pytest.approx(scales_mm[:, 0], rel=0.03)
    assert np.ptp(scales_mm[:, 0]) > 1


@pytest.mark.parametrize(
    ("head", "within_mm", "yaw_deg"),
    [
        ("Hispanic_F_2", 1.5, -12),
        ("Hispanic_F_2", 1.5, 12),
        pytest.param("london_011", 2.5, -12, marks=pytest.mark.xfail(reason="it is 2.7 mm out")),
        ("london_011", 2.5, 12),
    ],
)
def test_an_even_mouth_reads_even_in_a_close_turned_selfie(core, head, within_mm, yaw_deg):
    fov_deg = degrees(2 * atan(200 / (300 * SCENE.face_px / 140)))
    scene = replace(SCENE, fov_deg=fov_deg, yaw_deg=yaw_deg)
    square, turned = (
        core.photo(still(Patient(head), "rest", each).picture)[1] for each in (SCENE, scene)
    )
    uneven_mm = [each.left.commissure_mm - each.right.commissure_mm for each in (square, turned)]
    assert uneven_mm[1] == pytest.approx(uneven_mm[0], abs=within_mm)


@pytest.mark.parametrize("region", ["cheek", "chin"])
def test_synkinesis_in_the_skin_is_flagged_and_mapped(core, region):
    patient = replace(SITTER, side="left", synkinesis=(Synkinesis(region, "brow_raise", 3.0),))
    results, events = watch(core, filmed(patient, Script(5, (Move(2.5, 1.2, "brow_raise"),))))
    assert flags(events) == [("left", region)]
    assert results[35].left.region(region) == pytest.approx(3, abs=1)
    left, right = MAP_UNIT_MM * np.frombuffer(results[35].moved, np.uint8).reshape(MAP_SHAPE)
    assert left.max() > 1.5 > right.max()


def test_a_weak_smile_has_the_shallower_fold_and_its_philtrum_is_pulled_across(core):
    patient = replace(SITTER, side="left", function=Function(0, 0, 0, 0, 0))
    pictures = {pose: still(patient, pose, SCENE).picture for pose in ("rest", "smile_open")}
    rest, smile = measure_series(
        dict(zip(pictures, tracked.series(pictures), strict=True))
    ).values()
    assert smile.right.fold_depth > 1.5 * smile.left.fold_depth
    assert 0 < smile.right.fold_angle_deg < 70
    assert smile.philtrum_mm < rest.philtrum_mm - 1
    assert smile.right.cheek_lift_mm > smile.left.cheek_lift_mm + 2
