"""The bed's and the ward's real windows, on replayed beds."""

import re
import time
from contextlib import ExitStack, closing
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from hemiface.bedside.logic import orders
from hemiface.bedside.mode.sides import stream_mirrors
from hemiface.bedside.storage.stay import BedFolder
from hemiface.bedside.ui import bed as bed_screen
from hemiface.bedside.ui import handover as handover_screen
from hemiface.bedside.ui.bed import BedWindow
from hemiface.bedside.ui.following import Bell
from hemiface.bedside.ui.forms import MessagesForm
from hemiface.bedside.ui.handover import PastStays, handover_document
from hemiface.bedside.ui.panels import COLOURS
from hemiface.bedside.ui.sides import check_stream
from hemiface.bedside.ui.stopped_beds import ending_question, expected_beds
from hemiface.bedside.ui.ward import WardWindow
from hemiface.bedside.words import Clock
from hemiface.bus.client import Client
from hemiface.face.analysis.result import Result
from hemiface.live.sound.speaker import Speaker
from hemiface.screens.dialogs import Question
from hemiface.screens.mirror_check import MirrorCheck
from hemiface.screens.paper import pdf
from tests.listening import chimes_in
from tests.nights import FPS, LEFT_DROOP, SHUT, leave_a_droop, results
from tests.running import until
from tests.screens.clipping import ROOMS_PX, clipped
from tools.ward.replay import ReplayedBed
from tools.ward.rig import free_place

WELL, DROOPING = next(results((1, SHUT))), next(results((1, LEFT_DROOP)))
AWAY = Result(0.0)


class Stage:
    def __init__(self, qt, folder, stack):
        self.qt, self.folder, self.stack, self.doing = qt, folder, stack, {}

    def bed(self, name, *spells, baseline=WELL):
        bed = self.stack.enter_context(closing(ReplayedBed(name, self.folder)))
        for result, seconds in ((baseline, 22), *spells):
            self.doing[bed] = result
            for _ in range(seconds * FPS):
                bed.step(result, bed.mode.t_s + 1 / FPS)
        return bed

    def show(self, window):
        self.stack.callback(window.deleteLater)
        self.stack.callback(window.close)
        window.show()
        return window

    def until(self, condition):
        def met():
            for bed, result in self.doing.items():
                bed.step(result, bed.mode.t_s + 0.01)
                bed.serve()
            self.qt.processEvents()
            return condition()

        return until(met)


@pytest.fixture
def stage(qt, run_dir, monkeypatch):
    monkeypatch.setattr(Question, "exec", lambda _: True)
    with ExitStack() as stack:
        yield Stage(qt, run_dir, stack)


def ground(widget):
    return widget.grab().toImage().pixelColor(widget.width() - 10, 40)


def painted(widget, tone):
    return ground(widget) == QColor(COLOURS[tone][0])


def heard(bell):
    return chimes_in(bell.speaker.render(48_000 * 6))


def press(widget):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton)


def bed_window(stage, bed):
    client = stage.stack.enter_context(closing(Client(bed.address)))
    return stage.show(BedWindow(client, Bell(Speaker())))


def test_a_droop_sounds_until_it_is_acknowledged_and_is_in_the_handover(stage):
    window = bed_window(stage, stage.bed("Bed 1", (DROOPING, 14)))
    stage.until(lambda: painted(window.headline, "droop"))
    title, detail, _ = window.headline.value
    assert title == "New left droop"
    assert "Assess now: a stroke is not excluded. Last seen unchanged at " in detail
    assert "alarm" in heard(window.bell)
    press(window.patient_rows[0].first)
    stage.until(lambda: painted(window.headline, "attended"))
    assert heard(window.bell) == []
    press(window.page_button)
    log = window.handover.log
    stage.until(lambda: log.text)
    assert log.blocks[-1].lines[0].text.endswith("Acknowledged: New left droop")
    assert window.width() <= 1366 and window.height() <= 700


