"""Cutting a stream of measures into holds: stretches in which the face keeps one shape, or talks.

It works in absolute millimetres, and knows neither the resting face nor the weak side.
"""

from collections import deque
from dataclasses import dataclass, field
from math import inf

import numpy as np
from numpy.typing import NDArray

from hemiface.face.measures.row import columns, from_row, median_row, to_row
from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import REGIONS, Region

_SHAPE: dict[str, Region] = {
    "brow_mm": "brow",
    "fissure_mm": "eye",
    "corner_mm": "mouth",
    "corner_out_mm": "mouth",
    "dental_show_mm": "mouth",
}
_COLUMNS = columns(*_SHAPE)
_REGIONS = [REGIONS.index(region) for region in _SHAPE.values()]
_STILL_MM = np.array([REGION_TABLE[region].still_mm for region in _SHAPE.values()])
_LEAST_FRAMES = 3  # enough that one bad frame cannot move the median
_MOST_WINDOWS = 120  # of a longer hold, only the end is kept
_ROUNDING_S = 1e-6


@dataclass(frozen=True, slots=True)
class MedianWindow:
    """The median face of the last moment, which a blink or one bad frame does not move."""

    t_s: float  # of its middle frame
    measures: Measures
    row: NDArray
    still: bool
    talking: bool


@dataclass
class Hold:
    start_s: float
    talking: bool
    windows: deque[MedianWindow] = field(default_factory=lambda: deque(maxlen=_MOST_WINDOWS))

    @property
    def end_s(self) -> float:
        return self.windows[-1].t_s

    @property
    def duration_s(self) -> float:
        """A window counts as still once half of it lies in the hold, so the hold lasts little
        longer than from its first window's middle to its last's."""
        return self.end_s - self.start_s + limits.LOOK_EVERY_S

    @property
    def middle(self) -> MedianWindow:
        return self.windows[len(self.windows) // 2]

    def measures(self) -> Measures:
        rows = np.array([window.row for window in self.windows])
        return from_row(median_row(rows), self.middle.measures.sight)


class Segmenter:
    def __init__(self) -> None:
        self.current: Hold | None = None
        self._frames: deque[tuple[float, tuple[float, ...], Measures]] = deque()
        self._looked_s = -inf
        self._shape: NDArray = np.zeros(_COLUMNS.shape)  # the mean of the current hold

    def step(self, measures: Measures, talking: bool, t_s: float) -> MedianWindow | None:
        """Gives a window a few times a second."""
        frames = self._frames
        if measures.status != "ok":
            self.interrupt()
            return None
        frames.append((t_s, to_row(measures), measures))
        while len(frames) > _LEAST_FRAMES and t_s - frames[1][0] >= limits.STILL_S - _ROUNDING_S:
            frames.popleft()
        filled = len(frames) >= _LEAST_FRAMES and t_s - frames[0][0] >= limits.STILL_S - _ROUNDING_S
        if not filled or t_s - self._looked_s < limits.LOOK_EVERY_S - _ROUNDING_S:
            return None
        self._looked_s = t_s

        rows = np.array([row for _, row, _ in frames])
        row, (middle_s, _, middle) = median_row(rows), frames[len(frames) // 2]
        typical, shape = from_row(row, middle.sight), row[_COLUMNS]
        error_mm = np.take(typical.noise_mm, _REGIONS)
        spread = median_row(np.abs(rows[:, _COLUMNS] - shape).reshape(len(rows), -1))
        still = not (spread.reshape(shape.shape) > np.hypot(_STILL_MM, error_mm)).any()
        window = MedianWindow(middle_s, typical, row, still and not talking, talking)
        self._file(window, shape, np.hypot(limits.SAME_HOLD_FACTOR * _STILL_MM, error_mm))
        return window

    def interrupt(self) -> None:
        self._frames.clear()
        self.current = None

    def _file(self, window: MedianWindow, shape: NDArray, same_mm: NDArray) -> None:
        hold = self.current
        changed = (np.abs(shape - self._shape) > same_mm) | (
            np.isnan(shape) != np.isnan(self._shape)
        )
        if hold is None or hold.talking != window.talking or (changed.any() and not hold.talking):
            hold = self.current = Hold(window.t_s, window.talking)
            self._shape = shape
        hold.windows.append(window)
        self._shape = self._shape + (shape - self._shape) / len(hold.windows)
