"""An examination in its session, and a patient's visits. `visits_of` lists them."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from hemiface.clinic.logic.course import in_course
from hemiface.clinic.logic.entries import Entries, Rating, leading
from hemiface.clinic.logic.from_photos import asked
from hemiface.clinic.logic.record import UNDATED, VERSION, Examination, graded, with_warnings
from hemiface.clinic.storage.scores import read_note, read_ratings
from hemiface.clinic.storage.treatments import treatments_of
from hemiface.errors import HemifaceError
from hemiface.face.grading.classifier import default_model
from hemiface.store.contents import DAY
from hemiface.store.metadata import read_metadata, this_software
from hemiface.store.patients import Patient, load_patient, sessions_of
from hemiface.store.records import visit_log
from hemiface.store.session import Session

EXAMINATION = "examination"  # the name of a session's document
VISIT_KINDS = ("examination", "imported")
# Older versions worded the rest of that note differently.
_UNDATED_START = UNDATED.partition(":")[0].removesuffix(".")


class Visit(NamedTuple):
    key: str  # the same after its date is corrected, or it is moved or copied
    folder: Path
    examination: Examination  # judged with the patient's treatments
    ratings: tuple[Rating, ...]  # `Rating.is_blind` says which scores came before our estimate


def visits_of(code: str) -> tuple[list[Visit], list[str]]:
    """A patient's visits wherever they were recorded, the earliest first, and a sentence for each
    that cannot be read. Call `scores.reveal` for any whose estimate you show."""
    found, problems = _recorded_visits(code)
    judged = in_record(list(found.values()), code)
    visits = (Visit(v.key, folder, v, v.ratings) for folder, v in zip(found, judged, strict=True))
    return sorted(visits, key=lambda visit: visit.examination.taken_at), problems


def stored(session: Session) -> Examination | None:
    """The session's examination, judged with the patient's treatments."""
    examination = as_recorded(session)
    return examination and in_record([examination], session.metadata.patient)[0]


def as_recorded(session: Session) -> Examination | None:
    examination = session.get(EXAMINATION, Examination, VERSION)
    return examination and with_warnings(_filled_in(examination, session))


def as_replayed(session: Session) -> Examination:
    """For a session that holds no examination: any recording of the movements will do."""
    from hemiface.store.replay import replayed  # slow to load

    about, unprompted = session.metadata, replayed(session)
    examination = Examination(
        taken_at=about.started_at,
        asked=asked(unprompted.takes),
        takes=unprompted.takes,
        prompted=False,
        observed=unprompted.observed,
        doubts=unprompted.doubts,
        patient=about.patient,
        source=about.source,
        given_side=about.affected,
    )
    return graded(_filled_in(examination, session), default_model())


def in_record(examinations: Sequence[Examination], code: str) -> list[Examination]:
    """One patient's, each judged with their treatments and their other visits."""
    given, others = treatments_of(code), dict[Path, Examination]()
    if any(each.injections for each in given):
        others, _ = _recorded_visits(code, {each.key for each in examinations})
    both_sides = load_patient(code).both_sides
    return in_course([*examinations, *others.values()], given, both_sides)[: len(examinations)]


def entries_of(session: Session) -> Entries:
    """The entries of the leading rater."""
    return leading(read_ratings(session)).entries


def _recorded_visits(
    code: str, without: Collection[str] = ()
) -> tuple[dict[Path, Examination], list[str]]:
    found, problems = {}, []
    for folder in sessions_of(Patient(code)):
        try:
            if read_metadata(folder).kind in VISIT_KINDS and read_note(folder).key not in without:
                session = Session(folder)
                found[folder] = as_recorded(session) or as_replayed(session)
        except HemifaceError as error:
            problems.append(str(error))
    return found, problems


def _filled_in(examination: Examination, session: Session) -> Examination:
    about, note, ratings = session.metadata, read_note(session.folder), read_ratings(session)
    notes = tuple(each for each in examination.notes if not each.startswith(_UNDATED_START))
    undated = examination.undated or about.undated or notes != examination.notes
    if DAY in visit_log(session.folder).fields:  # it has been corrected
        examination, undated = replace(examination, taken_at=about.started_at), about.undated
    return replace(
        examination,
        # A document comes back in UTC, where a visit near midnight would be on another day.
        taken_at=examination.taken_at.astimezone(about.started_at.tzinfo),
        undated=undated,
        patient=about.patient,
        notes=(*notes, *[UNDATED] * undated),
        entries=leading(ratings).entries,
        key=note.key,
        ratings=ratings,
        hidden=note.hidden,
        tracker="" if about.software.tracker == this_software().tracker else about.software.tracker,
    )
