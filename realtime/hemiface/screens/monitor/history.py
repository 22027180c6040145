"""The monitor's last seconds, as numbers and pictures. They are kept in memory only."""

from collections import deque
from collections.abc import Sequence
from math import nan
from typing import NamedTuple

import cv2
import numpy as np
from msgspec.structs import astuple

from hemiface.face.analysis.result import Result
from hemiface.tracking.face import Picture
from hemiface.vocabulary import ALL_REGIONS, SIDES

SPAN_S = 20.0
_STEP_S = 0.06  # finer than this would not show in a trace
INDICES = ("global", "brow", "eye", "mouth")
# The columns of `History.table`, after the time: each region's travel by side, then the indices.
COLUMNS = (
    *((region, side) for region in ALL_REGIONS for side in SIDES),
    *((name, None) for name in INDICES),
)


def values_of(result: Result | None) -> tuple[float, ...]:
    """In the order of COLUMNS."""
    if result is None or result.frozen or result.measures.status != "ok":
        return (nan,) * len(COLUMNS)
    sides = (result.left, result.right)
    travel = (getattr(side, f"{region}_mm") for region in ALL_REGIONS for side in sides)
    return (*travel, *astuple(result.measures.corrected))


class Moment(NamedTuple):
    """One picture, with what was measured on it."""

    t_s: float
    jpeg: np.ndarray
    points: np.ndarray | None
    result: Result | None

    def picture(self) -> Picture:
        return np.asarray(cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR), np.uint8)


class History:
    """The last SPAN_S seconds of a run."""

    def __init__(self) -> None:
        self.rows: deque[tuple[float, ...]] = deque()
        self.moments: deque[Moment] = deque()
        self.last_s = 0.0

    def add(
        self,
        results: Sequence[Result],
        newest: tuple[Picture, np.ndarray | None, Result | None] | None,
    ) -> None:
        for result in results:
            if not self.rows or result.t_s - self.rows[-1][0] >= _STEP_S:
                self.rows.append((result.t_s, *values_of(result)))
            self.last_s = result.t_s
        if newest:
            pixels, points, shown = newest
            jpeg = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, 88))[1]
            self.moments.append(Moment(shown.t_s if shown else self.last_s, jpeg, points, shown))
        for kept in (self.rows, self.moments):
            while kept and kept[0][0] < self.last_s - SPAN_S:
                kept.popleft()

    def copy(self) -> "History":
        made = History()
        made.rows, made.moments, made.last_s = self.rows.copy(), self.moments.copy(), self.last_s
        return made

    def table(self) -> np.ndarray:
        return np.reshape(self.rows, (-1, 1 + len(COLUMNS)))

    def nearest(self, t_s: float) -> Moment | None:
        return min(self.moments, key=lambda moment: abs(moment.t_s - t_s), default=None)

    def beside(self, moment: Moment, steps: int) -> Moment:
        place = next(n for n, each in enumerate(self.moments) if each is moment)
        return self.moments[min(max(place + steps, 0), len(self.moments) - 1)]
