"""Annotating with one key, live and in review: the row of labels, and the forms behind it."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QSizePolicy, QWidget

from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.controls import Button, Line
from hemiface.screens.dialogs import Question
from hemiface.screens.forms import Field, Notes, Tick, bind
from hemiface.store.labels import BUILT_IN, KEYS, NOTE, Label, load_labels, save_labels
from hemiface.store.ratings import LONGEST_NAME, LONGEST_TEXT

PADDING_PX = 28  # a button's own, around its words
WIDEST_PX = 200  # one long label must not crowd out the rest


class LabelKeys(QWidget):
    """A button and a key for each of the user's labels, for a note, and for editing the labels."""

    def __init__(
        self, mark: Callable[[Label], None], note: Callable[[], None], warn: Callable[[str], None]
    ) -> None:
        super().__init__()
        self._warn = warn
        self._open: Collection[str] = ()
        self.labels: tuple[Label, ...] = BUILT_IN
        try:
            self.labels = load_labels()
        except HemifaceError as error:
            warn(str(error))

        def press(number: int) -> None:
            if number < len(self.labels):
                mark(self.labels[number])

        self.buttons = [Button("", partial(press, number)) for number in range(len(KEYS))]
        self._row = row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(6)
        for number, button in enumerate(self.buttons):
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            row.addWidget(button, 1)
            bind(self, KEYS[number], partial(press, number))
        row.addWidget(Button("N  Note", note))
        row.addWidget(Button("Labels…", self.edit, "Edit the labels (L)"))
        bind(self, "N", note)
        bind(self, "L", self.edit)
        self._name_buttons()

    def show_open(self, names: Collection[str]) -> None:
        """Light the labels whose spans are under way."""
        if names != self._open:
            self._open = names
            self._name_buttons()

    def edit(self) -> None:
        form = LabelsForm(self, self.labels)
        if form.exec():
            self.labels = form.labels
            self._name_buttons()
            try:
                save_labels(self.labels)
            except HemifaceError as error:
                self._warn(str(error))

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._name_buttons()

    def _name_buttons(self) -> None:
        texts = [f"{key}  {label.name}" for key, label in zip(KEYS, self.labels, strict=False)]
        for number, button in enumerate(self.buttons):
            button.setVisible(number < len(texts))
            button.ensurePolished()
        for number, text in enumerate(texts):
            wanted_px = self.buttons[number].fontMetrics().horizontalAdvance(text) + PADDING_PX
            self._row.setStretch(number, min(wanted_px, WIDEST_PX))
        self._row.activate()
        for text, button, label in zip(texts, self.buttons, self.labels, strict=False):
            room_px = button.width() - PADDING_PX
            button.say(button.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room_px))
            button.setAccessibleName(text)
            button.light(label.span and label.name in self._open)


class LabelsForm(Question):
    def __init__(self, parent: QWidget, labels: Sequence[Label]) -> None:
        self.rows = [
            (Field(f"Label on key {key}", label.name, LONGEST_NAME), Tick("Span", label.span))
            for key, label in zip(KEYS, [*labels, *[Label("")] * len(KEYS)], strict=False)
        ]
        table = QWidget()
        grid = QGridLayout(table)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for number, (field, tick) in enumerate(self.rows):
            key = Line(KEYS[number], colour=theme.MUTED, bold=True)
            key.setFixedWidth(20)
            for column, widget in enumerate((key, field, tick)):
                grid.addWidget(widget, number, column)
        table.setFocusProxy(self.rows[0][0])
        detail = "A span starts at one press of its key and ends at the next."
        super().__init__(parent, "Your labels", detail, "Save", "Cancel", table, safe=True)

    @property
    def labels(self) -> tuple[Label, ...]:
        found = (Label(field.text().strip(), tick.isChecked()) for field, tick in self.rows)
        return tuple(label for label in found if label.name)


class AnnotationForm(Question):
    """Choose or type a label, and write a note."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        labels: Sequence[Label],
        label: str = NOTE,
        text: str = "",
    ) -> None:
        self.notes = Notes("Free text. Ctrl+Enter saves.", text)
        self.field = Field("Label", label, LONGEST_NAME)
        self._given = text
        choices = QWidget()
        grid = QGridLayout(choices)
        grid.setContentsMargins(0, 0, 0, 0)
        for number, name in enumerate((*(each.name for each in labels), NOTE)):
            button = Button(name, partial(self.field.setText, name))
            button.setAutoDefault(False)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(button, number // 3, number % 3)
        self._excess = Line("", theme.SMALL_PX, theme.FLAG)
        parts = (self.notes, self.field, choices, self._excess)
        super().__init__(parent, title, "", "Save", "Cancel", *parts, safe=True)
        self.notes.textChanged.connect(self._count)
        for key in ("Ctrl+Return", "Ctrl+Enter"):
            bind(self, key, self.yes.click)

    @property
    def label(self) -> str:
        return self.field.text().strip() or NOTE

    @property
    def text(self) -> str:
        """Qt changes line ends and spaces, so a note that was not touched is kept as it was."""
        return self.notes.toPlainText() if self.notes.document().isModified() else self._given

    def _count(self) -> None:
        excess = len(self.notes.toPlainText()) - LONGEST_TEXT
        self._excess.set(f"The note is {excess:,} characters too long." if excess > 0 else "")
        self.yes.setEnabled(excess <= 0)
