"""A conclusion as codes and numbers: the warnings, then a grade or why there is none."""

from typing import Literal

from msgspec import Struct

from hemiface.vocabulary import Movement, Side

CAVEAT = "Trained on simulated patients. Not clinically validated."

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
    central: Side | None = None  # the side of the mouth that is weak by itself
    two_sided: bool = False
    open_eyes: tuple[Side, ...] = ()  # those that do not close
    several_faces: tuple[int, int] | None = None  # how many, and the number of the one measured
    mirror_changed: bool = False  # the sides above are then only those of the video's start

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
    needs: tuple[Movement, ...] = ()  # movements that must still be seen, or seen again
    withheld: Withheld | None = None
    warnings: Warnings = Warnings()
