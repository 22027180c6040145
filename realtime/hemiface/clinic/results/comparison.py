"""The change between two examinations: danger first, then rest, movement and synkinesis. The vote
of Szczapa et al. (2019) stands beside ours."""

from collections import Counter
from collections.abc import Iterable
from math import sqrt
from typing import Literal, get_args

from msgspec import Struct

from hemiface.clinic.logic.change import Aspect, Changes, ChangeVerdict, Loss, retest, verdict_of
from hemiface.clinic.logic.checkup import RegionEffect, between, checkup
from hemiface.clinic.logic.course import lost_since
from hemiface.clinic.logic.entries import SCALES, Scale, leading
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.logic.stills import StillChange, still_changes
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.results.assessment import Assessment, PoseResult, assessment
from hemiface.face.account.synkinesis import showing
from hemiface.face.grading.estimate import Danger, Warnings
from hemiface.face.grading.features import likelier_side
from hemiface.face.tables import limits
from hemiface.face.tables.movements import SMILES
from hemiface.vocabulary import ALL_REGIONS, SIDES, Movement, Region, Side, larger

VERSION = 1
ASPECTS: tuple[Aspect, ...] = get_args(Aspect)
# These have no peak to measure, so their asymmetry is the corrected index itself.
BY_INDEX = ("rest", "sentence")

Caution = Literal[
    "sides_swapped",
    "dates_reversed",
    "two_sided",
    "both_sides",
    "mixed_photos",
    "too_little",
    "several_faces",
    "mirror_changed",
    "proportions",
]


class ExpressionChange(Struct, frozen=True):
    """`asymmetry` is (before, after): how much less the weak side moves, in millimetres, or for
    `BY_INDEX` the root of the corrected index. A verdict is None if it cannot be given."""

    movement: Movement
    verdict: ChangeVerdict | None
    published_verdict: ChangeVerdict | None
    asymmetry: tuple[float, float]
    before: PoseResult
    after: PoseResult


class InvoluntaryRegion(Struct, frozen=True):
    """A region that moves involuntarily at either visit: its largest movement, and in what."""

    side: Side
    region: Region
    triggers: list[Movement]
    before_mm: float | None  # None if those movements were not seen at that visit
    after_mm: float | None
    verdict: ChangeVerdict | None


class ScoreChange(Struct, frozen=True):
    """On one of the clinicians' own scales."""

    scale: Scale
    before: int
    after: int
    raters: tuple[str, str]
    verdict: ChangeVerdict


class Comparison(Struct, frozen=True, kw_only=True):
    warnings: tuple[Danger | Literal["lost_movement"], ...]  # those that are new
    version: int = VERSION
    clinician_verdict: ChangeVerdict | None  # by the first of `scores` that has changed
    scores: list[ScoreChange]
    verdict: ChangeVerdict | None  # ours
    aspects: dict[Aspect, ChangeVerdict | None]
    new: Warnings
    lost: list[Loss]
    votes: dict[ChangeVerdict, int]
    published_verdict: ChangeVerdict | None  # the paper's vote, on the index exactly as published
    expressions: list[ExpressionChange]
    stills: list[StillChange]  # in place of those, where a visit has no resting face
    involuntary: list[InvoluntaryRegion]
    treatments: list[Treatment]  # between the two
    checkup: list[RegionEffect]
    cautions: list[Caution]
    faded: list[Movement]  # in which the stronger side moves less than before
    before: Assessment
    after: Assessment


