"""Icons, large buttons and lists."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QListWidget,
    QScroller,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from hemiface.screens import theme
from hemiface.screens.controls import CENTRE, RIGHT, TOP, Actions, Brush, Button, Menu, Painted
from hemiface.screens.icons import draw_icon

_DOTS_PX = 30  # at the right of a row, for its menu


class Icon(Painted[str]):
    def __init__(self, name: str, size_px: int) -> None:
        super().__init__(name)
        self.setFixedSize(size_px, size_px)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        draw_icon(brush, self.value, QRectF(0, 0, width, height))


class Tile(Button):
    """A large button with a drawing and, if it has a title, words beside that."""

    def __init__(
        self, icon: str, title: str, detail: str, pressed: Callable[[], object], key: str = ""
    ) -> None:
        super().__init__("", pressed)
        self._icon, self._title, self._detail, self._key = icon, title, detail, key
        self.setAccessibleName(title or detail)
        self.setAutoDefault(False)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setShortcut(key)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        inks = (theme.ACCENT, theme.TEXT, theme.MUTED)
        if not self.isEnabled():
            inks = (theme.FADED,) * 3
        brush, width, height = Brush(self), self.width(), self.height()
        with brush:
            brush.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not self._title:
                size = min(width, height) - 24
                box = QRectF((width - size) / 2, (height - size) / 2, size, size)
                draw_icon(brush, self._icon, box, inks[1])
                return
            size, roomy = min(52, height - 20), height >= 92
            draw_icon(brush, self._icon, QRectF(18, (height - size) / 2, size, size), inks[0])
            x, y = size + 36, height / 2 - (38 if roomy else 17)
            line = QRectF(x, y, width - x - 14, 34)
            brush.text(line, self._title, theme.LARGE_PX, inks[1], bold=True)
            brush.text(line, self._key, theme.SMALL_PX, inks[2], RIGHT)
            if roomy:
                brush.text(
                    QRectF(x, y + 35, line.width(), 44), self._detail, 14, inks[2], TOP, wrap=True
                )


class Row(NamedTuple):
    """One line of a list."""

    title: str
    detail: str = ""
    aside: str = ""


class _RowPainter(QStyledItemDelegate):
    def sizeHint(self, *_: object) -> QSize:
        return QSize(100, theme.TOUCH_PX + 6)

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        box, state = QRectF(option.rect).adjusted(0, 1, 0, -1), QStyle.StateFlag
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & (state.State_Selected | state.State_MouseOver):
            chosen = option.state & state.State_Selected
            Brush.block(painter, box, theme.CHOSEN if chosen else theme.BACKGROUND, 8)
        elif index.row():
            painter.fillRect(
                QRectF(box.left() + 8, box.top() - 1, box.width() - 16, 1), theme.RAISED
            )
        cast(Rows, self.parent()).draw_row(painter, box, index.row())


class Rows(QListWidget):
    """A list. A click or Enter gives a row's number to `opened`, and `empty` shows while it has
    none. With `offered`, each row has a menu: its actions, and those that delete."""

    opened = Signal(int)

    def __init__(
        self, name: str, empty: str, offered: Callable[[int], tuple[Actions, Actions]] | None = None
    ) -> None:
        super().__init__()
        self.empty, self._offered = empty, offered
        self.rows: list[Row] = []
        self.menu = Menu(self)
        self.setAccessibleName(name)
        self.setItemDelegate(_RowPainter(self))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setMinimumHeight(2 * theme.TOUCH_PX)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        QScroller.grabGesture(self.viewport(), QScroller.ScrollerGestureType.TouchGesture)

    def show_rows(self, rows: Sequence[Row], current: int = -1) -> None:
        """Says nothing of the new current row: the caller knows it."""
        self.blockSignals(True)
        if list(rows) != self.rows:  # or it stays scrolled to where it is
            self.rows = list(rows)
            self.clear()
            self.addItems([", ".join(filter(None, row)) for row in rows])  # for screen readers
        self.setCurrentRow(current)
        self.blockSignals(False)
        self.viewport().update()

    @property
    def chosen(self) -> int | None:
        """Qt makes the first row current when the list gets the focus, without choosing it."""
        return next((index.row() for index in self.selectedIndexes()), None)

    def draw_row(self, painter: QPainter, box: QRectF, number: int) -> None:
        row = self.rows[number]
        if self._offered:
            dots = box.adjusted(box.width() - _DOTS_PX, 0, 0, 0)
            Brush.text(painter, dots, "⋮", 18, theme.MUTED, CENTRE, bold=True)
        box = box.adjusted(10, 0, -_DOTS_PX if self._offered else -10, 0)
        Brush.text(painter, box.adjusted(0, 3, 0, -24), row.aside, 14, theme.ACCENT, RIGHT, True)
        self.draw_names(painter, box, row, painter.fontMetrics().horizontalAdvance(row.aside))

    def draw_names(self, painter: QPainter, box: QRectF, row: Row, aside_px: int = 0) -> None:
        Brush.text(painter, box.adjusted(0, 3, -aside_px - 4, -24), row.title, 14, bold=True)
        Brush.own_words(painter, box.adjusted(0, 24, 0, -3), row.detail)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        at = event.position().toPoint()
        number = self.indexAt(at).row()
        if event.button() != Qt.MouseButton.LeftButton or number != self.chosen:
            return
        if self._offered and at.x() > self.viewport().width() - _DOTS_PX:
            self._pop_up(number)
        else:
            self.opened.emit(number)

    def contextMenuEvent(self, _event: QContextMenuEvent) -> None:
        if self.currentItem():
            self._pop_up(self.currentRow())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentItem():
            self.opened.emit(self.currentRow())
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            brush = Brush(self.viewport())
            with brush:
                box = QRectF(self.viewport().rect()).adjusted(16, 0, -16, 0)
                brush.text(box, self.empty, colour=theme.MUTED, align=CENTRE, wrap=True)

    def _pop_up(self, number: int) -> None:
        if self._offered:
            self.menu.offer(*self._offered(number))
            corner = self.visualItemRect(self.item(number)).bottomRight()
            self.menu.popup(self.mapToGlobal(corner - QPoint(self.menu.sizeHint().width(), 8)))
