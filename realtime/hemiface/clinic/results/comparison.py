"""The change between two examinations: danger first, then rest, movement and synkinesis. The vote
of Szczapa et al. (2019) stands beside ours."""

from collections import Counter
from collections.abc import Iterable
from math import nan, sqrt
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from hemiface.clinic.logic import shifts
from hemiface.clinic.logic.change import (
    CHANCE,
    ChangeVerdict,
    Loss,
    beyond,
    own_movement,
    part_verdict,
    verdict_of,
)
from hemiface.clinic.logic.checkup import RegionEffect, between, checkup
from hemiface.clinic.logic.course import lost_since
from hemiface.clinic.logic.entries import SCALES, Scale, leading
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.results.assessment import Assessment, PoseResult, assessment
from hemiface.face.account.observations import Source
from hemiface.face.account.shift import Chosen, Shift
from hemiface.face.account.synkinesis import showing
from hemiface.face.grading.estimate import Danger, Warnings
from hemiface.face.tables import limits
from hemiface.face.tables.movements import SMILES
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import ALL_REGIONS, SIDES, Movement, Region, Side, larger

VERSION = 1
Aspect = Literal["rest", "movement", "synkinesis"]
_SOURCES: dict[Aspect, tuple[Source, ...]] = {
    "rest": ("rest",),
    "movement": ("asked", "still"),
    "synkinesis": ("synkinesis",),
}
_CHANCE_ALONE = 0.01  # chosen: that one aspect changes while the face as a whole does not
_NO_WORSE = "similar", "better"
# Chosen: a face whose height differs by this share, against its width, is stretched or another's.
_SAME_PROPORTIONS_SHARE = 0.15
# The least change that counts, for one rater and for two. Sunnybrook's follow from its published
# reliability (intraclass correlations of 0.92 and 0.85); eFACE's patients span less of its range.
_SCALE_NOISE: dict[Scale, tuple[int, int]] = {
    "house_brackmann": (1, 1),
    "sunnybrook": (8, 11),
    "eface": (6, 8),
}
# Simulator: the change in the root of an index that counts in the paper's vote, and in the root of
# a sentence's corrected index. The vote's winner must lead by this many, and by this share.
_INDEX_NOISE, _SENTENCE_NOISE, _LEAST_LEAD, _LEAD_SHARE = 0.29, 0.11, 2, 1 / 3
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
    "trackers",
]


class ExpressionChange(Struct, frozen=True):
    """`asymmetry` is (before, after): how much less the weak side moves, in millimetres; with no
    weak side, how far they differ; and for `BY_INDEX` the root of the corrected index. A verdict is
    None if it cannot be given."""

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


class Overcorrection(Struct, frozen=True):
    """A side that lacked, and now leads: by `before_mm` and by `after_mm`."""

    movement: Movement
    region: Region
    side: Side
    before_mm: float
    after_mm: float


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
    overcorrected: list[Overcorrection]
    votes: dict[ChangeVerdict, int]
    published_verdict: ChangeVerdict | None  # the paper's vote, on the index exactly as published
    expressions: list[ExpressionChange]
    stills: list[shifts.StillChange]  # in place of those, where a visit has no resting face
    involuntary: list[InvoluntaryRegion]
    treatments: list[Treatment]  # between the two
    checkup: list[RegionEffect]
    cautions: list[Caution]
    faded: list[Movement]  # in which the stronger side moves less than before
    before: Assessment
    after: Assessment


def weak_side(before: Assessment, after: Assessment) -> Side | None:
    return before.affected or after.affected or after.affected_given or before.affected_given


