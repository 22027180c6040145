"""The monitor's window: the face, what is happening on it, and the last seconds as traces."""

import time
from collections import deque
from collections.abc import Sequence
from math import nan
from statistics import median

import numpy as np
from msgspec.structs import replace
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QVBoxLayout

from hemiface.bus import messages
from hemiface.bus.client import Client
from hemiface.bus.messages import Sample
from hemiface.face.analysis.result import Result
from hemiface.face.event import Event
from hemiface.face.grading.estimate import CAVEAT
from hemiface.face.grading.words import warning_lines
from hemiface.language import tr
from hemiface.screens import theme, wording
from hemiface.screens.controls import (
    CENTRE,
    RIGHT,
    TOP,
    Banner,
    Button,
    Line,
    More,
    Paragraph,
    WarningBox,
)
from hemiface.screens.forms import bind
from hemiface.screens.layout import across, card, down, fill
from hemiface.screens.live_window import LiveWindow
from hemiface.screens.monitor.flag_list import FlagList
from hemiface.screens.monitor.record_bar import RecordBar
from hemiface.screens.monitor.traces import SPAN_S, History, Moment, Traces
from hemiface.screens.pages import MARGIN_PX, Page, Pages
from hemiface.screens.pictures.movement_map import MovementMap
from hemiface.screens.recording import may_close, recorder_state
from hemiface.screens.wording import Headline
from hemiface.tracking.face import Picture
from hemiface.vocabulary import ROMAN

NUMBERS_S = 0.4  # numbers that change faster cannot be read
_MAPS = {
    "difference": "Tinted: moves more than the other side",
    "all": "Tinted: all movement from rest",
    "none": "No movement map",
}


