"""MediaPipe's mesh as a means to move pixels: its parts, the head's pose, and warps."""

from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.vocabulary import Side
from tools.patients.sitter import EYES_APART_MM, Points

Map = NDArray[np.float32]


class Opening(NamedTuple):
    """An eye or the mouth: its two edges, each from corner to corner."""

    upper: list[int]
    lower: list[int]

    @property
    def outline(self) -> list[int]:
        return self.upper + self.lower[-2:0:-1]

    def gap_px(self, points: Points) -> Any:
        middle = len(self.upper) // 2
        apart = points[..., self.upper[middle], :2] - points[..., self.lower[middle], :2]
        return np.linalg.norm(apart, axis=-1)


EYES: dict[Side, Opening] = {
    "left": Opening(
        [263, 466, 388, 387, 386, 385, 384, 398, 362], [263, 249, 390, 373, 374, 380, 381, 382, 362]
    ),
    "right": Opening(
        [33, 246, 161, 160, 159, 158, 157, 173, 133], [33, 7, 163, 144, 145, 153, 154, 155, 133]
    ),
}
LIPS = Opening(
    [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308],
    [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308],
)
CORNER: dict[Side, int] = {"left": 291, "right": 61}
BROW: dict[Side, int] = {"left": 334, "right": 105}
CHIN = [152, 175, 148, 377]
_BONY = [6, 168, 197, 195, 5, 4, 33, 133, 263, 362, 127, 356, 234, 454, 162, 389]


class Pose(NamedTuple):
    """What carries the head's own millimetres (+x its left, +y down) into a picture."""

    turn: NDArray[Any]  # (3, 3), scaled to pixels
    origin: NDArray[Any]

    @property
    def px_per_mm(self) -> float:
        return float(np.linalg.norm(self.turn[0]))

    @property
    def yaw_deg(self) -> float:
        """Positive when the left side is the farther from the camera."""
        return float(np.degrees(np.arcsin(self.turn[0, 2] / self.px_per_mm)))

    def place(self, shape_mm: Points) -> Points:
        return shape_mm @ self.turn + self.origin

    def shape_mm(self, points: Points) -> Points:
        return (points - self.origin) @ np.linalg.inv(self.turn)


def own_shape_mm(points: Points) -> Points:
    left, right = (points[[eye.upper[0], eye.upper[-1]]].mean(axis=0) for eye in EYES.values())
    across = left - right
    down = points[152] - points[10]
    down = down - across * (down @ across) / (across @ across)
    axes = np.array([across, down, np.cross(across, down)])
    axes *= np.linalg.norm(across) / EYES_APART_MM / np.linalg.norm(axes, axis=1, keepdims=True)
    return Pose(axes, (left + right) / 2).shape_mm(points)


def pose_of(points: Points, rest_mm: Points) -> Pose:
    source, target = rest_mm[_BONY], points[_BONY]
    centred = source - source.mean(axis=0)
    u, spread, vt = np.linalg.svd(centred.T @ (target - target.mean(axis=0)))
    turn = u @ vt * spread.sum() / (centred**2).sum()
    return Pose(turn, target.mean(axis=0) - source.mean(axis=0) @ turn)


@cache
def oval() -> list[int]:
    from mediapipe.python.solutions.face_mesh_connections import FACEMESH_FACE_OVAL

    return sorted({point for edge in FACEMESH_FACE_OVAL for point in edge})


@cache
def _triangles() -> NDArray[np.int_]:
    """The openings come first, so that skin is drawn over them."""
    from mediapipe.python.solutions.face_mesh_connections import FACEMESH_TESSELATION

    near: dict[int, set[int]] = {}
    for a, b in FACEMESH_TESSELATION:
        near.setdefault(a, set()).add(b)
        near.setdefault(b, set()).add(a)
    skin = {tuple(sorted((a, b, c))) for a, b in FACEMESH_TESSELATION for c in near[a] & near[b]}
    inside = [
        triangle
        for upper, lower in (*EYES.values(), LIPS)
        for n in range(1, len(upper) - 1)
        for triangle in ((upper[n], lower[n], upper[n - 1]), (upper[n], lower[n], lower[n + 1]))
    ] + [
        (upper[n], lower[n - 1], lower[n])
        for upper, lower in (*EYES.values(), LIPS)
        for n in range(2, len(upper) - 1)
    ]
    return np.array(inside + sorted(skin))


class Canvas:
    """The box about a mesh in one shape, over which values at its points can be spread."""

    def __init__(self, points: Points, size: tuple[int, ...]) -> None:
        low = np.maximum(points[:, :2].min(axis=0).astype(int), 0)
        high = np.minimum(points[:, :2].max(axis=0).astype(int) + 2, size[1::-1])
        self.box = np.s_[low[1] : high[1], low[0] : high[0]]
        self._low, self._points = low, points[:, :2]
        rows, columns = np.mgrid[self.box].astype(np.float32)
        self.grid = np.dstack([columns, rows])
        corners = self._points[_triangles()]
        self._which = np.full(rows.shape, len(corners), np.int32)
        for number, triangle in enumerate(self._fixed_point(corners)):
            cv2.fillConvexPoly(self._which, triangle, (number,), shift=4)
        centres = corners.mean(axis=1, keepdims=True)
        # The ridge keeps a triangle that is thinner than a pixel from throwing its pixels far.
        spans = corners - centres
        across = spans.transpose(0, 2, 1)
        self._slopes = np.linalg.inv(across @ spans + 0.05 * np.eye(2)) @ across
        self._from_centre = self.grid - self._at(centres[:, 0])

    def spread(self, values: Points) -> Map:
        """(points, n) to (rows, columns, n); zero outside the face."""
        at_corners = values[_triangles()]
        slopes = self._slopes @ at_corners
        x, y = self._from_centre[..., :1], self._from_centre[..., 1:]
        level = self._at(at_corners.mean(axis=1))
        return level + x * self._at(slopes[:, 0]) + y * self._at(slopes[:, 1])

    def warp(self, picture: NDArray[Any], points: Points) -> Map:
        """A picture in which the mesh lies at `points`, drawn in this shape."""
        return self.sample(picture, self.spread(points[:, :2] - self._points))

    def sample(self, picture: NDArray[Any], offsets: NDArray[Any]) -> Map:
        where = (self.grid + offsets).astype(np.float32)
        taken = cv2.remap(picture, where, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
        return np.asarray(taken, np.float32)

    def mask(self, outline: Points) -> Map:
        mask = np.zeros(self._which.shape, np.uint8)
        cv2.fillPoly(mask, [self._fixed_point(outline[:, :2])], (255,), cv2.LINE_AA, shift=4)
        softened = cv2.GaussianBlur(cv2.erode(mask, np.ones((2, 2))), (0, 0), 0.7)
        return (softened[..., None] / 255).astype(np.float32)

    def _fixed_point(self, points: Points) -> NDArray[np.int32]:
        return np.round((points - self._low) * 16).astype(np.int32)

    def _at(self, of_triangles: NDArray[Any]) -> Map:
        padded = np.vstack([of_triangles, np.zeros_like(of_triangles[:1])]).astype(np.float32)
        return padded.take(self._which, axis=0)
