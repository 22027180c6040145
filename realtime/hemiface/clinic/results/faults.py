"""In words: what went wrong with a pose, and why an examination has no grade."""

from hemiface.clinic.logic.change import Loss
from hemiface.clinic.logic.record import POSE_NAMES, Examination
from hemiface.face.account.observations import uneven_regions
from hemiface.face.grading import words
from hemiface.face.measures.values import Measures
from hemiface.face.tables.movements import SMILES, region_of
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import ADVICE, REGIONS, Movement

_UNEVEN_MOUTH = (
    "One photo cannot tell an uneven mouth from a weak one: ask for a smile and a brow raise. If "
    "it is new, a stroke is not excluded, and it needs emergency assessment."
)


def fault(examination: Examination, movement: Movement) -> str:
    """Such as "not seen (covered)". Empty if nothing went wrong."""
    outcome, take, rest = (
        examination.outcome(movement),
        examination.take(movement),
        examination.rest,
    )
    if outcome != "not_seen" or take is None:
        return "" if outcome == "done" else outcome.replace("_", " ")
    if movement != "rest" and rest.status != "ok":
        return "not measured, for want of a resting face"
    why = _hindrance(movement, take.peak) or _hindrance(movement, rest)
    return f"not seen ({why})" if why else "not seen"


def reason(examination: Examination) -> str:
    """Why there is no grade. Unlike the live monitor, which says what it is waiting for, this says
    what failed."""
    grade = examination.grade
    if grade.house_brackmann:
        return ""
    if not examination.asked:
        return "No photo or video was measured at this visit."
    if grade.withheld in ("several_faces", "mirror_changed"):
        return words.reason(grade)
    of_photos = examination.prompted and not examination.protocol
    if of_photos and not examination.takes:
        return "No face could be measured."
    if of_photos and len(examination.takes) == len(examination.seen) == 1:
        seen = examination.takes[0].peak
        causes = dict.fromkeys(_hindrance(row.tests[0], seen) for row in REGION_TABLE.values())
        unseen = f" Some are missing ({'; '.join(filter(None, causes))})." if any(causes) else ""
        if "mouth" in uneven_regions(seen) and not grade.warnings.central:
            return f"{_UNEVEN_MOUTH}{unseen}"
        needs = "A grade needs the resting face and movements."
        return f"One pose gives each side's measures.{unseen} {needs}"
    if examination.both_sides:
        return "Both sides are affected, and every grade compares one with the other."
    if failed := fault(examination, "rest"):
        shut = examination.outcome("rest") == "not_performed"
        why = "The eyes are shut at rest" if shut else f"The resting face is {failed}"
        return f"{why}, and every movement is measured from it."
    for each in examination.treated:
        if not each.before and REGION_TABLE[each.region].tests[0] in grade.needs:
            return (
                f"The {each.side} {each.region} has been treated, so it is no reference, and no "
                "visit from before that is on record."
            )
    if grade.withheld == "unconfirmed":
        names = " and the ".join("smile" if m in SMILES else POSE_NAMES[m] for m in grade.needs)
        return (
            f"The {names} was one-sided, but only once, and may have been so on purpose. Ask for "
            "it again: a new weakness needs assessment now."
        )
    if not grade.needs or grade.withheld == "needs_pictures":
        return words.reason(grade)
    tests = [m for row in REGION_TABLE.values() if row.tests[0] in grade.needs for m in row.tests]
    tests = [m for m in tests if m in examination.asked] or list(grade.needs)
    named = ", ".join(f"{POSE_NAMES[m]} {fault(examination, m) or 'too small'}" for m in tests)
    lack = f"Too little was seen: {named}."
    return f"{words.reason(grade)} {lack}" if grade.withheld else lack


def loss(lost: Loss) -> tuple[str, str]:
    """What was seen, and what to do."""
    old, new = (f"{mm:.1f}".replace("-", "−") for mm in (lost.before_mm, lost.after_mm))
    if lost.region == "eye":
        seen = f"The {lost.side} eye no longer closes, even with effort"
        return seen, f"Its gap has gone from {old} to {new} mm. Protect the cornea."
    cause = "Unless a treatment explains that, it is a new weakness and needs assessment now."
    if lost.unexplained:
        cause = "No injection on record explains that: a new weakness needs emergency assessment."
    elif lost.injected_days is not None:
        cause = (
            f"It was injected there {lost.injected_days} days before, which can explain that. If "
            "it came suddenly, or with any other sign, it needs emergency assessment."
        )
    what = "smile" if lost.region == "mouth" else "brow raise"
    return f"The {what} is lost on the {lost.side}", f"It has gone from {old} to {new} mm. {cause}"


def context(examination: Examination) -> list[str]:
    """What the patient's record, or a correction by hand, has changed in this result."""
    notes = [
        f"The {each.side} {each.region} was injected {(examination.day - each.day).days} days "
        f"before, so the reference is how it moved on {each.before_day:%Y-%m-%d}."
        for each in examination.treated
        if each.before_day and each.side != examination.given_side and not examination.both_sides
    ]
    if examination.doubts.frozen_s:
        notes.append(words.frozen(examination.doubts.frozen_s))
    if examination.manual:
        poses = ", ".join(POSE_NAMES[movement] for movement in examination.manual)
        notes.append(f"Manual: points were moved by hand in {poses}.")
    return notes


def _hindrance(movement: Movement, view: Measures) -> str:
    """Why the pose's own region could not be measured."""
    if movement == "rest":
        return "" if view.status == "ok" else ADVICE[view.status][0].lower()
    region = region_of(movement)
    left, right = (side[REGIONS.index(region)] for side in view.sight)
    if (status := left if left != "ok" else right) == "ok":
        return ""
    cause = ADVICE[status][0].lower()
    if "ok" not in (left, right):
        return cause
    hair = ", perhaps by hair" if (region, status) == ("brow", "covered") else ""
    return f"{'right' if left == 'ok' else 'left'} {words.PARTS[region]} {cause}{hair}"
