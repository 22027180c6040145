"""Writing a new session, live or from files. No frame that is added is dropped."""

import os
import shutil
import sqlite3
import threading
from contextlib import closing, suppress
from datetime import datetime
from errno import EDQUOT, EFBIG, ENOSPC
from pathlib import Path
from queue import Empty, Queue
from typing import NamedTuple

import av
import cv2
import numpy as np
from msgspec.structs import replace

from hemiface.errors import HemifaceError, printable
from hemiface.face.analysis.result import Result
from hemiface.face.event import Event
from hemiface.live.capture.frame import Frame
from hemiface.private_files import make_private
from hemiface.store import columns, film
from hemiface.store.columns import Analysis, AnalysisRows
from hemiface.store.database import SCHEMA, Database, checkpoint, connect_to_write, leave_log_mode
from hemiface.store.log import new_id
from hemiface.store.metadata import DATABASE, VIDEO, Metadata, write_metadata
from hemiface.store.part import WRITER, document_row, put_document
from hemiface.store.places import already_taken, is_taken
from hemiface.store.whereabouts import enrol
from hemiface.tracking.face import Face

# `add` waits rather than get further than this ahead of the last commit, so a kill loses no more.
UNSAFE_S = 0.8
COMMIT_S = 0.15
SYNC_S = 0.5  # a power cut loses this much more
# About a quarter of an hour of 720p, or two hours without video.
WARN_BYTES = 500 << 20
STOP_BYTES = 16 << 20  # room to finish the files, and for a last report
_FAULTS = (OSError, sqlite3.Error, av.FFmpegError)


class _Item(NamedTuple):
    row: tuple  # of the table of frames
    t_s: float
    picture: np.ndarray | None
    face: Face | None
    result: Result


