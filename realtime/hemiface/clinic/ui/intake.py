"""Photos and videos that were dropped or picked: whose face they show, in what, and of when."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import QRectF, QSize, Signal
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QVBoxLayout, QWidget

from hemiface.clinic import words
from hemiface.clinic.intake.files import left_over, sort_visits
from hemiface.clinic.logic.from_photos import conflicts
from hemiface.clinic.logic.photos import Photo
from hemiface.clinic.storage.photos import photos_of
from hemiface.clinic.ui.captions import code_of, side_of
from hemiface.clinic.ui.photo_editor import PhotoEditor
from hemiface.clinic.ui.portrait import SHAPE, Portrait, draw_letters
from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.controls import CENTRE, Brush, Button, Painted, Text
from hemiface.screens.dialogs import Question, show_message
from hemiface.screens.forms import DayField, Tick
from hemiface.screens.jobs import run_job
from hemiface.screens.layout import across, down, fill, scrolling
from hemiface.store.patients import Patient, sessions_of
from hemiface.store.places import PICTURES
from hemiface.store.preferences import load_preferences, remember
from hemiface.store.scales import kept_scale_mm
from hemiface.store.session import Progress
from hemiface.vocabulary import MOVEMENTS, counted

if TYPE_CHECKING:
    from hemiface.clinic.intake.adding import AddedVisits
    from hemiface.clinic.intake.files import VisitDraft

_MOST_PROBLEMS = 5
_FACE_PX, _GAP_PX, _CAPTION_PX = 98, 5, 20
_CHOICE_PX = 64
SCORE_FIRST = "Hide our estimate until I have scored"


class Faces(Painted[tuple[str, ...]]):
    """A row of faces. Its value is their captions."""

    def __init__(self) -> None:
        super().__init__(())
        self.setFixedHeight(round(_FACE_PX * SHAPE) + _CAPTION_PX)
        self.photos: Sequence[Photo] = ()
        self._small: dict[int, QImage] = {}

    def show_photos(self, photos: Sequence[Photo], captions: Sequence[str]) -> None:
        self.photos, self._small, self.value = photos, {}, tuple(captions)
        self.update()

    def draw(self, brush: Brush, width: int, height: int) -> None:
        step = min(_FACE_PX + _GAP_PX, (width + _GAP_PX) / max(len(self.photos), 1))
        for number, (photo, caption) in enumerate(zip(self.photos, self.value, strict=True)):
            box = QRectF(number * step, 0, step - _GAP_PX, (step - _GAP_PX) * SHAPE)
            if number not in self._small:  # only rows that come into view are decoded
                self._small[number] = Portrait(photo).flattened(2 * _FACE_PX)
            brush.setRenderHint(Brush.RenderHint.SmoothPixmapTransform)
            brush.drawImage(box, self._small[number])
            if photo.shot.points:
                draw_letters(brush, box)
            under = QRectF(box.left() - 2, box.bottom(), step, _CAPTION_PX)
            brush.text(under, caption, theme.SMALL_PX, theme.MUTED, CENTRE)


class DraftRow(QWidget):
    face_chosen = Signal()

    def __init__(self, draft: "VisitDraft", eye_distance_mm: float | None) -> None:
        super().__init__()
        self.draft, self._scale_mm = draft, eye_distance_mm
        self.title, self.note, self.faces = Text(size_px=17), Text(size_px=14), Faces()
        self.day = DayField(
            f"When was “{draft.name[:40]}” taken?", draft.taken_at and draft.taken_at.date()
        )
        if perhaps := draft.dating.perhaps:  # which may be the day of a birth
            self.day.setPlaceholderText(f"{words.day(perhaps)}?")
        self.day.changed.connect(self._set_day)
        self.mirrored = Tick("Mirror image", draft.mirrored)
        self.mirrored.toggled.connect(self._mirror)
        self.check = Button("Poses and points", self._edit)
        self.wanted = Tick("", True)
        self.wanted.setAccessibleName("Add this visit")
        self.wanted.toggled.connect(self._show)
        head = across(self.wanted, (self.title, 1), self.day, self.mirrored, self.check)
        self.choices = [self._choice(n, each) for n, each in enumerate(draft.seen.candidates, 1)]
        offered = [across(*self.choices, None)] if self.choices else []
        fill(self, layout := QVBoxLayout(), [head, *offered, self.faces, self.note])
        layout.setSpacing(4)
        self._show()

    def _choice(self, number: int, photo: Photo) -> Button:
        button = Button(str(number), partial(self._choose, number))
        picture = QPixmap.fromImage(Portrait(photo).flattened(_CHOICE_PX))
        button.setIcon(QIcon(picture))
        button.setIconSize(picture.size())
        button.setStyleSheet("QPushButton { padding: 6px 10px; }")
        button.setCheckable(True)
        button.setAutoDefault(False)
        button.setAccessibleName(f"Face {number} from the left")
        return button

    def _choose(self, number: int) -> None:
        from hemiface.clinic.intake.adding import choose_face

        work = partial(choose_face, self.draft, number)
        self.draft = run_job(self, "Looking at that face", work) or self.draft
        self._show()
        self.face_chosen.emit()

    def _set_day(self) -> None:
        if (day := self.day.understood) and day != (
            self.draft.taken_at and self.draft.taken_at.date()
        ):
            self.draft.set_day(day)
        self._show()

    def _mirror(self, mirrored: bool) -> None:
        self.draft.set_mirrored(mirrored)
        self._show()

    def _edit(self) -> None:
        if (editor := PhotoEditor(self, self.draft.seen.photos, self._scale_mm)).exec():
            self.draft.seen.photos = editor.photos
            self._show()
        editor.deleteLater()

    def _show(self) -> None:
        draft, order = self.draft, (*MOVEMENTS, None)
        what = "a video" if draft.video else counted(len(draft.files), "photo")
        self.title.say(f"{words.moment(draft.when)}:  {what}, {draft.name}", theme.TEXT)
        photos = sorted(draft.seen.photos, key=lambda photo: order.index(photo.shot.pose))
        unposed = "" if draft.video else "Not used"
        captions = [
            words.pose(shot.pose) + " *" * shot.manual
            if shot.pose
            else unposed
            if shot.points
            else "No face"
            for shot in (photo.shot for photo in photos)
        ]
        self.faces.show_photos(photos, captions)
        self.faces.setVisible(self.wanted.isChecked() and not draft.asks_face)
        self.check.setEnabled(bool(photos) and not (draft.video or draft.asks_face))
        for number, button in enumerate(self.choices, 1):
            button.setChecked(number == draft.face)
        untold = photos and not draft.video and not any(shot.pose for shot in draft.seen.shots)
        notes = [
            *draft.seen.errors[:1],
            *(() if draft.asks_face else conflicts(draft.seen.shots)),
            *["There are several faces: click the patient's."] * draft.asks_face,
            *["No pose could be told: press Poses and points."]
            * bool(untold and not draft.asks_face),
            *(draft.dating.notes if draft.taken_at else ()),
        ]
        self.note.say(" ".join(notes), theme.FLAG)
        self.note.setHidden(not notes)


class IntakeForm(Question):
    """Once it is accepted, every one of `drafts` has its date."""

    def __init__(
        self,
        parent: QWidget | None,
        drafts: Sequence["VisitDraft"],
        patient: Patient,
        passed_over: str = "",
    ) -> None:
        scale_mm = kept_scale_mm(patient.code)
        self.rows = [DraftRow(draft, scale_mm) for draft in drafts]
        self._asked = [row for row in self.rows if row.draft.taken_at is None]
        listed, self.known = scrolling(down(*self.rows)), Faces()
        listed.setMinimumHeight(210)
        self.known.setFixedWidth(_FACE_PX + 8)
        if known := _known_face(patient):
            self.known.show_photos([known], ["On record"])
        self.mirrored = Tick("All are mirror images, as many selfies are")
        self.mirrored.toggled.connect(self._mirror_all)
        self.video = Tick("Keep a copy of the video")
        self.score_first = Tick(SCORE_FIRST, load_preferences().score_first)
        self.fault = Text()
        ticks = (*[self.mirrored] * (len(drafts) > 1), *[self.video] * any(d.video for d in drafts))
        kept = "One picture of each pose is kept." if patient.pictures else "No picture is kept."
        super().__init__(
            parent,
            f"Is this {code_of(patient)}?",
            f"{side_of(patient)}. Check the face, the poses, the day, and that R is their right. "
            f"{kept} {passed_over}",
            *("Add", "Cancel"),
            across((listed, 1), *[down(self.known, None)] * bool(known)),
            across(*ticks, self.score_first, None),
            safe=True,
        )
        self.add_tools(self.fault)
        self.resize(
            QSize(1140, 440 if len(drafts) == 1 and not self.rows[0].choices else 660).boundedTo(
                self.screen().availableSize()
            )
        )
        self.yes.setFocus()
        for row in self.rows:
            row.day.changed.connect(self._settle)
            row.wanted.toggled.connect(self._settle)
            row.face_chosen.connect(self._settle)
        self._settle()

    @property
    def drafts(self) -> list["VisitDraft"]:
        return [row.draft for row in self.rows if row.wanted.isChecked()]

    def accept(self) -> None:
        remember(score_first=self.score_first.isChecked())
        for seen in (draft.seen for draft in self.drafts):  # someone has now checked the poses
            seen.photos = [replace(p, shot=replace(p.shot, guessed=False)) for p in seen.photos]
        super().accept()

    def _mirror_all(self, mirrored: bool) -> None:
        for row in self.rows:
            row.mirrored.setChecked(mirrored)

    def _settle(self) -> None:
        """Enables the button only once every visit has its face and a day of its own. The order of
        visits decides between "better" and "worse", so it is never guessed."""
        wanted = [row for row in self.rows if row.wanted.isChecked()]
        days, fault = [row.day.understood for row in wanted], ""
        if any(row.draft.asks_face for row in wanted):
            fault = "Say which face is the patient's."
        elif None in days:
            fault = "Not all of them say when they were taken: type the day."
        elif any(days.count(row.day.understood) > 1 for row in self._asked if row in wanted):
            fault = "Two visits have the same day: give each its own."
        self.fault.say(fault, theme.FLAG)
        self.yes.setEnabled(bool(wanted) and not fault)


def _known_face(patient: Patient) -> Photo | None:
    for folder in reversed(sessions_of(patient)):
        with suppress(HemifaceError):
            kept = (
                [photo for photo in photos_of(folder) if photo.jpeg]
                if (folder / PICTURES).is_dir()
                else []
            )
            if kept:
                return min(kept, key=lambda photo: photo.shot.pose != "rest")
    return None


def take_in(parent: QWidget, paths: Sequence[Path], patient: Patient) -> list[Path] | None:
    """The sessions that were made, or None if nothing was tried."""

    def work(progress: Progress) -> list["VisitDraft"]:
        from hemiface.clinic.intake.adding import inspect_drafts  # slow to load

        return inspect_drafts(sort_visits(paths), progress)

    if not (drafts := run_job(parent, "Looking at the faces", work)):
        return None
    form = IntakeForm(parent, drafts, patient, left_over(paths, drafts))
    accepted, drafts, video = form.exec(), form.drafts, form.video.isChecked()
    form.deleteLater()
    if not accepted:
        return None

    def keep(progress: Progress) -> "AddedVisits":
        from hemiface.clinic.intake.adding import add_visits

        return add_visits(drafts, patient, video, progress)

    if (kept := run_job(parent, "Adding the visits", keep)) is None:
        return []
    if kept.problems:
        more = len(kept.problems) - _MOST_PROBLEMS
        lines = [*kept.problems[:_MOST_PROBLEMS], *[f"And {more} more."] * (more > 0)]
        show_message(
            parent,
            "Not all could be used" if kept.sessions else "Nothing was added",
            "\n\n".join(lines),
        )
    return kept.sessions
