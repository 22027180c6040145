"""Faces and light that broke similar products, through the real tracker and the whole core."""

import json
from dataclasses import replace
from itertools import islice
from math import isnan
from unittest.mock import patch

import cv2
import numpy as np
import pytest

from hemiface.assets import DEMO_CLIP
from hemiface.face.analysis.core import Core
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.face.measures.motion import motion
from hemiface.face.tables.movements import family
from hemiface.live.capture.video import Video
from hemiface.vocabulary import REGIONS, SIDES
from tools.evaluate import flags, real, traces
from tools.simulate import (
    Blink,
    Controls,
    Function,
    Gaze,
    Light,
    Move,
    Occluder,
    Patient,
    Scene,
    Script,
    SideControls,
    frames,
    still,
)

SCENE = Scene((400, 400), face_px=190, fov_deg=35)
HEALTHY = Patient("Hispanic_F_2")
PARALYSED = replace(HEALTHY, side="left", function=Function(0, 0, 0, 0, 0))


@pytest.fixture(scope="module")
def core():
    return Core(device="cpu")


def watch(core, timed_pictures):
    core.reset()
    results = [core.process(picture, t_s)[1] for picture, t_s in timed_pictures]
    events = [event for result in results for event in result.events] + list(core.finish())
    return results, [event for event in events if event.ended]


def filmed(patient, script, scene=SCENE, fps=10):
    return ((picture, truth.t_s) for picture, truth in frames(patient, script, scene, fps))


def heights(side):
    return [side.brow_mm, side.fissure_mm, side.corner_mm]


def test_a_bed_reads_a_resting_face_s_skin_seldom_and_a_moving_one_s_as_the_monitor_does(core):
    pictures, seen = list(islice(Video.from_file(DEMO_CLIP), 240)), {}
    for each in (core, Core(device="cpu", scene="bed")):
        with patch.object(each.skin.reader, "compare", wraps=each.skin.reader.compare) as compare:
            results, _ = watch(each, pictures)
        lift_mm = np.nanmax([result.right.cheek_mm for result in results])
        seen[each.scene] = compare.call_count, lift_mm
    assert seen["bed"][0] < 0.85 * seen["video"][0]
    assert seen["bed"][1] == pytest.approx(seen["video"][1], abs=0.3)


def test_the_demo_has_the_right_flags_and_side_and_a_likely_grade(core):
    truth = json.loads(DEMO_CLIP.with_suffix(".json").read_text())
    results, events = watch(core, islice(Video.from_file(DEMO_CLIP), 0, None, 2))
    found = [event for event in events if event.kind == "involuntary"]
    wanted = [event for event in truth["events"] if event["kind"] == "involuntary"]
    assert [(e.side, e.region, family(e.trigger)) for e in found] == [
        (e["side"], e["region"], family(e["trigger"])) for e in wanted
    ]
    assert [e.onset_s for e in found] == pytest.approx([e["onset_s"] for e in wanted], abs=0.5)
    # The model is split evenly between the true III and IV, so rounding can tip its median.
    assert results[-1].grade.probabilities[2] > 0.4 and results[-1].affected == "left"


@pytest.mark.parametrize("occluders", [(), (Occluder("glasses"),)])
@pytest.mark.parametrize("moved", [{"brow_mm": 8}, {"fissure_mm": 0}])
def test_one_side_moving_leaves_the_others_measures(core, shared_data, moved, occluders):
    scene, measurer = replace(SCENE, occluders=occluders), FaceMeasurer()
    rest, posed = (
        measurer.measure(core.tracker.photo(still(HEALTHY, controls, scene).picture))
        for controls in (Controls(), Controls(SideControls(**moved), SideControls()))
    )
    change = motion(posed, rest)
    assert max(change.left.brow_mm, change.left.eye_mm) > 6.5
    assert [change.right.region(region) for region in REGIONS] == pytest.approx([0] * 3, abs=1)


def test_a_mirror_symmetric_face_reads_even(core, shared_data):
    picture = cv2.imread(str(shared_data / "london" / "001_rest.jpg"))
    middle = int(core.photo(picture)[0].points[-10:, 0].mean())
    half = picture[:, :middle]
    measures = core.photo(np.hstack([half, half[:, ::-1]]))[1]
    assert max(measures.index.whole, measures.corrected.whole) < 1e-4
    assert heights(measures.left) == pytest.approx(heights(measures.right), abs=0.1)


