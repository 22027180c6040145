"""What a patient showed, and which side of it is weak."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import isnan, nan
from statistics import fmean
from typing import NamedTuple

from hemiface.face.account.takes import Take, outcome, strength
from hemiface.face.measures.motion import Motion
from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.face.tables.movements import CLOSURES, SMILES, region_of
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import (
    REGIONS,
    SIDES,
    Movement,
    Pair,
    Region,
    Side,
    larger,
    other,
    own_and_other,
)


class Travel(NamedTuple):
    """How far each side of a region moves along its muscles' pull. NaN if that was not seen."""

    region: Region
    mm: Pair = (nan, nan)
    error_mm: float = nan

    @classmethod
    def of(cls, movement: Movement, moved: Motion) -> "Travel":
        region, travel_mm = region_of(movement), moved.effort_mm(movement)
        if movement in CLOSURES:  # A wide, slack eye has further to go, and may still not shut.
            (left, right), open_mm = moved.closed_share, fmean(moved.rest_fissure_mm)
            travel_mm = left * open_mm, right * open_mm
        return cls(region, travel_mm, moved.error_mm(region))

    def share(self, side: Side) -> float:
        """This side's travel as a share of the other's. It is zero for a corner that is dragged the
        wrong way."""
        own, twin = own_and_other(self.mm, side)
        return nan if isnan(own + twin) else max(own, 0.0) / twin if twin > 0 else 1.0

    def weakness(self, side: Side, gross: bool = False) -> float:
        """The share of the other side's travel that this side lacks, beyond the error and beyond
        what healthy faces show. Zero if it lacks none, or was not seen."""
        row = REGION_TABLE[self.region]
        share, least_mm = (
            (row.gross_share, row.gross_mm) if gross else (row.uneven_share, row.uneven_mm)
        )
        own, twin = own_and_other(self.mm, side)
        if not twin > max(own, 0.0):
            return 0.0
        allowed_mm = max(share * twin, least_mm, limits.BELIEVED_ERRORS * self.error_mm)
        return max(twin - own - allowed_mm, 0.0) / twin

    def weak_side(self, gross: bool = False) -> Side | None:
        lesser: Side = "left" if self.mm[0] < self.mm[1] else "right"
        return lesser if self.weakness(lesser, gross) else None


@dataclass(frozen=True)
class Performance:
    """The resting face and the peak of each movement. Every route to a grade ends in one."""

    rest: Measures
    peaks: Mapping[Movement, Motion] = field(default_factory=dict)
    # What was asked for and seen, whether or not the face moved. Empty if nobody asked.
    prompted: frozenset[Movement] = frozenset()
    # Regions that were one-sided too seldom to tell a palsy from a wink or a smirk.
    unconfirmed: tuple[Region, ...] = ()

    @classmethod
    def of(
        cls, takes: Iterable[Take], prompted: bool, unconfirmed: tuple[Region, ...] = ()
    ) -> "Performance":
        """Without a resting face, no movement can be measured and none is included."""
        moving = {take.movement: take for take in takes}
        resting = moving.pop("rest", None)
        rest = resting.peak if resting else Measures()
        if outcome(resting, rest) != "done":
            return cls(rest)
        outcomes = {movement: outcome(take, rest) for movement, take in moving.items()}
        return cls(
            rest,
            {m: take.motion(rest) for m, take in moving.items() if outcomes[m] == "done"},
            frozenset(m for m in moving if prompted and outcomes[m] != "not_seen"),
            unconfirmed,
        )

    def tests(self, region: Region) -> list[Movement]:
        """The region's movements that were made with enough effort to compare the sides."""
        made = (m for m in REGION_TABLE[region].tests if m in self.peaks)
        return [movement for movement in made if strength(movement, self.peaks[movement]) >= 1]

    @property
    def whole(self) -> bool:
        """Whether every region was tested, as a grade needs."""
        return all(self.tests(region) for region in REGIONS)

    def travel(self, region: Region) -> Travel:
        """The travel in the gentlest closure, or averaged over the smiles."""
        tests = self.tests(region)[: 1 if region == "eye" else None]
        if not tests:
            return Travel(region)
        each = [Travel.of(movement, self.peaks[movement]) for movement in tests]
        left, right = zip(*(travel.mm for travel in each), strict=True)
        return Travel(region, (fmean(left), fmean(right)), fmean(t.error_mm for t in each))

    def fullest(self, region: Region) -> Travel:
        """The travel that shows a weakness best. That is the largest smile, since a healthy
        person's small one is often a smirk, and the gentlest closure."""
        each = [Travel.of(movement, self.peaks[movement]) for movement in self.tests(region)]
        return (
            max(each, key=lambda t: larger(t.mm))
            if each and region != "eye"
            else self.travel(region)
        )

    def cheek_travel(self) -> Travel:
        """How far each cheek rises, and so deepens its fold: in a snarl, or else in the smiles."""
        for movements in (("snarl",), SMILES):
            peaks = [self.peaks[movement] for movement in movements if movement in self.peaks]
            seen = [p for p in peaks if not isnan(p.left.cheek_mm + p.right.cheek_mm)]
            left, right = (fmean([p.side(s).cheek_mm for p in seen] or [nan]) for s in SIDES)
            if larger((left, right)) >= limits.CHEEK_TESTED_MM:
                return Travel("cheek", (left, right), fmean(p.error_mm("cheek") for p in seen))
        return Travel("cheek")

    def rest_offset_mm(self, region: Region, side: Side) -> float:
        """How much higher a brow or corner rests than its twin, or how much wider an eye."""
        height = REGION_TABLE[region].height
        own, twin = self.rest.side(side), self.rest.side(other(side))
        return float(getattr(own, height) - getattr(twin, height))

    def vigour(self, region: Region) -> float:
        """The better side's fullest movement, as a share of a healthy adult's. A movement that
        was asked for and not made is zero, and one that was not seen is NaN."""
        row = REGION_TABLE[region]
        made_mm = [larger(self.peaks[m].effort_mm(m)) for m in row.tests if m in self.peaks]
        asked = not self.prompted.isdisjoint(row.tests)
        return max(made_mm, default=0.0 if asked else nan) / row.usual_mm

    def weak_side(self) -> Side | None:
        """The side is judged from voluntary movement alone. Rest would mislead, since an early
        palsy droops and an old one is tight."""
        travels = [self.travel(region) for region in REGIONS]
        lead = sum(travel.weakness("left") - travel.weakness("right") for travel in travels)
        side: Side = "left" if lead > 0 else "right"
        agreeing = sum(travel.weak_side() == side for travel in travels)
        gross = any(self.fullest(region).weak_side(gross=True) == side for region in REGIONS)
        return side if abs(lead) >= limits.WEAK_SIDE_SHARE and (gross or agreeing > 1) else None
