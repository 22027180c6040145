"""The start screen in this process, with cameras that exist only in its listing."""

import sys
import threading
import time
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLabel

from hemiface.app.ui import running_commands, source, window
from hemiface.clinic.history import PatientRecord
from hemiface.clinic.intake.files import VisitDraft
from hemiface.clinic.ui.intake import IntakeForm
from hemiface.screens import mirror_check, theme
from hemiface.store.patients import DEMO, Patient, add_patient, list_patients, sessions_of
from hemiface.store.preferences import camera_mirrors, load_preferences, remember
from tests.running import until
from tools.samples.practice_weeks import write_weeks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="lists cameras from sysfs")


class Stage:
    def __init__(self, app):
        self.app, self.story, self.started, self.home = app, [], [], None

    def open(self):
        self.home = window.HomeWindow()
        self.home.show()
        self.wait(lambda: self.home.source.source and not self.home.people._loading.busy)
        return self.home

    def wait(self, condition):
        return until(lambda: self.app.processEvents() or condition())

    def answering(self, action, *steps):
        """Does `action`, and gives each step the dialog that is up until the step returns true."""
        steps, deadline_s = list(steps), time.monotonic() + 60

        def take_step():
            if dialog := self.app.activeModalWidget():
                if not steps or time.monotonic() > deadline_s:
                    dialog.done(0)
                elif steps[0](dialog):
                    steps.pop(0)

        timer = QTimer(interval=10, timeout=take_step)
        timer.start()
        action()
        self.wait(lambda: not steps or time.monotonic() > deadline_s)
        timer.stop()
        assert not steps


def press(name):
    def step(dialog):
        button = getattr(dialog, name)
        return button.isEnabled() and not button.click()

    return step


def saying(words):
    def step(dialog):
        shown = " ".join(label.text() for label in dialog.findChildren(QLabel))
        return words in shown and not dialog.reject()

    return step


@pytest.fixture
def stage(qt, sockets, monkeypatch):
    made = Stage(qt)

    class Finder:
        problem, picture = "", np.zeros((36, 64, 3), np.uint8)

        def __init__(self, name):
            self.name = name
            made.story.append(f"open {name}")

        def stop(self):
            made.story.append(f"stop {self.name}")

        def wait(self):
            made.story.append(f"free {self.name}")

    monkeypatch.setattr(source, "Viewfinder", Finder)
    monkeypatch.setattr(mirror_check, "COUNT_S", 0.05)
    remember(patient=add_patient("-Zq 1", "right").code)
    yield made
    if made.home:
        made.home.close()
        made.home.deleteLater()


@pytest.fixture
def held(stage, monkeypatch):
    """Commands that start nothing, and end when they are told."""

    class DetachedCommand:
        status, message, failed = None, "", False

        def __init__(self, arguments, ready):
            ready()
            self.arguments = arguments
            stage.story.append("run")
            stage.started.append(self)

    monkeypatch.setattr(running_commands, "DetachedCommand", DetachedCommand)
    return stage.started


@pytest.mark.parametrize(("drawing", "mirrored"), [("plain", False), ("mirror", True)])
def test_a_new_camera_is_checked_once_and_let_go(stage, sockets, held, drawing, mirrored):
    sockets.plug(2, "Desk Cam")
    home = stage.open()
    examine = home.start.tiles["Examine"].click
    stage.answering(examine, press("no"))
    assert not held
    stage.answering(examine, press(drawing), press("yes"))
    options = ["--patient=-Zq 1", "--affected=right", *["--mirrored"] * mirrored]
    assert held[0].arguments == ["exam", *options, "--", "2"]
    assert camera_mirrors("2") is mirrored
    assert stage.story == ["open 2", "stop 2", "free 2", "run"]
    stage.answering(home.start.tiles["Monitor"].click, saying("camera is in use"))
    held[0].status = 0
    stage.wait(lambda: stage.story[-1] == "open 2")
    other = "plain" if mirrored else "mirror"
    stage.answering(home.source.check.click, press(other), press("yes"))
    assert camera_mirrors("2") is not mirrored


def test_the_check_shows_which_drawing_was_pressed_until_it_starts_again(stage):
    finder = source.Viewfinder("0")
    check = mirror_check.MirrorCheck(stage.open(), "Desk Cam", lambda: finder)
    stage.wait(check.plain.isEnabled)
    for button, lit in ((check.mirror, [False, True]), *[(check.plain, [True, False])] * 2):
        button.click()
        assert [check.plain.isChecked(), check.mirror.isChecked()] == lit
    check.again.click()
    assert not (check.plain.isChecked() or check.yes.isEnabled())


def test_the_camera_is_remembered_by_name_and_no_other_steps_in_for_it(stage, sockets):
    sockets.plug(0, "Laptop")
    sockets.plug(2, "Bed Cam")
    stage.open().source.choice.activated.emit(1)
    stage.home.close()
    assert stage.story[-1] == "stop 2"
    home = stage.open()
    assert (home.source.source.name, home.people.patient.code) == ("Bed Cam", "-Zq 1")
    sockets.unplug(2)
    home.source._list()
    stage.wait(lambda: home.source.source is None)
    assert "unplugged" in home.source.preview.value
    sockets.plug(4, "Bed Cam")
    stage.wait(lambda: home.source._list() or home.source.source)
    assert home.source.source.argument == "4"


