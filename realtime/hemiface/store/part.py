"""What one run recorded, on its own clock. `Session` joins such parts."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
import numpy as np
import psutil
from msgspec.structs import replace

from hemiface.errors import HemifaceError, printable
from hemiface.face.columns import NUMBERS
from hemiface.face.event import Event
from hemiface.face.grading.estimate import Grade
from hemiface.face.measures.row import ERRORS
from hemiface.face.measures.values import Measures
from hemiface.store import columns
from hemiface.store.columns import Analysis
from hemiface.store.database import Database
from hemiface.store.metadata import DATABASE, METADATA, VIDEO, newer, read_metadata
from hemiface.store.tables import BLOCK_FRAMES, Block
from hemiface.tracking.face import Face
from hemiface.tracking.landmarks import NAMES

Document = TypeVar("Document")
WRITER = "writer"  # the document that holds the number of the process that recorded it


class StoredFrame(NamedTuple):
    frame: int  # counts the rows, and the video's pictures, from 0
    seq: int  # counts what the source gave, so a gap is a skipped frame
    t_s: float
    clock_s: float  # the time exactly as the analysis was given it
    rest_retaken: bool  # just before this frame
    size_px: tuple[int, int]  # width, height
    face: Face | None
    measures: Measures


class Part:
    """One run's files. With `or_original`, a part that lacks that analysis gives its first."""

    def __init__(
        self, folder: str | os.PathLike[str], analysis: int = 1, or_original: bool = False
    ) -> None:
        path = Path(folder)
        self.folder = path.parent if path.name in (METADATA, DATABASE, VIDEO) else path
        self.metadata = read_metadata(self.folder)
        self.database = Database(self.folder)
        analyses = {each.number: each for each in self.analyses()}
        analysis = 1 if or_original and analysis not in analyses else analysis
        if analysis not in analyses:
            raise HemifaceError(
                f"{printable(self.folder)} has no analysis {analysis}: "
                f"choose from {', '.join(map(str, analyses))}."
            )
        self.analysis = analyses[analysis]

    def analyses(self) -> list[Analysis]:
        with self.database.decoding():
            rows = self.database.rows("SELECT about FROM analyses ORDER BY analysis")
            return [msgspec.json.decode(about, type=Analysis) for (about,) in rows]

    @property
    def ending(self) -> str | None:
        """Why recording stopped: "finished" with its run, "stopped" by the button, "interrupted"
        by the loss of its source, "disk_full" or "failed". None after a kill, and while it goes
        on."""
        return next((reason for (reason,) in self.database.rows("SELECT reason FROM ending")), None)

    @property
    def state(self) -> str:
        # In this order, since a recording may finish between the two questions.
        recording = self.ending is None and self._held_by_its_writer()
        return self.ending or ("recording" if recording else "interrupted")

    def _held_by_its_writer(self) -> bool:
        """Whether the recording process has the database open. Its pid alone is not enough: this
        may be a copy of the session, or the pid may have been reused."""
        if pid := self.get(WRITER, int):
            with suppress(psutil.Error, OSError):
                paths = (Path(each.path) for each in psutil.Process(pid).open_files())
                return (self.folder / DATABASE).resolve() in paths
        return False

    @property
    def dated(self) -> bool:
        """Whether `started_at` is when its clock read zero. In older sessions it is earlier."""
        return self.get(WRITER, int) is not None

    @property
    def live(self) -> bool:
        return self._zero_by_frames() is not None

    @property
    def zero_at(self) -> float:
        """The Unix time at which its clock read zero."""
        return self._zero_by_frames() or self.metadata.started_at.timestamp()

    def _zero_by_frames(self) -> float | None:
        # Older versions stamped a stream's frames as they were read, and the first were read late.
        query = "SELECT min(captured_at - t_s) FROM frames WHERE frame < 300"
        return self.database.rows(query)[0][0]

    def video_fault(self) -> str | None:
        """A sentence, if the video is missing or shorter than it was written."""
        ((least_bytes,),) = self.database.rows(
            "SELECT max(b) FROM (SELECT video_bytes b FROM ending UNION "
            "SELECT max(byte) FROM keyframes)"
        )
        path = self.folder / VIDEO
        wanted = least_bytes and self.metadata.video  # it goes when a consent is withdrawn
        if not wanted or (path.is_file() and path.stat().st_size >= least_bytes):
            return None
        return (
            f"The video of {printable(self.folder)} is missing or cut off, though its measures "
            "are whole: copy the whole folder again from where it was made."
        )

    def __len__(self) -> int:
        return self.database.rows("SELECT coalesce(max(frame) + 1, 0) FROM frames")[0][0]

    def __bool__(self) -> bool:
        return True

    @property
    def span_s(self) -> tuple[float, float]:
        """The times of the first and the last frame."""
        query = "SELECT t_s FROM frames WHERE frame IN (0, (SELECT max(frame) FROM frames))"
        times_s = [t_s for (t_s,) in self.database.rows(query)] or [0.0]
        return min(times_s), max(times_s)

    def time_s(self, frame: int) -> float:
        return self.database.rows("SELECT t_s FROM frames WHERE frame = ?", frame)[0][0]

    def frame_at(self, t_s: float) -> int:
        """The frame nearest to a time."""
        low, high = 0, len(self) - 1
        query = "SELECT avg(t_s) FROM frames WHERE frame IN (?1, ?1 + 1)"
        with self.database.reading() as connection:
            while low < high:
                middle = (low + high) // 2
                if connection.execute(query, (middle,)).fetchone()[0] < t_s:
                    low = middle + 1
                else:
                    high = middle
        return low

    def frames(self, start: int = 0, stop: int | None = None) -> Iterator[StoredFrame]:
        own = "seq, t_s, clock_s, rest_retaken, frames.width_px, frames.height_px"
        wanted = f"{own}, {self._face}, {self._select(columns.MEASURE_COLUMNS)}"
        for rows in self._rows(wanted, start, stop):
            with self.database.decoding():
                frames = [self._frame(row) for row in rows]
            yield from frames

    def blocks(self) -> Iterator[Block]:
        wanted = self._select(("status", "sight", "movement", "t_s", "captured_at", *NUMBERS))
        for rows in self._rows(f"p.points, {wanted}", 0, None):
            with self.database.decoding():
                block = self._block(rows)
            yield block

    def _block(self, rows: list[tuple]) -> Block:
        frames, blobs, statuses, sights, movements = zip(*(row[:5] for row in rows), strict=True)
        sight_words = {sight: sum(columns.to_sight(sight), ()) for sight in set(sights)}
        words = np.column_stack(
            [
                np.array(each, object)
                for each in (statuses, [*map(sight_words.get, sights)], movements)
            ]
        )
        numbers = np.fromiter(chain.from_iterable(row[5:] for row in rows), float)
        numbers = numbers.reshape(len(rows), -1)
        seen = [at for at, blob in enumerate(blobs) if blob is not None]
        points = np.full((len(rows), len(NAMES), 3), np.nan, np.float32)
        points[seen] = columns.to_points([blobs[at] for at in seen], self.analysis.points)
        return Block(np.array(frames), numbers[:, 0], numbers[:, 1], words, numbers[:, 2:], points)

    def _rows(self, wanted: str, start: int, stop: int | None) -> Iterator[list[tuple]]:
        """Each is the frame's number, and then the `wanted` columns."""
        query = (
            f"SELECT frame, {wanted} FROM frames JOIN measures_{self.analysis.number} m "
            f"USING (frame) LEFT JOIN points_{self.analysis.number} p USING (frame)"
        )
        return self._chunks(query, start, stop)

    def _frame(self, row: tuple) -> StoredFrame:
        frame, seq, t_s, clock_s, retaken, width, height = row[:7]
        at = 7 + len(columns.FACE_COLUMNS)
        face = columns.to_face(row[7:at], self.analysis.points)
        measures = columns.to_measures(row[at:])
        return StoredFrame(
            frame, seq, float(t_s), float(clock_s), bool(retaken), (width, height), face, measures
        )

    def stored_points(self, stop: int) -> Iterator[tuple[int, np.ndarray]]:
        """For the frames that have a face, in the rows of `analysis.points`."""
        query = f"SELECT frame, points FROM points_{self.analysis.number}"
        shape = (len(self.analysis.points), 3)
        for rows in self._chunks(query, 0, stop):
            with self.database.decoding():
                found = [(at, np.frombuffer(blob, "<f4").reshape(shape)) for at, blob in rows]
            yield from found

    def arrays(self, names: Sequence[str]) -> dict[str, np.ndarray]:
        texts = [name for name in names if name in columns.TEXT_COLUMNS]
        numbers = [name for name in names if name not in texts]
        arrays: dict[str, np.ndarray] = {}
        stop = len(self)
        for group, kind in ((numbers, float), (texts, object)):
            if group:
                query = f"SELECT {self._select(group)} FROM frames"
                if not set(group).isdisjoint(self.stored_columns):
                    query += f" JOIN measures_{self.analysis.number} m USING (frame)"
                with self.database.decoding():
                    blocks = [np.array(rows, kind) for rows in self._chunks(query, 0, stop)]
                    table = np.concatenate([np.empty((0, len(group)), kind), *blocks])
                if kind is object:
                    table[np.equal(table, np.array(None))] = ""
                arrays.update(zip(group, table.T, strict=True))
        return {name: arrays[name] for name in names}

    @cached_property
    def stored_columns(self) -> list[str]:
        query = "SELECT name FROM pragma_table_info(?) WHERE name != 'frame'"
        rows = self.database.rows(query, f"measures_{self.analysis.number}")
        return [name for (name,) in rows if name.isidentifier()]

    @cached_property
    def _face(self) -> str:
        """A column that the writing version did not have reads as NULL."""
        query = "SELECT name FROM pragma_table_info(?)"
        stored = self.database.rows(query, f"points_{self.analysis.number}")
        return ", ".join(f"p.{n}" if (n,) in stored else "NULL" for n in columns.FACE_COLUMNS)

    def _select(self, names: Sequence[str]) -> str:
        """A measure that the writing version did not have reads as not measured."""
        places = {name: name for name in ("t_s", "seq", "captured_at")}
        places["part"] = str(self.metadata.part)
        places.update({name: f"m.{name}" for name in self.stored_columns})
        for name in places.keys() & ERRORS:  # earlier versions stored an unknown error as zero
            places[name] = f"nullif(m.{name}, 0)"
        return ", ".join(places.get(name, "NULL") for name in names)

    def _chunks(self, query: str, start: int, stop: int | None) -> Iterator[list[tuple]]:
        query += " WHERE frame >= ? AND frame < ? ORDER BY frame"
        stop = len(self) if stop is None else stop
        for first in range(start, stop, BLOCK_FRAMES):
            if rows := self.database.rows(query, first, min(first + BLOCK_FRAMES, stop)):
                yield rows

    def raised_events(self) -> list[Event]:
        names = ", ".join(f'"{name}"' for name in columns.EVENT_COLUMNS)
        query = f"SELECT {names} FROM events WHERE analysis = ? ORDER BY rowid"
        with self.database.decoding():
            return [
                columns.to_event(row) for row in self.database.rows(query, self.analysis.number)
            ]

    def events(self) -> list[Event]:
        end_s = self.span_s[1]
        raised_events = self.raised_events()
        if self.analysis.number > 1:  # An examination's steps belong to every analysis.
            raised_events += [
                event for event in Part(self.folder).raised_events() if event.kind == "annotation"
            ]
        episodes = {(event.kind, event.id): event for event in raised_events}
        return [
            event if event.ended else replace(event, duration_s=max(0.0, end_s - event.onset_s))
            for event in sorted(episodes.values(), key=lambda event: event.onset_s)
        ]

    def grades(self) -> list[tuple[float, Grade]]:
        query = "SELECT t_s, grade FROM grades WHERE analysis = ? ORDER BY rowid"
        rows = self.database.rows(query, self.analysis.number)
        with self.database.decoding():
            return [(t_s, msgspec.json.decode(grade, type=Grade)) for t_s, grade in rows]

    def put(self, name: str, document: object, version: int = 1) -> None:
        put_document(self.database, name, document, version)

    def get(self, name: str, kind: type[Document], version: int = 1) -> Document | None:
        return next(iter(self._documents(name, kind, version, "DESC LIMIT 1")), None)

    def log(self, name: str, kind: type[Document], version: int = 1) -> list[Document]:
        return self._documents(name, kind, version, "ASC")

    def _documents(self, name: str, kind: type[Document], known: int, order: str) -> list[Document]:
        query = f"SELECT version, body FROM documents WHERE name = ? ORDER BY rowid {order}"
        rows = self.database.rows(query, name)
        with self.database.decoding():
            if any(version > known for version, _ in rows):
                raise newer(self.folder)
            return [msgspec.msgpack.decode(body, type=kind) for _, body in rows]


def document_row(name: str, document: object, version: int = 1) -> tuple:
    # MessagePack, since JSON has no NaN. NumPy's numbers and arrays go in as plain ones.
    body = msgspec.msgpack.encode(document, enc_hook=lambda value: value.tolist())
    return name, version, datetime.now().astimezone().isoformat(), body


def put_document(
    database: Database, name: str, document: object, version: int, wait_for_disk: bool = True
) -> None:
    row = document_row(name, document, version)
    with database.writing(wait_for_disk) as connection:
        columns.insert(connection, "documents", [row])
