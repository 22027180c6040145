"""The bed vouches for a patient only on evidence."""

import pytest
from msgspec.structs import replace

from hemiface.bedside import words
from hemiface.bedside.logic import orders
from hemiface.bedside.logic.bed import REVIEW_OFF_S, Geometry
from hemiface.bedside.logic.picture import PictureSigns
from hemiface.errors import HemifaceError
from hemiface.tracking.face import CLEAR
from tests.nights import FPS, LEFT_DROOP, SHUT, Night, blinking, results, tilted

DROOP = ("new_droop", "left")
TURNED = {**SHUT, "yaw": 27, "pitch": 10, "roll": 80}
OK = ("ok", "ok", "ok")
PATCHED = {**SHUT, "sight": (("ok", "covered", "ok"), OK)}
PATCHED_AND_MASKED = {**SHUT, "sight": (("ok", "covered", "covered"), ("ok", "ok", "covered"))}
CAMERA = Geometry("camera", False, 4 / 3)


def said(night):
    return words.watching(night.state, words.Clock(1e9))


@pytest.fixture
def night():
    return Night().play((25, SHUT))


@pytest.mark.parametrize("away_s", [0, 30])
@pytest.mark.parametrize("error_mm", [-1.0, 0.0, 1.5])
def test_a_droop_that_comes_with_a_turn_is_raised_and_dated_before_it(night, away_s, error_mm):
    night.play((away_s, None), (20, {**TURNED, "up": (-4, 0)}), edit=tilted(error_mm))
    assert night.up == [DROOP]
    assert night.raised[-1].finding.since_s <= 25


def test_a_droop_that_the_posture_hides_asks_for_a_look_and_is_never_called_unchanged(night):
    night.play((118, {**TURNED, "up": (-4, 0)}), edit=tilted(-2.8))
    assert (night.up, night.state.question, night.state.sounding) == ([], "look", True)
    assert night.state.unchanged_s <= 25
    assert said(night).title == "A droop is not ruled out"
    assert night.play((15, LEFT_DROOP)).up == [DROOP]


def test_a_nurse_s_look_makes_a_posture_known(night):
    night.play((110, TURNED), edit=tilted(2)).tell(orders.Confirm("look"))
    night.play((8, TURNED), edit=tilted(2))
    assert (said(night).title, night.state.unchanged_s > 137) == ("Watching", True)
    with pytest.raises(HemifaceError, match="no longer stands"):
        night.tell(orders.Confirm("look"))


def test_a_posture_left_with_the_mouth_unchanged_is_known_the_next_time(night):
    assert night.play((20, TURNED), edit=tilted(2)).state.unsure
    night.play((15, SHUT)).play((20, TURNED), edit=tilted(2))
    assert (said(night).title, night.state.unchanged_s > 75) == ("Watching", True)


def test_dozing_off_and_a_held_turn_need_nobody_and_a_later_droop_is_dated_rightly():
    night = Night().play(*blinking(25), (130, {**SHUT, "jaw": 5, "pitch": -12}))
    night.play((130, TURNED), edit=tilted(0.6))
    assert (night.state.question, said(night).title) == (None, "Watching")
    night.play((20, {**TURNED, "up": (-3, 0)}), edit=tilted(0.6))
    assert night.raised[0].finding.since_s == pytest.approx(282, abs=3)


def test_a_small_turn_with_an_even_mouth_needs_nobody(night):
    night.play((30, {**SHUT, "yaw": 12, "roll": 30}))
    assert (said(night).title, night.state.unchanged_s > 50) == ("Watching", True)


def test_a_false_droop_found_as_usual_teaches_a_posture_and_never_the_baseline(night):
    night.play((20, TURNED), edit=tilted(5)).assess("as_usual")
    assert not night.play((10, SHUT)).play((20, TURNED), edit=tilted(5)).up
    night.play((15, LEFT_DROOP)).tell(orders.Acknowledge(2, "AB", "as_usual"))
    assert night.play((40, LEFT_DROOP)).up == [DROOP]


@pytest.mark.parametrize(
    ("face", "signs", "within_s", "title"),
    [
        (
            SHUT | {"sight": (("ok", "ok", "covered"), CLEAR[1])},
            PictureSigns(),
            2,
            "Not watching mouth",
        ),
        (SHUT, PictureSigns(lifeless=True), 16, "Not watching: frozen picture"),
    ],
)
def test_what_is_hidden_or_frozen_is_said_with_its_time(night, face, signs, within_s, title):
    night.play((within_s, face), signs=signs)
    assert (said(night).title, said(night).detail[:6]) == (title, "Since ")
    assert night.state.unseen_s == pytest.approx(25)
    assert night.play((30, face), signs=signs).state.unchanged_s < 25.1


