"""Makes the picture: heads on OpenGL, then the room, occluders and the camera's faults."""

from dataclasses import replace
from functools import lru_cache, partial
from math import sin, tau

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.measures.values import HeadPose
from hemiface.tracking.face import Picture
from tools.simulate import gl
from tools.simulate.controls import Controls
from tools.simulate.head import load_head, load_texture
from tools.simulate.occluders import paint
from tools.simulate.patient import Patient
from tools.simulate.scene import Light, Scene
from tools.simulate.truth import Truth

_NOISE_UNIT = 32  # the stored noise's standard deviation
# The eyes and lips are drawn finer than this many pixels to a face, then averaged down, so that
# their edges move by fractions of a pixel.
_FINE_FACE_PX = 420


@lru_cache(maxsize=48)
def _model(name: str, texture_px: int, pigment: float) -> tuple[gl.Model, NDArray]:
    head, texture = load_head(name), load_texture(name, texture_px)
    # Pigment darkens the face and neck, and leaves the eyes and teeth.
    skin = texture[texture_px * 23 // 200 : texture_px * 54 // 100, : texture_px * 13 // 20]
    teeth = texture[texture_px * 39 // 100 : texture_px * 47 // 100, texture_px * 56 // 100 :]
    kept = teeth.copy()
    skin[:] = cv2.convertScaleAbs(skin, alpha=pigment)
    teeth[:] = kept
    cheek = texture[texture_px * 29 // 100, texture_px // 4].astype(float)
    return gl.Model(len(head.vertices), head.triangles, texture), cheek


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


def _draw_head(
    picture: Picture,
    scene: Scene,
    patient: Patient,
    controls: Controls,
    placement: NDArray,
    t_s: float,
) -> NDArray:
    """Returns the colour of the skin."""
    head, (width, height) = load_head(patient.head), scene.size_px
    fine = 1 if scene.face_px >= _FINE_FACE_PX else 2
    model, skin = _model(patient.head, 2048 if scene.face_px > 300 else 1024, patient.pigment)
    body = scene.placement(HeadPose(0, 0, scene.roll_deg))
    body[:3, :3] = scene.placement(HeadPose(scene.yaw_deg / 2, 0, scene.roll_deg))[:3, :3]
    neck = np.array([0, -130, -70, 1])
    body[:, 3] += placement @ neck - body @ neck
    near, far = 0.3 * scene.distance_mm, scene.distance_mm + 900
    lens = np.zeros((4, 4))
    lens[0, 0], lens[1, 1] = 2 * scene.focal_px / width, -2 * scene.focal_px / height
    lens[2, 2:], lens[3, 2] = ((far + near) / (near - far), 2 * far * near / (near - far)), -1
    towards, level = _lamp(scene.light, t_s)
    parted = controls.jaw_mm + sum(
        c.open_smile_mm + c.snarl_mm + c.upper_lip_mm + c.lower_lip_mm + c.pucker_mm
        for c in (controls.left, controls.right)
    )
    gl.begin((width * fine, height * fine), tuple(picture[::40, ::40].mean(axis=(0, 1)) / 255))
    model.draw(
        head.posed_vertices(controls, patient.traits.iris_mm),
        len(head.triangles) if parted else int(head.without_teeth),
        head=placement,
        body=body,
        lens=lens,
        towards_light=towards,
        direct=level * (1 - scene.light.ambient),
        ambient=level * scene.light.ambient,
    )
    drawn = cv2.resize(gl.finish(), scene.size_px, interpolation=cv2.INTER_AREA)
    cv2.copyTo(cv2.cvtColor(drawn, cv2.COLOR_BGRA2BGR), cv2.extractChannel(drawn, 3), picture)
    return skin


def render(patient: Patient, truth: Truth, scene: Scene) -> Picture:
    """The picture of which `truth` is true."""
    t_s = truth.t_s
    _, level = _lamp(scene.light, t_s)
    picture = cv2.convertScaleAbs(_room(scene.size_px, scene.seed), alpha=level[1])

    def visitors(nearer: bool) -> None:
        for visitor in scene.visitors:
            if (
                visitor.start_s <= t_s < visitor.end_s
                and (visitor.face_px > scene.face_px) == nearer
            ):
                own = replace(scene, face_px=visitor.face_px, centre=visitor.centre, roll_deg=0)
                placement = own.placement(HeadPose(8 * sin(t_s), 0, 0))
                _draw_head(picture, own, Patient(visitor.head), Controls(), placement, t_s)

    visitors(nearer=False)
    skin = _draw_head(picture, scene, patient, truth.controls, truth.placement, t_s)
    for occluder in scene.occluders:
        if occluder.start_s <= t_s < occluder.end_s:
            project = partial(scene.project, truth.placement)
            paint(picture, occluder, load_head(patient.head).points, project, skin, 0.9 * level)
    visitors(nearer=True)

    if scene.blur_px > 0.3:
        picture = cv2.GaussianBlur(picture, (0, 0), scene.blur_px)
    if scene.noise:
        start = np.random.default_rng([scene.seed, round(t_s * 1000)]).integers(2**20)
        noise = _noise(picture.size)[start : start + picture.size].reshape(picture.shape)
        gain = scene.noise / _NOISE_UNIT
        picture = cv2.addWeighted(picture, 1, noise, gain, -128 * gain)
    return cv2.flip(picture, 1) if scene.mirrored else picture
