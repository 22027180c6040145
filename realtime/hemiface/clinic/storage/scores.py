"""A visit's own entries: its key, each rater's scores, who has seen our estimate, and its texts."""

import unicodedata
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from hemiface.clinic.logic.entries import Entries, Rating
from hemiface.errors import HemifaceError
from hemiface.files import printable
from hemiface.store import records
from hemiface.store.log import Log, key_from, typed
from hemiface.store.metadata import read_metadata
from hemiface.store.session import Session

LONGEST_RATER, LONGEST_SUMMARY = 60, 20_000


class VisitNote(Struct, frozen=True):
    key: str
    hidden: bool = False  # nobody has seen our estimate yet
    summary: str = ""  # as someone has edited it
    addressee: str = ""  # of its letter, as is the next
    plan: str = ""


class _Rater(Struct, frozen=True):
    name: str
    entered_at: datetime | None = None
    turn: int = 0  # how many raters had begun before


def read_note(folder: Path) -> VisitNote:
    return _note(folder, records.visit_log(folder))


def change_note(folder: Path, **changes: object) -> None:
    """A text that is emptied is erased. An estimate that has been seen cannot be hidden again."""
    with records.editing_visit(folder) as log:
        if changes.pop("hidden", False):
            log.find("hidden", True)
        for name, value in changes.items():
            log.change(f"note/{name}", value or None)


def keep_letter(folder: Path, summary: str, addressee: str, plan: str) -> None:
    if max(len(summary), len(addressee), len(plan)) > LONGEST_SUMMARY:
        raise HemifaceError(f"A part of it is over {LONGEST_SUMMARY} characters: shorten it.")
    change_note(folder, summary=summary, addressee=addressee, plan=plan)


def reveal(folder: Path) -> None:
    """Notes that our estimate has been seen. Call it before the estimate is shown or written
    anywhere."""
    if read_note(folder).hidden:
        note_seen(folder)


def note_seen(folder: Path) -> None:
    """The entry names the scores that came before it. Any other may have come after, on whichever
    computer and by whichever clock, and so is not blind."""
    with records.editing_visit(folder) as log:
        if "seen" not in log.fields:
            log.put("seen", [each.id for each in log.entries(lambda f: f.startswith("blind/"))])


def rater_named(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", printable(text)).split())
    if len(name) > LONGEST_RATER:
        raise HemifaceError(f"A rater's name is over {LONGEST_RATER} characters: shorten it.")
    return name


def read_ratings(session: Session) -> tuple[Rating, ...]:
    """In the order in which the raters began."""
    log = records.visit_log(session.folder)
    raters = {who: typed(each, _Rater) for who, each in log.under("rater/").items()}
    found = [
        Rating(rater.name, log.read(f"score/{who}/", Entries), rater.entered_at, _blind(log, who))
        for who, rater in sorted(raters.items(), key=lambda pair: _in_turn(pair[1]))
    ]
    return tuple(each for each in found if each.entries != Entries())


def rating_by(ratings: tuple[Rating, ...], rater: str) -> Rating:
    """Names that differ only in case are one rater's."""
    own = (each for each in ratings if each.rater.casefold() == rater.casefold())
    return next(own, Rating(rater, Entries(), datetime.now().astimezone()))


def save_rating(folder: Path, entries: Entries, rater: str = "") -> None:
    who = key_from((name := rater_named(rater)).casefold())
    with records.editing_visit(folder) as log:
        if f"rater/{who}" not in log.fields:
            turn = len(log.under("rater/"))
            log.put(f"rater/{who}", _Rater(name, datetime.now().astimezone(), turn))
        for prefix in ("score", "blind") if _note(folder, log).hidden else ("score",):
            log.write(f"{prefix}/{who}/", log.read(f"{prefix}/{who}/", Entries), entries)


def _note(folder: Path, log: Log) -> VisitNote:
    key = log.value("note/key") or read_metadata(folder).id[:12]
    note = log.read("note/", VisitNote, key=key)
    return replace(note, hidden="hidden" in log.fields and "seen" not in log.fields)


def _blind(log: Log, who: str) -> Entries | None:
    """A sighting from before there were entries is True, and had settled what was blind."""
    sightings = [each for each in log.values("seen") if isinstance(each, list)]
    prefix, kept = f"blind/{who}/", {}
    for name, value in log.under(prefix).items():
        if all(log.heads(prefix + name)[0].id in before for before in sightings):
            kept[name] = value
    return typed(kept, Entries) if kept else None


def _in_turn(rater: _Rater) -> tuple[int, float, str]:
    return rater.turn, rater.entered_at.timestamp() if rater.entered_at else 0, rater.name
