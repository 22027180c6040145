"""What a bed tells its viewers, and how urgent that is."""

from enum import IntEnum
from math import nan
from typing import Literal

from msgspec import Struct

from hemiface.bedside.logic.advisory import (
    NO_PICTURE,
    PARTS,
    Advisory,
    BedQuestion,
    Fault,
    WatchedPart,
)
from hemiface.bedside.logic.check import Check, CheckPrompt
from hemiface.bus.messages import Standing
from hemiface.vocabulary import Pair, Status

# Most losses of sight end by themselves, so the ward hears only of those that last this long.
QUIET_FAULT_S = 60.0
# A question that keeps the bed from saying that the patient is unchanged chimes after this long.
QUIET_QUESTION_S = 10 * 60.0
HOLDING: tuple[BedQuestion, ...] = ("same_patient", "camera_changed", "state_lost", "look")

# Problems that keep the bed from alerting anyone, or make its watch unreliable.
Shortfall = Literal["undelivered", "mute", "may_sleep", "sides_unchecked"]
Mishap = Literal["restarted", "clock_changed", "picture_changed", "unsupervised"]


class Urgency(IntEnum):
    DROOP = 0
    LOST = 1
    EYE = 2
    FAULT = 3
    QUESTION = 4
    ATTENDED = 5  # acknowledged or snoozed, and still so
    PAUSED = 6
    WATCHING = 7


class BedState(Struct, frozen=True):
    """Times are on the bed's own clock, which no change to the wall clock moves."""

    now_s: float
    advisories: tuple[Advisory, ...] = ()  # the most urgent first
    past_droop: Advisory | None = None  # the last that has cleared
    fault: Fault | None = None  # now, however briefly
    unseen: tuple[tuple[WatchedPart, Status], ...] = ()
    unseen_s: float = nan  # since when
    off: tuple[WatchedPart, ...] = ()
    off_s: float = nan  # since when
    paused_until_s: float | None = None
    learnt: float = 0.0  # of the baseline, from 0 to 1
    question: BedQuestion | None = None
    asked_s: float = nan
    uneven_mm: float = nan  # the left corner above the right, at baseline
    tilt_mm: float = nan  # the same, now, against baseline
    unchanged_s: float = nan
    moved_s: float = nan  # when a movement of the mouth was last seen
    prompt: CheckPrompt | None = None  # of the check under way
    check: Check | None = None  # the last
    gaps_mm: Pair = (nan, nan)
    name: str = ""
    patient: str = ""
    recording: bool = False  # with video
    warning: str = ""  # about the disk
    shortfalls: tuple[Shortfall, ...] = ()
    # The patient that the command named, while the last patient's advisory is unanswered.
    next_patient: str = ""
    mishap: Mishap | None = None  # something that has just gone wrong without stopping the watch
    changing: bool = False  # to a new patient

    @property
    def blind(self) -> bool:
        """Whether nothing at all is being watched."""
        return self.fault in NO_PICTURE or len(self.unseen) + len(self.off) >= len(PARTS)

    def standing(self) -> Standing:
        up = ((each.event().id, each.finding.size_mm, each.waiting) for each in self.advisories)
        return Standing(self.name, self.paused_until_s is not None, tuple(up))

    @property
    def urgency(self) -> Urgency:
        for advisory in self.advisories:
            if advisory.waiting and advisory.stroke_sign:
                return Urgency.DROOP
            if advisory.waiting:
                return Urgency.EYE if advisory.about_patient else Urgency.FAULT
        if self.question or self.warning or "undelivered" in self.shortfalls:
            return Urgency.QUESTION
        if self.advisories:
            return Urgency.ATTENDED
        return Urgency.WATCHING if self.paused_until_s is None else Urgency.PAUSED

    @property
    def calling(self) -> tuple[Advisory, ...]:
        """The advisories for which someone should come now."""
        return tuple(
            each
            for each in self.advisories
            if each.waiting and (each.about_patient or self.now_s - each.raised_s >= QUIET_FAULT_S)
        )

    @property
    def overdue(self) -> bool:
        """Whether a question has held the watch up for too long."""
        held = self.question in HOLDING and self.paused_until_s is None
        return held and self.now_s - self.asked_s >= QUIET_QUESTION_S

    @property
    def sounding(self) -> bool:
        return bool(self.calling) or self.overdue
