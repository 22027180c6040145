"""A visit's photo, levelled and at one scale, so that any two can stand side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF, QTransform

from hemiface.clinic.logic.photos import MOVABLE, Photo, Shot, midline_px, posed, skin_is_read
from hemiface.clinic.logic.record import Examination
from hemiface.face.measures.head import eye_centres
from hemiface.face.tables.movements import family
from hemiface.screens.pictures.movement_map import MovementMap
from hemiface.screens.pictures.outlines import outline
from hemiface.screens.pictures.stored_frame import draw_map
from hemiface.screens.typesetting import CENTRE, combined, patch, words
from hemiface.tracking.face import Face
from hemiface.tracking.landmarks import NAMES
from hemiface.tracking.neutral import EYE_DISTANCE_MM
from hemiface.vocabulary import REGIONS, SIDES, Movement

# What is shown, on the average face's scale: across, and down from the eyes.
CROP_MM = QRectF(-88, -82, 176, 220)
SHAPE = CROP_MM.height() / CROP_MM.width()
_GROUND, _OUTLINE, _LEVEL, _MANUAL = "#39424d", "#f2f5f7", "#5fe0c8", "#ffb531"

# "right" and "left" are that half of the face beside its own mirror image.
View = Literal["clean", "lines", "map", "right", "left"]


@dataclass(frozen=True, eq=False)
class Portrait:
    """A photo with its points, and the map of its movement if there is a rest to move from."""

    photo: Photo
    moved: MovementMap | None = None

    @cached_property
    def image(self) -> QImage:
        """Null if the picture was not kept."""
        image = QImage.fromData(self.photo.jpeg, "JPEG")  # type: ignore[arg-type]
        return image.transformed(QTransform.fromScale(-1, 1)) if self.photo.shot.mirrored else image

    def placing(self, box: QRectF) -> QTransform:
        """From the picture's pixels into a box. With no face, the whole picture fits in it."""
        shot = self.photo.shot
        if (face := shot.face) is None:
            scale = min(box.width() / shot.picture_px[0], box.height() / shot.picture_px[1])
            x, y = np.array(box.center().toTuple()) - np.multiply(shot.picture_px, scale / 2)
            return QTransform(scale, 0, 0, scale, x, y)
        left, right = (complex(*eye) for eye in eye_centres(face.points).tolist())
        scale = min(box.width() / CROP_MM.width(), box.height() / CROP_MM.height())
        turn = scale * EYE_DISTANCE_MM / (left - right)
        eyes = complex(box.center().x(), box.center().y() - scale * CROP_MM.center().y())
        shift = eyes - turn * (left + right) / 2
        return QTransform(turn.real, turn.imag, -turn.imag, turn.real, shift.real, shift.imag)

    def draw(
        self,
        painter: QPainter,
        box: QRectF,
        placing: QTransform,
        outlined: Shot | None = None,
        with_map: bool = False,
    ) -> None:
        """`outlined` has the points as they now are. With no picture they stand for the face."""
        shot = self.photo.shot
        painter.save()
        painter.setClipRect(box, Qt.ClipOperation.IntersectClip)
        painter.fillRect(box, QColor(_GROUND))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.save()
        painter.setTransform(placing, True)
        left, top, right, bottom = shot.box
        painter.drawImage(QRectF(left, top, right - left, bottom - top), self.image)
        if with_map and self.moved and (face := shot.face):
            draw_map(painter, face.points, self.moved)
        painter.restore()
        if (outlined or self.image.isNull()) and (face := (outlined or shot).face):
            painter.setPen(QPen(QColor(_OUTLINE), 0.6))
            for side, sight in enumerate(face.sight):
                for region, status in zip(REGIONS, sight, strict=True):
                    path = outline(face.points[:, :2], region, side)[:-1].tolist()
                    if status == "ok":
                        painter.drawPolyline(placing.map(QPolygonF([QPointF(*p) for p in path])))
        painter.restore()

    def flattened(self, width_px: int, view: View = "clean") -> QImage:
        """The crop alone. A PDF would otherwise hold all of the picture that lies outside it."""
        image = QImage(width_px, round(width_px * SHAPE), QImage.Format.Format_RGB32)
        box, shot = QRectF(0, 0, 220, 220 * SHAPE), self.photo.shot
        placing, face = self.placing(box), shot.face
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(width_px / box.width(), width_px / box.width())
            if face and view in SIDES:
                self._draw_doubled(painter, box, placing.map(self._midline(face)), view)
            else:
                self.draw(painter, box, placing, shot if view == "lines" else None, view == "map")
            if face and view == "lines":
                self._draw_lines(painter, box, placing, face)
        return image

    def paint(self, painter: QPainter, box: QRectF, view: View = "clean", fine: float = 1) -> None:
        """With its sides lettered. `fine` is how many pixels to give each unit of the box."""
        painter.drawImage(box, self.flattened(max(round(box.width() * fine), 1), view))
        if self.photo.shot.points and box.width() > 70:
            draw_letters(painter, box, view[0].upper() * 2 if view in SIDES else "RL")

    def _midline(self, face: Face) -> QLineF:
        ends, step = midline_px(face)
        top, bottom = (ends + np.outer(self.photo.shot.midline_mm or (0, 0), step)).tolist()
        return QLineF(*top, *bottom)

    def _draw_doubled(self, painter: QPainter, box: QRectF, midline: QLineF, side: str) -> None:
        centre = midline.center()
        upright = QTransform().translate(box.center().x(), centre.y())
        upright = upright.rotate(midline.angle() + 90).translate(-centre.x(), -centre.y())
        # A little past the middle, or a seam would show there.
        beyond = box.width() / 2 - 0.3
        half = box.adjusted(beyond, 0, 0, 0) if side == "left" else box.adjusted(0, 0, -beyond, 0)
        for _ in SIDES:
            self.draw(painter, half, self.placing(box) * upright)
            painter.setTransform(QTransform(-1, 0, 0, 1, box.width(), 0), True)

    def _draw_lines(self, painter: QPainter, box: QRectF, placing: QTransform, face: Face) -> None:
        """The midline, a line through each pair of brows, eyes and corners, and the points."""
        places = {
            n: placing.map(QPointF(*face.points[NAMES.index(n), :2].tolist())) for n in MOVABLE
        }
        painter.setPen(QPen(QColor(_LEVEL), 0.6))
        painter.drawLine(placing.map(self._midline(face)))
        for part in ("brow", "iris", "corner"):
            line = QLineF(places[f"{part}_left"], places[f"{part}_right"])
            reach = box.width() / max(line.length(), 1)
            painter.drawLine(line.pointAt(-reach), line.pointAt(reach))
        painter.setPen(Qt.PenStyle.NoPen)
        for name, place in places.items():
            painter.setBrush(QColor(_MANUAL if name in self.photo.shot.placed else _OUTLINE))
            painter.drawEllipse(place, 1.1, 1.1)


