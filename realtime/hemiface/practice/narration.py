"""What the voice says and when, so that practice works without looking. It has no clock."""

from math import ceil, inf
from typing import NamedTuple

from hemiface.language import phrase
from hemiface.practice import prompts, words
from hemiface.practice.logic.feedback import Feedback
from hemiface.practice.logic.programme import Exercise, Item, Programme, Step
from hemiface.practice.logic.repetition import Repetition
from hemiface.vocabulary import Side

# Brief states are not announced: a face passes under the band on its way in, and a hand may pass
# by.
_LASTING_S = 1.0
_GUIDE_AGAIN_S, _REMIND_S = 3.0, 15.0
_STEP_NOTICE_S = 10.0

_NUMBERS = (
    *(phrase("One"), phrase("Two"), phrase("Three"), phrase("Four"), phrase("Five")),
    *(phrase("Six"), phrase("Seven"), phrase("Eight"), phrase("Nine"), phrase("Ten")),
)
_LEAD: dict[Side, str] = {
    "left": phrase("Let your left side lead"),
    "right": phrase("Let your right side lead"),
}
_KEEP_HOLDING, _KEEP_GOING = phrase("Keep holding"), phrase("Keep going")
_HOLD_IT = phrase("Hold it")  # the one word is hard to make out
_WILL_TELL = phrase("I will tell you when to open your eyes")
_BEGIN, _NEARLY = phrase("Begin now"), phrase("Ten more seconds")
_STEP_OVER = phrase("You can stop now")

# Every phrase that can be spoken, except a therapist's own. Those that must be on time come first.
PHRASES = (
    *(prompts.RELAX, _HOLD_IT, *_NUMBERS, prompts.LET_GO, prompts.OPEN_EYES),
    *(prompts.MORE, prompts.LESS, prompts.TOGETHER, _KEEP_HOLDING),
    *(prompts.SMOOTH, prompts.EVEN_OUT, prompts.SMALLER, prompts.SLOWER, prompts.FURTHER),
    *(prompts.BOTH_SIDES, prompts.LONGER, *prompts.DOING_THE_WORK.values()),
    *(*words.TITLES.values(), *words.ASKS.values(), *_LEAD.values(), _WILL_TELL),
    *(*words.KEEP_RELAXED.values(), *prompts.TO_BE_SEEN.values()),
    *(*words.STEP_TITLES.values(), *words.STEP_WORDS.values()),
    *(_BEGIN, _KEEP_GOING, _NEARLY, _STEP_OVER, prompts.LEAVE_COVERED, prompts.LEFT_OUT),
    *(prompts.TAKE_YOUR_TIME, prompts.WELL_DONE, prompts.ALL_FOR_NOW, prompts.TELL_THERAPIST),
    *words.FLACCID,
    *prompts.CHANGES.values(),
)


class Speech(NamedTuple):
    """An urgent one cuts off what is being said. Any other waits its turn."""

    phrases: tuple[str, ...] = ()
    urgent: bool = False


