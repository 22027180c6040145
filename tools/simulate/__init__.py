"""Simulated patients with known truth. See tools/simulate/README.md."""

from tools.simulate.controls import Controls, SideControls, draw_controls
from tools.simulate.draped.sitters import aged
from tools.simulate.events import passed_s, true_events
from tools.simulate.families import FAMILIES, SKIN_TONE, HeadKind, family, heads
from tools.simulate.film import Frame, frames, peak, still
from tools.simulate.patient import Function, Patient, Rest, Synkinesis, Traits, draw_patient
from tools.simulate.render import render
from tools.simulate.routines import NINE_POSES, blinks, everyday, examination, resting
from tools.simulate.scene import Light, Occluder, Scene, Visitor, draw_poor_scene, draw_scene
from tools.simulate.script import Blink, Droop, Eat, Gaze, Move, Script, Sleep, Spasm, Turn
from tools.simulate.truth import Truth, cheek_and_chin_mm, truth_at, truth_of, truths
from tools.simulate.webcam import Webcam

__all__ = [
    "FAMILIES",
    "NINE_POSES",
    "SKIN_TONE",
    "Blink",
    "Controls",
    "Droop",
    "Eat",
    "Frame",
    "Function",
    "Gaze",
    "HeadKind",
    "Light",
    "Move",
    "Occluder",
    "Patient",
    "Rest",
    "Scene",
    "Script",
    "SideControls",
    "Sleep",
    "Spasm",
    "Synkinesis",
    "Traits",
    "Truth",
    "Turn",
    "Visitor",
    "Webcam",
    "aged",
    "blinks",
    "cheek_and_chin_mm",
    "draw_controls",
    "draw_patient",
    "draw_poor_scene",
    "draw_scene",
    "everyday",
    "examination",
    "family",
    "frames",
    "heads",
    "passed_s",
    "peak",
    "render",
    "resting",
    "still",
    "true_events",
    "truth_at",
    "truth_of",
    "truths",
]
