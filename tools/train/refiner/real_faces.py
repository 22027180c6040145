"""Tiles of the London and Canada photos, labelled by the sets' own points and by the mesh."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.live.capture.photo import read_photo
from hemiface.tracking.crop import Pyramid
from hemiface.tracking.face import Picture
from hemiface.tracking.finder import PASSES, FaceFinder
from hemiface.tracking.landmarks import PAIRED, rows
from hemiface.tracking.mesh import Mesh, crop_around
from hemiface.tracking.patches import EYE, MOUTH
from tools.evaluate import london
from tools.simulate.draped.sitters import read_sitter
from tools.train.refiner.split import learning_sitters
from tools.train.refiner.tile import PX_PER_MM, Tiles, cut

# A portrait is this many pixels square, with the point midway between the eyes at its centre.
PORTRAIT_PX = 480

_BROW = rows(*PAIRED[:5])
_IRIS_RIM = rows("iris_outer", "iris_inner")


def tiles() -> Tiles:
    mesh, finder = Mesh("cpu"), FaceFinder()
    sitters = [read_sitter(name) for name in learning_sitters()]
    photos = [read_photo(sitter.photo) for sitter in sitters]
    guesses = [_track(photo, mesh, finder) for photo in photos]
    marks = [cv2.transform(sitter.marks[None], sitter.to_photo)[0] for sitter in sitters]
    sizes = np.array([np.hypot(*sitter.to_photo[0, :2]) for sitter in sitters])[:, None, None]
    residuals = np.array([_residual(*pair) for pair in zip(guesses, marks, strict=True)])
    usual = (residuals / sizes).mean(axis=0) * sizes

    # The sets' points say what each name means, as they do on the draped heads. They are noisy, so
    # only part of how one face differs from the mesh's guess is believed.
    labelled = []
    for sitter, photo, points, shift, own in zip(
        sitters, photos, guesses, usual, residuals - usual, strict=True
    ):
        points[:, :2] += shift + 0.6 * own
        points[_BROW, :2] += 0.3 * own[_BROW]
        labelled.append((photo, points))
        if sitter.photo.parent == london.FOLDER:
            photo = read_photo(sitter.photo.with_stem(sitter.photo.stem.replace("rest", "smile")))
            points = _track(photo, mesh, finder)
            points[:, :2] += shift
            points[_BROW, :2] += 0.8 * own[_BROW]
            labelled.append((photo, points))
    return {
        patch: [tile for pair in labelled for tile in cut(*pair, patch, real=True)]
        for patch in (EYE, MOUTH)
    }


def portraits() -> list[Picture]:
    """Each sitter's head at the tiles' scale, for the real hair, skin and cloth of covers."""
    found, half_mm = [], PORTRAIT_PX / PX_PER_MM / 2
    to_mm = np.array([[1 / PX_PER_MM, 0, -half_mm], [0, -1 / PX_PER_MM, half_mm], [0, 0, 1]])
    for sitter in map(read_sitter, learning_sitters()):
        portrait = cv2.warpAffine(
            read_photo(sitter.photo),
            sitter.to_photo @ to_mm,
            (PORTRAIT_PX, PORTRAIT_PX),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        found.append(np.asarray(portrait, np.uint8))
    return found


def _track(photo: Picture, mesh: Mesh, finder: FaceFinder) -> NDArray[np.float32]:
    crop, found = next(finder.candidates(photo, PASSES)), []
    for _ in range(4):
        found.append(mesh.named(Pyramid(photo, crop), crop, (False, True))[0].mean(axis=0))
        crop = crop_around(found[-1])
    return np.mean(found[1:], axis=0)


def _residual(points: NDArray[np.float32], marked: NDArray[np.float64]) -> NDArray[np.float64]:
    """From the mesh's points to the set's, and straight up or down to its outlines."""
    residual = np.zeros((len(points), 2))
    for side in range(2):
        own = {name: marked[numbers[side]] for name, numbers in london.NUMBERS.items()}
        for name in ("eye_outer", "eye_inner", "corner"):
            residual[rows(name)[side]] = own[name] - points[rows(name)[side], :2]
        residual[_IRIS_RIM[side]] = own["iris_rim"] - points[_IRIS_RIM[side], :2]
        residual[_IRIS_RIM[side], 1] = 0
        residual[rows("iris")[side]] = residual[_IRIS_RIM[side]].mean(axis=0)
        for lid in ("upper", "lower"):
            outline = np.vstack([own["eye_outer"], own[f"{lid}_lid"], own["eye_inner"]])
            at = rows(f"lid_{lid}_outer", f"lid_{lid}", f"lid_{lid}_inner")[side]
            residual[at, 1] = _height(outline, points[at, 0]) - points[at, 1]
        at = _BROW[side]
        residual[at, 1] = _height(own["brow_top"], points[at, 0]) - points[at, 1]
        # The set's brows taper to points at their ends, where the mesh's do not.
        residual[at[[0, -1]], 1] = residual[at[[1, -2]], 1]
    return residual


def _height(outline: NDArray[np.float64], x: NDArray[np.float32]) -> NDArray[np.float64]:
    order = outline[:, 0].argsort()
    return np.interp(x, outline[order, 0], outline[order, 1])
