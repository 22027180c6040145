"""An examination's result, where the clinician adds their part and saves the report."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from hemiface.clinic import words
from hemiface.clinic.intake.reader import ReadExamination
from hemiface.clinic.logic.entries import Rating, leading
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.results.assessment import Assessment, assessment
from hemiface.clinic.storage import scores
from hemiface.clinic.storage.photos import photos_of
from hemiface.clinic.ui.exam.entries import EntriesForm
from hemiface.clinic.ui.reports import file_name, visit_report
from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.choosing import choose_pdf
from hemiface.screens.controls import Banner, Brush, Button, Line, Painted, Text, WarningBox
from hemiface.screens.forms import Field
from hemiface.screens.grade_chart import GradeChart
from hemiface.screens.layout import SIZE_PX, card
from hemiface.screens.paper import font_warning, pdf
from hemiface.screens.wording import Headline, Tone
from hemiface.store.saving import save
from hemiface.store.session import Session
from hemiface.vocabulary import Movement

_REDO_COLUMNS = 3


class Findings(Painted[tuple[str, ...]]):
    """A list, in the largest type that fits."""

    def draw(self, brush: Brush, width: int, height: int) -> None:
        top = Qt.AlignmentFlag.AlignTop
        flags = int(top) | int(Qt.TextFlag.TextWordWrap)
        for size_px in range(theme.BODY_PX, 10, -1):
            brush.setFont(theme.font(size_px))
            room = QRectF(16, 0, width - 16, height)
            heights = [brush.boundingRect(room, flags, line).height() + 5 for line in self.value]
            if sum(heights) <= height:
                break
        for line, tall in zip(self.value, heights, strict=True):
            brush.block(QRectF(0, room.top() + size_px / 2, 6, 6), theme.ACCENT, 3)
            brush.text(room, line, size_px, align=top, wrap=True)
            room.translate(0, tall)


class Scores(Painted[tuple[tuple[str, str, bool], ...]]):
    """Rows of a name, a value, and whether it is a total."""

    def draw(self, brush: Brush, width: int, height: int) -> None:
        step = min(30.0, height / max(len(self.value), 1))
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        for number, (name, value, total) in enumerate(self.value):
            box = QRectF(0, number * step, width, step)
            brush.text(box, name, colour=theme.TEXT if total else theme.MUTED, bold=total)
            brush.text(box, value, align=right, bold=total)


class ResultScreen(QWidget):
    """A window by itself, or a page of one. Scores are kept in `session` as they are entered."""

    def __init__(
        self,
        examination: Examination,
        session: Path | None = None,
        redo: Callable[[Movement], None] | None = None,
    ) -> None:
        super().__init__()
        self.setObjectName("screen")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setWindowTitle("Hemiface")
        self.resize(*SIZE_PX)
        self.examination, self._session = examination, session
        self.banner, self.chart, self.scores = Banner(), GradeChart(examination.caveat), Scores(())
        self.warnings, self.findings = WarningBox(), Findings(())
        self.form = EntriesForm(examination.all_ratings)
        self.reveal = Button("Show our estimate", self._reveal)
        self._hidden = examination.hidden and bool(examination.asked)
        self.form.changed.connect(self._enter)
        self.name = Field("Name to print on the report (not stored)")
        self.save = Button("Save the report", self._ask_where, primary=True)
        self.news = Line(colour=theme.MUTED)
        self.about = Line(colour=theme.MUTED, bold=True)
        self.poses = {m: Button("", partial(redo, m)) for m in examination.asked} if redo else {}
        self._lay_out()
        self.show_examination(examination)
        # A focus ring on the first grade would look like the clinician's choice.
        self.save.setFocus()
        self.news.set("Saved as a session." if session else "Entries go in the report only.")

    def _lay_out(self) -> None:
        left = QVBoxLayout()
        left.addWidget(card(self.chart, self.reveal, title="House-Brackmann, estimated"), 4)
        left.addWidget(card(self.about, self.findings), 5)
        middle = QVBoxLayout()
        middle.addWidget(
            card(self.scores, Text(words.RANGES, theme.SMALL_PX), title="Scales, estimated"), 1
        )
        if self.poses:
            buttons = QWidget()
            grid = QGridLayout(buttons)
            grid.setContentsMargins(0, 0, 0, 0)
            grid.setSpacing(4)
            for number, button in enumerate(self.poses.values()):
                grid.addWidget(button, *divmod(number, _REDO_COLUMNS))
            middle.addWidget(card(buttons, title="Redo a pose"))
        columns = QHBoxLayout()
        columns.addWidget(card(self.form, title="The clinician's scores"), 1)
        columns.addLayout(left, 1)
        columns.addLayout(middle, 1)
        bottom = QHBoxLayout()
        bottom.addWidget(self.news, 3)
        bottom.addWidget(self.name, 2)
        bottom.addWidget(self.save)
        bottom.addWidget(Button("Close", lambda: self.window().close()))
        page = QVBoxLayout(self)
        page.setContentsMargins(12, 12, 12, 12)
        page.setSpacing(theme.GAP_PX)
        page.addWidget(self.warnings)
        page.addWidget(self.banner)
        page.addLayout(columns, 1)
        page.addLayout(bottom)

    def show_examination(self, examination: Examination) -> None:
        """Such as after a pose was redone. The scores stay."""
        ratings = self.form.ratings
        self.examination = replace(examination, ratings=ratings, entries=leading(ratings).entries)
        each, hidden = assessment(self.examination), self._hidden
        about = ("Findings", words.day(each.taken_at), each.patient)
        self.about.set("  ·  ".join(filter(None, about)))
        self.warnings.set(each.advice)
        self.banner.set(_headline(each, hidden))
        self.chart.setHidden(hidden)
        self.reveal.setHidden(not hidden)
        self.chart.set(examination.grade)
        self.chart.reason = each.reason
        self.findings.set(() if hidden else (*map(words.sentence, each.reasons), *each.notes))
        self.scores.set((("Hidden", "", False),) if hidden else _scores(each))
        for movement, button in self.poses.items():
            failed = movement in each.missing
            button.say(
                words.pose(movement)
                + f"\n{each.poses[movement].outcome.replace('_', ' ')}" * failed
            )
            button.light(failed)

    def save_report(self, path: Path) -> None:
        self.form.finish()
        self._reveal()
        name, examination = self.name.text().strip(), self.examination
        try:
            if self._session:  # as stored, they say which were blind
                examination = replace(
                    examination, ratings=scores.read_ratings(Session(self._session))
                )
            photos = photos_of(self._session) if self._session else ()
            report = visit_report(ReadExamination(examination, photos, self._session), name)
            save({path: pdf(report)}, overwrite=True)
            self.news.set(font_warning(name + examination.patient) or f"Saved {path}")
        except HemifaceError as error:
            self.news.set(str(error))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.form.finish()
        super().closeEvent(event)

    def _enter(self, rating: Rating) -> None:
        self.show_examination(self.examination)
        if self._session:
            try:
                scores.save_rating(self._session, rating.entries, rating.rater)
                self.news.set("Your scores are saved in the session.")
            except HemifaceError as error:
                self.news.set(str(error))

    def _reveal(self) -> None:
        try:
            if self._hidden and self._session:
                scores.reveal(self._session)
        except HemifaceError as error:
            self.news.set(str(error))
        self._hidden = False
        self.show_examination(self.examination)

    def _ask_where(self) -> None:
        name = file_name(self.examination.patient, "examination", self.examination.when)
        if path := choose_pdf(self, name):
            self.save_report(path)


def _headline(each: Assessment, hidden: bool) -> Headline:
    """The clinician's grade comes first, and our estimate after it."""
    side = each.side_words[:1].lower() + each.side_words[1:]
    ours = ", ".join(filter(None, (each.headline, "estimated" * bool(each.house_brackmann), side)))
    detail = each.reason or words.faults(each) or "Every pose that was asked for was measured."
    own = next(iter(words.rating_lines(each.ratings)), "")
    if hidden:
        return Headline(own or "Enter your scores", f"Our estimate is hidden. {words.faults(each)}")
    tone: Tone = "flag" if each.reason else "calm"
    return Headline(own, f"{ours}. {detail}", tone) if own else Headline(ours, detail, tone)


def _scores(each: Assessment) -> tuple[tuple[str, str, bool], ...]:
    if not (each.fngs and each.sunnybrook):
        return (("Not assessed", "", False),)
    return (
        *((name, str(getattr(each.fngs, item)), False) for item, name in words.FNGS.items()),
        ("Facial Nerve Grading Scale 2.0", str(each.fngs.total), True),
        ("Sunnybrook composite", str(each.sunnybrook.composite), True),
    )
