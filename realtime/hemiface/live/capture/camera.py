"""Cameras, through OpenCV."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from hemiface.errors import HemifaceError
from hemiface.live.capture.clock import GOOD_FPS, RateWatch
from hemiface.tracking.face import Picture

# Windows' default, Media Foundation, takes many seconds to open.
BACKENDS = {"linux": cv2.CAP_V4L2, "win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}
SIZE_PX, SMALL_SIZE_PX = (1280, 720), (640, 480)
GONE_AFTER_S = 3.0  # cameras fail a few reads as they start
QUEUED_FRAMES = 4  # the most that a back end holds while nobody reads
_ANSWER_S = 60.0  # for the user to allow the camera

_SIDES = (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT)
_SIZE = tuple(zip(_SIDES, SIZE_PX, strict=True))
_SMALL_SIZE = tuple(zip(_SIDES, SMALL_SIZE_PX, strict=True))
_RATE = (cv2.CAP_PROP_FPS, 30)
# Uncompressed 720p fits through USB 2 only at about 10 frames a second.
_MJPG = (cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
# The order matters. V4L2 keeps the lowest rate that any step gave, until a rate is asked for.
# DirectShow forgets the format at each later step. AVFoundation picks the format itself, and
# answers any rate with its fastest.
_REQUESTS = {"linux": (_MJPG, *_SIZE, _RATE), "win32": (_RATE, *_SIZE, _MJPG)}

_log = logging.getLogger(__name__)
_SLOW = (
    "%s gives only %.0f frames a second, so blinks and quick movements are timed less exactly: "
    "for an examination or exercise, add light on the face, and use no USB hub."
)


class Camera:
    """An open camera. Iterating gives (picture, seconds from the first), then releases it."""

    def __init__(self, number: int, mirrored: bool = False) -> None:
        self.name = f"camera {number}"
        self._mirrored = mirrored
        cv2.setLogLevel(0)  # OpenCV's warnings would bury our own message.
        backend = BACKENDS.get(sys.platform, cv2.CAP_ANY)
        self._device = cv2.VideoCapture(number, backend)
        if not self._device.isOpened() and _just_allowed():
            self._device = cv2.VideoCapture(number, backend)
        if not self._device.isOpened():
            raise HemifaceError(_why_not(number))
        # Only V4L2 reports the rate that was granted, and only if it took the request for one.
        if self._ask(*_REQUESTS.get(sys.platform, _SIZE)) and sys.platform == "linux":
            self._prefer_rate_to_size()
        if self._read() is None:
            self.close()
            raise HemifaceError(
                f"Camera {number} is busy or gives no picture: close the program that is using it."
            )

    def close(self) -> None:
        self._device.release()

    def __iter__(self) -> Iterator[tuple[Picture, float]]:
        origin_s, stale, rate = None, QUEUED_FRAMES, RateWatch()
        try:
            while (picture := self._read()) is not None:
                if stale:  # taken just after opening, which may have been seconds ago
                    stale -= 1
                    continue
                now_s = time.perf_counter()
                origin_s = now_s if origin_s is None else origin_s
                if slow_fps := rate.step(now_s):
                    # The terminal shows this, and so does the main window.
                    _log.warning(_SLOW, self.name.capitalize(), slow_fps)
                yield picture, now_s - origin_s
            raise HemifaceError(f"Lost {self.name}: check its cable and start again.")
        finally:
            self.close()

    def _ask(self, *requests: tuple[int, int]) -> bool:
        """Sets the camera's properties, and returns whether the last was accepted."""
        taken = False
        for request in requests:
            taken = self._device.set(*request)
        return taken

    def _prefer_rate_to_size(self) -> None:
        """A camera that cannot compress is fast enough for blinks only with a smaller picture."""
        if (large_fps := self._device.get(cv2.CAP_PROP_FPS)) < GOOD_FPS:
            self._ask(*_SMALL_SIZE, _RATE)
            if self._device.get(cv2.CAP_PROP_FPS) <= large_fps:
                self._ask(*_SIZE, _RATE)

    def _read(self) -> Picture | None:
        deadline_s = time.monotonic() + GONE_AFTER_S
        while time.monotonic() < deadline_s:
            with suppress(cv2.error):  # V4L2 raises on a JPEG that was lost on the cable
                got, picture = self._device.read()
                if got:
                    if picture.ndim == 2:  # DirectShow leaves an infrared camera's picture grey
                        picture = cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)
                    return np.asarray(cv2.flip(picture, 1) if self._mirrored else picture, np.uint8)
            time.sleep(0.02)
        return None


def _just_allowed() -> bool:
    """On macOS, OpenCV's first attempt asks the user for permission and fails without waiting. This
    waits for the answer."""
    if sys.platform != "darwin":
        return False
    import AVFoundation as system

    deadline_s = time.monotonic() + _ANSWER_S
    while True:
        status = system.AVCaptureDevice.authorizationStatusForMediaType_(system.AVMediaTypeVideo)
        if status != system.AVAuthorizationStatusNotDetermined or time.monotonic() > deadline_s:
            return bool(status == system.AVAuthorizationStatusAuthorized)
        time.sleep(0.1)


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
    return (
        f"Camera {number} is busy, or has no format that can be read: close what uses it, or try "
        "another number."
    )