Portraits = Mapping[Movement, Portrait]


def draw_letters(painter: QPainter, box: QRectF, letters: str = "RL") -> None:
    """In its upper corners. A portrait is never a mirror image, so R is on the reader's left."""
    size = min(max(box.width() / 11, 14), 26)
    for letter, x in zip(letters, (box.left() + 3, box.right() - 3 - size), strict=True):
        text = words(letter, size, 0.66 * size, "#1a222c", True, CENTRE)
        y, ground = box.top() + 3, patch(size, size, "#ffffff", size / 5, 0.85)
        combined(0, [(x, y, ground), (x, y + (size - text.height) / 2, text)]).paint(painter)


def portraits(visit: Examination, photos: Sequence[Photo]) -> dict[Movement, Portrait]:
    """Of the poses that have a face, in the order in which they are asked for."""
    rest, found, done = posed([photo.shot for photo in photos]).get("rest"), {}, visit.done
    for photo in photos:
        shot, moved = photo.shot, None
        if shot.pose and shot.pose != "rest" and (take := done.get(shot.pose)):
            motion, cells = take.motion(visit.rest), shot.moved if skin_is_read(shot, rest) else b""
            moved = MovementMap.of(cells, [motion.side(side) for side in SIDES])
        if shot.pose and shot.points:
            found[shot.pose] = Portrait(photo, moved)
    return {pose: found[pose] for pose in dict.fromkeys([*visit.asked, *found]) if pose in found}


def like(found: Portraits, pose: Movement) -> Portrait | None:
    """That pose or, failing it, its like, such as the other smile."""
    kin = (each for other, each in found.items() if family(other) == family(pose))
    return found.get(pose) or next(kin, None)


def side_by_side(before: Portraits, after: Portraits) -> dict[Movement, tuple[Portrait, Portrait]]:
    spare = {pose: each for pose, each in before.items() if pose not in after}
    pairs = ((pose, before.get(pose) or like(spare, pose), later) for pose, later in after.items())
    return {pose: (earlier, later) for pose, earlier, later in pairs if earlier}
