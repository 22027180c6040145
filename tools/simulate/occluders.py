"""Things in front of the face, painted as flat shapes that follow the head.

The tracker is trained on other drawings than these, so they can test it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hemiface.tracking.landmarks import row
from hemiface.vocabulary import SIDES, Region, Side
from tools.simulate.scene import Occluder

Colour = NDArray | tuple[int, ...]


@dataclass
class Canvas:
    """Draws shapes that are given in the head's millimetres."""

    picture: NDArray
    points: NDArray  # the resting face's
    project: Callable[[NDArray], NDArray]
    skin: NDArray  # its colour
    light: NDArray  # scales each colour
    rng: Generator  # seeded by the scene, so that a thing stays the same through a video

    def point(self, name: str, side: Side | None = None) -> NDArray:
        return self.points[row(name, side)]

    def fill(self, shape: NDArray, colour: Colour, opacity: float = 1) -> None:
        before, hull = self.picture.copy(), cv2.convexHull(self._pixels(shape))
        cv2.fillConvexPoly(self.picture, hull, (self.light * colour).tolist(), cv2.LINE_AA, 4)
        cv2.addWeighted(self.picture, opacity, before, 1 - opacity, 0, self.picture)

    def line(self, shape: NDArray, colour: Colour, width_mm: float) -> None:
        width_px = max(1, round(width_mm * self._px_per_mm))
        lit = (self.light * colour).tolist()
        cv2.polylines(self.picture, [self._pixels(shape)], False, lit, width_px, cv2.LINE_AA, 4)

    def _pixels(self, shape: NDArray) -> NDArray:
        return (self.project(np.asarray(shape))[:, :2] * 16 - 8).astype(np.int32)

    @cached_property
    def _px_per_mm(self) -> float:
        ruler = self._pixels(np.array([[0, 0, 0], [0, 10, 0]]))
        return float(np.linalg.norm(np.diff(ruler, axis=0)) / 160)


def hidden(occluder: Occluder) -> set[tuple[Side, Region]]:
    _, region, both_sides = _KINDS[occluder.kind]
    sides = SIDES if both_sides else (occluder.side,)
    return {(side, region) for side in sides} if region else set()


def paint(canvas: Canvas, occluder: Occluder) -> None:
    _KINDS[occluder.kind][0](canvas, occluder.side)


def _oval(centre: NDArray, width_mm: float, height_mm: float, roundness: float = 1) -> NDArray:
    angle = np.linspace(0, 2 * np.pi, 32)
    ring = np.column_stack([np.cos(angle), np.sin(angle), 0 * angle])
    return centre + np.sign(ring) * np.abs(ring) ** roundness * (width_mm / 2, height_mm / 2, 0)


def _outward(side: Side) -> NDArray:
    """Multiplies an offset whose x is toward that side's ear."""
    return np.array([1 if side == "left" else -1, 1, 1])


def _mask(canvas: Canvas, side: Side) -> None:
    mouth, tip, chin = map(canvas.point, ("lip_upper_inner_middle", "nose_tip", "chin"))
    top = np.add(canvas.point("nose_bridge"), (0, -5, 3))
    edge = np.array([(62, -30, -20), (60, -75, -30), (36, chin[1] + 4, -5)])
    edge = np.vstack([edge, edge * (-1, 1, 1)])
    cloth = np.vstack([edge, top, tip, np.add(mouth, (0, 0, 12)), chin - (0, 8, 0)])
    canvas.fill(cloth, (222, 196, 150))
    for y in (-48, -66, -84):
        pleat = np.array([(-52, y + 3, -10), (0, y, tip[2]), (52, y + 3, -10)])
        canvas.line(pleat, (196, 168, 124), 2)
    for each, corner in zip(SIDES, edge[[0, 3]], strict=True):
        canvas.line(np.array([canvas.point("ear", each), corner]), (235, 235, 235), 2)


