"""The change between two examinations, by the vote of Szczapa et al. (2019)."""

from collections import Counter
from collections.abc import Iterable
from math import hypot, isnan, nan, sqrt
from typing import Literal

from msgspec import Struct

from hemiface.events.recognise import SMILES, effort_mm, larger
from hemiface.examination import noise
from hemiface.examination.assessment import Assessment, PoseResult, assessment
from hemiface.examination.record import POSE_NAMES, Examination
from hemiface.measures.motion import Motion
from hemiface.vocabulary import REGIONS, SIDES, Movement, Region, Side

VERSION = 1
Verdict = Literal["better", "similar", "worse"]

# A repeat puts a few expressions past their limit by chance, so the winner of the vote must lead
# by this share of them all.
_LEAD_SHARE, _LEAST_LEAD = 1 / 3, 2
# Not the corner's sideways travel, nor the lips: they vary more in a repeat than they tell.
_COMPARED = ("brow_mm", "eye_mm", "corner_up_mm")
# Half the effort halves the difference between the sides, so these are brought to equal effort.
_BY_EFFORT = ("brow_raise", *SMILES)
# These have no peak to measure, so the corrected index itself decides.
BY_INDEX = ("rest", "sentence")
_FADED_SHARE = 0.7


class Change(Struct, frozen=True):
    """`asymmetry` is (before, after) in what decides `verdict`: millimetres of uneven movement or,
    for `BY_INDEX`, the root of the corrected index. A verdict is None if it cannot be given."""

    movement: Movement
    verdict: Verdict | None
    published_verdict: Verdict | None
    asymmetry: tuple[float, float]
    before: PoseResult
    after: PoseResult


class Target(Struct, frozen=True):
    """A region that moves involuntarily at either visit: its largest movement, and in what."""

    side: Side
    region: Region
    triggers: list[Movement]
    before_mm: float | None  # None if none was found
    after_mm: float | None


class Comparison(Struct, frozen=True, kw_only=True):
    version: int = VERSION
    verdict: Verdict | None
    votes: dict[Verdict, int]
    published_verdict: Verdict | None  # the same vote on the index exactly as published
    expressions: list[Change]
    involuntary: list[Target]
    notes: list[str]
    before: Assessment
    after: Assessment

    @property
    def tally(self) -> str:
        return ", ".join(f"{count} {verdict}" for verdict, count in self.votes.items())


def compare(before: Examination, after: Examination) -> Comparison:
    old, new = assessment(before), assessment(after)
    shared = [m for m in old.poses if m in before.done and m in after.done]
    changes = [_change(m, before, after, old.poses[m], new.poses[m]) for m in shared]
    counts = Counter(change.verdict for change in changes)
    notes = _cautions(old, new, changes)
    verdict, published = (
        vote(c.verdict for c in changes),
        vote(c.published_verdict for c in changes),
    )
    # A face that stops moving on both sides grows more even, and is not better.
    if "two_sided" in (old.withheld, new.withheld):
        verdict = published = None
        notes.insert(0, "At one visit both sides move too little, so evenness says nothing.")
    elif verdict is None:
        notes.insert(0, "Too few expressions were measured at both visits for a vote.")
    return Comparison(
        verdict=verdict,
        votes={each: counts[each] for each in ("better", "similar", "worse")},
        published_verdict=published,
        expressions=changes,
        involuntary=_targets(old, new),
        notes=notes,
        before=old,
        after=new,
    )


def vote(verdicts: Iterable[Verdict | None]) -> Verdict | None:
    counts = Counter(verdict for verdict in verdicts if verdict)
    if counts.total() <= _LEAST_LEAD:
        return None
    lead = counts["better"] - counts["worse"]
    needed = max(_LEAST_LEAD, round(_LEAD_SHARE * counts.total()))
    return "similar" if abs(lead) < needed else "better" if lead > 0 else "worse"


def _change(
    movement: Movement, before: Examination, after: Examination, old: PoseResult, new: PoseResult
) -> Change:
    if movement in BY_INDEX:
        asymmetry = sqrt(old.corrected.whole), sqrt(new.corrected.whole)
    else:
        asymmetry = _uneven_mm(movement, *(e.performance.peaks[movement] for e in (before, after)))
    return Change(
        movement,
        _judged(asymmetry[1] - asymmetry[0], noise.ASYMMETRY[movement]),
        _judged(sqrt(new.index.whole) - sqrt(old.index.whole), noise.PUBLISHED),
        asymmetry,
        old,
        new,
    )


def _uneven_mm(movement: Movement, *visits: Motion) -> tuple[float, float]:
    """How differently the sides move from their own rest, over what both visits measured. Unlike
    the index, this leaves out the face's own lopsidedness, which no treatment changes."""
    differences = [
        [getattr(each.left, field) - getattr(each.right, field) for each in visits]
        for field in _COMPARED
    ]
    seen = [pair for pair in differences if not isnan(sum(pair))] or [[nan, nan]]
    old, new = (hypot(*visit) for visit in zip(*seen, strict=True))
    if movement not in _BY_EFFORT:
        return old, new
    old_mm, new_mm = (larger(effort_mm(movement, each)) for each in visits)
    mean_mm = (old_mm + new_mm) / 2
    return old * mean_mm / old_mm, new * mean_mm / new_mm


def _judged(rise: float, spread: float) -> Verdict | None:
    if isnan(rise):
        return None
    return "similar" if abs(rise) <= noise.LIMIT * spread else "worse" if rise > 0 else "better"


def _targets(old: Assessment, new: Assessment) -> list[Target]:
    targets = []
    for side in SIDES:
        for region in REGIONS:
            before, after = (
                [each for each in visit.involuntary if (each.side, each.region) == (side, region)]
                for visit in (old, new)
            )
            if before or after:
                triggers = list(dict.fromkeys(each.trigger for each in before + after))
                old_mm, new_mm = (found[0].size_mm if found else None for found in (before, after))
                targets.append(Target(side, region, triggers, old_mm, new_mm))
    return targets


def _cautions(old: Assessment, new: Assessment, changes: list[Change]) -> list[str]:
    notes = []
    if old.affected and new.affected and old.affected != new.affected:
        notes.append(
            f"The weak side is the {old.affected} before and the {new.affected} after: "
            "check that this is one patient, and whether one camera mirrors."
        )
    if old.taken_at.date() > new.taken_at.date():
        notes.append("The examination given as before is dated later: check their order.")
    for word, visit in (("Before", old), ("After", new)):
        if visit.withheld == "central":
            notes.append(f"{word}: {visit.reason}")
    compared = {change.movement for change in changes if change.verdict}
    if left_out := [POSE_NAMES[m] for m in {**old.poses, **new.poses} if m not in compared]:
        notes.append(f"Not measured at both visits, so not compared: {', '.join(left_out)}.")
    if faded := [
        POSE_NAMES[change.movement]
        for change in changes
        if change.movement in _BY_EFFORT
        and max(change.after.left_mm, change.after.right_mm)
        < _FADED_SHARE * max(change.before.left_mm, change.before.right_mm)
    ]:
        notes.append(
            f"The stronger side moves less than before in: {', '.join(faded)}. "
            "That may be treatment, less effort, or a new weakness."
        )
    return notes
