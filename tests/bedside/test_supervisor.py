"""The supervisor with its real processes, and what a bed keeps on disk."""

import socket
import sqlite3
import time
from contextlib import closing

import psutil
import pytest
from msgspec.msgpack import decode

from hemiface.bedside.logic import orders
from hemiface.bedside.logic.advisory import LogEntry
from hemiface.bedside.logic.bed import Bed
from hemiface.bedside.logic.history import Handover
from hemiface.bedside.logic.state import BedState
from hemiface.bedside.mode import supervisor
from hemiface.bedside.mode.supervisor import BedPlan, Supervisor
from hemiface.bedside.storage.stay import BedFolder
from hemiface.bedside.storage.store import StayStore
from hemiface.bedside.ui.stopped_beds import expected_beds
from hemiface.bus.address import running
from hemiface.bus.client import Client
from hemiface.errors import HemifaceError
from hemiface.live.plan import Plan
from hemiface.store.recording import Recording
from hemiface.store.session import Session
from tests.nights import leave_a_droop
from tests.running import until
from tools.ward.camera import Camera


@pytest.fixture
def camera(shared_data):
    with closing(Camera()) as camera:
        yield camera


def test_a_bed_comes_through_every_mishap_with_its_droop_and_forgets_it_for_a_new_patient(
    camera, run_dir, tmp_path
):
    leave_a_droop(camera.url, "Smith")
    recording = Recording(tmp_path / "night", "bedside", "Smith")
    with (
        Supervisor(BedPlan(Plan(camera.url), "Bed 7", "Smith", recording)) as bed,
        closing(Client(bed.address, pictures=True)) as client,
    ):

        def state(condition):
            def met():
                assert bed.poll(0.01) is None
                client.poll()
                now = client.mode(orders.MODE, BedState)
                return now if now and not client.lost and condition(now) else None

            return until(met, 120)

        def order(body):
            replies = []
            client.command(orders.MODE, body, replies.append)
            state(lambda _: replies)
            return replies[0]

        def analysis():
            return next((each.pid for each in running()), None)

        assert state(lambda now: not now.blind).recording
        for mishap in (psutil.Process.kill, psutil.Process.suspend):
            mishap(psutil.Process(pid := analysis()))
            state(lambda now, old=pid: analysis() not in (old, None) and now.blind)
            state(lambda now: not now.blind)
        camera.failure = "unplugged"
        state(lambda now: now.fault == "camera_gone")
        camera.failure = None
        now = state(lambda now: not now.blind)
        assert (now.advisories[0].id, now.advisories[0].waiting, now.learnt) == (1, True, 1)
        actions = [
            e.action for e in decode(order(orders.AskHandover()).body, type=Handover).entries
        ]
        assert actions[:2] == ["baseline_taken", "raised"]
        assert actions.count("restarted") >= 3

        order(orders.Pause(5))
        state(lambda _: (newest := client.take_picture()) and not newest[1].any())

        order(orders.NewPatient("Jones"))
        now = state(lambda now: not now.changing and now.patient == "Jones")
        assert (now.advisories, now.paused_until_s, now.recording) == ((), None, False)
        assert now.learnt < 1
        bed.stop()
        summary = until(lambda: bed.poll(0.05))
    assert summary.modes[orders.MODE].log[0].action == "started"
    assert not running()
    assert "new_droop" in [
        event.label for event in [*Session(tmp_path / "night").parts][1:][-1].events()
    ]
    log = bed.log.path.read_text()
    assert "analysis process hung" in log
    assert not any(word in log for word in ("Smith", "secret", "127.0.0.1", "droop"))


def test_a_source_that_is_not_there_at_the_start_is_refused(run_dir, tmp_path):
    with (
        pytest.raises(HemifaceError, match=r"absent\.mp4"),
        Supervisor(BedPlan(Plan(str(tmp_path / "absent.mp4")))),
    ):
        pass
    assert not running() and not expected_beds()


def test_a_bed_is_held_by_one_command():
    with closing(BedFolder(None)) as place, closing(BedFolder(None)) as second:
        assert (place.name, second.name) == ("Bed 1", "Bed 2")
        with pytest.raises(HemifaceError, match="already being watched"):
            BedFolder("bed 1")


def test_a_disk_that_fails_loses_no_entry_once_it_works_again(tmp_path):
    entries = [LogEntry(1.0, "started"), LogEntry(2.0, "paused")]
    (tmp_path / "later").touch()
    with closing(StayStore(tmp_path / "later" / "stay")) as store:
        store.save(Bed(), 1.0, entries[:1])
        assert (store.working, store.since(LogEntry, 0)) == (False, entries[:1])
        (tmp_path / "later").unlink()
        store.save(Bed(), 2.0, entries[1:])
        assert (store.working, store.since(LogEntry, 0)) == (True, entries)
    with closing(sqlite3.connect(tmp_path / "later" / "stay")) as database:
        assert database.execute("SELECT action FROM log").fetchall() == [("started",), ("paused",)]


def test_setting_the_wall_clock_does_not_age_a_saved_bed(tmp_path, monkeypatch):
    with closing(StayStore(tmp_path / "stay")) as store:
        store.save(Bed(), 1.0, ())
        monkeypatch.setattr(time, "time", lambda real=time.time: real() + 7200)
        assert store.load().age_s < 600


def test_the_log_rotates(monkeypatch):
    monkeypatch.setattr(supervisor, "LOG_BYTES", 200)
    with closing(supervisor.ServiceLog("bed-1")) as log:
        for _ in range(100):
            log.write("started")
    sizes = [path.stat().st_size for path in log.path.parent.iterdir()]
    assert len(sizes) == supervisor.OLD_LOGS + 1
    assert max(sizes) <= 200


def test_systemd_s_watchdog_is_fed(run_dir, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(run_dir / "notify"))
        monkeypatch.setenv("NOTIFY_SOCKET", str(run_dir / "notify"))
        supervisor.feed_watchdog()
        assert systemd.recv(64) == b"WATCHDOG=1"
