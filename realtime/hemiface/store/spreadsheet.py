"""Reading a table as a spreadsheet saves it, whatever its encoding and separator."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from charset_normalizer import from_bytes

from hemiface.errors import HemifaceError
from hemiface.files import printable, unreadable

_LARGEST_BYTES = 16 << 20  # a hundred thousand examinations
_BLANKS = ("", "na", "n/a", "#n/a", "null", "nan", "none", "-", "–", "—", "?")
Heading = TypeVar("Heading")
Lines = Iterable[tuple[int, list[str]]]  # each one's number, and its cells


def read_table(
    path: Path, understood: Callable[[list[str]], Heading | None], wanted: str
) -> tuple[Heading, Lines]:
    """The first line that is `understood` as the heading, and the lines below it."""
    name = printable(path)
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_BYTES + 1)
    except OSError as error:
        raise unreadable(path, error) from None
    if len(content) > _LARGEST_BYTES:
        raise HemifaceError(f"{name} is over 16 MB: give a table of grades alone.")
    text = from_bytes(content, threshold=1.0, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    for delimiter in ",;\t|":
        lines = csv.reader(
            io.StringIO(str(text or ""), newline=""), delimiter=delimiter, skipinitialspace=True
        )
        try:
            for heading in lines:
                if found := understood(heading):
                    return found, [(lines.line_num, cells) for cells in lines if cells != heading]
        except csv.Error:
            continue
    raise HemifaceError(
        f"{name} has no columns headed {wanted}: add those headings, and save it as CSV."
    )


def is_blank(cell: str) -> bool:
    return cell.strip().casefold() in _BLANKS


def plain_heading(cell: str) -> str:
    """Its letters and digits, without what stands in brackets."""
    return re.sub(r"\([^()]*\)|[\W_]", "", cell.casefold())
