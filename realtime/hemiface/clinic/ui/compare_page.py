"""Whether a patient has improved from one visit to another, and what a treatment has done."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox

from hemiface.clinic import change_words, words
from hemiface.clinic.documents import comparison
from hemiface.clinic.intake.reader import ReadExamination
from hemiface.clinic.logic.change import ChangeVerdict
from hemiface.clinic.results.comparison import Comparison, compare
from hemiface.clinic.storage.examination import Visit
from hemiface.clinic.storage.scores import read_note
from hemiface.clinic.ui import save_reports
from hemiface.clinic.ui.faces import Poses
from hemiface.clinic.ui.letter_page import LetterPage
from hemiface.clinic.ui.portrait import portraits
from hemiface.clinic.ui.record_forms import may_show
from hemiface.screens import theme
from hemiface.screens.controls import Button, More, WarningBox
from hemiface.screens.document import Block, Text
from hemiface.screens.document_view import DocumentView
from hemiface.screens.forms import Choice
from hemiface.screens.layout import across, down
from hemiface.screens.pages import Page, open_page

INKS: dict[ChangeVerdict | None, theme.Ink] = {"better": theme.ACCENT, "worse": theme.FLAG}


def leading_verdict(change: Comparison) -> ChangeVerdict | None:
    return change.clinician_verdict or change.verdict


def verdict_words(change: Comparison) -> str:
    """By the clinician's scores if there are any, and only otherwise by our estimate."""
    since = words.day(change.before.taken_at)
    if change.scores:
        first = next((s for s in change.scores if s.verdict != "similar"), change.scores[0])
        old, new = (words.score(first.scale, n) for n in (first.before, first.after))
        way = {"better": "Better than", "worse": "Worse than"}.get(first.verdict, "Scored as")
        return f"{way} on {since}: {words.SCALE_NAMES[first.scale]} {old} to {new}"
    if alarms := change_words.alarms(change):
        return f"{alarms[0][0]}, since {since}"
    if change_words.verdict(change) == "Overcorrected":
        return f"Overcorrected since {since}, by our estimate"
    if change_words.verdict(change) == "Mixed":
        return f"A mixed change since {since}, by our estimate"
    return {
        "better": f"Better than on {since}, by our estimate",
        "similar": f"No clear change since {since}, by our estimate",
        "worse": f"Worse than on {since}, by our estimate",
        None: f"Cannot be compared with {since}",
    }[change.verdict]


class ComparePage(Page):
    """Two of a patient's visits, the earlier first: their pictures, beside what has changed."""

    def __init__(self, code: str, visits: Sequence[Visit], first: int, second: int) -> None:
        super().__init__(code)
        self._visits = visits
        self.first, self.second = Choice("One visit", {}), Choice("The other visit", {})
        for choice, chosen in ((self.first, first), (self.second, second)):
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            choice.addItems([words.moment(visit.examination.when) for visit in visits])
            choice.setCurrentIndex(chosen)
            choice.activated.connect(self._compare)
        self.warnings, self.poses, self.changes = WarningBox(), Poses(), DocumentView("Changes")
        self.poses.pose = "smile_open"
        self.reveal = Button("Show our estimate", self._may_show)
        self.more = More({"Save the full report": self._save})
        self.letter = Button("Write the letter", self._write, primary=True)
        left = down(across(self.poses.views, None), (self.poses, 1), gap_px=6)
        body = across((left, 1), (down((self.changes, 1), self.reveal), 1))
        tools = (self.first, self.second, self.more)
        self.lay_out(down(self.warnings, (body, 1)), *tools, main=self.letter)
        self._compare()

    def _compare(self) -> None:
        chosen = sorted({self.first.currentIndex(), self.second.currentIndex()})
        self._pair = [self._visits[number] for number in chosen]
        self._reads = reads = list(map(ReadExamination.of, self._pair))
        self.poses.show_visits(
            [(words.day(r.examination.when), portraits(r.examination, r.photos)) for r in reads]
        )
        for button in (self.more, self.letter):
            button.setEnabled(len(reads) == 2)
        self._show_change()

    def _show_change(self) -> None:
        visits = [each.examination for each in self._pair]
        hidden = any(v.examination.asked and read_note(v.folder).hidden for v in self._pair)
        blocks: list[Block] = [Text("Choose two different visits.")]
        advice, verdict = [], ""
        if len(visits) == 2:
            change = compare(*visits)
            advice = change_words.advice(change)
            verdict = verdict_words(change) if change.scores or not hidden else ""
            blocks = [*comparison.clinicians(change), Text("Our estimate is hidden.", "quiet")]
            if not hidden:
                blocks = [*comparison.verdicts(change), *comparison.changes(change)]
                blocks.append(Text(change.after.caveat, "quiet"))
        self.set_title(self.title.value, verdict)
        self.warnings.set(advice)
        self.changes.show_blocks(blocks)
        self.reveal.setVisible(hidden)

    def _may_show(self) -> bool:
        if allowed := may_show(self, self._pair):
            self._show_change()
        return allowed

    def _write(self) -> None:
        if self._may_show():
            open_page(self, LetterPage(self._reads[1], self._reads[0]))

    def _save(self) -> None:
        if self._may_show():
            save_reports.save_comparison(self, *self._reads)
