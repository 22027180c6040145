"""A live run: the capture thread here, and the analysis in a process of its own."""

import logging
import secrets
import time
from contextlib import ExitStack, suppress
from typing import Any

from msgspec.structs import replace

from hemiface.bus.address import Address, withdraw
from hemiface.errors import HemifaceError
from hemiface.live.capture.devices import is_live
from hemiface.live.capture.ring import Ring
from hemiface.live.plan import Plan, Summary
from hemiface.live.processes.child import Child
from hemiface.offers import offered

FINISH_S = 10.0  # for the analysis to end its episodes and for modes to close their files
ORPHAN_S = 2.0  # the same, once this process has been killed
OVERTIME_S = 2.0  # past the duration, for a source whose own clock has stopped
_log = logging.getLogger(__name__)  # to standard error


class CrashError(HemifaceError):
    """A failure that a restart may cure."""


class LiveRun:
    """A live run. Entering opens the source and binds the sockets, and `poll` then drives it."""

    address: Address

    def __init__(self, plan: Plan) -> None:
        # Done here, so that every way of starting a run applies the camera's mirror check.
        checked = plan.camera is None and bool(offered("camera_mirrors")(plan.source))
        self._plan = replace(plan, mirrored=plan.mirrored or checked)
        self._every_frame = plan.every_frame and not is_live(plan.source)
        self._started_s: float | None = None
        self._stopped_s: float | None = None
        self._summary: Summary | None = None

    def __enter__(self) -> "LiveRun":
        plan, name = self._plan, self._plan.name or secrets.token_hex(3)
        with ExitStack() as stack:
            ring = Ring()
            stack.callback(withdraw, name)
            self._analysis = Child(
                "hemiface.live.analysis_process:run",
                name,
                plan,
                *ring.readers,
                orphan_s=ORPHAN_S,
            )
            ring.readers[0].close()
            stack.callback(self._stop_analysis)

            # Imported only now, so that the decoders load while the analysis process starts.
            from hemiface.live.capture.source import BRIEF_LOSS_S, Capture

            self._capture = Capture(
                *(plan.source, ring, plan.mirrored, plan.duration_s, plan.loop),
                reconnect=plan.reconnect,
                resume_s=plan.resume_s,
                camera=plan.camera,
                awaited=plan.awaited,
                patience_s=BRIEF_LOSS_S,
                may_write=lambda: not self._every_frame or ring.taken,
            )
            for sentence in self._capture.notes:
                _log.warning(sentence)
            stack.callback(self._capture.stop)
            self.address = self._receive()
            self._analysis.send(self._capture.source_name)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def warm(self) -> bool:
        return self._started_s is not None

    def poll(self, wait_s: float) -> Summary | None:
        """The summary once the run has ended. Raises what ended it, if that was a failure."""
        if self._summary is None and self._analysis.pipe.poll(wait_s):
            message = self._receive()
            if isinstance(message, Summary):
                self._summary = message
            elif self._stopped_s is None:
                self._started_s = time.monotonic()
                self._capture.start()
        if self._summary is not None:
            if self._capture.error:
                raise self._capture.error
            return self._summary
        now_s, duration_s = time.monotonic(), self._plan.duration_s
        if self._started_s is not None:
            run_s = self._plan.resume_s + now_s - self._started_s
            overdue = duration_s is not None and run_s > duration_s + OVERTIME_S
            if (overdue and not self._every_frame) or not self._capture.is_alive():
                self.stop()
        if self._started_s and self._stopped_s and now_s > self._stopped_s + FINISH_S:
            raise CrashError("The analysis stopped answering: start it again.")
        return None

    def stop(self) -> None:
        """End the run in good order. `poll` gives the summary soon after."""
        if self._stopped_s is None:
            self._stopped_s = time.monotonic()
            self._capture.stop()

    def _receive(self) -> Any:
        try:
            return self._analysis.receive()
        except EOFError:
            raise CrashError(
                "The analysis process was killed or crashed: start again, "
                "with HEMIFACE_DEBUG=1 to see why if it recurs."
            ) from None

    def _stop_analysis(self) -> None:
        # Before the first frame there is nothing to save; after the summary, nothing left to do.
        if self._started_s is not None and self._summary is None:
            with suppress(OSError):
                self._analysis.pipe.poll(FINISH_S)
        self._analysis.stop()
