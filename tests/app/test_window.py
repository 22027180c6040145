"""The clinic's window in this process, with cameras that exist only in its listing."""

import sys
import threading
import time
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLabel

from hemiface.app.ui import patient_page, running_commands, source, window
from hemiface.bedside.ui.stopped_beds import ending_question
from hemiface.clinic.history import PatientRecord
from hemiface.clinic.intake.adding import add_visits, inspect_drafts
from hemiface.clinic.intake.files import VisitDraft, sort_visits
from hemiface.clinic.logic.treatment import TOXIN, Treatment, injection_at
from hemiface.clinic.storage.treatments import save_treatment
from hemiface.clinic.storage.visits import keep_visit
from hemiface.clinic.ui.intake import IntakeForm
from hemiface.screens import mirror_check, theme
from hemiface.store.own_notes import OwnNote, add_note
from hemiface.store.patients import DEMO, Patient, add_patient, list_patients, sessions_of
from hemiface.store.preferences import camera_mirrors, choose_rater, remember
from tests.clinic.made import examination
from tests.running import until
from tools.samples.phone_photos import weak_patient, write_visit
from tools.samples.practice_weeks import write_weeks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="lists cameras from sysfs")


class Stage:
    def __init__(self, app):
        self.app, self.story, self.started, self.home = app, [], [], None

    def open(self):
        if self.home:
            self.home.close()
        self.home = window.HomeWindow()
        self.home.show()
        self.wait(lambda: self.home.source.source and not self.home.caseload.loading.busy)
        return self.home

    def patient_page(self):
        home = self.open()
        page = home.caseload.open_patient(home.caseload.shown[0])
        self.wait(lambda: not page.loading.busy)
        return page

    def at_camera(self):
        self.patient_page().camera.click()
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
    add_patient("-Zq 1", "right")
    yield made
    if made.home:
        made.home.close()
        made.home.deleteLater()


@pytest.fixture
def held(stage, monkeypatch):
    """Commands that start nothing, and end when they are told."""

    class DetachedCommand:
        status, message, failed = None, "", False

        def __init__(self, arguments, ready, _environment):
            ready()
            self.arguments = arguments
            stage.story.append("run")
            stage.started.append(self)

    monkeypatch.setattr(running_commands, "DetachedCommand", DetachedCommand)
    return stage.started


@pytest.mark.parametrize(("drawing", "mirrored"), [("plain", False), ("mirror", True)])
def test_a_new_camera_is_checked_once_and_let_go(stage, sockets, held, drawing, mirrored):
    sockets.plug(2, "Desk Cam")
    home = stage.at_camera()
    examine = home.camera.tiles["Examine"].click
    stage.answering(examine, press("no"))
    assert not held
    stage.answering(examine, press(drawing), press("yes"))
    options = ["--patient=-Zq 1", "--affected=right", *["--mirrored"] * mirrored]
    assert held[0].arguments == ["exam", *options, "--", "2"]
    assert camera_mirrors("2") is mirrored
    assert stage.story == ["open 2", "stop 2", "free 2", "run"]
    stage.answering(home.camera.tiles["Monitor"].click, saying("camera is in use"))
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
    stage.at_camera().source.choice.activated.emit(1)
    stage.home.close()
    assert stage.story[-1] == "stop 2"
    home = stage.at_camera()
    assert home.source.source.name == "Bed Cam"
    sockets.unplug(2)
    home.source._list()
    stage.wait(lambda: home.source.source is None)
    assert "unplugged" in home.source.preview.value
    sockets.plug(4, "Bed Cam")
    stage.wait(lambda: home.source._list() or home.source.source)
    assert home.source.source.argument == "4"


def test_the_demos_record_and_real_ones_are_never_mixed(stage, held):
    home = stage.at_camera()
    home.camera.tiles["Examine"].click()
    assert held[0].arguments[:3] == ["exam", f"--patient={DEMO.code}", "--affected=left"]
    home.source.use_file(Path("someone.mp4"))
    stage.answering(home.camera.tiles["Examine"].click, saying("Which patient?"))
    assert len(held) == 1


def test_a_trial_gets_neither_the_demo_nor_a_camera_that_is_not_checked(stage, sockets):
    sockets.plug(0, "Desk Cam")
    home = stage.at_camera()
    real = home.camera.patient

    def trial_of(patient, choice):
        home.source.choice.activated.emit(choice)
        home.camera.set_programme(home.camera, patient)
        plan = home.page._camera
        home.page.go_back()
        return plan.source, plan.mirrored

    camera, demo = 0, 1
    assert trial_of(real, demo) == trial_of(real, camera) == ("", False)
    stage.answering(home.source.check.click, press("mirror"), press("yes"))
    assert trial_of(real, camera) == ("0", True)
    assert trial_of(real, demo) == trial_of(DEMO, camera) == ("", False)
    assert trial_of(DEMO, demo) == (source.DEMO.argument, False)


def test_the_camera_is_on_only_on_its_own_page(stage, sockets):
    sockets.plug(0, "Desk Cam")
    page = stage.patient_page()
    assert stage.story == []
    page.camera.click()
    stage.home.page.go_back()
    assert stage.story == ["open 0", "stop 0"]


def test_a_screen_that_fails_says_why(stage, tmp_path, run_dir):
    (tmp_path / "cut.mp4").write_bytes(b"")
    home = stage.at_camera()
    home.source.use_file(tmp_path / "cut.mp4")
    stage.answering(home.camera.tiles["Monitor"].click, saying("cut.mp4 is empty: copy it again"))
    assert not home.running.launches


