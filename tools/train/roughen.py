"""Variations of one patient's performance, so that the model does not lean on tidy input."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from msgspec import structs

from hemiface.face.account.performance import Performance
from hemiface.face.measures.motion import Motion
from hemiface.face.measures.values import Excursion, SideMeasures
from hemiface.vocabulary import Movement

# Live, a grade rests on a brow raise, either closure and either smile, or on two of those.
_ONE_OF: tuple[tuple[Movement, ...], ...] = (
    ("brow_raise",),
    ("eyes_gentle", "eyes_gentle", "eyes_tight"),
    ("smile_closed", "smile_open"),
)
_UNTESTED_SHARE = 0.5
_MOUTH = ("mouth_mm", "corner_up_mm", "corner_out_mm", "upper_lip_mm", "lower_lip_mm")


def with_fewer_poses(performance: Performance, rng: np.random.Generator) -> Performance:
    needed = {choices[rng.integers(len(choices))] for choices in _ONE_OF}
    chance = rng.choice([0.0, 0.5, 0.85])
    kept = {m: p for m, p in performance.peaks.items() if m in needed or rng.random() < chance}
    if rng.random() < _UNTESTED_SHARE:
        untested = _ONE_OF[rng.integers(len(_ONE_OF))]
        kept = {m: peak for m, peak in kept.items() if m not in untested}
    return replace(performance, peaks=kept)


def rougher(performance: Performance, rng: np.random.Generator, level: float) -> Performance:
    """At level 1, each side is about as uneven as the London Set's real, healthy faces."""

    def error(spread: float) -> float:
        return float(rng.normal(0, spread * level))

    def rest(side: SideMeasures) -> SideMeasures:
        spreads = {"brow_mm": 0.7, "fissure_mm": 0.3, "corner_mm": 0.7, "corner_out_mm": 1.2}
        return structs.replace(side, **{k: getattr(side, k) + error(s) for k, s in spreads.items()})

    def habit() -> Callable[[Excursion], Excursion]:
        """One side's own way of moving, and the error in its rest, last through every pose."""
        brow_gain, mouth_gain, shift_mm = 1 + error(0.08), 1 + error(0.1), error(0.7)

        def moved(side: Excursion) -> Excursion:
            gains = dict.fromkeys(_MOUTH, mouth_gain) | {"brow_mm": brow_gain}
            shifts_mm = dict.fromkeys(_MOUTH[:3], shift_mm)
            return Excursion(
                **{
                    name: mm * gains.get(name, 1) + shifts_mm.get(name, 0) + error(0.35)
                    for name, mm in structs.asdict(side).items()
                }
            )

        return moved

    on_left, on_right = habit(), habit()

    def peak(movement: Movement, motion: Motion) -> Motion:
        left, right = on_left(motion.left), on_right(motion.right)
        if movement == "eyes_tight":  # real cheeks join in, up to 2.4 mm unevenly
            left, right = (
                structs.replace(side, corner_up_mm=side.corner_up_mm + error(1.0))
                for side in (left, right)
            )
        gaps_mm = tuple(max(gap + error(0.3), 0.0) for gap in motion.fissure_mm)
        return structs.replace(motion, left=left, right=right, fissure_mm=gaps_mm)

    old = performance.rest
    return Performance(
        structs.replace(old, left=rest(old.left), right=rest(old.right)),
        {movement: peak(movement, motion) for movement, motion in performance.peaks.items()},
    )
