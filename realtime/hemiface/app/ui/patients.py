"""Choosing and adding patients."""

from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from hemiface.clinic.ui.captions import code_of, side_of
from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.controls import Button, Line, Text
from hemiface.screens.dialogs import Question
from hemiface.screens.forms import DayField, Field, SidePicker, Tick
from hemiface.screens.jobs import Background
from hemiface.screens.layout import across, card, fill
from hemiface.screens.tiles import Row, Rows
from hemiface.store.patients import LONGEST_CODE, Patient, add_patient, list_patients, save_patient
from hemiface.store.places import patient_folder

_SEARCH_FROM = 6  # patients: fewer are all in view


class PatientForm(Question):
    """Adds a patient, or changes what is known of `old`. Once accepted, `patient` is saved."""

    def __init__(self, parent: QWidget, old: Patient | None = None) -> None:
        self.patient = self._old = old
        known = old or Patient("")
        self.code = Field("A code, such as P-014. Not their name", longest=LONGEST_CODE)
        self.sides, self.both = SidePicker(), Button("Both", self._choose_both)
        self.onset = DayField("When did the palsy begin?", known.onset, "Onset not known")
        self.cause = Field("Cause, such as Bell's palsy", known.cause)
        self.pictures = Tick("Keep one picture of each pose: the clinic allows it", known.pictures)
        self.fault = Text()
        parts = (
            Text("Which side of the face is affected? It is always the patient's own side."),
            across((self.sides, 4), (self.both, 1)),
            across(self.onset, (self.cause, 1)),
            self.pictures,
            self.fault,
        )
        if old:
            title, detail = f"About {old.code}", "Earlier sessions keep the side that they have."
            super().__init__(parent, title, detail, "Save", "Cancel", *parts, safe=True)
        else:
            super().__init__(
                parent, "Add a patient", "", "Add", "Cancel", self.code, *parts, safe=True
            )
        self.setMinimumWidth(600)
        self.yes.setEnabled(False)  # no side is ever taken by default
        self.sides.changed.connect(self._choose_one)
        self._both = False
        if old:
            self._choose_both() if old.both_sides else self.sides.choose(old.affected)

    def _choose_one(self) -> None:
        self._both = False
        self.both.light(False)
        self.yes.setEnabled(True)

    def _choose_both(self) -> None:
        self.sides.choose(None)
        self.sides.buttons[None].setChecked(False)
        self._both = True
        self.both.light(True)

    def accept(self) -> None:
        details = {
            "both_sides": self._both,
            "onset": self.onset.day,
            "cause": self.cause.text().strip(),
            "pictures": self.pictures.isChecked(),
        }
        if self._old and self._old.pictures and not details["pictures"]:
            detail = "Those that were kept are deleted for good. The measures stay."
            if not Question(self, "Keep no pictures?", detail, "Delete them", "Go back").exec():
                return
        try:
            if self._old:
                self.patient = replace(self._old, affected=self.sides.side, **details)
                save_patient(self.patient)
            else:
                self.patient = add_patient(self.code.text(), self.sides.side, **details)
        except HemifaceError as error:
            self.fault.say(str(error), theme.FLAG)
        else:
            super().accept()


class PatientsCard(QWidget):
    changed = Signal()

    def __init__(self, code: str, open_page: Callable[[], None], warn: Callable[[str], None]):
        super().__init__()
        self.patient: Patient | None = None
        self._wanted, self._warn = code or None, warn
        self._all: list[Patient] = []
        self._shown: list[Patient] = []
        self.search = Field("Find a code")
        self.search.textChanged.connect(self._show)
        self.search.hide()
        self.rows = Rows("Patients", "")
        self.rows.itemSelectionChanged.connect(self._pick)
        self.rows.itemDoubleClicked.connect(lambda: open_page())
        self.add = Button("Add a patient", self.ask_new)
        self.open = Button("Sessions and progress", open_page)
        title = Line("1   Patient", theme.LARGE_PX, bold=True)
        parts = (title, self.search, (self.rows, 1), self.open, self.add)
        fill(self, QVBoxLayout(), [card(*parts)])
        self._loading = Background(self, self._loaded)

    def reload(self) -> None:
        self._loading.ask(list_patients)

    def choose(self, patient: Patient | None) -> None:
        self._wanted = patient.code if patient else None
        others = [each for each in self._all if not patient or each.folder != patient.folder]
        self._all = [patient, *others] if patient and patient not in self._all else self._all
        self.search.clear()
        self._show()
        self.reload()

    def ask_new(self) -> Patient | None:
        form = PatientForm(self)
        if form.exec():
            self.choose(form.patient)
        return form.patient

    def _loaded(self, found: tuple[list[Patient], list[str]]) -> None:
        self._all, problems = found
        self.search.setVisible(len(self._all) >= _SEARCH_FROM)
        if self.search.isHidden():
            self.search.clear()
        self._show()
        if problems:
            self._warn(problems[0])

    def _show(self) -> None:
        text = self.search.text().strip().casefold()
        self._shown = [each for each in self._all if text in each.code.casefold()]
        wanted = None if self._wanted is None else patient_folder(self._wanted)
        row = next((n for n, each in enumerate(self._shown) if each.folder == wanted), -1)
        self.rows.empty = "No code has that in it." if self._all else "No patients yet."
        self.rows.show_rows([Row(code_of(p), side_of(p)) for p in self._shown], row)
        self._take(self._shown[row] if row >= 0 else None)

    def _pick(self) -> None:
        row = self.rows.chosen
        self._wanted = None if row is None else self._shown[row].code
        self._take(None if row is None else self._shown[row])

    def _take(self, patient: Patient | None) -> None:
        self.open.setEnabled(patient is not None)
        self.add.setProperty("primary", not self._all)
        self.add.style().polish(self.add)
        if patient != self.patient:
            self.patient = patient
            self.changed.emit()
