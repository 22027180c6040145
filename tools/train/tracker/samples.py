"""An endless supply of tiles, warped, dressed and covered. They come in pairs from one face, so
that the movement between the two is exact even where the face's labels are not."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hemiface.tracking.face import Picture
from hemiface.tracking.patches import EYE, HEAD, MOUTH, SHEET, Patch
from tools.train.tracker import covers, deform, dress
from tools.train.tracker.tile import IRIS, LIPS, LOWER, PX_PER_MM, UPPER, Labelled, Tile, cut

Sources = dict[str, Sequence[Labelled]]
Step = tuple[Callable[[Tile, Generator], None], float]  # and its chance

_SHARES = {"ordinary": 0.44, "covered": 0.11, "studio": 0.05, "draped": 0.32, "avatar": 0.08}
_DRAWN_COVER_SHARE = 0.3
# Shut lids are taught as overlapping, which the tracker reads as no gap. Taught as just touching,
# half of all shut eyes would read as open.
_OVERLAP_MM = 0.4
# A point is clear, or covered, when this share of the 3 mm around it is hidden.
_CLEAR_SHARE, _HIDDEN_SHARE = 0.15, 0.45


class Sample(NamedTuple):
    """Fields as in `Tile`, stacked."""

    pixels: NDArray[np.uint8]  # with a fourth channel for the drawn cover
    points: NDArray[np.float32]
    weights: NDArray[np.float32]
    covered: NDArray[np.float32]
    pose_deg: NDArray[np.float32]
    sharp: NDArray[np.bool_]
    real: NDArray[np.bool_]


def supply(
    patch: Patch, sources: Sources, portraits: Sequence[Picture], seed: int, size: int
) -> Iterator[Sample]:
    """Each field is shaped (`size`, 2, ...)."""
    rng = np.random.default_rng(seed)
    while True:
        pairs = [_pair(patch, sources, portraits, rng) for _ in range(size)]
        yield Sample(*(np.array(field) for field in zip(*pairs, strict=True)))


def _pair(patch: Patch, sources: Sources, portraits: Sequence[Picture], rng: Generator) -> Sample:
    shares = np.array([_SHARES[name] for name in sources])
    name = str(rng.choice([*sources], p=shares / shares.sum()))
    for _ in range(12):
        tile = cut(sources[name][rng.integers(len(sources[name]))], patch, int(rng.integers(2)))
        if _is_wanted(tile, name, rng):
            break
    pair = []
    for _ in range(2):
        own = tile.copy()
        for step, chance in _steps(own):
            if rng.random() < chance:
                step(own, rng)
        if rng.random() < _DRAWN_COVER_SHARE:
            odds = np.array([often[SHEET.index(patch)] for _, often in covers.KINDS.values()])
            covers.cover(own, rng, rng.choice([*covers.KINDS], p=odds / odds.sum()), portraits)
        pair.append(_finished(own, rng))
    return Sample(*(np.array(field) for field in zip(*pair, strict=True)))


def _is_wanted(tile: Tile, source: str, rng: Generator) -> bool:
    """What is rare is drawn more often: turned heads, eyes that are ajar, and real shut ones."""
    if source == "covered":
        return tile.patch is HEAD or bool((tile.covered == 1).any())
    if tile.patch is HEAD:
        yaw_deg, pitch_deg = tile.pose_deg
        return bool(rng.random() < 0.2 + (yaw_deg / 42) ** 2 + (pitch_deg / 28) ** 2)
    if tile.is_eye and tile.real:
        return _gap_mm(tile) < 3.5 or rng.random() < 0.4
    if tile.is_eye:  # A slit of white, as in sleep, is the most easily taken for a shut lid.
        ajar = 0.7 < _gap_mm(tile) < 3.5
        return bool(rng.random() < (1.0 if ajar and _rolled_up(tile) else 0.5 if ajar else 0.22))
    return True


def _rolled_up(tile: Tile) -> bool:
    return bool(tile.points[IRIS][0, 1] < tile.points[UPPER[1], 1] - 4 * PX_PER_MM)


def _gap_mm(tile: Tile) -> float:
    return float(tile.points[LOWER[1], 1] - tile.points[UPPER[1], 1]) / PX_PER_MM


def _steps(tile: Tile) -> list[Step]:
    # Lids and lips are redrawn only where their edges are surely known.
    if tile.patch is HEAD:
        return [(deform.pull_face, 0.7), (dress.shine, 0.1), (dress.lettering, 0.03)]
    if (tile.covered == 1).any():
        return [(deform.widen, 0.5)]
    if tile.patch is MOUTH:
        upper, lower = (LIPS[edge][1] for edge in ("upper_inner", "lower_inner"))
        parted = tile.points[lower, 1] - tile.points[upper, 1] > 2.5 * PX_PER_MM
        return [
            (deform.close_lips, 0.4 * (parted and tile.weights[upper] > 0.3)),
            (deform.purse, 0.1 * tile.real),
            (deform.move_corner, 0.75 if tile.real else 0.4),
            (dress.age_mouth, 0.3 if tile.real else 0.7),
            (dress.shine, 0.1),
            (dress.cannula, 0.04),
            (dress.oxygen_mask, 0.06),
            (dress.lettering, 0.03),
        ]
    sure = tile.real and tile.weights[UPPER[1]] > 0.4 and _gap_mm(tile) > 5
    return [
        (deform.turn_gaze, 0.1 * sure),
        (deform.lower_lid, 0.35 * sure),
        (deform.move_brow, 0.8 if tile.real else 0.5),
        (dress.squeeze, 0.6),
        (dress.fade_brow, 0.12 if tile.real else 0.35),
        (dress.age_eye, 0.2 if tile.real else 0.4),
        (dress.make_up, 0.05 if tile.real else 0.16),
        (deform.widen, 0.3),
        (dress.shine, 0.12),
        (dress.stray_hairs, 0.04),
        (dress.glasses, 0.05 if tile.real else 0.2),
        (dress.lettering, 0.03),
    ]


def _finished(tile: Tile, rng: Generator) -> Sample:
    points, weights, covered = tile.points, tile.weights, tile.covered
    cover = np.zeros(tile.pixels.shape[:2], np.uint8) if tile.cover is None else tile.cover
    if tile.cover is not None:
        x, y = np.clip(points.astype(int), 0, np.array(cover.shape[::-1]) - 1).T
        hidden = cv2.blur(cover, (5, 5))[y, x] / 255
        covered = np.where(
            hidden > _CLEAR_SHARE, np.where(hidden < _HIDDEN_SHARE, np.nan, 1), covered
        )
        weights *= np.where(hidden < _HIDDEN_SHARE, 1, 0.5 if tile.patch is HEAD else 0.1)
    if tile.patch is EYE:
        weights[IRIS] *= np.clip(_gap_mm(tile) / 4 - 0.25, 0.02, 1)
        if _rolled_up(tile):
            weights[IRIS] *= 0.1
        if _gap_mm(tile) < 0.05:
            points[UPPER, 1] += _OVERLAP_MM * PX_PER_MM / 2
            points[LOWER, 1] -= _OVERLAP_MM * PX_PER_MM / 2
    return Sample(
        np.dstack([_compressed(tile, rng), cover]),
        points,
        weights,
        covered.astype(np.float32),
        np.array(tile.pose_deg, np.float32),
        np.array(tile.sharp),
        np.array(tile.real),
    )


def _compressed(tile: Tile, rng: Generator) -> Picture:
    """At times through a small sensor, with its grain and its JPEG. `camera` does the rest."""
    if rng.random() > (0.15 if tile.real else 0.45):
        return tile.pixels
    size = rng.uniform(0.45, 1)
    small = cv2.resize(tile.pixels, None, fx=size, fy=size, interpolation=cv2.INTER_AREA)
    grain = rng.standard_normal((*small.shape[:2], 1), np.float32) * rng.uniform(0, 4)
    small = cv2.convertScaleAbs(small * np.float32(rng.uniform(0.5, 1)) + grain)
    packed = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90))])[1]
    seen = cv2.resize(cv2.imdecode(packed, cv2.IMREAD_COLOR), tile.pixels.shape[1::-1])
    return np.asarray(seen, np.uint8)
