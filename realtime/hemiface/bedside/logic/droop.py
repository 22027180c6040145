"""A new droop: one corner of the mouth going down from its baseline, and staying there."""

from math import inf, nan
from statistics import median

from msgspec import Struct

from hemiface.bedside.logic.advisory import Finding
from hemiface.bedside.logic.mouth import (
    SAME_POSTURE,
    Mouth,
    MouthBaseline,
    MouthChange,
    middle,
    mouth_of,
    unlike,
)
from hemiface.face.measures.values import Measures
from hemiface.face.tables.limits import BELIEVED_ERRORS
from hemiface.tracking.neutral import EYE_DISTANCE_MM
from hemiface.vocabulary import Side

BASELINE_S = 20  # seconds of a mouth in view
# Once this long has passed, fewer seconds will do for a mouth that is often out of view.
_LATEST_BASELINE_S, _LEAST_BASELINE_S = 27.0, 8
# A little over half of the 3 mm that must be caught.
DROOP_MM = 1.7
# When one corner drops, the mouth as a whole sinks by half its tilt; when the other rises, it
# rises. An error in the head's roll changes only the tilt. So after a change of posture, the mouth
# must also have sunk by this share of the tilt.
_SINKS = 0.2
_SETTLING_MM = 0.5  # the tracker goes on settling long after a change of posture
# In a known posture, these shares of the standard error are added to the tilt that is needed, and
# allowed in the mouth's level.
_TILT_MARGIN, _LEVEL_MARGIN = 0.25, 0.3
# A droop of 4 mm reads as more than the first value. It is ruled out when the tilt is this many
# standard errors below that.
_RULED_OUT_MM, _RULED_OUT_ERRORS = 2.6, 1.5
_UNCHANGED_MM = 0.9
_DOWNWARD: dict[Side, int] = {"left": -1, "right": 1}  # the sign of the tilt
# Healthy resting corners differ by up to about 2 mm.
UNEVEN_MM = 2.5
# Evidence is counted in seconds. Each that shows a droop adds one, and each that does not takes
# away more.
_PROOF_S, _DISPROOF_S, _FADE_S = 10.0, 2.0, 0.1
_DOUBTFUL_S = 0.5  # for a droop that posture could explain, once half of the evidence is in
_SIZED_OVER_S = 25
_MOST_PROOF_S = 60.0  # a cap on the evidence, so that half a minute of an even mouth ends a droop
_SETTLE_S = 6  # in a new posture, before it is learnt
# After this long, a change is taken as the mouth's new rest, as when the baseline was taken with
# the jaw slack.
_LONGEST_SMILE_S = 30
_RECENT_S = 9
# A nurse is asked to look when a droop could not be ruled out for this long.
_UNCLEAR_S, _CLEAR_WORTH = 15, 3
_STEADY_S = 3  # in a new posture, before a droop can be ruled out there


