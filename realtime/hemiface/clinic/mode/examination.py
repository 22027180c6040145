"""The guided examination, as a mode of the analysis process."""

from contextlib import ExitStack
from datetime import datetime
from math import ceil, inf
from typing import TYPE_CHECKING

from msgspec.msgpack import decode
from msgspec.structs import replace

from hemiface.clinic.logic.guide import Guide, Prompt
from hemiface.clinic.logic.protocol import Protocol
from hemiface.clinic.logic.record import VERSION, Examination, graded
from hemiface.clinic.mode import prompts
from hemiface.clinic.mode.messages import EXAM, ExamOptions, ExamState, Redo, Skip
from hemiface.clinic.storage.examination import EXAMINATION
from hemiface.face.account.observations import Observation
from hemiface.face.account.takes import Take
from hemiface.face.analysis.result import Result
from hemiface.face.grading.classifier import MosaicModel, open_classifier
from hemiface.face.grading.mosaic import MosaicTile, tile
from hemiface.face.tables.movements import CLOSURES, family
from hemiface.live.capture.frame import Frame
from hemiface.live.modes import Context, Mode
from hemiface.live.sound.speaker import Speaker
from hemiface.live.sound.voice import Voice
from hemiface.store.recorder import recorder_of
from hemiface.tracking.face import Face
from hemiface.vocabulary import Movement

if TYPE_CHECKING:
    from hemiface.live.modes import Context, Mode
_LASTING_S, _REMIND_S = 1.0, 10.0  # before a fault in the framing is mentioned, and again
_TILES_KEPT_S = 20.0  # longer than any pose
_TILE_EVERY_S = 0.1
_LAST_WORDS_S = 6.0


class Examine(ExamOptions, frozen=True):
    """Makes the mode, in the analysis process. Put it in `Plan.modes`, after the recording."""

    def __call__(self, context: "Context") -> "Mode":
        from hemiface.clinic.mode.examination import ExamMode  # only the analysis process loads it

        return ExamMode(context, self)


class ExamNarrator:
    def __init__(self, protocol: Protocol) -> None:
        self._protocol = protocol
        self._before = Prompt("finished")
        self._advise_s = inf

    def step(self, prompt: Prompt, t_s: float, talking: bool) -> tuple[tuple[str, ...], bool]:
        """Phrases, and whether they cut off what is being said."""
        before, self._before = self._before, prompt
        if prompt.framing != before.framing:
            self._advise_s = inf if prompt.framing == "ok" else t_s + _LASTING_S
        if (prompt.phase, prompt.movement) != (before.phase, before.movement):
            phrases = self._entering(before, prompt)
            return phrases, bool(phrases)
        if talking:
            return (), False
        if prompt.phase == "hold" and prompt.movement not in ("rest", "sentence"):
            hold_s = self._protocol.pose(prompt.movement).hold_s
            left, was = (ceil((1 - each.held) * hold_s) for each in (prompt, before))
            return prompts.NUMBERS[left - 1 : left] if 0 < left < was else (), False
        if prompt.phase in ("framing", "ask") and t_s >= self._advise_s:
            self._advise_s = inf if prompt.framing == "eye_covered" else t_s + _REMIND_S
            return (prompts.ADVICE[prompt.framing],), False
        return (), False

    def _entering(self, before: Prompt, prompt: Prompt) -> tuple[str, ...]:
        movement, same = prompt.movement, prompt.movement == before.movement
        if prompt.phase == "ask" and before.phase == "hold" and same:  # it was only a twitch
            return ()
        if prompt.phase == "hold" and movement != "rest":
            return () if movement == "sentence" else (prompts.HOLD_IT,)
        # Also when the pose was skipped, or another is asked for in its place.
        were_shut = before.movement in CLOSURES and before.phase in ("ask", "hold")
        opening = (prompts.OPEN_AND_RELAX,) * were_shut
        match prompt.phase:
            case "relax":
                return opening or (prompts.RELAX,)
            case "framing":
                return *opening, prompts.LOOK
            case "finished":
                return *opening, prompts.FINISHED
        return (
            *opening,
            *[prompts.AGAIN] * prompt.again,
            self._protocol.pose(movement).say,
            *[prompts.UNTIL_THE_CHIME] * (movement in CLOSURES),
        )


