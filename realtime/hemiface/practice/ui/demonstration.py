"""The drawn face, making an exercise as it should be made: small, slow and even."""

import time
from math import cos, pi

from msgspec.structs import asdict
from PySide6.QtCore import QRectF, QTimer

from hemiface.face.measures.values import Excursion
from hemiface.language import tr
from hemiface.practice.logic.programme import Drill
from hemiface.practice.ui import drawn_face
from hemiface.practice.ui.gauges import DETAIL_PX, card, fitted
from hemiface.screens import theme
from hemiface.screens.controls import Brush, Painted

_PEAKS: dict[Drill, Excursion] = {
    "brow_raise": Excursion(brow_mm=7),
    "smile_closed": Excursion(corner_up_mm=4, corner_out_mm=3),
    "smile_open": Excursion(corner_up_mm=4.5, corner_out_mm=4, lip_gap_mm=6, upper_lip_mm=1),
    "pucker": Excursion(corner_out_mm=-7, corner_up_mm=-1.5),
    "eyes_gentle": Excursion(eye_mm=9),
    "eyes_tight": Excursion(eye_mm=12, brow_mm=-4),
    "snarl": Excursion(upper_lip_mm=6, lip_gap_mm=2, brow_mm=-3, eye_mm=3, ala_mm=4),
    "lower_lip": Excursion(lower_lip_mm=5, lip_gap_mm=4),
    "upper_teeth": Excursion(upper_lip_mm=6, lip_gap_mm=3),
}
_CYCLE_S = 4.5  # once within an introduction
_FRAME_MS = 40


def shown_movement(drill: Drill, share: float = 1.0) -> Excursion:
    return Excursion(**{name: mm * share for name, mm in asdict(_PEAKS[drill]).items()})


class Demonstration(Painted[Drill]):
    def __init__(self) -> None:
        super().__init__("smile_closed")
        self._since_s = time.monotonic()
        timer = QTimer(self, interval=_FRAME_MS)
        timer.timeout.connect(self.update)
        timer.start()

    def set(self, value: Drill) -> None:
        if value != self.value or not self.isVisible():
            self._since_s = time.monotonic()
        super().set(value)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        card(brush, width, height)
        label = QRectF(16, height - 62, width - 32, 54)
        fitted(brush, label, tr("Watch first"), DETAIL_PX, theme.ACCENT)
        wave = (1 - cos(2 * pi * (time.monotonic() - self._since_s) / _CYCLE_S)) / 2
        moved = shown_movement(self.value, min(1.5 * wave, 1.0))  # its flat top is the hold
        brush.translate(width / 2, (height - 50) / 2)
        brush.scale(*(min(width, height - 50) / drawn_face.HEIGHT_MM,) * 2)
        drawn_face.draw_face(brush, moved, moved)
