"""Stills and sequences, each picture with its truth."""

from collections.abc import Iterator
from typing import NamedTuple

from hemiface.tracking.face import Picture
from hemiface.vocabulary import Movement
from tools.simulate.controls import Controls
from tools.simulate.muscles import controls_at
from tools.simulate.patient import Patient
from tools.simulate.render import render
from tools.simulate.scene import Scene
from tools.simulate.script import Move, Script
from tools.simulate.truth import Truth, truth_of, truths


class Frame(NamedTuple):
    picture: Picture
    truth: Truth


def peak(patient: Patient, movement: Movement, effort: float = 1.0) -> Controls:
    """The face while it holds a movement."""
    return controls_at(patient, [Move(0, 2, movement, effort)], 1.0)


def still(patient: Patient, pose: Movement | Controls, scene: Scene) -> Frame:
    """A movement at its peak, or the patient's head with its controls set directly."""
    truth = truth_of(patient, pose if isinstance(pose, Controls) else peak(patient, pose), scene)
    return Frame(render(patient, truth, scene), truth)


def frames(patient: Patient, script: Script, scene: Scene, fps: float = 30) -> Iterator[Frame]:
    for truth in truths(patient, script, scene, fps):
        yield Frame(render(patient, truth, scene), truth)
