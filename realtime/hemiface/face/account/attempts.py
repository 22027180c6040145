"""A face's holds, filed as attempts at movements, and the evidence that they amount to."""

import dataclasses
from collections import deque
from dataclasses import dataclass
from math import nan

from msgspec.structs import replace

from hemiface.face.account.doubts import PictureDoubts
from hemiface.face.account.efforts import Attempt, best_takes
from hemiface.face.account.evidence import Evidence
from hemiface.face.account.observations import Observation, Source, observe, observe_rest, with_ease
from hemiface.face.account.performance import Performance
from hemiface.face.account.recognise import answers, recognise
from hemiface.face.account.rest import RestFinder, same_face
from hemiface.face.account.synkinesis import observe_synkinesis
from hemiface.face.account.takes import Take, effort, least_s, performed
from hemiface.face.measures.skin import without_lifts
from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.face.tables.movements import CLOSURES, family
from hemiface.vocabulary import Movement, Pair, Side, larger

_MOST_HOLDS, _MOST_ATTEMPTS, _MOST_PASSING = 300, 60, 8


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
class Held:
    """A hold, kept so that it can be read again if rest is revised or a prompt asks."""

    take: Take  # its movement has not been recognised yet
    duration_s: float
    end_s: float
    talking: bool
    episode: int  # holds of one episode are one attempt
    asked: Movement | None
    touched: bool


class Attempts:
    """All that one face has held, blinked and said since its rest was last taken.

    Attributes:
        unsaid: the attempt under way, which has not been told yet.
        resting: the longest hold at rest.
    """

    def __init__(self, rest: RestFinder, given: Side | None) -> None:
        self._rest, self._given = rest, given
        self.unprompted, self.evidence = UnpromptedTakes(), Evidence((), given)
        self.weak_side: Side | None = None
        self.closure_gap_mm: Pair = (nan, nan)
        self.blinked, self.said = (deque[Observation](maxlen=_MOST_PASSING) for _ in range(2))
        self.unsaid: Attempt | None = None
        self.resting: Held | None = None
        self._holds: deque[Held] = deque(maxlen=_MOST_HOLDS)
        self._attempts: deque[Attempt] = deque(maxlen=_MOST_ATTEMPTS)
        self._spoken: tuple[float, Take] | None = None  # the longest speech, with its duration
        self._told: list[Observation] = []

    def keep(self, held: Held) -> bool:
        """Stores a hold, and returns whether it adds anything new."""
        self._holds.append(held)
        if self._read(held):
            return True
        longest = self.resting is None or held.duration_s > self.resting.duration_s
        if longest and self._rest.resting and not held.talking:
            self.resting = held
        return longest and not self._attempts

    def revise(self) -> None:
        """Discards what was measured from the old rest, and reads every hold again."""
        self.unprompted, self.resting, self._spoken = UnpromptedTakes(), None, None
        self._attempts.clear()
        for _ in range(len(self._holds)):
            held = self._holds.popleft()
            take = replace(held.take, peak=without_lifts(held.take.peak))
            self._holds.append(dataclasses.replace(held, take=take))
        for held in self._holds:
            self.unsaid = None  # what is read again is no news
            self._read(held)
        self.unsaid = None

    def fullest(self, asked: Movement, since_s: float, under_way: Held | None) -> Take | None:
        takes = [
            (take, moved)
            for held in (*self._holds, under_way)
            if held
            and held.end_s >= since_s
            and held.duration_s >= least_s(asked) - 1e-6
            and (asked == "sentence" or not held.talking)
            and (take := self._take(held, asked))
            and answers(asked, moved := take.motion(Measures()), self._given)
        ]
        return max(takes, key=lambda each: effort(asked, each[1]), default=(None,))[0]

    def take_told(self) -> list[Observation]:
        told, self._told = self._told, []
        return told

    def _take(self, held: Held, movement: Movement) -> Take | None:
        usual, before = self._rest.usual, held.take.rest
        if usual is None:
            return None
        rest = before if before and same_face(before, usual) else usual
        return replace(held.take, movement=movement, rest=rest)

    def _read(self, held: Held) -> bool:
        """Files a hold as an attempt at the movement that it shows, if it shows one."""
        if (take := self._take(held, "rest")) is None:
            return False
        if held.talking:
            longest = held.duration_s > (self._spoken[0] if self._spoken else 0.0)
            if longest:
                self._spoken = held.duration_s, replace(take, movement="sentence")
            return longest
        moved, asked = take.motion(Measures()), held.asked
        shown = recognise(moved, self._given)
        if asked and answers(asked, moved, self._given) and performed(asked, moved):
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
            self.tell()
        signs = [] if held.touched else observe_synkinesis(shown, moved, take.peak_s)
        self.unsaid = Attempt(held.episode, replace(take, movement=shown), seen, signs)
        self._attempts.append(self.unsaid)
        return True

    def tell(self) -> None:
        """An attempt is told once no fuller hold of it can follow."""
        if self.unsaid and self.unsaid.grades:
            self._told.append(self.unsaid.seen)
        self.unsaid = None

    def interpret(self, rest: Take | None) -> None:
        latest_s = {family(each.take.movement): each.seen.t_s for each in self._attempts}
        attempts = [
            each
            for each in self._attempts
            if latest_s[family(each.take.movement)] - each.seen.t_s <= limits.STALE_S
        ]
        observed = [*self.blinked, *self.said, *(each.seen for each in attempts if each.grades)]
        observed += (sign for each in attempts for sign in each.signs)
        observed.sort(key=lambda each: each.t_s)
        resting = [observe_rest(rest.peak)] if rest else []
        self.evidence = Evidence([*resting, *observed], self._given)
        best = best_takes(attempts, self.blinked, self.evidence)
        takes = [*best.values(), *(self._spoken or ())[1:]]
        self.unprompted = UnpromptedTakes((rest, *takes) if rest else (), tuple(observed))
        self.weak_side = self.evidence.side
