"""A patient's language and their clinic's number, and whether this computer is their own."""

from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from hemiface.errors import HemifaceError
from hemiface.language import Language
from hemiface.store.places import data_folder, patient_folder
from hemiface.store.small_files import Versioned, read_json, write_json

SETTINGS, REPORTED, OWNER = "home.json", "reported.json", "own-computer.json"
LONGEST_PHONE = 40


class HomeSettings(Versioned, frozen=True):
    """Set at the clinic, and carried home with the programme."""

    language: Language = "en"
    clinic_phone: Annotated[str, Meta(max_length=LONGEST_PHONE)] = ""


class Owner(Versioned, frozen=True):
    """The patient whose computer this is. It is never packed."""

    patient: str
    language: Language | None = None  # their own choice, which goes before the clinic's


class _Reported(Versioned, frozen=True):
    until: date


def home_settings(patient: str) -> HomeSettings:
    return read_json(patient_folder(patient) / SETTINGS, HomeSettings) or HomeSettings()


def readable_settings(patient: str) -> HomeSettings:
    """For a form, where a file that cannot be read is mended by choosing again."""
    with suppress(HemifaceError):
        return home_settings(patient)
    return HomeSettings()


def save_home_settings(patient: str, settings: HomeSettings) -> None:
    if settings != readable_settings(patient):
        write_json(patient_folder(patient) / SETTINGS, settings)


def usual_phone() -> str:
    """The number that was last given to any patient, so that it is typed once."""
    paths = patient_folder("").parent.glob(f"*/{SETTINGS}")
    for path in sorted(paths, key=lambda each: -each.stat().st_mtime):
        with suppress(HemifaceError):
            if (settings := read_json(path, HomeSettings)) and settings.clinic_phone:
                return settings.clinic_phone
    return ""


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
        if found := read_json(folder / REPORTED, _Reported):
            return found.until
    return None


def note_report(patient: str, day: date) -> None:
    folder = patient_folder(patient)
    if day > (reported_until(folder) or date.min):
        write_json(folder / REPORTED, _Reported(day))
