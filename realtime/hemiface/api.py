"""Hemiface from Python: a recorded session as arrays, and the results of a live monitor."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hemiface.bus.address import find, running
from hemiface.bus.client import Client
from hemiface.bus.messages import Mark, Reply
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Result
from hemiface.face.event import Event
from hemiface.live.capture.clock import ahead_s, steady_s
from hemiface.store.metadata import Metadata
from hemiface.store.ratings import Annotation, Correction, FlagVerdict
from hemiface.store.recorder_messages import RECORDER
from hemiface.store.session import Session
from hemiface.store.timeline import ClockStep, Gap
from hemiface.tracking.face import Picture

__all__ = ["HemifaceError", "Monitor", "Recorded", "open_session", "subscribe"]

_POLL_S = 0.1
_KEPT = 4096  # results held for a caller that only annotates


@dataclass(frozen=True)
class Recorded:
    """A session as arrays. `recorded["fissure_left_mm"]` has one value a frame, or NaN."""

    session: Session

    def __len__(self) -> int:
        return len(self.session)

    def __getitem__(self, column: str) -> np.ndarray:
        return self.session.arrays(column)[column]

    def arrays(self, *columns: str) -> dict[str, np.ndarray]:
        """Several columns in one pass, or all of them."""
        return self.session.arrays(*columns)

    @property
    def metadata(self) -> Metadata:
        return self.session.metadata

    @property
    def state(self) -> str:
        """Why it ended, or that it is still recording."""
        return self.session.state

    @property
    def point_names(self) -> tuple[str, ...]:
        return self.session.analysis.points

    def points(self) -> np.ndarray:
        """(frame, point, xyz) in pixels, NaN where there was no face."""
        return self.session.points()

    def picture(self, frame: int) -> Picture | None:
        """(height, width, blue-green-red), or None if none was kept."""
        return self.session.pictures.get(frame)

    def events(self) -> list[Event]:
        return self.session.events()

    def gaps(self) -> list[Gap]:
        return self.session.gaps()

    def clock_steps(self) -> list[ClockStep]:
        return self.session.clock_steps()

    def annotations(self) -> list[Annotation]:
        return sorted(self.session.ratings(Annotation), key=lambda each: each.onset_s)

    def verdicts(self) -> list[FlagVerdict]:
        return self.session.ratings(FlagVerdict)

    def corrections(self) -> list[Correction]:
        return self.session.ratings(Correction)


def open_session(folder: str | os.PathLike[str], analysis: int = 1) -> Recorded:
    return Recorded(Session(folder, analysis))


class Monitor:
    """A running monitor, which gives each frame's Result until it ends. Use it from one thread.

    A reader that falls behind misses results, and never slows the monitor.
    """

    def __init__(self, client: Client) -> None:
        self._client = client
        self._waiting: list[Result] = []

    def __iter__(self) -> Iterator[Result]:
        while self._waiting or self._poll() or self._waiting:
            if self._waiting:
                yield self._waiting.pop(0)

    def annotate(
        self, label: str, text: str = "", span: bool = False, at: float | None = None
    ) -> None:
        """Marks this moment, or `at` as `time.time()` gave it, and returns once that is on the
        disk. A span's second call ends it."""
        replies: list[Reply] = []
        moment_s = steady_s() if at is None else float(at) - ahead_s(time.time)
        self._client.command(RECORDER, Mark(label, moment_s, span, text), replies.append)
        while not replies:
            if not self._poll() and not replies:
                raise HemifaceError("The monitor has ended: annotate its session in the review.")
        if replies[0].error:
            raise HemifaceError(replies[0].error)

    def close(self) -> None:
        self._client.close()

    def __enter__(self) -> "Monitor":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _poll(self) -> bool:
        """False once the monitor has ended."""
        client = self._client
        self._waiting += [sample.result for sample in client.poll(_POLL_S)]
        del self._waiting[:-_KEPT]
        if client.heartbeat.state == "ended":
            return False
        if client.lost and all(each.name != client.address.name for each in running()):
            raise HemifaceError("The monitor was killed or crashed: start it again.")
        return True


def subscribe(name: str | None = None) -> Monitor:
    """To one of this user's monitors, by the name that it prints. None will do if only one runs."""
    address, *others = find([name] if name else [])
    if others:
        names = ", ".join(each.name for each in (address, *others))
        raise HemifaceError(f"Several monitors are running: name one of {names}.")
    return Monitor(Client(address))
