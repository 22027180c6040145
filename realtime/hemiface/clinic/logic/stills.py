"""Photos with no resting face. Nothing can be measured from rest, so each side is compared with the
other, and one photo with another of the same pose."""

from collections.abc import Collection, Sequence
from math import isnan, nan, sqrt
from statistics import fmean, median
from typing import NamedTuple

from msgspec import Struct

from hemiface.clinic.logic.change import FINDINGS, ChangeVerdict, retest, verdict_of
from hemiface.face.account.closure import awake
from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.face.tables.movements import SMILES, family
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.tracking.neutral import EYE_DISTANCE_MM
from hemiface.vocabulary import REGIONS, SIDES, Movement, Region, Side, larger

# Simulator, 160 training patients on draped heads (`tools.evaluate.smiles`): a turn of the head
# tilts the mouth by this much, two photos of one smile differ by this standard deviation, and they
# are similar within this many of it, at which repeats and real changes are missed equally often.
_TILT_MM_PER_DEG, SMILE_SPREAD_MM, _SMILE_CHANGED = 0.06, 0.6, 1.83
# Chosen: a stronger corner that sinks this far was not making the same effort.
_LESS_EFFORT_MM = 2.5
# London photos: a resting mouth scores about -1.6 on `_smiling_mm`. Past the first it is a smile,
# and among smiles past the second. A pucker is narrower than the third.
_SMILE_MM, _AMONG_SMILES_MM, _PUCKER_MM = 1.2, -1.0, 43.5
_SMILES_DIFFER_MM = 2.5  # chosen: a photo that scores this far under their smiles is not one


class _Height(NamedTuple):
    region: Region
    field: str  # of `SideMeasures`
    sign: int = 1  # that makes more of it more movement


_HEIGHTS: dict[Movement, tuple[_Height, ...]] = {
    "rest": tuple(_Height(region, REGION_TABLE[region].height) for region in REGIONS),
    "brow_raise": (_Height("brow", "brow_mm"),),
    "eyes_gentle": (_Height("eye", "fissure_mm", -1),),
    "smile_closed": (_Height("mouth", "corner_mm"),),
    "pucker": (_Height("mouth", "corner_out_mm", -1),),
    "snarl": (_Height("mouth", "upper_lip_mm"),),
    "lower_lip": (_Height("mouth", "lower_lip_mm", -1),),
}


class StillChange(Struct, frozen=True):
    """How far the weak side falls short of the other. At rest, how far they differ either way."""

    movement: Movement
    region: Region
    side: Side  # taken as the weak one
    before_mm: float
    after_mm: float
    noise_mm: float  # the least change that counts
    verdict: ChangeVerdict | None


def lone_poses(photos: Sequence[Measures]) -> list[Movement | None]:
    """For one person's photos of different days. A raised brow cannot be told from a high one."""
    scores = [_smiling_mm(each) for each in photos]
    smiles, least_mm = [score for score in scores if score >= _SMILE_MM], _SMILE_MM
    if smiles and 2 * len(smiles) >= len(photos):
        least_mm = min(max(median(smiles) - _SMILES_DIFFER_MM, _AMONG_SMILES_MM), _SMILE_MM)

    def pose(seen: Measures, score: float) -> Movement | None:
        if seen.status != "ok":
            return None
        shut = not awake(seen) or min(seen.fissure_mm) < limits.SHUT_MM
        if score >= (_SMILE_MM if shut else least_mm):
            teeth_mm = larger((seen.left.dental_show_mm, seen.right.dental_show_mm))
            return "smile_open" if teeth_mm >= limits.TEETH_SHOW_MM else "smile_closed"
        if shut:
            return "eyes_gentle"
        return "pucker" if _width_mm(seen) < _PUCKER_MM else "rest"

    return list(map(pose, photos, scores))


