"""A study's visits, from records and folders, with what its spreadsheets say of them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count, groupby
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from hemiface.clinic.intake.files import Warn
from hemiface.clinic.intake.grade_table import path_key
from hemiface.clinic.logic.course import in_course
from hemiface.clinic.logic.record import on_day
from hemiface.clinic.storage.examination import in_record, visits_of
from hemiface.clinic.storage.treatments import answers_of
from hemiface.clinic.study.reading import SourceIndex, StudySource, VisitReader, sources_in
from hemiface.clinic.study.score_table import ScoreRow
from hemiface.clinic.study.visit import RaterScore, StudyPatient, StudyVisit
from hemiface.errors import HemifaceError, printable
from hemiface.store.log import key_from
from hemiface.store.metadata import read_metadata
from hemiface.store.patients import (
    DEMO,
    find_patient,
    is_known,
    list_patients,
    load_patient,
    patient_of,
)
from hemiface.store.places import is_session, patient_folder
from hemiface.store.records import patient_log
from hemiface.tracking.runtime import ComputeDevice

_PLAINLY_A_CODE = re.compile(r"([A-Z]{1,2}|[a-z]|(?i:patient|subject|sub|case))?[-_ ]?[0-9]{1,5}")


@dataclass(frozen=True)
class StudyInputs:
    """With neither paths nor codes, a study is of every stored patient."""

    paths: Sequence[Path] = ()
    codes: Sequence[str] = ()
    rows: Sequence[ScoreRow] = ()
    mirrored: bool = False
    device: ComputeDevice = "auto"


class _Located(NamedTuple):
    row: ScoreRow
    sources: list[StudySource]  # all one patient's; its visit is among theirs
    # The row names an examination that is missing, so its visit can be found only by its day.
    by_day: bool


def gather_study(
    inputs: StudyInputs, warn: Warn, progress: Callable[[float], None] = lambda share: None
) -> list[StudyVisit]:
    """The visits by patient, and then by date. `warn` is called as soon as anything is left out, so
    that a slip in a spreadsheet does not show only after hours of video."""
    sources = _sources(inputs, warn)
    located = _located(inputs.rows, sources, warn)
    groups: dict[Path, list[StudySource]] = defaultdict(list)
    for source in sources:
        groups[patient_folder(source.patient)].append(source)
    rows: dict[Path, list[ScoreRow]] = defaultdict(list)
    for row, named, _ in located:
        rows[patient_folder(named[0].patient)].append(row)
    patients = {key: _patient(theirs[0], rows[key]) for key, theirs in groups.items()}

    reader, done = VisitReader(inputs.mirrored, inputs.device, warn), count()
    for key, theirs in groups.items():
        reader.read(patients[key], theirs, lambda: progress(next(done) / len(sources)))
        _merge_copies(theirs)
    _add_rows(located, warn)
    found = [visit for key in sorted(groups) for visit in _judged(groups[key], warn)]
    if not found:
        raise HemifaceError(
            "There is no visit here: give stored patients with --patient, or folders of sessions, "
            "videos or photos."
        )
    return found


def replace_names(visits: Sequence[StudyVisit]) -> None:
    """A folder may be named for a person. So a patient who is known by no record or session gets a
    code from their first visit's key, unless they already have one such as P-014."""
    for _, group in groupby(visits, lambda visit: id(visit.patient)):
        patient = (theirs := list(group))[0].patient
        coded = any(
            is_session(v.path) and read_metadata(v.path).patient for v in theirs if not v.unreadable
        )
        if not (coded or is_known(patient.code) or _PLAINLY_A_CODE.fullmatch(patient.code)):
            patient.code = f"patient-{key_from(theirs[0].examination.key)[:8]}"


def _sources(inputs: StudyInputs, warn: Warn) -> list[StudySource]:
    codes = [find_patient(code).code for code in inputs.codes]
    if not inputs.codes and not inputs.paths:
        patients, problems = list_patients()
        for problem in problems:
            warn(problem)
        # What was kept with no code may be of several people.
        codes = [each.code for each in patients if each.code not in ("", DEMO.code)]
    found: dict[Path, StudySource] = {}
    for code in dict.fromkeys(codes):
        try:
            visits, problems = visits_of(code)
        except HemifaceError as error:
            visits, problems = [], [str(error)]
        for problem in problems:
            warn(problem)
        for visit in visits:
            folder = visit.folder.resolve()
            found[folder] = StudySource(folder, code, coded=True, key=visit.key, stored=visit)
    for path in inputs.paths:
        if not (within := list(sources_in(path, warn))):
            warn(f"{printable(path)} holds no examination: give sessions, videos or photos.")
        for source in within:
            found.setdefault(source.path, source)
    return list(found.values())


