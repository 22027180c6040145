"""A conclusion as codes and numbers: the warnings, then a grade or why there is none."""

from itertools import accumulate
from typing import Literal

from msgspec import Struct

from hemiface.vocabulary import Movement, Side

CAVEAT = "Trained on simulated patients. Not clinically validated."
_TAIL = 0.1  # the probability that is left out at each end of a grade's range

# In order of urgency.
Danger = Literal["central", "two_sided", "eye_not_closing", "several_faces", "mirror_changed"]
# Why there is no grade, other than that a movement was not seen.
Withheld = Literal[
    "two_sided",
    "other_side",
    "central",
    "brow_alone",
    "sides_conflict",
    "unconfirmed",
    "small_efforts",
    "mixed_photos",
    "needs_pictures",
    "several_faces",
    "mirror_changed",
]


class Warnings(Struct, frozen=True):
    central: Side | None = None  # the side of a weak mouth whose brow is not seen to be weak
    two_sided: bool = False
    open_eyes: tuple[Side, ...] = ()  # those that do not close
    several_faces: tuple[int, int] | None = None  # how many, and the number of the one measured
    mirror_changed: bool = False  # the sides above are then only those of the video's start
    forehead_untested: bool = False  # so that `central` is only not excluded

    @property
    def codes(self) -> tuple[Danger, ...]:
        found: dict[Danger, object] = {
            "central": self.central,
            "two_sided": self.two_sided,
            "eye_not_closing": self.open_eyes,
            "several_faces": self.several_faces,
            "mirror_changed": self.mirror_changed,
        }
        return tuple(code for code, present in found.items() if present)


class Grade(Struct, frozen=True):
    house_brackmann: int | None = None  # 1-6
    probabilities: tuple[float, ...] | None = None  # of grades I-VI
    affected: Side | None = None  # None when neither side is weak
    needs: tuple[Movement, ...] = ()  # movements that would give a grade, or narrow it
    withheld: Withheld | None = None
    warnings: Warnings = Warnings()

    @property
    def range(self) -> tuple[int, int] | None:
        """The best and the worst grade that are likely. A region that was not tested may be
        worse than the others, so it always leaves the next grade open."""
        if not (self.house_brackmann and self.probabilities):
            return None
        below = list(accumulate(self.probabilities))
        best, worst = (1 + sum(each < end for each in below) for end in (_TAIL, 1 - _TAIL))
        return best, min(max(worst, self.house_brackmann + bool(self.needs)), len(below))
