"""The mirror: the patient's own face, a drawn one, or their better half twice.

All three are display only. What is measured is always the real picture.
"""

from math import atan2, degrees
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QRadialGradient, QTransform

from hemiface.bus.messages import Preview
from hemiface.language import phrase, tr
from hemiface.practice.logic.feedback import Feedback
from hemiface.practice.ui import drawn_face
from hemiface.practice.ui.gauges import LABEL_PX, RADIUS_PX, fitted
from hemiface.screens import theme
from hemiface.screens.controls import Brush, Painted, pen
from hemiface.screens.pictures.outlines import middle
from hemiface.tracking.face import Picture
from hemiface.tracking.landmarks import rows
from hemiface.vocabulary import SIDES, Region, Side, other

MirrorMode = Literal["own", "drawn", "half"]

_EYES = rows("eye_inner", "eye_outer")
_GLOW_SHARE = 0.45  # a glow's radius, of the distance between the eyes
_FAR_PX = 4000.0
_ZOOM = 1.1  # the preview leaves a margin, which a patient who sees poorly cannot spare
_TWICE: dict[Side, str] = {
    "left": phrase("Your left side, twice"),
    "right": phrase("Your right side, twice"),
}


class Mirror(Painted[Feedback]):
    def __init__(self) -> None:
        super().__init__(Feedback())
        self.view: MirrorMode = "own"
        self._image: QImage | None = None
        self._points: np.ndarray | None = None

    def show_picture(self, preview: Preview, pixels: Picture) -> None:
        width, height = preview.size_px
        image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_BGR888)
        self._image = image.convertToFormat(QImage.Format.Format_RGB32)  # the fast one to scale
        points = np.frombuffer(preview.points, np.float32).reshape(-1, 2).astype(float)
        self._points = points if len(points) else None
        self.update()

    def clear(self) -> None:
        if self._image is not None:
            self._image = self._points = None
            self.update()

    def draw(self, brush: Brush, width: int, height: int) -> None:
        box, affected = QRectF(0, 0, width, height), self.value.affected
        brush.fillRect(box, QColor(theme.CARD))
        brush.save()
        brush.translate(box.center())
        # With no face to fold, the half-face mirror must not fall back on the real one.
        halved = self.view == "half" and affected is not None and self._points is not None
        if self.view == "own" or halved:
            self._draw_picture(brush, box, affected if halved else None)
        else:
            self._draw_face(brush, box)
        brush.restore()
        if halved and affected:
            label = QRectF(0, height - 56, width, 56)
            brush.fillRect(label, QColor(theme.BLIND))
            words = tr(_TWICE[other(affected)])
            fitted(brush, label.adjusted(12, 0, -12, 0), words, LABEL_PX, theme.BACKGROUND)
        corners = QPainterPath()
        corners.addRect(box)
        corners.addRoundedRect(box, RADIUS_PX, RADIUS_PX)
        brush.fillPath(corners, QColor(theme.BACKGROUND))

    def _draw_face(self, brush: Brush, box: QRectF) -> None:
        brush.scale(*(min(box.width(), box.height()) / drawn_face.HEIGHT_MM,) * 2)
        drawn_face.draw_face(brush, self.value.left, self.value.right)
        for side, region, glow in self._glows():
            _glow(brush, drawn_face.place(side, region), 62 * _GLOW_SHARE, glow)

    def _draw_picture(self, brush: Brush, box: QRectF, hidden: Side | None) -> None:
        image, points = self._image, self._points
        if image is None:
            return
        scale = max(box.width() / image.width(), box.height() / image.height())
        scale *= 1 if points is None else _ZOOM
        brush.scale(-scale, scale)
        brush.translate(-image.width() / 2, -image.height() / 2)
        brush.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if points is None:
            brush.drawImage(0, 0, image)
            return
        left, right = points[_EYES].mean(axis=1)
        if hidden is None:
            brush.drawImage(0, 0, image)
        else:
            _draw_folded(brush, image, left, right, hidden)
        radius = _GLOW_SHARE * float(np.hypot(*(left - right)))
        for side, region, glow in self._glows():
            _glow(brush, QPointF(*middle(points, region, SIDES.index(side))), radius, glow)

    def _glows(self) -> list[tuple[Side, Region, float]]:
        feedback = self.value
        sides = (feedback.affected,) if feedback.affected else SIDES
        lit = [quiet for quiet in feedback.quiet if quiet.glow] if feedback.tone else []
        return [(side, quiet.region, quiet.glow) for side in sides for quiet in lit]


def _draw_folded(
    brush: Brush, image: QImage, left: np.ndarray, right: np.ndarray, hidden: Side
) -> None:
    """The half that is not `hidden`, and its reflection in the line between the eyes."""
    across = left - right
    face = QTransform().translate(*(left + right) / 2).rotate(degrees(atan2(across[1], across[0])))
    kept = QRectF(-_FAR_PX if hidden == "left" else -0.5, -_FAR_PX, _FAR_PX + 0.5, 2 * _FAR_PX)
    for flip in (1, -1):
        brush.save()
        brush.setTransform(face, True)
        brush.scale(flip, 1)
        brush.setClipRect(kept)
        brush.setTransform(face.inverted()[0], True)
        brush.drawImage(0, 0, image)
        brush.restore()


def _glow(brush: Brush, centre: QPointF, radius: float, glow: float) -> None:
    def amber(alpha: float) -> QColor:
        return QColor.fromRgbF(
            *theme.rgba(theme.on_dark(theme.FLAG))[:3], alpha * min(1.6 * glow, 1.0)
        )

    light = QRadialGradient(centre, 1.4 * radius)
    for at, alpha in ((0.0, 0.3), (0.6, 0.55), (1.0, 0.0)):
        light.setColorAt(at, amber(alpha))
    brush.setPen(Qt.PenStyle.NoPen)
    brush.setBrush(light)
    brush.drawEllipse(centre, 1.4 * radius, 1.4 * radius)
    brush.setPen(pen(amber(1.0), radius / 9))
    brush.setBrush(Qt.BrushStyle.NoBrush)
    brush.drawEllipse(centre, 0.85 * radius, 0.85 * radius)
