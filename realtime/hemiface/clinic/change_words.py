"""A comparison in words, for screens and reports alike."""

from collections.abc import Iterable, Sequence
from math import isnan

from msgspec.structs import asdict

from hemiface.clinic import words as said
from hemiface.clinic.logic.change import ChangeVerdict
from hemiface.clinic.logic.checkup import RegionEffect
from hemiface.clinic.logic.record import POSE_NAMES, Examination
from hemiface.clinic.logic.shifts import StillChange, trend_of
from hemiface.clinic.logic.weekly import SmileTrend, smile_trend
from hemiface.clinic.results import faults
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.results.comparison import Aspect, Caution, Comparison, Overcorrection, compare
from hemiface.face.grading import words
from hemiface.vocabulary import other

_ASPECTS: dict[Aspect, str] = {
    "rest": "At rest",
    "movement": "Movement",
    "synkinesis": "Synkinesis",
}
_WAYS = {"better": "grown more even", "worse": "grown less even", "similar": "not clearly changed"}
_CAUTIONS: dict[Caution, str] = {
    "sides_swapped": "The weak side is not the same at both visits: check that this is one "
    "patient, and whether one camera mirrors.",
    "two_sided": "At one visit both sides move too little, so evenness says nothing.",
    "both_sides": "Both sides are affected, so evenness says nothing: read each side's own "
    "movement.",
    "mixed_photos": "One visit's photos are not of one sitting.",
    "several_faces": "At one visit several faces could be the patient's.",
    "mirror_changed": "In one visit's video the mirroring changes.",
    "proportions": "The face has other proportions at the two visits: check that this is one "
    "patient, and that no picture is stretched.",
    "trackers": "The two visits were measured by different trackers, so the lips are not compared "
    "and a change must be larger to count. Their own pictures, given again, would compare fully.",
    "too_little": "No pose was measured at both visits.",
    "dates_reversed": "The examination given as before is dated later: check their order.",
}


def alarms(change: Comparison) -> list[tuple[str, str]]:
    """What is new or lost, each with what to do. They come before any verdict."""
    new = words.warnings(change.new, new=True)
    lost = [
        faults.loss(loss)
        for loss in change.lost
        if loss.region != "eye" or not change.new.open_eyes
    ]
    urgent = bool(change.new.central) + change.new.two_sided
    return [*new[:urgent], *lost, *new[urgent:]]


def advice(change: Comparison) -> list[str]:
    """The alarms, a one-sided movement that must be repeated, and the warnings that still stand."""
    lines = [f"{seen}. {remedy}" for seen, remedy in alarms(change)]
    if change.after.withheld == "unconfirmed" and change.verdict == "worse" and not lines:
        lines.append(change.after.reason)
    standing = zip(change.after.warnings, change.after.advice, strict=True)
    said_or_answered = {*change.warnings, *{"central"}.difference(change.before.warnings)}
    return lines + [f"As before: {line}" for code, line in standing if code not in said_or_answered]


def standing_advice(visits: Sequence[Examination]) -> list[str]:
    """The warnings that still stand after the last of these visits. A selfie, or a visit with no
    camera, shows too little to withdraw a warning from the last whole examination."""

    def of(some: Sequence[Examination]) -> list[str]:
        if len(some) > 1:
            return advice(compare(*some[-2:]))
        return assessment(some[0]).advice if some else []

    whole = [visit for visit in visits if len(visit.done) > 1]
    later = assessment(visits[-1]).advice if visits and len(visits[-1].done) < 2 else []
    return list(dict.fromkeys([*of(whole), *later]))


def verdict(change: Comparison) -> str:
    if change.verdict == "similar" and change.overcorrected:
        return "Overcorrected"
    if change.verdict == "similar" and {"better", "worse"} <= set(change.aspects.values()):
        return "Mixed"
    return (change.verdict or "no verdict").capitalize()


def aspects(change: Comparison) -> str:
    """Such as "At rest: better. Movement: similar. Synkinesis: similar."."""
    return " ".join(f"{_ASPECTS[a]}: {v or 'not compared'}." for a, v in change.aspects.items())


def raters(names: Iterable[str]) -> list[str]:
    """Each once, however it was typed."""
    return list({name.casefold(): name for name in names}.values())


def clinicians(change: Comparison) -> str:
    """Such as "House-Brackmann II to IV (Dr Ito), Sunnybrook 70 to 41 (Dr Ito)"."""
    return ", ".join(
        f"{said.SCALE_NAMES[each.scale]} {said.score(each.scale, each.before)} to "
        f"{said.score(each.scale, each.after)}"
        + (f" ({' then '.join(map(said.rater, raters(each.raters)))})" * any(each.raters))
        for each in change.scores
    )


