"""Where a use of the monitor, such as recording or coaching, joins the analysis process."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Result, Settings
from hemiface.face.event import Event
from hemiface.live.capture.frame import Frame
from hemiface.tracking.face import Face

if TYPE_CHECKING:
    from hemiface.face.analysis.core import Core


@dataclass(frozen=True)
class Context:
    """What a mode is made with, once the core is warm and before the first frame."""

    core: "Core"
    settings: Settings
    source: str  # fit to show and store: no password
    mirrored: bool
    # Sends an advisory or annotation to the feed and to every mode's `on_event`.
    emit: Callable[[Event], None]
    modes: Mapping[str, "Mode"] = field(default_factory=dict)  # those made before it, by name


class Mode:
    """A use, inside the analysis process. It misses no analysed frame, and must not block.

    Override what you need. A HemifaceError from `command` goes back to the sender; from anywhere
    else it ends the run with its sentence. `analyze` runs modes over videos too, with no commands.
    """

    name: ClassVar[str]
    done = False  # set it to end the run
    interrupted = False  # set before `close` if the source was lost, or the run failed
    private = False  # while it is set, everyone gets black pictures with no face

    def step(self, frame: Frame, face: Face | None, result: Result) -> None:
        """Called for every analysed frame. The picture's memory is reused: copy it to keep it past
        this call."""

    def idle(self, t_s: float) -> None:
        """Many times a second while no frame comes, with the source's clock carried forward."""

    def on_event(self, event: Event) -> None:
        """Called for every event: the core's, after the step that raised it, and those of other
        modes."""

    def command(self, body: bytes) -> object:
        """From `Client.command`. Decode it with `msgspec.msgpack.decode(body, type=...)`. What it
        returns goes back as `Reply.body`."""
        raise HemifaceError(f"The {self.name} takes no commands: update the viewer.")

    def state(self) -> object:
        """A struct for `Client.mode`. Asked for after every step, and sent when it changes."""
        return None

    def close(self) -> object:
        """Always called, after the last events. What it returns goes in `Summary.modes`."""
        return None


# It is pickled for the analysis process, so it must be a class or a `functools.partial` of one.
ModeFactory = Callable[[Context], Mode]
ModeFactories = Sequence[ModeFactory]
