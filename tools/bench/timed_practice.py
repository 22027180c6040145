"""The patient's window, noting what its gauges showed and when."""

import time
from math import isnan
from pathlib import Path

from PySide6.QtCore import QEvent

from hemiface.bus.client import Client
from hemiface.practice.logic.programme import Programme
from hemiface.practice.ui.window import PracticeWindow


class TimedPracticeWindow(PracticeWindow):
    def __init__(self, client: Client, programme: Programme, log: Path) -> None:
        super().__init__(client, programme)
        self._file = log.open("w", buffering=1)

    def event(self, event: QEvent) -> bool:
        """Qt paints every changed widget, and sends the pixels, while it handles this request."""
        requested = event.type() == QEvent.Type.UpdateRequest
        handled = super().event(event)
        if requested and not isnan(self.state.t_s):
            origin = self.state.captured_at - self.state.t_s
            level = sum(self.sides.value.sides) / 2
            self._file.write(f"{time.time()} {origin} {level} {self.quiet.value.share}\n")
        return handled
