"""Tiles of simulated heads from the training families, whose points are known exactly."""

from dataclasses import replace

import numpy as np

from hemiface.tracking.patches import EYE, MOUTH, Patch
from tools.simulate import Light, Occluder, Patient, draw_controls, draw_scene, heads, still
from tools.train.refiner.tile import Tile, cut

_PICTURES_PER_HEAD = 220


def tiles() -> dict[Patch, list[Tile]]:
    found: dict[Patch, list[Tile]] = {EYE: [], MOUTH: []}
    for seed, head in enumerate(np.repeat(heads("train"), _PICTURES_PER_HEAD).tolist()):
        rng = np.random.default_rng(seed)
        patient = Patient(head, pigment=min(rng.uniform(0.25, 1.6), 1.1))
        yaw_deg, pitch_deg = rng.normal(0, (14, 11)).clip(-35, 35)
        scene = replace(
            draw_scene(seed, (320, 320), face_px=rng.uniform(150, 240), noise=0.0, blur_px=0.0),
            fov_deg=rng.uniform(15, 38),
            yaw_deg=yaw_deg,
            pitch_deg=pitch_deg,
            light=Light(*rng.uniform((-65, -15, 0.8, 0.3, -0.3), (65, 55, 1.1, 0.8, 0.3))),
            occluders=(Occluder("glasses"),) if rng.random() < 0.06 else (),
        )
        picture, truth = still(patient, draw_controls(seed), scene)
        for patch, own in found.items():
            own += cut(picture, truth.points_px.astype(np.float32), patch, real=False)
    return found