def compare(before: Examination, after: Examination) -> Comparison:
    old, new = assessment(before), assessment(after)
    earlier, later = before.untreated_performance, after.untreated_performance
    side = old.affected or new.affected or after.given_side or before.given_side
    changes = Changes(earlier, later, side or likelier_side(earlier))
    shared = [m for m in old.poses if m in before.done and m in after.done]
    expressions = [_change(m, changes, side, old.poses[m], new.poses[m]) for m in shared]
    warnings = _new(before.grade.warnings, after.grade.warnings)
    lost = [] if before.in_doubt or after.in_doubt else lost_since(before, after)
    stills = still_changes(before.seen, after.seen, side) if len(shared) < 2 else []
    cautions = _cautions(before, after, len(shared) >= 2 or bool(stills))

    aspects: dict[Aspect, ChangeVerdict | None] = dict.fromkeys(ASPECTS)
    verdict = published = None
    if stills and set(cautions) <= {"dates_reversed"}:
        verdict = _agreed(stills)
        aspects["rest"] = _agreed([each for each in stills if each.movement == "rest"])
        aspects["movement"] = _agreed([each for each in stills if each.movement != "rest"])
    elif set(cautions) <= {"dates_reversed"}:
        scores = {aspect: changes.score_of(aspect) for aspect in ASPECTS}
        aspects = {a: verdict_of(score, limits.CHANGED_ASPECT) for a, score in scores.items()}
        verdict = _overall(changes.score(), scores)
        published = vote(change.published_verdict for change in expressions)
    if lost:
        aspects["movement"] = "worse"
    spoilt = {"several_faces", "mirror_changed", "proportions"}.intersection(cautions)
    danger = not spoilt and (warnings.central or warnings.two_sided or warnings.open_eyes)
    if lost or (danger and (aspects["movement"] != "similar" or warnings.two_sided)):
        verdict = "worse"
    elif danger and verdict == "better":
        verdict = "similar"
    counts = Counter(change.verdict for change in expressions)
    own, targets = _scores(before, after), _targets(before, after, old, new, changes)
    scored = old.scored_side if old.scored_side == new.scored_side else None
    changed = (each.verdict for each in own if each.verdict != "similar")
    return Comparison(
        warnings=(*warnings.codes, *(("lost_movement",) if lost else ())),
        clinician_verdict=next(changed, "similar") if own else None,
        scores=own,
        verdict=verdict,
        aspects=aspects,
        new=warnings,
        lost=lost,
        votes={each: counts[each] for each in get_args(ChangeVerdict)},
        published_verdict=published,
        expressions=expressions,
        stills=stills,
        involuntary=targets,
        treatments=between(before, after),
        checkup=checkup(before, after, {(t.side, t.region): t.triggers for t in targets}, scored),
        cautions=cautions,
        faded=[change.movement for change in expressions if _faded(change)],
        before=old,
        after=new,
    )


def vote(verdicts: Iterable[ChangeVerdict | None]) -> ChangeVerdict | None:
    """A repeat puts a few expressions past their limit by chance, so the winner must lead."""
    counts = Counter(verdict for verdict in verdicts if verdict)
    if counts.total() <= limits.VOTE_LEAST_LEAD:
        return None
    lead = counts["better"] - counts["worse"]
    needed = max(limits.VOTE_LEAST_LEAD, round(limits.VOTE_LEAD_SHARE * counts.total()))
    return "similar" if abs(lead) < needed else "better" if lead > 0 else "worse"


def _agreed(stills: list[StillChange]) -> ChangeVerdict | None:
    """Among many poses one passes its limit by chance, so the winner must lead as in `vote`."""
    counts = Counter(each.verdict for each in stills)
    lead = counts["better"] - counts["worse"]
    if abs(lead) < max(1, round(limits.VOTE_LEAD_SHARE * len(stills))):
        return "similar" if stills else None
    return "better" if lead > 0 else "worse"


def _scores(before: Examination, after: Examination) -> list[ScoreChange]:
    """Raters differ by more than visits do, so one who scored both is preferred."""
    found = []
    for scale in SCALES:
        old, new = (
            [each for each in visit.all_ratings if each.entries.score(scale) is not None]
            for visit in (before, after)
        )
        same = ((a, b) for a in old for b in new if a.rater.casefold() == b.rater.casefold())
        first, second = next(same, (leading(old), leading(new)))
        was, now = first.entries.score(scale), second.entries.score(scale)
        if was is not None and now is not None:
            worse = now > was if scale == "house_brackmann" else now < was
            verdict: ChangeVerdict = "similar" if now == was else "worse" if worse else "better"
            found.append(ScoreChange(scale, was, now, (first.rater, second.rater), verdict))
    return found


def _overall(score: float, scores: dict[Aspect, float]) -> ChangeVerdict | None:
    """All findings together, or else one aspect that has changed beyond doubt. A face that has
    lost movement is not better for having less synkinesis."""
    verdict = verdict_of(score, limits.CHANGED)
    clear = {verdict_of(each, limits.CHANGED_ALONE) for each in scores.values()} - {"similar", None}
    if verdict == "similar" and len(clear) == 1:
        verdict = clear.pop()
    weaker = verdict_of(scores["movement"], limits.CHANGED_ASPECT) == "worse"
    return "similar" if verdict == "better" and weaker else verdict


