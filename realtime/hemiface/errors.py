"""The error that users see, and the sentences that many places need for it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class HemifaceError(Exception):
    """A failure whose message is one sentence that names the cause and the remedy."""


@contextmanager
def explained(failure: str, remedy: str) -> Iterator[None]:
    """Turns an error of the system into our sentence, with the system's reason."""
    try:
        yield
    except OSError as error:
        raise HemifaceError(f"{failure} ({error.strerror}): {remedy}.") from None


def printable(path: Path | str) -> str:
    """A name that can be written as UTF-8 whatever bytes the file system holds."""
    return os.fsencode(path).decode(errors="replace")


def unreadable(path: Path, error: OSError) -> HemifaceError:
    return HemifaceError(
        f"Cannot read {printable(path)} ({error.strerror}): check its name and permissions."
    )


def no_such_face(name: str, choice: int, most: int | None = None) -> HemifaceError:
    shown = "" if most is None else f", only {most}"
    return HemifaceError(
        f"No face number {choice} was found in {name}{shown}: count them from 1 at the picture's "
        "left."
    )
