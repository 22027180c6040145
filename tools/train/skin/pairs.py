"""An endless supply of pairs: one side at rest and in a movement, through one poor camera."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hemiface.tracking.patches import HALF_FACE
from tools.train.skin.sittings import MARGIN_MM, PX_PER_MM, RESTS, Sitting, photographed
from tools.train.tracker.tile import Labelled

_WIDTH, _HEIGHT = HALF_FACE.size_px
_X, _Y = np.meshgrid(np.arange(_WIDTH, dtype=np.float32), np.arange(_HEIGHT, dtype=np.float32))
_NOSE_X, _NOSE_Y = HALF_FACE.anchor_px
# About where in the patch the cheek, the chin and each cell of the map lie.
_PLACES_PX = np.vstack(
    [[(38, 96), (13, 156)], np.mgrid[4:_HEIGHT:8, 4:_WIDTH:8][::-1].reshape(2, -1).T]
)
_PLACES = (_PLACES_PX[:, 1], _PLACES_PX[:, 0])
_NOISE = np.random.default_rng(0).standard_normal((1024, 256), np.float32)
_REAL_SHARE = 0.3


def supply(
    sittings: Sequence[Sitting], photos: Sequence[Labelled], seed: int, size: int
) -> Iterator[list[NDArray]]:
    """Pictures shaped (pair, rest or now, row, column), and how far the spots and cells moved."""
    rng = np.random.default_rng(seed)

    def draw() -> Sitting:
        if photos and rng.random() < _REAL_SHARE:
            return photographed(photos[rng.integers(len(photos))])
        return sittings[rng.integers(len(sittings))]

    while True:
        pixels, moved_mm = zip(*(_pair(draw(), rng) for _ in range(size)), strict=True)
        yield [np.array(pixels), *np.split(np.array(moved_mm, np.float32), [3], axis=1)]


def _pair(sitting: Sitting, rng: Generator) -> tuple[list[NDArray], NDArray]:
    frames, side = len(sitting.tiles), rng.integers(2)
    real, now = frames == 1, rng.integers(frames)
    rest = rng.integers(min(RESTS, frames) if rng.random() < 0.85 else frames)
    moved_mm = sitting.places_mm[now, side] - sitting.places_mm[rest, side]

    # Where the patch is put differs from face to face, and a little from frame to frame.
    usual = rng.normal(0, (0.04, 0.04, 0.02, 1.5, 2))
    x, y, (brow_before, _) = _placed(usual, sitting.eyes_px[rest, side])
    views = [_view(sitting.tiles[rest, side], x, y)]
    jitter = rng.laplace(0, (0.005, 0.004, 0.006, 0.4, 0.35))
    x, y, (brow, lid) = _placed(usual + jitter, sitting.eyes_px[now, side])
    # The brow is followed in the patch, and the rest in the head's own frame.
    brow_mm = (brow - brow_before) * (1, -1)
    out, up = np.zeros((2, *_X.shape), np.float32)
    # Skin moves in more ways than the simulator's muscles pull it.
    if rng.random() < (0.7 if real else 0.2):
        out, up = _bump(rng)
    if rng.random() < (0.7 if real else 0.15):
        lift_mm = max(rng.uniform(-5, 12 if real else 4), 0.5 * (brow[1] - lid[1]))
        up, brow_mm[1] = up + _lift(lift_mm, brow, lid[1], rng), brow_mm[1] + lift_mm
    moved_mm = moved_mm + np.column_stack([out[_PLACES], up[_PLACES]])
    views.append(_view(sitting.tiles[now, side], x - PX_PER_MM * out, y + PX_PER_MM * up))

    if not real and rng.random() < 0.5:  # Lines, stubble and spots that the sitter does not have.
        views = _marked(views, moved_mm, rng)
    if rng.random() < 0.3:
        _fade(views[0], brow_before[1], lid[1])
        _fade(views[1], brow_before[1] - brow_mm[1], lid[1])
    if rng.random() < (0.7 if real else 0.3):
        views[1] *= np.exp(_clouds(rng, (3, 6)) * rng.exponential(0.05))
    moved_mm = np.insert(moved_mm, 2, brow_mm, axis=0)
    if rng.random() < 0.12:
        for which in ([0], [1], [1], [0, 1])[rng.integers(4)]:
            hidden = _cover(views[which], rng)
            at_brow = hidden[int(np.clip(brow[1], 0, 99)), int(np.clip(brow[0], 0, _WIDTH - 1))]
            moved_mm += rng.normal(0, 5, 2) * np.insert(hidden[_PLACES], 2, at_brow)[:, None]
    return _photographed(views, rng), moved_mm


def _placed(change: NDArray, points_px: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Where in the tile each pixel of the patch comes from, and where points then lie."""
    wider, taller, turn, right, down = change.tolist()

    def shift(x: NDArray, y: NDArray) -> tuple[NDArray, NDArray]:
        x, y = x - _NOSE_X, y - _NOSE_Y
        return wider * x - turn * y + right, taller * y + turn * x + down

    dx, dy = shift(_X, _Y)
    found = points_px
    for _ in range(2):
        found = points_px - np.column_stack(shift(*found.T))
    return (_X + dx + MARGIN_MM) * PX_PER_MM, (_Y + dy + MARGIN_MM) * PX_PER_MM, found


