"""An eye that is left open, or that does not blink: its cornea dries."""

from math import isnan, nan
from statistics import median

from msgspec import Struct

from hemiface.bedside.logic.advisory import Finding
from hemiface.vocabulary import Side

# An eye this wide may be awake, and blinking between the frames of a slow camera.
_AWAKE_MM = 4.0
# In light from the side a shut eye reads up to the first value, and a gap of 2 mm must be caught.
# Both eyes have the same error, so an eye that is wider than the other by the second value is also
# open.
_OPEN_MM, _WIDER_MM = 1.5, 1.0
_SHUT_MM = 0.9
_UNSURE_WORTH = 0.5  # seconds cancelled by each second between shut and open
# Even people who are reading, who blink least, seldom go half as long without a blink.
EXPOSED_S = 60.0
# A waking patient's blinks cancel all of the exposure, but one twitch in sleep does not.
_BLINK_WORTH_S = 30.0
_SHUT_WORTH = 10.0  # seconds cancelled by each second shut
_MOST_S = 2 * EXPOSED_S
# Longer without a blink than this counts as exposure in the handover.
_UNUSUAL_S = 20.0
# The other eye's blinks that one may miss in a row: about five minutes' worth.
MISSED_BLINKS = 80
_OWN_BLINK_WORTH = 10


def eye_is_open(gap_mm: float, other_mm: float) -> bool | None:
    """None if the gap is between shut and open."""
    if gap_mm >= _OPEN_MM or gap_mm >= other_mm + _WIDER_MM:
        return True
    return False if gap_mm < _SHUT_MM else None


def may_be_awake(gap_mm: float, other_mm: float) -> bool:
    return gap_mm >= _AWAKE_MM and not other_mm < _OPEN_MM


class EyeWatch(Struct):
    """Its clock runs only while the eye is seen."""

    side: Side
    open_s: float = 0.0
    missed: int = 0
    gap_mm: float = nan  # over the last second
    ajar: bool = False
    exposed: Finding | None = None
    still: Finding | None = None
    gaps_mm: list[float] = []
    seen_s: float = 0.0  # of the second under way

    @property
    def drying(self) -> bool:
        return self.open_s > _UNUSUAL_S and self.ajar

    @property
    def found(self) -> Finding | None:
        return self.exposed or self.still

    def step(
        self,
        gap_mm: float,
        other_mm: float,
        blinked: bool,
        other_blinked: bool,
        elapsed_s: float,
        t_s: float,
    ) -> None:
        if isnan(gap_mm):
            return
        if blinked or other_blinked:
            self.open_s = max(0.0, self.open_s - _BLINK_WORTH_S)
            missed = self.missed - _OWN_BLINK_WORTH if blinked else self.missed + 1
            self.missed = min(max(missed, 0), MISSED_BLINKS)
        self.gaps_mm.append(gap_mm)
        self.seen_s += elapsed_s
        if self.seen_s >= 1 - 1e-6:
            self._second(other_mm, t_s)
            self.gaps_mm, self.seen_s = [], 0.0

    def _second(self, other_mm: float, t_s: float) -> None:
        self.gap_mm = median(self.gaps_mm)
        is_open = eye_is_open(self.gap_mm, other_mm)
        self.ajar = bool(is_open)
        if self.ajar:
            self.open_s = min(self.open_s + self.seen_s, _MOST_S)
        elif is_open is False:
            self.open_s = max(0.0, self.open_s - _SHUT_WORTH * self.seen_s)
            self.missed = max(0, self.missed - _OWN_BLINK_WORTH)
        else:
            self.open_s = max(0.0, self.open_s - _UNSURE_WORTH * self.seen_s)
        if self.open_s == 0:
            self.exposed = None
        elif self.open_s >= EXPOSED_S and self.exposed is None:
            size_mm = round(self.gap_mm, 1)
            self.exposed = Finding("eye_exposure", self.side, size_mm, t_s - self.open_s)
        if self.missed == 0:
            self.still = None
        elif self.missed == MISSED_BLINKS:
            self.still = Finding("not_blinking", self.side)
