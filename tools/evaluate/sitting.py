"""Mirrored photos in a series: how often one is named, and how often an unmirrored one is."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.clinic.logic.from_photos import mirrored_apart
from hemiface.face.analysis.mirroring import SkinCrop, skin_crop
from hemiface.live.capture.photo import read_photo
from hemiface.tracking.tracker import Tracker
from hemiface.vocabulary import Movement
from tools.bench.table import Row, print_table
from tools.evaluate import filmed, london
from tools.parts import some
from tools.simulate import Patient, Scene, still
from tools.train import cohort

_PATIENTS = 48
_MOST_ACCUSED = 0.01


def _other_way(scene: Scene) -> Scene:
    """The hardest unmirrored photo: head, place and lamp are all where a mirror would put them."""
    return replace(
        scene,
        yaw_deg=-scene.yaw_deg,
        roll_deg=-scene.roll_deg,
        centre=(1 - scene.centre[0], scene.centre[1]),
        light=replace(scene.light, azimuth_deg=-scene.light.azimuth_deg),
    )


def _crops(person: Patient, shots: list[tuple[Movement, Scene]]) -> dict[Movement, SkinCrop]:
    return {
        pose: skin_crop(still(person, pose, scene).picture, face)
        for (pose, scene), face in zip(shots, filmed.photos(person, shots), strict=True)
        if face
    }


def _simulated(number: int) -> list[list[bool]]:
    """Whether each movement's photo is named: as taken, taken the other way, and mirrored."""
    person, shots = cohort.patient(number, "test"), cohort.shots(number, "test")
    taken, moved = _crops(person, shots), [shot for shot in shots if shot[0] != "rest"]
    other_way = _crops(person, [(pose, _other_way(scene)) for pose, scene in moved])
    mirrored = _crops(person, [(pose, replace(scene, mirrored=True)) for pose, scene in moved])
    named = [mirrored_apart(taken | changed) for changed in (taken, other_way, mirrored)]
    return [[pose in poses for pose, _ in moved] for poses in named]


def _real(sitter: str, tracker: Tracker) -> list[bool]:
    """Whether the smile is named: as taken, and mirrored."""
    rest, smile = (read_photo(london.FOLDER / f"{sitter}_{n}.jpg") for n in ("rest", "smile"))
    named = []
    for shown in (smile, np.asarray(cv2.flip(smile, 1), np.uint8)):
        pictures: dict[Movement, NDArray] = {"rest": rest, "smile_open": shown}
        crops = {
            pose: skin_crop(picture, face)
            for pose, picture in pictures.items()
            if (face := tracker.photo(picture))
        }
        named.append(bool(mirrored_apart(crops)))
    return named


def _count(named: NDArray) -> str:
    return f"{named.sum()} of {named.size} ({named.mean():.0%})"


def _accused(name: str, named: NDArray) -> Row:
    return Row(name, _count(named), f"{_MOST_ACCUSED:.0%}", met=bool(named.mean() <= _MOST_ACCUSED))


def run() -> list[Row]:
    simulated = np.array(filmed.on_every_core(_simulated, range(some(_PATIENTS))))
    taken, other_way, mirrored = simulated.swapaxes(0, 1)
    tracker = Tracker("cpu")
    real, real_mirrored = np.array([_real(sitter, tracker) for sitter in london.held_out()]).T
    return [
        _accused("simulated, unmirrored series accused", taken.any(axis=1)),
        _accused("the same, with head and lamp the other way after rest", other_way.any(axis=1)),
        Row("simulated, mirrored photos named", _count(mirrored)),
        Row("simulated, series noticed when only rest differs", _count(mirrored.any(axis=1))),
        _accused("real London sitters, unmirrored smiles accused", real),
        Row("real London sitters, mirrored smiles named", _count(real_mirrored)),
    ]


if __name__ == "__main__":
    print_table("Mirrored photos in a series", run())
