"""A simple face that moves as the patient's does. It rests evenly, whatever their own face does."""

from math import isnan

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath

from hemiface.face.measures.values import Excursion
from hemiface.screens.controls import pen
from hemiface.vocabulary import SIDES, Region, Side

HEIGHT_MM = 205.0  # of the drawing, whose origin is its middle and whose y runs down
_GAIN = 1.8  # therapy's movements are too small to see at two metres
_GAP_MM = 9.0  # a resting eye's
_SKIN, _INK, _LIP, _WHITE = "#b9cfd6", "#22303d", "#5f8494", "#f7fafc"
_PLACES: dict[Region, tuple[float, float]] = {
    "brow": (32, -38),
    "eye": (31, -15),
    "mouth": (30, 40),
    "cheek": (40, 16),
    "chin": (13, 70),
}


def place(side: Side, region: Region) -> QPointF:
    x, y = _PLACES[region]
    return QPointF(x * _sign(side), y)


def draw_face(brush: QPainter, left: Excursion, right: Excursion) -> None:
    head = QPainterPath(QPointF(0, -92))
    head.cubicTo(48, -92, 72, -60, 72, -14)
    head.cubicTo(72, 48, 42, 92, 0, 92)
    head.cubicTo(-42, 92, -72, 48, -72, -14)
    head.cubicTo(-72, -60, -48, -92, 0, -92)
    for x in (-72, 72):
        ear = QPainterPath()
        ear.addEllipse(QPointF(x, -4), 9, 15)
        brush.fillPath(ear, QColor(_SKIN).darker(112))
    brush.fillPath(head, QColor(_SKIN))
    for side, moved in zip(SIDES, (left, right), strict=True):
        brush.save()
        brush.scale(_sign(side), 1)
        _brow(brush, _shown(moved.brow_mm))
        _eye(brush, 1 - _shown(moved.eye_mm, _GAP_MM) / _GAIN / _GAP_MM)
        brush.restore()
    _nose(brush, _shown(left.ala_mm), _shown(right.ala_mm))
    _mouth(brush, left, right)


def _sign(side: Side) -> int:
    return -1 if side == "left" else 1  # as in a mirror


def _shown(mm: float, most_mm: float = 10.0) -> float:
    return 0.0 if isnan(mm) else _GAIN * min(max(mm, -most_mm), most_mm)


def _brow(brush: QPainter, raised: float) -> None:
    y = -36 - max(raised, -8)
    brow = QPainterPath(QPointF(16, y))
    brow.quadTo(32, y - 8 - 0.2 * raised, 48, y + 1)
    brush.strokePath(brow, pen(_INK, 4.2))


def _eye(brush: QPainter, opening: float) -> None:
    x, y = _PLACES["eye"]
    opening = min(max(opening, 0.0), 1.15) if opening > 0.15 else 0.0
    lower = y + 5 + 6 * opening
    eye = QPainterPath(QPointF(x - 15, y))
    eye.quadTo(x, lower - 27 * opening, x + 15, y)
    eye.quadTo(x, lower, x - 15, y)
    if opening:
        brush.fillPath(eye, QColor(_WHITE))
        brush.save()
        brush.setClipPath(eye, Qt.ClipOperation.IntersectClip)
        brush.setPen(Qt.PenStyle.NoPen)
        brush.setBrush(QColor(_INK))
        brush.drawEllipse(QRectF(x - 6.5, y - 8, 13, 13))
        brush.setBrush(QColor(_WHITE))
        brush.drawEllipse(QPointF(x + 2, y - 3.5), 1.6, 1.6)
        brush.restore()
    brush.strokePath(eye, pen(_INK, 2.2))


def _nose(brush: QPainter, left_raised: float, right_raised: float) -> None:
    nose = QPainterPath(QPointF(-9, 17 - left_raised))
    nose.quadTo(0, 25, 9, 17 - right_raised)
    if min(left_raised, right_raised) > 4:  # wrinkled
        for y in (-10, -4):
            nose.moveTo(-6, y)
            nose.quadTo(0, y - 3, 6, y)
    brush.strokePath(nose, pen(_LIP, 2.6))


def _mouth(brush: QPainter, left: Excursion, right: Excursion) -> None:
    y = 48.0
    corners = [
        QPointF(_sign(side) * (25 + _shown(m.corner_out_mm, 8)), y - 2.5 - _shown(m.corner_up_mm))
        for side, m in zip(SIDES, (left, right), strict=True)
    ]
    half = (corners[1].x() - corners[0].x()) / 2
    full = 4.5 + 0.3 * max(25 - half, 0)  # pursed lips are thicker
    gap = max(_shown(left.lip_gap_mm) + _shown(right.lip_gap_mm), 0) / 4

    def lips(thickness: float) -> QPainterPath:
        ups = [y - max(_shown(m.upper_lip_mm), 0) * min(gap, 1) * 0.7 for m in (left, right)]
        downs = [y + max(_shown(m.lower_lip_mm), 0) * min(gap, 1) + gap for m in (left, right)]
        path = QPainterPath(corners[0])
        reach = 0.45 * half
        up, down = 2 - 1.3 * thickness, 2 + 1.9 * thickness
        path.cubicTo(QPointF(-reach, ups[0] + up), QPointF(reach, ups[1] + up), corners[1])
        path.cubicTo(QPointF(reach, downs[1] + down), QPointF(-reach, downs[0] + down), corners[0])
        return path

    brush.fillPath(lips(full), QColor(_LIP))
    brush.fillPath(lips(0), QColor(_WHITE))
    brush.strokePath(lips(0), pen(_INK, 2.4))
