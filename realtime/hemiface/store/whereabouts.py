"""Moves and deletions. Each is first an entry of the ledger, and then the disk is made to agree.

The ledger holds only ids. `patient/ID` is whether they are deleted. `visit/ID` is the ids of the
patient who had a session, and of the one who now has it: none if it is deleted. `stay/ID` is a
deleted stay of nobody's.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from hemiface.errors import HemifaceError, printable
from hemiface.private_files import make_private, write_whole
from hemiface.store import contents, elsewhere, holdings, records
from hemiface.store.log import Entry, Log, id_from
from hemiface.store.metadata import VIDEO, read_metadata, write_metadata
from hemiface.store.places import (
    PATIENT_FILE,
    PICTURES,
    SUMMARY_FILE,
    UNNAMED,
    data_folder,
    free_name,
    parts_of,
    patient_folder,
    patient_folders,
)
from hemiface.store.preferences import load_preferences, remember

CONSENT, FILM_BY_CONSENT = "details/pictures", "film_by_consent"
_UNFINISHED = ".ledger-unfinished"


def is_deleted(ledger: Log, patient: set[str]) -> bool:
    return any(True in ledger.values(f"patient/{each}") for each in patient)


def concerned(ledger: Log, field: str) -> set[str]:
    """The ids of every patient whom a field of the ledger speaks of."""
    kind, _, own = field.partition("/")
    entries = ledger.fields.get(field, {}).values()
    return {i for e in entries for ids in e.value for i in ids} if kind == "visit" else {own}


def about(ledger: Log, patient: set[str]) -> list[Entry]:
    return ledger.entries(lambda field: patient & concerned(ledger, field))


def owner(ledger: Log, session: str, patient: set[str]) -> set[str]:
    """Whose a session is that lies with that patient. Nobody's, if it or they are deleted."""
    field = f"visit/{session}"
    # Two sessions of the first version can have one id, so a move is not taken for anyone else's.
    if field in ledger.fields and (UNNAMED in patient or patient & concerned(ledger, field)):
        owners = [set(to) for _, to in ledger.values(field)]
        patient = owners[0] if all(owners) else set()
    return set() if is_deleted(ledger, patient) else patient


def place(ledger: Log, session: str, had: set[str], has: set[str]) -> None:
    ledger.put(f"visit/{session}", [sorted(had), sorted(has)])


def give(session: Path, code: str, to: set[str]) -> None:
    """Moves a session of that patient's to another or, with no ids, deletes it."""
    folder = patient_folder(code)
    with editing_ledger() as ledger:
        records.upgrade_session(session)
        enrol(code)
        elsewhere.note(folder, session)
        place(ledger, records.session_id(session), records.patient_ids(folder), to)


def stay_field(stay: Path) -> str:
    return f"stay/{id_from(stay.name)}"


def patients_by_id() -> dict[str, Path]:
    """Those that can be read."""
    found = {UNNAMED: patient_folder("")}
    for folder in patient_folders():
        with suppress(HemifaceError):
            found |= dict.fromkeys(records.patient_ids(folder), folder)
    return found


def folder_of(patient: set[str], known: dict[str, Path]) -> Path:
    """A visit that was moved to someone who is not here waits among those with no code."""
    return next((known[each] for each in sorted(patient) if each in known), patient_folder(""))


@contextmanager
def editing_ledger() -> Iterator[Log]:
    """Afterwards the disk agrees with it. If that is cut short, `finish` takes it up."""
    with records.locked():
        yield (ledger := records.ledger())
        if ledger.fields:
            write_whole(data_folder() / _UNFINISHED, b"")
            records.save_ledger(ledger)
            _follow(ledger)


def finish() -> None:
    """Completes the moves and deletions that a kill, or something in use, held up."""
    if (data_folder() / _UNFINISHED).exists():
        with suppress(HemifaceError, OSError), editing_ledger():
            pass


def enrol(code: str, session: Path | None = None) -> None:
    """Gives a patient their id before anything is first kept under their code, and notes a session
    that lies outside their folder. A failure here is no reason to stop a recording or a watch."""
    with suppress(HemifaceError, OSError):
        finish()
        if code.strip() and not ((folder := patient_folder(code)) / PATIENT_FILE).exists():
            with records.editing_patient(folder, printable(code).strip()):
                pass
        if code.strip() and session:
            elsewhere.note(folder, session)


def code_in(folder: Path) -> str:
    return "" if folder.name == UNNAMED else records.patient_log(folder).code


def drop_unwanted_pictures(folder: Path) -> None:
    """They stay while the consent is in dispute, or cannot be read."""
    if folder.name != UNNAMED and True not in records.patient_log(folder).values(CONSENT):
        for session in elsewhere.all_sessions(folder):
            drop_pictures(session)


def drop_pictures(session: Path) -> None:
    holdings.remove(session / PICTURES)
    with suppress(HemifaceError):
        if (session / VIDEO).exists() and records.visit_log(session).value(FILM_BY_CONSENT):
            write_metadata(session, replace(read_metadata(session), video=False))
            holdings.remove(session / VIDEO)


def _follow(ledger: Log) -> None:
    """One patient's fault holds up nobody else's, and is raised at the end."""
    holdings.clear_abandoned()
    known, faults = patients_by_id(), []
    named = {UNNAMED}.union(*(concerned(ledger, field) for field in ledger.fields))
    for folder in sorted({known[each] for each in named if each in known}):
        try:
            _follow_for(ledger, folder, known)
        except HemifaceError as error:
            faults.append(error)
    if faults:
        raise faults[0]
    (data_folder() / _UNFINISHED).unlink()


def _follow_for(ledger: Log, folder: Path, known: dict[str, Path]) -> None:
    ids = records.patient_ids(folder)
    if deleted := is_deleted(ledger, ids):
        holdings.check_unused(folder)
    for session in elsewhere.all_sessions(folder):
        try:
            now = owner(ledger, records.session_id(session), ids)
        except HemifaceError:
            continue
        if not now:
            holdings.delete_session(session, folder)
        elif (target := folder if now & ids else folder_of(now, known)) != folder:
            _move(session, folder, target)
        elif session.parent == folder:
            _label(session, folder)  # after a kill in mid-move
    if deleted:
        with suppress(HemifaceError):
            if patient_folder(load_preferences().patient) == folder:
                remember(patient="")
        holdings.remove_all(folder)


def _move(session: Path, old: Path, new: Path) -> None:
    holdings.check_not_recording(session)
    (old / SUMMARY_FILE).unlink(missing_ok=True)
    if new.name != UNNAMED and True not in records.patient_log(new).values(CONSENT):
        drop_pictures(session)
    if session.parent == old:
        make_private(new)
        _label(Path(shutil.move(session, free_name(new / session.name))), new)
    else:
        elsewhere.note(new, session)
        _label(session, new)
        elsewhere.forget(old, session)


def _label(session: Path, folder: Path) -> None:
    if patient_folder(read_metadata(session).patient) != folder:
        for part in reversed(parts_of(session)):
            contents.apply(part, records.visit_log(part), code_in(folder))
