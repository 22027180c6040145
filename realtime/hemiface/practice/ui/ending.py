"""The end of a sitting: done against prescribed, one sentence on progress, and the days."""

from datetime import date

from PySide6.QtWidgets import QHBoxLayout, QWidget

from hemiface.language import tr
from hemiface.practice.logic.feedback import Feedback
from hemiface.practice.logic.programme import Programme, Step
from hemiface.practice.logic.progress_summary import ProgressSummary
from hemiface.practice.logic.repetition import RepetitionVerdict
from hemiface.practice.prompts import standing_sentence
from hemiface.practice.ui.gauges import DETAIL_PX, ItemTally, PracticeSummary
from hemiface.practice.ui.week import WeekTicks
from hemiface.practice.words import done_count, smooth_count, title_of
from hemiface.screens.controls import CENTRE, Paragraph
from hemiface.screens.layout import card, down, fill


class Ending(QWidget):
    def __init__(self, programme: Programme) -> None:
        super().__init__()
        self._programme = programme
        self._shown: object = None
        self.summary, self.week = PracticeSummary(), WeekTicks()
        self.sentence = Paragraph(size_px=DETAIL_PX + 4, align=CENTRE)
        self._progress = card((self.sentence, 1))
        self._side = down((self._progress, 1), self.week)
        fill(self, QHBoxLayout(), [(self.summary, 3), (self._side, 2)])

    def sum_up(self, feedback: Feedback, standing: ProgressSummary | None, today: date) -> None:
        if (shown := (feedback.verdicts, feedback.outcomes, standing)) == self._shown:
            return
        self._shown = shown
        tallies = self._tallies(feedback)
        done, prescribed = (
            sum(len(t.verdicts) for t in tallies),
            sum(t.prescribed for t in tallies),
        )
        headline = done_count(done, prescribed)
        self.summary.set((headline, tallies))
        self.summary.setAccessibleName(headline)
        self._side.setVisible(standing is not None)
        if standing:
            self._progress.setVisible(standing.measured)
            self.sentence.set(standing_sentence(standing) * standing.measured)
            self.week.show_days(standing.sittings, today)

    def _tallies(self, feedback: Feedback) -> tuple[ItemTally, ...]:
        endings = {each.item: each.ending for each in feedback.outcomes}
        made, tallies = iter(feedback.verdicts), []
        for place, item in enumerate(self._programme.items):
            verdicts: tuple[RepetitionVerdict, ...] = ()
            if isinstance(item, Step):
                if endings.get(place) == "done":
                    verdicts = ("clean",)
                wanted, words = 1, tr("Done") if verdicts else ""
            else:
                verdicts, wanted = next(made, ()), item.repetitions
                words = smooth_count(verdicts.count("clean"), len(verdicts)) if verdicts else ""
            missed = tr("Left out") if endings.get(place) == "eye_covered" else tr("Not done")
            tallies.append(ItemTally(tr(title_of(item)), verdicts, wanted, words or missed))
        return tuple(tallies)
