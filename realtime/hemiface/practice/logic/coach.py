"""Leads a patient through a programme, by what the account says of their face."""

from math import inf, isnan
from typing import Literal

from msgspec.structs import replace

from hemiface.face.account.account import Account
from hemiface.face.account.evidence import MARKED
from hemiface.face.account.observations import Observation, observe
from hemiface.face.account.takes import performed
from hemiface.face.measures.motion import Motion
from hemiface.face.measures.values import Measures
from hemiface.face.tables.movements import family, region_of
from hemiface.practice.logic.feedback import CoachPhase, Cue, Feedback, ItemOutcome, QuietRegion
from hemiface.practice.logic.programme import Exercise, Programme, Step
from hemiface.practice.logic.repetition import (
    BRIEF_LOSS_S,
    Repetition,
    RepetitionDetector,
    working_side,
)
from hemiface.practice.logic.signals import Signals, covered_eyes, lids_shut, visibility_for
from hemiface.practice.logic.step_timer import INTRODUCTION_S, StepTimer
from hemiface.vocabulary import SIDES, Side

# An eye that is hidden for this long is taped, and not just being wiped. The notice follows a
# moment later.
_COVERED_S, _LEFT_OUT_S = 4.0, 4.0
_BREATH_S = 0.4  # between the end of a sentence and the cue to start
_LONGEST_TICK_S = 1.0  # longer gaps, as when the computer slept, do not count toward a timed step
# Whoever has been away this long comes back in another posture, so rest is learnt again.
_AWAY_S = 6.0
# A starter programme drops its drills after this many smiles in which the weak side moved less than
# this share of the other.
_FLACCID_SMILES, _FLACCID_SHARE = 2, 0.05


