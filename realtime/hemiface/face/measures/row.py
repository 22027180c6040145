"""A frame's measures as one row of numbers, in named columns.

The names follow the structs of `values`, so a field that is added there is averaged and stored with
no more ado. `face.columns` says which of them the tables and the streams give.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple, fields
from numpy.typing import NDArray

from hemiface.face.measures.values import Excursion, HeadPose, Indices, Measures, SideMeasures
from hemiface.tracking.face import Visibility
from hemiface.vocabulary import REGIONS, SIDES, Status, sided

INDEX_NAMES = ("global", *REGIONS)

# The structs inside Measures, each with its columns.
_PARTS: dict[str, tuple[type[Struct], Sequence[str]]] = {
    "left": (SideMeasures, [sided(name, "left") for name in SideMeasures.__struct_fields__]),
    "right": (SideMeasures, [sided(name, "right") for name in SideMeasures.__struct_fields__]),
    "index": (Indices, [f"index_{name}" for name in INDEX_NAMES]),
    "corrected": (Indices, [f"corrected_{name}" for name in INDEX_NAMES]),
    "pose": (HeadPose, HeadPose.__struct_fields__),
}
ERRORS = [f"error_{region}_mm" for region in REGIONS]
_FLOATS = [field.name for field in fields(Measures) if field.type is float]
_SCALARS = sorted(_FLOATS, key=lambda name: name == "eye_distance_mm")  # the scale comes last
_GROUPS = [*(names for _, names in _PARTS.values()), ERRORS, _SCALARS]
_SPANS = [slice(*ends) for ends in pairwise(accumulate(map(len, _GROUPS), initial=0))]
_parts_of, _scalars_of = attrgetter(*_PARTS), attrgetter(*_SCALARS)

MEASURES = tuple(name for group in _GROUPS for name in group)
EXCURSIONS = tuple(
    sided(f"excursion_{name}", side) for side in SIDES for name in Excursion.__struct_fields__
)


def to_row(measures: Measures) -> tuple[float, ...]:
    """In the order of MEASURES."""
    in_parts = sum(map(astuple, _parts_of(measures)), ())
    return (*in_parts, *measures.error_mm, *_scalars_of(measures))


def from_row(row: NDArray | list[float], sight: Visibility, status: Status = "ok") -> Measures:
    values = row if isinstance(row, list) else row.tolist()
    *groups, errors, scalars = (values[span] for span in _SPANS)
    named: dict[str, Any] = dict(zip(_SCALARS, scalars, strict=True))
    for (part, (kind, _)), numbers in zip(_PARTS.items(), groups, strict=True):
        named[part] = kind(*numbers)
    return Measures(status, sight, error_mm=tuple(errors), **named)


def columns(*names: str) -> NDArray[np.intp]:
    """Where fields of `SideMeasures` are in a row, shaped (side, field)."""
    return np.array([[MEASURES.index(sided(name, side)) for name in names] for side in SIDES])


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
