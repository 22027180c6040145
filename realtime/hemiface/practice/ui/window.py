"""The patient's screen."""

import time
from datetime import date
from math import inf, isnan
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from hemiface.bus.client import Client
from hemiface.bus.messages import STALE_S
from hemiface.language import tr
from hemiface.practice import prompts, words
from hemiface.practice.logic.feedback import Feedback
from hemiface.practice.logic.programme import Exercise, Programme, Step
from hemiface.practice.mode import PRACTICE, PracticeState
from hemiface.practice.ui import gauges
from hemiface.practice.ui.drawn_face import Demonstration
from hemiface.practice.ui.ending import Ending, Feeling
from hemiface.practice.ui.mirror import Mirror, MirrorMode
from hemiface.practice.ui.step_panel import StepPanel
from hemiface.screens import theme
from hemiface.screens.controls import Button, Painted, Paragraph, for_patient
from hemiface.screens.forms import bind
from hemiface.screens.layout import SIZE_PX, across, down, fill
from hemiface.screens.recording import recorder_state
from hemiface.screens.wording import slow_camera
from hemiface.vocabulary import Region

# The gauges are the feedback, so they cannot wait for the other screens' slower refresh.
POLL_MS = 4
# A gauge reaches this far past the ceiling or, with none, past the largest movement so far.
_HEADROOM, _LEAST_TOP_MM, _EYE_GAP_MM = 1.35, 4.0, 9.0


