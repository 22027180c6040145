import pytest

from hemiface.bedside.logic import orders
from hemiface.bedside.logic.bed import Bed
from hemiface.bedside.logic.check import CheckUnderWay
from hemiface.bedside.logic.weakness import Seen, WeaknessWatch
from hemiface.errors import HemifaceError
from hemiface.face.account.observations import Observation
from tests.nights import SHUT, Night, blinking, smiles, speech

AWAKE = blinking(24)


def check(night, smile=(9, 9), brow=(8, 8), eye=SHUT["eye"], wait_s=1):
    night.play((1, {})).tell(orders.StartCheck()).play((2, {}))
    for face in ({"smile": smile}, {"brow": brow}, {"eye": eye}):
        night.tell(orders.NextPrompt()).play(*blinking(wait_s), (2, face), (1.4, {}))
    return night.tell(orders.NextPrompt())


@pytest.mark.parametrize(("side", "mm"), [("left", (4.5, 9)), ("right", (9, 4.5))])
def test_a_smile_that_halves_is_raised_within_five_and_stays_until_assessed(side, mm):
    night = Night().play(*AWAKE, *smiles(5), *smiles(5, *mm))
    assert night.up == [("new_weakness", side)]
    assert 24 < night.raised[0].finding.since_s == night.state.moved_s < 54
    assert night.play(*smiles(6)).state.sounding
    assert night.play(*smiles(10)).assess().up == [("improved", side)]


def test_a_small_smile_that_halves_is_still_a_smile():
    assert Night().play(*AWAKE, *smiles(5, 4, 4), *smiles(5, 2, 4)).up == [("new_weakness", "left")]


def test_speech_that_halves_is_raised_within_a_minute():
    night = Night().play(*AWAKE, *speech(30), *speech(60, right=0.5))
    assert night.up == [("new_weakness", "right")]


@pytest.mark.parametrize(
    "story",
    [
        [*smiles(5), *smiles(2, 3, 9), *smiles(5), *smiles(2, 9, 3), *smiles(2)],
        [*smiles(5), *smiles(6, 5, 5)],
        [*smiles(5), *smiles(6, yaw=25)],
    ],
    ids=["smirks", "smaller", "from the side"],
)
def test_what_is_no_new_weakness(story):
    assert not Night().play(*AWAKE, *story).raised


@pytest.mark.parametrize("even", [0, 1, 2])
def test_one_sided_smiles_are_not_learnt_as_usual_for_want_of_even_ones(even):
    night = Night().play(*AWAKE, *smiles(even), *smiles(12, 4.5, 9))
    assert night.up == [("new_weakness", "left")]


@pytest.mark.parametrize("known", [{"affected": "left"}, {"treated": (("left", "mouth"),)}])
def test_a_side_that_is_known_to_be_weak_is_no_new_weakness(known):
    night = Night()
    night.bed = Bed(**known)
    assert not night.play(*AWAKE, *smiles(12, 4.5, 9)).raised


@pytest.mark.parametrize(("part", "raised"), [("corner out", False), ("", True)])
def test_a_corner_that_is_drawn_back_alone_from_the_first_word_is_a_habit(part, raised):
    watch = WeaknessWatch()
    for t_s in range(20):
        said = Observation("mouth", (1.2, 5.2), 0.9, "speech", 5 * t_s, "sentence", part=part)
        watch.add(Seen(said, 0.0), None, False, True)
    assert bool(watch.found) == raised


def test_a_check_waits_for_the_nurse_and_takes_talk_for_no_movement():
    night = check(Night(), wait_s=30)
    assert all(map(night.state.check.made, ("mouth", "brow", "eye")))
    night.tell(orders.StartCheck())
    for _ in range(4):
        night.play(*speech(6)).tell(orders.NextPrompt())
    assert not any(map(night.state.check.made, ("mouth", "brow", "eye")))


def test_a_check_counts_a_smile_made_with_a_hand_at_the_face():
    checking = CheckUnderWay([0.0, 1.0])
    checking.add(Observation("mouth", (3, 9), 0.4, "touched", 2.0, "smile_open"), 0.0)
    assert checking.result([]).smile_mm == (3, 9)


def test_a_check_reports_a_brow_that_was_treated_with_toxin_and_does_not_sound():
    night = Night()
    night.bed = Bed(treated=(("right", "brow"),))
    check(check(night), brow=(8, 2))
    assert night.state.check.weaker and not night.raised


