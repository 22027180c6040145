"""How far a face has moved from its rest."""

from math import cos, nan, radians, sin

from msgspec import Struct

from hemiface.face.measures.error import of_change, slip_mm, swing
from hemiface.face.measures.values import Errors, Excursion, Measures
from hemiface.face.tables.limits import BROW_DEPTH_ERROR_MM, MOUTH_DEPTH_ERROR_MM
from hemiface.face.tables.movements import MOVEMENT_TABLE
from hemiface.vocabulary import ALL_REGIONS, Movement, Pair, Region, Side

# The smile's muscle pulls the corner up and out. Along that line a paralysed corner that the
# healthy side drags inward counts as no movement, though it travels as far.
_PULL_UP, _PULL_OUT = sin(radians(50)), cos(radians(50))


class Motion(Struct, frozen=True):
    """A face against its rest. Pairs are (left, right)."""

    left: Excursion = Excursion()
    right: Excursion = Excursion()
    fissure_mm: Pair = (nan, nan)
    rest_fissure_mm: Pair = (nan, nan)
    jaw_mm: float = nan  # dropped
    errors_mm: Errors = (nan,) * len(ALL_REGIONS)
    turned_deg: float = 0.0  # the head, from where it was at rest

    def side(self, side: Side) -> Excursion:
        return self.left if side == "left" else self.right

    def error_mm(self, region: Region) -> float:
        return self.errors_mm[ALL_REGIONS.index(region)]

    def effort_mm(self, movement: Movement) -> Pair:
        """Each side's travel along the pull of the muscles that make this movement."""
        if movement == "rest":
            return nan, nan
        row = MOVEMENT_TABLE[movement]
        return row.sign * getattr(self.left, row.travel), row.sign * getattr(self.right, row.travel)

    @property
    def closed_share(self) -> Pair:
        """How much of its resting gap each eye has closed."""
        (left, right), (left_rest, right_rest) = self.fissure_mm, self.rest_fissure_mm
        return 1 - left / max(left_rest, 1.0), 1 - right / max(right_rest, 1.0)


def motion(now: Measures, rest: Measures) -> Motion:
    # The scale is refined after rest is taken; that must not read as movement.
    rescale = now.eye_distance_mm / rest.eye_distance_mm
    turn = swing(now.pose.yaw_deg, rest.pose.yaw_deg)
    nod = swing(now.pose.pitch_deg, rest.pose.pitch_deg)

    def moved(field: str) -> Pair:
        return (
            getattr(now.left, field) - getattr(rest.left, field) * rescale,
            getattr(now.right, field) - getattr(rest.right, field) * rescale,
        )

    brow, up, out = moved("brow_mm"), moved("corner_mm"), moved("corner_out_mm")
    brow_slip = slip_mm(*brow, BROW_DEPTH_ERROR_MM * nod)
    up_slip = slip_mm(*up, MOUTH_DEPTH_ERROR_MM * nod)
    left_slip = slip_mm(out[0], -out[1], MOUTH_DEPTH_ERROR_MM * turn)
    opened, parted = moved("fissure_mm"), moved("dental_show_mm")
    upper, lower, ala = moved("upper_lip_mm"), moved("lower_lip_mm"), moved("ala_mm")
    lips_slip = slip_mm(max(upper), min(lower), MOUTH_DEPTH_ERROR_MM * nod)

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
            cheek_mm=(now.left, now.right)[side].cheek_lift_mm,
            chin_mm=(now.left, now.right)[side].chin_lift_mm,
        )

    return Motion(
        left=excursion(0),
        right=excursion(1),
        fissure_mm=(now.left.fissure_mm, now.right.fissure_mm),
        rest_fissure_mm=(rest.left.fissure_mm * rescale, rest.right.fissure_mm * rescale),
        jaw_mm=rest.chin_mm * rescale - now.chin_mm + lips_slip,
        errors_mm=of_change(now, rest),
        turned_deg=now.pose.turned_deg(rest.pose),
    )
