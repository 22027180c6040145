"""The window of a guided examination: the prompts, and then the result."""

from functools import cache
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QCloseEvent, QPainter, QPainterPath, QPixmap
from PySide6.QtWidgets import QHBoxLayout, QStackedLayout, QVBoxLayout, QWidget

from hemiface.bus.client import Client
from hemiface.bus.messages import Sample
from hemiface.clinic.logic.protocol import Protocol
from hemiface.clinic.mode.messages import EXAM, ExamState, Redo, Skip
from hemiface.clinic.mode.prompts import said
from hemiface.clinic.ui.visit_page import VisitPage
from hemiface.errors import HemifaceError
from hemiface.language import tr
from hemiface.phrases import POSE_NAMES, STARTING, STOPPED
from hemiface.screens import theme
from hemiface.screens.controls import CENTRE, Brush, Button, Line, Painted
from hemiface.screens.dialogs import Question
from hemiface.screens.live_window import LiveWindow
from hemiface.screens.pages import Window
from hemiface.screens.recording import RecordingIndicator
from hemiface.screens.wording import slow_camera
from hemiface.store.metadata import read_metadata
from hemiface.store.patients import load_patient
from hemiface.vocabulary import Movement

PICTURES = Path(__file__).with_name("pictures")
_MARKS = {"done": "✓ ", "not_performed": "! ", "not_seen": "! ", "missing": ""}


@cache
def _picture(movement: Movement) -> QPixmap:
    return QPixmap(PICTURES / f"{movement}.jpg")


class PromptText(Painted[tuple[str, str, float]]):
    """The prompt, its detail, and the share of the hold that is done."""

    def __init__(self) -> None:
        super().__init__((tr("One moment"), "", 0.0))
        self.setFixedHeight(170)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        title, detail, held = self.value
        brush.paragraph(QRectF(0, 0, width, 104), title, theme.HUGE_PX, bold=True)
        brush.paragraph(QRectF(0, 100, width, 44), detail, 30, theme.BLIND)
        bar = QRectF(width * 0.2, height - 20, width * 0.6, 14)
        brush.block(bar, theme.RAISED, 7)
        if held > 0:
            bar.setWidth(max(14.0, bar.width() * min(held, 1.0)))
            brush.block(bar, theme.ACCENT, 7)


class Example(Painted[Movement]):
    """A simulated face that makes the movement."""

    def __init__(self) -> None:
        super().__init__("rest")

    def draw(self, brush: Brush, width: int, height: int) -> None:
        picture = _picture(self.value)
        size = picture.size().scaled(width, height, Qt.AspectRatioMode.KeepAspectRatio)
        box = QRectF(
            width - size.width(), (height - size.height()) / 2, size.width(), size.height()
        )
        rounded = QPainterPath()
        rounded.addRoundedRect(box, 10, 10)
        brush.setClipPath(rounded)
        brush.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        brush.drawPixmap(box, picture, QRectF(picture.rect()))


class Steps(Painted[ExamState]):
    def __init__(self, protocol: Protocol) -> None:
        super().__init__(ExamState())
        self._movements = protocol.movements
        self.setFixedHeight(36)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        state, step = self.value, (width + 6) / len(self._movements)
        outcomes = state.outcomes or ("missing",) * len(self._movements)
        for number, (movement, outcome) in enumerate(zip(self._movements, outcomes, strict=True)):
            now = movement == state.prompt.movement and state.prompt.phase != "framing"
            failed = outcome not in ("done", "missing")
            ground = theme.ACCENT if now else theme.FLAG if failed else theme.CARD
            plain = theme.TEXT if outcome == "done" else theme.MUTED
            box = QRectF(number * step, 0, step - 6, height)
            brush.block(box, ground, 8)
            ink = theme.BACKGROUND if now or failed else plain
            brush.paragraph(box, _MARKS[outcome] + tr(POSE_NAMES[movement]), 14, ink, bold=now)


class _Recording(RecordingIndicator):
    """In the patient's language: it tells them whether their picture is being kept."""

    @property
    def words(self) -> tuple[str, str]:
        state = self.value
        if not state.recording:
            return tr("Not being saved"), ""
        what = tr("Recording video") if state.video else tr("No pictures are kept")
        return what, tr("The disk is nearly full") if state.warning else ""


