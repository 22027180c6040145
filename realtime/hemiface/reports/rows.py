"""The columns of frames.csv, points.csv and events.csv. The plain feed uses the same."""

from math import nan

import numpy as np
from msgspec.structs import astuple

from hemiface.events.event import Event
from hemiface.measures.values import HeadPose, Measures, SideMeasures
from hemiface.tracking import landmarks
from hemiface.tracking.face import Face
from hemiface.vocabulary import REGIONS, SIDES

Cell = str | int | float | None

INDEX_NAMES = ("global", *REGIONS)
POINT_NAMES = ("eye_inner", "eye_outer", "lid_upper", "lid_lower", "brow", "corner")
_POINT_ROWS = landmarks.rows(*POINT_NAMES).T.ravel()


def _sided(field: str, side: str) -> str:
    name, _, unit = field.rpartition("_")
    return f"{name}_{side}_{unit}"


FRAME_COLUMNS = (
    *("source", "frame", "t_s", "status"),
    *(f"{kind}_{name}" for kind in ("index", "corrected") for name in INDEX_NAMES),
    *HeadPose.__struct_fields__,
    *(_sided(field, side) for field in SideMeasures.__struct_fields__ for side in SIDES),
    "eye_distance_mm",
    *(f"status_{region}_{side}" for side in SIDES for region in REGIONS),
)
POINT_COLUMNS = (
    *("source", "frame"),
    *(f"{name}_{side}_{axis}" for name in POINT_NAMES for side in SIDES for axis in "xy"),
)
EVENT_COLUMNS = (
    *("source", "onset_s", "duration_s", "kind", "label", "side", "region", "trigger", "size_mm"),
)


def frame_row(source: str, frame: int, t_s: float, measures: Measures) -> tuple[Cell, ...]:
    pairs = zip(astuple(measures.left), astuple(measures.right), strict=True)
    return (
        *(source, frame, t_s, measures.status),
        *astuple(measures.index),
        *astuple(measures.corrected),
        *astuple(measures.pose),
        *(value for pair in pairs for value in pair),
        measures.eye_distance_mm,
        *measures.sight[0],
        *measures.sight[1],
    )


def point_row(
    source: str, frame: int, face: Face | None, measures: Measures, mirrored: bool
) -> tuple[Cell, ...]:
    """In pixels of the upright picture as the file has it. Hidden regions' points are guesses,
    and are left out."""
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
    return (source, *(getattr(event, column) for column in EVENT_COLUMNS[1:]))