def _lift(lift_mm: float, brow: NDArray, lid_y: float, rng: Generator) -> NDArray:
    """The brow rises as a whole: the skin below it stretches, and the forehead gathers."""
    top = brow[1] - lift_mm
    heights = [top - rng.uniform(25, 50), top - 2, min(top + 6, lid_y - 3), lid_y - 1]
    across = 1 + rng.normal(0, 0.006) * (_X - brow[0]) - rng.uniform(0, 3e-4) * (_X - brow[0]) ** 2
    return (lift_mm * np.interp(_Y, heights, [0, 1, 1, 0]) * across).astype(np.float32)


def _fade(view: NDArray, brow_y: float, lid_y: float) -> None:
    """Leaves a quarter of the brow's contrast."""
    bald = cv2.blur(cv2.morphologyEx(view, cv2.MORPH_CLOSE, np.ones((13, 3))), (5, 5))
    band = np.clip((_Y - brow_y + 9) / 4, 0, 1) * np.clip((lid_y - 3 - _Y) / 2, 0, 1)
    view += 0.75 * band * (bald - view)


def _view(tile: NDArray, x: NDArray, y: NDArray) -> NDArray[np.float32]:
    return np.asarray(cv2.remap(tile, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE), "f4")


def _bump(rng: Generator) -> tuple[NDArray, NDArray]:
    """A smooth pull on the skin, outward and upward, that leaves the nose and the eye alone."""
    (x, y), (wide, tall) = rng.uniform((10, 89), (55, 164)).tolist(), rng.uniform(9, 20, 2).tolist()
    share = np.exp(-0.5 * (((_X - x) / wide) ** 2 + ((_Y - y) / tall) ** 2))
    share *= np.clip(np.hypot(_X / 22, (_Y - 72) / 32) - 0.6, 0, 1) * np.clip((_Y - 66) / 10, 0, 1)
    out, up = rng.normal(0, (1.2, 2)).tolist()
    return out * share, up * share


def _marked(views: list[NDArray], moved_mm: NDArray, rng: Generator) -> list[NDArray]:
    cells = rng.integers(10, 60)
    marks = np.exp(_clouds(rng, (cells, 3 * cells)) * rng.exponential(0.015))
    field = cv2.resize(np.nan_to_num(moved_mm[2:]).reshape(-1, _WIDTH // 8, 2), (_WIDTH, _HEIGHT))
    field = field.astype(np.float32)
    return [views[0] * marks, views[1] * _view(marks, _X - field[..., 0], _Y + field[..., 1])]


def _cover(view: NDArray, rng: Generator) -> NDArray:
    """Lays a hand, a sheet or a tube over the view, and gives what it hides."""
    mask = np.zeros(view.shape, np.uint8)
    start, end = rng.integers((-20, -10), (84, 194), (2, 2)).tolist()
    cv2.line(mask, start, end, (255,), int(rng.integers(4, 60)), cv2.LINE_AA)
    share = mask / np.float32(255)
    level = view.mean() * rng.uniform(0.6, 1.4) if rng.random() < 0.6 else rng.uniform(10, 250)
    paint = level * np.exp(
        0.15 * _clouds(rng, rng.integers(2, 12, 2)) + cv2.blur(share, (7, 7)) - 1
    )
    view += share * (paint - view)
    return cv2.blur(share, (13, 13))


def _clouds(rng: Generator, cells: Sequence[int] | NDArray) -> NDArray:
    coarse = _noise(rng, (cells[1], cells[0]))
    return cv2.resize(coarse, (_WIDTH, _HEIGHT), interpolation=cv2.INTER_CUBIC)


def _noise(rng: Generator, shape: Sequence[int]) -> NDArray:
    top, left = rng.integers((800, 128)).tolist()
    return _NOISE[top : top + shape[0], left : left + shape[1]]


def _photographed(views: list[NDArray], rng: Generator) -> list[NDArray]:
    """The resting picture is mostly an average of several frames."""
    poor = rng.random() < 0.6
    size = rng.uniform(0.6, 1.1) if poor else 1.0
    sensor = round(_WIDTH * size), round(_HEIGHT * size)
    grain = rng.uniform(1, 5.5) if poor else rng.uniform(0.3, 3)
    sharpening, quality = rng.uniform(-0.5, 0.9), int(rng.integers(35, 90 if poor else 200))
    gamma, level = rng.uniform(0.75, 1.25), rng.triangular(25, 90, 200)
    gain = level / views[0].mean().clip(1) ** gamma

    def frame(view: NDArray) -> NDArray:
        small = cv2.resize(view, sensor, interpolation=cv2.INTER_AREA)
        small = cv2.addWeighted(small, 1, _noise(rng, small.shape), grain, 0)
        small = cv2.addWeighted(small, 1 + sharpening, cv2.blur(small, (3, 3)), -sharpening, 0)
        seen = cv2.convertScaleAbs(cv2.resize(small, (_WIDTH + 8, _HEIGHT + 24)))
        if quality < 90:  # The blocks fall elsewhere in each frame.
            top, left = rng.integers(8, size=2).tolist()
            padded = cv2.copyMakeBorder(seen, top, 0, left, 0, cv2.BORDER_REPLICATE)
            packed = cv2.imencode(".jpg", padded, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
            seen = cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE)[top:, left:]
        return cv2.resize(seen, (_WIDTH, _HEIGHT))

    rest, now = (cv2.pow(np.maximum(view, 0), gamma) * np.float32(gain) for view in views)
    averaged = rng.random() < 0.7
    resting = cv2.addWeighted(frame(rest), 0.5, frame(rest), 0.5, 0) if averaged else frame(rest)
    return [resting, frame(now * np.float32(rng.normal(1, 0.03)))]
