"""An eye that is left open, or that does not blink: its cornea dries."""

from math import isnan, nan
from statistics import median

from msgspec import Struct

from hemiface.bedside.logic.advisory import Finding
from hemiface.face.account.observations import Observation
from hemiface.face.account.takes import is_ajar, is_shut
from hemiface.vocabulary import SIDES, Side

_SURER_MM = 0.2  # a second's median needs this much less of a gap than one frame does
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


def blinked(seen: Observation, side: Side) -> bool:
    """Whether a lid went far enough to wet the eye. One that only follows the gaze does not."""
    index = SIDES.index(side)
    return seen.source == "blink" and seen.mm[index] > seen.gaps_mm[index]


class EyeWatch(Struct):
    """One eye's time without a blink. Its clock runs only while the eye is seen."""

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
        own_blink: bool,
        other_blink: bool,
        elapsed_s: float,
        t_s: float,
    ) -> None:
        if isnan(gap_mm):
            return
        if own_blink or other_blink:
            self.open_s = max(0.0, self.open_s - _BLINK_WORTH_S)
            missed = self.missed - _OWN_BLINK_WORTH if own_blink else self.missed + 1
            self.missed = min(max(missed, 0), MISSED_BLINKS)
        self.gaps_mm.append(gap_mm)
        self.seen_s += elapsed_s
        if self.seen_s >= 1 - 1e-6:
            self._second(other_mm, t_s)
            self.gaps_mm, self.seen_s = [], 0.0

    def _second(self, other_mm: float, t_s: float) -> None:
        self.gap_mm = median(self.gaps_mm)
        self.ajar = is_ajar(self.gap_mm + _SURER_MM, other_mm + _SURER_MM)
        if self.ajar:
            self.open_s = min(self.open_s + self.seen_s, _MOST_S)
        elif is_shut(self.gap_mm):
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
