"""What only the clinician can say."""

import re
import unicodedata
from typing import Annotated

from msgspec import Meta, Struct

from hemiface.errors import HemifaceError
from hemiface.vocabulary import ROMAN, Movement

SUNNYBROOK_MOVEMENTS: tuple[Movement, ...] = (
    "brow_raise",
    "eyes_gentle",
    "smile_open",
    "snarl",
    "pucker",
)


class Entries(Struct, frozen=True):
    """None is not entered, which is never taken for normal."""

    house_brackmann: Annotated[int, Meta(ge=1, le=6)] | None = None  # their own grade
    sunnybrook: Annotated[int, Meta(le=100)] | None = None  # their own composite
    cheek: Annotated[int, Meta(ge=0, le=2)] | None = None  # Sunnybrook's fold at rest
    fold: Annotated[int, Meta(ge=1, le=6)] | None = None  # the 2.0 scale's fold in movement
    # Synkinesis of the chin and neck, 0-3, in each of SUNNYBROOK_MOVEMENTS.
    chin_neck: tuple[Annotated[int, Meta(ge=0, le=3)] | None, ...] = (None,) * 5
    treatment: str = ""  # given at this visit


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
