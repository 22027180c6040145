"""Whether function has fallen or risen between two bodies of evidence.

It is judged as distance from even, so becoming even is never worse. Swapping the two swaps fallen
and risen.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hemiface.face.account.evidence import (
    HEALTHY_LEAN,
    LEANS,
    SURE,
    TOWARD,
    counted,
    likelihood,
    student,
)
from hemiface.face.account.observations import Observation
from hemiface.vocabulary import REGIONS, SIDES, Region, Side

_Way = tuple[Literal["fallen", "risen"], Side]

_WAYS: tuple[_Way, ...] = tuple(product(("fallen", "risen"), SIDES))
_CHANCE = 0.05  # of each way, before anything is seen
_TAKES_PART = 0.7  # the chance that a region shares in a change
_REPEAT_LEAN = 0.05  # how far an unchanged region's lean differs from one sitting to another
_BEFORE, _AFTER = np.meshgrid(LEANS, LEANS, indexing="ij")


@cache
def _priors() -> NDArray:
    """Over the leans before and after: for no change, and then for each way."""
    same = student(_AFTER - _BEFORE, _REPEAT_LEAN)
    further = np.abs(_AFTER) - np.abs(_BEFORE) > _REPEAT_LEAN
    fallen = {side: further & (_AFTER * TOWARD[side] > 0) for side in SIDES}
    priors = np.array([same, *(fallen[s] if way == "fallen" else fallen[s].T for way, s in _WAYS)])
    return priors / priors.sum(axis=(1, 2), keepdims=True)


class Shift:
    """The posterior over what has changed. `compared` are the regions that both bodies show."""

    def __init__(self, before: Sequence[Observation], after: Sequence[Observation]) -> None:
        self._leans: dict[Region, list[NDArray]] = {}
        self._odds: dict[Region, NDArray] = {}
        for region in REGIONS:
            bodies = [counted(each, region) for each in (before, after)]
            if all(bodies):
                chances = [np.prod(list(map(likelihood, body)), axis=0) for body in bodies]
                old, new = self._leans[region] = [each / each.sum() for each in chances]
                fits = _priors() @ new @ old
                self._odds[region] = fits[1:] / fits[0]
        self.compared = tuple(self._odds)

    def fallen(self, side: Side, region: Region | None = None) -> float:
        """That a side is now further from even, in one region or as a whole."""
        return self._chance(("fallen", side), region)

    def risen(self, side: Side, region: Region | None = None) -> float:
        """That a side which was the weak one is now nearer to even."""
        return self._chance(("risen", side), region)

    def overcorrected(self, region: Region) -> Side | None:
        """The side that surely lacked, if the other now surely does."""
        if region not in self._leans:
            return None
        old, new = self._leans[region]
        lacking = {side: LEANS * TOWARD[side] > HEALTHY_LEAN[region] for side in SIDES}
        turned = (s for s in SIDES if (old @ lacking[s]) * (new @ lacking[s][::-1]) >= SURE)
        return next(turned, None)

    def _chance(self, way: _Way, region: Region | None) -> float:
        chosen = [each for name, each in self._odds.items() if region in (None, name)]
        if not chosen:
            return 0.0
        odds = _CHANCE * np.prod([1 - _TAKES_PART + _TAKES_PART * each for each in chosen], axis=0)
        return float(odds[_WAYS.index(way)] / (1 - _CHANCE * len(_WAYS) + odds.sum()))
