"""What an examination is asked to do, and what it and its window tell each other."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from hemiface.clinic.logic.guide import Prompt
from hemiface.clinic.logic.protocol import Protocol
from hemiface.face.account.takes import TakeOutcome
from hemiface.vocabulary import Movement

EXAM = "exam"  # the mode's name


class ExamOptions(Struct, frozen=True):
    protocol: Protocol
    model: Path | None = None
    live: bool = True  # someone can read the prompts: not so in a video file
    ends_run: bool = False  # with no window, nobody can ask for a pose again
    taken_at: datetime | None = None  # of a video; None is now
    notes: tuple[str, ...] = ()


class ExamState(Struct, frozen=True):
    prompt: Prompt = Prompt()
    outcomes: tuple[TakeOutcome, ...] = ()  # in the protocol's order
    stored: int = 0  # how often the examination has been put in its session
    fault: str = ""  # why it could not be
    sound: str = ""  # why nothing can be heard


class Redo(Struct, frozen=True, tag=True):
    movement: Movement


class Skip(Struct, frozen=True, tag=True):
    pass
