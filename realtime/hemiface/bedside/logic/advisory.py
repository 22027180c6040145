"""Advisories, and the entries of a bed's log."""

from math import nan
from typing import Literal, get_args

from msgspec import Struct

from hemiface.bedside.logic.check import Check
from hemiface.face.event import Event
from hemiface.vocabulary import Region, Side

# Each list is in order of urgency.
PatientLabel = Literal["new_droop", "new_weakness", "eye_exposure", "not_blinking"]
Fault = Literal[
    "camera_gone", "frozen_picture", "too_dark", "covered", "no_face", "poor_view", "too_slow"
]
AdvisoryLabel = PatientLabel | Fault
PATIENT_LABELS: tuple[PatientLabel, ...] = get_args(PatientLabel)
LABELS: tuple[AdvisoryLabel, ...] = (*PATIENT_LABELS, *get_args(Fault))
# These may be a stroke, so they stay up until someone acknowledges them.
STROKE_SIGNS: tuple[PatientLabel, ...] = ("new_droop", "new_weakness")
NO_PICTURE: tuple[Fault, ...] = ("camera_gone", "frozen_picture")

# What can be switched off.
WatchedPart = Literal["left_eye", "right_eye", "mouth"]
PARTS: tuple[WatchedPart, ...] = get_args(WatchedPart)
EYES: dict[Side, WatchedPart] = {"left": "left_eye", "right": "right_eye"}

Action = Literal[
    "started",
    "restarted",
    "baseline_taken",
    "baseline_retaken",
    "confirmed",
    "raised",
    "acknowledged",
    "snoozed",
    "reminded",
    "cleared",
    "paused",
    "resumed",
    "switched_off",
    "switched_on",
    "new_patient",
    "clock_changed",
    "picture_changed",
    "camera_changed",
    "state_lost",
    "gap",
    "check_started",
    "checked",
]
BedQuestion = Literal["same_patient", "camera_changed", "state_lost", "look", "uneven", "still_off"]
# Why an advisory ended. Only the first says that its cause has gone.
EndReason = Literal[
    "resolved",
    "acknowledged",
    "replaced",
    "paused",
    "switched_off",
    "baseline_retaken",
    "new_patient",
    "stopped",
]
# What the nurse found on looking.
NurseFinding = Literal["as_usual", "changed"]
# Advisories are numbered from here, clear of the core's events, which start at 1.
_FIRST_EVENT_ID = 1_000_000_000


class AdvisoryEvent(Event, frozen=True):
    reason: EndReason | None = None


class Finding(Struct, frozen=True):
    """A condition that a detector currently reports."""

    label: AdvisoryLabel
    side: Side | None = None
    size_mm: float = nan
    since_s: float = nan  # when the face was last seen unchanged, or a fault began
    parts: tuple[WatchedPart, ...] = ()  # that a fault leaves unwatched
    region: Region = "mouth"  # of a droop or a weakness
    change: float = 0.0  # of a weakness: how far the mouth's `lean` is from its usual
    checked_s: float = nan  # when a bedside check found it


class Advisory(Struct, frozen=True):
    id: int
    finding: Finding
    raised_s: float
    present: bool = True  # a droop stays up after it has gone, until it is acknowledged
    acknowledged_s: float | None = None
    snoozed_until_s: float | None = None

    @property
    def about_patient(self) -> bool:
        return self.finding.label in PATIENT_LABELS

    @property
    def waiting(self) -> bool:
        """Whether it still needs someone to respond."""
        return self.acknowledged_s is None and self.snoozed_until_s is None

    @property
    def stroke_sign(self) -> bool:
        return self.finding.label in STROKE_SIGNS

    def event(self, ended_s: float | None = None, reason: EndReason | None = None) -> AdvisoryEvent:
        found = self.finding
        region: Region | None = None
        if self.about_patient:
            region = found.region if self.stroke_sign else "eye"
        return AdvisoryEvent(
            *(_FIRST_EVENT_ID + self.id, "advisory", found.label, self.raised_s),
            duration_s=0.0 if ended_s is None else ended_s - self.raised_s,
            side=found.side,
            region=region,
            size_mm=found.size_mm,
            ended=ended_s is not None,
            reason=reason,
        )


class LogEntry(Struct, frozen=True):
    t_s: float
    action: Action
    advisory: Advisory | None = None
    part: WatchedPart | None = None
    minutes: float | None = None
    by: str = ""  # the paired station; empty on the bed's own machine
    reason: EndReason | None = None
    question: BedQuestion | None = None  # that was answered
    initials: str = ""
    seen: NurseFinding | None = None
    note: str = ""
    check: Check | None = None

    def event(self) -> AdvisoryEvent | None:
        if self.advisory and self.action in ("raised", "cleared"):
            return self.advisory.event(self.t_s if self.action == "cleared" else None, self.reason)
        return None
