"""Photos and videos that were dropped or picked: whose face they show, in what, and of when."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from hemiface.clinic import words
from hemiface.clinic.intake.adding import add_visits, choose_face, inspect_drafts
from hemiface.clinic.intake.files import VisitDraft, left_over, sort_visits
from hemiface.clinic.logic.from_photos import conflicts
from hemiface.clinic.logic.photos import Photo
from hemiface.clinic.storage.photos import photos_of
from hemiface.clinic.ui.captions import code_of, side_of
from hemiface.clinic.ui.faces import Faces, Thumbnail
from hemiface.clinic.ui.photo_editor import PhotoEditor
from hemiface.clinic.ui.portrait import Portrait
from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.controls import Button, Text
from hemiface.screens.dialogs import Question, ask, show_message
from hemiface.screens.forms import DayField, Tick
from hemiface.screens.jobs import run_job
from hemiface.screens.layout import across, down, fill, scrolling
from hemiface.store.patients import Patient, sessions_of
from hemiface.store.places import PICTURES
from hemiface.store.preferences import load_preferences, remember
from hemiface.store.scales import kept_scale_mm
from hemiface.store.session import Progress
from hemiface.vocabulary import MOVEMENTS, counted

_MOST_PROBLEMS = 5
_CHOICE_PX, _GRID_PX, _GRID_COLUMNS = 64, 72, 13
SCORE_FIRST = "Hide our estimate until I have scored"


class DraftRow(QWidget):
    """One visit to check. The photo of one that is `in_grid` is shown there instead."""

    changed = Signal()

    def __init__(self, draft: VisitDraft, eye_distance_mm: float | None, in_grid: bool) -> None:
        super().__init__()
        self.draft, self._scale_mm, self.in_grid = draft, eye_distance_mm, in_grid
        self.title, self.note, self.faces = Text(size_px=17), Text(size_px=14), Faces("Photos")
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
        work = partial(choose_face, self.draft, number)
        self.draft = run_job(self, "Looking at that face", work) or self.draft
        self._show()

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
        self.faces.show_faces([Thumbnail(each, _caption(each, unposed)) for each in photos])
        self.faces.setVisible(self.wanted.isChecked() and not (draft.asks_face or self.in_grid))
        self.check.setEnabled(bool(photos) and not (draft.video or draft.asks_face))
        for number, button in enumerate(self.choices, 1):
            button.setChecked(number == draft.face)
        self.note.say(" ".join(notes := _doubts(draft)), theme.FLAG)
        self.note.setHidden(not notes)
        self.changed.emit()


def _caption(photo: Photo, unposed: str) -> str:
    shot = photo.shot
    if shot.pose:
        return words.pose(shot.pose) + (" *" if shot.manual else "")
    return unposed if shot.points else "No face"


def _doubts(draft: VisitDraft) -> list[str]:
    notes, shots = draft.seen.errors[:1], draft.seen.shots
    if draft.asks_face:
        notes.append("There are several faces: click the patient's.")
    elif shots and not draft.video and not any(shot.pose for shot in shots):
        notes.append("No pose could be told: press Poses and points.")
    else:
        notes += conflicts(shots)
    return [*notes, *(draft.dating.notes if draft.taken_at else ())]


class IntakeForm(Question):
    """Once it is accepted, every one of `drafts` has its date."""

    def __init__(
        self,
        parent: QWidget | None,
        drafts: Sequence[VisitDraft],
        patient: Patient,
        passed_over: str = "",
    ) -> None:
        scale_mm = kept_scale_mm(patient.code)
        lone = [d for d in drafts if len(d.seen.photos) == 1 and not d.seen.candidates]
        self.rows = [DraftRow(d, scale_mm, len(lone) > 2 and d in lone) for d in drafts]
        self._asked = [row for row in self.rows if row.draft.taken_at is None]
        self._gridded = [row for row in self.rows if row.in_grid]
        self.grid, self._chosen = Faces("Single photos", _GRID_PX, _GRID_COLUMNS), QStackedWidget()
        for row in self._gridded:
            self._chosen.addWidget(row)
        self.grid.pressed.connect(self._choose)
        listed = scrolling(down(*(row for row in self.rows if not row.in_grid), self.grid))
        listed.setMinimumHeight(220)
        self.known = Faces("On record")
        self.known.setFixedWidth(98)
        if known := _known_face(patient):
            self.known.show_faces([Thumbnail(known, "On record")])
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
            across((listed, 1), down(self.known, None) if known else QWidget()),
            self._chosen,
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
        self._chosen.setVisible(bool(self._gridded))
        self._chosen.setFixedHeight(64)
        for row in self.rows:
            row.changed.connect(self._settle)
        self._choose(next((n for n, row in enumerate(self._gridded) if row in self._asked), 0))
        self._settle()

    @property
    def drafts(self) -> list[VisitDraft]:
        return [row.draft for row in self.rows if row.wanted.isChecked()]

    def accept(self) -> None:
        remember(score_first=self.score_first.isChecked())
        for seen in (draft.seen for draft in self.drafts):  # someone has now checked the poses
            seen.photos = [replace(p, shot=replace(p.shot, guessed=False)) for p in seen.photos]
        super().accept()

    def _choose(self, number: int) -> None:
        self.grid.choose(number)
        self._chosen.setCurrentIndex(number)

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
        self.grid.show_faces(list(map(_in_grid, self._gridded)))


def _in_grid(row: DraftRow) -> Thumbnail:
    (photo,), day = row.draft.seen.photos, row.day.understood
    if not row.wanted.isChecked():
        return Thumbnail(photo, "Left out")
    caption = f"{words.day(day) if day else 'Which day?'}\n{_caption(photo, 'No pose')}"
    return Thumbnail(photo, caption, not day or bool(row.note.text()))


def _is_plain(drafts: Sequence[VisitDraft], patient: Patient) -> bool:
    """Whether there is nothing to ask. The visit's own page shows its faces and poses, and can
    correct them; but a face is always held against the one on record before it is added."""
    first = drafts[0]
    if len(drafts) > 1 or first.video or not first.taken_at or _doubts(first):
        return False
    return all(shot.pose for shot in first.seen.shots) and not sessions_of(patient)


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


def take_in(
    parent: QWidget, paths: Sequence[Path], patient: Patient
) -> dict[Path, Sequence[Photo]] | None:
    """The sessions that were made, each with its photos, or None if nothing was tried."""

    def look(progress: Progress) -> list[VisitDraft]:
        return inspect_drafts(sort_visits(paths), progress)

    if not (drafts := run_job(parent, "Looking at the faces", look)):
        return None
    video, passed_over = False, left_over(paths, drafts)
    if passed_over or not _is_plain(drafts, patient):
        if not ask(form := IntakeForm(parent, drafts, patient, passed_over)):
            return None
        drafts, video = form.drafts, form.video.isChecked()
    kept = run_job(parent, "Adding the visits", partial(add_visits, drafts, patient, video))
    if kept is None:
        return {}
    if kept.problems:
        more = len(kept.problems) - _MOST_PROBLEMS
        lines = [*kept.problems[:_MOST_PROBLEMS], *[f"And {more} more."] * (more > 0)]
        show_message(
            parent,
            "Not all could be used" if kept.sessions else "Nothing was added",
            "\n\n".join(lines),
        )
    pairs = zip(kept.sessions, kept.drafts, strict=True)
    return {folder: () if draft.video else draft.seen.photos for folder, draft in pairs}