class SessionWriter:
    """Encodes and commits in a thread of its own. If that falls behind, `add` waits for it.

    When the disk fills or fails, `fault` says so, nothing more is taken, and the session is whole
    up to there. Used with `with`, that raises.
    """

    def __init__(self, folder: Path, metadata: Metadata, first_event_id: int = 1) -> None:
        self.folder, self.metadata = folder, replace(metadata, id=new_id())
        self.frames = 0
        self.free_bytes = WARN_BYTES
        self.fault: str | None = None
        self.database = Database(folder, recording=True)
        self._ending, self._failure = "finished", ""
        self._rows = AnalysisRows(1)
        self._tables: dict[str, list[tuple]] = {"frames": [], "keyframes": [], "photos": []}
        self._film: film.FilmWriter | None = None
        self._film_px: tuple[int, int] | None = None
        self._queue: Queue[_Item | Event | Metadata | None] = Queue()
        self._written = threading.Condition()
        self._waiting_s: list[float] = []  # the times of the frames not yet committed
        self._closing = threading.Event()
        try:
            self._connection = self._create(first_event_id)
        except _FAULTS as error:
            raise HemifaceError(
                f"Cannot record into {printable(folder)} ({_reason(error)}): give another folder."
            ) from None
        self._threads = [threading.Thread(target=t, daemon=True) for t in (self._keep, self._write)]
        for thread in self._threads:
            thread.start()

    def _create(self, first_event_id: int) -> sqlite3.Connection:
        folder, metadata = self.folder, self.metadata
        make_private(folder)
        if is_taken(folder):
            raise already_taken(folder)
        enrol(metadata.patient, folder if metadata.part == 1 else None)
        if not any(folder.iterdir()):
            with suppress(OSError):  # a share or a memory stick may have no such permissions
                folder.chmod(folder.stat().st_mode & 0o700)
        # If two runs race for the folder, one fails here.
        (folder / DATABASE).touch(0o600, exist_ok=False)
        connection = connect_to_write(folder / DATABASE, wait_for_disk=False)
        connection.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {SCHEMA}")
        columns.insert(connection, "documents", [document_row(WRITER, os.getpid())])
        columns.create_tables(connection, 1)
        made_with = (metadata.software, metadata.settings)
        first = Analysis(
            1, metadata.started_at, "source", *made_with, first_event_id=first_event_id
        )
        columns.declare(connection, first)
        connection.commit()
        connection.execute("PRAGMA wal_checkpoint")
        write_metadata(folder, metadata)
        if metadata.video and not metadata.photos:
            self._film = film.FilmWriter(folder / VIDEO)
        self._files = [folder / DATABASE, *[folder / VIDEO] * bool(self._film)]
        return connection

    def start_at(self, origin_s: float) -> None:
        """Before the first frame: count the session's time from this moment of the source's."""
        self._rows.origin_s = origin_s

    def date(self, zero_at: float) -> None:
        """Before the first frame: the Unix time at which the session's clock reads zero."""
        started_at = datetime.fromtimestamp(zero_at).astimezone()
        self.metadata = replace(self.metadata, started_at=started_at)
        self._queue.put(self.metadata)

    @property
    def origin_s(self) -> float:
        return self._rows.origin_s

    def add(self, frame: Frame, face: Face | None, result: Result) -> None:
        """The result's events are not stored by this: give each to `add_event`."""
        if self.fault:
            return
        height, width = frame.picture.shape[:2]
        picture = None
        if self._film:
            self._film_px = self._film_px or (width, height)
            picture = film.planes(frame.picture, self._film_px)
        elif self.metadata.video:
            picture = cv2.imencode(".jpg", frame.picture, (cv2.IMWRITE_JPEG_QUALITY, 95))[1]
        t_s = frame.t_s - self.origin_s
        retaken = result.rest_retaken
        row = (self.frames, frame.seq, t_s, frame.t_s, frame.captured_at, width, height, retaken)
        with self._written:
            # One frame is always admitted, since it triggers the commit.
            waiting_s = self._waiting_s
            self._written.wait_for(
                lambda: self.fault or len(waiting_s) < 2 or t_s - waiting_s[0] < UNSAFE_S
            )
            self._waiting_s.append(t_s)
        self._queue.put(_Item(row, t_s, picture, face, result))
        self.frames += 1

    def add_event(self, event: Event) -> None:
        if not self.fault:
            self._queue.put(event)

    def put(self, name: str, document: object, version: int = 1) -> None:
        """As `Session.put`. It survives a kill once this returns."""
        put_document(self.database, name, document, version, wait_for_disk=False)

    def close(self, ending: str = "finished") -> None:
        """`ending` is as `Session.ending` will give it, unless there was a fault."""
        self._ending = ending
        self._queue.put(None)
        self._threads[1].join()

    def __enter__(self) -> "SessionWriter":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self.close("finished" if kind is None else "failed")
        if self.fault and kind is None:
            raise HemifaceError(self.fault)

    def _write(self) -> None:
        drained = False
        try:
            self._drain()
            drained = True
        except Exception as error:
            # After any failure, the monitor must not be left waiting for this thread.
            self._fail(error)
        self._closing.set()
        self._threads[0].join()
        self._finish(drained)

    def _drain(self) -> None:
        while True:
            try:
                item = self._queue.get(timeout=COMMIT_S)
            except Empty:
                self._commit()
                continue
            if item is None:
                return
            if isinstance(item, Event):
                self._rows.add_event(item)
                continue
            if isinstance(item, Metadata):
                self._check_in_place()
                write_metadata(self.folder, item)
                continue
            # Encoding this picture sends the one before it to the file. So a commit just here
            # leaves as many rows as pictures, with all of their events.
            byte = None
            if self._film and item.picture is not None:
                byte = self._film.add(item.picture, item.t_s)
            if item.t_s - self._waiting_s[0] >= COMMIT_S:
                self._commit()
            self._gather(item, byte)

    def _gather(self, item: _Item, byte: int | None) -> None:
        frame = item.row[0]
        self._tables["frames"].append(item.row)
        self._rows.add(frame, item.face, item.result)
        if byte is not None:
            self._tables["keyframes"].append((frame, byte))
        if self.metadata.photos and item.picture is not None:
            self._tables["photos"].append((frame, item.picture.tobytes()))

    def _commit(self) -> None:
        if self._film:
            self._film.flush()
        count = len(self._tables["frames"])
        with self._connection as connection:
            for table, rows in self._tables.items():
                columns.insert(connection, table, rows)
            self._rows.insert(connection)
        with self._written:
            del self._waiting_s[:count]
            self._written.notify()

    def _finish(self, drained: bool) -> None:
        """After a failed write, the rows in hand may have no pictures, so they are dropped."""
        video_bytes = 0
        try:
            if written := self._film:
                self._film = None
                written.close()
                video_bytes = written.size_bytes
            if drained:
                self._commit()
            self._check_in_place()
        except _FAULTS as error:
            self._fail(error)
        with closing(self._connection) as connection, suppress(sqlite3.Error):
            connection.execute("PRAGMA synchronous = EXTRA")
            with connection:
                ending = (self._failure or self._ending, video_bytes)
                connection.execute("INSERT INTO ending VALUES (?, ?)", ending)
            leave_log_mode(connection)

    def _keep(self) -> None:
        """The slow disk work, kept apart from the encoder: syncing data and checking free space."""
        try:
            path = self.folder / DATABASE
            with closing(connect_to_write(path)) as own, closing(connect_to_write(path)) as guard:
                while True:
                    self._check_in_place()
                    self.free_bytes = shutil.disk_usage(self.folder).free
                    if self.free_bytes < STOP_BYTES:
                        raise OSError(ENOSPC, "full")
                    if self._closing.wait(SYNC_S):
                        return
                    if self._film:
                        self._film.sync()
                    checkpoint(own, guard)
        except _FAULTS as error:
            self._fail(error)
            self._queue.put(None)

    def _check_in_place(self) -> None:
        """Checks that the files still exist, since writing to a deleted file raises no error."""
        for path in self._files:
            path.stat()

    def _fail(self, error: Exception) -> None:
        full = getattr(error, "errno", None) in (ENOSPC, EDQUOT, EFBIG)
        full |= getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        cause = "the disk is full" if full else f"the disk failed ({_reason(error)})"
        fault = (
            f"Recording stopped because {cause}, and what came before is safe: "
            "free some room or choose another disk, then record again."
        )
        if not all(map(os.path.exists, self._files)):
            fault = (
                f"Recording stopped because {printable(self.folder)}, or a file in it, was deleted "
                "or moved: record again, and leave the folder in place until the end."
            )
        with self._written:
            if not self.fault:
                self._failure, self.fault = "disk_full" if full else "failed", fault
            self._written.notify()


def _reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)
