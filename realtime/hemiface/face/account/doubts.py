"""Problems with the pictures themselves, such as several faces, a mirror flip or a stall."""

from msgspec import Struct

IN_TURN = 0  # as a face's number: the faces were shown one after another


class PictureDoubts(Struct, frozen=True):
    faces: int = 1  # over 1 if another could as well be the patient's, and nobody has said which
    number: int = 1  # of the one that was measured, from the picture's left
    mirror_changed: bool = False  # the video flipped part-way, so left and right are unknown
    frozen_s: float = 0.0  # how long the video stalled, in all

    @property
    def grave(self) -> bool:
        """Whether it may be the wrong person, or the wrong side."""
        return self.faces > 1 or self.mirror_changed
