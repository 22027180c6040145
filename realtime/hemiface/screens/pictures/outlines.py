"""The regions' outlines as smooth curves through a face's points."""

from functools import cache
from math import nan

import numpy as np

from hemiface.screens.pictures.movement_map import skin_outline
from hemiface.tracking.landmarks import OUTLINES
from hemiface.vocabulary import SKIN_REGIONS, Region

BREAK = np.full((1, 2), nan)


@cache
def _spline(count: int) -> np.ndarray:
    """Turns `count` points into a Catmull-Rom curve through them."""
    knots = np.eye(count)[np.clip(np.arange(-1, count + 1), 0, count - 1)]
    t = np.arange(3)[:, None] / 3
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    weights = t ** np.arange(4) @ basis
    return np.vstack([*(weights @ knots[i : i + 4] for i in range(count - 1)), knots[-1]])


def outline(points: np.ndarray, region: Region, side: int) -> np.ndarray:
    """It ends in a BREAK, so that outlines can be joined into one path."""
    if region in SKIN_REGIONS:
        return np.vstack([skin_outline(points, region, side), BREAK])
    path = points[OUTLINES[region][side]]
    # Eye and mouth have a corner half way round, which must stay sharp.
    half = len(path) // 2
    pieces = [path] if region == "brow" else [path[: half + 1], path[half:]]
    return np.vstack([*(_spline(len(piece)) @ piece for piece in pieces), BREAK])


def middle(points: np.ndarray, region: Region, side: int) -> np.ndarray:
    """Where a region is marked. The mouth is marked at its corner."""
    path = outline(points, region, side)[:-1]
    return path[len(path) // 2] if region == "mouth" else (path.min(axis=0) + path.max(axis=0)) / 2
