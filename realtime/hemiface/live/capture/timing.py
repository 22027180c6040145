"""A video file's times, from stamps that may be out of order, repeated, stray or missing.

A stamp that follows evenly on the one before is believed at once. Any other is judged by those
that come after it, so a local error moves no later time, and a true gap stays a gap.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import inf
from statistics import median
from typing import TypeVar

Item = TypeVar("Item")
Stamps = Sequence[float | None]

LOOK_AHEAD = 18  # H.264 may hold 16 frames back, and an AVI's stamps are then that far out of order
# Steps, as shares of the usual one.
_EVEN = (0.5, 1.5)
_CROWDED = 0.75  # a stray stamp is nearer than this to a true one; swapped stamps are not
_SQUEEZED = 0.3  # if frames would have to come this fast, the clock has restarted
# A single frame this far from all the others, at either end, has a stray stamp.
_LONE_S, _LONE_STEPS = 1.0, 10


def timed(
    stamped: Iterable[tuple[Item, float | None]], period_s: float, look_ahead: int = LOOK_AHEAD
) -> Iterator[tuple[Item, float]]:
    """Each item, in the same order, with its seconds from the first. They always rise."""
    clock = _Clock(period_s)
    items: deque[Item] = deque()
    stamps: list[float | None] = []
    for item, stamp_s in stamped:
        items.append(item)
        stamps.append(stamp_s)
        while stamps and (len(stamps) >= look_ahead or clock.follows(stamps[0])):
            yield items.popleft(), clock.take(stamps)
    while stamps:
        yield items.popleft(), clock.take(stamps)


class _Clock:
    def __init__(self, period_s: float) -> None:
        self._steps_s = deque([period_s], maxlen=9)
        self._last_s = -inf  # the latest frame's true stamp
        self._origin_s = self._earlier_origin_s = 0.0  # the stamp that time zero has

    def follows(self, stamp_s: float | None) -> bool:
        if stamp_s is None:
            return False
        return _EVEN[0] <= (stamp_s - self._last_s) / median(self._steps_s) <= _EVEN[1]

    def take(self, stamps: list[float | None]) -> float:
        """The time of the first, which is taken off the list."""
        before_s = self._last_s - self._origin_s
        if (stamp_s := stamps[0]) is not None and self.follows(stamp_s):
            self._last_s = stamp_s
        else:
            self._judge(stamps)
        del stamps[0]
        t_s = self._last_s - self._origin_s
        if before_s > -inf:
            self._steps_s.append(t_s - before_s)
        return t_s

    def _judge(self, stamps: list[float | None]) -> None:
        known = sorted({each for each in stamps if each is not None})
        steps_s = [after - before for before, after in pairwise(known)]
        period_s = median(steps_s if len(steps_s) > 2 else self._steps_s)
        _put_in_order(stamps, self._last_s, period_s)
        believed = _longest_rise(stamps, self._last_s, period_s)
        lone_s = max(_LONE_S, _LONE_STEPS * period_s)
        if self._last_s == -inf:
            if len(believed) > 3 and believed[1][1] - believed[0][1] > lone_s:
                del believed[0]
            place, stamp_s = believed[0] if believed else (0, 0.0)
            self._last_s = self._origin_s = self._earlier_origin_s = stamp_s - place * period_s
            return

        own_s, next_s = [*stamps, None][:2]
        place, stamp_s = believed[0] if believed else (0, self._last_s)
        step_s = (stamp_s - self._last_s) / (place + 1)
        least_s = _SQUEEZED * period_s
        goes_on = own_s is not None and next_s is not None and next_s > own_s
        if own_s is not None and self._comes_back(own_s, period_s):
            self._last_s, self._origin_s = own_s, self._earlier_origin_s
        elif own_s is not None and goes_on and own_s < self._last_s and step_s < least_s:
            self._start_again(own_s, period_s)
        elif not believed or (len(stamps) == 1 and step_s > lone_s):
            self._last_s += period_s
        else:
            self._last_s += step_s

    def _start_again(self, stamp_s: float, period_s: float) -> None:
        """Handles a clock that restarts, as where two clips were joined."""
        self._earlier_origin_s = self._origin_s
        self._origin_s += stamp_s - (self._last_s + period_s)
        self._last_s = stamp_s

    def _comes_back(self, stamp_s: float, period_s: float) -> bool:
        """Whether the clock that seemed to start again was only wrong for a while."""
        step_s = (stamp_s - self._earlier_origin_s) - (self._last_s - self._origin_s)
        return self._earlier_origin_s != self._origin_s and abs(step_s / period_s - 1) < 0.5


def _put_in_order(stamps: list[float | None], last_s: float, period_s: float) -> None:
    """Pictures are decoded in their true order, so stamps that were swapped need only sorting."""
    known = [each for each in stamps if each is not None and each > last_s]
    if not known or known[0] != stamps[0]:
        return
    count = next(n for n in range(1, len(known) + 1) if max(known[:n]) <= min([*known[n:], inf]))
    around = [last_s, *sorted(known)[: count + 1]]
    steps = [(after - before) / period_s for before, after in pairwise(around)]
    # Stray stamps would sort too, but leave a hole where they belong and crowd the place where they
    # land.
    holes = sum(step > _EVEN[1] for step in steps[:count])
    allowed = count < len(known) or last_s == -inf
    if min(steps) >= _CROWDED and holes <= allowed and stamps[:count] == known[:count]:
        stamps[:count] = sorted(known[:count])


def _longest_rise(stamps: Stamps, last_s: float, period_s: float) -> list[tuple[int, float]]:
    """The most stamps that rise from `last_s`, with their places; of several such, the evenest."""
    rises: list[tuple[float, list[tuple[int, float]]]] = [(0.0, [(-1, last_s)])]
    for place, stamp_s in enumerate(stamps):
        if stamp_s is None or stamp_s <= last_s:
            continue
        longer = []
        for unevenness_s, rise in rises:
            before, before_s = rise[-1]
            if before_s < stamp_s:
                off_s = abs(stamp_s - before_s - (place - before) * period_s)
                longer.append((unevenness_s + (off_s if off_s < inf else 0.0), rise))
        unevenness_s, rise = min(longer, key=_worth)
        rises.append((unevenness_s, [*rise, (place, stamp_s)]))
    return min(rises, key=_worth)[1][1:]


def _worth(rise: tuple[float, list[tuple[int, float]]]) -> tuple[int, float]:
    return -len(rise[1]), rise[0]
