"""Removing head pose: from pixels to a frame that moves with the skull."""

from dataclasses import dataclass
from functools import cache
from math import asin, atan2, degrees, hypot, radians, sqrt, tan

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.face.measures.values import HeadPose
from hemiface.tracking.face import Face
from hemiface.tracking.landmarks import MIRROR, NAMES, row, rows
from hemiface.tracking.neutral import EYE_DISTANCE_MM, NEUTRAL

# How far each point is trusted to stay put through expressions. The tracker's forehead rides
# 3 mm with the brows and its outline twists with a one-sided smile, so they add little but depth.
_PAIRED_WEIGHTS = {
    "eye_inner": 8.0,
    "eye_outer": 5.0,
    "forehead": 0.2,
    "forehead_outer": 0.3,
    "temple": 0.5,
    "ear": 0.7,
    "cheekbone": 0.5,
    "nose_root": 1.0,
    "nose_side": 2.0,
    "nose_flank": 1.0,
}
_MIDLINE_WEIGHTS = {"forehead_top": 0.2, "nasion": 1.0, "nose_bridge": 2.0, "nose_tip": 1.0}
_WEIGHTS = np.zeros(len(NAMES))
_WEIGHTS[rows(*_PAIRED_WEIGHTS)] = list(_PAIRED_WEIGHTS.values())
_WEIGHTS[[row(name) for name in _MIDLINE_WEIGHTS]] = list(_MIDLINE_WEIGHTS.values())
_ANCHORS = np.flatnonzero(_WEIGHTS)
_EYE_CORNERS = rows("eye_inner", "eye_outer")

# A turned head's nearer side looks larger, which reads as a 2 mm droop at 20°. Undoing that needs
# the camera's distance. One guess comes from a webcam's field of view, and another from how far
# people usually sit. Their geometric mean also suits cropped photos, for which the first is far too
# near.
_FOCAL_PER_WIDTH = 0.5 / tan(radians(62) / 2)
_USUAL_DISTANCE_MM = 600.0

_CORNERS = rows("corner")[:, 0]
# The most that a smile draws a corner back, for each millimetre that it lifts it.
_BACK_PER_UP = 1.5

_TO_VIEW = np.array([1.0, -1.0, -1.0])  # y up and z toward the camera


@dataclass(frozen=True, slots=True)
class Head:
    """`points` are in the head's frame, on the scale of the average face."""

    points: NDArray[np.float64]
    pose: HeadPose
    px_per_unit: float


def locate(face: Face) -> Head:
    """Fit the average face to the anchors, and carry every point into its frame."""
    view = face.points * _TO_VIEW
    left, right = view.take(_EYE_CORNERS, axis=0).sum(axis=1) / 2
    view -= (left + right) / 2
    px_per_mm = hypot(*(left - right).tolist()) / EYE_DISTANCE_MM
    distance_px = sqrt(_FOCAL_PER_WIDTH * max(face.picture_px) * _USUAL_DISTANCE_MM * px_per_mm)
    view[:, :2] *= 1 - view[:, 2:] / distance_px

    seen = view.take(_ANCHORS, axis=0)
    missing = np.isnan(seen[:, 0])  # other layouts lack some
    seen[missing] = 0
    weights, model_centre, weighted, size = _average_face(missing.tobytes())
    spread, u, vt = cv2.SVDecomp(seen.T @ weighted)
    rotation = u @ vt  # its columns are the head's axes as the camera sees them
    scale = float(spread.sum()) / size
    points = (view - weights @ seen) @ (rotation / scale) + model_centre
    _even_depths(points, rotation[2] / max(rotation[2, 2], 0.5))
    return Head(points, _pose(rotation), scale)


@cache
def _average_face(missing: bytes) -> tuple[NDArray, NDArray, NDArray, float]:
    """The anchors' weights, and the average face's centre, weighted shape and squared size."""
    weights = _WEIGHTS[_ANCHORS] * ~np.frombuffer(missing, bool)
    weights /= weights.sum()
    centre = weights @ NEUTRAL[_ANCHORS]
    shape = NEUTRAL[_ANCHORS] - centre
    weighted = shape * weights[:, None]
    return weights, centre, weighted, float((weighted * shape).sum())


def _even_depths(points: NDArray, sight_line: NDArray) -> None:
    """Slides each pair of points along the line of sight to their mean depth.

    Paired points lie equally deep more surely than the tracker can measure, and a false difference
    in depth would read as one in height. The exception is a one-sided smile, whose higher corner
    really is further back.
    """
    depths = points[:, 2]
    forward = (depths.take(MIRROR) - depths) / 2
    points += forward[:, None] * sight_line
    lead = points[_CORNERS[0], 1] - points[_CORNERS[1], 1]
    least, most = sorted((0.0, lead * _BACK_PER_UP / 2))
    back = min(max(forward[_CORNERS[0]], least), most)
    if back:
        points[_CORNERS[0]] -= back * sight_line
        points[_CORNERS[1]] += back * sight_line


def _pose(rotation: NDArray) -> HeadPose:
    """Roll is taken first, so that yaw and pitch mean the same for a patient lying down."""
    (across_x, _, _), (across_y, _, _), (across_z, up_z, forward_z) = rotation.tolist()
    return HeadPose(
        yaw_deg=degrees(asin(max(-1.0, min(1.0, -across_z)))),
        pitch_deg=degrees(atan2(-up_z, forward_z)),
        roll_deg=degrees(atan2(-across_y, across_x)),
    )


def eye_centres(points: NDArray) -> NDArray:
    """The midpoint of each eye's corners, shaped (side, xy)."""
    return points.take(_EYE_CORNERS, axis=0).sum(axis=1)[:, :2] / 2


def level(points: NDArray, eyes: NDArray) -> NDArray:
    """Front view in which the eyes' centres lie on the x axis, the average distance apart."""
    (left_x, left_y), (right_x, right_y) = eyes.tolist()
    dx, dy = left_x - right_x, left_y - right_y
    gain = EYE_DISTANCE_MM / (dx * dx + dy * dy)
    turn = np.array([[dx * gain, -dy * gain], [dy * gain, dx * gain]])
    return (points[:, :2] - ((left_x + right_x) / 2, (left_y + right_y) / 2)) @ turn
