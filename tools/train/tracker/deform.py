"""Warping healthy faces into palsy: brows that hang or rise, lids that shut, corners that pull."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hemiface.tracking.patches import HEAD
from tools.train.tracker.paint import blend, smooth, strokes
from tools.train.tracker.tile import (
    BROW,
    FRAMES,
    INNER,
    IRIS,
    LIPS,
    LOWER,
    OUTER,
    PX_PER_MM,
    UPPER,
    Tile,
)

MM = PX_PER_MM


def close_lips(tile: Tile, rng: Generator) -> None:
    """Let the lips fall over teeth that stay where they are, as on a smile's weak side."""
    x, y = _axes(tile)
    y, points = y[:, None], tile.points
    middle_x, corner_x = points[LIPS["upper_inner"][-1], 0], points[0, 0]
    top, upper, lower, bottom = (_lip(points[[0, *edge]], x) for edge in LIPS.values())
    out = np.clip((x - middle_x) / max(corner_x - middle_x, MM), -1, 1)
    kept = np.clip(rng.uniform(0.1, 1.1) + rng.uniform(-1.3, 0.5) * out, 0, 1)
    closing = cv2.blur((np.maximum(lower - upper, 0) * (1 - kept))[None], (7, 1))[0]
    falls = closing * rng.uniform(0.3, 1)
    rises = closing - falls
    # The teachers' edges may lie a little inside the opening, which must not show when it is shut.
    hem = np.minimum(closing / 3, 0.8 * MM)
    above = _ramp(y, [top - 16 * MM, top + falls, upper + falls], [top - 16 * MM, top, upper - hem])
    below = _ramp(
        y,
        [lower - rises, bottom - rises, bottom + 20 * MM],
        [lower + hem, bottom, bottom + 20 * MM],
    )
    teeth = tile.pixels
    _remap(tile, x, np.where(y < (upper + falls + lower - rises) / 2, above, below))
    blend(tile, teeth, np.clip(np.minimum(y - upper - falls, lower - rises - y), 0, 1))
    for edge, own in LIPS.items():
        points[own, 1] += np.interp(points[own, 0], x, falls if "upper" in edge else -rises)


def purse(tile: Tile, rng: Generator) -> None:
    """Gather the lips toward the midline, and make them fuller."""
    (corner_x, corner_y), middle_x = tile.points[0], tile.points[LIPS["upper"][-1], 0]
    narrowing, fullness = rng.uniform(0.1, 0.6), rng.uniform(0.1, 0.45)

    def shift(x: NDArray, y: NDArray) -> tuple[NDArray, NDArray]:
        reach = (corner_x - middle_x) / (1 + narrowing)
        near = _bell(y - corner_y, 12 * MM)
        inward = narrowing * np.clip(x - middle_x, -reach, reach) * _bell(y - corner_y, 20 * MM)
        lips = np.clip((reach - np.abs(x - middle_x)) / (6 * MM), 0, 1)
        return -inward, fullness * (y - corner_y) * near * lips

    _warp(tile, shift)


def move_corner(tile: Tile, rng: Generator) -> None:
    """Pull the corner and the flesh around it, drag the lips aside, and thin or fill them."""
    reach = rng.uniform(10, 22, 2) * MM
    pull = np.clip(rng.normal((-0.05, 0.05), (0.25, 0.38)), -0.7, 0.7) * reach.min()
    corner, middle = tile.points[0] + pull, tile.points[LIPS["upper_inner"][-1]].copy()
    drag, thinning = rng.normal(0, (4, 1.5)).clip(-9, 9) * MM, rng.uniform(-0.2, 0.4)

    def at_corner(x: NDArray, y: NDArray) -> tuple[NDArray, NDArray]:
        share = _bell(x - corner[0], reach[0]) * _bell(y - corner[1], 1.5 * reach[1])
        return pull[0] * share, pull[1] * share

    def at_middle(x: NDArray, y: NDArray) -> tuple[NDArray, NDArray]:
        dy = y - middle[1]
        share = _bell(x - middle[0] + 5 * MM, 20 * MM) * _bell(dy, 20 * MM)
        return drag[0] * share, drag[1] * share - thinning * dy * _bell(dy, 9 * MM)

    _warp(tile, at_corner)
    _warp(tile, at_middle)


