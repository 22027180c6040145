"""Renders the clip that `hemiface demo` plays: python -m tools.simulate.demo"""

import cv2

from hemiface.vocabulary import Movement
from tools.paths import REPO
from tools.simulate.film import frames
from tools.simulate.patient import Function, Patient, Rest, Synkinesis, Traits
from tools.simulate.scene import Light, Scene
from tools.simulate.script import Act, Blink, Move, Script
from tools.simulate.video import write_events, write_video

PATIENT = Patient(
    head="Hispanic_F_2",
    side="left",
    function=Function(brow=0.55, eye=0.8, midface=0.65, mouth=0.62, lower_lip=0.6),
    rest=Rest(lower_lid_mm=0.4, corner_mm=0.6),
    synkinesis=(
        Synkinesis("mouth", "brow_raise", 3.8),
        Synkinesis("mouth", "eyes_gentle", 3.6),
        Synkinesis("mouth", "eyes_tight", 4.0),
        Synkinesis("eye", "pucker", 3.8),
        Synkinesis("eye", "smile_closed", 3.0),
        Synkinesis("eye", "smile_open", 3.2),
        Synkinesis("eye", "snarl", 3.0),
    ),
    traits=Traits(brow_raise_mm=9, smile_mm=9.5, fissure_mm=9.6, smile_narrowing=0.16),
)
_MOVEMENTS: tuple[Movement, ...] = (
    "brow_raise",
    "eyes_gentle",
    "smile_open",
    "pucker",
    "eyes_tight",
    "smile_closed",
    "snarl",
)
_SIZE_PX = (960, 720)
# Drawn at twice the size and averaged down, for smooth hair and outlines.
SCENE = Scene(
    size_px=(1920, 1440),
    face_px=740,
    fov_deg=45,
    centre=(0.5, 0.54),
    light=Light(azimuth_deg=18, elevation_deg=18, level=1.08, ambient=0.55, warmth=-0.15),
    noise=0,
    seed=0,
)


def script() -> Script:
    acts: list[Act] = [Blink(1.7)]
    for number, movement in enumerate(_MOVEMENTS):
        move = Move(3 + 4 * number, 1.9, movement)
        acts += [move] if movement.startswith("eyes") else [move, Blink(move.end_s + 0.45)]
    return Script(31, tuple(acts), sway_deg=0.9, seed=1)


def main() -> None:
    video = REPO / "realtime" / "hemiface" / "demo" / "patient.mp4"
    pictures = (
        cv2.resize(frame.picture, _SIZE_PX, interpolation=cv2.INTER_AREA).astype("uint8")
        for frame in frames(PATIENT, script(), SCENE)
    )
    write_video(video, pictures)
    write_events(video.with_suffix(".json"), PATIENT, script())
    print(f"{video}: {video.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
