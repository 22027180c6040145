"""The one window. It opens on the caseload."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QApplication

from hemiface.app.ui.camera_page import CameraPage
from hemiface.app.ui.caseload_page import CaseloadPage
from hemiface.app.ui.patient_page import PatientPage
from hemiface.app.ui.running_commands import Launch, RunningCommands
from hemiface.app.ui.source import SourceCard
from hemiface.errors import HemifaceError
from hemiface.screens.application import application
from hemiface.screens.dialogs import show_message
from hemiface.screens.pages import Window, run_window
from hemiface.store.preferences import load_preferences, set_aside


class HomeWindow(Window):
    """The window of a clinic, a ward or a laboratory."""

    def __init__(self) -> None:
        self.source = SourceCard()
        self.running = RunningCommands(self.source.released)
        self.camera = CameraPage(self.source, self.running)
        self.caseload = CaseloadPage(self.camera)
        super().__init__(self.caseload, self.running)
        self.camera.setParent(self)  # so that it goes with the window, opened or not
        self.camera.hide()
        self.pages.currentChanged.connect(self._settle)
        self.running.changed.connect(self._settle)
        self.running.ended.connect(self._come_back)

    def showEvent(self, _event: QShowEvent) -> None:
        self._settle()

    def hideEvent(self, _event: QHideEvent) -> None:
        self.source.set_active(False, ())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self._reload()  # another window may have recorded something

    def _reload(self) -> None:
        if isinstance(self.page, CaseloadPage | PatientPage):
            self.page.reload()

    def _settle(self) -> None:
        seen = self.page is self.camera and self.isVisible() and not self.isMinimized()
        self.source.set_active(seen, [launch.source for launch in self.running.launches])

    def _come_back(self, launch: Launch, recorded: bool, warning: str) -> None:
        """Opens what has just been recorded, unless the user is busy with something else."""
        idle = self.page is self.camera and not QApplication.activeModalWidget()
        if idle and recorded and launch.patient and launch.patient == self.camera.patient:
            while self.page is not self.caseload:
                self.page.go_back()
            self.caseload.open_patient(launch.patient).open_newest = launch.title == "Examine"
        else:
            self._reload()
        self.running.warn(warning)


def run() -> None:
    application()
    try:
        load_preferences()
    except HemifaceError as error:
        kept = f"It is now {set_aside().name}, and each camera will be checked again."
        cause = str(error).rpartition(": ")[0]
        show_message(None, "Your choices have been forgotten", f"{cause}. {kept}")
    run_window(HomeWindow)
