"""Held-out draped faces with 75 pixels between the eyes, lit from one side, on a noisy webcam."""

from dataclasses import replace
from functools import partial

import numpy as np

from hemiface.face.grading.estimate import Grade
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.tracking.face import Face
from hemiface.vocabulary import SIDES, Movement, Region
from tools.bench.table import Row
from tools.evaluate import filmed, flags
from tools.evaluate.real import london_smiles
from tools.evaluate.visits import count_row, of_faces, share_row
from tools.parts import some
from tools.simulate import (
    Controls,
    Function,
    Patient,
    SideControls,
    Synkinesis,
    draw_patient,
    draw_poor_scene,
    draw_scene,
    examination,
    still,
)
from tools.simulate.families import Split
from tools.train import cohort

PATIENTS = 48
_SHARE, _RATIO_WITHIN = 0.4, 0.12
_SIZE_MM, _FPS = 2.0, 10.0
_SCALE_WITHIN = 0.03
# One movement sets off each region. A patient has two of them, so that each stands alone.
_TRIGGERS: dict[Region, Movement] = {
    "eye": "pucker",
    "mouth": "brow_raise",
    "cheek": "eyes_gentle",
    "chin": "brow_raise",
}
_PAIRS: tuple[tuple[Region, ...], ...] = (("eye", "mouth"), ("cheek", "chin"), ())
_MOVEMENTS: tuple[Movement, ...] = ("brow_raise", "eyes_gentle", "smile_closed", "pucker")


def even(seed: int, split: Split) -> Patient:
    person = draw_patient(seed, split, kind="healthy", heads="draped")
    return replace(person, traits=replace(person.traits, lesser=Function()))


def _graded(split: Split, seed: int) -> tuple[Grade, Grade, list[float]]:
    """An even face, the same with one side weak, and the errors in that side's ratios."""
    person, shots, side = even(seed, split), cohort.shots(seed, split, poor=True), SIDES[seed % 2]
    weakened = replace(person, side=side, function=Function(*[_SHARE] * 5))
    well, weak = (of_faces(cohort.tracked(each, shots)) for each in (person, weakened))
    true = cohort.performance(cohort.perfectly_tracked(weakened, shots))
    misses = [
        weak.performance.travel(region).share(side) - true.travel(region).share(side)
        for region in ("brow", "mouth")
    ]
    return well.grade, weak.grade, misses


def _flagged(split: Split, seed: int) -> tuple[dict[Region, bool], int]:
    """Which of this patient's synkineses are flagged, and how many other flags there are."""
    person, regions = even(seed, split), _PAIRS[seed % len(_PAIRS)]
    if regions:
        patterns = tuple(Synkinesis(region, _TRIGGERS[region], _SIZE_MM) for region in regions)
        function = Function(*[0.7, 0.85, 0.7, 0.7, 0.7])
        person = replace(person, side=SIDES[seed // 3 % 2], function=function, synkinesis=patterns)
    script = examination(seed, _MOVEMENTS, hold_s=1.2, rest_s=1.2)
    trace = filmed.video(person, script, draw_poor_scene(seed, (400, 360)), _FPS)
    raised = [(flag.side, flag.region) for _, flag in flags.raised(flags.replay(trace))]
    return {r: (person.side, r) in raised for r in regions}, 0 if regions else len(raised)


def _scale_mm(face: Face | None) -> float:
    return FaceMeasurer().measure(face).eye_distance_mm


def _narrowed(split: Split, seed: int) -> list[float]:
    person, scene = even(seed, split), draw_scene(seed, (400, 480), face_px=230)
    narrow = SideControls(fissure_mm=4.5, lower_lid_mm=1.5, open_smile_mm=9)
    pictures = (still(person, pose, scene).picture for pose in ("rest", Controls(narrow, narrow)))
    return [_scale_mm(filmed.shared_core().tracker.photo(picture)) for picture in pictures]


def _scale_row(name: str, pairs_mm: list[list[float]]) -> Row:
    rest_mm, smile_mm = np.array(pairs_mm).T
    apart = np.abs(smile_mm / rest_mm - 1)
    share = np.mean(apart <= _SCALE_WITHIN)
    return Row(
        f"Eye distance, smiling against resting, {name}: within 3%",
        f"{share:.0%} (worst {np.nanmax(apart):.1%}; people differ by {np.nanstd(rest_mm):.1f} mm)",
        "all",
        met=bool(share == 1),
    )


def run(split: Split = "test") -> list[Row]:
    well, weak, misses = zip(
        *filmed.on_every_core(partial(_graded, split), range(some(PATIENTS))), strict=True
    )
    found = [
        grade.house_brackmann in (4, 5) and grade.affected == SIDES[seed % 2]
        for seed, grade in enumerate(weak)
    ]
    flagged = filmed.on_every_core(partial(_flagged, split), range(some(90)))
    narrowed = filmed.on_every_core(partial(_narrowed, split), range(some(PATIENTS)))
    return [
        share_row("Even faces: grade I", [grade.house_brackmann == 1 for grade in well], 0.95),
        share_row("One side at 40%: IV or V on that side", found, 0.95),
        share_row(
            "  its brow's and its smile's ratios within 12 points",
            (np.abs(np.ravel(misses)) <= _RATIO_WITHIN).tolist(),
            0.9,
        ),
        *(
            share_row(
                f"Synkinesis of 2 mm at the {region} flagged",
                [each[region] for each, _ in flagged if region in each],
                0.9,
            )
            for region in _TRIGGERS
        ),
        count_row("Flags in even faces", sum(stray for _, stray in flagged)),
        _scale_row("draped, narrowed lids", narrowed),
        _scale_row("London Set", [[*map(_scale_mm, faces.values())] for faces in london_smiles()]),
    ]