@pytest.mark.parametrize(
    ("now", "region", "side"),
    [
        ({"smile": (4.5, 9)}, "mouth", "left"),
        ({"brow": (8, 3)}, "brow", "right"),
        ({"eye": (SHUT["eye"][0] - 3, SHUT["eye"][1])}, "eye", "left"),
    ],
)
def test_a_check_is_compared_with_the_stay_s_earlier_ones(now, region, side):
    night = check(check(Night()))
    first, second = night.bed.checks
    assert first.smile_mm == pytest.approx((9, 9), abs=0.8)
    assert (first.compared, second.compared, night.up) == ((), ("mouth", "brow", "eye"), [])
    (raised,) = check(night, **now).raised
    found = raised.finding
    assert (found.label, found.weak, found.side) == ("new_weakness", (region,), side)
    assert found.since_s == second.t_s


def test_a_check_that_is_not_followed_says_nothing_and_recovery_is_no_weakness():
    night = check(check(Night(), smile=(3, 9)), (0, 0), (0, 0), (0, 0))
    assert not any(map(night.state.check.made, ("mouth", "brow", "eye")))
    assert check(night).up == [("improved", "left")]
    with pytest.raises(HemifaceError, match="cannot be seen"):
        night.play((3, None)).tell(orders.StartCheck())


def test_an_acknowledged_weakness_sounds_again_when_it_deepens_or_a_check_fails():
    night = check(Night()).play(*AWAKE, *smiles(5), *smiles(5, left=4.5))
    assert not night.assess().play(*smiles(8, left=4.5)).state.sounding
    assert night.play(*smiles(5, left=0)).state.sounding
    night.play(*smiles(3, left=0)).assess()
    assert not night.play(*smiles(5, left=0)).state.sounding
    check(night, smile=(0, 9), brow=(0, 8), eye=(SHUT["eye"][0] - 4, SHUT["eye"][1]))
    assert night.state.sounding and night.up == [("new_weakness", "left")]
    night.assess()
    assert not night.play(*smiles(3, left=0)).state.sounding


def test_smiles_made_during_a_droop_are_not_learnt_as_usual():
    droop = {"up": (-4, 0)}
    night = Night().play(*AWAKE, *blinking(15, **droop), *smiles(12, left=3, **droop))
    assert night.up == [("new_droop", "left")]
    night.assess().play((60, SHUT), *smiles(10))
    assert {each.finding.side for each in night.raised} == {"left"}


def test_someone_who_always_talks_to_one_side_has_no_new_weakness_and_is_not_vouched_for():
    night = Night().play(*AWAKE, *speech(120, left=0.45))
    assert not night.raised and night.state.unchanged_s < 45


def test_a_weakness_in_speech_that_lasts_is_never_learnt_as_usual_and_keeps_its_time():
    night = Night().play(*AWAKE, *speech(30, left=0.8))
    onset_s = night.t_s
    night.play(*speech(150, left=0.1))
    assert night.up == [("new_weakness", "left")]
    assert onset_s - 20 < night.state.unchanged_s < onset_s + 5


@pytest.mark.parametrize(
    ("usual", "weak"),
    [
        ({"lip": (2.5, 2.5)}, {"lip": (0, 2.5)}),  # the corners go on as they did
        ({"up": (-3, -3)}, {"up": (0, -3)}),  # the jaw still parts the lips evenly
    ],
)
def test_a_side_that_stops_in_speech_is_found_by_its_lips_or_by_its_corner(usual, weak):
    def talk(seconds, face):
        said = {"out": (-1, -1), "jaw": 4, **face}
        return [(0.2, said), (0.2, {}), (0.2, said), (0.4, {}), (0.2, SHUT)] * round(seconds / 1.2)

    night = Night().play(*AWAKE, *talk(40, usual))
    assert not night.raised
    assert night.play(*talk(60, weak)).up == [("new_weakness", "left")]


def test_small_movements_that_look_uneven_only_in_a_turned_head_are_no_weakness():
    turned = [(seconds, {**face, "yaw": 22}) for seconds, face in speech(120, 0.2, 0.6)]
    night = Night().play(*AWAKE, *speech(30, 0.6, 0.6), *turned, *speech(30, 0.6, 0.6))
    assert not night.raised
