"""What staff can tell a bed."""

from typing import Annotated

from msgspec import Meta, Struct

from hemiface.bedside.logic.advisory import BedQuestion, NurseFinding, WatchedPart
from hemiface.bus.messages import BED
from hemiface.vocabulary import Side

MODE = BED
# Nothing is silenced for longer than this, so nothing can be forgotten for a whole night.
LONGEST_MINUTES = 120
Minutes = Annotated[float, Meta(gt=0, le=LONGEST_MINUTES)]
LONGEST_INITIALS, LONGEST_NOTE, LONGEST_CODE = 8, 120, 60


class _Order(Struct, frozen=True, kw_only=True, tag=True):
    by: str = ""  # filled in by the gateway, from the sender's key


class Acknowledge(_Order, frozen=True):
    advisory: int
    initials: Annotated[str, Meta(max_length=LONGEST_INITIALS)] = ""
    seen: NurseFinding | None = None
    note: Annotated[str, Meta(max_length=LONGEST_NOTE)] = ""


class Snooze(_Order, frozen=True):
    advisory: int
    minutes: Minutes


class Pause(_Order, frozen=True):
    """For care or privacy: no picture and no measuring."""

    minutes: Minutes


class Resume(_Order, frozen=True):
    pass


class Switch(_Order, frozen=True):
    part: WatchedPart
    on: bool


class Confirm(_Order, frozen=True):
    """Answers yes to a question. If the question is named, a different one that has come up since
    is left unanswered."""

    question: BedQuestion | None = None


class StartCheck(_Order, frozen=True):
    pass


class NextPrompt(_Order, frozen=True):
    """Goes on with the check, and ends it after its last prompt."""


class RetakeBaseline(_Order, frozen=True):
    pass


class NewPatient(_Order, frozen=True):
    code: Annotated[str, Meta(max_length=LONGEST_CODE)] = ""
    affected: Side | None = None


class AskHandover(_Order, frozen=True):
    pass


class Supervised(_Order, frozen=True):
    """The supervisor's heartbeat. Stations cannot send it."""

    may_sleep: bool = False  # the computer could not be kept awake


class Outputs(_Order, frozen=True):
    """Sent by the bed's own window or terminal, to say whether its sound or its messages are
    failing."""

    mute: bool
    undelivered: bool


BedOrder = (
    Acknowledge
    | Snooze
    | Pause
    | Resume
    | Switch
    | Confirm
    | RetakeBaseline
    | StartCheck
    | NextPrompt
)
Order = BedOrder | NewPatient | AskHandover
