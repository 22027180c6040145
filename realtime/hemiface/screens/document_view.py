"""A document's blocks on the screen."""

from collections.abc import Sequence
from math import ceil

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QScroller

from hemiface.screens import theme
from hemiface.screens.document import PAPER, Block, Inks, as_lines
from hemiface.screens.typesetting import Strip, Typesetter

_ZOOM = 1.25  # a screen is read from further away than a page
_MARGIN_PX = 14


def screen_inks() -> Inks:
    return Inks(
        text=theme.TEXT.name(),
        muted=theme.MUTED.name(),
        rule=theme.LINE.name(),
        tint=theme.BACKGROUND.name(),
        ground=theme.CARD.name(),
        accent=theme.ACCENT.name(),
        flag=theme.FLAG.name(),
        danger=theme.DANGER.name(),
        sides={side: colour.name() for side, colour in theme.SIDE.items()},
        dark=theme.is_dark(),
    )


class DocumentView(QAbstractScrollArea):
    """A card that shows blocks at its own width, and scrolls if they are longer.

    With `on_paper` it shows them as they will be printed. Each strip is painted only once it comes
    into view, and then kept, since charts are slow.
    """

    def __init__(self, name: str, blocks: Sequence[Block] = (), on_paper: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(24)
        self.viewport().setAutoFillBackground(False)
        QScroller.grabGesture(self.viewport(), QScroller.ScrollerGestureType.TouchGesture)
        self._on_paper, self._zoom = on_paper, 1.0 if on_paper else _ZOOM
        self._strips: list[Strip] = []
        self._painted: dict[int, QPixmap] = {}
        self.show_blocks(blocks)

    @property
    def text(self) -> str:
        return "\n".join(as_lines(self.blocks))

    @property
    def inks(self) -> Inks:
        return PAPER if self._on_paper else screen_inks()

    @property
    def room(self) -> float:
        """The height that it shows without scrolling, in the blocks' own units."""
        return (self.height() - 2 * _MARGIN_PX) / self._zoom

    def show_blocks(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        self.setAccessibleDescription(self.text)
        self._typeset()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._typeset()

    def showEvent(self, _event: object) -> None:
        self._typeset()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self._typeset()

    def paintEvent(self, _event: QPaintEvent) -> None:
        top = _MARGIN_PX - self.verticalScrollBar().value()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self.inks.ground))
            painter.drawRoundedRect(self.viewport().rect(), 10, 10)
            for number, strip in enumerate(self._strips):
                height = self._height_px(strip)
                if height and -height < top < self.viewport().height():
                    if number not in self._painted:
                        self._painted[number] = self._picture(strip)
                    painter.drawPixmap(0, top, self._painted[number])
                top += height

    def _typeset(self) -> None:
        if not self.isVisible():
            return
        # The bar's room is always left free, or its coming would change the need for it.
        room_px = self.width() - self.verticalScrollBar().sizeHint().width() - 1.5 * _MARGIN_PX
        self._strips = list(Typesetter(room_px / self._zoom, self.inks).strips(self.blocks))
        self._painted = {}
        length_px = sum(map(self._height_px, self._strips)) + 2 * _MARGIN_PX
        self.verticalScrollBar().setPageStep(self.height())
        self.verticalScrollBar().setRange(0, max(length_px - self.height(), 0))
        self.viewport().update()

    def _height_px(self, strip: Strip) -> int:
        return ceil(strip.height * self._zoom)

    def _picture(self, strip: Strip) -> QPixmap:
        ratio = self.devicePixelRatio()
        picture = QPixmap(ceil(self.width() * ratio), ceil(self._height_px(strip) * ratio))
        picture.setDevicePixelRatio(ratio)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.translate(_MARGIN_PX, 0)
            painter.scale(self._zoom, self._zoom)
            strip.paint(painter)
        return picture