def _located(
    rows: Sequence[ScoreRow], sources: Sequence[StudySource], warn: Warn
) -> list[_Located]:
    """A row that names both a patient and their files says whose those are."""
    index = SourceIndex(sources if rows else ())
    named = [index.named_by(row) if row.examination else [] for row in rows]
    claims: dict[StudySource, ScoreRow] = {}
    for row, found in zip(rows, named, strict=True):
        if row.patient and len(found) == 1:
            first = claims.setdefault(found[0], row)
            if path_key(first.patient) != path_key(row.patient):
                raise HemifaceError(
                    f"{row.where}: {first.where} gives “{row.examination}” to another patient: "
                    "correct one of them."
                )
            if path_key(found[0].patient) != path_key(row.patient):
                found[0].patient = row.patient
    by_patient: dict[tuple[str, ...], list[StudySource]] = defaultdict(list)
    for source in sources:
        by_patient[path_key(source.patient)].append(source)
    located = []
    for row, found in zip(rows, named, strict=True):
        by_day = bool(row.examination and not found)
        if not found and (row.day or not row.examination or not row.scores):
            found = by_patient.get(path_key(row.patient), [])
        if len({patient_folder(code) for code in {each.patient for each in found}}) == 1:
            located.append(_Located(row, found, by_day))
        elif found:
            warn(f"{row.where} fits several patients: add the patient, or more of the path.")
        else:
            what = "/".join(filter(None, (row.patient, row.examination)))
            warn(f"{row.where}: “{what}” is not in this study: write its folder's name, or code.")
    return located


def _patient(source: StudySource, rows: Iterable[ScoreRow]) -> StudyPatient:
    code, beside = source.patient, source.path.parent
    record = load_patient(code)
    if beside.name == record.folder.name and not record.folder.is_dir():  # another computer's
        record = patient_of(patient_log(beside), code)
    side = "both" if record.both_sides else record.affected
    patient = StudyPatient(record.code, side, record.onset, record.cause, answers_of(code))
    for row in rows:
        for fact, words in (("affected", "side"), ("onset", "onset")):
            known, given = getattr(patient, fact), getattr(row, fact)
            if known and given and known != given:
                raise HemifaceError(
                    f"{row.where}: the {words} of {code} is {given} here, and {known} in their "
                    "record or an earlier line: correct one of them."
                )
            setattr(patient, fact, known or given)
    return patient


def _merge_copies(sources: Sequence[StudySource]) -> None:
    """A visit that is in two places is one visit, with the scores of both."""
    first: dict[str, StudyVisit] = {}
    for source in sources:
        for place, visit in enumerate(source.visits):
            kept = source.visits[place] = first.setdefault(visit.examination.key, visit)
            scored = {_whose(score) for score in kept.scores}
            kept.scores += [score for score in visit.scores if _whose(score) not in scored]


def _whose(score: RaterScore) -> tuple[str, str]:
    return score.who, score.scale


def _visits(sources: Iterable[StudySource]) -> list[StudyVisit]:
    return list({id(visit): visit for source in sources for visit in source.visits}.values())


def _add_rows(located: Sequence[_Located], warn: Warn) -> None:
    days = defaultdict(set)
    for row, sources, by_day in located:
        if row.day and len(sources) == 1 and not by_day:
            days[sources[0]].add(row.day)
    for source, given in days.items():
        if len(given) == len(source.visits) == 1 and source.visits[0].examination.undated:
            visit = source.visits[0]
            visit.examination = replace(visit.examination, taken_at=on_day(*given), undated=False)
    for row, sources, by_day in located:
        visits = _visits(sources) if row.scores else []
        if row.day and (by_day or not row.examination or len(visits) > 1):
            dated = (visit for visit in visits if not visit.examination.undated)
            visits = [visit for visit in dated if visit.examination.day == row.day]
        if len(visits) == 1:
            _add_scores(visits[0], row, warn)
        elif visits:
            warn(f"{row.where} fits {len(visits)} visits: add the date, or the examination.")
        elif row.scores:
            warn(f"{row.where}: {sources[0].patient} has no such visit on {row.day}: check it.")


def _add_scores(visit: StudyVisit, row: ScoreRow, warn: Warn) -> None:
    for score in row.scores:
        earlier = [each.value for each in visit.scores if _whose(each) == _whose(score)]
        if not earlier:
            unseen = visit.hidden and score.blinding == "unstated"
            visit.scores.append(score._replace(blinding="blind") if unseen else score)
        elif score.value not in earlier:
            warn(
                f"{row.where}: this rater has already given that visit {earlier[-1]:g}, so "
                f"{score.value:g} is left out: keep one, or name another rater."
            )


def _judged(sources: Sequence[StudySource], warn: Warn) -> list[StudyVisit]:
    """With their treatments, once the spreadsheets have given the undated visits their days."""
    visits = _visits(sources)
    patient, examinations = visits[0].patient, [visit.examination for visit in visits]
    try:
        if not all(each.stored and not each.stored.examination.undated for each in sources):
            examinations = in_record(examinations, patient.code)
    except HemifaceError as error:
        warn(str(error))
        return []
    if patient.affected == "both" and not all(each.both_sides for each in examinations):
        examinations = in_course(examinations, (), both_sides=True)
    for visit, examination in zip(visits, examinations, strict=True):
        visit.examination = examination
    return sorted(visits, key=_sort_key)


def _sort_key(visit: StudyVisit) -> tuple[bool, float, str]:
    each = visit.examination
    return each.undated, 0 if each.undated else each.taken_at.timestamp(), each.key
