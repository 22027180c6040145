"""Simulated people who are asked nothing: healthy ones with habits, and palsies like those.

A wink looks like the closure of a palsied face, a smirk like its smile, and one lifted brow like
its brow raise. Each healthy story therefore has a palsied counterpart with the same script.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from hemiface.clinic.logic.series import Faces
from hemiface.face.grading.estimate import Grade
from hemiface.vocabulary import SIDES, Movement
from tools.bench.table import Row
from tools.evaluate import filmed
from tools.evaluate.visits import of_faces, of_trace, share_row
from tools.parts import some
from tools.simulate import Function, Move, Patient, Rest, Script, draw_patient, draw_scene, resting
from tools.simulate.families import Split, alternating
from tools.simulate.patient import SHUTS_WITH_EFFORT
from tools.simulate.script import Act, Frown, OneSided, Yawn
from tools.train import cohort

Story = Callable[[int, Split], tuple[Patient, Script]]

_FPS, _TARGET = 10.0, 0.95
_EVEN: tuple[Movement, ...] = ("brow_raise", "eyes_gentle", "smile_open")


def habits(seed: int, one_sided: bool = True) -> Script:
    """A brow raise, a closure and a smile, a one-sided form of each, a frown, a yawn and some
    talk, in any order. Half of the people do all the one-sided ones on the same side.

    With `one_sided` off, those three are meant for both sides, as a palsied face's are.
    """
    rng = np.random.default_rng([seed, 13])
    uniform = rng.uniform
    sides = [SIDES[n] for n in (rng.integers(2, size=3) if seed % 2 else [rng.integers(2)] * 3)]

    def effort(movement: Movement, least: float) -> float:
        drawn = uniform(least, 1)
        return 1.0 if movement == "eyes_gentle" else drawn

    acts: list[Act] = [Move(0, uniform(0.8, 1.6), m, effort(m, 0.75)) for m in _EVEN]
    for movement, side in zip(_EVEN, sides, strict=True):
        hold_s, made, other_share = uniform(0.6, 1.4), effort(movement, 0.7), uniform(0, 0.3)
        acts.append(
            OneSided(0, hold_s, movement, side, made, other_share)
            if one_sided
            else Move(0, hold_s, movement, made)
        )
    acts += [Frown(0, uniform(1, 3)), Yawn(0, uniform(0.8, 1.5)), Move(0, 2, "sentence")]
    timed, t_s = [], 2.5
    for number in rng.permutation(len(acts)):
        timed.append(replace(acts[number], start_s=t_s))
        t_s = timed[-1].end_s + uniform(0.8, 1.6)
    return resting(seed, t_s, *timed)


def healthy(seed: int, split: Split) -> tuple[Patient, Script]:
    return draw_patient(seed, split, kind="healthy", heads=alternating(seed)), habits(seed)


def peripheral(seed: int, split: Split) -> tuple[Patient, Script]:
    """Grades IV to VI, whose movements are as one-sided as a wink or a smirk."""
    patient = draw_patient(seed, split, kind="flaccid", grade=4 + seed % 3, heads=alternating(seed))
    return patient, habits(seed, False)


def central_patient(seed: int, split: Split, share: float) -> Patient:
    """One side of the mouth makes `share` of the other's movement, under a normal brow and eye."""
    person, side = (
        draw_patient(seed, split, kind="healthy", heads=alternating(seed)),
        SIDES[seed % 2],
    )
    even = replace(person.traits.lesser, midface=1.0, mouth=1.0, lower_lip=1.0)
    return replace(
        person,
        side=side,
        function=Function(midface=share, mouth=share, lower_lip=share),
        rest=Rest(corner_mm=-5 * max(0.4 - share, 0)),
        traits=replace(person.traits, lesser=even),
    )


def central(seed: int, split: Split) -> tuple[Patient, Script]:
    share = np.random.default_rng([seed, 14]).uniform(0, 0.35)
    return central_patient(seed, split, share), habits(seed, False)


def told(story: Story, split: Split, seed: int) -> tuple[Patient, Grade]:
    patient, script = story(seed, split)
    trace = filmed.video(patient, script, draw_scene(seed, (480, 480), face_px=230), _FPS)
    return patient, of_trace(trace).grade


def _prompted_central(split: Split, seed: int) -> tuple[bool, bool]:
    """Whether it is warned of in all nine poses, and in the rest and the open smile alone."""
    patient = central_patient(seed, split, 0.4)
    faces = cohort.tracked(patient, cohort.shots(seed, split))
    alone: Faces = {"rest": faces["rest"], "smile_open": faces["smile_open"]}
    whole, part = (of_faces(each).grade.warnings.central == patient.side for each in (faces, alone))
    return whole, part


def _peripheral_found(patient: Patient, grade: Grade) -> bool:
    stays_open = patient.side and patient.function_of(patient.side).eye < SHUTS_WITH_EFFORT
    warned = patient.side in grade.warnings.open_eyes or not stays_open
    return grade.affected == patient.side and warned and not grade.warnings.central


def run(split: Split = "test", count: int = 40) -> list[Row]:
    well, flaccid, stroke = (
        filmed.on_every_core(partial(told, story, split), range(some(number)))
        for story, number in ((healthy, count), (peripheral, count // 2), (central, count // 2))
    )
    normal = [g.house_brackmann == 1 and not g.warnings.codes for _, g in well]
    cleared = [
        (g.house_brackmann or 1) == 1 and not (g.affected or g.warnings.codes) for _, g in well
    ]
    whole, alone = zip(
        *filmed.on_every_core(partial(_prompted_central, split), range(some(60))), strict=True
    )
    return [
        share_row("Healthy, with winks and smirks: grade I, no side", normal, _TARGET),
        share_row("  or no grade, with no side and no warning", cleared),
        share_row(
            "Peripheral palsy, unprompted: side and warning",
            [_peripheral_found(*each) for each in flaccid],
            _TARGET,
        ),
        share_row(
            "Central palsy, unprompted: side and warning",
            [grade.warnings.central == grade.affected == patient.side for patient, grade in stroke],
            _TARGET,
        ),
        share_row("A prompted smile at 40%, under a normal brow: central", whole, _TARGET),
        share_row("  with no brow shown", alone, _TARGET),
    ]
