"""The words that every layer shares. Left and right are always the patient's."""

from datetime import date
from math import isnan
from typing import Literal, get_args

Side = Literal["left", "right"]
Region = Literal["brow", "eye", "mouth", "cheek", "chin"]
Movement = Literal[
    "rest",
    "brow_raise",
    "smile_closed",
    "smile_open",
    "pucker",
    "eyes_gentle",
    "eyes_tight",
    "snarl",
    "lower_lip",
    "upper_teeth",
    "sentence",
]

# Whether something could be measured and, if not, why.
Status = Literal[
    "ok", "no_face", "covered", "too_dark", "blurred", "too_small", "turned", "stretched"
]

# Arrays with an axis of sides or of regions are in these orders.
SIDES: tuple[Side, ...] = get_args(Side)
ALL_REGIONS: tuple[Region, ...] = get_args(Region)
# The first three have points of their own, and are graded. The others are read from the skin.
REGIONS, SKIN_REGIONS = ALL_REGIONS[:3], ALL_REGIONS[3:]
MOVEMENTS: tuple[Movement, ...] = get_args(Movement)

Pair = tuple[float, float]  # left, right

ROMAN = ("I", "II", "III", "IV", "V", "VI")

MOVEMENT_WORDS: dict[Movement, str] = {
    "rest": "rest",
    "brow_raise": "brow raise",
    "smile_closed": "smile",
    "smile_open": "open smile",
    "pucker": "pucker",
    "eyes_gentle": "eye closure",
    "eyes_tight": "tight eye closure",
    "snarl": "snarl",
    "lower_lip": "lowering the lip",
    "upper_teeth": "showing the upper teeth",
    "sentence": "speech",
}

# What is wrong, and what to change.
ADVICE: dict[Status, tuple[str, str]] = {
    "no_face": ("No face", "Bring the face into view"),
    "covered": ("Covered", "Uncover it, or bring it into the picture"),
    "too_dark": ("Too dark", "Add light on the face"),
    "blurred": ("Blurred", "Hold still, or focus the camera"),
    "too_small": ("Too small", "Move the camera closer"),
    "turned": ("Turned too far", "Face the camera"),
    "stretched": ("Picture stretched", "Set the camera or the file to its true shape"),
}


def other(side: Side) -> Side:
    return "right" if side == "left" else "left"


def own_and_other(pair: Pair, side: Side) -> Pair:
    return pair if side == "left" else (pair[1], pair[0])


def larger(pair: Pair) -> float:
    """The larger of what was measured."""
    left, right = pair
    return right if isnan(left) or right > left else left


def sided(field: str, side: Side) -> str:
    """A column's name, with the side before any unit: `fissure_left_mm`, `fold_depth_left`."""
    name, _, unit = field.rpartition("_")
    return f"{name}_{side}_{unit}" if unit in ("mm", "deg") else f"{field}_{side}"


def written_day(moment: date | None) -> str:
    return f"{moment.day} {moment:%b %Y}" if moment else "Undated"


def counted(count: int, noun: str, separator: str = "") -> str:
    """In English, such as "1 day" or "2 days". `separator` goes between the thousands."""
    return f"{count:{separator}} {noun}{'' if count == 1 else 's'}"
