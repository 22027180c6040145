"""What a patient showed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import isnan, nan
from statistics import fmean

from msgspec.structs import replace

from hemiface.face.account.evidence import Evidence
from hemiface.face.account.observations import Observation, observe, observe_rest, observe_still
from hemiface.face.account.synkinesis import observe_synkinesis
from hemiface.face.account.takes import Take, outcome, strength
from hemiface.face.measures.motion import Motion
from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.face.tables.movements import SMILES
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import REGIONS, SIDES, Movement, Region, Side, larger, other

_TESTS_SKIN: dict[Movement, Region] = {"snarl": "cheek", "lower_lip": "chin"}


@dataclass(frozen=True)
class Performance:
    """The resting face and the peak of each movement. Every route to a grade ends in one.

    Attributes:
        prompted: what was asked for and seen, whether or not the face moved.
        observed: all that a face did unasked, of which the peaks are the typical attempts.
        stills: what each pose that was asked for shows by itself, without the resting face.
    """

    rest: Measures
    peaks: Mapping[Movement, Motion] = field(default_factory=dict)
    prompted: frozenset[Movement] = frozenset()
    observed: tuple[Observation, ...] = ()
    stills: tuple[Observation, ...] = ()

    @classmethod
    def of(
        cls, takes: Iterable[Take], prompted: bool, observed: tuple[Observation, ...] = ()
    ) -> "Performance":
        """Without a resting face, no movement can be measured and there are no peaks."""
        moving = {take.movement: take for take in takes}
        resting = moving.pop("rest", None) if len(moving) > 1 else moving.get("rest")
        seen = (observe_still(movement, take.peak) for movement, take in moving.items())
        stills = tuple(each for each in seen if prompted and each and each.seen)
        rest = resting.peak if resting else Measures()
        if outcome(resting, rest) != "done":
            return cls(rest, observed=observed, stills=stills)
        outcomes = {m: outcome(take, rest) for m, take in moving.items() if m != "rest"}
        return cls(
            rest,
            {m: moving[m].motion(rest) for m in outcomes if outcomes[m] == "done"},
            frozenset(m for m in outcomes if prompted and outcomes[m] != "not_seen"),
            observed,
            stills,
        )

    @cached_property
    def observations(self) -> list[Observation]:
        found = [observe_rest(self.rest)] if self.peaks or self.observed else []
        found += self.observed
        found += (each for each in self.stills if each.movement not in self.prompted)
        known = {each.movement for each in self.observed if each.source != "synkinesis"}
        for movement, peak in self.peaks.items():
            if movement not in known:
                found += observe_synkinesis(movement, peak)
            if movement in _TESTS_SKIN:
                seen = observe(movement, peak, "asked" if movement in self.prompted else "free")
                found.append(replace(seen, region=_TESTS_SKIN[movement]))
        for region, row in REGION_TABLE.items():
            for movement in row.tests:
                if movement in self.peaks and movement not in known:
                    found.append(observe(movement, self.peaks[movement]))
                elif movement in self.prompted and movement not in self.peaks:
                    found.append(Observation(region, (0.0, 0.0), 0.0, "asked", nan, movement))
        return found

    def evidence(self, given: Side | None = None) -> Evidence:
        return Evidence(self.observations, given)

    def weak_side(self) -> Side | None:
        return self.evidence().side

    def tests(self, region: Region) -> list[Movement]:
        """The region's movements that were made with enough effort to compare the sides."""
        made = (m for m in REGION_TABLE[region].tests if m in self.peaks)
        return [movement for movement in made if strength(movement, self.peaks[movement]) >= 1]

    @property
    def whole(self) -> bool:
        """Whether every region was tested."""
        return all(self.tests(region) for region in REGIONS)

    def travel(self, region: Region) -> Observation:
        """The travel in the gentlest closure, or averaged over the smiles."""
        tests = self.tests(region)[: 1 if region == "eye" else None]
        if not tests:
            return Observation(region)
        each = [observe(movement, self.peaks[movement]) for movement in tests]
        left, right = zip(*(travel.mm for travel in each), strict=True)
        return Observation(region, (fmean(left), fmean(right)), fmean(t.error_mm for t in each))

    def cheek_travel(self) -> Observation:
        """How far each cheek rises, and so deepens its fold: in a snarl, or else in the smiles."""
        for movements in (("snarl",), SMILES):
            peaks = [self.peaks[movement] for movement in movements if movement in self.peaks]
            seen = [p for p in peaks if not isnan(p.left.cheek_mm + p.right.cheek_mm)]
            left, right = (fmean([p.side(s).cheek_mm for p in seen] or [nan]) for s in SIDES)
            if larger((left, right)) >= limits.CHEEK_TESTED_MM:
                return Observation("cheek", (left, right), fmean(p.error_mm("cheek") for p in seen))
        return Observation("cheek")

    def rest_offset_mm(self, region: Region, side: Side) -> float:
        """How much higher a brow or corner rests than its twin, or how much wider an eye."""
        height = REGION_TABLE[region].height
        own, twin = self.rest.side(side), self.rest.side(other(side))
        return float(getattr(own, height) - getattr(twin, height))

    @property
    def vigour(self) -> float:
        """The better side's fullest brow raise and smile, as a share of a healthy adult's. NaN
        unless both were made."""
        return fmean(
            max((observe(m, self.peaks[m]).size_mm for m in self.tests(region)), default=nan)
            / REGION_TABLE[region].usual_mm
            for region in ("brow", "mouth")
        )