class PracticeWindow(QWidget):
    """`media` is the folder of the programme's pictures and clips."""

    closed = Signal()

    def __init__(self, client: Client, programme: Programme, media: Path | None = None) -> None:
        super().__init__()
        self.client, self.programme = client, programme
        self.state = PracticeState()
        self._picture_s = -inf
        self._largest_mm: dict[int, float] = {}
        self._watched: dict[int, Region] = {}  # which quiet region each exercise's gauge shows
        self.setObjectName("screen")
        for_patient(self)
        self.setWindowTitle("Hemiface")
        self.resize(*SIZE_PX)

        self.cue, self.mirror, self.sides = gauges.CueLine(), Mirror(), gauges.SideGauges()
        self.ring, self.quiet = gauges.HoldRing(), gauges.QuietGauge()
        self.demonstration, self.step = Demonstration(), StepPanel(media)
        self.ending, self.feeling = Ending(programme), Feeling()
        self.notice = Paragraph(size_px=theme.PATIENT_PX, colour=theme.FLAG)
        self.pause = Button(tr("Pause"), self._pause, "Space")
        self.skip = Button(tr("Skip"), lambda: client.command(PRACTICE, "skip"), "S")
        self.drawn = Button(tr("Drawn face"), lambda: self._choose_view("drawn"), "D")
        self.half = Button(tr("Half mirror"), lambda: self._choose_view("half"), "H")
        self._buttons = (self.pause, self.skip, self.drawn, self.half)
        for button in (self.pause, self.drawn, self.half):
            button.setCheckable(True)
        self.finish = Button(tr("Finish"), self._finish, "Esc")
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
        self.feeling.keep()
        self.closed.emit()
        super().closeEvent(event)

    def _lay_out(self) -> None:
        self._gauges = across((self.sides, 2), (down((self.ring, 2), (self.quiet, 1)), 3))
        self._beside = QStackedWidget()
        for widget in (self._gauges, self.demonstration, self.step):
            self._beside.addWidget(widget)
        self._halves = QHBoxLayout()
        self._working = fill(QWidget(), self._halves, [(self.mirror, 1), (self._beside, 1)])
        self._pages = QStackedWidget()
        self._pages.addWidget(self._working)
        self._pages.addWidget(self.ending)
        bar = across((self.feeling.text, 2), (self.notice, 1), *self._buttons, self.finish)
        bar.setFixedHeight(62)
        page = QVBoxLayout(self)
        page.setContentsMargins(18, 0, 18, 10)
        page.setSpacing(theme.GAP_PX)
        page.addWidget(self.cue, 6)
        page.addWidget(self._pages, 20)
        page.addWidget(self.feeling)
        page.addWidget(bar)
        self.setFocus()

    def _finish(self) -> None:
        """What has been done is summed up first."""
        summed_up = self._pages.currentWidget() is self.ending
        if summed_up or not self.state.feedback.practised or self.cue.value == prompts.stopped():
            self.close()
        else:
            self.client.command(PRACTICE, "finish")

    def _pause(self) -> None:
        self.client.command(PRACTICE, "pause" if self.pause.isChecked() else "resume")

    def _choose_view(self, view: MirrorMode) -> None:
        """Choosing it again goes back to the face that the programme starts with."""
        usual: MirrorMode = "drawn" if self.programme.drawn_face and view != "drawn" else "own"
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
        item = self.programme.items[feedback.item]
        prompt = prompts.prompt(self.programme, feedback, state.last, audible=not state.silence)
        if isnan(state.t_s):
            prompt = prompts.starting()
        elif not ended and (
            self.client.lost or self.client.heartbeat.state in ("stalled", "ended")
        ):
            prompt = prompts.stopped()
            feedback = Feedback("unseen", feedback.exercise, feedback.verdicts)
        elif feedback.phase == "step":  # its words are in the panel
            prompt = prompts.CoachPrompt(prompt.title)
        prompt = self.feeling.advice or prompt
        _say(self.cue, prompt, ". ".join(prompt))
        self.feeling.patient = self.feeling.patient or recorder_state(self.client).patient
        for asking in (self.feeling, self.feeling.text):
            asking.setVisible(ended and bool(self.feeling.patient))
        self.finish.light(ended)
        self._pages.setCurrentWidget(self.ending if ended else self._working)
        if ended:
            self.ending.sum_up(feedback, state.standing, date.today())
        elif isinstance(item, Step):
            self.step.follow(item, feedback.left_s or item.duration_s, feedback.ring)
            self._beside.setCurrentWidget(self.step)
        else:
            self._steer(feedback, item)
            # A patient who starts at once needs the gauges, and not the demonstration.
            showing = feedback.introducing and not feedback.moving
            self.demonstration.set(item.movement)
            self._beside.setCurrentWidget(self.demonstration if showing else self._gauges)
        # The therapist's picture needs more room than the gauges do.
        pictured = isinstance(item, Step) and self.step.media.image is not None
        self._halves.setStretch(1, 2 if pictured else 1)
        self.mirror.set(feedback)
        for button in self._buttons:
            button.setVisible(not ended)
        self.half.setEnabled(feedback.affected is not None or self.half.isChecked())
        self.notice.set(self._notice(state))

    def _notice(self, state: PracticeState) -> str:
        recorder = recorder_state(self.client)
        notices = []
        if recorder.warning or self.feeling.unsaved:
            notices.append(
                tr("The disk is nearly full")
                if recorder.recording and recorder.warning
                else tr("Not being saved")
            )
        if recorder.recording and recorder.video:
            notices.append(tr("Recording video"))
        if state.silence:
            notices.append(tr("No sound"))
        if slow := slow_camera(self.client):
            notices.append(slow)
        return ". ".join(notices)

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
        self.quiet.setVisible(bool(exercise.tolerances_mm))
        if exercise.tolerances_mm:
            self.quiet.set(self._tension(feedback, exercise))

    def _tension(self, feedback: Feedback, exercise: Exercise) -> gauges.Tension:
        """One gauge, for whichever region is joining in. It stays there until another does."""
        quiet = {each.region: each for each in feedback.quiet}
        likeliest = words.main_quiet_region(exercise) or "eye"
        region = self._watched.get(feedback.exercise, likeliest)
        most = max(feedback.quiet, key=lambda each: each.glow, default=None)
        if most and feedback.tone and most.glow > quiet[region].glow + 0.2:
            region = self._watched[feedback.exercise] = most.region
        asked = tr(words.KEEP_RELAXED[region, feedback.affected])
        if (shown := quiet.get(region)) is None:
            return gauges.Tension(asked)
        if not isnan(shown.share):
            return gauges.Tension(asked, shown.share, shown.glow)
        covered = feedback.covered_eye and region == "eye"
        return gauges.Tension(
            tr(prompts.LEAVE_COVERED) if covered else asked, note=tr("Not watched")
        )


def _say(widget: Painted, value: object, spoken: str) -> None:
    """Sets the cue, for screen readers too."""
    if value != widget.value:
        widget.set(value)
        widget.setAccessibleName(spoken)
