"""Whether two photos of a smile, with no resting face, show a change of strength and no other."""

from dataclasses import replace
from functools import partial

import numpy as np

from hemiface.clinic.logic.change import ChangeVerdict
from hemiface.clinic.results.comparison import compare
from hemiface.face.account.recognise import lone_poses
from hemiface.face.account.takes import Take
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.tracking.face import Face
from hemiface.vocabulary import Side
from tools.bench.table import Row
from tools.evaluate import filmed
from tools.evaluate.visits import of_takes, share_row
from tools.parts import some
from tools.simulate import Patient, draw_patient, draw_scene, peak, still
from tools.simulate.families import Split

PATIENTS = 240
_TARGET = 0.9
STEP = 0.3  # of a healthy smile's strength
_PICTURE_PX = (400, 480)


def _selfie(patient: Patient, open_: bool, seed: int) -> Face | None:
    """Each has its own room, distance, posture and effort."""
    rng = np.random.default_rng([seed, 16])
    scene = draw_scene(seed, _PICTURE_PX, face_px=rng.uniform(210, 290))
    controls = peak(patient, "smile_open" if open_ else "smile_closed", rng.uniform(0.9, 1.0))

    def track() -> Face | None:
        return filmed.series({"smile_open": still(patient, controls, scene).picture})[0]

    return filmed.cached(("selfie", patient, open_, seed, scene), track)


def photographed(split: Split, number: int) -> tuple[Patient, list[Face | None]]:
    """A weaker smile twice, and then a stronger one twice."""
    drawn = draw_patient(number, split, kind="flaccid", heads="draped")
    strength = np.random.default_rng([number, 17]).uniform(0.0, 1 - STEP)
    people = [
        replace(drawn, function=replace(drawn.function, mouth=share, midface=share))
        for share in (strength, strength, strength + STEP, strength + STEP)
    ]
    first = 8 * number + 4 * (split == "test")
    return people[0], [_selfie(each, bool(number % 2), first + n) for n, each in enumerate(people)]


def _verdict(before: Face | None, after: Face | None, given: Side | None) -> ChangeVerdict | None:
    """As `compare` reads two photos whose names say nothing."""
    measurer = FaceMeasurer()
    for face in (before, after):
        measurer.learn_scale(face)
    scale_mm = measurer.measure(before, learn=False).eye_distance_mm
    seen = [FaceMeasurer(scale_mm).measure(face) for face in (before, after)]
    old, new = (
        of_takes([Take.still(pose, each)] if pose else [], given_side=given)
        for pose, each in zip(lone_poses(seen), seen, strict=True)
    )
    return compare(old, new).verdict


def _outcomes(split: Split, number: int) -> list[tuple[list[bool], list[bool], list[bool]]]:
    """With the side given and without: a change each way found, or reversed, and two repeats."""
    patient, (weak, again, strong, strong_again) = photographed(split, number)
    found = []
    for side in (patient.side, None):
        up, down = _verdict(weak, strong, side), _verdict(strong_again, again, side)
        repeats = _verdict(weak, again, side), _verdict(strong, strong_again, side)
        right, wrong = [up == "better", down == "worse"], [up == "worse", down == "better"]
        found.append((right, wrong, [each == "similar" for each in repeats]))
    return found


def run(split: Split = "test", patients: int = PATIENTS) -> list[Row]:
    every = filmed.on_every_core(partial(_outcomes, split), range(some(patients)))
    rows = []
    for way, words in enumerate(("side given", "side inferred")):
        right, wrong, similar = ([hit for each in every for hit in each[way][n]] for n in range(3))
        rows += [
            share_row(f"30 points of strength apart: right direction, {words}", right, _TARGET),
            share_row(f"30 points of strength apart: opposite direction, {words}", wrong),
            share_row(f"Repeat in other light and pose: similar, {words}", similar, _TARGET),
        ]
    return rows
