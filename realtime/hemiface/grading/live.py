"""A provisional grade from the movements that a patient happens to make."""

from msgspec.structs import replace

from hemiface.events.movements import Episode
from hemiface.events.recognise import CLOSURES, Pair
from hemiface.grading.assess import Model, assess
from hemiface.grading.estimate import Grade
from hemiface.grading.performance import TESTS, Performance
from hemiface.measures.motion import Motion, motion
from hemiface.measures.values import Measures
from hemiface.vocabulary import Movement, Side

# A patient can change within a visit, so an old best effort gives way to any new attempt.
_STALE_S = 300.0
# The grade shown stays until another is this much likelier.
_STEADY_MARGIN = 0.1

NOTHING_SEEN = Grade(
    needs=tuple(tests[0] for tests in TESTS.values()), reason="The resting face is not known yet."
)


class LiveGrader:
    """Keeps the best effort at each movement. The grade changes only when a movement ends."""

    def __init__(self, model: Model, affected: Side | None) -> None:
        self.grade = NOTHING_SEEN
        self.weak_side: Side | None = None
        self.closure_gap_mm: Pair = (float("nan"),) * 2
        self._model, self._affected = model, affected
        self._best: dict[Movement, tuple[float, float, Motion]] = {}  # effort, when, peak
        self._considered: Measures | None = None
        self._changed = True

    def step(self, episode: Episode | None, rest: Measures) -> None:
        if episode is None:
            if self._changed:
                self._regrade(rest)
        elif episode.peak is not None and episode.peak is not self._considered:
            self._considered = episode.peak
            self._offer(episode, motion(episode.peak, rest), rest)

    def performance(self, rest: Measures) -> Performance:
        return Performance(rest, {movement: peak for movement, (*_, peak) in self._best.items()})

    def _offer(self, episode: Episode, peak: Motion, rest: Measures) -> None:
        movement = episode.movement
        if movement in CLOSURES:
            self.closure_gap_mm = peak.fissure_mm
        if not Performance(rest, {movement: peak}).seen(movement):
            return
        best = self._best.get(movement)
        if best is None or episode.peak_effort > best[0] or episode.peak_s - best[1] > _STALE_S:
            self._best[movement] = (episode.peak_effort, episode.peak_s, peak)
            self.weak_side = self.performance(rest).weak_side()
            self._changed = True

    def _regrade(self, rest: Measures) -> None:
        self._changed = False
        shown, grade = self.grade, assess(self.performance(rest), self._model, self._affected)
        if shown.house_brackmann and grade.house_brackmann and grade.probabilities:
            old = grade.probabilities[shown.house_brackmann - 1]
            new = grade.probabilities[grade.house_brackmann - 1]
            if new - old < _STEADY_MARGIN and shown.affected == grade.affected:
                grade = replace(grade, house_brackmann=shown.house_brackmann)
        self.grade = grade
