"""The drawing of a face and neck on which injections are marked, for the screen and for paper."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from hemiface.clinic.logic.treatment import Injection
from hemiface.screens.pictures.outlines import outline
from hemiface.tracking.neutral import NEUTRAL
from hemiface.vocabulary import REGIONS

# On the average face: toward the patient's left, and up from the eyes. It faces the reader.
_SHOWN_MM = QRectF(-100, -178, 200, 268)
_HEAD = [(0, 86), (48, 86), (76, 62), (76, 0), (76, -52), (52, -118), (0, -118)]
_NECK = [(54, -92), (50, -130), (50, -156), (88, -174)]
_NOSE = [(9, -14), (13, -28), (22, -40), (14, -44), (8, -42), (5, -47), (0, -47)]
_FOLD = [(22, -42), (31, -50), (35, -60), (34, -72)]
DOT_MM = 6.5


class FaceChartColours(NamedTuple):
    line: str
    dot: str
    chosen: str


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
    injections: Sequence[Injection],
    inks: FaceChartColours,
    write: Callable[[QRectF, str, bool], object],
    chosen: int | None = None,
) -> None:
    """`write` centres a text in a box, and is told whether that lies on a dot."""
    place = placing(box)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(inks.line), 1.4))
    for side, sign in enumerate((1, -1)):
        for knots in (_HEAD, _NECK, _NOSE, _FOLD):
            start, *others = (QPointF(sign * x, y) for x, y in knots)
            path = QPainterPath(start)
            for first in range(0, len(others), 3):
                path.cubicTo(*others[first : first + 3])
            painter.drawPath(place.map(path))
        for region in REGIONS:
            points = np.asarray(outline(NEUTRAL[:, :2], region, side)[:-1]).tolist()
            painter.drawPolyline(place.map(QPolygonF([QPointF(*each) for each in points])))
    painter.drawLine(place.map(QPointF(-25, -68)), place.map(QPointF(25, -68)))
    for letter, x_mm in (("R", -90), ("L", 90)):
        write(_around(place.map(QPointF(x_mm, -20)), 20), letter, False)
    for number, each in enumerate(injections):
        dot = _around(place.map(place_of(each)), max(8.0, DOT_MM * place.m11()))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(inks.chosen if number == chosen else inks.dot))
        painter.drawEllipse(dot)
        write(dot.adjusted(-10, 0, 10, 0), f"{each.units:g}", True)


def _around(centre: QPointF, radius: float) -> QRectF:
    return QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
