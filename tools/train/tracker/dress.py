"""What patients have and sitters lack, and which hides no point: wrinkles, glasses, beards."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from tools.train.tracker.paint import (
    arcs,
    blend,
    clouds,
    hair_colour,
    rounded,
    skin_colour,
    smooth,
    strokes,
)
from tools.train.tracker.tile import BROW, INNER, LOWER, OUTER, PX_PER_MM, UPPER, Tile

MM = PX_PER_MM


def fade_brow(tile: Tile, rng: Generator) -> None:
    """A sparse, fair or white brow, at times with a bald tail."""
    points = tile.points
    height = int(rng.uniform(11, 26) * MM)
    band = cv2.blur(strokes(tile, points[None, BROW] + (0, rng.uniform(0, 2) * MM), height), (7, 7))
    lid_top = points[UPPER, 1].min()
    above_lid = (lid_top - 2.5 * MM - np.arange(len(band), dtype="f4")) / (2 * MM)
    band = band * np.clip(above_lid, 0, 1)[:, None]
    bald = cv2.blur(cv2.morphologyEx(tile.pixels, cv2.MORPH_CLOSE, np.ones((21, 3))), (7, 7))
    bald = cv2.convertScaleAbs(bald, alpha=rng.uniform(0.96, 1.01))
    outward = np.linspace(-1, 1, band.shape[1], dtype="f4") * rng.uniform(-0.1, 0.35)
    fade = rng.uniform(0.25, 0.92) + 0.12 * clouds(tile, rng, (12, 12)) + outward
    white = rng.random() < 0.1
    blend(tile, bald, band * (fade / 2 + 1.1 if white else np.clip(fade, 0, 0.97)))


def age_eye(tile: Tile, rng: Generator) -> None:
    points, colour = tile.points, skin_colour(tile)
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


def make_up(tile: Tile, rng: Generator) -> None:
    """Shadow on the lids and a heavy line along them, neither of which shuts or opens an eye."""
    points, colour = tile.points, skin_colour(tile)
    upper, lower = (points[[INNER, *lid, OUTER]] for lid in (UPPER, LOWER))
    skin = 1 - strokes(tile, np.vstack([upper, lower[::-1]])[None], -1)
    if rng.random() < 0.7:
        lid = rounded(points[UPPER[1]] - (0, 2 * MM), rng.uniform((13, 4), (19, 9)) * MM, 0, 2)
        shadow = smooth(strokes(tile, lid, -1), rng.uniform(1, 3)) * rng.uniform(0.3, 0.85)
        blend(tile, colour * rng.uniform(0.1, 0.5) + rng.uniform(0, 45, 3), shadow * skin)
    wing = upper[-1] + rng.normal((4, -2), 1.5) * MM * (rng.random() < 0.6)
    line = strokes(tile, np.vstack([upper, wing])[None], int(rng.integers(2, 9)))
    if rng.random() < 0.6:
        line = np.maximum(line, strokes(tile, lower[None], int(rng.integers(1, 6))))
    skin = np.maximum(skin, rng.uniform(-1.5, 0.5))  # At times it smudges the eye too.
    blend(tile, rng.uniform(5, 35) * np.ones(3), smooth(line, 0.6) * skin * rng.uniform(0.7, 1))


def age_mouth(tile: Tile, rng: Generator) -> None:
    corner, colour = tile.points[0], skin_colour(tile)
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
        blend(tile, hair_colour(rng), beard * hairs)


def squeeze(tile: Tile, rng: Generator) -> None:
    """What real shut eyes show and must not be taken for a gap: thick lashes, and tight folds."""
    points, colour = tile.points, skin_colour(tile)
    if points[LOWER[1], 1] - points[UPPER[1], 1] > 0.1 * MM:
        return
    seam = points[[INNER, *UPPER, OUTER]]
    if rng.random() < 0.7:
        lashes = smooth(strokes(tile, seam[None], int(rng.integers(1, 6))), rng.uniform(0.6, 1.6))
        clumps = rng.uniform(0.4, 0.9) + 0.2 * clouds(tile, rng, (40, 25))
        blend(tile, colour * rng.uniform(0.05, 0.4), lashes * np.clip(clumps, 0, 1))
    if rng.random() < 0.6:
        heights = np.array([-5.5, -2.5, 2.5, 5, 8]) + rng.normal(0, 0.7, 5)
        folds = np.repeat(seam[None], 5, axis=0) + rng.normal(0, 0.6, (5, 5, 2))
        folds[..., 1] += np.outer(heights * MM, (0.3, 0.8, 1, 1, 0.7))
        _crease(tile, rng, folds, colour)
        fan = rng.normal([(14, -7), (16, 0), (14, 7), (-7, -6), (-6, 7)], 2) * MM
        _crease(tile, rng, arcs(points[[OUTER] * 3 + [INNER] * 2], fan, 0 * fan), colour)


def shine(tile: Tile, rng: Generator) -> None:
    """Highlights, which on dark skin are stronger than the brow's own edge."""
    cells = (int(rng.integers(3, 10)), int(rng.integers(3, 14)))
    patches = np.clip(clouds(tile, rng, cells) - rng.uniform(0, 0.8), 0, 1)
    pores = 1 + 0.15 * clouds(tile, rng, (60, 60))
    blend(tile, rng.uniform(190, 255, 3), patches * pores * rng.uniform(0.08, 0.35))


