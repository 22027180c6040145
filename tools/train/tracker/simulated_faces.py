"""Simulated heads of the training split, whose points and pose are known exactly."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from hemiface.tracking.face import Picture
from hemiface.tracking.landmarks import OUTLINES, centre_brows, rows
from tools.simulate import (
    Controls,
    Light,
    Patient,
    Scene,
    SideControls,
    Traits,
    Truth,
    aged,
    draw_controls,
    draw_scene,
    heads,
    peak,
    render,
    still,
)
from tools.simulate.draped.sitters import is_draped, read_sitter
from tools.simulate.routines import NINE_POSES
from tools.train.tracker.covers import PORTRAIT_PX
from tools.train.tracker.split import learning_sitters
from tools.train.tracker.tile import PX_PER_MM, Labelled

_FRINGED_AVATAR = "Asian_M_2"  # of a training family
# A simulated head's outline is not where the teachers put a real one's.
_OUTLINE = rows("ear", "temple", "forehead_outer")


def draped_sittings() -> list[tuple[str, int]]:
    """Each head, and how many pictures to take of it."""
    ages = {0: 150, 60: 50, 85: 50}
    return [(aged(s, age) if age else s, n) for s in learning_sitters() for age, n in ages.items()]


def avatar_sittings() -> list[tuple[str, int]]:
    return [(head, 300) for head in (*heads("train"), _FRINGED_AVATAR)]


def sit(sitting: tuple[str, int]) -> list[Labelled]:
    head, count = sitting
    rng = np.random.default_rng([*head.encode()])
    return [_face(head, seed) for seed in rng.integers(2**31, size=count).tolist()]


def _face(head: str, seed: int) -> Labelled:
    rng = np.random.default_rng(seed)
    pigment = min(rng.uniform(0.25, 2.2), 1.1)
    # A child's iris is nearly an adult's, in a smaller face.
    iris_mm = rng.normal(11.77, 0.7) if rng.random() < 0.85 else rng.uniform(12.5, 15.5)
    patient = Patient(head, pigment=pigment, traits=Traits(iris_mm=iris_mm))
    yaw_deg, pitch_deg = rng.normal(0, (15, 13)).clip((-42, -32), (42, 38)).tolist()
    scene = replace(
        draw_scene(seed, (288, 320), face_px=rng.uniform(190, 230), noise=0.0, blur_px=0.0),
        centre=(0.5, 0.48),
        # From a phone at arm's length to a portrait lens across a room.
        fov_deg=np.exp(rng.uniform(np.log(6), np.log(38))),
        yaw_deg=yaw_deg,
        pitch_deg=pitch_deg,
        light=Light(*rng.uniform((-75, -15, 0.8, 0.25, -0.3), (75, 55, 1.1, 0.8, 0.3))),
    )
    posed = peak(patient, NINE_POSES[seed % len(NINE_POSES)])
    picture, truth = still(patient, posed if rng.random() < 0.2 else _controls(seed, rng), scene)
    points = centre_brows(truth.points_px.astype(np.float32))
    weights = np.ones(len(points), np.float32)
    weights[_OUTLINE] = 0.2
    return Labelled(
        cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 97])[1].tobytes(),
        points,
        weights,
        np.zeros_like(weights),
        (yaw_deg, pitch_deg),
        real=False,
        hair=b"" if is_draped(head) else _hair(picture, patient, truth, scene),
    )


def _hair(picture: Picture, patient: Patient, truth: Truth, scene: Scene) -> bytes:
    """White where an avatar's hair shows. Only skin changes with pigment, eyes apart."""
    bare = render(replace(patient, pigment=0.0), truth, scene)
    hair = ((bare == picture).all(axis=2) * 255).astype(np.uint8)
    for eye in truth.points_px[OUTLINES["eye"], :2]:
        outline = cv2.convexHull(eye.round().astype(np.int32))
        cv2.fillConvexPoly(hair, outline, (0,))
        cv2.polylines(hair, [outline], True, (0,), 13)
    # Only a fringe counts: past the outline of a turned head, the room is not skin either.
    forehead = truth.points_px[np.hstack([OUTLINES["brow"][:, 1:], rows("forehead")]), :2]
    front = np.zeros_like(hair)
    cv2.fillConvexPoly(front, cv2.convexHull(forehead.reshape(-1, 2).astype(np.int32)), (255,))
    return cv2.imencode(".png", hair & cv2.dilate(front, np.ones((15, 5))))[1].tobytes()


def portraits() -> list[Picture]:
    """Each sitter's head at the tiles' scale, for the real hair, skin and cloth of covers."""
    found, half_mm = [], PORTRAIT_PX / PX_PER_MM / 2
    to_mm = np.array([[1 / PX_PER_MM, 0, -half_mm], [0, -1 / PX_PER_MM, half_mm], [0, 0, 1]])
    for sitter in map(read_sitter, learning_sitters()):
        portrait = cv2.warpAffine(
            cv2.imread(str(sitter.photo)),
            sitter.to_photo @ to_mm,
            (PORTRAIT_PX, PORTRAIT_PX),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        found.append(np.asarray(portrait, np.uint8))
    return found


def _controls(seed: int, rng: Generator) -> Controls:
    """The simulator's own draw, with more small gaps, squeezed eyes, wide smiles and grimaces."""
    controls, mouth = draw_controls(seed), rng.random()
    grimace, wide_smile = mouth < 0.16, mouth > 0.88

    def vary(side: SideControls) -> SideControls:
        cheek_mm, chin_mm = rng.uniform(-5, 5, 2).clip(0)
        side, eye = replace(side, cheek_mm=cheek_mm, chin_mm=chin_mm), rng.random()
        if eye < 0.16:  # An eye that does not quite close, often rolled up as in sleep.
            side = replace(side, fissure_mm=rng.uniform(0.7, 4), gaze_up_deg=rng.uniform(-5, 42))
        elif eye < 0.26:
            squeeze = rng.uniform((-6, 1.5, 1), (0, 4, 6))
            side = replace(
                side, fissure_mm=0, brow_mm=squeeze[0], lower_lid_mm=squeeze[1], cheek_mm=squeeze[2]
            )
        elif eye < 0.33:  # A paralysed eye stares, over a sagging lid.
            side = replace(
                side, fissure_mm=rng.uniform(10, 14), lower_lid_mm=rng.uniform(-3.5, -0.5)
            )
        if grimace:
            lips = rng.uniform((0, 0, 1, -9, 0), (5, 4, 8, 1, 5))
            side = replace(side, smile_mm=0, pucker_mm=0, snarl_mm=lips[0], upper_lip_mm=lips[1])
            side = replace(side, lower_lip_mm=lips[2], corner_mm=lips[3], open_smile_mm=lips[4])
        elif wide_smile:
            side = replace(side, smile_mm=0, pucker_mm=0, open_smile_mm=rng.uniform(6, 16))
        return side

    jaw_mm = rng.uniform(0, 22 if grimace else 8) if grimace or wide_smile else controls.jaw_mm
    return replace(controls, left=vary(controls.left), right=vary(controls.right), jaw_mm=jaw_mm)
