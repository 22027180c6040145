"""The mouth, a second at a time, and how it looked at baseline in each posture."""

from math import hypot, inf, isnan
from statistics import median
from typing import NamedTuple

from msgspec import Struct

from hemiface.measures.neutral import EYE_DISTANCE_MM
from hemiface.measures.values import Measures

# How far tilt may move with no change in the patient, for each degree or millimetre of difference
# from a known posture. Roll's share is for gravity, which the camera cannot measure.
_DOUBT_PER_YAW_DEG = 0.04
_DOUBT_PER_PITCH_DEG = 0.03
_DOUBT_PER_ROLL_DEG = 0.012
_DOUBT_PER_WIDTH_MM = 0.15
_DOUBT_PER_GAPE_MM = 0.06
# Both corners seem to rise and fall with the head's pitch, by more than they tilt.
_LEVEL_DOUBT = 2.5
# Within this much doubt it is the same posture.
SAME_MM = 0.35
# A mouth this much wider than at rest is smiling, and says nothing of its rest.
_SMILE_MM = 3.0
_MOST_POSTURES = 200


class Mouth(NamedTuple):
    """On the average face's scale: the patient's own is learnt only once their eyes open, and
    would read as a change."""

    tilt_mm: float  # the left corner above the right
    level_mm: float  # both corners, from the wings of the nose
    width_mm: float
    gape_mm: float
    yaw_deg: float
    pitch_deg: float
    roll_deg: float


class Change(NamedTuple):
    tilt_mm: float = 0.0
    level_mm: float = 0.0
    doubt_mm: float = 0.0  # of the tilt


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
    )
    return None if isnan(sum(mouth)) else mouth


def _turn_deg(angle_deg: float) -> float:
    return (angle_deg + 180) % 360 - 180


def middle(mouths: list[Mouth]) -> Mouth:
    first_deg = mouths[0].roll_deg  # upside down, roll jumps between -180 and 180
    roll_deg = first_deg + median(_turn_deg(mouth.roll_deg - first_deg) for mouth in mouths)
    return Mouth(*map(median, zip(*mouths, strict=True)))._replace(roll_deg=roll_deg)


def doubt_mm(one: Mouth, other: Mouth) -> float:
    return hypot(
        _DOUBT_PER_YAW_DEG * (one.yaw_deg - other.yaw_deg),
        _DOUBT_PER_PITCH_DEG * (one.pitch_deg - other.pitch_deg),
        _DOUBT_PER_ROLL_DEG * _turn_deg(one.roll_deg - other.roll_deg),
        _DOUBT_PER_WIDTH_MM * (one.width_mm - other.width_mm),
        _DOUBT_PER_GAPE_MM * (one.gape_mm - other.gape_mm),
    )


class Baseline(Struct):
    """The resting mouth in each posture met so far. A posture, once known, is never updated, so
    no droop is too slow to show."""

    postures: list[Mouth]

    @classmethod
    def of(cls, seconds: list[Mouth]) -> "Baseline":
        """The posture held longest, with smiles left out."""
        narrow_mm = sorted(mouth.width_mm for mouth in seconds)[len(seconds) // 3]
        resting = [mouth for mouth in seconds if mouth.width_mm < narrow_mm + _SMILE_MM / 2]
        groups = ([m for m in resting if doubt_mm(m, centre) < SAME_MM] for centre in resting)
        return cls([middle(max(groups, key=len))])

    def compare(self, mouth: Mouth) -> Change | None:
        """Against the nearest known posture; None during a smile."""
        known = self._nearest(mouth)
        level_mm = mouth.level_mm - known.level_mm
        if mouth.width_mm > known.width_mm + _SMILE_MM and level_mm > 0:
            return None
        return Change(mouth.tilt_mm - known.tilt_mm, level_mm, doubt_mm(mouth, known))

    def add(self, mouth: Mouth, before: Change, trusted: bool = False) -> None:
        """Learn a new posture. The change seen `before` it is carried over, and so is whatever
        more the move cannot explain: turning over must not hide a droop. A `trusted` posture
        explains any difference."""
        known = self._nearest(mouth)
        most_mm = inf if trusted else doubt_mm(mouth, known)
        tilt_mm = _within(mouth.tilt_mm - known.tilt_mm - before.tilt_mm, most_mm)
        level_mm = _within(
            mouth.level_mm - known.level_mm - before.level_mm, _LEVEL_DOUBT * most_mm
        )
        if len(self.postures) < _MOST_POSTURES:
            self.postures.append(
                mouth._replace(tilt_mm=known.tilt_mm + tilt_mm, level_mm=known.level_mm + level_mm)
            )

    def _nearest(self, mouth: Mouth) -> Mouth:
        return min(self.postures, key=lambda known: doubt_mm(mouth, known))


def _within(value: float, most: float) -> float:
    return max(-most, min(value, most))
