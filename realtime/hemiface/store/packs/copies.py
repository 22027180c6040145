"""Making one of two copies of a session or of a stay, and copying databases that may be in use."""

import filecmp
import hashlib
import shutil
import sqlite3
from contextlib import closing, suppress
from itertools import accumulate
from pathlib import Path

from hemiface.errors import HemifaceError
from hemiface.private_files import make_private
from hemiface.store import columns, contents, holdings, records, stays, whereabouts
from hemiface.store.database import Database, connect
from hemiface.store.log import Log
from hemiface.store.metadata import DATABASE, METADATA, VIDEO, read_metadata
from hemiface.store.places import PICTURES, VISIT_FILE, parts_of

WHOLE_BYTES = 10 << 20
_LOGS = ("-wal", "-journal")  # beside a database that is in use, or whose writer was killed
_NOT_OF_FRAMES = ("analyses", "documents", "annotations", "ending")
_HOW_FULL = "SELECT coalesce(max(frame), -1), (SELECT count(*) FROM ending) FROM frames"


def prepare(session: Path, from_home: bool) -> str:
    """Brings an unpacked session into today's format, and gives its id. One from home keeps only
    what a practice records."""
    parts = parts_of(session)
    for part in parts if from_home else ():
        for path in list(part.iterdir()):
            if path not in parts and path.name not in (METADATA, DATABASE, VIDEO):
                holdings.remove(path)
        database, named = Database(part), "FROM documents WHERE name GLOB 'examination*'"
        if database.rows(f"SELECT 1 {named}"):
            with database.writing() as connection:
                connection.execute(f"DELETE {named}")
    records.upgrade_session(session)
    return records.session_id(session)


def label(session: Path, code: str) -> None:
    for part in reversed(parts_of(session)):
        contents.apply(part, records.visit_log(part), code)


def merge(theirs: Path, ours: Path, code: str, with_entries: bool) -> bool:
    """Whether ours gained anything."""
    gained = False
    for part in parts_of(theirs):
        if (own := ours / part.relative_to(theirs)).exists():
            gained |= _merge_part(part, own, code, with_entries)
        else:
            label(part, code)
            gained = bool(part.replace(own))
    return gained


def _merge_part(theirs: Path, ours: Path, code: str, with_entries: bool) -> bool:
    gained = False
    for path in (*theirs.glob(f"{PICTURES}/*.jpg"), *theirs.glob(VIDEO)):
        place = ours / path.relative_to(theirs)
        if not place.exists() or place.stat().st_size < path.stat().st_size:
            make_private(place.parent)
            gained = bool(shutil.move(path, place))
    names = [name for name in (METADATA, DATABASE, VISIT_FILE) if (theirs / name).exists()]
    if not gained and filecmp.cmpfiles(theirs, ours, names, shallow=False)[0] == names:
        return False
    own, other = Database(ours), Database(theirs)
    (here,), (there,) = own.rows(_HOW_FULL), other.rows(_HOW_FULL)
    held, brought, arriving = contents.held(ours), contents.held(theirs), records.visit_log(theirs)
    with records.editing_visit(ours) as log:
        before = log.entries()
        for field in held.keys() | brought.keys():
            if held.get(field) == brought.get(field) and field not in {
                *log.fields,
                *arriving.fields,
            }:
                continue
            # What a copy held in mid-recording gives way to what the finished one holds.
            if here[1] or here >= there:
                log.find(field, held.get(field), (ours / DATABASE).stat().st_mtime)
            if there[1] or there >= here:
                arriving.find(field, brought.get(field), (theirs / DATABASE).stat().st_mtime)
        log.add(arriving.entries() if with_entries else ())
        gained |= {each.id for each in log.entries()} != {each.id for each in before}
    if there > here and not holdings.is_in_use(ours / DATABASE):
        contents.absorb(other, own, analyses=here[0] == there[0])
        contents.apply(theirs, log, code)
        _replace(theirs / DATABASE, ours / DATABASE)
        gained = True
    else:
        contents.absorb(own, other, analyses=here[0] == there[0])
    filmed = (ours / VIDEO).exists() and read_metadata(theirs).video
    contents.apply(ours, log, code, **({"video": True} if filmed else {}))
    return gained


