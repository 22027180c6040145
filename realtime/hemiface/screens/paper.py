"""A4 pages that text and tables flow down. Text is drawn as typed, never read as markup."""

import os
import sys
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QLoggingCategory, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QGuiApplication,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPen,
    QPolygonF,
)

from hemiface import __version__
from hemiface.screens import theme
from hemiface.screens.application import application
from hemiface.vocabulary import Side

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INK, MUTED, RULE, TINT = "#1a222c", "#5b6775", "#d9dee4", "#f2f5f7"
ACCENT, PALE, FLAG, FLAG_TINT = "#1f7a6c", "#b9c4ce", "#b36b00", "#fdf0d8"
DANGER_TINT = "#f9d6d5"
SIDE: dict[Side, str] = {"left": "#0072b2", "right": "#a8946f"}

# In units of 1/96 inch.
PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 794, 1123, 54
WIDTH = PAGE_WIDTH - 2 * MARGIN
_BOTTOM = PAGE_HEIGHT - 70
# Glyphs are placed on whole device pixels, so the device is much finer than our units.
_FINE = 10

Align = Qt.AlignmentFlag
LEFT, CENTRE, RIGHT = Align.AlignLeft, Align.AlignHCenter, Align.AlignRight


@dataclass(frozen=True)
class Style:
    size: float = 12
    colour: theme.Ink = INK
    bold: bool = False


BODY, STRONG, NOTE = Style(), Style(bold=True), Style(10, MUTED)
LABEL = Style(10, MUTED, True)
Cell = str | tuple[str, Style]


def start_qt() -> None:
    """Unless a window has started it already, without a display."""
    if QGuiApplication.instance() is None:
        if sys.platform == "linux":
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        application()
    QLoggingCategory.setFilterRules("qt.text.font.*=false")  # it tells of every fallback


def font_warning(text: str) -> str:
    """A sentence, if this computer has no font for some of the text."""
    start_qt()
    metrics = QFontMetrics(theme.font())
    seen = (c for c in dict.fromkeys(text) if unicodedata.category(c)[0] in "LNPS")
    lacking = "".join(c for c in seen if not metrics.inFontUcs4(ord(c)))
    return lacking and f"No font here has {lacking}, so it prints as boxes: install the Noto fonts."


