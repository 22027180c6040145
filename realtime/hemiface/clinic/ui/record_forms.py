"""The small forms of a patient's record."""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QRadioButton, QVBoxLayout, QWidget

from hemiface.clinic import words
from hemiface.clinic.conflicts import Conflict, conflicts_of, settle
from hemiface.clinic.logic.course import QUESTIONNAIRES, Answers, parse_total
from hemiface.clinic.storage import scores, visits
from hemiface.clinic.storage.examination import Visit
from hemiface.clinic.storage.treatments import answers_of, save_answers
from hemiface.clinic.ui.captions import code_of
from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.controls import Line, Text
from hemiface.screens.dialogs import Form, Question, ask, confirm
from hemiface.screens.forms import SIDE_CHOICES, Choice, DayField, Field, Segments, Tick
from hemiface.screens.layout import across, down, fill, scrolling
from hemiface.store.holding_words import STAYS, described
from hemiface.store.holdings import check_unused, holdings
from hemiface.store.patients import (
    DEMO,
    LONGEST_CODE,
    Patient,
    add_patient,
    list_patients,
    save_patient,
)


class ConflictForm(Form):
    """One field's values, of which none is chosen beforehand."""

    def __init__(self, parent: QWidget | None, code: str, conflict: Conflict) -> None:
        self._code, self._conflict, self.choices = code, conflict, QButtonGroup()
        rows = []
        for number, said in enumerate(conflict.choices):
            self.choices.addButton(button := QRadioButton("Other" if number else "In use"), number)
            button.setMinimumWidth(90)
            rows.append(
                fill(QWidget(), QHBoxLayout(), (button, (Text(said, colour=theme.TEXT), 1)))
            )
        detail = "This was edited on two computers, and both edits are kept. Which is right?"
        listed = scrolling(fill(QWidget(), QVBoxLayout(), (*rows, None)))
        super().__init__(parent, conflict.about, detail, listed, yes="Keep this one")
        self.no.say("Later")

    def save(self) -> None:
        if self.choices.checkedId() < 0:
            raise HemifaceError("Choose one.")
        settle(self._code, self._conflict, self.choices.checkedId())


def settle_conflicts(parent: QWidget | None, code: str) -> None:
    """Asks about each in turn."""
    for key in [each.key for each in conflicts_of(code)]:
        for conflict in (each for each in conflicts_of(code) if each.key == key):
            ask(ConflictForm(parent, code, conflict))


class PatientForm(Form):
    """A new patient, or what is known of `old`. Once it is accepted, `patient` is saved."""

    def __init__(self, parent: QWidget, old: Patient | None = None) -> None:
        self.patient = self._old = old
        known = old or Patient("")
        self.code = Field("A code, such as P-014. Not their name", longest=LONGEST_CODE)
        self.sides = Segments("Affected side", {**SIDE_CHOICES, "Both": "both"})
        self.onset = DayField("When did the palsy begin?", known.onset, "Onset not known")
        self.cause = Field("Cause, such as Bell's palsy", known.cause)
        self.pictures = Tick("Keep one picture of each pose: the clinic allows it", known.pictures)
        parts = (
            Text("Which side of the face is affected? It is always the patient's own side."),
            self.sides,
            across(self.onset, (self.cause, 1)),
            self.pictures,
        )
        if old:
            title, detail = f"About {old.code}", "Earlier sessions keep the side that they have."
            super().__init__(parent, title, detail, *parts)
        else:
            super().__init__(parent, "Add a patient", "", self.code, *parts, yes="Add")
        self.yes.setEnabled(False)  # no side is ever taken by default
        self.sides.changed.connect(lambda: self.yes.setEnabled(True))
        if old:
            self.sides.choose("both" if old.both_sides else old.affected)

    def accept(self) -> None:
        if self._old and self._old.pictures and not self.pictures.isChecked():
            detail = "Those that were kept are deleted for good. The measures stay."
            if not confirm(self, "Keep no pictures?", detail, "Delete them", "Go back"):
                return
        super().accept()

    def save(self) -> None:
        both = self.sides.chosen == "both"
        side = None if both else self.sides.chosen
        details = {
            "both_sides": both,
            "onset": self.onset.day,
            "cause": self.cause.text().strip(),
            "pictures": self.pictures.isChecked(),
        }
        if self._old:
            self.patient = replace(self._old, affected=side, **details)
            save_patient(self.patient)
        else:
            self.patient = add_patient(self.code.text(), side, **details)


