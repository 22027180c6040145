"""The form in which a therapist sets a programme."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QListWidget

from hemiface.errors import HemifaceError
from hemiface.language import in_language
from hemiface.live.plan import Plan
from hemiface.practice.logic import targets
from hemiface.practice.logic.programme import (
    LONGEST_NAME,
    LONGEST_WORDS,
    MOST_EXERCISES,
    TIMES_A_DAY,
    Exercise,
    Item,
    Programme,
    Step,
    plain_exercise,
    quiet_field,
)
from hemiface.practice.logic.progress import Trend
from hemiface.practice.logic.repetition import Repetition
from hemiface.practice.logic.targets import Suggestion
from hemiface.practice.storage.practice import programme_path, read_trends, save_programme
from hemiface.practice.storage.programme_file import STARTERS, read_programme, starter
from hemiface.practice.storage.step_media import media_folder
from hemiface.practice.ui import pack_actions
from hemiface.practice.ui.fields import ExerciseFields, StepFields
from hemiface.practice.ui.language_choice import LanguageChoice
from hemiface.practice.ui.notice import Notice
from hemiface.practice.ui.trial import Trial
from hemiface.practice.words import TITLES, title_of
from hemiface.screens.controls import Button
from hemiface.screens.dialogs import confirm
from hemiface.screens.forms import Choice, Field, Tick
from hemiface.screens.jobs import Background
from hemiface.screens.layout import across, card, down, labelled
from hemiface.screens.pages import Page
from hemiface.store import at_home, holdings
from hemiface.store.at_home import HomeSettings
from hemiface.store.patients import side_of
from hemiface.store.places import patient_folder
from hemiface.vocabulary import Side

_SIDES: dict[str, Side | None] = {"Not set": None, "Left": "left", "Right": "right"}
_TIMES: dict[str, object] = {
    {1: "Once a day", 2: "Twice a day"}.get(count, f"{count} times a day"): count
    for count in range(TIMES_A_DAY[0], TIMES_A_DAY[1] + 1)
}
_NO_DRILLS = (
    "A face that does not move yet gets timed steps, and no drills. Choose a starter, or add."
)
_NO_TRIAL = "For a trial, first choose a camera on the Camera page, and check its sides."


class ProgrammePage(Page):
    """The form that edits `present`, or a new programme, and saves it at `path`.

    `camera` is for trials, and none is offered unless it names a source.
    """

    def __init__(
        self, path: Path, present: Programme | None, patient: str = "", camera: Plan | None = None
    ) -> None:
        super().__init__(f"Programme for {patient}" if patient else "Programme")
        self.held.enter_context(holdings.using(patient))
        self.held.callback(lambda: self.trial.cancel() if self.trial else None)
        self._path, self._camera = path, camera or Plan("")
        self._patient = patient
        self._own = own = bool(patient) and path == programme_path(patient)
        self._known_side = self._camera.settings.affected or (side_of(patient) if own else None)
        self._where = f"Saved. {patient} practises this from now on." if own else f"Saved as {path}"
        self._items: list[Item] = []
        self._trends: list[Trend] = []
        self.trial: Trial | None = None
        self._trial_language = ExitStack()

        self.name = Field("The programme's name", longest=LONGEST_NAME)
        self.side = Choice("Affected side", dict(_SIDES))
        self.drawn = Tick("Start with a drawn face")
        self.times = Choice("How often", _TIMES)
        settings = at_home.readable_settings(patient) if own else HomeSettings()
        self.language = LanguageChoice("The patient's language", settings.language)
        phone = settings.clinic_phone or at_home.usual_phone()
        self.phone = Field("The clinic's phone number", phone, at_home.LONGEST_PHONE)
        self._starters = [starter(name) for name in STARTERS]
        self.starters = Choice(
            "Starter", {"Use a starter": None, **{s.name: s for s in self._starters}}
        )
        self.starters.activated.connect(self._use_starter)
        self.list = QListWidget()
        self.list.setAccessibleName("Exercises")
        self.list.currentRowChanged.connect(self._select)
        self.add, self.remove = Button("Add an exercise", self._add), Button("Remove", self._remove)
        self.add_step = Button(
            "Add a step", self._add_step, tip="Massage, a stretch, relaxation or eye care"
        )
        self.up = Button("Move up", self._move_up)
        self.step_fields = StepFields(media_folder(path))
        self.step_fields.changed.connect(lambda: self._change(self.step_fields.step))
        self.sheet, self.send = (
            Button("Print a sheet", self._print),
            Button("Send home", self._send),
        )
        self.fields = ExerciseFields()
        self.fields.changed.connect(lambda: self._change(self.fields.exercise))
        self.try_out = Button("Set targets from a trial", self._start_trial)
        self.try_out.setEnabled(bool(self._camera.source))
        self.use = Button("Use the suggestion", self._use_suggestions)
        self.advice, self.notice = Notice(), Notice()
        self.save = Button("Save", self._save, "Ctrl+S", primary=True)
        self._lay_out()

        present = present or Programme("Practice", ())
        self.side.choose(present.affected or self._known_side)
        self.send.setVisible(own)
        self.drawn.setChecked(present.drawn_face)
        self._take(present)
        self._saved, self._saved_settings = self.programme, self.settings
        Background(self, self._know).ask(partial(read_trends, patient_folder(patient)))

    @property
    def programme(self) -> Programme:
        side = list(_SIDES.values())[self.side.currentIndex()]
        name = self.name.text().strip() or "Practice"
        times = TIMES_A_DAY[0] + self.times.currentIndex()
        empty = Programme(name, (), side, drawn_face=self.drawn.isChecked(), times_a_day=times)
        return empty.with_items(self._items)

    @property
    def settings(self) -> HomeSettings:
        return HomeSettings(self.language.language, self.phone.text().strip())

    def may_leave(self) -> bool:
        self.setFocus()  # a number that is still being typed is taken when it loses the focus
        question = ("Leave without saving?", "Your changes will be lost.", "Leave", "Stay")
        saved = (self.programme, self.settings) == (self._saved, self._saved_settings)
        return saved or confirm(self, *question)

    def _lay_out(self) -> None:
        buttons = across(self.add, self.add_step, gap_px=6), across(self.up, self.remove, gap_px=6)
        left = card(self.starters, self.list, *buttons, title="Exercises and steps, in order")
        left.setFixedWidth(340)
        self._tools = across(self.try_out, self.use, (self.advice, 1))
        self._editor = card(self.fields, (self.step_fields, 9), None, self._tools)
        about = across(
            (labelled("Name", self.name), 3),
            labelled("Affected side", self.side),
            labelled("How often", self.times),
            labelled("Their language", self.language),
            (labelled("The clinic's number", self.phone), 2),
            labelled("", self.drawn),
        )
        body = down(about, (across(left, (self._editor, 1)), 1))
        self.lay_out(body, (self.notice, 2), self.sheet, self.send, main=self.save)

    def _take(self, programme: Programme) -> None:
        self.name.setText(programme.name)
        self.times.choose(programme.times_a_day)
        self._items = list(programme.items)
        self._relist(0)

    def _use_starter(self, index: int) -> None:
        self.starters.setCurrentIndex(0)
        question = ("Replace the exercises?", "The starter's take their place.", "Replace", "Keep")
        if index and (not self._items or confirm(self, *question)):
            self._take(self._starters[index - 1])

    @property
    def _chosen(self) -> Item | None:
        row = self.list.currentRow()
        return self._items[row] if 0 <= row < len(self._items) else None

    def _relist(self, row: int) -> None:
        self.list.clear()
        self.list.addItems([_brief(item) for item in self._items])
        self.list.setCurrentRow(min(row, len(self._items) - 1))
        self._select()
        self.notice.show_text("" if self._items else _NO_DRILLS)

    def _select(self) -> None:
        item = self._chosen
        self._editor.setEnabled(item is not None)
        self.step_fields.setVisible(False)  # first, or the window would grow to hold both
        self.fields.setVisible(isinstance(item, Exercise))
        self._tools.setVisible(isinstance(item, Exercise))
        self.step_fields.setVisible(isinstance(item, Step))
        self.remove.setEnabled(item is not None)
        self.up.setEnabled(self.list.currentRow() > 0)
        for button in (self.add, self.add_step):
            button.setEnabled(len(self._items) < MOST_EXERCISES)
        if isinstance(item, Step):
            self.step_fields.fill(item)
        elif item:
            self.fields.fill(item)
        self._advise()

    def _add(self) -> None:
        self._items.append(plain_exercise("smile_closed"))
        self._relist(len(self._items) - 1)

    def _add_step(self) -> None:
        self._items.append(Step("massage"))
        self._relist(len(self._items) - 1)

    def _remove(self) -> None:
        del self._items[row := self.list.currentRow()]
        self._relist(row)

    def _move_up(self) -> None:
        row = self.list.currentRow()
        self._items.insert(row - 1, self._items.pop(row))
        self._relist(row - 1)

    def _change(self, item: Item) -> None:
        self._items[self.list.currentRow()] = item
        self.list.currentItem().setText(_brief(item))
        self.notice.show_text(self._mistake(), wrong=True)
        self._advise()

    def _mistake(self) -> str:
        for number, item in enumerate(self._items, 1):
            if isinstance(item, Step):
                if len(item.words) > LONGEST_WORDS:
                    return f"Step {number}: its words are over {LONGEST_WORDS} characters."
            elif mistake := item.mistake():
                field = {"ceiling_mm": "the ceiling", "both_sides": '"Both sides must reach it"'}
                return f"Exercise {number}: {field[mistake[0]]} {mistake[1]}."
        return ""

    def _know(self, found: tuple[list[Trend], list[str]]) -> None:
        self._trends, _ = found
        self._advise()

    def _suggestions(self) -> list[Suggestion]:
        if not isinstance(exercise := self._chosen, Exercise):
            return []
        present_mm = exercise.tolerances_mm
        return [
            replace(each, present_mm=present_mm[each.region])
            for trend in self._trends
            for each in trend.suggestions
            if trend.movement == exercise.movement
            # The therapist may have tightened it since the last practice.
            and each.next_mm <= targets.LOOSEST_STEP * present_mm.get(each.region, 0) + 1e-6
        ]

    def _advise(self) -> None:
        offers = [each for each in self._suggestions() if each.next_mm != each.present_mm]
        self.use.setVisible(bool(offers))
        advice = " ".join(each.describe() for each in offers)
        self.advice.show_text(advice or ("" if self._camera.source else _NO_TRIAL))

    def _use_suggestions(self) -> None:
        changes = {quiet_field(each.region): each.next_mm for each in self._suggestions()}
        self._change(replace(self.fields.exercise, **changes))
        self._select()

    def _start_trial(self) -> None:
        trial = self.programme.with_items([targets.trial_of(self.fields.exercise)])
        self._trial_language.enter_context(in_language(self.language.language))
        self.trial = Trial(self, self._camera, trial)
        self.trial.ended.connect(self._end_trial)
        self.setEnabled(False)
        self.notice.show_text(f"Ask for {targets.TRIAL_REPETITIONS} small, comfortable movements.")
        self.trial.start()

    def _end_trial(self, outcome: tuple[Repetition, ...] | HemifaceError) -> None:
        self.trial = None
        self._trial_language.close()
        self.setEnabled(True)
        try:
            if isinstance(outcome, HemifaceError):
                raise outcome
            self._change(targets.from_trial(self.fields.exercise, outcome))
        except HemifaceError as error:
            self.notice.show_text(str(error), wrong=True)
        else:
            self._select()
            self.notice.show_text(
                f"Set from {len(outcome)} trial movements. Check them, then save."
            )

    def _sound(self) -> bool:
        """Whether the programme can be used. A side that is not the patient's is asked about."""
        self.save.setFocus()
        if mistake := self._mistake():
            self.notice.show_text(f"Not saved. {mistake}", wrong=True)
            return False
        side, known = self.programme.affected, self._known_side
        if side and known and side != known:
            title = "The programme is for the other side"
            detail = (
                f"It says {side}, but the patient's affected side is on record as {known}. "
                "If the record is wrong, correct it on the patient's page."
            )
            if not confirm(self, title, detail, f"Make it {known}", "Go back"):
                self.notice.show_text(f"Not saved. {title}.", wrong=True)
                return False
            self.side.choose(known)
        return True

    def _save(self) -> bool:
        if not self._sound():
            return False
        try:
            save_programme(self._path, self.programme)
            if self._own:
                at_home.save_home_settings(self._patient, self.settings)
        except HemifaceError as error:
            self.notice.show_text(str(error), wrong=True)
            return False
        self._saved, self._saved_settings = self.programme, self.settings
        self.notice.show_text(self._where)
        return True

    def _ready_for_home(self) -> bool:
        if not self._items:
            self.notice.show_text("Add an exercise or a step first.", wrong=True)
        elif not self.settings.clinic_phone:
            self.notice.show_text(
                "Give the clinic's number first: the patient is told to ring it.", True
            )
            self.phone.setFocus()
        return bool(self._items and self.settings.clinic_phone)

    def _send(self) -> None:
        if self._ready_for_home() and self._save():
            pack_actions.send(self, self._patient, home=True)

    def _print(self) -> None:
        """Saves the programme as well as printing it, so that the paper and the record agree."""
        if self._ready_for_home() and self._save():
            about = (self._patient, self.settings.clinic_phone, media_folder(self._path))
            pack_actions.save_sheet(self, self.programme, *about, self.language.language)


def programme_page(patient: str, camera: Plan, path: Path | None = None) -> ProgrammePage:
    """On the patient's own programme, unless `path` names another."""
    path = path or programme_path(patient)
    return ProgrammePage(path, read_programme(path) if path.exists() else None, patient, camera)


def _brief(item: Item) -> str:
    if isinstance(item, Step):
        return f"{title_of(item)}\n{item.duration_s:g} s, not judged by the camera"
    quiet = ", ".join(item.tolerances_mm)
    detail = f"{item.repetitions} × {item.hold_s:g} s" + (f"; quiet {quiet}" if quiet else "")
    return f"{TITLES[item.movement]}\n{detail}"
