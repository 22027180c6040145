"""All that is kept of one patient, read for their page."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from math import inf
from pathlib import Path

from hemiface.clinic import change_words, charts
from hemiface.clinic.charts import CourseChart
from hemiface.clinic.documents import letter
from hemiface.clinic.logic.change import ChangeVerdict
from hemiface.clinic.logic.course import Answers, treatments
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.logic.weekly import smile_trend
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.results.comparison import Comparison, compare
from hemiface.clinic.storage.examination import Visit, as_recorded, in_record
from hemiface.clinic.storage.photos import shots_of
from hemiface.clinic.storage.treatments import answers_of, treatments_of
from hemiface.errors import HemifaceError
from hemiface.practice.logic.progress import Practice
from hemiface.practice.storage.practice import read_practice
from hemiface.store.metadata import Metadata
from hemiface.store.patients import Patient, load_patient, sessions_of
from hemiface.store.session import Session


@dataclass(frozen=True)
class SessionEntry:
    """One session. One that cannot be read has only its folder, and a `problem`."""

    folder: Path
    about: Metadata | None = None
    length_s: float = 0.0
    frames: int = 0
    examination: Examination | None = None
    practice: Practice | None = None
    problem: str = ""
    has_photos: bool = False  # their points, with or without their pictures


@dataclass(frozen=True)
class PatientRecord:
    entries: list[SessionEntry] = field(default_factory=list)  # the newest first
    visits: list[Visit] = field(default_factory=list)  # the earliest first, as are the next two
    treatments: list[Treatment] = field(default_factory=list)
    answers: list[Answers] = field(default_factory=list)
    charts: list[CourseChart] = field(default_factory=list)
    treated_days: list[date] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    change: Comparison | None = None  # to the latest visit
    trend: tuple[ChangeVerdict, str] | None = None  # where it should lead in place of that
    change_hidden: bool = False  # whether our estimate is hidden for either of those two visits

    @property
    def dated(self) -> list[Visit]:
        return [visit for visit in self.visits if visit.examination.when]


def read_record(patient: Patient) -> PatientRecord:
    try:
        given, answers = treatments_of(patient.code), answers_of(patient.code)
    except HemifaceError as error:  # without them, no visit can be judged
        return PatientRecord(
            [SessionEntry(folder, problem=str(error)) for folder in sessions_of(patient)],
            advice=[str(error)],
        )
    entries = read_history(patient)
    visits = [Visit(v.key, e.folder, v, v.ratings) for e in entries[::-1] if (v := e.examination)]
    dated = [visit for visit in visits if visit.examination.when]
    examinations = [visit.examination for visit in dated]
    assessed, hidden = (
        list(map(assessment, examinations)),
        {v.key for v in examinations if v.hidden and v.asked},
    )
    smiles = smile_trend(examinations) if any(v.lone for v in examinations) else None
    before = earlier_than(dated[-1], dated) if dated else None
    change = before and compare(before.examination, examinations[-1])
    shown = [each for each in examinations if each.lone or each.key not in hidden]
    return PatientRecord(
        *(entries, visits, given, answers),
        charts=[
            *charts.score_charts(assessed, hidden),
            *([charts.smile_chart(smiles)] if smiles else []),
            *charts.answer_charts(answers),
            *charts.movement_charts([each for each in assessed if each.key not in hidden]),
        ],
        treated_days=[each.day for each in treatments(examinations, given)],
        advice=change_words.standing_advice(examinations or [v.examination for v in visits[-1:]]),
        change=change,
        trend=change_words.course(shown, change) if change else None,
        change_hidden=bool(before and hidden & {before.key, dated[-1].key}),
    )


def read_history(patient: Patient) -> list[SessionEntry]:
    """The newest comes first."""
    entries = list(map(_entry, sessions_of(patient)))
    judged = iter(in_record([e.examination for e in entries if e.examination], patient.code))
    entries = [replace(e, examination=next(judged)) if e.examination else e for e in entries]
    return sorted(entries, key=lambda e: -e.about.started_at.timestamp() if e.about else inf)


def background(code: str) -> str:
    patient = load_patient(code)
    return letter.background(patient.affected, patient.both_sides, patient.onset, patient.cause)


def earlier_than(visit: Visit | Examination, visits: Sequence[Visit]) -> Visit | None:
    """The best earlier visit to compare with. For a whole examination, that is the last whole
    one."""
    now = visit.examination if isinstance(visit, Visit) else visit
    before = [v for v in visits if v.examination.when and v.examination.taken_at < now.taken_at]
    alike = [v for v in before if (len(v.examination.done) > 1) == (len(now.done) > 1)]
    return (alike or before)[-1] if before and now.when else None


def fresh_summary(visit: Examination, before: Examination | None) -> str:
    return letter.summary(visit, before, background(visit.patient), answers_of(visit.patient))


def _entry(folder: Path) -> SessionEntry:
    try:
        session = Session(folder)
        (first_s, last_s), (practices, _) = session.span_s, read_practice([folder])
        practice = next(iter(practices), None)
        examination = as_recorded(session)
        has_photos = bool(examination and shots_of(session))
        known = (session.metadata, last_s - first_s, len(session), examination, practice)
        return SessionEntry(folder, *known, has_photos=has_photos)
    except HemifaceError as error:
        return SessionEntry(folder, problem=str(error))
