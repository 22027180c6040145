"""Gives one side of a real face a known palsy, in the pixels.

A weak region is pulled back toward where it lay in a resting frame, and that frame's skin is faded
in, so that its wrinkles and folds go too. MediaPipe's mesh and dense flow say how far it had moved.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.vocabulary import Side
from tools.patients import mesh
from tools.patients.mesh import CORNER, EYES, LIPS, Canvas, Map, Pose
from tools.patients.sitter import Picture, Points, Sitter

_OUTWARD: dict[Side, int] = {"left": 1, "right": -1}
# The lids' margins lie inside the mesh's outline, and by optical flow move this share as far.
_MARGINS_SHARE = 0.8


@dataclass(frozen=True)
class Palsy:
    """What is done to one side in one frame."""

    side: Side = "left"
    brow: float = 1.0  # the share of its movement that each region keeps
    eye: float = 1.0
    mouth: float = 1.0
    droop_mm: float = 0.0  # the corner hangs
    squint_mm: float = 0.0  # the eye narrows
    pull_mm: float = 0.0  # the corner is drawn up and out

    @property
    def weak(self) -> bool:
        return min(self.brow, self.eye, self.mouth) < 1

    @property
    def absent(self) -> bool:
        return self == Palsy(self.side)


@dataclass(frozen=True)
class PinnedCorner(Palsy):
    """The corner alone stays where it rests, even as the jaw drops, and the lips part as before."""

    mouth: float = 0.0


HEALTHY = Palsy()


def _ramp(values: NDArray[Any], low: float, high: float) -> NDArray[Any]:
    share = np.clip((values - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def _near(shape_mm: Points, centre: NDArray[Any], size_mm: tuple[float, float]) -> NDArray[Any]:
    return np.exp(-0.5 * (((shape_mm - centre)[:, :2] / size_mm) ** 2).sum(axis=1))


def _mix(under: Map, over: Map, share: NDArray[Any]) -> Map:
    return under + share * (over - under)


class Alterer:
    """One sitter's resting face, from which any of their frames can be altered."""

    def __init__(self, sitter: Sitter, rest_s: float) -> None:
        self.sitter = sitter
        rest = sitter.index(rest_s)
        self._rest_picture, self._rest_points = sitter.picture(rest), sitter.points[rest]
        self.rest_mm = shape = mesh.own_shape_mm(self._rest_points)
        self._rest_pose = mesh.pose_of(self._rest_points, shape)
        to_edge_mm = np.linalg.norm(shape[:, None, :2] - shape[mesh.oval(), :2], axis=2).min(axis=1)
        self._inside = _ramp(to_edge_mm, 0, 12)
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._flow.setFinestScale(1)

    def pose(self, index: int) -> Pose:
        return mesh.pose_of(self.sitter.points[index], self.rest_mm)

    def picture(self, index: int, palsy: Palsy) -> Picture:
        picture = self.sitter.picture(index)
        if palsy.absent:
            return picture
        now, pose = self.sitter.points[index], self.pose(index)
        target = now + self._added_mm(palsy, now, pose) @ pose.turn
        faded = palsy.weak and not isinstance(palsy, PinnedCorner)
        if isinstance(palsy, PinnedCorner):
            travel = (now - pose.place(self.rest_mm))[CORNER[palsy.side]]
            target = target - self._with_corner(palsy.side)[:, None] * travel
        if faded:
            lost, slip = self._lost(palsy), self._slip(picture, now)
            target = target - lost[:, None] * (self._moved(now, pose) - slip)
        canvas = Canvas(target, picture.shape)
        made = canvas.warp(picture, now)
        if faded:
            resting = canvas.warp(self._rest_picture, self._rest_points + slip)
            calm = canvas.spread((lost * self._skin())[:, None])
            made = _mix(made, resting, np.clip(1.2 * calm, 0, 1))
        # Teeth and eyeballs stay where they are, behind the lips and the lids. Not in a squint: the
        # mesh's outline takes in the lids' margins, which would be put back with the eyeball.
        eye = EYES[palsy.side]
        for opening in (LIPS,) if palsy.squint_mm else (LIPS, eye):
            both = canvas.mask(target[opening.outline]) * canvas.mask(now[opening.outline])
            made = _mix(made, picture[canvas.box].astype(np.float32), both)
        if (opened_mm := (eye.gap_px(target) - eye.gap_px(now)) / pose.px_per_mm) > 0.5:
            at_rest = self._rest_pose.place(pose.shape_mm(target))
            shown = canvas.mask(target[eye.outline]) * min(1.0, opened_mm - 0.5)
            made = _mix(made, canvas.warp(self._rest_picture, at_rest), shown)
        picture[canvas.box] = np.clip(made + 0.5, 0, 255)
        return picture

    def _moved(self, now: Points, pose: Pose) -> Points:
        """How far the face's own muscles have moved each point: the jaw is not one of them."""
        moved, shape = now - pose.place(self.rest_mm), self.rest_mm
        x = shape[:, 0] - shape[list(CORNER.values()), 0].mean()
        line = (shape[LIPS.upper] + shape[LIPS.lower]) / 2
        below_mm = shape[:, 1] - np.interp(shape[:, 0], line[:, 0], line[:, 1])
        below_mm[LIPS.upper[1:-1]], below_mm[LIPS.lower[1:-1]] = -0.1, 0.1
        parted = np.maximum(1 - (x / np.ptp(line[:, 0]) * 2) ** 2, np.abs(below_mm) / 20)
        on_jaw = 0.5 + 0.5 * np.sign(below_mm) * np.clip(parted, 0, 1)
        return moved - on_jaw[:, None] * moved[mesh.CHIN].mean(axis=0)

    def _lost(self, palsy: Palsy) -> NDArray[Any]:
        """The share of its movement that each point loses."""
        out_mm, down_mm = _OUTWARD[palsy.side] * self.rest_mm[:, 0], self.rest_mm[:, 1]
        brow, mouth = _ramp(-down_mm, 6, 13), _ramp(down_mm, 8, 20)
        upper = brow * (1 - palsy.brow) + (1 - brow - mouth) * (1 - palsy.eye)
        lost = upper * _ramp(out_mm, -6, 12) + mouth * (1 - palsy.mouth) * _ramp(out_mm, -16, 18)
        return lost * self._inside

    def _skin(self) -> NDArray[Any]:
        """Less than 1 at the lips and lids, whose edges would show twice."""
        edges = self.rest_mm[[n for each in (LIPS, *EYES.values()) for n in each.outline], :2]
        return _ramp(np.linalg.norm(self.rest_mm[:, None, :2] - edges, axis=2).min(axis=1), 2, 9)

    def _slip(self, picture: Picture, now: Points) -> Points:
        """What the mesh missed of the brows' movement, which on faint brows is half of it."""
        canvas = Canvas(now, picture.shape)
        resting = np.clip(canvas.warp(self._rest_picture, self._rest_points), 0, 255)
        greys = [each[..., 1].astype(np.uint8) for each in (picture[canvas.box], resting)]
        flow = cv2.GaussianBlur(self._flow.calc(*greys, None), (0, 0), 3)  # type: ignore[call-overload]
        at = np.clip(now[:, :2] - canvas.grid[0, 0], 0, np.array(flow.shape[1::-1]) - 1).astype(int)
        slip = np.pad(flow[at[:, 1], at[:, 0]], ((0, 0), (0, 1)))
        return slip * (_ramp(-self.rest_mm[:, 1], 7, 14) * self._inside)[:, None]

    def _with_corner(self, side: Side) -> NDArray[Any]:
        """How far each point goes with that corner."""
        shape, out = self.rest_mm, _OUTWARD[side]
        shares = _near(shape, shape[CORNER[side]], (20, 22))
        shares *= _ramp(out * shape[:, 0], -20, 10) * _ramp(shape[:, 1], 8, 30) * self._inside
        return shares / shares[CORNER[side]]

    def _added_mm(self, palsy: Palsy, now: Points, pose: Pose) -> Points:
        shape, out = self.rest_mm, _OUTWARD[palsy.side]
        way_mm = palsy.droop_mm * np.array([-0.15 * out, 1, 0])
        way_mm += palsy.pull_mm * np.array([0.7 * out, -0.7, 0])
        added = self._with_corner(palsy.side)[:, None] * way_mm
        eye = EYES[palsy.side]
        squint_mm = min(palsy.squint_mm / _MARGINS_SHARE, 0.9 * eye.gap_px(now) / pose.px_per_mm)
        middle_mm = shape[eye.outline].mean(axis=0)
        across = np.clip(1 - ((shape[:, 0] - middle_mm[0]) / 15) ** 2, 0, 1)
        for lid, way in ((eye.upper, 1), (eye.lower, -1)):
            edge = shape[lid][np.argsort(shape[lid, 0])]
            beyond_mm = way * (np.interp(shape[:, 0], edge[:, 0], edge[:, 1]) - shape[:, 1])
            follows = (beyond_mm > -0.2) * np.exp(-0.5 * (beyond_mm / 6) ** 2)
            added[:, 1] += way * squint_mm / 2 * across * follows
        return added
