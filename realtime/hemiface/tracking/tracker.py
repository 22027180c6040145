"""From a picture to a face: find it, follow it with the mesh, and refine the points that matter."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.crop import PATCHES_SHARE, Crop, Pyramid
from hemiface.tracking.face import Face, Picture
from hemiface.tracking.finder import PASSES, DetectorPass, FaceFinder, LostFaceSearch, tiles
from hemiface.tracking.landmarks import OUTLINES, centre_brows
from hemiface.tracking.lock import PatientLock
from hemiface.tracking.mesh import Mesh, crop_around
from hemiface.tracking.mesh_skipper import MeshSkipper
from hemiface.tracking.other_faces import OtherFaces, from_the_left
from hemiface.tracking.poster import PosterCheck
from hemiface.tracking.refiner import SHAKEN, STRAIGHT, Refined, Refiner
from hemiface.tracking.runtime import ComputeDevice
from hemiface.tracking.shape import FaceShape, close_lids
from hemiface.tracking.steady import share_to_follow, steadied
from hemiface.tracking.visibility import VisibilityEstimator, is_clear, shows_a_face

_PRESENT = 0.5  # MediaPipe's own threshold on the mesh's confidence.
# As shares of the crop's width. If the face has moved less than the first, the crop stays almost
# still. If it has moved more than the second, the mesh runs again, since it lags a face that is far
# off centre.
_CROP_NOISE = 0.02
_OFF_CENTRE = 0.06
# The mesh is not the same on a face and on its mirror image. Half that difference is its bias,
# which changes slowly enough to be measured this often and averaged.
_MIRROR_EVERY_S = 0.6
_MIRROR_SHARE = 0.3
_BOTH_WAYS = (False, True)
# A photo has no resting frame to cancel the refiner's error on a faint brow. So the mesh, which was
# trained on far more brows, gets this much weight.
_MESH_SAY = 0.25
# The mesh will fit a face even to flowers. A fit that shows no part of a face is not accepted, and
# one that is being followed is dropped after this long.
_HIDDEN_S = 1.0
_CHOOSE_EVERY_S = 0.5  # while the face that was asked for is not there
_BROWS = OUTLINES["brow"]


@dataclass(frozen=True, slots=True)
class _MeshFit:
    """The mesh's view of a face, and the crop that would suit that face."""

    pyramid: Pyramid
    crop: Crop
    views: NDArray[np.float32]  # as it is and, at times, by way of its mirror image
    points: NDArray[np.float32]  # the mean of those


