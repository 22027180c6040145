"""Finding faces with MediaPipe's detectors: near or far, and whichever way up."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking import networks
from hemiface.tracking.crop import Crop, Pyramid
from hemiface.tracking.mesh import MARGIN
from hemiface.tracking.planes import View, brightness
from hemiface.tracking.runtime import open_model

# Lower than MediaPipe's 0.5, since the mesh confirms every candidate.
_LEAST_SCORE = 0.4
_MOST_FACES = 16  # a sheet of poses has nine to twelve
# The near detector misjudges the size and tilt of a face whose crop is under this share of its
# view, so far that it may be fitted upside down.
_NEAR = 0.3
# A picture has changed when a cell of its thumbnail has, by this many of 255 levels.
_CHANGE = 12
_SEARCH_STILL_EVERY_S = 1.0
# A wholly new scene gets every pass at once, but a shaking camera must not get that in every frame.
_THOROUGH_EVERY_S = 0.5


@dataclass(frozen=True, slots=True)
class DetectorPass:
    """One run of a detector, on the whole picture unless `at` is given."""

    far: bool
    quarter_turns: int = 0
    zoom: float = 1.0
    at: Crop | None = None


# The likeliest first. Zooming out finds a face that fills the picture, and in a very small one.
PASSES = (
    *(DetectorPass(far, turns) for turns in (0, 1, 3, 2) for far in (False, True)),
    DetectorPass(far=False, zoom=0.6),
    DetectorPass(far=True, zoom=2.0),
)

# The far detector finds a face whose crop is this share of its view, and seldom a smaller one.
_LEAST_SHARE = 1 / 5
_MOST_TILES = 6  # along each side


def tiles(picture_px: tuple[int, int], like: Crop | None) -> list[DetectorPass]:
    """Overlapping passes that would find every face of about the size and tilt of a given one.

    With no face given, they cover a long, narrow picture, in which a face is too small for any pass
    over the whole.
    """
    width, height = picture_px
    longest = max(width, height)
    side_px = like.size_px / _LEAST_SHARE if like else 2.0 * min(width, height)
    side_px = max(side_px, 1.5 * longest / _MOST_TILES)
    if side_px >= longest:
        return []

    def centres(length: int) -> list[float]:
        count = 1 + max(math.ceil((length - side_px) / (0.7 * side_px)), 0)
        ends = (side_px / 2, length - side_px / 2) if count > 1 else (length / 2,) * 2
        return [float(each) for each in np.linspace(*ends, count)]

    turns = round(like.angle_rad / (math.pi / 2)) if like else 0
    places = (Crop(x, y, side_px, 0) for y in centres(height) for x in centres(width))
    return [DetectorPass(far=True, quarter_turns=turns, at=place) for place in places]


class _Detector:
    def __init__(self, name: str, side_px: int, grids: tuple[tuple[int, int], ...]) -> None:
        self._side_px, self._shape = side_px, (1, side_px, side_px, 3)
        # It runs too rarely to be worth the GPU's start-up time.
        self._model = open_model(networks.network(name), np.zeros(self._shape, np.uint8), "cpu")
        self._anchors = np.vstack([anchors(side_px, *grid) for grid in grids])

    def __call__(self, pyramid: Pyramid, view: Crop) -> list[tuple[float, Crop]]:
        """Scores and crops of what may be faces, the surest first."""
        matrix, batch = view.matrix(self._side_px), np.empty(self._shape, np.uint8)
        pyramid.cut(matrix, batch[0], black=True)
        boxes, logits = self._model(batch)
        scores = 0.5 + 0.5 * np.tanh(logits[0] / 2)
        hits = np.flatnonzero(scores > _LEAST_SCORE)
        # Rows of a box: its centre, its size, the right eye, the left eye.
        boxes, scores = boxes.reshape(-1, 8, 2)[hits, :4], scores[hits]
        boxes[:, 0] += self._anchors[hits]

        found: list[tuple[float, Crop]] = []
        while len(scores) and len(found) < _MOST_FACES:
            best = boxes[scores.argmax()]
            same = np.abs(boxes[:, 0] - best[0]).max(axis=1) <= np.abs(best[1]).max() / 2
            centre, size, right_eye, left_eye = np.average(boxes[same], 0, scores[same])
            x, y = (matrix @ [*centre, 1]).tolist()
            dx, dy = left_eye - right_eye
            size_px = max(MARGIN * float(size.max()) * view.size_px / self._side_px, 1.0)
            crop = Crop(x, y, size_px, view.angle_rad + math.atan2(dy, dx))
            found.append((float(scores.max()), crop))
            boxes, scores = boxes[~same], scores[~same]
        return found


def anchors(side_px: int, cells: int, per_cell: int) -> NDArray[np.float64]:
    y, x = (np.mgrid[:cells, :cells].reshape(2, -1) + 0.5) * side_px / cells
    return np.column_stack([x, y]).repeat(per_cell, axis=0)


class FaceFinder:
    def __init__(self) -> None:
        self._near = _Detector(networks.NEAR_DETECTOR, 128, ((16, 2), (8, 6)))
        self._far = _Detector(networks.FAR_DETECTOR, 192, ((48, 1),))

    def candidates(
        self, pyramid: Pyramid, passes: Iterable[DetectorPass], besides: Iterable[Crop] = ()
    ) -> Iterator[Crop]:
        """Upright crops of possible faces. Each is given once, and the largest of a pass comes
        first."""
        whole, seen = Crop.whole(pyramid.picture_px), list(besides)
        for detector_pass in passes:
            view = detector_pass.at or whole
            angle_rad = view.angle_rad + detector_pass.quarter_turns * math.pi / 2
            view = Crop(view.x, view.y, view.size_px / detector_pass.zoom, angle_rad)
            found = (self._far if detector_pass.far else self._near)(pyramid, view)
            if not detector_pass.far and any(c.size_px < _NEAR * view.size_px for _, c in found):
                found = self._far(pyramid, view) or found
            for _, crop in sorted(found, key=lambda each: -each[1].size_px):
                if not any(crop.coincides(other) for other in seen):
                    seen.append(crop)
                    yield self._upright(pyramid, crop)

    def _upright(self, pyramid: Pyramid, crop: Crop) -> Crop:
        """Turns a crop the right way up. The detector and the mesh both accept an upside-down face,
        but with less confidence."""
        found = [(0.0, crop)]
        for turns in range(4):
            angle_rad = crop.angle_rad + turns * math.pi / 2
            view = replace(crop, size_px=1.5 * crop.size_px, angle_rad=angle_rad)
            found += [each for each in self._near(pyramid, view) if crop.coincides(each[1])]
        return max(found, key=lambda each: each[0])[1]


class LostFaceSearch:
    """Spreads the detector's passes for a lost face over several frames, and pauses while the
    picture is still."""

    def __init__(self) -> None:
        self._thumbnail: NDArray | None = None
        self._turn = self._left = 0
        self._changed_s = self._thorough_s = -math.inf

    def passes(self, picture: View, t_s: float, last: Crop | None) -> tuple[DetectorPass, ...]:
        every = slice(None, None, max(max(picture.shape) // 128, 1))
        sample = brightness(picture, every, every)
        thumbnail = cv2.resize(sample, (16, 16), interpolation=cv2.INTER_AREA)
        likeliest = DetectorPass(far=False, zoom=0.45, at=last) if last else PASSES[0]
        change = (
            np.full(1, 255) if self._thumbnail is None else cv2.absdiff(thumbnail, self._thumbnail)
        )
        changed = change.max() > _CHANGE or t_s - self._changed_s >= _SEARCH_STILL_EVERY_S
        if changed:
            self._thumbnail, self._changed_s, self._left = thumbnail, t_s, len(PASSES)
        if change.mean() > _CHANGE / 2 and t_s - self._thorough_s >= _THOROUGH_EVERY_S:
            self._thorough_s = t_s
            return likeliest, *PASSES
        if not self._left:
            return ()
        self._left -= 1
        self._turn = (self._turn + 1) % len(PASSES)
        return (likeliest, PASSES[self._turn]) if changed else (PASSES[self._turn],)
