import pytest

from hemiface.bedside.logic import orders
from hemiface.errors import HemifaceError
from tests.nights import SHUT, Night


def smiles(count, left=9, right=9, **face):
    return [(1.6, {**SHUT, "smile": (left, right), **face}), (4.4, {**SHUT, **face})] * count


def speech(seconds, left=1.0, right=1.0):
    rounded = {**SHUT, "out": (-3 * left, -3 * right), "jaw": 2}
    return [(0.6, rounded), (0.6, SHUT)] * round(seconds / 1.2)


def check(night, smile=(9, 9), brow=(8, 8), eye=SHUT["eye"]):
    night.play((1, {})).tell(orders.StartCheck())
    return night.play((1.4, {}), (3, {"smile": smile}), (3, {"brow": brow}), (3, {"eye": eye}))


@pytest.mark.parametrize(("side", "mm"), [("left", (4.5, 9)), ("right", (9, 4.5))])
def test_a_smile_that_halves_is_raised_within_five_and_stays_until_acknowledged(side, mm):
    night = Night().play((22, SHUT), *smiles(5), *smiles(5, *mm))
    assert night.up == [("new_weakness", side)]
    assert 22 < night.raised[0].finding.since_s < 52 < night.state.moved_s
    assert night.play(*smiles(6)).state.sounding
    assert not night.tell(orders.Acknowledge(1)).up


def test_a_small_smile_that_halves_is_still_a_smile():
    assert Night().play((22, SHUT), *smiles(5, 4, 4), *smiles(5, 2, 4)).up == [
        ("new_weakness", "left")
    ]


def test_speech_that_halves_is_raised_within_a_minute():
    night = Night().play((22, SHUT), *speech(30), *speech(60, right=0.5))
    assert night.up == [("new_weakness", "right")]


@pytest.mark.parametrize(
    "story",
    [
        [*smiles(12, 4.5, 9)],
        [*smiles(5), *smiles(2, 3, 9), *smiles(5), *smiles(2, 9, 3), *smiles(2)],
        [*smiles(5), *smiles(6, 5, 5)],
        [*smiles(5), *smiles(6, yaw=25)],
    ],
    ids=["always uneven", "smirks", "smaller", "from the side"],
)
def test_what_is_no_new_weakness(story):
    assert not Night().play((22, SHUT), *story).raised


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
    assert (found.label, found.region, found.side) == ("new_weakness", region, side)
    assert found.since_s == second.t_s


def test_a_check_that_is_not_followed_says_nothing_and_recovery_is_no_weakness():
    night = check(check(Night(), smile=(3, 9)), (0, 0), (0, 0), (0, 0))
    assert not any(map(night.state.check.made, ("mouth", "brow", "eye")))
    assert not check(night).raised
    with pytest.raises(HemifaceError, match="cannot be seen"):
        night.play((3, None)).tell(orders.StartCheck())


def test_an_acknowledged_weakness_sounds_again_when_it_deepens_or_a_check_fails():
    night = check(Night()).play((22, SHUT), *smiles(5), *smiles(5, left=4.5))
    assert not night.tell(orders.Acknowledge(1)).play(*smiles(8, left=4.5)).state.sounding
    assert night.play(*smiles(5, left=0)).state.sounding
    night.play(*smiles(3, left=0)).tell(orders.Acknowledge(night.state.advisories[0].id))
    assert not night.play(*smiles(5, left=0)).state.sounding
    check(night, smile=(0, 9), brow=(0, 8), eye=(SHUT["eye"][0] - 4, SHUT["eye"][1]))
    assert night.state.sounding and night.up == [("new_weakness", "left")]
    night.tell(orders.Acknowledge(night.state.advisories[0].id))
    assert not night.play(*smiles(3, left=0)).state.sounding


def test_smiles_made_during_a_droop_are_not_learnt_as_usual():
    droop = {"up": (-4, 0)}
    night = Night().play((22, SHUT), (14, SHUT | droop), *smiles(12, left=3, **droop))
    assert night.up == [("new_droop", "left")]
    night.tell(orders.Acknowledge(1)).play((60, SHUT), *smiles(10))
    assert [each.finding.side for each in night.raised] == ["left"]
