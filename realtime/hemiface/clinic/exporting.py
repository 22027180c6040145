"""Visits as the files that other systems take, with what their patients' records hold."""

from collections.abc import Callable, Sequence

from hemiface.clinic.logic.record import Examination
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.reports import examinations, fhir, redcap
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.storage.export_keys import identifier_system, kept_instances, namespace_of
from hemiface.clinic.storage.treatments import answers_of, treatments_of
from hemiface.store.places import patient_folder

TABLE, BUNDLE = "examinations.csv", "fhir.json"
ALL = (TABLE, "data_dictionary.csv", "ratings.csv", "treatments.csv", "questionnaires.csv", BUNDLE)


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
