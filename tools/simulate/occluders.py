"""Things in front of the face, painted as flat shapes that follow the head."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.landmarks import row
from hemiface.vocabulary import SIDES, Region, Side
from tools.simulate.scene import Occluder


def hidden(occluder: Occluder) -> set[tuple[Side, Region]]:
    if occluder.kind == "patch":
        return {(occluder.side, "eye")}
    return set() if occluder.kind == "glasses" else {(side, "mouth") for side in SIDES}


def _oval(centre: NDArray, width_mm: float, height_mm: float, roundness: float = 1) -> NDArray:
    angle = np.linspace(0, 2 * np.pi, 32)
    ring = np.column_stack([np.cos(angle), np.sin(angle), 0 * angle])
    return centre + np.sign(ring) * np.abs(ring) ** roundness * (width_mm / 2, height_mm / 2, 0)


def paint(
    picture: NDArray,
    occluder: Occluder,
    points: NDArray,
    project: Callable[[NDArray], NDArray],
    skin: NDArray,
    light: NDArray,
) -> None:
    """`points` are the resting face's, `skin` its colour, and `light` scales each colour."""

    def pixels(shape: NDArray) -> NDArray:
        return (project(np.asarray(shape))[:, :2] * 16 - 8).astype(np.int32)

    px_per_mm = np.linalg.norm(np.diff(pixels(np.array([[0, 0, 0], [0, 10, 0]])), axis=0)) / 160

    def fill(shape: NDArray, colour: NDArray | tuple[int, ...]) -> None:
        hull = cv2.convexHull(pixels(shape))
        cv2.fillConvexPoly(picture, hull, (light * colour).tolist(), cv2.LINE_AA, 4)

    def line(shape: NDArray, colour: NDArray | tuple[int, ...], width_mm: float) -> None:
        width_px = max(1, round(width_mm * px_per_mm))
        lit = (light * colour).tolist()
        cv2.polylines(picture, [pixels(shape)], False, lit, width_px, cv2.LINE_AA, 4)

    mouth, tip, chin = (points[row(n)] for n in ("lip_upper_inner_middle", "nose_tip", "chin"))
    ears = [points[row("ear", side)] for side in SIDES]
    if occluder.kind == "mask":
        top = points[row("nose_bridge")] + (0, -5, 3)
        edge = np.array([(62, -30, -20), (60, -75, -30), (36, chin[1] + 4, -5)])
        edge = np.vstack([edge, edge * (-1, 1, 1)])
        fill(
            np.vstack([edge, top, tip, np.add(mouth, (0, 0, 12)), chin - (0, 8, 0)]),
            (222, 196, 150),
        )
        for y in (-48, -66, -84):
            line(
                np.array([(-52, y + 3, -10), (0, y, tip[2]), (52, y + 3, -10)]), (196, 168, 124), 2
            )
        for ear, corner in zip(ears, edge[[0, 3]], strict=True):
            line(np.array([ear, corner]), (235, 235, 235), 2)
    elif occluder.kind == "patch":
        eye = points[row("iris", occluder.side)] + (0, -5, 6)
        fill(_oval(eye, 48, 33, 0.8), (215, 225, 232))
        line(_oval(eye, 40, 26, 0.8), (190, 202, 212), 1)
    elif occluder.kind == "hand":
        flip = np.array([1 if occluder.side == "left" else -1, 1, 1])
        front = np.add(mouth, (0, 0, 14))
        line(front + np.array([(72, -20, -8), (120, -170, 0)]) * flip, skin * 0.9, 58)
        for y, reach in ((14, -42), (-2, -52), (-18, -48), (-33, -32)):
            finger = front + np.array([(55, y - 3, -6), (5, y, 0), (reach, y, -4)]) * flip
            for shade, width_mm in ((0.6, 18), (0.9, 15), (1.0, 9)):
                line(finger, skin * shade, width_mm)
        fill(_oval(front + np.array([62, -14, -6]) * flip, 62, 74, 0.8), skin * 0.95)
    else:
        lenses = [points[row("iris", side)] + (0, -4, 16) for side in SIDES]
        for lens, ear, sign in zip(lenses, ears, (1, -1), strict=True):
            line(_oval(lens, 50, 33, 0.6), (35, 32, 40), 2.2)
            line(
                np.array([np.add(lens, (sign * 25, 7, 0)), np.add(ear, (0, 14, 0))]),
                (35, 32, 40),
                2.2,
            )
        line(np.array([lenses[0] + (-25, 6, 0), lenses[1] + (25, 6, 0)]), (35, 32, 40), 2.2)
