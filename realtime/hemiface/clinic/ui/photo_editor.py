"""A visit's photos, each with its points and Emotrics' measures, to check and to correct."""

from collections.abc import Sequence

from msgspec.structs import replace
from PySide6.QtCore import QRectF, QSize
from PySide6.QtWidgets import QWidget

from hemiface.clinic import words
from hemiface.clinic.logic.emotrics import PAIRED, emotrics
from hemiface.clinic.logic.from_photos import conflicts
from hemiface.clinic.logic.photos import Photo, Shot, flipped, measure_shots, midline_of, with_pose
from hemiface.clinic.ui.photo_canvas import PhotoCanvas
from hemiface.clinic.ui.portrait import Portrait
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.screens import theme
from hemiface.screens.choosing import choose_folder
from hemiface.screens.controls import RIGHT, Brush, Button, Painted, Text
from hemiface.screens.dialogs import Question
from hemiface.screens.forms import Choice, Tick, bind
from hemiface.screens.jobs import run_job
from hemiface.screens.layout import across, down
from hemiface.screens.tiles import Row, Rows
from hemiface.screens.wording import number
from hemiface.vocabulary import ADVICE, MOVEMENTS

_HINT = "Drag a point, an iris or an end of the midline. The wheel zooms."
_FILMED = "These are frames of a video, whose points are corrected in its review."


class MeasuresTable(Painted[tuple[tuple[str, str, str], ...]]):
    def draw(self, brush: Brush, width: int, height: int) -> None:
        step = min(28.0, height / max(len(self.value), 1))
        for row, (name, right, left) in enumerate(self.value):
            y, ink = row * step, theme.TEXT if row else theme.MUTED
            brush.text(QRectF(0, y, width - 100, step), name, 14, theme.MUTED)
            brush.text(QRectF(width - 112, y, 54, step), right, 15, ink, RIGHT, bool(row))
            brush.text(QRectF(width - 56, y, 54, step), left, 15, ink, RIGHT, bool(row))


class PhotoEditor(Question):
    """Once it is accepted, `photos` has the corrections."""

    def __init__(
        self,
        parent: QWidget | None,
        photos: Sequence[Photo],
        eye_distance_mm: float | None,
        filmed: bool = False,
    ) -> None:
        self.photos, self._scale_mm, self._filmed = list(photos), eye_distance_mm, filmed
        self._undo: list[list[Shot]] = []
        self._views: dict[tuple[int, bool, bool], Portrait] = {}
        self._number = next((n for n, each in enumerate(photos) if each.shot.pose == "rest"), 0)
        self.rows, self.canvas, self.table = Rows("Photos", ""), PhotoCanvas(), MeasuresTable(())
        self.rows.setFixedWidth(200)
        self.pose = Choice("Pose", {**{words.pose(m): m for m in MOVEMENTS}, "Not used": None})
        self.mirrored, self.note = Tick("This one is a mirror image"), Text(size_px=14)
        self.undo, self.reset = Button("Undo", self._take_back), Button("Reset", self._reset)
        self.find_photos = Button("Find the photos", self._find)
        zooms = (
            Button("Zoom in", lambda: self.canvas.zoom(1.6)),
            Button("Zoom out", lambda: self.canvas.zoom(1 / 1.6)),
        )
        side = down(self.pose, self.mirrored, (self.table, 1), self.note)
        side.setFixedWidth(300)
        body = across(self.rows, (self.canvas, 1), side)
        super().__init__(parent, "", "", "Save", "Cancel", body, safe=True)
        self.add_tools(*zooms, self.undo, self.reset, self.find_photos)
        self.resize(QSize(1200, 640).boundedTo(self.screen().availableSize()))

        self.canvas.editable = not filmed
        for widget in (self.pose, self.mirrored, self.undo, self.reset, self.yes):
            widget.setHidden(filmed)
        self.rows.itemSelectionChanged.connect(self._pick)
        self.canvas.grabbed.connect(self._remember)
        self.canvas.moved.connect(self._put)
        self.pose.activated.connect(self._name_pose)
        self.mirrored.clicked.connect(self._flip)
        bind(self, "Ctrl+Z", self._take_back)
        self._show()

    @property
    def shots(self) -> list[Shot]:
        return [photo.shot for photo in self.photos]

    def reject(self) -> None:
        question = "Leave without saving?", "Your corrections are lost.", "Leave", "Go on"
        if not self._undo or Question(self, *question).exec():
            super().reject()

    def _pick(self) -> None:
        self._number = self._number if self.rows.chosen is None else self.rows.chosen
        self._show()

    def _remember(self) -> None:
        self._undo.append(self.shots)

    def _put(self, shot: Shot) -> None:
        self._use([shot if n == self._number else each for n, each in enumerate(self.shots)])

    def _use(self, shots: Sequence[Shot]) -> None:
        self.photos = [Photo(shot, old.jpeg) for shot, old in zip(shots, self.photos, strict=True)]
        self._show()

    def _take_back(self) -> None:
        if self._undo:
            self._use(self._undo.pop())

    def _reset(self) -> None:
        self._remember()
        self._put(replace(self.shots[self._number], placed={}, midline_mm=None))

    def _flip(self) -> None:
        self._remember()
        self._put(flipped(self.shots[self._number]))

    def _name_pose(self) -> None:
        self._remember()
        self._use(with_pose(self.shots, self._number, self.pose.chosen))

    def _find(self) -> None:
        from hemiface.clinic.intake.series import found_again

        if folder := choose_folder(self, "Choose the folder that holds these photos"):
            found = run_job(self, "Looking for them", lambda _: found_again(self.photos, folder))
            same, self.photos = found == self.photos, found or self.photos
            self._show()
            if same:
                self.note.say("None of these photos is in that folder, as it was.", theme.FLAG)

    def _show(self) -> None:
        shots, photo = self.shots, self.photos[self._number]
        shot, face = photo.shot, photo.shot.face
        rows = [
            Row(words.pose(s.pose) if s.pose else "Not used", s.name + ", manual" * s.manual)
            for s in shots
        ]
        self.rows.show_rows(rows, self._number)
        view = self._views.setdefault(
            (self._number, shot.mirrored, bool(photo.jpeg)), Portrait(photo)
        )
        self.canvas.show_portrait(view, shot, midline_of(shot, shots))
        self.pose.choose(shot.pose)
        self.mirrored.setChecked(shot.mirrored)
        self.undo.setEnabled(bool(self._undo))
        self.reset.setEnabled(shot.manual)
        self.find_photos.setVisible(not self._filmed and not all(p.jpeg for p in self.photos))

        seen = (
            measure_shots(shots, self._scale_mm)[shot.pose]
            if shot.pose
            else FaceMeasurer(self._scale_mm).measure(face)
        )
        values, table = emotrics(seen), [("Millimetres", "Right", "Left")]
        for item, label in words.EMOTRICS.items():
            value = getattr(values, item)
            right, left = map(number, value[::-1]) if item in PAIRED else ("", number(value))
            table.append((label, right, left))
        self.table.set(tuple(table))
        unseen = next((status for side in seen.sight for status in side if status != "ok"), None)
        fault = next(iter(conflicts(shots)), "") or (
            f"{ADVICE[unseen][0]}, so not all is measured." if unseen else ""
        )
        whose = "the patient's own" if self._scale_mm else "from the irises"
        scale = f"Scale: {number(seen.eye_distance_mm)} mm between the eyes, {whose}."
        hint = _FILMED if self._filmed else _HINT if photo.jpeg else "The picture was not kept."
        self.note.say(fault or f"{hint} {scale}", theme.FLAG if fault else theme.MUTED)
