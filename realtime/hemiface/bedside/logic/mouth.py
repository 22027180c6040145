"""The mouth, a second at a time, and how it is expected to lie in any posture."""

from math import hypot, isnan
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hemiface.face.measures.values import Measures
from hemiface.tracking.neutral import EYE_DISTANCE_MM
from hemiface.vocabulary import REGIONS

# How much a healthy mouth's tilt, and its level, vary with posture: for each millimetre of width
# and gape, and each degree of yaw, pitch and roll. Roll stands in for gravity.
_VARIES_MM = np.array([[0.12, 0.05, 0.026, 0.025, 0.007], [0.35, 0.15, 0.1, 0.2, 0.012]])
# Under 1, so that a trend between two postures is only partly believed beyond them.
_SMOOTHNESS = 0.8
_SECOND_MM = 0.4  # the scatter of single seconds
_CHANGING_SHARE = 0.6  # Footage: of the lasting error, in a posture that is wholly new.
_NEAREST = 12


class Mouth(NamedTuple):
    """A mouth and its posture, on the average face's scale. The patient's own scale is learnt only
    once their eyes open, and switching to it would read as a change."""

    tilt_mm: float  # the left corner above the right
    level_mm: float  # both corners, from the wings of the nose
    width_mm: float
    gape_mm: float
    yaw_deg: float
    pitch_deg: float
    roll_deg: float
    error_mm: float = 0.0  # of the tilt, in one frame
    lasting_mm: float = 0.0  # the error that lasts while the posture does: the lens's above all

    def less(self, change: "MouthChange") -> "Mouth":
        return Mouth(self.tilt_mm - change.tilt_mm, self.level_mm - change.level_mm, *self[2:])


class MouthChange(NamedTuple):
    """A mouth against what was expected of it, with the standard errors that its posture adds."""

    tilt_mm: float = 0.0
    level_mm: float = 0.0
    tilt_doubt_mm: float = 0.0
    level_doubt_mm: float = 0.0


def mouth_of(measures: Measures) -> Mouth | None:
    left, right, pose = measures.left, measures.right, measures.pose
    scale = EYE_DISTANCE_MM / measures.eye_distance_mm
    lips_mm = left.upper_lip_mm + right.upper_lip_mm - left.lower_lip_mm - right.lower_lip_mm
    mouth = Mouth(
        scale * (left.corner_mm - right.corner_mm),
        scale * (left.corner_mm + right.corner_mm - left.ala_mm - right.ala_mm) / 2,
        scale * (left.corner_out_mm + right.corner_out_mm),
        scale * lips_mm / 2,
        *(pose.yaw_deg, pose.pitch_deg, pose.roll_deg),
        measures.noise_mm[REGIONS.index("mouth")],
        measures.lasting_mouth_mm if measures.lasting_mouth_mm > 0 else 0.0,
    )
    return None if isnan(sum(mouth)) else mouth


def middle(mouths: list[Mouth]) -> Mouth:
    first_deg = mouths[0].roll_deg  # upside down, roll jumps between -180 and 180
    roll_deg = first_deg + median((each.roll_deg - first_deg + 180) % 360 - 180 for each in mouths)
    return Mouth(*map(median, zip(*mouths, strict=True)))._replace(roll_deg=roll_deg)


def apart_mm(mouths: NDArray, others: NDArray) -> NDArray:
    """The healthy spread of the difference between each two postures: (2, mouths, others), for the
    tilt and the level."""
    differences = mouths[:, None, 2:7] - others[:, 2:7]
    differences[..., -1] = 115 * np.sin(np.radians(differences[..., -1]) / 2)  # round the circle
    return np.moveaxis(differences**2 @ _VARIES_MM.T**2, -1, 0) ** (_SMOOTHNESS / 2)


def change_from(known: list[Mouth], mouth: Mouth) -> MouthChange:
    """By kriging: the known postures are weighted so that the expected error is least."""
    rows, now = np.array(known), np.array([mouth])
    away = apart_mm(now, rows)[:, 0] ** 2
    nearest = np.argsort(away[0])[:_NEAREST]
    rows, away = rows[nearest], away[:, nearest]
    # The covariances of the known postures' differences from this one.
    spread = (away[:, :, None] + away[:, None] - apart_mm(rows, rows) ** 2) / 2
    spread += _SECOND_MM**2 * np.eye(len(rows))
    weights = np.linalg.solve(spread, np.ones((2, len(rows), 1)))[..., 0]
    variances = 1 / weights.sum(axis=1)
    expected = variances * (weights * rows[:, :2].T).sum(axis=1)
    tilt_mm, level_mm = np.sqrt(variances).tolist()
    novelty = min(max(tilt_mm / _SECOND_MM - 0.7, 0.0), 1.0)
    tilt_mm = hypot(tilt_mm, _CHANGING_SHARE * novelty * mouth.lasting_mm)
    tilted_mm, risen_mm = (now[0, :2] - expected).tolist()
    return MouthChange(tilted_mm, risen_mm, tilt_mm, level_mm)