def _patch(canvas: Canvas, side: Side) -> None:
    eye = np.add(canvas.point("iris", side), (0, -5, 6))
    canvas.fill(_oval(eye, 48, 33, 0.8), (215, 225, 232))
    canvas.line(_oval(eye, 40, 26, 0.8), (190, 202, 212), 1)


def _digit(canvas: Canvas, path: NDArray) -> None:
    for shade, width_mm in ((0.6, 18), (0.9, 15), (1.0, 9)):
        canvas.line(path, canvas.skin * shade, width_mm)


def _hand(canvas: Canvas, side: Side) -> None:
    flip, front = _outward(side), np.add(canvas.point("lip_upper_inner_middle"), (0, 0, 14))
    canvas.line(front + np.array([(72, -20, -8), (120, -170, 0)]) * flip, canvas.skin * 0.9, 58)
    for y, reach in ((14, -42), (-2, -52), (-18, -48), (-33, -32)):
        _digit(canvas, front + np.array([(55, y - 3, -6), (5, y, 0), (reach, y, -4)]) * flip)
    canvas.fill(_oval(front + np.array([62, -14, -6]) * flip, 62, 74, 0.8), canvas.skin * 0.95)


def _finger(canvas: Canvas, side: Side) -> None:
    drop, reach = canvas.rng.uniform((0, 0), (0.9, 9))
    path = np.array([(-reach, reach * drop / 2, 8), (0, -1, 8), (90, -90 * drop, 8)])
    _digit(canvas, canvas.point("iris", side) + path * _outward(side))


def _glasses(canvas: Canvas, side: Side) -> None:
    lenses = [np.add(canvas.point("iris", each), (0, -4, 16)) for each in SIDES]
    for lens, each, sign in zip(lenses, SIDES, (1, -1), strict=True):
        canvas.line(_oval(lens, 50, 33, 0.6), (35, 32, 40), 2.2)
        arm = [lens + np.array([sign * 25, 7, 0]), np.add(canvas.point("ear", each), (0, 14, 0))]
        canvas.line(np.array(arm), (35, 32, 40), 2.2)
    canvas.line(np.add(lenses, [(-25, 6, 0), (25, 6, 0)]), (35, 32, 40), 2.2)


def _sunglasses(canvas: Canvas, side: Side) -> None:
    tint, opacity = canvas.rng.uniform(10, 45, 3), canvas.rng.uniform(0.88, 1)
    for each in SIDES:
        lens = np.add(canvas.point("iris", each), (0, -4, 16))
        canvas.fill(_oval(lens, 50, 33, 0.6), tint, opacity)
        canvas.fill(_oval(np.add(lens, (-9, 7, 0)), 12, 6), (255, 255, 255), 0.25)
    _glasses(canvas, side)


def _tape(canvas: Canvas, side: Side) -> None:
    slope, half_mm, yellow = canvas.rng.uniform((-0.15, 7, 0), (0.15, 10, 60))
    strip = np.array([(x, slope * x + y - 1, 6) for x in (-22, 24) for y in (-half_mm, half_mm)])
    colour = np.array([240 - yellow, 242 - yellow / 2, 245])
    canvas.fill(canvas.point("iris", side) + strip * _outward(side), colour, 0.92)


def _bedding_colour(rng: Generator) -> NDArray:
    return rng.uniform(170, 245) + rng.normal(0, 12, 3)


def _pillow(canvas: Canvas, side: Side) -> None:
    radius_mm, over_mm, angle = canvas.rng.uniform((55, 3, 0.15), (85, 12, 0.8))
    away = np.array([np.cos(angle), -np.sin(angle), 0]) * _outward(side)
    centre = canvas.point("corner", side) + (radius_mm - over_mm) * away + (0, 0, 3)
    colour = _bedding_colour(canvas.rng)
    for inset_mm in range(0, 24, 3):
        size_mm = 2 * (radius_mm - inset_mm)
        canvas.fill(_oval(centre, size_mm, size_mm), colour * (1 - 0.2 * np.exp(-inset_mm / 7)))


