"""Pictures of the start screen, with simulated patients, and the demo in place of a camera."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from PySide6.QtWidgets import QDialog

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
from hemiface.screens.application import application
from hemiface.store.patients import Patient, add_patient
from hemiface.store.preferences import remember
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
def _clinic(path: Path, examined: bool) -> Iterator[HomeWindow]:

    application()
    with (
        TemporaryDirectory() as folder,
        patch.dict(os.environ, HEMIFACE_HOME=folder),
        patch("hemiface.live.capture.devices.list_cameras", list),
    ):
        add_patient("SIM-02", "right")
        add_patient("SIM-11", None)
        patient = add_patient(
            "SIM-05", weak_patient().side, pictures=True, onset=date(2026, 6, 20), cause="simulated"
        )
        remember(patient=patient.code)
        if examined:
            _examine(patient, Path(folder, "photos"))
        window = HomeWindow()
        window.show()
        wait(lambda: window.people.patient and window.source.preview.picture is not None)
        if examined:
            window.people.open.click()
            wait(lambda: window.patient.entries)
        yield window
        settle()
        save(
            next((each for each in window.findChildren(QDialog) if each.isVisible()), window), path
        )
        window.close()


def start(path: Path) -> None:
    with _clinic(path, examined=False):
        pass


def patient(path: Path) -> None:
    with _clinic(path, examined=True):
        pass


def comparison(path: Path) -> None:
    with _clinic(path, examined=True) as window:
        window.patient.buttons["Compare visits"].click()
        window.compare.tabs["Photos"].click()


def photos(path: Path) -> None:
    with _clinic(path, examined=True) as window:
        editor = PhotoEditor(window, photos_of(window.patient.record.visits[0].folder), None)
        editor.rows.setCurrentRow(3)
        editor.show()


def treatment(path: Path) -> None:
    with _clinic(path, examined=True) as window:
        page = window.patient
        TreatmentForm(window, page.patient.code, page.record.treatments[0]).show()
