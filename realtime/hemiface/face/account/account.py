"""The account of one face. Measures and their times go in, and every use reads what comes out."""

import dataclasses
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from math import inf, nan

import numpy as np
from msgspec.structs import astuple, replace

from hemiface.face.account.blinks import BlinkDetector, Blinks
from hemiface.face.account.doubts import PictureDoubts
from hemiface.face.account.efforts import Attempt, best_takes
from hemiface.face.account.evidence import Evidence
from hemiface.face.account.holds import Hold, MedianWindow, Segmenter
from hemiface.face.account.involuntary import FrameContext, InvoluntaryDetector
from hemiface.face.account.movements import MovementDetector
from hemiface.face.account.observations import Observation, Source, observe, observe_rest, with_ease
from hemiface.face.account.performance import Performance
from hemiface.face.account.recognise import Recognised, recognise
from hemiface.face.account.rest import RestFinder, same_face
from hemiface.face.account.speech import SpeechDetector
from hemiface.face.account.synkinesis import observe_synkinesis
from hemiface.face.account.takes import Moment, Take, effort, is_shut, least_s, performed
from hemiface.face.event import Event
from hemiface.face.measures.motion import Motion, motion
from hemiface.face.measures.skin import without_lifts
from hemiface.face.measures.values import Indices, Measures
from hemiface.face.tables import limits
from hemiface.face.tables.movements import CLOSURES, family, region_of
from hemiface.vocabulary import ALL_REGIONS, Movement, Pair, Side, larger

_MOST_HOLDS, _MOST_ATTEMPTS, _MOST_PASSING = 300, 60, 8
# A stall is noticed within this time; an encoder keeps refining a stopped picture.
_STALL_NOTICED_S = 1.0
_CURVE_S, _CURVE_LEAD_S, _CURVE_STEP_S = 12.0, 1.0, 0.06


@dataclass(frozen=True)
class UnpromptedTakes:
    """What the face has shown so far, unprompted: its rest, the best take of each movement, and
    every observation that counts."""

    takes: tuple[Take, ...] = ()
    observed: tuple[Observation, ...] = ()
    doubts: PictureDoubts = PictureDoubts()  # noqa: RUF009 (it is frozen)

    @property
    def moved(self) -> bool:
        return any(take.movement not in ("rest", "sentence") for take in self.takes)

    @property
    def performance(self) -> Performance:
        return Performance.of(self.takes, False, self.observed)


