"""A photo whose points, irises and midline can be dragged."""

from math import dist

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QTransform, QWheelEvent

from hemiface.clinic.logic.photos import (
    MOST_MIDLINE_MM,
    MOVABLE,
    Point,
    Shot,
    midline_px,
    with_point,
)
from hemiface.clinic.ui.portrait import Portrait, draw_letters
from hemiface.screens import theme
from hemiface.screens.controls import Brush, Painted, pen
from hemiface.tracking.landmarks import NAMES
from hemiface.vocabulary import SIDES

MOST_ZOOM = 10.0
_GRAB_PX = 14
_MIDLINE = ("midline_top", "midline_bottom")
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class PhotoCanvas(Painted[None]):
    """Dragging beside the points moves the view, the wheel zooms, and the arrow keys nudge the
    last point that was pressed."""

    grabbed = Signal()  # before a move
    moved = Signal(object)  # the Shot as it is now

    def __init__(self) -> None:
        super().__init__(None)
        self.setAccessibleName("Photo")
        self.setMinimumSize(300, 300)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.editable, self.chosen = True, ""
        self._portrait: Portrait | None = None
        self._zoom, self._pan = 1.0, QPointF()
        self._last: QPointF | None = None
        self._dragging = self._fresh = False

    def show_portrait(self, portrait: Portrait, shot: Shot, midline_mm: Point) -> None:
        """`portrait` fixes the view, so that it holds still while the eyes' corners are dragged."""
        if portrait is not self._portrait:
            self.chosen = ""
        self._portrait, self._shot, self._midline_mm = portrait, shot, midline_mm
        self.update()

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        centre = QRectF(self.rect()).center()
        around = self.handles().get(self.chosen, centre) if around is None else around
        old, self._zoom = self._zoom, min(max(self._zoom * factor, 1.0), MOST_ZOOM)
        self._pan = (
            around - (around - self._pan) * (self._zoom / old) if self._zoom > 1 else QPointF()
        )
        self.update()

    def handles(self) -> dict[str, QPointF]:
        """What can be dragged, by name, in this widget's pixels."""
        if self._portrait is None or (face := self._shot.face) is None:
            return {}
        ends, step = midline_px(face)
        places = dict(zip(_MIDLINE, ends + np.outer(self._midline_mm, step), strict=True))
        places |= {name: face.points[NAMES.index(name), :2] for name in MOVABLE}
        placing = self._placing()
        return {name: placing.map(QPointF(*place.tolist())) for name, place in places.items()}

    def draw(self, brush: Brush, width: int, height: int) -> None:
        if self._portrait is None:
            return
        whole, handles = QRectF(0, 0, width, height), self.handles()
        self._portrait.draw(brush, whole, self._placing(), self._shot)
        brush.setBrush(Qt.BrushStyle.NoBrush)
        if handles:
            brush.setPen(
                pen(
                    theme.on_dark(theme.FLAG)
                    if self._shot.midline_mm
                    else theme.on_dark(theme.ACCENT),
                    1,
                )
            )
            brush.drawLine(*(handles[end] for end in _MIDLINE))
            brush.setPen(pen(theme.on_dark(theme.ACCENT), 1))
            for side in SIDES:
                rim = QLineF(handles[f"iris_outer_{side}"], handles[f"iris_inner_{side}"])
                brush.drawEllipse(handles[f"iris_{side}"], rim.length() / 2, rim.length() / 2)
            draw_letters(brush, whole)
        for name, place in handles.items():
            manual = name in self._shot.placed or (name in _MIDLINE and self._shot.midline_mm)
            radius = 6 if name in _MIDLINE else 2.4 + min(self._zoom / 2, 2) + bool(manual)
            brush.setPen(pen("white" if name == self.chosen else theme.SHADE, 1))
            brush.setBrush(
                QColor(theme.on_dark(theme.FLAG) if manual else theme.on_dark(theme.ACCENT))
            )
            if manual:  # square, so that it differs by more than colour
                brush.drawRect(
                    QRectF(place.x() - radius, place.y() - radius, 2 * radius, 2 * radius)
                )
            else:
                brush.drawEllipse(place, radius, radius)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last = at = event.position()
        away = {name: dist(place.toTuple(), at.toTuple()) for name, place in self.handles().items()}
        nearest = min(away, key=away.__getitem__, default="")
        self._dragging = self._fresh = self.editable and away.get(nearest, np.inf) <= _GRAB_PX
        self.chosen = nearest if self._dragging else self.chosen
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._last is None:
            return
        shift, self._last = event.position() - self._last, event.position()
        if self._dragging:
            if self._fresh:
                self._fresh = False
                self.grabbed.emit()
            self._shift(shift)
        elif self._zoom > 1:
            self._pan += shift
            self.update()

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        self._last = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.25 ** (event.angleDelta().y() / 120), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, names = Qt.Key(event.key()), list(self.handles())
        if key == Qt.Key.Key_Space and names and self.editable:  # goes on to the next point
            self.chosen = names[(names.index(self.chosen) + 1) % len(names) if self.chosen else 0]
            self.update()
        elif key in _ARROWS and self.chosen:
            self.grabbed.emit()
            self._shift(QPointF(*_ARROWS[key]))
        else:
            super().keyPressEvent(event)

    def _placing(self) -> QTransform:
        assert self._portrait
        view = QTransform(self._zoom, 0, 0, self._zoom, self._pan.x(), self._pan.y())
        return self._portrait.placing(QRectF(self.rect())) * view

    def _shift(self, by: QPointF) -> None:
        face, old = self._shot.face, self.handles()[self.chosen]
        assert face
        back = self._placing().inverted()[0]
        was, now = (np.array(back.map(each).toTuple()) for each in (old, old + by))
        if self.chosen in _MIDLINE:
            step, ends_mm = midline_px(face)[1], list(self._midline_mm)
            ends_mm[_MIDLINE.index(self.chosen)] += float((now - was) @ step / (step @ step))
            top, bottom = np.clip(ends_mm, -MOST_MIDLINE_MM, MOST_MIDLINE_MM).tolist()
            self.moved.emit(replace(self._shot, midline_mm=(top, bottom)))
        elif self._shot.shows(place := (float(now[0]), float(now[1]))):
            self.moved.emit(with_point(self._shot, self.chosen, place))
