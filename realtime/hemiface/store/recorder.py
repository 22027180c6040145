"""The recorder: a mode of the analysis process, so it is given every analysed frame."""

import logging
import time
from contextlib import suppress
from datetime import datetime
from itertools import count
from math import inf, isnan, nan
from pathlib import Path
from typing import cast

from msgspec.msgpack import decode
from msgspec.structs import replace

from hemiface.bus.messages import Mark
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Result, Settings
from hemiface.face.event import Event
from hemiface.files import printable
from hemiface.live.capture.clock import steady_s
from hemiface.live.capture.frame import Frame
from hemiface.live.modes import Context, Mode
from hemiface.offers import offered
from hemiface.store import ratings
from hemiface.store.metadata import describe
from hemiface.store.places import check_local, is_taken, new_session_folder, part_folder
from hemiface.store.ratings import Annotation
from hemiface.store.recorder_messages import (
    RECORDER,
    Annotate,
    RecorderCommand,
    RecorderOptions,
    RecorderState,
    Start,
)
from hemiface.store.replay import REST
from hemiface.store.scales import keep_scale, with_kept_scale
from hemiface.store.timeline import CLOCK_STEP, ClockStep
from hemiface.store.writer import WARN_BYTES, SessionWriter
from hemiface.tracking.face import Face

_SLACK_S = 1.0  # a marker may be for the next screen, or for just before the first frame
_RESTART_S = 600.0
_log = logging.getLogger(__name__)  # to standard error, for a run that has no window


def recorder_of(context: Context) -> "Recorder":
    """For a mode that follows a `Recording` in the plan."""
    return cast(Recorder, context.modes[RECORDER])