class ExamWindow(LiveWindow):
    def __init__(self, client: Client, protocol: Protocol, session: Path) -> None:
        super().__init__(client)
        self._protocol, self._session = protocol, session
        self.state = ExamState()
        self.result: VisitPage | None = None
        self._scoring: Window | None = None
        self.picture.mirror = True  # "turn to your left" then looks as it feels
        self.steps, self.words, self.example = Steps(protocol), PromptText(), Example()
        self.advice = Line("", theme.LARGE_PX, theme.FLAG, CENTRE, bold=True)
        self.sound = Line("", theme.BODY_PX, theme.MUTED, CENTRE)
        self.recording = _Recording()
        self.back = Button(tr("Redo the last"), self._redo_last, key="B")
        self.skip = Button(tr("Skip"), lambda: client.command(EXAM, Skip()), key="S")
        self._shown = 0  # which storing of the examination the result shows
        self._fault = ""
        self._last: Movement | None = None
        self._lay_out()

    def _lay_out(self) -> None:
        pictures = QHBoxLayout()
        pictures.addWidget(self.example, 14)
        pictures.addWidget(self.picture.native, 11)
        pictures.addStretch(6)
        bottom = QHBoxLayout()
        bottom.addWidget(self.recording)
        bottom.addWidget(self.sound, 1)
        bottom.addWidget(self.back)
        bottom.addWidget(self.skip)
        bottom.addWidget(Button(tr("Close"), self.close))
        self._prompts = QWidget()
        page = QVBoxLayout(self._prompts)
        page.setContentsMargins(12, 12, 12, 12)
        page.setSpacing(theme.GAP_PX)
        page.addWidget(self.steps)
        page.addWidget(self.words)
        page.addLayout(pictures, 1)
        page.addWidget(self.advice)
        page.addLayout(bottom)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._prompts)

    def refresh(self, samples: list[Sample]) -> None:
        self.state = state = self.client.mode(EXAM, ExamState) or self.state
        prompt = state.prompt
        if state.stored != self._shown:
            self._shown = state.stored
            self._load_result()
        finished = prompt.phase == "finished"
        self._pages.setCurrentWidget(self._scoring if finished and self._scoring else self._prompts)
        if prompt.phase in ("hold", "relax"):
            self._last = prompt.movement
        self.back.setEnabled(self._last is not None)
        self.steps.set(state)
        self.recording.follow(self.client)
        self.sound.set(state.sound and tr("No sound: someone must say when to open the eyes"))
        self.example.set(prompt.movement if prompt.phase in ("ask", "hold") else "rest")
        if self.client.result is None:
            began = self.client.sample is not None or self.client.heartbeat.state != "starting"
            title, detail = STOPPED if began else STARTING
            self.words.set((tr(title), tr(detail), 0.0))
            self.advice.set("")
        else:
            self.words.set((*said(prompt, self._protocol), prompt.held))
            self.advice.set(state.fault or self._fault or prompt.advice or slow_camera(self.client))

    def closeEvent(self, event: QCloseEvent) -> None:
        under_way = self._last and self.state.prompt.phase != "finished" and self.client.result
        title = tr("End the examination?")
        detail = tr("The poses so far are kept, and may be too few for a grade.")
        if under_way and not Question(self, title, detail, tr("End it"), tr("Go on")).exec():
            event.ignore()
            return
        if self._scoring and not self._scoring.pages.may_close():
            event.ignore()
            return
        super().closeEvent(event)

    def _redo_last(self) -> None:
        if self._last:
            self._redo(self._last)

    def _redo(self, movement: Movement) -> None:
        self.client.command(EXAM, Redo(movement))

    def _load_result(self) -> None:
        try:
            if self.result:
                self.result.reload()
            else:
                patient = load_patient(read_metadata(self._session).patient)
                self.result = VisitPage(patient, self._session, redo=self._redo)
                self._scoring = Window(self.result)
                self._pages.addWidget(self._scoring)
        except HemifaceError as error:
            self._fault = str(error)