def ask_new_patient(parent: QWidget) -> Patient | None:
    return form.patient if ask(form := PatientForm(parent)) else None


class AnswersForm(Form):
    def __init__(self, parent: QWidget, code: str, day: date | None = None) -> None:
        self._code, self._old = code, day
        self.day = DayField("When were they filled in?", day or date.today(), needed=True)
        self.totals = {
            name: Field(f"{words.QUESTIONNAIRES[name]}, {low} to {high}", longest=8)
            for name, (low, high) in QUESTIONNAIRES.items()
        }
        for name, total in self._kept().items():
            self.totals[name].setText(f"{total:g}")
        fields = (
            down(Line(words.QUESTIONNAIRES[n], 15, theme.MUTED), f) for n, f in self.totals.items()
        )
        detail = "Enter the totals from the patient's own forms."
        super().__init__(parent, "Questionnaires", detail, across(*fields), across(self.day, None))
        self.setMinimumWidth(980)

    def save(self) -> None:
        assert self.day.day
        typed = {name: field.text() for name, field in self.totals.items() if field.text().strip()}
        totals = {name: parse_total(name, text) for name, text in typed.items()}
        moved = self._old not in (None, self.day.day)
        kept = {} if self._old == self.day.day else self._kept()
        save_answers(self._code, Answers(self.day.day, **(kept | totals)))
        if moved and self._old:
            save_answers(self._code, Answers(self._old))

    def _kept(self) -> dict[str, float]:
        return next(
            (each.totals for each in answers_of(self._code) if each.day == self.day.day), {}
        )


class CorrectionForm(Form):
    def __init__(self, parent: QWidget, patient: Patient, visit: Visit) -> None:
        self._visit, self.swapped, self.moved = visit, False, False
        self._day = visit.examination.day if visit.examination.when else None
        self.day = DayField("When was the visit?", self._day)
        self.swap = Tick("Its sides are swapped: it was a mirror image, or was not one")
        self.swap.setEnabled(bool(visit.examination.takes))
        others = (
            p
            for p in list_patients()[0]
            if p.code not in ("", DEMO.code) and p.folder != patient.folder
        )
        options: dict[str, object] = {f"It stays with {code_of(patient)}": None}
        if patient.code != DEMO.code:  # a simulated face never enters a real record
            options |= {f"Move it to {other.code}": other for other in others}
        self.whose = Choice("Patient", options)
        detail = (
            "Its scores go with it. Its pictures are deleted if the other patient has none kept."
        )
        parts = (across(self.day, (self.whose, 1)), self.swap)
        super().__init__(parent, "Correct this visit", detail, *parts)

    def save(self) -> None:
        folder = self._visit.folder
        if self.day.day and self.day.day != self._day:
            visits.correct_day(folder, self.day.day)
        if self.swap.isChecked():
            visits.swap_sides(folder)
            self.swapped = True
            self.swap.setChecked(False)  # should the rest fail, and be tried again
        if self.whose.chosen:
            visits.move_visit(folder, self.whose.chosen)
            self.moved = True


class DeletionForm(Question):
    def __init__(self, parent: QWidget, patient: Patient) -> None:
        lines = described(holdings(patient.code))
        listed = scrolling(Text("\n".join(lines), 15, theme.TEXT))
        listed.setMinimumSize(620, min(260, 30 + 22 * len(lines)))
        fault = Text()
        title, detail = (
            f"Delete {code_of(patient)}?",
            f"All of this goes, and it cannot be undone. {STAYS}",
        )
        super().__init__(parent, title, detail, "Delete everything", "Keep", listed, fault)
        self.no.setFocus()
        try:
            check_unused(patient.folder)
        except HemifaceError as error:
            fault.say(str(error), theme.FLAG)
            self.yes.setEnabled(False)


def may_show(parent: QWidget, shown: Sequence[Visit]) -> bool:
    """Whether our estimates of these may be shown. Once they are, no later score is blind."""
    hidden = [v for v in shown if v.examination.asked and scores.read_note(v.folder).hidden]
    if any(not visit.examination.entries.scored for visit in hidden):
        detail = "It is hidden so that you can score first. Later scores are marked as not blind."
        if not Question(parent, "Show our estimate?", detail, "Show it", "Not yet").exec():
            return False
    for visit in hidden:
        scores.reveal(visit.folder)
    return True
