"""`hemiface doctor` as a page, with the choice of what the window shows."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QVBoxLayout, QWidget

from hemiface.app.doctor.checkup import TITLES, DoctorCheck, checks
from hemiface.screens import theme
from hemiface.screens.controls import CENTRE, Brush, Button, Painted, Text
from hemiface.screens.forms import Tick
from hemiface.screens.jobs import Background
from hemiface.screens.layout import across, card, down, fill, scrolling
from hemiface.screens.pages import Page
from hemiface.store.places import data_folder
from hemiface.store.preferences import load_preferences, remember

_USES = {
    "clinic": "Examinations and records",
    "practice": "Exercises",
    "bedside": "Beds",
    "lab": "Research",
}
_BADGES = {
    "ok": ("Good", theme.ACCENT),
    "note": ("Note", theme.BLIND),
    "problem": ("Problem", theme.FLAG),
}


class _Badge(Painted[DoctorCheck]):
    def draw(self, brush: Brush, width: int, height: int) -> None:
        word, colour = _BADGES[self.value.status]
        box = QRectF(0, height / 2 - 17, 100, 34)
        brush.block(box, colour, 17)
        brush.text(box, word, colour=theme.BACKGROUND, align=CENTRE, bold=True)
        brush.text(QRectF(118, 0, width - 118, height), TITLES[self.value.name], 20, bold=True)


class ComputerPage(Page):
    """The checks of this computer, and what it is used for. `ready` waits for the cameras."""

    def __init__(self, ready: Callable[[], None]) -> None:
        super().__init__("This computer")
        self.found: list[DoctorCheck] = []
        self._checks: Iterator[DoctorCheck] = iter(())
        self.again = Button("Check again", lambda: self.start(ready), primary=True)
        self.news, self._list, rows = Text(), QVBoxLayout(), QWidget()
        fill(rows, self._list, [])
        used = load_preferences().uses
        self.uses = {use: Tick(words, use in used) for use, words in _USES.items()}
        for tick in self.uses.values():
            tick.toggled.connect(self._keep_uses)
        uses = card(across(*self.uses.values(), None, gap_px=24), title="It is used for")
        self.lay_out(down(uses, (scrolling(rows), 1), self.news), main=self.again)
        self._next = Background(self, self._add)
        self.start(ready)

    def _keep_uses(self) -> None:
        remember(uses=tuple(use for use, tick in self.uses.items() if tick.isChecked()))

    @property
    def busy(self) -> bool:
        return self._next.busy

    def start(self, ready: Callable[[], None]) -> None:
        """`ready` waits until the cameras are free."""

        def all_checks() -> Iterator[DoctorCheck]:
            ready()
            yield from checks()

        if self.busy:
            return
        while (item := self._list.takeAt(0)) and (row := item.widget()):
            row.deleteLater()
        self.found, self._checks = [], all_checks()
        self.again.setEnabled(False)
        self.news.say("Checking…", theme.ACCENT)
        self._next.ask(lambda: next(self._checks, None))

    def _add(self, check: DoctorCheck | None) -> None:
        if check is None:
            self.again.setEnabled(True)
            self.news.say(f"Nothing was sent anywhere. Patients' data is kept in {data_folder()}")
            return
        self.found.append(check)
        badge = _Badge(check)
        badge.setFixedSize(230, theme.TOUCH_PX)
        words = down(
            Text(check.found, 17, theme.TEXT), *([Text(check.fix, 15)] if check.fix else [])
        )
        self._list.addWidget(card(across(badge, (words, 1))))
        self._next.ask(lambda: next(self._checks, None))
