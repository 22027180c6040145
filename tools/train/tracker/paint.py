"""Drawing on tiles."""

from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hemiface.tracking.face import Picture
from tools.train.tracker.tile import Tile

Mask = NDArray[np.float32]


def blend(tile: Tile, paint: NDArray[Any], mask: NDArray[Any]) -> None:
    """Lay a colour, or a picture of the tile's size, over the tile."""
    if paint.ndim == 1:
        colour, paint = paint.tolist(), np.empty_like(tile.pixels)
        cv2.rectangle(paint, (0, 0), paint.shape[1::-1], colour, -1)
    share = np.asarray(mask, np.float32)
    tile.pixels = np.asarray(cv2.blendLinear(paint, tile.pixels, share, 1 - share), np.uint8)


def smooth(mask: NDArray[Any], sigma_px: float) -> Mask:
    return np.asarray(cv2.GaussianBlur(np.asarray(mask, np.float32), (0, 0), sigma_px))


def strokes(tile: Tile, paths: NDArray[Any], thickness_px: int, closed: bool = False) -> Mask:
    """A mask of paths shaped (path, point, xy). A thickness of -1 fills them."""
    mask = np.zeros(tile.pixels.shape[:2], np.uint8)
    fixed = list(((paths - 0.5) * 16).astype(np.int32))
    if thickness_px < 0:
        cv2.fillPoly(mask, fixed, (255,), cv2.LINE_AA, 4)
    else:
        cv2.polylines(mask, fixed, closed, (255,), thickness_px, cv2.LINE_AA, 4)
    return mask * np.float32(1 / 255)


def arcs(starts: NDArray[Any], runs: NDArray[Any], bows: NDArray[Any]) -> NDArray[Any]:
    """Bowed paths, from arrays shaped (path, xy)."""
    t = np.linspace(0, 1, 7)[:, None]
    return starts[:, None] + runs[:, None] * t + bows[:, None] * 4 * t * (1 - t)


def rounded(centre: Any, half: Any, angle_rad: float, squareness: float) -> NDArray[Any]:
    """One outline, from an ellipse at a squareness of 2 toward a rectangle."""
    t = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    circle = np.column_stack([np.cos(t), np.sin(t)])
    shape = np.sign(circle) * np.abs(circle) ** (2 / squareness) * half
    cos, sin = np.cos(angle_rad), np.sin(angle_rad)
    return (shape @ [[cos, sin], [-sin, cos]] + centre)[None]


def clouds(tile: Tile, rng: Generator, cells: tuple[int, int]) -> Mask:
    """Smooth noise of about unit spread, with this many cells across and down."""
    coarse = rng.standard_normal(cells[::-1], np.float32)
    return np.asarray(cv2.resize(coarse, tile.pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC))


def tinted(colour: NDArray[Any], shade: NDArray[Any]) -> Picture:
    """A picture of one colour, as bright at each pixel as `shade` says."""
    shade = np.maximum(shade, 0, dtype=np.float32)
    planes = [cv2.convertScaleAbs(shade, alpha=max(level, 0)) for level in colour.tolist()]
    return np.asarray(cv2.merge(planes), np.uint8)


def skin_colour(tile: Tile) -> NDArray[np.float64]:
    samples = np.sort(tile.pixels[::10, 20:100:10].reshape(-1, 3), axis=0)
    return samples[round(0.6 * len(samples))].astype(float)


def hair_colour(rng: Generator) -> NDArray[np.float64]:
    return rng.uniform(10, 70 if rng.random() < 0.6 else 210) * rng.uniform((0.5, 0.75, 1), 1)
