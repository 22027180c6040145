"""Whether a performance can be graded, and its grade."""

from collections.abc import Callable, Sequence

import numpy as np

from hemiface.grading.estimate import Grade
from hemiface.grading.features import likelier_side
from hemiface.grading.performance import TESTS, Performance
from hemiface.vocabulary import MOVEMENT_WORDS, REGIONS, Side

# The six grades' probabilities, given which side to take as the weak one.
Model = Callable[[Performance, Side], Sequence[float]]

CENTRAL_ADVICE = (
    "The mouth is clearly weak under a normal brow and eye. A central cause is not excluded: "
    "a new weakness needs emergency assessment."
)
# As a share of the other side, and in mm: healthy smiles differ by up to 4 mm.
_CLEARLY_WEAK_SHORTFALL = 0.5
_CLEARLY_WEAK_MM = 4.5


def assess(performance: Performance, model: Model, affected: Side | None = None) -> Grade:
    """`affected` is the clinician's word, which decides the side unless movement contradicts it."""
    needs = tuple(TESTS[region][0] for region in REGIONS if not performance.performed(region))
    weak = performance.weak_side()
    if needs:
        words = ", ".join(MOVEMENT_WORDS[movement] for movement in needs)
        return Grade(affected=weak, needs=needs, reason=f"Still needs: {words}.")
    if affected and weak and weak != affected:
        return Grade(
            affected=weak,
            reason=f"The {weak} side moves less, but the {affected} was given as affected. "
            "Check the side, and whether the camera mirrors.",
        )
    if _central(performance):
        return Grade(affected=weak, reason=CENTRAL_ADVICE)

    side = affected or weak or likelier_side(performance)
    probabilities = tuple(model(performance, side))
    # The median grade, which unlike the likeliest never jumps over a neighbour.
    grade = int(np.searchsorted(np.cumsum(probabilities), 0.5)) + 1
    return Grade(grade, probabilities, side if grade > 1 else None)


def _central(performance: Performance) -> bool:
    """The forehead and lids are served from both sides of the brain, and the mouth from one."""
    mouth = performance.shortfall("mouth")
    upper_spared = all(performance.weakness(region) * mouth <= 0 for region in ("brow", "eye"))
    left, right = performance.travel_mm("mouth")
    clear = abs(mouth) >= _CLEARLY_WEAK_SHORTFALL and abs(left - right) >= _CLEARLY_WEAK_MM
    return clear and upper_spared
