"""Rest, and what is and is not a movement or a flag."""

import numpy as np
import pytest

from hemiface.clinic.results.assessment import assessment
from hemiface.face.account.account import Account
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.tracking.face import CLEAR
from tests.face.account.telling import (
    BLINK,
    BROWS,
    CLOSURE,
    EVEN,
    PAUSE,
    REST,
    SMILE,
    TALK,
    Played,
    held,
)
from tests.faces import film, shape
from tools.evaluate.visits import of_trace

FROWN = {"brow": (-6, -6.5), "eye": (2, 3)}


def test_a_frown_while_talking_does_not_become_rest():
    played = Played(
        (0.8, {}), *TALK, *held(FROWN, FROWN, FROWN, hold_s=2), *TALK, PAUSE, *held(*EVEN)
    )
    assert set(played.labels("movement")) == {"sentence", "brow_raise", "eyes_gentle", "smile_open"}
    assert played.labels("movement").count("brow_raise") == 1
    assert (played.labels("involuntary"), played.grade.house_brackmann) == ([], 1)


@pytest.mark.parametrize(
    "poses",
    [
        [(17, SMILE), PAUSE, *held(BROWS, CLOSURE)],
        [(1, {"yaw": 25}), (1.5, BROWS | {"yaw": 25}), (1, {"yaw": 25}), *held(CLOSURE, SMILE)],
        held({"brow": (1.5, 4)}, {"eye": (4, 20)}, {"smile": (3, 9)}),
    ],
)
def test_live_and_a_file_give_one_answer(poses):
    played = Played(REST, *poses, fps=10)
    assert played.results[-1].grade.house_brackmann is not None
    assert played.results[-1].grade == of_trace(played.frames).grade


def test_revising_rest_reads_the_earlier_holds_again():
    played = Played((3, BROWS), (1, {}), *held(CLOSURE, SMILE, CLOSURE))
    assert played.results[-1].left.brow_mm == pytest.approx(0, abs=0.3)
    assert played.grade.house_brackmann == 1


def test_a_slow_smile_does_not_seep_into_rest():
    rising = [(0.25, {"smile": (n / 2, n / 2)}) for n in range(1, 13)]
    last = Played(REST, *rising, (2, {"smile": (6, 6)})).results[-1]
    assert last.left.mouth_mm == pytest.approx(6, abs=0.5)


def test_a_yawn_is_no_movement():
    played = Played(REST, *held({"jaw": 24, "out": (-3, -3), "eye": (5, 3)}))
    assert played.events == []


def test_a_mouth_that_slides_up_with_the_chin_is_no_snarl():
    def tilted(lift_mm):
        points = shape()
        points[points[:, 1] < -40, 1] += lift_mm
        return film(points, roll=4 * lift_mm)

    frames = [(n / 15, tilted(2.6 * (30 < n < 60))) for n in range(75)]
    assert Played(frames=frames).labels("movement") == []


def noisy(seconds, **spread_mm):
    """Each named movement of the left side jumps about from frame to frame."""
    rng = np.random.default_rng(1)
    for _ in range(round(15 * seconds)):
        yield {name: (mean + rng.normal(0, mm), 0) for name, (mean, mm) in spread_mm.items()}


def played(*stretches):
    poses = [pose for stretch in stretches for pose in stretch]
    return Played(frames=[(n / 15, film(shape(**pose))) for n, pose in enumerate(poses)])


@pytest.mark.parametrize(("noise_mm", "flags"), [(0.0, ["brow_rise"]), (0.6, [])])
def test_a_brow_that_rises_with_a_closure_is_flagged_only_beyond_its_noise(noise_mm, flags):
    shut = (pose | CLOSURE for pose in noisy(2, brow=(2.4, noise_mm)))
    assert played(noisy(3, brow=(0, noise_mm)), shut).labels("involuntary") == flags


def test_what_starts_long_after_a_movement_is_not_its_synkinesis():
    late = Played(REST, (3, CLOSURE), (1.5, CLOSURE | {"up": (4, 0)}), PAUSE)
    assert late.labels("involuntary") == []


def test_lid_noise_is_no_blink():
    assert played(noisy(10, eye=(2, 1.3))).labels("blink") == []
    assert Played(REST, *BLINK * 2).labels("blink") == ["blink"] * 4


@pytest.mark.parametrize(("yaw", "far", "near"), [(36, 0, 1), (-36, 1, 0)])
def test_a_turn_hides_the_far_side(yaw, far, near):
    sight = FaceMeasurer().measure(film(shape(), yaw=yaw)).sight
    assert (set(sight[far]), sight[near]) == ({"turned"}, CLEAR[near])


def test_the_healthy_eye_that_narrows_in_a_flaccid_smile_is_not_flagged_before_the_side_is_known():
    first = Played(REST, *held({"smile": (1, 8), "eye": (0, 3.5)}))
    assert (first.grade.affected, first.labels("involuntary")) == (None, [])


def test_a_flag_and_the_report_give_one_size():
    pucker = {"out": (-6, -6), "eye": (4.6, 2)}
    live = Played(REST, *held({"brow": (4, 9)}, CLOSURE, {"smile": (4, 9)}, pucker))
    (flag,) = (event for event in live.events if event.kind == "involuntary")
    (found,) = assessment(of_trace(live.frames)).involuntary
    assert (flag.size_mm, found.size_mm) == pytest.approx((4.6, 4.6), abs=0.2)


def test_a_scale_that_is_refined_does_not_drop_the_jaw():
    account, face = Account(), film(shape())
    for n in range(45):
        account.step(FaceMeasurer(63).measure(face, t_s=n / 15), n / 15)
    account.step(FaceMeasurer(66).measure(face, t_s=3), 3)
    assert account.motion.jaw_mm == pytest.approx(0, abs=0.1)
