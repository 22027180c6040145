"""The numbers and the identifier's system under which visits have been exported."""

import uuid
from collections.abc import Sequence
from contextlib import suppress

from hemiface.clinic.reports.redcap import instances
from hemiface.clinic.results.assessment import Assessment
from hemiface.clinic.storage.scores import key_from
from hemiface.errors import HemifaceError
from hemiface.store.elsewhere import note_elsewhere
from hemiface.store.places import patient_folder
from hemiface.store.preferences import load_preferences, remember
from hemiface.store.small_files import Versioned, read_json, write_json


class _Instance(Versioned, frozen=True):
    key: str
    number: int


def kept_instances(visits: Sequence[Assessment]) -> list[int]:
    """REDCap's instance for each. A patient's are kept, so that none is ever used twice."""
    numbers = dict(enumerate(instances(visits)))
    for folder in {patient_folder(each.patient) for each in visits if each.patient}:
        files = (read_json(path, _Instance) for path in folder.glob("instances/[!.]*.json"))
        kept = {file.key: file.number for file in files if file}
        own = {n: v for n, v in enumerate(visits) if patient_folder(v.patient) == folder}
        for (n, visit), number in zip(own.items(), instances([*own.values()], kept), strict=True):
            numbers[n] = number
            if visit.key not in kept:
                kept[visit.key] = number
                note_elsewhere(visit.patient, "export")
                path = folder / "instances" / f"{key_from(visit.key)}.json"
                write_json(path, _Instance(visit.key, number))
    return list(numbers.values())


def identifier_system(given: str = "") -> str:
    """Whose codes these are, for FHIR. Until the clinic names its own, it is this installation."""
    system = given or load_preferences().identifier_system or f"urn:uuid:{uuid.uuid4()}"
    with suppress(HemifaceError):
        remember(identifier_system=system)
    return system
