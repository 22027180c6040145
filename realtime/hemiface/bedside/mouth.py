"""The mouth, a second at a time, and how it looked at baseline in each posture."""

from math import hypot, isnan
from operator import mul, sub
from statistics import median
from typing import NamedTuple

from msgspec import Struct

from hemiface.measures.neutral import EYE_DISTANCE_MM
from hemiface.measures.values import Measures

# How far a measure may move with no change in the patient, for each millimetre of width and gape
# and each degree of yaw, pitch and roll. Roll's share is for gravity, which no camera measures.
_TILT_DOUBTS = (0.15, 0.06, 0.04, 0.04, 0.012)
_LEVEL_DOUBTS = (0.4, 0.25, 0.04, 0.12, 0.005)
# Faces differ in how they seem to tilt as they turn, by about this many millimetres a degree...
_LEAN_SPREAD = 0.09
# ...and each one's is half known after turns whose squares add up to this many square degrees.
_LEAN_PRIOR = 300.0
_LEAST_TURN_DEG = 4.0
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
    moved: bool = False  # from the posture of the baseline itself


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


def doubt_mm(one: Mouth, other: Mouth, doubts: tuple[float, ...] = _TILT_DOUBTS) -> float:
    apart = (*map(sub, one[2:-1], other[2:-1]), _turn_deg(one.roll_deg - other.roll_deg))
    return hypot(*map(mul, doubts, apart))


class Baseline(Struct):
    """The resting mouth in each posture met so far. A posture, once known, is never updated, so
    no droop is too slow to show."""

    postures: list[Mouth]
    # Sums over turns from one second to the next, too brief for a droop to enter.
    turned: float = 0.0
    leaned: float = 0.0
    last: Mouth | None = None

    @classmethod
    def of(cls, seconds: list[Mouth]) -> "Baseline":
        """The posture held longest, with smiles left out."""
        narrow_mm = sorted(mouth.width_mm for mouth in seconds)[len(seconds) // 3]
        resting = [mouth for mouth in seconds if mouth.width_mm < narrow_mm + _SMILE_MM / 2]
        groups = ([m for m in resting if doubt_mm(m, centre) < SAME_MM] for centre in resting)
        baseline = cls([middle(max(groups, key=len))])
        for mouth in resting:
            baseline.note_turn(mouth)
        return baseline

    def note_turn(self, mouth: Mouth) -> None:
        last, self.last = self.last, mouth
        if last and abs(mouth.width_mm - last.width_mm) < _SMILE_MM / 2:
            turn_deg = mouth.yaw_deg - last.yaw_deg
            if abs(turn_deg) > _LEAST_TURN_DEG:
                lean_mm = _within(mouth.tilt_mm - last.tilt_mm, 2 * _LEAN_SPREAD * abs(turn_deg))
                self.turned += turn_deg**2
                self.leaned += turn_deg * lean_mm

    def compare(self, mouth: Mouth) -> Change | None:
        """Against the nearest known posture; None during a smile."""
        known = self._nearest(mouth)
        change = self._change(mouth, known)
        smiling = mouth.width_mm > known.width_mm + _SMILE_MM and change.level_mm > 0
        return None if smiling else change

    def add(self, mouth: Mouth, before: Change, trusted: bool = False) -> None:
        """Learn a new posture. The change seen `before` it is carried over, and so is whatever
        more the move cannot explain: turning over must not hide a droop. A `trusted` posture
        explains any difference."""
        known = self._nearest(mouth)
        change = self._change(mouth, known)
        tilt_mm, level_mm = change.tilt_mm - before.tilt_mm, change.level_mm - before.level_mm
        if not trusted:
            tilt_mm = _within(tilt_mm, change.doubt_mm)
            level_mm = _within(level_mm, doubt_mm(mouth, known, _LEVEL_DOUBTS))
        if len(self.postures) < _MOST_POSTURES:
            rest_mm = mouth.tilt_mm - change.tilt_mm + tilt_mm, known.level_mm + level_mm
            self.postures.append(Mouth(*rest_mm, *mouth[2:]))

    def _change(self, mouth: Mouth, known: Mouth) -> Change:
        turn_deg, weight = mouth.yaw_deg - known.yaw_deg, self.turned + _LEAN_PRIOR
        unknown_mm = _LEAN_SPREAD * turn_deg * (_LEAN_PRIOR / weight) ** 0.5
        return Change(
            mouth.tilt_mm - known.tilt_mm - turn_deg * self.leaned / weight,
            mouth.level_mm - known.level_mm,
            hypot(doubt_mm(mouth, known), unknown_mm),
            known is not self.postures[0],
        )

    def _nearest(self, mouth: Mouth) -> Mouth:
        return min(self.postures, key=lambda known: doubt_mm(mouth, known))


def _within(value: float, most: float) -> float:
    return max(-most, min(value, most))
