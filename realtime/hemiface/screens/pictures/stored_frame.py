"""Drawing a stored frame: its picture, its outlines and its measures."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

from hemiface.face.measures.values import Measures
from hemiface.screens import theme, wording
from hemiface.screens.controls import CENTRE, RIGHT, Brush, pen
from hemiface.screens.pictures.movement_map import MovementMap, map_corners
from hemiface.screens.pictures.outlines import outline
from hemiface.tracking.face import Face, Picture
from hemiface.tracking.landmarks import row
from hemiface.vocabulary import ADVICE, REGIONS, SIDES, SKIN_REGIONS, Region, Side

MARGIN = 1.3  # the view's size over the face's
SLACK = 0.12  # of the view's size: the head moves this far before the view follows
BADGE_PX = 17
MEASURES_PX = 74
_MEASURES = {"brow_mm": "Brow height", "fissure_mm": "Eye opening", "corner_mm": "Mouth corner"}


class Viewport(NamedTuple):
    """The part of the picture to show, in its pixels."""

    centre: np.ndarray
    size: np.ndarray

    def place(self, box: QRectF) -> tuple[float, np.ndarray]:
        """The scale and the shift that take the picture's pixels into a box."""
        scale = float(min(np.array([box.width(), box.height()]) / self.size))
        return scale, np.array([box.center().x(), box.center().y()]) - self.centre * scale


def whole(size_px: tuple[int, ...]) -> Viewport:
    return Viewport(np.array(size_px) / 2, np.array(size_px, float))


def around(face: Face, last: Viewport | None) -> Viewport:
    """Keeps the last view while the face is well inside it, so that movement shows as movement."""
    low, high = np.nanmin(face.points[:, :2], axis=0), np.nanmax(face.points[:, :2], axis=0)
    wanted = Viewport((low + high) / 2, np.full(2, MARGIN * max(1.0, *(high - low))))
    return (
        last if last and np.abs(np.subtract(wanted, last)).max() < SLACK * last.size[0] else wanted
    )


def polyline(brush: Brush, path: np.ndarray) -> None:
    """NaN breaks it."""
    for piece in np.split(path, np.flatnonzero(np.isnan(path).any(axis=1))):
        points = [QPointF(x, y) for x, y in piece.tolist() if x == x and y == y]
        if len(points) == 1:
            brush.drawEllipse(points[0], 1, 1)
        # In short pieces: Qt's time to stroke a line grows faster than its length.
        for start in range(0, len(points) - 1, 16):
            brush.drawPolyline(points[start : start + 17])


def draw_picture(brush: Brush, box: QRectF, view: Viewport, picture: Picture) -> None:
    height, width = picture.shape[:2]
    image = QImage(picture.data, width, height, picture.strides[0], QImage.Format.Format_BGR888)
    scale, (x, y) = view.place(box)
    target = QRectF(x, y, width * scale, height * scale).intersected(box)
    source = QRectF((target.topLeft() - QPointF(x, y)) / scale, target.size() / scale)
    brush.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    brush.drawImage(target, image, source)


def draw_outlines(
    brush: Brush,
    points: np.ndarray,
    measures: Measures,
    lit: Collection[tuple[Side | None, Region | None]],
) -> None:
    """`points` are in the brush's pixels. A region that was not measured is not drawn."""
    brush.setBrush(Qt.BrushStyle.NoBrush)
    flag = pen(theme.on_dark(theme.FLAG), 2.2)
    for s, side in enumerate(SIDES):
        for region, status in zip(REGIONS, measures.sight[s], strict=True):
            if status == "ok":
                flagged = (side, region) in lit
                brush.setPen(flag if flagged else pen(theme.on_dark(theme.SIDE[side]), 1.6))
                polyline(brush, outline(points, region, s))
        brush.setPen(flag)
        for region in SKIN_REGIONS:
            if (side, region) in lit:
                polyline(brush, outline(points, region, s))


def draw_map(brush: QPainter, points: np.ndarray, moved: MovementMap) -> None:
    """`points` are in the brush's pixels."""
    for pixels, (origin, outer, lower, _) in zip(moved.pixels, map_corners(points), strict=True):
        height, width = pixels.shape[:2]
        image = QImage(pixels.tobytes(), width, height, QImage.Format.Format_RGBA8888).copy()
        brush.save()
        brush.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        across, down = (outer - origin) / width, (lower - origin) / height
        brush.setTransform(QTransform(*across, *down, *origin), True)
        brush.drawImage(0, 0, image)
        brush.restore()


def draw_letters(brush: Brush, box: QRectF, points: np.ndarray) -> None:
    """L and R beside the head, wherever that lies."""
    temples = points[[row("temple", side) for side in SIDES]]
    across = temples[0] - temples[1]
    inner = box.adjusted(*(np.array([1, 1, -1, -1]) * (BADGE_PX + 6)).tolist())
    for side, temple, outward in zip(SIDES, temples, (across, -across), strict=True):
        low, high = (inner.left(), inner.top()), (inner.right(), inner.bottom())
        x, y = np.clip(temple + 0.2 * outward, low, high).tolist()
        disc = QRectF(x - BADGE_PX, y - BADGE_PX, 2 * BADGE_PX, 2 * BADGE_PX)
        brush.setBrush(QColor(theme.BACKGROUND))
        brush.setPen(pen(theme.SIDE[side], 1.6))
        brush.drawEllipse(disc)
        brush.text(disc, side[0].upper(), 18, theme.SIDE[side], CENTRE, bold=True)


def draw_measures(brush: Brush, box: QRectF, measures: Measures) -> None:
    if measures.status != "ok":
        words = f"Not measured: {ADVICE[measures.status][0].lower()}"
        brush.text(box, words, colour=theme.MUTED, align=CENTRE)
        return
    first, width = box.left() + 64, (box.width() - 84) / len(_MEASURES)
    for number, name in enumerate(_MEASURES.values()):
        heading = QRectF(first + number * width, box.top() + 5, width, 20)
        brush.text(heading, name, theme.SMALL_PX, theme.MUTED, RIGHT)
    brush.text(QRectF(box.left() + 16, box.top() + 5, 60, 20), "mm", theme.SMALL_PX, theme.MUTED)
    for side, y in zip(SIDES, (box.top() + 46, box.top() + 25), strict=True):
        colour = theme.SIDE[side]
        brush.text(QRectF(box.left() + 16, y, 60, 21), side.capitalize(), 15, colour)
        for number, field in enumerate(_MEASURES):
            value = wording.number(getattr(measures.side(side), field))
            brush.text(QRectF(first + number * width, y, width, 21), value, 16, colour, RIGHT, True)
