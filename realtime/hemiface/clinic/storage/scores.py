"""Beside a visit's measures, in its folder: its key, each rater's scores, and its summary."""

import hashlib
import unicodedata
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from hemiface.clinic.logic.entries import Entries, Rating
from hemiface.errors import HemifaceError
from hemiface.files import printable
from hemiface.store.metadata import read_metadata
from hemiface.store.places import RATINGS, VISIT_NOTE
from hemiface.store.session import Session
from hemiface.store.small_files import Versioned, read_json, write_json

LONGEST_RATER, LONGEST_SUMMARY = 60, 20_000
_OLD_ENTRIES = "examination.entries"  # a document of the session, from before raters had names


class VisitNote(Versioned, frozen=True):
    key: str
    hidden: bool = False  # nobody has seen our estimate yet
    summary: str = ""  # as someone has edited it


class _RatingFile(Versioned, frozen=True):
    rating: Rating


def key_from(*facts: object) -> str:
    return hashlib.sha256("\0".join(printable(str(each)) for each in facts).encode()).hexdigest()[
        :12
    ]


def read_note(folder: Path) -> VisitNote:
    """A visit with no note gets a key derived from its original metadata, so write the note before
    changing that metadata."""
    if note := read_json(folder / VISIT_NOTE, VisitNote):
        return note
    about = read_metadata(folder)
    return VisitNote(key_from(about.started_at.timestamp(), about.source, about.kind))


def change_note(folder: Path, **changes: object) -> None:
    read_metadata(folder)  # a visit that was deleted meanwhile is not made again
    write_json(folder / VISIT_NOTE, replace(read_note(folder), **changes))


def reveal(folder: Path) -> None:
    """Notes that our estimate has been seen. Call it before the estimate is shown or written
    anywhere."""
    if read_note(folder).hidden:
        change_note(folder, hidden=False)


def rater_named(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", printable(text)).split())
    if len(name) > LONGEST_RATER:
        raise HemifaceError(f"A rater's name is over {LONGEST_RATER} characters: shorten it.")
    return name


def read_ratings(session: Session) -> tuple[Rating, ...]:
    """In the order in which the raters began."""
    paths = (session.folder / RATINGS).glob("[!.]*.json")  # the hidden ones have been replaced
    files = (read_json(path, _RatingFile) for path in paths)
    found = [file.rating for file in files if file]
    if all(each.rater for each in found) and (old := session.get(_OLD_ENTRIES, Entries)):
        found.append(Rating("", old))
    found.sort(key=lambda each: (each.entered_at.timestamp() if each.entered_at else 0, each.rater))
    return tuple(each for each in found if each.entries != Entries())


def rating_by(ratings: tuple[Rating, ...], rater: str) -> Rating:
    """Names that differ only in case are one rater's."""
    own = (each for each in ratings if each.rater.casefold() == rater.casefold())
    return next(own, Rating(rater, Entries(), datetime.now().astimezone()))


def save_rating(folder: Path, entries: Entries, rater: str = "") -> None:
    old = rating_by(read_ratings(Session(folder)), rater_named(rater))
    new = replace(old, entries=entries, blind=entries if read_note(folder).hidden else old.blind)
    write_json(folder / RATINGS / f"{key_from(old.rater.casefold())}.json", _RatingFile(new))
