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
from hemiface.screens.controls import Button
from hemiface.screens.monitor import terminal
from hemiface.screens.monitor.window import MonitorWindow
from tests.running import face_picture, until

FLAG = Event(1, "involuntary", "eye_narrowing", 0.0, 0.3, "left", "eye", "pucker", 2.8, ended=False)
GRADE = Grade(3, (0.0, 0.1, 0.7, 0.2, 0.0, 0.0), "left")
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
        theme.apply(qt, dark=True)
        window = MonitorWindow(client)
        window.show()
        stage = Stage(qt, server, window, seen[0])
        stage.play(
            seen[1],
            lambda: (
                stage.count(window.picture.native, theme.SIDE["left"]) > 100
                and stage.count(window.grade, theme.ACCENT) > 500
            ),
        )
        yield stage
        theme.apply(qt, dark=False)
        window.close()


def test_sides_traces_and_a_flag_are_drawn_where_they_belong(stage, seen):
    window, picture = stage.window, stage.window.picture.native
    assert window.width() <= 1366 and window.height() <= 700
    assert stage.count(picture, "#007800") > 50_000
    for widget in (picture, window.bars):
        left, right = (stage.where(widget, theme.SIDE[side]) for side in ("left", "right"))
        assert np.median(right) < 0.5 < np.median(left)
    assert len(right) > 2 * len(left)
    stage.play(seen[1], lambda: stage.count(window.traces.plot.native, theme.ACCENT) > 50)
    assert stage.count(window, theme.FLAG) == 0
    stage.publisher.event(FLAG)
    marked = (picture, window.banner, window.bars, window.flags, window.traces.plot.native)
    flagged = replace(seen[1], flags=(FLAG,))
    stage.play(flagged, lambda: all(stage.count(each, theme.FLAG) > 30 for each in marked))
    assert stage.where(picture, theme.FLAG).mean() > 0.5
    assert window.banner.value.title == "Left eye narrowed 2.8 mm during pucker"
    with (console := Console(width=100)).capture() as capture:
        console.print(terminal.panel(window.client))
    assert all(text in capture.get() for text in ("12.0 mm", "House-Brackmann III", "<b>bed</b>"))


@pytest.mark.parametrize("title", ["No face", "Stale"])
def test_no_face_and_stale_data_show_no_numbers(stage, seen, title):
    window = stage.window
    stage.play(
        replace(seen[1], measures=Measures()) if title == "No face" else None,
        lambda: (
            window.banner.value.title.startswith(title)
            and stage.count(window.banner, theme.BLIND) > 10_000
            and stage.count(window.picture.native, theme.SIDE["left"]) == 0
            and stage.count(window.grade, theme.ACCENT) == 0
        ),
    )
    shown = str((window.traces.readings, window.blinks.value, [p[2:4] for p in window.bars.value]))
    assert not any(character.isdigit() for character in shown)


def test_a_hidden_region_shows_its_reason_and_no_outline(stage, seen):
    window = stage.window
    outlined = stage.count(window.picture.native, theme.SIDE["left"])
    sight = (("ok", "covered", "covered"), ("ok", "ok", "ok"))
    stage.play(
        replace(seen[1], measures=replace(seen[1].measures, sight=sight)),
        lambda: (
            window.bars.value[1][2:4] == ("Covered", 0.2)
            and stage.count(window.picture.native, theme.SIDE["left"]) < outlined - 50
        ),
    )
    assert window.banner.value.detail.startswith("Left eye: covered")


def test_the_button_retakes_rest(stage, seen):
    QTest.mouseClick(stage.window.findChild(Button), Qt.MouseButton.LeftButton)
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