class Coach:
    """The patient sets the pace: a repetition counts whenever it is made, cue or no cue."""

    def __init__(self, programme: Programme) -> None:
        self.programme = programme
        self.repetitions: list[Repetition] = []
        self.outcomes: list[ItemOutcome] = []
        self.feedback = Feedback()
        self.paused = False
        self.talking = False  # while a voice is still explaining, nothing new is asked for
        self.flaccid = False
        self._items = programme.items
        self._seen_s = self._cover_seen_s = self._last_s = -inf
        self._ending: CoachPhase | None = None
        self._place = self._number = 0
        self._timer: StepTimer | None = None
        self._follower: RepetitionDetector | None = None
        self._begin(0)

    @property
    def done(self) -> bool:
        return self._ending is not None

    @property
    def _exercise(self) -> Exercise:
        return self.programme.exercises[self._number]

    def step(self, account: Account, t_s: float, affected: Side | None = None) -> Feedback:
        """Call it after each of the account's steps, and with a later time while no frame comes.
        With no `affected` side, both are watched."""
        measures = account.measures if t_s == account.t_s else Measures()
        elapsed_s = min(max(t_s - self._last_s, 0.0), _LONGEST_TICK_S) if self._last_s > -inf else 0
        self._last_s = max(self._last_s, t_s)  # between frames the clock runs a little ahead
        if self._ending or self.paused:
            if self._follower:
                self._follower.abandon()
            feedback = self._feedback(self._ending or "paused")
        elif self._timer:
            feedback = self._time(self._timer, elapsed_s)
        elif self._follower:
            measures = lids_shut(measures) if self._closing else measures
            feedback = self._watch(self._follower, account, measures, t_s, elapsed_s, affected)
        covered = (
            bool(covered_eyes(measures)) if measures.status == "ok" else self.feedback.covered_eye
        )
        cues = self._cues(feedback)
        self.feedback = replace(feedback, cues=cues, affected=affected, covered_eye=covered)
        return self.feedback

    def skip(self) -> None:
        """Leave this exercise or step for the next."""
        if not self.done:
            self._leave("skipped")

    def finish(self) -> None:
        """Ends the practice. A completed hold counts, even if it has not been released yet."""
        if self.done:
            return
        if self._follower and (repetition := self._follower.finish()):
            self.repetitions.append(repetition)
        if self._timer and self._timer.spent_s:
            self._leave("skipped")
        self._begin(len(self._items))

    def _leave(self, ending: Literal["done", "skipped", "eye_covered"]) -> None:
        timer = self._timer
        if timer and timer.nearly_over:
            ending = "done"
        self.outcomes.append(
            ItemOutcome(self._place, ending, round(timer.spent_s if timer else 0, 1))
        )
        self._begin(self._place + 1)

    def _begin(self, place: int) -> None:
        self._timer = self._follower = None
        if place == len(self._items):
            self._ending = "flaccid" if self.flaccid else "done"
            return
        item = self._items[place]
        if isinstance(item, Exercise) and self.flaccid:
            self._begin(place + 1)
            return
        self._place = place
        self._ready_s: float | None = None
        self._introducing, self._covered_s = True, 0.0
        self._cued: set[Cue] = set()
        if isinstance(item, Step):
            self._timer = StepTimer(item.duration_s)
        else:
            self._number = sum(isinstance(each, Exercise) for each in self._items[:place])
            self._signals = Signals(item)
            self._follower = RepetitionDetector(item, self._number)
            self._closing = False  # the eyes were last seen in the closure that is asked for

    def _time(self, timer: StepTimer, elapsed_s: float) -> Feedback:
        timer.step(elapsed_s, self.talking)
        self._introducing = not timer.spent_s
        if timer.left_s > 0:
            return self._feedback("step")
        self._leave("done")
        return self._entering()

    def _entering(self) -> Feedback:
        """Called when one exercise or step gives way to the next."""
        return self._feedback(self._ending or ("step" if self._timer else "resting"))

    def _watch(
        self,
        follower: RepetitionDetector,
        account: Account,
        measures: Measures,
        t_s: float,
        elapsed_s: float,
        affected: Side | None,
    ) -> Feedback:
        sight = visibility_for(self._exercise, measures)
        leaving = self._covered_s >= _COVERED_S
        if sight == "eye_covered":
            self._cover_seen_s = t_s
        # A slow camera leaves gaps between its frames, in which the cover is still there.
        covered = sight != "ok" and t_s - self._cover_seen_s <= BRIEF_LOSS_S
        self._covered_s = self._covered_s + elapsed_s if covered or leaving else 0.0
        if leaving:
            if self._covered_s < _COVERED_S + _LEFT_OUT_S or self.talking:
                return self._feedback("left_out")
            self._leave("eye_covered")
            return self._entering()
        if sight == "ok":
            return self._follow(follower, account, affected)
        if t_s - self._seen_s <= BRIEF_LOSS_S and self.feedback.item == self._place:
            return self.feedback
        if sight == "eye_covered" or covered:
            # Nothing is asked for until it is clear that the cover stays.
            return self._feedback("settling")
        return replace(self._feedback("unseen"), sight=sight)

    def _follow(
        self, follower: RepetitionDetector, account: Account, affected: Side | None
    ) -> Feedback:
        signals, moved, t_s = self._signals, account.motion, account.t_s
        away, self._seen_s, follower.affected = inf > t_s - self._seen_s > _AWAY_S, t_s, affected
        if away or follower.stuck:
            account.retake_rest()
            follower.abandon()
            self._closing = False
            return self._feedback("settling")
        if account.rest is None:
            return self._feedback("settling")
        if self._exercise.shuts_eyes and not isnan(sum(moved.fissure_mm)):
            self._closing = performed(self._exercise.movement, moved)
        if self._ready_s is None:
            self._ready_s = t_s + INTRODUCTION_S
        if self.talking and self.feedback.phase == "resting":
            self._ready_s = max(self._ready_s, t_s + _BREATH_S)

        reading = signals.step(account, affected)
        if isnan(reading.level_mm):  # a region that was hidden while rest was learnt
            return self._feedback("settling")
        otherwise = _makes_another(account, self._exercise, affected)
        repetition = follower.step(reading, signals.onset_mm, account.talking, otherwise)
        if follower.attempt is not None:
            account.keep_rest()
        if repetition is not None:
            self._ready_s = t_s + self._exercise.rest_s
            self._count(repetition, affected)
        if follower is not self._follower:
            return self._entering()
        phase = self._phase(follower, t_s >= self._ready_s)
        self._introducing &= phase == "resting" and repetition is None
        return self._gauges(self._feedback(phase), follower, moved)

    def _count(self, repetition: Repetition, affected: Side | None) -> None:
        self.repetitions.append(repetition)
        self._cued.clear()
        own = [each for each in self.repetitions if each.exercise == self._number]
        self.flaccid = not self.programme.prescribed and _flaccid(own, affected)
        if self.flaccid or len(own) == self._exercise.repetitions:
            self._begin(self._place + 1)

    def _phase(self, follower: RepetitionDetector, rested: bool) -> CoachPhase:
        attempt = follower.attempt
        if attempt is None or not follower.confirmed:
            return "ready" if rested else "resting"
        if attempt.may_release:
            return "releasing"
        if attempt.over_ceiling:
            return "easing"
        return "holding" if attempt.holding or self._exercise.floor_mm is None else "reaching"

    def _feedback(self, phase: CoachPhase) -> Feedback:
        verdicts = tuple(
            tuple(each.verdict for each in self.repetitions if each.exercise == number)
            for number in range(len(self.programme.exercises))
        )
        ring = left_s = 0.0
        if timer := self._timer:
            ring, left_s = timer.spent_s / timer.duration_s, timer.left_s
        elif self._follower and self._follower.attempt and self._follower.confirmed:
            ring = self._follower.attempt.filled
            left_s = (1 - ring) * self._exercise.hold_s
        return Feedback(
            phase,
            self._number,
            verdicts,
            ring=ring,
            item=self._place,
            introducing=phase in ("resting", "step") and self._introducing,
            left_s=left_s,
            outcomes=tuple(self.outcomes),
            working_side=working_side(self.repetitions) if self._ending else None,
        )

    def _gauges(self, feedback: Feedback, follower: RepetitionDetector, moved: Motion) -> Feedback:
        signals, tolerances_mm = self._signals, self._exercise.tolerances_mm
        quiet = tuple(
            QuietRegion(r, mm / tolerances_mm[r]) for r, mm in signals.unwanted_mm.items()
        )
        moving = follower.attempt is not None or signals.level_mm >= signals.onset_mm
        return replace(
            feedback,
            sides_mm=signals.sides_mm,
            quiet=quiet,
            moving=moving,
            tone=max((each.glow for each in quiet), default=0.0) if moving else 0.0,
            left=moved.left,
            right=moved.right,
        )

    def _cues(self, feedback: Feedback) -> tuple[Cue, ...]:
        """Each is given once a repetition, on entering its phase."""
        before, phase = self.feedback, feedback.phase
        if phase in ("done", "flaccid"):
            return () if phase == before.phase else ("done",)
        if before.phase == "step" and feedback.item != before.item:
            return ("release",)
        if self._follower is None:
            return ("start",) if phase == "step" and feedback.ring and not before.ring else ()
        if phase == before.phase:
            return ()
        shut = self._exercise.shuts_eyes
        if phase == "left_out":
            return ("open_eyes",) if shut and self._ready_s is not None else ()
        if phase in ("unseen", "paused"):
            self._cued.discard("start")
        if phase == "unseen":
            if self._ready_s is None:  # nothing has begun
                return ()
            # Nobody may be left waiting with their eyes shut.
            return ("pause", "open_eyes") if shut else ("pause",)
        if self._follower.attempt is None:
            self._cued &= {"start"}
        cues: dict[CoachPhase, Cue] = {
            "ready": "start",
            "holding": "hold",
            "releasing": "open_eyes" if shut else "release",
        }
        if (cue := cues.get(phase)) is None or cue in self._cued:
            return ()
        self._cued.add(cue)
        return (cue,)


def _makes_another(account: Account, exercise: Exercise, affected: Side | None) -> bool:
    """Whether the sound side makes another region's movement, which only carries this one along.
    Synkinesis is the affected side's alone, and people shut their eyes gently to concentrate."""
    made, asked = account.movement, exercise.movement
    if made is None or made in ("sentence", "eyes_gentle") or region_of(made) == region_of(asked):
        return False
    seen = observe(made, account.motion)
    lacks = {"left": seen.lean, "right": -seen.lean}
    meant = all(lacks[side] < MARKED for side in SIDES if side != affected)
    return meant and not account.answers(asked)


def _flaccid(repetitions: list[Repetition], affected: Side | None) -> bool:
    """Whether the face is flaccid. Only a smile can show that: a lid sinks by itself, and a brow
    may stay still in a recovered face."""
    if len(repetitions) != _FLACCID_SMILES or family(repetitions[0].movement) != "smile_closed":
        return False
    travels = [Observation("mouth", (each.left_mm, each.right_mm)) for each in repetitions]
    sides = (affected,) if affected else SIDES
    return any(all(travel.share(side) < _FLACCID_SHARE for travel in travels) for side in sides)
