"""What the coach must not praise, hide or wait for."""

from datetime import UTC, date, datetime, timedelta
from math import nan

import pytest
from matplotlib.figure import Figure
from msgspec.structs import replace

from hemiface.practice import prompts
from hemiface.practice.commands.exercise import _summary
from hemiface.practice.logic.adherence import Prescription, days_done, parts_done, totals
from hemiface.practice.logic.programme import Exercise, Programme, Step, plain_exercise
from hemiface.practice.logic.progress import Practice, trends
from hemiface.practice.logic.repetition import is_one_sided
from hemiface.practice.logic.targets import suggest
from hemiface.practice.mode import PracticeResult
from hemiface.practice.ui.practice_trend import draw_trend
from tests.practice.stories import Coached, play, pucker, rest, story, verdicts
from tools.samples.practice_weeks import repetition

MONDAY = datetime(2026, 1, 5, 9, tzinfo=UTC)
SMILE = plain_exercise("smile_closed", 2, 2)
TAPE, PAD = {"hidden": ("left eye",)}, {"hidden": ("left eye", "left brow")}


def shown(coach, steps):
    last = coach.repetitions[0] if coach.repetitions else None
    return {". ".join(prompts.prompt(coach.programme, step, last, True)) for step in steps}


@pytest.mark.parametrize("affected", ["left", None])
@pytest.mark.parametrize("exercise", [SMILE, replace(SMILE, floor_mm=1.5, ceiling_mm=5)])
def test_a_smile_made_by_the_good_side_is_not_smooth(exercise, affected):
    smile = (2.4, {"smile": (-2.1, 9.7)})
    coach, steps = play(exercise, rest(), smile, rest(), smile, rest(), affected=affected)
    assert [("one_sided" in each.faults, each.clean) for each in coach.repetitions] == [
        (True, False)
    ] * 2
    said = shown(coach, steps)
    assert "Rest. Your right side is doing the work. Next time, try it smaller" in said
    assert "That is all for now. Your right side is doing the work. Tell your therapist" in said
    assert not [each for each in said if "smooth" in each or "Well done" in each]


def test_a_healthy_side_that_was_weakened_on_purpose_is_no_fault():
    assert verdicts(SMILE, rest(), (2.4, {"smile": (4, 0.3)}), rest()) == ["clean"]


def test_the_trend_shows_the_worst_repetitions_and_loosens_little_and_says_so():
    sizes_mm = (0.1, 3.2, 0.2, 3.5, 0.2)
    made = tuple(repetition(mm, tolerance_mm=1.2) for mm in sizes_mm)
    (trend,) = trends([Practice(MONDAY, "left", made)])
    assert (trend.unwanted_mm["eye"].values, trend.unwanted_mm["eye"].worst) == ((0.2,), (3.5,))
    draw_trend(figure := Figure((7, 4.5)), trend)
    assert [list(line.get_ydata()) for line in figure.axes[0].lines] == [[0.2], [3.5]]
    (offer,) = trend.suggestions
    assert (offer.next_mm, offer.limited) == (1.5, True) and "looser than 1.2" in offer.describe()

    for _ in range(9):  # a therapist who takes every suggestion
        made += tuple(repetition(mm, tolerance_mm=offer.next_mm) for mm in sizes_mm)
        (offer,) = suggest(made)
    assert offer.next_mm == 1.8


def test_each_change_of_target_is_marked():
    def sitting(day, tolerance_mm, ceiling_mm):
        programme = Programme("", (Exercise("pucker", ceiling_mm=ceiling_mm),))
        made = (repetition(1.0, tolerance_mm=tolerance_mm),)
        return Practice(MONDAY + timedelta(day), "left", made, programme)

    (trend,) = trends(
        [sitting(0, 1.2, 4), sitting(1, 1.2, 4), sitting(2, 1.5, 4), sitting(3, 1.5, 3)]
    )
    assert [(each.day.day, each.setting, each.before, each.after) for each in trend.changes] == [
        (7, "quiet_eye_mm", 1.2, 1.5),
        (8, "ceiling_mm", 4, 3),
    ]
    draw_trend(figure := Figure((7, 4.5)), trend)
    assert [sum(line.get_linestyle() == "--" for line in axis.lines) for axis in figure.axes] == [
        2
    ] * 4


@pytest.mark.parametrize("cover", [TAPE, PAD])
def test_practice_goes_on_without_watching_a_covered_eye(cover):
    beats = (rest(**cover), pucker(**cover), rest(**cover))
    coach, steps = play(Exercise("pucker", 2, 2, quiet_eye_mm=1), *beats)
    (made,) = coach.repetitions
    assert made.clean and made.unwanted[0].size_mm is None
    assert "unseen" not in {step.phase for step in steps}


