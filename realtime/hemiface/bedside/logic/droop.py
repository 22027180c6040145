"""Whether a corner of the mouth has fallen or risen since the baseline, given the posture."""

from math import hypot, nan
from statistics import median
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from hemiface.bedside.logic.advisory import Finding
from hemiface.bedside.logic.mouth import Mouth, MouthChange, apart_mm, change_from, middle, mouth_of
from hemiface.face.measures.values import Measures
from hemiface.tracking.neutral import EYE_DISTANCE_MM
from hemiface.vocabulary import SIDES, Pair, Side

BASELINE_S = 20  # seconds of a mouth in view
UNEVEN_MM = 2.5  # healthy resting corners differ by up to about 2 mm
LOOK_AFTER_S = 100  # of a droop that can be neither shown nor ruled out

# What may have happened to one corner: it fell or rose by one of these. A fall tilts the mouth and
# lowers it as a whole by a share of that. The other corner's rise tilts it alike, and lifts it.
_SIZES_MM = np.array([2.5, 3.0, 3.5, 4.0, 5.0, 6.0, 8.0])
_SINKS = 0.4
_UPWARD = np.array([[1], [-1]])  # the sign of the tilt when the left, or the right, rises
# The odds of each against no change. They stand for what the two mistakes cost.
_FALL_ODDS, _SMIRK_ODDS, _RECOVERY_ODDS = 0.35, 0.015, 1.0
# A healthy mouth's tilt and level wander by this much in one posture, and at times by far more.
_WANDERS_MM, _TAILS = (0.4, 0.6), 8
_LASTING_SHARE = 0.4  # of a frame's error, which more frames do not average away
_WINDOW_S = 5
# Belief follows each second's probability this slowly, so that a grimace is over before it is sure.
_BELIEF_S, _SURE = 6.0, 0.8
# Under the first chance of a droop nobody need look, and under the second the face is vouched for.
_UNLIKELY, _RULED_OUT = 0.08, 0.05
_BEGUN_MM = 1.0  # Too small for a droop, but it may be a slow one's start: it vouches for nothing.
_GONE_S = 20  # of an unchanged mouth, which end a droop
_NEW_POSTURE_MM, _MOST_POSTURES = 0.3, 200


class Odds(NamedTuple):
    """The probabilities of what has happened; pairs are (left, right)."""

    same: float
    fallen: list[float]
    recovered: list[float]


