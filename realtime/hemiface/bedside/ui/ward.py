"""Many beds as tiles, the most urgent first."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from math import ceil, inf
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QScrollArea, QScroller, QStackedWidget, QVBoxLayout, QWidget

from hemiface.bedside.logic import orders
from hemiface.bedside.logic.state import Urgency
from hemiface.bedside.network.pairing import Pairing
from hemiface.bedside.ui.bed import BedScreen
from hemiface.bedside.ui.following import BedDisplay, Bell, Ward
from hemiface.bedside.ui.forms import MessagesForm
from hemiface.bedside.ui.messenger import NOWHERE, WARD, Addresses, Messenger
from hemiface.bedside.ui.panels import COLOURS, DROOP, TOP_LEFT, Attention, chip
from hemiface.bedside.words import SHORTFALL_WORDS, Words
from hemiface.bus.address import Address
from hemiface.bus.messages import Reply
from hemiface.errors import HemifaceError
from hemiface.live.awake import keep_awake
from hemiface.screens import theme
from hemiface.screens.controls import LEFT, RIGHT, Brush, Button, Painted, for_fingers
from hemiface.screens.dialogs import ask, confirm
from hemiface.screens.layout import SIZE_PX, across

REFRESH_MS = 100
# A press is ignored for this long after the tiles move, since it was aimed at another tile.
SETTLE_S = 0.7
_REFUSAL_S = 8.0
_COUNTED = {
    Urgency.DROOP: "droop or weakness",
    Urgency.LOST: "lost",
    Urgency.EYE: "eye",
    Urgency.FAULT: "equipment",
    Urgency.QUESTION: "to confirm",
    Urgency.PAUSED: "paused",
}
_ROOMY_PX, _TIGHT_PX = 176, 68


class TileContent(NamedTuple):
    name: str
    said: Words
    aside: Words | None = None
    more: str = ""
    droop: bool = False


class BedTile(Painted[TileContent]):
    def __init__(self, opened: Callable[[], None], answer: Callable[[BedDisplay], None]) -> None:
        super().__init__(TileContent("", Words("")))
        self._opened, self._answer = opened, answer
        self.shown: BedDisplay | None = None
        self.button = Button("", self._pressed)
        self.button.setParent(self)
        self.button.setStyleSheet("padding: 0;")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._changed_s = -inf

    def follow(self, shown: BedDisplay, silenced: bool, place: QRectF) -> None:
        before, self.shown = self.shown, shown
        box = place.toRect()
        ids = [each.waiting.id if each and each.waiting else None for each in (before, shown)]
        if box != self.geometry() or ids[0] != ids[1]:
            self._changed_s = time.monotonic()
            self.setGeometry(box)
        others = len(shown.state.advisories) - 1
        more = f"+{others} more" if others > 0 else ""
        droop = shown.urgency == Urgency.DROOP
        self.set(
            TileContent(shown.name, shown.headline, shown.aside or _shortfall(shown), more, droop)
        )
        self.setAccessibleName(f"{shown.name}: {shown.headline.title}")
        self.button.setText("Silence" if shown.lost else "Acknowledge")
        self.button.setVisible(_asks(shown, silenced) and box.height() >= _ROOMY_PX)
        self.button.setGeometry(box.width() - 144, box.height() - 60, 134, 52)
        self.show()

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        self._opened()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._opened()
        else:
            event.ignore()

    def _pressed(self) -> None:
        if self.shown and time.monotonic() - self._changed_s > SETTLE_S:
            self._answer(self.shown)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        name, (title, detail, tone), aside, more, droop = self.value
        ground, ink, soft = COLOURS[tone]
        whole = QRectF(0, 0, width, height)
        brush.block(whole, theme.TEXT if self.hasFocus() else DROOP if droop else ground, 10)
        edge = 3 if self.hasFocus() else 6 if droop else 0
        brush.block(whole.adjusted(edge, edge, -edge, -edge), ground, 8)
        line = QRectF(14, 6, width - 28, 28)
        brush.text(line, name, 20, ink, bold=True)
        brush.text(line, more, 13, ink, RIGHT, True)
        if height < _ROOMY_PX:
            chip(brush, QRectF(width - 130, 6, 124, 26), aside, 10)
            brush.paragraph(line.translated(0, 28), title, theme.BODY_PX, ink, LEFT)
            return
        brush.paragraph(line.translated(0, 29), title, 20, ink, LEFT, tone != "calm")
        brief = ". ".join(detail.split(". ")[:2])
        brush.paragraph(QRectF(14, 65, width - 28, 50), brief, 13, soft, TOP_LEFT)
        foot = QRectF(10, height - 58, width - (20 if self.button.isHidden() else 160), 48)
        chip(brush, foot, aside, 12)


def _shortfall(shown: BedDisplay) -> Words | None:
    if shown.lost or not shown.state.shortfalls:
        return None
    return Words(
        ", ".join(SHORTFALL_WORDS[each] for each in shown.state.shortfalls), "", "attended"
    )


def _asks(shown: BedDisplay, silenced: bool) -> bool:
    return not silenced if shown.lost else shown.waiting is not None


class Strip(Painted[tuple[Words, str]]):
    def draw(self, brush: Brush, width: int, height: int) -> None:
        (title, detail, tone), note = self.value
        ground, ink, _ = COLOURS[tone]
        brush.block(QRectF(0, 0, width, height), theme.BACKGROUND if tone == "calm" else ground, 0)
        brush.text(QRectF(14, 0, width - 28, height), f"{title}   {detail}", 18, ink, bold=True)
        note_ink = theme.FLAG if tone == "calm" else ink
        brush.text(QRectF(14, 0, width - 28, height), note, 15, note_ink, RIGHT, True)


class WardWindow(QWidget):
    def __init__(
        self,
        addresses: Sequence[Address],
        pairings: Sequence[Pairing],
        bell: Bell | None = None,
        given: Addresses = NOWHERE,
    ) -> None:
        super().__init__()
        self.ward, self.bell = Ward(addresses, pairings), bell or Bell()
        self.messenger = Messenger(WARD, given)
        self.messages = Button("Messages", self._set_messages)
        self.messages.setStyleSheet("min-height: 30px; margin: 2px 10px 2px 0;")
        self._attention = Attention(self)
        self.tiles: dict[str, BedTile] = {}
        self.opened: BedScreen | None = None
        self.strip = Strip((Words(""), ""))
        self.strip.setFixedHeight(36)
        self._refusal, self._refused_s = "", -inf
        self._floor, self._scroll, self._pages = QWidget(), QScrollArea(), QStackedWidget()
        self._floor.setObjectName("screen")
        self._scroll.setWidget(self._floor)
        self._scroll.setWidgetResizable(True)
        self._scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        QScroller.grabGesture(self._scroll.viewport(), QScroller.ScrollerGestureType.TouchGesture)
        self._pages.addWidget(self._scroll)
        page = QVBoxLayout(self)
        page.setContentsMargins(0, 0, 0, 0)
        page.setSpacing(0)
        page.addWidget(across((self.strip, 1), self.messages))
        page.addWidget(self._pages, 1)
        self.setObjectName("screen")
        for_fingers(self)
        self.setWindowTitle("Hemiface ward")
        self.resize(*SIZE_PX)
        self._held = ExitStack()
        self._awake = self._held.enter_context(keep_awake())
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.refresh)
        self._timer.start(REFRESH_MS)

    def refresh(self) -> None:
        beds = self.ward.poll()
        self.bell.ring(beds.values())
        self._attention.step(beds.values())
        self.messenger.step(beds, time.monotonic())
        self._lay_out(beds)
        here = self.opened.bed if self.opened else None
        others = [shown for key, shown in beds.items() if self.ward.beds[key] is not here]
        counts = Counter(shown.urgency for shown in others)
        detail = "   ·   ".join(f"{counts[u]} {word}" for u, word in _COUNTED.items() if counts[u])
        said = Words(f"{len(others)} {'other ' * bool(here)}bed{'s' * (len(others) != 1)}", detail)
        if here and others and others[0].urgency <= Urgency.FAULT:
            first = others[0]
            said = Words(
                f"{first.name}: {first.headline.title}", f"({detail})", first.headline.tone
            )
        lacks = {
            "Messages are not getting through": self.messenger.problem,
            "No sound on this machine": self.bell.speaker.problem and not here,
            "This computer may go to sleep": not self._awake,
        }
        note = "  ·  ".join(words for words, stands in lacks.items() if stands)
        refused = time.monotonic() - self._refused_s < _REFUSAL_S
        self.strip.set((said, self._refusal if refused else note))

    def open_bed(self, key: str) -> None:
        if self.opened is None:
            bed = self.ward.beds[key]
            remove = partial(self._remove, key) if bed.local else None
            self.opened = BedScreen(bed, self.bell, back=self.show_ward, remove=remove)
            self._pages.addWidget(self.opened)
            self._pages.setCurrentWidget(self.opened)
            self.opened.page_button.setFocus()

    def show_ward(self) -> None:
        if screen := self.opened:
            self.opened = None
            screen.close()
            screen.client.want_pictures(False)
            screen.picture.close()
            self._pages.removeWidget(screen)
            screen.deleteLater()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        self.show_ward()
        self.bell.close()
        self.ward.close()
        self._held.close()
        super().closeEvent(event)

    def _set_messages(self) -> None:
        ask(MessagesForm(self, self.messenger, "Ward"))

    def _remove(self, key: str) -> None:
        detail = "It will not be shown as lost, here or in a later view. Its log is kept."
        if confirm(self, "Is this bed no longer to be watched?", detail, "Remove it", "Keep"):
            self.show_ward()
            try:
                self.ward.remove(key)
            except HemifaceError as error:
                self._refusal, self._refused_s = str(error), time.monotonic()
            else:
                self.tiles.pop(key).deleteLater()

    def _lay_out(self, beds: dict[str, BedDisplay]) -> None:
        """Rows that hold a bed in need are tall; the others shrink until the ward fits."""
        room, gap = self._scroll.viewport().size(), theme.GAP_PX
        columns = max(1, min(room.width() // (300 if len(beds) <= 12 else 255), max(3, len(beds))))
        width = (room.width() - gap) / columns
        roomy = ceil(len(beds) / columns) * (_ROOMY_PX + gap) <= room.height()
        keys, y = list(beds), 0.0
        for start in range(0, len(keys), columns):
            row = keys[start : start + columns]
            asking = any(_asks(beds[key], self.ward.beds[key].silenced) for key in row)
            height = _ROOMY_PX if roomy or asking else _TIGHT_PX
            for column, key in enumerate(row):
                if key not in self.tiles:
                    self.tiles[key] = BedTile(
                        partial(self.open_bed, key), partial(self._answer, key)
                    )
                    self.tiles[key].setParent(self._floor)
                place = QRectF(gap + column * width, y, width - gap, height)
                self.tiles[key].follow(beds[key], self.ward.beds[key].silenced, place)
            y += height + (gap if roomy else 6)
        self._floor.setMinimumHeight(round(y))

    def _answer(self, key: str, shown: BedDisplay) -> None:
        bed = self.ward.beds[key]
        if shown.lost:
            bed.silenced = True
        elif shown.waiting:
            bed.client.command(orders.MODE, orders.Acknowledge(shown.waiting.id), self._answered)

    def _answered(self, reply: Reply) -> None:
        if reply.error:
            self._refusal, self._refused_s = reply.error, time.monotonic()
