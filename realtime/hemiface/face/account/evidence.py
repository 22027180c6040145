"""The one model of evidence: a posterior over the weak side, the pattern and each region's lean.

A region's *lean* is the share of the right side's movement that the left lacks, and is negative
when the right lacks. It belongs to the person, so healthy unevenness is in the prior, where no
number of smiles averages it away. An observation shows the lean through its own error, unless it
was a gesture: a wink, a smirk or a finger. What was not seen says nothing.

`python -m tools.train.evidence` fits the healthy leans of the brow, the eye and the mouth, gives
the sources' spreads, and checks the calibration. The other figures are set from the simulator's
training heads and from real faces.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from math import exp, hypot, inf, isnan, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hemiface.face.account.observations import Observation, Source
from hemiface.face.account.takes import is_ajar, is_shut
from hemiface.face.tables.limits import FULL_EFFORT_SHARE
from hemiface.face.tables.movements import SMILES, family
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import ALL_REGIONS, REGIONS, SIDES, Region, Side

LEANS = np.arange(-40, 41) / 40
# A side or a warning is given from the first probability, and a repeat asked for from the second.
SURE, SUSPECTED = 0.6, 0.1
MARKED = 0.35  # the lean from which a region is called uneven
TOWARD: dict[Side, int] = {"left": 1, "right": -1}  # the sign of the lean when that side is weak


class Reliability(NamedTuple):
    """What one source of observations is worth."""

    spread: float  # of the lean from one to the next, beyond their error
    gesture: float  # the chance that one was one-sided for no weakness
    kept: int  # They share much of their error, so only this many of the latest count.
    blind: float = 0.0  # the chance that one looks even, however weak the side is
    habit: float = 1.0  # how much more they differ between people than within one


SOURCES: dict[Source, Reliability] = {
    "asked": Reliability(0.05, 0.002, 6),
    "free": Reliability(0.08, 0.2, 6),
    "touched": Reliability(0.08, 0.65, 4),
    "blink": Reliability(0.12, 0.05, 4, habit=1.4),
    "speech": Reliability(0.1, 0.1, 4, habit=1.8),
    "still": Reliability(0.0, 0.005, 1),
    "rest": Reliability(0.0, 0.0, 1, blind=0.7),
}


class _Region(NamedTuple):
    """How one region leans in health, and what it lacks in each pattern."""

    healthy: float  # the spread of its lean between people
    stray: float  # the chance that it is uneven for a reason of its own, such as hair
    slack_mm: float  # Healthy sides differ by this much, however small a held movement is.
    gesture: float  # A gesture is about this one-sided, or more.
    # The mean lack at no severity and at the fullest, and its spread.
    peripheral: tuple[float, float, float]
    central: tuple[float, float, float]


# The cheek is tested by a snarl, and the chin by the lower lip. A slightly weak eye still shuts.
LEANING: dict[Region, _Region] = {
    "brow": _Region(0.12, 0.05, 0.8, 0.5, (0.0, 1.0, 0.15), (0.0, 0.05, 0.05)),
    "eye": _Region(0.03, 0.003, 0.3, 0.2, (-0.25, 0.65, 0.22), (0.0, 0.05, 0.08)),
    "mouth": _Region(0.1, 0.003, 0.8, 0.5, (0.0, 1.15, 0.15), (0.0, 1.15, 0.1)),
    "cheek": _Region(0.08, 0.05, 0.5, 0.5, (0.0, 0.85, 0.15), (0.0, 0.7, 0.3)),
    "chin": _Region(0.06, 0.05, 0.5, 0.5, (0.0, 0.65, 0.12), (0.0, 0.5, 0.3)),
}
_SMIRK, _SMALL_SMILE_MM = 0.3, 4.8  # the further chance of a gesture, for a smile under this size
# Footage: a smirk is seldom a smile past this size, and a wink is seldom made with ease. Such a
# gesture keeps this share of its chance.
_FULL_SMILE_MM, _UNUSUAL = 11.5, 0.15
_TAILS = 5  # the degrees of freedom of every Student's t
_FINGER = 0.1  # the chance that a weak side can seem to make a gesture
_ONSET = 0.15  # the odds that a weakness has only begun, against its having been there all along
_SYNKINESIS_ODDS = 12.0  # for an injured nerve, from each movement that brings synkinesis
# Each pattern's chance on each side, and its least severity.
_PATTERNS = {"peripheral": (0.1, 0.15), "central": (0.05, 0.45)}
_NOT_EXCLUDED = 0.42  # a missed stroke costs more, so this chance of one counts as certainty
_GIVEN_ODDS = 4.0  # for the side that the clinician named
_TWO_SIDED = 0.01  # the chance that the better side is weak too
_FEEBLE_SHARE = 0.735  # of an adult's usual movement: less speaks for that, and more against


def student(offsets: NDArray, scale: float) -> NDArray:
    """A density, for `offsets` on the scale of `LEANS`."""
    return 0.38 / scale * (1 + np.square(offsets / scale) / _TAILS) ** (-(_TAILS + 1) / 2)


def _blinded(densities: NDArray, chance: float) -> NDArray:
    """With a chance that the face looks even at any lean."""
    return (1 - chance) * densities + chance * densities[len(LEANS) // 2]


def _explanations(
    seen: Observation, scatter: float = 1.0, usual_mm: float = inf
) -> tuple[NDArray, NDArray]:
    """At each of `LEANS`, the observation's density if it was meant, and if it was a gesture."""
    source, region, lean = SOURCES[seen.source], LEANING[seen.region], seen.lean
    noise_mm = hypot(seen.error_mm, 0.0 if seen.source == "speech" else region.slack_mm)
    scale = scatter * hypot(source.spread, noise_mm / max(seen.size_mm, 0.1))
    meant = _blinded(student(LEANS - lean, scale), source.blind)
    one_sided = 1 / (1 + np.exp((region.gesture - abs(lean)) / (scale / 2)))
    able = np.where(LEANS * np.sign(lean) < -MARKED, _FINGER, 1.0)
    small, usual = 0.0, 1 - seen.ease
    if seen.movement in SMILES:
        small, usual = (
            exp(-((seen.size_mm / mm) ** 6))
            for mm in (min(_SMALL_SMILE_MM, 0.6 * usual_mm), _FULL_SMILE_MM)
        )
    gesture = source.gesture * (_UNUSUAL + (1 - _UNUSUAL) * usual) + _SMIRK * small
    return (1 - gesture) * meant, gesture * one_sided * able


