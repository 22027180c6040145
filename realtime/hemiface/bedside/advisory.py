"""Advisories, and the entries of a bed's log."""

from math import nan
from typing import Literal, get_args

from msgspec import Struct

from hemiface.events.event import Event
from hemiface.vocabulary import Region, Side

# Each in order of urgency.
PatientLabel = Literal["new_droop", "eye_exposure", "not_blinking"]
Fault = Literal["camera_gone", "frozen_picture", "too_dark", "covered", "no_face", "poor_view"]
Label = PatientLabel | Fault
PATIENT_LABELS: tuple[PatientLabel, ...] = get_args(PatientLabel)
LABELS: tuple[Label, ...] = (*PATIENT_LABELS, *get_args(Fault))
NO_PICTURE: tuple[Fault, ...] = ("camera_gone", "frozen_picture")

# What can be switched off.
Part = Literal["left_eye", "right_eye", "mouth"]
PARTS: tuple[Part, ...] = get_args(Part)
EYES: dict[Side, Part] = {"left": "left_eye", "right": "right_eye"}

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
]


class Finding(Struct, frozen=True):
    """What a detector holds to be the case now."""

    label: Label
    side: Side | None = None
    size_mm: float = nan
    since_s: float = nan  # for a droop, when the mouth was last seen unchanged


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
        """Whether it still asks for someone."""
        return self.acknowledged_s is None and self.snoozed_until_s is None

    def event(self, ended_s: float | None = None) -> Event:
        found = self.finding
        region: Region | None = None
        if self.about_patient:
            region = "mouth" if found.label == "new_droop" else "eye"
        return Event(
            *(self.id, "advisory", found.label, self.raised_s),
            duration_s=0.0 if ended_s is None else ended_s - self.raised_s,
            side=found.side,
            region=region,
            size_mm=found.size_mm,
            ended=ended_s is not None,
        )


class Entry(Struct, frozen=True):
    t_s: float
    action: Action
    advisory: Advisory | None = None
    part: Part | None = None
    minutes: float | None = None
    by: str = ""  # the paired station; empty on the bed's own machine

    def event(self) -> Event | None:
        if self.advisory and self.action in ("raised", "cleared"):
            return self.advisory.event(self.t_s if self.action == "cleared" else None)
        return None
