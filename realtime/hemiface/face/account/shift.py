"""Whether function has fallen or risen between two visits, two photos or two checks at a bed.

Each finding is judged by its distance from even, against the noise of a repeat, so that becoming
even is never worse and swapping the two swaps fallen and risen. Recovery shrinks every finding in
proportion, so the findings are pooled by their size in this patient.
"""

from collections.abc import Callable, Sequence
from math import hypot, isnan, nan, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hemiface.face.account.observations import Observation
from hemiface.vocabulary import Pair, Region, Side

Chosen = Callable[[Observation], bool]

# Real repeats: how far a region's left-right difference varies from one sitting to another, beside
# the pictures' own errors, and by what share of its own size.
_REPEAT_MM: dict[Region, float] = {"brow": 0.6, "eye": 0.5, "mouth": 0.7, "cheek": 0.6, "chin": 0.6}
_REPEAT_SHARE = 0.08
_CORRELATION = 0.4  # of the findings of one region, which count from one rest
# Many poses can show that this very pair is steadier, by how little their findings stray from one
# common change. The figures above count as this many poses.
_TRUSTED = 1.5
_MOST_STRAY = 2.0  # deviations, beyond which a finding has had a change of its own
_SAME_EFFORT = 1.25  # efforts within this ratio of each other differ by their error alone
# The sizes that a change may have, in deviations of a repeat. Between two visits, one repeat in 20
# then passes for a change.
_LEAST, _MOST = 0.5, 8.0


class Finding(NamedTuple):
    """One left-right difference, seen twice.

    Attributes:
        growth_mm: how much further from even it is than before, at equal effort.
        noise_mm: the standard deviation of that in a repeat.
    """

    before: Observation
    after: Observation
    growth_mm: float
    noise_mm: float

    @classmethod
    def of(cls, before: Observation, after: Observation) -> "Finding":
        old_mm, new_mm = abs(before.lack_mm), abs(after.lack_mm)
        own_mm = _REPEAT_MM[after.region], _REPEAT_SHARE * (old_mm + new_mm) / 2
        noise_mm = hypot(*own_mm, before.error_mm, after.error_mm)
        return cls(before, after, _at_equal_effort_mm(before, after), noise_mm)

    @property
    def overcorrected(self) -> Side | None:
        """The side that surely lacked, if the other now surely does."""
        old_mm, new_mm = self.before.lack_mm, self.after.lack_mm
        if old_mm * new_mm < 0 and min(abs(old_mm), abs(new_mm)) > 2 * self.noise_mm:
            return "left" if old_mm > 0 else "right"
        return None


def _at_equal_effort_mm(before: Observation, after: Observation) -> float:
    """Half the effort halves the difference between the sides. And the more the better side's
    effort differs, the more the weaker side must itself have changed: a face is not better because
    its good side has weakened."""
    old_mm, new_mm = max(before.size_mm, 0.1), max(after.size_mm, 0.1)
    effort = new_mm / old_mm
    beyond = sqrt(effort / min(max(effort, 1 / _SAME_EFFORT), _SAME_EFFORT))
    was_mm, now_mm = abs(before.lack_mm) * beyond, abs(after.lack_mm) / beyond
    growth_mm = now_mm - was_mm
    if before.lack_mm * after.lack_mm < 0:  # It has come further, by way of even.
        growth_mm *= (now_mm + was_mm) / max(now_mm, was_mm)
    lost_mm = min(before.mm) - min(after.mm)
    slack_mm = max((_SAME_EFFORT - 1) * (old_mm + new_mm) - abs(new_mm - old_mm), 0.0)
    return min(max(growth_mm, min(lost_mm - slack_mm, 0.0)), max(lost_mm + slack_mm, 0.0))


class Shift:
    """The posterior over what has changed, from whatever was observed both times."""

    def __init__(self, before: Sequence[Observation], after: Sequence[Observation]) -> None:
        old, new = (
            {(s.region, s.part, s.source, s.movement): s for s in body if s.seen}
            for body in (before, after)
        )
        self.findings = found = [Finding.of(old[key], new[key]) for key in old if key in new]
        noise_mm = np.array([each.noise_mm for each in found])
        lacks = np.array([[f.before.lack_mm, f.after.lack_mm] for f in found]).reshape(-1, 2)
        self._growths = np.array([each.growth_mm for each in found]) / noise_mm
        self._weights = abs(lacks).mean(axis=1) / noise_mm
        regions, toward = np.array([f.after.region for f in found]), np.sign(lacks.sum(axis=1))
        shared = np.equal.outer(regions, regions) * np.outer(toward, toward) * _CORRELATION
        self._correlations = shared + np.diag(1 - shared.diagonal())
        poses = len({each.after.movement for each in found})
        self._roughness = _roughness(self._growths, self._weights, max(poses - 1, 0))

    def score(self, chosen: Chosen = lambda _: True) -> float:
        """How much further from even, in deviations of a repeat. NaN if nothing was seen twice."""
        if not any(picked := [chosen(each.after) for each in self.findings]):
            return nan
        weights = self._weights * picked
        spread = sqrt(weights @ self._correlations @ weights) * self._roughness
        return float(weights @ self._growths) / max(spread, 1e-9)

    def chances(self, chosen: Chosen = lambda _: True, chance: float = 0.05) -> Pair:
        """That the face is now further from even, and that it is nearer. `chance` is that of each
        before anything is seen."""
        if isnan(score := self.score(chosen)):
            return 0.0, 0.0
        noise = NormalDist()
        further, nearer = (chance * noise.cdf(way * score - _LEAST) / _MOST for way in (1, -1))
        total = further + nearer + (1 - 2 * chance) * noise.pdf(score)
        return further / total, nearer / total

    def fallen(self, side: Side) -> float:
        """That this side is now the weak one, and further from even."""
        return self.chances()[0] if _weaker([f.after for f in self.findings]) == side else 0.0

    def risen(self, side: Side) -> float:
        """That this side was the weak one, and is now nearer to even."""
        return self.chances()[1] if _weaker([f.before for f in self.findings]) == side else 0.0


def _roughness(growths: NDArray, weights: NDArray, further_poses: int) -> float:
    """The pair's noise against that of real repeats. What is even both times tells nothing."""
    if not weights.any():
        return 1.0
    strays = growths - weights * (weights @ growths) / (weights @ weights)
    variance = np.average(np.minimum(abs(strays), _MOST_STRAY) ** 2, weights=weights.clip(max=1))
    return sqrt((_TRUSTED + further_poses * min(variance, 1.0)) / (_TRUSTED + further_poses))


def _weaker(body: list[Observation]) -> Side:
    return "left" if sum(each.lack_mm for each in body) > 0 else "right"
