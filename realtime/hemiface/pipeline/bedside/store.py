"""One patient's stay on disk: the bed's state, its minutes and its log, in one SQLite file."""

import sqlite3
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import psutil
from msgspec import DecodeError, Struct
from msgspec.msgpack import decode, encode

from hemiface.bedside.advisory import Entry
from hemiface.bedside.bed import Bed
from hemiface.bedside.history import Minute
from hemiface.bus.messages import plain

VERSION = 1
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA cache_size = 64;
CREATE TABLE IF NOT EXISTS state (only INTEGER PRIMARY KEY, body BLOB);
CREATE TABLE IF NOT EXISTS log (t_s REAL, at REAL, action TEXT, label TEXT, side TEXT, body BLOB);
CREATE TABLE IF NOT EXISTS minutes (t_s REAL, body BLOB);
CREATE INDEX IF NOT EXISTS log_time ON log (t_s);
CREATE INDEX IF NOT EXISTS minutes_time ON minutes (t_s);
PRAGMA user_version = {VERSION};
"""
Kept = TypeVar("Kept", bound=Entry | Minute)


def uptime_s() -> float:
    """Unlike the wall clock it never steps, and unlike Linux's monotonic one it counts sleep."""
    if hasattr(time, "CLOCK_BOOTTIME"):
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.monotonic()


def _boot() -> str:
    linux = Path("/proc/sys/kernel/random/boot_id")
    return linux.read_text() if linux.exists() else str(psutil.boot_time() // 10)


class Saved(Struct):
    bed: Bed
    now_s: float
    at: float  # the same instant, in Unix seconds
    uptime_s: float
    boot: str

    @property
    def age_s(self) -> float:
        if self.boot == _boot():
            return uptime_s() - self.uptime_s
        return max(0.0, time.time() - self.at)


class Store:
    """A full or failing disk must not stop the watch: what cannot be written waits in memory."""

    def __init__(self, path: Path) -> None:
        self.working = True
        self._path, self._boot = path, _boot()
        self._connection: sqlite3.Connection | None = None
        self._unsaved: list[Entry | Minute] = []

    def load(self) -> Saved | None:
        rows = self._read("SELECT body FROM state")
        try:
            return decode(rows[0], type=Saved) if rows else None
        except DecodeError:
            return None

    def save(self, bed: Bed, now_s: float, news: Iterable[Entry | Minute]) -> None:
        self._unsaved += news
        saved = Saved(bed, now_s, time.time(), uptime_s(), self._boot)
        try:
            with self._database() as database:
                database.execute("REPLACE INTO state VALUES (0, ?)", [_bytes(saved)])
                for each in self._unsaved:
                    _insert(database, each, saved.at - now_s)
            self.working, self._unsaved = True, []
        except sqlite3.Error:
            self.working = False

    def since(self, kind: type[Kept], t_s: float) -> list[Kept]:
        table = "log" if kind is Entry else "minutes"
        rows = self._read(f"SELECT body FROM {table} WHERE t_s >= ? ORDER BY t_s, rowid", t_s)
        unsaved = (each for each in self._unsaved if isinstance(each, kind))
        return [*(decode(row, type=kind) for row in rows), *unsaved]

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _database(self) -> sqlite3.Connection:
        if self._connection is None:
            connection = sqlite3.connect(self._path, timeout=0.2)
            try:
                connection.executescript(_SCHEMA)
            except sqlite3.Error:
                connection.close()
                raise
            self._connection = connection
        return self._connection

    def _read(self, query: str, *values: float) -> list[bytes]:
        try:
            return [body for (body,) in self._database().execute(query, values)]
        except sqlite3.Error:
            self.working = False
            return []


def _bytes(value: object) -> bytes:
    return encode(value, enc_hook=plain)


def _insert(database: sqlite3.Connection, each: Entry | Minute, origin_at: float) -> None:
    if isinstance(each, Minute):
        database.execute("INSERT INTO minutes VALUES (?, ?)", (60 * each.number, _bytes(each)))
        return
    found = each.advisory.finding if each.advisory else None
    label, side = (found.label, found.side) if found else (each.part, None)
    row = (each.t_s, origin_at + each.t_s, each.action, label, side, _bytes(each))
    database.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?)", row)