class ExamMode(Mode):
    """It makes the sounds itself, so that they are heard with or without a window."""

    name = EXAM

    def __init__(
        self,
        context: Context,
        plan: ExamOptions,
        speaker: Speaker | None = None,
        voice: Voice | None = None,
    ) -> None:
        self._context, self._plan = context, plan
        self._model = open_classifier(plan.model)
        self._guide = Guide(plan.protocol, plan.live)
        self._recorder = recorder_of(context)
        self._started_at = plan.taken_at or datetime.now().astimezone()
        self._open = ExitStack()
        if speaker is None and plan.live:
            speaker = self._open.enter_context(Speaker())
            voice = self._open.enter_context(Voice(speaker, prompts.PHRASES))
        self._speaker, self._voice = speaker, voice
        self._narrator = ExamNarrator(plan.protocol)
        self._ends_s = inf
        self._prompt = Prompt()
        self._stored, self._fault = 0, ""
        self._examination: Examination | None = None
        self._recent_tiles: dict[float, MosaicTile] = {}
        self._peak_tiles: dict[float, MosaicTile] = {}

    def step(self, frame: Frame, face: Face | None, result: Result) -> None:
        self._guide.step(self._context.core.analyzer.account)
        if face and isinstance(self._model, MosaicModel):
            self._keep_tile(frame, face)
        self._follow()
        if self._voice:
            self._voice.say(*self._narrator.step(self._prompt, frame.t_s, self._voice.talking))
            self._guide.talking = self._voice.talking
        if self._prompt.phase == "finished" and self._plan.ends_run and self._plan.live:
            self._ends_s = min(self._ends_s, frame.t_s + _LAST_WORDS_S)
            self.done = not self._guide.talking or frame.t_s >= self._ends_s

    def command(self, body: bytes) -> None:
        command = decode(body, type=Redo | Skip)
        if isinstance(command, Skip):
            self._guide.skip()
        elif command.movement in self._plan.protocol.movements:
            self._guide.redo(command.movement)
        self._follow()

    def state(self) -> ExamState:
        outcomes = tuple(map(self._guide.outcome, self._plan.protocol.movements))
        sound = self._speaker.problem if self._speaker else None
        prompt = replace(self._prompt, advice=prompts.advice(self._prompt))
        return ExamState(prompt, outcomes, self._stored, self._fault, sound or "")

    def close(self) -> Examination | None:
        """An examination that was cut short is kept as far as it went, and a video is read to
        its end."""
        with self._open:
            if self._prompt.phase != "finished" or not self._plan.live:
                self._store()
        return self._examination

    def _follow(self) -> None:
        before, self._prompt = self._prompt, self._guide.prompt
        now = self._prompt
        if (now.phase, now.movement) == (before.phase, before.movement):
            return
        if now.phase == "finished":
            self._store()
        if self._speaker is None:
            return
        # With their eyes shut, the patient can only be guided by sound.
        if before.movement in CLOSURES and before.phase in ("ask", "hold") and now.phase != "hold":
            if now.phase != "ask" or now.movement != before.movement:
                self._speaker.chime("open_eyes")
        elif now.phase == "relax":
            self._speaker.chime("release")
        if now.phase == "finished":
            self._speaker.chime("done")
        elif now.phase == "hold":
            self._speaker.chime("hold")
        elif now.phase == "ask" and (before.phase, before.movement) != ("hold", now.movement):
            self._speaker.chime("notice" if now.again else "start")

    def _store(self) -> None:
        protocol, followed = self._plan.protocol, self._prompt.phase == "finished"
        takes, notes = tuple(self._guide.takes.values()), []
        observed: tuple[Observation, ...] = ()
        if not self._plan.live:
            takes, observed = self._recognised(followed)
            if not followed:
                notes.append("The video did not follow the prompts, so its poses were recognised.")
        examination = Examination(
            taken_at=self._started_at,
            asked=protocol.movements,
            takes=takes,
            patient=self._recorder.state().patient,
            source=self._context.source,
            protocol=protocol.name,
            given_side=self._context.settings.affected,
            notes=(*notes, *self._plan.notes),
            prompted=self._plan.live or followed,
            observed=observed,
            doubts=self._context.core.analyzer.last_unprompted.doubts,
        )
        tiles = {m: self._tile_at(take.peak_s) for m, take in examination.done.items()}
        seen: dict[Movement, MosaicTile] = {
            m: each for m, each in tiles.items() if each is not None
        }
        self._examination = graded(examination, self._model, seen)
        if self._recorder.put(EXAMINATION, self._examination, VERSION):
            self._stored += 1
        else:
            self._fault = self._recorder.state().warning

    def _recognised(self, followed: bool) -> tuple[tuple[Take, ...], tuple[Observation, ...]]:
        """A video is read as `grade` would read it. One that followed the protocol was asked for
        each movement, so a one-sided one needs no repeat."""
        unprompted = self._context.core.analyzer.last_unprompted
        if not followed:
            return unprompted.takes, unprompted.observed
        seen = {family(take.movement) for take in unprompted.takes}
        asked = (take for take in self._guide.takes.values() if family(take.movement) not in seen)
        return (*unprompted.takes, *asked), ()

    def _keep_tile(self, frame: Frame, face: Face) -> None:
        """Keeps recent pictures in memory only, since a pose's peak is known only afterwards."""
        if frame.t_s - max(self._recent_tiles, default=-_TILE_EVERY_S) >= _TILE_EVERY_S:
            recent = self._recent_tiles.items()
            self._recent_tiles = {t: each for t, each in recent if frame.t_s - t < _TILES_KEPT_S}
            self._recent_tiles[frame.t_s] = tile(frame.picture, face)
        unprompted = self._context.core.analyzer.last_unprompted
        peaks_s = [take.peak_s for take in (*self._guide.takes.values(), *unprompted.takes)]
        self._peak_tiles = {t: each for t in peaks_s if (each := self._tile_at(t)) is not None}

    def _tile_at(self, t_s: float) -> MosaicTile | None:
        tiles = self._recent_tiles | self._peak_tiles
        nearest = min(tiles, key=lambda then: abs(then - t_s), default=None)
        return tiles[nearest] if nearest is not None and abs(nearest - t_s) < 0.3 else None
