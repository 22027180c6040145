"""What a patient of the caseload needs from the clinic today."""

from datetime import date
from typing import Literal, NamedTuple

from hemiface.clinic import words
from hemiface.clinic.caseload import CaseRow
from hemiface.clinic.logic.treatment import ACTS_DAYS
from hemiface.store.own_notes import OwnNote

# Toxin is at its strongest after two weeks, which is when clinics look at what it has done.
_CHECK_UP_DAYS, _STOPPED_DAYS = 14, 14
_EYE = {"fine": "", "sore": "a dry eye", "bad": "a red or painful eye"}
_PAIN = {"none": "", "some": "a little pain", "bad": "a lot of pain"}


class Need(NamedTuple):
    """One thing to see to. A `warning` stays until someone acknowledges it."""

    kind: Literal["warning", "due", "news"]
    words: str


def needs_of(case: CaseRow, today: date) -> list[Need]:
    """The most urgent first."""
    found = []
    if case.standing:
        names = words.warning_names(dict.fromkeys(each.code for each in case.standing))
        found.append(Need("warning", f"Warning: {names}"))
    if case.note and case.note_standing:
        found.append(Need("warning", f"Reports {_complaints(case.note)}"))
    if case.conflicts:
        found.append(Need("due", "Edits from two computers differ"))
    days = (today - case.last_injection).days if case.last_injection else 0
    if _CHECK_UP_DAYS <= days <= ACTS_DAYS and not case.visit_since_injection:
        found.append(Need("due", f"Check-up due: toxin {days} days ago"))
    if practised := case.last_practice:
        if case.has_programme and (today - practised).days > _STOPPED_DAYS:
            found.append(Need("due", f"No practice here since {words.day(practised)}"))
        elif practised >= (case.last_visit or date.min):
            found.append(Need("news", f"Practised on {words.day(practised)}"))
    note = case.note
    if note and told(note) and not case.note_standing and note.day >= (case.last_visit or date.min):
        found.append(
            Need("news", f"Reports {_complaints(note)}" if _complaints(note) else "Has sent a note")
        )
    return found


def told(note: OwnNote) -> str:
    """Empty if there is nothing to tell."""
    said = "; ".join(filter(None, (_complaints(note), note.text and f"“{note.text}”")))
    return said and f"On {words.day(note.day)} they reported {said}"


def _complaints(note: OwnNote) -> str:
    return " and ".join(filter(None, (_EYE[note.eye or "fine"], _PAIN[note.pain or "none"])))
