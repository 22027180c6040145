"""Blinks of each eye, their rate and their size."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import isnan, nan

from msgspec import Struct

from hemiface.face.account.observations import Observation, closing
from hemiface.face.event import Event
from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.vocabulary import REGIONS, SIDES, Pair

_EYE = REGIONS.index("eye")


class Blinks(Struct, frozen=True):
    """Over the last minute in which each eye was seen. Pairs are (left, right).

    Amplitude is averaged over the blinks of either eye, so an eye that never blinks reads low.
    """

    per_minute: Pair = (nan, nan)
    amplitude_mm: Pair = (nan, nan)


@dataclass
class _Dip:
    onset_s: float
    open_mm: Pair
    lowest_mm: list[float]
    peak_s: float


@dataclass
class _Eye:
    """One eye's blinks. Time counts only while the eye is seen, so that a covered eye does not seem
    to have stopped blinking."""

    seen_s: float = 0.0
    dips: deque[tuple[float, float, bool]] = field(default_factory=deque)  # when, mm, blinked

    def summary(self) -> Pair:
        while self.dips and self.seen_s - self.dips[0][0] > limits.BLINK_RATE_OVER_S:
            self.dips.popleft()
        count = sum(blinked for _, _, blinked in self.dips)
        rate = (
            60 * count / min(self.seen_s, limits.BLINK_RATE_OVER_S)
            if self.seen_s >= limits.BLINK_RATE_AFTER_S
            else nan
        )
        return rate, sum(mm for _, mm, _ in self.dips) / len(self.dips) if self.dips else nan


class BlinkDetector:
    def __init__(self, ids: Iterator[int]) -> None:
        self.blinks = Blinks()
        self.observed: Observation | None = None  # the blink that ended on the last frame
        self._ids = ids
        self._error_mm = 0.0
        self._recent: deque[tuple[float, Pair]] = deque()
        self._dip: _Dip | None = None
        self._eyes = (_Eye(), _Eye())

    @property
    def under_way(self) -> bool:
        """Whether both lids have just fallen, in what may yet prove to be a blink.

        It is over once either has risen, since the other may stay narrowed.
        """
        dip = self._dip
        if dip is None or not all(map(self._blinked, dip.open_mm, dip.lowest_mm)):
            return False
        return not any(map(_reopened, dip.open_mm, dip.lowest_mm, self._recent[-1][1]))

    def step(self, measures: Measures, t_s: float) -> list[Event]:
        fissure_mm, self.observed = measures.fissure_mm, None
        if self._dip is None:
            self._error_mm = measures.noise_mm[_EYE]
        elapsed_s = min(t_s - self._recent[-1][0], limits.CLOSURE_S) if self._recent else 0.0
        while len(self._recent) > 1 and t_s - self._recent[0][0] > limits.BLINK_CLOSING_S:
            self._recent.popleft()
        events = []
        if self._dip is None:
            self._dip = self._start(fissure_mm, t_s)
        else:
            events = self._follow(self._dip, fissure_mm, t_s)
        self._recent.append((t_s, fissure_mm))

        summaries = []
        for eye, gap in zip(self._eyes, fissure_mm, strict=True):
            eye.seen_s += 0.0 if isnan(gap) else elapsed_s
            summaries.append((nan, nan) if isnan(gap) else eye.summary())
        self.blinks = Blinks(*zip(*summaries, strict=True))
        return events

    def _start(self, now_mm: Pair, t_s: float) -> _Dip | None:
        fell = [
            (before[side] - now_mm[side], then_s, before)
            for then_s, before in self._recent
            for side in (0, 1)
            if self._blinked(before[side], now_mm[side])
        ]
        if not fell:
            return None
        deepest = max(fall for fall, _, _ in fell)
        _, onset_s, open_mm = next(f for f in reversed(fell) if f[0] >= 0.9 * deepest)
        return _Dip(onset_s, open_mm, list(now_mm), t_s)

    def _follow(self, dip: _Dip, now_mm: Pair, t_s: float) -> list[Event]:
        lowest = [min(low, now) for low, now in zip(dip.lowest_mm, now_mm, strict=True)]
        if lowest < dip.lowest_mm or lowest[1] < dip.lowest_mm[1]:
            dip.lowest_mm, dip.peak_s = lowest, t_s
        depths = [top - low for top, low in zip(dip.open_mm, lowest, strict=True)]
        lead = 1 if isnan(depths[0]) or depths[1] > depths[0] else 0
        if t_s - dip.onset_s > limits.CLOSURE_S + limits.BLINK_CLOSING_S or isnan(now_mm[lead]):
            self._dip = None
        if self._dip is None or not _reopened(dip.open_mm[lead], lowest[lead], now_mm[lead]):
            return []

        self._dip = None
        self._recent.clear()
        gaps_mm = lowest[0], lowest[1]
        self.observed = closing(dip.open_mm, gaps_mm, self._error_mm, "blink", dip.peak_s)
        events = []
        for index, side in enumerate(SIDES):
            blinked = self._blinked(dip.open_mm[index], lowest[index])
            if not isnan(depths[index]):
                eye = self._eyes[index]
                eye.dips.append((eye.seen_s, max(depths[index], 0.0), blinked))
            if blinked:
                events.append(
                    Event(
                        next(self._ids),
                        "blink",
                        "blink",
                        dip.onset_s,
                        t_s - dip.onset_s,
                        side,
                        "eye",
                        size_mm=depths[index],
                        peak_s=dip.peak_s,
                    )
                )
        return events

    def _blinked(self, open_mm: float, closed_mm: float) -> bool:
        least_mm = max(limits.BLINK_LEAST_MM, limits.BLINK_ERRORS * self._error_mm)
        return open_mm - closed_mm >= max(least_mm, limits.BLINK_LEAST_SHARE * open_mm)


def _reopened(open_mm: float, closed_mm: float, now_mm: float) -> bool:
    return now_mm >= closed_mm + limits.BLINK_REOPENED_SHARE * (open_mm - closed_mm)
