"""Writing CSV files that only their owner can read. Frames are written a block at a time."""

import csv
import io
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, repeat
from math import isfinite, nan
from pathlib import Path

import msgspec
import numpy as np

from hemiface.face import columns
from hemiface.face.analysis.result import Result
from hemiface.face.columns import NUMBERS, POINTS, WORDS, Cell
from hemiface.face.event import Event
from hemiface.private_files import open_private
from hemiface.tracking import landmarks
from hemiface.tracking.face import Face
from hemiface.vocabulary import SIDES

TABLES: dict[str, Iterable[str]] = {
    "frames.csv": columns.FRAME_COLUMNS,
    "points.csv": columns.POINT_COLUMNS,
    "events.csv": columns.EVENT_COLUMNS,
}
BLOCK_FRAMES = 1024  # memory stays flat, and a session's writer gets its turn between blocks
_FLOATS = (float, np.floating)
_NO_POINTS = np.full((len(landmarks.NAMES), 3), nan, np.float32)

_POINT_ROWS = landmarks.rows(*POINTS).T.ravel()
_POINT_STATUSES = [WORDS.index(f"status_{r}_{side}") for r in POINTS.values() for side in SIDES]
_TIMES_AND_NUMBERS = ("t_s", "captured_at", *NUMBERS)
# The columns after `source` and `frame`, in runs that are all words or all numbers.
_RUNS = [
    (are_words, [(WORDS if are_words else _TIMES_AND_NUMBERS).index(name) for name in names])
    for are_words, names in groupby(list(columns.FRAME_COLUMNS)[2:], WORDS.__contains__)
]


@dataclass
class Block:
    """Consecutive frames as arrays, whose first axis is the frame."""

    frames: np.ndarray
    t_s: np.ndarray
    captured_at: np.ndarray
    words: np.ndarray  # (frame, WORDS): objects, each one of our own codes or None
    numbers: np.ndarray  # (frame, NUMBERS)
    points: np.ndarray  # (frame, landmark, xyz), NaN with no face

    def copy_of(self, at: int) -> "Block":
        """A block of one of its frames."""
        return Block(*(each[at : at + 1].copy() for each in vars(self).values()))


def frame_lines(source: str, block: Block) -> str:
    numbers = np.column_stack([block.t_s, block.captured_at, block.numbers])
    runs = (
        _word_cells(block.words[:, places]) if are_words else _number_cells(numbers[:, places], 6)
        for are_words, places in _RUNS
    )
    return _lines(source, block, *runs)


def point_lines(source: str, block: Block) -> str:
    points = block.points[:, _POINT_ROWS, :2].astype(float)
    points[block.words[:, _POINT_STATUSES] != "ok"] = nan
    cells = _number_cells(points.reshape(len(points), -1), 3)
    return _lines(source, block, cells, _number_cells(block.captured_at[:, None], 6))


def _lines(source: str, block: Block, *runs: Iterable[str]) -> str:
    rows = zip(repeat(quoted(source)), map(str, block.frames.tolist()), *runs)
    return "\r\n".join(map(",".join, rows)) + "\r\n"


def _number_cells(table: np.ndarray, digits: int) -> list[str]:
    """JSON's encoder writes numbers many times faster than `str`."""
    text = msgspec.json.encode(table.round(digits).tolist()).decode()
    return text[2:-2].replace("null", "").split("],[")


def _word_cells(table: np.ndarray) -> Iterator[str]:
    return (",".join(map(quoted, row)) for row in table.tolist())


@lru_cache(maxsize=256)
def quoted(value: str | None) -> str:
    line = io.StringIO()
    csv.writer(line).writerow((cell(value), ""))
    return line.getvalue().removesuffix(",\r\n")


def cell(value: Cell) -> str:
    """Empty for what was not measured. Text that a spreadsheet would run gets an apostrophe."""
    if isinstance(value, _FLOATS):
        return str(round(float(value), 6)) if isfinite(value) else ""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return "" if value is None else str(value)


class Table:
    """A CSV file. Without `names` it has no header, and is a piece of another.

    Excel takes a file for UTF-8 only if it begins with a byte order mark, and some programs trip
    over one. So a table gets it when it first holds more than ASCII.
    """

    def __init__(self, path: Path, names: Iterable[str] | None) -> None:
        self._path, self._file = path, open_private(path)
        self._may_need_mark = bool(names)
        self._writer = csv.writer(self)
        if names:
            self._writer.writerow(names)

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
    """frames.csv, points.csv and events.csv in a folder, of files that are being analysed."""

    def __init__(self, folder: Path, header: bool = True) -> None:
        self._tables = [
            Table(folder / name, names if header else None) for name, names in TABLES.items()
        ]
        self._frames, self._points, self._events = self._tables
        self._source = ""
        self._waiting: list[tuple] = []

    def add_frame(
        self, source: str, frame: int, face: Face | None, result: Result, mirrored: bool = False
    ) -> None:
        """Points are written in pixels of the upright picture as the file has it."""
        if source != self._source or len(self._waiting) == BLOCK_FRAMES:
            self._flush()
            self._source = source
        points = face.points if face else _NO_POINTS
        if face and mirrored:
            points = points * (-1, 1, 1) + (face.picture_px[0], 0, 0)
        self._waiting.append(
            (frame, result.t_s, columns.words(result), columns.numbers(result), points)
        )

    def add_events(self, source: str, events: Iterable[Event]) -> None:
        """One row an episode, in order of onset: those not yet ended are left out."""
        for event in sorted(events, key=lambda event: event.onset_s):
            if event.ended:
                fields = (getattr(event, name) for name in columns.EVENT_COLUMNS[1:-1])
                self._events.add((source, *fields, nan))

    def append(self, folder: Path) -> None:
        """Add the rows of tables that were written elsewhere without a header."""
        self._flush()
        for name, table in zip(TABLES, self._tables, strict=True):
            table.append(folder / name)

    def __enter__(self) -> "Tables":
        return self

    def __exit__(self, *_: object) -> None:
        self._flush()
        for table in self._tables:
            table.close()

    def _flush(self) -> None:
        if not self._waiting:
            return
        frames, t_s, words, numbers, points = zip(*self._waiting, strict=True)
        self._waiting = []
        block = Block(
            np.array(frames),
            np.array(t_s, float),
            np.full(len(frames), nan),  # a file does not say when its frames were captured
            np.array(words, object),
            np.array(numbers, float),
            np.array(points),
        )
        self._frames.write(frame_lines(self._source, block))
        self._points.write(point_lines(self._source, block))
