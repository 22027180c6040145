"""A patient's language and their clinic's number, and whether this computer is their own."""

from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from hemiface.errors import HemifaceError
from hemiface.language import Language
from hemiface.store.log import Entry, Log, typed
from hemiface.store.patients import editing, log_of
from hemiface.store.places import data_folder, patient_folder, patient_folders
from hemiface.store.records import patient_log
from hemiface.store.small_files import Versioned, read_json, write_json

OWNER = "own-computer.json"
LONGEST_PHONE = 40


class HomeSettings(Struct, frozen=True):
    """Set at the clinic, and carried home with the programme."""

    language: Language = "en"
    clinic_phone: Annotated[str, Meta(max_length=LONGEST_PHONE)] = ""


class Owner(Versioned, frozen=True):
    """The patient whose computer this is. It is never packed."""

    patient: str
    language: Language | None = None  # their own choice, which goes before the clinic's


def home_settings(patient: str) -> HomeSettings:
    return log_of(patient).read("home/", HomeSettings)


def readable_settings(patient: str) -> HomeSettings:
    """For a form, which opens even if the record cannot be read."""
    with suppress(HemifaceError):
        return home_settings(patient)
    return HomeSettings()


def save_home_settings(patient: str, settings: HomeSettings) -> None:
    if settings != readable_settings(patient):
        with editing(patient) as log:
            log.write("home/", log.read("home/", HomeSettings), settings)


def usual_phone() -> str:
    """The number that was last given to any patient, so that it is typed once."""
    given: list[Entry] = []
    for folder in patient_folders():
        with suppress(HemifaceError):
            given += (each for each in patient_log(folder).heads("home/clinic_phone") if each.value)
    return str(max(given, key=lambda each: each.at).value) if given else ""


def owner() -> Owner | None:
    return read_json(data_folder() / OWNER, Owner)


def set_owner(new: Owner | None) -> None:
    if new is None:
        (data_folder() / OWNER).unlink(missing_ok=True)
    elif new != owner():
        write_json(data_folder() / OWNER, new)


def is_owner(patient: str) -> bool:
    return (found := owner()) is not None and patient_folder(found.patient) == patient_folder(
        patient
    )


def language_for(patient: str) -> Language:
    own = owner() if is_owner(patient) else None
    return (own.language if own else None) or home_settings(patient).language


def reported_until(folder: Path) -> date | None:
    """The day on which the patient last sent their practice. Nothing is known of later days."""
    with suppress(HemifaceError):
        return _reported(patient_log(folder))
    return None


def note_report(log: Log, day: date) -> None:
    if day > (_reported(log) or date.min):
        log.put("reported", day)


def _reported(log: Log) -> date | None:
    return max(typed(log.values("reported"), list[date]), default=None)
