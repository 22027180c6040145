"""Whether a patient has improved from one visit to another, and what a treatment has done."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QComboBox, QStackedWidget, QVBoxLayout, QWidget

from hemiface.clinic import change_words, words
from hemiface.clinic.intake.reader import ReadExamination
from hemiface.clinic.logic.change import ChangeVerdict
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.results.comparison import Comparison, compare
from hemiface.clinic.storage.examination import Visit
from hemiface.clinic.ui import save_reports
from hemiface.clinic.ui.portrait import SHAPE, Portrait, portraits, side_by_side
from hemiface.clinic.ui.record_forms import SummaryForm, may_show
from hemiface.screens import theme
from hemiface.screens.controls import CENTRE, Banner, Brush, Button, Line, Painted, Text, WarningBox
from hemiface.screens.forms import Choice, Tick
from hemiface.screens.layout import across, card, down, fill, scrolling
from hemiface.screens.pictures.map_legend import MapLegend
from hemiface.screens.wording import Headline, number
from hemiface.vocabulary import Movement

INKS: dict[ChangeVerdict | None, theme.Ink] = {"better": theme.ACCENT, "worse": theme.FLAG}
_HEADS = ("Expression", "Change", "Right moves, mm", "Left moves, mm")
_Rows = tuple[
    tuple[tuple[str, ...], theme.Ink], ...
]  # each row's cells, and the colour of the marked one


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


class _Table(Painted[_Rows]):
    def __init__(self, shares: Sequence[float], marked: int) -> None:
        super().__init__(())
        self._shares, self._marked = shares, marked

    def draw(self, brush: Brush, width: int, height: int) -> None:
        step = min(48.0, height / max(len(self.value), 1))
        size_px = max(11, min(16, int(step) - 6))
        for row, (cells, ink) in enumerate(self.value):
            if row % 2:
                brush.block(QRectF(0, row * step, width, step), theme.RAISED, 6)
            x = 10.0
            for column, (cell, share) in enumerate(zip(cells, self._shares, strict=True)):
                box = QRectF(x, row * step, share * width - 12, step)
                colour = ink if column == self._marked or not row else theme.TEXT
                brush.setFont(theme.font(size_px))
                long = brush.fontMetrics().horizontalAdvance(cell) > box.width()
                brush.text(
                    box,
                    cell,
                    min(size_px, 13) if long else size_px,
                    colour,
                    wrap=long and step > 30,
                )
                x += share * width


class _Pair(Painted[tuple[tuple[Portrait, str], ...]]):
    """Its value is each portrait with its caption."""

    with_map = False

    def draw(self, brush: Brush, width: int, height: int) -> None:
        wide = min((width - 10) / 2, (height - 22) / SHAPE)
        for place, (portrait, caption) in enumerate(self.value):
            box = QRectF(width / 2 + (5 if place else -5 - wide), 0, wide, wide * SHAPE)
            portrait.paint(brush, box, "map" if self.with_map else "lines", 2)
            brush.text(QRectF(box.left(), box.bottom(), wide, 22), caption, 14, theme.MUTED, CENTRE)


class ComparePage(QWidget):
    def __init__(self, back: Callable[[], None]) -> None:
        super().__init__()
        self._visits: Sequence[Examination] = ()
        self._stored: Sequence[Visit] = ()
        self._chosen: list[int] = []
        self._pairs: dict[Movement, tuple[Portrait, Portrait]] = {}
        self.title = Line("", theme.HEADLINE_PX, bold=True)
        self.first, self.second = Choice("One visit", {}), Choice("The other visit", {})
        self.pose, self.with_map, self.pair = Choice("Pose", {}), Tick("Movement map"), _Pair(())
        self.legend = MapLegend()
        for choice in (self.first, self.second, self.pose):
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            choice.activated.connect(self._show_pose if choice is self.pose else self._compare)
        self.with_map.toggled.connect(self._show_pose)
        self.banner, self.notes, self.warnings = Banner(), Text(size_px=15), WarningBox()
        self.table, self.checkup = _Table((0.25,) * 4, 1), _Table((0.15, 0.37, 0.19, 0.29), 3)
        self.summary = Button("Summary", self._summarise)
        self.save = Button("Save the report", self._save, primary=True)
        self.views = QStackedWidget()
        photos = across((self.pair, 1), down(self.pose, self.with_map, None))
        pages = {
            "Treatment": self.checkup,
            "Photos": down((photos, 1), self.legend),
            "Expressions": self.table,
        }
        self.tabs = {name: Button(name, partial(self._turn_to, name)) for name in pages}
        for page in pages.values():
            self.views.addWidget(page)
        top = across(
            Button("Back", back, "Esc"),
            (self.title, 1),
            self.first,
            self.second,
            self.summary,
            self.save,
        )
        side = down(across(*self.tabs.values()), (card((scrolling(self.notes), 1)), 1))
        body = across((card(self.views), 2), (side, 1))
        fill(self, QVBoxLayout(), [top, self.warnings, self.banner, (body, 1)])

    def show_stored(self, code: str, visits: Sequence[Visit], first: int, second: int) -> None:
        self.show_visits(code, [visit.examination for visit in visits], first, second, visits)

    def show_visits(
        self,
        code: str,
        visits: Sequence[Examination],
        first: int,
        second: int,
        stored: Sequence[Visit] = (),
    ) -> None:
        self._visits, self._stored = visits, stored
        self.title.set(code)
        for choice, chosen in ((self.first, first), (self.second, second)):
            choice.clear()
            choice.addItems([words.moment(visit.when) for visit in visits])
            choice.setCurrentIndex(chosen)
        self._compare()

    def _compare(self) -> None:
        """The earlier visit is always "before", whichever box it is in."""
        self._chosen = chosen = sorted({self.first.currentIndex(), self.second.currentIndex()})
        ready = len(chosen) == 2 and may_show(
            self, [self._stored[n] for n in chosen if self._stored]
        )
        self.save.setEnabled(ready)
        self.summary.setEnabled(ready and bool(self._stored))
        self.views.setVisible(ready)
        if not ready:
            self.banner.set(
                Headline(
                    "Choose two different visits" if len(chosen) < 2 else "Our estimate is hidden"
                )
            )
            self.warnings.set(())
            self.notes.say("")
            return
        before, after = (self._visits[n] for n in chosen)
        change = compare(before, after)
        grades = " to ".join(
            words.numeral(v.grade.house_brackmann, "no grade") for v in (before, after)
        )
        ours = f"Our estimate: {change_words.verdict(change).lower()}. " * bool(change.scores)
        detail = ours + change_words.aspects(change)
        detail += f" House-Brackmann, estimated: {grades}." * (not change.stills)
        alarming = leading_verdict(change) == "worse" or change.warnings
        self.warnings.set(change_words.advice(change))
        self.banner.set(Headline(verdict_words(change), detail, "flag" if alarming else "calm"))
        self.table.set(_expressions(change))
        effects = (
            (change_words.effect(e), theme.FLAG if e.weaker else theme.TEXT) for e in change.checkup
        )
        self.checkup.set(((change_words.CHECKUP_HEADS, theme.MUTED), *effects))
        self.notes.say("\n\n".join(_notes(change)), theme.TEXT)
        self._pairs = side_by_side(*(portraits(v.examination, v.photos) for v in self._printed()))
        self.pose.offer(
            {words.pose(pose): pose for pose in self._pairs}, self.pose.chosen or "smile_open"
        )
        self._show_pose()
        pictured = any(each.photo.jpeg for pair in self._pairs.values() for each in pair)
        filled = {
            "Treatment": change.checkup,
            "Photos": self._pairs,
            "Expressions": not change.stills,
        }
        for name, tab in self.tabs.items():
            tab.setEnabled(bool(filled[name]))
        outlines_only = self._pairs and not pictured and not change.stills
        self._turn_to(
            next(
                (n for n, has in filled.items() if has and not (n == "Photos" and outlines_only)),
                "Expressions",
            )
        )

    def _turn_to(self, name: str) -> None:
        self.views.setCurrentIndex(list(self.tabs).index(name))
        for each, tab in self.tabs.items():
            tab.light(each == name)

    def _show_pose(self) -> None:
        pair = self._pairs.get(self.pose.chosen, ())
        self.with_map.setEnabled(bool(pair) and all(each.moved for each in pair))
        self.pair.with_map = self.with_map.isChecked() and self.with_map.isEnabled()
        self.legend.setVisible(self.pair.with_map)
        captions = (words.day(self._visits[n].when) for n in self._chosen)
        self.pair.set(
            tuple(
                (each, day + ", manual" * each.photo.shot.manual)
                for each, day in zip(pair, captions, strict=False)
            )
        )
        self.pair.update()

    def _printed(self) -> list[ReadExamination]:
        if self._stored:
            return [save_reports.shown(self._stored[n]) for n in self._chosen]
        return [ReadExamination(self._visits[n]) for n in self._chosen]

    def _summarise(self) -> None:
        pair = [self._stored[n] for n in self._chosen]
        SummaryForm(self, pair[1], pair).exec()

    def _save(self) -> None:
        save_reports.save_comparison(self, *self._printed())


def _expressions(change: Comparison) -> _Rows:
    rows: list[tuple[tuple[str, ...], theme.Ink]] = [(_HEADS, theme.MUTED)]
    for each in change.expressions:
        right, left = (
            f"{number(old)}  →  {number(new)}" * (each.movement != "rest")
            for old, new in (
                (each.before.right_mm, each.after.right_mm),
                (each.before.left_mm, each.after.left_mm),
            )
        )
        cells = (words.pose(each.movement), words.sentence(each.verdict or "–"), right, left)
        rows.append((cells, INKS.get(each.verdict, theme.TEXT)))
    return tuple(rows)


def _notes(change: Comparison) -> list[str]:
    visits = change.before, change.after
    return [
        *(
            f"{words.day(v.taken_at)}, {line}."
            for v in visits
            for line in words.rating_lines(v.ratings)
        ),
        *(f"{words.day(each.day)}: {words.treatment(each)}." for each in change.treatments),
        *map(change_words.still, change.stills),
        *change_words.notes(change),
        *(f"{words.day(each.taken_at)}: {each.side_words}." for each in visits if each.side_words),
        *(
            f"{words.region(each)}, involuntary: {words.found_mm(each.before_mm)} before and "
            f"{words.found_mm(each.after_mm)} after."
            for each in change.involuntary
        ),
        change.after.caveat,
        *(f"{words.day(each.taken_at)}: {note}" for each in visits for note in each.notes),
    ]
