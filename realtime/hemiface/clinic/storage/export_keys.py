"""The numbers and the names under which visits are exported. They travel with the record."""

from collections.abc import Sequence
from contextlib import suppress

from hemiface.clinic.reports.redcap import instances
from hemiface.clinic.results.assessment import Assessment
from hemiface.errors import HemifaceError
from hemiface.store.log import typed
from hemiface.store.patients import editing
from hemiface.store.places import patient_folder
from hemiface.store.preferences import load_preferences, remember


def kept_instances(visits: Sequence[Assessment]) -> list[int]:
    """REDCap's instance for each. A patient's are kept, so that none is ever used twice."""
    numbers = dict(enumerate(instances(visits)))
    for folder, code in {patient_folder(v.patient): v.patient for v in visits if v.patient}.items():
        own = {n: v for n, v in enumerate(visits) if patient_folder(v.patient) == folder}
        with editing(code) as log:
            kept = typed(log.under("instance/"), dict[str, int])
            numbers |= zip(own, instances([*own.values()], kept), strict=True)
            for key, number in {
                visit.key: numbers[n] for n, visit in reversed(own.items())
            }.items():
                log.change(f"instance/{key}", number)
    return list(numbers.values())


def namespace_of(code: str) -> str:
    """What the ids of a patient's FHIR resources are made from."""
    with editing(code) as log:
        return str(log.value("namespace"))


def identifier_system(given: str = "") -> str:
    """Whose codes these are, for FHIR. Empty until the clinic names its own."""
    if given:
        with suppress(HemifaceError):
            remember(identifier_system=given)
    return given or load_preferences().identifier_system
