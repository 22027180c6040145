"""How any folder calls on a use that it may not import.

A use registers a function or a class in the `OFFERS` of its `__init__.py`, by name, so that nothing
is loaded until it is asked for. That works alike in every process.

- `bed_mode`: the `Mode` that adds a bed's advisories to `analyze`.
- `camera_mirrors(source)`: what that camera's check of left and right found.
- `conclude_for(code, taken_at)`: how to grade a face, given the patient's record.
- `exported(session, deidentify)`: the use's files of an export by name; None for one that it lacks.
- `filmed_at(video)`: when it was filmed, if anything says so for sure.
- `reveal(folder)`: notes that a visit's estimate is about to be shown.
- `weakening(code, day)`: each side and region in which a toxin may still be setting in.
"""

from importlib import import_module
from pkgutil import resolve_name
from typing import Any, Literal

FOLDERS = ("bedside", "clinic", "lab", "practice", "store")
Offer = Literal[
    "bed_mode",
    "camera_mirrors",
    "conclude_for",
    "exported",
    "filmed_at",
    "keep_lens",
    "kept_lens",
    "reveal",
    "weakening",
]


def all_offered(name: Offer) -> list[Any]:
    tables = (getattr(import_module(f"hemiface.{each}"), "OFFERS", {}) for each in FOLDERS)
    return [resolve_name(table[name]) for table in tables if name in table]


def offered(name: Offer) -> Any:
    """What exactly one use offers."""
    (only,) = all_offered(name)
    return only