def stay(path: Path, marks: dict[str, str], ledger: Log, restore_deleted: bool) -> None:
    """Sees to an unpacked file of a bed. `marks` gives our mark for each of the pack's patients,
    which is empty for one who was not taken. A stay only grows, so the longer copy is kept."""
    naming = stays.read_stay(path.parent, path.name) if path.suffix == ".json" else None
    name = naming.file if naming else path.name
    theirs = name.partition(".")[0].rpartition("-")[2]
    ours = marks.get(theirs, theirs)
    deleted = ledger.value(whereabouts.stay_field(Path(name))) and not restore_deleted
    if deleted or not ours or (naming and ours != theirs):
        path.unlink()
    elif path.suffix == ".sqlite":
        path = path.rename(path.with_name(name.replace(theirs, ours)))
        place = stays.beds_folder() / path.parent.name / path.name
        if place.exists() and not holdings.is_in_use(place) and _rows(path) > _rows(place):
            _replace(path, place)
        elif place.exists():
            path.unlink()


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:8]


def logs_of(path: Path) -> list[Path]:
    beside = (path.with_name(path.name + ending) for ending in _LOGS if path.suffix == ".sqlite")
    return [log for log in beside if log.exists() and log.stat().st_size]


def snapshot(path: Path, copy: Path) -> bool:
    """A database and its log as one file, even while it is in use. False if it is damaged."""
    with suppress(HemifaceError, sqlite3.DatabaseError):
        reading = Database(path.parent).reading() if path.name == DATABASE else None
        with reading or closing(connect(path, "mode=ro")) as source:
            copy.touch(0o600)
            with closing(connect(copy)) as target:
                source.backup(target)
                target.execute("PRAGMA journal_mode = DELETE")
        return True
    return False


def to_abridge(paths: list[Path]) -> set[Path]:
    """Which sessions to send without their frames. Ten minutes of practice are 50 MB of frames. So
    that the file can be e-mailed, the newest go whole as far as they fit, and the others with only
    their repetitions."""
    databases = (path for path in paths if path.name == DATABASE)
    unfilmed = [path for path in databases if not path.with_name(VIDEO).exists()]
    newest = sorted(unfilmed, key=lambda path: -path.stat().st_mtime)
    totals = accumulate(
        sum(each.stat().st_size for each in (path, *logs_of(path))) for path in newest
    )
    return {path for path, total in zip(newest, totals, strict=True) if total > WHOLE_BYTES}


def abridge(path: Path, copy: Path) -> bool:
    """A session's database with no frames. False if it is damaged."""
    with suppress(HemifaceError, sqlite3.DatabaseError), Database(path.parent).reading() as source:
        copy.touch(0o600)
        with closing(connect(copy)) as target:
            (version,) = source.execute("PRAGMA user_version").fetchone()
            target.executescript(
                f"PRAGMA page_size = 512; PRAGMA user_version = {version:d}; BEGIN"
            )
            for (statement,) in source.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL"):
                target.execute(statement)
            for table in _NOT_OF_FRAMES:
                rows = source.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()
                columns.insert(target, table, rows)
            target.commit()
        return True
    return False


def _rows(path: Path) -> int:
    with suppress(sqlite3.Error), closing(connect(path)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return sum(database.execute(f'SELECT count(*) FROM "{n}"').fetchone()[0] for (n,) in tables)
    return -1


def _replace(path: Path, place: Path) -> None:
    """The old file's log would spoil the new one. `place` may be on another disk."""
    draft = Path(shutil.move(path, place.with_name(f".unfinished-{place.name}")))
    for ending in (*_LOGS, "-shm"):
        place.with_name(place.name + ending).unlink(missing_ok=True)
    draft.replace(place)
