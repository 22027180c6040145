"""Every message on the private bus. Each travels as MessagePack, after its topic."""

from math import nan
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from hemiface.face.analysis.result import Result

VERSION = 1

SAMPLE = b"sample"
HEARTBEAT = b"status"
FLAGS = b"flags"  # the latest flags, oldest first
MODE = b"mode."  # followed by the mode's name

HEARTBEAT_S = 0.5
STALE_S = 0.6  # longer than the slowest camera's frame, but too short for a viewer to be misled
CORE = "core"  # commands to the analysis itself go to this name
RETAKE_REST = "retake_rest"
RECORDER, BED = "recorder", "bedside"  # the two modes that the analysis itself must know of

LONGEST_NAME = 80  # of a rater or a label
LONGEST_TEXT = 20_000  # several pages, and under what a spreadsheet's cell holds


def plain(value: Any) -> Any:
    """For encoders: NumPy's numbers and arrays, as Python's."""
    return value.tolist()


class Sample(Struct, frozen=True):
    seq: int
    captured_at: float
    result: Result


class Preview(Struct, frozen=True):
    """The part of the picture around the face. Its BGR pixels follow as a part of their own."""

    captured_at: float
    size_px: tuple[int, int]  # width, height
    points: bytes  # float32 (x, y) in the preview for each of landmarks.NAMES; empty with no face


class Heartbeat(Struct, frozen=True):
    state: Literal["starting", "running", "stalled", "ended"]
    source: str = ""
    device: str = ""
    fps: float = nan
    latency_ms: float = nan  # from capture to publishing, the median since the last heartbeat
    analysed: int = 0
    skipped: int = 0


class Standing(Struct, frozen=True):
    """What the feed says of a bed. The state of the mode BED gives it, by `standing()`."""

    bed: str | None = None
    paused: bool = False
    advisories: tuple[tuple[int, float, bool], ...] = ()  # event's id, size_mm, whether waiting


class Command(Struct, frozen=True, tag=True):
    id: int
    mode: str
    body: bytes  # MessagePack of a type that the mode defines


class Reply(Struct, frozen=True, tag=True):
    """The answer to a command, once it has been carried out or refused."""

    id: int
    error: str = ""
    body: bytes = b""  # MessagePack of what the mode answered, if anything


class Mark(Struct, frozen=True, tag=True):
    """A command to the recorder: another program's annotation, with its own time."""

    label: str
    steady_s: float  # on `capture.clock.steady_s`
    span: bool = False
    text: str = ""
    rater: str = ""  # empty for the run's own


class StationRequest(Struct, frozen=True, tag="Ask"):
    """What a station asks of a bed, across the network."""

    id: int
    picture: bool


class BedSnapshot(Struct, frozen=True, tag="Glance"):
    """All that a station is told of a bed."""

    id: int
    silent_s: Annotated[float, Meta(ge=0)]  # since the gateway itself heard from the bed
    heartbeat: Heartbeat
    bed: bytes  # MessagePack of its state
    sample: Sample | None = None
    preview: Preview | None = None
    jpeg: bytes = b""