def pull_face(tile: Tile, rng: Generator) -> None:
    """On a whole head: move each brow and each side of the mouth, and leave the skull alone."""
    mm = FRAMES[HEAD][2]
    own = dict(zip(HEAD.names, tile.points.copy(), strict=True))
    eye, mouth = (own["eye_outer"] + own["eye_inner"]) / 2, own["lip_upper_inner_middle"]
    both = rng.uniform(-5, 9) * (rng.random() < 0.5)
    pulls: list[tuple] = []
    for sign in (1, -1):
        brow = (own["nasion"][0] + sign * (eye[0] - own["nasion"][0]), eye[1] - 27 * mm)
        corner = (mouth[0] + sign * (own["corner"][0] - mouth[0]), own["corner"][1])
        pulls.append((brow, (20, 12), (0, -np.clip(both + rng.normal(0, 3.5), -8, 10))))
        pulls.append((corner, (17, 17), rng.normal(0, 4, 2).clip(-8, 8)))

    def shift(x: NDArray, y: NDArray) -> tuple[NDArray, NDArray]:
        dx = dy = 0 * (x + y)
        for at, (wide, tall), (right, down) in pulls:
            share = mm * _bell(x - at[0], wide * mm) * _bell(y - at[1], tall * mm)
            dx, dy = dx + right * share, dy + down * share
        return dx, dy

    skull = tile.points[: HEAD.names.index("nose_root")].copy()
    _warp(tile, shift)
    tile.points[: len(skull)] = skull


def _bell(offset: NDArray, spread: float) -> NDArray:
    return np.exp(np.float32(-0.5 / spread**2) * np.square(offset, dtype=np.float32))


def _warp(tile: Tile, shift: Callable[[NDArray, NDArray], tuple[NDArray, NDArray]]) -> None:
    """`shift` says how far the skin that ends at each place has come."""
    x, y = _axes(tile)
    dx, dy = shift(x, y[:, None])
    _remap(tile, x - dx, y[:, None] - dy)
    before = tile.points.copy()
    for _ in range(10):
        tile.points[:] = before + np.column_stack(shift(*tile.points.T))


def _lip(edge: NDArray[np.float32], x: NDArray[np.float32]) -> NDArray[np.float32]:
    """An edge of the lips from its points, corner first, mirrored beyond the midline."""
    out = np.maximum.accumulate(edge[::-1, 0] - edge[-1, 0])
    return np.interp(np.abs(x - edge[-1, 0]), out, edge[::-1, 1]).astype(np.float32)


def move_brow(tile: Tile, rng: Generator) -> None:
    """Raise or drop the brow, stretching the skin between it and the lid, and reshape the eye."""
    points = tile.points.copy()
    centre = (points[OUTER] + points[INNER]) / 2
    rise, tilt, arch = rng.uniform(-10, 11) * MM, rng.normal(0, 2.2) * MM, rng.normal(0, 1) * MM
    sag, opening = rng.normal(0, 0.7) * MM, rng.uniform(0.75, 1.2) if tile.real else 1.0
    thickness = rng.uniform(0.6, 1.25)
    lid_top = min(points[UPPER, 1].min(), centre[1]) - 1.5 * MM
    lid_bottom = points[LOWER, 1].max() + MM
    brow_bottom = min(points[BROW][1:4, 1].mean() + 6 * MM, lid_top - 2 * MM)

    def knots(x: NDArray[Any]) -> tuple[list[Any], list[Any]]:
        """Heights in each column, from the top, before and after."""
        out = np.clip((x - centre[0]) / (22 * MM), -1.3, 1.3)
        bend = sag * np.exp(-4 * out**2)
        top = centre[1] + (lid_top - centre[1]) * opening + bend
        bottom = centre[1] + (lid_bottom - centre[1]) * opening + bend
        brow = brow_bottom - rise - tilt * out - arch * out**2
        brow = np.minimum(brow, top - 0.2 * (lid_top - brow_bottom))
        before = [brow_bottom - 7 * MM, brow_bottom, lid_top, lid_bottom]
        return before, [brow - 7 * MM * thickness, brow, top, bottom]

    x, y = _axes(tile)
    before, after = knots(x)
    _remap(tile, x, _ramp(y[:, None], after, before))
    tile.points[:, 1] = _ramp(points[:, 1], *knots(points[:, 0]))


