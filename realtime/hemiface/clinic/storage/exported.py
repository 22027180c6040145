"""A session's examination, as its export gives it."""

from msgspec.structs import asdict, replace

from hemiface.clinic.logic import record
from hemiface.clinic.logic.entries import Entries
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.storage.examination import entries_of, stored
from hemiface.store.session import Session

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


def exported(session: Session, deidentify: bool) -> dict[str, object]:
    return {"examination.json": _examination(session, deidentify)}


def _examination(session: Session, deidentify: bool) -> dict[str, object] | None:
    examination, entered = stored(session), entries_of(session)
    entries = replace(entered, treatment="") if deidentify else entered
    if examination is None:  # `grade` takes entries for any session
        return {"version": record.VERSION, "clinician": entries} if entered != Entries() else None
    fields = asdict(assessment(replace(examination, entries=entries)))
    if deidentify:
        fields = {name: fields[name] for name in _ANONYMOUS}
    return {**fields, "takes": examination.takes}
