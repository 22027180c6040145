"""The monitor's window."""

import time
from collections import deque
from math import nan
from statistics import median

import numpy as np
from msgspec.structs import astuple
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from hemiface.bus import messages
from hemiface.bus.client import Client
from hemiface.bus.messages import Sample
from hemiface.face.analysis.result import Result
from hemiface.face.grading.words import warning_lines
from hemiface.face.measures.row import INDEX_NAMES
from hemiface.screens import theme, wording
from hemiface.screens.controls import CENTRE, RIGHT, Banner, Button, Line, WarningBox
from hemiface.screens.grade_chart import GradeChart
from hemiface.screens.layout import card
from hemiface.screens.live_window import LiveWindow
from hemiface.screens.monitor.bars import BarPair, SideBars
from hemiface.screens.monitor.event_list import EventList
from hemiface.screens.monitor.record_bar import RecordBar
from hemiface.screens.monitor.traces import FlagMark, Traces
from hemiface.screens.pictures.map_legend import MapLegend
from hemiface.screens.recording import may_close, recorder_state
from hemiface.vocabulary import ALL_REGIONS, SIDES, Region

# A little more than a healthy face's largest movement, so that the scales never change.
FULL_MM: dict[Region, float] = {"brow": 10, "eye": 12, "mouth": 16, "cheek": 10, "chin": 10}
LEAST_INDEX_TOP = 0.02  # keeps a still face's noise flat
TRACE_STEP_S = 0.045  # finer than this would not show
NUMBERS_S = 0.4  # numbers that change faster cannot be read


class MonitorWindow(LiveWindow):
    """`ends_run` is for a command's own window, whose closing ends the run."""

    def __init__(self, client: Client, ends_run: bool = False) -> None:
        super().__init__(client)
        self._ends_run = ends_run
        self.recording = RecordBar(client)
        self.warnings, self.banner = WarningBox(), Banner()
        self.bars = SideBars()
        self.grade = GradeChart()
        self.traces = Traces([name.capitalize() for name in INDEX_NAMES], LEAST_INDEX_TOP)
        self.flags = EventList("None so far")
        self.affected = Line(bold=True, align=RIGHT)
        self.blinks = Line("", 14, theme.MUTED, CENTRE)
        self.source = Line("", theme.SMALL_PX, theme.MUTED)
        self.strip = Line("", theme.SMALL_PX, theme.MUTED, RIGHT)
        self.toolbar = QHBoxLayout()
        self.toolbar.addWidget(Button("Retake rest", self._retake_rest, key="R"))
        self.legend, self.shows_map = MapLegend(), True
        self.map_button = Button("Movement map", self._toggle_map, key="M")
        self.toolbar.addWidget(Button("Close", self.close))
        self._history: deque[tuple[float, ...]] = deque()
        self._latencies_s: deque[float] = deque(maxlen=30)
        self._numbers_s = self._sample_s = 0.0
        self.drawn.connect(self._latencies_s.append)
        self._lay_out()

    def _lay_out(self) -> None:
        self.affected.setFixedWidth(290)
        aside = QVBoxLayout()
        aside.setSpacing(4)
        aside.addWidget(self.affected)
        aside.addLayout(self.toolbar)
        top = QHBoxLayout()
        top.addWidget(self.banner, 1)
        top.addLayout(aside)
        left = QVBoxLayout()
        left.addWidget(self.picture.native, 11)
        under = QHBoxLayout()
        under.addWidget(self.map_button)
        under.addStretch()
        under.addWidget(self.legend)
        left.addLayout(under)
        left.addWidget(card(self.flags, title="Flags"), 4)
        panels = QHBoxLayout()
        panels.addWidget(card(self.bars, self.blinks, title="Movement from rest, mm"), 10)
        panels.addWidget(card(self.grade, title="House-Brackmann, provisional"), 9)
        right = QVBoxLayout()
        right.addLayout(panels, 10)
        right.addWidget(card(self.traces, title="Asymmetry index, corrected for head pose"), 8)
        middle = QHBoxLayout()
        middle.addLayout(left, 2)
        middle.addLayout(right, 3)
        bottom = QHBoxLayout()
        bottom.addWidget(self.source, 3)
        bottom.addWidget(self.strip, 2)
        page = QVBoxLayout(self)
        page.setContentsMargins(12, 12, 12, 6)
        page.setSpacing(theme.GAP_PX)
        page.addWidget(self.warnings)
        page.addLayout(top)
        page.addLayout(middle, 1)
        page.addWidget(self.recording)
        page.addLayout(bottom)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._ends_run and not may_close(self, self.client):
            event.ignore()
        else:
            super().closeEvent(event)

    def _toggle_map(self) -> None:
        self.shows_map = not self.shows_map
        self.legend.set(self.shows_map)

    def _retake_rest(self) -> None:
        self.client.command(messages.CORE, messages.RETAKE_REST)

    def refresh(self, samples: list[Sample]) -> None:
        client, now_s = self.client, time.monotonic()
        result = wording.measured(client)
        self.banner.set(wording.headline(client))
        if client.sample:  # A warning stays up while the face is out of sight.
            self.warnings.set(warning_lines(client.sample.result.grade.warnings))
        self.bars.set(tuple(_pair(result, region) for region in ALL_REGIONS))
        growing = {flag.id: flag for flag in result.flags} if result else {}
        self.flags.set_events(growing.get(flag.id, flag) for flag in client.flags)
        self._trace(samples, now_s)
        self.recording.follow()
        whose = recorder_state(client).patient or "Hemiface"
        self.source.set(self.recording.news or f"{whose}   ·   {client.heartbeat.source}")
        if result is None or now_s - self._numbers_s > NUMBERS_S:
            self._numbers_s = now_s if result else 0.0
            self.traces.set_readings(astuple(result.measures.corrected) if result else (nan,) * 4)
            self.grade.set(result.grade if result else None)
            self.affected.set(wording.affected(result))
            self.blinks.set(wording.blinks(result))
            self.strip.set(wording.strip(client, 1000 * median(self._latencies_s or [nan])))

    def _trace(self, samples: list[Sample], now_s: float) -> None:
        history = self._history
        for sample in samples:
            self._sample_s = now_s
            if not history or sample.result.t_s - history[-1][0] >= TRACE_STEP_S:
                history.append((sample.result.t_s, *astuple(sample.result.measures.corrected)))
        if not history or self.client.sample is None:
            return
        last_s = self.client.sample.result.t_s
        # With no new frames the traces scroll away from "now", so that they cannot be taken for
        # live.
        t_s = last_s + now_s - self._sample_s
        while history and history[0][0] < t_s - self.traces.span_s:
            history.popleft()
        marks = [
            FlagMark(lane, flag.onset_s, flag.onset_s + flag.duration_s if flag.ended else last_s)
            for flag in self.client.flags
            for lane, name in enumerate(INDEX_NAMES)
            if name in ("global", flag.region)
        ]
        table = np.reshape(history, (-1, 1 + len(INDEX_NAMES)))
        self.traces.set(t_s, table[:, 0], table[:, 1:], marks)


def _pair(result: Result | None, region: Region) -> BarPair:
    values = (wording.excursion(result, side, region) for side in SIDES)
    left, right = (value if isinstance(value, str) else round(value, 1) for value in values)
    flags = result.flags if result else ()
    lit = tuple(flag.side for flag in flags if flag.side and flag.region == region)
    return BarPair(region.capitalize(), FULL_MM[region], left, right, lit)
