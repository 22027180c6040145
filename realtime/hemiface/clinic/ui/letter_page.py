"""Writing a visit's letter, beside the page as it will be printed."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from hemiface.clinic import words
from hemiface.clinic.documents.letter import Letter
from hemiface.clinic.history import fresh_summary
from hemiface.clinic.intake.reader import ReadExamination
from hemiface.clinic.storage.scores import VisitNote, keep_letter, read_note
from hemiface.clinic.ui import reports, save_reports
from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.controls import Button, More, Text
from hemiface.screens.dialogs import confirm
from hemiface.screens.document import Document
from hemiface.screens.document_view import DocumentView
from hemiface.screens.forms import Field, Notes
from hemiface.screens.layout import across, down, labelled
from hemiface.screens.pages import Page
from hemiface.screens.paper import WIDTH, page_count
from hemiface.store.preferences import chosen_rater, load_preferences, remember

_PAUSE_MS = 400  # in typing, after which the page is set again


class LetterPage(Page):
    """The addressee, the plan and edited findings are kept with the visit, and the heading with
    this computer. The patient's name is never kept."""

    def __init__(self, visit: ReadExamination, before: ReadExamination | None) -> None:
        each = visit.examination
        super().__init__("Letter", "  ·  ".join(filter(None, (each.patient, words.day(each.when)))))
        self._visit, self._before = visit, before
        self._fresh = fresh_summary(each, before.examination if before else None)
        note = read_note(visit.folder) if visit.folder else VisitNote("")
        self.heading = Notes("The clinic's name and address", load_preferences().letterhead)
        self.addressee = Notes("Whom it is to", note.addressee)
        self.findings = Notes("Findings", note.summary or self._fresh)
        self.plan = Notes("What happens next", note.plan)
        self.name = Field("The patient's name")
        self.signer = Field("Who signs it", chosen_rater())
        self.paper, self.news = DocumentView("The letter", on_paper=True), Text(size_px=13)
        self.paper.setFixedWidth(WIDTH + 36)
        self.findings.setMaximumHeight(1 << 14)
        timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        timer.timeout.connect(self._show)
        for notes in (self.heading, self.addressee, self.plan):
            notes.setFixedHeight(76)
        for typed in (self.heading, self.addressee, self.findings, self.plan):
            typed.textChanged.connect(timer.start)
        for field in (self.name, self.signer):
            field.textChanged.connect(lambda: timer.start())
        form = down(
            across(labelled("From", self.heading), labelled("To", self.addressee)),
            (labelled("Findings", self.findings), 1),
            labelled("Plan", self.plan),
            across(labelled("Name, not stored", self.name), labelled("Signed by", self.signer)),
            self.news,
        )
        self.more = More({"Copy the findings": self._copy, "Write the findings afresh": self._anew})
        self.save = Button("Save the letter", self._save, primary=True)
        self.lay_out(across((form, 1), self.paper), self.more, main=self.save)
        self._show()

    @property
    def letter(self) -> Letter:
        texts = (self.findings, self.heading, self.addressee, self.plan)
        typed = (*(each.toPlainText() for each in texts), self.signer.text(), self.name.text())
        return Letter(*(text.strip() for text in typed))

    def entered(self) -> None:
        (self.addressee if self.heading.toPlainText() else self.heading).setFocus()

    def may_leave(self) -> bool:
        try:
            self._keep()
        except HemifaceError as error:
            return confirm(self, "The letter cannot be kept", str(error), "Leave anyway", "Go on")
        return True

    def _document(self) -> Document:
        return reports.letter(self._visit, self._before, self.letter)

    def _show(self) -> None:
        document = self._document()
        self.paper.show_blocks(document.blocks)
        long = page_count(document, appendix=False) > 1
        self.news.say("It runs over one page." if long else "", theme.FLAG)

    def _keep(self) -> None:
        letter = self.letter
        if self._visit.folder:
            # Findings that nobody has edited follow the scores, should those change.
            edited = "" if letter.findings == self._fresh else letter.findings
            keep_letter(self._visit.folder, edited, letter.addressee, letter.plan)
        remember(letterhead=letter.letterhead)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.findings.toPlainText())
        self.news.say("Copied.", theme.ACCENT)

    def _anew(self) -> None:
        self.findings.selectAll()
        self.findings.insertPlainText(self._fresh)  # so that it can be undone

    def _save(self) -> None:
        self._keep()
        each, document = self._visit.examination, self._document()
        save_reports.save_pdf(self, each.patient, "letter", each.when, lambda: document, self.news)
