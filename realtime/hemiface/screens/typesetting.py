"""Setting a document's blocks as strips of one width, for a page or a screen to stack."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from hemiface.screens import theme
from hemiface.screens.document import (
    Bars,
    Block,
    Cell,
    Chart,
    Gap,
    Heading,
    Inks,
    Log,
    Notice,
    Picture,
    Points,
    Row,
    Table,
    Text,
    Tone,
    Verdict,
)

# Qt's fonts come in whole pixels, so text is set this much larger and then scaled down.
FINE = 10
LEFT, CENTRE, RIGHT = (
    Qt.AlignmentFlag.AlignLeft,
    Qt.AlignmentFlag.AlignHCenter,
    Qt.AlignmentFlag.AlignRight,
)
# Each tone's size, the name of its ink, and whether it is bold.
_TONES: dict[Tone, tuple[float, str, bool]] = {
    "plain": (12, "text", False),
    "strong": (12, "text", True),
    "quiet": (10.5, "muted", False),
    "label": (10, "muted", True),
    "good": (12, "accent", True),
    "flag": (12, "flag", True),
    "danger": (12, "danger", True),
    "large": (16, "text", False),
    "title": (22, "text", True),
}
_PAGEFUL = 3000  # characters: a strip is never broken across pages
_BETWEEN_COLUMNS, _PADDING = 8, 14
_LEAST_FOR_BESIDE = 520  # a narrower panel has it below


class Strip(NamedTuple):
    """A piece of a document that is never cut. It paints itself from the painter's origin."""

    height: float
    paint: Callable[[QPainter], None] = lambda painter: None
    keep: bool = False  # on one page with the next
    head: "Strip | None" = None  # of its table, to repeat should it start a page


Placed = tuple[float, float, Strip]


def combined(height: float, parts: Sequence[Placed]) -> Strip:
    def paint(painter: QPainter) -> None:
        for x, y, strip in parts:
            painter.save()
            painter.translate(x, y)
            strip.paint(painter)
            painter.restore()

    return Strip(height, paint)


def stacked(strips: Iterable[Strip]) -> Strip:
    strips = list(strips)
    tops = [0.0, *accumulate(strip.height for strip in strips)]
    return combined(tops[-1], [(0, top, strip) for top, strip in zip(tops, strips, strict=False)])


def padded(strip: Strip, above: float, below: float, left: float = 0) -> Strip:
    return combined(above + strip.height + below, [(left, above, strip)])


def patch(width: float, height: float, colour: str, radius: float = 0, alpha: float = 1) -> Strip:
    def paint(painter: QPainter) -> None:
        ink = QColor(colour)
        ink.setAlphaF(alpha)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ink)
        painter.drawRoundedRect(QRectF(0, 0, width, height).normalized(), radius, radius)

    return Strip(height, paint)


def words(
    text: str,
    width: float,
    size: float,
    colour: str,
    bold: bool = False,
    align: Qt.AlignmentFlag = LEFT,
) -> Strip:
    """Wrapped at the width."""
    font = QFont(theme.font(round(size * FINE), bold))
    font.setFeature(QFont.Tag("liga"), 0)  # or a PDF's "ff" is one character, which no search finds
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # Right-to-left words are still shaped and ordered; Latin beside them keeps its brackets.
    flags = int(align | Qt.AlignmentFlag.AlignAbsolute) | int(Qt.TextFlag.TextWordWrap)
    flags |= int(Qt.TextFlag.TextForceLeftToRight)
    box, metrics = QRectF(0, 0, max(width, 1) * FINE, 1e6), QFontMetricsF(font)
    if metrics.boundingRect(box, flags, text).width() > box.width() + 1:  # one long word
        flags |= int(Qt.TextFlag.TextWrapAnywhere)

    def paint(painter: QPainter) -> None:
        painter.save()
        painter.scale(1 / FINE, 1 / FINE)
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(box, flags, text)
        painter.restore()

    return Strip(metrics.boundingRect(box, flags, text).height() / FINE if text else 0, paint)