class MonitorWindow(LiveWindow):
    """The monitor. `ends_run` is for a command's own window, whose closing ends the run."""

    def __init__(self, client: Client, ends_run: bool = False) -> None:
        super().__init__(client)
        self._ends_run = ends_run
        self.map, self.for_patient = "difference", False
        self.picture.closes_in = True
        self.history = History()
        self.frozen: History | None = None  # a copy, while it is looked back through
        self.moment: Moment | None = None  # the one of `frozen` that is shown
        self.page = Page("Monitor")
        self.recording = RecordBar(client, self._now_s)
        self.warnings, self.banner = WarningBox(), Banner()
        self.traces, self.flags = Traces(), FlagList()
        self.grade = Paragraph(size_px=14, align=TOP)
        self.caveat = Paragraph(size_px=12, colour=theme.MUTED)
        self.cue = Paragraph(size_px=theme.HEADLINE_PX, align=CENTRE, bold=True)
        self.legend = Line(_MAPS[self.map], theme.SMALL_PX, theme.MUTED)
        self.strip = Line("", theme.SMALL_PX, theme.MUTED, RIGHT)
        self.freeze = Button("Freeze", self._toggle_freeze, "Space")
        self.turn = Button("Patient's view", self._turn, "P")
        self.more = More(
            {
                "Retake rest\tR": lambda: client.command(messages.CORE, messages.RETAKE_REST),
                "Change the map\tM": self._next_map,
                "Cheek and chin traces\tC": self.traces.toggle_skin,
                "Go back to a flag\tF": self._previous_flag,
            }
        )
        self._latencies_s: deque[float] = deque(maxlen=30)
        self._numbers_s = self._sample_s = 0.0
        self._newest: tuple[Picture, np.ndarray | None, Result | None] | None = None
        self.drawn.connect(self._latencies_s.append)
        self.traces.pressed.connect(self.look_at)
        self.flags.pressed.connect(self._look_at_flag)
        bind(self, "Left", lambda: self._step(-1), repeat=True)
        bind(self, "Right", lambda: self._step(1), repeat=True)
        self._lay_out()

    def _lay_out(self) -> None:
        self.cue.setFixedHeight(56)
        self.cue.hide()
        findings = card(
            across(
                (self.flags, 3), (down((self.grade, 4), (self.caveat, 3), gap_px=0), 2), gap_px=18
            )
        )
        findings.setFixedHeight(112)
        self._beside = down(self.banner, findings, (card(self.traces), 1), gap_px=8)
        self._foot = across((self.legend, 2), (self.strip, 3))
        middle = across((self.picture.native, 21), (self._beside, 19))
        body = down(self.warnings, (middle, 1), self.cue, self.recording.keys, self._foot, gap_px=6)
        tools = (self.recording.indicator, self.freeze, self.turn, self.more)
        self.page.back.setShortcut("")  # a stray Escape must not end a run
        self.page.lay_out(body, *tools, main=self.recording.button)
        fill(self, QVBoxLayout(), [Pages(self.page)])
        self.setContentsMargins(MARGIN_PX, 4, MARGIN_PX, 4)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._ends_run and not may_close(self, self.client):
            event.ignore()
        else:
            super().closeEvent(event)

    def show_picture(
        self, pixels: Picture, points: np.ndarray | None, result: Result | None
    ) -> None:
        self._newest = pixels, points, result
        if self.for_patient:  # A ring never stands beside the words of an earlier frame.
            self.cue.set(_cue(wording.measured(self.client)))
        if self.frozen is None:
            self._draw(pixels, points, result)

    def show_no_picture(self) -> None:
        if self.frozen is None:
            super().show_no_picture()

    def refresh(self, samples: list[Sample]) -> None:
        client, recorder = self.client, recorder_state(self.client)
        if samples:
            self._sample_s = time.monotonic()
            self.history.add([sample.result for sample in samples], self._newest)
            self._newest = None
        if client.sample:  # A warning stays up while the face is out of sight.
            self.warnings.set(warning_lines(client.sample.result.grade.warnings))
        self.recording.follow(shown=not self.for_patient)
        live = wording.measured(client)
        if self.for_patient:
            self.page.set_title(recorder.patient)
            self.cue.set(_cue(live))
            return
        result = self.moment.result if self.moment else live
        side = wording.affected(live)
        about = "  ·  ".join(filter(None, (side, client.heartbeat.source)))
        self.page.set_title(recorder.patient or "Monitor", self.recording.news or about)
        self.banner.set(self._headline())
        self.flags.show_flags(self._flags(), recorder.origin_s)
        self._trace(recorder.origin_s)
        if result is None or self.moment or time.monotonic() - self._numbers_s > NUMBERS_S:
            self._numbers_s = time.monotonic() if result else 0.0
            self.traces.read_out(result)
            self.grade.set(wording.grade_line(live.grade) if live else "")
            self.grade.setToolTip(_chances(live))
            self.caveat.set(CAVEAT if live and live.grade.house_brackmann else "")
            strip = wording.strip(client, 1000 * median(self._latencies_s or [nan]))
            self.strip.set(f"{wording.blinks(live)}   ·   {strip}" if live else strip)

    def look_at(self, t_s: float) -> None:
        """Freezes the last seconds, and shows the moment nearest to a time of the source's."""
        frozen = self.frozen or self.history.copy()
        if moment := frozen.nearest(t_s):
            self.frozen, self.moment = frozen, moment
            self.freeze.say("Go live")
            self.freeze.light(True)
            self._draw(moment.picture(), moment.points, moment.result)
            self.refresh([])

    def _toggle_freeze(self) -> None:
        if self.frozen is None:
            self.look_at(self.history.last_s)
            return
        self.frozen = self.moment = None
        self.freeze.say("Freeze")
        self.freeze.light(False)

    def _step(self, steps: int) -> None:
        if self.frozen and self.moment:
            self.look_at(self.frozen.beside(self.moment, steps).t_s)

    def _look_at_flag(self, flag: Event) -> None:
        """A flag that is older than the frozen seconds has no picture, and a newer one is in the
        seconds since."""
        at_s = flag.peak_s if flag.peak_s >= flag.onset_s else flag.onset_s + flag.duration_s
        if self.frozen and at_s > self.frozen.last_s:
            self.frozen = None
        if at_s >= (self.frozen or self.history).last_s - SPAN_S:
            self.look_at(at_s)

    def _previous_flag(self) -> None:
        moment = self.moment
        showing = {flag.id for flag in moment.result.flags} if moment and moment.result else ()
        until_s = moment.t_s if moment else self.history.last_s
        if earlier := [f for f in self._flags() if f.onset_s < until_s and f.id not in showing]:
            self._look_at_flag(max(earlier, key=lambda flag: flag.onset_s))

    def _turn(self) -> None:
        if self.frozen:
            self._toggle_freeze()
        self.for_patient = self.picture.mirror = not self.for_patient
        self.turn.say(tr("Finish") if self.for_patient else "Patient's view")
        self.cue.setVisible(self.for_patient)
        for widget in (self._beside, self._foot, self.page.back, self.freeze, self.more):
            widget.setVisible(not self.for_patient)
        self.refresh([])

    def _next_map(self) -> None:
        kinds = list(_MAPS)
        self.map = kinds[(kinds.index(self.map) + 1) % len(kinds)]
        self.legend.set(_MAPS[self.map])
        if self.moment:
            self.look_at(self.moment.t_s)

    def _now_s(self) -> float | None:
        """The time of what is on the screen, for an annotation."""
        shown = self.moment or self.client.result
        return shown.t_s if shown else None

    def _draw(self, pixels: Picture, points: np.ndarray | None, result: Result | None) -> None:
        if result is None or self.for_patient:
            flags = result.flags if result else ()
            self.picture.set(pixels, points, None, flags)
            return
        moved = None
        if self.map != "none":
            sides = (result.left, result.right)
            moved = MovementMap.of(result.moved, sides, difference=self.map == "difference")
        self.picture.set(pixels, points, result.measures.sight, result.flags, moved)

    def _flags(self) -> Sequence[Event]:
        """Those under way have their present size, and last until now."""
        result = self.client.result
        growing = {flag.id: flag for flag in result.flags} if result else {}
        last_s = self.history.last_s
        return [
            flag
            if flag.ended
            else replace(growing.get(flag.id, flag), duration_s=last_s - flag.onset_s)
            for flag in self.client.flags
        ]

    def _headline(self) -> Headline:
        if self.moment is None:
            return wording.headline(self.client)
        at = wording.clock(self.moment.t_s - recorder_state(self.client).origin_s)
        going = "Measuring goes on" if self.client.result else "Nothing is being measured now"
        hint = f"{going}. Drag in the traces, or press F for a flag."
        if self.moment.result and (flags := self.moment.result.flags):
            return Headline(flags[-1].describe(), f"Frozen at {at}. {hint}", "blind")
        return Headline(f"Frozen at {at}", hint, "blind")

    def _trace(self, origin_s: float) -> None:
        if self.frozen and self.moment:
            shown, end_s, cursor_s = self.frozen, self.frozen.last_s, self.moment.t_s
        else:  # With no new frames the traces scroll away, so that they cannot be taken for live.
            shown, cursor_s = self.history, nan
            end_s = shown.last_s + time.monotonic() - self._sample_s if shown.rows else 0.0
        self.traces.show_span(shown.table(), end_s, origin_s, self._flags(), cursor_s)


def _chances(result: Result | None) -> str:
    chances = (result.grade.probabilities if result else None) or ()
    return "   ".join(f"{name}: {chance:.0%}" for name, chance in zip(ROMAN, chances, strict=False))


def _cue(result: Result | None) -> str:
    if result is None:
        return tr("Come back into view")
    if result.flags:
        return tr("Let the circled part relax")
    return tr("Small and slow is best") if result.rest_known else tr("Relax your face")
