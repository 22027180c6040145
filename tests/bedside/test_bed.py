from functools import partial
from math import isnan

import numpy as np
import pytest
from msgspec.msgpack import decode, encode

from hemiface.bedside.logic import orders
from hemiface.bedside.logic.bed import Bed
from hemiface.bedside.logic.board import ASSESS_WITHIN_S
from hemiface.bedside.logic.picture import PictureReader, PictureSigns
from hemiface.bedside.logic.state import Urgency
from hemiface.errors import HemifaceError
from tests.nights import LEFT_DROOP, SHUT, Night, blinking

DROOP = ("new_droop", "left")


@pytest.fixture
def drooping():
    return Night().play((22, SHUT), (14, LEFT_DROOP))


def test_a_droop_stays_up_until_it_is_assessed_whatever_happens(drooping):
    drooping.play((40, SHUT)).tell(orders.Pause(1)).wait(70).tell(orders.RetakeBaseline())
    droop = drooping.state.advisories[0]
    assert (droop.waiting, droop.present) == (True, False)
    assert drooping.state.urgency == Urgency.DROOP
    assert DROOP in drooping.tell(orders.Acknowledge(droop.id)).up
    assert DROOP not in drooping.assess().up
    with pytest.raises(HemifaceError, match="already cleared"):
        drooping.tell(orders.Acknowledge(droop.id))


def test_an_acknowledged_droop_is_quiet_but_shown_and_sounds_again_if_it_worsens(drooping):
    drooping.tell(orders.Acknowledge(1, by="desk")).play((20, LEFT_DROOP))
    assert (drooping.up, drooping.state.sounding) == ([DROOP], False)
    assert drooping.news[-1].by == "desk"
    assert drooping.play((15, {**SHUT, "up": (-6, 0)})).state.sounding
    assert (len(drooping.raised), drooping.actions[-1]) == (1, "worsened")


def test_a_droop_that_is_not_assessed_comes_back_and_is_then_overdue(drooping):
    drooping.tell(orders.Acknowledge(1, "AB")).play((ASSESS_WITHIN_S - 5, LEFT_DROOP))
    assert not drooping.state.sounding and not drooping.state.escalated
    assert drooping.play((10, LEFT_DROOP)).state.sounding and drooping.state.escalated
    assert not drooping.assess().play((ASSESS_WITHIN_S + 5, LEFT_DROOP)).state.sounding


def test_a_snooze_ends_by_itself_and_all_of_it_is_logged(drooping):
    assert not drooping.tell(orders.Snooze(1, 0.25)).play((10, LEFT_DROOP)).state.sounding
    assert drooping.play((6, LEFT_DROOP)).state.sounding
    assert drooping.actions == ["baseline_taken", "raised", "snoozed", "reminded"]


def test_a_saved_bed_carries_on_and_asks_after_a_long_break(drooping):
    drooping.bed = decode(encode(drooping.bed), type=Bed)
    drooping.bed.restart(drooping.t_s + 5)
    assert (drooping.up, drooping.state.learnt, drooping.state.question) == ([DROOP], 1, None)
    assert drooping.state.blind
    drooping.bed.restart(drooping.t_s + 3600)
    assert drooping.state.question == "same_patient"


@pytest.mark.parametrize(
    ("face", "look", "label"),
    [
        (None, PictureSigns(), "no_face"),
        (None, PictureSigns(dark=True, flat=True, repeated=True), "too_dark"),
        (None, PictureSigns(flat=True), "covered"),
        ({"yaw": 60}, PictureSigns(), "poor_view"),
        ({}, PictureSigns(repeated=True), "frozen_picture"),
    ],
)
def test_blindness_shows_within_3_s_and_is_never_blamed_on_the_patient(face, look, label):
    night = Night().play((3, SHUT)).play((2.6, face), signs=look)
    assert (night.state.blind, night.state.fault) == (True, label)
    assert not night.play((20, face), signs=look).state.sounding
    assert night.play((60, face), signs=look).state.sounding
    assert night.up == [(label, None)]
    assert not night.play((6, SHUT)).up


def test_a_camera_that_stops_is_gone_within_3_s():
    night = Night().play((3, SHUT)).wait(2)
    assert (night.up, night.state.blind) == ([("camera_gone", None)], True)
    assert not night.play((0.4, SHUT)).up


def test_one_lost_frame_does_not_flash_the_screen_but_no_first_face_is_blind():
    assert Night().play((0.4, None)).state.blind
    assert not Night().play((2, SHUT), (0.4, None)).state.blind


def test_a_pause_watches_nothing_and_ends_by_itself():
    night = Night().play((22, SHUT)).tell(orders.Pause(1)).play((30, LEFT_DROOP), (29, None))
    assert (night.up, night.state.urgency, night.state.blind) == ([], Urgency.PAUSED, True)
    assert night.play((2, SHUT)).state.urgency == Urgency.WATCHING
    assert night.actions[-2:] == ["paused", "resumed"]


def test_minutes_keep_what_was_measured_and_leave_the_rest_empty():
    seen, away = Night().play(*blinking(60), (61, None)).minutes
    assert seen.blinks_per_minute == pytest.approx((20, 20), abs=2)
    assert seen.exposed == (0, 0)
    assert not away.measured
    assert all(map(isnan, (away.tilt_mm, away.index, *away.exposed, *away.blinks_per_minute)))


def test_a_picture_is_repeated_only_if_nothing_in_it_changed():
    read = partial(PictureReader().read, face=None, t_s=0.0)
    picture = np.random.default_rng(0).integers(0, 255, (96, 128, 3), np.uint8)
    assert [read(picture).repeated for _ in range(2)] == [False, True]
    picture[40:48, 40:48] ^= 1
    assert read(picture) == PictureSigns()
    assert read(picture[:48] // 16).dark
    assert read(np.full_like(picture, 140)) == PictureSigns(flat=True)
