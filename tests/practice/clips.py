"""A short film of puckers."""

from functools import cache

import cv2
import numpy as np

from tests.running import write_video
from tools.simulate import Move, Patient, Scene, Script, Synkinesis, heads, render, truths

FPS = 10


def pucker_clip(folder, repetitions, occluders=(), after_s=0.0):
    """Each repetition is (hold_s, how far the left eye narrows in mm). The lips move 3.5 mm."""
    patient = Patient(heads("train")[0], "left", synkinesis=(Synkinesis("eye", "pucker", 2.0),))
    scene, moves, t_s = Scene((320, 320), 190, 30, occluders=occluders), [], 1.0
    for hold_s, eye_mm in repetitions:
        moves.append(Move(t_s, hold_s, "pucker", 0.5, eye_mm, rise_s=0.3, release_s=0.3))
        t_s = moves[-1].end_s + 0.9
    every = list(truths(patient, Script(moves[-1].end_s + after_s, tuple(moves)), scene, FPS))
    by_controls = {truth.controls: truth for truth in every}
    draw = cache(lambda controls: render(patient, by_controls[controls], scene))
    # A camera's noise, without which a steady hold is a stalled video.
    noise = np.random.default_rng(0).integers(8, size=(len(every), 320, 320, 3), dtype=np.uint8)
    pictures = [cv2.add(draw(t.controls), grain) for t, grain in zip(every, noise, strict=True)]
    return write_video(folder / "puckers.mp4", pictures, [truth.t_s for truth in every])
