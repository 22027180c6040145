"""How far a face has moved from its rest."""

from math import copysign, cos, nan, radians, sin, tan

from msgspec import Struct

from hemiface.measures.values import Excursion, Measures
from hemiface.vocabulary import Side

# The smile's muscle pulls the corner up and out. Along that line a paralysed corner that the
# healthy side drags inward counts as no movement, though it travels as far.
_PULL_UP, _PULL_OUT = sin(radians(50)), cos(radians(50))

# One camera cannot see depth well, and a feature whose depth is wrong by this much seems to slide
# as the head turns or nods. Both sides slide together, which no weakness does.
_BROW_DEPTH_ERROR_MM = 8.0
_MOUTH_DEPTH_ERROR_MM = 22.0
_POSE_NOISE = tan(radians(3))  # an expression alone changes the measured pose by this much


class Motion(Struct, frozen=True):
    """A face against its rest. Pairs are (left, right)."""

    left: Excursion = Excursion()
    right: Excursion = Excursion()
    fissure_mm: tuple[float, float] = (nan, nan)
    rest_fissure_mm: tuple[float, float] = (nan, nan)
    jaw_mm: float = nan  # dropped

    def side(self, side: Side) -> Excursion:
        return self.left if side == "left" else self.right


def motion(now: Measures, rest: Measures) -> Motion:
    # The scale is refined after rest is taken; that must not read as movement.
    rescale = now.eye_distance_mm / rest.eye_distance_mm
    turn = _swing(now.pose.yaw_deg, rest.pose.yaw_deg)
    nod = _swing(now.pose.pitch_deg, rest.pose.pitch_deg)

    def moved(field: str) -> tuple[float, float]:
        return (
            getattr(now.left, field) - getattr(rest.left, field) * rescale,
            getattr(now.right, field) - getattr(rest.right, field) * rescale,
        )

    brow, up, out = moved("brow_mm"), moved("corner_mm"), moved("corner_out_mm")
    brow_slip = _slip(*brow, _BROW_DEPTH_ERROR_MM * nod)
    up_slip = _slip(*up, _MOUTH_DEPTH_ERROR_MM * nod)
    left_slip = _slip(out[0], -out[1], _MOUTH_DEPTH_ERROR_MM * turn)
    opened, parted = moved("fissure_mm"), moved("dental_show_mm")
    upper, lower, ala = moved("upper_lip_mm"), moved("lower_lip_mm"), moved("ala_mm")
    lips_slip = _slip(max(upper), min(lower), _MOUTH_DEPTH_ERROR_MM * nod)

    def excursion(side: int) -> Excursion:
        corner_up = up[side] - up_slip
        corner_out = out[side] - (left_slip, -left_slip)[side]
        return Excursion(
            brow_mm=brow[side] - brow_slip,
            eye_mm=-opened[side],
            mouth_mm=corner_up * _PULL_UP + corner_out * _PULL_OUT,
            corner_up_mm=corner_up,
            corner_out_mm=corner_out,
            upper_lip_mm=upper[side] - lips_slip,
            lower_lip_mm=lips_slip - lower[side],
            ala_mm=ala[side] - lips_slip,
            lip_gap_mm=parted[side],
        )

    return Motion(
        left=excursion(0),
        right=excursion(1),
        fissure_mm=(now.left.fissure_mm, now.right.fissure_mm),
        rest_fissure_mm=(rest.left.fissure_mm * rescale, rest.right.fissure_mm * rescale),
        jaw_mm=rest.chin_mm * rescale - now.chin_mm + lips_slip,
    )


def _swing(now_deg: float, rest_deg: float) -> float:
    """How far a point slides for each millimetre of error in its depth."""
    return max(abs(tan(radians(now_deg)) - tan(radians(rest_deg))) - _POSE_NOISE, 0.0)


def _slip(one_mm: float, another_mm: float, most_mm: float) -> float:
    """The part of two points' common shift that a change of pose could account for."""
    if not one_mm * another_mm > 0:
        return 0.0
    return copysign(min(abs(one_mm), abs(another_mm), most_mm), one_mm)
