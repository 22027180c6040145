"""Simulated patients with known truth. See docs/simulator.md."""

from tools.simulate.controls import Controls, SideControls, draw_controls
from tools.simulate.events import passed_s, true_events
from tools.simulate.families import FAMILIES, SKIN_TONE, family, heads
from tools.simulate.film import Frame, frames, peak, still
from tools.simulate.patient import Function, Patient, Rest, Synkinesis, Traits, draw_patient
from tools.simulate.render import render
from tools.simulate.routines import NINE_POSES, blinks, everyday, examination, resting
from tools.simulate.scene import Light, Occluder, Scene, Visitor, draw_scene
from tools.simulate.script import Blink, Droop, Eat, Gaze, Move, Script, Sleep, Spasm, Turn
from tools.simulate.truth import Truth, truth_at, truth_of, truths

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
    "blinks",
    "draw_controls",
    "draw_patient",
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
