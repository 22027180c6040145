"""What a performance amounts to: its warnings, then its grade or the reason why there is none."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from hemiface.face.account.doubts import PictureDoubts
from hemiface.face.account.evidence import SURE, SUSPECTED, Evidence
from hemiface.face.account.performance import Performance
from hemiface.face.grading import danger
from hemiface.face.grading.estimate import Grade, Warnings, Withheld
from hemiface.face.tables import limits
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import REGIONS, SIDES, Movement, Region, Side, other, own_and_other

# The six grades' probabilities, given which side to take as the weak one.
GradeModel = Callable[[Performance, Side], Sequence[float]]
# Like `conclude`; it is given the side that the clinician named.
Conclude = Callable[[Performance, GradeModel, Side | None], Grade]

SLIGHT_GRADE = 2  # which healthy unevenness can resemble, so that it names no side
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
    evidence, warnings = (
        performance.evidence(given),
        warnings or danger.warnings(performance, given),
    )
    missing = [region for region in REGIONS if not performance.tests(region)]
    needs = tuple(REGION_TABLE[region].tests[0] for region in missing)
    only_open = evidence.likelier_side if warnings.open_eyes == (evidence.likelier_side,) else None
    weak = evidence.side or (warnings.central or only_open if performance.peaks else None)
    if again := _unconfirmed(performance, evidence, weak):
        return Grade(None, None, weak, again, "unconfirmed", warnings)
    withheld = _withheld(performance, evidence, warnings, weak, given)
    if withheld or len(missing) > 1:
        doubted = withheld in ("brow_alone", "sides_conflict")
        return Grade(None, None, None if doubted else weak, needs, withheld, warnings)

    side = given or weak or evidence.likelier_side
    grade = _grade(performance, evidence, model, side, warnings)
    if given and not weak and performance.evidence().likelier_side != given:
        # A moderate weakness does not settle the side by itself, so the other side is graded too.
        worst = _grade(performance, performance.evidence(), model, other(given), warnings)
        if (worst.house_brackmann or 0) > max(grade.house_brackmann or 0, SLIGHT_GRADE):
            return Grade(None, None, other(given), needs, "other_side", warnings)
    sure = weak or given or (grade.house_brackmann or 0) > SLIGHT_GRADE
    return replace(grade, affected=grade.affected if sure else None, needs=needs, warnings=warnings)


def _grade(
    performance: Performance, evidence: Evidence, model: GradeModel, side: Side, warnings: Warnings
) -> Grade:
    """The model's, held between what the evidence leaves of weakness and of health: it knows less
    than the evidence does of how uneven healthy faces are."""
    normal, *worse = model(performance, side)
    lacking = max(evidence.weak(side), *(evidence.lacks(region, side) for region in REGIONS))
    room = 1.0 if warnings.open_eyes else min(2 * lacking, 1.0)
    normal, slight, *worse = normal + (1 - room) * sum(worse), *(room * each for each in worse)
    doubted = normal if warnings.open_eyes else max(normal - (1 - evidence.weak(side)), 0.0)
    probabilities = (normal - doubted, slight + doubted, *worse)
    return with_eye_rule(probabilities, performance, side)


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
    """An eye that does not close with effort rules out the better grades, whatever a model says.
    A slit that the rest of the face does not bear out may be a lash line or a squint."""
    if danger.never_shuts(performance, side):
        own_mm, twin_mm = own_and_other(performance.peaks["eyes_tight"].fissure_mm, side)
        if own_mm - twin_mm >= limits.OPEN_MM or performance.evidence().weak(side) > 0.5:
            probabilities = _at_least(probabilities, OPEN_EYE_GRADE)
    grade = median_grade(probabilities)
    return Grade(grade, probabilities, side if grade > 1 else None)


def median_grade(probabilities: Sequence[float]) -> int:
    """Unlike the likeliest grade, the median never jumps over a neighbour."""
    return int(np.searchsorted(np.cumsum(probabilities), 0.5)) + 1


def _at_least(probabilities: tuple[float, ...], grade: int) -> tuple[float, ...]:
    return (*[0.0] * (grade - 1), sum(probabilities[:grade]), *probabilities[grade:])


def _unconfirmed(
    performance: Performance, evidence: Evidence, weak: Side | None
) -> tuple[Movement, ...]:
    """The movements that were only ever one-sided, too seldom to tell a weakness from a gesture.
    So is a smile that leaves a stroke in real doubt."""

    def in_doubt(region: Region) -> bool:
        if performance.tests(region):
            stroke = max(map(performance.evidence().central, SIDES))
            return region == "mouth" and not weak and stroke >= SUSPECTED
        return any(SUSPECTED <= evidence.lacks(region, side) < SURE for side in SIDES)

    free = {each.region for each in performance.observed if each.source in ("free", "touched")}
    return tuple(REGION_TABLE[r].tests[0] for r in REGIONS if r in free and in_doubt(r))


def _withheld(
    performance: Performance,
    evidence: Evidence,
    warnings: Warnings,
    weak: Side | None,
    given: Side | None,
) -> Withheld | None:
    if warnings.two_sided:
        return "two_sided"
    if not performance.peaks:
        return None
    uneven = {region: side for region in REGIONS if (side := evidence.uneven(region))}
    if set(uneven.values()) == set(SIDES):
        return "sides_conflict"
    # The tracker can take a fringe for the brow, and a fringe does not rise.
    alone = list(uneven) == ["brow"] and performance.whole and not warnings.open_eyes
    if alone and uneven["brow"] not in (given, weak):
        return "brow_alone"
    if given and weak and weak != given:
        return "other_side"
    if warnings.central and evidence.peripheral < 0.5:
        return "central"
    return "small_efforts" if not weak and performance.vigour < limits.FEEBLE_SHARE else None
