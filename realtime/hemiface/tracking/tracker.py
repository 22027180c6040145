"""From a picture to a face. MediaPipe finds it and now and then checks it, and we follow it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.crop import PATCHES_SHARE, Crop, Pyramid
from hemiface.tracking.face import Face
from hemiface.tracking.finder import PASSES, DetectorPass, FaceFinder, LostFaceSearch, tiles
from hemiface.tracking.landmarks import EYE_CORNERS
from hemiface.tracking.lock import PatientLock
from hemiface.tracking.mesh import Mesh, crop_around
from hemiface.tracking.other_faces import OtherFaces, from_the_left, smallest_inset
from hemiface.tracking.patches import eye_distance_px
from hemiface.tracking.planes import View
from hemiface.tracking.poster import PosterCheck
from hemiface.tracking.reader import FaceReader, Reading
from hemiface.tracking.runtime import ComputeDevice
from hemiface.tracking.steady import Steadier
from hemiface.tracking.visibility import VisibilityEstimator, is_clear, shows_a_face

_PRESENT = 0.5  # MediaPipe's own threshold on the mesh's confidence.
# Patches further off than this are placed and read again, up to this many times in all.
_WELL_PLACED_MM, _MOST_READINGS = 4.0, 3
_CARRIED = 0.7  # the share of the head's last step by which the next patches are placed ahead
# How often the mesh checks a face that is wholly clear, and one that is not. It overrules eyes that
# are this share of their distance from where it has them.
_CHECK_CLEAR_S, _CHECK_DOUBTFUL_S, _ASTRAY = 1.0, 0.25, 0.2
# The mesh will fit a face even to flowers. A fit that shows no part of a face is not accepted, and
# one that is being followed is dropped after this long.
_HIDDEN_S = 1.0
_CHOOSE_EVERY_S = 0.5  # while the face that was asked for is not there


@dataclass(frozen=True, slots=True)
class _Sighting:
    """A face as it was read, with the crop around it and the pixels that it was read from."""

    pyramid: Pyramid
    crop: Crop
    reading: Reading
    shift_px: NDArray[np.float32] | float = 0.0  # where the head is likely to be next


class Tracker:
    """The tracker of one patient's face, in photos or through a video.

    It is warmed up once constructed. Set the three options before a video's first frame. On a CPU,
    several threads may give it photos at once.
    """

    choice: int | None = None  # the patient's number from the left; None takes the largest face
    mirrored = False  # the file was, so its faces are counted from the other side
    counts_faces = False  # whether to search now and then for others who could be the patient

    def __init__(self, device: ComputeDevice = "auto") -> None:
        self.mesh, self.reader, self._finder = Mesh(), FaceReader(device), FaceFinder()
        self.reset()

    @property
    def device(self) -> str:
        """What our network really runs on, which changes if a GPU fails."""
        return self.reader.device

    def reset(self) -> None:
        """Forget the video so far, and who its patient was."""
        self._lock, self._visibility = PatientLock(), VisibilityEstimator()
        self._search, self._steadier = LostFaceSearch(), Steadier()
        self._poster, self._other_faces = PosterCheck(), OtherFaces()
        self._chosen: tuple[int, int] | None = None  # which person, and among how many
        self._crop: Crop | None = None  # where the patient last was
        self._last: _Sighting | None = None  # in the last frame
        self._last_s = self._checked_s = self._shown_s = self._chosen_s = -math.inf

    def photo(self, picture: View) -> Face | None:
        """The largest face in a picture, measured on its own."""
        seen = next(self._faces(Pyramid(picture), PASSES), None)
        return self._still(seen) if seen else None

    def everyone(self, picture: View) -> list[Face]:
        """Each face in a picture, measured on its own, in the order of their numbers."""
        return [self._still(seen) for seen in self._everyone(picture)]

    def _everyone(self, picture: View) -> list[_Sighting]:
        pyramid = Pyramid(picture)
        found = list(islice(self._faces(pyramid, (*PASSES, *tiles(pyramid.picture_px, None))), 1))
        if found:
            found += self._others(pyramid, found[0].crop)
        return [found[n] for n in from_the_left([seen.crop for seen in found], self.mirrored)]

    def _others(self, pyramid: Pyramid, own: Crop) -> list[_Sighting]:
        turns, found = round(own.angle_rad / (math.pi / 2)), list[_Sighting]()
        whole = DetectorPass(True, turns), DetectorPass(False, turns)
        passes = *whole, *tiles(pyramid.picture_px, smallest_inset(own))
        for seen in self._faces(pyramid, passes, [own]):
            # A detector's stray guess at a part of a face is no second face.
            if not any(map(seen.crop.overlaps, (own, *(each.crop for each in found)))):
                found.append(seen)
        return found

    def _still(self, seen: _Sighting) -> Face:
        reading = self.reader.carefully(
            seen.pyramid, self.reader(seen.pyramid, seen.reading.points).points
        )
        size = seen.pyramid.picture_px
        return Face(
            reading.points, size, VisibilityEstimator().sight(reading, size), reading.error_px
        )

    def track(self, picture: View, t_s: float) -> Face | None:
        """The patient's face in the next frame of a video."""
        size = picture.shape[1], picture.shape[0]
        if t_s < self._last_s or (self._last and self._last.pyramid.picture_px != size):
            self.reset()
        self._last_s = t_s
        if self._lock.watch_for_cut(picture, t_s):
            self._last = None
        if self._last and self._poster.due(self._steadier.points, t_s) and not self.choice:
            self._prefer_the_living(picture)
        seen = self._last = self._locate(picture, t_s)
        if seen is None:
            return None
        reading, person = seen.reading, self._lock.person
        points = self._steadier.step(reading, t_s)
        sight = self._visibility.sight(reading, size, t_s)
        faces, number = self._count(picture, t_s) if self.counts_faces else (1, 1)
        if self._lock.person != person:
            self._last = None
            return None
        face = Face(points, size, sight, reading.error_px, None, person, faces, number)
        return self._lock.marked(face)

    def _count(self, picture: View, t_s: float) -> tuple[int, int]:
        """As `Face.faces` and `Face.number`."""
        assert self._crop
        if self._other_faces.search_due(t_s):
            others = [seen.crop for seen in self._others(Pyramid(picture), self._crop)]
            self._other_faces.note(picture, self._crop, others, self.mirrored, t_s)
        self._other_faces.glance(picture, t_s)
        faces, number = self._other_faces.standing(self._poster.alive)
        if faces == 1 or not self._chosen:
            return faces, number
        person, among = self._chosen
        if among == 1 and number != self.choice:  # the call began before the patient had joined
            self._lock.release()
            self._chosen, self._other_faces = None, OtherFaces()
        # The chosen number does not apply to someone who has since taken that place.
        return (1, 1) if person == self._lock.person else (faces, number)

    def _locate(self, picture: View, t_s: float) -> _Sighting | None:
        """The patient, where they were or else wherever they are found."""
        seen = self._follow(picture, t_s)
        if seen is None:
            seen = self._find_patient(picture, t_s)
            if seen is None:
                return None
            self._steadier, self._checked_s = Steadier(), t_s
        reading, person, self._crop = seen.reading, self._lock.person, seen.crop
        if shows_a_face(reading):
            self._shown_s = t_s
            self._lock.keep(seen.pyramid, seen.crop, reading.points, is_clear(reading), t_s)
        if self._lock.person != person:
            self._steadier, self._poster = Steadier(), PosterCheck()
            self._visibility = VisibilityEstimator()
        if self._lock.suspects_another or t_s - self._shown_s > _HIDDEN_S:
            self._search = LostFaceSearch()
            return None
        return seen

    def _prefer_the_living(self, picture: View) -> None:
        for seen in self._faces(Pyramid(picture), PASSES[:2], filter(None, [self._crop])):
            if is_clear(seen.reading) and self._poster.shows_life(seen.crop, seen.reading.points):
                self._lock.release()
                self._crop, self._last, self._poster = seen.crop, None, PosterCheck()
                self._poster.alive, self._other_faces = True, OtherFaces()
                return

    def _follow(self, picture: View, t_s: float) -> _Sighting | None:
        if self._last is None:
            return None
        before = self._last.reading
        seen = self._read(picture, self._last.crop, before.points + self._last.shift_px)
        seen = replace(seen, shift_px=_CARRIED * _shift_px(before.points, seen.reading.points))
        clear = is_clear(seen.reading) and seen.reading.off_mm < _WELL_PLACED_MM
        wait_s = _CHECK_CLEAR_S if clear else _CHECK_DOUBTFUL_S
        if t_s - self._checked_s >= wait_s or (
            not clear and (is_clear(before) or not shows_a_face(seen.reading))
        ):
            self._checked_s = t_s
            points, confidence = self.mesh.named(Pyramid(picture, seen.crop), seen.crop)
            if confidence < _PRESENT:
                return None
            apart_px = (points - seen.reading.points)[EYE_CORNERS, :2].mean(axis=1)
            if np.abs(apart_px).max() > _ASTRAY * eye_distance_px(points):
                seen = self._read(picture, crop_around(points), points)
        if not self._lock.recognises(seen.pyramid, seen.crop, seen.reading.points, True):
            return None
        self._search = LostFaceSearch()
        return seen

    def _read(self, view: View | Pyramid, crop: Crop, guess: np.ndarray) -> _Sighting:
        for _ in range(_MOST_READINGS):
            pyramid = view if isinstance(view, Pyramid) else Pyramid(view, crop, PATCHES_SHARE)
            reading = self.reader(pyramid, guess)
            guess, crop = reading.points, crop_around(reading.points)
            if reading.off_mm < _WELL_PLACED_MM:
                break
        return _Sighting(pyramid, crop, reading)

    def _find_patient(self, picture: View, t_s: float) -> _Sighting | None:
        if self.choice and self._lock.vacant:
            return self._choose(picture, t_s)
        stranger = None
        for seen in self._faces(Pyramid(picture), self._search.passes(picture, t_s, self._crop)):
            if self._lock.recognises(seen.pyramid, seen.crop, seen.reading.points, False):
                return seen
            stranger = stranger or seen
        if stranger and self.choice:
            stranger = self._choose(picture, t_s)
        return stranger if stranger and self._lock.yields_to_stranger(t_s) else None

    def _choose(self, picture: View, t_s: float) -> _Sighting | None:
        assert self.choice
        if t_s - self._chosen_s < _CHOOSE_EVERY_S:
            return None
        self._chosen_s, found = t_s, self._everyone(picture)
        if len(found) < self.choice:
            return None
        self._chosen = self._chosen or (self._lock.person, len(found))
        return found[self.choice - 1]

    def _faces(
        self, pyramid: Pyramid, passes: Iterable[DetectorPass], besides: Iterable[Crop] = ()
    ) -> Iterator[_Sighting]:
        """Each face that the mesh and our own network confirm, once."""
        for crop in self._finder.candidates(pyramid, passes, besides):
            seen = self._fit(pyramid, crop)
            if seen and math.cos(seen.crop.angle_rad) < 0 and not is_clear(seen.reading):
                # It may only look covered because it was taken the wrong way up.
                turned = self._fit(pyramid, replace(crop, angle_rad=crop.angle_rad - math.pi))
                seen = min(seen, turned or seen, key=lambda each: np.sum(each.reading.covered))
            if seen and shows_a_face(seen.reading):
                yield seen

    def _fit(self, pyramid: Pyramid, crop: Crop) -> _Sighting | None:
        for least in (_PRESENT / 10, _PRESENT / 10, _PRESENT):
            points, confidence = self.mesh.named(pyramid, crop)
            crop = crop_around(points)
            if confidence < least:
                return None
        return self._read(pyramid, crop, self._read(pyramid, crop, points).reading.points)


def _shift_px(before: NDArray[np.float32], now: NDArray[np.float32]) -> NDArray[np.float32]:
    x, y, *_ = cv2.mean((now - before)[None])
    return np.array([x, y, 0], np.float32)
