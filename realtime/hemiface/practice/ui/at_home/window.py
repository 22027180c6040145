"""One large Start button, the days practised, and when to ring the clinic."""

from contextlib import suppress
from datetime import date
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from hemiface.errors import HemifaceError
from hemiface.language import choose_language, tr
from hemiface.live.processes.detached import DetachedCommand
from hemiface.practice import words
from hemiface.practice.logic.programme import Programme
from hemiface.practice.logic.progress_summary import ProgressSummary, progress_summary
from hemiface.practice.prompts import standing_sentence
from hemiface.practice.storage.practice import practice_of, prescription, programme_path
from hemiface.practice.storage.step_media import media_folder
from hemiface.practice.ui import pack_actions
from hemiface.practice.ui.at_home.camera import NO_CAMERA, CameraMirror, HandCheck
from hemiface.practice.ui.language_choice import LanguageChoice
from hemiface.practice.ui.week import WeekTicks
from hemiface.screens import theme
from hemiface.screens.application import application, present, translate_qt
from hemiface.screens.controls import CENTRE, Button, Paragraph, for_patient
from hemiface.screens.dialogs import explain_errors, show_message
from hemiface.screens.forms import Choice
from hemiface.screens.jobs import Background
from hemiface.screens.layout import SIZE_PX, across, card, down, fill
from hemiface.store import at_home
from hemiface.store.at_home import Owner
from hemiface.store.patients import side_of
from hemiface.store.preferences import remember_mirroring

_POLL_MS = 150


