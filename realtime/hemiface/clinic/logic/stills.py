"""The pose of a photo that has no resting face beside it."""

from collections.abc import Sequence
from math import isnan, nan
from statistics import median

from hemiface.face.account.closure import awake
from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.tracking.neutral import EYE_DISTANCE_MM
from hemiface.vocabulary import Movement, larger

# London photos: a resting mouth scores about -1.6 on `_smiling_mm`. Past the first it is a smile,
# and among smiles past the second. A pucker is narrower than the third.
_SMILE_MM, _AMONG_SMILES_MM, _PUCKER_MM = 1.2, -1.0, 43.5
_SMILES_DIFFER_MM = 2.5  # chosen: a photo that scores this far under their smiles is not one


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
