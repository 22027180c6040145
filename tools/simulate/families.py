"""The twenty heads, their families and the one split between training and testing."""

from typing import Literal

Split = Literal["train", "test"]
SkinTone = Literal["light", "medium", "dark"]

# Model-labelled from the textures.
SKIN_TONE: dict[str, SkinTone] = {
    "AIAN_F_2": "medium",
    "X_AIAN_F_1": "medium",
    "AIAN_M_1": "medium",
    "X_AIAN_M_1": "dark",
    "Asian_F_1": "light",
    "Asian_F_2": "light",
    "Asian_M_1": "light",
    "Asian_M_2": "light",
    "Black_F_1": "dark",
    "Black_F_3": "dark",
    "Hispanic_F_2": "medium",
    "Hispanic_F_3": "medium",
    "MENA_M_1": "medium",
    "MENA_M_3": "medium",
    "NHPI_M_1": "medium",
    "NHPI_M_2": "medium",
    "X_NHPI_F_1": "medium",
    "X_NHPI_F_2": "medium",
    "White_M_1": "light",
    "White_M_3": "light",
}

# Heads of one family are near twins. The darkest family is held out, so that the hardest skin for
# a tracker is also unseen; `Patient.pigment` darkens the training heads to cover it.
FAMILIES: dict[Split, tuple[str, ...]] = {
    "train": ("AIAN_F", "AIAN_M", "Asian_M", "Hispanic_F", "NHPI_F", "White_M"),
    "test": ("Asian_F", "Black_F", "MENA_M", "NHPI_M"),
}

# A fringe hides both brows of these. They are never drawn at random; name one to test that case.
FRINGED = ("Asian_M_2",)


def family(head: str) -> str:
    return head.removeprefix("X_").rsplit("_", 1)[0]


def heads(split: Split) -> tuple[str, ...]:
    return tuple(
        head for head in SKIN_TONE if family(head) in FAMILIES[split] and head not in FRINGED
    )
