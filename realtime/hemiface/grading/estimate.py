"""A House-Brackmann estimate, or the reason why there is none."""

from typing import Literal

from msgspec import Struct

from hemiface.vocabulary import Movement, Side

CAVEAT = "Trained on simulated patients. Not clinically validated."

# Why a face that showed every region still gets no grade.
Withheld = Literal["two_sided", "other_side", "central", "brow_alone"]


class Grade(Struct, frozen=True):
    house_brackmann: int | None = None  # 1-6
    probabilities: tuple[float, ...] | None = None  # of grades I-VI
    affected: Side | None = None  # None when neither side is weak
    needs: tuple[Movement, ...] = ()  # movements that must still be seen
    reason: str = ""  # why there is no grade, in plain words
    withheld: Withheld | None = None