def likelihood(seen: Observation, scatter: float = 1.0, usual_mm: float = inf) -> NDArray:
    """Of each of `LEANS`. `scatter` is how much this person's vary, against most people's,
    and `usual_mm` the size of their smiles."""
    return np.add(*_explanations(seen, scatter, usual_mm))


def counted(observations: Iterable[Observation], region: Region) -> list[Observation]:
    """Those of a region that count, in their order."""
    room = {source: row.kept for source, row in SOURCES.items()}
    own, kept = [seen for seen in observations if seen.region == region and seen.seen], []
    for seen, slight in zip(own[::-1], _slightness(own)[::-1], strict=True):
        if slight < 1 and room.get(seen.source):
            room[seen.source] -= 1
            kept.append(seen)
    return kept[::-1]


def _slightness(observations: Sequence[Observation]) -> list[float]:
    """For each of one region, the chance that it tests nothing: a hold that nobody asked for, and
    that is slight beside the fullest, may look even however weak a side is."""
    held_mm = [seen.size_mm for seen in observations if seen.source in ("asked", "free")]
    full_mm = FULL_EFFORT_SHARE * max([0.1, *held_mm])
    return [
        min(max(2 - 2 * seen.size_mm / full_mm, 0.0), 1.0) if seen.source == "free" else 0.0
        for seen in observations
    ]


class _Hypotheses(NamedTuple):
    """The first is health; each other is a pattern of one severity on one side."""

    chance: NDArray
    toward: NDArray
    central: NDArray
    leans: NDArray  # each region's prior: (hypothesis, region, lean)


@cache
def _hypotheses() -> _Hypotheses:
    wide = np.linspace(-1, 2, 121)

    @cache
    def unevenness(healthy: float) -> NDArray:
        uneven = student(LEANS - wide.clip(0, 1)[:, None], healthy)
        return uneven / uneven.sum(axis=1, keepdims=True)

    def prior(row: _Region, severity: float, least: float, most: float, spread: float) -> NDArray:
        bell = np.exp(-np.square((wide - least - severity * (most - least)) / spread) / 2)
        leans = bell @ unevenness(row.healthy)
        return (1 - row.stray) * leans / leans.sum() + row.stray / len(LEANS)

    well = 1 - 2 * sum(chance for chance, _ in _PATTERNS.values())
    rows = [(well, 0, False, np.array([prior(row, 0, -1, -1, 0.1) for row in LEANING.values()]))]
    for pattern, (chance, least) in _PATTERNS.items():
        severities = np.arange(least, 1.06, 0.1)
        for severity in severities:
            leans = np.array([prior(r, severity, *getattr(r, pattern)) for r in LEANING.values()])
            each = chance / len(severities)
            rows += [(each, sign, pattern == "central", leans[:, ::sign]) for sign in (1, -1)]
    return _Hypotheses(*map(np.array, zip(*rows, strict=True)))


