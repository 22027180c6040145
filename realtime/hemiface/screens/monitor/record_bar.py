"""The monitor's controls for recording and for live annotations."""

import time
from collections.abc import Callable
from math import inf

from PySide6.QtWidgets import QWidget

from hemiface.bus.client import Client
from hemiface.bus.messages import Reply
from hemiface.screens import theme, wording
from hemiface.screens.annotating import AnnotationForm, LabelKeys
from hemiface.screens.controls import Button, Line
from hemiface.screens.dialogs import Question
from hemiface.screens.forms import Field, SidePicker, Tick
from hemiface.screens.recording import RecordingIndicator
from hemiface.store.labels import Label
from hemiface.store.recorder_messages import RECORDER, Annotate, RecorderState, Start, Stop

NEWS_S = 6.0
FAULT_S = 20.0


class RecordBar:
    """The recording's `indicator`, `button` and row of `keys`, for the window to lay out. Call
    `follow` on each refresh, and show `news` somewhere. `now_s` gives the time of what is shown."""

    def __init__(self, client: Client, now_s: Callable[[], float | None]) -> None:
        self._client, self._now_s = client, now_s
        self._news, self._news_until_s = "", -inf
        self.indicator = RecordingIndicator()
        self.button = Button("Record", self.toggle, "Ctrl+R", primary=True)
        self.keys = LabelKeys(self._mark, self._note, self._warn)
        for widget in (self.indicator, self.button, self.keys):
            widget.hide()  # until the monitor says that it has a recorder

    @property
    def news(self) -> str:
        """What was just saved, or what went wrong."""
        return self._news if time.monotonic() < self._news_until_s else self.indicator.value.warning

    def follow(self, shown: bool) -> None:
        """That it records is shown even when the controls are not."""
        was = self.indicator.value
        self.indicator.follow(self._client)
        state = self.indicator.value
        self.indicator.setVisible(state.recording or bool(state.warning))
        self.button.setVisible(shown and state.button)
        self.keys.setVisible(shown and state.recording)
        if state == was:
            return
        self.button.say("Stop" if state.recording else "Record")
        self.keys.show_open(state.open_spans)
        if was.recording and not state.recording and state.folder and not state.warning:
            self._set_news(f"Saved in {state.folder}", FAULT_S)
        elif (latest := state.latest) and latest != was.latest:
            what = "Started" if latest.duration_s is None else "Saved"
            self._set_news(f"{what}: {latest.label} at {wording.clock(latest.onset_s)}", NEWS_S)

    def toggle(self) -> None:
        state = self.indicator.value
        if state.recording:
            self._send(Stop())
        elif (form := StartForm(self.button, state)).exec():
            self._send(Start(form.patient.text(), form.video.isChecked(), form.sides.side))

    def _mark(self, label: Label) -> None:
        self._send(Annotate(label.name, label.span, t_s=self._now_s()))

    def _note(self) -> None:
        """A note is timed at the moment when the key was pressed, however long the typing takes."""
        t_s = self._now_s()
        form = AnnotationForm(self.button, "Note", self.keys.labels)
        if form.exec():
            self._send(Annotate(form.label, text=form.text, t_s=t_s))

    def _send(self, command: object) -> None:
        self._client.command(RECORDER, command, self._replied)

    def _replied(self, reply: Reply) -> None:
        if reply.error:
            self._warn(reply.error)

    def _warn(self, sentence: str) -> None:
        self._set_news(sentence, FAULT_S)

    def _set_news(self, news: str, lasting_s: float) -> None:
        self._news, self._news_until_s = news, time.monotonic() + lasting_s


class StartForm(Question):
    """Whose recording it is, and whether it keeps the video."""

    def __init__(self, parent: QWidget, state: RecorderState) -> None:
        # After one recording the next may be another patient's, so the code is ready to replace.
        self.patient = Field("Patient code", state.patient)
        self.patient.selectAll()
        self.video = Tick("Keep the video", state.video)
        self.sides = SidePicker()
        self.sides.choose(state.affected)
        if state.patient:  # another patient must not inherit the side
            self.patient.textEdited.connect(lambda: self.sides.choose(None))
        detail = "The resting face is learnt again, so ask the patient to relax."
        parts = (self.patient, Line("Affected side", colour=theme.MUTED), self.sides, self.video)
        super().__init__(parent, "Record a session", detail, "Record", "Cancel", *parts, safe=True)
