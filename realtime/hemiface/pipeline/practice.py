"""The coach in the analysis process: it hears every frame, sounds the cues and keeps the score."""

from collections.abc import Callable
from contextlib import ExitStack
from math import inf, nan
from typing import Literal

from msgspec import Struct
from msgspec.msgpack import decode
from msgspec.structs import replace

from hemiface.analysis.result import Result
from hemiface.capture.frame import Frame
from hemiface.coaching.coach import Coach
from hemiface.coaching.feedback import Feedback
from hemiface.coaching.programme import Programme
from hemiface.coaching.repetition import Repetition
from hemiface.errors import HemifaceError
from hemiface.measures.values import Measures
from hemiface.pipeline.modes import Context, Mode
from hemiface.pipeline.plan import Plan
from hemiface.pipeline.recorder import recorder_of
from hemiface.pipeline.recording import Recording
from hemiface.sessions.practice import PROGRAMME, REPETITION
from hemiface.sound.speaker import Speaker
from hemiface.tracking.face import Face

PRACTICE = "practice"  # the mode's name
_LAST_CHIME_S = 2.5

PracticeCommand = Literal["pause", "resume", "skip", "finish"]


class PracticeState(Struct, frozen=True):
    feedback: Feedback = Feedback()
    last: Repetition | None = None
    silence: str | None = None  # why there is no sound
    t_s: float = nan
    captured_at: float = nan  # of the frame that the feedback is about


class PracticeResult(Struct, frozen=True):
    """What the run's summary holds under "practice"."""

    repetitions: tuple[Repetition, ...]
    flaccid: bool
    silence: str | None


class Coaching(Struct, frozen=True):
    """What a live run is asked to coach."""

    programme: Programme
    linger: bool = False  # the run goes on after the programme, for a window to show the summary
    speaker: Callable[[], Speaker] = Speaker

    def __post_init__(self) -> None:
        if not self.programme.exercises:
            raise HemifaceError(
                f"The programme {self.programme.name!r} has no exercises, as is right for a face "
                "that does not move yet: a therapist can prescribe some with `hemiface programme`."
            )

    def __call__(self, context: Context) -> "PracticeMode":
        return PracticeMode(context, self)


def practice_plan(camera: Plan, recording: Recording, coaching: Coaching) -> Plan:
    """The camera's plan, made into a practice run. The programme may name the affected side."""
    given, written = camera.settings.affected, coaching.programme.affected
    if given and written and given != written:
        raise HemifaceError(
            f"The programme is for the {written} side, but the affected side is given as {given}: "
            "correct one of them."
        )
    settings = replace(camera.settings, affected=given or written)
    return replace(camera, settings=settings, modes=(recording, coaching))


class PracticeMode(Mode):
    name = PRACTICE

    def __init__(self, context: Context, plan: Coaching) -> None:
        self._linger, self._affected = plan.linger, context.settings.affected
        self._coach = Coach(plan.programme)
        self._recorder = recorder_of(context)
        self._recorder.put(PROGRAMME, plan.programme)
        self._open = ExitStack()
        self._speaker = self._open.enter_context(plan.speaker())
        self._stored = 0
        self._t_s = self._captured_at = nan
        self._ends_s = inf

    def step(self, frame: Frame, face: Face | None, result: Result) -> None:
        self._t_s, self._captured_at = frame.t_s, frame.captured_at
        self._affected = result.affected
        self._advance(result.measures, frame.t_s)

    def idle(self, t_s: float) -> None:
        self._advance(Measures(), t_s)

    def command(self, body: bytes) -> None:
        command = decode(body, type=PracticeCommand)
        if command == "skip":
            self._coach.skip()
        elif command == "finish":
            self._coach.finish()
        else:
            self._coach.paused = command == "pause"

    def state(self) -> PracticeState:
        coach = self._coach
        last = coach.repetitions[-1] if coach.repetitions else None
        silence = self._speaker.problem
        return PracticeState(coach.feedback, last, silence, self._t_s, self._captured_at)

    def close(self) -> PracticeResult:
        with self._open:
            self._coach.finish()
            self._store()
            flaccid = self._coach.feedback.phase == "flaccid"
            return PracticeResult(tuple(self._coach.repetitions), flaccid, self._speaker.problem)

    def _advance(self, measures: Measures, t_s: float) -> None:
        feedback = self._coach.step(measures, t_s, self._affected)
        self._speaker.tone(feedback.tone)
        for cue in feedback.cues:
            self._speaker.chime(cue)
        self._store()  # before the screen counts it
        if self._coach.done and not self._linger:
            self._ends_s = min(self._ends_s, t_s + (0 if self._speaker.problem else _LAST_CHIME_S))
            self.done = t_s >= self._ends_s

    def _store(self) -> None:
        for repetition in self._coach.repetitions[self._stored :]:
            self._recorder.put(REPETITION, repetition)
            self._stored += 1
