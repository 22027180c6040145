"""Whether a performance can be graded, and its grade."""

from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from hemiface.events.recognise import effort_mm, larger
from hemiface.grading import findings
from hemiface.grading.estimate import Grade
from hemiface.grading.features import likelier_side
from hemiface.grading.performance import TESTS, Performance
from hemiface.vocabulary import MOVEMENT_WORDS, REGIONS, Region, Side

# The six grades' probabilities, given which side to take as the weak one.
Model = Callable[[Performance, Side], Sequence[float]]

CENTRAL_ADVICE = (
    "The mouth is clearly weak under a normal brow and eye. A central cause is not excluded: "
    "a new weakness needs emergency assessment."
)
TWO_SIDED = (
    "Both sides move too little. Ask for full effort; if this is full effort, the weakness may "
    "be two-sided, which the scale does not grade."
)
# As a share of the other side, and in mm: healthy smiles differ by up to 4 mm.
_CLEARLY_WEAK_SHORTFALL = 0.5
_CLEARLY_WEAK_MM = 4.5
# A lopsided moment of rest can fake a lopsided excursion, so the smile itself must hang too.
_HANGS_MM = 2.5

# Healthy adults' full efforts, whose standard deviations are about a quarter of these.
_USUAL_MM: dict[Region, float] = {"brow": 10.6, "mouth": 9.3}
# Brow and smile together, as a share of the usual: under the first is too little for anyone, and
# under the second too little for someone whose better eye does not shut either.
_FEEBLE, DOUBTFUL = 0.53, 0.75
_STAYS_OPEN_MM = 1.5


def assess(performance: Performance, model: Model, affected: Side | None = None) -> Grade:
    """`affected` is the clinician's word, which decides the side unless movement contradicts it."""
    needs = tuple(TESTS[region][0] for region in REGIONS if not performance.performed(region))
    weak = performance.weak_side()
    if needs:
        words = ", ".join(MOVEMENT_WORDS[movement] for movement in needs)
        return Grade(affected=weak, needs=needs, reason=f"Still needs: {words}.")
    if weak and weak != affected and _brow_alone(performance, weak):
        return Grade(
            reason=f"Only the {weak} brow seems weak, as it does under hair. Clear the brows and "
            "try again; if they are clear, give that side as affected.",
            withheld="brow_alone",
        )
    if affected and weak and weak != affected:
        return Grade(
            affected=weak,
            reason=f"The {weak} side moves less, but the {affected} was given as affected. "
            "Check the side, and whether the camera mirrors.",
            withheld="other_side",
        )
    if central(performance):
        return Grade(affected=weak, reason=CENTRAL_ADVICE, withheld="central")

    side = affected or weak or likelier_side(performance)
    probabilities = tuple(model(performance, side))
    grade = median_grade(probabilities)
    # A model of differences finds an even weakness normal, or nearly so.
    if (grade <= 2 or weak is None) and _both_feeble(performance):
        return Grade(reason=TWO_SIDED, withheld="two_sided")
    return Grade(grade, probabilities, side if grade > 1 else None)


def median_grade(probabilities: Sequence[float]) -> int:
    """Unlike the likeliest grade, the median never jumps over a neighbour."""
    return int(np.searchsorted(np.cumsum(probabilities), 0.5)) + 1


def central(performance: Performance) -> bool:
    """The forehead and lids are served from both sides of the brain, and the mouth from one."""
    smiles = performance.performed("mouth")
    if not smiles:
        return False
    # On the fullest smile alone: a healthy person's small one is often a smirk.
    rest, fullest = performance.rest, performance.peaks[smiles[0]]
    left, right = effort_mm(smiles[0], fullest)
    mouth = Performance(rest, {smiles[0]: fullest}).shortfall("mouth")
    upper_spared = all(performance.weakness(region) * mouth <= 0 for region in ("brow", "eye"))
    clear = abs(mouth) >= _CLEARLY_WEAK_SHORTFALL and abs(left - right) >= _CLEARLY_WEAK_MM
    left_hangs_mm = (rest.right.corner_mm + fullest.right.corner_up_mm) - (
        rest.left.corner_mm + fullest.left.corner_up_mm
    )
    return clear and upper_spared and left_hangs_mm * np.sign(mouth) >= _HANGS_MM


def _brow_alone(performance: Performance, side: Side) -> bool:
    """The tracker can take a fringe for the brow, and a fringe does not rise."""
    others_weak = any(findings.is_weak(performance, region, side) for region in ("eye", "mouth"))
    return not others_weak and not findings.synkineses(performance, side)


def vigour(performance: Performance) -> float:
    """The better side's brow raise and smile, as a share of a healthy adult's usual ones."""
    peaks = performance.peaks
    return fmean(
        max(larger(effort_mm(m, peaks[m])) for m in performance.performed(region)) / usual_mm
        for region, usual_mm in _USUAL_MM.items()
    )


def _both_feeble(performance: Performance) -> bool:
    gentlest = performance.peaks[performance.performed("eye")[0]]
    stays_open = min(gentlest.fissure_mm) >= _STAYS_OPEN_MM
    return vigour(performance) < (DOUBTFUL if stays_open else _FEEBLE)
