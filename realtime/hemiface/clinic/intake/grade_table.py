"""A table of clinicians' grades, as a spreadsheet saves it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from hemiface.clinic.logic.entries import parse_composite, parse_grade
from hemiface.errors import HemifaceError, printable
from hemiface.store.spreadsheet import Lines, is_blank, plain_heading, read_table

HEADINGS = {
    "examination": ("examination", "exam", "folder", "session", "path", "file", "directory"),
    "patient": ("patient", "patientid", "patientcode", "subject", "id", "code", "recordid"),
    "grade": ("grade", "housebrackmann", "housebrackmanngrade", "hb", "hbgrade", "hbs"),
    "sunnybrook": ("sunnybrook", "sunnybrookcomposite", "sunnybrookscore"),
}


class GradeRow(Struct, frozen=True):
    line: int
    examination: str
    patient: str  # empty if the table does not say
    grade: int | None
    sunnybrook: int | None


def read_grades(path: Path) -> list[GradeRow]:
    """Without an examination column, each patient has one examination that is named for them."""
    places, lines = read_table(path, _places, "examination (or patient) and grade")
    return list(_rows(lines, places, printable(path)))


def find_row(rows: Sequence[GradeRow], path: Path) -> GradeRow | None:
    """The row that names the end of an examination's path, as "before/P01" or "P01" does."""
    ends = [path_key(str(each.absolute())) for each in (path, path.with_suffix(""))]
    keyed = [(path_key(row.examination), row) for row in rows]
    found = [(len(k), row) for k, row in keyed if any(end[-len(k) :] == k for end in ends)]
    return max(found, key=lambda each: each[0])[1] if found else None


def path_key(text: str) -> tuple[str, ...]:
    """A spreadsheet drops the zeros of 007, and people do not mind case or the kind of slash."""
    parts = re.split(r"[/\\]+", unicodedata.normalize("NFKC", text).casefold())
    plain = (re.sub(r"^0+(?=\d+$)", "", part.strip()) for part in parts)
    return tuple(part for part in plain if part not in ("", "."))


def _places(heading: list[str]) -> dict[str, int]:
    words = list(map(plain_heading, heading))
    places = {
        column: words.index(spelling)
        for column, spellings in HEADINGS.items()
        for spelling in reversed(spellings)
        if spelling in words
    }
    return places if "grade" in places and places.keys() & {"examination", "patient"} else {}


def _rows(lines: Lines, places: dict[str, int], name: str) -> Iterator[GradeRow]:
    earlier: dict[tuple[str, ...], GradeRow] = {}
    for line, cells in lines:
        own = {
            column: "".join(cells[place : place + 1]).strip() for column, place in places.items()
        }
        grade, composite = (
            "" if is_blank(cell := own.get(column, "")) else cell
            for column in ("grade", "sunnybrook")
        )
        examination = own.get("examination", own.get("patient", ""))
        if not (grade or composite) or _places(cells):  # not graded yet, or the heading again
            continue
        try:
            if not path_key(examination):
                raise HemifaceError("it has a grade and names no examination: name one.")
            row = GradeRow(
                line,
                examination,
                own.get("patient", ""),
                parse_grade(grade) if grade else None,
                parse_composite(composite) if composite else None,
            )
            first = earlier.setdefault(path_key(f"{row.patient}/{examination}"), row)
            if (first.grade, first.sunnybrook) != (row.grade, row.sunnybrook):
                raise HemifaceError(f"line {first.line} grades {examination} too: keep one.")
        except HemifaceError as error:
            raise HemifaceError(f"{name}, line {line}: {error}") from None
        if first is row:
            yield row
