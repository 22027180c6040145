"""What the tracker saw in one picture."""

from dataclasses import astuple, dataclass, field, replace
from math import nan

import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.landmarks import MIRROR
from hemiface.vocabulary import Status

# An upright, unmirrored picture: (height, width, 3), blue-green-red.
Picture = NDArray[np.uint8]

# One status for each [side][region].
Visibility = tuple[tuple[Status, ...], tuple[Status, ...]]
CLEAR: Visibility = (("ok", "ok", "ok"), ("ok", "ok", "ok"))

# The map of the lower face: a cell for each 8 mm of `patches.HALF_FACE`, from under the eye.
MAP_SHAPE = (2, 14, 8)  # side, row from the top, column from the midline
MAP_STEP_MM, MAP_UNIT_MM = 8, 0.1


@dataclass(frozen=True, slots=True)
class Skin:
    """What the skin shows, in millimetres of the average face. NaN is not measured.

    `folds` has a row for each side, as `fold.measure_folds` gives it.
    `spots_mm` has, for each side's cheek and chin, its movement from rest outward and upward, and
    the standard deviation of the second. `moved` is the map, in `MAP_UNIT_MM`.
    """

    folds: NDArray[np.float32]
    spots_mm: NDArray[np.float32] = field(default_factory=lambda: np.full((2, 2, 3), np.nan, "f4"))
    moved: NDArray[np.uint8] = field(default_factory=lambda: np.zeros(MAP_SHAPE, np.uint8))

    def toward(self, other: "Skin", share: float) -> "Skin":
        def between(old: NDArray, new: NDArray) -> NDArray:
            return np.where(np.isnan(old), new, (1 - share) * old + share * new)

        return Skin(
            between(self.folds, other.folds),
            between(self.spots_mm, other.spots_mm),
            between(self.moved, other.moved).astype(np.uint8),
        )


@dataclass(frozen=True, slots=True)
class Face:
    """All that later stages know of a picture, so that storing it is enough to replay them.

    `points` has a row for each of `landmarks.NAMES`: x to the right and y down, in pixels from the
    picture's top left corner, and z away from the camera, in pixels at the face's distance.
    `sight` is what the pixels say of each region: covered, too dark or blurred.
    `error_px` is the standard deviation of each point's height on the face, or None if unknown.
    `person` numbers the people who take the patient's place in a video. The first is 0, and
    someone who comes back is given their number again.
    `unfamiliar` is set once if a face that came back is neither plainly theirs nor plainly not.
    `faces` is over 1 if another face could as well be the patient's. This one is then `number`,
    counted from 1 at the left of the picture as its file has it.
    `mirror_changes` counts the times that the video has turned into its own mirror image.
    `frozen` says that the video has stalled, and this picture is an old one.
    `focal_px` is the lens's focal length, where that is known.
    `touched` says that a hand was seen at the face. It is looked for only before a flag, and while
    the face is lopsided.
    """

    points: NDArray[np.float32]
    picture_px: tuple[int, int]  # width, height
    sight: Visibility = CLEAR
    error_px: NDArray[np.float32] | None = None
    skin: Skin | None = None
    person: int = 0
    faces: int = 1
    number: int = 1
    mirror_changes: int = 0
    frozen: bool = False
    unfamiliar: bool = False
    focal_px: float = nan
    touched: bool = False

    def mirror_image(self) -> "Face":
        points = self.points[MIRROR] * (-1, 1, 1) + (self.picture_px[0], 0, 0)
        return replace(
            self,
            points=points.astype(np.float32),
            sight=self.sight[::-1],
            error_px=None if self.error_px is None else self.error_px[MIRROR],
            skin=self.skin and Skin(*(each[::-1] for each in astuple(self.skin))),
        )
