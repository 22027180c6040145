"""The mouth, a second at a time, and how it looked at baseline in each posture."""

from math import hypot, isnan
from operator import mul, sub
from statistics import median
from typing import NamedTuple

from msgspec import Struct

from hemiface.face.measures.values import Measures
from hemiface.tracking.neutral import EYE_DISTANCE_MM

# The weights of a difference between two postures: for each millimetre of width and gape, and each
# degree of yaw, pitch and roll. Roll stands in for gravity, which no camera measures.
_UNLIKE = (0.15, 0.06, 0.04, 0.04, 0.012)
SAME_POSTURE = 0.35
# The corners seem to rise by this much for each degree that the chin lifts.
_LEVEL_MM_PER_DEG = 0.055
# A mouth this much wider than at rest is smiling, and cannot be compared with the baseline.
_SMILE_MM = 3.0
_MOST_POSTURES = 200


class Mouth(NamedTuple):
    """It is measured on the average face's scale. The patient's own scale is learnt only once their
    eyes open, and switching to it would read as a change."""

    tilt_mm: float  # the left corner above the right
    level_mm: float  # both corners, from the wings of the nose
    width_mm: float
    gape_mm: float
    yaw_deg: float
    pitch_deg: float
    roll_deg: float


class MouthChange(NamedTuple):
    tilt_mm: float = 0.0
    level_mm: float = 0.0
    doubt_mm: float = 0.0  # the standard error of the tilt
    unlike: float = 0.0  # how far the posture is from the one compared with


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


def unlike(one: Mouth, other: Mouth) -> float:
    apart = (*map(sub, one[2:-1], other[2:-1]), _turn_deg(one.roll_deg - other.roll_deg))
    return hypot(*map(mul, _UNLIKE, apart))


def pose_doubt_mm(mouth: Mouth, known: Mouth) -> float:
    """The standard error that a change of pose leaves in the tilt, fitted on the training heads.
    It is larger for a mouth that rests uneven."""
    yaw_deg, pitch_deg = mouth.yaw_deg - known.yaw_deg, mouth.pitch_deg - known.pitch_deg
    roll_deg = min(abs(_turn_deg(mouth.roll_deg - known.roll_deg)), 45)
    uneven_mm = 0.01 * known.tilt_mm * hypot(yaw_deg, pitch_deg)
    return hypot(0.05 * yaw_deg, 0.025 * pitch_deg, 0.014 * roll_deg, uneven_mm)


def change_from(known: Mouth, mouth: Mouth) -> MouthChange:
    pose_mm = pose_doubt_mm(mouth, known)
    # After a move, lips that seem to have changed shape are a sign that the tracker has slipped.
    gape_share = 0.08 + 0.45 * min(1.0, pose_mm)
    shape_mm = (
        0.27 * (mouth.width_mm - known.width_mm),
        gape_share * (mouth.gape_mm - known.gape_mm),
    )
    return MouthChange(
        mouth.tilt_mm - known.tilt_mm,
        mouth.level_mm - known.level_mm - _LEVEL_MM_PER_DEG * (mouth.pitch_deg - known.pitch_deg),
        hypot(pose_mm, *shape_mm),
        unlike(mouth, known),
    )


class MouthBaseline(Struct):
    """The resting mouth in each posture. A posture is never updated, so even a very slow droop
    shows.

    `postures` are known to show the patient's usual face. `arrivals` are only how the mouth first
    looked in other postures: they can reveal a further droop, but cannot show that there is none.
    """

    postures: list[Mouth]
    arrivals: list[Mouth] = []

    @classmethod
    def of(cls, seconds: list[Mouth]) -> "MouthBaseline":
        """The posture held longest, with smiles left out."""
        narrow_mm = sorted(mouth.width_mm for mouth in seconds)[len(seconds) // 3]
        resting = [mouth for mouth in seconds if mouth.width_mm < narrow_mm + _SMILE_MM / 2]
        groups = ([m for m in resting if unlike(m, centre) < SAME_POSTURE] for centre in resting)
        return cls([middle(max(groups, key=len))])

    def compare(self, mouth: Mouth) -> MouthChange:
        return change_from(_nearest(self.postures, mouth), mouth)

    def since_arrival(self, mouth: Mouth) -> MouthChange | None:
        """The change since arriving in this posture, or None if a known posture is nearer."""
        nearest = _nearest(self.postures + self.arrivals, mouth)
        return None if nearest in self.postures else change_from(nearest, mouth)

    def smiling(self, mouth: Mouth) -> bool:
        nearest = _nearest(self.postures + self.arrivals, mouth)
        wide = mouth.width_mm > nearest.width_mm + _SMILE_MM
        return wide and change_from(nearest, mouth).level_mm > 0

    def arrive(self, mouth: Mouth, before: MouthChange) -> None:
        """Notes a new posture. The change that was seen `before` the move is carried over into
        it."""
        tilt_mm, level_mm = mouth.tilt_mm - before.tilt_mm, mouth.level_mm - before.level_mm
        self.arrivals = [*self.arrivals, Mouth(tilt_mm, level_mm, *mouth[2:])][-_MOST_POSTURES:]

    def trust(self, mouth: Mouth) -> None:
        self.arrivals = [each for each in self.arrivals if unlike(each, mouth) >= SAME_POSTURE]
        self.postures = [self.postures[0], *self.postures[1:][1 - _MOST_POSTURES :], mouth]


def _nearest(mouths: list[Mouth], mouth: Mouth) -> Mouth:
    return min(mouths, key=lambda known: unlike(mouth, known))
