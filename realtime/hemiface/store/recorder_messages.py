"""The recorder's options, state and commands. It is quick to import in any process."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from hemiface.bus import messages
from hemiface.store.metadata import SessionKind
from hemiface.store.ratings import Annotation
from hemiface.vocabulary import Side

RECORDER = messages.RECORDER


class RecorderOptions(Struct, frozen=True):
    folder: Path | None = None  # None records nothing until the button is pressed
    kind: SessionKind = "monitor"
    patient: str = ""
    video: bool = True
    rater: str | None = None  # of live annotations
    resume: bool = False  # if the folder is taken, go on in the next part within it
    taken_at: datetime | None = None  # of a video that is played; None is now
    hidden: bool = False  # an examination's estimate, until someone asks for it


class RecorderState(Struct, frozen=True):
    """Also what the run's summary holds under "recorder"."""

    recording: bool = False
    button: bool = False  # whether Start and Stop are taken: other uses record their whole run
    folder: str = ""  # of the present recording, or the last
    video: bool = False
    patient: str = ""
    affected: Side | None = None
    elapsed_s: int = 0
    warning: str = ""  # the disk is filling, or why the recording stopped
    annotations: int = 0
    latest: Annotation | None = None
    open_spans: tuple[str, ...] = ()  # their labels
    origin_s: float = 0.0  # the source's time at which the session's clock reads zero


class Start(Struct, frozen=True, tag=True):
    patient: str
    video: bool
    affected: Side | None


class Stop(Struct, frozen=True, tag=True):
    pass


class Annotate(Struct, frozen=True, tag=True):
    """Answered once it is on the disk. For a span, the first opens it and the second ends it."""

    label: str
    span: bool = False
    text: str = ""
    t_s: float | None = None  # on the source's clock; None is now


RecorderCommand = Start | Stop | Annotate
