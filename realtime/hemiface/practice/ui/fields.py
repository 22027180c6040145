"""The fields of one exercise in the therapist's form."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QLocale, Qt, Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QDoubleSpinBox,
    QGridLayout,
    QHBoxLayout,
    QVBoxLayout,
    QWidget,
)

from hemiface.face.tables.movements import MOVEMENT_TABLE
from hemiface.practice.logic import programme as limits
from hemiface.practice.logic.programme import (
    DRILLS,
    DURATION_S,
    LONGEST_NAME,
    LONGEST_WORDS,
    STEP_KINDS,
    Exercise,
    Step,
    plain_exercise,
)
from hemiface.practice.storage.step_media import add_media
from hemiface.practice.ui.step_panel import Media
from hemiface.practice.words import STEP_TITLES, STEP_WORDS, TITLES
from hemiface.screens import theme
from hemiface.screens.choosing import choose_media
from hemiface.screens.controls import Button, Line, Text
from hemiface.screens.forms import Choice, Field, Notes, Tick
from hemiface.screens.jobs import run_job
from hemiface.screens.layout import across, down, fill
from hemiface.vocabulary import ALL_REGIONS

_WORDS = "Your own words, in the patient's language"


def caption(text: str) -> Line:
    return Line(text, theme.SMALL_PX, theme.MUTED)


class _Box(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        return f"{value:g}"

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        """A comma is a decimal point here. Qt would read 1,5 as 15 or refuse it."""
        return super().validate(text.replace(",", "."), position)


class Number(QWidget):
    """Typed, or stepped by a finger. With `off`, the step below the least means no value."""

    def __init__(
        self, name: str, span: tuple[float, float], step: float, unit: str = "", off: str = ""
    ) -> None:
        super().__init__()
        self._least, self._optional = span[0], bool(off)
        self.box = box = _Box()
        box.setLocale(QLocale.c())
        box.setAlignment(Qt.AlignmentFlag.AlignCenter)
        box.setDecimals(0 if step == 1 and not unit else 2)
        box.setRange(0 if off else span[0], span[1])
        box.setSingleStep(step)
        box.setSuffix(unit)
        box.setSpecialValueText(off)
        box.setKeyboardTracking(False)
        box.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        box.setAccessibleName(name)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(4)
        less, more = Button("−", lambda: self._step(-step)), Button("+", lambda: self._step(step))
        for button in (less, more):
            button.setFixedWidth(40)
            button.setAutoRepeat(True)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the arrow keys do the same
        for widget, stretch in ((less, 0), (box, 1), (more, 0)):
            row.addWidget(widget, stretch)

    @property
    def value(self) -> float | None:
        value = self.box.value()
        return None if self._optional and not value else max(value, self._least)

    def _step(self, step: float) -> None:
        value = round(self.box.value() + step, 2)
        if self._optional and value < self._least:
            value = self._least if step > 0 else 0
        self.box.setValue(value)


class ExerciseFields(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._filling = False
        self.movement = Choice("Movement", {TITLES[drill]: drill for drill in DRILLS})
        self.repetitions = Number("Repetitions", limits.REPETITIONS, 1)
        self.hold = Number("Hold", limits.HOLD_S, 0.5, " s")
        self.rest = Number("Rest", limits.REST_S, 0.5, " s")
        self.floor = Number("Band's floor", limits.BAND_MM, 0.5, " mm", "None")
        self.ceiling = Number("Band's ceiling", limits.BAND_MM, 0.5, " mm", "None")
        self.both = Tick("Both sides must reach it")
        self.both.toggled.connect(self._edited)
        self.cue = Field("Such as: think of a quiet smile", longest=limits.LONGEST_CUE)
        self.cue.textChanged.connect(self._edited)
        self.quiet = {
            region: Number(
                f"Keep the {region} quiet", limits.TOLERANCE_MM, 0.1, " mm", "Not watched"
            )
            for region in ALL_REGIONS
        }
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(22)
        grid.setVerticalSpacing(4)
        quiet = tuple((f"Keep the {r} quiet, within", field) for r, field in self.quiet.items())
        rows: tuple[tuple[tuple[str, QWidget], ...], ...] = (
            (("Movement", self.movement), ("Repetitions", self.repetitions), ("Hold", self.hold)),
            (("Band's floor", self.floor), ("Band's ceiling", self.ceiling), ("", self.both)),
            (("Rest between", self.rest), *quiet[:2]),
            quiet[2:],
        )
        for line, cells in enumerate(rows):
            for column, (name, field) in enumerate(cells):
                grid.addWidget(caption(name), 2 * line, column)
                grid.addWidget(field, 2 * line + 1, column)
                grid.setColumnStretch(column, 1)
                if isinstance(field, Number):
                    field.box.valueChanged.connect(self._edited)
        grid.addWidget(caption("Your own cue, in the patient's language"), 2 * len(rows), 0, 1, 3)
        grid.addWidget(self.cue, 2 * len(rows) + 1, 0, 1, 3)
        self.movement.activated.connect(self._moved)
        self._shown = plain_exercise(DRILLS[0])

    @property
    def exercise(self) -> Exercise:
        limits: dict[str, Any] = {f"quiet_{r}_mm": field.value for r, field in self.quiet.items()}
        return Exercise(
            DRILLS[self.movement.currentIndex()],
            round(self.repetitions.box.value()),
            self.hold.box.value(),
            self.rest.box.value(),
            self.floor.value,
            self.ceiling.value,
            self.both.isChecked(),
            **limits,
            cue=self.cue.text().strip(),
        )

    def fill(self, exercise: Exercise) -> None:
        self._filling, self._shown = True, exercise
        self.movement.choose(exercise.movement)
        for field, value in (
            (self.repetitions, exercise.repetitions),
            (self.hold, exercise.hold_s),
            (self.rest, exercise.rest_s),
            (self.floor, exercise.floor_mm),
            (self.ceiling, exercise.ceiling_mm),
            *((field, exercise.tolerances_mm.get(r)) for r, field in self.quiet.items()),
        ):
            field.box.setValue(value or 0)
        self.cue.setText(exercise.cue)
        self.both.setChecked(exercise.both_sides)
        for region, field in self.quiet.items():
            field.setEnabled(region in MOVEMENT_TABLE[exercise.movement].watched)
        self._filling = False

    def _moved(self) -> None:
        """Resets the fields when the movement changes, since one movement's band and quiet regions
        do not suit another."""
        now = self.exercise
        if now.movement != self._shown.movement:
            self.fill(
                replace(
                    plain_exercise(now.movement, now.repetitions, now.hold_s), rest_s=now.rest_s
                )
            )
            self._edited()

    def _edited(self) -> None:
        if not self._filling:
            self.changed.emit()


class StepFields(QWidget):
    """Pictures and clips are copied into `folder`."""

    changed = Signal()

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder, self._media, self._filling = folder, "", False
        self.kind = Choice("Kind of step", {STEP_TITLES[kind]: kind for kind in STEP_KINDS})
        self.duration = Number("Time", DURATION_S, 5, " s")
        self.title = Field("Its own title, if any", longest=LONGEST_NAME)
        self.words, self.note, self.preview = Notes(_WORDS), Text(), Media()
        self.choose = Button("Choose a picture or clip", self._choose)
        self.remove = Button("No picture", lambda: self._set_media(""))
        first = across(
            (down(caption("Kind of step"), self.kind), 1),
            (down(caption("Time"), self.duration), 1),
            (down(caption("Title"), self.title), 1),
        )
        media = across(down(self.choose, self.remove, None), (self.preview, 1), None)
        fill(self, QVBoxLayout(), [first, caption(_WORDS), self.words, self.note, (media, 1)])
        for signal in (
            self.kind.activated,
            self.duration.box.valueChanged,
            self.title.textChanged,
            self.words.textChanged,
        ):
            signal.connect(self._edited)

    @property
    def step(self) -> Step:
        title, words = self.title.text().strip(), self.words.toPlainText().strip()
        kind = STEP_KINDS[self.kind.currentIndex()]
        return Step(kind, self.duration.box.value(), title, words, self._media)

    def fill(self, step: Step) -> None:
        self._filling = True
        self.kind.choose(step.step)
        self.duration.box.setValue(step.duration_s)
        self.title.setText(step.title)
        self.words.setPlainText(step.words)
        self._set_media(step.media)
        self._filling = False

    def _choose(self) -> None:
        for path in choose_media(self, "Choose a picture or a short clip", several=False):
            if name := run_job(self, "Copying", lambda _, path=path: add_media(path, self._folder)):  # type: ignore[misc]
                self._set_media(name)

    def _set_media(self, name: str) -> None:
        self._media = name
        self.preview.play(self._folder / name if name else None)
        self.remove.setEnabled(bool(name))
        self._edited()

    def _edited(self) -> None:
        step = self.step
        self.words.setPlaceholderText(f"{STEP_WORDS[step.step]}.")
        if (over := len(step.words) - LONGEST_WORDS) > 0:
            self.note.say(f"That is {over} characters too long.", theme.FLAG)
        elif step.media and self.preview.image is None:
            self.note.say("Its picture or clip is missing: choose it again.", theme.FLAG)
        else:
            self.note.say("Without your words, the grey ones are used, translated.")
        if not self._filling:
            self.changed.emit()
