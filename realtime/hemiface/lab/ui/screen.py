"""The picture in the review, with points that a rater can drag."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainterPath, QWheelEvent

from hemiface.face.measures.quality import hidden_rows
from hemiface.face.measures.skin import moved_map
from hemiface.face.measures.values import Excursion
from hemiface.lab.ui.chart import RATER, precise_clock
from hemiface.lab.ui.player import Player
from hemiface.screens import theme
from hemiface.screens.controls import CENTRE, Brush, Painted, pen
from hemiface.screens.pictures import stored_frame as portrait
from hemiface.screens.pictures.movement_map import WIDTH_PX, MovementMap, draw_legend
from hemiface.screens.pictures.stored_frame import MEASURES_PX, Viewport
from hemiface.store.ratings import Correction
from hemiface.tracking.landmarks import NAMES, OUTLINES, rows

REACH_PX = 14  # how near a point a press takes it
DRAG_PX = 3
MOST_ZOOM = 8
# The points that the measures are read from.
_HANDLES = np.unique(
    [
        *(row for paths in OUTLINES.values() for row in paths.ravel()),
        *rows("iris", "ala", "lip_upper_inner", "lip_lower_inner").ravel(),
    ]
)


class ReviewPicture(Painted[None]):
    point_moved = Signal(object)  # a Correction
    taken = Signal()  # `point` has changed

    def __init__(self, player: Player) -> None:
        super().__init__(None)
        self._player = player
        self.point: int | None = None  # the row of the point last taken
        self._whole, self.shows_map = False, True
        self._follow: Viewport | None = None
        self._zoomed: Viewport | None = None
        self._pressed: QPointF | None = None
        self._grip: np.ndarray | None = None  # from the pointer to the point that it holds
        self._trying: Correction | None = None
        self.setMinimumSize(300, 280)
        player.changed.connect(self.update)

    @property
    def stage(self) -> QRectF:
        return QRectF(0, 0, self.width(), self.height() - MEASURES_PX)

    def toggle_whole(self) -> None:
        """Back from a zoom to the face, and then between the face and the whole picture."""
        self._whole, self._zoomed = not self._whole and self._zoomed is None, None
        self.update()

    def toggle_map(self) -> None:
        self.shows_map = not self.shows_map
        self.update()

    def handles(self) -> dict[int, np.ndarray]:
        """Where the points that can be dragged are, in this widget's pixels."""
        player = self._player
        face, measures = player.shown.face, player.shown.measures
        if face is None or measures.status != "ok" or player.review.blind or player.playing:
            return {}
        scale, shift = self._view().place(self.stage)
        free = _HANDLES[~hidden_rows(measures.sight)[_HANDLES]]
        return {int(row): face.points[row, :2] * scale + shift for row in free}

    def next_point(self, step: int) -> None:
        if free := list(self.handles()):
            at = free.index(self.point) + step if self.point in free else 0
            self.point = free[at % len(free)]
            self.taken.emit()
            self.update()

    def nudge(self, x_px: float, y_px: float) -> None:
        if (face := self._player.shown.face) and self.point in self.handles():
            self.point_moved.emit(self._correction(face.points[self.point, :2] + (x_px, y_px)))

    def draw(self, brush: Brush, width: int, height: int) -> None:
        player, stage = self._player, self.stage
        review, shown = player.review, player.shown
        card = QPainterPath()
        card.addRoundedRect(QRectF(0, 0, width, height), 10, 10)
        brush.fillPath(card, QColor(theme.CARD))
        picture, view = player.picture, self._view()
        brush.setClipPath(card)
        brush.setClipRect(stage, Qt.ClipOperation.IntersectClip)
        if picture is not None:
            portrait.draw_picture(brush, stage, view, picture)
        else:
            kept = review.session.metadata.video
            words = "This frame's picture is missing" if kept else "Recorded without video"
            brush.text(QRectF(0, stage.bottom() - 70, width, 30), words, 14, theme.MUTED, CENTRE)
        if shown.face is not None:
            scale, shift = view.place(stage)
            points = shown.face.points[:, :2] * scale + shift
            if not review.blind:
                self._draw_map(brush, points)
                lit = {(flag.side, flag.region) for flag in player.flags}
                portrait.draw_outlines(brush, points, shown.measures, lit)
                self._draw_handles(brush, scale, shift)
            portrait.draw_letters(brush, stage, points)
        self._chip(brush, 8, f"{precise_clock(player.t_s)}   frame {player.frame}")
        if self.point in self.handles():
            self._chip(brush, stage.bottom() - 36, NAMES[self.point].replace("_", " ").capitalize())
        brush.setClipping(False)
        below = QRectF(0, stage.bottom(), width, MEASURES_PX)
        if review.blind:
            brush.text(below, "Measures are hidden", colour=theme.MUTED, align=CENTRE)
        else:
            portrait.draw_measures(brush, below, shown.measures)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._player.pause()
        self._pressed, self._grip, self.point = event.position(), None, None
        at = np.array([event.position().x(), event.position().y()])
        offsets = {row: place - at for row, place in self.handles().items()}
        nearest = min(offsets, key=lambda row: np.hypot(*offsets[row]), default=None)
        if nearest is not None and np.hypot(*offsets[nearest]) <= REACH_PX:
            self.point, self._grip = nearest, offsets[nearest]
        self.taken.emit()
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        moved, at = event.position() - self._pressed, event.position()
        scale, shift = self._view().place(self.stage)
        if self._grip is None:
            if view := self._zoomed:
                centre = view.centre - np.array([moved.x(), moved.y()]) / scale
                self._pressed, self._zoomed = at, Viewport(centre, view.size)
                self.update()
        elif self._trying or moved.manhattanLength() >= DRAG_PX:
            self._trying = self._correction(
                (self._grip + np.array([at.x(), at.y()]) - shift) / scale
            )
            self._player.refresh([self._trying])

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        made, self._trying, self._pressed = self._trying, None, None
        if made:
            self.point_moved.emit(made)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._zoom(event.position(), np.inf if self._zoomed else 1 / 3)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(event.position(), 0.8 ** (event.angleDelta().y() / 120))

    def _zoom(self, about: QPointF, factor: float) -> None:
        view, self._zoomed = self._view(), None
        usual = self._view().size[0]
        factor = max(factor, usual / MOST_ZOOM / view.size[0])
        if view.size[0] * factor < usual:
            scale, shift = view.place(self.stage)
            fixed = (np.array([about.x(), about.y()]) - shift) / scale
            self._zoomed = Viewport(fixed + (view.centre - fixed) * factor, view.size * factor)
        self.update()

    def _view(self) -> Viewport:
        machine = self._player.machine  # so the view holds still while a point is dragged
        if machine.face is not None:
            self._follow = portrait.around(machine.face, self._follow)
        usual = None if self._whole or machine.face is None else self._follow
        return self._zoomed or usual or portrait.whole(machine.size_px)

    def _correction(self, place_px: np.ndarray) -> Correction:
        player = self._player
        x_px, y_px = np.clip(place_px, 0, player.machine.size_px)
        return player.review.correction(player.frame, NAMES[self.point or 0], x_px, y_px)

    def _draw_map(self, brush: Brush, points: np.ndarray) -> None:
        player, shown = self._player, self._player.shown
        if not (self.shows_map and player.review.from_rest and shown.face):
            return
        brows, eyes = player.readings[:4].reshape(2, 2).tolist()
        sides = [Excursion(brow_mm=brow, eye_mm=eye) for brow, eye in zip(brows, eyes, strict=True)]
        moved = MovementMap.of(moved_map(shown.face.skin, shown.measures), sides)
        portrait.draw_map(brush, points, moved)
        box = QRectF(self.stage.right() - WIDTH_PX - 8, self.stage.bottom() - 36, WIDTH_PX, 28)
        if self.point is None:
            brush.block(box, theme.faint(theme.BACKGROUND, 0.85), 8)
            draw_legend(brush, box)

    def _draw_handles(self, brush: Brush, scale: float, shift: np.ndarray) -> None:
        machine, shown = self._player.machine.face, self._player.shown.face
        if machine is None or shown is None:
            return
        for row, place in self.handles().items():
            here, radius, colour = (
                QPointF(*place),
                min(4.0, 1.4 + scale / 2),
                theme.on_dark(theme.TEXT),
            )
            if (machine.points[row] != shown.points[row]).any():
                was = QPointF(*(machine.points[row, :2] * scale + shift))
                brush.setPen(pen(colour, 1))
                brush.setBrush(Qt.BrushStyle.NoBrush)
                brush.drawLine(was, here)
                brush.drawEllipse(was, 3, 3)
                radius, colour = 5, theme.on_dark(RATER)
            brush.setPen(pen(theme.SHADE, 0.8))
            brush.setBrush(QColor(colour))
            brush.drawEllipse(here, radius, radius)
            if row == self.point:
                brush.setPen(pen(theme.on_dark(RATER), 2))
                brush.setBrush(Qt.BrushStyle.NoBrush)
                brush.drawEllipse(here, 10, 10)

    def _chip(self, brush: Brush, y: float, text: str) -> None:
        brush.setFont(theme.font(14))
        box = QRectF(8, y, brush.fontMetrics().horizontalAdvance(text) + 22, 28)
        brush.block(box, theme.faint(theme.BACKGROUND, 0.85), 8)
        brush.text(box, text, 14, align=CENTRE)
