"""What an examination or practice left in a session, as JSON."""

from msgspec.structs import asdict, replace

from hemiface.clinic.logic import record
from hemiface.clinic.logic.entries import Entries
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.storage.examination import entries_of, stored
from hemiface.lab.export.episodes import Names
from hemiface.practice.logic.programme import Programme
from hemiface.practice.logic.repetition import Repetition
from hemiface.practice.storage.practice import PROGRAMME, REPETITION
from hemiface.store.session import Session

FILES = ("examination.json", "practice.json")
# The fields of a de-identified export. They are listed so that a field added to the assessment
# cannot leak. Notes are left out since they name files, and so are the protocol, the model and its
# caveat, which may be the user's own.
_ANONYMOUS = (
    "warnings",
    "advice",
    *("version", "house_brackmann", "probabilities", "affected", "affected_given", "reason"),
    *("withheld", "reasons", "missing", "scored_side", "fngs", "sunnybrook", "auto_eface"),
    *("involuntary", "poses", "clinician"),
)

Document = dict[str, object]


def documents(session: Session, names: Names) -> dict[str, Document]:
    """By file name; only those that the session has."""
    found = (_examination(session, names), _practice(session, names))
    return {name: each for name, each in zip(FILES, found, strict=True) if each}


def _examination(session: Session, names: Names) -> Document | None:
    examination, entered = stored(session), entries_of(session)
    entries = replace(entered, treatment=names.text(entered.treatment))
    if examination is None:  # `grade` takes entries for any session
        return {"version": record.VERSION, "clinician": entries} if entered != Entries() else None
    fields = asdict(assessment(replace(examination, entries=entries)))
    if names.deidentify:
        fields = {name: fields[name] for name in _ANONYMOUS}
    return {**fields, "takes": examination.takes}


def _practice(session: Session, names: Names) -> Document | None:
    if (programme := session.get(PROGRAMME, Programme)) is None:
        return None
    return {
        "version": 1,
        "programme": replace(programme, name=names.text(programme.name)),
        "repetitions": session.log(REPETITION, Repetition),
    }
