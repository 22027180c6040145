"""Finds the repetitions of one exercise in a stream of readings."""

from math import inf
from statistics import median

from hemiface.face.account.takes import least_s
from hemiface.face.tables.movements import region_of
from hemiface.practice.logic.programme import Exercise
from hemiface.practice.logic.repetition import Repetition, RepetitionUnderWay
from hemiface.practice.logic.signals import Reading
from hemiface.vocabulary import Side

# A movement that never rose this far past the starting threshold was only the resting face
# wavering.
_LEAST_HEIGHT = 1.25
# Among large repetitions, a movement under this share of their size does not count.
_LEAST_SHARE_OF_USUAL = 0.2
# A head takes this long to turn, and until it has, the turn can look like the start of a movement.
_TURN_S = 1.0
# A face lost for less than this is taken to have kept doing what it did.
BRIEF_LOSS_S = 0.6
# If the hold goes on this long after the cue to let go, the resting face itself has changed.
_STUCK_S = 15.0


class RepetitionDetector:
    def __init__(self, exercise: Exercise, number: int) -> None:
        self._exercise, self._number = exercise, number
        # Talking can look like a mouth exercise.
        self._of_mouth = region_of(exercise.movement) == "mouth"
        self.affected: Side | None = None
        self.attempt: RepetitionUnderWay | None = None
        self.confirmed = False  # that the attempt is a repetition
        self._heights_mm: list[float] = []
        self._least_height_mm = 0.0
        self._base_mm = 0.0  # what is left of the last movement, if it was not wholly let go
        self._last_s = self._spoke_s = -inf

    @property
    def stuck(self) -> bool:
        attempt = self.attempt
        return attempt is not None and attempt.lasted_s > self._exercise.hold_s + _STUCK_S

    def step(
        self, reading: Reading, onset_mm: float, speaking: bool, otherwise: bool
    ) -> Repetition | None:
        """`otherwise` says that the face is making another movement."""
        elapsed_s, self._last_s = reading.t_s - self._last_s, reading.t_s
        attempt = self.attempt
        if (otherwise or (speaking and self._of_mouth)) and (attempt is None or attempt.short):
            self._spoke_s = reading.t_s
            self.abandon()
            return None
        if attempt is None:
            self._look_for_start(reading, onset_mm, elapsed_s)
            return None
        if elapsed_s > BRIEF_LOSS_S:
            attempt.excused, elapsed_s = True, 0.0
        attempt.add(reading, elapsed_s)
        attempt.excused |= speaking
        risen_mm = reading.level_mm - self._base_mm
        if attempt.seen_s < _TURN_S and onset_mm > max(
            risen_mm, attempt.height_mm, self._least_height_mm
        ):
            self.abandon()
            return None
        lasted = attempt.lasted_s > least_s(self._exercise.movement)
        self.confirmed |= lasted and attempt.height_mm >= self._least_height_mm
        if not attempt.released:
            return None
        self._base_mm = max(reading.level_mm, 0.0)
        return self._end(attempt)

    def finish(self) -> Repetition | None:
        """Call it when the run ends. A hold that this cuts short is not counted against the
        patient."""
        attempt = self.attempt
        if attempt is None or (attempt.holding and attempt.short):
            self.abandon()
            return None
        return self._end(attempt)

    def abandon(self) -> None:
        self.attempt, self.confirmed = None, False

    def _look_for_start(self, reading: Reading, onset_mm: float, elapsed_s: float) -> None:
        self._base_mm = min(self._base_mm, max(reading.level_mm, 0.0))
        if self._heights_mm:
            onset_mm = max(onset_mm, _LEAST_SHARE_OF_USUAL * median(self._heights_mm))
        if reading.level_mm - self._base_mm >= onset_mm:
            self.attempt = RepetitionUnderWay(self._exercise, reading, self._base_mm, onset_mm)
            self._least_height_mm = _LEAST_HEIGHT * onset_mm
            began_unseen = elapsed_s > BRIEF_LOSS_S
            self.attempt.excused = began_unseen or reading.t_s - self._spoke_s < BRIEF_LOSS_S

    def _end(self, attempt: RepetitionUnderWay) -> Repetition | None:
        confirmed = self.confirmed
        self.abandon()
        # A repetition that was not seen, or was speech, is not failed: it is simply asked for
        # again.
        if not confirmed or (attempt.short and attempt.excused):
            return None
        self._heights_mm.append(attempt.height_mm)
        return attempt.judge(self._number, self.affected)