def test_a_frozen_stare_or_grimace_is_not_blamed_on_the_patient(night):
    night.play((90, {"up": (-5, 0)}), signs=PictureSigns(lifeless=True))
    assert [each.finding.label for each in night.raised] == ["frozen_picture"]


def test_a_compressed_sleeper_who_shows_only_breaths_is_not_frozen(night):
    for _ in range(8):
        night.play((4, SHUT), signs=PictureSigns(repeated=True, lifeless=True)).play((0.2, SHUT))
        assert night.state.fault is None or night.t_s < 30
    assert night.state.unchanged_s > 50


@pytest.mark.parametrize("silence", [orders.Acknowledge(1), orders.Snooze(1, 15)])
def test_silencing_one_blind_spot_does_not_silence_the_next(night, silence):
    night.play((16, PATCHED)).tell(silence).play((16, PATCHED_AND_MASKED))
    (covered,) = night.state.advisories
    assert (covered.id, covered.waiting, covered.finding.parts) == (2, True, ("left_eye", "mouth"))
    assert night.reasons == ["replaced"]
    night.tell(orders.Acknowledge(2)).play((8, PATCHED))
    assert [(each.id, each.waiting) for each in night.state.advisories] == [(2, False)]
    assert night.play((16, PATCHED_AND_MASKED)).state.advisories[0].waiting


def test_an_awake_patient_on_a_slow_camera_is_told_of_as_that():
    night = Night()
    for number, result in enumerate(list(results((40, {})))):
        night.news += night.bed.step(result, PictureSigns(), number / 2.5)
        assert number < 15 or said(night).title == "Not watching blinks: camera too slow"
    assert night.up == [("too_slow", None)]
    assert FPS == 5 and not Night().play(*blinking(100)).raised


def test_after_an_empty_bed_a_droop_is_raised_and_nothing_is_called_unchanged(night):
    night.play((130, None), (20, SHUT))
    assert (night.state.question, night.state.unchanged_s <= 25) == ("same_patient", True)
    assert night.play((15, LEFT_DROOP)).up == [DROOP]
    night.play((30, SHUT)).tell(orders.Confirm("same_patient")).play((3, SHUT))
    assert night.state.unchanged_s > night.t_s - 5


@pytest.mark.parametrize("change", [{"mirrored": True}, {"source": "other"}, {"aspect": 16 / 9}])
def test_a_baseline_from_other_geometry_raises_nothing_and_vouches_for_nothing(change):
    night = Night()
    night.bed.see_through(CAMERA, 0.0)
    night.play((25, {**SHUT, "up": (-7, 0)})).bed.see_through(replace(CAMERA, **change), 25.0)
    night.play((40, {**SHUT, "up": (0, -7)}))
    assert (night.raised, night.state.question) == ([], "camera_changed")
    assert night.state.unchanged_s <= 25
    night.tell(orders.Confirm()).play((3, {**SHUT, "up": (0, -7)}))
    assert said(night).title == "Watching"


def test_other_geometry_drops_no_advisory(night):
    night.bed.see_through(CAMERA, 25.0)
    night.play((15, LEFT_DROOP)).tell(orders.Acknowledge(1))
    night.bed.see_through(replace(CAMERA, mirrored=True), night.t_s)
    assert night.play((60, SHUT)).up == [DROOP]


def test_a_mouth_that_is_off_is_never_calm_and_is_asked_about_again(night):
    night.tell(orders.Switch("mouth", False)).play((2, SHUT))
    assert (said(night).title, said(night).tone) == ("Not watching for a droop", "attended")
    night.bed.reviewed_s -= REVIEW_OFF_S
    assert night.state.question == "still_off"
    assert night.tell(orders.Confirm("still_off")).state.question is None


def test_a_sleep_of_the_computer_is_a_gap(night):
    night.t_s += 3600
    night.play((5, SHUT))
    (gap,) = (each for each in night.entries if each.action == "gap")
    assert (gap.t_s, gap.minutes) == pytest.approx((25, 60))
    assert (night.state.question, night.state.unchanged_s <= 25) == ("same_patient", True)
    assert sum(each.seen_s for each in night.minutes) < 26


def test_a_mouth_under_moving_fingers_is_neither_a_droop_nor_unchanged():
    night = Night().play((25, SHUT))
    night.play((14, LEFT_DROOP), edit=lambda m: replace(m, error_mm=(0.3, 0.3, 5.0)))
    assert not night.raised and night.state.unchanged_s < 26
    assert dict(night.state.unseen) == {"mouth": "blurred"}


def test_a_picture_that_repeats_just_after_a_restart_is_frozen_as_soon_as_any():
    night = Night().play((25, SHUT))
    night.bed.restart(night.t_s)
    night.play((1, SHUT), signs=PictureSigns(lifeless=True))
    night.play((2.4, SHUT), signs=PictureSigns(repeated=True, lifeless=True))
    assert night.state.fault == "frozen_picture"
