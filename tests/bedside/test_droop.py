from math import isnan

import pytest
from msgspec.structs import astuple, replace

from hemiface.bedside.logic import orders
from hemiface.face.measures.values import SideMeasures
from tests.nights import LEFT_DROOP, SHUT, Night, blinking, tilted


@pytest.mark.parametrize("roll", [0, 90, 180])
@pytest.mark.parametrize(("side", "up"), [("left", (-3, 0)), ("right", (0, -3))])
def test_a_sleeper_s_droop_is_raised_on_its_side_with_nobody_confirming(side, up, roll):
    night = Night().play((25, {**SHUT, "roll": roll}), (15, {**SHUT, "roll": roll, "up": up}))
    (droop,) = night.raised
    assert (droop.finding.label, droop.finding.side) == ("new_droop", side)
    assert droop.finding.size_mm == pytest.approx(3, abs=0.3)
    assert 23 <= droop.finding.since_s <= 25
    assert night.state.sounding


@pytest.mark.parametrize(
    "face", [{"smile": (0, 9)}, {"up": (0, 4)}, {"smile": (2, 6), "jaw": 3}, {"up": (-4, -4)}]
)
def test_the_other_corner_rising_or_both_falling_is_no_droop(face):
    assert not Night().play((22, SHUT), (45, {**SHUT, **face}), (15, SHUT)).raised


def test_a_grimace_that_passes_is_no_droop():
    assert not Night().play((22, SHUT), *[(5, LEFT_DROOP), (6, SHUT)] * 4).raised


def test_a_slow_droop_is_not_absorbed_even_while_the_patient_turns():
    night = Night().play((22, SHUT))
    for step in range(12):
        night.play((10, {**SHUT, "up": (-0.25 * step, 0), "yaw": 12 * (step % 3 - 1)}))
    assert night.up == [("new_droop", "left")]
    assert night.raised[0].finding.since_s < 22 + 10 * 5


def test_a_new_posture_is_no_droop_and_a_droop_in_it_is_still_caught():
    turned = {"yaw": 25, "roll": 70}
    night = Night().play((22, SHUT)).play((30, {**SHUT, **turned}), edit=tilted(2.0))
    assert not night.raised
    night.play((15, {**LEFT_DROOP, **turned}), edit=tilted(2.0))
    assert night.up == [("new_droop", "left")]


def test_turning_over_does_not_hide_a_droop_that_comes_with_it():
    night = Night().play((22, SHUT), (25, {**LEFT_DROOP, "roll": 80}))
    assert night.up == [("new_droop", "left")]


def test_the_baseline_outlasts_an_absence():
    night = Night().play((22, SHUT), (60, None), (15, LEFT_DROOP))
    assert night.up == [("new_droop", "left")]
    assert night.raised[-1].finding.since_s < 23


def test_learning_the_scale_on_waking_is_no_droop():
    def larger(m):
        left, right = (SideMeasures(*(1.1 * mm for mm in astuple(s))) for s in (m.left, m.right))
        return replace(m, left=left, right=right, eye_distance_mm=m.eye_distance_mm * 1.1)

    uneven = {**SHUT, "up": (-8, 0)}
    night = Night().play((22, uneven)).play((20, uneven), edit=larger)
    assert not night.raised
    assert night.state.tilt_mm == pytest.approx(0, abs=0.2)


def test_a_baseline_taken_with_the_mouth_pursed_does_not_blind_the_watch():
    night = Night().play((22, {**SHUT, "out": (-3, -3), "up": (-1, -1)}), (40, SHUT))
    assert not night.raised
    assert night.play((15, LEFT_DROOP)).up == [("new_droop", "left")]


def test_a_face_uneven_at_set_up_is_put_to_the_nurse_and_watched_meanwhile():
    night = Night().play(*blinking(24, up=(0, -4)))
    assert night.state.question == "uneven"
    assert night.state.uneven_mm == pytest.approx(4, abs=0.4)
    assert not night.raised
    assert night.play(*blinking(15, up=(0, -7))).up == [("new_droop", "right")]
    assert night.tell(orders.Confirm()).state.question is None


def test_a_masked_mouth_can_be_switched_off_and_keeps_its_baseline():
    masked = {**SHUT, "sight": (("ok", "ok", "covered"),) * 2}
    night = Night().play((22, SHUT), (20, masked))
    assert night.up == [("covered", None)]
    night.tell(orders.Switch("mouth", False)).play((10, masked))
    assert not night.up
    assert isnan(night.state.tilt_mm)
    night.tell(orders.Switch("mouth", True)).play((15, LEFT_DROOP))
    assert night.up == [("new_droop", "left")]
