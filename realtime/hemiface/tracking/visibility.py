"""Whether each region is visible in the picture, or is covered, too dark or blurred."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.face import CLEAR, Visibility
from hemiface.tracking.landmarks import rows
from hemiface.tracking.patches import EYE, MOUTH
from hemiface.tracking.reader import ByRegion, Reading
from hemiface.vocabulary import REGIONS, SIDES, Status

# Of 255, for the brightest parts of a patch in its brightest colour. The darkest skin in a room's
# light is well above this; below it a camera's noise is as strong as the edge of a lid.
_DARK_LEVEL = 27.0
# A region counts as hidden above the first score and, in video, as visible again only below the
# second.
_RAISE, _DROP = 0.55, 0.25
# A region stays hidden for this long after the last sign of it, which spans a hand's coming and
# going.
_LINGER_S = 0.15

# Where the eye, the nose, the lips and the head start, in the values of a sheet at a quarter of its
# size. A lit nose says nothing of the lips.
_NOSE_PX = 16
_BANDS = np.cumsum([0, EYE.size_px[1], _NOSE_PX, MOUTH.size_px[1] - _NOSE_PX])
_BANDS = _BANDS * EYE.size_px[0] * 3 // 16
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


class VisibilityEstimator:
    """Gives each region's visibility, steadied through a video. For a photo, use a new instance."""

    def __init__(self) -> None:
        self._until_s = np.full((len(_REASONS), 2, 3), -np.inf)
        self._last_until_s = -np.inf

    def sight(self, reading: Reading, picture_px: tuple[int, int], t_s: float = 0.0) -> Visibility:
        covered = [
            [doubt if inside else 1.0 for doubt, inside in zip(*side, strict=True)]
            for side in zip(reading.covered, _in_picture(reading, picture_px), strict=True)
        ]
        doubts = _darkness(reading), covered, reading.blurred
        if t_s >= self._last_until_s and max(max(map(max, each)) for each in doubts) <= _RAISE:
            return CLEAR
        return self._doubted(np.array(doubts), t_s)

    def _doubted(self, doubts: NDArray[np.float64], t_s: float) -> Visibility:
        felt = doubts > np.where(self._until_s > t_s, _DROP, _RAISE)
        # What hides half a mouth often hides all of it, so less is asked of the other half.
        mouth = _REASONS.index("covered"), slice(None), REGIONS.index("mouth")
        felt[mouth] |= felt[mouth].any() & (doubts[mouth] > _DROP)
        self._until_s[felt] = t_s + _LINGER_S
        self._last_until_s = float(self._until_s.max())
        held = self._until_s > t_s
        if not held.any():
            return CLEAR
        covered = held[_REASONS.index("covered")]
        brows, eyes, corners = held.any(axis=0).T
        little = (eyes.all() and (brows.all() or corners.any())) or (brows.all() and corners.all())
        if covered[:, 1].any() and little:
            covered[:] = True  # With so little to go on, the points may not be on the face at all.
        reasons = np.where(held.any(axis=0), held.argmax(axis=0), len(_REASONS)).tolist()
        words: tuple[Status, ...] = (*_REASONS, "ok")
        left, right = (tuple(words[reason] for reason in side) for side in reasons)
        return left, right


def is_clear(reading: Reading) -> bool:
    return max(map(max, (*reading.covered, *reading.blurred))) < _RAISE


def shows_a_face(reading: Reading) -> bool:
    """False if at most one region looks like part of a face, in light enough to tell."""
    plain = sum(covered < _DROP for side in reading.covered for covered in side)
    return plain > 1 or min(map(min, _darkness(reading))) > _RAISE


def _in_picture(reading: Reading, picture_px: tuple[int, int]) -> list[list[bool]]:
    width, height = picture_px
    return [
        [all(0 <= x <= width and 0 <= y <= height for x, y, _ in region) for region in side]
        for side in reading.points.take(_NEEDED, axis=0).tolist()
    ]


def _darkness(reading: Reading) -> ByRegion:
    """A score for darkness. It passes `_RAISE` at the dark level, and `_DROP` a quarter above
    it."""
    # Means of four pixels, to calm noise.
    small = cv2.resize(reading.sheets.reshape(-1, EYE.size_px[0], 3), None, fx=0.25, fy=0.25)
    levels = np.maximum.reduceat(small.reshape(len(SIDES), -1), _BANDS, axis=1)[:, ::2].tolist()
    lit = max(map(max, levels)) > 2 * _DARK_LEVEL
    # On a lit face, a black region is a black mask or patch.
    return [
        [
            0.0
            if lit and covered > _RAISE
            else _RAISE + (_DROP - _RAISE) * (level / _DARK_LEVEL - 1) / 0.25
            for level, covered in zip((eye, eye, mouth), side, strict=True)
        ]
        for (eye, mouth), side in zip(levels, reading.covered, strict=True)
    ]