@dataclass(frozen=True, slots=True)
class _Held:
    """A hold, kept so that it can be read again if rest is revised or a prompt asks."""

    take: Take  # its movement has not been recognised yet
    duration_s: float
    end_s: float
    talking: bool
    episode: int  # holds of one episode are one attempt
    asked: Movement | None
    touched: bool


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
        self.unprompted = UnpromptedTakes()
        self.closure_gap_mm: Pair = (nan, nan)
        self._rest, self._segmenter = rest, Segmenter()
        self._open: tuple[Hold, Measures | None, int, Movement | None] | None = None
        self._holds: deque[_Held] = deque(maxlen=_MOST_HOLDS)
        self._attempts: deque[Attempt] = deque(maxlen=_MOST_ATTEMPTS)
        self._blinked, self._said = (deque[Observation](maxlen=_MOST_PASSING) for _ in range(2))
        self._unsaid: Attempt | None = None  # the attempt under way, which is not yet `observed`
        self._resting: _Held | None = None  # the longest hold at rest
        self._spoken: tuple[float, Take] | None = None  # the longest speech, with its duration
        self.evidence = Evidence((), self.given)
        self._weak_side: Side | None = None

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
            self._blinked.append(replace(blink, source="touched") if touched else blink)
            self.observed.append(blink)
        self._said += self._speech.observed[:1]  # Its parts add nothing to the whole.
        self.observed += self._speech.observed
        window = self._segmenter.step(measures, self.talking, t_s)
        events += self._follow_holds(window)

        rest = self.rest = self._rest.for_pose(measures)
        self.motion = motion(measures, rest) if rest else Motion()
        self.shown = self._recognise(self.motion, self.talking)
        events += self._follow_movement(window, t_s)
        in_doubt = touched or self._rest.in_doubt
        context = FrameContext(self.shown, self.given, self._weak_side, self.blinking, in_doubt)
        events += self._flags.step(self.motion, context, t_s)
        if self.movement or self.flags:
            self._rest.moving(t_s)
        elif self._unsaid and window and not self.shown and self._learning:
            self._episodes += 1
            self._tell()
        return events

    def finish(self) -> list[Event]:
        """End what is under way, as when the frames end."""
        self._segmenter.interrupt()
        self._follow_holds(None)
        self._episodes += 1
        self._tell()
        return [*self._movements.finish(), *self._flags.finish()]

    def rest_take(self) -> Take | None:
        if (usual := self._rest.usual) is None:
            return None
        held = self._resting or (self._held(*self._open) if self._open else None)
        shown = held.take if held else Take.still("rest", usual, self.t_s)
        return Take("rest", usual, usual.index, usual.corrected, shown.peak_s, shown.curve)

    def prompted_take(self, asked: Movement, since_s: float) -> Take | None:
        """The fullest hold of a movement that was asked for, however small it is."""
        holds = [*self._holds, *([self._held(*self._open)] if self._open else [])]
        takes = [
            (take, moved)
            for held in holds
            if held.end_s >= since_s
            and held.duration_s >= least_s(asked) - 1e-6
            and (asked == "sentence" or not held.talking)
            and (take := self._take(held, asked))
            and self.answers(asked, moved := take.motion(Measures()))
        ]
        return max(takes, key=lambda each: effort(asked, each[1]), default=(None,))[0]

    def answers(self, asked: Movement, moved: Motion) -> bool:
        """Whether a hold is the movement asked for. A corner that rises with a closure or a brow
        raise is synkinesis, not a smile."""
        shown = recognise(moved, self.given, asked)
        return shown is None or shown == "grimace" or region_of(shown) == region_of(asked)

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
            news, self._open = self._keep(*self._open) or news, None
        events = []
        if window:
            revisions = self._rest.revisions
            if self._learning:
                self._rest.see(window)
            if self._rest.revisions != revisions:
                news, events = True, self._revise()
            if hold := self._segmenter.current:
                # Use the rest from before the hold began, since even a tiny movement may have
                # shifted it since.
                before = self._open[1] if self._open else self._rest.for_pose(window.measures)
                self._open = hold, before, self._episodes, self.asked
        if news:
            self._interpret()
        return events

    def _held(
        self, hold: Hold, rest: Measures | None, episode: int, asked: Movement | None
    ) -> _Held:
        start_s = hold.start_s - _CURVE_LEAD_S
        shown = [frame for frame in self._frames if frame.t_s >= start_s]
        curve = tuple(Moment(f.t_s - shown[0].t_s, f.index, f.corrected) for f in shown)
        seen = [window.measures for window in hold.windows]
        means = _mean([each.index for each in seen]), _mean([each.corrected for each in seen])
        take = Take("rest", hold.measures(), *means, hold.middle.t_s, curve, rest)
        touched = self._touched_s >= hold.start_s
        return _Held(take, hold.duration_s, hold.end_s, hold.talking, episode, asked, touched)

    def _keep(
        self, hold: Hold, rest: Measures | None, episode: int, asked: Movement | None
    ) -> bool:
        """Stores a hold, and returns whether it adds anything new."""
        if hold.duration_s < limits.MOVEMENT_S - 1e-6:
            return False
        held = self._held(hold, rest, episode, asked)
        self._holds.append(held)
        if self._read(held):
            return True
        longest = self._resting is None or held.duration_s > self._resting.duration_s
        if longest and self._rest.resting and not held.talking:
            self._resting = held
        return longest and not self._attempts

    def _revise(self) -> list[Event]:
        """Discards what was measured from the old rest, and interprets every hold again."""
        self.unprompted, self._resting, self._spoken = UnpromptedTakes(), None, None
        self._attempts.clear()
        self.rest_revised = True
        for _ in range(len(self._holds)):
            held = self._holds.popleft()
            take = replace(held.take, peak=without_lifts(held.take.peak))
            self._holds.append(dataclasses.replace(held, take=take))
        for held in self._holds:
            self._unsaid = None  # what is read again is no news
            self._read(held)
        self._unsaid = None
        self._flags.forget_sides()
        return [*self._movements.finish(), *self._flags.finish()]

    def _take(self, held: _Held, movement: Movement) -> Take | None:
        usual, before = self._rest.usual, held.take.rest
        if usual is None:
            return None
        rest = before if before and same_face(before, usual) else usual
        return replace(held.take, movement=movement, rest=rest)

    def _read(self, held: _Held) -> bool:
        """Files a hold as an attempt at the movement that it shows, if it shows one."""
        if (take := self._take(held, "rest")) is None:
            return False
        if held.talking:
            longest = held.duration_s > (self._spoken[0] if self._spoken else 0.0)
            if longest:
                self._spoken = held.duration_s, replace(take, movement="sentence")
            return longest
        moved, asked = take.motion(Measures()), held.asked
        shown = recognise(moved, self.given)
        if asked and self.answers(asked, moved) and performed(asked, moved):
            shown = asked
        elif shown in (None, "grimace") and min(moved.closed_share) >= limits.PASSIVE_CLOSURE_SHARE:
            shown = "eyes_gentle"  # Perhaps neither lid can shut; the evidence decides that.
        if shown is None or shown == "grimace" or held.duration_s < least_s(shown) - 1e-6:
            return False
        if shown in CLOSURES and larger(moved.closed_share) >= limits.CLOSURE_SHARE:
            self.closure_gap_mm = moved.fissure_mm
        source: Source = "asked" if shown == asked else "touched" if held.touched else "free"
        seen = observe(shown, moved, source, take.peak_s)
        if not seen.seen:
            return False
        seen = with_ease(seen, moved, held.duration_s)
        last = self._attempts[-1] if self._attempts else None
        if last and last.episode == held.episode and family(last.take.movement) == family(shown):
            if sum(seen.mm) <= sum(last.seen.mm):
                return False
            self._attempts.pop()
        else:
            self._tell()
        signs = [] if held.touched else observe_synkinesis(shown, moved, take.peak_s)
        self._unsaid = Attempt(held.episode, replace(take, movement=shown), seen, signs)
        self._attempts.append(self._unsaid)
        return True

    def _tell(self) -> None:
        """An attempt is `observed` once no fuller hold of it can follow."""
        if self._unsaid and self._unsaid.grades:
            self.observed.append(self._unsaid.seen)
        self._unsaid = None

    def _interpret(self) -> None:
        latest_s = {family(each.take.movement): each.seen.t_s for each in self._attempts}
        attempts = [
            each
            for each in self._attempts
            if latest_s[family(each.take.movement)] - each.seen.t_s <= limits.STALE_S
        ]
        observed = [*self._blinked, *self._said, *(each.seen for each in attempts if each.grades)]
        observed += (sign for each in attempts for sign in each.signs)
        observed.sort(key=lambda each: each.t_s)
        rest = self.rest_take()
        resting = [observe_rest(rest.peak)] if rest else []
        self.evidence = Evidence([*resting, *observed], self.given)
        best = best_takes(attempts, self._blinked, self.evidence)
        takes = [*best.values(), *(self._spoken or ())[1:]]
        self.unprompted = UnpromptedTakes((rest, *takes) if rest else (), tuple(observed))
        self._weak_side = self.evidence.side


def _mean(indices: list[Indices]) -> Indices:
    return Indices(*np.mean([astuple(each) for each in indices], axis=0).tolist())
