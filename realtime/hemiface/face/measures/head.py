"""Removing head pose: from pixels to a frame that moves with the skull."""

from dataclasses import dataclass
from functools import cache, lru_cache
from math import asin, atan2, degrees, hypot, isnan, radians, sqrt, tan

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.face.measures.values import HeadPose
from hemiface.tracking.face import Face
from hemiface.tracking.landmarks import EYE_CORNERS, rows
from hemiface.tracking.neutral import EYE_DISTANCE_MM, NEUTRAL

# How far each point is trusted to stay put through expressions: for the way that the head faces,
# and for its place. The second needs points that lie about as deep as the eyes.
_TRUST = {
    "eye_inner": (8.0, 8.0),
    "eye_outer": (5.0, 5.0),
    "forehead": (0.2, 0.05),
    "forehead_outer": (0.3, 0.05),
    "temple": (0.5, 0.05),
    "ear": (0.7, 0.02),
    "cheekbone": (0.5, 0.2),
    "nose_root": (1.0, 1.0),
    "nose_side": (2.0, 0.3),
    "nose_flank": (1.0, 0.1),
    "forehead_top": (0.1, 0.02),
    "nasion": (0.5, 0.3),
    "nose_bridge": (1.0, 0.15),
    "nose_tip": (0.5, 0.05),
}
_ANCHORS = rows(*_TRUST).ravel()
_FACING, _PLACING = np.tile(np.array([*_TRUST.values()]).T, 2)
_EYE_ANCHORS = np.array([np.isin(_ANCHORS, corners) for corners in EYE_CORNERS])
# The skull's shape is averaged over about this many views.
_MEMORY = 600

# A turned head's nearer side looks larger, which reads as a 2 mm droop at 20°. Undoing that needs
# the lens. Where it is not known, a video is as likely to be a webcam's whole view as to be
# cropped or zoomed. One that would put the camera nearer than people sit is surely cropped.
# Footage: in those, the mouth tilts as if from this far. `parallax` learns from this guess.
_FOCAL_PER_WIDTH = 0.5 / tan(radians(62) / 2)
_NEAREST_MM, _CROPPED_MM = (270.0, 380.0), 1500.0
_PHOTO_MM = 600.0  # A photo that a face fills may well be a selfie, so its guess is nearer.

_TO_VIEW = np.array([1.0, -1.0, -1.0])  # y up and z toward the camera


@dataclass(frozen=True, slots=True)
class Head:
    """A face seen from straight in front, with its eyes level and the average distance apart."""

    points: NDArray[np.float64]  # x and y
    pose: HeadPose
    px_per_unit: float
    focal_px: float  # of the lens that was allowed for


def locate(face: Face, video: bool = False) -> Head:
    view = face.points * _TO_VIEW
    eyes = view.take(EYE_CORNERS, axis=0).sum(axis=1) / 2
    middle = (eyes[0] + eyes[1]) / 2
    view -= middle
    focal_px = face.focal_px
    if isnan(focal_px):
        px_per_mm = hypot(*(eyes[0] - eyes[1]).tolist()) / EYE_DISTANCE_MM
        webcam_mm = _FOCAL_PER_WIDTH * max(face.picture_px) / px_per_mm
        focal_px = px_per_mm * _guessed_mm(webcam_mm, video)
    else:
        _look_at(
            view, (middle[:2] - np.multiply(face.picture_px, (0.5, -0.5))) / focal_px, focal_px
        )
    view[:, :2] *= 1 - view[:, 2:] / focal_px

    # The head faces the way along which its anchors lie as deep as the average face's.
    seen = view.take(_ANCHORS, axis=0)
    missing = np.isnan(seen[:, 0])  # other layouts lack some
    seen[missing] = 0
    weights, depths = _average_depths(missing.tobytes())
    seen -= weights @ seen
    weighted = seen.T * weights
    fx, fy, fz = (
        cv2.solve(weighted @ seen, weighted @ depths, flags=cv2.DECOMP_SVD)[1].ravel().tolist()
    )
    length = hypot(fx, fy, fz) + 1e-12
    fx, fy, fz = fx / length, fy / length, fz / length
    left, right = view.take(EYE_CORNERS, axis=0).sum(axis=1).tolist()
    ax, ay, az = ((a - b) / 2 for a, b in zip(left, right, strict=True))
    along = ax * fx + ay * fy + az * fz
    ax, ay, az = ax - along * fx, ay - along * fy, az - along * fz
    apart_px = hypot(ax, ay, az) + 1e-9
    ax, ay, az = ax / apart_px, ay / apart_px, az / apart_px
    up = fy * az - fz * ay, fz * ax - fx * az, fx * ay - fy * ax
    px_per_unit = apart_px / EYE_DISTANCE_MM
    # Roll is taken first, so that yaw and pitch mean the same for a patient lying down.
    pose = HeadPose(degrees(asin(-az)), degrees(atan2(-up[2], fz)), degrees(atan2(-ay, ax)))
    return Head(view @ (np.array([(ax, ay, az), up]).T / px_per_unit), pose, px_per_unit, focal_px)


