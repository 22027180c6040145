import json
import os
import signal
import socket
import sys
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest
import zmq

from hemiface.bus import address
from hemiface.bus.client import Client
from hemiface.face.columns import FRAME_COLUMNS
from tests.running import face_picture, gone, hemiface, started, until, write_video

pytestmark = [
    pytest.mark.usefixtures("run_dir"),
    pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals"),
]


@contextmanager
def measuring(*options, display=None):
    """A demo that has measured a frame. Afterwards none of its processes may be left."""
    with started("demo", "--loop", *options, display=display) as process:
        (monitor,) = until(address.running)
        with closing(Client(monitor)) as client:
            until(client.poll)
            family = process.children(recursive=True)
            yield process, client
            until(lambda: all(map(gone, [process, *family])), 20)
    assert address.running() == []
    assert list(address.private_folder().iterdir()) == []


def test_a_file_is_published_from_its_start_and_ends_the_run(tmp_path, run_dir):
    clip = write_video(tmp_path / "a.mp4", [face_picture()] * 20)
    endpoint, heard = f"ipc://{run_dir}/feed", defaultdict(list)
    with zmq.Context() as context, context.socket(zmq.SUB) as sub:
        sub.subscribe(b"")
        sub.connect(endpoint)
        run = hemiface("monitor", clip, "--headless", "--json", "--publish", endpoint)
        while sub.poll(200):
            topic, body = sub.recv_multipart()
            heard[topic.decode()].append(json.loads(body))
    assert (run.returncode, run.stderr) == (0, "")
    summary = json.loads(run.stdout)
    assert summary["analysed"] + summary["skipped"] == 20
    assert [each["seq"] for each in heard["indices"]] == list(range(summary["analysed"]))
    last = heard["indices"][-1]
    assert set(last) == {*FRAME_COLUMNS, "seq", "captured_at"}
    assert (last["source"], last["frame"], last["status"]) == ("a.mp4", 19, "ok")
    assert heard["grade"][-1]["house_brackmann"] is None
    assert heard["status"][-1]["state"] == "ended"


def test_failures_get_one_sentence(tmp_path):
    (tmp_path / "junk.mp4").write_text("junk")
    with socket.create_server(("127.0.0.1", 0)) as ours:
        cases = {
            "Camera 97": ("monitor", "97"),
            "junk.mp4": ("monitor", tmp_path / "junk.mp4"),
            "already in use": ("demo", "--publish", f"tcp://127.0.0.1:{ours.getsockname()[1]}"),
            "No monitor is running": ("view",),
        }
        for words, arguments in cases.items():
            run = hemiface(*arguments)
            assert (run.returncode, run.stdout) == (1, "")
            assert words in run.stderr and len(run.stderr.splitlines()) == 1


def test_with_no_display_the_terminal_shows_it_and_ctrl_c_ends_it_cleanly():
    with measuring() as (process, client):
        with started("view", client.address.name) as viewer:
            assert any("Index: global" in line for line in viewer.stdout)
        until(lambda: "Index: global" in process.stdout.readline())
        os.killpg(process.pid, signal.SIGINT)
        out, errors = process.communicate(timeout=30)
    assert process.returncode == 0 and "Analysed" in out
    assert errors.startswith("There is no display") and len(errors.splitlines()) == 1


def test_a_killed_analysis_ends_the_run_with_one_sentence():
    with measuring("--headless") as (process, client):
        psutil.Process(client.address.pid).kill()
        _, errors = process.communicate(timeout=30)
    assert process.returncode == 1
    assert "killed" in errors and len(errors.splitlines()) == 1


def test_killing_the_command_leaves_no_orphan(display):
    with measuring(display=display) as (process, _):
        process.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_killing_everything_leaves_no_shared_memory():
    with measuring("--headless") as (process, _):
        family = [process, *process.children(recursive=True)]
        maps = [
            line for p in family for line in Path(f"/proc/{p.pid}/maps").read_text().splitlines()
        ]
        shared = [line for line in maps if line.split()[1] == "rw-s"]
        assert shared and all(line.endswith("(deleted)") for line in shared)
        os.killpg(process.pid, signal.SIGKILL)


def test_measuring_outlives_a_frozen_and_then_killed_window(display):
    with measuring(display=display) as (process, client):

        def with_qt():
            return [p for p in process.children() if any("Qt6" in m.path for m in p.memory_maps())]

        (window,) = until(with_qt)
        for mishap in (window.suspend, window.kill):
            mishap()
            client.poll()
            seq = client.sample.seq
            until(lambda seq=seq: client.poll() and client.sample.seq > seq + 15)
        assert "measuring goes on" in process.stderr.readline()
        process.terminate()
        assert process.wait(30) == 0
