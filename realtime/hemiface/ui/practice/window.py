"""The patient's screen."""

import time
from math import inf, isnan

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from hemiface.bus.client import Client
from hemiface.bus.messages import STALE_S
from hemiface.coaching.feedback import Feedback
from hemiface.coaching.programme import Exercise, Programme
from hemiface.coaching.progress import smooth_words
from hemiface.coaching.repetition import Verdict
from hemiface.coaching.words import TITLES
from hemiface.pipeline.practice import PRACTICE, PracticeState
from hemiface.ui import theme, wording
from hemiface.ui.controls import Button, Painted
from hemiface.ui.forms import bind
from hemiface.ui.layout import SIZE_PX
from hemiface.ui.practice import cues, gauges
from hemiface.ui.practice.mirror import Mirror, View
from hemiface.ui.practice.notice import Notice
from hemiface.ui.recording import RecordingIndicator, recorder_state

# The gauges are the feedback, so they cannot wait for the other screens' slower refresh.
POLL_MS = 4
_GAP_PX = 14
# A gauge reaches this far past the ceiling or, with none, past the largest movement so far.
_HEADROOM, _LEAST_TOP_MM, _EYE_GAP_MM = 1.35, 4.0, 9.0


class PracticeWindow(QWidget):
    closed = Signal()

    def __init__(self, client: Client, programme: Programme) -> None:
        super().__init__()
        self.client, self.programme = client, programme
        self.state = PracticeState()
        self._picture_s = -inf
        self._largest_mm: dict[int, float] = {}
        self._watched = 0  # which of the quiet regions the gauge shows
        self.setObjectName("screen")
        self.setWindowTitle("Hemiface")
        self.resize(*SIZE_PX)

        self.cue, self.mirror, self.sides = gauges.CueLine(), Mirror(), gauges.SideGauges()
        self.ring, self.quiet, self.summary = (
            gauges.HoldRing(),
            gauges.QuietGauge(),
            gauges.Summary(),
        )
        self.notice, self._recording = Notice(), RecordingIndicator()
        self.pause = Button("Pause", self._pause, "Space")
        self.skip = Button("Skip", lambda: client.command(PRACTICE, "skip"), "S")
        self.drawn = Button("Drawn face", lambda: self._choose_view("drawn"), "D")
        self.half = Button("Half mirror", lambda: self._choose_view("half"), "H")
        self._buttons = (self.pause, self.skip, self.drawn, self.half)
        for button in (self.pause, self.drawn, self.half):
            button.setCheckable(True)
        self.finish = Button("Finish", self._finish, "Esc")
        self._lay_out()
        if programme.drawn_face:
            self._choose_view("drawn")
        full = Qt.WindowState.WindowFullScreen
        bind(self, "F11", lambda: self.setWindowState(self.windowState() ^ full))
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()
        self._show(self.state)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        self.closed.emit()
        super().closeEvent(event)

    def _lay_out(self) -> None:
        column = QVBoxLayout()
        column.addWidget(self.ring, 11)
        column.addWidget(self.quiet, 4)
        working = QWidget()
        middle = QHBoxLayout(working)
        middle.setContentsMargins(0, 0, 0, 0)
        middle.setSpacing(_GAP_PX)
        middle.addWidget(self.mirror, 10)
        middle.addWidget(self.sides, 6)
        middle.addLayout(column, 9)
        self._pages = QStackedWidget()
        self._pages.addWidget(working)
        self._pages.addWidget(self.summary)
        bar = QHBoxLayout()
        bar.setSpacing(theme.GAP_PX)
        bar.addWidget(self.notice, 1)
        for widget in (self._recording, *self._buttons, self.finish):
            bar.addWidget(widget)
        page = QVBoxLayout(self)
        page.setContentsMargins(18, 4, 18, 12)
        page.setSpacing(_GAP_PX)
        page.addWidget(self.cue, 7)
        page.addWidget(self._pages, 20)
        page.addLayout(bar)
        self.setFocus()

    def _finish(self) -> None:
        """What has been done is summed up first."""
        summed_up = self._pages.currentWidget() is self.summary
        if summed_up or self.state.last is None or self.cue.value == cues.STOPPED:
            self.close()
        else:
            self.client.command(PRACTICE, "finish")

    def _pause(self) -> None:
        self.client.command(PRACTICE, "pause" if self.pause.isChecked() else "resume")

    def _choose_view(self, view: View) -> None:
        """Choosing it again goes back to the face that the programme starts with."""
        usual: View = "drawn" if self.programme.drawn_face and view != "drawn" else "own"
        self.mirror.view = usual if self.mirror.view == view else view
        self.drawn.setChecked(self.mirror.view == "drawn")
        self.half.setChecked(self.mirror.view == "half")
        self.mirror.update()

    def _poll(self) -> None:
        self.client.poll()
        if newest := self.client.take_picture():
            self._picture_s = time.monotonic()
            self.mirror.show_picture(*newest)
        elif time.monotonic() - self._picture_s > STALE_S:
            self.mirror.clear()
        self._show(self.client.mode(PRACTICE, PracticeState) or self.state)

    def _show(self, state: PracticeState) -> None:
        self.state, feedback = state, state.feedback
        ended = feedback.phase in ("done", "flaccid")
        prompt = cues.prompt(self.programme, feedback, state.last, audible=not state.silence)
        if isnan(state.t_s):
            prompt = cues.STARTING
        elif not ended and (
            self.client.lost or self.client.heartbeat.state in ("stalled", "ended")
        ):
            prompt, feedback = (
                cues.STOPPED,
                Feedback("unseen", feedback.exercise, feedback.verdicts),
            )
        _say(self.cue, prompt, ". ".join(prompt))
        self._pages.setCurrentIndex(ended)
        if ended:
            self._sum_up(feedback)
        else:
            self._steer(feedback, self.programme.exercises[feedback.exercise])
        for button in self._buttons:
            button.setVisible(not ended)
        self.half.setEnabled(feedback.affected is not None or self.half.isChecked())
        recorder = recorder_state(self.client)
        self._recording.follow(self.client)
        self._recording.setVisible(recorder.recording and recorder.video)
        self.notice.tell(recorder.warning or state.silence or "")

    def _steer(self, feedback: Feedback, exercise: Exercise) -> None:
        number = feedback.exercise
        left_mm, right_mm = (0.0 if isnan(mm) else max(mm, 0.0) for mm in feedback.sides_mm)
        if feedback.phase == "holding":
            self._largest_mm[number] = max(self._largest_mm.get(number, 0.0), left_mm, right_mm)
        floor_mm, ceiling_mm = exercise.floor_mm or 0.0, exercise.ceiling_mm
        least_mm = _EYE_GAP_MM if exercise.shuts_eyes else _LEAST_TOP_MM
        usual_mm = max(self._largest_mm.get(number, 0.0), 2 * floor_mm, least_mm)
        top_mm = _HEADROOM * (ceiling_mm or usual_mm)
        band = (floor_mm / top_mm, (ceiling_mm or top_mm) / top_mm)
        sides = (min(left_mm / top_mm, 1.0), min(right_mm / top_mm, 1.0))
        self.sides.set(gauges.Levels(sides, band if floor_mm or ceiling_mm else None))
        done = feedback.verdicts[number] if feedback.verdicts else ()
        self.ring.set(gauges.Count(done, exercise.repetitions, feedback.ring))
        self.mirror.set(feedback)
        self.quiet.setVisible(bool(exercise.tolerances_mm))
        if exercise.tolerances_mm:
            self.quiet.set(self._tension(feedback, exercise))

    def _tension(self, feedback: Feedback, exercise: Exercise) -> gauges.Tension:
        """One gauge, for whichever region is joining in. It stays there until another does."""
        regions = list(exercise.tolerances_mm)[::-1]  # the likeliest to join in comes first
        quiet = {each.region: each for each in feedback.quiet}
        glows = [quiet[region].glow if region in quiet else 0.0 for region in regions]
        self._watched %= len(regions)
        if feedback.tone and max(glows) > glows[self._watched] + 0.2:
            self._watched = glows.index(max(glows))
        region = regions[self._watched]
        words = cues.quiet_words(region, feedback.affected)
        if (shown := quiet.get(region)) is None:
            return gauges.Tension(words)
        if isnan(shown.share):
            return gauges.Tension(words, note="It cannot be seen")
        return gauges.Tension(words, shown.share, shown.glow)

    def _sum_up(self, feedback: Feedback) -> None:
        def words(verdicts: tuple[Verdict, ...]) -> str:
            return smooth_words(verdicts.count("clean"), len(verdicts))

        tallies = tuple(
            gauges.Tally(TITLES[exercise.movement], verdicts, words(verdicts))
            for exercise, verdicts in zip(self.programme.exercises, feedback.verdicts, strict=True)
            if verdicts
        )
        everything = sum(feedback.verdicts, ())
        if feedback.phase == "flaccid" or not everything:
            self.summary.set(("Rest is enough for today", ()))
        elif "clean" in everything:
            _say(self.summary, (words(everything), tallies), words(everything))
        else:
            self.summary.set((f"You practised {wording.counted(len(everything), 'time')}", tallies))


def _say(widget: Painted, value: object, spoken: str) -> None:
    """For screen readers too."""
    if value != widget.value:
        widget.set(value)
        widget.setAccessibleName(spoken)
