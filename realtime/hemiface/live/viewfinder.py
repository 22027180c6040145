"""A camera's picture, with no analysis.

It has a process of its own: killing that frees the camera whatever its driver is doing, and macOS
asks for the user's permission only from a process's main thread.
"""

import threading
from collections.abc import Iterable
from contextlib import closing
from multiprocessing.connection import Connection

from hemiface.errors import HemifaceError
from hemiface.live.processes.child import Child
from hemiface.tracking.face import Picture

_LONGEST_PX = 640
_EVERY_S = 0.06


class Viewfinder:
    """A source's newest `picture`, just as it was given. A file gives only its first."""

    def __init__(self, source: str) -> None:
        self.picture: Picture | None = None
        self.problem = ""
        self._child = Child(f"{__name__}:send_pictures", source)
        self._stopping = False
        self._thread = threading.Thread(target=self._receive, name="viewfinder", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Returns at once."""
        self._stopping = True
        self._child.process.kill()

    def wait(self) -> None:
        """After `stop`: until the camera is free."""
        self._thread.join()

    def _receive(self) -> None:
        try:
            while (picture := self._child.receive()) is not None:
                self.picture = picture
        except HemifaceError as error:
            self.picture, self.problem = None, str(error)
        except EOFError:
            self.picture = None
            if not self._stopping:
                self.problem = "The camera's driver has failed: unplug it and plug it in again."
        finally:
            self._child.stop()


def wait_for_all(stopped: Iterable[Viewfinder]) -> None:
    for finder in stopped:
        finder.wait()


def send_pictures(pipe: Connection, source: str) -> None:
    import cv2

    from hemiface.live.capture.source import is_live, open_source

    sent_s = -_EVERY_S
    with closing(open_source(source, mirrored=False)) as opened:
        for picture, t_s in opened:
            if t_s - sent_s >= _EVERY_S:
                sent_s, scale = t_s, min(1.0, _LONGEST_PX / max(picture.shape))
                pipe.send(cv2.resize(picture, None, None, scale, scale, cv2.INTER_AREA))
            if not is_live(source):
                break
    pipe.send(None)