def smile_lead_mm(seen: Measures) -> float:
    """How much higher the left corner is than the right, as it would be from the front."""
    return seen.left.corner_mm - seen.right.corner_mm - _TILT_MM_PER_DEG * seen.pose.yaw_deg


def paired(
    before: Collection[Movement], after: Collection[Movement]
) -> list[tuple[Movement, Movement]]:
    """The poses to compare. Whether the lips part in a smile is chance, so either smile stands in
    for the other."""
    pairs = [(m, m) for m in before if m in after and family(m) in _HEIGHTS]
    if not any(m in SMILES for m, _ in pairs):
        pairs += [(old, new) for old in SMILES if old in before for new in SMILES if new in after]
    return pairs


def still_changes(
    before: dict[Movement, Measures], after: dict[Movement, Measures], side: Side | None
) -> list[StillChange]:
    changes = (
        _change(new, height, before[old], after[new], side)
        for old, new in paired(before, after)
        for height in _HEIGHTS[family(new)]
    )
    return [each for each in changes if each.verdict]


def _change(
    pose: Movement, height: _Height, old: Measures, new: Measures, side: Side | None
) -> StillChange:
    def pair(seen: Measures) -> tuple[float, float]:
        left, right = (height.sign * getattr(seen.side(s), height.field) for s in SIDES)
        return left, right

    # One person has one scale, so the second photo is brought to the first's.
    gains = 1.0, old.eye_distance_mm / new.eye_distance_mm
    leads_mm = [
        gain * (smile_lead_mm(seen) if pose in SMILES else pair(seen)[0] - pair(seen)[1])
        for gain, seen in zip(gains, (old, new), strict=True)
    ]
    side = side or ("right" if sum(leads_mm) > 0 else "left")
    old_mm, new_mm = (mm if side == "right" else -mm for mm in leads_mm)
    if pose == "rest":
        old_mm, new_mm = abs(old_mm), abs(new_mm)
    noise_mm = _noise_mm(pose, height.region, old, new)
    verdict = verdict_of((new_mm - old_mm) / noise_mm, 1.0)
    if verdict == "better" and pose in SMILES:
        twin = SIDES.index(side) - 1
        sunk_mm = _lifts_mm(old)[twin] - _lifts_mm(new)[twin]
        verdict = "similar" if sunk_mm >= _LESS_EFFORT_MM else verdict
    return StillChange(pose, height.region, side, old_mm, new_mm, noise_mm, verdict)


def _noise_mm(pose: Movement, region: Region, *photos: Measures) -> float:
    """Other poses take the spread of a whole examination's repeat, which includes its rest's."""
    usual = retest()
    error_mm = sqrt(2) * fmean(each.error_mm[REGIONS.index(region)] for each in photos)
    roughness = max(1.0, error_mm / usual.error_mm[region])
    if pose in SMILES:
        return _SMILE_CHANGED * SMILE_SPREAD_MM * roughness
    own = (f for f in FINDINGS if (f.movement, f.region) == (pose, region))
    spread_mm = usual.spread_mm[usual.names.index(next(own).name)]
    return limits.CHANGED_ASPECT * spread_mm * roughness


def _lifts_mm(seen: Measures) -> list[float]:
    """Each corner above its own lips, which a nod does not change."""
    scale = EYE_DISTANCE_MM / seen.eye_distance_mm
    sides = seen.left, seen.right
    return [scale * (s.corner_mm - (s.upper_lip_mm + s.lower_lip_mm) / 2) for s in sides]


def _width_mm(seen: Measures) -> float:
    width_mm = seen.left.corner_out_mm + seen.right.corner_out_mm
    return width_mm * EYE_DISTANCE_MM / seen.eye_distance_mm


def _smiling_mm(seen: Measures) -> float:
    if isnan(width_mm := _width_mm(seen)):
        return nan
    return max(_lifts_mm(seen)) + 0.2 * (width_mm - limits.RESTING_WIDTH_MM[0])
