"""The gauges that guide the patient. They are all large, and none is red."""

from math import isnan
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics

from hemiface.language import tr
from hemiface.practice.logic.repetition import RepetitionVerdict
from hemiface.practice.prompts import CoachPrompt
from hemiface.practice.words import SIDE_NAMES
from hemiface.screens import theme
from hemiface.screens.controls import CENTRE, LEFT, RIGHT, Brush, Painted, pen
from hemiface.vocabulary import SIDES

# At two metres from a laptop, capitals this size span about 25 and 12 minutes of arc.
CUE_PX, DETAIL_PX, LABEL_PX = 80, 38, 30
RADIUS_PX = 22
_MOST_TALLIES = 10


def card(brush: Brush, width: float, height: float) -> None:
    brush.block(QRectF(0, 0, width, height), theme.CARD, RADIUS_PX)


def fitted(
    brush: Brush,
    box: QRectF,
    text: str,
    size_px: float,
    colour: theme.Ink = theme.TEXT,
    align: Qt.AlignmentFlag = CENTRE,
    bold: bool = True,
) -> None:
    """As large as asked, or as large as fits: a cue is never cut short."""
    needed_px = QFontMetrics(theme.font(round(size_px), bold)).horizontalAdvance(text)
    size_px *= min(1.0, 0.96 * box.width() / max(needed_px, 1))
    brush.text(box, text, max(int(size_px), 1), colour, align, bold)


def dots(brush: Brush, box: QRectF, verdicts: tuple[RepetitionVerdict, ...], count: int) -> None:
    """A tick for a smooth repetition, a plain dot for another, a ring for one still to come."""
    step = min(box.height() * 1.3, box.width() / count)
    radius = step * 0.38
    for number in range(count):
        centre = box.center() + QPointF((number - (count - 1) / 2) * step, 0)
        if number >= len(verdicts):
            brush.setPen(pen(theme.LINE, radius / 4))
            brush.setBrush(Qt.BrushStyle.NoBrush)
            brush.drawEllipse(centre, radius * 0.88, radius * 0.88)
            continue
        if verdicts[number] == "clean":
            tick(brush, centre, radius)
        else:
            brush.setPen(Qt.PenStyle.NoPen)
            brush.setBrush(QColor(theme.MUTED))
            brush.drawEllipse(centre, 0.7 * radius, 0.7 * radius)


def tick(brush: Brush, centre: QPointF, radius: float) -> None:
    brush.setPen(Qt.PenStyle.NoPen)
    brush.setBrush(QColor(theme.ACCENT))
    brush.drawEllipse(centre, radius, radius)
    brush.setPen(pen(theme.BACKGROUND, radius / 3.5))
    points = ((-0.45, 0.03), (-0.12, 0.36), (0.46, -0.32))
    brush.drawPolyline([centre + QPointF(*point) * radius for point in points])


class CueLine(Painted[CoachPrompt]):
    def __init__(self) -> None:
        super().__init__(CoachPrompt(""))
        self.setMinimumHeight(120)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        title, detail = self.value
        scale = height / 156
        if detail:
            fitted(brush, QRectF(0, 0, width, 104 * scale), title, CUE_PX * scale)
            box = QRectF(0, 100 * scale, width, 54 * scale)
            fitted(brush, box, detail, DETAIL_PX * scale, theme.BLIND, bold=False)
        else:
            fitted(brush, QRectF(0, 0, width, height), title, 1.25 * CUE_PX * scale)


class Levels(NamedTuple):
    """As shares of the gauges' height."""

    sides: tuple[float, float] = (0.0, 0.0)
    band: tuple[float, float] | None = None


class SideGauges(Painted[Levels]):
    """The patient's left is on the left, as in the mirror beside it."""

    def __init__(self) -> None:
        super().__init__(Levels())

    def draw(self, brush: Brush, width: int, height: int) -> None:
        card(brush, width, height)
        sides, band = self.value
        top, bottom, wide = 22.0, height - 62.0, width * 0.27

        def y(share: float) -> float:
            return bottom - share * (bottom - top)

        lefts = [width * centre - wide / 2 for centre in (0.3, 0.7)]
        for left in lefts:
            brush.block(QRectF(left, top, wide, bottom - top), theme.RAISED, 16)
        if band:
            area = QRectF(QPointF(14, y(band[1])), QPointF(width - 14, y(band[0])))
            brush.setPen(pen(theme.ACCENT, 4))
            brush.setBrush(theme.CHOSEN)
            brush.drawRoundedRect(area, 14, 14)
        for side, left, share in zip(SIDES, lefts, sides, strict=True):
            inside = band is not None and band[0] <= share <= band[1]
            bar = QRectF(QPointF(left, min(y(share), bottom - 14)), QPointF(left + wide, bottom))
            brush.block(
                bar, theme.ACCENT if inside else theme.SIDE[side], min(16, bar.height() / 2)
            )
            label = QRectF(left - width * 0.06, bottom + 6, wide + width * 0.12, 48)
            fitted(brush, label, tr(SIDE_NAMES[side]), LABEL_PX, theme.SIDE[side])


