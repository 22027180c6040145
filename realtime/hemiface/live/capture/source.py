"""What a live run watches, and the thread that writes it to the ring."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from math import inf
from pathlib import Path
from typing import Protocol

from hemiface.errors import HemifaceError
from hemiface.live.capture.camera import Camera
from hemiface.live.capture.clock import WallClock, steady_s
from hemiface.live.capture.devices import Device, device_of, find_again, is_live
from hemiface.live.capture.frame import Frame
from hemiface.live.capture.video import Video, public_url
from hemiface.tracking.face import Picture

BRIEF_LOSS_S = 30.0  # any run waits this long for a source to come back, as from a router's restart
_FIRST_RETRY_S, _RETRY_S = 0.05, 0.5
_READER_POLL_S = 0.003
_NEARLY_URL = re.compile(r"(?:rt[sm]p|http)s?[:/]|[^/\\]{2,}:.*@", re.IGNORECASE)


def open_source(source: str, mirrored: bool) -> Camera | Video:
    """A camera's number or device, a stream's URL, or a video file."""
    if "://" in source:
        return Video.from_url(source, mirrored)
    if _NEARLY_URL.match(source) and not Path(source).exists():
        # Reporting it as a missing file would print its password.
        raise HemifaceError("The source is no file and no URL: write it as rtsp://USER:WORD@HOST/.")
    device = str(Path(source).resolve()) if source.startswith("/dev/") else source
    if camera := re.fullmatch(r"(?:/dev/video)?([0-9]{1,4})", device):
        return Camera(int(camera[1]), mirrored)
    return Video.from_file(Path(source), mirrored)


class Sink(Protocol):
    """Where frames go: the ring, as a rule."""

    def write(self, frame: Frame) -> None: ...
    def end(self, whole: bool = True) -> None: ...


class Capture(threading.Thread):
    """The thread that stamps each frame and writes it. A recording is played at its own rate.

    A stream or a known camera that is lost is opened again for `patience_s`, and the clock goes on
    meanwhile. With `reconnect` that is for as long as it takes. It must be there at the start, so
    that a mistyped one is refused, unless this run resumes an earlier one or it is `awaited`.
    A `camera` is opened under whatever number it has by then, and no other in its place.
    Each frame waits for `may_write`.
    """

    def __init__(
        self,
        source: str,
        ring: Sink,
        mirrored: bool,
        duration_s: float | None,
        loop: bool,
        reconnect: bool = False,
        resume_s: float = 0.0,
        camera: Device | None = None,
        awaited: bool = False,
        patience_s: float = 0.0,
        may_write: Callable[[], bool] = lambda: True,
    ) -> None:
        super().__init__(name="capture", daemon=True)  # a camera's read can block for 10 s
        self._source, self._mirrored, self._loop = source, mirrored, loop
        self._reconnect, self._resume_s = reconnect and is_live(source), resume_s
        self._camera = camera
        self._opened = None if self._reconnect and (resume_s or awaited) else self._open()
        if patience_s and not self._reconnect:
            self._camera = camera or device_of(source)
        # The number alone is not enough: it may belong to another camera after a reconnection.
        known = self._camera is not None or "://" in source
        self._patience_s = inf if self._reconnect else patience_s if known else 0.0
        self.notes = self._opened.notes if isinstance(self._opened, Video) else ()
        self._ring, self._duration_s, self._may_write = ring, duration_s, may_write
        self._stopping = threading.Event()
        self._origin_s: float | None = None  # when the source's clock read zero, on ours
        if "://" in source:
            self.source_name = public_url(source)
        else:  # a file's folders may name the patient, and would not fit on the screen
            self.source_name = Path(self._opened.name).name if self._opened else "camera"
        self.error: Exception | None = None

    def stop(self) -> None:
        self._stopping.set()
        self._ring.end()
        if self.ident is not None:
            self.join(1.0)
        elif self._opened:
            self._opened.close()

    def run(self) -> None:
        wall = WallClock()
        if self._opened is None:  # the analysis is already counting the wait
            self._origin_s = steady_s() - self._resume_s
        try:
            for seq, (picture, t_s) in enumerate(self._pictures()):
                if self._origin_s is None:
                    self._origin_s = steady_s() - t_s
                if self._duration_s is not None and t_s >= self._duration_s:
                    break
                moment_s = self._origin_s + t_s
                # In short steps: sleep is precise on Windows, where Event.wait is not.
                while (early_s := moment_s - steady_s()) > 0 and not self._stopping.is_set():
                    time.sleep(min(early_s, 0.1))
                while not (self._may_write() or self._stopping.is_set()):
                    time.sleep(_READER_POLL_S)
                if self._stopping.is_set():
                    break
                times = t_s, wall.at(moment_s), moment_s, wall.set_by_s()
                self._ring.write(Frame(picture, seq, *times))
        except Exception as error:  # raised again by the thread that owns the run
            self.error = error
        finally:
            self._ring.end(whole=self.error is None)

    def _open(self) -> Camera | Video:
        if self._camera is None:
            return open_source(self._source, self._mirrored)
        if (found := find_again(self._camera)) is None:
            raise HemifaceError(f"{self._camera.name} is not plugged in: check its cable.")
        return Camera(found.number, self._mirrored)

    def _pictures(self) -> Iterator[tuple[Picture, float]]:
        """With their times on the run's clock, through every loop and reconnection."""
        next_s = self._resume_s if self._loop or self._reconnect else 0.0
        lost_s, retry_s = inf, _FIRST_RETRY_S
        while not self._stopping.is_set():
            played = False
            try:
                self._opened = opened = self._opened or self._open()
                played = isinstance(opened, Video) and opened.recorded
                if self._reconnect and self._origin_s is not None:
                    next_s = max(next_s, steady_s() - self._origin_s)
                start_s = next_s
                for picture, own_s in opened:
                    lost_s, retry_s = inf, _FIRST_RETRY_S
                    t_s = start_s + own_s if played else self._live_time_s(opened, own_s)
                    next_s = t_s + (opened.period_s if isinstance(opened, Video) else 0.0)
                    if t_s >= self._resume_s:
                        yield picture, t_s
                if not (self._loop and isinstance(opened, Video)):
                    return
            except HemifaceError:
                lost_s = min(lost_s, steady_s())
                if (played and not self._reconnect) or steady_s() - lost_s >= self._patience_s:
                    raise
                self._stopping.wait(retry_s)
                retry_s = min(2 * retry_s, _RETRY_S)
            self._opened = None

    def _live_time_s(self, opened: Camera | Video, own_s: float) -> float:
        moment_s = opened.origin_s + own_s if isinstance(opened, Video) else steady_s()
        if self._origin_s is None:
            self._origin_s = moment_s - self._resume_s
            return self._resume_s
        return moment_s - self._origin_s
