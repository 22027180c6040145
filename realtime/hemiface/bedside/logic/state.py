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
from hemiface.bedside.logic.board import ASSESS_WITHIN_S
from hemiface.bedside.logic.check import Check, CheckPrompt
from hemiface.bus.messages import Standing
from hemiface.vocabulary import Pair, Region, Side, Status

# Most losses of sight end by themselves, so the ward hears only of those that last this long.
QUIET_FAULT_S = 60.0
# A question that keeps the bed from saying that the patient is unchanged chimes after this long. A
# look at the mouth has waited already.
QUIET_QUESTION_S = 2 * 60.0
HOLDING: tuple[BedQuestion, ...] = ("same_patient", "camera_changed", "state_lost", "look")

# Problems that keep the bed from alerting anyone, or make its watch unreliable.
Shortfall = Literal["undelivered", "mute", "may_sleep", "sides_unchecked", "too_far"]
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
    weak_at_set_up: Side | None = None  # in movement
    tilt_mm: float = nan  # as `uneven_mm`, now, against baseline
    unsure: bool = False  # for some time a change has been neither shown nor ruled out
    visitor: bool = False  # another face is in view, so nothing is measured
    # When the mouth was last seen unchanged at rest, and in movement.
    rested_s: float = nan
    moved_s: float = nan
    prompt: CheckPrompt | None = None  # of the check under way
    answered: bool = False  # that prompt
    check: Check | None = None  # the last
    gaps_mm: Pair = (nan, nan)
    treated: tuple[tuple[Side, Region], ...] = ()  # lately, with toxin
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
    def unchanged_s(self) -> float:
        """When both were, or only rest if no movement has been seen yet."""
        return self.moved_s if self.moved_s < self.rested_s else self.rested_s

    @property
    def blind(self) -> bool:
        """Whether nothing at all is being watched."""
        hidden = len(self.unseen) + len(self.off) >= len(PARTS)
        return hidden or self.visitor or self.fault in NO_PICTURE

    @property
    def doubtful(self) -> bool:
        """Whether a droop cannot be ruled out, though the face is seen."""
        return self.unsure or self.question in HOLDING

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
        if any(each.finding.label != "improved" for each in self.advisories):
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
        return held and (self.question == "look" or self.now_s - self.asked_s >= QUIET_QUESTION_S)

    @property
    def escalated(self) -> tuple[Advisory, ...]:
        """The signs of a stroke that have waited too long for someone to assess the patient."""
        return tuple(
            each
            for each in self.calling
            if each.stroke_sign
            and self.now_s - (each.worsened_s or each.raised_s) >= ASSESS_WITHIN_S
        )

    @property
    def sounding(self) -> bool:
        return bool(self.calling) or self.overdue