class Recorder(Mode):
    """The mode that writes a run into a session, and takes its annotations."""

    name = RECORDER

    def __init__(self, context: Context, plan: RecorderOptions) -> None:
        self._context, self._plan = context, plan
        self._settings = with_kept_scale(context.settings, plan.patient)
        if self._settings != context.settings:
            context.core.settings = self._settings
            context.core.reset()
        self._rater = ratings.rater_name(plan.rater)
        self._state = RecorderState(
            button=plan.kind == "monitor",
            video=plan.video,
            patient=printable(plan.patient).strip(),
            affected=context.settings.affected,
        )
        self._writer: SessionWriter | None = None
        self._spans: dict[str, tuple[Annotation, Event]] = {}
        self._own: Event | None = None
        self._ids = count(1_000_000)  # clear of the ids of other modes' annotations
        self._now_s = self._first_s = 0.0
        self._rebase = False
        self._zero_s = nan  # when the source's clock read zero, by `steady_s`
        # Annotations made before `_zero_s` was known, each with when it was made.
        self._early: list[tuple[Annotation, float]] = []
        self._first_set_by_s = self._set_by_s = 0.0  # as in `Frame.clock_set_by_s`
        self._dated = False
        if self._state.patient and plan.kind != "bedside":
            self._grade_by_record()
        if plan.folder is not None:
            parts = (n for n in count(1) if not is_taken(part_folder(plan.folder, n)))
            part = next(parts) if plan.resume else 1
            self._start(part_folder(plan.folder, part), plan.patient, plan.video, part)

    @property
    def folder(self) -> Path | None:
        return self._writer.folder if self._writer else None

    def put(self, name: str, document: object, version: int = 1) -> bool:
        """Store a struct for `Session.get` and `Session.log`. True once it would survive a kill.
        It is still tried after a filling disk has stopped the frames, and never raises."""
        if self._writer is None:
            return False
        try:
            self._writer.put(name, document, version)
        except HemifaceError as error:
            self._warn(str(error))
            return False
        return True

    def step(self, frame: Frame, face: Face | None, result: Result) -> None:
        self._now_s, self._zero_s = frame.t_s, frame.steady_s - frame.t_s
        if writer := self._active():
            if not writer.frames:
                self._begin(writer, frame)
            if by_s := frame.clock_set_by_s - self._set_by_s:
                self._set_by_s = frame.clock_set_by_s
                self.put(CLOCK_STEP, ClockStep(frame.t_s - writer.origin_s, by_s))
                _log.warning(
                    f"The computer's clock was set {'back' if by_s < 0 else 'forward'} by "
                    f"{abs(by_s):.1f} s. The recording notes that, and its times go on in order."
                )
            captured_at = frame.captured_at + self._first_set_by_s
            writer.add(frame._replace(captured_at=captured_at), face, result)
            elapsed_s = int(frame.t_s - self._first_s)
            self._state = replace(self._state, elapsed_s=elapsed_s, origin_s=writer.origin_s)

    def _begin(self, writer: SessionWriter, first: Frame) -> None:
        self._first_s = first.t_s
        self._first_set_by_s = self._set_by_s = first.clock_set_by_s
        if self._rebase:
            writer.start_at(first.t_s)
        if not isnan(first.steady_s):
            self._date(writer, first.captured_at + first.clock_set_by_s, first.t_s)
            with suppress(HemifaceError):  # If this fails, the annotations keep their first times.
                for old, moment_s in self._early:
                    onset_s = self._on_session_clock(writer, moment_s - self._zero_s)
                    ratings.change(writer.database, old, replace(old, onset_s=onset_s))
        self._early.clear()

    def _date(self, writer: SessionWriter, unix_s: float, t_s: float) -> None:
        self._dated = True
        if self._plan.taken_at is None:
            writer.date(unix_s - (t_s - writer.origin_s))

    def idle(self, t_s: float) -> None:
        self._now_s = t_s if isnan(self._zero_s) else steady_s() - self._zero_s
        if (writer := self._active()) and not (self._dated or self._rebase):
            self._date(writer, time.time(), t_s)  # the first frame may never come

    def on_event(self, event: Event) -> None:
        if self._writer and self._state.recording and event is not self._own:
            self._writer.add_event(event)

    def command(self, body: bytes) -> None:
        command = decode(body, type=RecorderCommand | Mark)
        if isinstance(command, Annotate | Mark):
            self._annotate(command)
        elif not self._state.button:
            raise HemifaceError("This run is recorded from start to end: stop the run itself.")
        elif not isinstance(command, Start):
            self._stop("stopped")
        elif not self._state.recording:
            self._start_by_button(command)

    def state(self) -> RecorderState:
        return self._state

    def close(self) -> RecorderState:
        self._stop("interrupted" if self.interrupted else "finished")
        return self._state

    def _start_by_button(self, command: Start) -> None:
        """What the analysis has learnt so far is not in the session, and may be another
        patient's. So it starts afresh, and a replay raises the same events. Only the same
        patient's resting face is carried over and stored, since they may be moving just now."""
        core = self._context.core
        for event in core.finish():
            self._context.emit(event)
        same = self._state.patient in ("", command.patient.strip())
        eye_distance_mm = self._settings.eye_distance_mm if same else None
        settings = Settings(command.affected, eye_distance_mm, self._settings.face)
        core.settings = self._settings = with_kept_scale(settings, command.patient)
        folder = new_session_folder(command.patient, self._plan.kind)
        rest = core.analyzer.account.usual_rest if same else None
        self._start(folder, command.patient, command.video, first_event_id=core.restart(rest))
        if rest is not None:
            self.put(REST, rest)
        self._rebase = True
        self._grade_by_record()

    def _grade_by_record(self) -> None:
        """The patient's treatments affect the warnings."""
        conclude_for, analyzer = offered("conclude_for"), self._context.core.analyzer
        code, taken_at = self._state.patient, self._plan.taken_at or datetime.now().astimezone()
        try:
            analyzer.conclude = conclude_for(code, taken_at)
        except HemifaceError as error:
            _log.warning(f"{error} Until then, the warnings take no account of treatments.")
            analyzer.conclude = conclude_for("", None)

    def _start(
        self, folder: Path, patient: str, video: bool, part: int = 1, first_event_id: int = 1
    ) -> None:
        check_local(folder)
        context = self._context
        source, settings, kind = context.source, self._settings, self._plan.kind
        metadata = describe(
            kind, patient, source, settings, mirrored=context.mirrored, video=video, part=part
        )
        metadata = replace(metadata, started_at=self._plan.taken_at or metadata.started_at)
        self._writer = SessionWriter(folder, metadata, first_event_id)
        self._state = RecorderState(
            True, self._state.button, printable(folder), video, metadata.patient, metadata.affected
        )

    def _active(self) -> SessionWriter | None:
        """The writer while it records, after a look at the disk."""
        writer = self._writer
        if writer is None or not self._state.recording:
            return None
        if writer.free_bytes < WARN_BYTES and not self._state.warning:
            self._warn(
                f"The disk is nearly full ({writer.free_bytes >> 20} MB left): free some room, "
                "or the recording will stop."
            )
        elif writer.free_bytes > 2 * WARN_BYTES and self._state.warning:
            self._state = replace(self._state, warning="")
        if writer.fault:
            self._stop()
        return writer if self._state.recording else None

    def _stop(self, ending: str = "finished") -> None:
        if self._writer is None or not self._state.recording:
            return
        try:
            for label in list(self._spans):
                self._annotate(Annotate(label, span=True))
        except HemifaceError:  # a span left open is read as lasting to the end
            self._spans.clear()
        self._writer.close(ending)
        learnt_mm = self._context.core.analyzer.learnt_scale_mm
        keep_scale(self._state.patient, self._settings, learnt_mm)
        self._state = replace(self._state, recording=False, open_spans=(), warning="")
        if self._writer.fault:
            self._warn(self._writer.fault)

    def _warn(self, sentence: str) -> None:
        if sentence != self._state.warning:
            self._state = replace(self._state, warning=sentence)
            _log.warning(sentence)

    def _on_session_clock(self, writer: SessionWriter, clock_s: float) -> float:
        """Converts a time of the source's. In a later part, a time before its start is negative,
        and so lies in the gap before it."""
        return max(clock_s - writer.origin_s, 0.0 if writer.metadata.part == 1 else -inf)

    def _moment_s(self, writer: SessionWriter, command: Annotate | Mark) -> float:
        """On the source's clock."""
        if isinstance(command, Annotate):
            return self._now_s if command.t_s is None else min(command.t_s, self._now_s)
        now_s, known = steady_s(), not isnan(self._zero_s)
        began_s = self._zero_s + writer.origin_s if known else now_s
        # It may have waited while the run started, or while it was started again.
        earliest_s = began_s - (_SLACK_S if known and writer.metadata.part == 1 else _RESTART_S)
        if not earliest_s <= command.steady_s <= now_s + _SLACK_S:
            raise HemifaceError(
                "The marker's time is before the recording began, or still to come: "
                "check which clock it was read from."
            )
        return command.steady_s - self._zero_s if known else self._now_s

    def _annotate(self, command: Annotate | Mark) -> None:
        writer, label = self._writer, command.label
        if writer is None or not self._state.recording:
            raise HemifaceError("Nothing is being recorded: start a recording, then annotate.")
        if self._rebase and not writer.frames:
            writer.start_at(self._now_s)
            self._rebase = False
        clock_s = self._moment_s(writer, command)
        t_s = self._on_session_clock(writer, clock_s)
        own = isinstance(command, Mark) and command.rater
        added = not (command.span and label in self._spans)
        if added:
            duration_s = None if command.span else 0.0
            new = Annotation(
                rater=ratings.rater_name(own) if own else self._rater,
                onset_s=t_s,
                duration_s=duration_s,
                label=label,
                text=command.text,
            )
            event = Event(next(self._ids), "annotation", label, clock_s, ended=not command.span)
        else:
            old, event = self._spans[label]
            duration_s = max(0.0, t_s - old.onset_s)
            new = replace(old, duration_s=duration_s)
            event = replace(event, duration_s=duration_s, ended=True)
        ratings.change(writer.database, None, new)
        if not added:
            del self._spans[label]
        elif command.span:
            self._spans[label] = new, event
        elif isnan(self._zero_s) and not writer.frames:
            self._early.append((new, command.steady_s if isinstance(command, Mark) else steady_s()))
        total = self._state.annotations + added
        self._state = replace(
            self._state, annotations=total, latest=new, open_spans=tuple(self._spans)
        )
        if not own:  # another program's markers are not sent back to it, or on to others
            self._own = event
            self._context.emit(event)