def test_neither_a_new_alarm_nor_an_answer_moves_a_row_or_widens_the_window(stage):
    def titles():
        shown = (row.notice.value.title for row in window.patient_rows if row.isVisible())
        return [title.split("  ·  ")[0] for title in shown]

    window = bed_window(stage, bed := stage.bed("Bed 1", (DROOPING, 14)))
    window.resize(*ROOMS_PX[1.5])
    stage.until(lambda: painted(window.headline, "droop"))
    press(window.patient_rows[0].first)
    stage.until(lambda: not window.shown.state.advisories[0].waiting)
    for result in results((150, {"up": (-3, 0), "eye": (6, 6)})):
        stage.doing[bed] = result
        bed.step(result, bed.mode.t_s + 1 / FPS)
    before = stage.until(lambda: len(titles()) == 3 and titles())
    assert before[0] == "New left droop"
    press(window.patient_rows[1].first)
    stage.until(lambda: sum(each.waiting for each in window.shown.state.advisories) == 1)
    assert titles() == before
    assert (clipped(window), window.size().toTuple()) == ([], ROOMS_PX[1.5])


def test_an_alarm_leads_during_a_check_whose_prompt_stays_in_view(stage):
    bed = stage.bed("Bed 1")
    window = bed_window(stage, bed)
    stage.until(lambda: window.headline.value.title == "Watching")
    press(window.check)
    stage.until(lambda: window.headline.value.title.startswith("Say: "))
    assert window.shown.watching.title == "Watching"  # as the handover has it
    stage.doing[bed] = DROOPING
    for _ in range(14 * FPS):
        bed.step(DROOPING, bed.mode.t_s + 1 / FPS)
    stage.until(lambda: painted(window.headline, "droop"))
    assert window.shown.aside.title.startswith("Say: ")
    press(window.patient_rows[0].first)
    stage.until(lambda: window.headline.value.title.startswith("Say: "))


def test_a_window_that_was_covered_is_painted_again(stage):
    window, cover = bed_window(stage, stage.bed("Bed 1", (DROOPING, 14))), QWidget()
    stage.until(lambda: painted(window.headline, "droop"))

    def stale():
        shot = window.screen().grabWindow(0).toImage()
        pixels = np.frombuffer(shot.constBits(), np.uint32)
        return bool((pixels & 0xFFFFFF == 0x00FF00).any())

    cover.setStyleSheet("background: #00ff00")
    cover.setGeometry(window.geometry())
    stage.show(cover)
    stage.until(stale)
    cover.close()
    stage.until(lambda: not stale())


def test_an_assessed_droop_ends_the_set_up_question_and_is_named_once_it_has_gone(stage):
    uneven, worse = (next(results((1, {**SHUT, "up": (0, -mm)}))) for mm in (4, 8))
    window = bed_window(stage, bed := stage.bed("Bed 1", (worse, 14), baseline=uneven))
    droop, question, _ = window.patient_rows
    stage.until(lambda: painted(window.headline, "droop"))
    press(droop.second)
    stage.until(lambda: painted(window.headline, "attended"))
    assert (droop.first.text(), question.first.text()) == ("Acknowledge", "Confirm")
    assert "Their right mouth corner was 4." in question.notice.value.detail
    window.send(orders.Acknowledge(1, "AB", "changed"))
    stage.until(question.isHidden)
    assert window.headline.value.title == "New right droop"
    stage.doing[bed] = uneven
    for _ in range(40 * FPS):
        bed.step(uneven, bed.mode.t_s + 1 / FPS)
    stage.until(lambda: window.headline.value.title == "Watching: right side improved")
    assert window.headline.value.detail.startswith("Earlier: right droop at ")


def test_the_screen_is_calm_only_while_the_bed_is_seen(stage):
    window = bed_window(stage, bed := stage.bed("Bed 1"))

    def says(title, tone):
        stage.until(lambda: window.headline.value.title.startswith(title))
        assert painted(window.headline, tone)

    says("Watching", "calm")
    press(window.pause)
    says("Paused until", "paused")
    assert window.curtain.isVisible()
    press(window.pause)
    says("Watching", "calm")
    press(window.parts[0])
    stage.until(lambda: window.parts[0].reading == "Switched off")
    assert bed.mode.state().off == ("right_eye",)
    stage.doing[bed] = AWAY
    says("Not watching: no face", "blind")
    del stage.doing[bed]
    says("Lost since", "blind")
    assert {part.reading for part in window.parts} == {"Not seen"}


