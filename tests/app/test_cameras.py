import sys
from contextlib import closing
from types import SimpleNamespace

import cv2
import pytest

from hemiface.bus.client import Client
from hemiface.errors import HemifaceError
from hemiface.live.capture import devices
from hemiface.live.capture.devices import device_of, list_cameras
from hemiface.live.plan import Plan
from hemiface.live.run import LiveRun
from hemiface.store.preferences import camera_mirrors, preferences_path, remember_mirroring
from hemiface.store.recording import Recording
from hemiface.store.session import Session
from tests.running import until

linux = pytest.mark.skipif(sys.platform != "linux", reason="reads sysfs")


@linux
def test_only_capture_nodes_are_listed_and_twins_are_told_apart(sockets):
    sockets.plug(10, "Desk Cam")
    sockets.plug(0, "Integrated Camera: Integrated C")
    sockets.plug(2, "Desk Cam", link="usb-desk-video-index0")
    found = list_cameras()
    assert [(each.number, each.name) for each in found] == [
        (0, "Integrated Camera"),
        (2, "Desk Cam"),
        (10, "Desk Cam (2)"),
    ]
    assert found[1].source.endswith("by-id/usb-desk-video-index0")
    assert device_of(found[1].source) == device_of("2") == found[1]
    assert device_of("3") is device_of("clip.mp4") is device_of("²") is None


@linux
def test_a_camera_that_may_not_be_opened_is_still_listed(sockets):
    sockets.plug(0, "Cam")
    sockets.flags.update(video0=PermissionError(), video1=PermissionError())
    assert [each.number for each in list_cameras()] == [0]


@linux
def test_the_answer_follows_the_camera_and_not_its_number(sockets):
    sockets.plug(0, "Cam", serial="A")
    remember_mirroring(list_cameras()[0], True)
    sockets.unplug(0)
    sockets.plug(4, "Cam", serial="A")
    sockets.plug(2, "Cam", serial="B")
    assert [camera_mirrors(source) for source in "024"] == [None, None, True]


@linux
def test_a_run_that_is_not_told_undoes_the_remembered_mirroring(sockets, lens, tmp_path, run_dir):
    sockets.plug(0, "Cam")
    remember_mirroring(list_cameras()[0], True)
    with (
        LiveRun(Plan("0", modes=(Recording(tmp_path / "kept"),))) as live,
        closing(Client(live.address)) as client,
    ):
        until(lambda: live.poll(0.05) or (len(client.poll()) and client.sample.seq > 50))
        live.stop()
        until(lambda: live.poll(0.1))
    session = Session(tmp_path / "kept")
    picture = session.picture_at(session.span_s[0])
    assert session.metadata.mirrored
    assert picture[:, :8].mean() < 50 < 200 < picture[:, -8:].mean()


@linux
def test_a_damaged_memory_stops_a_run_on_a_camera_but_not_on_a_file(sockets):
    sockets.plug(0, "Cam")
    preferences_path().write_text("{")
    with pytest.raises(HemifaceError, match=r"preferences\.json cannot be understood"):
        LiveRun(Plan("0"))
    assert camera_mirrors("clip.mp4") is None


@pytest.mark.parametrize(
    ("platform", "backend"), [("win32", cv2.CAP_DSHOW), ("darwin", cv2.CAP_AVFOUNDATION)]
)
def test_elsewhere_names_come_from_the_back_end_that_opens_them(monkeypatch, platform, backend):
    listed = {backend: [SimpleNamespace(index=1, name="USB Cam", vid=0x46D, pid=0x825, path="a")]}
    library = SimpleNamespace(enumerate_cameras=listed.__getitem__)
    monkeypatch.setitem(sys.modules, "cv2_enumerate_cameras", library)
    monkeypatch.setattr(devices, "sys", SimpleNamespace(platform=platform))
    assert list_cameras() == [devices.Device(1, "USB Cam", "USB Cam 046d 0825", "1", "a")]
