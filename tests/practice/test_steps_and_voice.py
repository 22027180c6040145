"""Timed steps, and what is said aloud."""

from hemiface.practice.logic.programme import Exercise, Programme, Step, plain_exercise
from hemiface.practice.narration import PHRASES, CoachNarrator
from tests.practice.stories import Coached, play, pucker, rest, story

SENTENCE_S = 0.6


def heard(items, *beats):
    """Each phrase with its time, from a voice that takes its time over them."""
    programme = Programme("", ()).with_items(items)
    coach, narrator, said, silent_s = Coached(programme), CoachNarrator(programme), [], 0.0
    for t_s, measures in story(beats):
        coach.talking = t_s < silent_s
        feedback = coach.see(measures, t_s, "left")
        last = coach.repetitions[-1] if coach.repetitions else None
        phrases, urgent = narrator.step(feedback, last, t_s, coach.talking)
        if phrases:
            silent_s = (t_s if urgent else max(t_s, silent_s)) + SENTENCE_S * len(phrases)
        said += phrases
    return said


def test_a_step_is_timed_with_no_face_and_the_exercise_after_it_is_judged():
    items = [Step("massage", 6), plain_exercise("pucker", 1, 2), Step("eye_care", 30)]
    coach, steps = play(items, (11.5, None), rest(), pucker(), rest(9))
    assert [each.verdict for each in coach.repetitions] == ["clean"]
    assert [(each.item, each.ending) for each in coach.outcomes] == [(0, "done"), (2, "skipped")]
    assert coach.outcomes[0].duration_s == 6 and 3 < coach.outcomes[1].duration_s < 4
    assert [cue for step in steps[:225] for cue in step.cues] == ["start", "release"]


def test_a_step_does_not_run_while_paused_or_still_being_explained():
    coach = Coached(Programme("", (), steps=(Step("stretch", 10),)))
    for t_s, measures in story([rest(20)]):
        coach.talking, coach.paused = t_s < 8, 10 < t_s < 16
        feedback = coach.see(measures, t_s)
    assert 3.8 < feedback.left_s < 4.2


def test_a_starter_that_meets_a_flaccid_face_drops_its_drills_and_keeps_its_steps():
    items = [plain_exercise("smile_closed", 5, 2), plain_exercise("pucker"), Step("massage", 5)]
    smiles = ((2.3, {"smile": (-0.5, 5)}), rest()) * 2
    coach, steps = play(items, rest(), *smiles, rest(10), prescribed=False)
    assert {step.item for step in steps} == {0, 2}
    assert (steps[-1].phase, coach.outcomes[0].ending) == ("flaccid", "done")


def test_the_voice_names_the_movement_and_the_side_counts_and_says_when_to_open_the_eyes():
    items = [
        Exercise("pucker", 1, 3, floor_mm=1.5, ceiling_mm=4.5, quiet_eye_mm=1),
        Exercise("eyes_gentle", 1, 2, quiet_mouth_mm=1.5),
        Step("relaxation", 5, words="Think of the sea"),
    ]
    beats = (rest(7), pucker(2, 1), pucker(3.6), rest(7), (2.8, {"eye": (9, 9)}), rest(12))
    said = heard(items, *beats)
    assert said == [
        *("Relax your face", "Pucker", "Let your left side lead", "Keep your left eye relaxed"),
        *("Gently pucker your lips", "A little more", "Hold it", "Two", "One", "Slowly let go"),
        *("That was smooth", "Gentle eye closure", "Keep the left of your mouth relaxed"),
        *("I will tell you when to open your eyes", "Gently close your eyes", "Hold it", "One"),
        *("Open your eyes", "That was smooth", "Relaxation", "Think of the sea", "Begin now"),
        *("You can stop now", "Open your eyes", "Well done", "That is all for now"),
    ]
    assert set(said) - set(PHRASES) == {"Think of the sea"}


def test_nobody_is_left_waiting_in_silence():
    said = heard([plain_exercise("eyes_gentle")], rest(22), (3, None))
    assert said[-5:] == [
        *("Gently close your eyes", "Open your eyes", "Gently close your eyes"),
        *("Open your eyes", "Come back into view"),
    ]