class DroopWatch(Struct):
    baseline: MouthBaseline | None = None
    unchanged_s: float = nan  # when the mouth was last seen as at baseline
    proof_s: dict[Side, float] = {}
    found: dict[Side, Finding] = {}
    frames: list[Mouth] = []  # of the second under way
    second_s: float = 0.0
    first_s: float = nan
    unplaced: list[Mouth] = []  # seconds of the mouth that are waiting to become the baseline
    held: list[Mouth] = []  # the last seconds, all in one posture
    smiling_s: int = 0
    visited: list[Mouth] = []  # postures taken since the mouth was last unchanged in a known one
    unclear_s: int = 0
    unsure: bool = False  # the posture is too new to tell whether the mouth has changed
    recent: list[MouthChange] = []
    sizes_mm: list[float] = []  # of the last seconds that showed a droop
    scale: float = 1.0  # the patient's millimetres to the average face's

    @property
    def learnt(self) -> float:
        """How much of the baseline has been learnt, from 0 to 1."""
        return 1.0 if self.baseline else len(self.unplaced) / BASELINE_S

    @property
    def change(self) -> MouthChange:
        """The change from baseline, over the last seconds spent in a known posture."""
        return MouthChange(*map(median, zip(*(each[:2] for each in self.recent), strict=True)))

    @property
    def uneven_mm(self) -> float:
        """How far the left corner stood above the right at baseline."""
        return self.scale * self.baseline.postures[0].tilt_mm if self.baseline else nan

    def step(self, measures: Measures, t_s: float, vouched_s: float) -> None:
        """`vouched_s` is when the picture was last known to be alive, and of this patient."""
        if t_s - self.second_s >= 1 - 1e-6:
            if self.frames:
                self._second(middle(self.frames), min(self.second_s, vouched_s))
            self.frames, self.second_s = [], t_s
        if mouth := mouth_of(measures):
            self.frames.append(mouth)
            self.scale = measures.eye_distance_mm / EYE_DISTANCE_MM

    def trust_posture(self) -> None:
        """A nurse has looked, and the mouth as it lies now is as usual."""
        if self.baseline and self.held:
            self.baseline.trust(middle(self.held))
            self.recent, self.visited, self.unclear_s, self.unsure = [], [], 0, False

    @property
    def unclear(self) -> bool:
        """Whether a droop has not been ruled out for some seconds."""
        return self.unclear_s > _STEADY_S

    @property
    def moved(self) -> bool:
        """Whether the patient lies in a posture that is not known."""
        if self.baseline is None or not self.held:
            return False
        return self.baseline.compare(middle(self.held)).unlike >= SAME_POSTURE

    def _second(self, mouth: Mouth, seen_s: float) -> None:
        baseline = self.baseline
        if baseline is None:
            self._learn(mouth, seen_s)
            return
        alike = (each for each in self.held if unlike(each, mouth) < SAME_POSTURE)
        self.held = [*alike, mouth][-_RECENT_S:]
        self.smiling_s = self.smiling_s + 1 if baseline.smiling(mouth) else 0
        if 0 < self.smiling_s < _LONGEST_SMILE_S:
            return
        change, further = baseline.compare(mouth), baseline.since_arrival(mouth)
        for side in _DOWNWARD:
            self._weigh(side, change, further)
        nearest = further or change
        if nearest.unlike < SAME_POSTURE:
            self.recent = [*self.recent, nearest][-_RECENT_S:]
        elif len(self.held) >= _SETTLE_S and not self.found:
            baseline.arrive(middle(self.held), self.change)
            self.visited = [*self.visited, middle(self.held)][-_RECENT_S:]
        self._vouch(baseline, change, further, seen_s)

    def _learn(self, mouth: Mouth, seen_s: float) -> None:
        if not self.unplaced:
            self.first_s = self.second_s
        self.unplaced.append(mouth)
        late = self.second_s - self.first_s >= _LATEST_BASELINE_S
        if len(self.unplaced) >= (_LEAST_BASELINE_S if late else BASELINE_S):
            self.baseline, self.unplaced = MouthBaseline.of(self.unplaced), []
            self._advance(seen_s)

    def _advance(self, seen_s: float) -> None:
        if seen_s > -inf and not seen_s < self.unchanged_s:
            self.unchanged_s = seen_s

    def _vouch(
        self, baseline: MouthBaseline, now: MouthChange, further: MouthChange | None, seen_s: float
    ) -> None:
        usual = baseline.compare(middle(self.held))
        known = now.unlike < SAME_POSTURE
        sinking_mm = abs(further.tilt_mm) if further and further.level_mm < 0 else 0.0
        steady = known or (len(self.held) >= _STEADY_S and self._rules_out(usual))
        clear = steady and self._rules_out(now) and sinking_mm < DROOP_MM
        step_s = -_CLEAR_WORTH if clear else 1
        self.unclear_s = min(max(self.unclear_s + step_s, 0), _UNCLEAR_S)
        self.unsure = self.unclear_s > 0 if self.unsure else self.unclear_s == _UNCLEAR_S
        tilts_mm = abs(now.tilt_mm), abs(self.change.tilt_mm), sinking_mm
        proving = any(self.proof_s.values())
        if not clear or self.unsure or proving or max(tilts_mm) >= _UNCHANGED_MM:
            return
        self._advance(seen_s)
        if known and len(self.held) >= _SETTLE_S and seen_s > -inf:
            # The mouth was unchanged both before and after these postures, so they can be trusted.
            # Its small drift meanwhile is taken out, or a slow droop would be learnt a step at a
            # time.
            for each in self.visited:
                if abs(baseline.compare(each).tilt_mm) < DROOP_MM:
                    baseline.trust(each._replace(tilt_mm=each.tilt_mm - self.change.tilt_mm))
            self.visited = []

    def _rules_out(self, change: MouthChange) -> bool:
        """Whether a droop would have shown."""
        tilt_mm = abs(change.tilt_mm) * self.scale
        sunk_mm = max(0.0, -change.level_mm) / 2 * min(1.0, change.doubt_mm)
        most_mm = tilt_mm + sunk_mm + _RULED_OUT_ERRORS * change.doubt_mm
        return tilt_mm < DROOP_MM and most_mm < _RULED_OUT_MM

    def _weigh(self, side: Side, change: MouthChange, further: MouthChange | None) -> None:
        lower_mm = _DOWNWARD[side] * change.tilt_mm * self.scale
        # A new posture disturbs the mouth's level too, so the larger the tilt, the less the level
        # must confirm it.
        plain_mm = max(lower_mm - BELIEVED_ERRORS * change.doubt_mm, 0.0)
        risen_mm = _LEVEL_MARGIN * change.doubt_mm + min(change.doubt_mm, 1.0) * plain_mm / 2
        down = lower_mm >= DROOP_MM and change.level_mm < risen_mm
        shown = down and lower_mm >= DROOP_MM + _TILT_MARGIN * change.doubt_mm
        if further and not shown:
            more_mm = _DOWNWARD[side] * further.tilt_mm * self.scale
            if more_mm >= DROOP_MM and -further.level_mm > _SINKS * more_mm:
                down, lower_mm = True, more_mm
                shown = more_mm >= DROOP_MM + max(further.unlike, _SETTLING_MM)
        proof_s = self.proof_s.get(side, 0.0)
        if shown:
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
            self.visited = []
