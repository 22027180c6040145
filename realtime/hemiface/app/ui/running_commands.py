"""The commands that the window has launched. Each is shown on a strip until it ends."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from hemiface.bedside.ui.stopped_beds import ending_question
from hemiface.live.processes.detached import DetachedCommand
from hemiface.screens import theme
from hemiface.screens.application import Place
from hemiface.screens.controls import Button, Text
from hemiface.screens.dialogs import confirm, show_message
from hemiface.screens.layout import across, fill
from hemiface.store.patients import Patient, sessions_of

_POLL_MS = 150
_MOST_STRIPS = 2  # the latest; more would crowd out the page


@dataclass(frozen=True)
class Launch:
    title: str
    arguments: Sequence[str]
    patient: Patient | None = None
    source: str = ""  # the camera or file that it holds
    bed: str = ""  # that it watches


class _Strip(QWidget):
    def __init__(self, launch: Launch, command: DetachedCommand) -> None:
        super().__init__()
        self.launch, self.command = launch, command
        self.words = Text()
        self._sessions = self._listed()
        fill(self, QVBoxLayout(), [across((self.words, 1), Button("End it", self._end))])
        self.refresh()

    def refresh(self) -> None:
        whose = f" for {self.launch.patient.code}" if self.launch.patient else ""
        usual = "is running. Close its window to finish."
        said = self.command.message
        words = f"{self.launch.title}{whose}{f': {said}' if said else f' {usual}'}"
        self.words.say(words, theme.FLAG if said else theme.ACCENT)

    @property
    def recorded(self) -> bool:
        return bool(self._listed() - self._sessions)

    def _listed(self) -> set[Path]:
        return set(sessions_of(self.launch.patient) if self.launch.patient else ())

    def _end(self) -> None:
        detail = "Its window closes, and any watching stops. What has been recorded is kept."
        title = f"End “{self.launch.title}”?"
        if self.launch.bed:
            title, detail = ending_question(self.launch.bed)
        if confirm(self.window(), title, detail, "End it", "Go on"):
            self.command.stop()


class RunningCommands(QWidget):
    changed = Signal()
    ended = Signal(object, bool, str)  # a Launch that went well, if it recorded, and any warning

    def __init__(self, released: Callable[[], Callable[[], None]]) -> None:
        super().__init__()
        self._released = released
        self._strips: list[_Strip] = []
        self._starting: list[Launch] = []
        self._layout = QVBoxLayout()
        self.warning = Text()
        fill(self, self._layout, [self.warning])
        self.hide()
        timer = QTimer(self, interval=_POLL_MS)
        timer.timeout.connect(self._poll)
        timer.start()

    @property
    def launches(self) -> list[Launch]:
        return [*(strip.launch for strip in self._strips), *self._starting]

    def start(self, launch: Launch) -> None:
        if launch in self.launches:  # pressed twice
            return
        self._starting = [launch]
        self.changed.emit()  # which stops the preview of its camera
        self._starting = []
        # A bed or a ward is watched for days, beside other work, so each has a window of its own.
        place = None if launch.bed or not launch.source else Place(self.window(), self)
        environment = place.environment if place else None
        command = DetachedCommand(launch.arguments, self._released(), environment)
        self._strips.append(strip := _Strip(launch, command))
        self._layout.addWidget(strip)
        self.warn("")

    def warn(self, words: str) -> None:
        """What a command said as it ended, until the next one starts."""
        self.warning.say(words, theme.FLAG)
        self._arrange()

    def _arrange(self) -> None:
        self.warning.setVisible(bool(self.warning.text()))
        self.setVisible(bool(self._strips or self.warning.text()))
        for strip in self._strips:
            strip.setVisible(strip in self._strips[-_MOST_STRIPS:])

    def _poll(self) -> None:
        for strip in self._strips:
            if strip.command.status is None:
                strip.refresh()
                continue
            self._strips.remove(strip)
            strip.hide()
            strip.setParent(None)  # its question may still be open, so it is not deleted here
            self._arrange()
            self.changed.emit()
            if strip.command.failed:
                title = f"“{strip.launch.title}” could not go on"
                # The dialog opens later, since it would block this timer, and the other commands
                # must still be polled.
                explain = partial(show_message, self.window(), title, strip.command.message)
                QTimer.singleShot(0, self, explain)
            else:
                self.ended.emit(strip.launch, strip.recorded, strip.command.message)
            return