def lower_lid(tile: Tile, rng: Generator) -> None:
    """Draw the lids over an eye that stays where it is, often until they meet."""
    points = tile.points
    x, y = _axes(tile)
    y = y[:, None]
    upper, lower = (_margin(points[[INNER, *lid, OUTER]], x) for lid in (UPPER, LOWER))
    lower = np.maximum(lower, upper)
    closure = rng.uniform(0.6, 0.88) if rng.random() < 0.3 else min(rng.uniform(0.1, 1.7), 1.0)
    squeeze = rng.uniform(0.2, 0.7) if rng.random() < 0.3 else rng.uniform(0, 0.2)
    new_lower = lower - (lower - upper) * squeeze
    new_upper = upper + (new_lower - upper) * closure

    lashes, fold = rng.uniform(0.6, 1.6) * MM, rng.uniform(4, 8) * MM
    above = _ramp(y, [upper - fold, new_upper - lashes], [upper - fold, upper - lashes])
    below = _ramp(y, [new_lower + MM, lower + 9 * MM], [lower + MM, lower + 9 * MM])
    # The mesh's lower lid may lie a little inside the eye, which must not show when it is shut.
    below = below + (closure == 1) * np.clip(lower - upper, 0, 0.7 * MM)
    in_upper, in_lower = np.clip(new_upper - y + 0.5, 0, 1), np.clip(y - new_lower + 0.5, 0, 1)
    eye = tile.pixels
    cheek = eye[int(min(lower.max() + 8 * MM, len(eye) - 4)) :][:4, 45:70].mean(axis=(0, 1))
    _remap(tile, x, np.where(y < (new_upper + new_lower) / 2, above, below))
    aperture = 1 - np.clip(in_upper + in_lower, 0, 1)
    blend(tile, eye, aperture)
    if closure > 0.5 and rng.random() < 0.55:  # An eye that tries to shut rolls up, showing white.
        blend(tile, (0.6 * cheek + 0.4 * cheek.max() + 15) * rng.uniform(0.65, 1.1), aperture)
        points[IRIS, 1] -= 7 * MM

    # A lowered lid shows smooth skin, where stretching alone would smear the lashes.
    travel = new_upper - upper
    bare = np.clip((new_upper - lashes - y) / MM, 0, 1) * np.clip(
        (y - upper) / (2 * MM) + 1.6, 0, 1
    )
    bare = bare * np.clip(travel / (3 * MM), 0, 1) * rng.uniform(0.5, 1)
    blend(tile, cheek * rng.uniform(0.6, 1.05), smooth(bare, 1.0))
    if rng.random() < 0.75:
        roots = rng.uniform(points[INNER, 0] + 4 * MM, points[OUTER, 0], 40)
        roots = np.column_stack([roots, np.interp(roots, x, new_upper) - 0.4 * MM])
        hang = rng.uniform(0.5, 4) * MM * (closure - 0.55) / 0.45 if closure > 0.55 else -MM
        sweep = (roots[:, :1] - points[UPPER[0], 0]) * 0.1 + rng.normal(0, 0.8, (40, 1))
        tips = roots + np.hstack([sweep, hang * rng.uniform(0.5, 1, (40, 1))])
        mask = smooth(strokes(tile, np.stack([roots, tips], axis=1), 1), 0.6)
        blend(tile, cheek * 0.15, mask * rng.uniform(0.15, 0.8 if closure == 1 else 0.4))

    points[UPPER, 1] = np.interp(points[UPPER, 0], x, new_upper)
    points[LOWER, 1] = np.interp(points[LOWER, 0], x, new_lower)


