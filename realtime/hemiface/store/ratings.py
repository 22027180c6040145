"""What people say about a session. It is kept beside what the machine said, never in its place."""

import getpass
import secrets
from contextlib import suppress
from typing import TypeVar

import msgspec
from msgspec import Struct, field
from msgspec.structs import astuple

from hemiface.bus.messages import LONGEST_NAME, LONGEST_TEXT
from hemiface.errors import HemifaceError
from hemiface.files import printable
from hemiface.store.columns import marks
from hemiface.store.database import Database
from hemiface.store.preferences import chosen_rater


class Annotation(Struct, frozen=True, kw_only=True):
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    rater: str
    onset_s: float
    duration_s: float | None = 0.0  # 0 for an instant, None for a span that is still open
    label: str
    text: str = ""
    blind: bool = False  # made with the machine's output hidden


class FlagVerdict(Struct, frozen=True):
    """On one of the machine's flags."""

    rater: str
    analysis: int
    event: int
    confirmed: bool


class Correction(Struct, frozen=True):
    """Where a rater put one of the machine's points."""

    rater: str
    analysis: int
    frame: int
    point: str
    x_px: float
    y_px: float


SessionRating = Annotation | FlagVerdict | Correction
Rated = TypeVar("Rated", Annotation, FlagVerdict, Correction)
# Each kind's table, and how many of its first fields make its key.
TABLES: dict[type, tuple[str, int]] = {
    Annotation: ("annotations", 1),
    FlagVerdict: ("verdicts", 3),
    Correction: ("corrections", 4),
}


def rater_name(given: str | None) -> str:
    """The name as it is stored: with none given, the chosen rater's or else the login's."""
    name = " ".join(printable(given or "").split()) or chosen_rater()
    with suppress(KeyError, OSError):  # an account with no name
        name = name or getpass.getuser()
    if len(name) > LONGEST_NAME:
        raise HemifaceError(f"A rater's name is over {LONGEST_NAME} characters: shorten it.")
    return name or "rater"


def key(rating: SessionRating) -> tuple:
    return astuple(rating)[: TABLES[type(rating)][1]]


def read(database: Database, kind: type[Rated]) -> list[Rated]:
    names = kind.__struct_fields__
    rows = database.rows(f"SELECT {', '.join(names)} FROM {TABLES[kind][0]} ORDER BY rowid")
    with database.decoding():
        return [
            msgspec.convert(dict(zip(names, row, strict=True)), kind, strict=False) for row in rows
        ]


def check(new: SessionRating | None) -> None:
    if isinstance(new, Annotation):
        if len(new.text) > LONGEST_TEXT:
            raise HemifaceError(f"The note is over {LONGEST_TEXT:,} characters: shorten it.")
        if len(new.label) > LONGEST_NAME:
            raise HemifaceError(f"The label is over {LONGEST_NAME} characters: shorten it.")


def change(database: Database, old: SessionRating | None, new: SessionRating | None) -> None:
    """Add, replace or remove one rating. It is on the disk when this returns."""
    check(new)
    with database.writing() as connection:
        if old is not None:
            table, size = TABLES[type(old)]
            names = ", ".join(old.__struct_fields__[:size])
            connection.execute(f"DELETE FROM {table} WHERE ({names}) = ({marks(size)})", key(old))
        if new is not None:
            row = astuple(new)
            table = TABLES[type(new)][0]
            connection.execute(f"INSERT OR REPLACE INTO {table} VALUES ({marks(len(row))})", row)
