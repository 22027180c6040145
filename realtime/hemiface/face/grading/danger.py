"""The warnings. They are worked out apart from the grade, so they are given even when it is
withheld."""

from statistics import fmean

from hemiface.face.account.closure import is_ajar
from hemiface.face.account.performance import Performance, Travel
from hemiface.face.account.synkinesis import several_triggers, synkineses
from hemiface.face.grading.estimate import Warnings
from hemiface.face.tables import limits
from hemiface.face.tables.movements import CLOSURES, SMILES
from hemiface.vocabulary import SIDES, Movement, Side, other, own_and_other


def warnings(performance: Performance) -> Warnings:
    return Warnings(
        next((side for side in SIDES if _central(performance, side)), None),
        _two_sided(performance),
        tuple(side for side in SIDES if _stays_open(performance, side)),
    )


def leaves_gap(performance: Performance, closure: Movement, side: Side) -> bool | None:
    """None if that closure was not seen."""
    if (peak := performance.peaks.get(closure)) is None:
        return None
    return is_ajar(*own_and_other(peak.fissure_mm, side), peak.error_mm("eye"))


def never_shuts(performance: Performance, side: Side) -> bool:
    """Whether an eye leaves a gap even with effort. One that shuts gently is cleared by that."""
    gentle, tight = (leaves_gap(performance, closure, side) for closure in CLOSURES)
    return bool(tight) and gentle is not False and _willed(performance, side)


def vigour(performance: Performance) -> float:
    """The better side's brow raise and smile, as a share of a healthy adult's. NaN unless both
    were seen."""
    return fmean((performance.vigour("brow"), performance.vigour("mouth")))


def _willed(performance: Performance, side: Side) -> bool:
    """Whether a closure was really attempted. Without a prompt, two eyes that stay ajar may be
    squinting."""
    twin_shuts = any(leaves_gap(performance, c, other(side)) is False for c in CLOSURES)
    return twin_shuts or bool(performance.prompted) or _feeble_closure(performance)


def _stays_open(performance: Performance, side: Side) -> bool:
    """An eye that shuts only with effort lies open in sleep, and needs the same care."""
    gentle = performance.peaks.get("eyes_gentle")
    if never_shuts(performance, side) or gentle is None:
        return never_shuts(performance, side)
    own_mm, twin_mm = own_and_other(gentle.fissure_mm, side)
    if "eyes_tight" not in performance.peaks:
        return bool(leaves_gap(performance, "eyes_gentle", side)) and _willed(performance, side)
    # The twin's gap excuses as much as a shut eye may read, or all of it in what may be a squint.
    gap_mm = own_mm - (min(twin_mm, limits.SHUT_MM) if performance.prompted else twin_mm)
    return is_ajar(gap_mm, float("nan"), gentle.error_mm("eye"))


def _central(performance: Performance, side: Side) -> bool:
    """A weak mouth under a spared upper face suggests a stroke, since the forehead and lids are
    served from both sides of the brain. An upper face that was not tested does not rule that
    out."""
    brow, eye = performance.travel("brow"), performance.travel("eye")
    if eye.weakness(side) or (brow.weakness(side) and brow.share(side) < limits.CENTRAL_BROW_SHARE):
        return False
    smiles = {m: Travel.of(m, performance.peaks[m]) for m in performance.tests("mouth")}
    weak = [m for m, travel in smiles.items() if _weak_smile(performance, m, travel, side)]
    fullest = performance.fullest("mouth")
    if not any(smiles[smile] == fullest for smile in weak):
        return False
    # Synkinesis shows that the nerve itself was hurt, which explains a somewhat worse mouth.
    most_share = limits.CENTRAL_MOUTH_SHARE / (2 if _synkinetic(performance, side) else 1)
    if performance.travel("mouth").share(side) > most_share:
        return False
    return len(weak) == len(SMILES) or max(fullest.mm) >= limits.CENTRAL_SMILE_MM


def plainly_central(performance: Performance, side: Side) -> bool:
    """Whether the upper face is so much better than the mouth that no one grade describes both."""
    brow, mouth = (performance.travel(region).share(side) for region in ("brow", "mouth"))
    return not mouth > limits.CENTRAL_MOUTH_SHARE * min(brow, 1.0)


def _synkinetic(performance: Performance, side: Side) -> bool:
    return several_triggers(synkineses(performance, side, "suspected"))


def _weak_smile(performance: Performance, smile: Movement, travel: Travel, side: Side) -> bool:
    peak = performance.peaks[smile]
    own_mm, twin_mm = (peak.side(each).corner_out_mm for each in (side, other(side)))
    pulls = own_mm >= max(limits.CENTRAL_OUTWARD_MM, limits.CENTRAL_MOUTH_SHARE * twin_mm)
    lacks = travel.share(side) <= limits.CENTRAL_MOUTH_SHARE and travel.weakness(side) > 0
    return lacks and not pulls


def _feeble_closure(performance: Performance) -> bool:
    """Whether both eyes stay open in the gentlest closure, on a face that moves little."""
    gentlest = next((c for c in CLOSURES if c in performance.peaks), None)
    both = gentlest and all(leaves_gap(performance, gentlest, side) for side in SIDES)
    return bool(both) and vigour(performance) < limits.SMALL_SHARE


def _two_sided(performance: Performance) -> bool:
    """Whether both sides are weak. Small movements are no sign of that unless they were asked
    for."""
    if _feeble_closure(performance):
        return True
    if not performance.prompted:
        return False
    if all(never_shuts(performance, side) for side in SIDES):
        return True
    shares = [performance.vigour("brow"), performance.vigour("mouth")]
    # If one side is plainly weak, a small movement on the other is more likely normal for this
    # person.
    feeble = limits.FEEBLE_SHARE * (limits.SMALL_SHARE if performance.weak_side() else 1)
    return vigour(performance) < feeble and max(shares) < limits.SMALL_SHARE
