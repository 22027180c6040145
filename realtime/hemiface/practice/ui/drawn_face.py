"""A simple face that moves as the patient's does. It rests evenly, whatever their own face does."""

import time
from math import cos, isnan, pi

from msgspec.structs import asdict
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPainterPath

from hemiface.face.measures.values import Excursion
from hemiface.language import tr
from hemiface.practice.logic.programme import Drill
from hemiface.practice.ui import drawn_face
from hemiface.practice.ui.gauges import DETAIL_PX, card, fitted
from hemiface.screens import theme
from hemiface.screens.controls import Brush, Painted, pen
from hemiface.vocabulary import SIDES, Region, Side

_PEAKS: dict[Drill, Excursion] = {
    "brow_raise": Excursion(brow_mm=7),
    "smile_closed": Excursion(corner_up_mm=4, corner_out_mm=3),
    "smile_open": Excursion(corner_up_mm=4.5, corner_out_mm=4, lip_gap_mm=6, upper_lip_mm=1),
    "pucker": Excursion(corner_out_mm=-7, corner_up_mm=-1.5),
    "eyes_gentle": Excursion(eye_mm=9),
    "eyes_tight": Excursion(eye_mm=12, brow_mm=-4),
    "snarl": Excursion(upper_lip_mm=6, lip_gap_mm=2, brow_mm=-3, eye_mm=3, ala_mm=4),
    "lower_lip": Excursion(lower_lip_mm=5, lip_gap_mm=4),
    "upper_teeth": Excursion(upper_lip_mm=6, lip_gap_mm=3),
}
_CYCLE_S = 4.5  # once within an introduction
_FRAME_MS = 40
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


def shown_movement(drill: Drill, share: float = 1.0) -> Excursion:
    return Excursion(**{name: mm * share for name, mm in asdict(_PEAKS[drill]).items()})


class Demonstration(Painted[Drill]):
    def __init__(self) -> None:
        super().__init__("smile_closed")
        self._since_s = time.monotonic()
        timer = QTimer(self, interval=_FRAME_MS)
        timer.timeout.connect(self.update)
        timer.start()

    def set(self, value: Drill) -> None:
        if value != self.value or not self.isVisible():
            self._since_s = time.monotonic()
        super().set(value)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        card(brush, width, height)
        label = QRectF(16, height - 62, width - 32, 54)
        fitted(brush, label, tr("Watch first"), DETAIL_PX, theme.ACCENT)
        wave = (1 - cos(2 * pi * (time.monotonic() - self._since_s) / _CYCLE_S)) / 2
        moved = shown_movement(self.value, min(1.5 * wave, 1.0))  # its flat top is the hold
        brush.translate(width / 2, (height - 50) / 2)
        brush.scale(*(min(width, height - 50) / drawn_face.HEIGHT_MM,) * 2)
        drawn_face.draw_face(brush, moved, moved)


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
