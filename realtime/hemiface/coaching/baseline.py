"""The resting face that a repetition is measured from.

The monitor's own rest would drift into a small movement that is held for seconds. This one learns
only between repetitions, and only from moments that no repetition followed.
"""

from collections import deque
from math import inf

import numpy as np
from numpy.typing import NDArray

from hemiface.measures.averaging import columns, from_row, median_row, to_row
from hemiface.measures.motion import motion
from hemiface.measures.neutral import EYE_DISTANCE_MM
from hemiface.measures.rest import RestLearner
from hemiface.measures.values import Measures, SideMeasures

# A slow movement is under way for about this long before it is large enough to be noticed.
_DOUBT_S = 0.8
_MEMORY_S = 2.5  # of rest: recent enough to follow a change of posture
_SETTLE_S = 0.3  # after a release, the face is still on its way back
# A face further than this from the learner's rest is talking or smiling, not resting.
_ANOTHER_EXPRESSION_MM = 2.5
_UPDATE_EVERY_S = 0.2

_LENGTHS = np.append(
    columns(*(name for name in SideMeasures.__struct_fields__ if name.endswith("_mm"))), [-2, -1]
)


class Baseline:
    def __init__(self) -> None:
        self.rest: Measures | None = None
        self._learner = RestLearner()
        self._doubted: deque[tuple[float, Measures]] = deque()
        self._kept: deque[tuple[float, NDArray]] = deque()  # on a clock that runs only at rest
        self._rested_s = 0.0
        self._last_s = self._updated_s = self._moved_s = -inf

    def resting(self, measures: Measures, t_s: float) -> None:
        """A frame that belongs to no repetition, as far as is known."""
        if t_s - self._moved_s < _SETTLE_S:
            return
        taken_s = self._learner.taken_s
        self._learner.step(measures, t_s)
        self._doubted.append((t_s, measures))
        # A new rest is needed at once, and the learner has just seen the face hold still.
        fresh = self._learner.taken_s != taken_s
        if fresh:
            self._kept.clear()
        while self._doubted and (fresh or t_s - self._doubted[0][0] >= _DOUBT_S):
            self._keep(*self._doubted.popleft())
        if self._kept and (fresh or t_s - self._updated_s >= _UPDATE_EVERY_S):
            self._updated_s = t_s
            rows = np.array([row for _, row in self._kept])
            self.rest = from_row(median_row(rows), measures.sight)

    def moving(self, t_s: float) -> None:
        self._doubted.clear()
        self._moved_s = t_s

    def _keep(self, t_s: float, measures: Measures) -> None:
        if self._learner.rest is None or _another_expression(measures, self._learner.rest):
            return
        self._rested_s += min(t_s - self._last_s, _UPDATE_EVERY_S)
        self._last_s = t_s
        row = np.array(to_row(measures))
        row[_LENGTHS] *= EYE_DISTANCE_MM / measures.eye_distance_mm  # the scale is still refined
        self._kept.append((self._rested_s, row))
        while self._rested_s - self._kept[0][0] > _MEMORY_S:
            self._kept.popleft()


def _another_expression(measures: Measures, rest: Measures) -> bool:
    moved = motion(measures, rest)
    return any(
        abs(mm) > _ANOTHER_EXPRESSION_MM
        for side in (moved.left, moved.right)
        for mm in (side.brow_mm, side.eye_mm, side.corner_up_mm, side.corner_out_mm)
    )
