"""Before two records with one code are merged: whether they are of one person."""

import os
from pathlib import Path

from msgspec.structs import replace

from hemiface.store.packs.errors import PackError
from hemiface.store.patients import DETAILS_FILE, IDENTITY_FILE, Identity, Patient
from hemiface.store.places import data_folder
from hemiface.store.small_files import read_json, write_json


def check_same_patients(incoming: Path) -> None:
    """Records with no identity, such as those begun by a command, go by their sides and onsets."""
    for theirs, ours in _pairs(incoming):
        tokens = [read_json(folder / IDENTITY_FILE, Identity) for folder in (theirs, ours)]
        new, own = (read_json(folder / DETAILS_FILE, Patient) for folder in (theirs, ours))
        if new is None or own is None:
            continue
        facts: list[tuple[object, ...]] = [(new.affected, own.affected), (new.onset, own.onset)]
        if all(tokens):
            facts = [tuple(tokens)]
        if any(one and another and one != another for one, another in facts):
            raise PackError(
                f"The {own.code} in this file may not be the {own.code} on this computer, since "
                "their records were begun apart. Nothing was changed: if they are one person, "
                "run `hemiface unpack` with --same-patient.",
                "not_theirs",
            )


def keep_consents(incoming: Path) -> None:
    """Whether pictures are kept is decided on each computer, and no pack changes it."""
    for theirs, ours in _pairs(incoming):
        new, own = (read_json(folder / DETAILS_FILE, Patient) for folder in (theirs, ours))
        # The entry that a programme leaves on arrival is dated 1970, and decides nothing.
        if new and own and new.pictures != own.pictures and (ours / DETAILS_FILE).stat().st_mtime:
            modified_ns = (path := theirs / DETAILS_FILE).stat().st_mtime_ns
            write_json(path, replace(new, pictures=own.pictures))
            os.utime(path, ns=(modified_ns, modified_ns))


def _pairs(incoming: Path) -> list[tuple[Path, Path]]:
    folders = sorted(incoming.glob("patients/*/"))
    return [(each, data_folder() / each.relative_to(incoming)) for each in folders]