def compare(before: Examination, after: Examination) -> Comparison:
    before, after = shifts.on_one_scale(before, after)
    old, new = assessment(before), assessment(after)
    side = weak_side(old, new)
    shift, shared = shifts.shift_between(before, after, side), shifts.shared_poses(before, after)
    expressions = [
        _change(m, shift, side, old.poses[m], new.poses[m]) for m in old.poses if m in shared
    ]
    warnings = _new(before.grade.warnings, after.grade.warnings)
    mouth = verdict_of(shift, lambda seen: seen.region == "mouth", CHANCE)
    if warnings.forehead_untested and old.affected == warnings.central and mouth in _NO_WORSE:
        # That weakness was known, and the later visit only shows less of it.
        warnings = replace(warnings, central=None, forehead_untested=False)
    lost = [] if before.in_doubt or after.in_doubt else lost_since(before, after)
    cautions = _cautions(before, after, bool(shift.findings))

    aspects: dict[Aspect, ChangeVerdict | None] = dict.fromkeys(_SOURCES)
    verdict = published = movement = None
    if comparable := set(cautions) <= {"dates_reversed", "trackers"}:
        aspects = {aspect: part_verdict(shift, _of_aspect(aspect)) for aspect in _SOURCES}
        movement = verdict_of(shift, _of_aspect("movement"))
        verdict = _overall(shift, movement)
        if movement == "similar" and (eye := _closure(before, after)):
            verdict = movement = aspects["movement"] = eye
            expressions = [
                replace(e, verdict=eye) if e.movement == "eyes_gentle" else e for e in expressions
            ]
        published = vote(change.published_verdict for change in expressions)
    if lost:
        aspects["movement"] = "worse"
        gone = {m for loss in lost if loss.region != "eye" for m in REGION_TABLE[loss.region].tests}
        expressions = [
            replace(e, verdict="worse") if e.movement in gone else e for e in expressions
        ]
    spoilt = {"several_faces", "mirror_changed", "proportions"}.intersection(cautions)
    danger = (
        before.seen
        and not spoilt
        and (warnings.central or warnings.two_sided or warnings.open_eyes)
    )
    if lost or (danger and (movement != "similar" or warnings.two_sided)):
        verdict = "worse"
    elif danger and verdict == "better":
        verdict = "similar"
    counts = Counter(change.verdict for change in expressions)
    own, targets = _scores(before, after), _targets(before, after, old, new, shift)
    unwanted = {(t.side, t.region): (_known(t.before_mm), _known(t.after_mm)) for t in targets}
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
        overcorrected=_overcorrected(shift) if comparable else [],
        votes={each: counts[each] for each in get_args(ChangeVerdict)},
        published_verdict=published,
        expressions=expressions,
        stills=[] if shared else shifts.still_changes(shift, side),
        involuntary=targets,
        treatments=between(before, after),
        checkup=checkup(before, after, unwanted, scored),
        cautions=cautions,
        faded=[change.movement for change in expressions if _faded(change)],
        before=old,
        after=new,
    )


def vote(verdicts: Iterable[ChangeVerdict | None]) -> ChangeVerdict | None:
    """A repeat puts a few expressions past their limit by chance, so the winner must lead."""
    counts = Counter(verdict for verdict in verdicts if verdict)
    if counts.total() <= _LEAST_LEAD:
        return None
    lead = counts["better"] - counts["worse"]
    needed = max(_LEAST_LEAD, round(_LEAD_SHARE * counts.total()))
    return "similar" if abs(lead) < needed else "better" if lead > 0 else "worse"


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
            least = _SCALE_NOISE[scale][first.rater.casefold() != second.rater.casefold()]
            rise = now - was if scale == "house_brackmann" else was - now
            verdict = beyond(rise, least - 0.5) or "similar"
            found.append(ScoreChange(scale, was, now, (first.rater, second.rater), verdict))
    return found


def _of_aspect(aspect: Aspect) -> Chosen:
    return lambda seen: seen.source in _SOURCES[aspect]


def _overall(shift: Shift, movement: ChangeVerdict | None) -> ChangeVerdict | None:
    """All findings together, or else one aspect that has changed beyond doubt. It never goes
    against the movement: a face that moves less is not better for having less synkinesis."""
    verdict = verdict_of(shift, chance=CHANCE)
    clear = {verdict_of(shift, _of_aspect(a), _CHANCE_ALONE) for a in _SOURCES} - {"similar", None}
    if verdict == "similar" and len(clear) == 1:
        verdict = clear.pop()
    return "similar" if {verdict, movement} == {"better", "worse"} else verdict


