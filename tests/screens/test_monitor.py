"""The real window on a real bus, judged by the pixels on the screen."""

import multiprocessing
import time
from contextlib import closing

import numpy as np
import pytest
from msgspec.msgpack import decode
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest
from rich.console import Console

from hemiface.assets import DEMO_CLIP
from hemiface.bus.client import Client
from hemiface.bus.server import Server
from hemiface.face.analysis.core import Core
from hemiface.face.event import Event
from hemiface.face.grading.estimate import Grade
from hemiface.face.measures.values import Excursion, Measures
from hemiface.live.capture.frame import Frame
from hemiface.live.plan import Plan
from hemiface.live.publisher import Publisher
from hemiface.screens import theme
from hemiface.screens.cli.running import run_live
from hemiface.screens.controls import Painted
from hemiface.screens.monitor import terminal
from hemiface.screens.monitor.window import MonitorWindow
from hemiface.screens.pictures.movement_map import MovementMap
from tests.running import face_picture, until

FLAG = Event(1, "involuntary", "eye_narrowing", 0.0, 0.3, "left", "eye", "pucker", 2.8, ended=False)
GRADE = Grade(3, (0.0, 0.1, 0.7, 0.2, 0.0, 0.0), "left")
LEFT, RIGHT, AMBER = map(theme.on_dark, (theme.SIDE["left"], theme.SIDE["right"], theme.FLAG))
GREEN = np.full_like(face_picture(), (0, 120, 0))


@pytest.fixture(scope="module")
def seen():
    face, result = Core().process(face_picture(), 0.0)
    sides = {"left": Excursion(2.0, 2.8, 3.0), "right": Excursion(8.0, 0.2, 12.0)}
    return face, replace(result, rest_known=True, grade=GRADE, **sides)


class Stage:
    def __init__(self, qt, server, window, face):
        self.qt, self.server, self.window, self.face = qt, server, window, face
        self.publisher = Publisher(server, None, "<b>bed</b>", "cpu")
        self.commands = []

    def play(self, result, condition):
        """Publish the result over and over (or nothing, for None) until the condition holds."""

        def step():
            if result:
                seq = self.publisher.analysed
                frame = Frame(GREEN, seq, seq / 10, time.time())
                self.publisher.frame(frame, replace(result, t_s=frame.t_s))
                self.publisher.picture(frame, self.face if result.measures.status == "ok" else None)
            self.publisher.beat()
            self.server.serve(self.commands.append)
            QTest.qWait(30)
            return condition()

        until(step, 30)

    def where(self, widget, colour):
        """For each of the widget's pixels in this colour, how far across it is, from 0 to 1."""
        corner = widget.mapToGlobal(QPoint())
        shot = widget.screen().grabWindow(
            0, corner.x(), corner.y(), widget.width(), widget.height()
        )
        image = shot.toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        pixels = np.array(image.constBits()).reshape(image.height(), image.width(), 4).astype(int)
        near = np.abs(pixels[..., :3] - QColor(colour).getRgb()[:3]).max(axis=2) < 12
        return np.nonzero(near)[1] / widget.width()

    def count(self, widget, colour):
        return len(self.where(widget, colour))


@pytest.fixture
def stage(qt, run_dir, seen):
    with closing(Server("bed")) as server, closing(Client(server.address, True)) as client:
        window = MonitorWindow(client)
        window.show()
        stage = Stage(qt, server, window, seen[0])
        stage.play(
            seen[1], lambda: stage.count(window.picture.native, LEFT) > 100 and window.grade.value
        )
        yield stage
        window.close()


def readings(window):
    return {(lane.name, lane.is_index): texts for lane, texts in window.traces.values.value}


def test_the_face_leads_and_the_map_shows_only_the_difference(stage, seen):
    window, picture = stage.window, stage.window.picture.native
    assert window.width() <= 1366 and window.height() <= 700
    assert stage.count(picture, "#007800") > 0.4 * window.width() * window.height()
    left, right = (stage.where(picture, ink) for ink in (LEFT, RIGHT))
    assert np.median(right) < 0.5 < np.median(left)
    assert readings(window)["mouth", False] == ("3.0", "12.0")
    even = Excursion(8.0, 2.0, 12.0)
    assert MovementMap.of(b"", (even, even)).pixels[..., 3].any()
    for other in (even, Excursion()):  # the same movement, and a side that was not seen
        assert not MovementMap.of(b"", (even, other), difference=True).pixels[..., 3].any()
    tinted = MovementMap.of(b"", (even, Excursion(2.0, 2.0)), difference=True).pixels[..., 3]
    assert tinted[0].any() and not tinted[1].any()


def test_a_flag_is_drawn_where_it_happens_with_its_size(stage, seen):
    window, picture = stage.window, stage.window.picture.native
    stage.play(seen[1], lambda: stage.count(window.traces.plot.native, theme.SIDE["left"]) > 5)
    assert stage.count(window, AMBER) == stage.count(window.traces, theme.FLAG) == 0
    stage.publisher.event(FLAG)
    marked = {window.banner: AMBER, window.flags: theme.FLAG, window.traces.plot.native: theme.FLAG}
    stage.play(
        replace(seen[1], flags=(FLAG,)),
        lambda: (
            all(stage.count(*each) > 20 for each in marked.items())
            and stage.count(picture, AMBER) > 2500  # more than the ring alone: the label too
        ),
    )
    assert stage.where(picture, AMBER).min() > 0.5
    words = "Left eye narrowed 2.8 mm during pucker"
    stage.play(replace(seen[1], flags=(FLAG,)), lambda: window.banner.value.title == words)


