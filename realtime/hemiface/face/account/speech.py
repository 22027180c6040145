"""Talking and chewing, in which the lips part and the mouth changes direction several times a
second, and how evenly the corners move in them."""

from collections import deque
from math import hypot, inf, isnan, sqrt

import numpy as np

from hemiface.face.account.observations import Observation
from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.vocabulary import REGIONS

_MOUTH = REGIONS.index("mouth")
_SYLLABLE_S = 0.15
_STEPS = 32  # over one syllable and over two, in one observation
# Footage: corners that draw back seem this much more uneven for each degree of the head's turn.
_LEAN_PER_DEG = 0.015
# Footage: this share of the upper lip's sideways movement is the head's frame slipping.
_ASIDE_SHARE = 0.5
_WILD = 2.5  # times the median step
_SWAY_DEG = 1.0  # in a step; smaller turns say little of how the corners follow the head


class _Swings:
    """When one signal changed direction."""

    def __init__(self) -> None:
        self.turns_s = deque([-inf] * limits.SPEECH_TURNS, maxlen=limits.SPEECH_TURNS)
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
    """Tells speech from a held movement, which turns once, and from noise, which parts no lips.

    Attributes:
        observed: the stretch of speech that ended on the last frame, if one did.
    """

    def __init__(self) -> None:
        self.observed: Observation | None = None
        self._gap, self._width = _Swings(), _Swings()
        self._until_s = -inf
        self._last_s = self._began_s = -inf
        self._places: deque[tuple[float, float, float]] = deque(maxlen=2)
        self._steps: list[tuple[float, ...]] = []  # changes of each corner and the yaw; the yaw

    def step(self, measures: Measures, t_s: float) -> bool:
        left, right = measures.left, measures.right
        swing_mm = hypot(limits.SPEECH_SWING_MM, measures.noise_mm[_MOUTH] / 2)
        self._gap.step((left.dental_show_mm + right.dental_show_mm) / 2, swing_mm, t_s)
        self._width.step((left.corner_out_mm + right.corner_out_mm) / 2, swing_mm, t_s)
        turned_s = max(self._gap.turns_s[0], min(self._width.turns_s[0], self._gap.turns_s[-1]))
        last_s = max(self._gap.turns_s[-1], self._width.turns_s[-1])
        if last_s - turned_s <= limits.SPEECH_WITHIN_S:
            self._until_s = last_s + limits.SPEECH_PAUSE_S
        self.observed, talking = None, t_s < self._until_s
        if t_s - self._last_s >= _SYLLABLE_S:
            aside_mm = _ASIDE_SHARE * measures.philtrum_mm
            yaw_deg, self._last_s = measures.pose.yaw_deg, t_s
            place = left.corner_out_mm - aside_mm, right.corner_out_mm + aside_mm, yaw_deg
            for before in self._places:
                step = [now - then for now, then in zip(place, before, strict=True)]
                if talking and not isnan(sum(step)):
                    self._began_s = self._began_s if self._steps else t_s
                    self._steps.append((*step, yaw_deg))
            self._places.append(place)
            if len(self._steps) >= _STEPS:
                self.observed, self._steps = _observe(np.array(self._steps), self._began_s), []
        return talking


def _observe(steps: np.ndarray, t_s: float) -> Observation:
    """Each corner's part in the mouth's widening and narrowing. What moves both corners one way,
    as the jaw does, changes no width and is only noise. What follows the head is taken out."""
    turns_deg = steps[:, 2]
    slides = turns_deg @ steps[:, :2] / (turns_deg @ turns_deg + len(steps) * _SWAY_DEG**2)
    out_mm = steps[:, :2] - np.outer(turns_deg, slides)
    # A corner that is misplaced for a frame would otherwise outweigh every syllable.
    sizes_mm = np.hypot(*out_mm.T) + 1e-6
    out_mm *= np.minimum(_WILD * np.median(sizes_mm) / sizes_mm, 1)[:, None]
    wider_mm = out_mm.sum(axis=1)
    power = float(wider_mm @ wider_mm) + 1e-6
    shares = wider_mm @ out_mm / power
    aside_mm = out_mm[:, 0] - shares[0] * wider_mm
    size_mm = 2 * sqrt(2 * power / len(steps))  # of the width, from trough to peak
    turned = _LEAN_PER_DEG * float(np.abs(steps[:, 3]).mean()) / 2
    error_mm = size_mm * hypot(2 * float(aside_mm.std()) / sqrt(power), turned)
    left_mm, right_mm = (size_mm * shares).tolist()
    return Observation("mouth", (left_mm, right_mm), error_mm, "speech", t_s, "sentence")
