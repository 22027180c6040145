"""What a clinician scores by eye, and who scored it when."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from datetime import datetime
from statistics import fmean
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct
from msgspec.structs import replace

from hemiface.errors import HemifaceError
from hemiface.vocabulary import ROMAN, Movement

Scale = Literal["house_brackmann", "sunnybrook", "eface"]
SCALES: tuple[Scale, ...] = get_args(Scale)

SUNNYBROOK_MOVEMENTS: tuple[Movement, ...] = (
    "brow_raise",
    "eyes_gentle",
    "smile_open",
    "snarl",
    "pucker",
)
# Each item, with its lowest and highest score. A name starts with its part of the scale.
Items = Mapping[str, tuple[int, int]]
SUNNYBROOK_ITEMS: Items = {
    "rest_eye": (0, 1),
    "rest_cheek": (0, 2),
    "rest_mouth": (0, 1),
    **{f"move_{movement}": (1, 5) for movement in SUNNYBROOK_MOVEMENTS},
    **{f"synk_{movement}": (0, 3) for movement in SUNNYBROOK_MOVEMENTS},
}
_SUNNYBROOK_WEIGHTS = {"rest": -5, "move": 4, "synk": -1}
_LOWEST_SUM = -15  # that its items can give; the composite stops at 0
# 100 is normal. Where an item goes on to 200, the affected side can also be too tight. The order
# is that of Massachusetts Eye and Ear's records.
EFACE_ITEMS: Items = {
    **{f"rest_{part}": (0, 200) for part in ("brow", "fissure", "fold", "corner")},
    **{f"move_{part}": (0, 100) for part in ("brow", "gentle", "full")},
    "move_fold_depth": (0, 200),
    "move_fold_angle": (0, 200),
    "move_smile": (0, 100),
    "move_lower_lip": (0, 100),
    **{f"synk_{part}": (0, 100) for part in ("eye", "midface", "chin", "neck")},
}


class Entries(Struct, frozen=True):
    """One rater's part. None is not entered, which is never taken for normal. It holds no name,
    since it goes into de-identified exports."""

    house_brackmann: Annotated[int, Meta(ge=1, le=6)] | None = None
    sunnybrook: Annotated[int, Meta(le=100)] | None = None  # the composite
    cheek: Annotated[int, Meta(ge=0, le=2)] | None = None  # Sunnybrook's fold at rest
    fold: Annotated[int, Meta(ge=1, le=6)] | None = None  # the 2.0 scale's fold in movement
    # Synkinesis of the chin and neck, 0-3, in each of SUNNYBROOK_MOVEMENTS.
    chin_neck: tuple[Annotated[int, Meta(ge=0, le=3)] | None, ...] = (None,) * 5
    treatment: str = ""  # given at this visit
    sunnybrook_items: dict[str, int] = {}
    eface_items: dict[str, int] = {}

    def score(self, scale: Scale) -> int | None:
        return eface_total(self.eface_items) if scale == "eface" else getattr(self, scale)

    @property
    def scored(self) -> bool:
        return any(self.score(scale) is not None for scale in SCALES)


class Rating(Struct, frozen=True):
    rater: str  # empty if they gave no name
    entries: Entries
    entered_at: datetime | None = None  # when they first entered anything
    blind: Entries | None = None  # the entries as they stood before anyone had seen our estimate

    def is_blind(self, scale: Scale) -> bool:
        """Whether that score was entered before our estimate was seen, and not changed since."""
        score = self.entries.score(scale)
        return score is not None and self.blind is not None and self.blind.score(scale) == score


def leading(ratings: Sequence[Rating]) -> Rating:
    """The rating to show where there is room for only one: that of the first rater who gave a
    score."""
    scored = (each for each in ratings if each.entries.scored)
    lead = next(scored, ratings[0] if ratings else Rating("", Entries()))
    noted = next(filter(None, (each.entries.treatment for each in (lead, *ratings))), "")
    return replace(lead, entries=replace(lead.entries, treatment=noted))


def with_sunnybrook_items(entries: Entries, items: Mapping[str, int]) -> Entries:
    """A complete sheet gives the composite. Until it is complete, a composite that was typed in is
    kept."""
    composite = sunnybrook_composite(items)
    if composite is None and sunnybrook_composite(entries.sunnybrook_items) is None:
        composite = entries.sunnybrook
    cheek = items.get("rest_cheek", entries.cheek)
    return replace(entries, sunnybrook_items=dict(items), sunnybrook=composite, cheek=cheek)


def sunnybrook_composite(items: Mapping[str, int]) -> int | None:
    if not items.keys() >= SUNNYBROOK_ITEMS.keys():
        return None
    return max(0, sum(_SUNNYBROOK_WEIGHTS[name[:4]] * items[name] for name in SUNNYBROOK_ITEMS))


def eface_total(items: Mapping[str, int], part: str = "") -> int | None:
    """The mean of all items, or of one part's, each by how near it is to 100."""
    names = [name for name in EFACE_ITEMS if name.startswith(part)]
    if not items.keys() >= set(names):
        return None
    return round(fmean(100 - abs(100 - items[name]) for name in names))


