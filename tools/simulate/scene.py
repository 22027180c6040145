"""The camera, the light and whatever else is in the picture."""

from dataclasses import dataclass, replace
from math import atan2, cos, inf, radians, sin, tan
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from hemiface.face.measures.values import HeadPose
from hemiface.vocabulary import Side
from tools.simulate.reprs import short_repr
from tools.simulate.webcam import Webcam

FACE_MM = 140.0  # the nominal width of a face
_PIVOT = np.array([0, -45, -60])  # the top of the neck, about which the head turns
_MIDDLE = np.array([0, -20, 0])  # of the face


def _turn(axis: int, angle: float) -> NDArray:
    matrix, a, b = np.eye(3), (axis + 1) % 3, (axis + 2) % 3
    matrix[a, a] = matrix[b, b] = cos(angle)
    matrix[b, a], matrix[a, b] = sin(angle), -sin(angle)
    return matrix


@dataclass(frozen=True, slots=True)
class Light:
    """One lamp and the room. Its direction is from the camera's: to the right, and above."""

    azimuth_deg: float = 20.0
    elevation_deg: float = 20.0
    level: float = 1.0  # 0.1 is too dark to measure
    ambient: float = 0.55  # the room's share of the level
    warmth: float = 0.0  # -1 bluish to 1 orange
    sweep_deg: float = 0.0  # the lamp swings this far each way...
    flicker: float = 0.0  # ...and the level by this share...
    period_s: float = 8.0  # ...once in this time


OccluderKind = Literal[
    "mask", "hand", "sheet", "pillow", "tube", "patch", "tape", "finger", "sunglasses",
    "dark_hair", "fair_hair", "glasses", "cannula", "oxygen_mask",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Occluder:
    """A thing in front of the face. `occluders.hidden` gives the regions that it hides."""

    kind: OccluderKind
    side: Side = "left"
    start_s: float = -inf
    end_s: float = inf


@dataclass(frozen=True, slots=True)
class Visitor:
    """A second face. `centre` is in shares of the picture's width and height."""

    head: str
    face_px: float
    centre: tuple[float, float] = (0.82, 0.4)
    start_s: float = -inf
    end_s: float = inf


@dataclass(frozen=True, slots=True)
class Scene:
    """Yaw and pitch are measured from the line of sight. A roll of 90 is lying on one side."""

    size_px: tuple[int, int] = (640, 480)
    face_px: float = 190.0  # across `FACE_MM` at the eyes; with `fov_deg` it sets the distance
    fov_deg: float = 55.0  # across the picture's longer side
    centre: tuple[float, float] = (0.5, 0.5)  # of the face, in shares of the width and height
    yaw_deg: float = 0.0
    pitch_deg: float = 0.0
    roll_deg: float = 0.0
    light: Light = Light()
    noise: float = 2.0  # standard deviation, in grey levels
    blur_px: float = 0.0  # standard deviation
    occluders: tuple[Occluder, ...] = ()
    visitors: tuple[Visitor, ...] = ()
    mirrored: bool = False
    seed: int = 0  # of the background and the noise
    webcam: Webcam | None = None

    def __repr__(self) -> str:
        return short_repr(self, "webcam")

    @property
    def focal_px(self) -> float:
        return max(self.size_px) / 2 / tan(radians(self.fov_deg) / 2)

    @property
    def distance_mm(self) -> float:
        return self.focal_px * FACE_MM / self.face_px

    def placement(self, pose: HeadPose, shift_mm: NDArray | float = 0.0) -> NDArray:
        """From the head's frame to the camera's (x right, y up, z toward the viewer), 4 by 4."""
        ray = (np.subtract(self.centre, 0.5) * self.size_px * (1, -1)) / self.focal_px
        place = np.array([*ray, -1]) * self.distance_mm + shift_mm
        facing = _turn(1, atan2(-place[0], -place[2])) @ _turn(0, atan2(place[1], -place[2]))
        roll, yaw, pitch = map(radians, (pose.roll_deg, pose.yaw_deg, pose.pitch_deg))
        turn = _turn(2, -roll) @ _turn(1, yaw) @ _turn(0, -pitch)
        matrix = np.eye(4)
        matrix[:3, :3] = facing @ turn
        matrix[:3, 3] = (
            place + _turn(2, -radians(self.roll_deg)) @ (_PIVOT - _MIDDLE) - turn @ _PIVOT
        )
        return matrix

    def project(self, placement: NDArray, points_mm: NDArray) -> NDArray:
        """Pixels of the unmirrored picture, with depth as in `Face.points`."""
        x, y, z = (points_mm @ placement[:3, :3].T + placement[:3, 3]).T
        scale, eyes_z = self.focal_px / -z, placement[2, 3]
        return np.column_stack(
            [
                self.size_px[0] / 2 + x * scale,
                self.size_px[1] / 2 - y * scale,
                (z - eyes_z) * self.focal_px / eyes_z,
            ]
        )


def draw_scene(seed: int, size_px: tuple[int, int] = (640, 480), **fixed: Any) -> Scene:
    """An ordinary room and webcam, with a head that roughly faces it. `fixed` sets any field."""
    rng = np.random.default_rng([seed, 2])
    uniform = rng.uniform
    face_px = fixed.get("face_px", uniform(0.3, 0.5) * min(size_px))
    # No nearer than 300 mm, unless even the narrowest lens needs it.
    widest_deg = np.degrees(2 * np.arctan(max(size_px) / 2 / (300 * face_px / FACE_MM)))
    yaw_deg, pitch_deg, roll_deg = (rng.normal(size=3).clip(-2, 2) * (5, 4, 3)).tolist()
    scene = Scene(
        size_px=size_px,
        face_px=face_px,
        fov_deg=uniform(45, np.clip(widest_deg, 45, 80)),
        centre=(uniform(0.43, 0.57), uniform(0.47, 0.54)),
        yaw_deg=yaw_deg,
        pitch_deg=pitch_deg,
        roll_deg=roll_deg,
        light=Light(*uniform((-55, -5, 0.7, 0.35, -0.6), (55, 45, 1.15, 0.75, 0.6)).tolist()),
        noise=uniform(1, 4),
        blur_px=uniform(0, 0.9),
        seed=seed,
    )
    return replace(scene, **fixed)


def draw_poor_scene(seed: int, size_px: tuple[int, int] = (640, 480), **fixed: Any) -> Scene:
    """A dim room lit from one side, through a cheap webcam, with about 75 px between the eyes."""
    rng = np.random.default_rng([seed, 9])
    uniform = rng.uniform
    azimuth_deg = float(rng.choice((-1, 1))) * uniform(45, 75)
    poor = {
        "face_px": 167.0,
        "light": Light(azimuth_deg, *uniform((0, 0.55, 0.3, -0.8), (35, 0.85, 0.5, 0.8)).tolist()),
        "webcam": Webcam(
            resolution=uniform(0.65, 0.95),
            grain=uniform(2, 5),
            sharpening=uniform(0.2, 0.9),
            gamma=uniform(0.8, 1.15),
            jpeg_quality=int(rng.integers(40, 75)),
        ),
    }
    return draw_scene(seed, size_px, **poor | fixed)
