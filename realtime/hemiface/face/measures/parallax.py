"""Learning the lens, and this patient's own depths, from how the face seems to change as it turns.

A tilt that comes with a turn and goes when the head turns back is the lens. One that stays may be a
droop. So only there-and-back movements teach anything.
"""

from collections import deque
from math import inf, isnan, nan, radians, sin, tan

import numpy as np
from numpy.typing import NDArray

from hemiface.face.measures.head import Head
from hemiface.tracking.face import Face
from hemiface.tracking.landmarks import NAMES, rows
from hemiface.tracking.neutral import NEUTRAL

# Views are averaged over the first, and a turn must come back within the second.
_STEP_S, _RETURN_S = 0.25, 12.0
# Successive steps of one return say much the same, so each counts for this much.
_STEP_WEIGHT = 0.4
# Standard deviations before anything is learnt: of the camera's nearness if it was guessed, and as
# a share if it was known; and of the depth of the brows and of the mouth.
_GUESSED_PER_MM, _KNOWN_SHARE, _BROW_DEPTH_MM, _MOUTH_DEPTH_MM = 1 / 1100, 0.2, 4.0, 7.0
_LEARNT_SHARE = 0.3  # the doubt under which a lens is worth keeping
# Of what a face does by itself between two views: its mouth's tilt, and those two heights.
_TILT_MM, _BROW_MM, _MOUTH_MM = 0.9, 1.0, 1.5
# This share of that is habit, which comes with the same small turn however often that is made.
_HABIT_SHARE = 0.6

_CORNERS, _BROWS = rows("corner")[:, 0].tolist(), rows("brow")[:, 0].tolist()
_CORNER_X, _CORNER_Y = NEUTRAL[_CORNERS[0], :2].tolist()
# How each point's height follows the mouth's tilt, the brows' height and the mouth's height.
_SHARES = np.column_stack(
    [
        NEUTRAL[:, 0] * NEUTRAL[:, 1] / (2 * _CORNER_X * _CORNER_Y),
        [name.startswith("brow") for name in NAMES],
        np.clip(NEUTRAL[:, 1] / _CORNER_Y, 0, 1) * (NEUTRAL[:, 1] < -30),
    ]
)


class _Slope:
    """How far a measure follows a cause, with the doubt that remains."""

    def __init__(self, spread: float, noise_mm: float) -> None:
        self.value, self.spread = 0.0, spread
        self._noise_mm, self._prior_precision = noise_mm, spread**-2
        self._sum = self._precision = self._widest = 0.0
        self._steps: deque[tuple[float, float, float]] = deque()
        self._views: list[tuple[float, float]] = []
        self._due_s = -inf

    def learn(self, cause: float, measure_mm: float, t_s: float) -> None:
        if not isnan(measure_mm):
            self._views.append((cause, measure_mm))
        if t_s < self._due_s or not self._views:
            return
        cause, measure_mm = (sum(each) / len(each) for each in zip(*self._views, strict=True))
        self._views, self._due_s = [], t_s + _STEP_S
        while self._steps and t_s - self._steps[0][0] > _RETURN_S:
            self._steps.popleft()
        self._weigh_return(cause, measure_mm)
        self._steps.append((t_s, cause, measure_mm))

    def _weigh_return(self, cause: float, measure_mm: float) -> None:
        """Looks back for the widest turn from which the head has just come back."""
        if not self._steps:
            return
        heading = cause - self._steps[-1][1]
        turned = turned_mm = 0.0
        for _, then, then_mm in reversed(self._steps):
            if (cause - then) * heading > abs(turned * heading):
                turned, turned_mm = then - cause, then_mm - measure_mm
            elif turned and (then - cause) / turned < 0.2:
                before, before_mm = then - cause, then_mm - measure_mm
                turned, turned_mm = turned - before / 2, turned_mm - before_mm / 2
                # An expression makes a wild miss, or leaves the face changed, and is ignored.
                noise = self._noise_mm**2 + before_mm**2
                miss = (turned_mm - self.value * turned) ** 2 / (
                    noise + (self.spread * turned) ** 2
                )
                weight = _STEP_WEIGHT / (noise * (1 + miss / 3) ** 2)
                self._sum += weight * turned * turned_mm
                self._precision += weight * turned * turned
                self._widest = max(self._widest, abs(turned))
                self._conclude()
                return

    def _conclude(self) -> None:
        if self._precision:
            told = 1 / (1 / self._precision + (_HABIT_SHARE * self._noise_mm / self._widest) ** 2)
            self.spread = (told + self._prior_precision) ** -0.5
            self.value = self._sum / self._precision * told * self.spread**2


class Parallax:
    """What is left of a turn after `head.locate`, learnt through one patient's video.

    It is taken out only since the first pose, so that learning never moves a resting face.
    """

    def __init__(self) -> None:
        self._slopes: tuple[_Slope, ...] = ()
        self._first = 0.0, 0.0, 0.0
        self._assumed = nan

    @property
    def lens(self) -> float:
        """The focal length over the picture's longer side, or NaN until it has been learnt."""
        if not self._slopes or self._slopes[0].spread > _LEARNT_SHARE:
            return nan
        return self._assumed / max(1 + self._slopes[0].value, 0.1)

    def learn(self, front: NDArray, face: Face, head: Head, t_s: float) -> None:
        causes, self._assumed = _causes(head), head.focal_px / max(face.picture_px)
        if not self._slopes:
            self._first = causes
            self._slopes = (
                _Slope(_lens_doubt(face, head), _TILT_MM),
                _Slope(_BROW_DEPTH_MM, _BROW_MM),
                _Slope(_MOUTH_DEPTH_MM, _MOUTH_MM),
            )
        left, right, *brows = front.take(_CORNERS + _BROWS, axis=0)[:, 1].tolist()
        measures = left - right, sum(brows) / 2, (left + right) / 2
        for slope, cause, measure_mm in zip(self._slopes, causes, measures, strict=True):
            slope.learn(cause, measure_mm, t_s)

    def allow_for(self, front: NDArray, face: Face, head: Head) -> float:
        """Corrects the heights, and gives the doubt that the lens leaves in the mouth's tilt."""
        causes = _causes(head)
        if not self._slopes:
            return abs(causes[0]) * _lens_doubt(face, head)
        since = [now - first for now, first in zip(causes, self._first, strict=True)]
        front[:, 1] -= _SHARES @ [
            s.value * each for s, each in zip(self._slopes, since, strict=True)
        ]
        return abs(since[0]) * self._slopes[0].spread


def _lens_doubt(face: Face, head: Head) -> float:
    """As a share of the perspective that was allowed for."""
    distance_mm = head.focal_px / head.px_per_unit
    return _GUESSED_PER_MM * distance_mm if isnan(face.focal_px) else _KNOWN_SHARE


def _causes(head: Head) -> tuple[float, float, float]:
    """The tilt that the assumed lens gives this view, and how far a unit of depth slides, twice."""
    nearness = head.px_per_unit / head.focal_px
    slide = tan(radians(head.pose.pitch_deg))
    return -2 * _CORNER_X * _CORNER_Y * sin(radians(head.pose.yaw_deg)) * nearness, slide, slide
