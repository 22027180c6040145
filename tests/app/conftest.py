import numpy as np
import pytest

from hemiface.live.capture import devices

CAPTURE, METADATA = 0x84A00001, 0x04A00000  # a real webcam's flags


class Sockets:
    """A computer's /sys and /dev, into which cameras are plugged."""

    def __init__(self, root):
        self.root, self.flags = root, {}
        for folder in ("sys", "dev/v4l/by-id"):
            (root / folder).mkdir(parents=True)

    def plug(self, number, name, serial="", link=None):
        usb = self.root / f"usb{number}"
        (usb / "interface").mkdir(parents=True)
        for attribute, text in (("idVendor", "046d"), ("idProduct", "0825"), ("serial", serial)):
            (usb / attribute).write_text(text + "\n")
        for index, own in enumerate((0x04200001, METADATA)):
            node = self.root / "sys" / f"video{number + index}"
            node.mkdir()
            (node / "name").write_text(name + "\n")
            (node / "index").write_text(f"{index}\n")
            (node / "device").symlink_to(usb / "interface")
            (self.root / "dev" / node.name).touch()
            self.flags[node.name] = (CAPTURE, own)
        if link:
            (self.root / "dev/v4l/by-id" / link).symlink_to(f"../../video{number}")

    def unplug(self, number):
        for each in (number, number + 1):
            (self.root / "sys" / f"video{each}").rename(self.root / f"gone{each}")

    def capabilities(self, device):
        if isinstance(answer := self.flags[device.name], Exception):
            raise answer
        return answer


@pytest.fixture
def sockets(tmp_path, monkeypatch):
    made = Sockets(tmp_path / "machine")
    monkeypatch.setattr(devices, "SYSFS", made.root / "sys")
    monkeypatch.setattr(devices, "DEV", made.root / "dev")
    monkeypatch.setattr(devices, "_capabilities", made.capabilities)
    return made


@pytest.fixture
def lens(monkeypatch):
    """OpenCV's camera, giving a picture that is white on its left, in this process only."""
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:, :32] = 255

    class Capture:
        period_s = 0.01

        def __init__(self, *_):
            pass

        def isOpened(self):
            return True

        def read(self):
            import time

            time.sleep(self.period_s)
            return True, picture

        set = release = __init__

    monkeypatch.setattr("cv2.VideoCapture", Capture)
    return Capture
