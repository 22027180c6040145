"""Bringing a window to the front when an alarm begins."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from hemiface.bedside.ui.following import BedDisplay


class Attention:
    """Raises a window for each alarm that begins, or comes back. A desktop may refuse that, as
    Wayland's do, so the window asks for attention too."""

    def __init__(self, window: QWidget) -> None:
        self._window = window
        self._alarms: set[tuple[str, int]] = set()

    def step(self, beds: Iterable[BedDisplay]) -> None:
        before, self._alarms = (
            self._alarms,
            {
                (bed.name, each.id)
                for bed in beds
                for each in bed.state.advisories
                if bed.alarm and each.waiting and each.about_patient
            },
        )
        if self._alarms - before:
            window = self._window
            window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
            window.raise_()
            window.activateWindow()
            QApplication.alert(window)
