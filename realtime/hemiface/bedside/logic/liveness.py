"""Whether the face's own pixels are alive: they show a sensor's noise, or breath and sway.

Only the face is looked at, so a clock in the corner counts for nothing. An encoder that is fed one
picture changes it at key frames alone, and never moves it.
"""

from collections import deque
from math import hypot, inf
from operator import sub
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.face import Face, Picture
from hemiface.tracking.landmarks import NAMES, rows

# The outer points are beside hair and the room.
_INNER = np.delete(np.arange(len(NAMES)), rows("ear", "temple", "forehead_top").ravel())
_SIDE_PX, _CELLS = 96, 4
# Sensor noise changes this share of the pixels in most cells. Text printed over the face does not.
_NOISY_SHARE = 0.1
# Noise must go on for this long without a break, which is longer than an encoder refines a key
# frame.
_LONGEST_BREAK_S, _NOISY_FOR_S = 0.3, 1.5
_REMEMBERED = 16  # pictures: an encoder that varies its quality comes back to the same few
# About 0.3 mm on the face. Key frames seem to move it by a fifth of that.
_SWAY_PX = 0.2
_SWAY_EVERY_S = 0.15


class Liveness:
    def __init__(self) -> None:
        self._box: tuple[int, ...] = 0, 0, 0, 0  # left, top, right, bottom
        self._earlier: deque[NDArray] = deque(maxlen=_REMEMBERED)
        self._anchor: NDArray | None = None
        self._frame_s = self._noise_s = self._noisy_since_s = self._sway_s = -inf

    def alive(self, picture: Picture, face: Face, t_s: float) -> bool:
        """Whether this picture shows life. A living sleeper's need not, for a few seconds."""
        before_s, self._frame_s = self._frame_s, t_s
        self._follow(face, picture)
        left, top, right, bottom = self._box
        if not (crop := picture[top:bottom, left:right]).size:
            return False
        # Pixels are sampled and not averaged, since averaging would smooth the noise away.
        pixels = cv2.resize(crop, (_SIDE_PX, _SIDE_PX), interpolation=cv2.INTER_NEAREST)[..., 1]
        return self._noisy(pixels, before_s, t_s) or self._swayed(pixels, t_s)

    def _noisy(self, pixels: NDArray, before_s: float, t_s: float) -> bool:
        cells = pixels[::3, ::3].reshape(_CELLS, _SIDE_PX // 3 // _CELLS, _CELLS, -1)
        if self._earlier and not _new(cells, np.array(self._earlier)):
            return False
        self._earlier.append(cells)
        broken = self._noise_s < before_s and t_s - self._noise_s > _LONGEST_BREAK_S
        if broken or self._noise_s == -inf:
            self._noisy_since_s = t_s
        self._noise_s = t_s
        return t_s - self._noisy_since_s >= _NOISY_FOR_S

    def _follow(self, face: Face, picture: Picture) -> None:
        """The box stays put while the face does, so that the tracker's jitter is not movement."""
        xs, ys, _ = face.points.take(_INNER, axis=0).T.tolist()
        ends = zip((min(xs), min(ys), max(xs), max(ys)), picture.shape[1::-1] * 2, strict=True)
        box = left, top, right, bottom = tuple(int(min(max(end, 0), most)) for end, most in ends)
        if max(map(abs, map(sub, box, self._box))) > max(right - left, bottom - top) / 4:
            self._box, self._anchor = box, None
            self._earlier.clear()

    def _swayed(self, pixels: NDArray, t_s: float) -> bool:
        if t_s - self._sway_s < _SWAY_EVERY_S:
            return False
        self._sway_s = t_s
        now = cv2.GaussianBlur(pixels.astype(np.float32), (0, 0), 1.5)
        if self._anchor is None:
            self._anchor = now
            return False
        swayed = _shift_px(self._anchor, now) >= _SWAY_PX
        if swayed:
            self._anchor = now
        return swayed


def _new(cells: NDArray, earlier: NDArray) -> bool:
    """Whether most cells differ from everything that they have lately shown."""
    changed = (cells != earlier).sum(axis=2, dtype=np.uint8).sum(axis=3).min(axis=0)
    return bool(median(changed.ravel().tolist()) >= _NOISY_SHARE * cells.size / _CELLS**2)


def _shift_px(before: NDArray, now: NDArray) -> float:
    """The one shift that best explains the difference, by Lucas and Kanade's method."""
    slopes = np.column_stack([each.ravel() for each in np.gradient((before + now) / 2)])
    return hypot(*np.linalg.lstsq(slopes, (now - before).ravel(), rcond=None)[0])
