"""Saving reports and tables from a patient's page."""

from collections.abc import Callable, Sequence
from datetime import date

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from hemiface.clinic.intake.reader import ReadExamination
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.storage.examination import Visit
from hemiface.clinic.ui.reports import change_report, course_report, file_name, visit_report
from hemiface.screens import theme
from hemiface.screens.choosing import choose_folder, choose_pdf, unused
from hemiface.screens.controls import Text
from hemiface.screens.dialogs import Question, show_message
from hemiface.screens.document import Block, Document
from hemiface.screens.jobs import run_job
from hemiface.screens.paper import font_warning, pdf
from hemiface.store.saving import save


def save_examination(parent: QWidget, visit: ReadExamination) -> None:
    each = visit.examination
    save_pdf(parent, each.patient, "examination", each.when, lambda: visit_report(visit))


def save_comparison(parent: QWidget, before: ReadExamination, after: ReadExamination) -> None:
    each = after.examination
    save_pdf(parent, each.patient, "comparison", each.when, lambda: change_report(before, after))


def save_course(
    parent: QWidget, code: str, visits: Sequence[Visit], practice: Sequence[Block] = ()
) -> None:
    def make() -> Document:
        return course_report(code, list(map(ReadExamination.of, visits)), practice)

    save_pdf(parent, code, "course", date.today(), make)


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


def save_pdf(
    parent: QWidget,
    code: str,
    kind: str,
    day: date | None,
    make: Callable[[], Document],
    news: Text | None = None,
) -> None:
    """Where it went is said in `news`, for what is on the screen already, or else in a dialog."""
    if not (path := choose_pdf(parent, file_name(code, kind, day))):
        return

    def work(progress: Callable[[float], None]) -> Document:
        content = pdf(document := make())
        progress(1.0)  # the last moment to cancel
        save({path: content}, overwrite=True)  # the dialog has asked
        return document

    if not (document := run_job(parent, "Making the report", work)):
        return
    detail = "\n\n".join(filter(None, (f"It is {path}", font_warning(document.text))))
    if news:
        news.say(f"Saved. {detail}", theme.ACCENT)
        return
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
