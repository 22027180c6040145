"""Measures as rows of numbers, so that many frames can be combined."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from hemiface.face.measures.values import HeadPose, Indices, Measures, SideMeasures
from hemiface.tracking.face import Visibility

_SIDE_FIELDS = SideMeasures.__struct_fields__


def columns(*fields: str) -> NDArray[np.intp]:
    """Where fields of `SideMeasures` are in a row, shaped (side, field)."""
    left = np.array([_SIDE_FIELDS.index(field) for field in fields])
    return np.array([left, left + len(_SIDE_FIELDS)])


def to_row(measures: Measures) -> tuple[float, ...]:
    return (
        *astuple(measures.left),
        *astuple(measures.right),
        *astuple(measures.index),
        *astuple(measures.corrected),
        *astuple(measures.pose),
        *measures.error_mm,
        measures.philtrum_mm,
        measures.chin_mm,
        measures.eye_distance_mm,
    )


def from_row(row: NDArray, sight: Visibility) -> Measures:
    values = row.tolist()
    count = len(_SIDE_FIELDS)
    shared = values[2 * count :]
    return Measures(
        status="ok",
        sight=sight,
        left=SideMeasures(*values[:count]),
        right=SideMeasures(*values[count : 2 * count]),
        index=Indices(*shared[:4]),
        corrected=Indices(*shared[4:8]),
        pose=HeadPose(*shared[8:11]),
        error_mm=tuple(shared[11:-3]),
        philtrum_mm=shared[-3],
        chin_mm=shared[-2],
        eye_distance_mm=shared[-1],
    )


def median_row(rows: NDArray) -> NDArray:
    """Each column's median; NaN where it was measured in fewer than half of the rows."""
    ordered = np.sort(rows, axis=0)  # NaN sorts last
    seen = np.count_nonzero(~np.isnan(rows), axis=0)
    every = np.arange(rows.shape[1])
    middle = (ordered[(seen - 1) // 2, every] + ordered[seen // 2, every]) / 2
    return np.where(2 * seen >= len(rows), middle, np.nan)


def median(frames: Sequence[Measures]) -> Measures:
    """The typical measures of some frames in which the face was seen."""
    rows = np.array([to_row(frame) for frame in frames])
    return from_row(median_row(rows), frames[len(frames) // 2].sight)