class Count(NamedTuple):
    verdicts: tuple[RepetitionVerdict, ...] = ()
    wanted: int = 1
    ring: float = 0.0


class HoldRing(Painted[Count]):
    """Fills during the hold, around the number of repetitions done."""

    def __init__(self) -> None:
        super().__init__(Count())

    def draw(self, brush: Brush, width: int, height: int) -> None:
        card(brush, width, height)
        verdicts, wanted, ring = self.value
        size = min(width, height - 56) * 0.8
        circle = QRectF((width - size) / 2, (height - 52 - size) / 2 + 2, size, size)
        brush.setBrush(Qt.BrushStyle.NoBrush)
        brush.setPen(pen(theme.RAISED, size * 0.12))
        brush.drawEllipse(circle)
        if ring:
            brush.setPen(pen(theme.ACCENT, size * 0.12))
            brush.drawArc(circle, 90 * 16, -round(ring * 360 * 16))
        number = circle.adjusted(0, size * 0.12, 0, -size * 0.34)
        fitted(brush, number, str(len(verdicts)), size * 0.46)
        total = circle.adjusted(0, size * 0.6, 0, -size * 0.16)
        fitted(
            brush,
            total,
            tr("of {count}").format(count=wanted),
            size * 0.17,
            theme.BLIND,
            bold=False,
        )
        dots(brush, QRectF(16, height - 52, width - 32, 38), verdicts, wanted)


class Tension(NamedTuple):
    words: str = ""
    share: float = 0.0  # of the tolerance; NaN while the region is not seen
    glow: float = 0.0
    note: str = ""


class QuietGauge(Painted[Tension]):
    """Stays nearly empty while the region rests. The mark is its tolerance."""

    _MARK = 0.62

    def __init__(self) -> None:
        super().__init__(Tension())

    def draw(self, brush: Brush, width: int, height: int) -> None:
        card(brush, width, height)
        words, share, glow, note = self.value
        brush.paragraph(QRectF(16, 4, width - 32, height * 0.58), words, LABEL_PX, bold=True)
        track = QRectF(22, height * 0.64, width - 44, height * 0.26)
        radius = track.height() / 2
        brush.block(track, theme.RAISED, radius)
        if note:
            fitted(brush, track.adjusted(radius, 0, -radius, 0), note, radius * 1.4, theme.BLIND)
            return
        filled = 0.0 if isnan(share) else min(max(share * self._MARK, 0.0), 1.0)
        bar = QRectF(track)
        bar.setWidth(max(filled * track.width(), track.height()))
        brush.block(bar, _blend(theme.ACCENT, theme.FLAG, 2 * glow), radius)
        x = track.left() + self._MARK * track.width()
        brush.setPen(pen(theme.TEXT, 5))
        brush.drawLine(QPointF(x, track.top() - 5), QPointF(x, track.bottom() + 5))


class ItemTally(NamedTuple):
    title: str
    verdicts: tuple[RepetitionVerdict, ...]
    prescribed: int
    words: str


class PracticeSummary(Painted[tuple[str, tuple[ItemTally, ...]]]):
    """A headline, and a line for each exercise and step, whether or not it was done."""

    def __init__(self) -> None:
        super().__init__(("", ()))

    def draw(self, brush: Brush, width: int, height: int) -> None:
        card(brush, width, height)
        headline, tallies = self.value
        tallies = tallies if len(tallies) <= _MOST_TALLIES else ()  # they would be too small
        row_px = min(60.0, (height - 110) / max(len(tallies), 1))
        top = (height - row_px * len(tallies) - 90) / 2
        fitted(brush, QRectF(24, top, width - 48, 80), headline, 56, theme.ACCENT)
        most = max((each.prescribed for each in tallies), default=1)
        for number, (title, verdicts, prescribed, words) in enumerate(tallies):
            y, size_px = top + 84 + number * row_px, min(row_px * 0.62, LABEL_PX)
            name = QRectF(24, y, width * 0.42 - 24, row_px)
            fitted(brush, name, title, size_px, align=LEFT, bold=False)
            step = min(row_px, width * 0.26 / most)
            marks = QRectF(width * 0.42, y + 0.1 * row_px, step * prescribed, 0.8 * row_px)
            dots(brush, marks, verdicts, prescribed)
            score = QRectF(width * 0.69, y, width * 0.31 - 24, row_px)
            fitted(brush, score, words, size_px, theme.BLIND, RIGHT, bold=False)


def _blend(one: theme.Ink, another: theme.Ink, share: float) -> str:
    share = min(share, 1.0)
    pairs = zip(theme.rgba(one), theme.rgba(another), strict=True)
    return QColor.fromRgbF(*(a + (b - a) * share for a, b in pairs)).name()
