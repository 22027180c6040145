"""Targets suggested from what a patient has done. The therapist decides whether to use them."""

from collections.abc import Sequence
from math import ceil, floor
from statistics import median

from msgspec import Struct
from msgspec.structs import replace

from hemiface.errors import HemifaceError
from hemiface.practice.logic.programme import (
    BAND_MM,
    TOLERANCE_MM,
    Exercise,
    plain_exercise,
    quiet_field,
)
from hemiface.practice.logic.repetition import Repetition, Unwanted
from hemiface.vocabulary import Region

TRIAL_REPETITIONS, _LEAST_TRIALS, _TRIAL_HOLD_S = 3, 2, 2.0
# The band lies around the trial movement, from this share of it to this one.
_FLOOR_SHARE, _CEILING_SHARE = 0.6, 1.35
# Both sides are asked into the band only if the lesser one made this much, and this share.
_BOTH_MM, _BOTH_SHARE = 1.0, 0.5

# Practice teaches best when it mostly succeeds.
_SUCCESS = 0.8
_LATEST, _FEWEST = 15, 5  # repetitions that a suggestion rests on
_NOISE_MM = 0.6  # a tighter tolerance would fail a face that kept still
_TIGHTEST_STEP = 0.75  # of the present tolerance, so that one good day does not spoil the next
# A tolerance that keeps loosening would train the synkinesis. So it loosens by only this much at a
# time, and to no more than this multiple of the tightest that the patient has practised with.
LOOSEST_STEP, _LOOSEST_EVER = 1.25, 1.5


class Suggestion(Struct, frozen=True):
    region: Region
    present_mm: float
    next_mm: float
    within: int  # how many of the latest repetitions would have passed...
    of: int  # ...of how many
    limited: bool = False  # most would pass only with a looser one, which is not offered

    def describe(self) -> str:
        direction = "looser" if self.next_mm > self.present_mm else "tighter"
        same = self.next_mm == self.present_mm
        change = "as now" if same else f"{direction} than {self.present_mm:g}"
        advice = " Try a smaller movement." * self.limited
        return (
            f"Suggested {self.region} tolerance: {self.next_mm:g} mm ({change}). "
            f"{self.within} of the last {self.of} repetitions were within it.{advice}"
        )


def trial_of(exercise: Exercise) -> Exercise:
    """The same movement with nothing to aim at, to see what the patient does."""
    return plain_exercise(exercise.movement, TRIAL_REPETITIONS, _TRIAL_HOLD_S)


def from_trial(exercise: Exercise, trial: Sequence[Repetition]) -> Exercise:
    if len(trial) < _LEAST_TRIALS:
        raise HemifaceError(
            f"The trial saw fewer than {_LEAST_TRIALS} movements, so nothing was changed: "
            "try it again."
        )
    changes: dict[str, float | bool] = {}
    for region in exercise.tolerances_mm:
        if sizes_mm := _sizes_mm(trial, region):
            # The best repetition shows what can be done. One that is plainly worse sets nothing.
            good_mm = [mm for mm in sizes_mm if mm <= min(sizes_mm) + _NOISE_MM]
            changes[quiet_field(region)] = _tolerance_mm(good_mm)
    if not exercise.shuts_eyes:  # an eye is shut or not: there is no size to aim at
        lesser_mm = median(min(each.left_mm, each.right_mm) for each in trial)
        greater_mm = median(max(each.left_mm, each.right_mm) for each in trial)
        both = lesser_mm >= max(_BOTH_MM, _BOTH_SHARE * greater_mm)
        floor_mm = max(round(_FLOOR_SHARE * (lesser_mm if both else greater_mm), 1), BAND_MM[0])
        ceiling_mm = min(round(max(_CEILING_SHARE * greater_mm, floor_mm + 1), 1), BAND_MM[1])
        changes.update(floor_mm=floor_mm, ceiling_mm=ceiling_mm, both_sides=both)
    return replace(exercise, **changes)


def suggest(repetitions: Sequence[Repetition]) -> tuple[Suggestion, ...]:
    """Suggestions from one movement's repetitions, oldest first. Forced ones are left out, since
    they say nothing of control."""
    gentle = [each for each in repetitions if "too_strong" not in each.faults]
    suggestions = []
    for latest in repetitions[-1].unwanted if repetitions else ():
        sizes_mm = _sizes_mm(gentle, latest.region)[-_LATEST:]
        if len(sizes_mm) >= _FEWEST:
            present_mm, passing_mm = latest.tolerance_mm, _tolerance_mm(sizes_mm)
            loosest_mm = _loosest_mm(repetitions, latest)
            next_mm = min(max(passing_mm, _up(_TIGHTEST_STEP * present_mm)), loosest_mm)
            counts = sum(mm <= next_mm for mm in sizes_mm), len(sizes_mm)
            limited = passing_mm > next_mm
            suggestions.append(Suggestion(latest.region, present_mm, next_mm, *counts, limited))
    return tuple(suggestions)


def _loosest_mm(repetitions: Sequence[Repetition], latest: Unwanted) -> float:
    tightest_mm = min(
        each.tolerance_mm
        for repetition in repetitions
        for each in repetition.unwanted
        if each.region == latest.region
    )
    limit_mm = min(LOOSEST_STEP * latest.tolerance_mm, _LOOSEST_EVER * tightest_mm)
    return max(floor(round(limit_mm * 10, 6)) / 10, latest.tolerance_mm)


def _sizes_mm(repetitions: Sequence[Repetition], region: Region) -> list[float]:
    return [
        each.size_mm
        for repetition in repetitions
        for each in repetition.unwanted
        if each.region == region and each.size_mm is not None
    ]


def _tolerance_mm(sizes_mm: list[float]) -> float:
    passing_mm = sorted(sizes_mm)[ceil(_SUCCESS * len(sizes_mm)) - 1]
    return min(max(_up(passing_mm), _NOISE_MM), TOLERANCE_MM[1])


def _up(mm: float) -> float:
    return ceil(round(mm * 10, 6)) / 10