def still(each: StillChange) -> str:
    what = "the sides differ by" if each.movement == "rest" else f"the {each.side} side lacks"
    parts = "; ".join(
        f"{part} {_mm(old)} and {_mm(new)}" for part, (old, new) in each.parts.items()
    )
    return f"{said.pose(each.movement)}: {each.verdict}. Before and after, {what}, in mm: {parts}."


def overcorrection(each: Overcorrection) -> str:
    part = "lower lip" if each.movement == "lower_lip" else words.PARTS[each.region]
    return (
        f"{said.pose(each.movement)} is overcorrected: the {each.side} {part} lacked "
        f"{_mm(each.before_mm)} mm, and now leads the {other(each.side)} by {_mm(each.after_mm)}."
    )


def trend(found: SmileTrend) -> str:
    (first, _), (last, _) = found.days[0], found.days[-1]
    return (
        f"Over {len(found.days)} days of photos from {said.day(first)} to {said.day(last)}, the "
        f"smile has {_WAYS[found.verdict or 'similar']}: the {found.side} corner's lag changes by "
        f"{_mm(found.per_week_mm, 2)} ± {found.per_week_noise_mm:.2f} mm a week. One day's photo "
        f"varies by {found.spread_mm:.1f} mm."
    )


def course(
    visits: Sequence[Examination], latest: Comparison | None = None
) -> tuple[ChangeVerdict, str] | None:
    """The trend of dated visits, the earliest first, and its sentence: of the smiles if the last is
    a single photo, and otherwise of the whole examinations. None for under three days, and where
    the `latest` change has more to say: an alarm, a score, or a change between whole ones."""
    lone = bool(visits) and visits[-1].lone
    if latest and (alarms(latest) or latest.scores or not (lone or latest.verdict == "similar")):
        return None
    if lone:
        smiles = smile_trend(visits)
        found, what = smiles and smiles.verdict, "smile"
        days = [day for day, _ in smiles.days] if smiles else []
    else:
        whole = [v for v in visits if len(v.done) > 1 and not (v.in_doubt or v.both_sides)]
        whole = [v for v in whole if not v.grade.warnings.two_sided]
        side = next(filter(None, (v.given_side or v.grade.affected for v in whole)), None)
        found, what, days = trend_of(whole, side), "face", [v.day for v in whole]
    if not found:
        return None
    line = f"The {what} has {_WAYS[found]} since {said.day(days[0])}, over {len(days)} visits"
    if latest and latest.verdict == "worse" != found:
        line += "; the last photo is less even than the one before"
    return found, line


CHECKUP_HEADS = ("Region", "Injected", "Synkinesis, mm", "Own movement, mm")


def effect(each: RegionEffect) -> tuple[str, str, str, str]:
    """A row under `CHECKUP_HEADS`."""
    injected = "; ".join(
        f"{said.sentence(said.site(dose.site))}: {dose.units:g} units of {dose.product}, "
        f"{dose.days_since} days before"
        for dose in each.injected
    )
    none = "none found" if each.assessed else "not assessed"
    moved = _from_to(each.movement_mm)
    if each.region == "eye" and moved:
        moved = f"gap {moved}"
    if each.weaker:
        moved += ": weaker" + ("" if each.expected else ", and not by an injection here")
    return (
        f"{each.side.capitalize()} {each.region or 'neck'}",
        injected or "–",
        _from_to(each.synkinesis_mm) or none,
        moved or "–",
    )


def notes(change: Comparison) -> list[str]:
    found = [_CAUTIONS[caution] for caution in change.cautions]
    found += map(overcorrection, change.overcorrected)
    compared = {each.movement for each in change.expressions if each.verdict}
    poses = {**change.before.poses, **change.after.poses}
    if change.stills:
        found.append(
            "With no resting face, each side is only held against the other. Less effort also "
            "makes a face more even."
        )
    elif left_out := [POSE_NAMES[movement] for movement in poses if movement not in compared]:
        found.append(f"Not measured at both visits, so not compared: {', '.join(left_out)}.")
    if change.faded and not change.checkup:
        found.append(
            "The stronger side moves less than before in: "
            f"{', '.join(POSE_NAMES[movement] for movement in change.faded)}. "
            "That may be treatment, less effort, or a new weakness."
        )
    return found


def as_json(change: Comparison) -> dict[str, object]:
    fields = asdict(change)
    return {"warnings": change.warnings, "advice": advice(change), **fields, "notes": notes(change)}


def _mm(size_mm: float, digits: int = 1) -> str:
    return f"{round(size_mm, digits) + 0.0:.{digits}f}".replace("-", "−")


def _from_to(pair: tuple[float, float]) -> str:
    return "" if isnan(sum(pair)) else " → ".join(map(_mm, pair))
