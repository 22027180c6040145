"""Saving reports and tables from a patient's page."""

from collections.abc import Callable, Sequence
from datetime import date

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from hemiface.coaching.progress import Practice, trends
from hemiface.examination.assessment import assessment
from hemiface.examination.record import Examination
from hemiface.pipeline.exam.history import Entry
from hemiface.reports.saving import save
from hemiface.sessions.session import Session
from hemiface.ui.choosing import choose_folder, choose_pdf, unused
from hemiface.ui.dialogs import Question, tell
from hemiface.ui.jobs import run_job
from hemiface.ui.report.comparison import comparison_pdf
from hemiface.ui.report.examination import examination_pdf
from hemiface.ui.report.paper import font_warning
from hemiface.ui.review.exporting import export


def save_examination(parent: QWidget, visit: Examination) -> None:
    name = f"examination-{visit.taken_at:%Y-%m-%d}"
    _save_pdf(parent, name, visit.patient, lambda: examination_pdf(assessment(visit)))


def save_comparison(parent: QWidget, before: Examination, after: Examination) -> None:
    name = f"comparison-{after.taken_at:%Y-%m-%d}"
    _save_pdf(parent, name, after.patient, lambda: comparison_pdf(before, after))


def save_course(
    parent: QWidget, code: str, visits: Sequence[Examination], practices: Sequence[Practice]
) -> None:
    def make() -> bytes:
        from hemiface.ui.report.course import course_pdf

        return course_pdf(visits, (), trends(practices), code)

    _save_pdf(parent, f"course-{date.today()}", code, make)


def export_session(parent: QWidget, entry: Entry) -> None:
    """Photos leave an examination and no frames, so they have its tables alone."""
    if entry.examination and not entry.frames:
        export_examinations(parent, [entry.examination])
    else:
        export(parent, Session(entry.folder), None, None)


def export_examinations(parent: QWidget, visits: Sequence[Examination]) -> None:
    if not (folder := choose_folder(parent, "Export into")):
        return
    out = unused(folder, "hemiface-examinations")

    def work(_progress: object) -> bool:
        from hemiface.reports import examinations, fhir

        assessed = list(map(assessment, visits))
        tables = {"examinations.csv": examinations.redcap, "fhir.json": fhir.bundle}
        save({out / name: make(assessed) for name, make in tables.items()}, overwrite=False)
        return True

    if run_job(parent, "Exporting", work):
        tell(parent, "Exported", f"A table for REDCap and a FHIR bundle are in {out}")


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
    saved = Question(parent, "The report is saved", detail, "Open it", "Close")
    # The viewer's command line would show the code to the machine's other users.
    saved.yes.setVisible(not code or code.casefold() not in str(path).casefold())
    if saved.exec():
        QDesktopServices.openUrl(QUrl.fromLocalFile(path))
