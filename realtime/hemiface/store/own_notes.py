"""What a patient says of themselves after a practice. It travels back in a home pack."""

from datetime import date, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from hemiface.errors import HemifaceError
from hemiface.store.log import Log, new_id, typed
from hemiface.store.patients import editing, log_of

NOTES = "own_note/"
LONGEST_NOTE = 2000


class OwnNote(Struct, frozen=True):
    day: date
    eye: Literal["fine", "sore", "bad"] | None = None
    pain: Literal["none", "some", "bad"] | None = None
    text: Annotated[str, Meta(max_length=LONGEST_NOTE)] = ""
    key: str = field(default_factory=new_id)
    written_at: float = 0.0  # orders those of one day

    @property
    def bad(self) -> bool:
        return "bad" in (self.eye, self.pain)


def add_note(code: str, note: OwnNote) -> None:
    if len(note.text) > LONGEST_NOTE:
        raise HemifaceError(f"The note is over {LONGEST_NOTE:,} characters: shorten it.")
    with editing(code) as log:
        log.put(NOTES + note.key, replace(note, written_at=datetime.now().timestamp()))


def notes_of(code: str) -> list[OwnNote]:
    """The earliest first."""
    return notes_in(log_of(code))


def notes_in(log: Log) -> list[OwnNote]:
    notes = (typed(each, OwnNote) for each in log.under(NOTES).values())
    return sorted(notes, key=lambda note: (note.day, note.written_at))
