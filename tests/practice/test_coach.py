from itertools import groupby

import numpy as np
import pytest
from msgspec.structs import replace

from hemiface.practice.logic.programme import Exercise, Programme, plain_exercise
from tests.practice.stories import Coached, face, play, pucker, rest, story, verdicts

PLAIN = plain_exercise("pucker", 9, 2)
BAND = replace(PLAIN, floor_mm=1.5, ceiling_mm=4.5)
CLOSURE = plain_exercise("eyes_gentle", 9, 2)
BLINK = (0.3, {"eye": (9, 9)})


def cues(steps):
    return [cue for step in steps for cue in step.cues]


def test_each_kind_of_repetition_gets_its_verdict():
    made = (pucker(), pucker(eye=(2, 0)), pucker(mm=6, eye=(3, 0)), pucker(1.0), pucker(mm=1.0))
    coach, _ = play(BAND, rest(1), *(beat for each in made for beat in (each, rest())))
    assert [each.faults for each in coach.repetitions] == [
        (),
        ("unwanted",),
        ("too_strong", "unwanted"),
        ("too_short",),
        ("too_short",),
    ]
    assert [each.clean for each in coach.repetitions] == [True, False, False, False, False]


def test_a_repetition_keeps_what_was_measured():
    coach, _ = play(PLAIN, rest(), (3, {"pucker": (2, 4), "eye": (2.5, 0)}), rest(2), ramp_s=1)
    (made,) = coach.repetitions
    assert (made.left_mm, made.right_mm, made.symmetry) == pytest.approx((2, 4, 0.5), abs=0.1)
    assert made.hold_s == pytest.approx(2.8, abs=0.15)
    assert made.release_s == pytest.approx(0.45, abs=0.15)
    sizes_mm = {each.region: each.size_mm for each in made.unwanted}
    assert sizes_mm.pop("cheek") is None  # a face of points has no skin
    assert sizes_mm == pytest.approx({"brow": 0, "eye": 2.5}, abs=0.25)


def test_with_no_band_nothing_is_too_strong_and_a_clip_may_start_and_end_abruptly():
    beats = (rest(0.8), pucker(2.0, 9), rest(0.8), pucker(2.0, 2.5), rest(0.8), pucker(2.2, 9))
    coach, _ = play(PLAIN, *beats)
    assert [each.verdict for each in coach.repetitions] == ["clean"] * 3
    assert coach.repetitions[-1].release_s is None
    assert verdicts(PLAIN, rest(), pucker(1.2)) == []


def test_rest_does_not_drift_into_slow_small_long_holds_while_the_head_sways():
    smile = (14, {"smile": (1.0, 1.6)})
    exercise = plain_exercise("smile_closed", 9, 12)
    coach, _ = play(exercise, rest(4), *(smile, rest(5)) * 3, ramp_s=2.5, sway_deg=2.5)
    assert [each.verdict for each in coach.repetitions] == ["clean"] * 3
    assert [each.right_mm for each in coach.repetitions] == pytest.approx([1.6] * 3, abs=0.25)


def test_another_expression_is_neither_a_repetition_nor_the_new_rest():
    beats = (rest(2), (4, {"smile": (7, 7)}), rest(3), pucker(), rest())
    assert verdicts(PLAIN, *beats) == ["clean"]


def test_another_regions_even_movement_is_no_repetition_though_it_carries_this_one_along():
    squeeze = (2.5, {"eye": (9, 9), "brow": (-3, -3), "up": (2.5, 2.5)})
    smile = (2.5, {"smile": (2, 2), "eye": (9, 9)})
    exercise = plain_exercise("smile_closed", 9, 2)
    coach, _ = play(exercise, rest(), squeeze, rest(), smile, rest())
    assert [round(each.onset_s) for each in coach.repetitions] == [6]


def test_nor_is_one_that_the_sound_side_leads_and_that_drags_the_weak_corner():
    brows = (2.5, {"brow": (3, 9), "smile": (2, 0)})
    synkinetic = (2.5, {"smile": (2, 2), "brow": (5, 0)})
    exercise = plain_exercise("smile_closed", 9, 2)
    coach, _ = play(exercise, rest(), brows, rest(), synkinetic, rest())
    assert [(round(each.onset_s), each.verdict) for each in coach.repetitions] == [(6, "unwanted")]


def test_whoever_comes_back_in_another_posture_is_given_a_new_rest():
    moved = {"up": (1.5, 1.5)}
    beats = (rest(), (7, None), rest(3, **moved), (2.5, {"smile": (3, 3), **moved}), rest(**moved))
    (made,) = play(plain_exercise("smile_closed", 9, 2), *beats)[0].repetitions
    assert made.clean and made.left_mm == pytest.approx(3, abs=0.3)


def test_a_new_posture_is_not_a_smile():
    coach = Coached(Programme("", (plain_exercise("smile_closed", 9, 2),)))
    for t_s in np.arange(0, 9, 0.05).tolist():
        coach.see(face(pitch=float(np.interp(t_s, (2, 2.8), (0, 9)))), t_s, "left")
    coach.finish()
    assert not coach.repetitions


