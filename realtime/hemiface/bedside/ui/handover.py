"""The handover: the last twelve hours, for the next nurse."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QHBoxLayout, QWidget

from hemiface.bedside import log_words, words
from hemiface.bedside.logic.advisory import LogEntry
from hemiface.bedside.logic.history import Handover
from hemiface.bedside.storage.store import StayStore, peek
from hemiface.bedside.ui.chart import draw_handover
from hemiface.bedside.ui.following import BedDisplay
from hemiface.bedside.ui.stopped_beds import as_saved
from hemiface.errors import HemifaceError
from hemiface.screens.choosing import choose_pdf
from hemiface.screens.controls import Button
from hemiface.screens.dialogs import Question, show_message
from hemiface.screens.document import Chart, Document, Heading, Log, Notice, Table, Text, Tone
from hemiface.screens.document_view import DocumentView
from hemiface.screens.forms import Choice
from hemiface.screens.layout import down, fill
from hemiface.screens.pages import Page
from hemiface.screens.paper import pdf
from hemiface.store.holdings import stay_files
from hemiface.store.places import patient_folder
from hemiface.store.saving import save
from hemiface.store.stays import beds_folder, read_stay

_FOOTER = "This cannot exclude a stroke, and is not clinically validated."
_MOST_CHECKS, _MOST_STANDING, _MOST_STAYS = 4, 4, 200


def handover_document(handover: Handover, shown: BedDisplay) -> Document:
    """One page. The log is its appendix, and takes what room is left."""
    state, clock = shown.state, shown.clock
    standing = [
        f"{said.title} ({words.standing(each, clock)}). {said.detail}"
        for each in state.advisories[:_MOST_STANDING]
        if (said := words.advisory(each, clock))
    ]
    if more := state.advisories[_MOST_STANDING:]:
        standing.append(f"Also: {', '.join(words.title(each.finding) for each in more)}.")
    urgent = any(each.stroke_sign for each in state.advisories)
    checks = [
        (clock(c.t_s), *map(words.sides, (c.smile_mm, c.brow_mm, c.gap_mm)), words.verdict(c))
        for c in (*handover.checks[:1], *handover.checks[1:][1 - _MOST_CHECKS :])
    ]
    heads = ("Time", "Smile", "Brows", "Eyes left open", "Against earlier checks")
    who = "  ·  ".join(filter(None, (shown.name, state.patient)))
    return Document(
        f"Handover: {who}",
        body=[
            *([Notice("\n".join(standing), urgent)] if standing else []),
            Text(f"{shown.watching.title}. {shown.watching.detail}", "strong"),
            Text(log_words.summary(handover, state.patient)),
            Chart(partial(draw_handover, handover, clock), 290),
            Heading("Bedside checks, in mm: right / left"),
            Table(heads, checks, (2, 2, 2, 2, 6))
            if checks
            else Text("None in this stay.", "quiet"),
        ],
        appendix=[Heading("Log, the newest first"), _log(handover.entries[::-1], clock)],
        name=f"To {clock.written(handover.now_s)}",
        footer=f"{_FOOTER} Right and left are the patient's own.",
    )


def _log(entries: Sequence[LogEntry], clock: words.Clock) -> Log:
    """When not all of it fits, what is about the patient is kept first, and then the newest."""
    tones: tuple[Tone, ...] = ("plain", "flag", "danger")
    lines, ranks = [], []
    for place, entry in enumerate(entries):
        each = entry.advisory
        rank = each.about_patient + each.stroke_sign if each else 0
        tone = tones[rank] if entry.action == "raised" else "quiet"
        lines.append(Text(f"{clock(entry.t_s)}   {log_words.entry(entry)}", tone))
        ranks.append(rank - place / len(entries))
    return Log(lines, ranks, "And {} more, on the bed's screen.")


class HandoverPage(QWidget):
    """The handover's document, with its log at the side."""

    def __init__(self) -> None:
        super().__init__()
        self.view, self.log = (
            DocumentView("Handover", [Text("Asking the bed")]),
            DocumentView("Log"),
        )
        self.print = Button("Print on one page", self._print)
        self.print.setEnabled(False)
        self.handover = Handover(0.0)
        self._shown: BedDisplay | None = None
        side = down((self.log, 1), self.print)
        side.setFixedWidth(360)
        fill(self, QHBoxLayout(), [(self.view, 1), side])

    def set(self, handover: Handover, shown: BedDisplay) -> None:
        self.handover, self._shown = handover, shown
        self.print.setEnabled(bool(handover.entries or handover.minutes))
        document = handover_document(handover, shown)
        self.view.show_blocks(document.body)
        if document.appendix != self.log.blocks:
            self.log.show_blocks(document.appendix)

    def _print(self) -> None:
        handover, shown = self.handover, self._shown
        assert shown
        name = f"handover {shown.name} {shown.clock.written(handover.now_s)}"
        name = re.sub(r"\W+", "-", name)
        if not (path := choose_pdf(self, name)):
            return
        try:
            save({path: pdf(handover_document(handover, shown))}, overwrite=True)  # the dialog asks
        except HemifaceError as error:
            show_message(self, "The handover was not saved", str(error))
            return
        saved = Question(self, "The handover is saved", f"It is {path}", "Open to print", "Close")
        # The viewer's command line would show the code to the machine's other users.
        code = shown.state.patient.casefold()
        saved.yes.setVisible(not code or code not in str(path).casefold())
        if saved.exec():
            QDesktopServices.openUrl(QUrl.fromLocalFile(path))


class PastStays(Page):
    """The handovers that are on this computer's disk: one patient's, or everyone's."""

    def __init__(self, code: str | None = None) -> None:
        super().__init__("Stays in a bed")
        paths = stay_files(patient_folder(code)) if code else beds_folder().glob("*/*.sqlite")
        self._stays: dict[str, tuple[Any, ...]] = {}
        for path in sorted(paths, key=lambda path: path.name, reverse=True)[:_MOST_STAYS]:
            if saved := peek(path):
                bed = present.bed if (present := read_stay(path.parent)) else path.parent.name
                state, clock = as_saved(saved, bed, code or saved.patient)
                parts = f"{len(self._stays) + 1}.", bed, state.patient, clock.written(0)
                self._stays["   ".join(filter(None, parts))] = path, saved, state, clock
        self.stay, self.handover = Choice("Stay", self._stays), HandoverPage()
        self.stay.currentIndexChanged.connect(self._open)
        self.lay_out(self.handover, self.stay)
        self._open()

    def _open(self) -> None:
        if not self._stays:
            self.handover.view.show_blocks([Text("No stay is kept on this computer.")])
            return
        path, saved, state, clock = self.stay.chosen
        said = words.Words(f"As it was saved on {clock.written(saved.now_s)}")
        shown = BedDisplay(state.name, said, said, state.urgency, state, clock, lost=True)
        self.handover.set(StayStore(path).handover(saved.bed, saved.now_s), shown)
