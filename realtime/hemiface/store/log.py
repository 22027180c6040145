"""The entries from which a record is read. Merging two records is the union of their entries."""

import hashlib
import secrets
import time
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from hemiface.errors import HemifaceError, printable

Kept = TypeVar("Kept")
POSES = "poses"  # a visit's corrected measures, which are too large to keep every version of

# Either of two values will do for these, so nobody is asked to settle them.
_UNDISPUTED = (
    *("added", "namespace", "reported", "instance/", "acknowledged/"),
    *("hidden", "seen", "blind/", "rater/", "note/key", "film_by_consent"),
)


class Entry(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One edit of one field.

    Attributes:
        value: None deletes, and erases the values of all that it supersedes.
        origin: "found" is a value that was there before the field had entries. Its id comes from
            its content, so every computer finds the same entry. "replaced" is one that an older
            Hemiface had set aside, which counts only if the field has no other.
        at: when it was made, in Unix seconds. It is shown, and supersedes nothing.
    """

    id: str
    field: str
    value: Any = None
    supersedes: tuple[str, ...] = ()
    origin: Literal["edit", "found", "replaced"] = "edit"
    at: float = 0.0


def is_disputable(field: str) -> bool:
    return not field.startswith(_UNDISPUTED)


def new_id() -> str:
    return secrets.token_hex(8)


def id_from(*facts: object) -> str:
    """The same on every computer."""
    return hashlib.sha256(msgspec.json.encode(facts, order="sorted")).hexdigest()[:16]


def key_from(*facts: object) -> str:
    """As `id_from`, in the form that exports have carried since the first version."""
    joined = "\0".join(printable(str(each)) for each in facts)
    return hashlib.sha256(joined.encode()).hexdigest()[:12]


def plain(value: object) -> Any:
    """As it will be read back."""
    return msgspec.json.decode(msgspec.json.encode(value))


def typed(value: object, kind: type[Kept]) -> Kept:
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise HemifaceError(
            f"An entry of this record cannot be understood ({error}): update Hemiface, or "
            "restore the record from a backup."
        ) from None


class Log:
    """The entries of a patient, of a session, or of the data folder's moves and deletions.

    Attributes:
        ids: whose it is. A patient has several if they were begun by an older version, or if two
            records were joined.
        code: a patient's label on this computer.
        guest: the patient came here only with a programme, and their record is elsewhere.
    """

    def __init__(
        self,
        entries: Iterable[Entry] = (),
        ids: Iterable[str] = (),
        code: str = "",
        guest: bool = False,
    ) -> None:
        self.ids, self.code, self.guest = set(ids), code, guest
        self.fields: dict[str, dict[str, Entry]] = {}
        for entry in entries:
            self.fields.setdefault(entry.field, {})[entry.id] = entry

    def entries(self, wanted: Callable[[str], object] = bool) -> list[Entry]:
        """Of the fields that are `wanted`, in an order that is the same on every computer."""
        fields = (self.fields[field] for field in sorted(self.fields) if wanted(field))
        return [each for own in fields for each in sorted(own.values(), key=lambda e: (e.at, e.id))]

    # Reading.

    def heads(self, field: str) -> list[Entry]:
        """The entries that nothing supersedes. The first is in use until someone settles them."""
        entries = list(self.fields.get(field, {}).values())
        if len(entries) < 2:
            return entries
        superseded = {old for each in entries for old in each.supersedes}
        heads = [each for each in entries if each.id not in superseded]
        return sorted([e for e in heads if e.origin != "replaced"] or heads, key=_rank)[::-1]

    def value(self, field: str) -> Any:
        return next((each.value for each in self.heads(field)), None)

    def values(self, field: str) -> list[Any]:
        """More than one if it was edited in two places."""
        found: list[Any] = []
        for each in self.heads(field):
            if each.value not in found and not (found and each.origin == "replaced"):
                found.append(each.value)
        return found

    def in_dispute(self) -> list[str]:
        return sorted(f for f in self.fields if is_disputable(f) and len(self.values(f)) > 1)

    def under(self, prefix: str) -> dict[str, Any]:
        """The fields with that prefix that have a value, by the rest of their names."""
        values = ((field, self.value(field)) for field in self.fields if field.startswith(prefix))
        return {field.removeprefix(prefix): value for field, value in values if value is not None}

    def read(self, prefix: str, kind: type[Kept], **given: object) -> Kept:
        """A struct, each of whose attributes is a field."""
        return typed(self.under(prefix) | given, kind)

    # Writing.

    def put(self, field: str, value: object) -> None:
        """Supersedes all that the field holds, and so settles it."""
        heads = tuple(sorted(each.id for each in self.heads(field)))
        self.add([Entry(new_id(), field, plain(value), heads, at=round(time.time(), 3))])

    def change(self, field: str, value: object) -> None:
        if plain(value) != self.value(field):
            self.put(field, value)

    def write(self, prefix: str, old: Struct, new: Struct) -> None:
        """An entry for each attribute that differs."""
        for name, value in asdict(new).items():
            if value != getattr(old, name):
                self.put(prefix + name, value)

    def find(self, field: str, value: object, at: float = 0.0, replaced: bool = False) -> None:
        """Takes in a value from before the field had entries."""
        known = any(each.origin != "replaced" for each in self.heads(field))
        if value is not None and (replaced or not known):
            origin: Literal["found", "replaced"] = "replaced" if replaced else "found"
            value = plain(value)
            self.add([Entry(id_from(field, value, origin), field, value, (), origin, at)])

    def add(self, entries: Iterable[Entry]) -> None:
        """The result is the same in any order, and any number of times."""
        touched = set()
        for entry in entries:
            own = self.fields.setdefault(entry.field, {})
            if known := own.get(entry.id):
                supersedes = tuple(sorted({*known.supersedes, *entry.supersedes}))
                entry = replace(known, supersedes=supersedes, at=max(known.at, entry.at))
            own[entry.id] = entry
            touched.add(entry.field)
        for field in touched:
            self._erase(field)

    def _erase(self, field: str) -> None:
        own = self.fields[field]
        deletions = [each for each in own.values() if each.value is None]
        erasing = own.values() if field == POSES else deletions
        waiting = {old for each in erasing for old in each.supersedes}
        if deletions and field != POSES:
            waiting |= {each.id for each in own.values() if each.origin == "replaced"}
        while waiting:
            entry = own.get(waiting.pop())
            if entry and entry.value is not None:
                own[entry.id] = replace(entry, value=None)
                waiting.update(entry.supersedes)


def _rank(entry: Entry) -> tuple[bool, bool, float, str]:
    """A value leads a deletion, so that nothing vanishes unseen. Only among values that are older
    than entries does their file's time say which leads."""
    edited = entry.origin == "edit"
    return entry.value is not None, edited, 0.0 if edited else entry.at, entry.id
