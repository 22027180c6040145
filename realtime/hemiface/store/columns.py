"""An analysis as rows of named columns, so that later versions may add, drop or reorder fields."""

import sqlite3
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from math import isnan, nan
from typing import Any, Literal, cast

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from hemiface.face.analysis.result import Result, Settings
from hemiface.face.columns import NUMBERS, numbers
from hemiface.face.event import Event
from hemiface.face.grading.estimate import Grade
from hemiface.face.measures.row import MEASURES, from_row
from hemiface.face.measures.values import Measures
from hemiface.store.metadata import Software
from hemiface.tracking import landmarks
from hemiface.tracking.face import MAP_SHAPE, Face, Skin, Visibility


class Analysis(Struct, frozen=True):
    """One pass of the machine over a session. The first is the one made as it was recorded."""

    number: int
    made_at: datetime
    made_from: Literal["source", "video", "points"]
    software: Software
    settings: Settings
    points: tuple[str, ...] = landmarks.NAMES  # the rows of each frame's points
    first_event_id: int = 1


MEASURE_COLUMNS = ("status", "sight", *MEASURES)
COLUMNS = ("status", "sight", *NUMBERS, "movement", "affected")
TEXT_COLUMNS = ("status", "sight", "movement", "affected")
FACE_COLUMNS = (
    *("width_px", "height_px", "sight", "points", "error_px", "skin", "person"),
    *("faces", "face_number", "mirror_changes", "frozen", "focal_px", "touched"),
)
_SKIN = np.dtype(
    [("folds", "<f4", (2, 3)), ("spots", "<f4", (2, 2, 3)), ("moved", "u1", MAP_SHAPE)]
)
EVENT_COLUMNS = (
    *("id", "kind", "label", "onset_s", "duration_s", "side", "region", "trigger", "size_mm"),
    *("peak_s", "ended"),
)


def marks(count: int) -> str:
    return ", ".join("?" * count)


def create_tables(connection: sqlite3.Connection, number: int) -> None:
    typed = ", ".join(f"{n} {'TEXT' if n in TEXT_COLUMNS else 'REAL'}" for n in COLUMNS)
    connection.execute(f"CREATE TABLE measures_{number} (frame INTEGER PRIMARY KEY, {typed})")
    connection.execute(
        f"CREATE TABLE points_{number} "
        "(frame INTEGER PRIMARY KEY, width_px INTEGER NOT NULL, height_px INTEGER NOT NULL, "
        "sight TEXT NOT NULL, points BLOB NOT NULL, error_px BLOB, skin BLOB, person INTEGER, "
        "faces INTEGER, face_number INTEGER, mirror_changes INTEGER, frozen INTEGER, "
        "focal_px REAL, touched INTEGER)"
    )


def declare(connection: sqlite3.Connection, analysis: Analysis) -> None:
    about = msgspec.json.encode(analysis).decode()
    connection.execute("INSERT INTO analyses VALUES (?, ?)", (analysis.number, about))


class AnalysisRows:
    """An analysis's rows, gathered to be inserted together. Times lose `origin_s`."""

    def __init__(self, number: int) -> None:
        self.origin_s = 0.0
        self._number, self._grade = number, Grade()
        self._tables: dict[str, list[tuple]] = {
            name: [] for name in (f"measures_{number}", f"points_{number}", "events", "grades")
        }
        self._measures, self._points, self._events, self._grades = self._tables.values()

    def add(self, frame: int, face: Face | None, result: Result) -> None:
        seen = result.measures.status, _words(result.measures.sight)
        self._measures.append((frame, *seen, *numbers(result), result.movement, result.affected))
        if face is not None:
            self._points.append((frame, *_face_row(face)))
        if result.grade != self._grade:
            self._grade = result.grade
            grade = msgspec.json.encode(result.grade, enc_hook=float).decode()
            self._grades.append((self._number, result.t_s - self.origin_s, grade))

    def add_event(self, event: Event) -> None:
        event = shifted(event, self.origin_s)
        self._events.append((self._number, *(getattr(event, name) for name in EVENT_COLUMNS)))

    def insert(self, connection: sqlite3.Connection) -> None:
        for table, rows in self._tables.items():
            insert(connection, table, rows)