def test_a_stray_space_switches_nothing_off(stage):
    own = bed_window(stage, stage.bed("Bed 1"))
    ward = stage.show(WardWindow((), (), Bell(Speaker())))
    stage.until(lambda: "bed-1" in ward.tiles)
    press(ward.tiles["bed-1"])
    for screen in (own, ward.opened):
        assert screen.window().focusWidget() is screen.page_button
        press(screen.night_button)
        QTest.keyClick(screen.night, Qt.Key.Key_Space)
        assert screen.window().focusWidget() is screen.night_button


def test_the_night_view_is_dark_until_someone_is_needed(stage):
    window = bed_window(stage, bed := stage.bed("Bed 1"))
    press(window.night_button)

    def brightness():
        small = (
            window.night.grab()
            .toImage()
            .scaled(1, 1, mode=Qt.TransformationMode.SmoothTransformation)
        )
        return small.pixelColor(0, 0).value()

    stage.until(lambda: window.shown.headline.title == "Watching")
    assert brightness() < 8
    assert window.isFullScreen()
    for _ in range(14 * FPS):
        bed.step(DROOPING, bed.mode.t_s + 1 / FPS)
    stage.until(lambda: brightness() > 40)
    press(window.night)
    assert window.headline.isVisible()
    assert not window.isFullScreen()


def test_the_ward_puts_the_most_urgent_first_and_acts_on_the_right_bed(stage):
    stage.bed("Bed 10")
    stage.bed("Bed 9")
    stage.bed("Bed 2", (AWAY, 20))
    ill = stage.bed("Bed 30", (DROOPING, 14))
    window = stage.show(WardWindow((), (), Bell(Speaker())))

    def names():
        tiles = sorted(window.tiles.values(), key=lambda tile: (tile.y(), tile.x()))
        return [tile.value.name for tile in tiles]

    stage.until(lambda: names() == ["Bed 30", "Bed 2", "Bed 9", "Bed 10"])
    assert "alarm" in heard(window.bell)
    late = stage.bed("Bed 11")
    stage.until(lambda: "Bed 11" in names())
    del stage.doing[late]
    stage.until(lambda: names()[:2] == ["Bed 30", "Bed 11"])
    assert painted(window.tiles["bed-11"], "blind")

    for _ in range(2):
        press(window.tiles["bed-9"])
        assert window.opened.shown.name == "Bed 9"
        stage.until(lambda: window.strip.value[0].title == "Bed 30: New left droop")
        press(window.opened.leave)

    tile = window.tiles["bed-30"]
    stage.until(lambda: (press(tile.button), not ill.mode.state().advisories[0].waiting)[1])
    stage.until(lambda: names()[0] == "Bed 11")
    assert heard(window.bell) in ([], ["notice"])


def test_a_stale_acknowledgement_is_refused_in_words(stage):
    window = bed_window(stage, stage.bed("Bed 1"))
    window.send(orders.Acknowledge(99))
    stage.until(lambda: window.aside.value and "already cleared" in window.aside.value.title)


def test_a_note_goes_in_the_handover_as_typed_and_that_prints_on_one_page(stage, monkeypatch):
    def fill(form):
        form.initials.setText("AB")
        form.seen.choose("changed")
        form.note.setText("<b>Doctor</b> called")
        return True

    window = bed_window(stage, stage.bed("Bed 1", (DROOPING, 14)))
    stage.until(lambda: painted(window.headline, "droop"))
    with monkeypatch.context() as patch:
        patch.setattr(Question, "exec", fill)
        press(window.patient_rows[0].third)
    press(window.page_button)
    stage.until(lambda: window.handover.log.text)
    logged = "Acknowledged: New left droop (AB). Found changed. <b>Doctor</b> called"
    assert window.handover.log.blocks[-1].lines[0].text.endswith(logged)
    handover = window.handover.handover
    busy = replace(handover, entries=handover.entries * 100)
    assert len(re.findall(rb"/Type /Page\b", pdf(handover_document(busy, window.shown)))) == 1


def test_the_last_patient_s_handover_opens_and_prints_under_its_own_name(stage, monkeypatch):
    leave_a_droop("9", "P-1")
    with closing(BedFolder("Bed 7")) as place:
        place.next_stay(place.stay("9", "P-1"), "P-2")
    page, names = stage.show(PastStays("P-1")), []
    assert (page.stay.count(), "Bed 7   P-1" in page.stay.currentText()) == (1, True)
    assert page.handover.handover.up[0].finding.label == "new_droop"
    assert page.handover.handover.span_s == 15 * 60
    monkeypatch.setattr(handover_screen, "choose_pdf", lambda _, name: names.append(name))
    press(page.handover.print)
    assert re.fullmatch(r"handover-Bed-7-\d\d-\w+-\d{4}-\d\d-\d\d", names[0])
    assert not stage.show(PastStays("P-2")).stay.count()