class Evidence:
    """The posterior, given some observations in order of time and the clinician's side, if any.

    Attributes:
        tested: the regions of which a movement was seen.
        two_sided: the probability that the better side is weak too.
    """

    def __init__(self, observations: Sequence[Observation], given: Side | None = None) -> None:
        self._hypotheses = known = _hypotheses()
        regions = [counted(observations, region) for region in ALL_REGIONS]
        self.tested = tuple(
            region
            for region, seen in zip(REGIONS, regions, strict=False)
            if any(each.source != "rest" for each in seen)
        )
        self._moved = any(s.source not in ("rest", "still") for seen in regions for s in seen)
        self.two_sided = _two_sided(regions)
        self._joint = known.leans * np.array(list(map(_filtered, regions, known.leans[0])))
        self._fits = self._joint.sum(axis=2)
        self._prior = known.chance.copy()
        for index, side in enumerate(SIDES):
            own = known.toward == TOWARD[side]
            miswired = (s for s in observations if s.source == "synkinesis" and s.mm[index] > 0)
            triggers = len({family(each.movement) for each in miswired if each.movement})
            self._prior[own & ~known.central] *= _SYNKINESIS_ODDS**triggers
            self._prior[own] *= _GIVEN_ODDS if side == given else 1.0
        self._posterior = self._given(*ALL_REGIONS)
        weights = self._posterior[:, None] / self._fits
        self._leans = np.einsum("hr,hrl->rl", weights, self._joint)

    def weak(self, side: Side) -> float:
        return float(self._posterior @ (self._hypotheses.toward == TOWARD[side]))

    @property
    def side(self) -> Side | None:
        """Never from heights alone, since an early palsy droops and an old one is tight."""
        return next((side for side in SIDES if self._moved and self.weak(side) >= SURE), None)

    @property
    def likelier_side(self) -> Side:
        return max(SIDES, key=self.weak)

    def central(self, side: Side) -> float:
        """That this side of the mouth is markedly weak, as far as the forehead leaves room for a
        central cause. The eye is left out, since a stroke may weaken it too."""
        if "mouth" not in self.tested:
            return 0.0
        known, mouth = self._hypotheses, REGIONS.index("mouth")
        marked = self._joint[:, mouth] @ (LEANS * TOWARD[side] >= MARKED) / self._fits[:, mouth]
        weak = self._given("brow", "mouth") * (known.toward == TOWARD[side]) * marked
        if self._moved and "brow" not in self.tested:  # as sure as the side itself
            return float(weak.sum())
        return float(min(weak.sum(), weak @ known.central / _NOT_EXCLUDED))

    @property
    def peripheral(self) -> float:
        """That a weakness, if there is one, is of the nerve itself."""
        weak = self._posterior[1:]
        return float(weak @ ~self._hypotheses.central[1:] / weak.sum())

    def lacks(self, region: Region, side: Side) -> float:
        """That this side of a region lacks markedly."""
        return float(self._leans[REGIONS.index(region)] @ (LEANS * TOWARD[side] >= MARKED))

    def uneven(self, region: Region) -> Side | None:
        """The side of a tested region that lacks, more likely than not."""
        lacking = (side for side in SIDES if self.lacks(region, side) > 0.5)
        return next(lacking, None) if region in self.tested else None

    def lean(self, region: Region) -> tuple[float, float]:
        """Its mean and its standard deviation."""
        chances = self._leans[REGIONS.index(region)]
        mean = float(chances @ LEANS)
        return mean, float(np.sqrt(chances @ np.square(LEANS - mean)))

    def agrees(self, seen: Observation) -> bool:
        """Whether an observation shows what the face can do now, and was no gesture."""
        meant, gesture = _explanations(seen)
        stray = SOURCES[seen.source].gesture * _FINGER
        shows = meant / (meant + np.maximum(gesture, stray))
        return bool(self._leans[REGIONS.index(seen.region)] @ shows >= 0.5)

    def _given(self, *regions: Region) -> NDArray:
        chances = self._prior * self._fits[:, [ALL_REGIONS.index(r) for r in regions]].prod(axis=1)
        return chances / chances.sum()


def _filtered(observations: Sequence[Observation], healthy: NDArray) -> NDArray:
    """One region's likelihood. Before any hold that nobody asked for, it may have turned weak."""
    chances, moved = np.ones(len(LEANS)), False
    for seen, slight in zip(observations, _slightness(observations), strict=True):
        if moved and seen.source == "free":
            chances = np.maximum(chances, _ONSET * (healthy @ chances))
        chances = chances * _blinded(likelihood(seen, SOURCES[seen.source].habit), slight)
        moved |= seen.source != "rest"
    return chances / chances.max()


def _two_sided(regions: Sequence[Sequence[Observation]]) -> float:
    """Small movements say little unless they were asked for, and no one region decides, except
    two eyes that will not shut."""
    log_odds = log(_TWO_SIDED)
    for region, observations in zip(REGIONS, regions, strict=False):
        holds = [seen for seen in observations if seen.source in ("asked", "free")]
        most = 3.0 if any(seen.source == "asked" for seen in holds) else 1.2
        if region != "eye" and holds:
            share = max(seen.size_mm for seen in holds) / REGION_TABLE[region].usual_mm
            log_odds += min(max(14 * (_FEEBLE_SHARE - share), -1.0), most)
        elif not any(is_shut(min(seen.gaps_mm)) for seen in observations):
            ajar = [s for s in holds if not isnan(gap := min(s.gaps_mm)) and is_ajar(gap, gap)]
            log_odds += 1.3 * most * min(len(ajar), 2)
    return float(1 / (1 + np.exp(-log_odds)))
