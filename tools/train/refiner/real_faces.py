"""Tiles of the London faces, labelled by the set's own points and by the mesh."""

import numpy as np
from numpy.typing import NDArray

from hemiface.capture.photo import read_photo
from hemiface.tracking.crop import Pyramid
from hemiface.tracking.face import Picture
from hemiface.tracking.finder import LOOKS, Finder
from hemiface.tracking.landmarks import PAIRED, rows
from hemiface.tracking.mesh import Mesh, crop_around
from hemiface.tracking.patches import EYE, MOUTH, Patch
from tools.evaluate import london
from tools.train.refiner.tile import Tile, cut

_BROW = rows(*PAIRED[:5])
_IRIS_RIM = rows("iris_outer", "iris_inner")


def tiles() -> dict[Patch, list[Tile]]:
    mesh, finder = Mesh("cpu"), Finder()
    marked = {k: v for k, v in london.marked().items() if k not in london.held_out()}
    photos = {
        (sitter, pose): read_photo(london.FOLDER / f"{sitter}_{pose}.jpg")
        for sitter in marked
        for pose in ("rest", "smile")
    }
    points = {key: _track(photo, mesh, finder) for key, photo in photos.items()}

    # The mesh says what each name means, and the set's points how this face differs from its guess.
    # Both are noisy, so they meet part way. The mesh's iris is too wide on every face.
    residuals = np.array([_residual(points[sitter, "rest"], marked[sitter]) for sitter in marked])
    usual = residuals.mean(axis=0)
    for sitter, residual in zip(marked, residuals - usual, strict=True):
        points[sitter, "rest"][:, :2] += 0.5 * residual
        points[sitter, "rest"][_BROW, :2] += 0.3 * residual[_BROW]
        points[sitter, "smile"][_BROW, :2] += 0.7 * residual[_BROW]
        for pose in ("rest", "smile"):
            points[sitter, pose][_IRIS_RIM, 0] += usual[_IRIS_RIM, 0]
    return {
        patch: [tile for key in photos for tile in cut(photos[key], points[key], patch, real=True)]
        for patch in (EYE, MOUTH)
    }


def _track(photo: Picture, mesh: Mesh, finder: Finder) -> NDArray[np.float32]:
    crop, found = next(finder.candidates(photo, LOOKS)), []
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
