"""The coach in the analysis process: it sees every frame, sounds the cues and stores the
repetitions."""

from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime
from math import inf, nan
from typing import Literal

from msgspec import Struct
from msgspec.msgpack import decode
from msgspec.structs import replace

from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Result
from hemiface.live.capture.frame import Frame
from hemiface.live.modes import Context, Mode
from hemiface.live.plan import Plan
from hemiface.live.sound.speaker import Speaker
from hemiface.live.sound.voice import Voice
from hemiface.practice.logic.adherence import PrescribedItem, parts_done
from hemiface.practice.logic.coach import Coach
from hemiface.practice.logic.feedback import Feedback
from hemiface.practice.logic.programme import Programme
from hemiface.practice.logic.progress import Practice
from hemiface.practice.logic.progress_summary import ProgressSummary, progress_summary
from hemiface.practice.logic.repetition import Repetition
from hemiface.practice.narration import PHRASES, CoachNarrator
from hemiface.practice.prompts import standing_phrases
from hemiface.practice.storage.practice import OUTCOME, PROGRAMME, REPETITION, practice_of
from hemiface.store.recorder import recorder_of
from hemiface.store.recording import Recording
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
    standing: ProgressSummary | None = None  # once it is over, for a patient with a code


class PracticeResult(Struct, frozen=True):
    """What the run's summary holds under "practice"."""

    repetitions: tuple[Repetition, ...]
    flaccid: bool
    silence: str | None
    parts: tuple[PrescribedItem, ...] = ()
    standing: ProgressSummary | None = None


class Coaching(Struct, frozen=True):
    """What a live run is asked to coach."""

    programme: Programme
    linger: bool = False  # the run goes on after the programme, for a window to show the summary
    speaker: Callable[[], Speaker] = Speaker
    spoken: bool = True

    def __post_init__(self) -> None:
        if not self.programme.items:
            raise HemifaceError(
                f"The programme {self.programme.name!r} has no exercises or steps: a therapist "
                "can add some with `hemiface programme`."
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
        self._given_side = context.settings.affected
        self._core, self._coach = context.core, Coach(plan.programme)
        self._recorder = recorder_of(context)
        self._recorder.put(PROGRAMME, plan.programme.without_words())
        self._started_at = datetime.now().astimezone()
        # Practice that was kept with no code may be several people's, so it is not used.
        patient = self._recorder.state().patient
        self._earlier = practice_of(patient) if patient else None
        self._standing: ProgressSummary | None = None
        self._open = ExitStack()
        self._speaker = self._open.enter_context(plan.speaker())
        self._voice = Voice(self._speaker, PHRASES)
        self._narrator = CoachNarrator(plan.programme) if plan.spoken else None
        if plan.spoken:
            self._open.enter_context(self._voice)
        self._stored = {REPETITION: 0, OUTCOME: 0}
        self._t_s = self._captured_at = nan
        self._ends_s = inf

    def step(self, frame: Frame, face: Face | None, result: Result) -> None:
        self._t_s, self._captured_at = frame.t_s, frame.captured_at
        self._affected = result.affected or self._affected  # a new rest forgets the inferred side
        self._advance(frame.t_s)

    def idle(self, t_s: float) -> None:
        self._advance(t_s)

    def command(self, body: bytes) -> None:
        command = decode(body, type=PracticeCommand)
        if command == "skip":
            self._coach.skip()
        elif command == "finish":
            self._coach.finish()
        else:
            self._coach.paused = command == "pause"

    def state(self) -> PracticeState:
        others = (self._speaker.problem, self._t_s, self._captured_at, self._standing)
        return PracticeState(self._coach.feedback, self._last, *others)

    def close(self) -> PracticeResult:
        with self._open:
            self._coach.finish()
            self._store()
            practice = self._practice()
            return PracticeResult(
                practice.repetitions,
                self._coach.flaccid,
                self._speaker.problem,
                parts_done(self._coach.programme, [practice]),
                self._standing or self._sum_up(),
            )

    @property
    def _last(self) -> Repetition | None:
        return self._coach.repetitions[-1] if self._coach.repetitions else None

    def _advance(self, t_s: float) -> None:
        coach, voice = self._coach, self._voice
        coach.talking = voice.talking
        feedback = coach.step(self._core.analyzer.account, t_s, self._affected)
        self._speaker.tone(feedback.tone)
        for cue in feedback.cues:
            self._speaker.chime(cue)
        if self._narrator:
            voice.say(*self._narrator.step(feedback, self._last, t_s, coach.talking))
        self._store()  # before the screen counts it
        if coach.done and self._ends_s == inf:
            self._ends_s = t_s + (0 if self._speaker.problem else _LAST_CHIME_S)
            self._standing = self._sum_up()
            if self._narrator and self._standing and self._standing.measured:
                voice.say(standing_phrases(self._standing))
        self.done = not self._linger and t_s >= self._ends_s and not voice.talking

    def _practice(self) -> Practice:
        coach = self._coach
        made, outcomes = tuple(coach.repetitions), tuple(coach.outcomes)
        return Practice(self._started_at, self._given_side, made, coach.programme, outcomes)

    def _sum_up(self) -> ProgressSummary | None:
        if self._earlier is None:
            return None
        return progress_summary([*self._earlier, self._practice()], self._started_at.date())

    def _store(self) -> None:
        for name, log in ((REPETITION, self._coach.repetitions), (OUTCOME, self._coach.outcomes)):
            for document in log[self._stored[name] :]:
                self._recorder.put(name, document)
            self._stored[name] = len(log)
