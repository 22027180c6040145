"""The window at which a camera is pointed to measure its delay."""

import random

from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QColor

from hemiface.lab.logic.delay import HOLD_S, LONGEST_DELAY_S
from hemiface.live.capture.clock import steady_s
from hemiface.screens import theme
from hemiface.screens.application import application, present
from hemiface.screens.controls import CENTRE, Brush, Painted
from hemiface.screens.layout import SIZE_PX

AIMING_S = 5.0
_AIM = (
    "Point the camera at this window. It will change between black and white about once a second."
)


class FlashingWindow(Painted[None]):
    """A window that turns white and black. `changes_s` is when each was handed to the screen."""

    def __init__(self, changes: int, aiming_s: float = AIMING_S) -> None:
        super().__init__(None)
        self.changes_s: list[float] = []
        self._wanted, self._made = changes, 0
        self.setWindowTitle("Hemiface: the camera's delay")
        self.resize(*SIZE_PX)
        QTimer.singleShot(round(1000 * aiming_s), self, self._change)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        brush.fillRect(QRectF(0, 0, width, height), QColor("white" if self._made % 2 else "black"))
        if not self._made:
            brush.text(
                QRectF(40, 0, width - 80, height),
                _AIM,
                theme.LARGE_PX,
                theme.TEXT,
                CENTRE,
                wrap=True,
            )

    def _change(self) -> None:
        self._made += 1
        self.repaint()
        self.changes_s.append(steady_s())
        if self._made < self._wanted:
            QTimer.singleShot(round(1000 * random.uniform(*HOLD_S)), self, self._change)
        else:
            QTimer.singleShot(round(1000 * LONGEST_DELAY_S), self, self.close)


def flash(changes: int) -> list[float]:
    """As a command's only window. Closing it gives the changes so far."""
    app, window = application(), FlashingWindow(changes)
    present(window)
    app.exec()
    return window.changes_s
