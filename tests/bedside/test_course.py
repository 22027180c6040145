"""A stroke's whole course, and whose face it is."""

import pytest

from hemiface.bedside import words
from hemiface.bedside.logic import orders
from hemiface.bedside.logic.picture import PictureSigns
from hemiface.bedside.logic.state import Urgency
from tests.nights import LEFT_DROOP, SHUT, Night, blinking, smiles, speech

DROOP, IMPROVED = ("new_droop", "left"), ("improved", "left")
VISITOR = PictureSigns(person=1)
CLOCK = words.Clock(1e9)


def drooping(mm):
    return {**SHUT, "up": (-mm, 0)}


@pytest.mark.parametrize("course", [[0], [4, 3, 2, 1, 0]], ids=["at once", "slowly"])
def test_a_droop_that_resolves_is_improved_never_sounds_and_its_relapse_is_raised(course):
    night = Night().play((25, drooping(5)))
    assert night.state.question == "uneven"
    night.tell(orders.Confirm()).play(*[(25, drooping(mm)) for mm in course])
    assert {(each.finding.label, each.finding.side) for each in night.raised} == {IMPROVED}
    assert (night.state.sounding, night.state.urgency) == (False, Urgency.WATCHING)
    assert night.state.unchanged_s > night.t_s - 5
    assert night.play((15, drooping(3.5))).up == [DROOP]


def test_the_other_corner_falling_to_meet_a_droop_is_no_recovery():
    night = Night().play((25, drooping(4)), (20, {**SHUT, "up": (-4, -4)}))
    assert night.up == [("new_droop", "right")]


def test_a_new_droop_that_goes_is_improved_and_coming_back_is_another_event():
    night = Night().play((22, SHUT), (15, LEFT_DROOP), (30, SHUT))
    assert night.up == [DROOP, IMPROVED]
    assert night.play((15, LEFT_DROOP)).up == [DROOP]
    first, _, second = night.raised
    assert first.finding.since_s < 23 < 60 < second.finding.since_s < 68


def test_a_droop_that_eased_sounds_again_when_it_deepens():
    night = Night().play((22, SHUT), (15, drooping(6))).assess().play((20, drooping(3)))
    assert not night.state.sounding
    assert night.play((15, drooping(6))).state.sounding


def test_a_patient_who_arrives_weak_is_said_to_be_and_is_watched_from_there():
    night = Night().play(*blinking(6), *smiles(12, left=3))
    assert (night.raised, night.state.weak_at_set_up) == ([], "left")
    assert "Their left mouth corner moved less" in words.question(night.state, CLOCK).detail
    assert night.play(*smiles(10)).up == [IMPROVED]
    assert night.play(*smiles(8, left=2)).up == [("new_weakness", "left")]


def test_a_droop_and_a_weakness_are_one_event_with_one_time():
    night = Night().play(*blinking(24), *smiles(5))
    onset_s = night.t_s
    (raised,) = night.play(*smiles(10, left=1, up=(-4, 0))).raised
    (standing,) = night.state.advisories
    assert (standing.id, standing.finding.weak) == (raised.id, ("mouth",))
    assert standing.finding.size_mm == pytest.approx(4, abs=0.6)
    assert onset_s - 20 < standing.finding.since_s <= onset_s


def test_the_time_stands_still_from_the_first_one_sided_word():
    night = Night().play(*blinking(24), *speech(30))
    onset_s = night.t_s
    for _ in range(12):
        assert onset_s - 15 < night.play(*speech(5, left=0)).state.unchanged_s < onset_s + 5
    assert night.up == [("new_weakness", "left")]


def test_in_sleep_rest_and_movement_each_have_their_own_time():
    night = Night().play(*blinking(24), *smiles(4), (200, SHUT), (15, LEFT_DROOP))
    (droop,) = night.raised
    assert droop.finding.moved_s < 48 < 243 < droop.finding.since_s
    assert " at rest, " in words.advisory(droop, CLOCK).detail


def test_nothing_of_a_visitor_is_measured_and_the_patient_is_taken_up_again():
    night = Night().play((25, SHUT)).play((70, {"up": (-5, 0)}), signs=VISITOR)
    assert (night.raised, night.state.question) == ([], "same_patient")
    assert night.state.unchanged_s <= 25 and not night.state.sounding
    assert words.watching(night.state, CLOCK).title == "Not watching: another face"
    night.play((8, SHUT))
    assert (night.state.question, night.state.unchanged_s > 95) == (None, True)
    assert night.actions[-2:] == ["another_face", "found_again"]


def test_another_face_that_stays_calls_the_nurse_who_can_say_that_it_is_the_patient():
    night = Night().play((25, SHUT)).play((122, SHUT), signs=VISITOR)
    assert night.state.sounding
    night.tell(orders.Confirm("same_patient")).play((15, LEFT_DROOP), signs=VISITOR)
    assert night.up == [DROOP]


def test_a_look_alike_is_asked_about_however_soon_they_come():
    night = (
        Night().play((25, SHUT), (8, None)).play((0.2, SHUT), signs=PictureSigns(unfamiliar=True))
    )
    assert night.play((10, SHUT)).state.question == "same_patient"
    assert night.state.unchanged_s <= 25


def test_a_patient_who_looks_like_another_for_a_moment_raises_no_question():
    night = Night().play((25, SHUT)).play((1, SHUT), signs=VISITOR)
    assert (night.state.visitor, night.state.question) == (True, None)
