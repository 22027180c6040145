"""Fields that were edited in two places, in words, and settling them."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from hemiface.clinic import words
from hemiface.clinic.logic.treatment import Treatment
from hemiface.errors import HemifaceError
from hemiface.store import contents, programmes, records, whereabouts
from hemiface.store.log import POSES, Entry, Log, id_from, is_disputable, typed
from hemiface.store.metadata import read_metadata
from hemiface.store.patients import Patient, log_of, sessions_of
from hemiface.store.places import parts_of, patient_folder

_NAMES = {
    "affected": "affected side",
    "pictures": "consent to pictures",
    "scale": "distance between the eyes",
    "annotations": "annotation",
    "verdicts": "verdict on a flag",
    "corrections": "moved point",
    POSES: "poses and points",
    **words.SCALE_NAMES,
    **words.QUESTIONNAIRES,
}


class Conflict(NamedTuple):
    """One field with several values. The first is in use until it is settled."""

    key: str  # the same on every computer
    about: str
    choices: list[str]
    field: str
    values: list[Any]
    session: Path | None  # whose field it is, if not the patient's or the ledger's


def conflicts_of(code: str) -> list[Conflict]:
    found = [_conflict(log, field) for log in [log_of(code)] for field in log.in_dispute()]
    ledger = records.ledger()
    for session in sessions_of(Patient(code)):
        with suppress(HemifaceError):
            if moves_in_dispute(ledger, [field := f"visit/{records.session_id(session)}"]):
                found.append(_conflict(ledger, field, session)._replace(session=None))
            for part in parts_of(session):
                log = records.visit_log(part)
                found += [_conflict(log, field, part) for field in log.in_dispute()]
    return found


def moves_in_dispute(ledger: Log, fields: list[str] | None = None) -> list[str]:
    """The visits that were moved to two patients. A deletion leaves nothing to settle."""
    visits = (each for each in fields or sorted(ledger.fields) if each.startswith("visit/"))
    return [field for field in visits if len(_owners(ledger, field)) > 1]


def settle(code: str, conflict: Conflict, choice: int) -> None:
    """`choice` counts from 0."""
    field, value, folder = conflict.field, conflict.values[choice], patient_folder(code)
    with records.locked():
        if conflict not in conflicts_of(code):
            raise HemifaceError("That has been changed meanwhile: look at it again.")
        if field.startswith("visit/"):
            with whereabouts.editing_ledger() as ledger:
                ledger.put(field, value)
        elif conflict.session:
            with records.editing_visit(conflict.session) as log:
                log.put(field, value)
            contents.apply(conflict.session, log)
        else:
            with records.editing_patient(folder) as log:
                programmes.take_in(folder, log)
                log.put(field, value)
                programmes.prepare(folder, log)
            programmes.bring_out(folder)
            whereabouts.drop_unwanted_pictures(folder)


def history_of(code: str) -> list[str]:
    """A line for each value that is no longer in use, and was not deleted."""
    logs: list[tuple[Log, Path | None]] = [(log_of(code), None)]
    logs += [(records.visit_log(session), session) for session in sessions_of(Patient(code))]
    return [
        f"{_about(log, entry.field, session)} was {_said(entry)}"
        for log, session in logs
        for entry in log.entries(is_disputable)
        if entry.value is not None and entry.value not in log.values(entry.field)
    ]


def _owners(ledger: Log, field: str) -> list[Entry]:
    """One entry for each."""
    found: list[Entry] = []
    for entry in ledger.heads(field):
        if not any(set(entry.value[1]) & set(each.value[1]) for each in found):
            found.append(entry)
    return found if all(each.value[1] for each in found) else []


def _conflict(log: Log, field: str, session: Path | None = None) -> Conflict:
    heads = log.heads(field)
    entries = [next(e for e in heads if e.value == value) for value in log.values(field)]
    entries = _owners(log, field) if field.startswith("visit/") else entries
    key = id_from(field, [each.id for each in entries])[:6]
    values, choices = [each.value for each in entries], list(map(_said, entries))
    return Conflict(key, _about(log, field, session), choices, field, values, session)


def _about(log: Log, field: str, session: Path | None) -> str:
    kind, *middle, last = field.split("/") if "/" in field else ("", field)
    name = {"visit": "patient", "treatment": kind}.get(kind) or _NAMES.get(kind)
    name = name or _NAMES.get(last, last.replace("_", " "))
    if kind == "score":
        name += f" by {words.rater(log.value(f'rater/{middle[0]}')['name'])}"
    elif kind == "answers":
        name += f" of {middle[0]}"
    if session:
        name = f"Session of {words.day(read_metadata(session).started_at)}: {name}"
    return name[0].upper() + name[1:]


def _said(entry: Entry) -> str:
    kind, value = entry.field.partition("/")[0], entry.value
    if value is None:
        text = "none"
    elif kind == "visit":
        folder = whereabouts.folder_of(set(value[1]), whereabouts.patients_by_id())
        text = whereabouts.code_in(folder) or "someone who is not on this computer"
    elif kind == "treatment":
        text = f"{words.day((given := typed(value, Treatment)).day)}, {words.treatment(given)}"
    elif kind == contents.DAY:
        text = value["started_at"][:10]
    elif kind == POSES:
        text = "as corrected" if entry.origin == "edit" else "as they were kept"
    elif kind == programmes.PROGRAMME:
        text = " ".join(value.encode("latin-1", "replace").decode(errors="replace").split())
    elif entry.field.endswith("/house_brackmann"):
        text = words.numeral(value, "none")
    elif isinstance(value, dict):
        shown = (pair for pair in value.items() if pair[0] not in ("id", "analysis"))
        text = ", ".join(f"{name.replace('_', ' ')} {each}" for name, each in shown)
    else:
        text = {"True": "yes", "False": "no", "": "none"}.get(str(value), str(value))
    return (
        f"{text} (entered {datetime.fromtimestamp(entry.at):%d %b %Y %H:%M})" if entry.at else text
    )
