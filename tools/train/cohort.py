"""Simulated patients in equal numbers over the six grades, photographed and tracked."""

from dataclasses import replace
from functools import partial

import numpy as np

from hemiface.clinic.logic.series import Faces, measure_series
from hemiface.face.account.performance import Performance
from hemiface.face.account.takes import Take
from hemiface.face.grading.mosaic import POSES, MosaicTile, tile
from hemiface.tracking.face import Skin
from hemiface.tracking.neutral import EYE_DISTANCE_MM
from hemiface.vocabulary import Movement
from tools.evaluate import filmed
from tools.simulate import (
    Patient,
    Scene,
    cheek_and_chin_mm,
    draw_patient,
    draw_poor_scene,
    draw_scene,
    family,
    peak,
    truth_of,
)
from tools.simulate.families import Split, alternating
from tools.train.cases import Case

Shots = list[tuple[Movement, Scene]]

_PICTURE_PX = (400, 480)
_POOR_EVERY = 5


def patient(number: int, split: Split) -> Patient:
    """Flaccid or synkinetic, as the simulator draws them for that grade."""
    return draw_patient(number, split, grade=number % 6 + 1, heads=alternating(number))


def shots(number: int, split: Split, visit: int = 0, poor: bool = False) -> Shots:
    """One sitting. Each visit has its own room, camera and posture, and the head and the light
    shift a little from each photo to the next."""
    seed = (2 * number + (split == "test")) * 4 + visit
    rng = np.random.default_rng([seed, 11])
    room = draw_scene(seed, _PICTURE_PX, face_px=rng.uniform(190, 280), fov_deg=rng.uniform(25, 50))
    room = draw_poor_scene(seed, _PICTURE_PX) if poor else room

    def shifted(shot: int) -> Scene:
        yaw, pitch, roll, azimuth, level = rng.normal(0, (2, 2, 1.5, 6, 0.04)).tolist()
        lamp = room.light
        return replace(
            room,
            yaw_deg=room.yaw_deg + yaw,
            pitch_deg=room.pitch_deg + pitch,
            roll_deg=room.roll_deg + roll,
            light=replace(lamp, azimuth_deg=lamp.azimuth_deg + azimuth, level=lamp.level + level),
            seed=seed * 16 + shot,
        )

    return [(pose, shifted(shot)) for shot, pose in enumerate(POSES)]


def training_shots(number: int, split: Split = "train") -> Shots:
    return shots(number, split, poor=number % _POOR_EVERY == 0)


def photographed(person: Patient, sitting: Shots) -> tuple[Faces, dict[Movement, MosaicTile]]:
    def make() -> tuple[Faces, dict[Movement, MosaicTile]]:
        pictures = filmed.rendered(person, sitting)
        faces = dict(zip(pictures, filmed.series(pictures), strict=True))
        return faces, {pose: tile(pictures[pose], face) for pose, face in faces.items() if face}

    return filmed.cached(("sitting", person, tuple(sitting)), make)


def tracked(person: Patient, sitting: Shots) -> Faces:
    return photographed(person, sitting)[0]


def perfectly_tracked(person: Patient, sitting: Shots) -> Faces:
    rest_mm, faces = cheek_and_chin_mm(person, peak(person, "rest")), {}
    for pose, scene in sitting:
        truth = truth_of(person, peak(person, pose), scene)
        spots_mm = np.zeros((2, 2, 3), np.float32)
        spots_mm[..., 1] = (cheek_and_chin_mm(person, truth.controls) - rest_mm)[..., 1]
        spots_mm *= EYE_DISTANCE_MM / truth.eye_distance_mm
        faces[pose] = replace(truth.face(), skin=Skin(np.full((2, 3), np.nan, "f4"), spots_mm))
    return faces


def performance(faces: Faces) -> Performance:
    takes = (Take.still(pose, measures) for pose, measures in measure_series(faces).items())
    return Performance.of(takes, prompted=True)


def cases(count: int, split: Split, pictures: bool) -> list[Case]:
    """Heads of one family are near twins, so a family counts as one patient in a split."""
    made = filmed.on_every_core(partial(_case, split=split, pictures=pictures), range(count))
    return [case for case in made if not pictures or len(case.tiles) == len(POSES)]


def _case(number: int, split: Split, pictures: bool) -> Case:
    person, sitting = patient(number, split), training_shots(number, split)
    faces, tiles = photographed(person, sitting)
    truth = performance(perfectly_tracked(person, sitting))
    return Case(
        family(person.head), person.grade, performance(faces), tiles if pictures else {}, truth
    )


def unrendered_cases(numbers: range) -> list[Case]:
    """More training patients, as a perfect tracker would see them."""
    people = [(patient(number, "train"), shots(number, "train")) for number in numbers]
    return [
        Case(family(person.head), person.grade, performance(perfectly_tracked(person, sitting)))
        for person, sitting in people
    ]
