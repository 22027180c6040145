"""What healthy people do on purpose, each beside the palsy that resembles it."""

import dataclasses
from itertools import count, permutations

import pytest

from hemiface.face.account.involuntary import FrameContext, InvoluntaryDetector
from hemiface.face.measures.motion import Motion
from hemiface.face.measures.values import Excursion
from tests.face.account.telling import (
    BLINK,
    BROWS,
    CLOSURE,
    EVEN,
    ONE_BROW,
    REST,
    SHUT,
    SMILE,
    SMIRK,
    WEAK_BLINK,
    WINK,
    Played,
    held,
)

WINCE = {"eye": (7.5, 6), "brow": (-4, -3), "lip": (3, 1)}


@pytest.mark.parametrize("given", [None, "left", "right"])
@pytest.mark.parametrize("gesture", [SMIRK, ONE_BROW, WINK, WINCE])
def test_one_gesture_after_even_movements_changes_nothing(gesture, given):
    played = Played(REST, *held(*EVEN, gesture), given=given)
    assert (played.grade.house_brackmann, played.ever_said) == (1, set())


@pytest.mark.parametrize("gesture", [SMIRK, ONE_BROW, WINK])
def test_a_gesture_alone_is_asked_for_again_and_an_even_movement_clears_it(gesture):
    assert Played(REST, *held(gesture)).grade.withheld == "unconfirmed"
    played = Played(REST, *held(gesture, *EVEN))
    assert (played.grade.house_brackmann, played.ever_said) == (1, set())


def test_a_small_even_movement_does_not_explain_away_a_dragged_smile():
    dragged = {"smile": (0, 13), "out": (-9, 0)}
    beats = held(dragged, dragged, {"smile": (2, 3.3)}, dragged)
    assert Played(REST, *beats).grade.affected == "left"


@pytest.mark.parametrize("slight", [1, 2, 8])
def test_slight_even_lifts_of_the_brows_do_not_make_a_weak_forehead_spared(slight):
    palsy = {"brow": (3.9, 12)}, {"smile": (4, 13)}, {"smile": (4, 13)}
    grade = Played(REST, *held(*palsy, *[{"brow": (2.9, 2.7)}] * slight)).grade
    assert (grade.affected, grade.warnings.central) == ("left", None)


def test_an_uneven_squint_of_eyes_that_blink_shut_brings_no_warning():
    squint = {"eye": (6, SHUT), "brow": (-3, -3)}
    assert Played(REST, *BLINK * 2, *held(squint)).ever_said == set()
    assert Played(REST, *BLINK * 2, *held(squint) * 3).grade.warnings.open_eyes == ("left",)


def test_full_blinks_contradict_a_wink():
    played = Played(REST, *BLINK * 5, *held(BROWS, SMILE, WINK, WINK))
    assert played.ever_said == set()


def test_weak_blinks_bear_out_one_closure():
    grade = Played(REST, *WEAK_BLINK * 3, *held(WINK)).grade
    assert (grade.affected, grade.warnings.open_eyes) == ("left", ("left",))


EASED = {"eye": (3.5, SHUT)}


def test_one_eye_that_rests_shut_beside_a_lid_that_only_sinks_names_the_side():
    grade = Played(REST, *held(EASED, hold_s=3)).grade
    assert (grade.affected, grade.warnings.open_eyes) == ("left", ("left",))


@pytest.mark.parametrize(
    "beats",
    [
        held(EASED, hold_s=1),
        held(EASED | {"up": (0, 3)}, hold_s=3),
        held({"eye": (0.5, SHUT)}, hold_s=3),
        [*BLINK * 3, *held(EASED, hold_s=3)],
    ],
    ids=["brief", "screwed up", "the other lid stays up", "after full blinks"],
)
def test_a_closure_with_any_mark_of_a_wink_names_none(beats):
    assert Played(REST, *beats).ever_said == set()


def test_a_corner_that_a_wink_has_lifted_is_not_flagged_when_the_other_eye_shuts_too():
    lifted = {"up": (0, 4)}
    wink, both = (0.6, WINK | lifted), (0.8, CLOSURE | lifted)
    assert Played(REST, both, REST).labels("involuntary") == ["corner_rise"]
    assert Played(REST, wink, both, REST).labels("involuntary") == []


