"""The review's words about the session and about what is chosen in it."""

from hemiface.face.event import Event
from hemiface.face.grading.estimate import CAVEAT
from hemiface.face.grading.words import warnings
from hemiface.lab.ui.chart import RATER, precise_clock, words
from hemiface.lab.ui.player import Player
from hemiface.screens import theme, wording
from hemiface.store.ratings import Annotation
from hemiface.store.session import Session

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
    when = (
        f"from {start}"
        if item.duration_s is None
        else start
        if start == end
        else f"{start} to {end}"
    )
    if isinstance(item, Annotation):
        again = "press its key again to end it" if item.duration_s is None else None
        return words(item), DOT.join(filter(None, (when, item.rater, again))), RATER
    if item.kind != "involuntary":
        return words(item), when, theme.TEXT
    return words(item), DOT.join((when, *_verdicts(player, item))), theme.FLAG


def _verdicts(player: Player, flag: Event) -> list[str]:
    found = player.review.verdicts(flag)
    return [f"{'confirmed' if each.confirmed else 'rejected'} by {each.rater}" for each in found]
