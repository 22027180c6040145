"""How far a face has moved from its rest."""

from math import cos, nan, radians, sin

from msgspec import Struct

from hemiface.measures.values import Excursion, Measures, SideMeasures
from hemiface.vocabulary import Side

# The smile's muscle pulls the corner up and out. Along that line a paralysed corner that the
# healthy side drags inward counts as no movement, though it travels as far.
_PULL_UP, _PULL_OUT = sin(radians(50)), cos(radians(50))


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
    return Motion(
        left=_excursion(now.left, rest.left, rescale),
        right=_excursion(now.right, rest.right, rescale),
        fissure_mm=(now.left.fissure_mm, now.right.fissure_mm),
        rest_fissure_mm=(rest.left.fissure_mm * rescale, rest.right.fissure_mm * rescale),
        jaw_mm=rest.chin_mm * rescale - now.chin_mm,
    )


def _excursion(now: SideMeasures, rest: SideMeasures, rescale: float) -> Excursion:
    up = now.corner_mm - rest.corner_mm * rescale
    out = now.corner_out_mm - rest.corner_out_mm * rescale
    return Excursion(
        brow_mm=now.brow_mm - rest.brow_mm * rescale,
        eye_mm=rest.fissure_mm * rescale - now.fissure_mm,
        mouth_mm=up * _PULL_UP + out * _PULL_OUT,
        corner_up_mm=up,
        corner_out_mm=out,
        upper_lip_mm=now.upper_lip_mm - rest.upper_lip_mm * rescale,
        lower_lip_mm=rest.lower_lip_mm * rescale - now.lower_lip_mm,
        ala_mm=now.ala_mm - rest.ala_mm * rescale,
        lip_gap_mm=now.dental_show_mm - rest.dental_show_mm * rescale,
    )
