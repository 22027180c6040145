"""Simulated stretches of a night, lying and sitting."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from hemiface.vocabulary import SIDES, Side
from tools.simulate import (
    Droop,
    Patient,
    Scene,
    Script,
    Sleep,
    Turn,
    Visitor,
    draw_patient,
    draw_scene,
    everyday,
    heads,
    resting,
)
from tools.simulate.families import Split
from tools.simulate.script import Act

BASELINE_S = 30.0
DROOP_MM, GAP_MM = 3.0, 2.0
DROOP_WITHIN_S, EYE_WITHIN_S = 30.0, 120.0
QUIET_S = 150.0


@dataclass(frozen=True)
class Night:
    patient: Patient
    script: Script
    scene: Scene
    fps: float
    droop: Side | None = None
    open_eyes: tuple[Side, ...] = ()

    @property
    def lying(self) -> bool:
        return abs(self.scene.roll_deg) > 30


def _bed(seed: int, split: Split) -> tuple[Patient, Scene]:
    rng = np.random.default_rng([seed, 80])
    scene = draw_scene(seed, face_px=rng.uniform(170, 240))
    if seed % 2:
        scene = replace(scene, roll_deg=rng.choice((-1, 1)) * rng.uniform(45, 95))
    return draw_patient(8000 + seed, split), scene


def _droop(seed: int) -> Droop:
    rng = np.random.default_rng([seed, 81])
    return Droop(BASELINE_S, inf, SIDES[rng.integers(2)], DROOP_MM, rise_s=rng.uniform(0.5, 3))


def awake_droop(seed: int, split: Split) -> Night:
    """In half of them the patient talks, eats, smiles and turns throughout."""
    patient, scene = _bed(seed, split)
    droop, length_s = _droop(seed), BASELINE_S + DROOP_WITHIN_S + 1
    script = everyday(seed, length_s) if seed % 4 < 2 else resting(seed, length_s)
    return Night(patient, replace(script, acts=(*script.acts, droop)), scene, 5, droop.side)


def asleep(seed: int, split: Split) -> Night:
    """Asleep from the start, with one eye or both left open, and then a droop. It is cut short of
    the two minutes allowed, which can only count against us."""
    patient, scene = _bed(seed, split)
    eyes = (SIDES[:1], SIDES[1:], SIDES[:1], SIDES[1:], SIDES)[seed % 5]
    sleep = Sleep(-5, inf, *(GAP_MM * (side in eyes) for side in SIDES))
    droop = _droop(seed)
    return Night(patient, resting(seed, 90, sleep, droop), scene, 3, droop.side, eyes)


def quiet(seed: int, split: Split) -> Night:
    """Nothing to advise of: talking, eating and turning, a visitor, changing light, a shift of
    posture that lasts, and then sleep with the eyes shut."""
    patient, scene = _bed(seed, split)
    uniform = np.random.default_rng([seed, 82]).uniform
    sleep_s = 70.0 if seed % 3 == 0 else 120.0
    script = everyday(seed, sleep_s - 6, patient)
    yaw_deg, pitch_deg, roll_deg = uniform((-22, -14, -35), (22, 14, 35)).tolist()
    shift = Turn(uniform(40, 90), inf, yaw_deg - scene.yaw_deg, pitch_deg, roll_deg, rise_s=2.0)
    acts: tuple[Act, ...] = (*script.acts, shift, Sleep(sleep_s, inf))
    others = [head for head in heads(split) if head != patient.head]
    comes_s = uniform(25, 80)
    visitor = Visitor(
        others[seed % len(others)],
        scene.face_px * uniform(0.8, 1.15),
        (0.87, 0.35),
        comes_s,
        comes_s + 25,
    )
    light = replace(scene.light, sweep_deg=45, flicker=0.35, period_s=uniform(40, 160))
    scene = replace(scene, light=light, visitors=(visitor,))
    return Night(patient, replace(script, duration_s=QUIET_S, acts=acts), scene, 10)
