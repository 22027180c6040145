"""Cameras, through OpenCV."""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from hemiface.errors import HemifaceError
from hemiface.tracking.face import Picture

# Windows' default, Media Foundation, takes many seconds to open.
_BACKENDS = {"linux": cv2.CAP_V4L2, "win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}
SIZE_PX = (1280, 720)
GONE_AFTER_S = 3.0  # cameras fail a few reads as they start


class Camera:
    """Iterating gives (picture, seconds from the first picture), then releases the camera."""

    def __init__(self, number: int, mirrored: bool = False) -> None:
        self.name = f"camera {number}"
        self._mirrored = mirrored
        cv2.setLogLevel(0)  # its warnings would bury our one sentence
        self._device = cv2.VideoCapture(number, _BACKENDS.get(sys.platform, cv2.CAP_ANY))
        if not self._device.isOpened():
            raise HemifaceError(_why_not(number))
        self._device.set(cv2.CAP_PROP_FRAME_WIDTH, SIZE_PX[0])
        self._device.set(cv2.CAP_PROP_FRAME_HEIGHT, SIZE_PX[1])
        # Uncompressed 720p does not fit through USB 2 at the full rate.
        self._device.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        if self._read() is None:
            self.close()
            raise HemifaceError(
                f"Camera {number} is busy or gives no picture: close the program that is using it."
            )

    def close(self) -> None:
        self._device.release()

    def __iter__(self) -> Iterator[tuple[Picture, float]]:
        origin_s = None
        try:
            while (picture := self._read()) is not None:
                now_s = time.perf_counter()
                origin_s = now_s if origin_s is None else origin_s
                yield picture, now_s - origin_s
            raise HemifaceError(f"Lost {self.name}: check its cable and start again.")
        finally:
            self.close()

    def _read(self) -> Picture | None:
        deadline_s = time.monotonic() + GONE_AFTER_S
        while time.monotonic() < deadline_s:
            got, picture = self._device.read()
            if got:
                return np.asarray(cv2.flip(picture, 1) if self._mirrored else picture, np.uint8)
            time.sleep(0.02)
        return None


def _why_not(number: int) -> str:
    if sys.platform != "linux":
        return (
            f"Camera {number} is missing, busy or not allowed: plug it in, close other programs "
            "that use it, and allow camera access in the system's privacy settings."
        )
    device = Path(f"/dev/video{number}")
    if not device.exists():
        return f"Camera {number} was not found: plug one in, give a video, or try `hemiface demo`."
    if not os.access(device, os.R_OK | os.W_OK):
        return f"You may not use camera {number}: join the `video` group and log in again."
    return f"Camera {number} is busy or is not a camera: close what uses it, or try another number."
