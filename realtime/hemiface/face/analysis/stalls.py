"""Noticing that a video has stalled, as a call does: it repeats a picture, and its time goes on.

Repeats alone prove nothing, since a photo played as a video and a drawn face repeat too. They are a
stall only in a video whose pictures have otherwise kept changing, with noise or the head's sway.
"""

import math

import cv2
from numpy.typing import NDArray

from hemiface.tracking.face import Face
from hemiface.tracking.landmarks import row
from hemiface.tracking.planes import View, brightness

_SIDE_PX = 40
_NOSE = row("nose_tip")
# Mean differences between consecutive pictures of the face, in grey levels. A repeated picture
# differs by less than the first, as a share of the usual difference, and by less than the second.
_REPEAT_SHARE, _MOST_REPEAT = 0.12, 0.25
_LEAST_LIVELY = 0.15  # 99.9% of the real footage then counts as lively
_USUAL_OVER_S = 1.0
_JUMP_LEVELS, _JUMP_FACTOR = 3.0, 2.0
# Longer than a slow call repeats each frame in a faster recording, and too short for a hold.
STALL_S = 0.3
# A stall has lasted about this long when it is noticed, since an encoder goes on refining the
# stopped picture for a few frames.
NOTICED_S = 0.8
# A running score: seconds of changing pictures, less twice the seconds of repeats. It stays between
# the outer bounds, and from the middle value on a repeat counts as a stall.
_LEAST_S, _LIVELY_S, _MOST_S = -4.0, 1.0, 3.0


class StallDetector:
    """`jumped` says that the last picture differed from the one before as a cut does."""

    def __init__(self) -> None:
        self.jumped = False
        self._box = 0, 0, 0, 0
        self._centre = math.inf, math.inf
        self._before: NDArray | None = None
        self._usual = self._lively_s = 0.0
        self._changed_s = self._last_s = -math.inf

    def frozen(self, picture: View, face: Face | None, t_s: float) -> bool:
        """Only the face is looked at: a clock or another caller may go on moving."""
        change = self._change(picture, face) if face else None
        self.jumped = change is None or change > _JUMP_LEVELS + _JUMP_FACTOR * self._usual
        if change is None:
            self._changed_s = self._last_s = t_s
            return False
        return self.step(change, t_s)

    def step(self, change: float, t_s: float) -> bool:
        last_s, self._last_s = self._last_s, t_s
        lively, elapsed_s = self._lively_s >= _LIVELY_S, t_s - self._changed_s
        if change <= min(_REPEAT_SHARE * self._usual, _MOST_REPEAT):
            return lively and elapsed_s >= STALL_S - 1e-6
        if last_s - self._changed_s >= STALL_S - 1e-6:  # that was a jump, or a key frame
            self._lively_s -= 0.0 if lively else 2 * elapsed_s
        elif change >= _LEAST_LIVELY:
            self._lively_s += min(elapsed_s, STALL_S)
            share = min(elapsed_s / _USUAL_OVER_S, 1.0) if self._usual else 1.0
            self._usual += share * (change - self._usual)
        else:
            self._lively_s -= elapsed_s
        self._lively_s = min(max(self._lively_s, _LEAST_S), _MOST_S)
        self._changed_s = t_s
        return False

    def _change(self, picture: View, face: Face) -> float | None:
        """None if there is nothing to compare. The box stays put while the face does, so that the
        tracker's jitter is no change."""
        x, y, _ = face.points[_NOSE].tolist()
        left, top, right, bottom = self._box
        if 4 * math.dist((x, y), self._centre) > right - left:
            corners = face.points[:, :2].clip(0, picture.shape[1::-1]).astype(int)
            (left, top), (right, bottom) = corners.min(0).tolist(), corners.max(0).tolist()
            self._box, self._centre, self._before = (left, top, right, bottom), (x, y), None
        # Pixels are sampled and not averaged, since averaging would smooth the noise away.
        step = max((right - left) // _SIDE_PX, 1)
        now = brightness(picture, slice(top, bottom, step), slice(left, right, step)).copy()
        if not now.size:
            return None
        before, self._before = self._before, now
        return None if before is None else cv2.norm(now, before, cv2.NORM_L1) / now.size
