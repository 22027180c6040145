"""What a rater can do to the session, and the words that say what is chosen or went wrong."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from hemiface.errors import HemifaceError
from hemiface.face.event import Event
from hemiface.face.grading.estimate import CAVEAT
from hemiface.face.grading.words import warnings
from hemiface.lab.logic.review import Review
from hemiface.lab.ui.chart import RATER, precise_clock, words
from hemiface.lab.ui.player import Player
from hemiface.screens import theme, wording
from hemiface.screens.annotating import AnnotationForm, LabelKeys
from hemiface.store.labels import NOTE, Label
from hemiface.store.ratings import Annotation, Correction, FlagVerdict, SessionRating
from hemiface.store.session import Session

_NOUNS = {"involuntary": "flag", "movement": "movement", "annotation": "annotation"}

DOT = "  ·  "
KEYS = {
    "Space": "Play or pause. S slows it.",
    "←  →": "A frame; with Shift, a second",
    "F,  P,  A": "Next flag, peak or annotation; with Shift, the one before",
    "C,  X": "Confirm or reject the flag",
    "1 to 9,  N": "Annotate, or write a note. Or drag in your own tier.",
    "Enter,  Del": "Edit or delete your annotation",
    "M,  [,  ]": "Move it, its start or its end to this frame. Or drag it.",
    "Full stop": "Choose a point. Ctrl and an arrow moves it. Or drag it.",
    "+,  −": "Zoom the traces. The wheel zooms them, or the picture.",
    "V": "The face, or the whole picture",
    "K": "The map of movement, on or off",
    "H": "Hide what the machine and the other raters said",
    "Ctrl+Z": "Undo; with Shift, redo",
}
_KINDS = {"monitor": "Monitoring", "imported": "Imported video"}
_ENDINGS = {
    "recording": "still recording",
    "interrupted": "interrupted",
    "disk_full": "stopped by a full disk",
    "failed": "stopped by a fault",
}


class Actions:
    """What the buttons and keys do. `news` stands until the next action or move."""

    def __init__(self, window: QWidget, player: Player) -> None:
        self._window, self._player = window, player
        self._news, self._news_for = "", (-1, -1)
        self.keys = LabelKeys(self.mark, self.note, self.say)

    @property
    def news(self) -> str:
        here = (self._player.frame, self._review.revision)
        return self._news if here == self._news_for else ""

    @property
    def own(self) -> Annotation | None:
        """The chosen annotation, if this rater may change it."""
        item = self._player.selected
        return item if isinstance(item, Annotation) and item.rater == self._review.rater else None

    @property
    def flag(self) -> Event | None:
        item = self._player.selected
        return item if isinstance(item, Event) and item.kind == "involuntary" else None

    @property
    def _review(self) -> Review:
        return self._player.review

    def say(self, sentence: str) -> None:
        self._news, self._news_for = sentence, (self._player.frame, self._review.revision)
        self._player.changed.emit()

    def jump(self, kind: str, step: int) -> None:
        player = self._player
        if item := self._review.following(kind, player.frame, player.selected, step):
            player.select(item)
        elif kind == "annotation" or not self._review.blind:
            self.say(f"There is no {'later' if step > 0 else 'earlier'} {_NOUNS[kind]}.")

    def mark(self, label: Label) -> None:
        self.change(lambda: self._review.mark(label, self._player.t_s))

    def note(self) -> None:
        self.add(self._player.t_s, self._player.t_s)

    def add(self, start_s: float, end_s: float) -> None:
        title = f"Annotate at {precise_clock(start_s)}"
        self._ask(
            title,
            NOTE,
            "",
            lambda label, text: self._review.add(label, start_s, end_s - start_s, text),
        )

    def edit(self) -> None:
        if old := self.own:
            self._ask("Edit", old.label, old.text, lambda *new: self._review.relabel(old, *new))

    def delete(self) -> None:
        if old := self.own:
            self.change(lambda: self._review.delete(old))

    def move_here(self) -> None:
        if old := self.own:
            self.change(lambda: self._review.move(old, self._player.t_s))

    def start_here(self) -> None:
        if old := self.own:
            end_s = None if old.duration_s is None else self._review.end_of(old)
            self.change(lambda: self._review.retime(old, self._player.t_s, end_s))

    def end_here(self) -> None:
        if old := self.own:
            self.change(lambda: self._review.retime(old, old.onset_s, self._player.t_s))

    def judge(self, confirmed: bool) -> None:
        if flag := self.flag:
            self.change(lambda: self._review.judge(flag, confirmed))

    def undo(self) -> None:
        self.change(lambda: self._visit(self._review.undo()))

    def redo(self) -> None:
        self.change(lambda: self._visit(self._review.redo()))

    def change(self, make: Callable[[], Annotation | None]) -> bool:
        """Chooses the annotation that `make` gives. False, with the reason shown, if it failed."""
        player = self._player
        try:
            player.selected = make() or player.selected
        except HemifaceError as error:
            player.refresh()
            self.say(str(error))
            return False
        if isinstance(chosen := player.selected, Annotation):
            player.selected = next((a for a in self._review.annotations if a.id == chosen.id), None)
        player.refresh()
        return True

    def _visit(self, touched: SessionRating | None) -> None:
        """Go to what was undone, so that nothing changes out of sight."""
        player = self._player
        if isinstance(touched, Correction):
            player.seek(touched.frame)
        elif isinstance(touched, Annotation):
            player.select(
                next((a for a in self._review.annotations if a.id == touched.id), touched)
            )
        elif isinstance(touched, FlagVerdict):
            for event in self._review.events:
                if (event.kind, event.id) == ("involuntary", touched.event):
                    player.select(event)

    def _ask(
        self, title: str, label: str, text: str, store: Callable[[str, str], Annotation]
    ) -> None:
        """If it cannot be stored, the form comes back with what was typed."""
        self._player.pause()
        form = AnnotationForm(self._window, title, self.keys.labels, label, text)
        while form.exec() and not self.change(lambda: store(form.label, form.text)):
            pass
        form.deleteLater()


def title(session: Session) -> str:
    return " ".join(session.metadata.patient.split()) or "No patient code"


def subtitle(session: Session) -> str:
    metadata, affected = session.metadata, session.analysis.settings.affected
    parts = (
        _KINDS.get(metadata.kind, metadata.kind.capitalize()),
        f"{metadata.started_at:%d %b %Y, %H:%M}",
        f"{affected} side affected" if affected else "affected side not given",
        _ENDINGS.get(session.state),
    )
    return DOT.join(filter(None, parts))


def chosen(player: Player) -> tuple[str, str, theme.Ink]:
    """A title, a detail and the title's colour. With nothing chosen, the grade at that moment."""
    item, review = player.selected, player.review
    if item is None:
        grade = review.grade_at(player.t_s)
        if not review.blind and (warned := warnings(grade.warnings)):
            return warned[0][0], f"{warned[0][1]} {wording.grade_line(grade)}", theme.FLAG
        if review.blind or not grade.house_brackmann:
            return (
                "Press a label's key to annotate this frame, or drag in your tier.",
                "",
                theme.MUTED,
            )
        return wording.grade_line(grade), CAVEAT, theme.TEXT
    start, end = precise_clock(item.onset_s), precise_clock(review.end_of(item))
    when = start if start == end else f"{start} to {end}"
    if item.duration_s is None:
        when = f"from {start}"
    if isinstance(item, Annotation):
        again = "press its key again to end it" if item.duration_s is None else None
        return words(item), DOT.join(filter(None, (when, item.rater, again))), RATER
    if item.kind != "involuntary":
        return words(item), when, theme.TEXT
    return words(item), DOT.join((when, *_verdicts(player, item))), theme.FLAG


def _verdicts(player: Player, flag: Event) -> list[str]:
    found = player.review.verdicts(flag)
    return [f"{'confirmed' if each.confirmed else 'rejected'} by {each.rater}" for each in found]
