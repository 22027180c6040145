"""Real landmark traces from other trackers, as faces that the analysis can take."""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hemiface.face.measures.head import eye_centres
from hemiface.tracking.face import Face
from hemiface.tracking.landmarks import NAMES, completed, row
from hemiface.tracking.neutral import EYE_DISTANCE_MM, NEUTRAL
from hemiface.vocabulary import SIDES, Movement

Numbers = int | tuple[int, ...]  # several points stand for their mean

# name: (left, right) or the midline's, in dlib's 68 points and then in WFLW's 98.
_PAIRED: dict[str, tuple[tuple[Numbers, Numbers], tuple[Numbers, Numbers]]] = {
    "brow_outer": ((26, 17), (46, 33)),
    "brow_mid_outer": ((25, 18), (45, 34)),
    "brow": (((23, 24, 25), (18, 19, 20)), ((43, 44, 45), (34, 35, 36))),
    "brow_mid_inner": ((23, 20), (43, 36)),
    "brow_inner": ((22, 21), (42, 37)),
    "eye_outer": ((45, 36), (72, 60)),
    "lid_upper_outer": ((44, 37), (71, 61)),
    "lid_upper": (((43, 44), (37, 38)), (70, 62)),
    "lid_upper_inner": ((43, 38), (69, 63)),
    "eye_inner": ((42, 39), (68, 64)),
    "lid_lower_inner": ((47, 40), (75, 65)),
    "lid_lower": (((46, 47), (40, 41)), (74, 66)),
    "lid_lower_outer": ((46, 41), (73, 67)),
    "ala": ((35, 31), (59, 55)),
    "corner": ((54, 48), (82, 76)),
    "lip_upper_outer": ((53, 49), (81, 77)),
    "lip_upper": ((52, 50), (80, 78)),
    "lip_lower": ((56, 58), (84, 86)),
    "lip_lower_outer": ((55, 59), (83, 87)),
    "lip_upper_inner": ((63, 61), (91, 89)),
    "lip_lower_inner": ((65, 67), (93, 95)),
    "ear": ((15, 1), (30, 2)),
}
_MIDLINE = {
    "nasion": (27, 51),
    "nose_bridge": (28, 52),
    "nose_tip": (30, 54),
    "subnasale": (33, 57),
    "lip_upper_middle": (51, 79),
    "lip_upper_inner_middle": (62, 90),
    "lip_lower_inner_middle": (66, 94),
    "lip_lower_middle": (57, 85),
    "chin": (8, 16),
}

_POSES: tuple[Movement, ...] = (
    "rest",
    "brow_raise",
    "eyes_gentle",
    "eyes_tight",
    "smile_closed",
    "smile_open",
    "pucker",
    "lower_lip",
)
_FLACCID_FPS = 30.0


def to_face(flat: NDArray) -> Face:
    """From 68 or 98 points. They have no depth, so the average face lends its own."""
    layout = {68: 0, 98: 1}[len(flat)]
    points = np.full((len(NAMES), 3), np.nan)
    for name, layouts in _PAIRED.items():
        for side, numbers in zip(SIDES, layouts[layout], strict=True):
            points[row(name, side), :2] = flat[np.atleast_1d(numbers)].mean(axis=0)
    for name, midline in _MIDLINE.items():
        points[row(name), :2] = flat[midline[layout]]
    px_per_mm = np.linalg.norm(np.diff(eye_centres(points), axis=0)) / EYE_DISTANCE_MM
    points[:, 2] = -NEUTRAL[:, 2] * px_per_mm
    size_px = int(400 * px_per_mm)  # the pictures are not given: this is a portrait's size
    return Face(completed(points.astype(np.float32)), (size_px, size_px))


def healthy_people(data: Path) -> list[dict[Movement, Face]]:
    """Ten people in eight poses, from the Auto-eFACE project."""
    people: dict[str, dict[Movement, Face]] = defaultdict(dict)
    with (data / "traces" / "healthy_poses.csv").open(newline="", encoding="utf-8") as file:
        for line in csv.DictReader(file):
            person, pose = Path(line["file"].replace("nomal", "normal")).stem.split("_")
            flat = [[float(line[f"landmark_{n}_{axis}"]) for axis in "xy"] for n in range(68)]
            people[person][_POSES[int(pose) - 1]] = to_face(np.array(flat))
    return list(people.values())


def flaccid_left(data: Path) -> list[tuple[float, Face]]:
    """A complete left palsy from the Massachusetts Eye and Ear standard set, with times."""
    frames = np.load(data / "traces" / "complete_flaccid_left.npz")["points"]
    return [(number / _FLACCID_FPS, to_face(flat)) for number, flat in enumerate(frames)]
