"""The start page's row for a patient's language, for packed files, and for the backup."""

from contextlib import nullcontext

from msgspec.structs import replace
from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QHBoxLayout, QWidget

from hemiface.app.ui.patients import PatientsCard
from hemiface.language import in_language, language_of, tr
from hemiface.practice.ui import pack_actions
from hemiface.practice.ui.language_choice import LanguageChoice
from hemiface.screens.application import translate_qt
from hemiface.screens.controls import Button
from hemiface.screens.dialogs import show_message
from hemiface.screens.layout import fill
from hemiface.store import at_home
from hemiface.store.packs.words import unpacked_sentences
from hemiface.store.patients import Patient, has_patients, list_patients
from hemiface.store.places import patient_folder


class RecordButtons(QWidget):
    """A computer with no patients may be about to become a patient's own, so there its one button
    speaks the desktop's language."""

    def __init__(self, people: PatientsCard) -> None:
        super().__init__()
        self._people = people
        self.own_window: QWidget | None = None
        self._desktop_language = language_of(QLocale.system().uiLanguages()[0]) or "en"
        self.language = LanguageChoice("The patient's language")
        self.language.activated.connect(self._choose_language)
        self.open = Button("", self._open)
        self.back_up = Button("Back up", self._back_up, tip="Every record, as one encrypted file")
        fill(self, QHBoxLayout(), [self.language, (self.open, 1), self.back_up])
        people.changed.connect(self._follow)
        self._follow()

    def showEvent(self, _event: object) -> None:
        self._follow()

    def _follow(self) -> None:
        patient, clinic = self._people.patient, has_patients()
        with in_language(self._desktop_language):
            self.open.say("Open a packed file" if clinic else tr("Open a programme from my clinic"))
        self.back_up.setVisible(clinic)
        self.language.setVisible(bool(patient and patient.code))
        if patient:
            self.language.choose(at_home.readable_settings(patient.code).language)

    def _choose_language(self) -> None:
        if patient := self._people.patient:
            settings = at_home.readable_settings(patient.code)
            at_home.save_home_settings(
                patient.code, replace(settings, language=self.language.language)
            )

    def _back_up(self) -> None:
        pack_actions.send(self)

    def _open(self) -> None:
        chosen = self._people.patient
        with nullcontext() if has_patients() else in_language(self._desktop_language):
            translate_qt()
            unpacked = pack_actions.receive(self, chosen.code if chosen else "")
        translate_qt()
        if unpacked is None:
            return
        if unpacked.own_computer and (owner := at_home.owner()):
            from hemiface.practice.ui.at_home.window import open_window

            self.own_window = open_window(owner)
            self.window().close()
            return
        self._people.choose(_listed(unpacked.patient) if unpacked.patient else chosen)
        self._follow()
        show_message(self, "Unpacked", " ".join(unpacked_sentences(unpacked)))


def _listed(code: str) -> Patient | None:
    return next((each for each in list_patients()[0] if each.folder == patient_folder(code)), None)
