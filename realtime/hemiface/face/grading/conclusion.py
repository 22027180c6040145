"""What a performance amounts to: its warnings, then its grade or the reason why there is none."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from hemiface.face.account.closure import awake
from hemiface.face.account.doubts import PictureDoubts
from hemiface.face.account.performance import Performance
from hemiface.face.account.synkinesis import several_triggers, synkineses
from hemiface.face.grading import danger
from hemiface.face.grading.estimate import Grade, Warnings, Withheld
from hemiface.face.grading.features import likelier_side
from hemiface.face.tables import limits
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import REGIONS, SIDES, Side, other

# The six grades' probabilities, given which side to take as the weak one.
GradeModel = Callable[[Performance, Side], Sequence[float]]
# Like `conclude`; it is given the side that the clinician named.
Conclude = Callable[[Performance, GradeModel, Side | None], Grade]

OPEN_EYE_GRADE = 4  # House and Brackmann's first grade in which the eye does not close


def conclude(
    performance: Performance,
    model: GradeModel,
    given: Side | None = None,
    warnings: Warnings | None = None,
) -> Grade:
    """`given` is the side that the clinician named, which is used unless movement contradicts it.

    `warnings` are given where more is known than the performance shows, as after a treatment.
    """
    needs = tuple(REGION_TABLE[r].tests[0] for r in REGIONS if not performance.tests(r))
    if performance.rest.status != "ok" or not awake(performance.rest):
        return Grade(needs=needs)
    warnings = warnings or danger.warnings(performance)
    weak = performance.weak_side() or warnings.central or _only_open_eye(performance)
    withheld = _withheld(performance, warnings, weak, given)
    if withheld or needs:
        if withheld == "unconfirmed":
            needs = tuple(REGION_TABLE[region].tests[0] for region in performance.unconfirmed)
        doubted = withheld in ("brow_alone", "sides_conflict")
        return Grade(None, None, None if doubted else weak, needs, withheld, warnings)

    if weak is None and danger.vigour(performance) < limits.FEEBLE_SHARE:
        return Grade(withheld="small_efforts", warnings=warnings)
    side = given or weak or likelier_side(performance)
    probabilities = tuple(model(performance, side))
    found = synkineses(performance, side, "suspected" if weak else "unknown")
    signs = len(found) + sum(performance.travel(region).weakness(side) > 0 for region in REGIONS)
    if not (signs or weak) and median_grade(probabilities) > 1:
        # No difference exceeds its error and what healthy faces show, so normal gets at least half
        # of the probability.
        worse = 0.5 / sum(probabilities[1:])
        probabilities = (0.5, *(worse * each for each in probabilities[1:]))
    grade = with_eye_rule(probabilities, performance, side)
    if given and not weak and likelier_side(performance) != given:
        # A moderate weakness does not settle the side by itself, so the other side is graded too.
        own = conclude(performance, model, None, warnings)
        if own.affected == other(given) and (own.house_brackmann or 0) > median_grade(
            probabilities
        ):
            return Grade(None, None, own.affected, (), "other_side", warnings)
    sure = weak or several_triggers(found) or (grade.house_brackmann or 0) > 2 or given
    return replace(grade, affected=grade.affected if sure else None, warnings=warnings)


def with_doubts(grade: Grade, doubts: PictureDoubts, given: Side | None) -> Grade:
    """Withholds the grade and the side if the pictures may show the wrong person, or be mirrored. A
    weak side that agrees with the clinician's settles which way round they are."""
    if not doubts.grave:
        return grade
    several = (doubts.faces, doubts.number) if doubts.faces > 1 else None
    warnings = replace(grade.warnings, several_faces=several, mirror_changed=doubts.mirror_changed)
    if not several and given and grade.affected == given:
        return replace(grade, warnings=warnings)
    return Grade(withheld="several_faces" if several else "mirror_changed", warnings=warnings)


def with_eye_rule(probabilities: tuple[float, ...], performance: Performance, side: Side) -> Grade:
    """An eye that does not close with effort rules out the better grades, whatever a model says."""
    if danger.never_shuts(performance, side):
        better, others = probabilities[:OPEN_EYE_GRADE], probabilities[OPEN_EYE_GRADE:]
        probabilities = (*[0.0] * (OPEN_EYE_GRADE - 1), sum(better), *others)
    grade = median_grade(probabilities)
    return Grade(grade, probabilities, side if grade > 1 else None)


def median_grade(probabilities: Sequence[float]) -> int:
    """Unlike the likeliest grade, the median never jumps over a neighbour."""
    return int(np.searchsorted(np.cumsum(probabilities), 0.5)) + 1


def _only_open_eye(performance: Performance) -> Side | None:
    sides = [side for side in SIDES if danger.never_shuts(performance, side)]
    return sides[0] if len(sides) == 1 else None


def _withheld(
    performance: Performance, warnings: Warnings, weak: Side | None, given: Side | None
) -> Withheld | None:
    travels = {region: performance.travel(region) for region in REGIONS}
    if {travel.weak_side(gross=True) for travel in travels.values()} >= set(SIDES):
        return "sides_conflict"
    if warnings.two_sided:
        return "two_sided"
    # The tracker can take a fringe for the brow, and a fringe does not rise.
    if weak and weak != given:
        regions = [region for region, travel in travels.items() if travel.weakness(weak)]
        if regions == ["brow"] and not synkineses(performance, weak, "suspected"):
            return "brow_alone"
    if given and weak and weak != given:
        return "other_side"
    if warnings.central and danger.plainly_central(performance, warnings.central):
        return "central"
    return "unconfirmed" if performance.unconfirmed else None
