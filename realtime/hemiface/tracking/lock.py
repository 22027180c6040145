"""Staying with the patient when someone else is in view, and noticing when they have been replaced.

The patient is known by their place in the picture and by their likeness.
"""

import math
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.crop import Crop, Pyramid
from hemiface.tracking.face import Face
from hemiface.tracking.landmarks import EYE_CORNERS
from hemiface.tracking.likeness import (
    ACROSS_A_CUT,
    AFTER_AN_ABSENCE,
    Appearance,
    Likeness,
    colouring,
    jumped,
    thumbnail,
)
from hemiface.tracking.planes import View, brightness

# Correlations of thumbnails. Different people seldom reach the first; one person's consecutive
# views seldom fall below the second.
_SAME_PERSON = 0.8
_PLAUSIBLE = 0.7
# A face this near the patient's place, in crops' widths, and this near in size, is in that place.
_SAME_PLACE = 0.25
_SAME_SIZE = 1.25
# A fit to a profile, or an unclear one, can be far out in size. So a face's size is known only once
# it has faced the camera: clearly, or for this many of the views that are kept.
_VIEWS_OF_A_COVERED_FACE = 6
_TURNED_DEG = 22.0  # a head that reads as turned this far may be in profile
# The place follows the patient this slowly, so that sliding onto a passing face shows as a jump.
_SETTLE_S = 0.5
_REMEMBER_EVERY_S = 0.5
# Someone who faces the camera alone for this long becomes the patient. Staff at a bed do not stay
# that long.
_TAKE_OVER_S = 30.0
_UNBROKEN_S = 3.0
_MOST_EARLIER = 4
# The person can change only after a break: an absence, or a jump in the head's colouring between
# frames. The face is then in doubt for this long, or until it has been compared this many times.
_DOUBT_S = 3.0
_KNOWN_AFTER_S = 1.0  # one view is too little to know anyone by
_VIEWS_OF_ANOTHER = {ACROSS_A_CUT: 2, AFTER_AN_ABSENCE: 5}
# Consecutive pictures that correlate less than this are a cut. A change of light alone does not
# lower the correlation.
_SAME_SCENE = 0.5
_UNCHANGED_LEVELS = 16  # no cut changes every part of the picture by less
_CONSECUTIVE_S = 0.35
# Between the frames of a slower camera, a quick turn or a visitor looks like a cut.
_SUDDEN_S = 0.11


