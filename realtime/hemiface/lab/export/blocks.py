"""The rows of frames.csv and points.csv, thousands at a time: a night has a million of each."""

import csv
import io
from collections.abc import Iterator
from functools import lru_cache

import msgspec
import numpy as np

from hemiface.face.measures.values import Measures
from hemiface.face.rows import FRAME_COLUMNS, point_row
from hemiface.store.columns import EXCURSIONS, MEASURES, Block, to_sight
from hemiface.store.tables import cell
from hemiface.tracking.face import Face
from hemiface.tracking.landmarks import NAMES

_NUMBER_COLUMNS = (*MEASURES[2:], "captured_at", *EXCURSIONS)
# The numbers before the columns of words, and those after.
_BEFORE, _AFTER = (
    [_NUMBER_COLUMNS.index(name) for name in names if name in _NUMBER_COLUMNS]
    for names in np.split(np.array(FRAME_COLUMNS), [FRAME_COLUMNS.index("movement")])
)


def frame_lines(source: str, block: Block) -> Iterator[str]:
    """As `Table.add` writes `frame_row`."""
    numbers = np.column_stack([block.numbers, block.captured_at, block.excursions])
    cells = (
        _cells(part, 6) for part in (block.t_s[:, None], numbers[:, _BEFORE], numbers[:, _AFTER])
    )
    for frame, (status, sight), movement, t_s, before, after in zip(
        block.frames, block.words, block.movements, *cells, strict=True
    ):
        words = f"{sight.replace(' ', ',')},{quoted(movement) if movement else ''}"
        yield f"{quoted(source)},{frame},{t_s},{quoted(status)},{before},{words},{after}\r\n"


def point_lines(source: str, block: Block) -> Iterator[str]:
    """As `Table.add` writes `point_row`."""
    places = np.array([_places(sight) for _, sight in block.words])
    picked = np.take_along_axis(block.points.reshape(len(places), -1), places, 1)
    picked[places < 0] = np.nan
    cells = _cells(picked.astype(float), 3), _cells(block.captured_at[:, None], 6)
    for frame, row, captured_at in zip(block.frames, *cells, strict=True):
        yield f"{quoted(source)},{frame},{row},{captured_at}\r\n"


def _cells(table: np.ndarray, digits: int) -> list[str]:
    """JSON's encoder writes numbers many times faster than `str`."""
    text = msgspec.json.encode(table.round(digits).tolist()).decode()
    return text[2:-2].replace("null", "").split("],[")


@lru_cache(maxsize=64)
def quoted(value: str) -> str:
    line = io.StringIO()
    csv.writer(line).writerow((cell(value), ""))
    return line.getvalue().removesuffix(",\r\n")


@lru_cache(maxsize=256)
def _places(sight: str) -> np.ndarray:
    """Which of a face's numbers `point_row` writes in each column, or -1 for none. It is found by
    passing `point_row` their indices."""
    places = np.arange(3 * len(NAMES), dtype=np.float32).reshape(-1, 3)
    row = point_row("", 0, Face(places, (0, 0)), Measures(sight=to_sight(sight)), mirrored=False)
    return np.nan_to_num(np.array(row[2:], float), nan=-1).astype(int)
