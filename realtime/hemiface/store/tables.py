"""Writing the three CSV files row by row, so that only their owner can read them."""

import csv
import shutil
from collections.abc import Iterable
from math import isfinite, nan
from pathlib import Path

import numpy as np

from hemiface.face import rows
from hemiface.face.analysis.result import Result
from hemiface.face.event import Event
from hemiface.face.rows import Cell
from hemiface.private_files import open_private
from hemiface.tracking.face import Face

TABLES = {
    "frames.csv": rows.FRAME_COLUMNS,
    "points.csv": rows.POINT_COLUMNS,
    "events.csv": rows.EVENT_COLUMNS,
}
_FLOATS = (float, np.floating)


def cell(value: Cell) -> str:
    """Empty for what was not measured. Text that a spreadsheet would run gets an apostrophe."""
    if isinstance(value, _FLOATS):
        return str(round(float(value), 6)) if isfinite(value) else ""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return "" if value is None else str(value)


class Table:
    """Excel takes a file for UTF-8 only if it begins with a byte order mark, and some programs
    trip over one. So a table gets it when it first holds more than ASCII. Without `columns` it is
    a piece of another table."""

    def __init__(self, path: Path, columns: Iterable[str] | None) -> None:
        self._path, self._file = path, open_private(path)
        self._may_need_mark = bool(columns)
        self._writer = csv.writer(self)
        if columns:
            self._writer.writerow(columns)

    def add(self, row: Iterable[Cell]) -> None:
        self._writer.writerow(map(cell, row))

    def write(self, text: str) -> None:
        if self._may_need_mark and not text.isascii():
            self._may_need_mark = False
            self._file.close()
            unmarked = self._path.replace(self._path.with_suffix(".unmarked"))
            self._file = open_private(self._path)
            self._file.write("\ufeff")
            self.append(unmarked)
            unmarked.unlink()
        self._file.write(text)

    def append(self, path: Path) -> None:
        with path.open(encoding="utf-8", newline="") as rows:
            shutil.copyfileobj(rows, self)

    def close(self) -> None:
        self._file.close()


class Tables:
    """frames.csv, points.csv and events.csv in a folder."""

    def __init__(self, folder: Path, header: bool = True) -> None:
        self._tables = [
            Table(folder / name, columns if header else None) for name, columns in TABLES.items()
        ]
        self._frames, self._points, self._events = self._tables

    def add_frame(
        self, source: str, frame: int, face: Face | None, result: Result, mirrored: bool = False
    ) -> None:
        """Of a file, which does not say when its frames were captured."""
        self._frames.add(rows.frame_row(source, frame, result, nan))
        self._points.add((*rows.point_row(source, frame, face, result.measures, mirrored), nan))

    def add_events(self, source: str, events: Iterable[Event]) -> None:
        """One row an episode, in order of onset: those not yet ended are left out."""
        for event in sorted(events, key=lambda event: event.onset_s):
            if event.ended:
                self._events.add((*rows.event_row(source, event), nan))

    def append(self, folder: Path) -> None:
        """Add the rows of tables that were written elsewhere without a header."""
        for name, table in zip(TABLES, self._tables, strict=True):
            table.append(folder / name)

    def __enter__(self) -> "Tables":
        return self

    def __exit__(self, *_: object) -> None:
        for table in self._tables:
            table.close()