class PatientLock:
    """Who is followed. `person` is their number, as `Face.person`."""

    def __init__(self) -> None:
        self.person = self._people = 0
        self._earlier: dict[int, Likeness] = {}  # those who were followed before, and may be back
        self._unfamiliar = False
        self._scene: tuple[float, NDArray] | None = None
        self._frame_s = math.inf  # between the last two pictures
        self._forget()

    def _forget(self) -> None:
        self._place: Crop | None = None
        self._likeness, self._unlike_views = Likeness(), 0
        self._unsure_views = _VIEWS_OF_A_COVERED_FACE  # left until their size is known
        self._colouring: NDArray[np.float32] | None = None
        self._difference, self._first_s, self._kept_s = AFTER_AN_ABSENCE, math.inf, -math.inf
        self._remembered_s = self._stranger_since_s = self._stranger_seen_s = -math.inf
        self._broken_s = self._cut_s = -math.inf
        self._back_s: float | None = None  # after an absence, until the face has been recognised

    @property
    def suspects_another(self) -> bool:
        return self._unlike_views > 0

    @property
    def vacant(self) -> bool:
        """Whether the next face would be taken for the patient's."""
        return self._place is None

    def release(self) -> None:
        """Forgets the patient, so that the next face is taken as a new one."""
        self._earlier[self.person] = self._likeness
        if len(self._earlier) > _MOST_EARLIER:
            del self._earlier[min(self._earlier, key=lambda person: self._earlier[person].seen)]
        self._forget()
        self.person = self._people = self._people + 1

    def marked(self, face: Face) -> Face:
        """Passes on a doubt of who has come back, once."""
        unfamiliar, self._unfamiliar = self._unfamiliar, False
        return replace(face, unfamiliar=True) if unfamiliar else face

    def watch_for_cut(self, picture: View, t_s: float) -> bool:
        every = slice(None, None, max(max(picture.shape) // 32, 1))
        sample = brightness(picture, every, every).copy()
        scene = cv2.resize(sample, (12, 12), interpolation=cv2.INTER_AREA)
        before, self._scene = self._scene, (t_s, scene)
        self._frame_s = t_s - before[0] if before else math.inf
        if before is None or self._frame_s > _SUDDEN_S or self._place is None:
            return False
        if cv2.norm(scene, before[1], cv2.NORM_INF) < _UNCHANGED_LEVELS:
            return False
        cut = cv2.matchTemplate(scene, before[1], cv2.TM_CCOEFF_NORMED)[0, 0] < _SAME_SCENE
        if cut and min(scene.std(), before[1].std()) > 8:  # a blank picture is no other scene
            self._cut_s = t_s
        return self._cut_s == t_s

    def recognises(
        self, pyramid: Pyramid, crop: Crop, points: NDArray[np.float32], followed: bool
    ) -> bool:
        """Whether this is the patient. `followed` says that it was tracked from the last frame."""
        if self._place is None:
            return True
        shift = math.hypot(crop.x - self._place.x, crop.y - self._place.y) / self._place.size_px
        growth = crop.size_px / self._place.size_px
        if 1 / _SAME_SIZE < growth < _SAME_SIZE and shift < _SAME_PLACE:
            return True
        if self._unsure_views > 0 and crop.overlaps(self._place):
            self._place = crop
            return True
        least = _PLAUSIBLE if followed else _SAME_PERSON
        view = thumbnail(pyramid, points)
        return self._likeness.correlation(view) > least or self._returned(view) is not None

    def yields_to_stranger(self, t_s: float) -> bool:
        """Note that only someone else is in view. After a cut, `keep` decides who they are."""
        if t_s - self._cut_s < _CONSECUTIVE_S:
            self._place = None
            return True
        if t_s - self._stranger_seen_s > _UNBROKEN_S:
            self._stranger_since_s = t_s
        self._stranger_seen_s = t_s
        if t_s - self._stranger_since_s < _TAKE_OVER_S:
            return False
        self.release()
        return True

    def keep(
        self,
        pyramid: Pyramid,
        crop: Crop,
        points: NDArray[np.float32],
        clear: bool,
        t_s: float,
    ) -> None:
        """Note where the patient is and how they look. `clear` says that nothing covers them."""
        now, before = colouring(pyramid, crop), self._colouring
        elapsed_s, self._kept_s, self._colouring = t_s - self._kept_s, t_s, now
        if before is None or elapsed_s > _CONSECUTIVE_S:
            self._broken_s, self._difference = t_s, AFTER_AN_ABSENCE
            self._back_s = t_s if before is not None and elapsed_s > _UNBROKEN_S else self._back_s
        elif t_s == self._cut_s or jumped(before, now):
            sudden = self._frame_s <= _SUDDEN_S
            self._broken_s, self._difference = t_s, ACROSS_A_CUT if sudden else AFTER_AN_ABSENCE
        if self._back_s is not None and clear:
            self._greet(thumbnail(pyramid, points), t_s - self._back_s)
        if t_s - self._broken_s < _DOUBT_S and clear and t_s - self._first_s >= _KNOWN_AFTER_S:
            self._compare(Appearance.of(pyramid, crop, points, clear), t_s)
        else:  # A hand that passes makes a jump too.
            self._unlike_views, self._difference = 0, AFTER_AN_ABSENCE
        share = 1 - math.exp(-elapsed_s / _SETTLE_S)
        self._place = self._place.toward(crop, share) if self._place else crop
        self._stranger_seen_s = -math.inf
        self._first_s = min(self._first_s, t_s)
        trusted = t_s - self._first_s < _KNOWN_AFTER_S or t_s - self._broken_s >= _DOUBT_S
        trusted &= self._back_s is None
        if trusted and t_s - self._remembered_s >= _REMEMBER_EVERY_S:
            self._remembered_s, self._broken_s = t_s, -math.inf
            view = Appearance.of(pyramid, crop, points, clear)
            if (person := self._returned(view.thumbnail)) is not None:
                self.person, self._likeness = person, self._earlier.pop(person)
            self._likeness.remember(view)
            if not _turned(points):
                self._unsure_views = 0 if clear else self._unsure_views - 1

    def _returned(self, view: NDArray[np.float32]) -> int | None:
        """The first of the earlier people whom a view plainly shows, if there is one."""
        earlier = ((p, known) for p, known in self._earlier.items() if p < self.person)
        return min(
            (p for p, known in earlier if known.correlation(view) > _SAME_PERSON), default=None
        )

    def _greet(self, view: NDArray[np.float32], since_s: float) -> None:
        familiar = self._likeness.correlation(view) > _PLAUSIBLE
        if familiar or since_s >= _DOUBT_S:
            self._back_s, self._unfamiliar = None, not familiar

    def _compare(self, view: Appearance, t_s: float) -> None:
        any_pose = t_s - self._cut_s < _CONSECUTIVE_S
        another = self._likeness.is_another(view, self._difference, any_pose)
        self._unlike_views = self._unlike_views + 1 if another else 0
        if self._unlike_views >= _VIEWS_OF_ANOTHER[self._difference]:
            self.release()
        elif another is False:
            self._broken_s = -math.inf
        elif another is None:
            self._difference = AFTER_AN_ABSENCE


def _turned(points: NDArray[np.float32]) -> bool:
    left, right = points.take(EYE_CORNERS[:, 0], axis=0).tolist()
    return abs(left[2] - right[2]) > math.sin(math.radians(_TURNED_DEG)) * math.dist(left, right)