@pytest.mark.parametrize(("movement", "cover"), [("eyes_gentle", TAPE), ("brow_raise", PAD)])
def test_an_exercise_that_needs_the_covered_eye_is_left_out(movement, cover):
    programme = [plain_exercise(movement), plain_exercise("pucker", 1, 2)]
    coach, steps = play(programme, rest(10, **cover), pucker(**cover), rest(**cover))
    assert [each.ending for each in coach.outcomes] == ["eye_covered"]
    assert [each.movement for each in coach.repetitions] == ["pucker"]
    assert "Leave your eye covered. We will leave this exercise out" in shown(coach, steps)
    assert not [
        each for each in (*shown(coach, steps), *prompts.TO_BE_SEEN.values()) if "ncover" in each
    ]


def test_the_gaps_of_a_slow_camera_hide_no_cover_and_hurry_no_step():
    items = (plain_exercise("eyes_gentle"), Step("massage", 60))
    coach, steps = Coached(Programme("", ()).with_items(items)), []
    for t_s, measures in story([rest(23, **TAPE)]):
        steps += [coach.see(measures, t_s, "left"), coach.step(coach.account, t_s + 0.08, "left")]
    assert [each.ending for each in coach.outcomes] == ["eye_covered"]
    assert all(step.covered_eye and step.phase != "unseen" for step in steps)
    assert steps[-1].left_s == pytest.approx(50, abs=0.3)


def test_a_shut_lid_that_is_too_indistinct_to_measure_is_neither_lost_nor_called_covered():
    coach = Coached(Programme("", (plain_exercise("eyes_gentle", 1, 5),)))
    for t_s, measures in story([rest(), (5.6, {"eye": (7, 9)}), rest()]):
        if 2.0 < t_s < 7.1:
            sight = (measures.sight[0], ("ok", "blurred", "ok"))
            measures = replace(measures, sight=sight, right=replace(measures.right, fissure_mm=nan))
        coach.see(measures, t_s, "left")
    assert not coach.outcomes and [each.verdict for each in coach.repetitions] == ["clean"]


def test_an_eye_that_is_only_wiped_loses_no_exercise():
    shut = (2.5, {"eye": (9, 9)})
    coach, _ = play(
        plain_exercise("eyes_gentle", 1, 2), rest(), rest(2, **TAPE), rest(), shut, rest()
    )
    assert not coach.outcomes and len(coach.repetitions) == 1


def test_one_of_three_exercises_is_told_as_done_against_prescribed():
    programme = Programme("", tuple(map(plain_exercise, ("pucker", "smile_closed", "brow_raise"))))
    made = tuple(map(repetition, (0.1, 0.1, 0.1, 3, 3)))
    practice = Practice(MONDAY, "left", made, programme)
    result = PracticeResult(made, False, None, parts_done(programme, [practice]))
    assert _summary(result) == "3 of 5 smooth; 5 of 15 done"
    (day,) = days_done([practice], [Prescription(MONDAY, replace(programme, times_a_day=2))])
    assert totals(day.parts) == (5, 15)  # the programme that they had asked for one sitting


def test_days_are_missed_only_as_far_as_is_known_and_one_exercise_does_not_make_up_for_another():
    old = Programme("", (plain_exercise("pucker", 2),), steps=(Step("massage"),), times_a_day=2)
    new = Programme("", (plain_exercise("smile_closed", 3),))
    history = [Prescription(MONDAY, old), Prescription(MONDAY + timedelta(2), new)]
    made = (repetition(0.1),) * 9
    practices = [Practice(MONDAY + timedelta(day), "left", made, old) for day in (1, 2)]
    assert [totals(day.parts) for day in days_done(practices, history)] == [(0, 6), (4, 6), (4, 6)]
    last = days_done(practices, history, date(2026, 1, 8))[-1]
    assert (last.sittings, totals(last.parts)) == (0, (0, 3))


def test_a_paralysed_corner_that_is_dragged_into_a_pucker_is_not_praised():
    assert is_one_sided("pucker", (0.9, 3.0), "left")
    assert not is_one_sided("pucker", (1.8, 3.0), "left")


@pytest.mark.parametrize(("weak_mm", "verdict"), [(1.1, "one_sided"), (1.9, "clean")])
def test_a_paralysed_lip_that_is_dragged_into_a_snarl_is_not_praised(weak_mm, verdict):
    snarl = (2.4, {"snarl": (weak_mm, 4.0)})
    assert verdicts(plain_exercise("snarl", 2, 2), rest(), snarl, rest()) == [verdict]
