"""The screen of the patient's own computer."""

import os
import re
from unittest.mock import patch

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QWidget

from hemiface.assets import DEMO_CLIP
from hemiface.language import NAMES
from hemiface.live.capture.devices import Device
from hemiface.practice.storage.practice import programme_path, save_programme
from hemiface.practice.storage.programme_file import starter
from hemiface.practice.ui import pack_actions
from hemiface.store import at_home
from hemiface.store.packs.packing import pack
from hemiface.store.packs.passphrase import new_passphrase
from hemiface.store.patients import add_patient
from hemiface.store.preferences import load_preferences
from tests.running import until

CAMERA = Device(0, "Webcam", "usb-1", str(DEMO_CLIP))


@pytest.fixture
def window(qt, monkeypatch):
    from hemiface.practice.ui.at_home.window import PatientWindow
    from hemiface.screens.application import translate_qt

    monkeypatch.setattr("hemiface.live.capture.devices.list_cameras", lambda: [CAMERA])
    add_patient("P1", "right")
    save_programme(programme_path("P1"), starter("flaccid"))
    at_home.save_home_settings("P1", at_home.HomeSettings("en", "0632 960 481"))
    at_home.set_owner(owner := at_home.Owner("P1"))
    with patch.dict(os.environ):
        shown = PatientWindow(owner)
        shown.show()
        yield shown
        shown.close()
    translate_qt()


def wait(qt, condition):
    return until(lambda: (qt.processEvents(), condition())[1])


def words_in(window):
    shown = [each for each in window.findChildren(QWidget) if each.isVisible()]
    return " | ".join(
        each.text() if isinstance(each, QAbstractButton) else each.accessibleName()
        for each in shown
    )


def test_it_says_when_to_ring_shows_no_grade_and_fits_in_every_language(qt, window):
    wait(qt, lambda: window.today.value)
    words = words_in(window)
    for wanted in (
        "Today: 0 of 2",
        "red or painful",
        "emergency services",
        "0632 960 481",
        "0 days",
    ):
        assert wanted in words
    assert not re.search("(?i)grade|delete|remove", words)
    starts = set()
    for index in range(len(NAMES)):
        window.language.setCurrentIndex(index)
        window.language.activated.emit(index)
        qt.processEvents()
        starts.add(window.send.text())
        assert window.minimumSizeHint().width() <= 1280 and window.minimumSizeHint().height() <= 660
    assert len(starts) == len(NAMES)
    assert (at_home.language_for("P1"), at_home.home_settings("P1").language) == ("de", "en")


def test_a_camera_is_checked_for_mirroring_before_the_first_practice(qt, window, monkeypatch):
    started = []

    class Started:
        status = None

        def __init__(self, arguments, _ready):
            started.append(arguments)

    def answer():
        check = qt.activeModalWidget()
        wait(qt, check.mirror.isEnabled)
        assert not check.yes.isEnabled()
        check.mirror.click()
        check.yes.click()

    monkeypatch.setattr("hemiface.practice.ui.at_home.window.DetachedCommand", Started)
    monkeypatch.setattr("hemiface.practice.ui.at_home.camera.COUNT_S", 0.01)
    QTimer.singleShot(0, answer)
    window.start.click()
    assert load_preferences().mirrors == {"usb-1": True}
    assert started == [["exercise", "--patient=P1", "--affected=right", "--", CAMERA.source]]
    assert not window.start.isEnabled()


def test_enter_alone_makes_an_empty_computer_the_patients_own(qt, monkeypatch, tmp_path):
    add_patient("P1", "right")
    save_programme(programme_path("P1"), starter("flaccid"))
    pack(sent := tmp_path / "sent.hemiface", passphrase := new_passphrase(), "P1", home=True)
    monkeypatch.setenv("HEMIFACE_HOME", str(tmp_path / "theirs"))
    monkeypatch.setattr(pack_actions, "choose_file", lambda *_: sent)
    monkeypatch.setattr(pack_actions, "_ask_passphrase", lambda *_: passphrase)

    def press_enter():
        dialog = qt.activeModalWidget()
        if dialog and any("I am" in each.text() for each in dialog.findChildren(QAbstractButton)):
            QTest.keyClick(dialog, Qt.Key.Key_Return)

    timer = QTimer(interval=10, timeout=press_enter)
    timer.start()
    unpacked = pack_actions.receive(QWidget())
    timer.stop()
    assert unpacked.own_computer and at_home.is_owner("P1")
