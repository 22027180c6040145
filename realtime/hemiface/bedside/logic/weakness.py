"""Whether one side of the mouth moves less, or more, than it used to.

The account's observations are weighed by the one model of evidence. All that is added here is time:
a change may have come before any of the recent ones.
"""

from math import hypot, inf, isnan, nan
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace
from numpy.typing import NDArray

from hemiface.bedside.logic.advisory import Finding
from hemiface.face.account.evidence import LEANING, LEANS, MARKED, TOWARD, likelihood, student
from hemiface.face.account.observations import Observation
from hemiface.face.account.speech import HABITUAL_PART
from hemiface.face.tables.movements import SMILES
from hemiface.vocabulary import SIDES, Side

_USUAL, _RECENT, _FIRST_SPEECH = 12, 16, 4  # observations of each kind
# The odds of a change before any one of them, and before the first that was ever seen.
_CHANGE_ODDS, _FIRST_ODDS = 0.002, 0.2
_SCATTERS = (0.35, 0.9, 2.0)  # Some people repeat themselves more closely than others.
_SURE, _RULED_OUT = 0.85, 0.03
_WANDERS = 0.08  # An unchanged lean differs this much from one hour to another.
# Footage: in a turned head the corners' travels differ by this much more, for each degree. It is
# the same in every movement for as long as the head stays there.
_ERROR_MM_PER_DEG = 0.12
_TALKING_LEAN = 0.25  # Footage: healthy people talk more unevenly than they smile.
_STILL_LEAN = 0.75  # Made patients: noise lets a side that is quite still read only this.
_BEFORE, _AFTER = np.meshgrid(LEANS, LEANS, indexing="ij")


class Seen(NamedTuple):
    observation: Observation  # on the bed's clock
    yaw_deg: float


def _leading_to(allowed: NDArray) -> NDArray:
    """From each lean, the chance of each other."""
    return allowed / np.maximum(allowed.sum(axis=1, keepdims=True), 1e-9)


def _changes(toward: int) -> list[NDArray]:
    """One side's fall, and its rise. Becoming even is never the other side's fall."""
    before, after = toward * _BEFORE, toward * _AFTER
    fall = (after - before >= MARKED) & ((after >= MARKED) | (before > -MARKED))
    rise = (before - after >= MARKED) & (before >= MARKED) & (after > -MARKED / 2)
    return [_leading_to(fall), _leading_to(rise)]


_CHANGES = np.array([_changes(TOWARD[side]) for side in SIDES])  # side, way, before, after