def test_deleting_asks_first(stage, held):
    kept, gone = write_weeks("-Zq 1", 2)
    page = stage.patient_page()
    home, patient = stage.home, page.patient

    def delete_first():
        page._row_menu(0)[1]["Delete"]()

    def delete_patient():
        page.more.choose("Delete the patient")

    stage.answering(delete_first, lambda d: not QTest.keyClick(d, Qt.Key.Key_Return))
    assert sessions_of(patient) == [kept, gone]
    stage.answering(delete_first, press("yes"))
    stage.wait(lambda: sessions_of(patient) == [kept] and len(page.items) == 1)
    home.running.start(running_commands.Launch("Monitor", ["monitor"], patient))
    stage.answering(delete_patient, saying("in use"))
    held[0].status = 0
    stage.wait(lambda: not home.running.launches and not page.loading.busy)
    stage.answering(delete_patient, press("yes"))
    stage.wait(lambda: home.page is home.caseload and not home.caseload.shown)
    assert list_patients() == ([], [])


def test_the_window_goes_on_while_a_record_is_read(stage, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(patient_page, "read_record", lambda _: release.wait() and PatientRecord())
    home = stage.open()
    page = home.caseload.open_patient(home.caseload.shown[0])
    assert page.rows.empty == "Reading the sessions"
    release.set()
    stage.wait(lambda: page.rows.empty.startswith("No visits yet."))


def test_dropped_files_are_copied_from_and_go_to_the_open_patient(stage, monkeypatch, tmp_path):
    taken = []
    monkeypatch.setattr(patient_page, "take_in", lambda _, *what: taken.append(what))
    home, carried = stage.patient_page().window(), QMimeData()
    carried.setUrls([QUrl.fromLocalFile(tmp_path / "a #1.jpg"), QUrl("about:blank")])
    how = (Qt.DropAction.MoveAction | Qt.DropAction.CopyAction, carried, Qt.MouseButton.LeftButton)
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(9, 9), *how, Qt.KeyboardModifier.ShiftModifier)
        stage.app.sendEvent(home, event)
        assert event.isAccepted()
        assert event.dropAction() == Qt.DropAction.CopyAction
    assert stage.wait(lambda: taken) == [([tmp_path / "a #1.jpg"], Patient("-Zq 1", "right"))]


def test_a_warning_stands_out_at_the_top_until_it_is_acknowledged(stage, shared_data):
    choose_rater("Dr Ito")
    patient = add_patient("Z-9", weak_patient().side)
    write_visit(folder := patient.folder.parent.parent / "in", weak_patient(), datetime(2026, 7, 6))
    add_visits(inspect_drafts(sort_visits([folder])), patient, video=False)
    page = stage.patient_page()
    cases = stage.home.caseload.rows
    assert page.patient == patient
    assert cases.needs == [[("warning", "Warning: an eye does not close")], []]
    page.acknowledge.click()
    stage.wait(lambda: page.warnings.text().startswith("Acknowledged"))
    page.go_back()
    stage.wait(lambda: cases.needs == [[], []])


def test_an_empty_course_asks_for_a_visit_or_for_its_date(stage):
    assert stage.patient_page().charts.text.startswith("Examine them")
    keep_visit(list_patients()[0][0], examination(undated=True))
    assert "undated visit" in stage.patient_page().charts.text


def test_the_caseload_says_what_is_due_and_finds_a_code(stage):
    today = date.today()
    for code, days in (("Early", 5), ("Due", 20)):
        toxin = Treatment(today - timedelta(days), TOXIN, "Toxin", (injection_at(-34, 48, 2.5),))
        save_treatment(add_patient(code, "left").code, toxin)
    add_note("-Zq 1", OwnNote(today, "bad", "none", "<b>sore</b>"))
    page = stage.patient_page()
    assert page.told.text().endswith("reported a red or painful eye; “<b>sore</b>”")
    page.go_back()
    cases = stage.home.caseload
    assert cases.rows.needs == [
        [("warning", "Reports a red or painful eye")],
        [("due", "Check-up due: toxin 20 days ago")],
        [],
    ]
    QTest.keyClicks(cases.search, "ear\r")
    assert stage.home.page.patient.code == "Early"


def test_a_computer_shows_only_what_it_is_used_for(stage):
    remember(uses=("practice",))
    home = stage.at_camera()
    assert [n for n, tile in home.camera.tiles.items() if tile.isVisible()] == [
        "Monitor",
        "Exercise",
    ]
    assert home.caseload.ward.isHidden() and home.pages.every[1].photos.isHidden()


def test_ending_a_bed_from_here_asks_as_the_bed_would(stage, held):
    home = stage.at_camera()
    home.camera.tiles["Bedside"].click()
    end = next(b for b in home.running.findChildren(QAbstractButton) if b.text() == "End it")
    stage.answering(end.click, saying(ending_question(DEMO.code)[0]))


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
    stage.open()
    for turn in (lambda: None, stage.patient_page, stage.at_camera):
        turn()
        stage.app.processEvents()
        assert stage.home.minimumSizeHint().width() <= 1280
        for button in filter(QAbstractButton.isVisible, stage.home.findChildren(QAbstractButton)):
            assert button.height() >= theme.CONTROL_PX
            assert button.focusPolicy() & Qt.FocusPolicy.TabFocus
