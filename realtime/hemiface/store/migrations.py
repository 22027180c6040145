"""Reading what earlier versions stored, as entries. Nothing else knows those files.

Version 1 kept a patient and a visit as several small files, and set aside a file that a pack
replaced as `.replaced-TIME-NAME`. Their entries take their ids from their content, so two computers
that upgrade apart still agree. The old files go only once the new one is in place.
"""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from hemiface.errors import HemifaceError
from hemiface.store import contents, elsewhere
from hemiface.store.database import Database
from hemiface.store.log import Entry, Log, id_from, key_from
from hemiface.store.metadata import DATABASE, METADATA, VIDEO, read_metadata
from hemiface.store.places import (
    HISTORY,
    PATIENT_FILE,
    PROGRAMME_FILE,
    PROGRAMME_STAMP,
    VISIT_FILE,
    patient_folder,
    patient_mark,
    sessions_in,
)
from hemiface.store.small_files import as_struct, read_raw

_REPLACED = ".replaced-*-"
_RATINGS = "visit-ratings"
_OF_PATIENTS = ("identity.json", "scale.json", "home.json", "reported.json")
_FOLDERS_OF_PATIENTS = ("treatments", "questionnaires", "instances")
_UNSET: tuple[object, ...] = (None, False, "", {}, [None] * 5)


def patient(folder: Path) -> Log:
    log = Log(code=_code(folder))
    for raw, at, replaced in _versions(folder, PATIENT_FILE):
        # A consent that was set aside has been withdrawn.
        left_out = ("code", "pictures") if replaced else ("code",)
        _find_each(
            log, "details/", {k: v for k, v in raw.items() if k not in left_out}, at, replaced
        )
        log.find("added", True)
        log.guest |= not (at or replaced)  # which is how a programme's arrival dated it
    for raw, at, replaced in _versions(folder, "scale.json"):
        log.find("scale", {"entered": False} | raw, at, replaced)
    for raw, at, replaced in _versions(folder, "home.json"):
        _find_each(log, "home/", raw, at, replaced)
    for raw, at, replaced in _versions(folder, "reported.json"):
        log.find("reported", raw.get("until"), at, replaced)
    for raw, at, replaced in _versions(folder / "treatments", "*.json", "treatment"):
        log.find(f"treatment/{raw.get('key') or id_from(raw)}", raw, at, replaced)
    for raw, at, replaced in _versions(folder / "questionnaires", "*.json", "answers"):
        _find_each(log, f"answers/{raw.pop('day', '')}/", raw, at, replaced)
    for raw, at, replaced in _versions(folder / "instances", "*.json"):
        log.find(f"instance/{raw.get('key')}", raw.get("number"), at, replaced)
    earlier: list[str] = []
    for path in sorted((folder / HISTORY).glob("[!.]*.toml")):
        log.add([Entry(id_from(path.name), "programme", programme_text(path), tuple(earlier))])
        earlier.append(id_from(path.name))
    for path in folder.glob(_REPLACED + PROGRAMME_FILE):
        log.find("programme", programme_text(path), path.stat().st_mtime, replaced=True)
    return log


def patient_ids(folder: Path) -> set[str]:
    """Only some patients had a token. Any other is known by what two computers that share them
    both hold: a session, a programme, or the very moment of their details or first stay."""
    tokens = {str(raw.get("token")) for raw, *_ in _versions(folder, "identity.json")}
    shared = {path.name for path in (folder / HISTORY).glob("[!.]*.toml")}
    if not shared and (path := folder / PROGRAMME_FILE).exists():
        shared.add(datetime.fromtimestamp(path.stat().st_mtime, UTC).strftime(PROGRAMME_STAMP))
    if not tokens:
        files = (*_versions(folder, PATIENT_FILE), *_versions(folder / "elsewhere", "bed-*.json"))
        shared |= {f"{at:.3f}" for _, at, _ in files if at}
    for session in (*sessions_in(folder), *elsewhere.sessions_elsewhere(folder)):
        with suppress(HemifaceError):
            if not read_metadata(session).id:
                shared.add(_session_id(session))
    return tokens | {id_from(folder.name, each) for each in shared}


def name_for_exports(log: Log, folder: Path) -> None:
    """FHIR's ids came from the installation's own name, and those that were exported stay."""
    system = None
    with suppress(HemifaceError):
        if (folder / "instances").exists():
            system = (read_raw(folder.parents[1] / "preferences.json") or {})["identifier_system"]
    own = uuid.uuid5(uuid.NAMESPACE_OID, min(log.ids)).urn
    log.find("namespace", system or own, at=float(bool(system)))


