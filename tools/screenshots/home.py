"""Pictures of the start screen, with simulated patients, and the demo in place of a camera."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from hemiface.pipeline.exam.intake import keep_visits, sort_visits
from hemiface.sessions.patients import Patient, add_patient
from hemiface.sessions.preferences import remember
from hemiface.ui.application import application
from hemiface.ui.home.window import HomeWindow
from tools.samples.phone_photos import improved, weak_patient, write_visit
from tools.samples.practice_weeks import write_weeks
from tools.screenshots.taking import save, settle, wait


def _examine(patient: Patient, folder: Path) -> None:
    weak = weak_patient()
    write_visit(folder, weak, datetime(2026, 7, 6, 10, 15), 1000)
    write_visit(folder, improved(weak), datetime(2026, 10, 12, 14, 40), 2000)
    keep_visits(sort_visits([folder]), patient, False, False, lambda share: None)
    write_weeks(patient.code, 10)


@contextmanager
def _clinic(path: Path, examined: bool) -> Iterator[HomeWindow]:

    application()
    with (
        TemporaryDirectory() as folder,
        patch.dict(os.environ, HEMIFACE_HOME=folder),
        patch("hemiface.capture.devices.list_cameras", list),
    ):
        add_patient("SIM-02", "right")
        add_patient("SIM-11", None)
        patient = add_patient("SIM-05", weak_patient().side)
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
        save(window, path)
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
