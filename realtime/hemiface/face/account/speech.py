"""Detecting talking and chewing, which change direction several times a second, unlike a held
movement."""

from collections import deque
from math import hypot, inf, isnan

from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.vocabulary import REGIONS

_MOUTH = REGIONS.index("mouth")


class _Swings:
    """When one signal changed direction."""

    def __init__(self) -> None:
        self.turns_s: deque[float] = deque(maxlen=limits.SPEECH_TURNS)
        self._extreme = inf
        self._direction = -1.0

    def step(self, value_mm: float, swing_mm: float, t_s: float) -> None:
        onward = (value_mm - self._extreme) * self._direction
        if onward > 0:
            self._extreme = value_mm
        elif onward < -swing_mm:
            self._extreme, self._direction = value_mm, -self._direction
            self.turns_s.append(t_s)


class SpeechDetector:
    def __init__(self) -> None:
        self._signals = (_Swings(), _Swings(), _Swings())
        self._until_s = -inf

    def step(self, measures: Measures, t_s: float) -> bool:
        left, right = measures.left, measures.right
        gap = (left.dental_show_mm + right.dental_show_mm) / 2
        half_width = (left.corner_out_mm + right.corner_out_mm) / 2
        jaw = ((left.ala_mm + right.ala_mm) / 2 - measures.chin_mm) / 2
        swing_mm = hypot(limits.SPEECH_SWING_MM, measures.error_mm[_MOUTH] / 2)
        for swings, value in zip(self._signals, (gap, half_width, jaw), strict=True):
            if not isnan(value):
                swings.step(value, swing_mm, t_s)
            turns = swings.turns_s
            if len(turns) == turns.maxlen and turns[-1] - turns[0] <= limits.SPEECH_WITHIN_S:
                self._until_s = max(self._until_s, turns[-1] + limits.SPEECH_PAUSE_S)
        return t_s < self._until_s