def parse_items(text: str, items: Items) -> dict[str, int]:
    """Every item's score in the scale's order, or some by name, as "rest_eye=1"."""
    plain = re.sub(r"\s*=\s*", "=", unicodedata.normalize("NFKC", text).strip(" ,;").lower())
    words = re.split(r"[,;\s]+", plain)
    if "=" not in plain and len(words) == len(items):
        words = [f"{name}={word}" for name, word in zip(items, words, strict=True)]
    scores = {}
    for name, _, score in (word.partition("=") for word in words):
        if name not in items:
            raise HemifaceError(
                f"“{text[:80]}” is not {len(items)} scores: give them in this order, or some as "
                f"NAME=SCORE: {', '.join(items)}."
            )
        low, high = items[name]
        if not re.fullmatch("[0-9]{1,3}", score) or not low <= int(score) <= high:
            raise HemifaceError(f"{name} cannot be “{score[:20]}”: give {low} to {high}.")
        scores[name] = int(score)
    return scores


def parse_grade(text: str) -> int:
    """As people write it: "IV", "iv", "4", "4.0", "HB IV", "Grade 4", "IV/VI"."""
    plain = unicodedata.normalize("NFKC", text).strip().upper()
    pattern = r"(?:HB|H-B|HOUSE.BRACKMANN)?[ :-]*(?:GRADE)? *([IV]+|[1-6])(?:[.,]0+)?(?:/(?:VI|6))?"
    found = re.fullmatch(pattern, plain) if len(plain) < 40 else None
    if found and (found[1] in ROMAN or found[1].isdigit()):
        return int(found[1]) if found[1].isdigit() else ROMAN.index(found[1]) + 1
    raise HemifaceError(f"“{text}” is not one House-Brackmann grade: write I to VI, or 1 to 6.")


def parse_chin_neck(text: str) -> tuple[int, ...]:
    """Five scores, or one for all five."""
    scores = re.split(r"[,; ]+", text.strip())
    if len(scores) not in (1, len(SUNNYBROOK_MOVEMENTS)) or not set(scores) <= set("0123"):
        raise HemifaceError(f"“{text}” is not five scores from 0 to 3: write them as 0,0,1,0,2.")
    return tuple(map(int, scores)) * (len(SUNNYBROOK_MOVEMENTS) // len(scores))


def parse_composite(text: str) -> int:
    found = re.fullmatch(r"(-?[0-9]{1,3})(?:[.,]0+)?", unicodedata.normalize("NFKC", text).strip())
    if not found or not _LOWEST_SUM <= int(found[1]) <= 100:
        raise HemifaceError(f"“{text}” is no Sunnybrook composite: write a whole number, 0 to 100.")
    return max(0, int(found[1]))
