"""Reading a table as a spreadsheet saves it, whatever its encoding and separator."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from charset_normalizer import from_bytes

from hemiface.errors import HemifaceError, printable
from hemiface.files import read_small

_LARGEST_BYTES = 16 << 20  # a hundred thousand examinations
_BLANKS = ("", "na", "n/a", "#n/a", "null", "nan", "none", "-", "–", "—", "?")
Heading = TypeVar("Heading")
Lines = Iterable[tuple[int, list[str]]]  # each one's number, and its cells


def read_table(
    path: Path, understood: Callable[[list[str]], Heading | None], wanted: str
) -> tuple[Heading, Lines]:
    """The first line that is `understood` as the heading, and the lines below it."""
    content = read_small(path, _LARGEST_BYTES, "a table of grades")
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
        f"{printable(path)} has no columns headed {wanted}: add those headings, and save it as CSV."
    )


def is_blank(cell: str) -> bool:
    return cell.strip().casefold() in _BLANKS


def plain_heading(cell: str) -> str:
    """Its letters and digits, without what stands in brackets."""
    return re.sub(r"\([^()]*\)|[\W_]", "", cell.casefold())
