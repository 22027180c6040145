"""The peripheral palsy photos of PALDA (arXiv:2201.11852), against the set's own points."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from tools.scorecard import data, marked
from tools.scorecard.outlines import LIPS
from tools.scorecard.program import Run
from tools.scorecard.rows import Row

_TITLE = "Palsy photos"
_MARKED_AT_PX = 900  # the points were placed on the picture stretched to this square
# People who are in the set under two numbers.
_SAME = {"052": "009", "016": "014", "081": "079", "097": "060"}


def person(path: Path) -> str:
    """The first three digits of a name are the person's, and a fourth numbers their photos."""
    if not path.stem.startswith("image"):
        return path.stem
    number = path.stem.removeprefix("image")[:3]
    return f"palda-{_SAME.get(number, number)}"


def _photo(path: Path) -> marked.Photo:
    size = np.array(ImageOps.exif_transpose(Image.open(path)).size)
    points = np.load(path.with_suffix(".npy")).reshape(68, 2) * size / _MARKED_AT_PX
    return marked.Photo(path, person(path), points)


def rows(run: Run) -> Iterator[Row]:
    paths = sorted(path for path in data.folder("palda").iterdir() if path.suffix != ".npy")
    readings = marked.read(run, [_photo(path) for path in paths])
    yield marked.wholly_measured(_TITLE, readings, least=0.97)
    for name, most_mm in (("corner", 1.45), ("fissure", 1.0), ("brow", 1.35)):
        yield marked.measure_row(_TITLE, readings, name, most_mm, slopes=(0.9, 1.1))
    for name in LIPS:
        yield marked.measure_row(_TITLE, readings, name, 1.7, slopes=(0.85, 1.15))
    yield marked.interval_row(_TITLE, readings)
