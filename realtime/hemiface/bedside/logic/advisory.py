"""Advisories, and the entries of a bed's log."""

from math import nan
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace
from numpy import fmax, fmin

from hemiface.bedside.logic.check import Check
from hemiface.face.event import Event
from hemiface.vocabulary import Region, Side

# Each list is in order of urgency.
PatientLabel = Literal["new_droop", "new_weakness", "eye_exposure", "not_blinking"]
Fault = Literal[
    "camera_gone", "frozen_picture", "too_dark", "covered", "no_face", "poor_view", "too_slow"
]
AdvisoryLabel = PatientLabel | Fault | Literal["improved"]
PATIENT_LABELS: tuple[PatientLabel, ...] = get_args(PatientLabel)
LABELS: tuple[AdvisoryLabel, ...] = (*PATIENT_LABELS, *get_args(Fault), "improved")
# These may be a stroke, so they stay up until someone has assessed the patient.
STROKE_SIGNS: tuple[PatientLabel, ...] = ("new_droop", "new_weakness")
EYE_SIGNS: tuple[PatientLabel, ...] = ("eye_exposure", "not_blinking")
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
    "worsened",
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
    "another_face",
    "found_again",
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
    """A condition that the watch reports now. All signs of a stroke on one side make one."""

    label: AdvisoryLabel
    side: Side | None = None
    size_mm: float = nan
    since_s: float = nan  # when the face was last seen unchanged, or a fault began
    parts: tuple[WatchedPart, ...] = ()  # that a fault leaves unwatched
    weak: tuple[Region, ...] = ()  # that move less than they did
    lost: float = 0.0  # the share of its movement that the mouth has lost
    checked_s: float = nan  # when a bedside check last failed
    moved_s: float = nan  # of a droop alone: when movement was last seen unchanged

    def joined(self, other: "Finding") -> "Finding":
        """Two signs of one stroke. It keeps this one's label, and the earlier of their times."""
        return replace(
            self,
            size_mm=float(fmax(self.size_mm, other.size_mm)),
            since_s=float(fmin(self.since_s, other.since_s)),
            weak=tuple(dict.fromkeys((*self.weak, *other.weak))),
            lost=max(self.lost, other.lost),
            checked_s=float(fmax(self.checked_s, other.checked_s)),
        )


class Advisory(Struct, frozen=True):
    """A finding, and what has been done about it."""

    id: int
    finding: Finding
    raised_s: float
    present: bool = True  # a sign of a stroke stays up after it has gone, until it is assessed
    acknowledged_s: float | None = None
    snoozed_until_s: float | None = None
    assessed: bool = False  # someone has looked at the patient, and said what they found
    worsened_s: float | None = None

    @property
    def about_patient(self) -> bool:
        return self.finding.label in (*PATIENT_LABELS, "improved")

    @property
    def waiting(self) -> bool:
        """Whether it still needs someone to respond. Good news never does."""
        unanswered = self.acknowledged_s is None and self.snoozed_until_s is None
        return unanswered and self.finding.label != "improved"

    @property
    def stroke_sign(self) -> bool:
        return self.finding.label in STROKE_SIGNS

    def event(self, ended_s: float | None = None, reason: EndReason | None = None) -> AdvisoryEvent:
        found = self.finding
        region: Region | None = None
        if self.about_patient:
            region = "eye" if found.label in EYE_SIGNS else (*found.weak, "mouth")[0]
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
        if self.advisory and self.action in ("raised", "worsened", "cleared"):
            return self.advisory.event(self.t_s if self.action == "cleared" else None, self.reason)
        return None