class DroopWatch(Struct):
    """The resting mouth against its baseline, which only a recovery changes: so even a very slow
    droop shows.

    `postures` are known to show the patient's usual face. `arrivals` are only how the mouth first
    looked in other postures: they can reveal a further droop, but cannot show that there is none.
    """

    postures: list[Mouth] = []
    arrivals: list[Mouth] = []
    set_up_mm: float = nan  # the tilt at set-up; NaN until the baseline is taken
    recovered_mm: float = 0.0  # how much of that has gone
    unchanged_s: float = nan  # when a droop was last ruled out
    found: dict[Side, Finding] = {}
    fallen: Pair = (0.0, 0.0)  # the beliefs, for left and right
    recovered: Pair = (0.0, 0.0)
    doubt_s: int = 0
    steady_s: int = 0  # for how long it has been unchanged
    drift: MouthChange = MouthChange()  # as last seen in a known posture
    recent: list[tuple[Mouth, MouthChange]] = []
    frames: list[Mouth] = []  # of the second under way
    second_s: float = 0.0
    scale: float = 1.0  # the patient's millimetres to the average face's

    @property
    def learnt(self) -> float:
        """How much of the baseline has been taken, from 0 to 1."""
        return 1.0 if np.isfinite(self.set_up_mm) else len(self.postures) / BASELINE_S

    @property
    def uneven_mm(self) -> float:
        """How far the left corner usually stands above the right."""
        return self.scale * (self.set_up_mm + self.recovered_mm)

    @property
    def change(self) -> MouthChange:
        changes = [change for _, change in self.recent] or [MouthChange()]
        return MouthChange(*map(median, zip(*changes, strict=True)))

    @property
    def moved(self) -> bool:
        """Whether the patient lies in a posture that is not known."""
        return self.change.tilt_doubt_mm > _NEW_POSTURE_MM + _WANDERS_MM[0] / 2

    def step(self, measures: Measures, t_s: float, vouched_s: float) -> Finding | None:
        """`vouched_s` is when the picture was last known to be alive, and of this patient. Returns
        an improvement, at the moment that it is sure."""
        improved = None
        if t_s - self.second_s >= 1 - 1e-6:
            if self.frames:
                improved = self._second(middle(self.frames), min(self.second_s, vouched_s))
            else:
                self.recent = []
            self.frames, self.second_s = [], t_s
        if mouth := mouth_of(measures):
            self.frames.append(mouth)
            self.scale = measures.eye_distance_mm / EYE_DISTANCE_MM
        return improved

    def trust_posture(self) -> None:
        """A nurse has looked, and the mouth as it lies now is as usual."""
        if mouths := [mouth for mouth, _ in self.recent]:
            apart = apart_mm(np.array(self.postures), np.array(mouths))[0].min(axis=1)
            others = zip(self.postures, apart > _NEW_POSTURE_MM, strict=True)
            self.postures = [*(each for each, other in others if other), *mouths]
        self.arrivals, self.recent, self.found, self.fallen = [], [], {}, (0.0, 0.0)
        self.doubt_s = 0

    def _second(self, mouth: Mouth, seen_s: float) -> Finding | None:
        if self.learnt < 1:
            self.postures.append(mouth)
            if len(self.postures) == BASELINE_S:
                self.set_up_mm = median(each.tilt_mm for each in self.postures)
                self._advance(seen_s)
            return None
        now = change_from(self.postures, mouth)
        self.recent = [*self.recent, (mouth, now)][-_WINDOW_S:]
        change = self.change
        odds = self._weigh(change, mouth)
        fallen = odds.fallen
        if self.arrivals:
            further = change_from(self.postures + self.arrivals, mouth)
            fallen = list(map(max, fallen, self._weigh(further, mouth).fallen))
        self.fallen = _followed(self.fallen, fallen)
        self.recovered = _followed(self.recovered, odds.recovered)
        unlikely, ruled_out = sum(fallen) < _UNLIKELY, sum(fallen) < _RULED_OUT
        self.doubt_s = min(max(self.doubt_s + (-5 if unlikely else 1), 0), LOOK_AFTER_S + 10)
        self.steady_s = self.steady_s + 1 if ruled_out else 0
        rising = change.level_mm > 0 > change.tilt_mm * self.uneven_mm  # the corner that is low
        begun = abs(change.tilt_mm) > _BEGUN_MM and not rising
        if self.steady_s > _WINDOW_S // 2 and not (self.found or begun):
            self._advance(seen_s - _WINDOW_S // 2)
        if not self.found and len(self.recent) == _WINDOW_S and np.isfinite(seen_s):
            self._learn_posture(ruled_out and odds.same > _SURE)
        return self._conclude(change)

    def _weigh(self, change: MouthChange, mouth: Mouth) -> Odds:
        tilts_mm = [each.tilt_mm for _, each in self.recent]
        scatter_mm = median(abs(each - median(tilts_mm)) for each in tilts_mm)
        error_mm = hypot(change.tilt_doubt_mm, _LASTING_SHARE * mouth.error_mm, scatter_mm / 2)
        tilt_sd = hypot(_WANDERS_MM[0], error_mm)
        level_sd = hypot(_WANDERS_MM[1], change.level_doubt_mm)

        def likelihood(rise_mm: np.ndarray) -> np.ndarray:
            tilt = (self.scale * change.tilt_mm - _UPWARD * rise_mm) / tilt_sd
            level = (self.scale * change.level_mm - _SINKS * rise_mm) / level_sd
            return ((1 + tilt**2 / _TAILS) * (1 + level**2 / _TAILS)) ** (-(_TAILS + 1) / 2)

        # A corner can recover only if it was plainly low at set-up, and only as far as even.
        was_low = _soft_step(-_UPWARD * self.scale * self.set_up_mm - _SIZES_MM[1])
        can_rise = was_low * _soft_step(1 - _UPWARD * self.uneven_mm - _SIZES_MM)
        rises = likelihood(_SIZES_MM)
        same = likelihood(np.zeros(1))[0, 0]
        fallen = _FALL_ODDS * likelihood(-_SIZES_MM).mean(axis=1)
        recovered = _RECOVERY_ODDS * (can_rise * rises).mean(axis=1)
        total = same + fallen.sum() + recovered.sum() + _SMIRK_ODDS * rises.mean(axis=1).sum()
        return Odds(float(same / total), (fallen / total).tolist(), (recovered / total).tolist())

    def _learn_posture(self, unchanged: bool) -> None:
        """From the oldest recent second, after which a droop would have shown. The drift seen
        before a move is taken out, or a slow droop would be learnt a step at a time."""
        mouth, now = self.recent[0]
        if now.tilt_doubt_mm <= _NEW_POSTURE_MM:
            self.drift = self.change if unchanged and not self.moved else self.drift
            if unchanged and self.steady_s > _WINDOW_S:  # so it was in the postures between, too
                self.postures, self.arrivals = self.postures + self.arrivals, []
        elif unchanged and self.steady_s > _WINDOW_S:
            self.postures.append(mouth.less(self.drift))
        elif self.doubt_s > _WINDOW_S and len(self.arrivals) < _MOST_POSTURES:
            known = self.postures + self.arrivals
            if change_from(known, mouth).tilt_doubt_mm > _NEW_POSTURE_MM:
                self.arrivals.append(mouth.less(self.drift))
        del self.postures[BASELINE_S : len(self.postures) - _MOST_POSTURES]

    def _conclude(self, change: MouthChange) -> Finding | None:
        size_mm = round(abs(self.scale * change.tilt_mm), 1)
        for side, fallen, recovered in zip(SIDES, self.fallen, self.recovered, strict=True):
            if fallen > _SURE:
                self.found[side] = Finding("new_droop", side, size_mm, self.unchanged_s)
                self.arrivals = []
            elif side in self.found and self.steady_s >= _GONE_S:
                return Finding("improved", side, self.found.pop(side).size_mm)
            if recovered > _SURE:
                self.postures = [each.less(_undone(change)) for each in self.postures]
                self.recovered_mm += change.tilt_mm
                self.arrivals, self.recent, self.recovered = [], [], (0.0, 0.0)
                self.drift = MouthChange()
                return Finding("improved", side, size_mm)
        return None

    def _advance(self, seen_s: float) -> None:
        if np.isfinite(seen_s) and not seen_s < self.unchanged_s:
            self.unchanged_s = seen_s


def _undone(change: MouthChange) -> MouthChange:
    return MouthChange(-change.tilt_mm, -change.level_mm)


def _soft_step(over_mm: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(over_mm / 0.6)) / 2


def _followed(beliefs: Pair, now: list[float]) -> Pair:
    left, right = (old + (new - old) / _BELIEF_S for old, new in zip(beliefs, now, strict=True))
    return left, right
