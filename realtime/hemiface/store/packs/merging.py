"""Moving unpacked files into the data folder. Each move is whole, and nothing is ever deleted."""

import filecmp
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from hemiface.practice.storage.practice import PROGRAMME_FILE
from hemiface.private_files import sync_folder
from hemiface.store.metadata import DATABASE
from hemiface.store.packs.contents import (
    LOGS,
    description_digest,
    logs_of,
    modified_ns,
    recorded_elsewhere,
)
from hemiface.store.patients import list_patients
from hemiface.store.places import is_session

# What this computer has found out for itself: its cameras, and who is in its beds now.
_NEVER_REPLACED = ("preferences.json", "stay.json")


class Move(NamedTuple):
    # "keep" leaves our own file in place, though it differs.
    action: Literal["add", "replace", "keep"]
    incoming: Path
    place: Path


def plan(incoming: Path, ours: Path, abridged: bool) -> list[Move]:
    """What is the same on both sides is not listed. A programme comes after its pictures.

    If the sessions may be `abridged`, none takes the place of a fuller one.
    """

    def fuller_here(move: Move) -> bool:
        same = move.action != "add" and move.place.name == DATABASE
        return same and move.place.stat().st_size > move.incoming.stat().st_size

    away = {each.folder: recorded_elsewhere(each) for each in list_patients()[0]}
    moves = (
        move for move in _merge(incoming, ours, 0, away) if not (abridged and fuller_here(move))
    )
    return sorted(moves, key=lambda move: move.place.name == PROGRAMME_FILE)


def carry_out(moves: list[Move]) -> None:
    for action, incoming, place in moves:
        if action == "replace":
            _set_aside(place)
        if action != "keep":
            incoming.replace(place)
    for folder in {move.place.parent for move in moves}:
        sync_folder(folder)


def _merge(incoming: Path, ours: Path, depth: int, away: dict[Path, list[Path]]) -> Iterator[Move]:
    for path, place in _places(incoming, ours, away.get(ours, [])).items():
        if path.name.endswith(tuple(f".sqlite{ending}" for ending in LOGS)):
            continue  # it would spoil our database, so it comes only within a new folder
        if not os.path.lexists(place):
            yield Move("add", path, place)
        elif place.is_symlink() and depth:
            continue  # it leads out of the data folder
        elif path.is_dir() and place.is_dir():
            yield from _merge(path, place, depth + 1, away)
        elif path.is_dir() or not place.is_file():
            yield Move("keep", path, place)
        elif not filecmp.cmp(path, place, shallow=False):
            # A database with a log may be in use.
            stays = place.name in _NEVER_REPLACED or logs_of(place)
            newer = path.stat().st_mtime_ns // 1000 > modified_ns(place) // 1000
            yield Move("replace" if newer and not stays else "keep", path, place)


class _Identity(NamedTuple):
    digest: str  # of its description, which changes only when a visit is corrected
    key: object  # a visit's own, if it has one

    @classmethod
    def of(cls, session: Path) -> "_Identity":
        key = None
        faults = suppress(OSError, ValueError, AttributeError, RecursionError)
        with faults, (session / "visit.json").open("rb") as file:
            key = json.loads(file.read(1 << 20)).get("key")
        return cls(description_digest(session), key)

    def is_also(self, other: "_Identity | None") -> bool:
        if other is None:
            return False
        return self.key == other.key if self.key and other.key else self.digest == other.digest


def _places(incoming: Path, ours: Path, away: list[Path]) -> dict[Path, Path]:
    """Two computers can give one name to different sessions, and one may have been renamed."""
    places = {path: ours / path.name for path in sorted(incoming.iterdir())}
    theirs = {path: _Identity.of(path) for path in places if is_session(path)}
    if not theirs:
        return places
    own = {
        path: _Identity.of(path) for path in (*sorted(ours.iterdir()), *away) if is_session(path)
    }
    unmatched = [path for path, each in theirs.items() if not each.is_also(own.get(places[path]))]
    for path in theirs.keys() - unmatched:
        del own[places[path]]
    for path in unmatched:
        if twin := next((each for each in own if theirs[path].is_also(own[each])), None):
            del own[twin]
            places[path] = twin
        elif os.path.lexists(places[path]):
            places[path] = ours / f"{path.name}_{theirs[path].digest[:8]}"
    # One that lies outside the data folder is here already, and is left as it is.
    return {path: place for path, place in places.items() if place not in away}


def _set_aside(place: Path) -> None:
    """Keeps our copy as a hidden file beside the newer one, since both sides may have changed
    it."""
    kept = place.with_name(f".replaced-{place.stat().st_mtime_ns}-{place.name}"[:200])
    if not kept.exists():
        try:
            kept.hardlink_to(place)
        except OSError:  # a memory stick has no links
            draft = shutil.copy2(place, kept.with_name(".replaced-unfinished"))
            Path(draft).replace(kept)
