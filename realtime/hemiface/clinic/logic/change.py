"""Whether a face has changed between two visits by more than it does in a repeat.

Each finding is a left-right difference in millimetres. The findings are weighted by their size in
this patient, since recovery shrinks each in proportion. Their correlation in a repeat is allowed
for, since one error, as in the resting photo, disturbs many of them together.
"""

from collections.abc import Callable
from functools import cache
from math import isnan, nan, sqrt
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from hemiface.assets import MODELS
from hemiface.face.account.performance import Performance
from hemiface.face.account.synkinesis import showing
from hemiface.face.grading.danger import never_shuts
from hemiface.face.tables import limits
from hemiface.face.tables.movements import CLOSURES, MOVEMENT_TABLE, SMILES
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import REGIONS, SIDES, Movement, Region, Side, larger, other, own_and_other

ChangeVerdict = Literal["better", "similar", "worse"]
Aspect = Literal["rest", "movement", "synkinesis"]

RETEST = MODELS / "retest.json"


class SideDifference(NamedTuple):
    aspect: Aspect
    movement: Movement
    region: Region
    travel: str = ""  # for a movement: the field of `Excursion`, and its direction
    sign: int = 1

    @property
    def name(self) -> str:
        return f"{self.aspect} {self.movement} {self.travel or self.region}"


FINDINGS: tuple[SideDifference, ...] = (
    *(SideDifference("rest", "rest", region) for region in REGIONS),
    *(
        SideDifference("movement", movement, row.region, row.travel, row.sign)
        for movement, row in MOVEMENT_TABLE.items()
        if movement not in (*SMILES, "sentence")
    ),
    *(
        SideDifference("movement", smile, "mouth", travel)
        for smile in SMILES
        for travel in ("corner_up_mm", "corner_out_mm", "upper_lip_mm")
    ),
    SideDifference("movement", "eyes_tight", "brow", "brow_mm", -1),
    *(
        SideDifference("synkinesis", movement, region)
        for movement, row in MOVEMENT_TABLE.items()
        for region in row.watched
        if (movement, region) != ("eyes_tight", "brow")
    ),
)


class Retest(Struct, frozen=True):
    """How a repeat differs, as `python -m tools.evaluate.retest` measures it."""

    version: Literal[1]
    names: list[str]
    spread_mm: list[float]
    correlation: list[list[float]]
    error_mm: dict[Region, float]  # the usual error of a movement in those repeats
    index_spread: float  # of the root of the published index
    corrected_spread: float


@cache
def retest() -> Retest:
    return msgspec.json.decode(RETEST.read_bytes(), type=Retest)


def findings_mm(performance: Performance, side: Side) -> NDArray[np.float64]:
    """In the order of `FINDINGS`. More is worse, except at rest, where either way is."""

    def size_mm(finding: SideDifference) -> float:
        if finding.aspect == "rest":
            return performance.rest_offset_mm(finding.region, side)
        if (peak := performance.peaks.get(finding.movement)) is None:
            return nan
        if finding.aspect == "synkinesis":
            excess_mm = showing(peak, side, finding.region).excess_mm
            # Anything beyond that is caused by the other side.
            return max(excess_mm, -limits.FRAME_SLIP_MM / 2)
        if finding.region == "eye":  # by the gap that is left, not by how far the lid travels
            own_mm, twin_mm = own_and_other(peak.fissure_mm, side)
            return own_mm - twin_mm
        own_mm, twin_mm = (getattr(peak.side(s), finding.travel) for s in (side, other(side)))
        return finding.sign * (twin_mm - own_mm)

    return np.array([size_mm(finding) for finding in FINDINGS])


class Changes:
    """The changes in each side's difference from the other."""

    def __init__(self, before: Performance, after: Performance, side: Side) -> None:
        self.before_mm, self.after_mm = findings_mm(before, side), findings_mm(after, side)
        self.rise_mm = np.array(
            [
                _rise_mm(finding, before, after, side, old_mm, new_mm)
                for finding, old_mm, new_mm in zip(
                    FINDINGS, self.before_mm, self.after_mm, strict=True
                )
            ]
        )
        self.roughness = np.array([_roughness(finding, before, after) for finding in FINDINGS])

    def score(self, chosen: Callable[[SideDifference], bool] = lambda _: True) -> float:
        """How much worse, in standard deviations of a repeat. NaN if nothing was seen twice."""
        usual = retest()
        picked = [n for n, f in enumerate(FINDINGS) if chosen(f) and not isnan(self.rise_mm[n])]
        if not picked:
            return nan
        rows = [usual.names.index(FINDINGS[n].name) for n in picked]
        mean_mm = (self.before_mm + self.after_mm)[picked] / 2
        spread_mm = np.take(usual.spread_mm, rows) * self.roughness[picked]
        spread_mm = np.hypot(spread_mm, limits.CHANGE_GAIN_ERROR * mean_mm)
        correlation = np.array(usual.correlation)[np.ix_(rows, rows)]
        aspects = np.array([FINDINGS[n].aspect for n in picked])
        # The square root keeps one large finding from deciding alone, and lets a normal one still
        # count if it worsens.
        weights = np.where(aspects == "rest", np.sign(mean_mm), mean_mm > 0) * np.sqrt(abs(mean_mm))
        weights = (weights + limits.CHANGE_LEAST_WEIGHT * (aspects != "rest")) / spread_mm
        shrunk = limits.CHANGE_SHRINKAGE * np.eye(len(rows))
        weights = np.linalg.solve(shrunk + (1 - limits.CHANGE_SHRINKAGE) * correlation, weights)
        noise = sqrt(weights @ correlation @ weights)
        return float(weights @ (self.rise_mm[picked] / spread_mm)) / noise if noise else 0.0

    def score_of(self, aspect: Aspect) -> float:
        return self.score(lambda finding: finding.aspect == aspect)