class CoachNarrator:
    def __init__(self, programme: Programme) -> None:
        self._programme, self._items = programme, programme.items
        self._before = Feedback("paused")
        self._last: Repetition | None = None
        self._introduced = -1
        self._counted = 0  # the last second of this hold that was spoken
        self._due_s = inf  # when the present phase is next worth a word

    def step(
        self, feedback: Feedback, last: Repetition | None, t_s: float, talking: bool
    ) -> Speech:
        """`last` is the latest repetition. While the voice is `talking`, a count may be dropped."""
        before, self._before = self._before, feedback
        item = self._items[feedback.item]
        entered = (feedback.phase, feedback.item) != (before.phase, before.item)
        if entered:
            waiting = feedback.phase == "ready"
            self._due_s = t_s + (_REMIND_S if waiting else _LASTING_S)
        if "hold" in feedback.cues:
            self._counted = ceil(feedback.left_s)
        closing = self._closing(before, feedback, last)
        opening = self._opening(feedback, before, item) if entered or feedback.cues else ()
        if feedback.phase == "settling" and entered and not talking:
            opening = (prompts.RELAX,)
        if closing or opening:
            waits = not closing and feedback.phase in ("settling", "resting", "step", "left_out")
            return Speech((*closing, *opening), urgent=not waits)
        if talking:
            return Speech()
        if isinstance(item, Step):
            return Speech(_step_count(before, feedback))
        return Speech(self._count(feedback) or self._reminder(feedback, item, t_s))

    def _closing(
        self, before: Feedback, feedback: Feedback, last: Repetition | None
    ) -> tuple[str, ...]:
        """Of the repetition or the step that has just ended."""
        if last is not None and last is not self._last:
            self._last = last
            return prompts.remark(last, self._programme.exercises[last.exercise], feedback.affected)
        if len(feedback.outcomes) > len(before.outcomes):
            item = self._items[feedback.outcomes[-1].item]
            if isinstance(item, Step):
                return _STEP_OVER, *[prompts.OPEN_EYES] * (item.step == "relaxation")
            if feedback.outcomes[-1].ending == "skipped":
                return (prompts.LEFT_OUT,)
        return ()

    def _opening(self, feedback: Feedback, before: Feedback, item: Item) -> tuple[str, ...]:
        match feedback.phase:
            case "done" if feedback.working_side:
                return prompts.TELL_THERAPIST, prompts.ALL_FOR_NOW
            case "done":
                return *[prompts.WELL_DONE] * feedback.practised, prompts.ALL_FOR_NOW
            case "flaccid":
                return words.FLACCID
            case "paused":
                return (prompts.TAKE_YOUR_TIME,)
            case "left_out":
                return words.title_of(item), prompts.LEAVE_COVERED, prompts.LEFT_OUT
        if feedback.introducing and (self._introduced != feedback.item or before.phase == "paused"):
            self._introduced = feedback.item
            return _introduction(item, feedback)
        if isinstance(item, Step):
            resumed = before.phase == "paused"
            return (_KEEP_GOING,) if resumed else (_BEGIN,) * ("start" in feedback.cues)
        spoken = {
            "start": words.ASKS[item.movement],
            "hold": _HOLD_IT,
            "release": prompts.LET_GO,
            "open_eyes": prompts.OPEN_EYES,
        }
        return tuple(spoken[cue] for cue in feedback.cues if cue in spoken)

    def _count(self, feedback: Feedback) -> tuple[str, ...]:
        """Down to one, in the first half of each second that is left."""
        left = ceil(feedback.left_s)
        if feedback.phase != "holding" or not 0 < left < min(self._counted, feedback.left_s + 0.5):
            return ()
        self._counted = left
        if left <= len(_NUMBERS):
            return (_NUMBERS[left - 1],)
        return (_KEEP_HOLDING,) if left % 5 == 0 else ()

    def _reminder(self, feedback: Feedback, exercise: Exercise, t_s: float) -> tuple[str, ...]:
        if t_s < self._due_s:
            return ()
        guiding = feedback.phase in ("reaching", "easing")
        self._due_s = t_s + (_GUIDE_AGAIN_S if guiding else _REMIND_S)
        match feedback.phase:
            case "reaching":
                return (prompts.TOGETHER if exercise.both_sides else prompts.MORE,)
            case "easing":
                return (prompts.LESS,)
            case "unseen":
                return (prompts.TO_BE_SEEN[feedback.sight],)
            case "ready":
                # After a closure that was not seen, the patient must still be told to open their
                # eyes.
                return *[prompts.OPEN_EYES] * exercise.shuts_eyes, words.ASKS[exercise.movement]
        return ()


def _introduction(item: Item, feedback: Feedback) -> tuple[str, ...]:
    if isinstance(item, Step):
        # Its kind is always said, since there may be no voice for the therapist's own title.
        return words.STEP_TITLES[item.step], *filter(None, [item.title]), words.words_of(item)
    said, side = [words.TITLES[item.movement]], feedback.affected
    if side and not item.shuts_eyes:
        said.append(_LEAD[side])
    if region := words.main_quiet_region(item):
        said.append(words.KEEP_RELAXED[region, side])
    if item.cue:
        said.append(item.cue)
    return *said, *[_WILL_TELL] * item.shuts_eyes


def _step_count(before: Feedback, feedback: Feedback) -> tuple[str, ...]:
    if feedback.phase != "step":
        return ()
    if feedback.left_s <= _STEP_NOTICE_S < before.left_s and feedback.ring >= 0.5:
        return (_NEARLY,)
    minute_passed = ceil(feedback.left_s / 60) < ceil(before.left_s / 60)
    return (_KEEP_GOING,) * minute_passed
