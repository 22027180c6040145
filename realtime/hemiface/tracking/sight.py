"""What the pixels say of each region: covered, too dark or blurred."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.face import CLEAR, Sight
from hemiface.tracking.landmarks import rows
from hemiface.tracking.patches import EYE
from hemiface.tracking.refiner import Refined
from hemiface.vocabulary import Status

# Of 255, for the brightest parts of a patch in its brightest colour. The darkest skin in a room's
# light is well above this; below it a camera's noise is as strong as the edge of a lid.
_DARK_LEVEL = 27.0
# A doubt is raised above the first and, in video, dropped only below the second.
_RAISE, _DROP = 0.7, 0.3
# A doubt lasts this long after it was last felt, which spans a hand's coming and going.
_LINGER_S = 0.15

_REASONS: tuple[Status, ...] = ("too_dark", "covered", "blurred")
# Three points of each region that must be in the picture.
_NEEDED = np.stack(
    [
        rows("brow_mid_inner", "brow", "brow_mid_outer"),
        rows("eye_inner", "lid_lower", "eye_outer"),
        rows("corner", "lip_upper_outer", "lip_lower_outer"),
    ],
    axis=1,
)


class Judge:
    """Steadies the verdicts through a video. A new one judges a photo.

    A brow that only touches hair can be placed, but not followed as it rises under it. So a fringe
    counts as a cover only where the face is `moving`.
    """

    def __init__(self, moving: bool = True) -> None:
        self._moving = moving
        self._until_s = np.full((len(_REASONS), 2, 3), -np.inf)

    def sight(self, refined: Refined, picture_px: tuple[int, int], t_s: float = 0.0) -> Sight:
        needed = refined.points[_NEEDED, :2]
        outside = ((needed < 0) | (needed > picture_px)).any(axis=(2, 3))
        darkness = _darkness(refined)
        doubts = np.array([darkness, np.maximum(refined.covered, outside), refined.blurred])
        if self._moving:
            brows, eyes, _ = doubts[_REASONS.index("covered")].T
            # Over a covered eye, the dark band is a patch's strap.
            np.maximum(brows, refined.fringed * (eyes < _DROP), out=brows)
        felt = doubts > np.where(self._until_s > t_s, _DROP, _RAISE)
        self._until_s[felt] = t_s + _LINGER_S
        held = self._until_s > t_s
        if not held.any():
            return CLEAR
        covered = held[_REASONS.index("covered")]
        if covered[:, 1].all() and covered[:, 2].any():
            covered[:] = True  # With so little to go on, the mesh may not be on the face at all.
        reasons = np.where(held.any(axis=0), held.argmax(axis=0), len(_REASONS)).tolist()
        words: tuple[Status, ...] = (*_REASONS, "ok")
        left, right = (tuple(words[reason] for reason in side) for side in reasons)
        return left, right


def _darkness(refined: Refined) -> NDArray[np.float64]:
    """Passes `_RAISE` at the dark level, and `_DROP` a quarter above it."""
    levels = np.empty((2, 3))
    for level, sheet in zip(levels, refined.sheets, strict=True):
        small = cv2.resize(sheet, None, fx=0.25, fy=0.25)  # Means of four pixels, to calm noise.
        level[:2], level[2] = small[: EYE.size_px[1] // 4].max(), small[EYE.size_px[1] // 4 :].max()
    doubt = _RAISE + (_DROP - _RAISE) * (levels / _DARK_LEVEL - 1) / 0.25
    # On a lit face, a black region is a black mask or patch.
    return np.where((refined.covered > _RAISE) & (levels.max() > 2 * _DARK_LEVEL), 0, doubt)
