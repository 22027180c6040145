"""Saving reports and tables from a patient's page."""

from collections.abc import Callable, Sequence
from datetime import date

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from hemiface.clinic.logic.record import Examination
from hemiface.clinic.storage.examination import Visit
from hemiface.clinic.ui.report.visits import (
    Printed,
    change_pdf,
    file_name,
    printed,
    visit_pdf,
    whole_course_pdf,
)
from hemiface.practice.logic.progress import Practice, trends
from hemiface.screens.choosing import choose_folder, choose_pdf, unused
from hemiface.screens.dialogs import Question, show_message
from hemiface.screens.jobs import run_job
from hemiface.screens.paper import font_warning
from hemiface.store.saving import save


def save_examination(parent: QWidget, visit: Visit) -> None:
    each = visit.examination
    name = file_name(each.patient, "examination", each.when)
    _save_pdf(parent, name, each.patient, lambda: visit_pdf(printed(each, visit.folder)))


def save_comparison(parent: QWidget, before: Printed, after: Printed) -> None:
    code = after.examination.patient
    name = file_name(code, "comparison", after.examination.when)
    _save_pdf(parent, name, code, lambda: change_pdf(before, after))


def save_course(
    parent: QWidget, code: str, visits: Sequence[Examination], practices: Sequence[Practice]
) -> None:
    name = file_name(code, "course", date.today())
    _save_pdf(parent, name, code, lambda: whole_course_pdf(code, visits, trends(practices)))


def export_examinations(parent: QWidget, visits: Sequence[Examination]) -> None:
    if not (folder := choose_folder(parent, "Export into")):
        return
    out = unused(folder, "hemiface-examinations")

    def work(_progress: object) -> bool:
        from hemiface.clinic.exporting import exports

        save({out / name: content for name, content in exports(visits).items()}, overwrite=False)
        return True

    if run_job(parent, "Exporting", work):
        show_message(
            parent, "Exported", f"Tables for REDCap, its dictionary and a FHIR bundle are in {out}"
        )


def _save_pdf(parent: QWidget, name: str, code: str, make: Callable[[], bytes]) -> None:
    if not (path := choose_pdf(parent, name)):
        return

    def work(progress: Callable[[float], None]) -> bool:
        content = make()
        progress(1.0)  # the last moment to cancel
        save({path: content}, overwrite=True)  # the dialog has asked
        return True

    if not run_job(parent, "Making the report", work):
        return
    detail = "\n\n".join(filter(None, (f"It is {path}", font_warning(code))))
    # A viewer's command line would show the code to the machine's other users.
    secrets = {each.casefold() for each in (code, file_name(code, "", None)) if each}
    safe = [
        each for each in (path, path.parent) if not any(s in str(each).casefold() for s in secrets)
    ]
    saved = Question(
        parent,
        "The report is saved",
        detail,
        "Open it" if path in safe else "Open its folder",
        "Close",
    )
    saved.yes.setVisible(bool(safe))
    if saved.exec():
        QDesktopServices.openUrl(QUrl.fromLocalFile(safe[0]))
