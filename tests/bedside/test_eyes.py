import pytest

from hemiface.bedside.logic import orders
from tests.faces import OPEN_MM
from tests.nights import SHUT, Night, blinking

AJAR = OPEN_MM - 2


@pytest.mark.parametrize(
    ("narrowed", "sides"),
    [
        ((AJAR, OPEN_MM), ["left"]),
        ((OPEN_MM, AJAR), ["right"]),
        ((AJAR, AJAR), ["left", "right"]),
        ((0, 0), ["left", "right"]),
        ((OPEN_MM, OPEN_MM), []),
    ],
)
def test_an_eye_left_open_is_raised_and_clears_when_it_shuts(narrowed, sides):
    night = Night().play((65, {"eye": narrowed}))
    assert night.up == [("eye_exposure", side) for side in sides]
    assert not night.play((10, SHUT)).up


def test_a_waking_patient_who_blinks_seldom_has_no_exposed_eye():
    assert not Night().play(*[(19.8, {}), (0.2, SHUT)] * 6).raised


def test_lids_that_only_follow_the_gaze_do_not_wet_the_eyes():
    night = Night().play(*blinking(66, closing=(0.42 * OPEN_MM, 0.42 * OPEN_MM)))
    assert night.up == [("eye_exposure", "left"), ("eye_exposure", "right")]


def test_one_twitch_in_sleep_only_delays_it():
    ajar = {"eye": (0, OPEN_MM)}
    assert Night().play((50, ajar), (0.2, SHUT), (45, ajar)).up == [("eye_exposure", "left")]


def test_an_eye_that_sits_out_the_other_s_blinks_is_told_of_as_that():
    night = Night().play(*blinking(120, closing=(0, OPEN_MM)))
    assert not night.raised
    assert night.play(*blinking(130, closing=(0, OPEN_MM))).up == [("not_blinking", "left")]


def test_a_taped_eye_is_switched_off_while_the_other_is_watched():
    night = Night().tell(orders.Switch("left_eye", False)).play((65, {"eye": (AJAR, AJAR)}))
    assert night.up == [("eye_exposure", "right")]


def test_time_out_of_sight_is_not_exposure():
    night = Night().play((30, {}), (60, None), (20, {}))
    assert [each.finding.label for each in night.raised] == ["no_face"]


def test_shut_eyes_that_both_read_a_little_open_are_not_exposed():
    assert not Night().play((130, {"eye": (OPEN_MM - 1.2, OPEN_MM - 1.2)})).raised
