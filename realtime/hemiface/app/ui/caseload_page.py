"""The first page: every patient, with those who need something at the top."""

from collections.abc import Sequence
from contextlib import nullcontext
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLocale, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from hemiface.app.desktop_launcher import add_launcher
from hemiface.app.ui.camera_page import CameraPage
from hemiface.app.ui.computer import ComputerPage
from hemiface.app.ui.patient_page import PatientPage
from hemiface.app.ui.running_commands import Launch
from hemiface.bedside.ui.handover import PastStays
from hemiface.bedside.ui.stopped_beds import expected_beds
from hemiface.bus.address import BED, running
from hemiface.clinic.caseload import CaseRow, caseload
from hemiface.clinic.needs import Need, needs_of
from hemiface.clinic.ui import captions
from hemiface.clinic.ui.record_forms import ask_new_patient
from hemiface.lab.ui.window import open_review
from hemiface.language import Language, in_language, language_of, tr
from hemiface.practice.ui import pack_actions
from hemiface.practice.ui.at_home.window import open_window
from hemiface.screens import theme
from hemiface.screens.application import translate_qt
from hemiface.screens.controls import RIGHT, Brush, Button, More, Text
from hemiface.screens.dialogs import show_message
from hemiface.screens.forms import Field
from hemiface.screens.icons import logo_png
from hemiface.screens.jobs import Background, run_job
from hemiface.screens.layout import across, card, down
from hemiface.screens.pages import Page, open_page
from hemiface.screens.raters import RaterChoice
from hemiface.screens.tiles import Icon, Rows
from hemiface.store import at_home
from hemiface.store.packs.words import unpacked_sentences
from hemiface.store.patients import Patient, has_patients, load_patient
from hemiface.store.places import is_session
from hemiface.store.preferences import load_preferences

_INKS = {"warning": theme.DANGER, "due": theme.FLAG, "news": theme.ACCENT}
_NAMES_PX, _VISIT_PX = 300, 190


class _Cases(Rows):
    """The list: who each is, what they need, and their last visit."""

    def __init__(self) -> None:
        super().__init__("Patients", "")
        self.needs: list[list[Need]] = []

    def draw_row(self, painter: QPainter, box: QRectF, number: int) -> None:
        row, needs = self.rows[number], self.needs[number]
        if needs and needs[0].kind == "warning":
            Brush.block(painter, box, theme.DANGER_TINT, 8)
        box = box.adjusted(10, 0, -10, 0)
        Brush.own_words(painter, box.adjusted(0, 24, _NAMES_PX - box.width(), -3), row.detail)
        Brush.text(painter, box.adjusted(0, 3, 0, -24), row.title, 14, bold=True)
        Brush.text(painter, box, row.aside, 14, theme.MUTED, RIGHT)
        middle = box.adjusted(_NAMES_PX + 10, 0, -_VISIT_PX, 0)
        if needs:
            (kind, first), rest = needs[0], "  ·  ".join(each.words for each in needs[1:])
            line = middle.adjusted(0, 3, 0, -24) if rest else middle
            Brush.text(painter, line, first, 14, _INKS[kind], bold=kind == "warning")
            Brush.own_words(painter, middle.adjusted(0, 24, 0, -3), rest)