def test_a_movement_that_is_not_wholly_let_go_does_not_hide_the_next():
    assert verdicts(PLAIN, rest(), *(pucker(mm=7), pucker(1.5, 1.8)) * 3) == ["clean"] * 3


def test_blinks_the_healthy_side_and_both_eyes_together_are_not_unwanted():
    blinking = (pucker(1.0), pucker(0.3, eye=(9, 9)), pucker(1.0))
    beats = (rest(), *blinking, rest(), pucker(eye=(0, 3)), rest(), pucker(eye=(2.2, 2)), rest())
    assert verdicts(PLAIN, *beats) == ["clean"] * 3


def test_with_no_affected_side_both_are_watched():
    assert verdicts(PLAIN, rest(), pucker(eye=(0, 3)), rest(), affected=None) == ["unwanted"]


def test_both_sides_can_be_asked_into_the_band():
    beats = (rest(), (2.3, {"pucker": (1.35, 3)}), rest())
    assert verdicts(BAND, *beats) == ["clean"]
    assert verdicts(replace(BAND, both_sides=True), *beats) == ["too_short"]


def test_closed_eyes_are_led_by_sound_and_a_blink_is_no_repetition():
    shut = (3, {"eye": (9, 9), "up": (2.5, 0)})
    coach, steps = play(replace(CLOSURE, repetitions=1), rest(2), BLINK, rest(4), shut, rest())
    assert [each.verdict for each in coach.repetitions] == ["unwanted"]
    assert cues(steps) == ["start", "hold", "open_eyes", "done"]
    assert {step.tone for step in steps[:120]} == {0}
    assert min(step.tone for step in steps if step.phase == "holding") > 0.8


def test_the_ring_fills_only_within_the_band():
    _, steps = play(BAND, rest(6), pucker(1, 1.0), pucker(1.5, 6), pucker(2.5), rest())
    phases = [phase for phase, _ in groupby(step.phase for step in steps)]
    assert [p for p in phases if p != "holding"][2:] == [
        *("ready", "reaching", "easing", "releasing", "resting")
    ]
    assert max(step.ring for step in steps if step.phase == "easing") < 0.2
    assert {step.ring for step in steps if step.phase == "releasing"} == {1}


@pytest.mark.parametrize("lost", [(1.5, None), pucker(1.5, hidden=("mouth",))])
def test_losing_the_face_pauses_and_fails_nobody(lost):
    coach, steps = play(
        PLAIN, rest(), pucker(1), lost, rest(), pucker(1.2), lost, pucker(1.6), rest()
    )
    assert [each.verdict for each in coach.repetitions] == ["clean"]
    unseen = [step for step in steps if step.phase == "unseen"]
    assert cues(unseen) == ["pause", "pause"]
    assert len({step.ring for step in unseen}) == 2 and not any(step.tone for step in unseen)


def test_whoever_is_lost_with_shut_eyes_is_told_to_open_them():
    _, steps = play(CLOSURE, rest(), (1.2, {"eye": (9, 9)}), (1, None))
    assert cues(steps)[-2:] == ["pause", "open_eyes"]


def test_a_hidden_quiet_region_is_not_taken_for_a_quiet_one():
    patch = {"hidden": ("eye",)}
    beats = (rest(**patch), pucker(**patch), rest(**patch))
    (made,) = play(PLAIN, *beats)[0].repetitions
    assert [each.region for each in made.unwanted if each.size_mm is None] == ["eye", "cheek"]
    hand = {"hidden": ("mouth",)}
    coach, steps = play(Exercise("brow_raise", quiet_mouth_mm=1), rest(**hand), rest(**hand))
    assert not coach.repetitions and (steps[-1].phase, steps[-1].sight) == ("unseen", "covered")


def test_a_starter_stops_at_a_flaccid_face_but_a_prescription_goes_on():
    exercise = plain_exercise("smile_closed", 3, 2)
    flaccid = (rest(), *((2.3, {"smile": (-0.5, 5)}), rest()) * 3)
    weak = (rest(), *((2.3, {"smile": (1, 5)}), rest()) * 3)
    assert play(exercise, *flaccid, prescribed=False)[1][-1].phase == "flaccid"
    assert play(exercise, *flaccid)[1][-1].phase == "done"
    assert play(exercise, *weak, prescribed=False)[1][-1].phase == "done"


def test_pausing_drops_the_repetition_under_way_and_skipping_moves_on():
    coach = Coached(Programme("", (PLAIN, CLOSURE)))
    for t_s, measures in story([rest(), pucker(1.2), rest(2)]):
        coach.paused = t_s > 2.3
        feedback = coach.see(measures, t_s, "left")
    assert (feedback.phase, coach.repetitions) == ("paused", [])
    coach.skip()
    assert not coach.done
    coach.skip()
    assert coach.done


def test_talking_through_a_smile_is_no_hold_until_it_stops():
    exercise = plain_exercise("smile_closed", 9, 2)
    talk = [(0.2, {"smile": (mm, mm), "lips": (mm - 5, mm - 5)}) for mm in (8, 5) * 10]
    assert verdicts(exercise, rest(2), *talk, rest(2)) == []
    coach, _ = play(exercise, rest(2), *talk, (3, {"smile": (6, 6)}), rest(2))
    (made,) = coach.repetitions
    assert made.clean and made.onset_s > 6
