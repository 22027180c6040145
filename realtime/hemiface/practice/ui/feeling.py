"""The patient's own word on their eye and their pain, which goes back to the clinic."""

from datetime import date

from msgspec.structs import replace
from PySide6.QtWidgets import QHBoxLayout, QWidget

from hemiface.errors import HemifaceError
from hemiface.language import tr
from hemiface.practice import words
from hemiface.practice.prompts import CoachPrompt
from hemiface.screens import theme
from hemiface.screens.controls import Paragraph
from hemiface.screens.forms import Field, Segments
from hemiface.screens.layout import down, fill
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