class Tracker:
    """It is warmed up once constructed. Set the three options before a video's first frame."""

    _shape: FaceShape  # Begun anew whenever the face is found.
    choice: int | None = None  # the patient's number from the left; None takes the largest face
    mirrored = False  # the file was, so its faces are counted from the other side
    counts_faces = False  # whether to search now and then for others who could be the patient

    def __init__(self, device: ComputeDevice = "auto") -> None:
        self.mesh, self.refiner, self._finder = Mesh(device), Refiner(device), FaceFinder()
        self.mesh.warm(batch=len(_BOTH_WAYS))
        self.reset()

    @property
    def device(self) -> str:
        """What the mesh really runs on, which changes if a GPU fails."""
        return self.mesh.device

    def reset(self) -> None:
        """Forget the video so far, and who its patient was."""
        self._lock, self._visibility, self._search, self._skipper = (
            PatientLock(),
            VisibilityEstimator(),
            LostFaceSearch(),
            MeshSkipper(),
        )
        self._poster, self._other_faces = PosterCheck(), OtherFaces()
        self._chosen: tuple[int, int] | None = None  # which person, and among how many
        self._chosen_s = -math.inf
        self._crop: Crop | None = None
        self._last: Face | None = None
        self._last_s = self._meshed_s = self._mirrored_s = self._shown_s = -math.inf
        self._bias = self._guess = np.zeros(1, np.float32)

    def forget_shape(self) -> None:
        """What was learnt of the face no longer fits it, as when it has been mirrored."""
        self._shape = FaceShape(self._last.points) if self._last else self._shape

    def photo(self, picture: Picture) -> Face | None:
        """The largest face in a picture, measured on its own."""
        fix = next(self._faces(picture, PASSES), None)
        return self._still(fix) if fix else None

    def everyone(self, picture: Picture) -> list[Face]:
        """Each face in a picture, measured on its own, in the order of their numbers."""
        return [self._still(fix) for fix in self._everyone(picture)]

    def _everyone(self, picture: Picture) -> list[_MeshFit]:
        found = list(islice(self._faces(picture, (*PASSES, *tiles(picture, None))), 1))
        if found:
            first = found[0].crop
            found += self._others(picture, first, tiles(picture, first))
        return [found[n] for n in from_the_left([fix.crop for fix in found], self.mirrored)]

    def _others(
        self, picture: Picture, own: Crop, more: Sequence[DetectorPass] = ()
    ) -> list[_MeshFit]:
        turns, found = round(own.angle_rad / (math.pi / 2)), list[_MeshFit]()
        for fix in self._faces(
            picture, (DetectorPass(True, turns), DetectorPass(False, turns), *more), [own]
        ):
            # A detector's stray guess at a part of a face leads the mesh to that face again.
            if not any(map(fix.crop.coincides, (own, *(each.crop for each in found)))):
                found.append(fix)
        return found

    def _still(self, fix: _MeshFit) -> Face:
        guess = fix.points
        refined = self.refiner(
            fix.pyramid, self.refiner(fix.pyramid, guess, STRAIGHT).points, SHAKEN
        )
        points, size = close_lids(refined.points, guess), fix.pyramid.picture_px
        points[_BROWS] += _MESH_SAY * (guess[_BROWS] - points[_BROWS])
        return Face(
            centre_brows(points), size, VisibilityEstimator().sight(refined, size), refined.error_px
        )

    def track(self, picture: Picture, t_s: float) -> Face | None:
        """The patient's face in the next frame of a video."""
        if t_s < self._last_s or (self._last and self._last.picture_px != picture.shape[1::-1]):
            self.reset()
        elapsed_s, self._last_s = t_s - self._last_s, t_s
        if self._lock.watch_for_cut(picture, t_s):
            self._last = None
        if self._last and self._poster.due(self._last.points, t_s) and not self.choice:
            self._prefer_the_living(picture)
        refined = self._without_mesh(picture, t_s) or self._locate(picture, t_s)
        if refined is None:
            return None
        points, size = centre_brows(refined.points), (picture.shape[1], picture.shape[0])
        sight = self._visibility.sight(refined, size, t_s)
        if self._last:
            points = self._shape.impose(points, sight, elapsed_s)
            points = steadied(self._last.points, points, refined.error_px, elapsed_s)
        else:
            self._shape = FaceShape(points)
        person = self._lock.person
        faces, number = self._count(picture, t_s) if self.counts_faces else (1, 1)
        face = Face(points, size, sight, refined.error_px, None, person, faces, number)
        face = self._lock.marked(face)
        self._last = face if self._lock.person == person else None
        return self._last

    def _count(self, picture: Picture, t_s: float) -> tuple[int, int]:
        """As `Face.faces` and `Face.number`."""
        assert self._crop
        if self._other_faces.search_due(t_s):
            others = [fix.crop for fix in self._others(picture, self._crop)]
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

    def _without_mesh(self, picture: Picture, t_s: float) -> Refined | None:
        """Runs the refiner alone, where the mesh placed it a moment ago."""
        if not (self._last and self._crop and self._skipper.may_skip(t_s)):
            return None
        return self._skipper.carry(
            self.refiner(Pyramid(picture, self._crop, PATCHES_SHARE), self._guess)
        )

    def _locate(self, picture: Picture, t_s: float) -> Refined | None:
        """The mesh, where the patient was or else wherever they are found, and then the refiner."""
        elapsed_s, self._meshed_s = t_s - self._meshed_s, t_s
        fix = self._follow(picture, t_s, elapsed_s)
        if fix is None:
            self._last = None
            fix = self._find_patient(picture, t_s)
            if fix is None:
                return None
            self._crop = fix.crop
        if len(fix.views) > 1:
            bias = fix.points - fix.views[0]
            self._bias = self._bias + _MIRROR_SHARE * (bias - self._bias) if self._last else bias
            self._mirrored_s = t_s
        self._guess = fix.views[0] + self._bias
        refined, person = self.refiner(fix.pyramid, self._guess), self._lock.person
        if shows_a_face(refined):
            self._shown_s = t_s
            self._lock.keep(fix.pyramid, fix.crop, self._guess, is_clear(refined), t_s)
        if self._lock.person != person:
            self._last, self._visibility, self._poster = None, VisibilityEstimator(), PosterCheck()
        if self._lock.suspects_another or t_s - self._shown_s > _HIDDEN_S:
            self._last = None
            self._search = LostFaceSearch()
            return None
        self._skipper.start(refined, t_s)
        return refined

    def _prefer_the_living(self, picture: Picture) -> None:
        for fix in self._faces(picture, PASSES[:2], besides=filter(None, [self._crop])):
            refined = self.refiner(fix.pyramid, fix.points)
            if is_clear(refined) and self._poster.shows_life(fix.crop, refined.points):
                self._lock.release()
                self._crop, self._last, self._poster = fix.crop, None, PosterCheck()
                self._poster.alive, self._other_faces = True, OtherFaces()
                return

    def _follow(self, picture: Picture, t_s: float, elapsed_s: float) -> _MeshFit | None:
        if self._crop is None or self._last is None:
            return None
        ways = _BOTH_WAYS if t_s - self._mirrored_s >= _MIRROR_EVERY_S else (False,)
        fix = self._fit(picture, self._crop, ways)
        if fix and self._crop.distance(fix.crop) > _OFF_CENTRE:
            fix = self._fit(picture, fix.crop, ways)
        if fix is None or not self._lock.recognises(fix.pyramid, fix.crop, fix.views[0], True):
            return None
        share = share_to_follow(self._crop.distance(fix.crop) / _CROP_NOISE, elapsed_s / 4)
        self._crop = self._crop.toward(fix.crop, float(share))
        self._search = LostFaceSearch()
        return fix

    def _find_patient(self, picture: Picture, t_s: float) -> _MeshFit | None:
        if self.choice and self._lock.vacant:
            return self._choose(picture, t_s)
        stranger = None
        for fix in self._faces(picture, self._search.passes(picture, t_s, self._crop)):
            if self._lock.recognises(fix.pyramid, fix.crop, fix.views[0], False):
                return fix
            stranger = stranger or fix
        if stranger and self.choice:
            stranger = self._choose(picture, t_s)
        return stranger if stranger and self._lock.yields_to_stranger(t_s) else None

    def _choose(self, picture: Picture, t_s: float) -> _MeshFit | None:
        assert self.choice
        if t_s - self._chosen_s < _CHOOSE_EVERY_S:
            return None
        self._chosen_s, found = t_s, self._everyone(picture)
        if len(found) < self.choice:
            return None
        self._chosen = self._chosen or (self._lock.person, len(found))
        return found[self.choice - 1]

    def _faces(
        self, picture: Picture, passes: Iterable[DetectorPass], besides: Iterable[Crop] = ()
    ) -> Iterator[_MeshFit]:
        """Each face that the mesh and the refiner confirm, once."""
        for crop in self._finder.candidates(picture, passes, besides):
            fix = self._fit(picture, crop, _BOTH_WAYS, insist=False)
            fix = fix and self._fit(picture, fix.crop, _BOTH_WAYS, insist=False)
            fix = fix and self._fit(picture, fix.crop, _BOTH_WAYS)
            if fix and shows_a_face(self.refiner(fix.pyramid, fix.points)):
                yield fix

    def _fit(
        self, picture: Picture, crop: Crop, ways: tuple[bool, ...], insist: bool = True
    ) -> _MeshFit | None:
        pyramid = Pyramid(picture, crop)
        views, confidence = self.mesh.named(pyramid, crop, ways)
        if confidence < (_PRESENT if insist else _PRESENT / 10):
            return None
        points = (views[0] + views[-1]) / 2
        return _MeshFit(pyramid, crop_around(points), views, points)
