"""Two examinations, or a course of them, set against each other."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from math import isnan, sqrt
from statistics import fmean, linear_regression, median

from msgspec import Struct
from msgspec.structs import asdict, replace

from hemiface.clinic.logic.change import (
    CHANCE,
    LIPS,
    POSE_PARTS,
    ChangeVerdict,
    beyond,
    of_photo,
    of_visit,
    verdict_of,
)
from hemiface.clinic.logic.record import Examination
from hemiface.face.account.observations import Observation
from hemiface.face.account.shift import Shift
from hemiface.face.measures.values import Measures, SideMeasures
from hemiface.face.tables.movements import SMILES, family
from hemiface.vocabulary import Movement, Region, Side

LEAST_DAYS = 3
TREND_ERRORS = 2.5  # chosen: a little over the usual two, since the noise is itself estimated
_TRUSTED_DAYS = 4  # the noise of real repeats counts as this many of a course's own days
_TRACKERS_MM = 1.0  # chosen: how far two trackers differ in one left-right difference


class StillChange(Struct, frozen=True):
    """How far the weak side falls short of the other in one pose. At rest, how far a region's sides
    differ either way. The verdict weighs all `parts`, and the figures beside it are the first's."""

    movement: Movement
    region: Region
    side: Side  # taken as the weak one
    before_mm: float
    after_mm: float
    noise_mm: float  # about the least change that would count in that part alone
    verdict: ChangeVerdict | None
    parts: dict[str, tuple[float, float]]


def on_one_scale(before: Examination, after: Examination) -> tuple[Examination, Examination]:
    """A face does not change size, but its irises seem to, as behind lenses. The earlier visit
    gives the scale, or both do if neither is earlier."""
    old_mm, new_mm = (
        next((seen.eye_distance_mm for seen in visit.seen.values()), 0) for visit in (before, after)
    )
    if not (old_mm and new_mm) or old_mm == new_mm:
        return before, after
    scale_mm = old_mm if before.day < after.day else new_mm
    if before.undated or after.undated or before.day == after.day:
        scale_mm = sqrt(old_mm * new_mm)
    return _scaled(before, scale_mm), _scaled(after, scale_mm)


def _scaled(visit: Examination, scale_mm: float) -> Examination:
    def lengths(values: Measures | SideMeasures, gain: float) -> dict[str, float]:
        gains = {"mm": gain, "mm2": gain**2}
        named = ((name, mm, gains.get(name.split("_")[-1])) for name, mm in asdict(values).items())
        return {name: mm * by for name, mm, by in named if by and not isinstance(mm, tuple)}

    def scaled(seen: Measures) -> Measures:
        gain = scale_mm / seen.eye_distance_mm
        left, right = (replace(side, **lengths(side, gain)) for side in (seen.left, seen.right))
        return replace(seen, left=left, right=right, **lengths(seen, gain))

    takes = (replace(t, peak=scaled(t.peak), rest=t.rest and scaled(t.rest)) for t in visit.takes)
    return replace(visit, takes=tuple(takes))


def shared_poses(before: Examination, after: Examination) -> list[Movement]:
    """Those that both visits measured from rest, if there is a movement among them."""
    later = after.done
    shared = [pose for pose in before.done if pose in later]
    return shared if len(shared) > 1 else []


def paired(
    before: Collection[Movement], after: Collection[Movement]
) -> list[tuple[Movement, Movement]]:
    """The photos to compare. Whether the lips part in a smile is chance, so either smile stands in
    for the other."""
    pairs = [(m, m) for m in before if m in after and family(m) in POSE_PARTS]
    if not any(m in SMILES for m, _ in pairs):
        pairs += [(old, new) for old in SMILES if old in before for new in SMILES if new in after]
    return pairs


def shift_between(before: Examination, after: Examination, side: Side | None) -> Shift:
    """They must be on one scale. Two trackers outline the lips too differently to compare them."""
    if shared_poses(before, after):
        old, new = (list(of_visit(visit.performance, side)) for visit in (before, after))
    else:
        pairs = paired(before.seen, after.seen)
        old = [each for was, now in pairs for each in of_photo(now, before.seen[was])]
        new = [each for _, now in pairs for each in of_photo(now, after.seen[now])]
    if before.tracker != after.tracker:
        old, new = (
            [_doubted(each) for each in body if each.part not in LIPS] for body in (old, new)
        )
    return Shift(old, new)


def _doubted(seen: Observation) -> Observation:
    return replace(seen, error_mm=sqrt(seen.error_mm**2 + _TRACKERS_MM**2 / 2))


def still_changes(shift: Shift, side: Side | None) -> list[StillChange]:
    """Of a shift between photos: one for each pose, and at rest for each region."""
    groups: dict[tuple[Movement, Region | None], list[Observation]] = {}
    for finding in shift.findings:
        pose = finding.after.movement or "rest"
        groups.setdefault((pose, finding.after.region if pose == "rest" else None), []).append(
            finding.after
        )
    changes = []
    for (pose, _), chosen in groups.items():
        found = [each for each in shift.findings if each.after in chosen]
        first = found[0]
        weak = side or ("left" if first.before.lack_mm + first.after.lack_mm > 0 else "right")
        parts = {f.after.part: (_lack_mm(f.before, weak), _lack_mm(f.after, weak)) for f in found}
        figures = *parts[first.after.part], TREND_ERRORS * first.noise_mm
        verdict = verdict_of(shift, chosen.__contains__, CHANCE if len(groups) == 1 else CHANCE / 2)
        changes.append(StillChange(pose, first.after.region, weak, *figures, verdict, parts))
    return changes


def _lack_mm(seen: Observation, side: Side) -> float:
    if seen.source == "rest":
        return abs(seen.lack_mm)
    return seen.lack_mm if side == "left" else -seen.lack_mm


def trend_of(visits: Sequence[Examination], side: Side | None) -> ChangeVerdict | None:
    """Of dated visits, the earliest first. Each is set against the first, and the days count in
    their order, since a recovery is quick at first and then slow."""
    by_day: dict[object, list[float]] = {}
    for visit in visits:
        if not isnan(score := shift_between(*on_one_scale(visits[0], visit), side).score()):
            by_day.setdefault(visit.day, []).append(score)
    if len(scores := list(map(fmean, by_day.values()))) < LEAST_DAYS:
        return None
    slope, _ = linear_regression(range(len(scores)), scores)
    # The median step from day to day is about one deviation of a day, and a score is a difference
    # of two days.
    steps = (abs(new - old - slope) for old, new in pairwise(scores))
    spread = max(median([*steps, *[sqrt(0.5)] * _TRUSTED_DAYS]), sqrt(0.5))
    return beyond(slope, TREND_ERRORS * spread * sqrt(12 / (len(scores) ** 3 - len(scores))))
