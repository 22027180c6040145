"""Pictures of the clinic's pages, with simulated patients, and the demo in place of a camera."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from PySide6.QtWidgets import QDialog

from hemiface.app.ui.patient_page import PatientPage
from hemiface.app.ui.window import HomeWindow
from hemiface.clinic.intake.adding import add_visits, inspect_drafts
from hemiface.clinic.intake.files import sort_visits
from hemiface.clinic.logic.entries import Entries
from hemiface.clinic.logic.treatment import TOXIN, Treatment, injection_at
from hemiface.clinic.storage.photos import photos_of
from hemiface.clinic.storage.scores import save_rating
from hemiface.clinic.storage.treatments import save_treatment
from hemiface.clinic.ui.photo_editor import PhotoEditor
from hemiface.clinic.ui.treatment_form import TreatmentForm
from hemiface.clinic.ui.visit_page import VisitPage
from hemiface.screens.application import application
from hemiface.screens.pages import open_page
from hemiface.store.own_notes import OwnNote, add_note
from hemiface.store.patients import Patient, add_patient
from hemiface.store.preferences import choose_rater
from tools.samples.phone_photos import improved, weak_patient, write_visit
from tools.samples.practice_weeks import write_weeks
from tools.screenshots.taking import save, settle, wait


def _examine(patient: Patient, folder: Path) -> None:
    weak = weak_patient()
    write_visit(folder, weak, datetime(2026, 7, 6, 10, 15), 1000)
    write_visit(folder, improved(weak), datetime(2026, 10, 12, 14, 40), 2000)
    first, second = add_visits(inspect_drafts(sort_visits([folder])), patient, video=False).sessions
    save_rating(first, Entries(4, 38), "Rater A")
    save_rating(second, Entries(2, 74), "Rater A")
    places = ((-34, 48, 2.5), (-14, 52, 2.5), (-52, 42, 1.5))
    sign = 1 if weak.side == "left" else -1
    injections = tuple(injection_at(sign * x, y, units) for x, y, units in places)
    save_treatment(patient.code, Treatment(date(2026, 9, 21), TOXIN, "Toxin A", injections))
    write_weeks(patient.code, 10)


@contextmanager
def clinic() -> Iterator[tuple[HomeWindow, Patient]]:
    """On its caseload, with one patient who has been followed for months."""
    application()
    with (
        TemporaryDirectory() as folder,
        patch.dict(os.environ, HEMIFACE_HOME=folder),
        patch("hemiface.live.capture.devices.list_cameras", list),
    ):
        choose_rater("Rater A")
        injected = date.today() - timedelta(days=17)
        toxin = Treatment(injected, TOXIN, "Toxin A", (injection_at(-34, 48, 2.5),))
        save_treatment(add_patient("SIM-02", "right").code, toxin)
        add_note(add_patient("SIM-07", "left").code, OwnNote(date.today(), "bad", "some"))
        add_patient("SIM-11", None)
        patient = add_patient(
            "SIM-05", weak_patient().side, pictures=True, onset=date(2026, 6, 20), cause="simulated"
        )
        _examine(patient, Path(folder, "photos"))
        window = HomeWindow()
        window.show()
        wait(lambda: window.caseload.shown)
        yield window, patient
        window.close()


def opened(window: HomeWindow, patient: Patient) -> PatientPage:
    page = window.caseload.open_patient(patient)
    wait(lambda: page.items)
    return page


def _save(window: HomeWindow, path: Path) -> None:
    settle()
    save(next((each for each in window.findChildren(QDialog) if each.isVisible()), window), path)


def start(path: Path) -> None:
    with clinic() as (window, _):
        _save(window, path)


def patient(path: Path) -> None:
    with clinic() as (window, who):
        opened(window, who)
        _save(window, path)


def visit(path: Path) -> None:
    with clinic() as (window, who):
        page = opened(window, who)
        open_page(page, VisitPage(who, page.record.visits[-1].folder))
        _save(window, path)


def comparison(path: Path) -> None:
    with clinic() as (window, who):
        opened(window, who).compare.click()
        _save(window, path)


def photos(path: Path) -> None:
    with clinic() as (window, who):
        editor = PhotoEditor(window, photos_of(opened(window, who).record.visits[0].folder), None)
        editor.rows.setCurrentRow(3)
        editor.show()
        _save(window, path)


def treatment(path: Path) -> None:
    with clinic() as (window, who):
        TreatmentForm(window, who.code, opened(window, who).record.treatments[0]).show()
        _save(window, path)
