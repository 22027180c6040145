import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.running import face_picture

# Uncompressed 720p fits through USB 2 only at 10 frames a second.
USB_2 = ("YUYV 640 480 30", "YUYV 1280 720 10", "MJPG 640 480 30", "MJPG 1280 720 30")


@pytest.fixture(scope="session")
def compile_library(tmp_path_factory):
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("needs Linux and a C compiler")

    def build(source):
        library = tmp_path_factory.mktemp("library") / "stand_in.so"
        command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-ldl", "-o", library]
        subprocess.run(command, input=source, text=True, check=True)
        return library

    return build


@pytest.fixture(scope="session")
def webcam_library(compile_library):
    return compile_library(Path(__file__).with_name("webcam.c").read_text())


class Webcam:
    """The folder that webcam.c reads. It shows the simulated patient at rest."""

    def __init__(self, root):
        self.root = root
        for folder in ("dev", "sys/class/video4linux"):
            (root / folder).mkdir(parents=True)

    def offer(self, *modes):
        (self.root / "modes").write_text("\n".join(modes))
        for fourcc, width, height, _ in map(str.split, modes):
            frame = _ENCODERS[fourcc](self.picture(int(width), int(height)))
            (self.root / f"{fourcc}-{width}").write_bytes(frame.tobytes())

    def picture(self, width, height):
        face = face_picture()
        face = cv2.resize(face, (face.shape[1] * height // face.shape[0], height))[:, :width]
        return cv2.copyMakeBorder(face, 0, 0, 0, width - face.shape[1], cv2.BORDER_REPLICATE)

    def plug(self, number=0):
        (node := self.root / f"sys/class/video4linux/video{number}").mkdir()
        (node / "name").write_text("Desk Cam: Desk Cam\n")
        (self.root / f"dev/video{number}").touch()

    def unplug(self, number=0):
        (self.root / f"dev/video{number}").unlink()
        shutil.rmtree(self.root / f"sys/class/video4linux/video{number}")

    def begin(self, condition):
        """The conditions are `dim` and `damaged`."""
        (self.root / condition).touch()

    @property
    def streaming(self):
        return (self.root / "streaming").read_text()


def _nv12(picture):
    planes = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420).ravel()
    luma, chroma = np.split(planes, [picture[..., 0].size])
    return np.concatenate([luma, chroma.reshape(2, -1).T.ravel()])


_ENCODERS = {
    "MJPG": lambda picture: cv2.imencode(".jpg", picture)[1],
    "YUYV": lambda picture: cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_YUYV),
    "GREY": lambda picture: cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY),
    "NV12": _nv12,
    "H264": lambda _: np.zeros(100, np.uint8),
}


@pytest.fixture
def webcam(webcam_library, tmp_path, monkeypatch):
    """Camera 0, for every process that the test starts."""
    made = Webcam(tmp_path / "machine")
    made.offer(*USB_2)
    made.plug()
    monkeypatch.setenv("WEBCAM_ROOT", str(made.root))
    monkeypatch.setenv("LD_PRELOAD", str(webcam_library))
    return made
