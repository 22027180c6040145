"""The analysis process of a live run."""

import gc
import time
from contextlib import ExitStack, closing, suppress
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

import numpy as np
from msgspec.msgpack import decode, encode

from hemiface.bus import messages
from hemiface.bus.feed import Feed
from hemiface.bus.messages import Command
from hemiface.bus.server import Server
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import scene_of
from hemiface.face.event import Event
from hemiface.live.capture.frame import Frame
from hemiface.live.capture.ring import RingReader
from hemiface.live.modes import Context, Mode
from hemiface.live.plan import Plan, Summary
from hemiface.live.publisher import Publisher
from hemiface.offers import offered

if TYPE_CHECKING:
    from hemiface.face.analysis.core import Core
    from hemiface.live.lsl.bridge import LslBridge

IDLE_S = 0.1  # the longest that a command waits while no frame comes
MARKS_PER_STEP = 3  # each waits for the disk
MOST_LAST_MARKS = 100


def run(pipe: Connection, name: str, plan: Plan, ring: RingReader) -> None:
    """Sends the parent its Address, receives the source's name, reports when it is warmed up, and
    ends by sending the Summary."""
    with ExitStack() as stack:
        # Sockets first: a taken endpoint is refused at once, and subscribers join while we warm up.
        feed = stack.enter_context(closing(Feed(plan.publish))) if plan.publish else None
        lab = None
        if plan.lsl:
            from hemiface.live.lsl.bridge import LslBridge

            lab = stack.enter_context(closing(LslBridge(plan)))
        server = stack.enter_context(closing(Server(name)))
        pipe.send(server.address)

        from hemiface.face.analysis.core import Core

        core = Core(plan.settings, "cpu" if plan.cpu else "auto", plan.mirrored)
        core.hands.warm_up()
        core.lens = offered("kept_lens")(plan.source)
        loop = Loop(core, server, Publisher(server, feed, pipe.recv(), core.device, lab), lab)
        if lab:
            lab.wait_for_inlets()
        summary = loop.run(plan, ring, pipe)
        offered("keep_lens")(plan.source, core.analyzer.learnt_lens)
    pipe.send(summary)


class Loop:
    """What takes each frame through the core, the publisher and the modes, and obeys commands."""

    def __init__(
        self, core: "Core", server: Server, publisher: Publisher, lab: "LslBridge | None" = None
    ) -> None:
        self._core, self._server, self._publisher, self._lab = core, server, publisher, lab
        self._whole = False  # whether the run has come to its proper end
        self._modes: dict[str, Mode] = {}
        self._origin_s: float | None = None  # when the source's clock read zero, on ours

    def run(self, plan: Plan, ring: RingReader, pipe: Connection) -> Summary:
        out = self._publisher
        reports: dict[str, object] = {}
        with ExitStack() as stack:
            stack.callback(out.beat, last=True)
            context = Context(
                self._core, plan.settings, out.source, plan.mirrored, self._emit, self._modes
            )
            for factory in plan.modes:
                mode = factory(context)
                self._modes[mode.name] = mode
                stack.callback(self._close, mode, reports)
                self._send_state(mode)
            self._core.scene = scene_of(out.source, at_bed=messages.BED in self._modes)
            # Otherwise a full collection would walk every imported module, and frames would be
            # skipped.
            gc.freeze()
            pipe.send("warm")
            if plan.reconnect:  # the first picture may never come
                self._origin_s = time.monotonic() - plan.resume_s
            while not any(mode.done for mode in self._modes.values()):
                try:
                    frame = ring.take(IDLE_S)
                except EOFError:
                    break
                self._step(frame)
            self._whole = ring.whole or any(mode.done for mode in self._modes.values())
            self._store_marks(MOST_LAST_MARKS)
            for event in self._core.finish():
                self._emit(event)
        return Summary(
            *(out.source, out.device, out.analysed, out.skipped, out.measured, out.flag_count),
            flags=tuple(out.flags.values()),
            grade=self._core.analyzer.last_grade,
            modes=reports,
        )

    def _step(self, frame: Frame | None) -> None:
        if frame is not None:
            self._origin_s = time.monotonic() - frame.t_s
            if any(mode.private for mode in self._modes.values()):
                frame = frame._replace(picture=np.zeros(frame.picture.shape, np.uint8))
                face, result = None, self._core.analyzer.step(None, frame.t_s)
            else:
                face, result = self._core.process(frame.picture, frame.t_s)
            self._publisher.device = self._core.device
            self._publisher.frame(frame, result)
            self._publisher.picture(frame, face)
            for mode in self._modes.values():
                mode.step(frame, face, result)
            for event in result.events:
                self._emit(event)
        elif self._origin_s is not None:
            for mode in self._modes.values():
                mode.idle(time.monotonic() - self._origin_s)
        self._store_marks(MARKS_PER_STEP)
        self._server.serve(self._obey)
        for mode in self._modes.values():
            self._send_state(mode)
        self._publisher.beat()

    def _store_marks(self, most: int) -> None:
        for _ in range(most):
            if not (mark := self._lab and self._lab.take_mark()):
                return
            if recorder := self._modes.get(messages.RECORDER):
                with suppress(HemifaceError):  # nothing was being recorded at its time
                    recorder.command(encode(mark))

    def _close(self, mode: Mode, reports: dict[str, object]) -> None:
        mode.interrupted = not self._whole
        reports[mode.name] = mode.close()
        self._send_state(mode)

    def _send_state(self, mode: Mode) -> None:
        self._publisher.state(mode.name, mode.state())

    def _emit(self, event: Event) -> None:
        self._publisher.event(event)
        for mode in self._modes.values():
            mode.on_event(event)

    def _obey(self, command: Command) -> object:
        if command.mode in self._modes:
            return self._modes[command.mode].command(command.body)
        if command.mode == messages.CORE and decode(command.body) == messages.RETAKE_REST:
            self._core.retake_rest()
            return None
        raise HemifaceError(f"This monitor has no {command.mode}: start one that has.")
