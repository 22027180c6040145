"""What people change within a session's own files: its day, its poses, and their marks on it.

The entries say what is true. These files are kept in step with them, for every other reader.
"""

import sqlite3
from base64 import b64decode, b64encode
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from hemiface.store import columns, ratings
from hemiface.store.database import NEXT_ANALYSIS, Database
from hemiface.store.log import POSES, Log, id_from, plain, typed
from hemiface.store.metadata import Metadata, read_metadata, write_metadata
from hemiface.store.places import PICTURES
from hemiface.store.ratings import SessionRating

DAY = "day"
# The attributes of session.json that go with each field, and the documents that go with the poses.
_ATTRIBUTES = {DAY: ("started_at", "undated"), POSES: ("affected", "mirrored", "settings")}
DOCUMENTS = ("examination", "examination.photos")
_KINDS = {table: kind for kind, (table, _) in ratings.TABLES.items()}


def analysis_names(database: Database) -> dict[int, str]:
    """By number, which is not the same on every computer. The names are."""
    rows = database.rows("SELECT analysis, about FROM analyses")
    with database.decoding():
        return {n: id_from(n > 1 and msgspec.json.decode(about)["made_at"]) for n, about in rows}


def _entry(rating: SessionRating, names: dict[int, str]) -> tuple[str, dict]:
    """The field and the value for an annotation, a verdict or a moved point."""
    table, key_size = ratings.TABLES[type(rating)]
    value = plain(rating)
    if "analysis" in value:
        value["analysis"] = names.get(value["analysis"])
    return f"{table}/{id_from(*list(value.values())[:key_size])}", value


def note_mark(
    log: Log, database: Database, old: SessionRating | None, new: SessionRating | None
) -> None:
    """The entries for a mark that is added, replaced or removed."""
    names = analysis_names(database)
    before, after = (dict([_entry(each, names)] if each else []) for each in (old, new))
    for field in before | after:
        log.find(field, before.get(field))
        log.put(field, after.get(field))


def held(folder: Path, database: Database | None = None) -> dict[str, Any]:
    """The fields, as the files have them."""
    database, about = database or Database(folder), read_metadata(folder)
    found = {DAY: described(DAY, about)} | _marks(database)
    if documents := _documents(database):
        found[POSES] = described(POSES, about) | {"documents": documents}
    return found


def described(field: str, about: Metadata) -> dict[str, Any]:
    return plain({name: getattr(about, name) for name in _ATTRIBUTES[field]})


def document_value(document: object, version: int) -> list:
    body = msgspec.msgpack.encode(document, enc_hook=lambda value: value.tolist())
    return [version, b64encode(body).decode()]


def apply(folder: Path, log: Log, code: str | None = None, **changes: object) -> None:
    """Brings the files into step. `code` is that of the patient who has the session here."""
    about = read_metadata(folder)
    changes |= {} if code is None else {"patient": code}
    for field, names in _ATTRIBUTES.items():
        if value := _in_use(log, field):
            changes |= {name: value[name] for name in names}
    if (new := typed(plain(about) | changes, Metadata)) != about:
        write_metadata(folder, new)
    database = Database(folder)
    if poses := _in_use(log, POSES):
        put_documents(database, poses["documents"])
        lists = [each.get("pictures") for each in log.values(POSES)]
        for path in (folder / PICTURES).glob("*.jpg") if None not in lists else ():
            if not any(path.name in names for names in lists):
                path.unlink()
    if fields := [field for field in log.fields if field.partition("/")[0] in _KINDS]:
        present = _marks(database)
        numbers = {name: number for number, name in analysis_names(database).items()}
        for field in fields:
            old, wanted = present.get(field), log.value(field)
            if old != wanted and (old is None or log.heads(field)[0].origin != "replaced"):
                ratings.change(database, _mark(field, old, numbers), _mark(field, wanted, numbers))


def absorb(database: Database, other: Database, analyses: bool) -> None:
    """Adds the documents and the ending that only another copy of the session has. With the same
    frames it can take that copy's later `analyses` too, each under a free number."""
    query = "SELECT name, written_at, version FROM documents ORDER BY rowid"
    own = set(database.rows(query))
    lacking = [row for row in other.rows(query) if row not in own and row[0] not in DOCUMENTS]
    ending = [] if database.rows("SELECT 1 FROM ending") else other.rows("SELECT * FROM ending")
    known = analysis_names(database).values()
    later = [n for n, name in analysis_names(other).items() if analyses and name not in known]
    if not (lacking or ending or later):
        return
    with other.reading() as source, database.writing() as target:
        for row in lacking:
            which = "SELECT * FROM documents WHERE (name, written_at, version) = (?, ?, ?)"
            columns.insert(target, "documents", source.execute(which, row).fetchall())
        columns.insert(target, "ending", ending)
        for number in later:
            with other.decoding():
                _copy_analysis(source, target, number)


def _copy_analysis(source: sqlite3.Connection, target: sqlite3.Connection, old: int) -> None:
    (new,) = target.execute(NEXT_ANALYSIS).fetchone()
    for table in ("measures", "points"):
        (made,) = source.execute(f"SELECT sql FROM sqlite_master WHERE name = '{table}_{old:d}'")
        target.execute(f"CREATE TABLE {table}_{new} ({made[0].partition('(')[2]}")
        rows = source.execute(f"SELECT * FROM {table}_{old:d}")
        while some := rows.fetchmany(1024):
            columns.insert(target, f"{table}_{new}", some)
    for table in ("events", "grades"):
        rows = source.execute(f"SELECT * FROM {table} WHERE analysis = ? ORDER BY rowid", (old,))
        columns.insert(target, table, [(new, *row[1:]) for row in rows])
    (about,) = source.execute("SELECT about FROM analyses WHERE analysis = ?", (old,)).fetchone()
    columns.declare(target, replace(msgspec.json.decode(about, type=columns.Analysis), number=new))


def _in_use(log: Log, field: str) -> Any:
    """What was set aside does not displace what the files hold."""
    return next((each.value for each in log.heads(field) if each.origin != "replaced"), None)


def _marks(database: Database) -> dict[str, Any]:
    names = analysis_names(database)
    marks = (each for kind in ratings.TABLES for each in ratings.read(database, kind))
    return dict(_entry(each, names) for each in marks)


def _mark(field: str, value: dict | None, numbers: dict[str, int]) -> Any:
    """None for one on an analysis that is not here."""
    if value and "analysis" in value:
        number = numbers.get(value["analysis"])
        value = value | {"analysis": number} if number else None
    return value and typed(value, _KINDS[field.partition("/")[0]])


def _documents(database: Database) -> dict[str, list]:
    query = "SELECT name, version, body FROM documents WHERE name IN (?, ?) ORDER BY rowid"
    with database.decoding():
        rows = database.rows(query, *DOCUMENTS)
        return {name: [version, b64encode(body).decode()] for name, version, body in rows}


def put_documents(database: Database, documents: dict[str, list]) -> None:
    """No earlier one is kept, since it may name another patient."""
    if documents != _documents(database):
        with database.writing() as connection, database.decoding():
            connection.execute("DELETE FROM documents WHERE name IN (?, ?)", DOCUMENTS)
            now = datetime.now().astimezone().isoformat()
            rows = [(name, v, now, b64decode(b)) for name, (v, b) in documents.items()]
            columns.insert(connection, "documents", rows)
