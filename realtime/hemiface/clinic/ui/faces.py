"""Faces on the screen: small ones to choose among, one pose large, and one pose over time."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from hemiface.clinic import words
from hemiface.clinic.logic.photos import Photo
from hemiface.clinic.storage.examination import Visit
from hemiface.clinic.storage.photos import photos_of
from hemiface.clinic.ui.portrait import SHAPE, Portrait, Portraits, View, draw_letters, like
from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.controls import CENTRE, Brush, Heading, Painted, pen
from hemiface.screens.forms import Choice, Segments
from hemiface.screens.layout import down, fill
from hemiface.screens.pictures.movement_map import WIDTH_PX, draw_legend
from hemiface.vocabulary import MOVEMENTS, Movement

_GAP_PX, _CAPTION_PX = 6, 34
_VIEWS: dict[str, tuple[View, ...]] = {
    "Clean": ("clean",),
    "Lines": ("lines",),
    "Mirrored halves": ("right", "left"),
    "Map": ("map",),
}
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Thumbnail(NamedTuple):
    """A small face. A `flagged` one needs someone's attention."""

    photo: Photo | None
    caption: str
    flagged: bool = False


class Faces(Painted[tuple[str, ...]]):
    """Small faces in rows of `columns`, or all in one row that shrinks to fit. Its value is their
    captions."""

    pressed = Signal(int)

    def __init__(self, name: str, face_px: int = 98, columns: int = 0) -> None:
        super().__init__(())
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.chosen: int | None = None
        self._face_px, self._columns = face_px, columns
        self._thumbnails: Sequence[Thumbnail] = ()
        self._small: dict[int, QImage] = {}
        self.show_faces([])

    def show_faces(self, thumbnails: Sequence[Thumbnail]) -> None:
        if [each.photo for each in thumbnails] != [each.photo for each in self._thumbnails]:
            self._small = {}
        self._thumbnails, self.value = thumbnails, tuple(each.caption for each in thumbnails)
        rows = -(-len(thumbnails) // self._columns) if self._columns else 1
        self.setFixedHeight(rows * round(self._face_px * SHAPE + _CAPTION_PX))
        self.update()

    def choose(self, number: int | None) -> None:
        self.chosen = number
        self.update()

    def handles(self) -> dict[str, QPointF]:
        """The middle of each, by its caption, in this widget's pixels."""
        return {caption: self._box(n).center() for n, caption in enumerate(self.value)}

    def draw(self, brush: Brush, width: int, height: int) -> None:
        brush.setRenderHint(Brush.RenderHint.SmoothPixmapTransform)
        in_view = QRectF(self.visibleRegion().boundingRect())
        for number, (photo, caption, flagged) in enumerate(self._thumbnails):
            box = self._box(number)
            if photo is None:
                brush.block(box, theme.RAISED)
            elif in_view.isEmpty() or in_view.intersects(box):  # decoding them is slow
                if number not in self._small:
                    self._small[number] = Portrait(photo).flattened(2 * self._face_px)
                brush.drawImage(box, self._small[number])
                if photo.shot.points and box.width() > 80:
                    draw_letters(brush, box)
            chosen = number == self.chosen
            ink = theme.FLAG if flagged else theme.TEXT if chosen else theme.MUTED
            if chosen or flagged:
                brush.setPen(pen(theme.ACCENT if chosen else theme.FLAG, 3))
                brush.setBrush(Qt.BrushStyle.NoBrush)
                brush.drawRect(box.adjusted(1.5, 1.5, -1.5, -1.5))
            under = QRectF(box.left() - 2, box.bottom() + 1, box.width() + 4, _CAPTION_PX - 1)
            top = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop
            brush.paragraph(under, caption, 12, ink, top, flagged)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for number in range(len(self.value)):
            if self._box(number).adjusted(0, 0, 0, _CAPTION_PX).contains(event.position()):
                self.pressed.emit(number)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (step := _STEPS.get(Qt.Key(event.key()))) and self.value:
            self.pressed.emit(((self.chosen or 0) + step) % len(self.value))
        else:
            super().keyPressEvent(event)

    def _box(self, number: int) -> QRectF:
        columns = self._columns or len(self.value)
        step = min(self._face_px + _GAP_PX, (self.width() + _GAP_PX) / columns)
        row, column = divmod(number, columns)
        top = row * round(self._face_px * SHAPE + _CAPTION_PX)
        return QRectF(column * step, top, step - _GAP_PX, (step - _GAP_PX) * SHAPE)


class _Large(Painted[tuple[tuple[Portrait, View, str], ...]]):
    """Portraits as large as they fit, each in its view and over its caption."""

    def draw(self, brush: Brush, width: int, height: int) -> None:
        if not (count := len(self.value)):
            whole = QRectF(0, 0, width, height)
            brush.block(whole, theme.RAISED, 10)
            brush.paragraph(whole, "No picture of this is kept.", theme.BODY_PX, theme.MUTED)
            return
        wide = min((width + _GAP_PX) / count - _GAP_PX, (height - 22) / SHAPE)
        left, top = (width - count * (wide + _GAP_PX) + _GAP_PX) / 2, (height - 22 - wide * SHAPE)
        for place, (portrait, view, caption) in enumerate(self.value):
            box = QRectF(left + place * (wide + _GAP_PX), top / 2, wide, wide * SHAPE)
            portrait.paint(brush, box, view, self.devicePixelRatio())
            under = QRectF(box.left(), box.bottom(), wide, 22)
            brush.paragraph(under, caption, theme.SMALL_PX, theme.MUTED, CENTRE)


class _Legend(Painted[None]):
    """The movement map's scale."""

    def draw(self, brush: Brush, width: int, height: int) -> None:
        draw_legend(brush, QRectF(0, 0, WIDTH_PX, height))


class Poses(QWidget):
    """One pose of a visit beside the same of an earlier one, over all that visit's poses. Put
    `views` wherever it fits."""

    def __init__(self) -> None:
        super().__init__()
        self.pose: Movement | None = None
        self.views = Segments("View", {name: name for name in _VIEWS}, "Clean")
        self.large, self.strip, self._legend = _Large(()), Faces("Poses", 62), _Legend(None)
        self._visits: Sequence[tuple[str, Portraits]] = ()
        self._listed: list[Movement] = []
        self.views.changed.connect(self._show)
        self.strip.pressed.connect(lambda number: self.turn_to(self._listed[number]))
        self._legend.setFixedHeight(24)
        self.large.setMinimumHeight(120)
        fill(self, QVBoxLayout(), [(self.large, 1), self._legend, self.strip], gap_px=4)

    def show_visits(
        self, visits: Sequence[tuple[str, Portraits]], failed: Mapping[Movement, bool] | None = None
    ) -> None:
        """Each with its caption, the earlier first. `failed` has each pose that was asked for."""
        failed, latest = failed or {}, visits[-1][1]
        self._visits, self._listed = visits, list(dict.fromkeys([*failed, *latest]))
        photos = {pose: each.photo for pose, each in latest.items()}
        self.strip.show_faces(
            [Thumbnail(photos.get(m), words.pose(m), failed.get(m, False)) for m in self._listed]
        )
        self.strip.setVisible(len(self._listed) > 1)
        if self.pose not in self._listed:
            self.pose = next(iter(self._listed or visits[0][1]), None)
        self._show()

    def turn_to(self, pose: Movement) -> None:
        self.pose = pose
        self._show()

    def _show(self) -> None:
        pose, views = self.pose, _VIEWS.get(self.views.chosen, ("clean",))
        shown = []
        for day, found in self._visits:
            if pose and (portrait := like(found, pose)):
                shot = portrait.photo.shot
                what = words.pose(shot.pose or pose) + (", manual" if shot.manual else "")
                for view in views:
                    said = f"{view.capitalize()} twice" if len(views) > 1 else what
                    shown.append((portrait, view, f"{said}, {day}"))
        self.large.set(tuple(shown))
        self.strip.choose(self._listed.index(pose) if pose in self._listed else None)
        self._legend.setVisible("map" in views)


class Filmstrip(QWidget):
    """One pose at every visit that has a picture of it. With no pictures, it takes no room."""

    opened = Signal(object)  # the folder of the visit that was pressed

    _FACE_PX = 76

    def __init__(self) -> None:
        super().__init__()
        self.pose, self.faces = Choice("Pose", {}), Faces("Filmstrip", self._FACE_PX)
        self._pictured: list[tuple[Visit, Portraits]] = []
        self._shown: list[Visit] = []
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QFrame.Shape.NoFrame)
        area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setWidget(self.faces)
        for widget in (area.viewport(), self.faces):
            widget.setAutoFillBackground(False)
        area.setFixedHeight(self.faces.height())
        bar = area.horizontalScrollBar()
        bar.rangeChanged.connect(lambda _, latest: bar.setValue(latest))
        self.pose.setFixedWidth(160)
        self.pose.activated.connect(self._show)
        self.faces.pressed.connect(lambda number: self.opened.emit(self._shown[number].folder))
        fill(self, QHBoxLayout(), [down(Heading("Over time"), self.pose, None), (area, 1)])
        self.hide()

    def show_visits(self, visits: Sequence[Visit]) -> None:
        """The earliest first."""
        self._pictured = []
        for visit in (each for each in visits if each.examination.when):
            with suppress(HemifaceError):  # the list of visits says so
                kept = (photo for photo in photos_of(visit.folder) if photo.jpeg)
                if found := {p.shot.pose: Portrait(p) for p in kept if p.shot.pose}:
                    self._pictured.append((visit, found))
        poses = (m for m in MOVEMENTS if any(m in found for _, found in self._pictured))
        self.pose.offer({words.pose(m): m for m in poses}, self.pose.chosen or "smile_open")
        self.setVisible(bool(self._pictured))
        self._show()

    def _show(self) -> None:
        alike = ((visit, like(found, self.pose.chosen)) for visit, found in self._pictured)
        shown = [(visit, one.photo) for visit, one in alike if one]
        self._shown = [visit for visit, _ in shown]
        self.faces.show_faces([Thumbnail(p, words.day(v.examination.when)) for v, p in shown])
        self.faces.setMinimumWidth(len(shown) * (self._FACE_PX + _GAP_PX))
