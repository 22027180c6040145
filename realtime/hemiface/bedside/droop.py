"""A new droop: one corner of the mouth going down from its baseline, and staying there."""

from math import nan
from statistics import median

from msgspec import Struct

from hemiface.bedside.advisory import Finding
from hemiface.bedside.mouth import SAME_MM, Baseline, Change, Mouth, doubt_mm, middle, mouth_of
from hemiface.measures.neutral import EYE_DISTANCE_MM
from hemiface.measures.values import Measures
from hemiface.vocabulary import SIDES, Side

BASELINE_S = 20  # of a mouth in view
# A mouth that is often out of view makes do with fewer seconds, once this long has passed.
_LATEST_BASELINE_S, _LEAST_BASELINE_S = 27.0, 8
# A little over half of the 3 mm that must be caught.
DROOP_MM = 1.7
# One corner going down lowers the mouth as a whole by half its tilt; the other going up raises it.
# An error in the head's roll leaves it be, so in a learnt posture this share of the tilt must show.
_SINKS = 0.2
_MOVED_DOUBT_MM = 0.5  # the tracker goes on settling long after a posture has been learnt
_UNCHANGED_MM = 0.9
# Healthy resting corners differ by up to about 2 mm.
UNEVEN_MM = 2.5
# Each second that shows a droop adds one; each that shows none takes away more.
_PROOF_S, _DISPROOF_S, _FADE_S = 10.0, 2.0, 0.1
_DOUBTFUL_S = 0.5  # for one that posture could explain, once the proof is half made
_SIZED_OVER_S = 25
_MOST_PROOF_S = 60.0  # so that it takes half a minute of an even mouth to end one
_SETTLE_S = 6  # in a new posture, before it is learnt
# Past this it is how the mouth now rests, as when the baseline was taken with the jaw slack.
_LONGEST_SMILE_S = 30
_RECENT_S = 9


class DroopWatch(Struct):
    baseline: Baseline | None = None
    unchanged_s: float = nan  # when the mouth was last seen as at baseline
    proof_s: dict[Side, float] = {}
    found: dict[Side, Finding] = {}
    frames: list[Mouth] = []  # of the second under way
    second_s: float = 0.0
    first_s: float = nan
    unplaced: list[Mouth] = []  # seconds that are to become the baseline, or a new posture
    smiling: list[Mouth] = []
    recent: list[Change] = []
    sizes_mm: list[float] = []  # of the last seconds that showed a droop
    scale: float = 1.0  # the patient's millimetres to the average face's

    @property
    def learnt(self) -> float:
        """From 0 to 1."""
        return 1.0 if self.baseline else len(self.unplaced) / BASELINE_S

    @property
    def change(self) -> Change:
        """From baseline, over the last seconds spent in a known posture."""
        return Change(*map(median, zip(*(each[:2] for each in self.recent), strict=True)))

    @property
    def uneven_mm(self) -> float:
        """How far the left corner stood above the right at baseline."""
        return self.scale * self.baseline.postures[0].tilt_mm if self.baseline else nan

    def step(self, measures: Measures, t_s: float) -> None:
        if t_s - self.second_s >= 1 - 1e-6:
            if self.frames:
                self._second(middle(self.frames))
            self.frames, self.second_s = [], t_s
        if mouth := mouth_of(measures):
            self.frames.append(mouth)
            self.scale = measures.eye_distance_mm / EYE_DISTANCE_MM

    def _second(self, mouth: Mouth) -> None:
        if self.baseline is None:
            self._learn(mouth)
        elif change := self.baseline.compare(mouth):
            self.smiling = []
            self._weigh(change)
            self.baseline.note_turn(mouth)
            self._place(self.baseline, mouth, change)
        else:
            self.smiling.append(mouth)
            if len(self.smiling) >= _LONGEST_SMILE_S:
                self.baseline.add(middle(self.smiling[:_SETTLE_S]), self.change, trusted=True)
                self.smiling = []

    def _learn(self, mouth: Mouth) -> None:
        if not self.unplaced:
            self.first_s = self.second_s
        self.unplaced.append(mouth)
        late = self.second_s - self.first_s >= _LATEST_BASELINE_S
        if len(self.unplaced) >= (_LEAST_BASELINE_S if late else BASELINE_S):
            self.baseline, self.unplaced = Baseline.of(self.unplaced), []
            self.unchanged_s = self.second_s

    def _place(self, baseline: Baseline, mouth: Mouth, change: Change) -> None:
        if change.doubt_mm < SAME_MM:
            self.recent, self.unplaced = [*self.recent, change][-_RECENT_S:], []
            return
        self.unplaced = [*(m for m in self.unplaced if doubt_mm(m, mouth) < SAME_MM), mouth]
        if len(self.unplaced) >= _SETTLE_S:
            baseline.add(middle(self.unplaced), self.change)
            self.unplaced = []
        del self.unplaced[: -2 * _SETTLE_S]

    def _weigh(self, change: Change) -> None:
        margin_mm = max(change.doubt_mm, _MOVED_DOUBT_MM * change.moved)
        for side, sign in zip(SIDES, (-1, 1), strict=True):
            lower_mm = sign * change.tilt_mm * self.scale
            proof_s = self.proof_s.get(side, 0.0)
            down = lower_mm >= DROOP_MM and change.level_mm < 0
            sunk = not change.moved or -change.level_mm > _SINKS * lower_mm
            if down and sunk and lower_mm - margin_mm >= DROOP_MM:
                proof_s += 1
                self.sizes_mm = [*self.sizes_mm, lower_mm][-_SIZED_OVER_S:]
            elif down and proof_s >= _PROOF_S / 2:
                proof_s += _DOUBTFUL_S
            elif lower_mm + change.doubt_mm / 2 < _UNCHANGED_MM:
                proof_s -= _DISPROOF_S
            elif side not in self.found:
                proof_s -= _FADE_S
            self.proof_s[side] = proof_s = min(max(proof_s, 0.0), _MOST_PROOF_S)
            if proof_s == 0:
                self.found.pop(side, None)
            elif proof_s >= _PROOF_S:
                size_mm = round(median(self.sizes_mm), 1)
                self.found[side] = Finding("new_droop", side, size_mm, self.unchanged_s)
        tilts_mm = abs(change.tilt_mm) + change.doubt_mm / 2, abs(self.change.tilt_mm)
        if max(tilts_mm) < _UNCHANGED_MM and not any(self.proof_s.values()):
            self.unchanged_s = self.second_s
