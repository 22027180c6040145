"""Things that hide the face. They vary so widely that the network must learn what a face is."""

from collections.abc import Callable, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hemiface.tracking.face import Picture
from hemiface.tracking.patches import MOUTH
from tools.train.tracker.paint import (
    Mask,
    arcs,
    blend,
    clouds,
    hair_colour,
    rounded,
    skin_colour,
    smooth,
    strokes,
    tinted,
)
from tools.train.tracker.tile import INNER, LOWER, OUTER, PX_PER_MM, UPPER, Tile

MM = PX_PER_MM
# A portrait is this many pixels square, with the point midway between the eyes at its centre.
PORTRAIT_PX = 480

# Each kind gives how opaque it is at each pixel, and its picture.
Drawn = tuple[Mask, Picture]
Portraits = Sequence[Picture]

# In a portrait, in millimetres from midway between the eyes and with y down.
_EYES_MM, _CORNERS_MM = np.array([(-31, 0), (31, 0)]), np.array([(-14, 68), (14, 68)])


def cover(tile: Tile, rng: Generator, kind: str, portraits: Portraits) -> None:
    """Put one of `KINDS` on or near the points, and note what it hides."""
    mask, paint = KINDS[kind][0](tile, rng, portraits)
    if kind not in ("blot", "glare") and rng.random() < 0.65:
        fall = np.column_stack([np.eye(2), rng.normal((0, 1), 2) * MM])
        shadow = cv2.warpAffine(mask, fall, mask.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        blend(tile, np.zeros(3), cv2.blur(shadow, (9, 9)) * rng.uniform(0, 0.55))
    blend(tile, paint, mask)
    hidden = cv2.convertScaleAbs(np.maximum(mask - 0.3, 0), alpha=255 / 0.5)
    tile.cover = np.asarray(hidden if tile.cover is None else np.maximum(tile.cover, hidden))


def _pillow(tile: Tile, rng: Generator, portraits: Portraits) -> Drawn:
    target, along, _ = _aim(tile, rng)
    radius = rng.uniform(35, 160) * MM
    centre = target + along * (radius - rng.normal(4, 7) * MM)
    angle = np.arctan2(along[1], along[0])
    outline = rounded(centre, radius * np.array([1, rng.uniform(0.6, 1.5)]), angle, 2.2)
    mask = strokes(tile, outline, -1)
    shade = _relief(mask, 12, rng) + max(rng.uniform(-0.04, 0.05), 0) * clouds(tile, rng, (4, 4))
    return mask, tinted(_cloth_colour(rng), shade)


def _sheet(tile: Tile, rng: Generator, portraits: Portraits) -> Drawn:
    target, along, across = _aim(tile, rng)
    depths = rng.normal(-4, 7) + rng.normal(0, rng.uniform(0, 3), 15)
    hem = np.outer(np.linspace(-140, 140, 15), across) + np.outer(depths * MM, along)
    outline = target + np.vstack([hem, hem[[-1, 0]] + 300 * along])
    mask = strokes(tile, outline[None], -1)
    return mask, _material(tile, rng, portraits, _relief(mask, 5, rng))


def _tube(tile: Tile, rng: Generator, portraits: Portraits) -> Drawn:
    target, along, across = _aim(tile, rng)
    width_mm = rng.uniform(3, 7) if rng.random() < 0.75 else rng.uniform(7, 18)
    aside_mm = rng.normal(0, 3 + width_mm / 3)
    if rng.random() < 0.5:  # It hangs across the point, and the lips seem to end at its edge.
        cos, sin = np.cos(angle := rng.normal(0, 0.4)), np.sin(angle)
        along, across, aside_mm = np.array([sin, cos]), np.array([cos, -sin]), aside_mm / 3
    bow = across * rng.normal(0, 16) * MM
    middle = target + across * aside_mm * MM
    path = arcs((middle - 90 * along - bow)[None], 180 * along[None], bow[None])
    if rng.random() < 0.2:  # It ends here, as in the mouth.
        path = path[:, :4]
    mask = strokes(tile, path, round(width_mm * MM) - 1)
    colour = rng.uniform(20, 255, 3) if rng.random() < 0.6 else _cloth_colour(rng)
    return mask * min(rng.uniform(0.8, 1.3), 1), tinted(colour, _relief(mask, width_mm / 2, rng))


def _tape(tile: Tile, rng: Generator, portraits: Portraits) -> Drawn:
    mask = np.zeros(tile.pixels.shape[:2], np.float32)
    for _ in range(rng.integers(1, 3)):
        centre = _aim(tile, rng)[0] + rng.normal(0, 6, 2) * MM
        half = rng.uniform((14, 4), (40, 14)) * MM
        mask = np.maximum(mask, strokes(tile, rounded(centre, half, rng.uniform(0, 3.2), 30), -1))
    colour = _cloth_colour(rng) if rng.random() < 0.6 else skin_colour(tile) * rng.uniform(0.9, 1.4)
    weave = 1 + rng.uniform(0, 0.04) * clouds(tile, rng, (50, 50))
    return mask * rng.uniform(0.82, 1), tinted(colour, weave * _relief(mask, 1, rng))


def _fingers(tile: Tile, rng: Generator, portraits: Portraits) -> Drawn:
    target, along, across = _aim(tile, rng)
    count, width = int(rng.choice([1, 1, 2, 3, 4, 5])), rng.uniform(12, 19) * MM
    spacing = width * (0.92 + rng.exponential(0.12))
    tips = target + np.outer(np.arange(count) - (count - 1) / 2, across * spacing)
    tips += np.outer(rng.normal(rng.choice([0, -10, -45]), 5, count), along * MM)
    tips += rng.normal(0, 4 + 1.5 * count, 2) * MM
    mask, shade = np.zeros((2, *tile.pixels.shape[:2]), np.float32)
    shade += 1
    for tip in tips:
        run = 220 * along + rng.normal(0, 14) * across
        path = arcs(tip[None], run[None], rng.normal(0, 5) * across[None])
        finger = strokes(tile, path, int(width))
        shade -= rng.uniform(0, 0.9) * cv2.blur(finger, (5, 5)) * mask
        shade += (_relief(finger, 4, rng) - shade) * finger
        mask = np.maximum(mask, finger)
    if rng.random() < 0.6:
        nails = strokes(tile, np.stack([tips, tips + 4 * MM * along], axis=1), int(0.55 * width))
        shade *= 1 + rng.normal(0.05, 0.18) * nails
    knuckles = np.repeat(tips, 4, axis=0) - 0.3 * width * across
    knuckles += np.outer(np.tile([17, 20, 40, 44], count) + rng.normal(0, 1, 4 * count), along * MM)
    creases = strokes(tile, np.stack([knuckles, knuckles + 0.6 * width * across], axis=1), 1)
    shade *= 1 - rng.uniform(0, 0.35) * smooth(creases, 0.9)
    shade *= 1 + 0.05 * clouds(tile, rng, (9, 9)) + 0.015 * clouds(tile, rng, (60, 60))
    colour = skin_colour(tile) * rng.uniform(0.75, 1.25) * rng.normal(1, 0.04, 3)
    return mask, tinted(colour if rng.random() < 0.88 else _cloth_colour(rng), shade)


def _sunglasses(tile: Tile, rng: Generator, portraits: Portraits) -> Drawn:
    centre = tile.points[[INNER, OUTER]].mean(axis=0) + rng.normal((2, 3), (2, 3)) * MM
    half = rng.uniform((22, 13), (31, 25)) * MM
    rim = rounded(centre, half, rng.normal(0, 0.08), rng.uniform(2, 5))
    arms = centre + np.array([[[1, -0.4], [1.6, -0.5]], [[-1, -0.3], [-1.6, -0.3]]]) * half
    thickness = int(rng.integers(1, 8))
    frame = np.maximum(strokes(tile, rim, thickness, closed=True), strokes(tile, arms, thickness))
    lens = rng.uniform(5, 45, 3) if rng.random() < 0.75 else rng.uniform(20, 200, 3)
    shine = np.maximum(clouds(tile, rng, (7, 7)) - 0.8, 0) * max(rng.uniform(-2, 4), 0)
    mask = np.maximum(strokes(tile, rim, -1) * min(rng.uniform(0.82, 1.1), 1), frame)
    return mask, tinted(lens, (1 + shine) * (1 + rng.uniform(-0.8, 2) * frame))


def _hair(tile: Tile, rng: Generator, portraits: Portraits) -> Drawn:
    """A fringe that ends above, on or below the brow, or a lock that hangs past the mouth."""
    if tile.is_eye:
        end = tile.points[2] + (0, rng.normal(0, 7) * MM)
        fall, slant = rng.normal(0, 0.6), rng.normal(0, 0.3)
    else:
        end = tile.points[0] + rng.normal(0, 7, 2) * MM
        fall, slant = rng.normal(0, 0.2), rng.choice([-1, 1]) * rng.uniform(2.5, 6)
    count, x = int(rng.uniform(130, 520)), np.linspace(-110, 110, 23)
    ragged = rng.normal(0, rng.uniform(0, 4), len(x)) * MM
    across = rng.uniform(-110, 110, count)
    tips = end + np.column_stack([across, slant * across + np.interp(across, x, ragged)])
    tips[:, 1] -= rng.exponential(rng.uniform(0.5, 4), count) * MM - MM
    runs = rng.normal(150 * np.array([np.sin(fall), -np.cos(fall)]), 7, (count, 2))
    paths = arcs(tips, runs, rng.normal((rng.normal(0, 9), 0), 2, (count, 2)))
    mask = strokes(tile, paths, 1)
    if rng.random() < 0.6:
        edge = end + np.column_stack([x, slant * x + ragged - rng.uniform(0, 5) * MM])
        solid = np.vstack([edge, edge[[-1, 0]] - (0, 900)])
        mask = np.maximum(mask, strokes(tile, solid[None], -1))
    colour = hair_colour(rng)
    if rng.random() < 0.35:  # Fair hair is nearly the skin's colour.
        colour = skin_colour(tile) * rng.uniform((0.7, 0.95, 0.9), (1, 1.1, 1.05))
        colour *= rng.uniform(0.75, 1.3)
    if rng.random() < 0.35:
        real = _photo(tile, rng, portraits, rng.normal((0, -98), (15, 5)), rng.normal(0, 0.4))
        grey = cv2.cvtColor(real, cv2.COLOR_BGR2GRAY).astype(np.float32)
        shade = (grey / np.median(grey).clip(1)).clip(0.3, 1.7) ** rng.uniform(0.3, 1)
    else:
        strands = strokes(tile, paths[:45], 1) - strokes(tile, paths[45:100], 1)
        shade = 1 + rng.uniform(0.03, 0.35) * strands + 0.08 * clouds(tile, rng, (12, 3))
    return smooth(mask, 0.7), tinted(colour, shade)


def _shape(tile: Tile, rng: Generator, portraits: Portraits) -> Drawn:
    """A patch, a mask, a dressing, a cup, a telephone, or nothing with a name."""
    centre = _aim(tile, rng)[0] + rng.normal(0, 8, 2) * MM
    half = rng.uniform((10, 8), (50, 35)) * MM
    outline = rounded(centre, half, rng.normal(0, 0.8), rng.uniform(1.5, 7))
    if rng.random() < 0.4:
        corners = outline[:, :: rng.integers(2, 7)]
        outline = centre + (corners - centre) * rng.uniform(0.6, 1.3, (corners.shape[1], 1))
    mask = strokes(tile, outline, -1)
    if rng.random() < 0.2:
        mask = smooth(mask, rng.uniform(1, 3))
    return mask, _material(tile, rng, portraits, _relief(mask, rng.uniform(1, 8), rng))


def _face_mask(tile: Tile, rng: Generator, portraits: Portraits) -> Drawn:
    """A surgical mask or a respirator, whose pleats and seams can look like lips."""
    height, width = tile.pixels.shape[:2]
    y, x = np.mgrid[:height, :width].astype(np.float32)
    middle = tile.points[MOUTH.names.index("lip_upper_inner_middle")]
    out_mm, down_mm = (x - middle[0] - rng.normal(0, 5) * MM) / MM, (y - middle[1]) / MM
    level_mm = down_mm + rng.normal(0, 0.2) * np.abs(out_mm) + rng.normal(0, 0.004) * out_mm**2
    level_mm += rng.uniform(0, 1.5) * clouds(tile, rng, (5, 3))
    shade = 1 + rng.uniform(0.01, 0.07) * clouds(tile, rng, (4, 4))
    shade += rng.normal(0, 0.1) * np.tanh(out_mm / rng.uniform(1, 25))
    strength = rng.uniform(0.03, 0.4)
    for at_mm in rng.uniform(-30, 35, rng.integers(1, 6)):
        under_mm = level_mm - at_mm
        pleat = np.exp(-np.maximum(under_mm / rng.uniform(0.7, 6), -under_mm / 0.6))
        stitches = np.sin(out_mm * rng.uniform(1.5, 3)) > 0 if rng.random() < 0.2 else 1
        shade -= strength * pleat * stitches * (1 + 0.5 * clouds(tile, rng, (4, 1)))
    inside = np.minimum(rng.uniform(45, 75) - np.abs(out_mm), down_mm + 48 - 0.3 * np.abs(out_mm))
    pale = rng.uniform(190, 255) * np.array([1, 1, 1]) - rng.uniform(0, 1) ** 3 * np.array(
        [0, 30, 80]
    )
    colour = pale if rng.random() < 0.75 else _cloth_colour(rng)
    return np.clip(inside, 0, 1).astype(np.float32), tinted(colour, shade)


def _blot(tile: Tile, rng: Generator, portraits: Portraits) -> Drawn:
    """A flat bar or disc that only just hides the eye, as in a photo made anonymous."""
    centre = tile.points[[UPPER[1], LOWER[1]]].mean(axis=0) + rng.normal(0, (2, 0.7)) * MM
    gap = tile.points[LOWER[1], 1] - tile.points[UPPER[1], 1]
    half = rng.uniform(7.5, 18 if rng.random() < 0.7 else 60) * MM, gap / 2 + rng.uniform(1, 6) * MM
    mask = strokes(tile, rounded(centre, half, rng.normal(0, 0.04), rng.choice([2, 30])), -1)
    colour = rng.uniform(0, 15) * np.ones(3) if rng.random() < 0.7 else _cloth_colour(rng)
    return mask, tinted(colour, np.ones_like(mask))


def _glare(tile: Tile, rng: Generator, portraits: Portraits) -> Drawn:
    """A lamp or a window mirrored in a lens, which can look like the white of an open eye."""
    centre = tile.points[rng.choice([UPPER[1], LOWER[1]])] + rng.normal(0, (3.5, 1.8)) * MM
    half = rng.uniform((5, 1.3), (17, 4 if rng.random() < 0.6 else 11)) * MM
    outline = rounded(centre, half, rng.normal(0, 0.12), rng.uniform(2, 8))
    mask = smooth(strokes(tile, outline, -1), rng.uniform(0.4, 1.8)) * rng.uniform(0.88, 1)
    return mask, tinted(rng.uniform(225, 275) - rng.exponential(6, 3), np.ones_like(mask))


def _censored(tile: Tile, rng: Generator, portraits: Portraits) -> Drawn:
    """The face's own pixels in coarse blocks, or smeared, as in a photo made anonymous."""
    centre = _aim(tile, rng)[0] + rng.normal(0, 3, 2) * MM
    mask = strokes(tile, rounded(centre, rng.uniform((18, 8), (50, 28)) * MM, 0, 30), -1)
    shrink = 1 / (rng.uniform(4.5, 13) * MM)
    small = cv2.resize(tile.pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    blocks = rng.random() < 0.75
    paint = cv2.resize(
        small if blocks else cv2.blur(small, (2, 2)),
        mask.shape[::-1],
        interpolation=cv2.INTER_NEAREST if blocks else cv2.INTER_CUBIC,
    )
    return mask, np.asarray(paint, np.uint8)


def _elsewhere(tile: Tile, rng: Generator, portraits: Portraits) -> Drawn:
    """Some other part of a head, as when the face has been lost."""
    places = rng.uniform((-85, -90), (85, 120), (30, 2))
    avoided = _EYES_MM if tile.is_eye else _CORNERS_MM
    far = np.linalg.norm(places[:, None] - avoided, axis=2).min(axis=1) > 42
    paint = _photo(tile, rng, portraits, places[far.argmax()], rng.normal(0, 1))
    return np.ones(paint.shape[:2], np.float32), paint


def _upturned(tile: Tile, rng: Generator, portraits: Portraits) -> Drawn:
    """The eye upside down, as when a face is taken the wrong way up, which swaps its sides."""
    height, width = tile.pixels.shape[:2]
    middle = tile.points[[INNER, OUTER], 1].mean() + rng.normal(0, 1) * MM
    flip = np.array([[1, 0, 0], [0, -1, 2 * middle]])
    paint = cv2.warpAffine(tile.pixels, flip, (width, height), borderMode=cv2.BORDER_REPLICATE)
    return np.ones((height, width), np.float32), np.asarray(paint, np.uint8)


def _outside(tile: Tile, rng: Generator, portraits: Portraits) -> Drawn:
    """Beyond the picture's edge, its last pixels are repeated."""
    axis = int(rng.random() < 0.7)
    at = np.arange(tile.pixels.shape[1 - axis])
    edge = int(np.clip(_aim(tile, rng)[0][axis] + rng.normal(0, 10) * MM, 0, at[-1]))
    source = np.minimum(at, edge) if rng.random() < 0.5 else np.maximum(at, edge)
    mask = np.empty(tile.pixels.shape[:2], np.float32)
    mask[:] = np.expand_dims(source != at, axis)
    return mask, tile.pixels.take(source, axis=1 - axis)


# name: how it is drawn, and how often over an eye, the mouth and the whole head
KINDS: dict[str, tuple[Callable[[Tile, Generator, Portraits], Drawn], tuple[float, ...]]] = {
    "pillow": (_pillow, (1, 2, 1)),
    "sheet": (_sheet, (3, 3, 1)),
    "tube": (_tube, (0.7, 7, 4)),
    "tape": (_tape, (1.5, 1.5, 3)),
    "fingers": (_fingers, (5, 7, 1)),
    "sunglasses": (_sunglasses, (1.3, 0, 0)),
    "hair": (_hair, (3.5, 1, 0)),
    "shape": (_shape, (3, 4, 3)),
    "face_mask": (_face_mask, (0, 4, 0)),
    "blot": (_blot, (2, 0, 0)),
    "glare": (_glare, (2.5, 0, 0)),
    "censored": (_censored, (1, 0.7, 0)),
    "elsewhere": (_elsewhere, (0.8, 1, 0)),
    "upturned": (_upturned, (0.8, 0, 0)),
    "outside": (_outside, (0.5, 0.5, 2)),
}


def _aim(tile: Tile, rng: Generator) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """One of the points that matter most, and two directions at right angles."""
    number = rng.integers(len(tile.points))
    if tile.is_eye:
        number = rng.choice([2, UPPER[1], UPPER[1], LOWER[1]])
    elif tile.patch is MOUTH and rng.random() < 0.6:
        number = 0
    angle = rng.uniform(0, 2 * np.pi)
    cos, sin = np.cos(angle), np.sin(angle)
    return tile.points[number], np.array([cos, sin]), np.array([-sin, cos])


def _relief(mask: Mask, depth_mm: float, rng: Generator) -> Mask:
    """The shading of a thing with rounded edges, lit from any side. At times it is flat."""
    size = 2 * round(depth_mm * MM / 2) + 1
    height = cv2.blur(cv2.blur(mask, (size, size)), (size, size))
    lamp = rng.normal(0, 0.07 * size, 2)
    slope = cv2.filter2D(
        height, -1, np.array([[0, -lamp[1], 0], [-lamp[0], 0, lamp[0]], [0, lamp[1], 0]])
    )
    return np.asarray(
        1 + np.clip(rng.uniform(-0.3, 1.2), 0, 1) * (0.7 * (height - 1) + slope), "f4"
    )


def _cloth_colour(rng: Generator) -> NDArray[np.float64]:
    black, white, pale = rng.uniform((5, 190, 130), (50, 252, 220))
    colours = (black, white, white, pale + rng.normal(0, 22, 3), rng.uniform(0, 255, 3))
    return colours[rng.integers(len(colours))] + rng.normal(0, 5, 3)


def _material(tile: Tile, rng: Generator, portraits: Portraits, shade: Mask) -> Picture:
    """Plain, folded, striped or printed cloth, skin, or a piece of a photo."""
    colour = _cloth_colour(rng) if rng.random() < 0.8 else skin_colour(tile) * rng.uniform(0.7, 1.3)
    choice = rng.random()
    if choice < 0.2:
        place = rng.uniform((55, -100), (95, 125)) * (rng.choice([-1, 1]), 1)
        piece = _photo(tile, rng, portraits, place, rng.uniform(0, 6.3))
        return piece if rng.random() < 0.6 else np.ascontiguousarray(piece[..., rng.permutation(3)])
    if choice < 0.5:
        cells = (int(rng.integers(2, 30)), int(rng.integers(2, 30)))
        shade = shade * (1 + rng.uniform(0.02, 0.16) * clouds(tile, rng, cells))
    elif choice < 0.65:
        ends = rng.uniform(0, 140, (3, rng.integers(2, 9), 2))
        folds = strokes(tile, arcs(ends[0], ends[1] - ends[0], ends[2] / 7 - 10), 2)
        shade = shade * (1 - rng.uniform(0.2, 0.9) * smooth(folds, rng.uniform(0.6, 3)))
    elif choice < 0.8:
        y, x = np.ogrid[: len(shade), : shade.shape[1]]
        across, down = rng.normal(0, 0.3, 2)
        stripes = np.sin(across * x + down * y)
        print_ = stripes if rng.random() < 0.5 else clouds(tile, rng, (12, 12))
        share = np.clip(3 * print_, 0, 1).astype(np.float32)
        inks = tinted(_cloth_colour(rng), shade), tinted(colour, shade)
        return np.asarray(cv2.blendLinear(*inks, share, 1 - share), np.uint8)
    return tinted(colour, shade)


def _photo(
    tile: Tile, rng: Generator, portraits: Portraits, place_mm: NDArray[Any], angle_rad: float
) -> Picture:
    """A tile's worth of some sitter's portrait, around a place on it."""
    height, width = tile.pixels.shape[:2]
    cos, sin = rng.uniform(0.45, 1) * np.array([np.cos(angle_rad), np.sin(angle_rad)])
    axes = np.array([[cos, -sin], [sin, cos]])
    shift = PORTRAIT_PX / 2 + place_mm * MM - axes @ tile.points.mean(axis=0)
    piece = cv2.warpAffine(
        portraits[rng.integers(len(portraits))],
        np.column_stack([axes, shift]),
        (width, height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REFLECT,
    )
    return np.asarray(piece, np.uint8)
