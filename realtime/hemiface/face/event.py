"""Episodes: flags, movements, blinks and the like."""

from math import isnan, nan
from typing import Literal

from msgspec import Struct

from hemiface.vocabulary import MOVEMENT_WORDS, Movement, Region, Side

Kind = Literal["involuntary", "movement", "blink", "advisory", "annotation"]

_PARTS: dict[Region, str] = {"mouth": "mouth corner"}
_VERBS = {
    "eye_narrowing": "narrowed",
    "brow_rise": "rose",
    "corner_rise": "rose",
    "cheek_rise": "tightened",
    "chin_rise": "tightened",
}


class Event(Struct, frozen=True):
    """An episode as known so far. It is emitted when it is recognised and again, `ended`, when it
    is over, under the same `id`; its size and duration are final only then.

    A movement's label is its name. A flag's is `eye_narrowing`, `brow_rise`, `corner_rise`,
    `cheek_rise`, `chin_rise` or, with no trigger, `spasm`. Each eye has its own blink.
    """

    id: int
    kind: Kind
    label: str
    onset_s: float
    duration_s: float = 0.0
    side: Side | None = None
    region: Region | None = None
    trigger: Movement | None = None
    size_mm: float = nan
    peak_s: float = nan
    ended: bool = True

    def describe(self) -> str:
        """In plain words, such as "Left eye narrowed 2.8 mm during pucker"."""
        if self.kind != "involuntary" or self.side is None or self.region is None:
            words = self.label.replace("_", " ")
            return f"{self.side.capitalize()} {words}" if self.side else words.capitalize()
        size = "" if isnan(self.size_mm) else f" {self.size_mm:.1f} mm"
        cause = f"during {MOVEMENT_WORDS[self.trigger]}" if self.trigger else "with no trigger"
        verb = _VERBS.get(self.label, "twitched")
        part = _PARTS.get(self.region, self.region)
        return f"{self.side.capitalize()} {part} {verb}{size} {cause}"
