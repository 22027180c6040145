"""One patient's stay on disk: the bed's state, its minutes and its log, in one SQLite file."""

import sqlite3
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from math import nan
from pathlib import Path
from typing import Any, TypeVar

import psutil
from msgspec import Struct, convert, to_builtins
from msgspec.msgpack import decode, encode

from hemiface.bedside.logic.advisory import NO_PICTURE, Finding, LogEntry
from hemiface.bedside.logic.bed import Bed
from hemiface.bedside.logic.board import AdvisoryBoard
from hemiface.bedside.logic.droop import BASELINE_S
from hemiface.bedside.logic.equipment import BLIND_S
from hemiface.bedside.logic.history import HANDOVER_MINUTES, Handover, Minute
from hemiface.bus.messages import plain
from hemiface.face.account.speech import PARTS
from hemiface.live.capture.clock import steady_s
from hemiface.private_files import make_private
from hemiface.vocabulary import SIDES

Plain = dict[str, Any]
_TRAVEL_MM, _ERROR_MM = 6.0, 0.5  # of an old stay's movements, which kept only their lean

VERSION = 3
MOST_ENTRIES = 5000  # in one handover
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA fullfsync = ON;
PRAGMA cache_size = 64;
CREATE TABLE IF NOT EXISTS state (only INTEGER PRIMARY KEY, body BLOB);
CREATE TABLE IF NOT EXISTS log (t_s REAL, at REAL, action TEXT, label TEXT, side TEXT, body BLOB);
CREATE TABLE IF NOT EXISTS minutes (t_s REAL, body BLOB);
CREATE INDEX IF NOT EXISTS log_time ON log (t_s);
CREATE INDEX IF NOT EXISTS minutes_time ON minutes (t_s);
PRAGMA user_version = {VERSION};
"""
StoredItem = TypeVar("StoredItem", bound=LogEntry | Minute)


def upgrade(saved: Plain) -> None:
    version = saved.get("version", 1)
    if version < 2:
        _from_version_1(saved["bed"])
    if version < 3:
        _from_version_2(saved["bed"])


def upgraded_entry(row: Any) -> Any:
    """A row of the log. Those of earlier versions lie among the later ones."""
    if isinstance(row, dict) and row.get("advisory"):
        _finding(row["advisory"]["finding"])
    return row


def _finding(found: Plain) -> Plain:
    if found["label"] == "new_weakness" and "weak" not in found:
        found["weak"] = [found.get("region", "mouth")]
    return found


def _from_version_2(bed: Plain) -> None:
    bed["presence"] = {
        "doubted": bed["interrupted"],
        "face_s": bed["face_s"],
        "empty_s": bed.get("empty_s", 0.0),
    }
    bed["checking"] = None
    board = bed["board"]
    for each in (*bed.get("held", ()), *bed.get("checked", ())):
        _finding(each)
    # A droop and a weakness of one side are now one advisory. The log still has both.
    old_up, board["up"] = board["up"], {}
    for key, advisory in sorted(old_up.items(), key=lambda item: -item[1]["id"]):
        found = _finding(advisory["finding"])
        key = f"stroke {found['side']}" if key.startswith("new_") else key
        if later := board["up"].get(key):
            found = to_builtins(convert(found, Finding).joined(convert(later["finding"], Finding)))
            advisory["finding"] = found
            if later["acknowledged_s"] is None:
                advisory["acknowledged_s"] = None
        board["up"][key] = advisory
    if board.get("past_droop"):
        _finding(board["past_droop"]["finding"])

    old, baseline = bed["droop"], bed["droop"]["baseline"]
    bed["droop"] = droop = {name: old[name] for name in ("unchanged_s", "found", "scale")}
    droop["fallen"] = [float(side in old["found"]) for side in SIDES]
    if baseline:
        first, *others = baseline["postures"]
        droop["postures"] = [*[first] * BASELINE_S, *others]  # it was the middle of that many
        droop["arrivals"], droop["set_up_mm"] = baseline["arrivals"], first[0]

    old = bed.get("weakness", {})
    kinds: Plain = {}
    for kind, lean, yaw_deg in old.get("usual", ()):
        travel_mm = [_TRAVEL_MM * (1 + lean), _TRAVEL_MM * (1 - lean)]
        observation = ["mouth", travel_mm, _ERROR_MM, "speech" if kind == "speech" else "free"]
        movements = kinds.setdefault(kind, {"usual": [], "unchanged_s": old["unchanged_s"]})
        movements["usual"].append([observation, yaw_deg])
    for kind, found in old.get("found", {}).items():
        kinds.setdefault(kind, {"unchanged_s": nan})["found"] = _finding(found)
    spoken = {PARTS[0]: kinds["speech"]} if "speech" in kinds else {}
    bed["weakness"] = {"smiles": kinds.get("smile", {}), "speech": spoken}


def _from_version_1(bed: Plain) -> None:
    droop = bed["droop"]
    if baseline := droop["baseline"]:
        # Every posture after the first took its normal from what was first seen there.
        baseline["arrivals"] = baseline["postures"][1:]
        baseline["postures"] = baseline["postures"][:1]
    equipment, parts = bed["equipment"], list(bed["hidden"])
    if (found := equipment["found"]) and found["label"] not in NO_PICTURE:
        equipment["lost"], equipment["unseen_s"] = parts, dict.fromkeys(parts, BLIND_S)
        for each in (found, bed["board"]["up"][f"{found['label']} None"]["finding"]):
            each["parts"] = parts
    bed["off_s"] = bed["reviewed_s"] = bed["face_s"] = bed["t_s"]


def _boot() -> str:
    linux = Path("/proc/sys/kernel/random/boot_id")
    return linux.read_text() if linux.exists() else str(psutil.boot_time() // 10)


class SavedState(Struct):
    bed: Bed
    now_s: float
    at: float  # the same instant, in Unix seconds
    uptime_s: float  # and by `steady_s`
    boot: str
    version: int = VERSION
    patient: str = ""

    @property
    def age_s(self) -> float:
        if self.boot == _boot():
            return steady_s() - self.uptime_s
        return max(0.0, time.time() - self.at)


def peek(path: Path) -> SavedState | None:
    """Reads a stay's saved state, for a process that is not running that bed."""
    with suppress(sqlite3.Error, ValueError):
        return _decoded(_rows(path, "SELECT body FROM state")) if path.exists() else None
    return None


