"""The start screen's window: its pages, and what leads from one to another."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QHideEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QStackedWidget, QVBoxLayout, QWidget

from hemiface.app.doctor.page import DoctorPage
from hemiface.app.ui import launches
from hemiface.app.ui.patient_page import PatientPage
from hemiface.app.ui.patients import PatientsCard
from hemiface.app.ui.running_commands import Launch, RunningCommands
from hemiface.app.ui.source import SourceCard
from hemiface.app.ui.start_page import StartPage
from hemiface.bedside.ui.stopped_beds import expected_beds
from hemiface.bus.address import BED, running
from hemiface.clinic.storage.examination import Visit
from hemiface.clinic.ui.compare_page import ComparePage
from hemiface.clinic.ui.intake import take_in
from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.application import application, present
from hemiface.screens.choosing import choose_folder, choose_media
from hemiface.screens.controls import Button, Line, Text
from hemiface.screens.dialogs import explain_errors, show_message
from hemiface.screens.icons import logo_png
from hemiface.screens.jobs import run_job
from hemiface.screens.layout import SIZE_PX, across, fill
from hemiface.screens.tiles import Icon
from hemiface.store.places import is_session
from hemiface.store.preferences import load_preferences, remember, set_aside

_ROOMY_PX = 640  # a lower window has room for the strips or for the foot, not both
_DROP = "Drop photos or videos of a visit anywhere here. Two visits show whether there is progress."


class HomeWindow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("screen")
        self.setWindowTitle("Hemiface")
        self.setAcceptDrops(True)
        self.resize(*SIZE_PX)
        self.hint = Text(_DROP, 15)
        self.source = SourceCard()
        self.running = RunningCommands(self.source.released)
        self.people = PatientsCard(load_preferences().patient, self._open_patient, self._warn)
        self.start = StartPage(self._header(), self.source, self.running, self.people)
        self.patient = PatientPage(self.running, self.start.set_programme)
        self.compare = ComparePage(self._leave_comparison)
        self.doctor = DoctorPage(lambda: self._turn_to(self.start), self._check_computer)
        self.pages = QStackedWidget()
        for page in (self.start, self.patient, self.compare, self.doctor):
            self.pages.addWidget(page)
        self._foot = across(
            Icon("photos", 40),
            (self.hint, 1),
            Button("Add photos or videos", self._pick_files),
            Button("Add a folder", self._pick_folder),
        )
        fill(self, QVBoxLayout(), [(self.pages, 1), self._foot, self.running], 12)
        self.people.changed.connect(self._remember_patient)
        self.patient.left.connect(lambda: self._turn_to(self.start))
        self.patient.changed.connect(self.people.choose)
        self.patient.to_compare.connect(self._compare)
        self.running.changed.connect(self._settle)
        self.running.ended.connect(self._come_back)
        self.people.reload()
        self.people.rows.setFocus()

    def _header(self) -> QWidget:
        name = Line("Hemiface", theme.HEADLINE_PX, bold=True)
        name.setFixedWidth(175)
        return across(
            Icon("logo", theme.TOUCH_PX),
            name,
            (Text("For facial palsy. Not clinically validated.", 15), 1),
            Button("Ward view", self._open_ward),
            Button("Check this computer", self._check_computer),
            Button("Add to the desktop", self._add_launcher),
        )

    def take_files(self, paths: Sequence[Path]) -> None:
        if len(paths) == 1 and is_session(paths[0]):
            self.running.start(launches.review(paths[0], None))
            return
        on_page = self.pages.currentWidget() in (self.patient, self.compare)
        if paths and (patient := self.patient.patient if on_page else self.start.patient()):
            made = take_in(self, paths, patient)
            if made is not None:
                self._turn_to(self.patient)
                self.patient.show_patient(patient, made)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            # Never a move, after which the file manager would delete the originals.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    dragMoveEvent = dragEnterEvent  # type: ignore[assignment]

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if not paths:
            self._warn("No files came with that: save them in a folder first, and drop that.")
        # The program that the files were dragged from is blocked until this returns.
        QTimer.singleShot(0, self, partial(self.take_files, paths))

    def showEvent(self, _event: QShowEvent) -> None:
        self._settle()

    def hideEvent(self, _event: QHideEvent) -> None:
        self.source.set_active(False, ())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self._reload()  # another window may have recorded something

    def _reload(self) -> None:
        self.people.reload()
        if self.pages.currentWidget() is self.patient:
            self.patient.reload()

    def _settle(self) -> None:
        page, held = self.pages.currentWidget(), [launch.source for launch in self.running.launches]
        self.source.set_active(
            page is self.start and self.isVisible() and not self.isMinimized(), held
        )
        crowded = bool(held) and self.height() < _ROOMY_PX
        self._foot.setVisible(page in (self.start, self.patient) and not crowded)

    def _turn_to(self, page: QWidget) -> None:
        self.pages.setCurrentWidget(page)
        self.hint.say(_DROP)
        self._settle()

    def _warn(self, sentence: str) -> None:
        self.hint.say(sentence, theme.FLAG)

    def _remember_patient(self) -> None:
        remember(patient=self.people.patient.code if self.people.patient else "")

    def _open_patient(self) -> None:
        if self.people.patient:
            self._turn_to(self.patient)
            self.patient.show_patient(self.people.patient)

    def _compare(self, code: str, visits: list[Visit], first: int, second: int) -> None:
        self.compare.show_stored(code, visits, first, second)
        self._turn_to(self.compare)

    def _leave_comparison(self) -> None:
        self._turn_to(self.patient)
        self.patient.reload()  # an estimate may have been shown there for the first time

    def _come_back(self, launch: Launch, recorded: bool, warning: str) -> None:
        """Opens what has just been recorded, unless the user is busy with something else."""
        idle = self.pages.currentWidget() is self.start and not QApplication.activeModalWidget()
        if idle and launch.patient == self.people.patient and recorded:
            self._open_patient()
        else:
            self._reload()
        if warning:
            self._warn(warning)

    def _pick_files(self) -> None:
        self.take_files(choose_media(self, "Choose photos or videos", several=True))

    def _pick_folder(self) -> None:
        if folder := choose_folder(self, "Choose a folder of one visit, or of several"):
            self.take_files([folder])

    def _open_ward(self) -> None:
        if any(address.name.startswith(BED) for address in (*running(), *expected_beds())):
            self.running.start(launches.WARD)
        else:
            show_message(
                self, "No bed is being watched", "Choose a patient and a camera, and press Bedside."
            )

    def _check_computer(self) -> None:
        self._turn_to(self.doctor)
        self.doctor.start(self.source.released())

    def _add_launcher(self) -> None:
        from hemiface.app.desktop_launcher import add_launcher

        icon = logo_png()
        if where := run_job(self, "Adding the launcher", lambda _: add_launcher(icon)):
            show_message(self, "Added", where)


def run() -> None:
    app = application()
    try:
        load_preferences()
    except HemifaceError as error:
        kept = f"It is now {set_aside().name}, and each camera will be checked again."
        show_message(
            None, "Your choices have been forgotten", f"{str(error).rpartition(': ')[0]}. {kept}"
        )
    window = HomeWindow()
    explain_errors(lambda error: show_message(window, "That could not be done", str(error)))
    present(window)
    app.exec()
