"""One visit: its poses beside the score sheets, our estimate, and the way to its letter."""

from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QStackedWidget

from hemiface.clinic import words
from hemiface.clinic.history import earlier_than
from hemiface.clinic.intake.reader import ReadExamination
from hemiface.clinic.logic.entries import Entries, leading
from hemiface.clinic.logic.photos import Photo
from hemiface.clinic.logic.record import Examination, on_day
from hemiface.clinic.results.assessment import Assessment, assessment
from hemiface.clinic.storage import scores, visits
from hemiface.clinic.storage.examination import Visit, as_replayed, stored, visits_of
from hemiface.clinic.storage.photos import photos_of
from hemiface.clinic.ui import captions, reports, save_reports
from hemiface.clinic.ui.faces import Poses
from hemiface.clinic.ui.letter_page import LetterPage
from hemiface.clinic.ui.photo_editor import PhotoEditor
from hemiface.clinic.ui.portrait import portraits
from hemiface.clinic.ui.record_forms import CorrectionForm, may_show
from hemiface.clinic.ui.sheets import ScoreSheets
from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.controls import Actions, Button, More, Text, WarningBox
from hemiface.screens.dialogs import ask, explain_errors, show_message
from hemiface.screens.document_view import DocumentView
from hemiface.screens.forms import DayField
from hemiface.screens.jobs import run_job
from hemiface.screens.layout import across, card, down
from hemiface.screens.pages import Page, Window, open_page
from hemiface.screens.raters import RaterChoice, rater_or_ask
from hemiface.store.patients import Patient, load_patient
from hemiface.store.preferences import chosen_rater, load_preferences, remember
from hemiface.store.scales import kept_scale_mm
from hemiface.store.session import Session
from hemiface.vocabulary import Movement

_SHEETS_PX = 540


