"""The fields of one timed step in the therapist's form."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from hemiface.practice.logic.programme import (
    DURATION_S,
    LONGEST_NAME,
    LONGEST_WORDS,
    STEP_KINDS,
    Step,
)
from hemiface.practice.storage.step_media import add_media
from hemiface.practice.ui.fields import Number, caption
from hemiface.practice.ui.step_panel import Media
from hemiface.practice.words import STEP_TITLES, STEP_WORDS
from hemiface.screens import theme
from hemiface.screens.choosing import choose_media
from hemiface.screens.controls import Button, Text
from hemiface.screens.forms import Choice, Field, Notes
from hemiface.screens.jobs import run_job
from hemiface.screens.layout import across, down, fill

_WORDS = "Your own words, in the patient's language"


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
