"""What a live run watches, and the thread that writes it to the ring."""

import os
import re
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from hemiface.capture.camera import Camera
from hemiface.capture.frame import Frame
from hemiface.capture.ring import Ring
from hemiface.capture.video import Video
from hemiface.errors import HemifaceError
from hemiface.tracking.face import Picture


def open_source(source: str, mirrored: bool) -> Camera | Video:
    """A camera's number or device, a stream's URL, or a video file."""
    if "://" in source:
        return Video.from_url(source, mirrored)
    device = str(Path(source).resolve()) if source.startswith("/dev/") else source
    if camera := re.fullmatch(r"(?:/dev/video)?([0-9]{1,4})", device):
        return Camera(int(camera[1]), mirrored)
    try:
        return Video.from_file(Path(source), mirrored)
    except HemifaceError:
        from hemiface.capture.photo import is_photo  # slow to load, and needed only here

        if os.access(source, os.R_OK) and is_photo(Path(source)):
            raise HemifaceError(f"{source} is a photo: give it to `hemiface analyze`.") from None
        raise


class Capture(threading.Thread):
    """Stamps each frame and writes it. A recording is played at its own rate."""

    def __init__(
        self, source: str, ring: Ring, mirrored: bool, duration_s: float | None, loop: bool
    ) -> None:
        super().__init__(name="capture", daemon=True)  # a camera's read can block for 10 s
        self._source, self._mirrored, self._loop = source, mirrored, loop
        self._opened = open_source(source, mirrored)
        self._ring, self._duration_s = ring, duration_s
        self._stopping = threading.Event()
        # A file's folders may name the patient, and would not fit on the screen.
        self.source_name = self._opened.name if "://" in source else Path(self._opened.name).name
        self.error: Exception | None = None

    def stop(self) -> None:
        self._stopping.set()
        self._ring.end()
        if self.ident is None:
            self._opened.close()
        else:
            self.join(1.0)

    def run(self) -> None:
        recorded = isinstance(self._opened, Video) and self._opened.recorded
        started_s = None
        try:
            for seq, (picture, t_s) in enumerate(self._pictures()):
                started_s = time.perf_counter() if started_s is None else started_s
                if self._duration_s is not None and t_s >= self._duration_s:
                    break
                # In short steps: sleep is precise on Windows, where Event.wait is not.
                while recorded and (early_s := started_s + t_s - time.perf_counter()) > 0:
                    time.sleep(min(early_s, 0.1))
                    if self._stopping.is_set():
                        break
                if self._stopping.is_set():
                    break
                self._ring.write(Frame(picture, seq, t_s, time.time()))
        except Exception as error:  # raised again by the thread that owns the run
            self.error = error
        finally:
            self._ring.end()

    def _pictures(self) -> Iterator[tuple[Picture, float]]:
        offset_s = t_s = 0.0
        while True:
            for picture, t_s in self._opened:
                yield picture, offset_s + t_s
            if not (self._loop and isinstance(self._opened, Video)):
                return
            offset_s += t_s + self._opened.period_s
            self._opened = open_source(self._source, self._mirrored)