class VisitPage(Page):
    """A visit, whose scores are kept as they are entered.

    Args:
        folder: its session. With none and no `examination`, it is a new visit with no camera.
        more: further actions for its menu.
        photos: those just read, which are shown even if the patient's pictures are not kept.
        examination: to show in place of what the folder holds. Without a folder nothing is kept.
        redo: asks the patient for a pose again.
    """

    def __init__(
        self,
        patient: Patient,
        folder: Path | None = None,
        more: Actions | None = None,
        photos: Sequence[Photo] = (),
        examination: Examination | None = None,
        redo: Callable[[Movement], None] | None = None,
    ) -> None:
        super().__init__("")
        self.patient, self.folder, self._photos = patient, folder, photos
        self._new, self._redo, self._more = not (folder or examination), redo, more or {}
        self._asked_who = False
        self.day = DayField("When was the visit?", date.today(), needed=True)
        self._read(examination)
        self.warnings, self.headline, self.others = WarningBox(), Text(), Text(size_px=13)
        self.poses, self.findings = Poses(), DocumentView("Our estimate")
        self.sheets, self.rater = ScoreSheets(bool(self.examination.asked)), RaterChoice()
        self.estimate = Button("Our estimate", self._turn)
        self.estimate.setCheckable(True)
        self.again = Button("Redo this pose", self._ask_again)
        self.more, self.letter = More(), Button("Write the letter", self._write, primary=True)
        self._left = QStackedWidget()
        self._left.addWidget(self.poses)
        self._left.addWidget(self.findings)
        left = down(
            across(self.poses.views, self.estimate, None, gap_px=4),
            (self._left, 1),
            self.headline,
            gap_px=6,
        )
        right = card((self.sheets, 1), self.others)
        right.setFixedWidth(_SHEETS_PX)
        tools = (self.day, self.again, self.rater, self.more)
        self.lay_out(down(self.warnings, (across((left, 1), right), 1)), *tools, main=self.letter)
        self.setFocusProxy(self.sheets.grade)
        self.day.setVisible(self._new)
        self.again.setVisible(bool(redo))
        self.day.changed.connect(self._set_day)
        self.poses.views.changed.connect(lambda: self._show_estimate(False))
        self.sheets.pose_wanted.connect(self.poses.turn_to)
        self.sheets.changed.connect(self._enter)
        self.rater.changed.connect(self._show)
        self._show_poses()
        self._show()
        pictured = any(photo.jpeg for photo in self._photos)
        if self.examination.asked and not self._hidden and (self.examination.lone or not pictured):
            self._show_estimate(True)

    @property
    def read(self) -> ReadExamination:
        return ReadExamination(self.examination, self._photos, self.folder)

    @property
    def _hidden(self) -> bool:
        return self.examination.hidden and bool(self.examination.asked)

    @property
    def _visit(self) -> Visit:
        assert self.folder
        return Visit(self.examination.key, self.folder, self.examination, self.examination.ratings)

    def entered(self) -> None:
        self.rater.refill()

    def may_leave(self) -> bool:
        self.sheets.finish()
        if self._new and self.folder and not self.examination.ratings:  # all were taken back
            visits.delete_session(self.folder, self.patient.code)
            self.folder = None
        return True

    def reload(self, photos: Sequence[Photo] = ()) -> None:
        """Such as after a pose was redone."""
        self._photos = photos
        self._read()
        self._show_poses()
        self._show()

    def _read(self, given: Examination | None = None) -> None:
        code = self.patient.code
        every = visits_of(code)[0] if code else []
        if given is None and self.folder:
            known = next((v.examination for v in every if v.folder == self.folder), None)
            given = known or stored(session := Session(self.folder)) or as_replayed(session)
        when = on_day(self.day.understood or date.today())
        self.examination = given or Examination(taken_at=when, asked=(), takes=(), patient=code)
        self._photos = self._photos or (photos_of(self.folder) if self.folder else ())
        others = [each for each in every if each.key != self.examination.key]
        self._before = earlier_than(self.examination, others)

    def _show_poses(self) -> None:
        now, before = self.examination, self._before
        shown = [(words.day(now.when), portraits(now, self._photos))]
        if before:
            theirs = portraits(before.examination, photos_of(before.folder))
            shown.insert(0, (words.day(before.examination.when), theirs))
        asked = () if now.lone and not self._redo else now.asked
        self.poses.show_visits(shown, {pose: pose not in now.done for pose in asked})

    def _show(self) -> None:
        now, before, each = self.examination, self._before, assessment(self.examination)
        what = words.moment(now.when) if now.asked or not self._new else "A visit with no camera"
        kept = "" if self.folder or self._new else "Not stored: scores go in the report only"
        about = filter(None, (self.patient.code and captions.palsy_of(self.patient), kept))
        self.set_title("  ·  ".join(filter(None, (self.patient.code, what))), "  ·  ".join(about))
        self.warnings.set(each.advice)
        self.headline.say(*self._headline(each))
        self.estimate.setEnabled(bool(now.asked))
        if not self._hidden:
            self.findings.show_blocks(reports.on_screen(self.read))
        own, earlier = scores.rating_by(now.ratings, chosen_rater()), before and before.ratings
        last = scores.rating_by(earlier or (), own.rater)
        last = last if last.entries.scored else leading(earlier or ())
        self.sheets.show_entries(own.entries, last.entries)
        others = [rating for rating in now.ratings if rating.rater != own.rater]
        said = [f"{line}." for line in words.rating_lines(others)]
        if said and self._hidden:  # nor are raters to be led by each other
            said = [f"Also scored by {', '.join(words.rater(each.rater) for each in others)}."]
        if before and last.entries.scored:
            day = words.day(before.examination.when)
            said.append(f"●  {day}, {words.rater(last.rater)}: {words.scores(last)}.")
        self.others.say(" ".join(said))
        self.others.setVisible(bool(said))
        self.letter.setEnabled(bool(self.folder) or not self._new)
        self._offer()

    def _headline(self, each: Assessment) -> tuple[str, theme.Ink]:
        if not each.poses:
            return "", theme.MUTED
        faults = words.faults(each)
        if self._hidden:
            return f"Our estimate is hidden until you ask for it. {faults}", theme.MUTED
        if self.examination.lone:
            return "One photo has its measures, and no grade.", theme.MUTED
        said = (f"Our estimate: {each.headline}.", each.side_words and f"{each.side_words}.")
        fault = each.reason or faults
        return " ".join(filter(None, (*said, fault))), theme.FLAG if fault else theme.TEXT

    def _offer(self) -> None:
        free, hiding = bool(self.folder) and not self._redo, load_preferences().score_first
        setting = f"{'Show' if hiding else 'Hide'} our estimate of new visits"
        self.more.offer(
            {
                "Poses and points": self._edit_photos if free and self._photos else None,
                "Correct the day, sides or patient": self._correct if free else None,
                "Save the full report": self._save if self.letter.isEnabled() else None,
                **{
                    name: act and (lambda act=act: self._may_show() and act())
                    for name, act in self._more.items()
                },
                setting: lambda: self._score_first(not hiding),
            }
        )

    def _score_first(self, hiding: bool) -> None:
        remember(score_first=hiding)
        self._offer()

    def _enter(self, entries: Entries) -> None:
        now = self.examination
        rater = chosen_rater() if self._asked_who else self._ask_who()
        try:
            if self._new and not self.folder:
                assert self.day.day
                self.folder = visits.keep_unmeasured(self.patient, self.day.day)
                self._read()
            if self.folder:
                scores.save_rating(self.folder, entries, rater)
                ratings = scores.read_ratings(Session(self.folder))
            else:
                own = replace(scores.rating_by(now.ratings, rater), entries=entries)
                ratings = tuple({each.rater: each for each in (*now.ratings, own)}.values())
            lead = leading(ratings).entries
            self.examination = replace(self.examination, ratings=ratings, entries=lead)
        except HemifaceError as error:
            show_message(self, "That score could not be kept", str(error))
        self._show()

    def _ask_who(self) -> str:
        self._asked_who = True
        rater = rater_or_ask(self)
        self.rater.refill()
        return rater

    def _set_day(self) -> None:
        if (day := self.day.understood) and day != self.examination.day:
            if self.folder:
                visits.correct_day(self.folder, day)
            self.reload()

    def _may_show(self, *others: Visit) -> bool:
        """Whether our estimate may be shown, and those of other visits with it."""
        self.sheets.finish()
        if not may_show(self, [*([self._visit] if self.folder else []), *others]):
            return False
        self.examination = replace(self.examination, hidden=False)
        self._show()
        return True

    def _turn(self) -> None:
        self._show_estimate(self._left.currentWidget() is self.poses and self._may_show())

    def _show_estimate(self, shown: bool) -> None:
        self._left.setCurrentWidget(self.findings if shown else self.poses)
        self.estimate.setChecked(shown)
        for name, button in self.poses.views.buttons.items():
            button.setChecked(not shown and name == self.poses.views.chosen)
        self.headline.setVisible(not shown)

    def _ask_again(self) -> None:
        if self._left.currentWidget() is self.findings:  # the poses to choose among
            self._show_estimate(False)
        elif self._redo and self.poses.pose:
            self._redo(self.poses.pose)

    def _edit_photos(self) -> None:
        folder = self._visit.folder
        filmed = not Session(folder).metadata.photos
        editor = PhotoEditor(self, self._photos, kept_scale_mm(self.patient.code), filmed)
        if ask(editor):
            photos = editor.photos
            if run_job(self, "Measuring again", lambda _: [visits.correct_photos(folder, photos)]):
                self.reload(photos)

    def _correct(self) -> None:
        if ask(form := CorrectionForm(self, self.patient, self._visit)):
            if form.moved:
                self.folder = None
                self.go_back()
            else:
                self.reload(() if form.swapped else self._photos)

    def _save(self) -> None:
        if self._may_show():
            save_reports.save_examination(self, self._printed())

    def _write(self) -> None:
        before = self._before
        if self._may_show(*filter(None, [before])):
            open_page(self, LetterPage(self._printed(), before and ReadExamination.of(before)))

    def _printed(self) -> ReadExamination:
        """Pictures that may not be kept are not put in a file either."""
        photos = photos_of(self.folder) if self.folder else self._photos
        return ReadExamination(self.examination, photos, self.folder)


def visit_window(read: ReadExamination) -> Window:
    """For a command, which has read the visit with its own options."""
    patient = load_patient(read.examination.patient)
    window = Window(VisitPage(patient, read.folder, None, read.photos, read.examination))
    explain_errors(lambda error: show_message(window, "That could not be done", str(error)))
    return window
