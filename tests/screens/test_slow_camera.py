from contextlib import closing

import pytest

from hemiface.bus.client import Client
from hemiface.bus.messages import Heartbeat
from hemiface.bus.server import Server
from hemiface.clinic.logic.protocol import load_protocol
from hemiface.face.analysis.result import Result
from hemiface.practice.logic.programme import Programme, plain_exercise


@pytest.fixture
def client(monkeypatch):
    monkeypatch.setattr(Client, "result", Result(0.0))
    with (
        closing(Server("slow")) as server,
        closing(Client(server.address, pictures=True)) as client,
    ):
        yield client


def in_the_examination(client, folder):
    from hemiface.clinic.ui.exam.window import ExamWindow

    with closing(ExamWindow(client, load_protocol(), folder)) as window:
        window.refresh([])
        return window.advice.value


def in_practice(client, _):
    from hemiface.practice.ui.window import PracticeWindow

    with closing(PracticeWindow(client, Programme("", (plain_exercise("pucker"),)))) as window:
        return window.notice.value


@pytest.mark.parametrize("said", [in_the_examination, in_practice])
@pytest.mark.parametrize(
    ("source", "fps", "slow"),
    [("camera 0", 15, True), ("camera 0", 30, False), ("video", 15, False)],
)
def test_a_slow_camera_is_said(qt, client, tmp_path, said, source, fps, slow):
    client.heartbeat = Heartbeat("running", source, fps=fps)
    assert ("Slow camera" in said(client, tmp_path)) == slow