@pytest.mark.parametrize(("twin_out_mm", "flags"), [(0, ["corner_rise"]), (3.5, [])])
def test_a_squeeze_may_draw_one_corner_up_and_the_other_out(twin_out_mm, flags):
    squeeze = CLOSURE | {"brow": (-5, -5), "up": (2.6, 0), "out": (3.5, twin_out_mm)}
    assert Played(REST, *held(squeeze)).labels("involuntary") == flags


def test_a_deficit_that_changes_sides_is_none():
    other_wink = {"eye": (SHUT, 2)}
    assert Played(REST, *held(WINK, other_wink, WINK, other_wink)).ever_said == set()


@pytest.mark.parametrize("order", list(permutations([ONE_BROW, WINK, SMIRK])))
def test_three_regions_bear_each_other_out(order):
    grade = Played(REST, *held(*order), fps=8).grade
    assert (grade.affected, grade.warnings.codes) == ("left", ("eye_not_closing",))
    assert grade.house_brackmann >= 4


def test_a_repeated_one_sided_smile_is_warned_of_even_with_no_brow_shown():
    assert Played(REST, *held(SMIRK, SMIRK)).grade.warnings.central == "left"


def test_a_droop_bears_out_one_smile():
    droop = {"up": (-5, 0)}
    grade = Played((2, droop), (1.2, droop | SMIRK), (1, droop)).grade
    assert grade.warnings.central == "left"


def test_a_lasting_change_from_even_to_uneven_is_never_explained_away():
    played = Played(REST, *held(*EVEN, SMILE, SMIRK, SMIRK, SMIRK))
    assert played.grade.warnings.central == "left"


def test_a_finger_that_lifts_a_paralysed_brow_does_not_make_it_normal():
    palsy, lifted = [ONE_BROW, WINK, SMIRK], {"brow": (10, 0)}
    plain, helped = (Played(REST, *held(*poses)).grade for poses in (palsy, [*palsy, lifted]))
    assert helped.affected == "left"
    assert helped.house_brackmann == plain.house_brackmann


def test_a_finger_that_lifts_a_healthy_brow_names_no_side():
    played = Played(REST, *held(BROWS, {"brow": (14, 5)}, CLOSURE, SMILE))
    assert (played.grade.house_brackmann, played.ever_said) == (1, set())


def test_small_movements_that_nobody_asked_for_are_no_weakness():
    played = Played(REST, *held({"brow": (3, 3)}, CLOSURE, {"smile": (4, 4)}))
    assert (played.grade.withheld, played.ever_said) == ("small_efforts", set())


def test_two_lids_that_never_shut_on_a_feeble_face_are_warned_of():
    ajar = {"eye": (6, 6)}
    feeble = held({"brow": (4, 4)}, ajar, {"smile": (4, 4)}, ajar)
    assert Played(REST, *feeble).grade.warnings.two_sided
    assert Played(REST, *BLINK * 2, *feeble).ever_said == set()


def test_a_corner_that_fingers_lift_in_a_closure_is_not_flagged():
    lifted = Played(REST, *held({**CLOSURE, "up": (4, 0)}), given="left")
    touched = [(t_s, dataclasses.replace(face, touched=True)) for t_s, face in lifted.frames]
    assert lifted.labels("involuntary") == ["corner_rise"]
    assert Played(frames=touched, given="left").labels("involuntary") == []


def with_a_hand(played, from_s=2.0):
    frames = [(t, dataclasses.replace(f, touched=t >= from_s)) for t, f in played.frames]
    return Played(frames=frames)


def test_fingers_that_shut_one_eye_again_and_again_name_no_side():
    massaged = Played(REST, *WEAK_BLINK * 2, *held(WINK, WINK, WINK))
    assert massaged.ever_said == {"left", "eye_not_closing"}
    assert with_a_hand(massaged).ever_said == set()


def test_a_hand_at_the_face_hides_neither_health_nor_a_palsy_that_every_movement_shows():
    assert with_a_hand(Played(REST, *held(*EVEN))).grade.house_brackmann == 1
    assert with_a_hand(Played(REST, *held(ONE_BROW, SMIRK, WINK) * 2)).grade.affected == "left"


