"""The true episodes of a script."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from hemiface.face.event import Event
from hemiface.face.tables.regions import FLAG_TABLE
from hemiface.vocabulary import SIDES, Region, Side
from tools.simulate.muscles import controls_at, involuntary_mm
from tools.simulate.patient import Patient
from tools.simulate.script import Act, Blink, Droop, Move, Script, Sleep, Spasm


def _course_mm(patient: Patient, act: Act, side: Side, region: Region) -> tuple[NDArray, NDArray]:
    """Times through the act's rise, and the size of its unwanted movement at each."""
    times_s = act.start_s + np.linspace(0, act.rise_s, 21)
    if region != "eye":
        peak_mm = involuntary_mm(patient, act, side)[region]
        return times_s, np.array([peak_mm * act.level(t_s) for t_s in times_s])
    # An eye can narrow only as far as it is open.
    quiet = [replace(act, synkinesis=0)] if isinstance(act, Move) else []
    gaps_mm = [
        [controls_at(patient, acts, t_s).side(side).fissure_mm for t_s in times_s]
        for acts in (quiet, [act])
    ]
    return times_s, np.subtract(gaps_mm[0], gaps_mm[1])


def _episodes(patient: Patient, script: Script, act: Act) -> Iterator[Event]:
    duration_s = min(act.end_s, script.duration_s) - act.start_s
    peak_s = act.start_s + act.rise_s
    span = Event(0, "movement", "", act.start_s, duration_s, peak_s=peak_s)
    trigger = act.movement if isinstance(act, Move) else None
    if trigger and trigger != "rest":
        yield structs.replace(span, label=trigger)
    if isinstance(act, Droop):
        yield structs.replace(
            span, kind="advisory", label="droop", side=act.side, region="mouth", size_mm=act.size_mm
        )
    for side in SIDES:
        own = structs.replace(span, side=side, region="eye")
        if isinstance(act, Blink):
            others = [other for other in script.active(peak_s) if other is not act]
            before, during = (
                controls_at(patient, acts, peak_s).side(side).fissure_mm
                for acts in (others, [*others, act])
            )
            if before - during > 0.5:
                yield structs.replace(own, kind="blink", label="blink", size_mm=before - during)
        if isinstance(act, Sleep) and (gap_mm := getattr(act, f"{side}_gap_mm")):
            yield structs.replace(own, kind="advisory", label="eye_open", size_mm=gap_mm)
        for region in involuntary_mm(patient, act, side):
            if size_mm := float(_course_mm(patient, act, side, region)[1].max()):
                yield structs.replace(
                    own,
                    kind="involuntary",
                    label="spasm" if isinstance(act, Spasm) else FLAG_TABLE[region].label,
                    region=region,
                    trigger=trigger,
                    size_mm=size_mm,
                )


def true_events(patient: Patient, script: Script) -> list[Event]:
    """In order of onset, which is when the act starts to rise. An involuntary movement's size is
    what it adds to the co-movement of a healthy face."""
    acts = sorted(
        (a for a in script.acts if a.start_s < script.duration_s), key=lambda a: a.start_s
    )
    events = (event for act in acts for event in _episodes(patient, script, act))
    return [structs.replace(event, id=number) for number, event in enumerate(events)]


def passed_s(patient: Patient, script: Script, event: Event, size_mm: float) -> float | None:
    """When a true involuntary event first reached `size_mm`, or None if it never did."""
    if event.side and event.region and event.size_mm >= size_mm:
        for act in script.active(event.peak_s):
            causes = event.region in involuntary_mm(patient, act, event.side)
            if causes and act.start_s == event.onset_s:
                times_s, sizes_mm = _course_mm(patient, act, event.side, event.region)
                return float(np.interp(size_mm, np.maximum.accumulate(sizes_mm), times_s))
    return None
