"""This machine's clocks, and placing a live source's frames on them."""

import sys
import time
from collections.abc import Callable
from math import inf
from statistics import fmean

STEP_S = 0.1  # the wall clock has been set, once it is this far from where it should be
_DRIFT = 0.001  # ten times what two quartz clocks differ by
# After a delay, a network delivers its backlog quickly. So if frames stay this late for this long,
# the camera's clock has paused or runs slow.
_LATE_S, _LATE_FOR_S = 0.25, 1.0
_LEAST_STEP_S = 0.001

# A blink lasts about 0.15 s: at the second rate it falls between frames.
GOOD_FPS, LEAST_FPS = 24.0, 12.0
_WINDOW_S, _SLOW_WINDOWS = 2.0, 2
SLOW_FPS = 22.0  # under GOOD_FPS, so that a camera at that rate does not cross to and fro


def steady_s() -> float:
    """A clock that reads the same in every process, is never set, and goes on while the computer
    sleeps."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    if sys.platform == "darwin":
        return time.clock_gettime(time.CLOCK_MONOTONIC)
    return time.perf_counter()


def ahead_s(clock: Callable[[], float]) -> float:
    """How far another clock reads ahead of the steady one. The quickest of a few readings is used,
    since the process may be suspended in the middle of one."""
    readings = [(steady_s(), clock(), steady_s()) for _ in range(3)]
    before_s, other_s, after_s = min(readings, key=lambda each: each[2] - each[0])
    return other_s - (before_s + after_s) / 2


class WallClock:
    """Unix time as it read at the start, carried on by the steady clock, so it stays in order."""

    def __init__(self) -> None:
        self._ahead_s = ahead_s(time.time)
        self._set_by_s = 0.0

    def at(self, moment_s: float) -> float:
        return moment_s + self._ahead_s

    def set_by_s(self) -> float:
        """How far the system's own clock has been set since the start; negative if back."""
        if abs((now_s := ahead_s(time.time) - self._ahead_s) - self._set_by_s) > STEP_S:
            self._set_by_s = now_s
        return self._set_by_s


class ArrivalClock:
    """When a stream's frames were captured, on the clock by which they arrive.

    The camera's stamps space them, and the frame that travelled fastest ties the two clocks
    together. So a frame that the network held up keeps its time, and a wrong stamp moves no other.
    """

    def __init__(self) -> None:
        self._travel_s = self._late_since_s = inf
        self._stamp_s = self._last_s = -inf

    def captured_s(self, stamp_s: float | None, arrived_s: float) -> float:
        moment_s = arrived_s
        if stamp_s is not None:
            if stamp_s <= self._stamp_s or arrived_s - self._late_since_s > _LATE_FOR_S:
                self._travel_s = inf
            allowed_s = self._travel_s + _DRIFT * abs(stamp_s - self._stamp_s)
            self._travel_s, self._stamp_s = min(allowed_s, arrived_s - stamp_s), stamp_s
            moment_s = stamp_s + self._travel_s
        late = arrived_s - moment_s > _LATE_S
        self._late_since_s = min(self._late_since_s, arrived_s) if late else inf
        self._last_s = max(moment_s, self._last_s + _LEAST_STEP_S)
        return self._last_s


class RateWatch:
    """Noticing that a camera has slowed down, as webcams do to expose for longer in dim light."""

    def __init__(self) -> None:
        self._last_s: float | None = None
        self._periods_s: list[float] = []
        self._slow_windows = 0

    def step(self, t_s: float) -> float | None:
        """Give it each frame's time. It returns the rate once each time that it has fallen."""
        if self._last_s is not None:
            self._periods_s.append(t_s - self._last_s)
        self._last_s = t_s
        if sum(self._periods_s) < _WINDOW_S or len(self._periods_s) < 3:
            return None
        # A mean, since a busy computer reads the queued frames in bursts. One stall is left out.
        period_s = fmean(sorted(self._periods_s)[:-1])
        self._periods_s = []
        enough_fps = GOOD_FPS if self._slow_windows >= _SLOW_WINDOWS else SLOW_FPS
        self._slow_windows = self._slow_windows + 1 if period_s * enough_fps > 1 else 0
        return 1 / period_s if self._slow_windows == _SLOW_WINDOWS else None