class Movements(Struct):
    """A patient's smiles. `usual` is never changed once it is full, but by a recovery."""

    usual: list[Seen] = []
    recent: list[Seen] = []
    unchanged_s: float = nan
    found: Finding | None = None
    steady_s: float = nan  # when no change was last seen, even if one might not have shown

    def add(self, seen: Seen, weak: Side | None, learn: bool) -> Finding | None:
        """Returns an improvement. `weak` is a side that may have been weak all along."""
        self.recent.append(seen)
        if learn:
            self._learn_first()
        odds = self._odds(weak)
        chances = _CHANGE_ODDS * odds
        if not (self.usual or weak or seen.observation.part == HABITUAL_PART):
            chances[:, 0, 0] = _FIRST_ODDS * odds[:, 0, 0]
        fallen, risen = (chances.sum(axis=2) / (1 + chances.sum())).T
        ruled_out = np.flatnonzero(odds[:, 0].sum(axis=0).cumsum() < _RULED_OUT)
        if learn and not self.found and ruled_out.size:
            self._vouch(self.recent[ruled_out[-1] :])
        improved = None
        if fallen.max() > _SURE:
            self.found = self._finding(SIDES[fallen.argmax()])
        elif self.found and fallen.sum() < _CHANGE_ODDS:
            improved, self.found = Finding("improved", self.found.side, weak=("mouth",)), None
        if risen.max() > _SURE:
            improved = Finding("improved", SIDES[risen.argmax()], weak=("mouth",))
            self.usual, self.recent = self.recent[odds[risen.argmax(), 1].argmax() :], []
        if len(self.recent) > _RECENT:
            oldest = self.recent.pop(0)
            vouched = oldest.observation.t_s <= self.steady_s
            self.usual += [oldest] if vouched and len(self.usual) < _USUAL else []
        return improved

    def _vouch(self, since: list[Seen]) -> None:
        """No marked change came before these. One of half the size may be a marked one's start, or
        all that shows of it."""
        usual = _middle_lean(self._first)
        if abs(_middle_lean(since) - usual) < MARKED / 2:
            self.steady_s = float(np.fmax(self.steady_s, since[0].observation.t_s))
            if self._would_show(usual) or isnan(self.unchanged_s):
                self.unchanged_s = self.steady_s

    @property
    def _first(self) -> list[Seen]:
        return (self.usual + self.recent)[:_USUAL]

    def lacks(self, side: Side) -> float:
        """That this side has been markedly weak since it was first seen to move."""
        chances = self._prior(side) * _likelihoods(self._first).prod(axis=0)
        return float(chances @ (LEANS * TOWARD[side] >= MARKED) / chances.sum())

    def _odds(self, weak: Side | None) -> NDArray:
        """The likelihood of each change against none: (side, fallen or risen, before which)."""
        yaws_deg = [seen.yaw_deg for seen in self.usual + self.recent]
        usual_deg = median(yaws_deg[:_USUAL])
        # A head that has just turned back has left its turned views among the recent ones.
        spans = yaws_deg[-3:], yaws_deg[-len(self.recent) :]
        turned_deg = max(abs(median(span) - usual_deg) for span in spans)
        size_mm = max(median(seen.observation.size_mm for seen in self.recent), 1.0)
        wanders = hypot(_WANDERS, _ERROR_MM_PER_DEG * turned_deg / size_mm)
        same = _leading_to(np.exp(-0.5 * ((_AFTER - _BEFORE) / wanders) ** 2))
        usual_mm = max(median(s.observation.size_mm for s in self.usual + self.recent), 1.0)
        changed = unchanged = np.zeros(1)
        for scatter in _SCATTERS:
            each = _likelihoods(self.recent, scatter, usual_mm)
            usual = self._prior(weak) * _likelihoods(self.usual, scatter, usual_mm).prod(axis=0)
            before = usual * np.vstack([np.ones(len(LEANS)), each[:-1].cumprod(axis=0)])
            after = each[::-1].cumprod(axis=0)[::-1]
            changed = changed + (before @ _CHANGES * after).sum(axis=3)
            unchanged = unchanged + (before @ same * after).sum(axis=1).mean()
        return changed / unchanged

    def _prior(self, weak: Side | None) -> NDArray:
        return self._healthy() + (LEANS * TOWARD[weak] > 0 if weak else 0)

    def _healthy(self) -> NDArray:
        bell = 9 * np.exp(-((LEANS / 0.2) ** 2))
        return np.minimum(student(LEANS, LEANING["mouth"].healthy), bell)

    def _learn_first(self) -> None:
        """The first smiles are judged against healthy people's, so there is nothing to learn."""

    def _would_show(self, usual: float) -> bool:
        return True

    def _finding(self, side: Side) -> Finding:
        leans = [seen.observation.lean for seen in self.recent[-_RECENT // 3 :]]
        lost = round(TOWARD[side] * fmean(leans), 2)
        return Finding("new_weakness", side, since_s=self.unchanged_s, weak=("mouth",), lost=lost)


class Speech(Movements):
    """A patient's speech, which differs more between healthy people than smiles do."""

    def _healthy(self) -> NDArray:
        return np.exp(-0.5 * (LEANS / _TALKING_LEAN) ** 2)

    def _learn_first(self) -> None:
        """The first of it is taken as usual, unless it is more one-sided than healthy people's."""
        *first, last = self.recent
        if self.usual or len(first) < _FIRST_SPEECH:
            return
        if abs(_middle_lean(first)) > 1 - MARKED and last.observation.part != HABITUAL_PART:
            return
        self.usual, self.recent = first[:_USUAL], self.recent[-1:]
        self.unchanged_s = self.steady_s = first[0].observation.t_s

    def _would_show(self, usual: float) -> bool:
        """A side that already moves little has too little to lose."""
        return abs(usual) <= _STILL_LEAN - MARKED


def _middle_lean(seen: list[Seen]) -> float:
    return median(each.observation.lean for each in seen)


def _likelihoods(seen: list[Seen], scatter: float = 1.0, usual_mm: float = inf) -> NDArray:
    rows = [likelihood(each.observation, scatter, usual_mm) for each in seen]
    return np.array(rows).reshape(-1, len(LEANS))


class WeaknessWatch(Struct):
    """Smiles and speech, each against its own usual. So is each part of the speech, since a corner
    may stop while the jaw still parts the lips evenly."""

    smiles: Movements = field(default_factory=Movements)
    speech: dict[str, Speech] = {}  # by `Observation.part`
    set_up_leans: list[float] = []  # of the movements made while the baseline was taken

    @property
    def found(self) -> list[Finding]:
        return [each.found for each in (self.smiles, *self.speech.values()) if each.found]

    @property
    def unchanged_s(self) -> float:
        spoken_s = np.fmin.reduce([nan, *(each.unchanged_s for each in self.speech.values())])
        return float(np.fmax(self.smiles.unchanged_s, spoken_s))

    @property
    def suspected(self) -> Side | None:
        """The side that moved less at set-up."""
        lean = median(self.set_up_leans or [0.0])
        return next((side for side in SIDES if lean * TOWARD[side] >= MARKED), None)

    def arrived_weak(self) -> Side | None:
        side, kinds = self.suspected, (self.smiles, self.speech.get("", self.smiles))
        return side if side and any(kind.lacks(side) > _SURE for kind in kinds) else None

    def add(self, seen: Seen, weak: Side | None, setting_up: bool, learn: bool) -> Finding | None:
        """Returns an improvement. Nothing is vouched for, or learnt as usual, without `learn`."""
        observation = seen.observation
        smiled = observation.movement in SMILES and observation.source != "synkinesis"
        if not (observation.seen and (smiled or observation.source == "speech")):
            return None
        error_mm = hypot(observation.error_mm, _ERROR_MM_PER_DEG * seen.yaw_deg)
        seen = Seen(replace(observation, error_mm=error_mm), seen.yaw_deg)
        if setting_up and not observation.part:
            self.set_up_leans.append(observation.lean)
        kind = self.smiles if smiled else self.speech.setdefault(observation.part, Speech())
        named = {each.found.side for each in self.speech.values() if each.found}
        improved = kind.add(seen, weak or self.suspected, learn)
        # The parts measure one mouth, which cannot lean both ways, so the side first named stands.
        if not smiled and kind.found and named and kind.found.side not in named:
            kind.found = None
        return improved
