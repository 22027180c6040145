"""The first page: a patient, a camera, and what to do."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from hemiface.app.ui import launches
from hemiface.app.ui.patients import PatientsCard
from hemiface.app.ui.record_buttons import RecordButtons
from hemiface.app.ui.running_commands import RunningCommands
from hemiface.app.ui.source import DEMO, ChosenSource, SourceCard
from hemiface.bus.address import LONGEST_NAME, slug
from hemiface.clinic.ui.captions import code_of
from hemiface.errors import HemifaceError
from hemiface.practice.storage.practice import prescription
from hemiface.screens import theme
from hemiface.screens.controls import Line, Text
from hemiface.screens.dialogs import Question, show_message
from hemiface.screens.forms import Field
from hemiface.screens.layout import across, card, fill
from hemiface.screens.tiles import Tile
from hemiface.store import patients
from hemiface.store.patients import Patient
from hemiface.store.preferences import load_preferences, remember

_USES = {
    "Monitor": "Watch the face live, flag involuntary movements, and record.",
    "Examine": "Nine guided poses, for a grade and a report.",
    "Exercise": "Practise the therapist's programme, with feedback.",
    "Bedside": "Watch a bed for a new droop or an eye left open.",
}


class BedForm(Question):
    def __init__(self, parent: QWidget, name: str) -> None:
        self.name, self.fault = Field("The bed's name", name, LONGEST_NAME), Text()
        self.name.selectAll()
        detail = "The ward's screen shows it by this name. The watch cannot exclude a stroke."
        parts = (self.name, self.fault)
        super().__init__(
            parent, "Which bed?", detail, "Start watching", "Cancel", *parts, safe=True
        )

    def accept(self) -> None:
        try:
            slug(self.name.text())
        except HemifaceError as error:
            self.fault.say(str(error), theme.FLAG)
        else:
            super().accept()


class StartPage(QWidget):
    def __init__(
        self, header: QWidget, source: SourceCard, running: RunningCommands, people: PatientsCard
    ) -> None:
        super().__init__()
        self.source, self.people, self._running = source, people, running
        self.title = Line("3   Start", theme.LARGE_PX, bold=True)
        self.tiles = {
            use: Tile(use.lower(), use, detail, partial(self.start, use), f"F{number}")
            for number, (use, detail) in enumerate(_USES.items(), 5)
        }
        self.records = RecordButtons(people)
        uses = card(self.title, *self.tiles.values(), self.records)
        uses.layout().setSpacing(8)  # type: ignore[union-attr]
        fill(self, QVBoxLayout(), [header, (across((people, 26), (source, 41), (uses, 33)), 1)])
        people.changed.connect(self._follow)
        source.changed.connect(self._follow)

    def patient(self) -> Patient | None:
        """The chosen one. With none, it asks."""
        if self.people.patient == patients.DEMO:
            # The demo's patient is still chosen, but this is a real face.
            self.people.choose(None)
        if self.people.patient:
            return self.people.patient
        detail = "Choose one in the list, or add a new one."
        if self.people.rows.count() and not (
            Question(self, "Which patient?", detail, "Add a patient", "Choose from the list").exec()
        ):
            self.people.rows.setFocus()
            return None
        return self.people.ask_new()

    def start(self, use: str) -> None:
        source = self.source.source
        if source is None:
            show_message(self, "Which camera?", "Choose a camera, the demo or a video first.")
            return
        holder = next((o for o in self._running.launches if o.source == source.argument), None)
        if holder and source.camera:
            show_message(
                self, "The camera is in use", f"Close the window of “{holder.title}” first."
            )
            return
        patient = self._demo_patient() if source == DEMO else self.patient()
        if patient is None or not self._checked(source):
            return
        more = []
        if use == "Exercise" and not self._has_programme(patient):
            return
        if use == "Bedside" and source == DEMO:
            # Under a real bed's name, the ward would take that bed for watched.
            more = [f"--bed={patients.DEMO.code}"]
        elif use == "Bedside":
            if not (form := BedForm(self, load_preferences().bed)).exec():
                return
            remember(bed=form.name.text().strip())
            more = [f"--bed={form.name.text().strip()}"]
        mirrored = bool(self.source.is_mirrored())
        launch = launches.live(use, patient, source, mirrored, *more)
        if use == "Exercise" and source.camera:
            # The patient is still at this screen when it ends, so it must not open their record.
            launch = replace(launch, patient=None)
        self._running.start(launch)

    def set_programme(self, patient: Patient) -> None:
        """Trial movements set targets, so they need the patient's own face, the right way round."""
        source, mirrored = self.source.source, self.source.is_mirrored()
        own_face = (source == DEMO) == (patient == patients.DEMO)
        trial = source if own_face and mirrored is not None else None
        self._running.start(launches.programme(patient, trial, bool(trial and mirrored)))

    def _demo_patient(self) -> Patient:
        """A simulated face never enters a real patient's record."""
        patients.save_patient(patients.DEMO)
        self.people.choose(patients.DEMO)
        return patients.DEMO

    def _checked(self, source: ChosenSource) -> bool:
        known = self.source.is_mirrored() is not None or self.source.check_mirroring()
        return known and self.source.source == source

    def _has_programme(self, patient: Patient) -> bool:
        programme = prescription(patient.code)
        if programme is None:
            title, detail = "No exercises have been set", "A therapist sets them once, in a form."
        elif patient.affected and programme.affected not in (None, patient.affected):
            title = "The programme is for the other side"
            detail = f"It says {programme.affected}, and the patient's page {patient.affected}."
        else:
            return True
        if Question(self, title, detail, "Set the programme", "Cancel", safe=True).exec():
            self.set_programme(patient)
        return False

    def _follow(self) -> None:
        patient = self.people.patient
        whom = "the demo" if self.source.source == DEMO else patient and code_of(patient)
        self.title.set(f"3   Start with {whom}" if whom else "3   Start")
