"""Patients: what is known of their palsy, under the code that labels them on this computer."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from hemiface.errors import HemifaceError, printable
from hemiface.store import elsewhere, holdings, programmes, records, whereabouts
from hemiface.store.log import Log
from hemiface.store.places import UNNAMED, patient_folder, patient_folders, sessions_in
from hemiface.vocabulary import Side

LONGEST_CODE = 60
_DETAILS = "details/"


class Patient(Struct, frozen=True):
    code: str  # empty for what was kept with no code, which may be of several people
    affected: Side | None = None  # None if it is not known, or both are
    both_sides: bool = False
    onset: date | None = None
    cause: str = ""
    pictures: bool = False  # whether the clinic allows one picture of each pose to be kept

    @property
    def folder(self) -> Path:
        return patient_folder(self.code)


DEMO = Patient("Demo (simulated)", "left")


def log_of(code: str) -> Log:
    """Empty for no code, since those sessions may be of several people."""
    return records.patient_log(patient_folder(code)) if code.strip() else Log()


@contextmanager
def editing(code: str) -> Iterator[Log]:
    if not code.strip():
        raise HemifaceError("Give the patient a code.")
    whereabouts.finish()
    with records.editing_patient(patient_folder(code), printable(code).strip()) as log:
        yield log


def patient_of(log: Log, code: str = "") -> Patient:
    """While the consent to pictures is in dispute, no more are kept."""
    patient = log.read(_DETAILS, Patient, code=log.code or code)
    agreed = False not in log.values(whereabouts.CONSENT)
    both_sides = patient.both_sides and not patient.affected
    return replace(patient, both_sides=both_sides, pictures=patient.pictures and agreed)


def list_patients() -> tuple[list[Patient], list[str]]:
    """In order of code, and a sentence for each file that cannot be read."""
    whereabouts.finish()
    patients, problems = [], []
    for folder in patient_folders():
        try:
            patient = _listed(folder, records.patient_log(folder))
        except HemifaceError as error:
            patient = _listed(folder, Log())
            problems.append(str(error))
        if patient:
            patients.append(patient)
    if all(patient.code for patient in patients) and holdings.stay_files(patient_folder("")):
        patients.append(Patient(""))
    return sorted(patients, key=_sort_key), problems


def has_patients() -> bool:
    """Whether there are real patients. The demo's does not count."""
    return bool(set(patient_folders()) - {DEMO.folder, patient_folder("")})


def load_patient(code: str) -> Patient:
    """With only the code, if nothing more is known or can be read."""
    with suppress(HemifaceError):
        return patient_of(log_of(code), code)
    return Patient(code)


def side_of(code: str) -> Side | None:
    """The affected side that is on record."""
    with suppress(HemifaceError):
        return find_patient(code).affected
    return None


def is_known(code: str) -> bool:
    whereabouts.finish()
    return bool(log_of(code).code)


def find_patient(code: str) -> Patient:
    """For a command that adds to a record. A mistyped code is refused, and does not start a new
    record."""
    if is_known(code) and (patient := _listed(patient_folder(code), log_of(code))):
        return patient
    raise HemifaceError(
        f"No patient here has the code “{code}”: check it, or add them with "
        "`hemiface patient --affected`."
    )


def sessions_of(patient: Patient) -> list[Path]:
    """Those in their folder, and then those that were recorded elsewhere. One that was restored
    from a backup while its disk was away counts once."""
    own, away = sessions_in(patient.folder), elsewhere.sessions_elsewhere(patient.folder)
    with suppress(HemifaceError):
        here = {records.session_id(session) for session in own if away}
        away = [session for session in away if records.session_id(session) not in here]
    return [*own, *away]


def add_patient(code: str, affected: Side | None, **details: object) -> Patient:
    patient = replace(Patient(" ".join(printable(code).split()), affected), **details)
    with editing(patient.code) as log:
        if log.value("added") or sessions_of(patient):
            raise HemifaceError(f"{patient.code} is in the list already: choose them there.")
        _write(log, patient)
    return patient


def save_patient(patient: Patient) -> None:
    """Their programme follows the side, but sessions keep the one that they were recorded with.
    If pictures are no longer allowed, those that were kept are deleted."""
    with records.locked():
        with editing(patient.code) as log:
            before = patient_of(log)
            _write(log, patient)
        if before.affected != patient.affected:
            programmes.follow_side(patient.folder, patient.affected)
        whereabouts.drop_unwanted_pictures(patient.folder)


def delete_patient(patient: Patient) -> None:
    """All that `holdings.holdings` lists. It is refused while any of that is in use."""
    with records.locked():
        holdings.check_unused(folder := patient.folder)
        with whereabouts.editing_ledger() as ledger:
            for stay in holdings.stay_files(folder) if folder.name == UNNAMED else ():
                ledger.put(whereabouts.stay_field(stay), True)
            for session in sessions_of(patient) if folder.name == UNNAMED else ():
                with suppress(HemifaceError):
                    whereabouts.place(ledger, records.session_id(session), {UNNAMED}, set())
            with suppress(HemifaceError):  # a record that cannot be read can still be deleted
                for each in records.patient_ids(folder) - {UNNAMED}:
                    ledger.put(f"patient/{each}", True)
        holdings.remove_all(folder)


def _write(log: Log, patient: Patient) -> None:
    log.find("added", True)
    log.write(_DETAILS, old := patient_of(log), replace(patient, code=old.code))


def _listed(folder: Path, log: Log) -> Patient | None:
    """Someone who was only ever named in a command has the side that was last given."""
    patient = patient_of(log) if log.code and patient_folder(log.code) == folder else None
    for about in () if patient and log.value("added") else elsewhere.described(folder):
        if patient_folder(about.patient) == folder:
            side = about.affected if about.patient else None
            patient = replace(patient or Patient(about.patient), affected=side)
            if side or not about.patient:
                break
    return patient


def _sort_key(patient: Patient) -> tuple[bool, str]:
    """P2 comes before P10."""
    padded = re.sub(r"[0-9]+", lambda number: number[0].zfill(12), patient.code.casefold())
    return patient.code in ("", DEMO.code), padded
