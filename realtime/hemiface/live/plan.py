"""What a live run is asked to do, and what it reports at its end."""

from typing import Any

from msgspec import Struct

from hemiface.face.analysis.result import Settings
from hemiface.face.event import Event
from hemiface.face.grading.estimate import Grade
from hemiface.live.capture.devices import Device
from hemiface.live.modes import ModeFactories


class Plan(Struct, frozen=True):
    source: str = "0"
    settings: Settings = Settings()
    mirrored: bool = False
    duration_s: float | None = None
    publish: str | None = None
    cpu: bool = False  # even where CUDA works
    loop: bool = False
    modes: ModeFactories = ()
    name: str | None = None  # of its sockets; None makes one up
    reconnect: bool = False  # to a camera or a stream that is lost, for as long as it takes
    resume_s: float = 0.0  # how far an earlier run had got: this one's clock starts there
    camera: Device | None = None  # that `source` stands for; `mirrored` then allows for its check
    awaited: bool = False  # with `reconnect`, the source need not be there at the start
    every_frame: bool = False  # a file then waits for a slow analysis, and gives the same result
    lsl: bool = False


class Summary(Struct, frozen=True):
    source: str
    device: str
    analysed: int
    skipped: int
    measured: int  # frames in which a face was measured
    flag_count: int
    flags: tuple[Event, ...]  # the latest
    grade: Grade
    modes: dict[str, Any]  # what each mode's `close` returned