@pytest.mark.parametrize("patient", [HEALTHY, PARALYSED])
def test_moving_only_the_gaze_is_neither_a_flag_nor_a_closure(core, shared_data, patient):
    looks = (Gaze(1, 1, 25, 0), Gaze(2.5, 1, -25, 10), Gaze(4, 1.5, 0, -30))
    results, events = watch(core, filmed(patient, Script(6, looks)))
    assert results[-1].rest_known
    assert [event for event in events if event.kind != "blink"] == []


def test_sensor_noise_on_one_photo_raises_nothing(core, shared_data):
    photo = cv2.resize(cv2.imread(str(shared_data / "london" / "002_rest.jpg")), (400, 400))
    rng = np.random.default_rng(0)
    noisy = (np.uint8((photo + rng.normal(0, 8, photo.shape)).clip(0, 255)) for _ in range(60))
    results, events = watch(core, ((picture, n / 15) for n, picture in enumerate(noisy)))
    assert results[-1].rest_known
    assert events == []


def test_light_moving_across_a_resting_face_raises_nothing(core, shared_data):
    scene = replace(SCENE, light=Light(0, ambient=0.3, sweep_deg=70, flicker=0.3, period_s=5))
    results, _ = watch(core, filmed(HEALTHY, Script(6), scene))
    assert results[-1].rest_known
    assert not any(result.flags or result.affected for result in results)


@pytest.mark.parametrize("roll_deg", [0, 90, 180])
def test_a_left_weakness_is_left_sitting_lying_or_upside_down(core, shared_data, roll_deg):
    script = Script(6, (Move(1, 0.8, "smile_open"), Move(3.5, 0.8, "smile_open")))
    results, events = watch(core, filmed(PARALYSED, script, replace(SCENE, roll_deg=roll_deg)))
    assert results[-1].affected == "left"
    assert [event.label for event in events] == ["smile_open"] * 2


def test_an_eye_that_never_blinks_is_measured_and_reported(core, shared_data):
    script = Script(3, (Blink(1, hold_s=0.07), Blink(2, hold_s=0.07)))
    results, events = watch(core, filmed(PARALYSED, script, fps=20))
    assert [(event.kind, event.side) for event in events] == [("blink", "right")] * 2
    left_mm, right_mm = results[-1].blinks.amplitude_mm
    assert left_mm < 0.4 * right_mm


@pytest.mark.parametrize("face_px", [50, 80, 110])
def test_a_small_face_is_measured_rightly_or_not_at_all(core, shared_data, face_px):
    picture, truth = still(PARALYSED, "smile_open", replace(SCENE, face_px=face_px, fov_deg=20))
    measures = core.photo(picture)[1]
    found = np.subtract(heights(measures.left), heights(measures.right))
    true = np.subtract(heights(truth.left), heights(truth.right))
    for index, statuses in enumerate(zip(*measures.sight, strict=True)):
        if statuses == ("ok", "ok"):
            assert found[index] == pytest.approx(true[index], abs=1.5, rel=0.25)
        else:
            assert isnan(found[index])


@pytest.mark.parametrize("kind", ["mask", "patch", "hand"])
def test_a_hidden_region_has_no_number_and_raises_nothing(core, shared_data, kind):
    scene = replace(SCENE, occluders=(Occluder(kind, start_s=1.5),))
    results, events = watch(core, filmed(HEALTHY, Script(3), scene))
    truth = still(HEALTHY, "rest", replace(SCENE, occluders=(Occluder(kind),))).truth
    for side, statuses in zip(SIDES, truth.sight, strict=True):
        missing = [isnan(mm) for mm in heights(results[-1].measures.side(side))]
        assert missing == [status != "ok" for status in statuses]
    assert events == []


def test_real_healthy_clips_raise_no_flag_and_name_no_side(shared_data):
    for name, results in real.clip_results().items():
        assert flags.raised(results) == [], name
        assert {result.affected for result in results} == {None}, name
        assert sum(result.measures.status == "ok" for result in results) > 50, name


def test_the_real_flaccid_trace_has_a_side_and_no_flag(shared_data):
    results = flags.replay(traces.flaccid_left(shared_data))
    assert flags.raised(results) == []
    assert {result.affected for result in results} == {None, "left"}
    assert results[-1].grade.house_brackmann >= 5