def _guessed_mm(webcam_mm: float, video: bool) -> float:
    """The camera's distance, given what it would be for a webcam's whole view."""
    if not video:
        return sqrt(webcam_mm * _PHOTO_MM)
    near_mm, far_mm = _NEAREST_MM
    whole = min(max((webcam_mm - near_mm) / (far_mm - near_mm), 0.0), 1.0) / 2
    return 1 / (whole / webcam_mm + (1 - whole) / _CROPPED_MM)


def _look_at(view: NDArray, off_axis: NDArray, focal_px: float) -> None:
    """Undoes the stretch that a wide lens gives a face away from the middle of the picture."""
    slant, outward = 1 + off_axis @ off_axis, view[:, :2] @ off_axis
    view[:, :2] -= np.outer(outward, off_axis) / (slant + sqrt(slant))
    view[:, :2] *= 1 - outward[:, None] / (slant * focal_px)


@cache
def _average_depths(missing: bytes) -> tuple[NDArray, NDArray]:
    weights = _FACING * ~np.frombuffer(missing, bool)
    weights /= weights.sum()
    return weights, (NEUTRAL[_ANCHORS, 2] - weights @ NEUTRAL[_ANCHORS, 2])[:, None]


def eye_centres(points: NDArray) -> NDArray:
    """The midpoint of each eye's corners, shaped (side, xy)."""
    return points.take(EYE_CORNERS, axis=0).sum(axis=1)[:, :2] / 2


class Skull:
    """This patient's firm points, as they usually lie. Laying each view on them keeps the frame
    steady when an eye is covered, or its corners slide as it shuts."""

    def __init__(self) -> None:
        self._usual: NDArray[np.complex128] | None = None
        self._views = 0

    def align(self, points: NDArray, eye_trusts: tuple[float, ...], learn: bool) -> NDArray:
        flat = points.view(np.complex128)[:, 0]
        seen = flat.take(_ANCHORS)
        usual = seen if self._usual is None else self._usual
        if learn:
            self._views = min(self._views + 1, _MEMORY)
            usual = self._usual = usual + (seen - usual) / self._views
        missing = np.isnan(seen + usual)
        weights = _placing_weights(missing.tobytes(), eye_trusts)
        seen, usual = np.where(missing, 0, seen), np.where(missing, 0, usual)
        centre, usual_centre = weights @ seen, weights @ usual
        seen -= centre
        weighted = weights * seen.conj()
        aligned = (flat - centre) * ((weighted @ usual) / (weighted @ seen)) + usual_centre
        return np.asarray(aligned).view(np.float64).reshape(-1, 2)


@lru_cache
def _placing_weights(missing: bytes, eye_trusts: tuple[float, ...]) -> NDArray:
    weights = _PLACING * ~np.frombuffer(missing, bool)
    for corners, trust in zip(_EYE_ANCHORS, eye_trusts, strict=True):
        weights[corners] *= trust
    return np.asarray(weights / weights.sum())