def test_a_cheek_that_a_hand_holds_up_does_not_become_rest():
    played = Played(REST, (12, {"up": (2, 0)}))
    rests = [each.analyzer.account.rest for each in (played, with_a_hand(played))]
    lifts_mm = [rest.left.corner_mm - rest.right.corner_mm for rest in rests]
    assert lifts_mm == pytest.approx([2, 0], abs=0.3)


@pytest.mark.parametrize(("blinks", "warned"), [(BLINK, ()), ([], ("left",))])
def test_an_uneven_squint_is_no_failed_closure_in_an_eye_that_blinks_shut(blinks, warned):
    played = Played(REST, *blinks, *held({"eye": (6.7, SHUT)}))
    assert played.grade.warnings.open_eyes == warned


@pytest.mark.parametrize(("lip_mm", "side"), [((2, 6), "left"), ((8, 8), None)])
def test_one_full_smile_names_a_side_only_if_the_lip_bears_the_corner_out(lip_mm, side):
    assert Played(REST, *held({"smile": (5, 14), "lip": lip_mm})).grade.affected == side


@pytest.mark.parametrize("left_mm", [5.5, 7])
def test_a_smile_that_leaves_a_stroke_in_doubt_is_asked_for_again(left_mm):
    grade = Played(REST, *held(BROWS, CLOSURE, {"smile": (left_mm, 12)})).grade
    assert (grade.house_brackmann, grade.withheld, grade.needs) == (
        None,
        "unconfirmed",
        ("smile_open",),
    )


@pytest.mark.parametrize(("left", "side"), [(0.0, "left"), (1.0, None)])
def test_speech_alone_names_a_still_side_but_not_a_corner_that_habit_draws_back(left, side):
    said = {"out": (-1.5 * left, -3), "lip": (3 * left, 3), "jaw": 2}
    played = Played(REST, *[(0.2, said), (0.2, {})] * 50, REST)
    assert played.grade.affected == side


@pytest.mark.parametrize(("sunk_mm", "open_eyes"), [(6.5, ("left",)), (0, ())])
def test_a_weak_eye_that_once_stays_ajar_is_warned_of_but_not_beside_a_wink(sunk_mm, open_eyes):
    once = {"eye": (sunk_mm, SHUT)}
    played = Played(REST, *held(ONE_BROW, SMIRK, ONE_BROW, SMIRK, CLOSURE, once, CLOSURE))
    assert (played.grade.affected, played.grade.warnings.open_eyes) == ("left", open_eyes)


@pytest.mark.parametrize(("out_mm", "yaw", "shown"), [(-3, 0, 1), (-3, 25, 0), (-7, 25, 1)])
def test_a_mouth_that_seems_a_little_narrow_in_a_turn_is_no_pucker(out_mm, yaw, shown):
    played = Played(REST, *held({"out": (out_mm, out_mm), "yaw": yaw}))
    assert played.labels("movement") == ["pucker"] * shown


@pytest.mark.parametrize(("own_mm", "flagged"), [(3.2, False), (1.5, True)])
def test_a_lack_within_the_error_does_not_mark_a_side_as_palsied(own_mm, flagged):
    still = dict.fromkeys(Excursion.__struct_fields__, 0.0)
    left = Excursion(**still | {"brow_mm": own_mm, "corner_up_mm": 1.5})
    motion = Motion(left, Excursion(**still | {"brow_mm": 4.0}), errors_mm=(0.55,) * 5)
    detector, context = InvoluntaryDetector(count()), FrameContext("brow_raise", *[None] * 4)
    assert any(detector.step(motion, context, n / 15) for n in range(9)) == flagged


def test_a_cheek_that_was_flagged_does_not_mark_its_side_as_palsied():
    def flags_after(first):
        detector, found = InvoluntaryDetector(count()), []
        for n, moved in enumerate([first] * 9 + [{}] * 9 + [{"corner_up_mm": 1.5}] * 9):
            still = dict.fromkeys(Excursion.__struct_fields__, 0.0) | {"brow_mm": 9.0}
            motion = Motion(Excursion(**still | moved), Excursion(**still), errors_mm=(0.55,) * 5)
            context = FrameContext("brow_raise" if moved else None, None, None, False, False)
            found += detector.step(motion, context, n / 15)
        return [event.region for event in found if not event.ended]

    assert flags_after({"cheek_mm": 4.0}) == ["cheek"]
    assert flags_after({"corner_up_mm": 4.0}) == ["mouth", "mouth"]