def _new(old: Warnings, new: Warnings) -> Warnings:
    return Warnings(
        new.central if new.central != old.central else None,
        new.two_sided and not old.two_sided,
        tuple(side for side in new.open_eyes if side not in old.open_eyes),
        # These spoil the comparison whichever visit has them.
        new.several_faces or old.several_faces,
        new.mirror_changed or old.mirror_changed,
    )


def _change(
    movement: Movement, changes: Changes, side: Side | None, old: PoseResult, new: PoseResult
) -> ExpressionChange:
    score = changes.score(lambda f: f.movement == movement and f.aspect != "synkinesis")
    if movement in BY_INDEX:
        asymmetry = sqrt(old.corrected.whole), sqrt(new.corrected.whole)
    else:
        before_mm, after_mm = (pose.right_mm - pose.left_mm for pose in (old, new))
        sign = 1 if side == "left" or (side is None and before_mm > 0) else -1
        asymmetry = sign * before_mm, sign * after_mm
    if movement == "sentence":
        score = (asymmetry[1] - asymmetry[0]) / retest().corrected_spread
    published = (sqrt(new.index.whole) - sqrt(old.index.whole)) / retest().index_spread
    verdicts = verdict_of(score, limits.CHANGED), verdict_of(published, limits.VOTE_CHANGED)
    return ExpressionChange(movement, *verdicts, asymmetry, old, new)


def _targets(
    before: Examination, after: Examination, old: Assessment, new: Assessment, changes: Changes
) -> list[InvoluntaryRegion]:
    """Both visits are measured in the same movements, so that a pose which one of them lacks does
    not read as a cure."""
    targets = []
    for side in SIDES:
        for region in ALL_REGIONS:
            found = (*old.involuntary, *new.involuntary)
            triggers = [
                each.trigger for each in found if (each.side, each.region) == (side, region)
            ]
            if triggers := list(dict.fromkeys(triggers)):
                visits = before.performance.peaks, after.performance.peaks
                seen = [m for m in triggers if all(m in peaks for peaks in visits)] or triggers
                old_mm, new_mm = (
                    max(
                        (
                            max(0.0, showing(peaks[m], side, region).size_mm)
                            for m in seen
                            if m in peaks
                        ),
                        default=None,
                    )
                    for peaks in visits
                )
                verdict = _target_verdict(changes, region, seen)
                targets.append(InvoluntaryRegion(side, region, triggers, old_mm, new_mm, verdict))
    return targets


def _target_verdict(
    changes: Changes, region: Region, triggers: list[Movement]
) -> ChangeVerdict | None:
    score = changes.score(
        lambda f: (f.aspect, f.region) == ("synkinesis", region) and f.movement in triggers
    )
    return verdict_of(score, limits.CHANGED_ASPECT)


def _cautions(before: Examination, after: Examination, comparable: bool) -> list[Caution]:
    sides = {before.grade.affected, after.grade.affected}
    withheld = before.grade.withheld, after.grade.withheld
    found: dict[Caution, bool] = {
        "sides_swapped": sides >= set(SIDES),
        # A face that stops moving on both sides grows more even, and is not better.
        "two_sided": before.grade.warnings.two_sided or after.grade.warnings.two_sided,
        "mixed_photos": before.mixed or after.mixed,
        "several_faces": "several_faces" in withheld,
        "mirror_changed": "mirror_changed" in withheld,
        "proportions": abs(_height(after) / _height(before) - 1) > limits.SAME_PROPORTIONS_SHARE,
        "both_sides": before.both_sides or after.both_sides,
        "too_little": not comparable,
        "dates_reversed": before.day > after.day and not (before.undated or after.undated),
    }
    return [caution for caution, present in found.items() if present]


def _height(examination: Examination) -> float:
    """From the eyes to the chin at rest, in distances between the eyes. NaN if it was not seen."""
    rest = examination.performance.rest
    return rest.chin_mm / rest.eye_distance_mm


def _faded(change: ExpressionChange) -> bool:
    old_mm, new_mm = (larger((p.left_mm, p.right_mm)) for p in (change.before, change.after))
    return change.movement in ("brow_raise", *SMILES) and new_mm < limits.SMALL_SHARE * old_mm
