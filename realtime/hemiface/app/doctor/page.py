"""`hemiface doctor`, as a page of the start screen."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QVBoxLayout, QWidget

from hemiface.app.doctor.checkup import TITLES, DoctorCheck, checks
from hemiface.screens import theme
from hemiface.screens.controls import CENTRE, Brush, Button, Line, Painted, Text
from hemiface.screens.jobs import Background
from hemiface.screens.layout import across, card, down, fill, scrolling
from hemiface.store.places import data_folder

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


class DoctorPage(QWidget):
    def __init__(self, back: Callable[[], None], again: Callable[[], None]) -> None:
        super().__init__()
        self.found: list[DoctorCheck] = []
        self._checks: Iterator[DoctorCheck] = iter(())
        self.again = Button("Check again", again)
        self.news, self._list, rows = Text(), QVBoxLayout(), QWidget()
        fill(rows, self._list, [])
        title = Line("This computer", theme.HEADLINE_PX, bold=True)
        top = across(Button("Back", back, "Esc"), (title, 1), self.again)
        fill(self, QVBoxLayout(), [top, (scrolling(rows), 1), self.news])
        self._next = Background(self, self._add)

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
        words = down(Text(check.found, 17, theme.TEXT), *[Text(check.fix, 15)] * bool(check.fix))
        self._list.addWidget(card(across(badge, (words, 1))))
        self._next.ask(lambda: next(self._checks, None))
