"""What patients have and young sitters lack: wrinkles, faint brows, glasses, beards and covers."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from tools.train.refiner.paint import Mask, arcs, blend, clouds, rounded, smooth, strokes
from tools.train.refiner.tile import BROW, INNER, LOWER, OUTER, PX_PER_MM, UPPER, Tile

MM = PX_PER_MM


def skin(tile: Tile) -> NDArray[np.float64]:
    return np.percentile(tile.pixels[::10, 20:100:10].reshape(-1, 3), 60, axis=0)


def age_eye(tile: Tile, rng: Generator) -> None:
    points, colour = tile.points, skin(tile)
    if rng.random() < 0.4:  # Sparse, fair or grey brows.
        band = smooth(strokes(tile, points[None, BROW] + (0, 2 * MM), int(11 * MM)), 2.5)
        band[int(points[UPPER, 1].min() - 3 * MM) :] = 0
        bald = cv2.blur(cv2.dilate(tile.pixels, np.ones((13, 3), np.uint8)), (9, 9))
        fade = rng.uniform(0.2, 0.78) + 0.15 * clouds(tile, rng, (9, 9))
        blend(tile, cv2.convertScaleAbs(bald, alpha=0.94), band * np.clip(fade, 0, 0.9))
    if rng.random() < 0.5:
        forehead = points[2] + np.outer(-np.cumsum(rng.uniform(3, 8, 4)), (0, MM)) - (35 * MM, -MM)
        bags = points[LOWER[1]] + np.outer(np.cumsum(rng.uniform(2, 5, 2)), (0, MM)) - (13 * MM, 3)
        feet = points[OUTER] + rng.normal((3, 0), (2, 4), (4, 2)) * MM
        frown = points[[4]] + rng.normal((-4, -8), 3, (1, 2)) * MM
        fold = points[[INNER]] + rng.normal((0, -4), 1.5, (1, 2)) * MM
        runs = (
            [(60, 2)] * 4 + [(28, 0)] * 2 + [(12, -4), (13, 0), (12, 4), (9, 7), (0, 18), (33, 2)]
        )
        bows = [(0, -3)] * 4 + [(0, 3)] * 2 + [(0, 0)] * 5 + [(0, -6)]
        paths = arcs(
            np.vstack([forehead, bags, feet, frown, fold]),
            rng.normal(runs, 2) * MM,
            rng.normal(bows, 0.7) * MM,
        )
        _crease(tile, rng, paths, colour)
    if rng.random() < 0.2:  # Dark or reddened sockets.
        socket = rounded(points[UPPER[1]], rng.uniform((14, 6), (22, 14)) * MM, 0, 2)
        mask = smooth(strokes(tile, socket, -1), 4) * rng.uniform(0.1, 0.45)
        blend(tile, colour * rng.uniform(0, (0.4, 0.4, 0.7)), mask)


def glasses(tile: Tile, rng: Generator) -> None:
    centre = tile.points[[INNER, OUTER]].mean(axis=0) + rng.normal((2, 3), (2, 3)) * MM
    half = rng.uniform((22, 12), (28, 21)) * MM
    rim = rounded(centre, half, rng.normal(0, 0.06), rng.uniform(2, 5))
    glare = np.clip(0.15 * clouds(tile, rng, (6, 6)) + rng.uniform(-0.1, 0.15), 0, 0.5)
    blend(tile, rng.uniform(0, 230) + rng.uniform(0, 25, 3), strokes(tile, rim, -1) * glare)
    arms = centre + np.array([[[1, -0.4], [1.6, -0.5]], [[-1, -0.3], [-1.6, -0.3]]]) * half
    thickness = int(rng.choice([1, 1, 2, 3, 4, 6]))
    frame = np.maximum(strokes(tile, rim, thickness, closed=True), strokes(tile, arms, thickness))
    colour = rng.uniform(0, 60, 3) + (rng.random() < 0.3) * rng.uniform(0, 170)
    blend(tile, colour, frame * rng.uniform(0.6, 1))


def age_mouth(tile: Tile, rng: Generator) -> None:
    corner, colour = tile.points[0], skin(tile)
    if rng.random() < 0.4:  # Pale lips, or lipstick.
        luma = cv2.cvtColor(tile.pixels, cv2.COLOR_BGR2GRAY)
        tinted = cv2.merge([cv2.convertScaleAbs(luma, alpha=c / colour.mean()) for c in colour])
        share = rng.uniform(-1, 0.9)
        tile.pixels = np.asarray(cv2.addWeighted(tinted, share, tile.pixels, 1 - share, 0))
    if rng.random() < 0.6:
        starts = corner + rng.normal([(0.5, 0.5), (-5, -26), (9, -10), (-6, 12)], 1) * MM
        runs = rng.normal([(3, 11), (14, 28), (0, 25), (-25, 0)], 4) * MM
        bows = rng.normal([(1, -1), (4, -2), (3, 0), (0, 0)], 1) * MM
        _crease(tile, rng, arcs(starts, runs, bows), colour)
    if rng.random() < 0.2:
        x, y = np.arange(tile.pixels.shape[1]), np.arange(tile.pixels.shape[0])[:, None]
        lips = np.clip((corner[0] + 2 * MM - x) / (18 * MM), 0, 1) ** 0.5 * 10 * MM + MM
        beard = np.clip((np.abs(y - corner[1] - MM) - lips) / (3 * MM), 0, 1)
        beard = np.maximum(beard, np.clip((x - corner[0]) / (4 * MM) - 0.5, 0, 1))
        beard = beard * np.clip((y - corner[1]) / (4 * MM) + rng.uniform(1, 6), 0, 1)
        hairs = np.clip(rng.uniform(0.2, 0.8) + 0.25 * clouds(tile, rng, (100, 35)), 0, 1)
        blend(tile, _hair_colour(rng), beard * hairs)


def cover(tile: Tile, rng: Generator) -> None:
    """Put a patch, mask, hand or fringe on or near the points, and note what it hides."""
    points, kind = tile.points, rng.choice(["cloth", "hand", "hair"], p=[0.5, 0.25, 0.25])
    is_eye = len(points) > 1
    centre = points[rng.choice([2, UPPER[1], UPPER[1]]) if is_eye else 0]
    angle = rng.uniform(0, np.pi)
    along, across = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    if kind == "hair" and is_eye:
        tips = np.column_stack([rng.uniform(-10, 130, 260), rng.normal(0, 3 * MM, 260)])
        tips[:, 1] += (
            points[2, 1] + rng.uniform(-16, 16) * MM + rng.normal(0, 0.2) * (tips[:, 0] - 60)
        )
        runs = rng.normal((rng.normal(0, 40), -140), 9, (260, 2))
        paths = arcs(tips, runs, rng.normal(0, 3, (260, 2)))
        mask, colour = smooth(strokes(tile, paths, 1), 0.8), _hair_colour(rng)
        shade = 1 + 0.25 * clouds(tile, rng, (60, 4))
    elif kind == "hand":
        width = rng.uniform(14, 19) * MM
        tips = centre + rng.normal(0, 12, 2) * MM + np.outer(np.arange(4) - 1.5, across * width)
        tips += np.outer(rng.normal(-22, 7, 4), along * MM)
        paths = np.stack([tips, tips + along * 200], axis=1)
        mask, colour = strokes(tile, paths, int(width)), skin(tile) * rng.uniform(0.75, 1.2)
        gaps = smooth(strokes(tile, paths + across * width / 2, 2), rng.uniform(1, 3))
        shade = 1 - rng.uniform(0.2, 1) * gaps + 0.05 * clouds(tile, rng, (8, 8))
    else:
        half = rng.uniform((18, 9), (50, 35)) * MM
        outline = rounded(
            centre + rng.normal(0, 9, 2) * MM, half, rng.normal(0, 0.5), rng.uniform(2, 9)
        )
        colours = [rng.uniform(0, 50), rng.uniform(190, 250), rng.uniform(0, 255, 3), skin(tile)]
        mask = strokes(tile, outline, -1)
        colour = np.asarray(colours[rng.integers(4)]) + rng.normal(0, 6, 3)
        cells = (int(rng.integers(2, 20)), int(rng.integers(2, 30)))
        shade = 1 + max(rng.uniform(-0.06, 0.12), 0) * clouds(tile, rng, cells)
    paint = cv2.merge([cv2.convertScaleAbs(shade, alpha=max(c, 0)) for c in colour])
    blend(tile, np.zeros(3), smooth(mask, 3) * rng.uniform(0, 0.5))
    blend(tile, paint, mask)

    x, y = np.clip(points.astype(int), 0, np.array(mask.shape[::-1]) - 1).T
    under = smooth(mask, 2)[y + is_eye * 2 * (np.arange(len(y)) < 5), x]
    tile.covered[:] = [under[1:4].mean(), under[UPPER + LOWER].mean()] if is_eye else under


def _crease(tile: Tile, rng: Generator, paths: NDArray, colour: NDArray) -> None:
    shown = paths[rng.random(len(paths)) < 0.6]
    if len(shown):
        lines = smooth(strokes(tile, shown, int(rng.integers(1, 3))), rng.uniform(0.6, 1.8))
        depth = np.clip(rng.uniform(0.2, 0.6) + 0.2 * clouds(tile, rng, (6, 6)), 0, 0.9)
        blend(tile, colour * 0.3, lines * depth)


def _hair_colour(rng: Generator) -> Mask:
    return (
        rng.uniform(10, 70 if rng.random() < 0.6 else 210) * rng.uniform((0.5, 0.75, 1), 1)
    ).astype("f4")
