"""The columns of frames.csv, points.csv and events.csv. The plain feed uses the same."""

from itertools import chain
from math import nan

import numpy as np
from msgspec.structs import astuple

from hemiface.face.analysis.result import Result
from hemiface.face.event import Event
from hemiface.face.measures.values import HeadPose, Measures, SideMeasures
from hemiface.tracking import landmarks
from hemiface.tracking.face import Face
from hemiface.vocabulary import ALL_REGIONS, REGIONS, SIDES, sided

Cell = str | int | float | None

INDEX_NAMES = ("global", *REGIONS)
POINT_NAMES = ("eye_inner", "eye_outer", "lid_upper", "lid_lower", "brow", "corner")
_POINT_ROWS = landmarks.rows(*POINT_NAMES).T.ravel()

_FIELDS = SideMeasures.__struct_fields__
_SHAPES = _FIELDS[: _FIELDS.index("fold_depth")]
_FOLDS = ("fold_depth", "fold_angle_deg")

FRAME_COLUMNS = (
    *("source", "frame", "t_s", "status"),
    *(f"{kind}_{name}" for kind in ("index", "corrected") for name in INDEX_NAMES),
    *HeadPose.__struct_fields__,
    *(sided(field, side) for field in _SHAPES for side in SIDES),
    "eye_distance_mm",
    *(f"status_{region}_{side}" for side in SIDES for region in REGIONS),
    *("movement", "captured_at", "philtrum_mm"),
    *(sided(field, side) for field in _FOLDS for side in SIDES),
    *(f"excursion_{region}_{side}_mm" for region in ALL_REGIONS for side in SIDES),
)
POINT_COLUMNS = (
    *("source", "frame"),
    *(f"{name}_{side}_{axis}" for name in POINT_NAMES for side in SIDES for axis in "xy"),
    "captured_at",
)
EVENT_COLUMNS = (
    *("source", "onset_s", "duration_s", "kind", "label", "side", "region", "trigger", "size_mm"),
    "captured_at",
)


def frame_row(source: str, frame: int, result: Result, captured_at: float) -> tuple[Cell, ...]:
    measures = result.measures
    left, right = measures.left, measures.right
    shapes = zip(astuple(left)[: len(_SHAPES)], astuple(right), strict=False)
    return (
        *(source, frame, result.t_s, measures.status),
        *astuple(measures.index),
        *astuple(measures.corrected),
        *astuple(measures.pose),
        *chain.from_iterable(shapes),
        measures.eye_distance_mm,
        *measures.sight[0],
        *measures.sight[1],
        *(result.movement, captured_at, measures.philtrum_mm),
        *(getattr(side, field) for field in _FOLDS for side in (left, right)),
        *(side.region(region) for region in ALL_REGIONS for side in (result.left, result.right)),
    )


def point_row(
    source: str, frame: int, face: Face | None, measures: Measures, mirrored: bool
) -> tuple[Cell, ...]:
    """All but `captured_at`, in pixels of the upright picture as the file has it. Hidden regions'
    points are guesses, and are left out."""
    if face is None:
        return (source, frame, *(nan,) * (2 * len(_POINT_ROWS)))
    points = face.points[_POINT_ROWS, :2].astype(float).round(3)
    if mirrored:
        points[:, 0] = face.picture_px[0] - points[:, 0]
    regions = (REGIONS.index(_REGION_OF.get(name, "eye")) for name in POINT_NAMES)
    hidden = np.array([side[region] != "ok" for region in regions for side in measures.sight])
    points[hidden] = nan
    return (source, frame, *points.ravel().tolist())


_REGION_OF = {"brow": "brow", "corner": "mouth"}


def event_row(source: str, event: Event) -> tuple[Cell, ...]:
    """All but `captured_at`."""
    return (source, *(getattr(event, column) for column in EVENT_COLUMNS[1:-1]))
