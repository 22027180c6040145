"""The labels that annotations are made from. Each user has one set, and the nth is on key n."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from hemiface.store.places import data_folder
from hemiface.store.ratings import LONGEST_NAME
from hemiface.store.small_files import Versioned, read_json, write_json

KEYS = "123456789"
NOTE = "Note"  # the label of free text


class Label(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(pattern=r"\S", max_length=LONGEST_NAME)]
    span: bool = False  # one press starts it and the next ends it; otherwise it is an instant


class _File(Versioned, frozen=True):
    labels: Annotated[tuple[Label, ...], Meta(max_length=len(KEYS))]


BUILT_IN = (
    Label("Synkinesis", span=True),
    Label("Spasm", span=True),
    Label("Best effort"),
    Label("Eye not shut"),
    Label("Artefact", span=True),
)


def labels_path() -> Path:
    return data_folder() / "labels.json"


def load_labels() -> tuple[Label, ...]:
    found = read_json(labels_path(), _File)
    return found.labels if found else BUILT_IN


def save_labels(labels: tuple[Label, ...]) -> None:
    write_json(labels_path(), _File(labels))
