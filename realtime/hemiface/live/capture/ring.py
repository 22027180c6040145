"""A shared-memory ring whose writer never waits and whose readers never see a torn frame.

A reader borrows the newest slot through a pipe, and the writer skips that slot until the reader
asks for another. No slot is read and written at once, and the pipe's system calls order the memory,
so this holds on Arm, where a sequence lock written in Python would not. Readers copy nothing.
"""

import os
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.heap import Arena
from typing import NamedTuple

import numpy as np

from hemiface.live.capture.frame import Frame
from hemiface.live.capture.limits import VIDEO_PIXELS
from hemiface.tracking.face import Picture

# Only the pages that pictures touch take up memory.
SLOT_BYTES = VIDEO_PIXELS * 3


class _Slot(NamedTuple):
    place: int
    shape: tuple[int, ...]
    seq: int
    times: tuple[float, ...]  # the rest of the Frame

    def picture(self, memory: Arena) -> Picture:
        return np.ndarray(self.shape, np.uint8, memory.buffer, self.place * SLOT_BYTES)


def _nameless_memory(size: int) -> Arena:
    """Memory with no name in the file system: it goes with its last process, however that ends."""
    if sys.platform == "win32":
        return Arena(size)
    if sys.platform == "linux":
        descriptor = os.memfd_create("hemiface-ring")  # not bound by a container's small /dev/shm
    else:  # left to itself, Arena would map a temporary file, and the pictures would reach the disk
        from _posixshmem import shm_open, shm_unlink

        name = f"/hemiface-{os.urandom(8).hex()}"
        descriptor = shm_open(name, os.O_CREAT | os.O_EXCL | os.O_RDWR, 0o600)
        shm_unlink(name)
    os.ftruncate(descriptor, size)
    return Arena(size, descriptor)


class RingReader:
    """A reader's end of the ring. Give it to a process as an argument when that is started."""

    def __init__(self, memory: Arena, pipe: Connection) -> None:
        self._memory = memory
        self._pipe = pipe
        self._asked = False
        self.whole = False  # whether the frames ended as they should, and not by a fault or a kill

    def take(self, timeout_s: float) -> Frame | None:
        """The newest frame not yet taken. Its picture is good until the next call.

        Raises EOFError once the writer has ended or died.
        """
        try:
            if not self._asked:
                self._pipe.send_bytes(b"?")
                self._asked = True
            if not self._pipe.poll(timeout_s):
                return None
            slot: _Slot | bool = self._pipe.recv()
        except OSError as error:
            raise EOFError from error
        if isinstance(slot, bool):
            self.whole = slot
            raise EOFError
        self._asked = False
        picture = slot.picture(self._memory)
        picture.flags.writeable = False
        return Frame(picture, slot.seq, *slot.times)

    def close(self) -> None:
        self._pipe.close()


@dataclass
class _Borrower:
    pipe: Connection
    last: _Slot | None = None
    waiting: bool = False


class Ring:
    def __init__(self, readers: int = 1) -> None:
        # One slot for each reader, one for the newest frame, and one to write in.
        self._places = set(range(readers + 2))
        self._memory = _nameless_memory(len(self._places) * SLOT_BYTES)
        self._lock = threading.Lock()
        self._newest: _Slot | None = None
        self._ended = self._whole = False
        self._borrowers: list[_Borrower] = []
        self.readers: list[RingReader] = []
        for _ in range(readers):
            ours, theirs = Pipe()
            self.readers.append(RingReader(self._memory, theirs))
            self._borrowers.append(borrower := _Borrower(ours))
            threading.Thread(target=self._serve, args=(borrower,), daemon=True).start()

    def write(self, frame: Frame) -> None:
        with self._lock:
            if self._ended:
                return
            in_use = [self._newest, *(borrower.last for borrower in self._borrowers)]
        place = min(self._places - {slot.place for slot in in_use if slot})
        slot = _Slot(place, frame.picture.shape, frame.seq, frame[2:])
        np.copyto(slot.picture(self._memory), frame.picture)
        with self._lock:
            self._newest = slot
            self._lend()

    @property
    def taken(self) -> bool:
        """Whether every reader has had the newest frame."""
        with self._lock:
            return all(borrower.last is self._newest for borrower in self._borrowers)

    def end(self, whole: bool = True) -> None:
        """Readers get the last frame, then the end."""
        with self._lock:
            if not self._ended:
                self._ended, self._whole = True, whole
            self._lend()

    def _serve(self, borrower: _Borrower) -> None:
        with suppress(EOFError, OSError):
            while borrower.pipe.recv_bytes():
                with self._lock:
                    borrower.waiting = True
                    self._lend()
        with self._lock:
            borrower.waiting = False
            borrower.pipe.close()

    def _lend(self) -> None:
        # One small answer for each question, so a pipe never fills and a send never blocks.
        for borrower in self._borrowers:
            fresh = borrower.last is not self._newest
            if borrower.waiting and (fresh or self._ended):
                borrower.waiting, borrower.last = False, self._newest
                with suppress(OSError):
                    borrower.pipe.send(self._newest if fresh else self._whole)
