"""Talking and chewing, in which the lips part and the mouth changes direction several times a
second, and how evenly the two sides of the mouth move in them."""

from collections import deque
from itertools import repeat
from math import hypot, inf, isnan, sqrt
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from hemiface.face.account.observations import Observation
from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.vocabulary import REGIONS

_MOUTH = REGIONS.index("mouth")
HABITUAL_PART = "corner out"  # Healthy talkers can be wholly one-sided in it.
PARTS = (HABITUAL_PART, "corner")
_SYLLABLE_S = 0.15
_STEPS = 32  # over one syllable and over two, in one observation
# Footage: corners that draw back seem this much more uneven for each degree of the head's turn.
_LEAN_PER_DEG = 0.015
# Footage: this share of the upper lip's sideways movement is the head's frame slipping.
_ASIDE_SHARE = 0.5
# Made patients: this share of a weakness shows, since the jaw moves even paralysed lips.
_SHOWN_SHARE = 0.7
_SLACK_MM = 0.5  # Footage: noise reads as an even movement of about this size.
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
        observed: if a stretch of speech ended on the last frame, what the whole mouth showed in it,
            and then each of `PARTS`.
    """

    def __init__(self) -> None:
        self.observed: tuple[Observation, ...] = ()
        self._gap, self._width = _Swings(), _Swings()
        self._until_s = -inf
        self._last_s = self._began_s = -inf
        self._places: deque[tuple[float, ...]] = deque(maxlen=2)
        self._steps: list[tuple[float, ...]] = []  # the change of each of those; then the yaw

    def step(self, measures: Measures, t_s: float) -> bool:
        left, right = measures.left, measures.right
        swing_mm = hypot(limits.SPEECH_SWING_MM, measures.noise_mm[_MOUTH] / 2)
        self._gap.step((left.dental_show_mm + right.dental_show_mm) / 2, swing_mm, t_s)
        self._width.step((left.corner_out_mm + right.corner_out_mm) / 2, swing_mm, t_s)
        turned_s = max(self._gap.turns_s[0], min(self._width.turns_s[0], self._gap.turns_s[-1]))
        last_s = max(self._gap.turns_s[-1], self._width.turns_s[-1])
        if last_s - turned_s <= limits.SPEECH_WITHIN_S:
            self._until_s = last_s + limits.SPEECH_PAUSE_S
        self.observed, talking = (), t_s < self._until_s
        if t_s - self._last_s >= _SYLLABLE_S:
            aside_mm = _ASIDE_SHARE * measures.philtrum_mm
            yaw_deg, self._last_s = measures.pose.yaw_deg, t_s
            place = (
                *(left.corner_out_mm - aside_mm, right.corner_out_mm + aside_mm),
                *(left.corner_mm, right.corner_mm, left.upper_lip_mm, right.upper_lip_mm),
                *(left.dental_show_mm, right.dental_show_mm, yaw_deg),
            )
            for before in self._places:
                step = [now - then for now, then in zip(place, before, strict=True)]
                if talking and not isnan(sum(step)):
                    self._began_s = self._began_s if self._steps else t_s
                    self._steps.append((*step, yaw_deg))
            self._places.append(place)
            if len(self._steps) >= _STEPS:
                self.observed, self._steps = _observe(np.array(self._steps), self._began_s), []
        return talking


class _Part(NamedTuple):
    """One measure of the mouth, over a stretch of speech."""

    share: float  # the left's, of what the two sides do together
    size_mm: float  # of that, from trough to peak
    error: float  # of the sides' difference, as a share of the size

    def observation(self, t_s: float, name: str = "") -> Observation:
        travel_mm = self.size_mm * self.share, self.size_mm * (1 - self.share)
        error_mm = self.size_mm * self.error
        return Observation("mouth", travel_mm, error_mm, "speech", t_s, "sentence", part=name)


def _observe(steps: np.ndarray, t_s: float) -> tuple[Observation, ...]:
    """Many people draw one corner back further as they talk, but lift the lip and part the lips
    evenly. So the whole mouth is all three."""
    turned = _LEAN_PER_DEG * float(np.abs(steps[:, -1]).mean()) / 2
    out, up, lip, parting = (_part(steps[:, [n, n + 1, -2]], turned) for n in (0, 2, 4, 6))
    whole = _together(out, lip, parting).observation(t_s)
    whole = replace(whole, whole_lean=min(max(whole.lean / _SHOWN_SHARE, -1.0), 1.0))
    # A corner's rise and fall is never judged alone: a slack one follows the jaw the further.
    return whole, *map(_Part.observation, (out, _together(out, up)), repeat(t_s), PARTS)


def _together(*parts: _Part) -> _Part:
    """The surer parts count for more. They err together, so the error is no smaller."""
    weights = [hypot(each.error, _SLACK_MM / each.size_mm) ** -2 for each in parts]
    return _Part(*np.average(parts, axis=0, weights=weights).tolist())


def _part(steps: np.ndarray, turned: float) -> _Part:
    """From steps of the left, the right and the yaw. What moves the sides oppositely is only noise,
    and what follows the head is taken out."""
    turns_deg = steps[:, 2]
    slides = turns_deg @ steps[:, :2] / (turns_deg @ turns_deg + len(steps) * _SWAY_DEG**2)
    own_mm = steps[:, :2] - np.outer(turns_deg, slides)
    # A point that is misplaced for a frame would otherwise outweigh every syllable.
    sizes_mm = np.hypot(*own_mm.T) + 1e-6
    own_mm *= np.minimum(_WILD * np.median(sizes_mm) / sizes_mm, 1)[:, None]
    both_mm = own_mm.sum(axis=1)
    power = float(both_mm @ both_mm) + 1e-6
    share = float(both_mm @ own_mm[:, 0]) / power
    noise_mm = float((own_mm[:, 0] - share * both_mm).std())
    return _Part(share, 2 * sqrt(2 * power / len(steps)), hypot(2 * noise_mm / sqrt(power), turned))