def _rows(path: Path, query: str) -> list[tuple]:
    """Reads rows even on a full disk, where SQLite has no room for its shared-memory file."""
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path, timeout=2)) as database:
        return _select(database, query)
    with closing(sqlite3.connect(path, timeout=2)) as database:
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        return _select(database, query)


def _select(database: sqlite3.Connection, query: str) -> list[tuple]:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise sqlite3.NotSupportedError
    return database.execute(query).fetchall() if version else []


def _decoded(rows: list[tuple]) -> SavedState | None:
    if not rows:
        return None
    try:
        saved = decode(rows[0][0])
        upgrade(saved)
    except (LookupError, TypeError) as error:
        raise ValueError from error
    return convert(saved, SavedState)


class StayStore:
    """A full or failing disk must not stop the watch: what cannot be written waits in memory."""

    def __init__(self, path: Path, patient: str = "") -> None:
        self.working, self.lost, self._patient = True, False, patient
        self._path, self._boot = path, _boot()
        self._connection: sqlite3.Connection | None = None
        self._unsaved: list[LogEntry | Minute] = []

    def load(self) -> SavedState | None:
        """If the state cannot be read, `lost` is set and the state is rebuilt from the log as far
        as possible."""
        if not self._path.exists():
            return None
        try:
            try:
                return _decoded(_rows(self._path, "SELECT body FROM state"))
            except ValueError:
                self.lost = True
                return self._from_log()
        except sqlite3.Error:
            self.lost = True
            for path in list(self._path.parent.glob(f"{self._path.name}*")):
                with suppress(OSError):
                    path.replace(path.with_name(f"{path.name}.unreadable"))
            return None

    def save(self, bed: Bed, now_s: float, news: Iterable[LogEntry | Minute]) -> None:
        self._unsaved += news
        saved = SavedState(bed, now_s, time.time(), steady_s(), self._boot, VERSION, self._patient)
        try:
            if not self._path.exists():  # never made, or deleted under us
                self.close()
                make_private(self._path.parent)
            # What is logged must outlast a power cut. The rest is not worth the wait for the disk.
            logged = any(isinstance(each, LogEntry) for each in self._unsaved)
            self._database().execute(f"PRAGMA synchronous = {'FULL' if logged else 'NORMAL'}")
            with self._database() as database:
                database.execute("REPLACE INTO state VALUES (0, ?)", [_bytes(saved)])
                for each in self._unsaved:
                    _insert(database, each, saved.at - now_s)
            self.working, self._unsaved = True, []
        except (OSError, sqlite3.Error):
            self.working = False

    def since(self, kind: type[StoredItem], t_s: float) -> list[StoredItem]:
        table = "log" if kind is LogEntry else "minutes"
        rows = []
        if self._path.exists():
            with suppress(sqlite3.Error):
                query = f"SELECT body FROM {table} WHERE t_s >= {t_s} ORDER BY t_s, rowid"
                rows = [body for (body,) in _rows(self._path, query)]
        unsaved = (each for each in self._unsaved if isinstance(each, kind))
        return [*_readable(rows, kind), *unsaved]

    def handover(self, bed: Bed, now_s: float) -> Handover:
        since_s = now_s - 60 * HANDOVER_MINUTES
        minutes = (*self.since(Minute, since_s), bed.tally.minute())
        entries = tuple(self.since(LogEntry, since_s)[-MOST_ENTRIES:])
        up = tuple(bed.board.up.values())
        return Handover(now_s, minutes, entries, up, None, tuple(bed.checks))

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _from_log(self) -> SavedState | None:
        rows = _rows(self._path, "SELECT t_s, at, body FROM log ORDER BY rowid")
        if not rows:
            return None
        board = AdvisoryBoard.from_log(_readable((body for _, _, body in rows), LogEntry))
        held = [each.finding for each in board.up.values() if each.stroke_sign]
        t_s, at, _ = rows[-1]
        return SavedState(Bed(t_s, board=board, held=held), t_s, at, 0.0, "")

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


def _readable(rows: Iterable[bytes], kind: type[StoredItem]) -> list[StoredItem]:
    kept = []
    for row in rows:
        with suppress(ValueError, TypeError):
            kept.append(convert(upgraded_entry(decode(row)), kind))
    return kept


def _bytes(value: object) -> bytes:
    return encode(value, enc_hook=plain)


def _insert(database: sqlite3.Connection, each: LogEntry | Minute, origin_at: float) -> None:
    if isinstance(each, Minute):
        database.execute("INSERT INTO minutes VALUES (?, ?)", (60 * each.number, _bytes(each)))
        return
    found = each.advisory.finding if each.advisory else None
    label, side = (found.label, found.side) if found else (each.part, None)
    row = (each.t_s, origin_at + each.t_s, each.action, label, side, _bytes(each))
    database.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?)", row)