class CaseloadPage(Page):
    """The patients of this computer, and the way to everything else."""

    def __init__(self, camera: CameraPage) -> None:
        super().__init__("Caseload", "Hemiface is not clinically validated.")
        self._camera = camera
        self._all: list[tuple[CaseRow, list[Need]]] = []
        self.shown: list[Patient] = []
        self.own_window: QWidget | None = None
        self.search, self.rater, self.rows = Field("Find a code"), RaterChoice(), _Cases()
        self.search.setFixedWidth(150)
        self.search.textChanged.connect(self._show)
        self.search.returnPressed.connect(lambda: self.shown and self.open_patient(self.shown[0]))
        self.rows.opened.connect(lambda number: self.open_patient(self.shown[number]))
        self.ward, self.more = Button("Ward", self._open_ward), More()
        self.unpack, self.problem = Button("", self._unpack, quiet=True), Text()
        self.add = Button("Add a patient", self._add, primary=True)
        self.to_camera = Button("Camera", lambda: camera.open_from(self, None))
        body = down((card((self.rows, 1)), 1), across(self.unpack, (self.problem, 1)), gap_px=6)
        tools = (self.search, self.rater, self.to_camera, self.ward, self.more)
        self.lay_out(body, *tools, main=self.add, corner=Icon("logo", 40))
        self.loading = Background(self, self._loaded)

    def entered(self) -> None:
        uses = load_preferences().uses
        self.rater.refill()
        self.rater.setVisible("clinic" in uses or "lab" in uses)
        self.ward.setVisible("bedside" in uses)
        stays = {"Past stays in a bed": lambda: open_page(self, PastStays())}
        self.more.offer(
            {
                "Back up every record": partial(pack_actions.send, self),
                **(stays if "bedside" in uses else {}),
                "This computer": lambda: open_page(self, ComputerPage(self._camera.released())),
                "Add to the desktop": self._add_launcher,
            }
        )
        with in_language(_desktop_language()):
            theirs = tr("Open a programme from my clinic")
        self.unpack.say("Open a packed file" if has_patients() else theirs)
        self.search.setFocus()
        self.reload()

    def reload(self) -> None:
        self.loading.ask(caseload)

    def open_patient(self, patient: Patient) -> PatientPage:
        self.search.clear()
        open_page(self, page := PatientPage(patient, self._camera))
        return page

    def take_files(self, paths: Sequence[Path]) -> None:
        if len(paths) == 1 and is_session(paths[0]):
            open_review(self, paths[0])
        else:
            self.problem.say("Whose are they? Open the patient, and drop them there.", theme.FLAG)

    def _loaded(self, found: tuple[list[CaseRow], list[str]]) -> None:
        cases, problems = found
        today = date.today()
        self._all = [(case, needs_of(case, today)) for case in cases]
        self._all.sort(key=lambda each: [*_INKS, ""].index(each[1][0].kind if each[1] else ""))
        self.problem.say(problems[0] if problems else "", theme.FLAG)
        self._show()

    def _show(self) -> None:
        text = self.search.text().strip().casefold()
        found = [each for each in self._all if text in each[0].patient.code.casefold()]
        self.shown, self.rows.needs = [case.patient for case, _ in found], [n for _, n in found]
        self.rows.empty = "No code has that in it." if self._all else "No patients yet."
        self.rows.show_rows([captions.case_row(case) for case, _ in found])
        for number, needs in enumerate(self.rows.needs):  # for screen readers
            said = (*self.rows.rows[number], *(each.words for each in needs))
            self.rows.item(number).setText(", ".join(filter(None, said)))

    def _add(self) -> None:
        if patient := ask_new_patient(self):
            self.open_patient(patient)

    def _unpack(self) -> None:
        """A computer with no patients may be about to become a patient's own, so it speaks the
        desktop's language."""
        with nullcontext() if has_patients() else in_language(_desktop_language()):
            translate_qt()
            unpacked = pack_actions.receive(self)
        translate_qt()
        if unpacked is None:
            return
        if unpacked.own_computer and (owner := at_home.owner()):
            self.own_window = open_window(owner)
            self.window().close()
            return
        show_message(self, "Unpacked", " ".join(unpacked_sentences(unpacked)))
        self.entered()
        if unpacked.patient and (patient := load_patient(unpacked.patient)).folder.exists():
            self.open_patient(patient)

    def _open_ward(self) -> None:
        if any(address.name.startswith(BED) for address in (*running(), *expected_beds())):
            self._camera.running.start(Launch("Ward", ["view"]))
        else:
            show_message(self, "No bed is being watched", "Press Camera, and then Bedside.")

    def _add_launcher(self) -> None:
        icon = logo_png()
        if where := run_job(self, "Adding the launcher", lambda _: add_launcher(icon)):
            show_message(self, "Added", where)


def _desktop_language() -> Language:
    return language_of(QLocale.system().uiLanguages()[0]) or "en"
