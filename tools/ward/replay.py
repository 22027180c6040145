"""A bed with no camera or tracker: the real watch, store and bus, on a clock that we set."""

import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from hemiface.bedside.logic import orders
from hemiface.bedside.mode.watch import LiveBedMode, Setup
from hemiface.bus.address import bed_address_name
from hemiface.bus.feed import Feed
from hemiface.bus.server import Server
from hemiface.face.analysis.result import Result, Settings
from hemiface.live.capture.frame import Frame
from hemiface.live.modes import Context
from hemiface.live.publisher import Publisher
from hemiface.tracking.face import Face, Picture

_NOISE = np.random.default_rng(0).integers(60, 200, (2, 48, 64, 3), np.uint8)


class _Mode(LiveBedMode):
    t_s = 0.0

    @property
    def _now_s(self) -> float:
        self._supervised_s = self.t_s
        return self.t_s

    def _note(self, mishap: object) -> None:
        """Replayed pictures come in any size, and that is no mishap."""


class ReplayedBed:
    def __init__(
        self, name: str, folder: Path, patient: str = "", feed: Feed | None = None
    ) -> None:
        self.server = Server(bed_address_name(name))
        self.address = self.server.address
        self.publisher = out = Publisher(self.server, feed, "replay", "cpu")
        core = SimpleNamespace(retake_rest=lambda: None)
        context = Context(cast(Any, core), Settings(), "replay", False, out.event)
        self.mode = _Mode(Setup(name, folder / f"{self.address.name}.sqlite", patient), context)

    def step(
        self, result: Result, t_s: float, picture: Picture | None = None, face: Face | None = None
    ) -> None:
        """With no picture it is given a lit and changing one."""
        seq, self.mode.t_s = self.publisher.analysed, t_s
        frame = Frame(_NOISE[seq % 2] if picture is None else picture, seq, t_s, time.time())
        self.publisher.frame(frame, result)
        self.publisher.picture(frame, face)
        self.mode.step(frame, face, result)

    def idle(self, t_s: float) -> None:
        self.mode.t_s = t_s
        self.mode.idle(t_s)

    def serve(self) -> None:
        self.server.serve(lambda command: self.mode.command(command.body))
        self.publisher.state(orders.MODE, self.mode.state())
        self.publisher.beat()

    def close(self) -> None:
        self.mode.close()
        self.server.close()