class Paper:
    """`y` is how far down the page the flow has come."""

    def __init__(self, title: str, who: str, footer: str, when: str = "") -> None:
        start_qt()
        self._buffer = QBuffer()
        self._buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        self._writer = QPdfWriter(self._buffer)
        self._writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        self._writer.setPageMargins(QMarginsF())
        self._writer.setResolution(96 * _FINE)
        self._writer.setTitle(title)
        self._writer.setCreator(f"Hemiface {__version__}")
        self.painter = QPainter(self._writer)
        self.painter.scale(_FINE, _FINE)
        self._who, self._footer, self._page = who, footer, 1
        self._what = ", ".join(filter(None, (title, when)))
        self.y = float(MARGIN)

    def finish(self) -> bytes:
        self._draw_footer()
        self.painter.end()
        return bytes(self._buffer.data().data())

    def need(self, height: float) -> None:
        """Turn the page unless this much fits."""
        if self.y + height > _BOTTOM and self.y > MARGIN + 30:
            self._draw_footer()
            self._writer.newPage()
            self._page += 1
            # A loose page must still say whose it is, and of which visit.
            top, half = MARGIN - 18, WIDTH / 2
            self.y = (
                MARGIN
                - 2
                + max(
                    self.text(MARGIN, top, half, self._who, NOTE),
                    self.text(MARGIN + half, top, half, self._what, NOTE, RIGHT),
                )
            )

    def text(
        self,
        x: float,
        y: float,
        width: float,
        text: str,
        style: Style = BODY,
        align: Align = LEFT,
        draw: bool = True,
    ) -> float:
        """Wraps at the width, and returns the height."""
        font = QFont(theme.font(round(style.size * _FINE), style.bold))
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        painter = self.painter
        painter.save()
        painter.resetTransform()
        painter.setFont(font)
        painter.setPen(QColor(style.colour))
        box = QRectF(x * _FINE, y * _FINE, width * _FINE, PAGE_HEIGHT * _FINE)
        flags = int(align | Align.AlignAbsolute) | int(Qt.TextFlag.TextWordWrap)
        # Right-to-left words are still shaped and ordered; Latin beside them keeps its brackets.
        flags |= int(Qt.TextFlag.TextForceLeftToRight)
        if painter.boundingRect(box, flags, text).width() > box.width() + 1:  # one long word
            flags |= int(Qt.TextFlag.TextWrapAnywhere)
        height = painter.boundingRect(box, flags, text).height() / _FINE
        if draw:
            painter.drawText(box, flags, text)
        painter.restore()
        return height

    def width_of(self, text: str, style: Style = BODY) -> float:
        font = theme.font(round(style.size * _FINE), style.bold)
        return QFontMetrics(font).horizontalAdvance(text) / _FINE

    def block(
        self, x: float, y: float, width: float, height: float, colour: theme.Ink, radius: float = 2
    ) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(colour))
        self.painter.drawRoundedRect(QRectF(x, y, width, height).normalized(), radius, radius)

    def dot(self, x: float, y: float, radius: float, colour: theme.Ink) -> None:
        self.block(x - radius, y - radius, 2 * radius, 2 * radius, colour, radius)

    def line(
        self,
        points: Sequence[Sequence[float]],
        colour: theme.Ink = RULE,
        width: float = 0.7,
    ) -> None:
        pen = QPen(QColor(colour), width)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        self.painter.setPen(pen)
        self.painter.drawPolyline(QPolygonF([QPointF(x, y) for x, y in points]))

    def heading(self, text: str, room: float = 60) -> None:
        """`room` is the height of what must follow on the same page."""
        self.need(room + 44)
        self.y += 18
        self.y += self.text(MARGIN, self.y, WIDTH, text, Style(14, ACCENT, True)) + 5

    def paragraph(self, text: str, style: Style = BODY) -> None:
        self.need(self.text(MARGIN, 0, WIDTH, text, style, draw=False))
        self.y += self.text(MARGIN, self.y, WIDTH, text, style) + 4

    def chart(self, height: float, draw: Callable[["Figure"], None], dpi: float = 96) -> None:
        """A matplotlib chart as wide as the text."""
        from hemiface.screens.figure_painter import paint_figure  # slow to load

        self.need(height)
        paint_figure(self.painter, QRectF(MARGIN, self.y, WIDTH, height), draw, dpi)
        self.y += height

    def warnings(self, lines: Sequence[str]) -> None:
        for line in lines:
            self.notice(f"Warning: {line}", DANGER_TINT)
        self.y += 10 if lines else 0

    def notice(self, text: str, tint: str = FLAG_TINT) -> None:
        """What the reader must not miss."""
        height = self.text(0, 0, WIDTH - 32, text, STRONG, draw=False) + 18
        self.need(height + 8)
        self.block(MARGIN, self.y + 8, WIDTH, height, tint, 6)
        self.text(MARGIN + 16, self.y + 17, WIDTH - 32, text, STRONG)
        self.y += height + 8

    def table(
        self,
        heads: Sequence[str],
        rows: Sequence[Sequence[Cell]],
        shares: Sequence[float] = (),
        align: Align = CENTRE,
        beside: Callable[[int, QRectF], None] | None = None,
    ) -> None:
        """`shares` are the columns' widths. `beside` draws in each row's last cell."""
        shares = shares or [1] * len(heads)
        widths = [WIDTH * share / sum(shares) for share in shares]
        lefts = [MARGIN + sum(widths[:n]) for n in range(len(widths))]

        def lay(cells: Sequence[Cell], draw: bool) -> float:
            styled = [(each, BODY) if isinstance(each, str) else each for each in cells]
            return 6 + max(
                self.text(x, self.y + 3, width - 4, text, style, align if n else LEFT, draw)
                for n, (x, width, (text, style)) in enumerate(
                    zip(lefts, widths, styled, strict=False)
                )
            )

        def put(cells: Sequence[Cell], colour: theme.Ink) -> None:
            self.y += lay(cells, True)
            self.line([(MARGIN, self.y), (MARGIN + WIDTH, self.y)], colour)

        heading = [(head, LABEL) for head in heads]
        page = 0
        for number, row in enumerate(rows):
            self.need(lay(row, False) + (0 if page else lay(heading, False)))
            if page != self._page:
                page = self._page
                put(heading, PALE)
            top = self.y
            put(row, RULE)
            if beside:
                beside(number, QRectF(lefts[-1], top, widths[-1], self.y - top))
        self.y += 5

    def _draw_footer(self) -> None:
        y = _BOTTOM + 18
        self.line([(MARGIN, y), (MARGIN + WIDTH, y)])
        footer = f"{self._footer} Right and left are the patient's own."
        self.text(MARGIN, y + 6, WIDTH - 160, footer, NOTE)
        self.text(
            MARGIN, y + 6, WIDTH, f"Hemiface {__version__}  ·  page {self._page}", NOTE, RIGHT
        )