def test_a_new_alarm_brings_its_window_back(stage):
    window = bed_window(stage, bed := stage.bed("Bed 1"))
    stage.until(lambda: window.shown.headline.title == "Watching")
    window.showMinimized()
    stage.doing[bed] = DROOPING
    for _ in range(14 * FPS):
        bed.step(DROOPING, bed.mode.t_s + 1 / FPS)
    stage.until(lambda: not window.isMinimized() and window.isActiveWindow())


def test_ending_a_bed_names_what_stands_at_it():
    leave_a_droop("9", "P-1")
    assert ending_question("Bed 7")[1].startswith("Still standing: New left droop. The ward will")


def test_one_touch_does_not_switch_the_mouth_off(stage, monkeypatch):
    window = bed_window(stage, bed := stage.bed("Bed 1"))
    stage.until(window.check.isEnabled)
    monkeypatch.setattr(Question, "exec", lambda _: False)
    press(window.parts[1])
    press(window.check)
    stage.until(lambda: window.shown.state.prompt)
    assert bed.mode.state().off == ()


def test_messages_are_tried_and_set_on_screen_and_a_failure_reaches_the_ward(stage, inbox):
    window = bed_window(stage, bed := stage.bed("Bed 1", (DROOPING, 14)))
    form = MessagesForm(window, window.messenger, "Bed 1")
    form.url.setText(inbox.url)
    press(form.test)
    stage.until(lambda: form.outcome.text().startswith("Sent"))
    inbox.status = 503
    form.accept()
    stage.until(lambda: "undelivered" in bed.mode.state().shortfalls)
    assert [each["title"] for each in inbox.received[:2]] == [
        "Bed 1: test",
        "Bed 1: New left droop",
    ]
    stage.until(lambda: window.equipment.notice.value.title == "Messages are not getting through")


def test_a_killed_bed_is_in_a_later_ward_with_its_droop_until_it_is_removed(stage):
    leave_a_droop("9", "P-1")
    window = stage.show(WardWindow((), (), Bell(Speaker())))
    tile = stage.until(lambda: window.tiles.get("bed-7"))
    assert tile.value.said.title.startswith("Not running since ")
    assert (tile.value.name, tile.value.said.detail) == ("Bed 7", "Last known: New left droop")
    assert "alarm" in heard(window.bell)
    press(tile)
    press(window.opened.equipment.first)
    assert not window.tiles and not expected_beds()


def test_a_window_whose_command_was_killed_stays_until_the_bed_runs_again(stage, monkeypatch):
    window = bed_window(stage, bed := stage.bed("Bed 1"))
    stage.until(lambda: not window.shown.lost)
    monkeypatch.setattr(bed_screen, "parent_process", lambda: SimpleNamespace(is_alive=bool))
    del stage.doing[bed]
    stage.until(lambda: window.headline.value.title.startswith("Lost since"))
    assert window.isVisible()
    stage.doing[bed] = WELL
    stage.until(window.isHidden)


def test_a_stream_is_checked_for_mirroring_as_a_camera_is(qt, monkeypatch):
    url = f"http://nurse:secret@{free_place()}/"
    monkeypatch.setattr(MirrorCheck, "exec", lambda check: check._answer(True) or True)
    assert stream_mirrors("Bed 1", url) is None
    assert check_stream("Bed 1", url)
    assert (stream_mirrors("bed 1", url), stream_mirrors("Bed 2", url)) == (True, None)


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs tzset")
def test_the_hour_that_comes_twice_is_named(monkeypatch):
    clock = Clock(1_761_438_600)  # 00:30 UTC on 26 October 2025
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "GMT0BST,M3.5.0/1,M10.5.0")
        time.tzset()
        said = [clock(3600 * hour).removeprefix("Sun ") for hour in range(3)]
    time.tzset()
    assert said == ["01:30 BST", "01:30 GMT", "02:30"]