def visit(folder: Path) -> Log:
    about, log = read_metadata(folder), Log()
    if about.id:
        return log
    log.ids = {_session_id(folder)}
    notes = list(_versions(folder, VISIT_FILE))
    for raw, at, replaced in notes:
        log.find("note/key", raw.get("key"), at, replaced)
        log.find("note/summary", raw.get("summary") or None, at, replaced)
    log.find("note/key", key_from(about.started_at.timestamp(), about.source, about.kind), 0, True)
    if any(raw.get("hidden") for raw, *_ in notes):
        log.find("hidden", True)
    if not all(raw.get("hidden") for raw, *_ in notes):
        log.find("seen", True)
    ratings = list(_versions(folder / _RATINGS, "*.json", "rating"))
    database, named = Database(folder), "examination.entries"  # from before raters had names
    query = "SELECT body FROM documents WHERE name = ? ORDER BY rowid DESC LIMIT 1"
    for (body,) in database.rows(query, named) if all(r.get("rater") for r, *_ in ratings) else ():
        with database.decoding():
            ratings.append(({"entries": msgspec.msgpack.decode(body)}, 0.0, False))
    for raw, at, replaced in ratings:
        rater = {"name": raw.get("rater", ""), "entered_at": raw.get("entered_at")}
        log.find(f"rater/{(who := key_from(rater['name'].casefold()))}", rater, at, replaced)
        _find_each(log, f"score/{who}/", raw.get("entries") or {}, at, replaced)
        _find_each(log, f"blind/{who}/", raw.get("blind") or {}, at, replaced)
    for path in folder.glob(_REPLACED + DATABASE):
        with TemporaryDirectory(prefix=".unfinished-", dir=folder) as aside:
            shutil.copyfile(path, Path(aside, DATABASE))
            for field, value in contents.held(folder, Database(Path(aside))).items():
                log.find(field, value, path.stat().st_mtime, replaced=True)
            contents.absorb(database, Database(Path(aside)), analyses=True)
    for raw, at, replaced in _versions(folder, METADATA):
        if replaced:
            day = {"started_at": raw.get("started_at"), "undated": raw.get("undated", False)}
            log.find(contents.DAY, day, at, replaced)
    return log


def has_replaced(folder: Path) -> bool:
    places = (folder, *(folder / name for name in (_RATINGS, *_FOLDERS_OF_PATIENTS)))
    return any(any(place.glob(".replaced-*")) for place in places)


def clear_patient(folder: Path) -> None:
    _clear(folder, (*_OF_PATIENTS, *_FOLDERS_OF_PATIENTS), (PATIENT_FILE, PROGRAMME_FILE))
    for path in folder.glob("elsewhere/*"):
        if not path.name.startswith("session-"):
            path.unlink()
    for path in folder.parents[1].glob(f"beds/*/.replaced-*-{patient_mark(folder)}.sqlite"):
        path.unlink()  # a stay only grows, so the copy that replaced it holds it all


def clear_visit(folder: Path) -> None:
    _clear(folder, (_RATINGS,), (VISIT_FILE, METADATA, DATABASE, VIDEO))


def programme_text(path: Path) -> str:
    """Byte for byte, however an editor saved it."""
    return path.read_bytes().decode("latin-1")


def _clear(folder: Path, gone: tuple[str, ...], carried_over: tuple[str, ...]) -> None:
    for path in list(folder.iterdir()):
        name = path.name.split("-", 2)[-1] if path.name.startswith(".replaced-") else None
        if path.name in gone and path.is_dir():
            shutil.rmtree(path)
        elif path.name in gone or name in (*gone, *carried_over, "unfinished"):
            path.unlink()
        elif name:  # someone's own file
            path.rename(folder / f"earlier-{path.name.removeprefix('.replaced-')}")


def _versions(folder: Path, name: str, inner: str = "") -> Iterator[tuple[dict, float, bool]]:
    """Each file's content, its time, and whether it had been set aside."""
    present = [path for path in sorted(folder.glob(name)) if not path.name.startswith(".")]
    for path in (*present, *sorted(folder.glob(_REPLACED + name))):
        try:
            raw = read_raw(path) or {}
            raw = as_struct(raw.get(inner), dict, path) if inner else raw
        except HemifaceError:
            if path in present:
                raise
            continue
        raw.pop("version", None)
        yield raw, path.stat().st_mtime, path not in present


def _find_each(log: Log, prefix: str, raw: dict[str, Any], at: float, replaced: bool) -> None:
    for name, value in raw.items():
        if not any(value == unset and type(value) is type(unset) for unset in _UNSET):
            log.find(prefix + name, value, at, replaced)


def _session_id(folder: Path) -> str:
    """From what no correction, move or abridging has changed."""
    database = Database(folder)
    made = database.rows("SELECT about FROM analyses WHERE analysis = 1")
    began = database.rows("SELECT written_at FROM documents WHERE name = 'writer'")
    return id_from(made, began, read_metadata(folder).source)


def _code(folder: Path) -> str:
    """Someone who was only ever named in a command has it in a pointer, or in a session."""
    files = (*_versions(folder, PATIENT_FILE), *_versions(folder / "elsewhere", "*.json"))
    codes = (str(raw.get("code")) for raw, *_ in files)
    named = (about.patient for about in elsewhere.described(folder))
    return next((c for c in chain(codes, named) if patient_folder(c).name == folder.name), "")
