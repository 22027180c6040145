"""A camera's own delay, from its view of a screen that changes between black and white."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from hemiface.errors import HemifaceError
from hemiface.live.capture.frame import Frame

# Each colour is held for a random time between these. That way one change cannot be taken for
# another, or keep in step with the frames. They are long enough not to flicker.
HOLD_S = (0.6, 1.2)
LONGEST_DELAY_S = 3.0
_LEAST_CHANGE = 8.0  # grey levels, in the picture's mean
_SAME_S = 0.15  # the delays of one camera lie this near each other
_LEAST_SEEN = 5


class Delay(Struct, frozen=True):
    """The time from a change of the screen to `captured_at`, the screen's own delay included."""

    delay_ms: float  # the median
    least_ms: float
    most_ms: float
    seen: int  # of the changes
    changes: int
    fps: float


class Brightness:
    """A sink in the ring's place, which keeps each frame's brightness and no picture."""

    def __init__(self) -> None:
        self.readings: list[tuple[float, float]] = []  # when, by `steady_s`, and how bright

    def write(self, frame: Frame) -> None:
        self.readings.append((frame.steady_s, float(frame.picture[::8, ::8].mean())))

    def end(self, whole: bool = True) -> None:
        pass


def measure_delay(changes_s: Sequence[float], readings: Sequence[tuple[float, float]]) -> Delay:
    """The screen went white at the first of `changes_s`, black at the second, and so on."""
    edges = _edges(np.array(readings).reshape(-1, 2))
    pairs = [
        (number, at_s - change_s)
        for number, change_s in enumerate(changes_s)
        for at_s, brighter in edges
        if brighter == (number % 2 == 0) and -_SAME_S < at_s - change_s < LONGEST_DELAY_S
    ]
    # Each change matches its own edge at about the same delay, and other changes' edges at random
    # delays.
    groups = ({n: s for n, s in pairs if 0 <= s - least_s < _SAME_S} for _, least_s in pairs)
    delays_ms = 1000 * np.array(list(max(groups, key=len, default={}).values()))
    if len(delays_ms) < max(_LEAST_SEEN, 0.7 * len(changes_s)):
        raise HemifaceError(
            f"The camera saw {len(delays_ms)} of the window's {len(changes_s)} changes: point it "
            "at the window so that this fills its picture, and try again."
        )
    median_ms, least_ms, most_ms = np.percentile(delays_ms, (50, 0, 100)).tolist()
    fps = 1 / float(np.median(np.diff([at_s for at_s, _ in readings])))
    return Delay(median_ms, least_ms, most_ms, len(delays_ms), len(changes_s), fps)


def _edges(readings: np.ndarray) -> list[tuple[float, bool]]:
    """When each quick change of brightness was half done, and whether it was upward. Each is held
    against the frames around it, since the camera's exposure slowly undoes it."""
    edges = []
    times_s, levels = readings.T
    steps = np.diff(levels)
    for at in np.flatnonzero(np.abs(steps) >= _LEAST_CHANGE / 2).tolist():
        first, last = max(at - 1, 0), min(at + 2, len(levels) - 1)
        change, sizes = levels[last] - levels[first], np.abs(steps[first:last])
        if abs(change) < _LEAST_CHANGE or first + sizes.argmax() != at:
            continue
        shares = (levels[first : last + 1] - levels[first]) / change
        for n, (before, after) in enumerate(pairwise(shares), first):
            if before < 0.5 <= after:
                at_s = np.interp(0.5, (before, after), times_s[n : n + 2])
                edges.append((float(at_s), bool(change > 0)))
                break
    return edges
