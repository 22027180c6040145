"""The account of one face. Measures and their times go in, and every use reads what comes out."""

from collections import deque
from collections.abc import Iterator
from itertools import count
from math import inf

import numpy as np
from msgspec.structs import astuple, replace

from hemiface.face.account.attempts import Attempts, Held, UnpromptedTakes
from hemiface.face.account.blinks import BlinkDetector, Blinks
from hemiface.face.account.evidence import Evidence
from hemiface.face.account.holds import Hold, MedianWindow, Segmenter
from hemiface.face.account.involuntary import FrameContext, InvoluntaryDetector
from hemiface.face.account.movements import MovementDetector
from hemiface.face.account.observations import Observation
from hemiface.face.account.recognise import Recognised, answers, recognise
from hemiface.face.account.rest import RestFinder
from hemiface.face.account.speech import SpeechDetector
from hemiface.face.account.takes import Moment, Take, is_shut
from hemiface.face.event import Event
from hemiface.face.measures.motion import Motion, motion
from hemiface.face.measures.values import Indices, Measures
from hemiface.face.tables import limits
from hemiface.face.tables.movements import CLOSURES
from hemiface.vocabulary import ALL_REGIONS, Movement, Pair, Side

# A stall is noticed within this time; an encoder keeps refining a stopped picture.
_STALL_NOTICED_S = 1.0
_CURVE_S, _CURVE_LEAD_S, _CURVE_STEP_S = 12.0, 1.0, 0.06


