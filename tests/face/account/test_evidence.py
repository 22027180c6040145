"""The model of evidence by itself, on observations."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hemiface.face.account.evidence import SURE, Evidence
from hemiface.face.account.observations import Observation, observe
from hemiface.face.account.shift import Shift
from hemiface.face.measures.motion import Motion
from hemiface.face.measures.values import Excursion
from hemiface.vocabulary import REGIONS, SIDES, other

MM = st.floats(0, 12)
OBSERVATIONS = st.lists(
    st.builds(
        Observation,
        st.sampled_from(REGIONS),
        st.tuples(MM, MM),
        st.floats(0.2, 2),
        st.sampled_from(["asked", "free", "blink", "speech", "still"]),
    ),
    max_size=8,
)


def shown(source="asked", **shares):
    """The left of each named region makes this share of the right's 10 mm."""
    return [Observation(r, (10 * share, 10), 0.4, source) for r, share in shares.items()]


def test_what_was_not_seen_says_nothing():
    unseen = [Observation("mouth", (float("nan"), 9), 0.4, "asked")]
    assert Evidence(unseen).weak("left") == pytest.approx(Evidence([]).weak("left"))
    assert (Evidence(unseen, "left").side, Evidence(unseen).tested) == (None, ())


def test_a_healthy_unevenness_is_no_weakness_however_often_it_is_seen():
    assert Evidence(shown(brow=0.85, mouth=0.8) * 30).side is None


def test_the_chance_of_a_central_pattern_rises_smoothly_as_the_smile_falls():
    chances = [Evidence(shown(brow=1, mouth=n / 100)).central("left") for n in range(90, 10, -1)]
    steps = [after - before for before, after in pairwise(chances)]
    assert min(steps) >= 0 and max(steps) < 0.05
    assert chances[0] < 0.01 and chances[-1] > 0.8


def test_smirks_after_even_movements_count_for_more_each_time():
    even, smirk = shown("free", brow=1, eye=1, mouth=1), shown("free", mouth=0.1)
    one, two, three = (Evidence(even + smirk * n).central("left") for n in (1, 2, 3))
    assert one < 0.1 and one < two < SURE <= three


@given(OBSERVATIONS)
def test_mirroring_swaps_only_the_side(observations):
    one, another = Evidence(observations), Evidence([each.mirrored() for each in observations])
    for side in SIDES:
        assert one.weak(side) == pytest.approx(another.weak(other(side)))
        assert one.central(side) == pytest.approx(another.central(other(side)))


@given(OBSERVATIONS)
def test_nothing_has_changed_against_itself(observations):
    shift = Shift(observations, observations)
    assert max(way(side) for way in (shift.fallen, shift.risen) for side in SIDES) < 0.3


@given(OBSERVATIONS, OBSERVATIONS)
def test_swapping_two_visits_swaps_fallen_and_risen(one, another):
    for side in SIDES:
        assert Shift(one, another).fallen(side) == pytest.approx(Shift(another, one).risen(side))


def test_a_recovery_has_risen_and_one_that_goes_past_even_is_named():
    weak, well = shown(brow=0.1, mouth=0.2), shown(brow=0.9, mouth=0.9)
    assert Shift(weak, well).risen("left") > 0.95 and Shift(weak, well).fallen("right") < 0.01
    past = [each.mirrored() for each in shown(brow=0.5)]
    assert [Shift(weak, s).findings[0].overcorrected for s in (well, past)] == [None, "left"]


@pytest.mark.parametrize("left_mm", [0.5, 1.5, 2.5, 3.5])
def test_an_untested_forehead_takes_nothing_from_a_weak_mouth_s_warning(left_mm):
    evidence = Evidence([Observation("mouth", (left_mm, 7.7), 1.2, "asked", movement="smile_open")])
    assert evidence.central("left") > 0.9 * evidence.weak("left")


def test_a_slight_weakness_of_every_region_counts_though_the_eye_shuts():
    slight = shown(brow=0.68, eye=1, mouth=0.65)
    assert Evidence(slight + shown(cheek=0.75, chin=0.8)).side == "left"
    assert Evidence(slight + shown(cheek=1, chin=1)).side is None


def test_a_frame_that_slips_is_no_weakness_of_a_smile():
    def lean(*sides):
        parts = "corner_up_mm", "mouth_mm", "upper_lip_mm", "cheek_mm", "lip_gap_mm"
        left, right = (Excursion(**dict(zip(parts, mm, strict=True))) for mm in sides)
        return observe("smile_open", Motion(left, right)).lean

    assert lean((3, 3, 1.5, 2, 2), (7.5, 7.5, 3, 5, 5)) == pytest.approx(0.6, abs=0.03)
    assert lean((3, 3, 1.5, 3.5, 5), (7.5, 7.5, 3.5, 5, 5)) < 0.6 / 2


def test_a_side_that_led_and_now_lacks_has_fallen_further_than_its_lack_has_grown():
    led, lacks = [Observation("mouth", mm, 1.4, "asked") for mm in ((15.3, 12.1), (5.5, 13.0))]
    assert Shift([led], [lacks]).findings[0].growth_mm == pytest.approx(6.1, abs=0.1)
