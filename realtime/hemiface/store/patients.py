"""Patients: a code and what is known of their palsy, in the folder that holds their sessions."""

import re
import secrets
from contextlib import suppress
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from hemiface.errors import HemifaceError
from hemiface.files import printable
from hemiface.practice.storage.practice import prescription, programme_path, save_programme
from hemiface.store import elsewhere, holdings
from hemiface.store.metadata import read_metadata
from hemiface.store.places import PICTURES, data_folder, is_session, patient_folder
from hemiface.store.preferences import load_preferences, remember
from hemiface.store.small_files import Versioned, read_json, write_json
from hemiface.vocabulary import Side

LONGEST_CODE = 60
DETAILS_FILE, IDENTITY_FILE = "patient.json", "identity.json"


class Patient(Versioned, frozen=True):
    code: str  # empty for what was kept with no code, which may be of several people
    affected: Side | None = None  # None if it is not known, or both are
    both_sides: bool = False
    onset: date | None = None
    cause: str = ""
    pictures: bool = False  # whether the clinic allows one picture of each pose to be kept

    @property
    def folder(self) -> Path:
        return patient_folder(self.code)


class Identity(Versioned, frozen=True):
    """Tells two people apart to whom different computers gave the same code."""

    token: str


DEMO = Patient("Demo (simulated)", "left")


def list_patients() -> tuple[list[Patient], list[str]]:
    """In order of code, and a sentence for each file that cannot be read."""
    patients, problems = [], []
    for folder in (data_folder() / "patients").glob("*/"):
        try:
            patient = read_json(folder / DETAILS_FILE, Patient)
        except HemifaceError as error:
            patient = None
            problems.append(str(error))
        if patient is None or patient.folder != folder:
            patient = _from_sessions(folder)
        if patient:
            patients.append(patient)
    if all(patient.code for patient in patients) and holdings.stay_files(""):
        patients.append(Patient(""))
    return sorted(patients, key=_sort_key), problems


def load_patient(code: str) -> Patient:
    """With only the code, if nothing more is known or can be read."""
    with suppress(HemifaceError):
        if code.strip() and (patient := read_json(patient_folder(code) / DETAILS_FILE, Patient)):
            return patient
    return Patient(code)


def is_known(code: str) -> bool:
    return (patient_folder(code) / DETAILS_FILE).exists() or bool(
        _from_sessions(patient_folder(code))
    )


def find_patient(code: str) -> Patient:
    """For a command that adds to a record. A mistyped code is refused, and does not start a new
    record."""
    folder = patient_folder(code)
    patient = code.strip() and (read_json(folder / DETAILS_FILE, Patient) or _from_sessions(folder))
    if not patient:
        raise HemifaceError(
            f"No patient here has the code “{code}”: check it, or add them with "
            "`hemiface patient --affected`."
        )
    return patient


def sessions_of(patient: Patient) -> list[Path]:
    """Those in their folder, and then those that were recorded elsewhere."""
    return [*_sessions_in(patient.folder), *elsewhere.sessions_elsewhere(patient.folder)]


def add_patient(code: str, affected: Side | None, **details: object) -> Patient:
    patient = replace(Patient(" ".join(printable(code).split()), affected), **details)
    if not patient.code:
        raise HemifaceError("Give the patient a code.")
    if (patient.folder / DETAILS_FILE).exists() or sessions_of(patient):
        raise HemifaceError(f"{patient.code} is in the list already: choose them there.")
    save_patient(patient)
    write_json(patient.folder / IDENTITY_FILE, Identity(secrets.token_hex(8)))
    return patient


def save_patient(patient: Patient) -> None:
    """The side in their programme is updated too, but sessions keep the side that they were
    recorded with. If pictures are no longer allowed, those that were kept are deleted."""
    programme = prescription(patient.code)
    read_json(patient.folder / DETAILS_FILE, Patient)  # a consent that cannot be read is not lost
    write_json(patient.folder / DETAILS_FILE, patient)
    remove_unwanted_pictures(patient)
    if programme and programme.affected != patient.affected:
        save_programme(programme_path(patient.code), replace(programme, affected=patient.affected))


def remove_unwanted_pictures(patient: Patient) -> None:
    for session in () if patient.pictures else sessions_of(patient):
        for path in (session / PICTURES).glob("*.jpg"):
            holdings.remove(path)


def delete_patient(patient: Patient) -> None:
    """All that `holdings.holdings` lists. It is refused while any of that is in use."""
    holdings.remove_all(patient.code)
    if patient_folder(load_preferences().patient) == patient.folder:
        remember(patient="")


def _sessions_in(folder: Path) -> list[Path]:
    return sorted(filter(is_session, folder.glob("*/")))


def _from_sessions(folder: Path) -> Patient | None:
    """For someone who was only ever named in a command: the side that was last given."""
    codes = (each.code for each in elsewhere.pointers(folder))
    found = next((Patient(code) for code in codes if patient_folder(code) == folder), None)
    for session in (*reversed(_sessions_in(folder)), *elsewhere.sessions_elsewhere(folder)):
        with suppress(HemifaceError):
            about = read_metadata(session)
            if patient_folder(about.patient) == folder:
                found = Patient(about.patient, about.affected if about.patient else None)
                if found.affected or not found.code:
                    break
    return found


def _sort_key(patient: Patient) -> tuple[bool, str]:
    """P2 comes before P10."""
    padded = re.sub(r"[0-9]+", lambda number: number[0].zfill(12), patient.code.casefold())
    return patient.code in ("", DEMO.code), padded
