"""The resting face that a repetition is measured from.

The monitor's own rest would drift into a small movement that is held for seconds. This one learns
only between repetitions, and only from moments that no repetition followed. It also learns how the
points slide as this patient's head sways, which can be as much as a small movement.
"""

from collections import deque
from math import inf

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from hemiface.measures.averaging import columns, from_row, median_row, to_row
from hemiface.measures.motion import motion
from hemiface.measures.neutral import EYE_DISTANCE_MM
from hemiface.measures.rest import RestLearner
from hemiface.measures.values import HeadPose, Measures, SideMeasures

# A slow movement is under way for about this long before it is large enough to be noticed.
_DOUBT_S = 0.8
_MEMORY_S = 2.5  # of rest: recent enough to follow a change of posture
_SWAY_MEMORY_S = 12.0  # of rest: long enough to have seen the head sway both ways
# Less sway than this teaches little, and no slide is steeper than this.
_LEAST_SWAY_DEG, _STEEPEST_MM_PER_DEG = 0.3, 0.45
_MOST_SWAY_DEG = 6.0  # what sway has taught does not hold for a real turn
_SETTLE_S = 0.3  # after a release, the face is still on its way back
# A face further than this from the learner's rest is talking or smiling, not resting.
_ANOTHER_EXPRESSION_MM = 2.5
_UPDATE_EVERY_S = 0.2

_LENGTHS = np.append(
    columns(*(name for name in SideMeasures.__struct_fields__ if name.endswith("_mm"))), [-2, -1]
)


class Baseline:
    def __init__(self) -> None:
        self._pose = HeadPose()  # in which the head has lately rested
        self._row: NDArray | None = None
        self._slides = np.zeros((2, 0))  # of each column, for a degree of yaw and of pitch
        self._learner = RestLearner()
        self._doubted: deque[tuple[float, Measures]] = deque()
        self._kept: deque[NDArray] = deque()  # time on a clock that runs at rest, pose, row
        self._rested_s = 0.0
        self._last_s = self._updated_s = self._moved_s = -inf

    def rest(self, now: Measures) -> Measures | None:
        """The resting face as it would be measured in the present pose."""
        if self._row is None:
            return None
        turned = self.turned(now.pose)
        sway_deg = np.clip((turned.yaw_deg, turned.pitch_deg), -_MOST_SWAY_DEG, _MOST_SWAY_DEG)
        row = self._row + sway_deg @ self._slides
        return replace(from_row(row, now.sight), pose=now.pose)

    def turned(self, pose: HeadPose) -> HeadPose:
        return HeadPose(pose.yaw_deg - self._pose.yaw_deg, pose.pitch_deg - self._pose.pitch_deg)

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
            self._learn(np.array(self._kept))

    def moving(self, t_s: float) -> None:
        self._doubted.clear()
        self._moved_s = t_s

    def _learn(self, kept: NDArray) -> None:
        recent, poses, rows = kept[:, 0] >= self._rested_s - _MEMORY_S, kept[:, 1:3], kept[:, 3:]
        sway = poses - poses.mean(axis=0)
        spread = sway.T @ sway / len(sway) + _LEAST_SWAY_DEG**2 * np.eye(2)
        slides = np.linalg.solve(
            spread, sway.T @ np.nan_to_num(rows - median_row(rows)) / len(sway)
        )
        self._slides = slides.clip(-_STEEPEST_MM_PER_DEG, _STEEPEST_MM_PER_DEG)
        pose = poses[recent].mean(axis=0)
        self._row = median_row(rows[recent] - (poses[recent] - pose) @ self._slides)
        self._pose = HeadPose(*pose.tolist())

    def _keep(self, t_s: float, measures: Measures) -> None:
        if self._learner.rest is None or _another_expression(measures, self._learner.rest):
            return
        self._rested_s += min(t_s - self._last_s, _UPDATE_EVERY_S)
        self._last_s = t_s
        row = np.array(to_row(measures))
        row[_LENGTHS] *= EYE_DISTANCE_MM / measures.eye_distance_mm  # the scale is still refined
        pose = measures.pose
        self._kept.append(np.concatenate([(self._rested_s, pose.yaw_deg, pose.pitch_deg), row]))
        while self._rested_s - self._kept[0][0] > _SWAY_MEMORY_S:
            self._kept.popleft()


def _another_expression(measures: Measures, rest: Measures) -> bool:
    moved = motion(measures, rest)
    return any(
        abs(mm) > _ANOTHER_EXPRESSION_MM
        for side in (moved.left, moved.right)
        for mm in (side.brow_mm, side.eye_mm, side.corner_up_mm, side.corner_out_mm)
    )
