"""Waiting for a window, and taking its picture."""

import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from hemiface.screens.application import application

_PATIENCE_S = 120.0
_SETTLE_MS = 200  # for what has just changed to be drawn


def turn() -> None:
    """Unlike Qt's own waiting, it lets other threads run."""
    time.sleep(0.01)
    application().processEvents()


def wait(condition: Callable[[], object]) -> None:
    deadline_s = time.monotonic() + _PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline_s, "waited in vain"
        turn()


def settle() -> None:
    QTest.qWait(_SETTLE_MS)


def save(window: QWidget, path: Path) -> None:
    """What is on the screen, OpenGL included."""
    window.screen().grabWindow(window.winId()).save(str(path))
