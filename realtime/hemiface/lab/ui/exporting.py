"""Exporting a session from a window."""

from PySide6.QtWidgets import QWidget

from hemiface.lab.export import bundle
from hemiface.lab.ui.teaching import write_film
from hemiface.screens.choosing import choose_folder, unused
from hemiface.screens.dialogs import Question, show_message
from hemiface.screens.forms import Tick
from hemiface.screens.jobs import run_job
from hemiface.store.session import Session


class ExportForm(Question):
    def __init__(self, parent: QWidget, video: bool, corrections: bool) -> None:
        self.deidentify = Tick("Leave out pictures, points, dates, names and free text")
        self.film = Tick("Make a video for teaching", video)
        self.clip = Tick("… of only the stretch that the traces show")
        self.use_corrections = Tick("Use my corrected points in place of the machine's")
        self.use_corrections.setEnabled(corrections)
        ticks = (self.deidentify, self.film, self.clip, self.use_corrections)
        detail = "CSV tables with their dictionary, an ELAN file, and events in BIDS form."
        super().__init__(parent, "Export", detail, "Choose a folder", "Cancel", *ticks, safe=True)

        def settle() -> None:
            self.film.setEnabled(video and not self.deidentify.isChecked())
            self.clip.setEnabled(self.film.isEnabled() and self.film.isChecked())

        self.deidentify.toggled.connect(settle)
        self.film.toggled.connect(settle)
        settle()


def export(
    parent: QWidget, session: Session, rater: str | None, stretch_s: tuple[float, float] | None
) -> None:
    """`rater` is given if they have corrected points, and `stretch_s` if traces are showing."""
    form = ExportForm(parent, session.metadata.video and not session.metadata.photos, bool(rater))
    for tick in (form.clip, form.use_corrections) if stretch_s is None else ():
        tick.hide()
    if not form.exec() or not (chosen := choose_folder(parent, "Export into")):
        return
    # A new folder each time, whose name says nothing of the patient.
    out = unused(chosen, "hemiface-export")
    choices = bundle.Choices(
        deidentify=form.deidentify.isChecked(),
        corrected_by=rater if form.use_corrections.isChecked() else None,
        clip_s=stretch_s if form.clip.isChecked() else None,
    )
    filmer = write_film if form.film.isChecked() else None
    done = run_job(parent, "Exporting", lambda p: bundle.export(session, out, choices, filmer, p))
    if done:
        show_message(parent, "Exported", "\n\n".join((f"The files are in {out}", *done.warnings)))