def _closure(before: Examination, after: Examination) -> ChangeVerdict | None:
    """An eye that begins or ceases to be warned of has changed, if its gap bears that out."""

    def opened(one: Examination, other: Examination) -> bool:
        sides = _new(one.grade.warnings, other.grade.warnings).open_eyes
        return any(own_movement(one.performance, other.performance, s, "eye").weaker for s in sides)

    return "worse" if opened(before, after) else "better" if opened(after, before) else None


def _overcorrected(shift: Shift) -> list[Overcorrection]:
    """Each region once, where it now leads most."""
    turned = [
        Overcorrection(pose, f.after.region, side, abs(f.before.lack_mm), abs(f.after.lack_mm))
        for f in shift.findings
        if (side := f.overcorrected) and (pose := f.after.movement)
        if f.after.part in ("brow", "corner") or (f.after.part, pose) == ("lower lip", "lower_lip")
    ]
    return list({o.region: o for o in sorted(turned, key=lambda o: o.after_mm)}.values())


def _known(size_mm: float | None) -> float:
    return nan if size_mm is None else size_mm


def _new(old: Warnings, new: Warnings) -> Warnings:
    return replace(
        new,
        central=new.central if new.central != old.central else None,
        two_sided=new.two_sided and not old.two_sided,
        open_eyes=tuple(side for side in new.open_eyes if side not in old.open_eyes),
        # These spoil the comparison whichever visit has them.
        several_faces=new.several_faces or old.several_faces,
        mirror_changed=new.mirror_changed or old.mirror_changed,
    )


def _change(
    movement: Movement, shift: Shift, side: Side | None, old: PoseResult, new: PoseResult
) -> ExpressionChange:
    verdict = part_verdict(shift, lambda s: s.movement == movement and s.source != "synkinesis")
    if movement in BY_INDEX:
        asymmetry = sqrt(old.corrected.whole), sqrt(new.corrected.whole)
    else:
        before_mm, after_mm = (pose.right_mm - pose.left_mm for pose in (old, new))
        sign = 1 if side == "left" else -1
        asymmetry = (sign * before_mm, sign * after_mm) if side else (abs(before_mm), abs(after_mm))
    if movement == "sentence":
        verdict = beyond(asymmetry[1] - asymmetry[0], _SENTENCE_NOISE)
    published = beyond(sqrt(new.index.whole) - sqrt(old.index.whole), _INDEX_NOISE)
    return ExpressionChange(movement, verdict, published, asymmetry, old, new)


def _targets(
    before: Examination, after: Examination, old: Assessment, new: Assessment, shift: Shift
) -> list[InvoluntaryRegion]:
    """Both visits are measured in the same movements, so that a pose which one of them lacks does
    not read as a cure."""
    found: dict[tuple[Side, Region], list[Movement]] = {}
    for each in (*old.involuntary, *new.involuntary):
        found.setdefault((each.side, each.region), []).append(each.trigger)
    visits = before.performance.peaks, after.performance.peaks

    def target(side: Side, region: Region) -> InvoluntaryRegion:
        triggers = list(dict.fromkeys(found[side, region]))
        seen = [m for m in triggers if all(m in peaks for peaks in visits)] or triggers
        sizes = ([showing(p[m], side, region).size_mm for m in seen if m in p] for p in visits)
        old_mm, new_mm = (max(0.0, *each) if each else None for each in sizes)
        verdict = verdict_of(
            shift, lambda s: (s.source, s.region) == ("synkinesis", region) and s.movement in seen
        )
        return InvoluntaryRegion(side, region, triggers, old_mm, new_mm, verdict)

    return [target(side, r) for side in SIDES for r in ALL_REGIONS if (side, r) in found]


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
        "proportions": abs(_height(after) / _height(before) - 1) > _SAME_PROPORTIONS_SHARE,
        "both_sides": before.both_sides or after.both_sides,
        "trackers": before.tracker != after.tracker,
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