class PatientWindow(QWidget):
    def __init__(self, owner: Owner) -> None:
        super().__init__()
        self._owner, self._patient = owner, owner.patient
        self._programme: Programme | None = None
        self._command: DetachedCommand | None = None
        self._day = date.today()
        self.setObjectName("screen")
        for_patient(self)
        self.setWindowTitle("Hemiface")
        self.resize(*SIZE_PX)
        self.mirror, self.week = CameraMirror(), WeekTicks()
        self.start = Button("", self._start, "Return", primary=True)
        self.start.setObjectName("start")
        self.start.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.today = Paragraph(size_px=34, align=CENTRE, bold=True)
        self.progress = Paragraph(size_px=30, colour=theme.ACCENT, align=CENTRE)
        self.emergency = Paragraph(size_px=26, colour=theme.FLAG, bold=True)
        self.ring, self.number = Paragraph(size_px=26), Paragraph(size_px=34, bold=True)
        self.send = Button("", lambda: pack_actions.send(self, self._patient, home=True))
        self.receive, self.sheet = Button("", self._receive), Button("", self._print)
        self.language, self.cameras = LanguageChoice("Language"), Choice("Camera", {})
        self.language.activated.connect(self._choose_language)
        self.cameras.activated.connect(self.mirror.pick)
        self.mirror.listed.connect(self._list_cameras)
        self._lay_out()
        self._reading = Background(self, self._show_standing)
        timer = QTimer(self, interval=_POLL_MS)
        timer.timeout.connect(self._poll)
        timer.start()
        self._list_cameras()
        self._reload()

    def showEvent(self, _event: QShowEvent) -> None:
        self._settle()

    def hideEvent(self, _event: QHideEvent) -> None:
        self.mirror.set_active(False)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange:
            self._settle()

    def _lay_out(self) -> None:
        self.cameras.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.today.setFixedHeight(50)
        self.progress.setFixedHeight(84)
        self.number.setFixedHeight(46)
        ringing = card((self.emergency, 1), (self.ring, 1), self.number)
        ringing.layout().setSpacing(2)  # type: ignore[union-attr]
        ringing.setFixedHeight(226)
        left = down((self.mirror, 1), self.cameras, self.week)
        right = down((self.start, 1), self.today, self.progress, ringing)
        foot = across(self.send, self.receive, self.sheet, None, self.language)
        fill(self, QVBoxLayout(), [(across((left, 10), (right, 13)), 1), foot], 14)

    def _reload(self) -> None:
        """Also after a change of language, so all the words are set here."""
        self._programme, phone = None, ""
        with suppress(HemifaceError):  # The Start button will report the error.
            choose_language(at_home.language_for(self._patient))
            phone = at_home.home_settings(self._patient).clinic_phone
            self.language.choose(at_home.language_for(self._patient))
            self._programme = prescription(self._patient)
        translate_qt()
        self.start.say(tr("Start"))
        self.send.setText(tr("Send my practice"))
        self.receive.setText(tr("Open a new programme"))
        self.sheet.setText(tr("Print my programme"))
        self.language.setAccessibleName(tr("Language"))
        self.language.setToolTip("")
        self.cameras.setAccessibleName(tr("Camera"))
        self.emergency.set(f"{tr(words.CALL_EMERGENCY)} {tr(words.CALL_NOW)}")
        self.ring.set(tr(words.RING_THE_CLINIC))
        self.number.set(words.clinic_number(phone))
        self.number.setVisible(bool(phone))
        self.sheet.setEnabled(self._programme is not None)
        self._day = today = date.today()
        self._reading.ask(lambda: progress_summary(practice_of(self._patient), today))

    def _show_standing(self, found: ProgressSummary) -> None:
        self.week.show_days(found.sittings, self._day)
        self.progress.set(standing_sentence(found) if found.measured else "")
        if self._programme is None:
            self.today.set(tr("Ask your clinic for a programme"))
            return
        done, wanted = found.whole_today, self._programme.times_a_day
        # Too much practice can harm, so nobody is urged on past the prescription.
        today = (
            tr("Today's practice is done") if done >= wanted else tr("Today: {done} of {wanted}")
        )
        self.today.set(today.format(done=done, wanted=wanted))

    def _settle(self) -> None:
        idle = self._command is None
        self.mirror.set_active(idle and self.isVisible() and not self.isMinimized())
        for control in (self.start, self.send, self.receive, self.language, self.cameras):
            control.setEnabled(idle)

    def _list_cameras(self) -> None:
        cameras, chosen = self.mirror.cameras, self.mirror.camera
        self.cameras.clear()
        self.cameras.addItems([each.name for each in cameras])
        self.cameras.setCurrentIndex(cameras.index(chosen) if chosen in cameras else -1)
        self.cameras.setVisible(len(cameras) > 1)

    def _choose_language(self) -> None:
        self._owner = replace(self._owner, language=self.language.language)
        at_home.set_owner(self._owner)
        self._reload()

    def _start(self) -> None:
        if prescription(self._patient) is None:
            show_message(self, tr("Ask your clinic for a programme"), "")
            return
        if not self.mirror.source:
            show_message(self, tr(NO_CAMERA), "")
            return
        if self.mirror.unchecked and (camera := self.mirror.camera):
            check = HandCheck(self, lambda: self.mirror.picture)
            if not check.exec() or self.mirror.camera != camera:
                return
            remember_mirroring(camera, check.mirrored)
        side = None if self._programme and self._programme.affected else side_of(self._patient)
        options = [f"--patient={self._patient}", *[f"--affected={side}"] * bool(side)]
        self.mirror.set_active(False)
        arguments = ["exercise", *options, "--", self.mirror.source]
        self._command = DetachedCommand(arguments, self.mirror.released())
        self._settle()

    def _poll(self) -> None:
        if (command := self._command) and command.status is not None:
            self._command = None
            self._settle()
            self._reload()
            if command.failed:
                pack_actions.explain(self, HemifaceError(command.message))
        elif self._day != date.today():  # it was left open overnight
            self._reload()

    def _receive(self) -> None:
        if unpacked := pack_actions.receive(self, self._patient, theirs_only=True):
            self._reload()
            new = unpacked.new_programme
            title = tr("Your new programme is ready") if new else tr("Your programme is up to date")
            show_message(self, title, "")

    def _print(self) -> None:
        if self._programme:
            phone = at_home.home_settings(self._patient).clinic_phone
            media, language = media_folder(programme_path(self._patient)), self.language.language
            pack_actions.save_sheet(self, self._programme, self._patient, phone, media, language)


def open_window(owner: Owner) -> PatientWindow:
    window = PatientWindow(owner)
    explain_errors(partial(pack_actions.explain, window))
    present(window)
    return window


def run(owner: Owner) -> None:
    app = application()
    _window = open_window(owner)
    app.exec()
