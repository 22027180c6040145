"""The start of a blink or a movement, reported in the frame that first shows it.

An onset is a quick guess for experiments that react to the face. It is never taken back, and
nothing is concluded from it: what counts as a blink or a movement is decided elsewhere, later.
"""

from collections import deque
from math import inf, isnan
from statistics import fmean
from typing import Literal

from msgspec import Struct

from hemiface.face.measures.motion import Motion
from hemiface.face.measures.values import Measures, SideMeasures
from hemiface.face.tables import limits
from hemiface.vocabulary import REGIONS, SIDES, Region, Side

OnsetLabel = Literal["blink", "brow_rise", "corner_pull", "corner_in"]

_MOVEMENTS: dict[OnsetLabel, tuple[Region, int]] = {
    "brow_rise": ("brow", 1),
    "corner_pull": ("mouth", 1),
    "corner_in": ("mouth", -1),
}
_EYE = REGIONS.index("eye")


class Onset(Struct, frozen=True):
    """An eye closure begins just as a blink does, so a quick closure is reported as a blink's
    onset."""

    label: OnsetLabel
    side: Side
    size_mm: float  # so far


class OnsetDetector:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, Measures]] = deque()
        self._blink_s = self._falling_s = -inf
        self._reported: set[Side] = set()
        self._at_rest: set[tuple[OnsetLabel, Side]] = set()

    def step(self, measures: Measures, moved: Motion, t_s: float) -> tuple[Onset, ...]:
        return (*self._blinks(measures, t_s), *self._movements(moved))

    def _blinks(self, now: Measures, t_s: float) -> list[Onset]:
        recent = self._recent
        while recent and t_s - recent[0][0] > (
            limits.ONSET_FALL_S if len(recent) > 1 else limits.BLINK_CLOSING_S
        ):
            recent.popleft()
        falls_mm = {
            side: max(seen)
            for side in SIDES
            for falls in [[_fall_mm(before.side(side), now.side(side)) for _, before in recent]]
            if (seen := [fall_mm for fall_mm in falls if not isnan(fall_mm)])
        }
        recent.append((t_s, now))
        if not falls_mm:
            return []
        noise_mm = limits.BELIEVED_ERRORS * now.noise_mm[_EYE]
        both = len(falls_mm) == 2 and fmean(falls_mm.values()) >= max(
            limits.ONSET_BOTH_LIDS_MM, noise_mm
        )
        if both or max(falls_mm.values()) >= max(limits.ONSET_ONE_LID_MM, 2 * noise_mm):
            if (
                t_s - self._falling_s > limits.ONSET_FALL_S
                and t_s - self._blink_s > limits.ONSET_AGAIN_S
            ):
                self._blink_s, self._reported = t_s, set()
            self._falling_s = t_s
        if t_s - self._blink_s > limits.ONSET_JOINS_S:
            return []
        new = [
            s
            for s, fall_mm in falls_mm.items()
            if fall_mm >= limits.ONSET_JOINS_MM and s not in self._reported
        ]
        self._reported.update(new)
        return [Onset("blink", side, falls_mm[side]) for side in new]

    def _movements(self, moved: Motion) -> list[Onset]:
        """Onsets count only from rest: a face that is found already smiling did not start just
        then."""
        onsets = []
        for label, (region, sign) in _MOVEMENTS.items():
            least_mm = max(limits.ONSET_MOVED_MM, limits.BELIEVED_ERRORS * moved.error_mm(region))
            for side in SIDES:
                size_mm, key = sign * moved.side(side).region(region), (label, side)
                if size_mm < least_mm / 2:
                    self._at_rest.add(key)
                elif key in self._at_rest and not size_mm < least_mm:
                    self._at_rest.remove(key)
                    onsets += [] if isnan(size_mm) else [Onset(label, side, size_mm)]
        return onsets


def _fall_mm(before: SideMeasures, now: SideMeasures) -> float:
    """How far the upper lid has come down over the iris."""
    narrowed_mm, covered_mm = before.fissure_mm - now.fissure_mm, before.mrd1_mm - now.mrd1_mm
    return (
        limits.ONSET_IRIS_LOST_SHARE * narrowed_mm
        if isnan(covered_mm)
        else min(narrowed_mm, covered_mm)
    )