class Typesetter(NamedTuple):
    """A width and the inks to set blocks in."""

    width: float
    inks: Inks

    def strips(self, blocks: Iterable[Block]) -> Iterator[Strip]:
        for block in blocks:
            match block:
                case Text(text, tone):
                    for line in filter(str.strip, text.split("\n\n")):
                        long = len(line) > _PAGEFUL or line.count("\n") > _PAGEFUL // 100
                        for part in textwrap.wrap(line, _PAGEFUL) if long else [line]:
                            yield padded(self.text(Text(part, tone)), 0, 4)
                case Heading(text):
                    title = words(text, self.width, 14, self.inks.accent, True)
                    yield padded(title, 12, 5)._replace(keep=True)
                case Notice():
                    yield padded(self._notice(block), 3, 5)
                case Points(lines):
                    yield from map(self._point, lines)
                case Log(lines):
                    yield from (padded(self.text(line), 0, 2) for line in lines)
                case Table():
                    yield from self._table(block)
                case Chart():
                    yield Strip(block.height + 4, partial(self._paint_chart, block))
                case Picture():
                    yield self._picture(block)
                case Verdict():
                    yield padded(self._verdict(block), 3, 5)
                case Row(columns, shares):
                    yield self._row(columns, shares)
                case Gap(height):
                    yield Strip(16 if height is None else height)

    def text(self, text: Text, align: Qt.AlignmentFlag = LEFT, size: float = 0) -> Strip:
        usual, ink, bold = _TONES[text.tone]
        return words(text.text, self.width, size or usual, getattr(self.inks, ink), bold, align)

    def _narrowed(self, width: float) -> "Typesetter":
        return self._replace(width=max(width, 1))

    def _columns(self, shares: Sequence[float], gap: float) -> list[tuple[float, "Typesetter"]]:
        steps = [(self.width + gap) * share / sum(shares) for share in shares]
        lefts = [0.0, *accumulate(steps)]
        return [(x, self._narrowed(step - gap)) for x, step in zip(lefts, steps, strict=False)]

    def _row(self, columns: Sequence[Sequence[Block]], shares: Sequence[float]) -> Strip:
        places = self._columns(shares or [1] * len(columns), _BETWEEN_COLUMNS)
        parts = [
            (x, 0.0, stacked(setter.strips(column)))
            for (x, setter), column in zip(places, columns, strict=False)
        ]
        return combined(max((strip.height for *_, strip in parts), default=0), parts)

    def _point(self, line: str) -> Strip:
        text = self._narrowed(self.width - 14).text(Text(line))
        return combined(text.height + 3, [(1, 6, patch(4, 4, self.inks.accent, 2)), (14, 0, text)])

    def _notice(self, notice: Notice) -> Strip:
        colour = self.inks.danger if notice.danger else self.inks.flag
        text = self._narrowed(self.width - 2 * _PADDING).text(Text(notice.text, "strong"))
        height = text.height + 16
        ground, edge = patch(self.width, height, colour, 3, 0.16), patch(4, height, colour)
        return combined(height, [(0, 0, ground), (0, 0, edge), (_PADDING, 8, text)])

    def _verdict(self, verdict: Verdict) -> Strip:
        inner = self._narrowed(self.width - 2 * _PADDING)
        wide = verdict.beside is not None and self.width >= _LEAST_FOR_BESIDE
        (_, left), (x, right) = inner._columns([1, 1], _PADDING) if wide else [(0, inner)] * 2
        said = stacked(
            [
                left.text(Text(verdict.label, "label")),
                left.text(Text(verdict.headline, verdict.tone), size=24),
                left.text(Text(verdict.detail)),
            ]
        )
        beside = stacked(right.strips([verdict.beside] if verdict.beside else []))
        y = 0 if wide else said.height
        height = max(said.height, y + beside.height) + 20
        ground = patch(self.width, height, self.inks.tint, 8)
        return combined(
            height, [(0, 0, ground), (_PADDING, 10, said), (_PADDING + x, 10 + y, beside)]
        )

    def _table(self, table: Table) -> Iterator[Strip]:
        places = self._columns(table.shares or [1] * len(table.heads), 4)

        def line(cells: Sequence[Cell]) -> Strip:
            parts = [
                (x, 3.0, setter._cell(cell, CENTRE if table.centred and x else LEFT))
                for (x, setter), cell in zip(places, cells, strict=False)
            ]
            height = 6 + max(strip.height for *_, strip in parts)
            return combined(height, [*parts, (0, height, patch(self.width, -0.7, self.inks.rule))])

        if table.rows:
            head = line([Text(each, "label") for each in table.heads])
            yield head._replace(keep=True)
            for number, row in enumerate(table.rows, 1):
                # A short table stays whole, and a long one leaves no lone row behind.
                keep = number < min(len(table.rows), 12)
                yield line(row)._replace(keep=keep, head=head)
            yield Strip(6)

    def _cell(self, cell: Cell, align: Qt.AlignmentFlag) -> Strip:
        if not isinstance(cell, Bars):
            return self.text(cell if isinstance(cell, Text) else Text(cell), align)
        middle, inks = self.width / 2, self.inks
        parts: list[Placed] = [(middle, -3, patch(0.7, 20, inks.muted))]
        for share, way, ink in (
            (cell.left, 1, inks.sides["left"]),
            (cell.right, -1, inks.sides["right"]),
        ):
            if share > 0:
                parts.append((middle + way, 3, patch(way * min(share, 1) * middle, 10, ink, 2)))
        return combined(14, parts)

    def _picture(self, picture: Picture) -> Strip:
        box = QRectF(0, 0, self.width, self.width * picture.shape)
        drawn = Strip(box.height() + 2, lambda painter: picture.paint(painter, box, self.inks))
        return stacked([drawn, self.text(Text(picture.caption, "quiet"), CENTRE), Strip(6)])

    def _paint_chart(self, chart: Chart, painter: QPainter) -> None:
        from hemiface.screens.figure_painter import paint_figure  # slow to load

        box = QRectF(0, 0, self.width, chart.height)
        paint_figure(painter, box, lambda figure: chart.draw(figure, self.inks))
