"""Visits as the files that other systems take, with what their patients' records hold."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from hemiface.clinic.logic.record import Examination
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.reports import examinations, fhir, redcap
from hemiface.clinic.reports.redcap import instances
from hemiface.clinic.results.assessment import Assessment, assessment
from hemiface.clinic.storage.treatments import answers_of, treatments_of
from hemiface.errors import HemifaceError
from hemiface.store.log import typed
from hemiface.store.patients import editing
from hemiface.store.places import patient_folder
from hemiface.store.preferences import load_preferences, remember

TABLE, BUNDLE = "examinations.csv", "fhir.json"
ALL = (TABLE, "data_dictionary.csv", "ratings.csv", "treatments.csv", "questionnaires.csv", BUNDLE)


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


def exports(
    visits: Sequence[Examination],
    names: Sequence[str] = ALL,
    name: str = "",
    system: str = "",
    marked: Sequence[Treatment] = (),
) -> dict[str, bytes]:
    """By the names in `ALL`. A table with no rows is left out. `name` is the patient's, and
    `marked` are treatments that are not on record."""
    assessed = list(map(assessment, visits))
    codes = {patient_folder(each.patient): each.patient for each in visits if each.patient}.values()
    answers = {code: answers_of(code) for code in codes}
    given = {code: [*treatments_of(code), *marked] for code in codes}
    makers: list[tuple[object, Callable[[], bytes]]] = [
        (True, lambda: redcap.table(assessed, kept_instances(assessed), answers)),
        (True, lambda: redcap.dictionary(assessed[0])),
        (any(each.ratings for each in assessed), lambda: redcap.ratings_table(assessed)),
        (any(given.values()), lambda: examinations.treatments_table(given)),
        (any(answers.values()), lambda: examinations.answers_table(answers)),
        (
            True,
            lambda: fhir.bundle(
                assessed, identifier_system(system), name, given, answers, namespace_of
            ),
        ),
    ]
    named = zip(ALL, makers, strict=True)
    return {file: make() for file, (filled, make) in named if filled and file in names}
