"""Ordinary photos from HELEN and AFW, against their 68 points.

Faces that look toward the camera are taken, by their points alone. Each is cut out, since many of
these photos show several people.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tools.scorecard import data, marked, outlines
from tools.scorecard.program import Run
from tools.scorecard.rows import Row

_TITLE = "Ordinary photos"
_LEAST_EYES_PX, _MOST_EYES_PX = 70, 160
_MOST_NOSE_ASIDE_MM = 6.0  # about 12 degrees of yaw
_NOSE_TIP, _CUT_EYE_DISTANCES = 30, 4.0
_QUICK_EVERY = 4


def _photo(path: Path) -> marked.Photo | None:
    lines = [line.split() for line in path.read_text().splitlines()]
    points = np.array([line for line in lines if len(line) == 2 and ":" not in line[0]], float) - 1
    sides = outlines.named(points, outlines.IN_68)
    eyes_px = float(np.linalg.norm(np.subtract(*outlines.eye_centres(sides))))
    aside_mm = outlines.levelled(points[_NOSE_TIP], sides)[0]
    if eyes_px < _LEAST_EYES_PX or abs(aside_mm) > _MOST_NOSE_ASIDE_MM:
        return None
    side_px = round(_CUT_EYE_DISTANCES * eyes_px)
    cut_px = round(_CUT_EYE_DISTANCES * min(eyes_px, _MOST_EYES_PX))
    corner: NDArray = (points[_NOSE_TIP - 1] - side_px / 2).round()

    def cut(to: Path) -> None:
        left, top = corner
        face = Image.open(path.with_suffix(".jpg")).crop((left, top, left + side_px, top + side_px))
        face.convert("RGB").resize((cut_px, cut_px), Image.Resampling.LANCZOS).save(to, quality=96)

    return marked.Photo(
        data.prepared(f"ordinary-{path.stem}.jpg", cut),
        path.stem.split("_")[0],  # the faces of one photo stay in one half
        (points - corner + 0.5) * cut_px / side_px - 0.5,
    )


def rows(run: Run) -> Iterator[Row]:
    paths = [path for name in ("helen", "afw") for path in sorted(data.folder(name).glob("*.pts"))]
    photos = [
        photo for path in paths[:: _QUICK_EVERY if run.quick else 1] if (photo := _photo(path))
    ]
    readings = marked.read(run, photos)
    yield marked.wholly_measured(_TITLE, readings)
    # A fifth under the errors of our first tracker.
    for name, most_mm in (("corner", 0.64), ("fissure", 0.56), ("brow", 0.94)):
        yield marked.measure_row(_TITLE, readings, name, most_mm)
    yield marked.interval_row(_TITLE, readings)
