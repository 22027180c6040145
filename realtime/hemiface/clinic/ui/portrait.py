"""A visit's photo, levelled and at one scale, so that any two can stand side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF, QTransform

from hemiface.clinic.logic.photos import MOVABLE, Photo, Shot, posed, skin_is_read
from hemiface.clinic.logic.record import Examination
from hemiface.face.measures.head import eye_centres
from hemiface.face.tables.movements import family
from hemiface.screens import theme
from hemiface.screens.pictures.movement_map import MovementMap
from hemiface.screens.pictures.outlines import outline
from hemiface.screens.pictures.stored_frame import draw_map
from hemiface.tracking.landmarks import NAMES
from hemiface.tracking.neutral import EYE_DISTANCE_MM
from hemiface.vocabulary import REGIONS, SIDES, Movement

# What is shown, on the average face's scale: across, and down from the eyes.
CROP_MM = QRectF(-88, -82, 176, 220)
SHAPE = CROP_MM.height() / CROP_MM.width()
_GROUND, _OUTLINE = "#39424d", "#f2f5f7"


@dataclass(frozen=True, eq=False)
class Portrait:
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
        outlines: bool = False,
        with_map: bool = False,
        placing: QTransform | None = None,
        shot: Shot | None = None,
    ) -> None:
        """With no picture, the outlines stand for the face. `shot` has them as they now are."""
        face, placing = (shot or self.photo.shot).face, placing or self.placing(box)
        painter.save()
        painter.setClipRect(box, Qt.ClipOperation.IntersectClip)
        painter.fillRect(box, QColor(_GROUND))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.save()
        painter.setTransform(placing, True)
        left, top, right, bottom = self.photo.shot.box
        painter.drawImage(QRectF(left, top, right - left, bottom - top), self.image)
        if face and with_map and self.moved:
            draw_map(painter, face.points, self.moved)
        painter.restore()
        if face and (outlines or self.image.isNull()):
            painter.setPen(QPen(QColor(_OUTLINE), 0.6))
            for side, sight in enumerate(face.sight):
                for region in (
                    r for r, status in zip(REGIONS, sight, strict=True) if status == "ok"
                ):
                    path = outline(face.points[:, :2], region, side)[:-1].tolist()
                    painter.drawPolyline(placing.map(QPolygonF([QPointF(*each) for each in path])))
            for name in MOVABLE if shot is None else ():  # an editor draws its own
                place = placing.map(QPointF(*face.points[NAMES.index(name), :2].tolist()))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(
                    QColor(
                        theme.on_dark(theme.FLAG) if name in self.photo.shot.placed else _OUTLINE
                    )
                )
                painter.drawEllipse(place, 1.1, 1.1)
        painter.restore()

    def flattened(self, width_px: int, outlines: bool = False, with_map: bool = False) -> QImage:
        """The crop alone. A PDF would otherwise hold all of the picture that lies outside it."""
        image = QImage(width_px, round(width_px * SHAPE), QImage.Format.Format_RGB32)
        painter = QPainter(image)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(width_px / 220, width_px / 220)
        self.draw(painter, QRectF(0, 0, 220, 220 * SHAPE), outlines, with_map)
        painter.end()
        return image


Portraits = Mapping[Movement, Portrait]


def portraits(visit: Examination, photos: Sequence[Photo]) -> dict[Movement, Portrait]:
    """Of the poses that have a face. Each has its map, if there is a rest to have moved from."""
    rest, found = posed([photo.shot for photo in photos]).get("rest"), {}
    for photo in photos:
        shot, moved = photo.shot, None
        if shot.pose and shot.pose != "rest" and (take := visit.done.get(shot.pose)):
            motion, cells = take.motion(visit.rest), shot.moved * skin_is_read(shot, rest)
            moved = MovementMap.of(cells, [motion.side(side) for side in SIDES])
        if shot.pose and shot.points:
            found[shot.pose] = Portrait(photo, moved)
    return {pose: found[pose] for pose in dict.fromkeys([*visit.asked, *found]) if pose in found}


def side_by_side(before: Portraits, after: Portraits) -> dict[Movement, tuple[Portrait, Portrait]]:
    """A pose that one visit lacks is paired with its like, such as the other smile."""
    pairs = {}
    for pose, later in after.items():
        kin = (each for m, each in before.items() if family(m) == family(pose) and m not in after)
        if earlier := before.get(pose) or next(kin, None):
            pairs[pose] = earlier, later
    return pairs