def verdict_of(score: float, limit: float) -> ChangeVerdict | None:
    if isnan(score):
        return None
    return "similar" if abs(score) <= limit else "worse" if score > 0 else "better"


def _rise_mm(
    finding: SideDifference,
    before: Performance,
    after: Performance,
    side: Side,
    old_mm: float,
    new_mm: float,
) -> float:
    """How much a finding has grown, allowing for effort: half the effort halves the difference
    between the sides."""
    movement = finding.movement
    if isnan(old_mm + new_mm) or finding.aspect == "rest" or movement in CLOSURES:
        return new_mm - old_mm
    old, new = (each.peaks[movement].effort_mm(movement) for each in (before, after))
    effort = larger(new) / larger(old)
    beyond = effort / min(max(effort, 1 / limits.SAME_EFFORT), limits.SAME_EFFORT)
    rise_mm = new_mm / sqrt(beyond) - old_mm * sqrt(beyond)
    if finding.aspect == "movement" and beyond < 1 and rise_mm < 0:
        # A face is not better because its good side has weakened.
        gained_mm = own_and_other(new, side)[0] - own_and_other(old, side)[0]
        return -min(-rise_mm, max(gained_mm, 0.0))
    return rise_mm


def _roughness(finding: SideDifference, *visits: Performance) -> float:
    """How much less sure these pictures are than those of the repeats."""
    peaks = [each.peaks[finding.movement] for each in visits if finding.movement in each.peaks]
    errors_mm = [peak.error_mm(finding.region) for peak in peaks]
    if finding.aspect == "rest":
        errors_mm = [sqrt(2) * each.rest.error_mm[REGIONS.index(finding.region)] for each in visits]
    error_mm = sqrt(np.mean(np.square(errors_mm))) if errors_mm else 0.0
    return max(1.0, error_mm / retest().error_mm[finding.region])


class Loss(Struct, frozen=True):
    """A movement that one side made before, and has all but lost."""

    side: Side
    region: Region
    before_mm: float  # for an eye, the gap that it leaves
    after_mm: float
    injected_days: int | None = None  # how long ago, if a toxin there can account for it
    unexplained: bool = False  # a toxin is acting, but was not injected here


def losses(before: Performance, after: Performance) -> list[Loss]:
    return [
        loss
        for region in reversed(REGIONS)
        for side in SIDES
        if (loss := _loss(before, after, region, side))
    ]


def _loss(before: Performance, after: Performance, region: Region, side: Side) -> Loss | None:
    if region == "eye":
        if not (never_shuts(after, side) and "eyes_tight" in before.peaks):
            return None
        old_mm, new_mm = (
            own_and_other(each.peaks["eyes_tight"].fissure_mm, side)[0] for each in (before, after)
        )
        shut_before = not never_shuts(before, side) and new_mm - old_mm >= limits.SHUT_MM
        return Loss(side, region, old_mm, new_mm) if shut_before else None
    shared = [m for m in before.tests(region) if m in after.peaks or m in after.prompted]
    if not shared:
        return None
    old_mm, new_mm = (
        float(np.mean([_own_mm(each, movement, side) for movement in shared]))
        for each in (before, after)
    )
    peaks = [each.peaks[m] for each in (before, after) for m in shared if m in each.peaks]
    error_mm = sqrt(2) * max(peak.error_mm(region) for peak in peaks)
    least_mm = max(REGION_TABLE[region].noticed_mm, limits.BELIEVED_ERRORS * error_mm)
    lost = old_mm - new_mm >= least_mm and new_mm <= limits.LOST_SHARE * old_mm
    made = old_mm >= limits.LEAST_PERFORMED_MM
    return Loss(side, region, old_mm, new_mm) if made and lost else None


def _own_mm(performance: Performance, movement: Movement, side: Side) -> float:
    peak = performance.peaks.get(movement)
    return own_and_other(peak.effort_mm(movement), side)[0] if peak else 0.0
