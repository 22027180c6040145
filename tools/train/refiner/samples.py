"""An endless supply of patches: tiles warped and dressed, then seen by many poor cameras."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hemiface.tracking.patches import EYE, Patch
from tools.train.refiner import deform, dress
from tools.train.refiner.tile import INNER, IRIS, LOWER, OUTER, PX_PER_MM, UPPER, Tile

_REAL_SHARE = 0.6
# Dressing a tile costs more than learning from it, so each is seen about this often.
_VIEWS_PER_TILE = 8
_POOL = 1500
# Shut lids are taught as overlapping, which the tracker reads as no gap. Taught as just touching,
# half of all shut eyes would read as open.
_OVERLAP_MM = 0.4
# Spreads of blur that still leave a lid's margin to be found, and that surely do not.
_SHARP_MM, _BLURRED_MM = 1.9, 2.8


@dataclass(frozen=True)
class Batch:
    pixels: NDArray[np.uint8]
    points: NDArray[np.float32]
    weights: NDArray[np.float32]  # 0 for a point that cannot be seen
    flags: NDArray[np.float32]  # covered for each region, then blurred; NaN where doubtful


class Supply:
    def __init__(self, patch: Patch, real: list[Tile], simulated: list[Tile], seed: int) -> None:
        self._patch, self._real, self._simulated = patch, real, simulated
        self._rng = np.random.default_rng(seed)
        self._pool = [self._dressed() for _ in range(_POOL)]
        self._oldest = 0
        width, height = patch.size_px
        self._noise = self._rng.standard_normal((256, height, width, 3), np.float32)
        self._noise[::2] = self._noise[::2, :, :, :1]
        self._light = np.array([_light(self._rng, patch) for _ in range(1024)])

    def batch(self, size: int) -> Batch:
        for _ in range(size // _VIEWS_PER_TILE):
            self._pool[self._oldest] = self._dressed()
            self._oldest = (self._oldest + 1) % _POOL
        tiles = [self._pool[k] for k in self._rng.integers(_POOL, size=size)]
        points = np.array([tile.points for tile in tiles])
        covered = np.array([tile.covered for tile in tiles])
        matrices = self._placements(points)
        pixels, blur_mm = self._photograph(tiles, matrices)

        weights = np.ones(points.shape[:2], np.float32) * (covered[:, -1:] < 0.5)
        if self._patch is EYE:
            weights[:, :5] = covered[:, :1] < 0.5
            gap_mm = (points[:, LOWER[1], 1] - points[:, UPPER[1], 1]) / PX_PER_MM
            weights[:, IRIS] *= np.clip(gap_mm / 4 - 0.25, 0.02, 1)[:, None]
            rolled_up = points[:, IRIS][:, 0, 1] < points[:, UPPER[1], 1] - 4 * PX_PER_MM
            weights[rolled_up, IRIS] *= 0.1
            shut = np.flatnonzero(gap_mm < 0.05)[:, None]
            points[shut, UPPER, 1] += _OVERLAP_MM * PX_PER_MM / 2
            points[shut, LOWER, 1] -= _OVERLAP_MM * PX_PER_MM / 2
        blurred = np.interp(blur_mm, (_SHARP_MM, _BLURRED_MM), (0.25, 0.75))
        flags = np.column_stack([covered, blurred])
        flags = np.where(flags <= 0.25, 0, np.where(flags >= 0.75, 1, np.nan))
        points = points @ matrices[:, :, :2].transpose(0, 2, 1) + matrices[:, None, :, 2]
        return Batch(pixels, points.astype(np.float32), weights, flags.astype(np.float32))

    def _dressed(self) -> Tile:
        rng = self._rng
        tiles = self._real if rng.random() < _REAL_SHARE else self._simulated
        tile = tiles[rng.integers(len(tiles))].copy()
        if self._patch is EYE:
            steps = [
                (deform.turn_gaze, 0.3 * tile.real),
                (deform.lower_lid, 0.5 * tile.real),
                (deform.move_brow, 0.8 if tile.real else 0.3),
                (dress.age_eye, 0.8),
                (dress.glasses, 0.17),
                (dress.cover, 0.14),
            ]
        else:
            steps = [
                (deform.open_mouth, 0.2 * tile.real),
                (deform.purse, 0.15 * tile.real),
                (deform.move_corner, 0.85 if tile.real else 0.4),
                (dress.age_mouth, 0.8),
                (dress.cover, 0.12),
            ]
        for step, chance in steps:
            if rng.random() < chance:
                step(tile, rng)
        return tile

    def _placements(self, points: NDArray[np.float32]) -> NDArray[np.float64]:
        """Maps from tile to patch, as far off as the mesh may put them."""
        rng, patch, size = self._rng, self._patch, len(points)
        is_eye = patch is EYE
        anchors = points[:, [INNER, OUTER]].mean(axis=1) if is_eye else points[:, 0]
        angle = rng.normal(0, 0.09 if is_eye else 0.15, size)
        cos, sin = np.cos(angle), np.sin(angle)
        axes = np.array([[cos, -sin], [sin, cos]]).transpose(2, 0, 1)
        axes = axes * np.exp(rng.normal(0, 0.07, (size, 1, 1)) + rng.normal(0, 0.05, (size, 1, 2)))
        axes /= patch.mm_per_px * PX_PER_MM
        miss = rng.normal(0, 2.2 if is_eye else 4.5, (size, 2)) / patch.mm_per_px
        shift = patch.anchor_px + miss - (axes @ anchors[..., None])[..., 0]
        return np.concatenate([axes, shift[..., None]], axis=2)

    def _photograph(
        self, tiles: list[Tile], matrices: NDArray[np.float64]
    ) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
        rng, patch, size = self._rng, self._patch, len(tiles)
        centred = matrices.copy()  # OpenCV counts from pixels' centres.
        centred[:, :, 2] += matrices[:, :, :2].sum(axis=2) / 2 - 0.5
        blur_mm = np.where(
            rng.random(size) < 0.07, rng.uniform(1.5, 5.5, size), rng.uniform(-0.9, 1.4, size)
        )
        streak = np.exp(rng.normal(0, 0.15, size))
        saturation = np.where(rng.random(size) < 0.1, 0, rng.uniform(0.5, 1.4, size))[:, None, None]
        colours = saturation * np.eye(3) + (1 - saturation) * np.array([0.11, 0.59, 0.3])
        colours *= np.exp(rng.normal(0, 0.08, (size, 3, 1))) / 255
        gamma, haze = np.exp(rng.normal(0.05, 0.3, size)), rng.exponential(0.03, size)
        exposure = 255 * np.exp(np.minimum(rng.normal(-0.1, 0.45, size), 0.45))
        noise = np.minimum(rng.exponential(2.0, size), 9) * np.sqrt(exposure / 255)
        lights, grains = rng.integers(1024, size=size), rng.integers(256, size=size)
        quality = rng.integers(25, 400, size).tolist()

        out = np.empty((size, *patch.size_px[::-1], 3), np.uint8)
        for k, tile in enumerate(tiles):
            view = cv2.warpAffine(
                tile.pixels, centred[k], patch.size_px, borderMode=cv2.BORDER_REPLICATE
            )
            view = cv2.transform(view.astype(np.float32), colours[k])
            if blur_mm[k] > 0.3:
                sigma = blur_mm[k] / patch.mm_per_px
                view = cv2.GaussianBlur(view, (0, 0), sigma * streak[k], sigmaY=sigma / streak[k])
            elif blur_mm[k] < -0.6:  # Phones sharpen.
                view = cv2.addWeighted(view, 1.7, cv2.blur(view, (3, 3)), -0.7, 0)
            view = np.maximum(view, 1e-3) ** np.float32(gamma[k]) * self._light[lights[k]]
            grain = self._noise[grains[k]]
            level = haze[k] * exposure[k]
            cv2.addWeighted(view, exposure[k], grain, noise[k], level, out[k], cv2.CV_8U)
            if quality[k] < 80:
                packed = cv2.imencode(".jpg", out[k], [cv2.IMWRITE_JPEG_QUALITY, quality[k]])[1]
                out[k] = cv2.imdecode(packed, cv2.IMREAD_COLOR)
        return out, blur_mm


def _light(rng: Generator, patch: Patch) -> NDArray[np.float32]:
    """Uneven light, at times with the edge of a shadow."""
    cells = int(rng.integers(2, 6))
    field = cv2.resize(
        rng.normal(0, rng.uniform(0, 0.3), (cells, cells)),
        patch.size_px,
        interpolation=cv2.INTER_CUBIC,
    )
    if rng.random() < 0.2:
        edges = cv2.resize(rng.normal(0, 1, (3, 3)), patch.size_px, interpolation=cv2.INTER_CUBIC)
        field = field + rng.uniform(0.1, 0.35) * (np.tanh(edges * rng.uniform(2, 12)) - 0.5)
    return np.exp(field).astype(np.float32)[..., None].repeat(3, axis=2)