def _sheet(canvas: Canvas, side: Side) -> None:
    mouth, colour = canvas.point("lip_upper_middle"), _bedding_colour(canvas.rng)
    top, slope = canvas.rng.uniform((2, -0.08), (12, 0.08))
    hem = mouth + np.array([(x, top + slope * x, 0) for x in (-130, 130)])
    canvas.fill(np.vstack([hem, hem - (0, 150, 0)]), colour)
    for drops in canvas.rng.uniform(4, 70, (5, 2)):
        canvas.line(hem - np.outer(drops, (0, 1, 0)), colour * 0.88, 2)


def _tube(canvas: Canvas, side: Side) -> None:
    """A feeding tube, which hangs from the nose across the corner of the mouth."""
    corner, width_mm = canvas.point("corner", side), canvas.rng.uniform(4, 6)
    out = canvas.rng.uniform(-1, 1)
    below = np.array([(out, 0, 2), (out + 5, -16, 2), (out + 9, -150, 0)]) * _outward(side)
    path = np.vstack([np.add(canvas.point("ala", side), (0, -1, 6)), corner + below])
    colours = np.array([(110, 215, 235), (235, 238, 240), (200, 160, 90)])
    colour = colours[canvas.rng.integers(len(colours))]
    canvas.line(path, 0.8 * colour, width_mm)
    canvas.line(path, colour, width_mm / 2)


def _cannula(canvas: Canvas, side: Side) -> None:
    nose = np.add(canvas.point("subnasale"), (0, -3, 3))
    for each in SIDES:
        cheek = np.add(canvas.point("ala", each), np.array([22, -3, -8]) * _outward(each))
        canvas.line(np.array([nose, cheek, canvas.point("ear", each)]), (215, 230, 205), 3)


def _oxygen_mask(canvas: Canvas, side: Side) -> None:
    rim = _oval(np.add(canvas.point("lip_upper_middle"), (0, 0, -6)), 84, 100, 0.9)
    canvas.fill(rim, (215, 240, 205), canvas.rng.uniform(0.15, 0.35))
    canvas.line(rim, (190, 220, 180), 2.5)


def _fringe(canvas: Canvas, side: Side, colour: NDArray) -> None:
    """Strands swept over one brow, which end short of the eye."""
    brow, lid = canvas.point("brow", side), canvas.point("lid_upper", side)
    end_mm = (lid[1] - brow[1]) * canvas.rng.uniform(0.4, 0.6)
    for x, short, shade in canvas.rng.uniform((-28, -1, 0.75), (22, 3, 1.15), (260, 3)):
        strand = np.array([(x - 16, 50, -4), (x - 4, 20, 4), (x, end_mm + short, 4)])
        canvas.line(brow + strand * _outward(side), colour * shade, 0.7)


def _dark_hair(canvas: Canvas, side: Side) -> None:
    _fringe(canvas, side, np.array([28, 36, 50]))


def _fair_hair(canvas: Canvas, side: Side) -> None:
    _fringe(canvas, side, np.array([125, 175, 205]))


# kind: how it is painted, the region that it hides, and whether on both sides
_KINDS: dict[str, tuple[Callable[[Canvas, Side], None], Region | None, bool]] = {
    "mask": (_mask, "mouth", True),
    "hand": (_hand, "mouth", True),
    "sheet": (_sheet, "mouth", True),
    "pillow": (_pillow, "mouth", False),
    "tube": (_tube, "mouth", False),
    "patch": (_patch, "eye", False),
    "tape": (_tape, "eye", False),
    "finger": (_finger, "eye", False),
    "sunglasses": (_sunglasses, "eye", True),
    "dark_hair": (_dark_hair, "brow", False),
    "fair_hair": (_fair_hair, "brow", False),
    "glasses": (_glasses, None, True),
    "cannula": (_cannula, None, True),
    "oxygen_mask": (_oxygen_mask, None, True),
}
