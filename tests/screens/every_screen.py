"""Opens every screen at the scale that Qt was started with, and prints what each cuts off."""

import os
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QDialog

from tests.screens.clipping import ROOMS_PX, clipped
from tools.screenshots import taking
from tools.screenshots.__main__ import SCREENS

ROOM_PX = ROOMS_PX[float(os.environ["QT_SCALE_FACTOR"])]


def check(window, name):
    window = window.window()
    if not isinstance(window, QDialog):
        window.resize(*ROOM_PX)
    faults = clipped(window)
    if window.width() > ROOM_PX[0] or window.height() > ROOM_PX[1]:
        faults.append(f"it needs {window.width()}×{window.height()}")
    print(f"opened {name}", *(f"clipped in {name}: {fault}" for fault in faults), sep="\n")


def clinic():
    from hemiface.app.ui.computer import ComputerPage
    from hemiface.clinic.ui import record_forms as forms
    from hemiface.clinic.ui.photo_editor import PhotoEditor
    from hemiface.clinic.ui.treatment_form import TreatmentForm
    from hemiface.screens.pages import open_page
    from tools.screenshots import home

    with home.clinic() as (window, patient):
        check(window, "caseload")
        page = home.opened(window, patient)
        check(window, "patient")
        for name, press in (("camera", page.camera.click), ("comparison", page.compare.click)):
            press()
            check(window, name)
            window.page.go_back()
        page.rows.opened.emit(0)
        visit = window.page
        for tab in visit.sheets.tabs.buttons.values():
            tab.click()
            check(window, f"visit, {tab.text()}")
        for dialog in (
            forms.PatientForm(window),
            forms.AnswersForm(window, patient.code),
            forms.CorrectionForm(window, patient, page.record.visits[0]),
            forms.DeletionForm(window, patient),
            TreatmentForm(window, patient.code, page.record.treatments[0]),
            PhotoEditor(window, visit.read.photos, None),
        ):
            dialog.show()
            check(dialog, type(dialog).__name__)
            dialog.hide()
        visit.letter.click()
        check(window, "letter")
        open_page(window.page, computer := ComputerPage(lambda: None))
        taking.wait(computer.again.isEnabled)
        check(window, "computer")


def main(folder):
    taking.save = lambda window, path: check(window, path.stem)
    from hemiface.language import NAMES
    from tools.screenshots import patient_screens

    clinic()
    for name, function in SCREENS.items():
        if "home:" not in function:
            hurry = {"quiet_s": 60} if name == "handover" else {}  # it is still over an hour long
            resolve_name(function)(folder / f"{name}.png", **hurry)
    for language in NAMES:

        def save(name, window, language=language):
            check(window, f"{language}-{name}")

        with patient_screens.patients_computer(language):
            patient_screens.own_screens(save, folder)
            patient_screens.live_screens(save)


if __name__ == "__main__":
    with TemporaryDirectory() as made:
        main(Path(made))
