"""The one thing that the patient is told at each moment. It never scolds, and never asks for an
eye to be uncovered."""

from math import ceil
from typing import NamedTuple

from hemiface.language import current_language, phrase, tr
from hemiface.phrases import STARTING, STOPPED
from hemiface.practice.logic.feedback import Feedback
from hemiface.practice.logic.programme import Exercise, Programme, Step
from hemiface.practice.logic.progress_summary import ProgressChange, ProgressSummary
from hemiface.practice.logic.repetition import Repetition, working_side
from hemiface.practice.words import ASKS, FLACCID, KEEP_RELAXED, TITLES, title_of, words_of
from hemiface.vocabulary import Side, Status

# Under this share of the other side, the patient is reminded to even them out.
_UNEVEN = 0.6

TO_BE_SEEN: dict[Status, str] = {
    "no_face": phrase("Come back into view"),
    "covered": phrase("Lower your hands and face the screen"),
    "too_dark": phrase("Turn on more light"),
    "blurred": phrase("Keep your head still"),
    "too_small": phrase("Come a little closer"),
    "turned": phrase("Face the screen"),
    "stretched": phrase("The camera's picture is stretched"),
}
DOING_THE_WORK: dict[Side, str] = {
    "left": phrase("Your left side is doing the work"),
    "right": phrase("Your right side is doing the work"),
}
CHANGES: dict[ProgressChange, str] = {
    "too_early": phrase("It is too early to tell whether anything has changed"),
    "none": phrase("The camera sees no clear change since you began"),
    "quieter": phrase("There is less unwanted movement than when you began"),
    "stronger": phrase("Your weaker side moves more than when you began"),
    "evener": phrase("Your two sides move more evenly than when you began"),
    "harder": phrase("This has been harder lately, so tell your therapist"),
}
RELAX = phrase("Relax your face")
LOOK_AT_THE_SCREEN = phrase("Look at the screen and let everything go soft")
SMALL_AND_SLOW = phrase("Small and slow is best")
LET_GO, OPEN_EYES = phrase("Slowly let go"), phrase("Open your eyes")
MORE, LESS = phrase("A little more"), phrase("A little less")
TOGETHER = phrase("Both sides together")
LEAVE_COVERED = phrase("Leave your eye covered")
LEFT_OUT = phrase("We will leave this exercise out")
TAKE_YOUR_TIME, WELL_DONE = phrase("Take your time"), phrase("Well done")
ALL_FOR_NOW, TELL_THERAPIST = phrase("That is all for now"), phrase("Tell your therapist")
SMOOTH, EVEN_OUT = phrase("That was smooth"), phrase("Let your stronger side do less")
SMALLER, SLOWER = phrase("Next time, try it smaller"), phrase("Next time, go slower")
FURTHER = phrase("Next time, go a little further")
BOTH_SIDES = phrase("Next time, move both sides together")
LONGER = phrase("Next time, hold a little longer")


class CoachPrompt(NamedTuple):
    """In the patient's language."""

    title: str
    detail: str = ""


def starting() -> CoachPrompt:
    return CoachPrompt(*map(tr, STARTING))


def stopped() -> CoachPrompt:
    return CoachPrompt(*map(tr, STOPPED))


def prompt(
    programme: Programme, feedback: Feedback, last: Repetition | None, audible: bool
) -> CoachPrompt:
    item = programme.items[feedback.item]
    match feedback.phase:
        case "paused":
            return CoachPrompt(tr("Paused"), tr(TAKE_YOUR_TIME))
        case "flaccid":
            return CoachPrompt(*map(tr, FLACCID))
        case "done" if not feedback.practised:
            return CoachPrompt(tr(ALL_FOR_NOW))
        case "done":
            side = feedback.working_side
            if side:
                return CoachPrompt(
                    tr(ALL_FOR_NOW), f"{tr(DOING_THE_WORK[side])}. {tr(TELL_THERAPIST)}"
                )
            return CoachPrompt(tr(WELL_DONE), tr(ALL_FOR_NOW))
    if isinstance(item, Step):
        return CoachPrompt(tr(title_of(item)), tr(words_of(item)))
    match feedback.phase:
        case "settling":
            return CoachPrompt(tr(RELAX), tr(LOOK_AT_THE_SCREEN))
        case "ready":
            return CoachPrompt(tr(ASKS[item.movement]), item.cue or tr("Whenever you are ready"))
        case "reaching":
            return CoachPrompt(tr(TOGETHER if item.both_sides else MORE))
        case "holding":
            return CoachPrompt(tr("Hold"), item.cue)
        case "easing":
            return CoachPrompt(tr(LESS))
        case "releasing":
            return CoachPrompt(tr(OPEN_EYES if item.shuts_eyes else LET_GO))
        case "unseen":
            return CoachPrompt(tr(TO_BE_SEEN[feedback.sight]), tr("The exercise will wait for you"))
        case "left_out":
            return CoachPrompt(tr(LEAVE_COVERED), tr(LEFT_OUT))
    if last is None or last.exercise != feedback.exercise:
        return _introduction(item, feedback.item == 0, audible)
    return CoachPrompt(tr("Rest"), ". ".join(map(tr, remark(last, item, feedback.affected))))


def remark(last: Repetition, exercise: Exercise, affected: Side | None) -> tuple[str, ...]:
    """Phrases, not yet translated."""
    lesser_mm, greater_mm = sorted((last.left_mm, last.right_mm))
    floor_mm = exercise.floor_mm or 0
    if side := working_side([last]):
        advice = () if exercise.shuts_eyes else (SMALLER,)
        return DOING_THE_WORK[side], *advice
    match last.verdict:
        case "too_strong":
            return (SMALLER,)
        case "unwanted":
            region = next(each.region for each in last.unwanted if each.exceeded)
            return SLOWER, KEEP_RELAXED[region, affected]
        case "too_short" if greater_mm < floor_mm:
            return (FURTHER,)
        case "too_short" if exercise.both_sides and lesser_mm < floor_mm:
            return (BOTH_SIDES,)
        case "too_short":
            return (LONGER,)
    return (SMOOTH, EVEN_OUT) if last.symmetry < _UNEVEN and not exercise.shuts_eyes else (SMOOTH,)


def standing_phrases(standing: ProgressSummary) -> tuple[str, ...]:
    about = (TITLES[standing.movement],) if standing.movement else ()
    return *about, CHANGES[standing.change]


def standing_sentence(standing: ProgressSummary) -> str:
    return ": ".join(map(tr, standing_phrases(standing))) + "."


def _introduction(exercise: Exercise, first: bool, audible: bool) -> CoachPrompt:
    name = tr(TITLES[exercise.movement])
    name = name if current_language() == "de" else name.lower()  # German nouns keep their capital
    title = (tr("First: {exercise}") if first else tr("Next: {exercise}")).format(exercise=name)
    if exercise.shuts_eyes and not audible:
        detail = tr("Count slowly to {count}, then open your eyes")
        return CoachPrompt(title, detail.format(count=ceil(exercise.hold_s)))
    if exercise.shuts_eyes:
        return CoachPrompt(title, tr("Rising notes will tell you to open your eyes"))
    return CoachPrompt(title, exercise.cue or tr(SMALL_AND_SLOW))
