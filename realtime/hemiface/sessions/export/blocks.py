"""The rows of frames.csv and points.csv, thousands at a time: a night has a million of each."""

import csv
import io
from collections.abc import Iterator
from functools import lru_cache

import msgspec
import numpy as np

from hemiface.measures.values import Measures
from hemiface.reports.rows import FRAME_COLUMNS, point_row
from hemiface.reports.tables import cell
from hemiface.sessions.columns import MEASURES, Block, to_sight
from hemiface.tracking.face import Face
from hemiface.tracking.landmarks import NAMES

_NUMBERS = [MEASURES[2:].index(name) for name in FRAME_COLUMNS if name in MEASURES[2:]]


def frame_lines(source: str, block: Block) -> Iterator[str]:
    """As `Table.add` writes `frame_row`."""
    heads, numbers = _cells(block.t_s[:, None], 6), _cells(block.numbers[:, _NUMBERS], 6)
    for frame, t_s, (status, sight), row in zip(
        block.frames, heads, block.words, numbers, strict=True
    ):
        yield f"{_text(source)},{frame},{t_s},{_text(status)},{row},{sight.replace(' ', ',')}\r\n"


def point_lines(source: str, block: Block) -> Iterator[str]:
    """As `Table.add` writes `point_row`."""
    places = np.array([_places(sight) for _, sight in block.words])
    picked = np.take_along_axis(block.points.reshape(len(places), -1), places, 1)
    picked[places < 0] = np.nan
    for frame, row in zip(block.frames, _cells(picked.astype(float), 3), strict=True):
        yield f"{_text(source)},{frame},{row}\r\n"


def _cells(table: np.ndarray, digits: int) -> list[str]:
    """JSON's encoder writes numbers many times faster than `str`."""
    text = msgspec.json.encode(table.round(digits).tolist()).decode()
    return text[2:-2].replace("null", "").split("],[")


@lru_cache(maxsize=64)
def _text(value: str) -> str:
    line = io.StringIO()
    csv.writer(line).writerow((cell(value), ""))
    return line.getvalue().removesuffix(",\r\n")


@lru_cache(maxsize=256)
def _places(sight: str) -> np.ndarray:
    """Which of a face's numbers `point_row` writes, found by giving it their places; -1 if none."""
    places = np.arange(3 * len(NAMES), dtype=np.float32).reshape(-1, 3)
    row = point_row("", 0, Face(places, (0, 0)), Measures(sight=to_sight(sight)), mirrored=False)
    return np.nan_to_num(np.array(row[2:], float), nan=-1).astype(int)
