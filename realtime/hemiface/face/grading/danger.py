"""The warnings. They are worked out apart from the grade, so they are given even when it is
withheld."""

from math import nan

from hemiface.face.account.evidence import SURE
from hemiface.face.account.observations import Observation, observe
from hemiface.face.account.performance import Performance
from hemiface.face.account.takes import is_ajar, is_shut
from hemiface.face.grading.estimate import Warnings
from hemiface.face.tables import limits
from hemiface.face.tables.movements import CLOSURES
from hemiface.vocabulary import SIDES, Movement, Side, own_and_other


def warnings(performance: Performance, given: Side | None = None) -> Warnings:
    evidence = performance.evidence(given if performance.tests("mouth") else None)
    central = next((side for side in SIDES if evidence.central(side) >= SURE), None)
    closures = [observe(m, peak) for m, peak in performance.peaks.items() if m in CLOSURES]
    closures += (each for each in performance.stills if each.region == "eye")
    ajar = {side for side in SIDES for each in closures if _stays_open(each, side)}
    if weak := given or evidence.side:
        # A weak side was not winking if it has no other closure, or if its lid sank as if willed.
        unasked = [s for s in performance.observed if s.source == "free" and s.region == "eye"]
        if closures:
            sunk = limits.PASSIVE_CLOSURE_SHARE
            unasked = [s for s in unasked if evidence.side == weak and s.share(weak) >= sunk]
        ajar |= {weak for each in unasked if _stays_open(each, weak)}
    return Warnings(
        central,
        evidence.two_sided >= SURE or all(never_shuts(performance, side) for side in SIDES),
        tuple(side for side in SIDES if side in ajar),
        forehead_untested=bool(central) and "brow" not in evidence.tested,
    )


def leaves_gap(performance: Performance, closure: Movement, side: Side) -> bool | None:
    """None if that closure was not seen."""
    if (peak := performance.peaks.get(closure)) is None:
        return None
    return is_ajar(*own_and_other(peak.fissure_mm, side), peak.error_mm("eye"))


def never_shuts(performance: Performance, side: Side) -> bool:
    """Whether an eye leaves a gap even with effort. One that shuts gently is cleared by that."""
    gentle, tight = (leaves_gap(performance, closure, side) for closure in CLOSURES)
    return bool(tight) and gentle is not False


def _stays_open(closure: Observation, side: Side) -> bool:
    """Any closure speaks for itself: an eye that shuts only with effort lies open in sleep. The
    twin's gap excuses as much as a shut eye may read, and a squeezed eye reads less truly."""
    own_mm, twin_mm = own_and_other(closure.gaps_mm, side)
    exact = closure.movement == "eyes_gentle" and is_shut(twin_mm)
    return is_ajar(own_mm - min(twin_mm, limits.SHUT_MM), 0.0 if exact else nan, closure.error_mm)
