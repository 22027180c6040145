"""What every window on a running monitor does: follow its client, and keep the picture live."""

import time
from math import inf, nan

import numpy as np
from PySide6.QtCore import QSocketNotifier, QTimer, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QWidget

from hemiface.bus.client import Client
from hemiface.bus.messages import STALE_S, Sample
from hemiface.face.analysis.result import Result
from hemiface.screens import wording
from hemiface.screens.layout import SIZE_PX
from hemiface.screens.pictures.picture import PictureView
from hemiface.tracking.face import Picture

REFRESH_MS = 80


class LiveWindow(QWidget):
    """A window on a live run. Lay out `picture.native` in it, and override `refresh`."""

    drawn = Signal(float)  # for each picture: seconds from its capture to the screen

    def __init__(self, client: Client) -> None:
        super().__init__()
        self.client = client
        self.picture = PictureView()
        self.setObjectName("screen")
        self.setWindowTitle("Hemiface")
        self.resize(*SIZE_PX)
        self._samples: list[Sample] = []
        self._captured_at = nan
        self._picture_s = -inf
        self.picture.native.frameSwapped.connect(self._swapped)
        self._notifier = QSocketNotifier(client.picture_descriptor, QSocketNotifier.Type.Read, self)
        self._notifier.activated.connect(self._take_picture)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        self._timer.start(REFRESH_MS)

    def refresh(self, samples: list[Sample]) -> None:
        """Show the client's state. `samples` are those since the last call, perhaps none."""
        raise NotImplementedError

    def show_picture(
        self, pixels: Picture, points: np.ndarray | None, result: Result | None
    ) -> None:
        """There are no points and no result unless the face is measured."""
        if result:
            self.picture.set(pixels, points, result.measures.sight, result.flags)
        else:
            self.picture.set(pixels)

    def show_no_picture(self) -> None:
        self.picture.clear()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        self._notifier.setEnabled(False)
        super().closeEvent(event)

    def _tick(self) -> None:
        self._take_picture()  # ZeroMQ signals edges only, so never rely on the notifier alone
        if time.monotonic() - self._picture_s > STALE_S:
            self.show_no_picture()
        samples, self._samples = self._samples, []
        self.refresh(samples)

    def _take_picture(self) -> None:
        newest = self.client.take_picture()
        self._samples += self.client.poll()
        if newest is None:
            return
        preview, pixels = newest
        self._captured_at, self._picture_s = preview.captured_at, time.monotonic()
        result = wording.measured(self.client) if preview.points else None
        points = np.frombuffer(preview.points, np.float32).reshape(-1, 2) if result else None
        self.show_picture(pixels, points, result)

    def _swapped(self) -> None:
        if self._captured_at > 0:
            self.drawn.emit(time.time() - self._captured_at)
            self._captured_at = nan
