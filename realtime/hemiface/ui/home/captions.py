"""Patients and sessions in words."""

from hemiface.coaching.progress import smooth_words
from hemiface.examination import words
from hemiface.examination.record import Examination
from hemiface.pipeline.exam.history import Entry
from hemiface.sessions.metadata import SessionKind
from hemiface.sessions.patients import Patient
from hemiface.ui import wording
from hemiface.ui.home.parts import Row

_KINDS: dict[SessionKind, str] = {
    "monitor": "Recording",
    "examination": "Examination",
    "practice": "Practice",
    "bedside": "Bedside",
    "imported": "Video",
}


def code_of(patient: Patient) -> str:
    return patient.code or "With no code"


def side_of(patient: Patient) -> str:
    if not patient.code:
        return "Perhaps of several people"
    return (
        f"{patient.affected.capitalize()} side affected" if patient.affected else "Side not known"
    )


def grade_of(examination: Examination) -> str:
    grade = examination.grade.house_brackmann
    return f"Grade {words.numeral(grade)}" if grade else "No grade"


def when(examination: Examination) -> str:
    return f"{words.day(examination.taken_at)}, {examination.taken_at:%H:%M}"


def session_row(entry: Entry) -> Row:
    about = entry.about
    if about is None:
        return Row("Cannot be read", entry.folder.name)
    kind = "Examination" if entry.examination else _KINDS[about.kind]
    details = [f"{about.started_at:%H:%M}"]
    if about.photos:
        details.append("from photos")
    elif entry.frames:
        details += [wording.clock(entry.length_s) + " long", "with video" * about.video]
    aside = grade_of(entry.examination) if entry.examination else ""
    if made := entry.practice and entry.practice.repetitions:
        aside = smooth_words(sum(each.clean for each in made), len(made))
    title = f"{words.day(about.started_at)}  ·  {kind}"
    return Row(title, "  ·  ".join(filter(None, details)), aside)