def turn_gaze(tile: Tile, rng: Generator) -> None:
    """Slide the iris between the lids: the sitters all look into the lens."""
    points = tile.points
    x, y = _axes(tile)
    upper, lower = (_margin(points[[INNER, *lid, OUTER]], x) for lid in (UPPER, LOWER))
    rim = [points[IRIS, 0].min() - MM, points[IRIS, 0].max() + MM]
    ends = points[INNER, 0], points[OUTER, 0]
    shift = rng.uniform(0.7 * (ends[0] - rim[0]), 0.7 * (ends[1] - rim[1]))
    after = [ends[0], rim[0] + shift, rim[1] + shift, ends[1]]
    eye = tile.pixels
    _remap(tile, _ramp(x, after, [ends[0], *rim, ends[1]]), y[:, None])
    blend(tile, eye, 1 - np.clip(np.minimum(y[:, None] - upper, lower - y[:, None]), 0, 1))
    points[IRIS, 0] += shift


def widen(tile: Tile, rng: Generator) -> None:
    """Stretch and squash columns, so that a few sitters stand for many."""
    x, y = _axes(tile)
    before = np.linspace(0, x[-1], 5)
    after = before + rng.normal(0, 1.6 * MM, 5).clip(-3.5 * MM, 3.5 * MM)
    _remap(tile, np.interp(x, after, before), y[:, None])
    tile.points[:, 0] = np.interp(tile.points[:, 0], before, after)


def _axes(tile: Tile) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The centres of the columns and of the rows."""
    height, width = tile.pixels.shape[:2]
    return np.arange(0.5, width, dtype=np.float32), np.arange(0.5, height, dtype=np.float32)


def _margin(outline: NDArray[np.float32], x: NDArray[np.float32]) -> NDArray[np.float32]:
    """A smooth lid through five points: a bow on the line between the corners."""
    (x0, y0), (x1, y1) = outline[0], outline[-1]
    at, along = (outline[1:4, 0] - x0) / (x1 - x0), np.clip((x - x0) / (x1 - x0), 0, 1)
    bow = (outline[1:4, 1] - y0 - at * (y1 - y0)) / (at * (1 - at))
    return (y0 + along * (y1 - y0) + along * (1 - along) * np.interp(along, at, bow)).astype("f4")


def _ramp(at: NDArray[Any], knots: list[Any], values: list[Any]) -> NDArray[Any]:
    """Linear between the knots, which may differ by column, and a plain shift beyond them."""
    shifts = [np.float32(value - knot) for knot, value in zip(knots, values, strict=True)]
    result = at + shifts[0]
    for k in range(len(knots) - 1):
        span = np.float32(np.maximum(knots[k + 1] - knots[k], 1e-3))
        result += np.clip((at - np.float32(knots[k])) / span, 0, 1) * (shifts[k + 1] - shifts[k])
    return result


def _remap(tile: Tile, x: NDArray[Any], y: NDArray[Any]) -> None:
    """Fill each pixel from the place given for it."""
    maps = [np.empty(tile.pixels.shape[:2], np.float32) for _ in range(2)]
    maps[0][:], maps[1][:] = x - 0.5, y - 0.5
    moved = cv2.remap(
        tile.pixels, maps[0], maps[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    tile.pixels = np.asarray(moved, np.uint8)
    if tile.cover is not None:
        cover = cv2.remap(tile.cover, maps[0], maps[1], cv2.INTER_NEAREST)
        tile.cover = np.asarray(cover, np.uint8)
