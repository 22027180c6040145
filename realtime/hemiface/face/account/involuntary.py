"""Flags: a region that moves, and keeps moving, when it was not asked to."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from hemiface.face.account.recognise import Recognised
from hemiface.face.account.synkinesis import (
    TELLING_REGIONS,
    InvoluntarySize,
    SideStatus,
    contraction_mm,
    floor_mm,
    gesturing_side,
    showing,
    threshold_mm,
)
from hemiface.face.account.takes import effort
from hemiface.face.event import Event
from hemiface.face.measures.motion import Motion
from hemiface.face.tables import limits
from hemiface.face.tables.movements import CLOSURES, family
from hemiface.face.tables.regions import FLAG_TABLE
from hemiface.vocabulary import ALL_REGIONS, SIDES, Movement, Region, Side

_SMOOTH_S = 0.12  # so that one noisy frame is not a flag's size
_GROWN = 1.1  # A trigger that exceeds its earlier peak by this much is still growing.


@dataclass(frozen=True, slots=True)
class FrameContext:
    """What else is known of the frame."""

    shown: Recognised
    given: Side | None
    inferred: Side | None
    blinking: bool
    in_doubt: bool  # rest is about to be revised, or fingers may be moving the face

    @property
    def trigger(self) -> Movement | None:
        return None if self.shown == "grimace" else self.shown

    @property
    def unreadable(self) -> bool:
        """Whether the face is doing something, such as talking, during which no movement can be
        called involuntary."""
        return self.in_doubt or self.shown in ("sentence", "grimace")


@dataclass
class _Run:
    onset_s: float
    last_s: float
    trigger: Movement | None = None
    explained_s: float = inf  # since when it has passed the threshold of this trigger
    blinked: bool = False  # since it was last seen
    hidden_s: float = 0.0  # time hidden by blinks, which does not count toward the hold
    size_mm: float = 0.0
    peak_s: float = 0.0
    smooth_mm: float = 0.0
    id: int | None = None  # given once it has been held long enough

    def extend(self, size_mm: float, t_s: float) -> None:
        self.smooth_mm += (size_mm - self.smooth_mm) * min((t_s - self.last_s) / _SMOOTH_S, 1.0)
        self.last_s = t_s
        if self.smooth_mm > self.size_mm:
            self.size_mm, self.peak_s = self.smooth_mm, t_s


class InvoluntaryDetector:
    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self._runs: dict[tuple[Side, Region], _Run] = {}
        self._synkinetic: set[Side] = set()
        self._trigger: Movement | None = None
        self._trigger_mm = self._grew_s = 0.0
        self._gesture_s = dict.fromkeys(SIDES, -inf)  # when each side last made one

    @property
    def flags(self) -> tuple[Event, ...]:
        return tuple(_event(*k, run, False) for k, run in self._runs.items() if run.id is not None)

    @property
    def pending(self) -> bool:
        """Whether a movement will be flagged if it goes on."""
        return any(run.id is None and run.explained_s < inf for run in self._runs.values())

    def step(self, motion: Motion, context: FrameContext, t_s: float) -> list[Event]:
        self._follow_trigger(motion, context, t_s)
        if side := gesturing_side(motion, context.trigger):
            self._gesture_s[side] = t_s
        return [
            event
            for side in SIDES
            for region in ALL_REGIONS
            if (event := self._step(side, region, motion, context, t_s))
        ]

    def finish(self) -> list[Event]:
        runs, self._runs = self._runs, {}
        return [_event(*key, run, True) for key, run in runs.items() if run.id is not None]

    def forget_sides(self) -> None:
        self._synkinetic.clear()

    def _follow_trigger(self, motion: Motion, context: FrameContext, t_s: float) -> None:
        trigger = context.trigger
        if context.blinking and self._trigger and trigger in (None, *CLOSURES):
            return
        made_mm = effort(trigger, motion) if trigger else 0.0
        if not _same_cause(trigger, self._trigger) or made_mm > _GROWN * self._trigger_mm:
            self._trigger, self._trigger_mm, self._grew_s = trigger, made_mm, t_s

    def _threshold_mm(
        self, side: Side, region: Region, motion: Motion, context: FrameContext
    ) -> float:
        affected = context.given or context.inferred
        if affected not in (None, side):
            return inf
        suspected = context.inferred == side or side in self._synkinetic
        standing: SideStatus = "given" if context.given else "suspected" if suspected else "unknown"
        return threshold_mm(motion, context.trigger, side, region, standing)

    def _step(
        self, side: Side, region: Region, motion: Motion, context: FrameContext, t_s: float
    ) -> Event | None:
        run = self._runs.get((side, region))
        # An excess is at most twice the region's own movement, which is nearly always too small.
        own_mm = contraction_mm(motion.side(side), region)
        begun_mm = limits.FLAG_RELEASE_SHARE * FLAG_TABLE[region].least_mm
        if run is None and not 2 * own_mm >= begun_mm:
            return None
        shown = showing(motion, side, region)
        if run and run.id is not None:
            return self._follow(run, side, region, shown, motion, context, t_s)

        moving = shown.excess_mm >= begun_mm and not context.unreadable
        if run is None and not moving:
            return None
        least_mm = self._threshold_mm(side, region, motion, context)
        if run and run.explained_s < inf:
            least_mm *= limits.FLAG_WAVER_SHARE
        elif context.trigger and t_s - self._grew_s > limits.FLAG_FOLLOWS_S:
            least_mm = inf
        passes = shown.excess_mm >= least_mm
        # Both lids falling is no blink while a brow or mouth movement narrows them, unless the
        # other lid has caught up with one that was ahead.
        caught_up = region == "eye" and run is not None and run.explained_s < inf and not passes
        blinking = context.blinking and (context.trigger in (None, *CLOSURES) or caught_up)
        if run and blinking and _blink_hides(run, region):
            run.blinked = True
            return None
        if not moving or (blinking and region == "eye"):
            self._runs.pop((side, region), None)
            return None
        if run is None:
            run = self._runs[side, region] = _Run(t_s, t_s, smooth_mm=shown.size_mm)
        if run.blinked and region == "eye":  # lids can be out of step on both sides of a blink
            run.hidden_s += t_s - run.last_s
        run.blinked = False
        run.extend(shown.size_mm, t_s)

        # What began with a wink or a smirk is still part of it when a blink follows.
        meant = context.trigger and run.onset_s - self._gesture_s[side] < limits.RELEASE_S
        if meant or not passes:
            run.explained_s = inf
            return None
        if run.explained_s == inf or not _same_cause(run.trigger, context.trigger):
            run.explained_s = t_s
        run.trigger = context.trigger
        hold_s = limits.FLAG_HOLD_S if run.trigger else limits.SPASM_HOLD_S
        explained_s = limits.FLAG_TRIGGER_S if run.trigger else hold_s
        held_s = t_s - run.onset_s - run.hidden_s
        if held_s < hold_s - 1e-6 or t_s - run.explained_s < explained_s - 1e-6:
            return None
        run.id = next(self._ids)
        if run.trigger and region in TELLING_REGIONS:
            self._synkinetic.add(side)
        return _event(side, region, run, ended=False)

    def _follow(
        self,
        run: _Run,
        side: Side,
        region: Region,
        shown: InvoluntarySize,
        motion: Motion,
        context: FrameContext,
        t_s: float,
    ) -> Event | None:
        """A flag goes on for as long as its movement does, even after its trigger is no longer
        recognised."""
        if context.blinking and region == "eye":
            return None
        if shown.excess_mm >= limits.FLAG_RELEASE_SHARE * floor_mm(
            motion, region, limits.BORNE_OUT_ERRORS
        ):
            run.extend(shown.size_mm, t_s)
        elif t_s - run.last_s >= limits.RELEASE_S:
            del self._runs[side, region]
            return _event(side, region, run, ended=True)
        return None


def _same_cause(one: Movement | None, another: Movement | None) -> bool:
    return (one and family(one)) == (another and family(another))


def _blink_hides(run: _Run, region: Region) -> bool:
    """During a blink the eye cannot be measured and any other trigger reads as a closure, so a
    flag that was building up is paused."""
    masked = run.trigger is not None and run.trigger not in CLOSURES
    return run.last_s > run.onset_s and (masked or region == "eye")


def _event(side: Side, region: Region, run: _Run, ended: bool) -> Event:
    assert run.id is not None
    return Event(
        run.id,
        "involuntary",
        FLAG_TABLE[region].label if run.trigger else "spasm",
        run.onset_s,
        run.last_s - run.onset_s,
        side,
        region,
        run.trigger,
        run.size_mm,
        run.peak_s,
        ended,
    )
