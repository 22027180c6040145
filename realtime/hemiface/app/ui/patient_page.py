"""One patient's visits, treatments and sessions, and their course over time."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from hemiface.app.ui import launches
from hemiface.app.ui.patients import PatientForm
from hemiface.app.ui.practice_chart import PracticeChart, smooth_shares
from hemiface.app.ui.running_commands import RunningCommands
from hemiface.clinic.history import PatientRecord, SessionEntry, earlier_than, read_record
from hemiface.clinic.logic.course import Answers
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.results.faults import reason
from hemiface.clinic.storage import treatments, visits
from hemiface.clinic.storage.examination import Visit
from hemiface.clinic.storage.photos import photos_of
from hemiface.clinic.ui import captions, save_reports
from hemiface.clinic.ui import record_forms as forms
from hemiface.clinic.ui.compare_page import INKS, leading_verdict, verdict_words
from hemiface.clinic.ui.course_view import CourseView
from hemiface.clinic.ui.photo_editor import PhotoEditor
from hemiface.clinic.ui.treatment_form import TreatmentForm
from hemiface.lab.ui.exporting import export
from hemiface.practice.logic.progress import Practice, trends
from hemiface.practice.ui.practice_trend import trend_blocks
from hemiface.screens import theme
from hemiface.screens.controls import RIGHT, Button, Line, Text, WarningBox
from hemiface.screens.dialogs import Question, show_message
from hemiface.screens.jobs import Background, run_job
from hemiface.screens.layout import across, card, down, fill
from hemiface.screens.tiles import Row, Rows
from hemiface.store.patients import DEMO, Patient, delete_patient
from hemiface.store.scales import kept_scale_mm
from hemiface.store.session import Session

Item = SessionEntry | Treatment | Answers


class PatientPage(QWidget):
    left = Signal()
    changed = Signal(object)  # the patient as they are now, or None once deleted
    to_compare = Signal(str, object, int, int)  # the code, the visits, and which two

    def __init__(self, running: RunningCommands, set_programme: Callable[[Patient], None]) -> None:
        super().__init__()
        self.patient, self.record = Patient(""), PatientRecord()
        self.items: list[Item] = []
        self._running = running
        self._fresh: Sequence[Path] = ()
        self.title, self.side = Line("", 26, bold=True), Line("", 15, theme.MUTED)
        self.rows = Rows("Sessions", "")
        self.rows.itemSelectionChanged.connect(self._offer)
        self.rows.itemDoubleClicked.connect(self._open)
        self.warnings = WarningBox()
        self.problem = Text(size_px=14)
        self.charts, self.practice = CourseView(), PracticeChart()
        self.verdict = Text(size_px=17)
        self.verdict.setAlignment(RIGHT)
        of_patient: dict[str, Callable[[], object]] = {
            "Score a visit": lambda: self._ask(forms.ScoresForm(self, self.patient)),
            "Add a treatment": lambda: self._ask(TreatmentForm(self, self.patient.code)),
            "Questionnaires": lambda: self._ask(forms.AnswersForm(self, self.patient.code)),
            "Details": self._change_details,
            "Delete the patient": self._delete_patient,
        }
        of_visit: dict[str, Callable[[Visit], object]] = {
            "Score": lambda visit: self._ask(forms.ScoresForm(self, self.patient, visit)),
            "Result": lambda visit: running.start(launches.result(visit.folder, self.patient)),
            "Photos": self._edit_photos,
            "Summary": self._summarise,
            "Save PDF": self._report,
            "Correct": self._correct,
        }
        of_row = {
            "Change": self._open,
            "Review": self._review,
            "Export": self._export,
            "Delete": self._delete,
        }
        of_course: dict[str, Callable[[], object]] = {
            "Compare visits": self._compare,
            "Course as PDF": partial(self._on_all, self._report_course),
            "Export scores": partial(self._on_all, partial(save_reports.export_examinations, self)),
        }
        of_practice: dict[str, Callable[[], object]] = {
            "Set the programme": lambda: set_programme(self.patient),
            "Trend of each exercise": lambda: running.start(launches.trend(self.patient)),
        }
        on_visit = {name: partial(self._on_visit, action) for name, action in of_visit.items()}
        groups = (of_patient, on_visit, of_row, of_course, of_practice)
        self.buttons = {name: Button(name, act) for group in groups for name, act in group.items()}
        self._lay_out(*([self.buttons[name] for name in group] for group in groups))
        self._loading = Background(self, self._loaded)

    def _lay_out(self, *groups: list[Button]) -> None:
        of_patient, of_visit, of_row, of_course, of_practice = groups
        names = down(self.title, self.side)
        if layout := names.layout():
            layout.setSpacing(0)
        top = across(Button("Back", self.left.emit, "Esc"), (names, 1), *of_patient)
        self._visit_buttons = across(*of_visit[:5])
        sessions = card(
            (self.rows, 1), self.problem, self._visit_buttons, across(of_visit[5], *of_row)
        )
        scores = card(
            across((self.charts.choice, 2), (self.verdict, 3)),
            (self.charts, 1),
            across(*of_course),
        )
        self._practised = down(
            Line("Practice: smooth repetitions", 18, bold=True), (self.practice, 1)
        )
        self._practice_card = card((self._practised, 1), across(*of_practice))
        self._course = down((scores, 7), (self._practice_card, 0))
        body = across((sessions, 1), (self._course, 1))
        fill(self, QVBoxLayout(), [top, self.warnings, (body, 1)])

    @property
    def entries(self) -> list[SessionEntry]:
        return self.record.entries

    @property
    def practices(self) -> list[Practice]:
        return [e.practice for e in reversed(self.entries) if e.practice and e.practice.repetitions]

    @property
    def item(self) -> Item | None:
        return None if (row := self.rows.chosen) is None else self.items[row]

    @property
    def visit(self) -> Visit | None:
        folder = self.item.folder if isinstance(self.item, SessionEntry) else None
        return next((each for each in self.record.visits if each.folder == folder), None)

    def show_patient(self, patient: Patient, fresh: Sequence[Path] = ()) -> None:
        """`fresh` sessions have just been added, and are compared if they can be."""
        self.patient, self._fresh, self.record, self.items = patient, fresh, PatientRecord(), []
        self.title.set(captions.code_of(patient))
        self.side.set(captions.palsy_of(patient))
        self._course.setVisible(bool(patient.code))
        for name in ("Score a visit", "Add a treatment", "Questionnaires"):
            self.buttons[name].setEnabled(bool(patient.code))
        self.buttons["Details"].setEnabled(patient.code not in ("", DEMO.code))
        self._show("Reading the sessions", -1)
        self.reload()
        self.rows.setFocus()

    def reload(self) -> None:
        self._loading.ask(partial(read_record, self.patient))

    def _loaded(self, record: PatientRecord) -> None:
        old, chosen = set(map(_identity, self.items)), self.item and _identity(self.item)
        self.record = record
        self.items = sorted(
            (*record.answers, *record.treatments, *record.entries), key=_day, reverse=True
        )
        listed = list(map(_identity, self.items))
        added = [each for each in listed if old and each not in old]
        wanted = list[object](self._fresh) or added or [chosen]
        self._show(
            "No sessions yet.", next((n for n, each in enumerate(listed) if each in wanted), 0)
        )
        dated = record.dated
        fresh = [number for number, visit in enumerate(dated) if visit.folder in self._fresh]
        self._fresh = ()
        if fresh and len(dated) > 1 and self.patient.code and self.isVisible():
            # Among themselves if there are several; one alone, with the visit before it.
            before = dated[fresh[0]] if len(fresh) > 1 else earlier_than(dated[fresh[0]], dated)
            pair = (dated.index(before), fresh[-1]) if before else (0, 1)
            if not any(_is_hidden(dated[number]) for number in pair):
                self.to_compare.emit(self.patient.code, dated, *pair)

    def _show(self, empty: str, row: int) -> None:
        record, practices = self.record, self.practices
        self.rows.empty = empty
        self.rows.show_rows(list(map(_row, self.items)), row)
        self.charts.show_charts(record.charts, record.treated_days)
        self.practice.set(smooth_shares(practices))
        self._practised.setVisible(bool(practices))
        if isinstance(layout := self._course.layout(), QVBoxLayout):
            layout.setStretchFactor(self._practice_card, 4 * bool(practices))
        self.warnings.set(record.advice)
        self.verdict.clear()
        if record.trend and not record.change_hidden:
            way, line = record.trend
            self.verdict.say(line, INKS.get(way, theme.TEXT))
        elif (change := record.change) and (change.scores or not record.change_hidden):
            self.verdict.say(verdict_words(change), INKS.get(leading_verdict(change), theme.TEXT))
        for name, possible in {
            "Compare visits": len(record.dated) > 1,
            "Course as PDF": record.visits or practices or record.answers,
            "Export scores": record.visits,
            "Trend of each exercise": practices,
        }.items():
            self.buttons[name].setEnabled(bool(possible))
        self._offer()

    def _offer(self) -> None:
        item, visit = self.item, self.visit
        entry = item if isinstance(item, SessionEntry) else None
        measured = visit and visit.examination.asked
        explained = visit and len(visit.examination.takes) > 1 and not _is_hidden(visit)
        problem = (
            reason(visit.examination) if visit and explained else entry.problem if entry else ""
        )
        self.problem.say(problem, theme.FLAG)
        self.problem.setVisible(bool(problem))
        self._visit_buttons.setVisible(bool(visit))
        for name, possible in {
            "Result": measured,
            "Photos": entry and entry.has_photos,
            "Correct": visit,
            "Change": item and not entry,
            "Review": entry and entry.frames,
            "Export": visit or (entry and entry.frames),
            "Delete": item,
        }.items():
            self.buttons[name].setEnabled(bool(possible))
        self.buttons["Change"].setVisible(bool(item and not entry))
        self.buttons["Correct"].setVisible(not item or bool(entry))

    def _ask(self, form: Question) -> None:
        if form.exec():
            self.reload()
        form.deleteLater()

    def _on_visit(self, action: Callable[[Visit], object]) -> None:
        if self.visit:
            action(self.visit)

    def _on_all(self, action: Callable[[list], object]) -> None:
        if forms.may_show(self, self.record.visits):
            action([visit.examination for visit in self.record.visits])
            self.reload()

    def _open(self) -> None:
        if isinstance(item := self.item, Treatment):
            self._ask(TreatmentForm(self, self.patient.code, item))
        elif isinstance(item, Answers):
            self._ask(forms.AnswersForm(self, self.patient.code, item.day))
        else:
            visit = self.visit
            self.buttons[
                "Review" if not visit else "Result" if visit.examination.asked else "Score"
            ].click()

    def _may_show_row(self) -> bool:
        return forms.may_show(self, [self.visit] if self.visit else [])

    def _review(self) -> None:
        if isinstance(entry := self.item, SessionEntry) and self._may_show_row():
            self._running.start(launches.review(entry.folder, self.patient))

    def _export(self) -> None:
        """Photos leave an examination and no frames, so they have its tables alone."""
        if isinstance(entry := self.item, SessionEntry) and self._may_show_row():
            if entry.examination and not entry.frames:
                save_reports.export_examinations(self, [entry.examination])
            else:
                export(self, Session(entry.folder), None, None)

    def _edit_photos(self, visit: Visit) -> None:
        scale_mm, filmed = (
            kept_scale_mm(self.patient.code),
            not Session(visit.folder).metadata.photos,
        )
        editor = PhotoEditor(self, photos_of(visit.folder), scale_mm, filmed)
        if editor.exec():
            photos = editor.photos
            run_job(self, "Measuring again", lambda _: visits.correct_photos(visit.folder, photos))
            self.reload()
        editor.deleteLater()

    def _summarise(self, visit: Visit) -> None:
        every = self.record.visits
        if forms.may_show(self, list(filter(None, (visit, earlier_than(visit, every))))):
            forms.SummaryForm(self, visit, every).exec()
            self.reload()

    def _report(self, visit: Visit) -> None:
        if forms.may_show(self, [visit]):
            save_reports.save_examination(self, save_reports.shown(visit))
            self.reload()

    def _correct(self, visit: Visit) -> None:
        if self._is_free():
            self._ask(forms.CorrectionForm(self, self.patient, visit))

    def _report_course(self, examinations: list) -> None:
        practice = trend_blocks(trends(self.practices))
        save_reports.save_course(self, self.patient.code, self.record.visits, practice)

    def _compare(self) -> None:
        dated = self.record.dated
        pair = earlier_than(dated[-1], dated) or dated[-2], dated[-1]
        if forms.may_show(self, pair):
            self.to_compare.emit(self.patient.code, dated, *map(dated.index, pair))

    def _change_details(self) -> None:
        if self._is_free() and (form := PatientForm(self, self.patient)).exec() and form.patient:
            self.show_patient(form.patient)
            self.changed.emit(form.patient)

    def _delete(self) -> None:
        item, code = self.item, self.patient.code
        if item is None or not self._is_free():
            return
        detail = f"{_row(item).title}, of {captions.code_of(self.patient)}"
        detail += ", with its scores, pictures and any video" * isinstance(item, SessionEntry)
        if not Question(
            self, "Delete this?", f"{detail}. It cannot be undone.", "Delete it", "Keep"
        ).exec():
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
        if self._is_free() and forms.DeletionForm(self, patient).exec():
            run_job(self, "Deleting", lambda _: delete_patient(patient))
            if patient.folder.exists():
                self.reload()
            else:
                self.changed.emit(None)
                self.left.emit()

    def _is_free(self) -> bool:
        """Whether no other window is using this patient's record."""
        for launch in self._running.launches:
            if launch.patient and launch.patient.folder == self.patient.folder:
                show_message(
                    self, "This patient is in use", f"Close the window of “{launch.title}” first."
                )
                return False
        return True


def _is_hidden(visit: Visit) -> bool:
    return visit.examination.hidden and bool(visit.examination.asked)


def _identity(item: Item) -> object:
    return (
        item.folder
        if isinstance(item, SessionEntry)
        else item.key
        if isinstance(item, Treatment)
        else item.day
    )


def _day(item: Item) -> date:
    if isinstance(item, SessionEntry):
        return (
            item.examination.day
            if item.examination
            else item.about.started_at.date()
            if item.about
            else date.min
        )
    return item.day


def _row(item: Item) -> Row:
    if isinstance(item, SessionEntry):
        return captions.session_row(item)
    return (
        captions.treatment_row(item) if isinstance(item, Treatment) else captions.answers_row(item)
    )
