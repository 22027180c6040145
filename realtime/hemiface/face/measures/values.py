"""The measures of one frame. NaN means not measured; it is never written as zero."""

from math import hypot, nan, sqrt

from msgspec import Struct

from hemiface.tracking.face import Visibility
from hemiface.vocabulary import ALL_REGIONS, REGIONS, SIDES, Pair, Region, Side, Status

Errors = tuple[float, ...]  # in millimetres, in the order of the regions: see `error`
_NO_ERRORS: Errors = (0.0,) * len(REGIONS)


class Indices(Struct, frozen=True):
    """The asymmetry index of Szczapa et al. (2019), over the whole face and each region."""

    whole: float = nan
    brow: float = nan
    eye: float = nan
    mouth: float = nan


class HeadPose(Struct, frozen=True):
    """Positive is turned to the patient's left, chin up, and tilted to their left shoulder."""

    yaw_deg: float = nan
    pitch_deg: float = nan
    roll_deg: float = nan

    def turned_deg(self, since: "HeadPose") -> float:
        """How far the face has turned or nodded from another pose. Roll changes no view."""
        return hypot(self.yaw_deg - since.yaw_deg, self.pitch_deg - since.pitch_deg)


class SideMeasures(Struct, frozen=True):
    """One side, in the head's own frame. Heights are above the line through the eyes."""

    brow_mm: float = nan
    fissure_mm: float = nan
    corner_mm: float = nan
    corner_out_mm: float = nan  # from the midline
    upper_lip_mm: float = nan
    lower_lip_mm: float = nan
    ala_mm: float = nan  # the wing of the nose
    # As Emotrics defines them.
    brow_height_mm: float = nan
    mrd1_mm: float = nan
    mrd2_mm: float = nan
    commissure_mm: float = nan
    smile_angle_deg: float = nan
    dental_show_mm: float = nan
    # The nasolabial fold: the share by which it is darker than the skin beside it, and its angle
    # outward from straight down. Its depth depends on the light, which `brightness` tells.
    fold_depth: float = nan
    fold_angle_deg: float = nan
    brightness: float = nan  # of the cheek, from 0 to 1
    # Skin has no landmarks, so these are measured against the picture of this side at rest.
    cheek_lift_mm: float = nan
    cheek_error_mm: float = nan
    chin_lift_mm: float = nan
    chin_error_mm: float = nan
    opening_mm2: float = nan  # between the lips, from their own middle to this corner


class Measures(Struct, frozen=True):
    """`status` is "ok" when any region was measured; `sight` has each region's own status."""

    status: Status = "no_face"
    sight: Visibility = (("no_face",) * 3, ("no_face",) * 3)
    index: Indices = Indices()
    corrected: Indices = Indices()
    pose: HeadPose = HeadPose()
    left: SideMeasures = SideMeasures()
    right: SideMeasures = SideMeasures()
    chin_mm: float = nan
    eye_distance_mm: float = nan  # between the eyes' centres: the scale in use
    error_mm: Errors = _NO_ERRORS
    philtrum_mm: float = nan  # the middle of the upper lip, from the midline toward the left
    # The part of each of `error_mm` that is the same all through one sitting.
    lasting_brow_mm: float = nan
    lasting_eye_mm: float = nan
    lasting_mouth_mm: float = nan

    @property
    def noise_mm(self) -> Errors:
        """The rest of `error_mm`, which alone counts in a change from this face's own rest."""
        lasting = self.lasting_brow_mm, self.lasting_eye_mm, self.lasting_mouth_mm
        return tuple(
            sqrt(max(whole * whole - part * part, 0.0)) if part > 0 else whole
            for whole, part in zip(self.error_mm, lasting, strict=True)
        )

    def side(self, side: Side) -> SideMeasures:
        return self.left if side == "left" else self.right

    def seen(self, side: Side, region: Region) -> Status:
        """A region's status. The cheek and the chin can be measured only while the regions beside
        them are."""
        brow, eye, mouth = self.sight[SIDES.index(side)]
        cheek = eye if mouth == "ok" else mouth
        return (brow, eye, mouth, cheek, mouth)[ALL_REGIONS.index(region)]

    @property
    def fissure_mm(self) -> Pair:
        return self.left.fissure_mm, self.right.fissure_mm


class Excursion(Struct, frozen=True):
    """One side's movement from its own rest, positive along the muscle's pull."""

    brow_mm: float = nan  # raised
    eye_mm: float = nan  # narrowed
    mouth_mm: float = nan  # the corner, up and out as in a smile; negative in a pucker
    corner_up_mm: float = nan
    corner_out_mm: float = nan
    upper_lip_mm: float = nan  # raised
    lower_lip_mm: float = nan  # lowered
    ala_mm: float = nan  # raised
    lip_gap_mm: float = nan  # parted
    cheek_mm: float = nan  # raised
    chin_mm: float = nan  # the skin of the chin, raised

    def region(self, region: Region) -> float:
        value_mm: float = getattr(self, f"{region}_mm")
        return value_mm
