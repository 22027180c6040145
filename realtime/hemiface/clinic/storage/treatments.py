"""A patient's treatments and questionnaires, a file each."""

import secrets
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from hemiface.clinic.logic.course import Answers
from hemiface.clinic.logic.treatment import MOST_INJECTIONS, Treatment
from hemiface.errors import HemifaceError
from hemiface.store.holdings import remove
from hemiface.store.places import ANSWERS, TREATMENTS, patient_folder
from hemiface.store.small_files import Versioned, read_json, write_json


class _TreatmentFile(Versioned, frozen=True):
    treatment: Treatment


class _AnswersFile(Versioned, frozen=True):
    answers: Answers


def treatments_of(code: str) -> list[Treatment]:
    """By date. One that cannot be read is an error, since it decides what is warned of."""
    files = {path: read_json(path, _TreatmentFile) for path in _files(code, TREATMENTS)}
    found = (replace(file.treatment, key=path.stem) for path, file in files.items() if file)
    return sorted(found, key=lambda each: (each.day, each.key))


def last_injections(code: str, before: date) -> Treatment | None:
    earlier = (each for each in reversed(treatments_of(code)) if each.day < before)
    return next((each for each in earlier if each.injections), None)


def save_treatment(code: str, treatment: Treatment) -> Treatment:
    """With a key, it replaces that one."""
    if treatment.injections and not treatment.product.strip():
        raise HemifaceError("Name the product: the units of one are not those of another.")
    if len(treatment.injections) > MOST_INJECTIONS:
        raise HemifaceError(f"These are over {MOST_INJECTIONS} injections: check them.")
    treatment = replace(treatment, key=treatment.key or secrets.token_hex(6))
    path = patient_folder(code) / TREATMENTS / f"{treatment.key}.json"
    write_json(path, _TreatmentFile(treatment))
    return treatment


def delete_treatment(code: str, treatment: Treatment) -> None:
    remove(patient_folder(code) / TREATMENTS / f"{treatment.key}.json")


def answers_of(code: str) -> list[Answers]:
    """By date."""
    files = (read_json(path, _AnswersFile) for path in _files(code, ANSWERS))
    return [file.answers for file in files if file]


def save_answers(code: str, answers: Answers) -> None:
    """They replace that day's. With no total, that day is deleted."""
    path = patient_folder(code) / ANSWERS / f"{answers.day}.json"
    if answers.totals:
        write_json(path, _AnswersFile(answers))
    else:
        remove(path)


def _files(code: str, name: str) -> list[Path]:
    """A patient with no code has none, since those sessions may be of several people."""
    return sorted((patient_folder(code) / name).glob("[!.]*.json")) if code.strip() else []
