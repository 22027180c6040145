"""The voluntary movements, a row each. The sources are named as in `limits`."""

from dataclasses import dataclass

from hemiface.vocabulary import Movement, Region


@dataclass(frozen=True)
class MovementRow:
    family: Movement  # one name for movements that shade into each other
    region: Region
    travel: str  # the field of `Excursion` that lies along its muscles' pull
    # Literature: a full effort on the better side, of which a third counts as the movement.
    # A closure goes by its gap instead.
    least_mm: float = 0.0
    watched: tuple[Region, ...] = ()  # where synkinesis can show during it
    joined: tuple[Region, ...] = ()  # those of them that healthy faces move too
    narrows_share: float = 0.25  # Healthy faces: the most of its gap that an eye loses in it
    sign: int = 1


_UPPER: tuple[Region, ...] = ("brow", "eye")
_LOWER: tuple[Region, ...] = ("mouth", "cheek", "chin")
_IN_CLOSURE: tuple[Region, ...] = ("brow", *_LOWER)
_IN_SMILE: tuple[Region, ...] = (*_UPPER, "chin")
_SMILING: tuple[Region, ...] = ("eye", "chin")

MOVEMENT_TABLE: dict[Movement, MovementRow] = {
    "brow_raise": MovementRow("brow_raise", "brow", "brow_mm", 2.5, ("eye", *_LOWER)),
    "eyes_gentle": MovementRow("eyes_gentle", "eye", "eye_mm", watched=_IN_CLOSURE),
    "eyes_tight": MovementRow("eyes_gentle", "eye", "eye_mm", 0, _IN_CLOSURE, _LOWER),
    "smile_closed": MovementRow("smile_closed", "mouth", "mouth_mm", 3, _IN_SMILE, _SMILING, 0.45),
    "smile_open": MovementRow("smile_closed", "mouth", "mouth_mm", 3, _IN_SMILE, _SMILING, 0.55),
    "pucker": MovementRow("pucker", "mouth", "corner_out_mm", 2, (*_UPPER, "cheek"), (), 0.5, -1),
    "snarl": MovementRow("snarl", "mouth", "upper_lip_mm", 2.0, _UPPER, ("eye",), 0.7),
    "upper_teeth": MovementRow("snarl", "mouth", "upper_lip_mm", 2.0, _UPPER, ("eye",), 0.55),
    "lower_lip": MovementRow("lower_lip", "mouth", "lower_lip_mm", 3.0, _UPPER),
    "sentence": MovementRow("sentence", "mouth", "lip_gap_mm", 1.0),
}

CLOSURES: tuple[Movement, ...] = ("eyes_gentle", "eyes_tight")
SMILES: tuple[Movement, ...] = ("smile_open", "smile_closed")


def family(movement: Movement) -> Movement:
    return MOVEMENT_TABLE[movement].family if movement != "rest" else movement


def region_of(movement: Movement) -> Region:
    return MOVEMENT_TABLE[movement].region
