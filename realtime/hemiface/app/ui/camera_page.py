"""A camera, a patient before it, and what to do."""

from functools import partial

from PySide6.QtWidgets import QWidget

from hemiface.app.ui.running_commands import Launch, RunningCommands
from hemiface.app.ui.source import DEMO, ChosenSource, SourceCard
from hemiface.bus.address import LONGEST_NAME, slug
from hemiface.clinic.ui.record_forms import ask_new_patient
from hemiface.face.analysis.result import Settings
from hemiface.live.plan import Plan
from hemiface.practice.storage.practice import prescription
from hemiface.practice.ui.form import programme_page
from hemiface.screens.dialogs import Form, Question, ask, show_message
from hemiface.screens.forms import Choice, Field
from hemiface.screens.layout import across, down
from hemiface.screens.pages import Page, open_page
from hemiface.screens.tiles import Tile
from hemiface.store import patients
from hemiface.store.patients import Patient
from hemiface.store.preferences import load_preferences, remember

# Each tile's command, its words, and the use that it belongs to, if to one.
_TILES = {
    "Monitor": ("monitor", "Watch the face live, flag involuntary movements, and record.", None),
    "Examine": ("exam", "Nine guided poses, for a grade and a report.", "clinic"),
    "Exercise": ("exercise", "Practise the therapist's programme, with feedback.", "practice"),
    "Bedside": ("bedside", "Watch a bed for a new droop or an eye left open.", "bedside"),
}


class BedForm(Form):
    """A bed's name, which is remembered."""

    def __init__(self, parent: QWidget) -> None:
        self.name = Field("The bed's name", load_preferences().bed, LONGEST_NAME)
        self.name.selectAll()
        detail = "The ward's screen shows it by this name. The watch cannot exclude a stroke."
        super().__init__(parent, "Which bed?", detail, self.name, yes="Start watching")

    def save(self) -> None:
        slug(self.name.text())
        remember(bed=self.name.text().strip())


class CameraPage(Page):
    """The camera's picture, beside the live commands that it can start."""

    kept = True

    def __init__(self, source: SourceCard, running: RunningCommands) -> None:
        super().__init__("Camera")
        self.source, self.running, self.released = source, running, source.released
        self.whose = Choice("Patient", {})
        self.whose.setFixedWidth(300)
        self.tiles = {
            name: Tile(name.lower(), name, detail, partial(self.start, name), f"F{number}")
            for number, (name, (_, detail, _)) in enumerate(_TILES.items(), 5)
        }
        self.lay_out(across((source, 3), (down(*self.tiles.values()), 2)), self.whose)

    @property
    def patient(self) -> Patient | None:
        chosen: Patient | None = self.whose.chosen
        return chosen

    def open_from(self, page: Page, patient: Patient | None) -> None:
        self._choose(patient)
        uses = (None, *load_preferences().uses)
        for name, tile in self.tiles.items():
            tile.setVisible(_TILES[name][2] in uses)
        open_page(page, self)

    def start(self, name: str) -> None:
        if (source := self.source.source) is None:
            show_message(self, "Which camera?", "Choose a camera, the demo or a video first.")
            return
        holder = next((o for o in self.running.launches if o.source == source.argument), None)
        if holder and source.camera:
            show_message(self, "The camera is in use", f"End “{holder.title}” first.")
            return
        patient = self._demo_patient() if source == DEMO else self._real_patient()
        if patient is None or not self._checked(source):
            return
        if name == "Exercise" and not self._has_programme(patient):
            return
        bed = ""
        if name == "Bedside":
            if source != DEMO and not ask(BedForm(self)):
                return
            # Under a real bed's name, the ward would take that bed for watched by the demo.
            bed = patients.DEMO.code if source == DEMO else load_preferences().bed
        arguments = _arguments(_TILES[name][0], patient, source, self.source.is_mirrored(), bed)
        # The patient is still at this screen when a practice ends, so it must not open a record.
        whose = None if name == "Exercise" and source.camera else patient
        self.running.start(Launch(name, arguments, whose, source.argument, bed))

    def set_programme(self, page: Page, patient: Patient) -> None:
        """Trial movements set targets, so they need the patient's own face, the right way round."""
        source, mirrored = self.source.source, self.source.is_mirrored()
        own_face = (source == DEMO) == (patient == patients.DEMO)
        trial = source.argument if source and own_face and mirrored is not None else ""
        plan = Plan(trial, Settings(affected=patient.affected), bool(trial and mirrored))
        open_page(page, programme_page(patient.code, plan))

    def _choose(self, patient: Patient | None) -> None:
        known = {each.code: each for each in patients.list_patients()[0] if each.code}
        self.whose.offer({"Choose the patient": None, **known}, patient)

    def _real_patient(self) -> Patient | None:
        """The chosen one. With none, it asks."""
        if self.patient == patients.DEMO:
            self._choose(None)
        if self.patient is None:
            answers = "Add a patient", "Choose from the list"
            if self.whose.count() > 1 and not ask(Question(self, "Which patient?", "", *answers)):
                self.whose.showPopup()
            else:
                self._choose(ask_new_patient(self))
        return self.patient

    def _demo_patient(self) -> Patient:
        """A simulated face never enters a real patient's record."""
        patients.save_patient(patients.DEMO)
        self._choose(patients.DEMO)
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
        if ask(Question(self, title, detail, "Set the programme", "Cancel", safe=True)):
            self.set_programme(self, patient)
        return False


def _arguments(
    command: str, patient: Patient, source: ChosenSource, mirrored: bool | None, bed: str
) -> list[str]:
    """A code or a path can start with a dash, hence `=` and `--`."""
    wanted = {
        f"--patient={patient.code}": True,
        f"--affected={patient.affected}": patient.affected,
        "--mirrored": mirrored,
        # A watch on a recording loops until it is closed, as one on a camera would go on.
        "--loop": source.camera is None and command in ("monitor", "bedside"),
        f"--bed={bed}": bed,
    }
    return [command, *(option for option, given in wanted.items() if given), "--", source.argument]