def lettering(tile: Tile, rng: Generator) -> None:
    """A caption or a watermark, through which the face shows."""
    mask = np.zeros(tile.pixels.shape[:2], np.uint8)
    text = bytes(rng.integers(48, 123, 14).tolist()).decode()
    origin = rng.integers((-30, 20), (30, 140)).tolist()
    font, size = int(rng.integers(5)), rng.uniform(0.5, 2.2)
    cv2.putText(mask, text, origin, font, size, (255,), round(size * 2.5), cv2.LINE_AA)
    blend(tile, np.full(3, rng.uniform(170, 255)), mask * np.float32(rng.uniform(0.1, 0.4) / 255))


def stray_hairs(tile: Tile, rng: Generator) -> None:
    count = int(rng.integers(2, 16))
    tips = rng.uniform((0, 30), (140, 130), (count, 2))
    runs = rng.normal((rng.normal(0, 50), -150), 20, (count, 2))
    hairs = strokes(tile, arcs(tips, runs, rng.normal(0, 8, (count, 2))), 1)
    blend(tile, hair_colour(rng), hairs * rng.uniform(0.2, 0.6))


def oxygen_mask(tile: Tile, rng: Generator) -> None:
    """Clear plastic, with a rim beyond the corner, some mist and some glints."""
    half = rng.uniform((34, 45), (48, 65)) * MM
    centre = tile.points[0] + np.array([rng.uniform(7, 22), rng.normal(-8, 8)]) * MM - (half[0], 0)
    rim = rounded(centre, half, rng.normal(0, 0.15), rng.uniform(1.8, 3))
    mist = rng.uniform(0.1, 0.38) + 0.06 * clouds(tile, rng, (6, 6))
    starts = rng.uniform(0, 100, (3, 2))
    glints = arcs(starts, rng.normal((0, 30), 14, (3, 2)), rng.normal(0, 3, (3, 2)))
    edges = strokes(tile, rim, int(rng.integers(2, 7)), closed=True) + strokes(tile, glints, 1)
    share = strokes(tile, rim, -1) * mist + smooth(edges, 0.8) * rng.uniform(0.15, 0.45)
    blend(tile, rng.uniform((190, 215, 160), (245, 255, 235)), np.clip(share, 0, 0.85))


def cannula(tile: Tile, rng: Generator) -> None:
    """A thin tube from under the nose to the ear."""
    start = tile.points[0] + np.array([-28, rng.uniform(-22, -13)]) * MM
    path = arcs(start[None], rng.normal([(85, -14)], 6) * MM, rng.normal([(0, 4)], 2) * MM)
    tube = strokes(tile, path, int(rng.integers(3, 7))) * rng.uniform(0.4, 0.95)
    blend(tile, rng.uniform((190, 215, 160), (250, 255, 245)), tube)


def _crease(tile: Tile, rng: Generator, paths: NDArray, colour: NDArray) -> None:
    shown = paths[rng.random(len(paths)) < 0.6]
    if len(shown):
        lines = smooth(strokes(tile, shown, int(rng.integers(1, 3))), rng.uniform(0.6, 1.8))
        depth = np.clip(rng.uniform(0.2, 0.6) + 0.2 * clouds(tile, rng, (6, 6)), 0, 0.9)
        blend(tile, colour * 0.3, lines * depth)
