"""session.sqlite: its tables, and connections that read it without changing a byte.

It is in write-ahead mode only while it is being recorded. A finished one is a single file.
"""

import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import msgspec

from hemiface.errors import HemifaceError, printable
from hemiface.store.metadata import DATABASE, VERSION, damaged, newer

SCHEMA = f"""
PRAGMA user_version = {VERSION};
CREATE TABLE frames (
    frame INTEGER PRIMARY KEY, seq INTEGER NOT NULL, t_s REAL NOT NULL, clock_s REAL NOT NULL,
    captured_at REAL, width_px INTEGER NOT NULL, height_px INTEGER NOT NULL,
    rest_retaken INTEGER NOT NULL
);
CREATE TABLE keyframes (frame INTEGER PRIMARY KEY, byte INTEGER NOT NULL);
CREATE TABLE photos (frame INTEGER PRIMARY KEY, jpeg BLOB NOT NULL);
CREATE TABLE analyses (analysis INTEGER PRIMARY KEY, about TEXT NOT NULL);
CREATE TABLE events (
    analysis INTEGER NOT NULL, id INTEGER NOT NULL, kind TEXT NOT NULL, label TEXT NOT NULL,
    onset_s REAL NOT NULL, duration_s REAL, side TEXT, region TEXT, trigger TEXT, size_mm REAL,
    peak_s REAL, ended INTEGER NOT NULL
);
CREATE TABLE grades (analysis INTEGER NOT NULL, t_s REAL NOT NULL, grade TEXT NOT NULL);
CREATE TABLE documents (
    name TEXT NOT NULL, version INTEGER NOT NULL, written_at TEXT NOT NULL, body BLOB NOT NULL
);
CREATE INDEX documents_by_name ON documents (name);
CREATE TABLE annotations (
    id TEXT PRIMARY KEY, rater TEXT NOT NULL, onset_s REAL NOT NULL, duration_s REAL,
    label TEXT NOT NULL, text TEXT NOT NULL, blind INTEGER NOT NULL
);
CREATE TABLE verdicts (
    rater TEXT NOT NULL, analysis INTEGER NOT NULL, event INTEGER NOT NULL,
    confirmed INTEGER NOT NULL, PRIMARY KEY (rater, analysis, event)
);
CREATE TABLE corrections (
    rater TEXT NOT NULL, analysis INTEGER NOT NULL, frame INTEGER NOT NULL, point TEXT NOT NULL,
    x_px REAL NOT NULL, y_px REAL NOT NULL, PRIMARY KEY (rater, analysis, frame, point)
);
CREATE TABLE ending (reason TEXT NOT NULL, video_bytes INTEGER NOT NULL);
"""
NEXT_ANALYSIS = (
    "SELECT max(CAST(substr(name, 10) AS INTEGER)) + 1 FROM sqlite_master "
    "WHERE name GLOB 'measures_*'"
)
BUSY_S = 10.0
# Connections in one process share their view of the log, so a read-only one would make a writer
# read-only too. Each connection is brief, and they take turns.
_TURN = threading.RLock()
_LARGE_TABLES = (
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '*[^a-z0-9_]*' "
    "AND (name GLOB 'points_*' OR name GLOB 'measures_*')"
)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def connect(path: Path, options: str = "mode=rw") -> sqlite3.Connection:
    # Not `as_uri`: for a Windows share that names a host, which SQLite refuses.
    uri = f"file:{quote(bytes(path.absolute()), safe='')}?{options}"
    return sqlite3.connect(uri, BUSY_S, uri=True, check_same_thread=False)


def connect_to_write(path: Path, wait_for_disk: bool = True) -> sqlite3.Connection:
    """A commit that waits for the disk survives a power cut. That takes EXTRA, as FULL does not
    wait for a journal's removal, and on macOS `fullfsync`, or the drive keeps it in its cache."""
    connection = connect(path)
    try:
        connection.executescript(
            f"PRAGMA synchronous = {'EXTRA' if wait_for_disk else 'NORMAL'}; "
            "PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON; "
            "PRAGMA wal_autocheckpoint = 0"  # only `checkpoint` may
        )
    except BaseException:
        connection.close()
        raise
    return connection


