"""The drawing of a face and neck, on which injections and involuntary movement are marked."""

from collections.abc import Collection, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from hemiface.clinic.logic.treatment import Injection
from hemiface.screens.document import Inks
from hemiface.screens.pictures.outlines import outline
from hemiface.screens.typesetting import CENTRE, combined, patch, words
from hemiface.tracking.neutral import NEUTRAL
from hemiface.vocabulary import REGIONS, SIDES, Region, Side

# On the average face: toward the patient's left, and up from the eyes. It faces the reader.
_SHOWN_MM = QRectF(-100, -178, 200, 268)
SHAPE = _SHOWN_MM.height() / _SHOWN_MM.width()
_HEAD = [(0, 86), (48, 86), (76, 62), (76, 0), (76, -52), (52, -118), (0, -118)]
_NECK = [(54, -92), (50, -130), (50, -156), (88, -174)]
_NOSE = [(9, -14), (13, -28), (22, -40), (14, -44), (8, -42), (5, -47), (0, -47)]
_FOLD = [(22, -42), (31, -50), (35, -60), (34, -72)]
DOT_MM = 6.5


def placing(box: QRectF) -> QTransform:
    scale = min(box.width() / _SHOWN_MM.width(), box.height() / _SHOWN_MM.height())
    y = box.center().y() + scale * _SHOWN_MM.center().y()
    return QTransform(scale, 0, 0, -scale, box.center().x(), y)


def place_of(injection: Injection) -> QPointF:
    return QPointF(injection.out_mm * (1 if injection.side == "left" else -1), injection.up_mm)


def is_on_skin(place_mm: QPointF) -> bool:
    x, y = abs(place_mm.x()), place_mm.y()
    return -172 < y < 80 and x < (76 if y > -92 else 60)


def draw_face_chart(
    painter: QPainter,
    box: QRectF,
    inks: Inks,
    injections: Sequence[Injection] = (),
    chosen: int | None = None,
    lit: Collection[tuple[Side, Region]] = (),
) -> None:
    place = placing(box)

    def line_of(region: Region, side: int) -> QPolygonF:
        points = np.asarray(outline(NEUTRAL[:, :2], region, side)[:-1]).tolist()
        return place.map(QPolygonF([QPointF(*each) for each in points]))

    def write(text: str, centre: QPointF, size: float, colour: str) -> None:
        strip = words(text, 60, size, colour, True, CENTRE)
        combined(0, [(centre.x() - 30, centre.y() - strip.height / 2, strip)]).paint(painter)

    for name, region in lit:
        area = line_of(region, SIDES.index(name)).boundingRect().adjusted(-4, -4, 4, 4)
        mark = patch(area.width(), area.height(), inks.flag, 7, 0.4)
        combined(0, [(area.left(), area.top(), mark)]).paint(painter)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(inks.muted), 1.2))
    for side, sign in enumerate((1, -1)):
        for knots in (_HEAD, _NECK, _NOSE, _FOLD):
            start, *others = (QPointF(sign * x, y) for x, y in knots)
            path = QPainterPath(start)
            for first in range(0, len(others), 3):
                path.cubicTo(*others[first : first + 3])
            painter.drawPath(place.map(path))
        for region in REGIONS:
            painter.drawPolyline(line_of(region, side))
    painter.drawLine(place.map(QPointF(-25, -68)), place.map(QPointF(25, -68)))
    for letter, x_mm in (("R", -90), ("L", 90)):
        write(letter, place.map(QPointF(x_mm, -20)), max(11, 12 * place.m11()), inks.text)
    for number, each in enumerate(injections):
        centre, radius = place.map(place_of(each)), max(8.0, DOT_MM * place.m11())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(inks.flag if number == chosen else inks.accent))
        painter.drawEllipse(centre, radius, radius)
        write(f"{each.units:g}", centre, radius, inks.ground)
