"""What staff can tell a bed."""

from typing import Annotated

from msgspec import Meta, Struct

from hemiface.bedside.advisory import Part

MODE = "bedside"
# Nothing is silenced for longer than this, so nothing can be forgotten for a whole night.
LONGEST_MINUTES = 120
Minutes = Annotated[float, Meta(gt=0, le=LONGEST_MINUTES)]


class _Order(Struct, frozen=True, kw_only=True, tag=True):
    by: str = ""  # filled in by the gateway, from the sender's key


class Acknowledge(_Order, frozen=True):
    advisory: int


class Snooze(_Order, frozen=True):
    advisory: int
    minutes: Minutes


class Pause(_Order, frozen=True):
    """For care or privacy: no picture and no measuring."""

    minutes: Minutes


class Resume(_Order, frozen=True):
    pass


class Switch(_Order, frozen=True):
    part: Part
    on: bool


class Confirm(_Order, frozen=True):
    """The baseline is this patient's usual face."""


class RetakeBaseline(_Order, frozen=True):
    pass


class NewPatient(_Order, frozen=True):
    pass


class AskHandover(_Order, frozen=True):
    pass


class Supervised(_Order, frozen=True):
    """The supervisor's sign of life, which no station can give."""


BedOrder = Acknowledge | Snooze | Pause | Resume | Switch | Confirm | RetakeBaseline
Order = BedOrder | NewPatient | AskHandover
