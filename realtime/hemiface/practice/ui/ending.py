"""The end of a practice: what was done, the week so far, and how the patient feels."""

from datetime import date

from msgspec.structs import replace
from PySide6.QtWidgets import QHBoxLayout, QWidget

from hemiface.errors import HemifaceError
from hemiface.language import tr
from hemiface.practice import words
from hemiface.practice.logic.feedback import Feedback
from hemiface.practice.logic.programme import Programme, Step
from hemiface.practice.logic.progress_summary import ProgressSummary
from hemiface.practice.logic.repetition import RepetitionVerdict
from hemiface.practice.prompts import CoachPrompt, standing_sentence
from hemiface.practice.ui.gauges import DETAIL_PX, ItemTally, PracticeSummary
from hemiface.practice.ui.week import WeekTicks
from hemiface.practice.words import done_count, smooth_count, title_of
from hemiface.screens import theme
from hemiface.screens.controls import CENTRE, Paragraph
from hemiface.screens.forms import Field, Segments
from hemiface.screens.layout import card, down, fill
from hemiface.store import at_home
from hemiface.store.own_notes import LONGEST_NOTE, OwnNote, add_note


class Feeling(QWidget):
    """Two questions of one tap each, and `text`, a note to put wherever it fits. Each answer is
    kept at once, under `patient`."""

    def __init__(self) -> None:
        super().__init__()
        self.patient, self.unsaved = "", False
        self._note, self._phone = OwnNote(date.today()), ""
        eye = {tr("Fine"): "fine", tr("Dry"): "sore", tr("Red or painful"): "bad"}
        pain = {tr("No pain"): "none", tr("A little"): "some", tr("A lot"): "bad"}
        self.eye = Segments(tr("How does your eye feel?"), eye)
        self.pain = Segments(tr("Does your face hurt?"), pain)
        self.text = Field(tr("A note for your therapist, if you wish"), longest=LONGEST_NOTE)
        columns = []
        for answers in (self.eye, self.pain):
            question = Paragraph(answers.accessibleName(), theme.PATIENT_PX, bold=True)
            question.setFixedHeight(36)
            columns.append((down(question, answers, gap_px=2), 1))
            answers.changed.connect(self.keep)
        self.text.editingFinished.connect(self.keep)
        fill(self, QHBoxLayout(), columns, gap_px=28)

    @property
    def advice(self) -> CoachPrompt | None:
        """Whom to ring, after a bad answer."""
        if not self._note.bad:
            return None
        return CoachPrompt(tr("Ring your clinic today"), words.clinic_number(self._phone))

    def keep(self) -> None:
        answers = {"eye": self.eye.chosen, "pain": self.pain.chosen}
        note = replace(self._note, text=self.text.text().strip(), **answers)
        if note == self._note and not self.unsaved:
            return
        self._note, self._phone = note, at_home.readable_settings(self.patient).clinic_phone
        try:
            add_note(self.patient, note)
            self.unsaved = False
        except HemifaceError:  # the advice must still be shown
            self.unsaved = True


class Ending(QWidget):
    def __init__(self, programme: Programme) -> None:
        super().__init__()
        self._programme = programme
        self._shown: object = None
        self.summary, self.week = PracticeSummary(), WeekTicks()
        self.sentence = Paragraph(size_px=DETAIL_PX + 4, align=CENTRE)
        self._progress = card((self.sentence, 1))
        self._side = down((self._progress, 1), self.week)
        fill(self, QHBoxLayout(), [(self.summary, 3), (self._side, 2)])

    def sum_up(self, feedback: Feedback, standing: ProgressSummary | None, today: date) -> None:
        if (shown := (feedback.verdicts, feedback.outcomes, standing)) == self._shown:
            return
        self._shown = shown
        tallies = self._tallies(feedback)
        done, prescribed = (
            sum(len(t.verdicts) for t in tallies),
            sum(t.prescribed for t in tallies),
        )
        headline = done_count(done, prescribed)
        self.summary.set((headline, tallies))
        self.summary.setAccessibleName(headline)
        self._side.setVisible(standing is not None)
        if standing:
            self._progress.setVisible(standing.measured)
            self.sentence.set(standing_sentence(standing) * standing.measured)
            self.week.show_days(standing.sittings, today)

    def _tallies(self, feedback: Feedback) -> tuple[ItemTally, ...]:
        endings = {each.item: each.ending for each in feedback.outcomes}
        made, tallies = iter(feedback.verdicts), []
        for place, item in enumerate(self._programme.items):
            verdicts: tuple[RepetitionVerdict, ...] = ()
            if isinstance(item, Step):
                if endings.get(place) == "done":
                    verdicts = ("clean",)
                wanted, words = 1, tr("Done") if verdicts else ""
            else:
                verdicts, wanted = next(made, ()), item.repetitions
                words = smooth_count(verdicts.count("clean"), len(verdicts)) if verdicts else ""
            missed = tr("Left out") if endings.get(place) == "eye_covered" else tr("Not done")
            tallies.append(ItemTally(tr(title_of(item)), verdicts, wanted, words or missed))
        return tuple(tallies)
