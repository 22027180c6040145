"""Ready-made scripts."""

from collections.abc import Sequence

import numpy as np

from hemiface.face.grading.mosaic import POSES
from hemiface.vocabulary import Movement
from tools.simulate.patient import Patient
from tools.simulate.script import Act, Blink, Eat, Gaze, Move, Script, Spasm, Turn

NINE_POSES = POSES


def blinks(seed: int, duration_s: float, per_minute: float = 17) -> tuple[Blink, ...]:
    """Spontaneous blinks, half of them partial."""
    rng = np.random.default_rng([seed, 4])
    found, t_s = [], rng.uniform(0.5, 3)
    while t_s < duration_s:
        found.append(Blink(t_s, depth=1.0 if rng.random() < 0.5 else rng.uniform(0.45, 0.85)))
        t_s += 0.5 + rng.gamma(2, (60 / per_minute - 0.5) / 2)
    return tuple(found)


def resting(seed: int, duration_s: float, *acts: Act) -> Script:
    """Someone who blinks and sways a little, and does nothing else but `acts`."""
    return Script(duration_s, (*blinks(seed, duration_s), *acts), sway_deg=1.2, seed=seed)


def examination(
    seed: int,
    movements: Sequence[Movement] = NINE_POSES,
    *,
    hold_s: float = 2.0,
    rest_s: float = 1.5,
    effort: float = 1.0,
) -> Script:
    """Three seconds of rest, then each movement in turn. Repeat one movement for an exercise."""
    rng = np.random.default_rng([seed, 5])
    moves, t_s = [], 3.0
    for movement in movements:
        if movement != "rest":
            rise_s, release_s = rng.uniform(0.3, 0.55, 2).tolist()
            moves.append(Move(t_s, hold_s, movement, effort, rise_s=rise_s, release_s=release_s))
            t_s = moves[-1].end_s + rest_s
    return resting(seed, t_s, *moves)


def everyday(seed: int, duration_s: float, patient: Patient | None = None) -> Script:
    """Four seconds of rest, then talking, smiling, eating, looking about and turning, with the
    twitches of a `patient` who has spasm."""
    rng = np.random.default_rng([seed, 6])
    uniform = rng.uniform
    expressions: tuple[Movement, ...] = ("smile_closed", "smile_open", "smile_open", "brow_raise")

    def face(t_s: float) -> Act:
        choice = rng.random()
        if choice < 0.35:
            return Move(t_s, uniform(2, 7), "sentence", uniform(0.6, 1))
        if choice < 0.47:
            return Eat(t_s, uniform(4, 8))
        if choice < 0.62 and patient and patient.side and patient.spasm_mm:
            return Spasm(t_s, uniform(0.4, 1.5), patient.side, patient.spasm_mm)
        movement = expressions[rng.integers(len(expressions))]
        return Move(t_s, uniform(0.6, 3), movement, uniform(0.4, 1), release_s=uniform(0.4, 1))

    def eyes(t_s: float) -> Act:
        return Gaze(t_s, uniform(0.5, 3), uniform(-25, 25), uniform(-28, 12))

    def head(t_s: float) -> Act:
        pose = uniform(-25, 25), uniform(-14, 12), uniform(-10, 10)
        return Turn(t_s, uniform(0.5, 5), *pose, (uniform(-25, 25), 0, uniform(-30, 30)))

    acts: list[Act] = []
    for draw in (face, eyes, head):
        t_s = 4 + uniform(0, 3)
        while (act := draw(t_s)).start_s < duration_s:
            acts.append(act)
            t_s = act.end_s + uniform(1, 5)
    return resting(seed, duration_s, *acts)
