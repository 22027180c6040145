"""What the coach tells the screen and the speaker at one moment."""

from math import isnan, nan
from typing import Literal

from msgspec import Struct

from hemiface.face.measures.values import Excursion
from hemiface.practice.logic.repetition import RepetitionVerdict
from hemiface.vocabulary import Region, Side, Status

CoachPhase = Literal[
    "settling",  # the resting face is being learnt
    "resting",
    "ready",
    "reaching",  # moving, but not yet in the band
    "holding",
    "easing",  # over the band's ceiling
    "releasing",
    "unseen",
    "left_out",  # this exercise needs an eye that is covered
    "step",  # a timed step is being explained, or is under way
    "paused",
    "done",
    "flaccid",  # a starter programme has met a face that does not move
]
Cue = Literal["start", "hold", "release", "open_eyes", "done", "pause"]

# The tone and the glow start at this share of the tolerance, and are at their most at this one.
_FIRST_SHARE, _FULL_SHARE = 0.5, 1.5


class QuietRegion(Struct, frozen=True):
    region: Region
    share: float  # of its tolerance; NaN while it is not seen

    @property
    def glow(self) -> float:
        """From 0, relaxed, to 1."""
        glow = (self.share - _FIRST_SHARE) / (_FULL_SHARE - _FIRST_SHARE)
        return 0.0 if isnan(glow) else min(max(glow, 0.0), 1.0)


class ItemOutcome(Struct, frozen=True):
    """How a timed step ended, or why an exercise was left."""

    item: int  # its place among the programme's exercises and steps, from 0
    ending: Literal["done", "skipped", "eye_covered"]
    duration_s: float = 0.0  # spent on a step


class Feedback(Struct, frozen=True):
    phase: CoachPhase = "settling"
    exercise: int = 0
    verdicts: tuple[tuple[RepetitionVerdict, ...], ...] = ()  # so far, for each exercise
    sides_mm: tuple[float, float] = (nan, nan)  # left, right
    quiet: tuple[QuietRegion, ...] = ()
    ring: float = 0.0  # the share of the hold that is done
    tone: float = 0.0
    cues: tuple[Cue, ...] = ()  # given at this very step
    sight: Status = "ok"  # why the face is unseen
    affected: Side | None = None
    left: Excursion = Excursion()  # for drawing a face
    right: Excursion = Excursion()
    item: int = 0  # the place among exercises and steps; `exercise` counts exercises alone
    introducing: bool = False  # it is being shown and explained, and has not begun
    left_s: float = 0.0  # of the hold, or of the step
    outcomes: tuple[ItemOutcome, ...] = ()
    moving: bool = False
    covered_eye: bool = False
    working_side: Side | None = None  # it did most repetitions alone

    @property
    def practised(self) -> bool:
        return any(self.verdicts) or any(each.ending == "done" for each in self.outcomes)
