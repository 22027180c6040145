"""Makes the picture: the room, the heads, occluders and the camera's faults."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial
from math import ceil, sin, tau

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.face.measures.values import HeadPose
from hemiface.tracking.face import Picture
from hemiface.tracking.landmarks import OUTLINES
from tools.simulate.controls import Controls
from tools.simulate.draped.draw import draw_draped_head
from tools.simulate.draped.head import load_draped_head
from tools.simulate.draped.sitters import is_draped
from tools.simulate.head import load_head, load_texture
from tools.simulate.occluders import Canvas, paint
from tools.simulate.patient import Patient
from tools.simulate.raster import fill, light_and_project, pack
from tools.simulate.scene import Light, Scene
from tools.simulate.truth import Truth, head_of, truth_of
from tools.simulate.webcam import degrade

_NECK = np.array([0, -130, -70, 1])  # where the shoulders follow the head
_CHEEK = np.s_[297:298, 256:257]  # in a texture 1024 pixels square
_NOISE_UNIT = 32  # the stored noise's standard deviation
# The eyes and lips are drawn with at least this many pixels to a face, then averaged down, so that
# their edges move by fractions of a pixel.
_FINE_FACE_PX = 400
_FINE_ROWS = (*OUTLINES["eye"], OUTLINES["mouth"].ravel())


@lru_cache(maxsize=24)
def _texture(name: str, size_px: int) -> NDArray:
    return pack(load_texture(name, size_px))


@cache
def _fine_triangles(name: str) -> list[NDArray]:
    """For each finely drawn part, the triangles that can come into its box."""
    head = load_head(name)
    x, y, z = head.vertices[head.triangles, :3].T
    centres = (head.points[outline].mean(axis=0) for outline in _FINE_ROWS)
    return [
        head.triangles[
            ((np.abs(x - at[0]) < 70) & (np.abs(y - at[1]) < 40) & (z > -90)).any(axis=0)
        ]
        for at in centres
    ]


@lru_cache(maxsize=4)
def _room(size_px: tuple[int, int], seed: int) -> Picture:
    """A wall with a few things on it, out of focus."""
    rng = np.random.default_rng([seed, 7])
    wall = rng.uniform(110, 205) + rng.normal(0, 9, 3)
    room = cv2.resize((wall + rng.normal(0, 12, (2, 3, 1))).astype(np.float32), (96, 72))
    for x, y, width, height in rng.integers((0, 0, 6, 10), (90, 50, 30, 60), (4, 4)):
        room[y : y + height, x : x + width] += rng.normal(0, 24) + rng.normal(0, 7, 3)
    return cv2.resize(cv2.convertScaleAbs(cv2.GaussianBlur(room, (0, 0), 1.1)), size_px)


@lru_cache(maxsize=4)
def _noise(count: int) -> NDArray[np.uint8]:
    values = np.random.default_rng(0).standard_normal(count + 2**20, np.float32)
    return (values * _NOISE_UNIT + 128.5).clip(0, 255).astype(np.uint8)


def _lamp(light: Light, t_s: float) -> tuple[NDArray, NDArray]:
    """The direction toward the lamp, and the level of each colour."""
    swing = sin(tau * t_s / light.period_s)
    across, up = np.radians([light.azimuth_deg + light.sweep_deg * swing, light.elevation_deg])
    towards = np.array([np.sin(across) * np.cos(up), np.sin(up), np.cos(across) * np.cos(up)])
    colour = 1 + light.warmth * np.array([-0.18, -0.02, 0.06])
    return towards, colour * light.level * (1 + light.flicker * swing)


def _draw_avatar(
    picture: Picture,
    patient: Patient,
    controls: Controls,
    scene: Scene,
    placement: NDArray,
    body: NDArray,
    towards: NDArray,
    level: NDArray,
) -> tuple[NDArray, Callable[[NDArray, NDArray, int], None]]:
    """Returns the placed vertices, and a function that draws an eye or the mouth again."""
    head = load_head(patient.head)
    texture = _texture(patient.head, 2048 if scene.face_px > 320 else 1024)
    placed = light_and_project(
        head.posed_vertices(controls, patient.traits.iris_mm),
        placement,
        body,
        np.array([scene.focal_px, scene.size_px[0] / 2, scene.size_px[1] / 2]),
        towards,
        float(scene.light.ambient),
    )
    if patient.pigment != 1:
        placed[head.skin, 5] *= patient.pigment
    fill(picture, placed, head.triangles, int(head.facial), texture, level)

    def redraw(large: NDArray, zoomed: NDArray, part: int) -> None:
        triangles = _fine_triangles(patient.head)[part]
        fill(large, zoomed, triangles, len(triangles), texture, level)

    return placed, redraw


def _draw_head(picture: Picture, patient: Patient, truth: Truth, scene: Scene) -> None:
    body = scene.placement(HeadPose(scene.yaw_deg / 2, 0, scene.roll_deg))
    body[:, 3] += (truth.placement - body) @ _NECK
    towards, level = _lamp(scene.light, truth.t_s)
    draw = draw_draped_head if is_draped(patient.head) else _draw_avatar
    placed, redraw = draw(
        picture, patient, truth.controls, scene, truth.placement, body, towards, level
    )

    fine = min(4, ceil(_FINE_FACE_PX / scene.face_px))
    points_px, margin_px = scene.project(truth.placement, truth.points_mm), scene.face_px / 60
    for part, outline in enumerate(_FINE_ROWS):
        low = (points_px[outline, :2].min(axis=0) - margin_px).clip(0).astype(int)
        high = (points_px[outline, :2].max(axis=0) + margin_px + 1).clip(0).astype(int)
        box = picture[low[1] : high[1], low[0] : high[0]]
        if box.size and fine > 1:
            large = cv2.resize(box, None, fx=fine, fy=fine, interpolation=cv2.INTER_NEAREST)
            zoomed = placed.copy()
            for axis in range(2):
                zoomed[:, axis] = (placed[:, axis] - low[axis]) * fine
            redraw(large, zoomed, part)
            box[:] = cv2.resize(large, box.shape[1::-1], interpolation=cv2.INTER_AREA)


def _skin_colour(patient: Patient) -> NDArray:
    if is_draped(patient.head):
        return patient.pigment * load_draped_head(patient.head).skin_colour
    return patient.pigment * _texture(patient.head, 1024)[_CHEEK].view(np.uint8)[0, :3]


def render(patient: Patient, truth: Truth, scene: Scene) -> Picture:
    """The picture of which `truth` is true."""
    t_s = truth.t_s
    _, level = _lamp(scene.light, t_s)
    picture: NDArray = cv2.convertScaleAbs(_room(scene.size_px, scene.seed), alpha=level[1])

    def visitors(nearer: bool) -> None:
        for visitor in scene.visitors:
            if (
                visitor.start_s <= t_s < visitor.end_s
                and (visitor.face_px > scene.face_px) == nearer
            ):
                own = replace(scene, face_px=visitor.face_px, centre=visitor.centre, roll_deg=0)
                other, motion = Patient(visitor.head), np.array([8 * sin(t_s), 0, 0, 0, 0, 0])
                _draw_head(picture, other, truth_of(other, Controls(), own, t_s, motion), own)

    visitors(nearer=False)
    _draw_head(picture, patient, truth, scene)
    for occluder in scene.occluders:
        if occluder.start_s <= t_s < occluder.end_s:
            project = partial(scene.project, truth.placement)
            points, skin = head_of(patient).points, _skin_colour(patient)
            rng = np.random.default_rng([scene.seed, 11])
            paint(Canvas(picture, points, project, skin, 0.9 * level, rng), occluder)
    visitors(nearer=True)

    if scene.blur_px > 0.3:
        picture = cv2.GaussianBlur(
            picture, (2 * ceil(2 * scene.blur_px - 0.5) + 1,) * 2, scene.blur_px
        )
    if scene.noise:
        start = np.random.default_rng([scene.seed, round(t_s * 1000)]).integers(2**20)
        noise = _noise(picture.size)[start : start + picture.size].reshape(picture.shape)
        gain = scene.noise / _NOISE_UNIT
        picture = cv2.addWeighted(picture, 1, noise, gain, -128 * gain)
    if scene.webcam:
        rng = np.random.default_rng([scene.seed, round(t_s * 1000), 10])
        picture = degrade(picture, scene.webcam, rng)
    if scene.mirrored:
        picture = cv2.flip(picture, 1)
    return picture
