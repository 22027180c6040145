"""Patients and sessions in words."""

from datetime import datetime

from hemiface.clinic import words
from hemiface.clinic.caseload import CaseRow
from hemiface.clinic.history import SessionEntry
from hemiface.clinic.logic.course import Answers
from hemiface.clinic.logic.record import Examination, as_known
from hemiface.clinic.logic.treatment import Treatment
from hemiface.practice.logic.progress import smooth_words
from hemiface.screens import wording
from hemiface.screens.tiles import Row
from hemiface.store.holding_words import KINDS
from hemiface.store.patients import Patient


def code_of(patient: Patient) -> str:
    return patient.code or "With no code"


def side_of(patient: Patient) -> str:
    if not patient.code:
        return "Perhaps of several people"
    if patient.both_sides:
        return "Both sides affected"
    return (
        f"{patient.affected.capitalize()} side affected" if patient.affected else "Side not known"
    )


def palsy_of(patient: Patient) -> str:
    since = f"since {words.day(patient.onset)}" if patient.onset else ""
    return "  ·  ".join(filter(None, (side_of(patient), since, patient.cause)))


def case_row(case: CaseRow) -> Row:
    seen = f"Seen {words.day(case.last_visit)}" if case.last_visit else ""
    return Row(code_of(case.patient), palsy_of(case.patient), seen)


def earlier_warnings(case: CaseRow) -> str:
    last = case.standing[-1]
    names = words.warning_names(dict.fromkeys(each.code for each in case.standing))
    return f"{names}, at an earlier visit ({words.day(last.day)})."


def grade_of(examination: Examination) -> str:
    """The clinician's grade if there is one, and otherwise our estimate."""
    if own := examination.entries.house_brackmann:
        return f"Grade {words.numeral(own)}"
    if examination.hidden or not examination.asked:
        return "Scored" if examination.entries.scored else "Not scored"
    grade = examination.grade.house_brackmann
    return f"Estimated {words.numeral(grade)}" if grade else "No grade"


def session_row(entry: SessionEntry) -> Row:
    about, visit = entry.about, entry.examination
    if about is None:
        return Row("Cannot be read", entry.folder.name)
    when = visit.when if visit else None if about.undated else as_known(about.started_at)
    kind, details = KINDS[about.kind], [f"{when:%H:%M}" if isinstance(when, datetime) else ""]
    aside = ""
    if visit:
        lone = about.photos and visit.lone
        kind = "Photo" if lone else "Examination" if visit.asked else "Scores"
        aside = (
            words.pose(visit.takes[0].movement) if lone and not visit.ratings else grade_of(visit)
        )
        details += [", ".join(each.rater for each in visit.ratings if each.rater)]
        if visit.entries.house_brackmann and visit.grade.house_brackmann and not visit.hidden:
            details += [f"estimated {words.numeral(visit.grade.house_brackmann)}"]
        details += [
            "from photos" * (about.photos and len(visit.takes) > 1),
            "manual" * bool(visit.manual),
        ]
    if entry.frames and not about.photos:
        details += [wording.clock(entry.length_s) + " long", "with video" * about.video]
    if made := entry.practice and entry.practice.repetitions:
        aside = smooth_words(sum(each.clean for each in made), len(made))
    return Row(f"{words.day(when)}  ·  {kind}", "  ·  ".join(filter(None, details)), aside)


def treatment_row(treatment: Treatment) -> Row:
    return Row(
        f"{words.day(treatment.day)}  ·  {treatment.label}", words.dose(treatment) or "Treatment"
    )


def answers_row(answers: Answers) -> Row:
    return Row(f"{words.day(answers.day)}  ·  Questionnaires", words.answers(answers))
