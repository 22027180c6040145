"""One patient: their face over time, their visits and treatments, and their course."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path

from hemiface.app.ui.camera_page import CameraPage
from hemiface.bedside.ui.handover import PastStays
from hemiface.clinic import needs
from hemiface.clinic.caseload import CaseRow, acknowledge, case_of
from hemiface.clinic.history import PatientRecord, SessionEntry, earlier_than, read_record
from hemiface.clinic.logic.course import Answers
from hemiface.clinic.logic.photos import Photo
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.storage import treatments, visits
from hemiface.clinic.storage.examination import visits_of
from hemiface.clinic.ui import captions, save_reports
from hemiface.clinic.ui import record_forms as forms
from hemiface.clinic.ui.compare_page import INKS, ComparePage, leading_verdict, verdict_words
from hemiface.clinic.ui.course_view import CourseView
from hemiface.clinic.ui.faces import Filmstrip
from hemiface.clinic.ui.intake import take_in
from hemiface.clinic.ui.record_forms import settle_conflicts
from hemiface.clinic.ui.treatment_form import TreatmentForm
from hemiface.clinic.ui.visit_page import VisitPage
from hemiface.lab.ui.exporting import export
from hemiface.lab.ui.window import open_review
from hemiface.practice.logic.progress import Practice, trends
from hemiface.practice.ui.practice_trend import smooth_chart, trend_blocks
from hemiface.practice.ui.progress import ProgressPage
from hemiface.screens import theme
from hemiface.screens.choosing import choose_folder, choose_media
from hemiface.screens.controls import (
    Actions,
    Button,
    Heading,
    More,
    Text,
    WarningBox,
)
from hemiface.screens.dialogs import Question, ask, confirm, show_message
from hemiface.screens.document_view import DocumentView
from hemiface.screens.jobs import Background, run_job
from hemiface.screens.layout import across, card, down
from hemiface.screens.pages import Page, open_page
from hemiface.screens.raters import rater_or_ask
from hemiface.screens.tiles import Row, Rows
from hemiface.store.patients import DEMO, Patient, delete_patient, load_patient
from hemiface.store.places import is_session
from hemiface.store.preferences import load_preferences
from hemiface.store.session import Session

Item = SessionEntry | Treatment | Answers


class PatientPage(Page):
    """A patient's record. With `open_newest`, their latest visit opens once that has been read."""

    open_newest = False

    def __init__(self, patient: Patient, camera: CameraPage) -> None:
        super().__init__("")
        self.patient, self.record, self._camera = patient, PatientRecord(), camera
        self.items: list[Item] = []
        self.rows = Rows("Sessions", "Reading the sessions", self._row_menu)
        self.rows.opened.connect(lambda number: self._open(self.items[number]))
        self.warnings, self.told = WarningBox(), Text(colour=theme.TEXT)
        self.acknowledge = Button("Acknowledge", self._acknowledge)
        self.settle = Button("Settle the differences", self._settle)
        self.filmstrip, self.charts, self.practice = (
            Filmstrip(),
            CourseView(),
            DocumentView("Practice"),
        )
        self.filmstrip.opened.connect(self._open_visit)
        self.verdict, self.compare = Text(), Button("Compare visits", self._compare)
        self.trend = Button("Each exercise", self._open_trend)
        self.add, self.more = More(text="Add"), More()
        self.photos = Button("Add photos", self._pick_files)
        self.camera = Button("Camera", lambda: camera.open_from(self, self.patient), primary=True)
        self._alerts = across(
            (down(self.warnings, self.told, gap_px=2), 1), self.acknowledge, self.settle
        )
        course = card(across((self.charts.choice, 1), self.compare), self.verdict, (self.charts, 1))
        self._practised = card(
            across((Heading("Smooth repetitions"), 1), self.trend), (self.practice, 1)
        )
        self.practice.setFixedHeight(118)
        left = down(self.filmstrip, (card((self.rows, 1)), 1))
        body = across((left, 1), (down((course, 1), self._practised), 1))
        tools = (self.more, self.add, self.photos)
        self.lay_out(down(self._alerts, (body, 1)), *tools, main=self.camera)
        for waiting in (self._alerts, self._practised):
            waiting.hide()
        self.loading = Background(self, self._loaded)

    @property
    def practices(self) -> list[Practice]:
        every = (entry.practice for entry in reversed(self.record.entries))
        return [each for each in every if each and each.repetitions]

    def entered(self) -> None:
        self.set_title(captions.code_of(self.patient), captions.palsy_of(self.patient))
        self._offer()
        self.rows.setFocus()
        self.reload()

    def reload(self) -> None:
        patient = self.patient
        self.loading.ask(lambda: (read_record(patient), case_of(patient)))

    def take_files(self, paths: Sequence[Path]) -> None:
        if len(paths) == 1 and is_session(paths[0]):
            open_review(self, paths[0])
        elif self.patient == DEMO:
            show_message(self, "This is the demo's record", "Add them to a real patient.")
        elif paths and (made := take_in(self, paths, self.patient)):
            dated = [each for each in visits_of(self.patient.code)[0] if each.examination.when]
            fresh = [number for number, visit in enumerate(dated) if visit.folder in made]
            if len(fresh) > 1:
                open_page(self, ComparePage(self.patient.code, dated, fresh[0], fresh[-1]))
            else:
                self._open_visit(*list(made.items())[-1])

    def _loaded(self, found: tuple[PatientRecord, CaseRow]) -> None:
        record, case = self.record, _ = found
        self.items = sorted(
            (*record.answers, *record.treatments, *record.entries), key=_day, reverse=True
        )
        self.rows.empty = "No visits yet. Drop photos or a video here, or use the camera."
        self.rows.show_rows(list(map(_row, self.items)))
        self.filmstrip.show_visits(record.visits)
        undated = len(record.visits) > len(record.dated)
        self.charts.show_charts(record.charts, record.treated_days, undated)
        self.practice.show_blocks([smooth_chart(self.practices, 80)] if self.practices else [])
        self._practised.setVisible(bool(self.practices))
        self.compare.setEnabled(len(record.dated) > 1)
        self.verdict.clear()
        if record.trend and not record.change_hidden:
            way, line = record.trend
            self.verdict.say(line, INKS.get(way, theme.TEXT))
        elif (change := record.change) and (change.scores or not record.change_hidden):
            self.verdict.say(verdict_words(change), INKS.get(leading_verdict(change), theme.TEXT))
        self._show_alerts(case)
        self._offer()
        if self.open_newest and record.visits and self.isVisible():
            self.open_newest = False
            self._open_visit(record.visits[-1].folder)

    def _show_alerts(self, case: CaseRow) -> None:
        lines = self.record.advice or ([captions.earlier_warnings(case)] if case.standing else [])
        self.warnings.set(lines, acknowledged=not (case.standing or case.problems))
        told = needs.told(case.note) if case.note else ""
        self.told.say(told, theme.DANGER if case.note_standing else theme.TEXT)
        self.told.setVisible(bool(told))
        self.acknowledge.setVisible(bool(case.standing or case.note_standing))
        self.settle.setVisible(bool(case.conflicts))
        self._alerts.setVisible(bool(lines or told or case.conflicts))

    def _offer(self) -> None:
        patient, record, uses = self.patient, self.record, load_preferences().uses
        code = patient.code
        self.add.offer(
            {
                "Scores of a visit with no camera": lambda: open_page(self, VisitPage(patient)),
                "A treatment": lambda: self._ask(TreatmentForm(self, code)),
                "Questionnaires": lambda: self._ask(forms.AnswersForm(self, code)),
                "A folder of photos": self._pick_folder,
            }
        )
        for button in (self.add, self.photos):
            button.setVisible(bool(code) and "clinic" in uses)
        has_course = record.visits or record.answers or self.practices
        more: dict[str, Callable[[], object] | None] = {
            "Change the details": self._change_details if code not in ("", DEMO.code) else None,
            "Save the course as a PDF": self._save_course if has_course else None,
            "Export the scores": self._export_scores if record.visits else None,
        }
        if code and "practice" in uses:
            more["Set the programme"] = partial(self._camera.set_programme, self, patient)
        if code and "bedside" in uses:
            more["Stays in a bed"] = lambda: open_page(self, PastStays(code))
        self.more.offer(more, {"Delete the patient": self._delete_patient})

    def _row_menu(self, number: int) -> tuple[Actions, Actions]:
        item = self.items[number]
        more = self._recording(item) if isinstance(item, SessionEntry) else {}
        return {"Open": partial(self._open, item), **more}, {"Delete": partial(self._delete, item)}

    def _recording(self, entry: SessionEntry) -> Actions:
        review = partial(self._unless_hidden, entry, partial(open_review, self, entry.folder))
        return {
            "Review the recording": review if entry.frames else None,
            "Export": partial(self._export, entry) if entry.frames or entry.examination else None,
        }

    def _open(self, item: Item) -> None:
        if isinstance(item, Treatment):
            self._ask(TreatmentForm(self, self.patient.code, item))
        elif isinstance(item, Answers):
            self._ask(forms.AnswersForm(self, self.patient.code, item.day))
        elif item.problem:
            show_message(self, "This cannot be read", item.problem)
        elif item.examination:
            self._open_visit(item.folder)
        elif item.practice and not item.frames:
            self._open_trend()
        else:
            open_review(self, item.folder)

    def _open_visit(self, folder: Path, photos: Sequence[Photo] = ()) -> None:
        entry = next((each for each in self.record.entries if each.folder == folder), None)
        more = self._recording(entry) if entry else None
        open_page(self, VisitPage(self.patient, folder, more, photos))

    def _open_trend(self) -> None:
        open_page(self, ProgressPage(self.patient.folder, self.patient.code))

    def _compare(self) -> None:
        dated = self.record.dated
        pair = earlier_than(dated[-1], dated) or dated[-2], dated[-1]
        open_page(self, ComparePage(self.patient.code, dated, *map(dated.index, pair)))

    def _pick_files(self) -> None:
        self.take_files(choose_media(self, "Choose photos or videos", several=True))

    def _pick_folder(self) -> None:
        if folder := choose_folder(self, "Choose a folder of one visit, or of several"):
            self.take_files([folder])

    def _ask(self, form: Question) -> None:
        if ask(form):
            self.reload()

    def _acknowledge(self) -> None:
        if rater := rater_or_ask(self):
            acknowledge(self.patient.code, rater)
            self.reload()

    def _settle(self) -> None:
        settle_conflicts(self, self.patient.code)
        self.patient = load_patient(self.patient.code)
        self.entered()

    def _unless_hidden(self, entry: SessionEntry, action: Callable[[], object]) -> None:
        if forms.may_show(self, [v for v in self.record.visits if v.folder == entry.folder]):
            action()

    def _export(self, entry: SessionEntry) -> None:
        """Photos leave an examination and no frames, so they have its tables alone."""
        if entry.examination and not entry.frames:
            action = partial(save_reports.export_examinations, self, [entry.examination])
        else:
            action = partial(export, self, Session(entry.folder), None, None)
        self._unless_hidden(entry, action)

    def _export_scores(self) -> None:
        if forms.may_show(self, every := self.record.visits):
            save_reports.export_examinations(self, [visit.examination for visit in every])
            self.reload()

    def _save_course(self) -> None:
        if forms.may_show(self, every := self.record.visits):
            practice = trend_blocks(trends(self.practices))
            save_reports.save_course(self, self.patient.code, every, practice)
            self.reload()

    def _change_details(self) -> None:
        if self._is_free() and ask(form := forms.PatientForm(self, self.patient)) and form.patient:
            self.patient = form.patient
            self.entered()

    def _delete(self, item: Item) -> None:
        code, detail = self.patient.code, f"{_row(item).title}, of {captions.code_of(self.patient)}"
        if isinstance(item, SessionEntry):
            detail += ", with its scores, pictures and any video"
        detail += ". It cannot be undone."
        if not self._is_free() or not confirm(self, "Delete this?", detail, "Delete it", "Keep"):
            return
        if isinstance(item, Treatment):
            treatments.delete_treatment(code, item)
        elif isinstance(item, Answers):
            treatments.save_answers(code, Answers(item.day))
        else:
            run_job(self, "Deleting", lambda _: visits.delete_session(item.folder, code))
        self.reload()

    def _delete_patient(self) -> None:
        patient = self.patient
        if self._is_free() and ask(forms.DeletionForm(self, patient)):
            run_job(self, "Deleting", lambda _: delete_patient(patient))
            if patient.folder.exists():
                self.reload()
            else:
                self.go_back()

    def _is_free(self) -> bool:
        """Whether no live command is using this patient's record."""
        for launch in self._camera.running.launches:
            if launch.patient and launch.patient.folder == self.patient.folder:
                show_message(self, "This patient is in use", f"End “{launch.title}” first.")
                return False
        return True


def _day(item: Item) -> date:
    if not isinstance(item, SessionEntry):
        return item.day
    if item.examination:
        return item.examination.day
    return item.about.started_at.date() if item.about else date.min


def _row(item: Item) -> Row:
    if isinstance(item, SessionEntry):
        return captions.session_row(item)
    if isinstance(item, Treatment):
        return captions.treatment_row(item)
    return captions.answers_row(item)
