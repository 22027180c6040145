"""What programmes and packs need to know of the list of patients."""

import os

from hemiface.store.patients import DEMO, Patient, list_patients
from hemiface.store.places import patient_folder
from hemiface.store.small_files import write_json
from hemiface.vocabulary import Side

_FILE = "patient.json"


def side_of(code: str) -> Side | None:
    """The affected side that is on record."""
    folder = patient_folder(code)
    return next((each.affected for each in list_patients()[0] if each.folder == folder), None)


def has_patients() -> bool:
    """Whether there are real patients. The demo's does not count."""
    folders = set(patient_folder("").parent.glob("*/"))
    return bool(folders - {DEMO.folder, patient_folder("")})


def introduce(code: str, affected: Side | None) -> None:
    """Puts a patient who came in a pack on the list. The entry is dated as old, so that the
    clinic's own always wins over it."""
    if not (path := patient_folder(code) / _FILE).exists():
        write_json(path, Patient(code, affected))
        os.utime(path, (0, 0))