def checkpoint(connection: sqlite3.Connection, guard: sqlite3.Connection) -> None:
    """Push the log to the disk and fold it in. Up to SQLite 3.51.2, a commit during that can
    corrupt the file, so `guard` keeps every other writer out, in this process or another."""
    guard.execute("BEGIN IMMEDIATE")
    try:
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
    finally:
        guard.rollback()


def leave_log_mode(connection: sqlite3.Connection) -> None:
    """Fold the write-ahead log into the file, unless someone else has it open."""
    connection.execute("PRAGMA busy_timeout = 0")
    with suppress(sqlite3.OperationalError):
        connection.execute("PRAGMA journal_mode = DELETE")
    connection.execute(f"PRAGMA busy_timeout = {BUSY_S * 1000:.0f}")


class Database:
    """Holds nothing open between calls, and may be used from any thread."""

    def __init__(self, folder: Path, recording: bool = False) -> None:
        self.folder = folder
        self._path = folder / DATABASE
        self._recording = self._checked = recording
        self._copy: TemporaryDirectory | None = None

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with _TURN, self._explained("read"), closing(self._reader()) as connection:
            yield connection

    def rows(self, query: str, *values: object) -> list[tuple]:
        with self.reading() as connection:
            return connection.execute(query, values).fetchall()

    @contextmanager
    def writing(self, wait_for_disk: bool = True) -> Iterator[sqlite3.Connection]:
        """One transaction. It survives a kill and, if it waits for the disk, a power cut."""
        self.check()
        with (
            _TURN,
            self._explained("write to"),
            closing(connect_to_write(self._path, wait_for_disk)) as connection,
        ):
            self._drop_copy()
            if not self._recording:
                leave_log_mode(connection)
            connection.execute("PRAGMA secure_delete = ON")  # a deleted note may hold a name
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                yield connection

    def check(self) -> None:
        """Read every page once, so that nothing is ever written to a damaged file."""
        if not self._checked:
            # The check walks backwards, which defeats the disk's read-ahead and takes eight times
            # as long. Counting walks forwards, and leaves the pages in the system's cache.
            for (table,) in self.rows(_LARGE_TABLES):
                self.rows(f"SELECT count(*) FROM {table}")
            if self.rows("PRAGMA quick_check(1)") != [("ok",)]:
                raise damaged(self.folder, f"{DATABASE} is corrupt")
            self._checked = True

    def _reader(self) -> sqlite3.Connection:
        if self._copy is None:
            try:
                return self._tried(connect(self._path, self._options()))
            except sqlite3.OperationalError as error:
                if _code(error) not in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
                    raise
            # A database left by a killed process must be repaired before it can be read, so a copy
            # is repaired.
            self._copy = TemporaryDirectory(prefix="hemiface-")
            for name in (DATABASE, f"{DATABASE}-wal", f"{DATABASE}-journal"):
                if (self.folder / name).exists():
                    shutil.copyfile(self.folder / name, Path(self._copy.name, name))
        return self._tried(connect(Path(self._copy.name, DATABASE)))

    def _options(self) -> str:
        if not (self.folder / f"{DATABASE}-wal").exists():
            with self._path.open("rb") as file:
                if file.read(19)[18:] == b"\2":  # in log mode, where SQLite would start a new log
                    return "immutable=1"
        return "mode=ro&readonly_shm=1"

    def _tried(self, connection: sqlite3.Connection) -> sqlite3.Connection:
        try:
            if connection.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise newer(self.folder)
        except BaseException:
            connection.close()
            raise
        return connection

    def _drop_copy(self) -> None:
        if self._copy:
            self._copy.cleanup()
            self._copy = None

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise damaged(self.folder, f"{DATABASE} is missing") from None
        except (sqlite3.DatabaseError, OSError) as error:
            if isinstance(error, sqlite3.DatabaseError) and _code(error) in _DAMAGE:
                raise damaged(self.folder, f"{DATABASE} is corrupt") from None
            raise HemifaceError(
                f"Cannot {verb} the session {printable(self.folder)} "
                f"({getattr(error, 'strerror', error)}): check its permissions and the room on "
                "its disk, or copy it elsewhere."
            ) from None

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Wraps code that decodes rows, and reports its errors as damage: SQLite does not notice a
        corrupted cell."""
        try:
            yield
        except (msgspec.DecodeError, ValueError, TypeError, LookupError):
            raise damaged(self.folder, f"{DATABASE} holds values that make no sense") from None


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