def insert(connection: sqlite3.Connection, table: str, rows: list[tuple]) -> None:
    """Moves the rows from the list to the table. SQLite stores NaN as NULL."""
    if rows:
        connection.executemany(f"INSERT INTO {table} VALUES ({marks(len(rows[0]))})", rows)
        rows.clear()


# SQLite would store these as the bytes that they are made of.
sqlite3.register_adapter(np.float32, float)
sqlite3.register_adapter(np.int64, int)
sqlite3.register_adapter(np.bool_, bool)


def shifted(event: Event, origin_s: float) -> Event:
    return replace(event, onset_s=event.onset_s - origin_s, peak_s=event.peak_s - origin_s)


def to_measures(row: Sequence[Any]) -> Measures:
    """From the columns of MEASURE_COLUMNS. An error that was not stored is taken as none."""
    status, sight, *values = row
    measures = from_row(
        [nan if value is None else float(value) for value in values], to_sight(sight), status
    )
    return replace(measures, error_mm=tuple(0.0 if isnan(mm) else mm for mm in measures.error_mm))


def to_event(row: Sequence[Any]) -> Event:
    fields = {n: value for n, value in zip(EVENT_COLUMNS, row, strict=True) if value is not None}
    return msgspec.convert(fields, Event, strict=False)


def _words(sight: Visibility) -> str:
    return " ".join((*sight[0], *sight[1]))


@lru_cache(maxsize=256)
def to_sight(words: str) -> Visibility:
    statuses = tuple(str.split(words))
    return msgspec.convert((statuses[:3], statuses[3:]), cast(type, Visibility))


def to_points(blobs: Sequence[bytes], names: tuple[str, ...]) -> np.ndarray:
    """(frame, landmark, xyz), with this version's landmarks. One that was not stored is NaN."""
    points = np.frombuffer(b"".join(blobs), "<f4").reshape(len(blobs), len(names), 3)
    if names == landmarks.NAMES:
        return points
    return np.pad(points, ((0, 0), (0, 1), (0, 0)), constant_values=nan)[:, _places(names)]


def _face_row(face: Face) -> tuple:
    errors = None if face.error_px is None else face.error_px.astype("<f4").tobytes()
    skin = (
        face.skin
        and np.array((face.skin.folds, face.skin.spots_mm, face.skin.moved), _SKIN).tobytes()
    )
    points = face.points.astype("<f4").tobytes()
    amiss = face.faces, face.number, face.mirror_changes, face.frozen, face.focal_px, face.touched
    return *face.picture_px, _words(face.sight), points, errors, skin, face.person, *amiss


def to_face(row: Sequence[Any], names: tuple[str, ...]) -> Face | None:
    """From the columns of FACE_COLUMNS."""
    width, height, sight, points, errors, skin, *amiss = row
    person, faces, number, changes, frozen, focal, touched = amiss
    if points is None:
        return None
    return Face(
        landmarks.completed(to_points([points], names)[0].copy()),
        (width, height),
        to_sight(sight),
        errors and _to_errors(errors, names),
        skin and Skin(*np.frombuffer(skin, _SKIN).item()),
        *(person or 0, faces or 1, number or 1, changes or 0, bool(frozen)),
        focal_px=focal or nan,
        touched=bool(touched),
    )


def _to_errors(blob: bytes, names: tuple[str, ...]) -> np.ndarray:
    """One frame's, for this version's landmarks. One that was not stored is NaN."""
    errors = np.frombuffer(blob, "<f4").reshape(len(names))
    return landmarks.completed(np.append(errors, np.float32(nan))[_places(names)])


@lru_cache(maxsize=8)
def _places(names: tuple[str, ...]) -> list[int]:
    return [names.index(name) if name in names else -1 for name in landmarks.NAMES]
