import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace
from unittest.mock import Mock

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from hemiface.errors import HemifaceError
from hemiface.live.capture import camera, devices, source
from hemiface.live.capture.ring import Ring
from hemiface.live.capture.source import Capture, open_source
from tests.running import write_video

PICTURE = np.zeros((48, 64, 3), np.uint8)
PICTURE[:, :8] = 255


@pytest.fixture
def device(monkeypatch):
    """Stands in for OpenCV's camera: it opens if `present`, and gives `frames` pictures."""

    class Device:
        present, frames, released = True, 0, False
        mjpg, wide, rate = False, False, 30

        def isOpened(self):
            return self.present

        def set(self, what, value):
            """As a USB 2 webcam behaves under V4L2, and under DirectShow."""
            if what == cv2.CAP_PROP_FOURCC or camera.sys.platform == "win32":
                self.mjpg = what == cv2.CAP_PROP_FOURCC
            self.wide |= what == cv2.CAP_PROP_FRAME_HEIGHT
            if what == cv2.CAP_PROP_FPS:
                self.rate = value
            if camera.sys.platform == "linux" and self.wide and not self.mjpg:
                self.rate = 10

        def read(self):
            self.frames -= 1
            return (True, PICTURE) if self.frames >= 0 else (False, None)

        def release(self):
            self.released = True

    fake = Device()
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: fake)
    monkeypatch.setattr(camera, "GONE_AFTER_S", 0.2)
    return fake


def test_a_missing_and_a_busy_camera(device):
    with pytest.raises(HemifaceError, match="Camera 97 is busy"):
        open_source("97", False)
    assert device.released
    device.present = False
    with pytest.raises(HemifaceError, match=r"Camera 97 (was not found|is missing)"):
        open_source("97", False)


def test_a_mirroring_camera_is_undone_and_its_loss_is_reported(device):
    device.frames = 4 + camera.QUEUED_FRAMES
    ring = Ring()
    capture = Capture("97", ring, mirrored=True, duration_s=None, loop=False)
    capture.run()
    last = ring.readers[0].take(10)
    assert last.seq == 2
    assert np.array_equal(last.picture, PICTURE[:, ::-1])
    assert "Lost camera 97" in str(capture.error)
    assert device.released


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_a_webcam_ends_up_compressed_and_at_its_full_rate(device, monkeypatch, platform):
    monkeypatch.setattr(camera, "sys", SimpleNamespace(platform=platform))
    device.frames = 1
    camera.Camera(0)
    assert (device.mjpg, device.wide, device.rate) == (True, True, 30)


def test_macos_is_given_time_to_ask_for_the_camera(device, monkeypatch):
    system = Mock(AVAuthorizationStatusNotDetermined=0, AVAuthorizationStatusAuthorized=3)
    system.AVCaptureDevice.authorizationStatusForMediaType_.side_effect = [0, 0, 3]
    monkeypatch.setitem(sys.modules, "AVFoundation", system)
    monkeypatch.setattr(camera, "sys", SimpleNamespace(platform="darwin"))
    device.frames, device.isOpened = 1, Mock(side_effect=[False, True])
    assert camera.Camera(0).name == "camera 0"


def test_stale_and_broken_frames_are_passed_over_and_grey_ones_get_colours(device):
    stale = [(True, 0 * PICTURE)] * (1 + camera.QUEUED_FRAMES)
    device.read = Mock(side_effect=[*stale, cv2.error("empty"), (True, PICTURE[..., 0])])
    assert np.array_equal(next(iter(camera.Camera(0)))[0], PICTURE)


def test_a_looped_file_keeps_its_clock_going_until_the_duration(tmp_path):
    ring = Ring()
    Capture(str(write_video(tmp_path / "a.mp4", [PICTURE] * 3)), ring, False, 0.25, True).run()
    last = ring.readers[0].take(10)
    assert (last.seq, last.t_s) == (7, pytest.approx(7 / 30))


def test_a_stream_is_read_and_named_without_its_password(tmp_path):
    write_video(tmp_path / "a.mkv", [PICTURE] * 5)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        ring = Ring()
        url = f"http://me:secret@127.0.0.1:{server.server_port}/a.mkv"
        capture = Capture(url, ring, False, None, False)
        capture.run()
        server.shutdown()
    assert (capture.source_name, capture.error) == ("http://127.0.0.1", None)
    assert ring.readers[0].take(10).seq == 4


@pytest.mark.parametrize("twinned", [False, True])
def test_a_lost_camera_is_reopened_as_itself_or_not_at_all(monkeypatch, twinned):
    ours = devices.Device(0, "Cam", "Cam 1", "0", "usb-1", twinned)
    other = devices.Device(0, "Cam", "Cam 1" if twinned else "Cam 2", "0", "usb-2")
    plugged = [other]
    monkeypatch.setattr(devices, "list_cameras", lambda: plugged)
    monkeypatch.setattr(
        source, "Camera", lambda number, _: SimpleNamespace(name=f"camera {number}")
    )
    with pytest.raises(HemifaceError, match="not plugged in"):
        Capture("0", None, False, None, False, reconnect=True, camera=ours)
    plugged.append(replace(ours, number=1))
    assert Capture("0", None, False, None, False, camera=ours).source_name == "camera 1"
