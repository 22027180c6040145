"""From a stream of faces to results. The same faces and times always give the same results."""

from itertools import count

from hemiface.analysis.result import Result, Settings
from hemiface.events.blinks import BlinkDetector
from hemiface.events.event import Event
from hemiface.events.involuntary import Context, InvoluntaryDetector
from hemiface.events.movements import MovementDetector
from hemiface.events.recognise import CLOSURES, recognise
from hemiface.events.speech import SpeechDetector
from hemiface.grading.assess import Model
from hemiface.grading.classifier import default_model
from hemiface.grading.live import LiveGrader
from hemiface.grading.performance import Performance
from hemiface.measures.gauge import Gauge
from hemiface.measures.motion import Motion, motion
from hemiface.measures.rest import RestLearner
from hemiface.measures.values import Measures
from hemiface.tracking.face import Face
from hemiface.vocabulary import Side

# After this long with no face, the next one may be someone else's: nothing learnt carries over.
FORGET_AFTER_S = 15.0
# Nothing was held across a hole in the frames longer than this.
_LONGEST_HOLE_S = 1.0
# A movement made further than this from the resting pose is too uncertain to name a side or grade.
_GRADED_WITHIN_DEG = 15.0


class Analyzer:
    """`motion` is the last frame against rest, for callers that need more than the result."""

    def __init__(
        self, settings: Settings = Settings(), model: Model | None = None, first_id: int = 1
    ) -> None:
        self.settings = settings
        self.motion = Motion()
        self._model = model or default_model()
        self._ids = count(first_id)
        self._retaken = False
        self._movements = MovementDetector(self._ids)
        self._face_s: float | None = None
        self._forget()

    @property
    def rest(self) -> Measures | None:
        return self._rest.rest

    @property
    def performance(self) -> Performance | None:
        """The best effort at each movement so far."""
        return self._grader.performance(self.rest) if self.rest else None

    def step(self, face: Face | None, t_s: float) -> Result:
        events = self._note_absence(face, t_s)
        measures = self._gauge.measure(face)
        events += self._blinks.step((measures.left.fissure_mm, measures.right.fissure_mm), t_s)

        old_rest_s = self._rest.taken_s
        self._rest.step(measures, t_s)
        if self._rest.taken_s != old_rest_s:  # what was measured from the old rest is void
            events += self.finish()
            self._grader = LiveGrader(self._model, self.settings.affected)
        rest = self.rest
        self.motion = motion(measures, rest) if rest else Motion()
        if rest:
            events += self._detect(measures, rest, t_s)
        else:
            events += self.finish()

        episode = self._movements.current
        retaken, self._retaken = self._retaken, False
        return Result(
            t_s=t_s,
            measures=measures,
            rest_known=rest is not None,
            rest_retaken=retaken,
            left=self.motion.left,
            right=self.motion.right,
            movement=episode.movement if episode else None,
            affected=self._affected,
            affected_inferred=self._affected is not None and self.settings.affected is None,
            events=tuple(events),
            flags=self._involuntary.flags,
            blinks=self._blinks.blinks,
            closure_gap_mm=self._grader.closure_gap_mm,
            grade=self._grader.grade,
        )

    def retake_rest(self) -> None:
        """Take the next still face as rest, and start the grade again."""
        self._rest.retake()
        self._retaken = True
        self._grader = LiveGrader(self._model, self.settings.affected)

    def take_id(self) -> int:
        """An event id that this analyzer has not used and will not."""
        return next(self._ids)

    def finish(self) -> tuple[Event, ...]:
        """End the episodes that are under way."""
        return (*self._movements.finish(), *self._involuntary.finish())

    @property
    def _affected(self) -> Side | None:
        return self.settings.affected or self._grader.weak_side

    def _detect(self, measures: Measures, rest: Measures, t_s: float) -> list[Event]:
        shown = recognise(self.motion, self._affected)
        if self._speech.step(self.motion, t_s) and shown not in ("brow_raise", *CLOSURES):
            shown = "sentence"
        events = self._movements.step(shown, measures, self.motion, t_s)
        episode = self._movements.current
        if not (episode and episode.peak and _turned_away(episode.peak, rest)):
            self._grader.step(episode, rest)
        context = Context(
            trigger=shown,
            affected=self._affected,
            affected_given=self.settings.affected is not None,
            blinking=self._blinks.under_way,
            noise_mm=self._rest.noise_mm,
            turned_deg=measures.pose.turned_deg(rest.pose),
        )
        return events + self._involuntary.step(self.motion, context, t_s)

    def _note_absence(self, face: Face | None, t_s: float) -> list[Event]:
        absent_s = 0.0 if self._face_s is None else t_s - self._face_s
        events = list(self.finish()) if absent_s > _LONGEST_HOLE_S else []
        if absent_s > FORGET_AFTER_S:
            self._forget()
            self._face_s = None
        if face is not None:
            self._face_s = t_s
        return events

    def _forget(self) -> None:
        self._gauge = Gauge(self.settings.eye_distance_mm)
        self._rest = RestLearner()
        self._blinks = BlinkDetector(self._ids)
        self._speech = SpeechDetector()
        self._involuntary = InvoluntaryDetector(self._ids)
        self._grader = LiveGrader(self._model, self.settings.affected)


def _turned_away(peak: Measures, rest: Measures) -> bool:
    return peak.pose.turned_deg(rest.pose) > _GRADED_WITHIN_DEG
