"""A sitter's photo, levelled, balanced and cut out from its backdrop."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.live.capture.photo import read_photo
from tools.simulate.draped.atlas import (
    ORIGIN_PX,
    PORTRAIT_PX,
    PX_PER_MM,
    polygon_mask,
    portrait_mm,
    portrait_px,
)
from tools.simulate.draped.gown import neckline
from tools.simulate.draped.sitters import CHIN, HAIRLINE, JAW, NECK, Sitter
from tools.simulate.mesh import ramp

_BACKDROP_LEVEL = 215
_COARSE = 6  # the backdrop is found in a picture this many times smaller
_EARS = [*range(115, 120), *range(124, 119, -1)]
_HAIR = list(range(146, 157))


def _levelled(sitter: Sitter) -> tuple[NDArray, NDArray]:
    """The photo in the portrait's frame, and how far inside the photo each pixel is, in mm."""
    photo = read_photo(sitter.photo)
    x, y = (ORIGIN_PX - 0.5) / PX_PER_MM
    matrix = sitter.to_photo @ [[1 / PX_PER_MM, 0, -x], [0, -1 / PX_PER_MM, y], [0, 0, 1]]
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    picture = cv2.warpAffine(photo, matrix, PORTRAIT_PX, None, flags, cv2.BORDER_REPLICATE)
    inside = cv2.warpAffine(np.ones(photo.shape[:2], np.uint8), matrix, PORTRAIT_PX, None, flags)
    inside[0] = inside[:, 0] = inside[:, -1] = 0
    return picture, cv2.distanceTransform(inside, cv2.DIST_L2, 3) / PX_PER_MM


def _shrunk(picture: NDArray) -> NDArray:
    return cv2.resize(picture, None, fx=1 / _COARSE, fy=1 / _COARSE, interpolation=cv2.INTER_AREA)


def _backdrop(picture: NDArray, candidates: NDArray) -> NDArray:
    """The smooth wall behind the sitter, fitted to the candidate pixels that agree with it."""
    small = _shrunk(picture).astype(np.float32)
    y, x = np.mgrid[-1 : 1 : small.shape[0] * 1j, -1 : 1 : small.shape[1] * 1j]
    terms = np.dstack([np.ones_like(x), x, y, x * x])
    candidates, grey = _shrunk(candidates) > 0, small.mean(axis=2)
    wall = candidates & (grey >= np.percentile(grey[candidates], 55))
    for _ in range(4):
        fitted = terms @ np.linalg.lstsq(terms[wall], small[wall], rcond=None)[0]
        wall = candidates & (np.linalg.norm(small - fitted, axis=2) < 18)
    return cv2.resize(fitted.astype(np.float32), PORTRAIT_PX)


def portrait(sitter: Sitter) -> NDArray:
    """BGRA, in which A is the opacity."""
    picture, inside_mm = _levelled(sitter)
    marks, (x, y) = sitter.marks, portrait_mm()
    neck = marks[NECK] * (0.92, 1)
    certain = polygon_mask(marks[JAW + HAIRLINE[::-1]] * 0.985)
    certain |= polygon_mask(marks[_EARS] * (0.95, 1))
    certain |= polygon_mask(np.vstack([neck + np.array([0, 40]), neck[::-1] - (0, 120)]))
    head = polygon_mask(cv2.convexHull(marks[JAW + _HAIR + _EARS].astype(np.float32))[:, 0])
    from_head_mm = cv2.distanceTransform(1 - (head | certain), cv2.DIST_L2, 3) / PX_PER_MM
    clear = (from_head_mm > 4) & (inside_mm > 1) & (y > marks[CHIN, 1] + 25)
    backdrop = _backdrop(picture, clear.astype(np.uint8))

    # A shadow on the wall keeps the wall's hue, so darkness counts for less than colour.
    ratio = cv2.GaussianBlur(picture, (3, 3), 0) / backdrop
    level = cv2.transform(ratio, np.full((1, 3), 1 / 3))
    hue = cv2.absdiff(ratio[..., 2], ratio[..., 0])
    unlike = np.abs(1 - level) + 2.2 * hue
    opacity = ramp(unlike, 0.17, 0.5)
    # Whatever the hair encloses is hair too, however pale.
    _, gaps = cv2.connectedComponents(((opacity < 0.6) & (certain == 0)).astype(np.uint8))
    wall = np.isin(gaps, np.unique(gaps[((from_head_mm > 0) | (y < -25)) & (gaps > 0)]))
    solid = cv2.erode((~wall).astype(np.uint8), np.ones((5, 5), np.uint8)) | certain
    opacity = np.maximum(opacity, cv2.blur(solid.astype(np.float32), (3, 3)))

    # The rim is mixed with the wall, so it takes the colour of what lies just inside it.
    core = cv2.erode((opacity > 0.9).astype(np.uint8), np.ones((3, 3), np.uint8))
    weight = (core + 0.02 * opacity + 1e-5).astype(np.float32)
    inner = cv2.blur(picture * weight[..., None], (11, 11)) / cv2.blur(weight, (11, 11))[..., None]
    colour = np.where(core[..., None] > 0, picture, inner)

    opacity *= np.maximum(ramp(inside_mm, 0, 7) * ramp(from_head_mm, 40, 20), certain)
    opacity *= ramp(y - neckline(sitter, x), -22, -16)
    # The wall is grey, which takes the cast out of the photo.
    gain = _BACKDROP_LEVEL / backdrop[int(ORIGIN_PX[1])].mean(axis=0)
    gain = (gain / gain.mean()) ** 0.8 * gain.mean() ** 0.7
    colour = colour * gain
    # The photos that need most correction are also the most saturated.
    fade = min(0.25, 1.5 * np.ptp(gain) / gain.mean())
    colour += fade * (colour.mean(axis=2, keepdims=True) - colour)
    return np.dstack([colour, 255 * opacity]).clip(0, 255).astype(np.uint8)


def sample(picture: NDArray, x: NDArray, y: NDArray) -> NDArray:
    """The portrait's colours at a grid of places in millimetres."""
    at = portrait_px(np.stack(np.broadcast_arrays(x, y), axis=-1)).astype(np.float32) - 0.5
    return cv2.remap(picture, at[..., 0], at[..., 1], cv2.INTER_LINEAR)[..., :3].astype(float)
