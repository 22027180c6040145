"""Giving a picture's points their depths: those of the average face, turned as the head is.

One camera cannot see depth, and a network's guesses lean toward symmetry. A fixed relief has no
such bias. The measures then learn how this patient's differs, as their head turns.
"""

from math import cos, exp, hypot, radians, sin

import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.landmarks import EYE_CORNERS, MIRROR, NAMES
from hemiface.tracking.neutral import EYE_DISTANCE_MM, NEUTRAL

# The lips slide along the teeth: a corner goes back this far for each millimetre that it goes out.
_BACK_PER_OUT = 0.75
# A turn seems to push the whole mouth aside, so past this yaw both sides go by its width.
_ASIDE_DEG = 11.0
_MOST_DEG = 60.0

_EYE_CENTRES = np.eye(len(NAMES))[EYE_CORNERS].mean(axis=1)
_OUT_MM = np.abs(NEUTRAL[:, 0])
_BACK = _OUT_MM * [name.startswith(("lip", "corner")) for name in NAMES]
_BACK *= _BACK_PER_OUT / _BACK.max()


def with_depths(places: NDArray, pose_deg: tuple[float, float]) -> NDArray[np.float32]:
    """`Face.points`, from their x and y, and the head's yaw and pitch."""
    yaw, pitch = (radians(min(max(angle, -_MOST_DEG), _MOST_DEG)) for angle in pose_deg)
    (left_x, left_y), (right_x, right_y) = (_EYE_CENTRES @ places).tolist()
    dx, dy = left_x - right_x, left_y - right_y
    apart_px = hypot(dx, dy) + 1e-6
    px_per_mm = apart_px / (EYE_DISTANCE_MM * cos(yaw))
    # Millimetres along the line of the eyes and up from it, as the camera sees them.
    axes = np.array([[dx, dy], [dy, -dx]]) / (apart_px * px_per_mm)
    along, up = axes @ (places - ((left_x + right_x) / 2, (left_y + right_y) / 2)).T
    nearer = (NEUTRAL[:, 2] - sin(yaw) * cos(pitch) * along - sin(pitch) * up) / (
        cos(yaw) * cos(pitch)
    )
    out_mm = np.abs(cos(yaw) * along - sin(yaw) * nearer)
    shared = (1 - exp(-((pose_deg[0] / _ASIDE_DEG) ** 2))) / 2
    out_mm += shared * (out_mm[MIRROR] - out_mm)
    nearer -= _BACK * (out_mm - _OUT_MM) / (cos(yaw) * cos(pitch))
    points = np.empty((len(NAMES), 3), np.float32)
    points[:, :2], points[:, 2] = places, -px_per_mm * nearer
    return points
