"""Finding the poses in a plain video, in whatever order they were made."""

from collections import deque
from collections.abc import Iterable
from math import inf

from hemiface.analysis.analyzer import FORGET_AFTER_S
from hemiface.events.event import Event
from hemiface.events.recognise import effort_mm
from hemiface.examination.takes import Take, Timed, outcome, take_from
from hemiface.measures.motion import motion
from hemiface.measures.values import Measures
from hemiface.vocabulary import MOVEMENTS, REGIONS, SIDES, Movement

_KEPT_S = 12.0  # of a longer hold, only the end is looked at
_LEAD_S = 0.5
_REST_S = 1.0
_OTHER_REST_MM = 3.0  # more than a resting face drifts


class PoseFinder:
    """Keeps the fullest effort at each movement that the analysis recognises."""

    def __init__(self) -> None:
        self._best: dict[Movement, tuple[float, Take]] = {}
        self._rest: Take | None = None
        self._frames: deque[Timed] = deque()
        self._face_s = self._lost_s = -inf
        self._learnt = Measures()

    @property
    def takes(self) -> dict[Movement, Take]:
        rest: dict[Movement, Take] = {"rest": self._rest} if self._rest else {}
        return rest | {movement: take for movement, (_, take) in self._best.items()}

    def step(self, measures: Measures, t_s: float, rest: Measures | None) -> None:
        """`rest` is the resting face that the analysis has learnt."""
        self._frames.append((t_s, measures))
        while t_s - self._frames[0][0] > _KEPT_S:
            self._frames.popleft()
        if measures.status == "ok":
            if t_s - self._face_s > FORGET_AFTER_S:
                self._lost_s = t_s
            self._face_s = t_s
        if rest is not None:
            self._learnt = rest
            if not self._best:
                self._rest = Take.still("rest", rest, t_s)

    def told(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.kind == "movement" and event.ended and self._rest:
                self._offer(event)

    def _offer(self, event: Event) -> None:
        movement, rest = MOVEMENTS[MOVEMENTS.index(event.label)], self._learnt
        start_s, end_s = event.onset_s - _LEAD_S, event.onset_s + event.duration_s
        frames = [frame for frame in self._frames if start_s <= frame[0] <= end_s]
        take = take_from(movement, frames, rest) if frames else None
        if take is None or outcome(take, rest) != "done":
            return
        if any(earlier.peak_s < self._lost_s for _, earlier in self._best.values()):
            self._best.clear()  # after so long an absence, this may be someone else
        if self._rest is None or _moved_on(self._rest.peak, rest):
            self._best.clear()  # the analysis had taken an expression for rest
        if not self._best:
            before = [frame for frame in self._frames if start_s - _REST_S <= frame[0] < start_s]
            shown = take_from("rest", before, rest) if before else Take.still("rest", rest, start_s)
            self._rest = Take("rest", rest, rest.index, rest.corrected, shown.peak_s, shown.curve)
        effort = sum(effort_mm(movement, motion(take.peak, rest)))
        if effort > self._best.get(movement, (-inf,))[0]:
            self._best[movement] = effort, take


def _moved_on(old: Measures, new: Measures) -> bool:
    moved = motion(new, old)
    return any(abs(moved.side(s).region(r)) > _OTHER_REST_MM for s in SIDES for r in REGIONS)
