"""The form for each rater's own scores."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QVBoxLayout, QWidget

from hemiface.clinic import words
from hemiface.clinic.logic.entries import Entries, Rating, Scale
from hemiface.clinic.storage.scores import LONGEST_RATER, rater_named, rating_by
from hemiface.clinic.ui.exam.sheets import EfaceSheet, OneOf, SunnybrookSheet, UnseenSheet
from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.controls import Button, Line
from hemiface.screens.dialogs import Question
from hemiface.screens.forms import Choice, Field
from hemiface.screens.layout import across, fill
from hemiface.store.preferences import load_preferences, remember
from hemiface.vocabulary import ROMAN

_MOST_RATERS = 20  # that are offered again
_Sheet = type[SunnybrookSheet | EfaceSheet | UnseenSheet]


class RaterForm(Question):
    def __init__(self, parent: QWidget) -> None:
        self.name = Field("The rater's name", longest=LONGEST_RATER)
        super().__init__(parent, "Who is scoring?", "", "Add", "Cancel", self.name, safe=True)


class EntriesForm(QWidget):
    """It shows one rater's scores at a time, and `ratings` has them all."""

    changed = Signal(object)  # the Rating that has

    def __init__(self, ratings: Sequence[Rating], measured: bool = True) -> None:
        super().__init__()
        self.ratings = tuple(ratings)
        self.rater = Choice("Rater", {})
        self.rater.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.rater.activated.connect(self._show)
        self.grade = OneOf("House-Brackmann", ROMAN, 1, None, self._enter)
        self.sunnybrook = Button("", partial(self._open, SunnybrookSheet))
        self.eface = Button("", partial(self._open, EfaceSheet))
        self.unseen = Button(
            "Fold, chin and neck, for our estimate", partial(self._open, UnseenSheet)
        )
        self.treatment = Field("A note of any treatment")
        self.treatment.editingFinished.connect(self._enter)
        parts = (
            across((self.rater, 1), Button("Add a rater", self._add_rater)),
            *(Line("House-Brackmann", 15, theme.MUTED), self.grade),
            across((self.sunnybrook, 1), (self.eface, 1)),
            *[self.unseen] * measured,
            self.treatment,
            None,
        )
        fill(self, layout := QVBoxLayout(), parts)
        layout.setSpacing(6)
        self._offer(next(iter((*(each.rater for each in ratings), *_usual())), ""))

    @property
    def rating(self) -> Rating:
        return rating_by(self.ratings, self.rater.chosen)

    def finish(self) -> None:
        """Takes what is still being typed."""
        self._enter()

    def _offer(self, chosen: str) -> None:
        names = (*(each.rater for each in self.ratings), chosen, *_usual(), "")
        once = {name.casefold(): name for name in reversed(names)}
        options = {name or "A rater with no name": name for name in reversed(once.values())}
        self.rater.offer(options, once[chosen.casefold()])
        self._show()

    def _add_rater(self) -> None:
        self.finish()
        if (form := RaterForm(self)).exec() and (name := rater_named(form.name.text())):
            self._offer(name)

    def _show(self) -> None:
        entries = self.rating.entries
        self.grade.choose(entries.house_brackmann)
        self.treatment.setText(entries.treatment)
        sheets: dict[Scale, tuple[Button, dict[str, int]]] = {
            "sunnybrook": (self.sunnybrook, entries.sunnybrook_items),
            "eface": (self.eface, entries.eface_items),
        }
        for scale, (button, items) in sheets.items():
            score = entries.score(scale)
            said = (
                "…" if score is None and not items else f": {'begun' if score is None else score}"
            )
            button.say(words.SCALE_NAMES[scale] + said)
            button.light(score is not None)

    def _open(self, kind: _Sheet) -> None:
        self.finish()
        if (sheet := kind(self, self.rating.entries)).exec():
            self._keep(sheet.entries)

    def _enter(self) -> None:
        note = self.treatment.text().strip()
        self._keep(replace(self.rating.entries, house_brackmann=self.grade.score, treatment=note))

    def _keep(self, entries: Entries) -> None:
        if entries == (old := self.rating).entries:
            return
        new = replace(old, entries=entries)
        self.ratings = tuple({each.rater: each for each in (*self.ratings, new)}.values())
        self._show()
        with suppress(HemifaceError):
            others = (name for name in _usual() if name.casefold() != new.rater.casefold())
            remember(raters=tuple(filter(None, (new.rater, *others)))[:_MOST_RATERS])
        self.changed.emit(new)


def _usual() -> tuple[str, ...]:
    with suppress(HemifaceError):
        return load_preferences().raters
    return ()
