"""The clinic's patients at a glance: who has a warning standing, and when each was last seen.

A patient's row is worked out when their record has changed, and kept in their folder until then.
"""

import os
from contextlib import suppress
from datetime import date

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hemiface import __version__
from hemiface.clinic.conflicts import conflicts_of, moves_in_dispute
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.storage.examination import Visit, visits_of
from hemiface.clinic.storage.treatments import treatments_of
from hemiface.errors import HemifaceError
from hemiface.private_files import private
from hemiface.store import elsewhere, records
from hemiface.store.log import id_from
from hemiface.store.metadata import DATABASE
from hemiface.store.own_notes import OwnNote, notes_of
from hemiface.store.patients import Patient, editing, list_patients, log_of
from hemiface.store.places import PATIENT_FILE, PROGRAMME_FILE, SUMMARY_FILE, VISIT_FILE

_VERSION = 1  # raise it when a rule of the warnings changes


class StandingWarning(Struct, frozen=True):
    """A warning of one visit, which nobody has acknowledged."""

    key: str
    day: date | None
    code: str


class CaseRow(Struct, frozen=True):
    """One patient of the caseload."""

    patient: Patient
    visits: int = 0
    last_visit: date | None = None
    standing: tuple[StandingWarning, ...] = ()
    last_injection: date | None = None
    visit_since_injection: bool = False
    last_practice: date | None = None
    has_programme: bool = False
    note: OwnNote | None = None  # the latest bad one that stands, or else the latest
    note_standing: bool = False
    conflicts: int = 0
    problems: tuple[str, ...] = ()


class _Summary(Struct, frozen=True):
    stamp: str
    row: CaseRow


def caseload() -> tuple[list[CaseRow], list[str]]:
    """In order of code, and a sentence for each file that cannot be read."""
    patients, problems = list_patients()
    moves = _moves()
    rows = [_kept_row(patient, moves) for patient in patients]
    return rows, list(dict.fromkeys([*problems, *(p for row in rows for p in row.problems)]))


def case_of(patient: Patient) -> CaseRow:
    return _kept_row(patient, _moves())


def acknowledge(code: str, rater: str = "") -> None:
    """Every warning and bad note that stands. A later one stands anew."""
    with records.locked():
        for visit in visits_of(code)[0]:
            if standing := _standing(visit):
                with records.editing_visit(visit.folder) as log:
                    for each in standing:
                        log.put(f"acknowledged/{each.code}", rater)
        if notes := _bad_notes(code):
            with editing(code) as log:
                for note in notes:
                    log.put(f"acknowledged/{note.key}", rater)


def _moves() -> list[str]:
    with suppress(HemifaceError):
        return moves_in_dispute(records.ledger())
    return []


def _kept_row(patient: Patient, moves: list[str]) -> CaseRow:
    path = f"{patient.folder}/{SUMMARY_FILE}"
    with suppress(OSError, msgspec.DecodeError), open(path, "rb") as file:  # noqa: PTH123
        kept = msgspec.json.decode(file.read(), type=_Summary)
        if kept.stamp == _stamp(patient, moves):
            return replace(kept.row, patient=patient)
    try:
        stamp = _stamp(patient, moves)
        row = _row(patient)
    except (HemifaceError, OSError) as error:
        return CaseRow(patient, problems=(str(error),) if patient.folder.exists() else ())
    with suppress(OSError, HemifaceError), records.locked():
        if not row.problems and stamp == _stamp(patient, moves):  # or it may hold what was deleted
            with open(path, "wb", opener=private) as draft:
                draft.write(msgspec.json.encode(_Summary(stamp, row)))
    return row


def _stamp(patient: Patient, moves: list[str]) -> str:
    """It changes with any file that the row is read from. Paths are strings here, for speed."""
    folder = patient.folder
    with os.scandir(folder) as listing:
        sessions = sorted(each.path for each in listing if each.is_dir())
    if f"{folder}{os.sep}{elsewhere.FOLDER}" in sessions:
        sessions += map(str, elsewhere.sessions_elsewhere(folder))
    paths = [f"{folder}/{PATIENT_FILE}", f"{folder}/{PROGRAMME_FILE}"]
    paths += [f"{each}/{name}" for each in sessions for name in (DATABASE, VISIT_FILE)]
    facts: list[object] = [_VERSION, __version__, moves]
    for path in paths:
        try:
            found = os.stat(path)  # noqa: PTH116
            facts += found.st_ino, found.st_mtime_ns, found.st_size
        except FileNotFoundError:
            pass
    return id_from(facts)


def _row(patient: Patient) -> CaseRow:
    (visits, problems), code = visits_of(patient.code), patient.code
    days = [visit.examination.day for visit in visits if visit.examination.when]
    injected = max((each.day for each in treatments_of(code) if each.injections), default=None)
    practised = (
        a.started_at.date() for a in elsewhere.described(patient.folder) if a.kind == "practice"
    )
    bad = _bad_notes(code)
    return CaseRow(
        patient,
        visits=len(visits),
        last_visit=max(days, default=None),
        standing=tuple(each for visit in visits for each in _standing(visit)),
        last_injection=injected,
        visit_since_injection=bool(injected and any(day > injected for day in days)),
        last_practice=max(practised, default=None),
        has_programme=(patient.folder / PROGRAMME_FILE).exists(),
        note=next(reversed(bad or notes_of(code)), None),
        note_standing=bool(bad),
        conflicts=len(conflicts_of(code)),
        problems=tuple(problems),
    )


def _standing(visit: Visit) -> list[StandingWarning]:
    each = visit.examination
    codes = assessment(each).warnings
    acknowledged = records.visit_log(visit.folder).under("acknowledged/") if codes else {}
    day = None if each.undated else each.day
    return [StandingWarning(visit.key, day, code) for code in codes if code not in acknowledged]


def _bad_notes(code: str) -> list[OwnNote]:
    acknowledged = log_of(code).under("acknowledged/")
    return [note for note in notes_of(code) if note.bad and note.key not in acknowledged]
