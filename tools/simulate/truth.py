"""What is true of each instant. None of it needs a picture."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from hemiface.face.measures.values import HeadPose, SideMeasures
from hemiface.tracking.face import Face, Visibility
from hemiface.tracking.landmarks import row, rows
from hemiface.vocabulary import REGIONS, SIDES, Side
from tools.simulate.controls import Controls
from tools.simulate.draped.head import DrapedHead, load_draped_head
from tools.simulate.draped.sitters import is_draped
from tools.simulate.families import is_fringed
from tools.simulate.head import Head, load_head
from tools.simulate.muscles import controls_at
from tools.simulate.occluders import hidden
from tools.simulate.patient import Patient
from tools.simulate.scene import Scene
from tools.simulate.script import Script, Turn


@dataclass(frozen=True, slots=True)
class Truth:
    """Points have a row for each of `landmarks.NAMES`. Names and pose stay the patient's own in a
    mirrored scene; only `points_px` follows the picture."""

    t_s: float
    points_mm: NDArray  # from midway between the eyes: x to the patient's left, y up, z forward
    points_px: NDArray  # as in `Face.points`
    pose: HeadPose
    sight: Visibility  # "covered" where an occluder or a fringe hides a region
    controls: Controls
    placement: NDArray  # from the head's frame to the camera's
    picture_px: tuple[int, int]

    def side(self, side: Side) -> SideMeasures:
        def height(name: str) -> float:
            return float(self.points_mm[row(name, side), 1])

        return SideMeasures(
            brow_mm=height("brow"),
            fissure_mm=max(0.0, round(height("lid_upper") - height("lid_lower"), 4)),
            corner_mm=height("corner"),
            corner_out_mm=abs(float(self.points_mm[row("corner", side), 0])),
            upper_lip_mm=height("lip_upper"),
            lower_lip_mm=height("lip_lower"),
            brow_height_mm=height("brow") - height("iris"),
            mrd1_mm=height("lid_upper") - height("iris"),
            mrd2_mm=height("iris") - height("lid_lower"),
        )

    @property
    def left(self) -> SideMeasures:
        return self.side("left")

    @property
    def right(self) -> SideMeasures:
        return self.side("right")

    @property
    def eye_distance_mm(self) -> float:
        """Between the eyes' centres, each the midpoint of its corners."""
        left, right = self.points_mm[rows("eye_inner", "eye_outer")].mean(axis=1)
        return float(np.linalg.norm(left - right))

    @property
    def iris_mm(self) -> float:
        return float(np.ptp(self.points_mm[rows("iris_inner", "iris_outer")[0], 0]))

    def face(self) -> Face:
        """What a perfect tracker would report of an unmirrored scene."""
        return Face(self.points_px.astype(np.float32), self.picture_px, self.sight)


def head_of(patient: Patient) -> Head | DrapedHead:
    return load_draped_head(patient.head) if is_draped(patient.head) else load_head(patient.head)


def cheek_and_chin_mm(patient: Patient, controls: Controls) -> NDArray:
    """Where the skin in the middle of each cheek and of each half of the chin is, in the frame of
    `Truth.points_mm`. It is shaped (side, cheek or chin, 3)."""
    return head_of(patient).posed_spots(controls)


def truth_of(
    patient: Patient,
    controls: Controls,
    scene: Scene,
    t_s: float = 0.0,
    motion: NDArray | None = None,
) -> Truth:
    """`motion` adds yaw, pitch and roll in degrees to the scene's, then a shift in millimetres."""
    motion = np.zeros(6) if motion is None else motion
    pose = HeadPose(*np.add(motion[:3], (scene.yaw_deg, scene.pitch_deg, scene.roll_deg)).tolist())
    placement = scene.placement(pose, motion[3:])
    points_mm = head_of(patient).posed_points(controls, patient.traits.iris_mm)
    points_px = scene.project(placement, points_mm)
    if scene.mirrored:
        points_px[:, 0] = scene.size_px[0] - points_px[:, 0]
    covered = {part for o in scene.occluders if o.start_s <= t_s < o.end_s for part in hidden(o)}
    covered |= {(side, "brow") for side in SIDES if is_fringed(patient.head)}
    sight: Visibility = (
        tuple("covered" if (SIDES[0], region) in covered else "ok" for region in REGIONS),
        tuple("covered" if (SIDES[1], region) in covered else "ok" for region in REGIONS),
    )
    return Truth(t_s, points_mm, points_px, pose, sight, controls, placement, scene.size_px)


def truth_at(patient: Patient, script: Script, scene: Scene, t_s: float) -> Truth:
    acts = script.active(t_s)
    rates_hz, phases = np.random.default_rng([script.seed, 8]).random((2, 3, 6))
    sway = np.sin(2 * np.pi * ((0.04 + 0.3 * rates_hz) * t_s + phases)).sum(axis=0)
    motion = script.sway_deg * sway * (0.6, 0.5, 0.35, 1.2, 0.6, 1.2)
    for act in acts:
        if isinstance(act, Turn):
            turn = (act.yaw_deg, act.pitch_deg, act.roll_deg, *act.shift_mm)
            motion += np.multiply(turn, act.level(t_s))
    return truth_of(patient, controls_at(patient, acts, t_s), scene, t_s, motion)


def truths(patient: Patient, script: Script, scene: Scene, fps: float = 30) -> Iterator[Truth]:
    for number in range(ceil(script.duration_s * fps - 1e-6)):
        yield truth_at(patient, script, scene, number / fps)
