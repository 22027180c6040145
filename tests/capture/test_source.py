import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import cv2
import numpy as np
import pytest

from hemiface.capture import camera
from hemiface.capture.ring import Ring
from hemiface.capture.source import Capture, open_source
from hemiface.errors import HemifaceError
from tests.live import write_video

PICTURE = np.zeros((48, 64, 3), np.uint8)
PICTURE[:, :8] = 255


@pytest.fixture
def device(monkeypatch):
    """Stands in for OpenCV's camera: it opens if `present`, and gives `frames` pictures."""

    class Device:
        present, frames, released = True, 0, False

        def isOpened(self):
            return self.present

        def set(self, *_):
            return True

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
    device.frames = 4
    ring = Ring()
    capture = Capture("97", ring, mirrored=True, duration_s=None, loop=False)
    capture.run()
    last = ring.readers[0].take(10)
    assert last.seq == 2
    assert np.array_equal(last.picture, PICTURE[:, ::-1])
    assert "Lost camera 97" in str(capture.error)
    assert device.released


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
