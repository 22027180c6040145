"""The labels that annotations are made from. Each user has one set, and the nth is on key n."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from hemiface.capture.files import printable, unreadable
from hemiface.errors import HemifaceError
from hemiface.sessions.metadata import write_whole
from hemiface.sessions.places import data_folder, make_private
from hemiface.sessions.ratings import LONGEST_NAME

KEYS = "123456789"
NOTE = "Note"  # the label of free text
_LARGEST_BYTES = 1 << 16


class Label(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(pattern=r"\S", max_length=LONGEST_NAME)]
    span: bool = False  # one press starts it and the next ends it; otherwise it is an instant


class _File(Struct, frozen=True):
    version: Literal[1]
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
    path = labels_path()
    try:
        with path.open("rb") as file:
            return msgspec.json.decode(
                file.read(_LARGEST_BYTES).decode("utf-8-sig"), type=_File
            ).labels
    except FileNotFoundError:
        return BUILT_IN
    except OSError as error:
        raise unreadable(path, error) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        why = "it is not UTF-8" if isinstance(error, UnicodeError) else error
        raise HemifaceError(
            f"{printable(path)} is not a set of labels ({why}): mend it, or delete it."
        ) from None


def save_labels(labels: tuple[Label, ...]) -> None:
    path = labels_path()
    try:
        make_private(path.parent)
        write_whole(path, msgspec.json.format(msgspec.json.encode(_File(1, labels))) + b"\n")
    except OSError as error:
        raise HemifaceError(
            f"Cannot save {printable(path)} ({error.strerror}): check the folder's permissions."
        ) from None