class Account:
    """What one face is doing, frame by frame, and what that has shown.

    Attributes:
        given: the side that the clinician named.
        asked: the movement that a prompt is waiting for. Its user sets it.
        rest: the resting face, as it would measure in the last frame's pose.
        motion: the last frame against that.
        shown: the movement in the last frame alone. `movement` is one that has been held.
        observed: the holds, blinks and stretches of speech that ended on the last frame.
        evidence: the posterior, given all of those so far.
        rest_retaken: whether rest was forgotten, as asked, just before the last frame.
        rest_revised: whether that frame showed that another face is the resting one.
    """

    def __init__(
        self,
        given: Side | None = None,
        ids: Iterator[int] | None = None,
        rest: Measures | None = None,
    ) -> None:
        self.given = given
        self.asked: Movement | None = None
        self.measures, self.motion = Measures(), Motion()
        self.shown: Recognised = None
        self.rest: Measures | None = None
        self.observed: list[Observation] = []
        self.talking = self.rest_retaken = self.rest_revised = False
        self.t_s = -inf
        ids = ids or count(1)
        self._blinks, self._speech = BlinkDetector(ids), SpeechDetector()
        self._movements, self._flags = MovementDetector(ids), InvoluntaryDetector(ids)
        self._frames: deque[Moment] = deque()
        self._episodes = 0
        self._retake, self._kept_s, self._touched_s = False, -inf, -inf
        self._begin(RestFinder(rest))

    def _begin(self, rest: RestFinder) -> None:
        self._rest, self._segmenter, self._filed = rest, Segmenter(), Attempts(rest, self.given)
        self._open: tuple[Hold, Measures | None, int, Movement | None] | None = None

    @property
    def evidence(self) -> Evidence:
        return self._filed.evidence

    @property
    def unprompted(self) -> UnpromptedTakes:
        return self._filed.unprompted

    @property
    def closure_gap_mm(self) -> Pair:
        return self._filed.closure_gap_mm

    @property
    def usual_rest(self) -> Measures | None:
        return self._rest.usual

    @property
    def at_rest(self) -> bool:
        """Whether the last frame showed the resting face."""
        quiet = self.shown is None and not (self.movement or self.flags)
        still = self._segmenter.current is not None and not self._segmenter.current.talking
        return quiet and still and self._rest.resting and self._learning

    @property
    def movement(self) -> Movement | None:
        return self._movements.current

    @property
    def flags(self) -> tuple[Event, ...]:
        return self._flags.flags

    @property
    def flag_pending(self) -> bool:
        return self._flags.pending

    @property
    def lopsided(self) -> bool:
        """Whether one side has moved from rest and the other has not, as fingers can make it."""
        left, right = self.motion.left, self.motion.right
        apart_mm = (abs(left.region(region) - right.region(region)) for region in ALL_REGIONS)
        return not self.talking and any(mm > limits.SAME_FACE_MM for mm in apart_mm)

    @property
    def blinks(self) -> Blinks:
        return self._blinks.blinks

    @property
    def blinking(self) -> bool:
        return self._blinks.under_way

    @property
    def shut(self) -> tuple[bool, bool]:
        """Whether the left and the right eye are seen to be shut."""
        return is_shut(self.measures.left.fissure_mm), is_shut(self.measures.right.fissure_mm)

    @property
    def _learning(self) -> bool:
        return self.t_s - self._kept_s > limits.REST_AFTER_MOVEMENT_S

    def keep_rest(self) -> None:
        """Call it on each frame of a movement that may be too small or too long to be recognised,
        so that rest learns nothing from it."""
        self._kept_s = self.t_s
        self._rest.moving(self.t_s)

    def retake_rest(self) -> None:
        """Take the next still face as rest, and forget what was measured from the old one."""
        self._retake = True

    def forget_fresh_hold(self) -> None:
        """Call it when the video has stalled: a hold that has only just begun is then the frozen
        picture."""
        if self._open and self._open[0].duration_s < _STALL_NOTICED_S:
            self._open = None

    def step(self, measures: Measures, t_s: float, touched: bool = False) -> list[Event]:
        events = []
        self.rest_retaken, self._retake = self._retake, False
        self.rest_revised, self.observed = False, []
        if self.rest_retaken or t_s - self.t_s > limits.LONGEST_HOLE_S:
            events += self.finish()
        if self.rest_retaken:
            self._begin(RestFinder(asked=True))
        self.measures, self.t_s = measures, t_s
        if touched and self.rest:
            self._touched_s = t_s
            self.keep_rest()
        self._note_frame(measures, t_s)
        events += self._blinks.step(measures, t_s)
        self.talking = self._speech.step(measures, t_s)
        if blink := self._blinks.observed:
            self._filed.blinked.append(replace(blink, source="touched") if touched else blink)
            self.observed.append(blink)
        self._filed.said += self._speech.observed[:1]  # Its parts add nothing to the whole.
        self.observed += self._speech.observed
        window = self._segmenter.step(measures, self.talking, t_s)
        events += self._follow_holds(window)

        rest = self.rest = self._rest.for_pose(measures)
        self.motion = motion(measures, rest) if rest else Motion()
        self.shown = self._recognise(self.motion, self.talking)
        events += self._follow_movement(window, t_s)
        in_doubt = touched or self._rest.in_doubt
        inferred = self._filed.weak_side
        context = FrameContext(self.shown, self.given, inferred, self.blinking, in_doubt)
        events += self._flags.step(self.motion, context, t_s)
        if self.movement or self.flags:
            self._rest.moving(t_s)
        elif self._filed.unsaid and window and not self.shown and self._learning:
            self._episodes += 1
            self._filed.tell()
        self.observed += self._filed.take_told()
        return events

    def finish(self) -> list[Event]:
        """End what is under way, as when the frames end."""
        self._segmenter.interrupt()
        self._follow_holds(None)
        self._episodes += 1
        self._filed.tell()
        self.observed += self._filed.take_told()
        return [*self._movements.finish(), *self._flags.finish()]

    def rest_take(self) -> Take | None:
        if (usual := self._rest.usual) is None:
            return None
        held = self._filed.resting or self._held()
        shown = held.take if held else Take.still("rest", usual, self.t_s)
        return Take("rest", usual, usual.index, usual.corrected, shown.peak_s, shown.curve)

    def prompted_take(self, asked: Movement, since_s: float) -> Take | None:
        """The fullest hold of a movement that was asked for, however small it is."""
        return self._filed.fullest(asked, since_s, self._held())

    def answers(self, asked: Movement) -> bool:
        """Whether the last frame may show the movement asked for."""
        return answers(asked, self.motion, self.given)

    def _recognise(self, moved: Motion, talking: bool) -> Recognised:
        shown = recognise(moved, self.given, self.asked)
        seen = self.measures.status == "ok"
        return "sentence" if talking and seen and shown not in ("brow_raise", *CLOSURES) else shown

    def _follow_movement(self, window: MedianWindow | None, t_s: float) -> list[Event]:
        movement = None if self.shown == "grimace" else self.shown
        events = self._movements.step(movement, self.motion, t_s)
        self._episodes += any(event.ended for event in events)
        if window and movement and self.rest:
            moved = motion(window.measures, self.rest)
            held = self._recognise(moved, window.talking)
            self._movements.note_peak(None if held == "grimace" else held, moved, window.t_s)
        return events

    def _note_frame(self, measures: Measures, t_s: float) -> None:
        frames = self._frames
        if measures.status == "ok" and not (frames and t_s - frames[-1].t_s < _CURVE_STEP_S):
            frames.append(Moment(t_s, measures.index, measures.corrected))
        while frames and t_s - frames[0].t_s > _CURVE_S:
            frames.popleft()

    def _follow_holds(self, window: MedianWindow | None) -> list[Event]:
        """Weighs the evidence again when there is a new observation, or rest has changed."""
        news = bool(self.observed)
        if self._open and self._open[0] is not self._segmenter.current:
            if self._open[0].duration_s >= limits.MOVEMENT_S - 1e-6 and (held := self._held()):
                news |= self._filed.keep(held)
            self._open = None
        events = []
        if window:
            revisions = self._rest.revisions
            if self._learning:
                self._rest.see(window)
            if self._rest.revisions != revisions:
                news = self.rest_revised = True
                self._filed.revise()
                self._flags.forget_sides()
                events = [*self._movements.finish(), *self._flags.finish()]
            if hold := self._segmenter.current:
                # Use the rest from before the hold began, since even a tiny movement may have
                # shifted it since.
                before = self._open[1] if self._open else self._rest.for_pose(window.measures)
                self._open = hold, before, self._episodes, self.asked
        if news:
            self._filed.interpret(self.rest_take())
        return events

    def _held(self) -> Held | None:
        """The hold that is open."""
        if self._open is None:
            return None
        hold, rest, episode, asked = self._open
        start_s = hold.start_s - _CURVE_LEAD_S
        shown = [frame for frame in self._frames if frame.t_s >= start_s]
        curve = tuple(Moment(f.t_s - shown[0].t_s, f.index, f.corrected) for f in shown)
        seen = [window.measures for window in hold.windows]
        means = _mean([each.index for each in seen]), _mean([each.corrected for each in seen])
        take = Take("rest", hold.measures(), *means, hold.middle.t_s, curve, rest)
        touched = self._touched_s >= hold.start_s
        return Held(take, hold.duration_s, hold.end_s, hold.talking, episode, asked, touched)


def _mean(indices: list[Indices]) -> Indices:
    return Indices(*np.mean([astuple(each) for each in indices], axis=0).tolist())