def test_the_terminal_shows_the_same_measures(stage, seen):
    def printed():
        with (console := Console(width=100)).capture() as capture:
            console.print(terminal.panel(stage.window.client))
        return capture.get()

    wanted = ("12.0 mm", "House-Brackmann III", "<b>bed</b>")
    stage.play(seen[1], lambda: all(map(printed().__contains__, wanted)))


def test_the_patients_view_is_a_mirror_with_no_grade_or_numbers(stage, seen):
    window, picture = stage.window, stage.window.picture.native
    window.turn.click()
    window._timer.setInterval(500)  # The words come with the ring, and wait for no refresh.
    stage.play(replace(seen[1], flags=(FLAG,)), lambda: 100 < stage.count(picture, AMBER) < 2500)
    assert stage.where(picture, AMBER).max() < 0.5
    assert stage.count(picture, LEFT) == 0
    shown = [each.value for each in window.findChildren(Painted) if each.isVisible()]
    assert list(filter(None, shown)) == ["Let the circled part relax"]
    window.turn.click()
    stage.play(seen[1], lambda: stage.count(picture, LEFT) > 100 and window.grade.isVisible())


def test_space_freezes_to_go_back_to_a_flag_while_measuring_goes_on(stage, seen):
    window, picture = stage.window, stage.window.picture.native
    flag = replace(FLAG, onset_s=stage.publisher.analysed / 10)
    stage.publisher.event(flag)
    stage.play(replace(seen[1], flags=(flag,)), lambda: window.history.moments[-1].result.flags)
    stage.publisher.event(replace(flag, ended=True, peak_s=window.history.moments[-1].t_s))
    stage.play(seen[1], lambda: not window.history.moments[-1].result.flags)
    window.activateWindow()
    until(lambda: QTest.qWait(10) or window.isActiveWindow())
    QTest.keyClick(window, Qt.Key.Key_Space)
    stage.play(seen[1], lambda: window.moment)
    frozen_s = window.moment.t_s
    stage.play(seen[1], lambda: window.history.last_s > frozen_s + 1)
    assert window.moment.t_s == frozen_s and stage.count(picture, AMBER) == 0
    QTest.keyClick(window, Qt.Key.Key_F)
    stage.play(seen[1], lambda: stage.count(picture, AMBER) > 2500)
    assert window.banner.value.title.startswith("Left eye narrowed")
    QTest.mouseClick(window.traces.plot.native, Qt.MouseButton.LeftButton, pos=QPoint(2, 20))
    assert window.moment is window.frozen.moments[0]
    QTest.keyClick(window, Qt.Key.Key_Space)
    stage.play(seen[1], lambda: window.banner.value.title == "Watching")


@pytest.mark.parametrize("title", ["No face", "Stale"])
def test_no_face_and_stale_data_show_no_numbers(stage, seen, title):
    window = stage.window
    stage.play(
        replace(seen[1], measures=Measures()) if title == "No face" else None,
        lambda: (
            window.banner.value.title.startswith(title)
            and stage.count(window.banner, theme.BLIND) > 10_000
            and stage.count(window.picture.native, LEFT) == 0
        ),
    )
    shown = str((list(readings(window).values()), window.grade.value))
    assert not any(character.isdigit() for character in shown)
    assert "Blinks" not in window.strip.value


def test_a_hidden_region_shows_its_reason_and_no_outline(stage, seen):
    window = stage.window
    outlined = stage.count(window.picture.native, LEFT)
    sight = (("ok", "covered", "covered"), ("ok", "ok", "ok"))
    stage.play(
        replace(seen[1], measures=replace(seen[1].measures, sight=sight)),
        lambda: (
            readings(window)["eye", False] == ("Covered", "0.2")
            and stage.count(window.picture.native, LEFT) < outlined - 50
        ),
    )
    assert window.banner.value.detail.startswith("Left eye: covered")


def test_the_menu_retakes_rest(stage, seen):
    stage.window.more.choose("Retake rest")
    stage.play(seen[1], lambda: stage.commands)
    assert [(each.mode, decode(each.body)) for each in stage.commands] == [("core", "retake_rest")]


def test_closing_its_own_window_ends_the_run(display, run_dir, monkeypatch):
    for name, value in display.items():
        monkeypatch.setenv(name, value)
    before = multiprocessing.active_children()
    plan = Plan(str(DEMO_CLIP), loop=True)
    assert run_live(plan, False, True, "tests.screens.closing_window:ClosingWindow").analysed > 0
    assert multiprocessing.active_children() == before


def test_a_run_waits_for_its_window(display, run_dir, monkeypatch, tmp_path):
    for name, value in display.items():
        monkeypatch.setenv(name, value)
    log = tmp_path / "log"
    run_live(
        Plan(str(DEMO_CLIP), loop=True), False, True, "tests.screens.closing_window:SlowWindow", log
    )
    assert float(log.read_text()) > 0
