"""Turns a run's results into messages on the private bus, the plain feed and LSL."""

import secrets
import time
from collections import deque
from collections.abc import Callable
from math import isnan, nan
from statistics import median
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict, replace

from hemiface.bus import messages
from hemiface.bus.feed import Feed
from hemiface.bus.messages import Heartbeat, Sample, Standing
from hemiface.bus.server import Server
from hemiface.face.analysis.result import Result
from hemiface.face.columns import FRAME_COLUMNS, frame_row
from hemiface.face.event import Event
from hemiface.face.grading.estimate import CAVEAT, Grade
from hemiface.face.grading.words import as_json
from hemiface.live.capture.clock import steady_s
from hemiface.live.capture.frame import Frame
from hemiface.live.preview import Previewer
from hemiface.tracking.face import Face

if TYPE_CHECKING:
    from hemiface.live.lsl.bridge import LslBridge

KEPT_FLAGS = 50
RATE_FRAMES = 60  # the frame rate is taken over this many


class Publisher:
    """The sender of all that a run says, and the keeper of its counts."""

    def __init__(
        self,
        server: Server,
        feed: Feed | None,
        source: str,
        device: str,
        lab: "LslBridge | None" = None,
    ) -> None:
        self._server, self._feed, self._lab = server, feed, lab
        self._zero_at = self._zero_s = nan  # when the source's clock read zero: Unix, and steady
        self._clock_set_by_s = 0.0
        self.source, self.device = source, device
        self.analysed = self.skipped = self.measured = self.flag_count = 0
        self.grade = Grade()
        self.flags: dict[int, Event] = {}
        self._run = secrets.token_hex(8)
        self._bed: Callable[[], Standing] = Standing
        self._open: dict[tuple[str, int], Event] = {}
        self._previewer = Previewer()
        self._arrivals_s: deque[float] = deque(maxlen=RATE_FRAMES)
        self._latencies_s: list[float] = []
        self._beat_s = 0.0

    def frame(self, frame: Frame, result: Result) -> None:
        self._zero_at, self._zero_s = frame.captured_at - frame.t_s, frame.steady_s - frame.t_s
        self._clock_set_by_s = frame.clock_set_by_s
        if self._lab:
            self._lab.frame(frame, result)
        if self._feed:
            times = {"frame": frame.seq, "t_s": frame.t_s, "captured_at": frame.captured_at}
            for onset in result.onsets:
                self._feed.send("onset", {**self._origin(), **asdict(onset), **times})
            row = frame_row(self.source, frame.seq, result, frame.captured_at)
            fields = dict(zip(FRAME_COLUMNS, row, strict=True))
            # `seq` counts messages, so that a gap in it is the subscriber's own loss.
            fields["seq"] = self.analysed
            self._feed.send("indices", fields)
        self._server.send(messages.SAMPLE, Sample(frame.seq, frame.captured_at, result))
        self.analysed += 1
        self.skipped = frame.seq + 1 - self.analysed
        self.measured += result.measures.status == "ok"
        self._arrivals_s.append(time.monotonic())
        self._latencies_s.append(steady_s() - frame.steady_s)
        if result.grade != self.grade:
            self.grade = result.grade
            self._send_grade()

    def picture(self, frame: Frame, face: Face | None) -> None:
        if self._server.wants_pictures() and self._previewer.due(frame):
            # The window compares this with the wall clock, to show its latency.
            frame = frame._replace(captured_at=frame.captured_at + frame.clock_set_by_s)
            self._server.send_picture(*self._previewer.make(frame, face))

    def event(self, event: Event) -> None:
        key = (event.kind, event.id)
        new = key not in self._open
        self._open[key] = event
        if event.ended:
            del self._open[key]
        if event.kind == "involuntary":
            self.flag_count += new
            self.flags[event.id] = event
            if len(self.flags) > KEPT_FLAGS:
                del self.flags[next(iter(self.flags))]
            self._server.retain(messages.FLAGS, tuple(self.flags.values()))
        if self._lab:
            # Before the first frame, the source's clock is not known, and an event is of now.
            now_s = event.onset_s + (0.0 if new else event.duration_s)
            self._lab.event(event, new, steady_s() - now_s if isnan(self._zero_s) else self._zero_s)
        if self._feed:
            fields = self._fields(event)
            if new:
                self._feed.send("event", fields)
            if event.ended:
                self._feed.send("episode", fields)

    def state(self, mode: str, state: Any) -> None:
        self._server.retain(messages.MODE + mode.encode(), state)
        if mode == messages.BED and state:
            self._bed = state.standing

    def beat(self, last: bool = False) -> None:
        """Send the heartbeat if it is due."""
        now_s = time.monotonic()
        if now_s - self._beat_s < messages.HEARTBEAT_S and not last:
            return
        self._beat_s = now_s
        arrivals = self._arrivals_s
        beat = Heartbeat(
            "starting", self.source, self.device, nan, nan, self.analysed, self.skipped
        )
        if last:
            beat = replace(beat, state="ended")
        elif arrivals and now_s - arrivals[-1] < messages.STALE_S:
            span_s = arrivals[-1] - arrivals[0]
            fps = (len(arrivals) - 1) / span_s if span_s else nan
            latency_ms = 1000 * median(self._latencies_s or [nan])
            beat = replace(beat, state="running", fps=fps, latency_ms=latency_ms)
        elif self.analysed:
            beat = replace(beat, state="stalled")
            arrivals.clear()
        self._latencies_s.clear()
        self._server.repeat()  # mends whatever a slow viewer missed
        self._server.retain(messages.HEARTBEAT, beat)
        if self._feed:
            self._feed.send(
                "status", {**asdict(beat), **self._standing(), "version": messages.VERSION}
            )
        self._send_grade()

    def _origin(self) -> dict[str, object]:
        return {"run": self._run, "bed": self._bed().bed}

    def _fields(self, event: Event) -> dict[str, object]:
        extra = {"text": event.describe(), "captured_at": self._zero_at + event.onset_s}
        return {"source": self.source, **self._origin(), **asdict(event), **extra}

    def _standing(self) -> dict[str, object]:
        """The state that a subscriber who has only just joined would otherwise lack."""
        bed = self._bed()
        advisories = [
            {**self._fields(event), "size_mm": size_mm, "waiting": waiting}
            for event_id, size_mm, waiting in bed.advisories
            if (event := self._open.get(("advisory", event_id)))
        ]
        standing = {"paused": bed.paused, "advisories": advisories}
        return {**self._origin(), **standing, "clock_set_by_s": self._clock_set_by_s}

    def _send_grade(self) -> None:
        if self._feed:
            self._feed.send("grade", {**as_json(self.grade), "provisional": True, "caveat": CAVEAT})
