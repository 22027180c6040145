"""Icons, large buttons and lists, sized for a finger."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QScroller,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from hemiface.screens import theme
from hemiface.screens.controls import CENTRE, RIGHT, TOP, Brush, Button, Painted
from hemiface.screens.icons import draw_icon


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
            size, roomy = min(60, height - 20), height >= 92
            draw_icon(brush, self._icon, QRectF(18, (height - size) / 2, size, size), inks[0])
            x, y = size + 36, height / 2 - (38 if roomy else 17)
            line = QRectF(x, y, width - x - 14, 34)
            brush.text(line, self._title, 26, inks[1], bold=True)
            brush.text(line, self._key, theme.SMALL_PX, inks[2], RIGHT)
            if roomy:
                brush.text(
                    QRectF(x, y + 35, line.width(), 44), self._detail, 15, inks[2], TOP, wrap=True
                )


class Row(NamedTuple):
    title: str
    detail: str = ""
    aside: str = ""


class _RowPainter(QStyledItemDelegate):
    def sizeHint(self, *_: object) -> QSize:
        return QSize(100, theme.TOUCH_PX + 12)

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        title, detail, aside = index.data(Qt.ItemDataRole.UserRole)
        chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        box = QRectF(option.rect).adjusted(0, 2, 0, -2)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        Brush.block(painter, box, theme.CHOSEN if chosen else theme.BACKGROUND, 8)  # type: ignore[arg-type]
        inks = theme.TEXT, theme.MUTED
        box.adjust(14, 0, -14, 0)
        write: Callable[..., None] = Brush.text
        write(painter, box, aside, 17, inks[0], RIGHT, True)
        box.adjust(0, 0, -painter.fontMetrics().horizontalAdvance(aside) - 6, 0)
        write(painter, box.adjusted(0, 0, 0, -21), title, 17, inks[0], bold=True)
        write(painter, box.adjusted(0, 23, 0, 0), detail, 14, inks[1])


class Rows(QListWidget):
    """A list for a finger. `empty` shows while it has nothing."""

    def __init__(self, name: str, empty: str) -> None:
        super().__init__()
        self.empty = empty
        self._rows: list[Row] = []
        self.setAccessibleName(name)
        self.setItemDelegate(_RowPainter(self))
        self.setUniformItemSizes(True)
        self.setMinimumHeight(2 * theme.TOUCH_PX)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)
        QScroller.grabGesture(self.viewport(), QScroller.ScrollerGestureType.TouchGesture)

    def show_rows(self, rows: Sequence[Row], current: int) -> None:
        """Says nothing of the new current row: the caller knows it."""
        if rows and list(rows) == self._rows and current == self.chosen:
            return  # and stays scrolled to where it is
        self._rows = list(rows)
        self.blockSignals(True)
        self.clear()
        for row in rows:
            item = QListWidgetItem(", ".join(filter(None, row)))  # for typing, and screen readers
            item.setData(Qt.ItemDataRole.UserRole, list(row))
            self.addItem(item)
        self.setCurrentRow(current)
        self.blockSignals(False)

    @property
    def chosen(self) -> int | None:
        """Qt makes the first row current when the list gets the focus, without choosing it."""
        return next((index.row() for index in self.selectedIndexes()), None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentItem():
            self.currentItem().setSelected(True)
            self.itemDoubleClicked.emit(self.currentItem())
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            brush = Brush(self.viewport())
            with brush:
                brush.setPen(QColor(theme.MUTED))
                box = QRectF(self.viewport().rect()).adjusted(16, 0, -16, 0)
                brush.text(box, self.empty, colour=theme.MUTED, align=CENTRE, wrap=True)
