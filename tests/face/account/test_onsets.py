import pytest
from msgspec.structs import replace

from hemiface.face.account.onsets import OnsetDetector
from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.measures.motion import Motion
from hemiface.face.measures.values import Measures, SideMeasures
from tests.faces import story


def told(*beats, **timing):
    analyzer = Analyzer()
    results = [analyzer.step(face, t_s) for t_s, face in story(*beats, **timing)]
    return [(onset.label, onset.side, r.t_s) for r in results for onset in r.onsets]


@pytest.mark.parametrize("fps", [15, 30, 60])
@pytest.mark.parametrize("eyes", [(9, 9), (4, 4), (9, 2)])
def test_each_eyes_blink_is_told_once_within_two_frames_at_thirty(eyes, fps):
    blink = (0.14, {"eye": eyes})
    found = told((1, {}), blink, (0.86, {}), blink, (1, {}), fps=fps, ramp_s=0.07)
    assert [(side, round(t_s)) for _, side, t_s in sorted(found)] == [
        *(("left", 1), ("left", 2), ("right", 1), ("right", 2))
    ]
    assert all(label == "blink" and abs(t_s - round(t_s)) < 2 / 30 for label, _, t_s in found)


def test_an_eye_that_does_not_move_has_no_onset():
    found = told((1, {}), (0.14, {"eye": (0, 9)}), (1, {}), ramp_s=0.07)
    assert [each[:2] for each in found] == [("blink", "right")]


def test_a_slow_narrowing_and_a_face_that_returns_with_shut_eyes_are_no_blinks():
    assert told((1, {}), (1, {"eye": (4, 4)}), ramp_s=0.5) == []
    assert told((1, {}), (0.5, None), (0.5, {"eye": (9, 9)}), ramp_s=0.01) == []


def test_lids_that_follow_a_glance_down_are_no_blink():
    ahead = SideMeasures(fissure_mm=10, mrd1_mm=4)
    detector, down = OnsetDetector(), replace(ahead, fissure_mm=7, mrd1_mm=3.8)
    for n, side in enumerate((ahead, ahead, down, down)):
        assert detector.step(Measures(left=side, right=side), Motion(), n / 30) == ()


@pytest.mark.parametrize(
    ("shape", "label"),
    [
        ({"brow": (8, 0)}, "brow_rise"),
        ({"smile": (9, 0)}, "corner_pull"),
        ({"out": (-6, 0)}, "corner_in"),
    ],
)
def test_a_movement_is_told_on_its_own_side_as_it_sets_off(shape, label):
    ((found, side, t_s),) = told((3, {}), (1, shape), (1, {}))
    assert (found, side) == (label, "left") and 3 <= t_s < 3.1