def test_the_demos_record_and_real_ones_are_never_mixed(stage, held):
    home = stage.open()
    home.start.tiles["Examine"].click()
    assert held[0].arguments[:3] == ["exam", f"--patient={DEMO.code}", "--affected=left"]
    home.source.use_file(Path("someone.mp4"))
    stage.answering(home.start.tiles["Examine"].click, saying("Which patient?"))
    assert len(held) == 1


def test_a_trial_gets_neither_the_demo_nor_a_camera_that_is_not_checked(stage, sockets, held):
    sockets.plug(0, "Desk Cam")
    home = stage.open()
    real = home.people.patient

    def trial_of(patient, choice):
        home.source.choice.activated.emit(choice)
        home.start.set_programme(patient)
        held[-1].status = 0
        stage.wait(lambda: not home.running.launches)
        return held[-1].arguments[3:]

    camera, demo = 0, 1
    assert trial_of(real, demo) == trial_of(real, camera) == ["--source="]
    stage.answering(home.source.check.click, press("mirror"), press("yes"))
    assert trial_of(real, camera) == ["--mirrored", "--source=0"]
    assert trial_of(real, demo) == trial_of(DEMO, camera) == ["--source="]
    assert trial_of(DEMO, demo) == [f"--source={source.DEMO.argument}"]


def test_a_screen_that_fails_says_why(stage, tmp_path, run_dir):
    (tmp_path / "cut.mp4").write_bytes(b"")
    home = stage.open()
    home.source.use_file(tmp_path / "cut.mp4")
    stage.answering(home.start.tiles["Monitor"].click, saying("cut.mp4 is empty: copy it again"))
    assert not home.running.launches


def test_deleting_asks_first(stage, held):
    kept, gone = write_weeks("-Zq 1", 2)
    home = stage.open()
    home.people.open.click()
    stage.wait(lambda: home.patient.entries)
    buttons, patient = home.patient.buttons, home.patient.patient
    stage.answering(buttons["Delete"].click, lambda d: not QTest.keyClick(d, Qt.Key.Key_Return))
    assert sessions_of(patient) == [kept, gone]
    stage.answering(buttons["Delete"].click, press("yes"))
    stage.wait(lambda: sessions_of(patient) == [kept] and len(home.patient.entries) == 1)
    buttons["Trend of each exercise"].click()
    stage.answering(buttons["Delete the patient"].click, saying("in use"))
    held[0].status = 0
    stage.wait(lambda: not home.running.launches)
    stage.answering(buttons["Delete the patient"].click, press("yes"))
    stage.wait(lambda: home.pages.currentWidget() is home.start and not home.people.rows.count())
    assert (list_patients(), load_preferences().patient) == (([], []), "")


def test_the_window_goes_on_while_a_record_is_read(stage, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(
        "hemiface.app.ui.patient_page.read_record", lambda _: release.wait() and PatientRecord()
    )
    home = stage.open()
    home.people.open.click()
    assert home.patient.rows.empty == "Reading the sessions"
    release.set()
    stage.wait(lambda: home.patient.rows.empty == "No sessions yet.")


def test_dropped_files_are_copied_from_and_go_to_the_chosen_patient(stage, monkeypatch, tmp_path):
    taken = []
    monkeypatch.setattr(window, "take_in", lambda _, *what: taken.append(what))
    home, carried = stage.open(), QMimeData()
    carried.setUrls([QUrl.fromLocalFile(tmp_path / "a #1.jpg"), QUrl("about:blank")])
    how = (Qt.DropAction.MoveAction | Qt.DropAction.CopyAction, carried, Qt.MouseButton.LeftButton)
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(9, 9), *how, Qt.KeyboardModifier.ShiftModifier)
        stage.app.sendEvent(home, event)
        assert event.isAccepted()
        assert event.dropAction() == Qt.DropAction.CopyAction
    assert stage.wait(lambda: taken) == [([tmp_path / "a #1.jpg"], Patient("-Zq 1", "right"))]


def test_undated_visits_must_be_put_in_order(stage):
    drafts = [
        VisitDraft(Path(n), "photos", {Path(n, "rest.jpg"): None}) for n in ("after", "before")
    ]
    form = IntakeForm(stage.open(), drafts, Patient("A"))

    def choose(row, day):
        row.day.clear()
        QTest.keyClicks(row.day, day)
        row.day.editingFinished.emit()

    for row in form.rows:
        assert not form.yes.isEnabled()
        choose(row, "9 June 2025")
    assert "same day" in form.fault.text()
    choose(form.rows[1], "2025-03-03")
    assert form.yes.isEnabled()
    assert [draft.when for draft in form.drafts] == [date(2025, 6, 9), date(2025, 3, 3)]


def test_every_page_fits_a_dense_laptop_and_can_be_worked_by_key(stage, sockets):
    sockets.plug(0, "A camera with a name that goes on for a very long way indeed")
    home = stage.open()
    for number in range(home.pages.count()):
        home._turn_to(page := home.pages.widget(number))
        stage.app.processEvents()
        least = home.minimumSizeHint()
        assert least.width() <= 960, page  # 1920×1080 at a scale of 2, less the title bar
        assert least.height() <= 510, page
        for button in filter(QAbstractButton.isVisible, home.findChildren(QAbstractButton)):
            assert button.height() >= theme.CONTROL_PX
            assert button.focusPolicy() & Qt.FocusPolicy.TabFocus
