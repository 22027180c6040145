"""Telling talking and chewing, which come and go several times a second, from held movements."""

from collections import deque
from math import inf, isnan

from hemiface.measures.motion import Motion

_SWING_MM = 1.5  # a change of direction smaller than this is noise
_TURNS = 3  # a single movement turns once, at its peak
_WITHIN_S = 1.3
_PAUSE_S = 0.6  # a mouth that has not turned for this long has stopped talking


class _Swings:
    """When one signal changed direction."""

    def __init__(self) -> None:
        self.turns_s: deque[float] = deque(maxlen=_TURNS)
        self._extreme = 0.0
        self._direction = -1.0

    def step(self, value_mm: float, t_s: float) -> None:
        onward = (value_mm - self._extreme) * self._direction
        if onward > 0:
            self._extreme = value_mm
        elif onward < -_SWING_MM:
            self._extreme, self._direction = value_mm, -self._direction
            self.turns_s.append(t_s)


class SpeechDetector:
    def __init__(self) -> None:
        self._signals = (_Swings(), _Swings(), _Swings())
        self._until_s = -inf

    def step(self, motion: Motion, t_s: float) -> bool:
        left, right = motion.left, motion.right
        gap = (left.lip_gap_mm + right.lip_gap_mm) / 2
        half_width = (left.corner_out_mm + right.corner_out_mm) / 2
        for swings, value in zip(self._signals, (gap, half_width, motion.jaw_mm / 2), strict=True):
            if not isnan(value):
                swings.step(value, t_s)
            turns = swings.turns_s
            if len(turns) == _TURNS and turns[-1] - turns[0] <= _WITHIN_S:
                self._until_s = max(self._until_s, turns[-1] + _PAUSE_S)
        return t_s < self._until_s
