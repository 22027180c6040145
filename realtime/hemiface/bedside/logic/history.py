"""The night, a minute at a time, for the handover."""

from math import isnan, nan

from msgspec import Struct

from hemiface.bedside.logic.advisory import Advisory, LogEntry
from hemiface.bedside.logic.check import Check
from hemiface.vocabulary import Pair

HANDOVER_MINUTES = 12 * 60
# A minute counts as measured only if the face was seen for this long.
_LEAST_SEEN_S = 10.0


class Minute(Struct, frozen=True, array_like=True):
    """NaN means not measured. Pairs are (left, right)."""

    number: int  # on the bed's clock
    seen_s: float
    tilt_mm: float  # the left corner of the mouth above the right, against baseline
    index: float  # the asymmetry index, corrected for head pose
    exposed: Pair  # the share of the time seen
    blinks_per_minute: Pair
    flags: int

    @property
    def measured(self) -> bool:
        return self.seen_s >= _LEAST_SEEN_S


class Handover(Struct, frozen=True):
    """The last hours of a stay, for the next nurse."""

    now_s: float
    minutes: tuple[Minute, ...] = ()
    entries: tuple[LogEntry, ...] = ()
    up: tuple[Advisory, ...] = ()
    examined_ago_s: float | None = None
    checks: tuple[Check, ...] = ()  # of the whole stay

    @property
    def span_s(self) -> float:
        """Of the stay so far, in whole quarters of an hour, up to the handover's length."""
        return 900 * min(self.now_s // 900 + 1, HANDOVER_MINUTES / 15)


class Mean(Struct):
    """A mean over time, of the values that were measured."""

    seen_s: float = 0.0
    total: float = 0.0

    @property
    def value(self) -> float:
        return self.total / self.seen_s if self.seen_s >= _LEAST_SEEN_S else nan

    def add(self, value: float, elapsed_s: float) -> None:
        if not isnan(value):
            self.seen_s += elapsed_s
            self.total += value * elapsed_s


class MinuteTally(Struct):
    """The minute under way."""

    number: int
    seen_s: float
    tilt_mm: Mean
    index: Mean
    exposed: tuple[Mean, Mean]
    blinks: tuple[Mean, Mean]
    flags: int

    @classmethod
    def begin(cls, number: int = 0) -> "MinuteTally":
        return cls(number, 0.0, Mean(), Mean(), (Mean(), Mean()), (Mean(), Mean()), 0)

    def minute(self) -> Minute:
        return Minute(
            *(self.number, self.seen_s, self.tilt_mm.value, self.index.value),
            exposed=(self.exposed[0].value, self.exposed[1].value),
            blinks_per_minute=(60 * self.blinks[0].value, 60 * self.blinks[1].value),
            flags=self.flags,
        )
