"""One bed's screen, on its own machine or opened from the ward."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import inf
from multiprocessing import parent_process
from operator import attrgetter

from msgspec.msgpack import decode
from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from hemiface.bedside import words
from hemiface.bedside.logic import orders
from hemiface.bedside.logic.advisory import NO_PICTURE, Advisory, WatchedPart
from hemiface.bedside.logic.advisory import BedQuestion as Asked
from hemiface.bedside.logic.check import PROMPTS, CheckPrompt
from hemiface.bedside.logic.history import Handover
from hemiface.bedside.ui.following import BedDisplay, Bell, FollowedBed, OutputReport
from hemiface.bedside.ui.forms import MessagesForm, NewPatientForm, NoteForm
from hemiface.bedside.ui.handover import HandoverPage, PastStays
from hemiface.bedside.ui.messenger import NOWHERE, Addresses, Messenger
from hemiface.bedside.ui.night import NightView
from hemiface.bedside.ui.panels import (
    PAUSE_MINUTES,
    AdvisoryRow,
    Attention,
    BedHeadline,
    ButtonChoice,
    Chip,
    PartSwitch,
    PicturePlaceholder,
)
from hemiface.bedside.words import Words
from hemiface.bus.client import Client
from hemiface.bus.messages import Reply, Sample
from hemiface.screens import theme
from hemiface.screens.controls import RIGHT, Button, Line, More, for_fingers
from hemiface.screens.dialogs import ask, confirm
from hemiface.screens.layout import across, card, down, fill
from hemiface.screens.live_window import LiveWindow

_HANDOVER_EVERY_S = 20.0
_REFUSAL_S = 8.0  # a refused order's reason stays up this long
_CHECK_SHOWN_S = 5 * 60.0
_YES: dict[Asked, str] = {
    "same_patient": "Same patient",
    "look": "It is as usual",
    "still_off": "Leave off",
}
_CHECK_WORDS: dict[CheckPrompt | None, str] = {None: "Check", PROMPTS[-1]: "Finish the check"}
_LIMITS = "It sees only the mouth's corners and the eyelids, and cannot exclude a stroke."


class BedScreen(LiveWindow):
    def __init__(
        self,
        bed: FollowedBed,
        bell: Bell,
        messenger: Messenger | None = None,
        back: Callable[[], None] | None = None,
        remove: Callable[[], None] | None = None,
    ) -> None:
        """A ward has its own messenger, and gives the ways `back` to it and to `remove` the bed."""
        super().__init__(bed.client)
        for_fingers(self)
        self.messenger, self._remove = messenger, remove
        self.bed, self.bell, self.shown = bed, bell, bed.shown()
        self.name = Line("", theme.LARGE_PX, bold=True)
        self.note = Line("", 14, theme.FLAG, RIGHT, True)
        self.headline, self.curtain, self.aside = (
            BedHeadline(),
            PicturePlaceholder(Words("")),
            Chip(None),
        )
        self.patient_rows = [AdvisoryRow() for _ in range(3)]
        self.equipment = AdvisoryRow()
        # As the picture has them: the patient's right is on the viewer's left.
        self.parts = [PartSwitch(part, self._switch) for part in ("right_eye", "mouth", "left_eye")]
        self.handover, self.night = HandoverPage(), NightView(self._leave_night)
        self.pause = Button("", self._pause, key="P")
        self.check = Button("Check", self._check, key="C")
        self.page_button = Button("", self._turn_page, key="H")
        self.night_button = Button("Night view", self._enter_night, key="N")
        rare = {
            "New baseline": self._retake,
            "Past stays": self._open_past if bed.local else None,
            "Messages": self._set_messages if messenger else None,
        }
        self.more = More({name: act for name, act in rare.items() if act})
        self.new_patient = Button("New patient", self._new_patient)
        self.leave = (
            Button("Ward", back, key="Esc") if back else Button("Stop watching", self.close)
        )
        self._asked_s = self._refused_s = -inf
        self._refusal = ""
        self._by_day = Qt.WindowState.WindowNoState
        self._lay_out()
        self.page_button.setFocus()  # or a stray Space would switch the right eye off
        self.refresh([])

    def _lay_out(self) -> None:
        self._view = _stack(self.curtain, self.picture.native)
        left = down(self._view, across(*self.parts))
        left.setFixedWidth(500)
        patient = card(*self.patient_rows, filler := QWidget(), title="About the patient")
        filler.setSizePolicy(self.curtain.sizePolicy())
        equipment = card(self.equipment, title="About the equipment")
        equipment.setFixedHeight(128)
        right = down(patient, equipment)
        self._pages = _stack(across(left, right), self.handover)
        often = self.check, self.pause, self.page_button, self.night_button
        bar = across(*often, self.new_patient, self.more, self.leave)
        self.aside.setFixedWidth(380)
        top = across((self.name, 3), self.aside, (self.note, 5))
        for fixed in (top, bar):
            fixed.setFixedHeight(32 if fixed is top else theme.TOUCH_PX + 6)
        day = fill(QWidget(), QVBoxLayout(), (top, self.headline, self._pages, bar), 12)
        self._moods = _stack(day, self.night)
        whole = QVBoxLayout(self)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.addWidget(self._moods)

    def send(self, order: orders.Order) -> None:
        self.client.command(orders.MODE, order, self._answered)

    def refresh(self, samples: list[Sample]) -> None:
        self.shown = shown = self.bed.shown()
        state, now_s = shown.state, time.monotonic()
        idle = shown.lost or state.changing
        self.name.set("   ·   ".join(filter(None, (shown.name, state.patient))))
        self.headline.set(shown.headline)
        self.aside.set(shown.aside)
        self.night.follow(shown, mute=self.bell.speaker.problem is not None)
        notes = ["Recording video"] * (state.recording and not idle)
        mute = self.bell.speaker.problem is not None
        notes += ["No sound here"] * mute
        notes += (words.SHORTFALL_WORDS[s] for s in state.shortfalls if s != "mute" or not mute)
        refused = now_s - self._refused_s < _REFUSAL_S
        self.note.set("  ·  ".join(notes))
        if refused:
            self.aside.set(Words(self._refusal, "", "eye"))
        paused = state.paused_until_s is not None
        pictured = not (idle or paused or state.fault in NO_PICTURE)
        self.curtain.set(shown.watching)
        self._view.setCurrentIndex(pictured)
        self.client.want_pictures(
            pictured and not self._pages.currentIndex() and self.night.isHidden()
        )
        self._list_advisories(shown)
        for part in self.parts:
            part.follow(shown)
        self.pause.say("Resume" if paused else f"Pause {PAUSE_MINUTES} min for care")
        self.page_button.say("Back to live" if self._pages.currentIndex() else "Handover")
        self.check.say(_CHECK_WORDS.get(state.prompt, "Next"))
        self.check.light(state.prompt is not None)
        for button in (self.pause, self.check, self.new_patient):
            button.setEnabled(not idle)
        if state.changing:
            self.handover.set(Handover(0.0), shown)
            self._asked_s = -inf
        elif self.handover.isVisible() and not idle and now_s - self._asked_s > _HANDOVER_EVERY_S:
            self._asked_s = now_s
            self.send(orders.AskHandover())

    def _list_advisories(self, shown: BedDisplay) -> None:
        state, rows = shown.state, iter(self.patient_rows)
        about_patient = [each for each in state.advisories if each.about_patient]
        about_patient.sort(key=lambda each: not each.waiting)
        # The question comes last, so that its button never moves under a finger that has just
        # answered an advisory. Only an unanswered advisory can take its row.
        asked = words.question(state, shown.clock)
        room = max(
            sum(each.waiting for each in about_patient), len(self.patient_rows) - bool(asked)
        )
        # In the order in which they came, so that neither news nor an answer moves a button.
        listed = sorted(about_patient[: min(room, len(self.patient_rows))], key=attrgetter("id"))
        for each, row in zip(listed, rows, strict=False):
            row.set_advisory(each, shown, self.send, self._note)
        if asked and state.question and (spare := next(rows, None)):
            spare.set(asked, *self._answers(state.question), lost=shown.lost)
        if not about_patient and not asked:
            seeing = shown.watching.tone == "calm"
            title = "No advisory" if seeing else "Not known: the patient is not fully watched"
            next(rows).set(Words(title, _LIMITS))
        check = state.check
        if check and state.now_s - check.t_s < _CHECK_SHOWN_S and (spare := next(rows, None)):
            title = f"Check at {shown.clock(check.t_s)}: {words.verdict(check).lower()}"
            spare.set(Words(title, words.measured(check)))
        for row in rows:
            row.hide()
        self._list_equipment(shown)

    def _answers(self, question: Asked) -> list[ButtonChoice]:
        yes = _YES.get(question, "Confirm"), partial(self.send, orders.Confirm(question))
        return [yes, ("New patient", self._new_patient)] if question == "same_patient" else [yes]

    def _list_equipment(self, shown: BedDisplay) -> None:
        state = shown.state
        fault = next((each for each in state.advisories if not each.about_patient), None)
        troubles = {
            "Messages are not getting through": self.messenger.problem if self.messenger else "",
            "Disk trouble": state.warning,
            "Advisories will not sound here": self.bell.speaker.problem,
        }
        if shown.lost and self._remove:
            self.equipment.set(shown.watching, ("Remove from the ward", self._remove))
        elif fault and not shown.lost:
            self.equipment.set_advisory(fault, shown, self.send, self._note)
        elif shown.watching.tone in ("blind", "paused"):
            self.equipment.set(shown.watching)
        elif said := [Words(title, why, "blind") for title, why in troubles.items() if why]:
            self.equipment.set(said[0])
        else:
            self.equipment.set(Words("No advisory", "The camera sees all that is switched on."))

    def _note(self, advisory: Advisory) -> None:
        if ask(form := NoteForm(self, advisory)):
            self.send(form.order)

    def _check(self) -> None:
        self.send(orders.NextPrompt() if self.shown.state.prompt else orders.StartCheck())

    def _switch(self, part: WatchedPart, on: bool) -> None:
        missed = "a droop" if part == "mouth" else "that eye being left open"
        title = f"Stop watching the {words.PART_WORDS[part]}?"
        detail = f"Nobody will be told of {missed}. You will be asked again every two hours."
        if on or confirm(self, title, detail, "Switch it off", "Go on watching"):
            self.send(orders.Switch(part, on))

    def _open_past(self) -> None:
        """Under the headline, so that it never hides an alarm."""
        if earlier := self._pages.widget(2):
            earlier.deleteLater()
        self.past = PastStays()
        self.past.back.hide()
        self._pages.setCurrentIndex(self._pages.addWidget(self.past))

    def _set_messages(self) -> None:
        if self.messenger:
            ask(MessagesForm(self, self.messenger, self.shown.name))

    def _answered(self, reply: Reply) -> None:
        if reply.error:
            self._refusal, self._refused_s = reply.error, time.monotonic()
        elif reply.body:
            with suppress(ValueError):
                self.handover.set(decode(reply.body, type=Handover), self.shown)

    def _pause(self) -> None:
        paused = self.shown.state.paused_until_s is not None
        self.send(orders.Resume() if paused else orders.Pause(PAUSE_MINUTES))

    def _turn_page(self) -> None:
        self._asked_s = -inf
        self._pages.setCurrentIndex(not self._pages.currentIndex())

    def _enter_night(self) -> None:
        self._pages.setCurrentIndex(0)
        self._moods.setCurrentWidget(self.night)
        self.night.setFocus()
        # The title bar and the desktop would light the room.
        self._by_day = self.window().windowState()
        self.window().setWindowState(self._by_day | Qt.WindowState.WindowFullScreen)

    def _leave_night(self) -> None:
        self._moods.setCurrentIndex(0)
        self.night_button.setFocus()
        self.window().setWindowState(self._by_day)

    def _retake(self) -> None:
        detail = "The mouth as it is now becomes the usual one, with any droop that it has."
        if confirm(self, "Take a new baseline?", detail, "Take it", "Keep the old one"):
            self.send(orders.RetakeBaseline())

    def _new_patient(self) -> None:
        if ask(form := NewPatientForm(self, self.shown.state.next_patient)):
            self.send(form.order)


class BedWindow(BedScreen):
    """The window of `hemiface bedside`. Closing it ends the watch. If its command is killed it
    stays, to say so, until the bed is started again."""

    def __init__(
        self, client: Client, bell: Bell | None = None, given: Addresses = NOWHERE
    ) -> None:
        self._messenger = Messenger(client.address.name, given)
        self._outputs, self._left_alone = OutputReport(), False
        self._attention = Attention(self)
        super().__init__(FollowedBed(client), bell or Bell(), self._messenger)

    def refresh(self, samples: list[Sample]) -> None:
        super().refresh(samples)
        self.bell.ring([self.shown])
        self._attention.step([self.shown])
        self._messenger.step({"": self.shown}, time.monotonic())
        self._outputs.send(self.client, self.bell.speaker.problem, self._messenger.problem)
        command = parent_process()
        if self.shown.lost:
            self._left_alone = command is not None and not command.is_alive()
        elif self._left_alone:
            self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        title, detail, _ = words.stopping(self.shown.state)
        answers = "Stop and close", "Go on watching"
        if self._left_alone or confirm(self, title, detail, *answers):
            self.bell.close()
            super().closeEvent(event)
        else:
            event.ignore()


def _stack(*pages: QWidget) -> QStackedWidget:
    stack = QStackedWidget()
    for page in pages:
        stack.addWidget(page)
    return stack
