"""Flags: a region that moves, and keeps moving, when it was not asked to."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import hypot, isnan

from numpy.typing import NDArray

from hemiface.events import patterns
from hemiface.events.event import Event
from hemiface.events.movements import family
from hemiface.events.recognise import closed_share
from hemiface.measures.motion import Motion
from hemiface.measures.values import HeadPose
from hemiface.vocabulary import REGIONS, SIDES, Movement, Region, Side

# Onlookers notice about 1 mm at the lid and 3 mm at the brow or mouth. These sit far enough under
# 2 mm that a movement of that size is caught.
LEAST_MM: dict[Region, float] = {"brow": 1.5, "eye": 1.0, "mouth": 1.4}
_NOISE_FACTOR = 4.0
_MM_PER_DEGREE = 0.08  # of turning away from the pose at rest, which shifts the points a little
_HOLD_S = 0.3  # longer than a blink
_RELEASE_S = 0.25
_RELEASE_SHARE = 0.6  # a raised flag holds down to this share of its threshold

# With no trigger to go by, more is asked, and of the eye alone: spasm starts there.
_SPASM_FACTOR = 1.7
_SPASM_OTHER_EYE_SHARE = 0.3


@dataclass(frozen=True, slots=True)
class Context:
    """What else is known of the frame."""

    trigger: Movement | None
    affected: Side | None
    affected_given: bool
    noise_mm: NDArray  # (side, region)
    pose: HeadPose
    rest_pose: HeadPose


@dataclass
class _Run:
    trigger: Movement | None
    onset_s: float
    last_s: float
    size_mm: float = 0.0
    peak_s: float = 0.0
    smooth_mm: float = 0.0
    id: int | None = None  # given once it has been held long enough


class InvoluntaryDetector:
    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self._runs: dict[tuple[Side, Region], _Run] = {}

    @property
    def flags(self) -> tuple[Event, ...]:
        return tuple(_event(*k, run, False) for k, run in self._runs.items() if run.id is not None)

    def step(self, motion: Motion, context: Context, t_s: float) -> list[Event]:
        return [
            event
            for side in SIDES
            for region in REGIONS
            if (event := self._step(side, region, motion, context, t_s))
        ]

    def finish(self) -> list[Event]:
        runs, self._runs = self._runs, {}
        return [_event(*key, run, True) for key, run in runs.items() if run.id is not None]

    def _step(
        self, side: Side, region: Region, motion: Motion, context: Context, t_s: float
    ) -> Event | None:
        run = self._runs.get((side, region))
        raised = run is not None and run.id is not None
        shown = patterns.showing(motion, side, region)
        if raised:
            # A flag lasts as long as its movement, which outlasts the trigger's recognition.
            present = shown.excess_mm >= _RELEASE_SHARE * _floor_mm(region, context)
        else:
            present = shown.excess_mm >= _threshold_mm(side, region, shown, motion, context)
            if run and present and not _same_cause(run.trigger, context.trigger):
                # The trigger may be recognised just after the movement that it sets off.
                run = run if run.trigger is None else None

        if not present:
            if run and (not raised or t_s - run.last_s >= _RELEASE_S):
                del self._runs[side, region]
                return _event(side, region, run, True) if raised else None
            return None

        if run is None:
            run = self._runs[side, region] = _Run(None, t_s, t_s, smooth_mm=shown.size_mm)
        if not raised:
            run.trigger = context.trigger
        run.smooth_mm += (shown.size_mm - run.smooth_mm) * min((t_s - run.last_s) / 0.1, 1.0)
        run.last_s = t_s
        if run.smooth_mm > run.size_mm and (not raised or not _both_lids_down(motion, region)):
            run.size_mm, run.peak_s = run.smooth_mm, t_s
        if not raised and t_s - run.onset_s >= _HOLD_S - 1e-6:
            run.id = next(self._ids)
            return _event(side, region, run, False)
        return None


def _same_cause(one: Movement | None, another: Movement | None) -> bool:
    return (one and family(one)) == (another and family(another))


def _both_lids_down(motion: Motion, region: Region) -> bool:
    """A blink during a flag is not its size."""
    return region == "eye" and min(closed_share(motion)) > 0.5


def _floor_mm(region: Region, context: Context) -> float:
    noise = hypot(*context.noise_mm[:, REGIONS.index(region)].tolist())
    turned_deg = hypot(
        context.pose.yaw_deg - context.rest_pose.yaw_deg,
        context.pose.pitch_deg - context.rest_pose.pitch_deg,
    )
    return max(LEAST_MM[region], _NOISE_FACTOR * noise, _MM_PER_DEGREE * turned_deg)


def _threshold_mm(
    side: Side, region: Region, shown: patterns.Showing, motion: Motion, context: Context
) -> float:
    """The excess that raises a flag here and now; infinite where none may be raised."""
    never = float("inf")
    trigger = context.trigger
    if not shown.excess_mm >= LEAST_MM[region] or context.affected not in (None, side):
        return never
    floor = _floor_mm(region, context)
    opposite_mm = shown.size_mm - shown.excess_mm

    if trigger is None:
        alone = opposite_mm < _SPASM_OTHER_EYE_SHARE * shown.size_mm
        return _SPASM_FACTOR * floor if region == "eye" and alone else never
    if region not in patterns.watched(trigger):
        return never

    lead = patterns.lead_share(motion, trigger, side)
    if context.affected_given:
        return floor + 0.15 * opposite_mm
    # A side that makes the movement better than the other is the healthy one. A pucker does not
    # tell, since it pulls the whole mouth across.
    if trigger != "pucker" and (isnan(lead) or lead > 0.15):
        return never
    if context.affected is None and patterns.natural(trigger, region) and lead > -0.15:
        return floor + 0.6 * opposite_mm
    return floor + 0.15 * opposite_mm


def _event(side: Side, region: Region, run: _Run, ended: bool) -> Event:
    assert run.id is not None
    return Event(
        run.id,
        "involuntary",
        patterns.LABELS[region] if run.trigger else "spasm",
        run.onset_s,
        run.last_s - run.onset_s,
        side,
        region,
        run.trigger,
        run.size_mm,
        run.peak_s,
        ended,
    )
